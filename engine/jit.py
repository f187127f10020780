"""The one way in which kernels are compiled."""

from collections.abc import Callable
from typing import Any, ParamSpec, TypeVar, cast

import numba
import numba.extending

P = ParamSpec("P")
R = TypeVar("R")


def kernel(function: Callable[P, R]) -> Callable[P, R]:
    """Compile on first use, without the GIL, and cached on disk where any folder is writable.

    numba's cache does not notice a change in another file, so kernels that call each other
    share one module.
    """
    try:
        compiled = numba.njit(function, nogil=True, cache=True, error_model="numpy")
    except RuntimeError:  # https://github.com/numba/numba/issues/5566
        compiled = numba.njit(function, nogil=True, error_model="numpy")
    return cast(Callable[P, R], compiled)


def intrinsic(function: Callable[..., Any]) -> Any:
    """Make `function`, which gives a signature and an LLVM generator, callable in kernels."""
    return numba.extending.intrinsic(function)
