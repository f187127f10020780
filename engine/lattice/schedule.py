"""Conditions that vary with the step: planned in a schedule, or changed along the way."""

from bisect import bisect_right
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
from pydantic import Field, field_validator

from hopscape.engine.errors import InputError
from hopscape.engine.lattice.schema import Finite, Record, Step
from hopscape.engine.lattice.shapes import Stroke

SCHEDULED = ("beta", "alpha", "field")


class Conditions(NamedTuple):
    """What can change while a lattice runs."""

    alpha: tuple[float, ...]
    beta: float
    field: float
    boundary: str
    rule: str


class Schedule(Record):
    """(step, value) pairs, joined by straight lines and held level beyond the ends.

    Values are updated each `every` steps, by default once a sweep, and at each pair's step.
    """

    beta: tuple[tuple[Step, Finite], ...] = ()
    alpha: tuple[tuple[Step, tuple[float, ...]], ...] = ()
    field: tuple[tuple[Step, Finite], ...] = ()
    every: Step | None = Field(default=None, gt=0)

    @field_validator(*SCHEDULED)
    @classmethod
    def _rising(cls, pairs: tuple[tuple[int, Any], ...]) -> tuple[tuple[int, Any], ...]:
        for (before, _), (after, _) in pairwise(pairs):
            if after <= before:
                raise InputError(
                    f"The steps of a schedule must rise, but {after} follows {before}."
                )
        return pairs

    def values(self, step: int, sites: int) -> dict[str, Any]:
        """Return the scheduled values in force at `step`."""
        every = self.every or sites
        values: dict[str, Any] = {}
        for name in SCHEDULED:
            if pairs := getattr(self, name):
                at = bisect_right(pairs, step, key=lambda pair: pair[0])
                (start, low), (end, high) = pairs[max(at - 1, 0)], pairs[min(at, len(pairs) - 1)]
                part = max(step - step % every - start, 0) / (end - start) if end > start else 0
                value = (np.array(low) + part * (np.array(high) - low)).tolist()
                values[name] = tuple(value) if name == "alpha" else value
        return values

    def next_update(self, step: int, sites: int) -> int | None:
        """Return the first step after `step` at which a value may change."""
        ahead = [at for name in SCHEDULED for at, _ in getattr(self, name) if at > step]
        every = self.every or sites
        return min([*ahead, step - step % every + every]) if ahead else None


class Change(Record):
    """New conditions, or a brush stroke, from step `step` on. It overrides a schedule for good."""

    step: Step
    alpha: tuple[float, ...] | None = None
    beta: float | None = None
    field: float | None = None
    boundary: str | None = None
    rule: str | None = None
    stroke: Stroke | None = None

    @property
    def conditions(self) -> dict[str, Any]:
        """The conditions that it sets."""
        return {
            key: value for key in Conditions._fields if (value := getattr(self, key)) is not None
        }
