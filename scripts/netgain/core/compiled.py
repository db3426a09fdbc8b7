"""Compiling hot loops with numba, once per installation. Importing this module loads numba."""

from collections.abc import Callable
from typing import Any

import numba

from netgain.core.linking import ForCallers

# All of LLVM's liberties with floats, but for assuming that none is infinite or NaN.
_REORDERING = {"reassoc", "contract", "arcp", "nsz"}
_KERNEL: dict[str, Any] = {"fastmath": _REORDERING, "error_model": "numpy", "no_cfunc_wrapper": True, "_nrt": False}


def cached(function: Callable[..., Any], **options: Any) -> Any:
    """`function` compiled on first use, with numba's `options`.

    The machine code is kept beside the source or, if that cannot be written, in the user's cache. Where neither can
    be written, each job compiles it again.
    """
    try:
        return numba.njit(cache=True, **options)(function)
    except RuntimeError:
        return numba.njit(**options)(function)


def kernel(function: Callable[..., Any]) -> Any:
    """A loop over arrays that its caller allocates. Its sums may be reordered, so that it can be vectorised.

    It keeps no reference counts, which would slow every slice, so it cannot make or return an array.
    """
    return cached(function, **_KERNEL)


def inner(function: Callable[..., Any]) -> Any:
    """A part of a `kernel` in the same file. Python cannot call it, which shortens its compilation."""
    options: dict[str, Any] = _KERNEL | {"no_cpython_wrapper": True, "pipeline_class": ForCallers}
    return numba.njit(**options)(function)


@kernel
def _nothing() -> None:
    pass


# numba sets itself up on the first call, which takes longer than many jobs. Made here, that call is made by the
# process that imports a step's modules, once for all the jobs that it starts.
_nothing()
