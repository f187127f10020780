"""The one way in which kernels are compiled."""

import zlib
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any, ParamSpec, TypeVar, cast

import numba
import numba.extending

# numba imports this at a kernel's first call, and deadlocks if another thread is importing it too.
import scipy.linalg  # noqa: F401
from llvmlite import ir
from numba.core.caching import FunctionCache
from numba.cpython.unsafe import numbers

P = ParamSpec("P")
R = TypeVar("R")
leading_zeros: Any = numbers.leading_zeros
trailing_zeros: Any = numbers.trailing_zeros

# numba's cache does not notice a change in another file (numba/numba#1833). So a kernel calls only
# those of its own module and of these, whose checksum goes into the name of every cache file.
_SHARED = ("jit.py", "chance.py", "lattice/sites.py", "network/units.py", "network/moves.py")
_CHECKSUM = zlib.crc32(b"".join((Path(__file__).parent / name).read_bytes() for name in _SHARED))


class _Cache(FunctionCache):
    """What `cache=True` gives, except that a full disk does not stop the work."""

    def save_overload(self, sig: Any, data: Any) -> None:
        with suppress(OSError):
            FunctionCache.save_overload(self, sig, data)


def kernel(function: Callable[P, R], **options: Any) -> Callable[P, R]:
    """Compile on first use, without the GIL, and cached on disk where any folder is writable."""
    function.__qualname__ += f"_{_CHECKSUM:x}"
    options |= {"nogil": True, "error_model": "numpy"}
    compiled: Any = numba.njit(function, **options)
    with suppress(RuntimeError):  # https://github.com/numba/numba/issues/5566
        compiled._cache = cast(Any, _Cache)(function)
    return cast(Callable[P, R], compiled)


def inlined(function: Callable[P, R]) -> Callable[P, R]:
    """A kernel for others' inner loops. It counts no references, so it cannot make arrays."""
    return kernel(function, forceinline=True, _nrt=False, no_cfunc_wrapper=True)


def intrinsic(function: Callable[..., Any]) -> Any:
    """Make `function`, which gives a signature and an LLVM generator, callable in kernels."""
    return numba.extending.intrinsic(function)


@intrinsic
def rarely(_context: Any, condition: Any) -> Any:
    """Mark a condition as mostly false, so that the usual path gets the registers."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        bit = ir.IntType(1)
        expect = builder.module.declare_intrinsic(
            "llvm.expect", [bit], ir.FunctionType(bit, [bit, bit])
        )
        return builder.call(expect, [args[0], bit(0)])

    return numba.boolean(numba.boolean), generate
