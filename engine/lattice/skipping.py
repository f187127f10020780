"""The same chain on a cold lattice, without visiting the steps that cannot flip anything.

A step is a site and a number u, both uniform. With u above 1/16 only a few sites can flip, and with
u from 1/1024 to 1/16 a few more; each kind is kept in a list. A step is an *event* if its site is
in the list for its u, or if u is lower still. Other steps change nothing, so the wait for the next
event is drawn from its geometric distribution, and the event uniformly among those possible.
Sites join a list when a neighbour flips, and leave it when they are drawn and found unwilling.
"""

import math
from typing import Any

import numpy as np

from hopscape.engine.arrays import Array
from hopscape.engine.chance import BUCKET_SHIFT, BUCKETS, INCREMENT, draw, exponential, wide_product
from hopscape.engine.jit import inlined, kernel, rarely
from hopscape.engine.lattice.sites import (
    CACHED_SITES,
    GRAIN,
    HIGH_EDGE,
    HIGH_WIDTH,
    LANES,
    LOW_EDGE,
    LOW_WIDTH,
    Acceptance,
    Couplings,
    Watch,
    accepts,
    arc_at,
    enlist,
    flip,
    prefetch,
    prefetch_around,
    willing,
)

# The part of the steps that may be events, on small lattices and on those that miss the cache.
MOST_EVENTS = (0.025, 0.2)
MOST_LISTED = 0.2  # of the sites, in either list


class Skipper:
    """One stretch of skipping, from step `first` until step `end` or until a list is full."""

    def __init__(
        self,
        sites: Array,
        couplings: Couplings,
        acceptance: Acceptance,
        key: Any,
        first: int,
        end: int,
    ) -> None:
        limit = int(1.25 * MOST_LISTED * len(sites))
        room = min(limit + LANES * len(couplings.segment_sites), len(sites)) + 1
        lists, lengths = np.empty((2, room), np.int32), np.zeros(2, np.int64)
        _list_all(sites, acceptance.arcs, lists, lengths)
        self._fixed = sites, couplings, acceptance, lists, lengths, limit
        # The generator's counter, the next event's step (0: to be drawn), the end (0: it is over).
        self._state = np.array([draw(np.uint64(int(key) ^ first)), 0, end], np.uint64)

    @property
    def going(self) -> bool:
        return bool(self._state[2])

    def advance(self, clock: Array, last: int) -> None:
        _advance(*self._fixed, self._state, clock, last)


def limits(sites: Array) -> tuple[float, float]:
    """Return the last two arguments of `is_quiet`: when skipping pays."""
    return MOST_EVENTS[len(sites) > CACHED_SITES], MOST_LISTED


@kernel
def _list_all(sites: Array, arcs: Array, lists: Array, lengths: Array) -> None:
    watch = Watch(arc_at(arcs, HIGH_EDGE) + arc_at(arcs, LOW_EDGE), lists, lengths)
    for i in range(len(sites)):
        sites[i] &= np.uint32(-GRAIN)
    for at in range(0, len(sites), LANES):
        enlist(sites, at, 0, len(sites) - at, watch)


@inlined
def _look_ahead(
    sites: Array,
    couplings: Couplings,
    lists: Array,
    counter: Any,
    slots: int,
    high: int,
    listed: int,
) -> None:
    """Prefetch for the events that will come if the lists stay about as they are."""
    for ahead in (16, 8):
        slot = np.int64(
            wide_product(draw(counter + np.uint64(ahead) * INCREMENT), np.uint64(slots))[0]
        )
        b = np.int64(slot >= high)
        index = (slot - high) // LOW_WIDTH if b else slot // HIGH_WIDTH
        if ahead == 16:
            prefetch(lists, b * lists.shape[1] + index)
        elif slot >= listed:
            prefetch(sites, slot - listed)
        elif b:
            prefetch(sites, lists[1, index])
        else:
            prefetch_around(sites, lists[0, index], couplings)


@inlined
def _advance(
    sites: Array,
    couplings: Couplings,
    acceptance: Acceptance,
    lists: Array,
    lengths: Array,
    limit: int,
    state: Array,
    clock: Array,
    last: int,
) -> None:
    arcs, count, per_row = acceptance.arcs, len(sites), 1 / couplings.cols
    watch = Watch(arc_at(arcs, HIGH_EDGE) + arc_at(arcs, LOW_EDGE), lists, lengths)
    counter, due, end = state[0], np.int64(state[1]), np.int64(state[2])
    now, last = clock[0], min(last, int(end))
    # Events are counted in (site, bucket) pairs. Their number is rounded up to `slots`, with
    # blanks, so that the mean wait is seldom worked out anew.
    spare, slots, mean_wait = (1 << int(math.log2(count) / 2 + 7)) - 1, 0, 0.0
    while True:
        high = lengths[0] * HIGH_WIDTH
        listed = high + lengths[1] * LOW_WIDTH
        if rarely((listed + count) | spare != slots):
            slots = (listed + count) | spare
            mean_wait = -1 / math.log1p(-min(slots / (BUCKETS * count), 1.0))
        if not due:
            counter += INCREMENT
            due = now + 1 + np.int64(exponential(draw(counter)) * mean_wait)
        if rarely(due > last):
            now = last
            break
        now, due = due, np.int64(0)
        counter += INCREMENT
        slot, rest = wide_product(draw(counter), np.uint64(min(slots, BUCKETS * count)))
        if count > CACHED_SITES:
            _look_ahead(sites, couplings, lists, counter, slots, high, listed)
        b = np.uint64(slot >= np.uint64(high))
        if rarely(slot >= np.uint64(listed)):
            site, edge = slot - np.uint64(listed), np.uint64(0)
            if site >= np.uint64(count) or not willing(sites[site], arcs, edge):
                continue
        else:
            lower = slot - np.uint64(high)
            index = lower // np.uint64(LOW_WIDTH) if b else slot // np.uint64(HIGH_WIDTH)
            edge = (
                lower - index * np.uint64(LOW_WIDTH) + np.uint64(LOW_EDGE)
                if b
                else slot - index * np.uint64(HIGH_WIDTH) + np.uint64(HIGH_EDGE)
            )
            site = np.uint64(lists[b, index])
            if not willing(sites[site], arcs, edge):
                gone = np.int64(not willing(sites[site], arcs, LOW_EDGE if b else HIGH_EDGE))
                sites[site] ^= np.uint32(gone << np.int64(b))
                lengths[b] -= gone
                lists[b, index] = lists[b, np.uint64(lengths[b]) if gone else index]
                continue
        if accepts(sites[site], edge << BUCKET_SHIFT | rest >> np.uint64(10), acceptance):
            clock[1] += 1
            flip(sites, np.int64(site), int((np.int64(site) + 0.5) * per_row), couplings, watch)
            if rarely(max(lengths[0], lengths[1]) > limit):
                end = now
                break
    clock[0], state[0], state[1], state[2] = now, counter, due, end * (now < end)
