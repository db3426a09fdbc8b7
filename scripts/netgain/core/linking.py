"""Compiling a function and those that it calls in one piece.

Left alone, numba optimises each function and makes machine code of it, with everything that it calls. It then does so
again for each caller, which lengthens the wait by a third. A function that Python never calls needs neither.

The two methods below override private ones of numba. Run all the tests before raising its version in pyproject.toml.
"""

from typing import Any

from numba.core.codegen import JITCodeLibrary
from numba.core.compiler import Compiler


class _Unoptimised(JITCodeLibrary):
    """LLVM code that can be linked into a caller, but not run."""

    def _optimize_final_module(self) -> None:
        """The caller's library does this, once the code is linked into it."""

    def _finalize_final_module(self) -> None:
        self._finalized = True
        self._get_module_for_linking()  # sets aside the copy that callers get
        for function in self.get_defined_functions():
            function.linkage = "available_externally"  # LLVM makes no machine code of these
        super()._finalize_final_module()


class ForCallers(Compiler):
    """A `pipeline_class` that leaves optimising and machine code to the function's callers."""

    def __init__(self, typing_context: Any, target_context: Any, _library: object, *others: Any) -> None:
        library = _Unoptimised(target_context.codegen(), "inner")
        super().__init__(typing_context, target_context, library, *others)
