"""The plain random-order kernel: one random number a step gives both its site and its u."""

from typing import Any

import numpy as np

from hopscape.engine.arrays import Array
from hopscape.engine.chance import BUCKET_SHIFT, INCREMENT, draw, wide_product
from hopscape.engine.jit import inlined, rarely
from hopscape.engine.lattice.sites import (
    Acceptance,
    Couplings,
    accepts,
    flip,
    is_quiet,
    prefetch,
    prefetch_around,
    willing,
)


@inlined
def advance(
    sites: Array,
    key: Any,
    clock: Array,
    last: int,
    couplings: Couplings,
    acceptance: Acceptance,
    epoch: int,
    limits: tuple[float, float],
    lead: int | None,
) -> None:
    """Go on to step `last`, or to the start of an epoch at which the lattice is quiet.

    `clock` holds the counts of steps and of flips. With a `lead`, memory is fetched that many steps
    early.
    """
    while clock[0] < last:
        into = clock[0] % epoch
        if not into and is_quiet(sites, acceptance.arcs, limits[0], limits[1]):
            return
        _advance(sites, key, clock, min(last, clock[0] - into + epoch), couplings, acceptance, lead)


@inlined
def _advance(
    sites: Array,
    key: Any,
    clock: Array,
    last: int,
    couplings: Couplings,
    acceptance: Acceptance,
    lead: int | None,
) -> None:
    rows, count, arcs = np.uint64(couplings.rows), np.uint64(len(sites)), acceptance.arcs
    counter, end = key + np.uint64(clock[0]) * INCREMENT, key + np.uint64(last) * INCREMENT
    clock[0] = last
    while True:
        while True:
            if rarely(counter == end):
                return
            counter += INCREMENT
            if (
                lead is not None
            ):  # a site far ahead, and the neighbours of a nearer one that may flip
                ahead = np.uint64(lead) * INCREMENT
                prefetch(
                    sites, np.int64(wide_product(draw(counter + np.uint64(3) * ahead), count)[0])
                )
                site, bits = wide_product(draw(counter + ahead), count)
                if willing(sites[site], arcs, bits >> BUCKET_SHIFT):
                    prefetch_around(sites, np.int64(site), couplings)
            number = draw(counter)
            site, bits = wide_product(number, count)
            value = sites[site]
            if rarely(willing(value, arcs, bits >> BUCKET_SHIFT)):
                break
        if accepts(value, bits, acceptance):
            clock[1] += 1
            flip(sites, np.int64(site), np.int64(wide_product(number, rows)[0]), couplings, None)
