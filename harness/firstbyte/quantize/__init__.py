"""Post-training quantization: float weights and calibration inputs in, an int8 model out."""

from .quantizer import Quantizer

__all__ = ["Quantizer"]
