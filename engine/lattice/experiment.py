"""Everything that decides a run. With a step number, an experiment fixes every spin."""

from collections.abc import Callable, Mapping, Sequence
from functools import cached_property
from itertools import pairwise, zip_longest
from typing import Annotated, Any, Self

import numpy as np
from pydantic import Field, field_serializer, field_validator, model_validator

from hopscape.engine.arrays import Spins
from hopscape.engine.chance import RULES
from hopscape.engine.errors import InputError, choice
from hopscape.engine.lattice.exact import EXACT, ExactSampler
from hopscape.engine.lattice.grid import Grid, checked_size
from hopscape.engine.lattice.model import MAX_STEPS, Model, checked_alpha, checked_beta
from hopscape.engine.lattice.pattern_files import load_patterns
from hopscape.engine.lattice.patterns import PatternSet
from hopscape.engine.lattice.schedule import SCHEDULED, Change, Conditions, Schedule
from hopscape.engine.lattice.schema import Record, Step
from hopscape.engine.lattice.shapes import RANDOM, Shape, filled, is_random
from hopscape.engine.pictured import Pictured
from hopscape.engine.randomness import Stream, checked_seed, derive

COEXISTENCE = "coexistence"


class Experiment(Record, Pictured):
    """A model, a lattice, a start, a schedule, a seed, and the changes made along the way.

    The keys are those of an experiment file; see docs/files.md. Immutable: use `replace`.
    """

    title: str = ""
    description: str = ""
    patterns: PatternSet = Field(default_factory=lambda: load_patterns("classic"))
    colours: tuple[Annotated[str, Field(pattern="^(#[0-9a-fA-F]{6})?$")], ...] = ()
    contours: bool | None = None
    alpha: tuple[float, ...] | str | None = None
    radius: int = 4
    field: float = 0.0
    size: tuple[int, int] = (250, 250)
    boundary: str | None = None
    beta: float = 1.0
    rule: str = RULES[0]
    seed: int = 1
    steps: Step = 3_000_000
    background: str = RANDOM
    shapes: tuple[Shape, ...] = ()
    schedule: Schedule = Field(default_factory=Schedule)
    changes: tuple[Change, ...] = ()

    @field_validator("patterns", mode="before")
    @classmethod
    def _patterns(cls, given: Any) -> PatternSet:
        if isinstance(given, Mapping):
            return PatternSet.from_drawings(given)
        named = isinstance(given, str) or hasattr(given, "__fspath__")
        return load_patterns(given) if named else PatternSet.of(given)

    @field_serializer("patterns")
    def _cells(self, patterns: PatternSet) -> dict[str, list[str]]:
        return patterns.drawings()

    _size = field_validator("size", mode="before")(lambda size: checked_size(size))
    _seed = field_validator("seed", mode="before")(lambda seed: checked_seed(seed))
    _beta = field_validator("beta", mode="before")(lambda beta: checked_beta(beta))
    _rule = field_validator("rule", mode="before")(lambda rule: choice("rule", rule, RULES))

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        self.check(self.initial._asdict())
        for fill in [self.background] * (not self.exact) + [shape.fill for shape in self.shapes]:
            self._check_fill(fill)
        for name in SCHEDULED:
            for _, value in getattr(self.schedule, name):
                self.check({name: value})
        for change in self.changes:
            try:
                self._check_change(change)
            except InputError as error:
                raise InputError(f"In the change at step {change.step}: {error}") from None
        if any(after.step < before.step for before, after in pairwise(self.changes)):
            raise InputError("changes must be in the order of their steps.")
        return self

    @cached_property
    def initial(self) -> Conditions:
        """The conditions before any schedule or change."""
        alpha: Any = self.alpha
        if isinstance(alpha, str):
            from hopscape.engine.diagram.theory import GroundStates

            choice("alpha", alpha, [COEXISTENCE, "a list of weights"])
            point = GroundStates(self.patterns, self.radius, self.field).tie()
            if (alpha := point.alpha) is None:
                raise InputError(f"These patterns have no T = 0 point to start at: {point.note}.")
        weights = tuple(Model(self.patterns, alpha, self.radius).alpha.tolist())
        boundary = self.boundary or self.patterns.names[0]
        return Conditions(weights, self.beta, self.field, boundary, self.rule)

    @property
    def sites(self) -> int:
        return self.size[0] * self.size[1]

    @property
    def exact(self) -> bool:
        """Whether the background is an exact sample of equilibrium."""
        return self.background.strip().casefold() == EXACT

    def sampler(self, limit: float | None = None) -> ExactSampler:
        """Return the sampler that draws such a background."""
        now = self.conditions(0, {})
        return ExactSampler(self.model(now), self.size, now.beta, now.boundary, self.seed, limit)

    @property
    def by_sign(self) -> bool:
        """Whether the contest is between a pattern and its negative, which shares cannot see."""
        fills = {self.background, *(shape.fill for shape in self.shapes)}
        if len(self.patterns) == 1 or self.exact or any(map(is_random, fills)):
            return len(self.patterns) == 1
        cells = np.array([self.patterns.signed(fill, "fill") for fill in fills], int)
        overlaps = (cells * cells[0]).mean(axis=(1, 2))
        return set(overlaps) == {1, -1}

    def check(self, values: Mapping[str, Any]) -> None:
        """Refuse conditions that this experiment's lattice cannot take."""
        if "alpha" in values:
            checked_alpha(values["alpha"], len(self.patterns))
        if "field" in values or "boundary" in values:
            model = Model(self.patterns, None, self.radius, values.get("field", 0))
            Grid.of(model, self.size, values.get("boundary"))
        checked_beta(values.get("beta", 0))
        choice("rule", values.get("rule", self.rule), RULES)

    def overrides(self, step: int) -> dict[str, Any]:
        """Return the conditions that changes have set up to `step`."""
        made = (change.conditions for change in self.changes if change.step <= step)
        return {name: value for conditions in made for name, value in conditions.items()}

    def conditions(self, step: int, overrides: Mapping[str, Any] | None = None) -> Conditions:
        """Return the conditions in force at `step`; pass `overrides` if they are at hand."""
        overrides = self.overrides(step) if overrides is None else overrides
        return self.initial._replace(**(self.schedule.values(step, self.sites) | dict(overrides)))

    def model(self, conditions: Conditions) -> Model:
        return Model(self.patterns, conditions.alpha, self.radius, conditions.field)

    def start(self) -> Spins:
        """Return the background with the shapes painted over it in order."""
        seed = derive(self.seed, Stream.START)
        if self.exact:
            spins = self.sampler().sample().copy()
        else:
            spins = filled(self.background, self.patterns, self.size, seed, (0, 0))
        for number, shape in enumerate(self.shapes):
            shape.paint(spins, self.patterns, derive(self.seed, Stream.SHAPE, number))
        return spins

    def overridden(self, patterns: PatternSet | None = None, **values: Any) -> "Experiment":
        """Return a copy in which the given values hold from the start, in place of any schedule."""
        schedule = self.schedule.replace(**{name: () for name in SCHEDULED if name in values})
        base = self.model_copy(update={"schedule": schedule})
        return base.with_patterns(patterns, **values) if patterns else base.replace(**values)

    def with_change(self, change: Change) -> "Experiment":
        """Return the experiment that branches off with `change`; later changes are dropped."""
        self._check_change(change)
        kept = [earlier for earlier in self.changes if earlier.step <= change.step]
        if kept and kept[-1].step == change.step and not kept[-1].stroke:
            change = change.replace(**(kept.pop().conditions | change.conditions))
        return self.model_copy(update={"changes": (*kept, change)})

    def restarted(self, step: int) -> "Experiment":
        """Return an experiment that starts under the conditions that were set by `step`.

        Strokes painted before the first step belong to the start, and stay.
        """
        strokes = [c for c in self.changes if c.stroke and not c.step]
        values = {"alpha": self.initial.alpha} if isinstance(self.alpha, str) else {}
        kept = [Change(step=0, stroke=change.stroke) for change in strokes]
        return self.replace(**values).overridden(**self.overrides(step), changes=kept)

    def with_patterns(
        self, patterns: PatternSet, origins: Sequence[int | None] | None = None, **changes: Any
    ) -> "Experiment":
        """Return this experiment on other patterns, with weights, fills and boundary carried over.

        `origins[k]` is the old pattern that new pattern k replaces, or None for an added one.
        By default they correspond by position.
        """
        count, old_names = len(patterns), self.patterns.names
        if origins is None:
            origins = [k if k < len(old_names) else None for k in range(count)]

        def weights(alpha: Any) -> Any:
            if isinstance(alpha, str) or alpha is None:
                return alpha
            carried = np.array([1 / max(count - 1, 1) if k is None else alpha[k] for k in origins])
            return (
                tuple((carried / carried.sum()).tolist()) if carried.sum() else (1 / count,) * count
            )

        heirs = {
            old: origins.index(k) if k in origins else k % count for k, old in enumerate(old_names)
        }
        renamed = _renamer({old: patterns.names[k] for old, k in heirs.items()})
        colours = [dict(enumerate(self.colours)).get(-1 if k is None else k, "") for k in origins]
        values = {
            "patterns": patterns,
            "colours": colours if any(colours) else (),
            "alpha": weights(self.alpha),
            "boundary": renamed(self.boundary),
            "background": renamed(self.background),
            "shapes": [shape.replace(fill=renamed(shape.fill)) for shape in self.shapes],
            "schedule": self.schedule.replace(
                alpha=[(step, weights(alpha)) for step, alpha in self.schedule.alpha]
            ),
            "changes": [
                change.replace(
                    alpha=weights(change.alpha),
                    boundary=renamed(change.boundary),
                    stroke=change.stroke
                    and change.stroke.replace(fill=renamed(change.stroke.fill)),
                )
                for change in self.changes
            ],
        }
        return self.replace(**(values | changes))

    def same_setup(self, other: "Experiment") -> bool:
        """Whether the two differ at most in their changes."""
        names = Experiment.model_fields.keys() - {"changes"}
        return all(getattr(self, name) == getattr(other, name) for name in names)

    def agrees_until(self, other: "Experiment") -> int:
        """Return the first step at which a run of `other` may differ from a run of this one."""
        course = ("radius", "size", "seed", "initial", "background", "shapes", "schedule")
        if self.patterns != other.patterns or any(
            getattr(self, name) != getattr(other, name) for name in course
        ):
            return 0
        for mine, theirs in zip_longest(self.changes, other.changes):
            if mine is not theirs and mine != theirs:
                return int(min(change.step for change in (mine, theirs) if change))
        return MAX_STEPS

    def _check_fill(self, fill: str) -> None:
        if not is_random(fill):
            self.patterns.signed(fill, "fill", [RANDOM])

    def _check_change(self, change: Change) -> None:
        self.check(change.conditions)
        if change.stroke:
            self._check_fill(change.stroke.fill)


def _renamer(names: Mapping[str, str]) -> Callable[[str | None], str | None]:
    folded = {old.casefold(): new for old, new in names.items()}

    def renamed(text: str | None) -> str | None:
        if text is None:
            return None
        negative = text.strip().startswith(("-", "−"))
        new = folded.get(text.strip()[negative:].strip().casefold())
        return text if new is None else "-" * negative + new

    return renamed
