"""Pictures, as pixels in the shape of a model's input."""

import warnings
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from ...errors import FirstbyteError, about
from ...model import Array, Tensor, format_shape
from .preprocess import Resize, channel_axis

if TYPE_CHECKING:
    from PIL.Image import Image

SUFFIXES = (".bmp", ".gif", ".jpeg", ".jpg", ".pgm", ".png", ".ppm", ".tif", ".tiff", ".webp")
_MODES = {1: "L", 3: "RGB", 4: "RGBA"}


def read(path: Path, tensor: Tensor, resize: Resize | None) -> Array:
    from PIL import Image, ImageOps

    broken = ValueError, SyntaxError, Image.DecompressionBombError, Image.DecompressionBombWarning
    with (
        about(path, *broken),
        warnings.catch_warnings(action="error", category=Image.DecompressionBombWarning),
        Image.open(path, formats=["BMP", "GIF", "JPEG", "PNG", "PPM", "TIFF", "WEBP"]) as image,
    ):
        if image.mode.startswith(("I", "F")):
            raise FirstbyteError("it has more than 8 bits a channel. Give it as a .npy file.")
        return _fit(ImageOps.exif_transpose(image), tensor, resize)


def resized(pixels: Array, tensor: Tensor, resize: Resize) -> Array:
    from PIL import Image

    return _fit(
        Image.fromarray(pixels[..., 0] if pixels.shape[2:] == (1,) else pixels), tensor, resize
    )


def _fit(image: "Image", tensor: Tensor, resize: Resize | None) -> Array:
    from PIL import Image, ImageOps

    axis = channel_axis(tensor)
    shape = (*tensor.shape, 1) if len(tensor.shape) == 2 else tensor.shape
    if len(shape) == 1 and shape[0] == image.height * image.width:
        shape = (image.height, image.width, 1)
    if len(shape) != 3 or shape[axis] not in _MODES:
        raise FirstbyteError(
            f"{tensor.name} is {format_shape(tensor.shape)}, which is no such image."
        )
    height, width = shape[1:] if axis == -3 else shape[:2]
    image = image.convert(_MODES[shape[axis]])
    if image.size != (width, height):
        if resize is None:
            raise FirstbyteError(
                f"it is {image.height}×{image.width}, but {tensor.name} takes {height}×{width}. "
                "Say how to resize it: --resize stretch, or --resize crop for its centre."
            )
        scaler = Image.Image.resize if resize == "stretch" else ImageOps.fit
        image = scaler(image, (width, height), Image.Resampling.BILINEAR)
    pixels = np.asarray(image).reshape(height, width, -1)
    return np.moveaxis(pixels, -1, axis).reshape(tensor.shape)
