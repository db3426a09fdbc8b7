"""Compiling a kernel and the functions that it calls in one piece.

Left alone, numba optimises each function and makes machine code of it, with everything that it calls. It then does so
again for each caller. Here the parts are only translated, and the whole is optimised once, which halves the wait.

The classes below rest on private parts of numba. Run all the tests before raising its version in pyproject.toml.
"""

from types import SimpleNamespace
from typing import Any

import llvmlite.binding as llvm
from numba.core.codegen import JITCodeLibrary
from numba.core.compiler import Compiler


class _Code(JITCodeLibrary):
    """The LLVM code of one function, with a list of the code that it calls."""

    def add_linking_library(self, library: JITCodeLibrary) -> None:
        super().add_linking_library(library)
        if isinstance(library, _Part):
            self._linking_libraries += library._linking_libraries

    def _optimize_functions(self, module: llvm.ModuleRef) -> None:
        """Optimising is left to `_Whole`."""
        module.data_layout = self._codegen._data_layout


class _Part(_Code):
    """Can be linked into a `_Whole`, but not run. So it has no address, and no Python objects to be told of."""

    codegen = SimpleNamespace(set_env=lambda *_: None)

    def finalize(self) -> None:
        self._finalized = True

    def get_pointer_to_function(self, _name: str) -> int:
        return 0

    def _get_module_for_linking(self) -> llvm.ModuleRef:
        return self._final_module


class _Whole(_Code):
    unrolling = True

    def finalize(self) -> None:
        self._entries = {function.name for function in self.get_defined_functions()}
        # Of numba's own code, only what is already called gets linked. So it goes last.
        self._linking_libraries.sort(key=lambda library: not isinstance(library, _Part))
        super().finalize()

    def _optimize_final_module(self) -> None:
        for function in self.get_defined_functions():
            if function.name not in self._entries:
                function.linkage = "internal"  # LLVM may then drop the arguments that it does not use
        options = llvm.create_pipeline_tuning_options(speed_level=2)
        options.loop_vectorization = True
        options.loop_unrolling = self.unrolling
        options.loop_interleaving = False  # the loops are too short to gain by it
        passes = llvm.create_pass_builder(self._codegen._tm, options)
        passes.getModulePassManager().run(self._final_module, passes)


class _CompactWhole(_Whole):
    unrolling = False


_SIGNATURES: dict[tuple[Any, ...], Any] = {}


class _Remembering:
    """numba's typing context, but that it looks each operation up only once: every + has dozens of meanings to try."""

    def __init__(self, context: Any) -> None:
        self._context = context

    def __getattr__(self, name: str) -> Any:
        return getattr(self._context, name)

    def resolve_function_type(self, function: Any, arguments: tuple[Any, ...], keywords: dict[str, Any]) -> Any:
        key = function, *arguments, *dict(keywords).items()
        if key not in _SIGNATURES:
            _SIGNATURES[key] = self._context.resolve_function_type(function, arguments, keywords)
        return _SIGNATURES[key]


class ForCallers(Compiler):
    """The `pipeline_class` of a function that only kernels call."""

    code: type[_Code] = _Part

    def __init__(self, typing_context: Any, target_context: Any, _library: object, *others: Any) -> None:
        library = self.code(target_context.codegen(), "kernel")
        library.enable_object_caching()
        super().__init__(_Remembering(typing_context), target_context, library, *others)


class InOnePiece(ForCallers):
    """The `pipeline_class` of a kernel."""

    code = _Whole


class Compactly(ForCallers):
    """The same without unrolling loops, for a long kernel in which that would only lengthen the wait."""

    code = _CompactWhole
