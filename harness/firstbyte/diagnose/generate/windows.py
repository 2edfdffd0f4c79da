"""Images, and the windows that slide over them."""

from msgspec.structs import replace

from ...model import Tensor, Window
from .draft import Draft


def image(draft: Draft, dtype: str | None = None) -> Tensor:
    """Now and then a stack of them, or one with more positions than an accelerator's job."""
    dice = draft.dice
    if not dtype and (earlier := draft.earlier(lambda tensor: len(tensor.shape) in (3, 4))):
        return earlier
    side, channels = dice.pick(*[(7, 17)] * 4, (4, 65), (20, 4))
    stack = (dice.between(2, 3),) if dice.one_in(8) else ()
    shape = (*stack, dice.between(1, side), dice.between(1, side), dice.width(channels))
    return draft.input(shape, dtype=dtype)


def window(draft: Draft, source: Tensor, *, pool: bool = False) -> Window:
    """Even or odd, and with no padding, SAME, or any."""
    dice, sizes = draft.dice, source.shape[-3:-1]

    def two(*options: int) -> tuple[int, int]:
        return dice.pick(*options), dice.pick(*options)

    kernel = dice.pick((1, 1), (2, 2), (3, 3), None, None, None) or two(1, 2, 3, 4, 5, 7)
    stride = dice.pick((1, 1), (1, 1), (2, 2), None) or two(1, 2, 3)
    bare = Window(kernel, stride, two(1, 2, 3) if not pool and dice.one_in(4) else (1, 1))
    style = dice.pick("valid", "same", "same", "any")
    padding = bare.padding
    if style == "any":
        # A convolution's window may lie wholly in the padding. A pool's may not.
        rows, columns = (two(*range(span + (not pool))) for span in bare.span)
        padding = rows, columns
    short = any(n + sum(p) < span for n, p, span in zip(sizes, padding, bare.span, strict=True))
    return replace(bare, padding=bare.same_padding(source) if style == "same" or short else padding)
