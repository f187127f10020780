"""An experiment in progress: a simulation that follows its schedule and its changes."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator, Sequence
from threading import Event
from typing import Any

import numpy as np

from hopscape.engine.errors import InputError, choice, whole
from hopscape.engine.lattice.experiment import Experiment
from hopscape.engine.lattice.frame import Frame
from hopscape.engine.lattice.model import MAX_STEPS
from hopscape.engine.lattice.moments import Moment
from hopscape.engine.lattice.schedule import Change, Conditions
from hopscape.engine.lattice.simulation import Simulation
from hopscape.engine.pictured import Pictured
from hopscape.engine.randomness import Stream, derive

SPACINGS = ("even", "log")
MAX_FRAMES = 1_000_000


class Run(Pictured):
    """Carries out an experiment, from its start or from a moment that was kept.

    The state at step t includes every change made at t. One thread at a time may use a run.
    """

    def __init__(self, experiment: Experiment, moment: Moment | None = None) -> None:
        self.experiment = experiment
        start = moment and (moment.anchor or moment)
        conditions = experiment.conditions(start.steps if start else 0)
        self._applied: Conditions = conditions
        self._simulation = Simulation(
            experiment.model(conditions),
            experiment.size,
            conditions.beta,
            conditions.boundary,
            start.spins(experiment.size) if start else experiment.start(),
            experiment.seed,
            conditions.rule,
        )
        if start:
            self._simulation.set_clock(start.steps, start.flips)
        self._rewind_changes()
        if moment:
            self.run(moment.steps - self.steps)

    @property
    def steps(self) -> int:
        return self._simulation.steps

    @property
    def conditions(self) -> Conditions:
        return self._applied

    def frame(self) -> Frame:
        """Return an immutable snapshot of the present state."""
        return self._simulation.frame()

    def run(self, steps: float, cancel: Event | None = None) -> None:
        """Go on by `steps` steps. Setting `cancel` makes this raise `Cancelled`."""
        end = self.steps + whole("steps", steps, 0, MAX_STEPS)
        experiment = self.experiment
        while self.steps < end:
            stops = [end]
            stops += [change.step for change in experiment.changes[self._next : self._next + 1]]
            stops.append(experiment.schedule.next_update(self.steps, experiment.sites) or end)
            self._simulation.run(min(stops) - self.steps, cancel)
            self._apply_due()

    def winner(self) -> int | None:
        """Return the pattern that has won by now, if any: see `Frame.winner`."""
        return self.frame().winner(self.experiment.by_sign)

    def run_until_won(self, limit: float) -> int | None:
        """Go on for up to `limit` steps, looking after each sweep for a `winner`."""
        end, sites = self.steps + whole("steps", limit, 0, MAX_STEPS), self.experiment.sites
        while self.steps < end:
            self.run(min(sites - self.steps % sites, end - self.steps))
            if not self.steps % sites and (winner := self.winner()) is not None:
                return winner
        return None

    def change(self, *changes: dict[str, Any], **values: Any) -> None:
        """Set conditions, or paint a `stroke`, now. Changes planned for later are dropped."""
        experiment = self.experiment
        for each in changes or [values]:
            experiment = experiment.with_change(Change(step=self.steps, **each))
        # The last change may have been merged into a new one, so look at it again.
        last = self.experiment.changes[self._next - 1] if self._next else None
        self._next -= bool(last and last.step == self.steps and not last.stroke)
        self.experiment = experiment
        self._apply_due()

    def frames(
        self, steps: Iterable[int], kept: Sequence[Moment] = (), cancel: Event | None = None
    ) -> Iterator[Frame]:
        """Yield the frames at the given step numbers. `kept` moments, in order, are shortcuts."""
        for step in steps:
            self.seek(step, kept, cancel)
            yield self.frame()

    def seek(self, step: int, kept: Sequence[Moment] = (), cancel: Event | None = None) -> None:
        """Go to any step, earlier or later, from the nearest state at hand."""
        self.rewind(step, kept)
        self.run(step - self.steps, cancel)

    def rewind(self, step: int, kept: Sequence[Moment] = ()) -> None:
        """Jump to the latest state at hand that is not after `step`, without simulating."""
        at = bisect_right(kept, step, key=lambda moment: moment.steps)
        moment = kept[at - 1] if at else None
        nearest = moment and (moment.anchor or moment)
        if step < self.steps or (nearest and nearest.steps > self.steps):
            size = self.experiment.size
            self._simulation.spins = nearest.spins(size) if nearest else self.experiment.start()
            self._simulation.set_clock(*((nearest.steps, nearest.flips) if nearest else (0, 0)))
            self._rewind_changes()

    def _rewind_changes(self) -> None:
        # Strokes at this very step may or may not be in the spins yet; repeating them is harmless.
        changes = self.experiment.changes
        self._next = bisect_left(changes, self.steps, key=lambda change: change.step)
        self._overrides = self.experiment.overrides(self.steps)
        self._apply_due()

    def _apply_due(self) -> None:
        experiment, simulation = self.experiment, self._simulation
        spins, first = None, self._next
        while self._next < len(experiment.changes):
            change = experiment.changes[self._next]
            if change.step > self.steps:
                break
            self._overrides |= change.conditions
            if change.stroke:
                spins = simulation.spins.copy() if spins is None else spins
                seed = derive(experiment.seed, Stream.STROKE, self._next)
                change.stroke.paint(spins, experiment.patterns, seed)
            self._next += 1
        if spins is not None:
            simulation.spins = spins
        conditions = experiment.conditions(self.steps, self._overrides)
        # Even a change that alters nothing ends a stretch of skipping, as it did when it was made.
        if conditions != self._applied or self._next > first:
            model = experiment.model(conditions)
            simulation.change(model, conditions.beta, conditions.boundary, conditions.rule)
            self._applied = conditions


def frame_steps(first: float, last: float, count: int, spacing: str = "even") -> list[int]:
    """Return `count` rising step numbers from `first` to `last`, both included.

    With "log" spacing the steps since `first` grow by a constant factor, over four decades at most.
    """
    first, last = (whole("steps", step, 0, MAX_STEPS) for step in (first, last))
    count, span = whole("frames", count, 1, MAX_FRAMES), last - first
    if count > span + 1:
        raise InputError(f"Steps {first} to {last} are too few for {count} different frames.")
    if count == 1:
        return [last]
    if choice("spacing", spacing, SPACINGS) == "even":
        return [first + span * index // (count - 1) for index in range(count)]
    steps = [first]
    for since in np.geomspace(max(span / 1e4, 1), span, count - 1)[:-1].tolist():
        steps.append(max(first + round(since), steps[-1] + 1))
    return [*steps, last]
