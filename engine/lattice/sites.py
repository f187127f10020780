"""How the kernels hold a site, decide on its flip, and tell its neighbours.

Each site is one uint32: its coupling field f in fixed point, plus 2³⁰, with the spin in the top
bit. Integer fields never drift. They are multiples of GRAIN, which leaves the lowest bits free for
the marks of `skipping`. On the circle of uint32 values the sites that refuse to flip at a given
threshold form one arc, whatever their spin, so a refusal costs a subtraction and a comparison. A
flip adds ready rows of weights to its neighbours, eight at a time.
"""

from typing import Any, NamedTuple

import numpy as np
from llvmlite import ir
from numba import types

from hopscape.engine.arrays import Array, Spins
from hopscape.engine.chance import BUCKET_SHIFT, BUCKETS, edge_fraction, fraction, tolerance
from hopscape.engine.jit import inlined, intrinsic, kernel, rarely, trailing_zeros

LANES = 8
GRAIN = 4
OFFSET = 1 << 30
SPIN_BIT = 1 << 31
MAX_UNITS = OFFSET // GRAIN - 2
CACHED_SITES = 1_500_000  # beyond this, kernels fetch early what coming steps will need

HIGH_EDGE, LOW_EDGE = BUCKETS // 16, 1  # of the two lists of a `Watch`
HIGH_WIDTH, LOW_WIDTH = BUCKETS - HIGH_EDGE, HIGH_EDGE - LOW_EDGE

_CHUNK = 4096
_EDGES = BUCKETS + 1
_VECTOR = ir.VectorType(ir.IntType(32), LANES)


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


class Watch(NamedTuple):
    """Two lists, of the sites that could flip at some u above an edge. Bit b marks those in b."""

    arcs: tuple[Any, ...]  # uint32: the refusing arc's start and length at each list's edge
    lists: Array  # int32 (2, capacity)
    lengths: Array


def allocate(count: int) -> Array:
    """Return room for sites. Vectors overhang its ends, onto values marked as already listed."""
    room = np.empty(count + 2 * LANES, np.uint32)
    room[:LANES] = room[-LANES:] = GRAIN - 1
    return room[LANES:-LANES]


def _pointer(context: Any, builder: Any, array_type: Any, array: Any, index: Any) -> Any:
    data = context.make_array(array_type)(context, builder, array).data
    return builder.bitcast(builder.gep(data, [index]), _VECTOR.as_pointer())


def _splat(builder: Any, value: Any) -> Any:
    zero = _VECTOR([0] * LANES)
    return builder.shuffle_vector(
        builder.insert_element(zero, value, _VECTOR.element(0)), zero, zero
    )


def _between(builder: Any, low: Any, high: Any) -> Any:
    lanes = _VECTOR(list(range(LANES)))
    return builder.and_(
        builder.icmp_signed(">=", lanes, _splat(builder, low)),
        builder.icmp_signed("<", lanes, _splat(builder, high)),
    )


@intrinsic
def _add_lanes(
    _context: Any, sites: Any, at: Any, weights: Any, start: Any, lo: Any, hi: Any
) -> Any:
    """sites[at + l] += weights[start + l] for the lanes lo ≤ l < hi, as one vector operation."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> None:
        target = _pointer(context, builder, signature.args[0], args[0], args[1])
        source = _pointer(context, builder, signature.args[2], args[2], args[3])
        added = builder.select(
            _between(builder, *args[4:]), builder.load(source, align=4), _VECTOR([0] * LANES)
        )
        builder.store(builder.add(builder.load(target, align=4), added), target, align=4)

    return types.void(sites, types.int64, weights, types.int64, types.int32, types.int32), generate


@intrinsic
def _unlisted_lanes(_context: Any, sites: Any, at: Any, arcs: Any, lo: Any, hi: Any) -> Any:
    """Return bit l for each lane lo ≤ l < hi that belongs in a list and lacks its mark."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        values = builder.load(_pointer(context, builder, signature.args[0], *args[:2]), align=4)
        either = ir.VectorType(ir.IntType(1), LANES)([0] * LANES)
        for b in range(2):
            start, length = (
                _splat(builder, builder.extract_value(args[2], 2 * b + i)) for i in (0, 1)
            )
            willing = builder.icmp_unsigned(">", builder.sub(values, start), length)
            mark = builder.shl(values, _VECTOR([31 - b] * LANES))
            unmarked = builder.icmp_signed(">=", mark, _VECTOR([0] * LANES))
            either = builder.or_(either, builder.and_(willing, unmarked))
        bits = builder.bitcast(
            builder.and_(either, _between(builder, *args[3:])), ir.IntType(LANES)
        )
        return builder.zext(bits, ir.IntType(64))

    return types.uint64(sites, types.int64, arcs, types.int32, types.int32), generate


@intrinsic
def prefetch(_context: Any, array: Any, index: Any) -> Any:
    """Start bringing array[index] into the cache. Any index is harmless."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> None:
        address, word = _pointer(context, builder, signature.args[0], *args), ir.IntType(32)
        kind = ir.FunctionType(ir.VoidType(), [address.type, word, word, word])
        function = builder.module.declare_intrinsic("llvm.prefetch.p0", (), kind)
        builder.call(function, [address, word(1), word(3), word(1)])

    return types.void(array, types.int64), generate


@inlined
def prefetch_around(sites: Array, site: Any, couplings: Couplings) -> None:
    for offset in couplings.segment_sites:
        prefetch(sites, site + offset)
        prefetch(sites, site + offset + LANES - 1)


@inlined
def enlist(sites: Array, at: int, lo: int, hi: int, watch: Watch) -> None:
    """Add to the lists those of the sites at + lo ≤ i < at + hi that are missing from them."""
    found = _unlisted_lanes(sites, at, watch.arcs, lo, hi)
    while rarely(found != 0):
        site = np.uint64(at) + trailing_zeros(found)
        found &= found - np.uint64(1)
        value = sites[site]
        for b in range(2):
            start, length = watch.arcs[2:] if b else watch.arcs[:2]
            new = (np.uint32(value - start) > length) & ~value >> b & 1
            watch.lists[b, np.uint64(watch.lengths[b])] = site
            watch.lengths[b] += new
            value |= np.uint32(new << b)
        sites[site] = value


@inlined
def _refusing_arc(u: float, heat_bath: bool, spread: float, field: float) -> tuple[int, int]:
    """Return the first value and the length of the arc of sites that stay, given u in (0, 1)."""
    threshold = spread * tolerance(u, heat_bath)
    # The threshold is parted from the field's whole units so that a tiny one still breaks ties.
    whole = np.floor(field)
    rest = field - whole
    up = int(min(max(np.ceil(threshold - rest) - whole, -MAX_UNITS), MAX_UNITS + 1))
    down = int(min(max(np.floor(-threshold - rest) - whole, -MAX_UNITS - 1), MAX_UNITS))
    return SPIN_BIT + OFFSET + GRAIN * up, SPIN_BIT + GRAIN * (down - up) + GRAIN - 1


@kernel
def bracket_arcs(heat_bath: bool, spread: float, field: float) -> Array:
    """Tabulate the refusing arc at the edges of the buckets of u, to spare most logarithms."""
    arcs = np.empty(2 * _EDGES, np.uint32)
    for edge in range(_EDGES):
        arcs[edge], arcs[_EDGES + edge] = _refusing_arc(
            edge_fraction(edge), heat_bath, spread, field
        )
    return arcs


@inlined
def arc_at(arcs: Array, edge: Any) -> tuple[Any, Any]:
    return arcs[np.uint64(edge)], arcs[np.uint64(edge) + np.uint64(_EDGES)]


@inlined
def willing(value: Any, arcs: Array, edge: Any) -> Any:
    """Whether a site flips at u = edge / BUCKETS. If not, it flips at no higher u."""
    start, length = arc_at(arcs, edge)
    return np.uint32(value - start) > length


@inlined
def accepts(value: Any, bits: Any, acceptance: Acceptance) -> Any:
    """Whether a site flips at the u of `bits`, given that it would at that bucket's lower edge."""
    heat_bath, spread, field, arcs = acceptance
    if rarely(not willing(value, arcs, (bits >> BUCKET_SHIFT) + np.uint64(1))):
        start, length = _refusing_arc(fraction(bits), heat_bath, spread, field)
        return np.uint32(value - start) > length
    return True


@inlined
def flip(sites: Array, site: Any, row: Any, couplings: Couplings, watch: Watch | None) -> None:
    """Reverse a spin and update its neighbours."""
    rows, cols, radius, periodic, dys, dxs, offsets, row_weights, col_weights, weights = couplings
    col, segments = site - row * cols, len(offsets)
    at = row_weights[np.uint64(row)] + col_weights[np.uint64(col)]
    at += np.int64(sites[np.uint64(site)] >> 31) * segments * LANES
    if radius <= row < rows - radius and radius <= col < cols - radius:
        for s in range(segments):
            first = site + offsets[s]
            _add_lanes(sites, first, weights, at + s * LANES, 0, LANES)
            if watch is not None:
                enlist(sites, first, 0, LANES, watch)
        return
    for s in range(segments):
        y, x = row + dys[s], col + dxs[s]
        if not 0 <= y < rows:
            if not periodic:
                continue
            y += rows if y < 0 else -rows
        for _ in range(1 + periodic):
            if -LANES < x < cols:
                _add_lanes(sites, y * cols + x, weights, at + s * LANES, -x, cols - x)
                if watch is not None:
                    enlist(sites, y * cols + x, -x, cols - x, watch)
            x += cols if x < 0 else -cols


@inlined
def is_quiet(sites: Array, arcs: Array, most_events: float, most_listed: float) -> bool:
    """Whether few steps would be events of `skipping`, and few sites in its lists."""
    high = low = 0
    for start in range(0, len(sites), _CHUNK):
        chunk, counts = sites[start : start + _CHUNK], np.int32(0)
        for i in range(len(chunk)):
            both = willing(chunk[i], arcs, HIGH_EDGE) + (willing(chunk[i], arcs, LOW_EDGE) << 16)
            counts = np.int32(counts + both)
        high, low = high + int(counts & 0xFFFF), low + int(counts >> 16)
        events = (high * HIGH_WIDTH + low * LOW_WIDTH) / BUCKETS
        if events > most_events * len(sites) or low > most_listed * len(sites):
            return False
    return True


@kernel
def read_spins(sites: Array, spins: Spins) -> None:
    """Fill the flat array `spins` from the sites' top bits."""
    for i in range(len(spins)):
        spins[i] = 1 if sites[i] >= SPIN_BIT else -1
