"""What every phase diagram offers, whether it comes from theory or from simulation."""

from abc import ABC, abstractmethod
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from hopscape.engine.arrays import Array, Floats, Spins
from hopscape.engine.lattice.model import checked_alpha
from hopscape.engine.lattice.patterns import PatternSet
from hopscape.engine.pictured import Pictured

# The ways in which a pattern can have the best score without being recalled, gravest first.
DOUBTS = ("disorder", "mixture", "mosaic")
RECALLED = "recalled"


@dataclass(frozen=True, eq=False)
class Point:
    """Where all K scores are equal, or why there is no such place.

    Attributes
    ----------
    alpha, error
        K weights and their standard errors; both None if there is no point.
    coexists
        Whether every phase survives there. If not, it is an equal-score point only.
    note
        Why there is no point, or why it is not coexistence; else "".
    """

    alpha: Floats | None = None
    error: Floats | None = None
    coexists: bool = False
    note: str = ""

    @property
    def kind(self) -> str:
        """One of "coexistence", "equal-score" and "none"."""
        return "none" if self.alpha is None else "coexistence" if self.coexists else "equal-score"

    @property
    def interval(self) -> Floats | None:
        """The 95 % interval of each weight, (K, 2)."""
        if self.alpha is None or self.error is None:
            return None
        return np.clip(self.alpha[:, None] + 1.96 * self.error[:, None] * [-1, 1], 0, 1)


class PhaseMap(ABC, Pictured):
    """Scores over the simplex; the best score wins.

    Views interpolate `channels`, which are smooth, and only then call `margins` and pick the
    winner, so that walls stay sharp at any zoom. Instances are immutable and cache their results.
    """

    patterns: PatternSet
    score_name: str
    coarseness = 1  # how many times wider than usual the grid of its `Volume` may be

    @abstractmethod
    def channels(self, alphas: Floats) -> Floats:
        """Return (n, C) smooth values, also a little outside the simplex; K scores come first."""

    @abstractmethod
    def margins(self, channels: Array) -> Array:
        """Return (..., 3) values, one for each of DOUBTS, negative where that doubt holds."""

    @abstractmethod
    def scores_at(self, alphas: ArrayLike) -> Floats:
        """Return (n, K) scores in the units that `score_name` names."""

    @abstractmethod
    def cell_at(self, alpha: ArrayLike) -> Spins:
        """Return the cell that really wins at one α, which may be no stored pattern."""

    @abstractmethod
    def volumes(self) -> Floats:
        """Return the K fractions of the simplex in which each pattern wins."""

    @abstractmethod
    def volume_errors(self) -> Floats:
        """Return the standard errors of `volumes`."""

    @abstractmethod
    def doubtful_volumes(self) -> dict[str, float]:
        """Return the fraction of the simplex under each of DOUBTS."""

    @abstractmethod
    def coexistence(self) -> Point:
        """Return the point where all scores are equal."""

    def phase_at(self, alphas: ArrayLike) -> Array:
        """Return the winning pattern's index, from 0, for each row of (n, K) weights."""
        return self.winners(self.channels(self._checked(alphas)))

    def outcome_at(self, alphas: ArrayLike) -> list[str]:
        """Return "recalled", "mosaic", "mixture" or "disorder" for each row of weights."""
        return outcomes(self.margins(self.channels(self._checked(alphas))))

    def winners(self, channels: Array) -> Array:
        return np.asarray(channels[..., : len(self.patterns)].argmax(axis=-1))

    def _checked(self, alphas: ArrayLike) -> Floats:
        return checked_alpha(alphas, len(self.patterns), ndim=2)


def outcomes(margins: Array) -> list[str]:
    """Name the gravest doubt in each row of margins."""
    first = np.c_[margins < 0, np.ones(len(margins), bool)].argmax(axis=1)
    return [(*DOUBTS, RECALLED)[index] for index in first]


def doubt_fractions(margins: Array) -> dict[str, float]:
    found = outcomes(margins)
    return {doubt: found.count(doubt) / len(found) for doubt in DOUBTS}


def lead(scores: Array) -> Array:
    """Return how far the best score on the last axis is ahead of the second."""
    best, second = np.full((2, *scores.shape[:-1]), -np.inf, scores.dtype)
    for column in np.moveaxis(scores, -1, 0):
        second = np.maximum(second, np.minimum(best, column))
        best = np.maximum(best, column)
    return np.asarray(best - second)


def tie_break(count: int) -> Floats:
    """Return offsets that give an exact tie to the first pattern, whatever the rounding."""
    return -1e-6 * np.arange(count, dtype=np.float64)
