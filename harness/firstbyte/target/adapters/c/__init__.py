"""C under test: a kernel library or a compiled-in model, on the host or in an emulator.

A `Recipe` says what to compile, and with which `Toolchain`. That is linked with the test bench in
bench/, which a `Connection` reaches. A `Trial` runs inputs on it, under the checks that a board
cannot make.
"""

from .kernel_library import KernelLibrary
from .recipe import Recipe

__all__ = ["KernelLibrary", "Recipe"]
