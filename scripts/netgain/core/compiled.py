"""Compiling hot loops with numba, once per installation. Importing this module loads numba."""

from collections.abc import Callable
from typing import Any

import numba

from netgain.core.linking import Compactly, ForCallers, InOnePiece

# All of LLVM's liberties with floats, but for assuming that none is infinite or NaN.
_REORDERING = {"reassoc", "contract", "arcp", "nsz"}
_KERNEL: dict[str, Any] = {"fastmath": _REORDERING, "error_model": "numpy", "no_cfunc_wrapper": True, "_nrt": False}
# numba's rewrites serve array expressions, which would need memory of their own.
_INNER: dict[str, Any] = _KERNEL | {"no_cpython_wrapper": True, "no_rewrites": True, "pipeline_class": ForCallers}


def cached(function: Callable[..., Any], **options: Any) -> Any:
    """`function` compiled on first use, with numba's `options`.

    The machine code is kept beside the source or, if that cannot be written, in the user's cache. Where neither can
    be written, each job compiles it again.
    """
    try:
        return numba.njit(cache=True, **options)(function)
    except RuntimeError:
        return numba.njit(**options)(function)


def kernel(function: Callable[..., Any], *, unroll: bool = True) -> Any:
    """A loop over arrays that its caller allocates. Its sums may be reordered, so that it can be vectorised.

    It keeps no reference counts, which would slow every slice, so it cannot make or return an array.
    """
    return cached(function, pipeline_class=InOnePiece if unroll else Compactly, **_KERNEL)


def inner(function: Callable[..., Any]) -> Any:
    """A part of a `kernel`. Python cannot call it, which shortens its compilation.

    numba notices an edit only to the kernel's own file, so keep the two together.
    """
    return numba.njit(**_INNER)(function)


def inlined(function: Callable[..., Any]) -> Any:
    """An `inner` function that is compiled into the body of its caller's loop."""
    return numba.njit(forceinline=True, **_INNER)(function)


@kernel
def _nothing() -> None:
    pass


# numba sets itself up on the first call, which takes longer than many jobs. Made here, that call is made by the
# process that imports a step's modules, once for all the jobs that it starts.
_nothing()
