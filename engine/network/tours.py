"""The travelling salesman."""

from collections.abc import Sequence
from functools import cached_property
from typing import Any

import numpy as np
import scipy
from numpy.typing import ArrayLike

from hopscape.engine.arrays import Array, Floats, Spins
from hopscape.engine.errors import InputError, whole
from hopscape.engine.network.moves import Reversing, Space
from hopscape.engine.network.network import Network, check_links, finite_numbers
from hopscape.engine.network.problem import Problem, chosen, one_hot
from hopscape.engine.randomness import uniform

MAX_CITIES = 5000
_NEAR = 10


class Tour(Problem):
    """Visit every city once and return, by the shortest way.

    A unit for each day and city; E = A Σ (a row's sum − 1)² + A Σ (a column's sum − 1)² + length.
    `distances` is symmetric. `cities` are their numbers or names, and `places` (n, 2) where to draw
    them.
    """

    cost_name, unit_layout = "length", "a row a day, a column a city"

    def __init__(
        self,
        distances: ArrayLike,
        cities: Sequence[Any] | None = None,
        places: ArrayLike | None = None,
        name: str = "cities",
    ) -> None:
        self.name, self.distances = name, finite_numbers("The distances", distances)
        d = self.distances
        if d.ndim != 2 or d.shape[0] != d.shape[1]:
            raise InputError(f"The distances must be a square matrix, not of shape {d.shape}.")
        self.count = checked_cities(len(d))
        self.cities = list(range(1, self.count + 1) if cities is None else cities)
        if len(self.cities) != self.count:
            raise InputError(
                f"{self.count} cities need {self.count} names, not {len(self.cities)}."
            )
        np.fill_diagonal(d, 0)
        if len(odd := np.argwhere((d != d.T) | (d < 0))):
            (i, j), names = odd[0], [self.cities[k] for k in odd[0]]
            raise InputError(
                f"Distances must be the same both ways and not negative, but from {names[0]} to "
                f"{names[1]} it is {d[i, j]:g}, and back {d[j, i]:g}."
            )
        self._places = None if places is None else finite_numbers("The places", places)

    @classmethod
    def through(
        cls, points: ArrayLike, cities: Sequence[Any] | None = None, name: str = "cities"
    ) -> "Tour":
        """Return the tour through (n, 2) points of the plane, with distances not rounded."""
        places = finite_numbers("The points", points)
        if places.ndim != 2 or places.shape[1] != 2:
            raise InputError(f"The points must have shape (n, 2), not {places.shape}.")
        return cls(straight_distances(places), cities, places, name)

    @property
    def title(self) -> str:
        return f"The shortest tour of {self.name} ({self.count} cities)"

    @cached_property
    def places(self) -> Floats:
        """Where to draw the cities: as given, or else by classical scaling of the distances."""
        if self._places is not None:
            return self._places
        squares = self.distances**2
        centred = squares.mean(axis=0) + squares.mean(axis=1)[:, None] - squares - squares.mean()
        values, vectors = scipy.linalg.eigh(
            centred / 2, subset_by_index=[self.count - 2, self.count - 1]
        )
        return np.asarray(vectors * np.sqrt(np.abs(values)))[:, ::-1]

    @cached_property
    def penalty(self) -> float:
        """Dropping a city costs twice this, which is more than its legs save in a fair tour."""
        return float(
            max(0.7 * np.median(self.distances, axis=1).max(), self.distances.max() / 2) or 1
        )

    def _encode(self) -> tuple[Network, float]:
        count, kron = self.count, scipy.sparse.kron
        check_links(4 * count**3, "Single flips")
        same, other = scipy.sparse.eye_array(count), scipy.sparse.csr_array(1 - np.eye(count))
        next_day = scipy.sparse.csr_array(
            np.roll(np.eye(count), 1, 0) + np.roll(np.eye(count), -1, 0)
        )
        weights = -2 * self.penalty * (kron(same, other, "csr") + kron(other, same, "csr")) - kron(
            next_day, self.distances, "csr"
        )
        return Network(weights, 2 * self.penalty, "binary"), 2 * self.penalty * count

    @cached_property
    def _near(self) -> Array:
        count = min(_NEAR, self.count - 1)
        order = (np.argsort(row, kind="stable")[: count + 1] for row in self.distances)
        return np.array([row[row != city][:count] for city, row in enumerate(order)], np.uint32)

    def start(self, seed: int) -> Space:
        plan = uniform(seed, (self.count,)).argsort()
        return Reversing(plan.astype(np.uint32), plan.argsort(), self.distances, self._near)

    def energy(self, plan: Array) -> float:
        return self.cost(plan)

    def units(self, plan: Array) -> Spins:
        return one_hot(plan, self.count)

    def plan(self, state: Spins) -> Array:
        return chosen(state.reshape(self.count, -1))

    def legs(self, plan: Array) -> Array:
        """Return the (n, 2) pairs of cities on days that follow one another."""
        pairs = np.c_[plan, np.roll(plan, -1)]
        return np.asarray(pairs[(pairs >= 0).all(axis=1)])

    def cost(self, plan: Array) -> float:
        return float(self.distances[tuple(self.legs(plan).T)].sum())

    def broken(self, plan: Array) -> list[str]:
        visits = np.bincount(plan[plan >= 0].astype(int), minlength=self.count)
        unclear = [f"day {day + 1} has no single city" for day in np.flatnonzero(plan < 0)]
        return unclear + [
            f"city {self.cities[k]} is visited {visits[k]} times"
            for k in np.flatnonzero(visits != 1)
        ]

    def solution(self, plan: Array) -> list[Any]:
        from_first = np.roll(plan, -int((plan == 0).argmax()))
        return [self.cities[city] if city >= 0 else None for city in from_first.tolist()]

    def table(self, plan: Array) -> list[list[Any]]:
        return [["day", "city"], *map(list, enumerate(self.solution(plan), 1))]


def checked_cities(count: float) -> int:
    return whole("The number of cities", count, 3, MAX_CITIES)


def straight_distances(places: Floats) -> Floats:
    checked_cities(len(places))
    return np.asarray(scipy.spatial.distance.cdist(places, places))


def arcs_between(latitudes: Floats, longitudes: Floats) -> Floats:
    """Return the angles between places on a sphere, all in radians, by TSPLIB's formula."""
    checked_cities(len(latitudes))
    east, north = (np.cos(np.abs(one[:, None] - one)) for one in (longitudes, latitudes))
    cosine = ((1 + east) * north - (1 - east) * np.cos(latitudes[:, None] + latitudes)) / 2
    return np.asarray(np.arccos(cosine.clip(-1, 1)))
