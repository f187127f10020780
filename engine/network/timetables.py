"""School timetables."""

from collections import Counter
from collections.abc import Iterable
from typing import Any

import numpy as np
import scipy

from hopscape.engine.arrays import Array, Spins
from hopscape.engine.errors import InputError, counted, listed, whole
from hopscape.engine.network.moves import Space, Swapping
from hopscape.engine.network.network import Network, check_links
from hopscape.engine.network.problem import Problem
from hopscape.engine.randomness import uniform

MAX_HOURS = 500
MAX_PEOPLE = 1000  # teachers, and classes


class Timetable(Problem):
    """Place lessons so that no teacher or class has two at once, and the hours are evenly full.

    A unit for each hour and each pair of teacher and class. E = A Σ_pairs (lessons − needed)² +
    A · (pairs of lessons that clash) + Σ_hours (lessons − their mean)². `lessons` are (teacher,
    class, hours a week). By default the week has as many `hours` as its busiest teacher or class
    needs, which is always enough (König). A plan has the teacher of each class and hour, or −1.
    """

    cost_name, unit_layout = "unevenness", "a row a teacher and class, a column an hour"
    penalty = 4.0
    acceptances = (0.03, 1e-6)

    def __init__(
        self,
        lessons: Iterable[tuple[str, str, int]],
        hours: int | None = None,
        name: str = "school",
    ) -> None:
        needed: Counter[tuple[str, str]] = Counter()
        for lesson in listed("lessons", lessons, 0, 10**6):
            teacher, group, count = listed("A lesson (teacher, class, hours)", lesson, 3, 3)
            needed[str(teacher), str(group)] += whole(
                f"The hours of {teacher} with {group}", count, 0, MAX_HOURS
            )
        if not (needed := +needed):
            raise InputError("There are no lessons to place.")
        self.name = name
        self.teachers, self.classes = (
            list(dict.fromkeys(names)) for names in zip(*needed, strict=True)
        )
        whole(
            "The number of teachers or classes",
            max(len(self.teachers), len(self.classes)),
            1,
            MAX_PEOPLE,
        )
        self.needed = np.zeros((len(self.teachers), len(self.classes)), int)
        for (teacher, group), count in needed.items():
            self.needed[self.teachers.index(teacher), self.classes.index(group)] = count
        self._pairs = np.nonzero(self.needed)
        least = int(max(self.needed.sum(axis=0).max(), self.needed.sum(axis=1).max()))
        self.hours = whole("The number of hours", least if hours is None else hours, 1, MAX_HOURS)
        self._mean, spare = self.needed.sum() / self.hours, self.needed.sum() % self.hours
        self.floor = float(spare * (self.hours - spare) / self.hours)

    @property
    def title(self) -> str:
        people = (
            counted(len(self.teachers), "teacher"),
            counted(len(self.classes), "class", "classes"),
        )
        return f"A timetable for {self.name} ({', '.join(people)}) in {counted(self.hours, 'hour')}"

    def _encode(self) -> tuple[Network, float]:
        (teachers, classes), count, a = self._pairs, len(self._pairs[0]), self.penalty
        check_links(count * self.hours * (count + self.hours), "Single flips")
        eye, kron, needed = scipy.sparse.eye_array, scipy.sparse.kron, self.needed[self._pairs]
        within_hour = (
            2 + a * (teachers[:, None] == teachers) + a * (classes[:, None] == classes)
        ) * (1 - np.eye(count))
        weights = -kron(within_hour, eye(self.hours), "csr") - 2 * a * kron(
            eye(count), 1 - np.eye(self.hours), "csr"
        )
        biases = np.repeat(a * (2 * needed - 1) + 2 * self._mean - 1, self.hours)
        return Network(weights, biases, "binary"), a * float(
            needed @ needed
        ) + self.hours * self._mean**2

    def start(self, seed: int) -> Space:
        rows = [
            np.repeat(np.arange(len(self.teachers)), column)[: self.hours]
            for column in self.needed.T
        ]
        grid = np.array(
            [np.pad(row, (0, self.hours - len(row)), constant_values=-1) for row in rows]
        )
        plan = np.take_along_axis(grid, uniform(seed, grid.shape).argsort(axis=1), axis=1).ravel()
        return Swapping(plan, self.busy(plan), self.penalty)

    def grid(self, plan: Array) -> Array:
        return plan.reshape(len(self.classes), self.hours)

    def busy(self, plan: Array) -> Array:
        """Return each teacher's lessons in each hour, and in a last row the classes without one."""
        counts = np.zeros((len(self.teachers) + 1, self.hours), np.int64)
        np.add.at(counts, (self.grid(plan).clip(-1), np.arange(self.hours)), 1)
        return counts

    def energy(self, plan: Array) -> float:
        busy = self.busy(plan)[:-1]
        missing = self.needed[self._pairs] - self.units(plan).sum(axis=1)
        return float(
            self.penalty * ((busy * (busy - 1)).sum() / 2 + missing @ missing) + self.cost(plan)
        )

    def units(self, plan: Array) -> Spins:
        return np.asarray(self.grid(plan)[self._pairs[1]] == self._pairs[0][:, None]).view(np.int8)

    def plan(self, state: Spins) -> Array:
        pairs, hours = np.nonzero(state.reshape(-1, self.hours))
        places = self._pairs[1][pairs] * self.hours + hours
        plan = np.full(len(self.classes) * self.hours, -1)
        plan[places] = self._pairs[0][pairs]
        plan[np.bincount(places, minlength=len(plan)) > 1] = -2
        return plan

    def cost(self, plan: Array) -> float:
        return round(float(np.square((self.grid(plan) != -1).sum(axis=0) - self._mean).sum()), 9)

    def broken(self, plan: Array) -> list[str]:
        busy, given = self.busy(plan)[:-1], self.units(plan).sum(axis=1)
        return [
            *(
                f"{names[k]} needs {loads[k]} hours, and the week has {self.hours}"
                for names, loads in (
                    (self.teachers, self.needed.sum(axis=1)),
                    (self.classes, self.needed.sum(axis=0)),
                )
                for k in np.flatnonzero(loads > self.hours)
            ),
            *(
                f"{self.teachers[t]} has {busy[t, h]} lessons in hour {h + 1}"
                for t, h in np.argwhere(busy > 1)
            ),
            *(
                f"{self.classes[c]} has several lessons in hour {h + 1}"
                for c, h in np.argwhere(self.grid(plan) == -2)
            ),
            *(
                f"{self.teachers[t]} has {count} hours with {self.classes[c]}, not "
                f"{self.needed[t, c]}"
                for t, c, count in zip(*self._pairs, given, strict=True)
                if count != self.needed[t, c]
            ),
        ]

    def solution(self, plan: Array) -> list[Any]:
        header, *rows = self.table(plan)
        return [dict(zip(header, row, strict=True)) for row in rows]

    def table(self, plan: Array) -> list[list[Any]]:
        grid = self.grid(plan).T
        rows = (
            [h + 1, self.classes[c], self.teachers[grid[h, c]]]
            for h, c in np.argwhere(grid >= 0).tolist()
        )
        return [["hour", "class", "teacher"], *rows]
