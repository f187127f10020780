"""What every optimisation problem offers to the searches."""

import math
from abc import ABC, abstractmethod
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from hopscape.engine.arrays import Array, Spins
from hopscape.engine.network.moves import Space
from hopscape.engine.network.network import Network


class Problem(ABC):
    """A problem, its encoding in a network, and moves that keep its constraints.

    A *plan* is an integer array in the problem's own terms: a colour a vertex, a city a day. Where
    a state of the units says nothing clear, its plan has a negative entry.
    """

    name: str
    cost_name: str
    unit_layout: str  # what the rows and columns of `units` are
    floor = -math.inf  # an energy below which no plan can lie
    # Annealing starts and ends where these parts of the uphill moves from a minimum are accepted.
    acceptances = (0.12, 1e-3)

    @property
    @abstractmethod
    def title(self) -> str:
        """What is asked, in a line."""

    @cached_property
    def encoding(self) -> tuple[Network, float]:
        """The network, and the constant by which the problem's energy exceeds the network's."""
        return self._encode()

    @abstractmethod
    def _encode(self) -> tuple[Network, float]: ...

    @abstractmethod
    def start(self, seed: int) -> Space:
        """Return a random plan, in the space of the moves that keep the constraints."""

    @abstractmethod
    def energy(self, plan: Array) -> float:
        """Return the energy of a plan that those moves can reach."""

    @abstractmethod
    def units(self, plan: Array) -> Spins:
        """Return the state that stands for a plan, as a picture."""

    @abstractmethod
    def plan(self, state: Spins) -> Array:
        """Undo `units`."""

    @abstractmethod
    def cost(self, plan: Array) -> float:
        """Return what `cost_name` names, from the problem and not from the energy."""

    def broken(self, plan: Array) -> list[str]:
        """Name each constraint that a plan breaks."""
        return []

    def solution(self, plan: Array) -> list[Any]:
        """Return a plan in the file's own names and numbers."""
        return [*plan.tolist()]

    def table(self, plan: Array) -> list[list[Any]]:
        """Return a header, and a row for each part of the solution."""
        return [["unit", "value"], *map(list, enumerate(self.solution(plan)))]

    def harder(self, plan: Array) -> "Problem | None":
        """Return the problem to try next, now that `plan` has solved this one."""
        return None

    def fallback(self) -> Array | None:
        """Return a valid plan that needs no search, for when the search finds none."""
        return None


@dataclass(eq=False)
class GroundState(Problem):
    """The lowest state of any network."""

    network: Network
    name: str = "network"
    constant: float = 0.0
    cost_name, unit_layout = "energy", "row by row"
    acceptances = (0.12, 3e-3)

    @property
    def title(self) -> str:
        return f"The lowest state of {self.network.size} units"

    def _encode(self) -> tuple[Network, float]:
        return self.network, self.constant

    def start(self, seed: int) -> Space:
        return self.network.holding(self.network.random_state(seed))

    def energy(self, plan: Array) -> float:
        return float(self.network.energy(plan)) + self.encoding[1]

    def units(self, plan: Array) -> Spins:
        side = math.ceil(math.sqrt(len(plan)))
        return np.pad(plan, (0, -len(plan) % side)).astype(np.int8).reshape(-1, side)

    def plan(self, state: Spins) -> Array:
        return state

    def cost(self, plan: Array) -> float:
        return self.energy(plan)


def one_hot(plan: Array, count: int) -> Spins:
    """Return a row of `count` units for each entry, of which that one is on."""
    return np.asarray(plan[:, None] == np.arange(count)).view(np.int8)


def chosen(rows: Spins) -> Array:
    """Undo `one_hot`, with −1 for a row that has no unit on and −2 for one with several."""
    on = rows.sum(axis=1)
    return np.asarray(np.where(on == 1, rows.argmax(axis=1), -np.minimum(on + 1, 2)))
