"""TensorFlow Lite files: `graph` is their plain content, between the flatbuffer and a model."""

from .exporter import to_tflite
from .importer import from_tflite

__all__ = ["from_tflite", "to_tflite"]
