"""Find the first layer and byte at which implementations of an int8 network differ.

__init__.pyi lists the whole API. Each name is imported on first use, so that workers start quickly.
"""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
