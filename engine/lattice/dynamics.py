"""The random-order spin-flip kernel.

Each site is one uint32: its coupling field f in fixed point, plus 2³⁰, with the spin in the top
bit. Integer fields never drift. On the circle of uint32 values the sites that refuse to flip at a
given threshold form one arc, whatever their spin, so a refusal costs a subtraction and a
comparison. A flip adds ready rows of weights to its neighbours, eight at a time.

The random number of step t is a hash of (key, t), the wyrand generator. So a trajectory cannot
depend on how it is cut into calls, and spins and step count are the whole state.
"""

import math
from typing import Any, NamedTuple

import numpy as np
from llvmlite import ir
from numba import types

from hopscape.engine.arrays import Array, Spins
from hopscape.engine.jit import intrinsic, kernel

LANES = 8
OFFSET = 1 << 30
SPIN_BIT = 1 << 31
MAX_FIELD = OFFSET - 2
BUCKET_BITS = 10

_INCREMENT = np.uint64(0xA0761D6478BD642F)
_MIX = np.uint64(0xE7037ED1A0B428DB)
_EDGES = (1 << BUCKET_BITS) + 1
_BUCKET_SHIFT = np.uint64(64 - BUCKET_BITS)


class Couplings(NamedTuple):
    """What a flip adds to its surroundings, in segments of LANES sites along a row."""

    rows: int
    cols: int
    radius: int
    periodic: bool
    segment_rows: Array  # offsets of each segment's first site from the flipped one
    segment_cols: Array
    segment_sites: Array
    row_weights: Array  # where in `weights` a site's entries start, by its row plus its column
    col_weights: Array
    weights: Array  # uint32 [cell position, old spin, segment, lane], flattened


class Acceptance(NamedTuple):
    """A site flips if s·(f + field) is below a threshold that falls as its random u rises."""

    heat_bath: bool
    spread: float  # 1/2β, in the units of f
    field: float
    arcs: Array  # uint32: the refusing arc's first value at each bucket's edge, then its lengths


def _pointer(context: Any, builder: Any, array_type: Any, array: Any, index: Any, to: Any) -> Any:
    data = context.make_array(array_type)(context, builder, array).data
    return builder.bitcast(builder.gep(data, [index]), to.as_pointer())


@intrinsic
def _wide_product(_context: Any, a: Any, b: Any) -> Any:
    """The high and low halves of a 128-bit product."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        wide, word = ir.IntType(128), ir.IntType(64)
        product = builder.mul(builder.zext(args[0], wide), builder.zext(args[1], wide))
        halves = [builder.trunc(builder.lshr(product, wide(shift)), word) for shift in (64, 0)]
        return context.make_tuple(builder, signature.return_type, halves)

    return types.UniTuple(types.uint64, 2)(types.uint64, types.uint64), generate


@intrinsic
def _add_lanes(
    _context: Any, sites: Any, at: Any, weights: Any, start: Any, lo: Any, hi: Any
) -> Any:
    """sites[at + l] += weights[start + l] for the lanes lo ≤ l < hi, as one vector operation."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> None:
        vector = ir.VectorType(ir.IntType(32), LANES)
        target = _pointer(context, builder, signature.args[0], args[0], args[1], vector)
        source = _pointer(context, builder, signature.args[2], args[2], args[3], vector)
        zero, lanes = vector([0] * LANES), vector(list(range(LANES)))
        low, high = (
            builder.shuffle_vector(builder.insert_element(zero, end, vector.element(0)), zero, zero)
            for end in args[4:]
        )
        mask = builder.and_(
            builder.icmp_signed(">=", lanes, low), builder.icmp_signed("<", lanes, high)
        )
        added = builder.select(mask, builder.load(source, align=4), zero)
        builder.store(builder.add(builder.load(target, align=4), added), target, align=4)

    return types.void(sites, types.int64, weights, types.int64, types.int32, types.int32), generate


@intrinsic
def _rarely(_context: Any, condition: Any) -> Any:
    """Mark a condition as mostly false, so that the usual path gets the registers."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        bit = ir.IntType(1)
        expect = builder.module.declare_intrinsic(
            "llvm.expect", [bit], ir.FunctionType(bit, [bit, bit])
        )
        return builder.call(expect, [args[0], bit(0)])

    return types.boolean(types.boolean), generate


@kernel
def _refusing_arc(u: float, heat_bath: bool, spread: float, field: float) -> tuple[int, int]:
    """Return the first value and the length of the arc of sites that stay, given u in (0, 1)."""
    threshold = spread * (math.log((1 - u) / u) if heat_bath else -math.log(u))
    # The threshold is parted from the field's whole units so that a tiny one still breaks ties.
    whole = np.floor(field)
    rest = field - whole
    up = min(max(np.ceil(threshold - rest) - whole, -MAX_FIELD), MAX_FIELD + 1)
    down = min(max(np.floor(-threshold - rest) - whole, -MAX_FIELD - 1), MAX_FIELD)
    return SPIN_BIT + OFFSET + int(up), SPIN_BIT + int(down) - int(up)


@kernel
def _uniform(bits: Any) -> float:
    return float((np.int64(bits >> np.uint64(12)) + 0.5) * 2.0**-52)


@kernel
def bracket_arcs(heat_bath: bool, spread: float, field: float) -> Array:
    """Tabulate the refusing arc at the edges of the buckets of u, to spare most logarithms."""
    arcs = np.empty(2 * _EDGES, np.uint32)
    for edge in range(_EDGES):
        u = min(max(edge / (_EDGES - 1), 2.0**-53), 1 - 2.0**-53)
        arcs[edge], arcs[_EDGES + edge] = _refusing_arc(u, heat_bath, spread, field)
    return arcs


@kernel
def advance(
    sites: Array, key: Any, first: Any, steps: Any, couplings: Couplings, acceptance: Acceptance
) -> int:
    """Attempt `steps` flips from step number `first` on, and return how many happened.

    `sites` is a view with LANES spare values on either side; the three counters are uint64.
    """
    rows, cols, radius, periodic, dys, dxs, offsets, row_weights, col_weights, weights = couplings
    heat_bath, spread, field, arcs = acceptance
    count, segments = np.uint64(rows * cols), len(offsets)
    one, lengths = np.uint64(1), np.uint64(_EDGES)
    counter = key + first * _INCREMENT
    last = counter + steps * _INCREMENT
    flips = 0
    while True:
        while True:
            if _rarely(counter == last):
                return flips
            counter += _INCREMENT
            high, low = _wide_product(counter, counter ^ _MIX)
            draw = high ^ low
            site, bits = _wide_product(draw, count)
            value, edge = sites[site], bits >> _BUCKET_SHIFT
            if _rarely(np.uint32(value - arcs[edge]) > arcs[lengths + edge]):
                break
        if _rarely(np.uint32(value - arcs[edge + one]) <= arcs[lengths + edge + one]):
            start, length = _refusing_arc(_uniform(bits), heat_bath, spread, field)
            if np.uint32(value - start) <= length:
                continue
        flips += 1
        row = np.int64(_wide_product(draw, np.uint64(rows))[0])
        col = np.int64(site) - row * cols
        at = row_weights[np.uint64(row)] + col_weights[np.uint64(col)]
        at += np.int64(value >> 31) * segments * LANES
        if radius <= row < rows - radius and radius <= col < cols - radius:
            for s in range(segments):
                _add_lanes(sites, np.int64(site) + offsets[s], weights, at + s * LANES, 0, LANES)
            continue
        for s in range(segments):
            y, x = row + dys[s], col + dxs[s]
            if not 0 <= y < rows:
                if not periodic:
                    continue
                y += rows if y < 0 else -rows
            if -LANES < x < cols:
                _add_lanes(sites, y * cols + x, weights, at + s * LANES, -x, cols - x)
            if periodic:
                x += cols if x < 0 else -cols
                if x > -LANES:
                    _add_lanes(sites, y * cols + x, weights, at + s * LANES, -x, cols - x)


@kernel
def read_spins(sites: Array, spins: Spins) -> None:
    """Fill the flat array `spins` from the sites' top bits."""
    for i in range(len(spins)):
        spins[i] = 1 if sites[i] >= SPIN_BIT else -1
