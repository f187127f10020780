"""The random generator and the acceptance rules of every kernel.

The generator is wyrand: number t of a stream is a hash of the counter key + t · INCREMENT. So any
part of a stream can be drawn at any time, and cutting a run into calls changes nothing.
"""

import math
from functools import cache
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types

from hopscape.engine.arrays import Floats
from hopscape.engine.jit import inlined, intrinsic, leading_zeros

RULES = ("metropolis", "heat-bath")
# Kernels tabulate the rule at the edges of this many buckets of u, to spare most logarithms.
BUCKETS, BUCKET_SHIFT = 1024, np.uint64(54)
INCREMENT = np.uint64(0xA0761D6478BD642F)
_MIX = np.uint64(0xE7037ED1A0B428DB)


@intrinsic
def wide_product(_context: Any, a: Any, b: Any) -> Any:
    """The halves of a 128-bit product. Of random bits and n: a choice below n, and bits left."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        wide, word = ir.IntType(128), ir.IntType(64)
        product = builder.mul(builder.zext(args[0], wide), builder.zext(args[1], wide))
        halves = [builder.trunc(builder.lshr(product, wide(shift)), word) for shift in (64, 0)]
        return context.make_tuple(builder, signature.return_type, halves)

    return types.UniTuple(types.uint64, 2)(types.uint64, types.uint64), generate


@inlined
def draw(counter: Any) -> Any:
    """Return the 64 random bits of a uint64 counter."""
    high, low = wide_product(counter, counter ^ _MIX)
    return high ^ low


@inlined
def fraction(bits: Any) -> float:
    """Return 64 random bits as a number in (0, 1)."""
    return float((np.int64(bits >> np.uint64(12)) + 0.5) * 2.0**-52)


@inlined
def exponential(bits: Any) -> float:
    """Return −ln u, to 10⁻¹², for u = bits / 2⁶⁴. Calling `math.log` would cost a third of the time
    of `lattice.skipping`, most of it in saving registers.
    """
    zeros = leading_zeros(bits | np.uint64(1))
    m = np.int64((bits | np.uint64(1)) << zeros >> np.uint64(1)) * 2.0**-62  # from 1 to 2
    z = (m - math.sqrt(2)) / (m + math.sqrt(2))
    w = z * z
    atanh = z * (
        1 + w * (1 / 3 + w * (1 / 5 + w * (1 / 7 + w * (1 / 9 + w * (1 / 11 + w * (1 / 13))))))
    )
    return float((np.int64(zeros) + 0.5) * math.log(2) - 2 * atanh)


@inlined
def tolerance(u: float, heat_bath: bool) -> float:
    """The acceptance rule: given u uniform in (0, 1), a move is made if β ΔE is below this."""
    return math.log((1 - u) / u) if heat_bath else -math.log(u)


@inlined
def edge_fraction(edge: int) -> float:
    return min(max(edge / BUCKETS, 2.0**-53), 1 - 2.0**-53)


@cache
def tolerance_edges(heat_bath: bool) -> Floats:
    """Return the `tolerance` at each bucket's edge, for `accepted`."""
    return np.array([tolerance(edge_fraction(edge), heat_bath) for edge in range(BUCKETS + 1)])


@inlined
def accepted(cost: float, bits: Any, heat_bath: bool, edges: Floats) -> bool:
    """Whether a move of βΔE = `cost` is made, given 64 random bits."""
    edge = bits >> BUCKET_SHIFT
    if cost >= edges[edge]:
        return False
    return bool(cost < edges[edge + np.uint64(1)] or cost < tolerance(fraction(bits), heat_bath))
