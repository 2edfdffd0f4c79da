"""The keys of firstbyte.toml that put C on a simulated design."""

from ..c.settings import CSettings
from .bus import Bus
from .design import Hdl
from .memory import Address, Ram


class RtlSettings(CSettings, frozen=True, kw_only=True):
    design: Hdl
    bus: Bus | None = None
    ram: tuple[Ram, ...] = ()
    input_address: Address | None = None
    repeat: bool = False  # a simulation is too slow to repeat unasked

    def __post_init__(self) -> None:
        super().__post_init__()
        for key in "cross", "sanitize", "library":
            if getattr(self, key):
                raise ValueError(
                    f"`{key}` does not go with RTL: the firmware reaches the bus only because it "
                    "is compiled from `sources`, for the host, with hooks."
                )
