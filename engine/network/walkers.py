"""One run of a search, and the cooling of the Boltzmann machine."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

import numpy as np

from hopscape.engine.arrays import Array
from hopscape.engine.chance import RULES, tolerance_edges
from hopscape.engine.errors import InputError, choice, number, whole
from hopscape.engine.network import searches
from hopscape.engine.network.moves import move_count
from hopscape.engine.network.problem import Problem
from hopscape.engine.network.searches import LOWEST, MADE, NOW, WORK, Trail
from hopscape.engine.randomness import Stream, derive

if TYPE_CHECKING:
    from hopscape.engine.lattice.schedule import Schedule

METHODS = ("anneal", "tabu", "multistart", "p-star", "walk")
ORDERS = ("in-turn", "random")
MOVES = ("keeping", "flips")
_ROUNDS = 100  # of a schedule
_BATCH = 1 << 20
_LINE_SPREAD = 3.0


@dataclass(frozen=True)
class Cooling:
    """The temperature c starts at `first`, and after each round becomes `ratio` × c.

    A run stops below `last`, or after `patience` rounds with no change. The two
    temperatures are by default chosen from the problem. `rule` is "metropolis" or "heat-bath".
    Moves are tried "in-turn", which finds low states sooner, or in the textbook's "random" order.
    A lattice's `schedule` of β, stretched over each run, takes the place of that cooling.
    """

    first: float | None = None
    last: float | None = None
    ratio: float = 0.95
    patience: int = 3
    rule: str = "metropolis"
    order: str = "in-turn"
    schedule: "Schedule | None" = None

    def __post_init__(self) -> None:
        number("The cooling ratio", self.ratio, 0.01, 0.9999)
        whole("patience", self.patience, 1, 10**9)
        object.__setattr__(self, "rule", choice("rule", self.rule, RULES))
        if self.schedule and not self.schedule.beta:
            raise InputError("The schedule has no values of beta.")
        object.__setattr__(self, "order", choice("order", self.order, ORDERS))
        ends = [
            number("A temperature", end, 1e-100, 1e100)
            for end in (self.first, self.last)
            if end is not None
        ]
        if ends != sorted(ends, reverse=True):
            raise InputError(
                f"The last temperature, {self.last:g}, is above the first, {self.first:g}."
            )

    def fitted(self, walker: "Walker") -> "Cooling":
        """Fill in the temperatures, from the moves around a local minimum that `walker` finds."""
        if self.schedule or (self.first and self.last):
            return self
        uphill = np.quantile(walker.uphill_costs(), np.linspace(0, 1, 400), method="lower")
        trials = np.geomspace(uphill.min() / 16, uphill.max(), 40)
        accepted = np.exp(-np.minimum(uphill / trials[:, None], 40)).mean(axis=1)
        wanted = np.log(walker.problem.acceptances)
        hot, cold = np.exp(np.interp(wanted, np.log(accepted), np.log(trials))).tolist()
        first = self.first or max(hot, self.last or 0)
        return replace(self, first=first, last=self.last or min(cold, first))

    def temperatures(self) -> list[float]:
        if self.schedule:
            steps = np.linspace(self.schedule.beta[0][0], self.schedule.beta[-1][0], _ROUNDS)
            return [1 / max(self.schedule.values(round(step), 1)["beta"], 1e-100) for step in steps]
        assert self.first and self.last
        rounds = 1 + int(math.log(self.last / self.first, self.ratio) + 1e-9)
        return [self.first * self.ratio**done for done in range(rounds)]


class Walker:
    """A random state of a problem, moved by single `flips` or by the problem's own moves."""

    def __init__(self, problem: Problem, flips: bool, seed: int) -> None:
        self.problem, self._flips = problem, flips
        if flips:
            network = problem.encoding[0]
            self._space = network.holding(network.random_state(derive(seed, Stream.START)))
        else:
            self._space = problem.start(derive(seed, Stream.START))  # type: ignore[assignment]
        state = self._space.state
        self.moves, energy = move_count(self._space), self._energy_of(state)
        counter = np.array([derive(seed, Stream.DYNAMICS)], np.uint64)
        self._trail = Trail(
            self.moves, 0.0, counter, np.array([energy, energy, 0, 0]), state.copy()
        )
        sample = searches.costs(self._space, self._trail, min(self.moves, 50))
        self.tie = 1e-9 * float(np.abs(sample).max(initial=0)) + 1e-12 * abs(energy)
        self._trail = self._trail._replace(tie=self.tie)

    @property
    def energy(self) -> float:
        return float(self._trail.tally[NOW])

    @property
    def lowest(self) -> float:
        return float(self._trail.tally[LOWEST])

    @property
    def work(self) -> int:
        return int(self._trail.tally[WORK])

    def position(self) -> tuple[Array, Array | None]:
        """Return the present plan, and the units if it is they that move."""
        state = self._space.state.copy()
        return (self.problem.plan(state), state) if self._flips else (state, None)

    def best(self) -> tuple[Array, float]:
        """Return the lowest plan met, with its energy worked out afresh."""
        state = self._trail.best.copy()
        return self.problem.plan(state) if self._flips else state, self._energy_of(state)

    def uphill_costs(self) -> Array:
        """Descend to a local minimum, and return the costs of some moves that lead up from it."""
        if self.moves:
            searches.descend(self._space, self._trail)
        costs = searches.costs(self._space, self._trail, 2000 * bool(self.moves))
        return costs[costs > self.tie] if (costs > self.tie).any() else np.ones(1)

    def follow(self, method: str, length: int, cooling: Cooling) -> Iterator[float | None]:
        """Consider about `length` moves, pausing often. Yields the temperature, if there is one."""
        if not self.moves:
            yield None
        elif method == "anneal":
            yield from self._anneal(length, cooling)
        else:
            barred = np.zeros(len(self._space.state))
            while self.work < length:
                self._search(
                    method,
                    min(
                        self.work // 10 + length // 1000 + 1,
                        length // 50 + 1,
                        length - self.work,
                        _BATCH,
                    ),
                    barred,
                )
                yield None

    def _anneal(self, length: int, cooling: Cooling) -> Iterator[float]:
        temperatures, heat_bath, idle = cooling.temperatures(), cooling.rule == "heat-bath", 0
        tally, edges = self._trail.tally, tolerance_edges(heat_bath)
        for done, temperature in enumerate(temperatures, 1):
            made = tally[MADE]
            while (left := -(-length * done // len(temperatures)) - self.work) > 0:
                searches.anneal(
                    self._space,
                    self._trail,
                    min(left, _BATCH),
                    1 / temperature,
                    heat_bath,
                    edges,
                    cooling.order == "in-turn",
                )
                yield temperature
            if (idle := 0 if tally[MADE] > made else idle + 1) >= cooling.patience:
                break
        searches.descend(self._space, self._trail)

    def _search(self, method: str, work: int, barred: Array) -> None:
        both, end = (self._space, self._trail), self.work + work
        if method == "tabu":
            searches.tabu(*both, work, barred)
        elif method == "p-star":
            searches.p_star(*both, work, _LINE_SPREAD)
        elif method == "walk":
            searches.anneal(*both, work, 0.0, False, tolerance_edges(False), False)
        else:
            while self.work < end:  # a heat-bath walk at β = 0 makes the fresh start
                searches.anneal(*both, 6 * len(barred), 0.0, True, tolerance_edges(True), False)
                searches.descend(*both)

    def _energy_of(self, state: Array) -> float:
        if not self._flips:
            return float(self.problem.energy(state))
        network, constant = self.problem.encoding
        return float(network.energy(state) + constant)
