"""Storing patterns in a network's weights."""

from collections.abc import Sequence

import numpy as np
import scipy
from numpy.typing import ArrayLike

from hopscape.engine.arrays import Array, Floats, Spins, frozen
from hopscape.engine.errors import InputError, choice, number, whole
from hopscape.engine.lattice.model import MAX_RADIUS, neighbour_offsets
from hopscape.engine.lattice.patterns import as_spins
from hopscape.engine.network.network import MAX_UNITS, Network, check_links
from hopscape.engine.pictured import Pictured
from hopscape.engine.randomness import Stream, checked_seed, derive, uniform

LEARNING_RULES = ("projection", "hebb")
WIRINGS = ("full", "local", "small-world")
MASKS = ("none", "top", "bottom", "left", "right")


class Memory(Pictured):
    """Patterns, and the `network` that stores them.

    Parameters
    ----------
    patterns
        (P, rows, cols) or (P, N) values of ±1 or 0/1.
    rule
        "hebb": w_ij = Σ ξ_i ξ_j / N. "projection": the projector onto the patterns, which holds
        correlated ones too.
    wiring
        "full"; "local", the links up to `radius` on the torus of the picture; or "small-world",
        those with the part `rewiring` led to a random unit. Cutting links scales the others up.
    """

    def __init__(
        self,
        patterns: ArrayLike,
        names: Sequence[str] | None = None,
        rule: str = "projection",
        wiring: str = "full",
        radius: int = 4,
        rewiring: float = 0.3,
        seed: int = 1,
    ) -> None:
        self.patterns = frozen(checked_memories(patterns))
        count, *shape = self.patterns.shape
        self.shape, self.size = (shape[0], shape[1]), shape[0] * shape[1]
        self.names = tuple(f"P{k + 1}" for k in range(count)) if names is None else tuple(names)
        if len(self.names) != count:
            raise InputError(f"{count} patterns need {count} names, not {len(self.names)}.")
        self.rule = choice("rule", rule, LEARNING_RULES)
        self.wiring = choice("wiring", wiring, WIRINGS)
        self.radius = whole("radius", radius, 1, MAX_RADIUS)
        self.rewiring = number("rewiring", rewiring, 0, 1)
        self.seed = checked_seed(seed)
        factors = self.patterns.reshape(count, -1).T / np.sqrt(self.size)
        if self.rule == "projection":
            factors = scipy.linalg.orth(factors)
        self.network = (
            Network(factors, factored=True) if self.wiring == "full" else self._diluted(factors)
        )

    def overlaps(self, state: ArrayLike) -> Floats:
        """Return s·ξ / N for each pattern. The Hamming distance is N (1 − overlap) / 2."""
        return overlaps_with(self.patterns, state)

    def _diluted(self, factors: Floats) -> Network:
        offsets = neighbour_offsets(self.radius)
        check_links(self.size * len(offsets), "This wiring")
        index = np.arange(self.size).reshape(self.shape)
        ends = np.ravel([np.roll(index, offset, (0, 1)) for offset in offsets[: len(offsets) // 2]])
        starts = np.tile(index.ravel(), len(offsets) // 2)
        if self.wiring == "small-world":
            chance, place = uniform(derive(self.seed, Stream.WIRING), (2, len(ends)))
            ends = np.where(chance < self.rewiring, (place * self.size).astype(int), ends)
        links = np.unique(
            (np.minimum(starts, ends) * self.size + np.maximum(starts, ends))[starts != ends]
        )
        i, j = np.divmod(links, self.size)
        weights = np.zeros(len(links))
        for column in np.ascontiguousarray(factors.T):
            weights += column[i] * column[j]
        scaled = weights * self.size**2 / max(2 * len(links), 1)
        upper = scipy.sparse.csr_array((scaled, (i, j)), (self.size, self.size))
        return Network(upper + upper.T)


def overlaps_with(patterns: Spins, state: ArrayLike) -> Floats:
    sums = np.einsum(
        "pij,ij->p", patterns, np.reshape(state, patterns.shape[1:]).astype(np.int8), dtype=np.int32
    )
    return np.asarray(sums / np.size(state))


def find_name(name: str, names: Sequence[str]) -> int:
    """Return where a name stands, in any letter case if it is not there as written."""
    return names.index(name if name in names else choice("A pattern's name", name, names))


def checked_memories(patterns: ArrayLike) -> Spins:
    """Return patterns as (P, rows, cols) of ±1."""
    try:
        values = np.asarray(patterns)
    except ValueError:
        raise InputError("All patterns must have the same number of rows and columns.") from None
    if values.ndim not in (2, 3) or not values.size or values.dtype.kind not in "biuf":
        raise InputError("Patterns must be numbers in an array of shape (P, rows, cols) or (P, N).")
    whole("The number of units", values[0].size, 1, MAX_UNITS)
    check_links(values.size, "So many patterns")
    return as_spins(values[:, None] if values.ndim == 2 else values)


def damage(pattern: Array, noise: float = 0.0, mask: str = "none", seed: int = 1) -> Spins:
    """Flip the part `noise` of the units, and draw the half named by `mask` at random."""
    rows, cols = np.atleast_2d(pattern).shape
    order, coin = uniform(derive(checked_seed(seed), Stream.SHAPE), (2, rows, cols))
    flipped = order.argsort(axis=None).argsort().reshape(rows, cols) < round(
        number("noise", noise, 0, 1) * rows * cols
    )
    y, x = np.indices((rows, cols))
    halves = [y < 0, y < rows / 2, y >= rows / 2, x < cols / 2, x >= cols / 2]
    hidden = halves[MASKS.index(choice("mask", mask, MASKS))]
    return np.asarray(np.where(np.where(hidden, coin < 0.5, flipped), -pattern, pattern), np.int8)
