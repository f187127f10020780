"""A live run with its timeline and its undo history: all that the window does to a lattice."""

from collections.abc import Callable, Hashable
from threading import Event
from typing import Any, NamedTuple

import numpy as np

from hopscape.engine.files import PathLike
from hopscape.engine.lattice.experiment import Experiment
from hopscape.engine.lattice.moments import Moment
from hopscape.engine.lattice.recording import open_recording
from hopscape.engine.lattice.run import Run
from hopscape.engine.lattice.timeline import Entry, Timeline

UNDO_BUDGET = 300 << 20  # bytes
MAX_UNDO = 200


class _State(NamedTuple):
    experiment: Experiment
    moment: Moment
    timeline: Timeline | None

    @property
    def size(self) -> int:
        return 2 * len(self.moment.bits) * (1 + len(self.timeline.entries if self.timeline else ()))


class Studio:
    """Undo goes back to the moment before an edit, and redo to the moment of the undo.

    Edits that come in a row with the same `gesture`, such as those of one drag, undo as one.
    One thread at a time may use a studio.
    """

    def __init__(self, experiment: Experiment) -> None:
        self.run = Run(experiment)
        self.timeline = Timeline(experiment.sites)
        self._undo: list[_State] = []
        self._redo: list[_State] = []
        self._gesture: Hashable = None

    @property
    def can_undo(self) -> bool:
        return bool(self._undo)

    @property
    def can_redo(self) -> bool:
        return bool(self._redo)

    def start(self, experiment: Experiment, gesture: Hashable = None) -> None:
        """Begin an experiment at step 0."""
        run = Run(experiment)
        self._remember(self._state_before(gesture), gesture)
        self.run, self.timeline = run, Timeline(experiment.sites)

    def change(self, *changes: dict[str, Any], gesture: Hashable = None) -> None:
        """Set conditions or paint strokes now. Whatever came after this step is dropped."""
        before = self._state_before(gesture)
        self.run.change(*changes)
        self._remember(before, gesture)
        self.timeline = self.timeline.before(self.run.steps)

    def amend(self, edit: Callable[[Experiment], Experiment]) -> None:
        """Change what does not affect the spins, such as names and colours."""
        state = self._state()
        self.run = Run(edit(state.experiment), state.moment)
        self._remember(state, None)

    def seek(self, step: int, cancel: Event | None = None) -> None:
        self.run.seek(step, self.timeline.moments, cancel)
        self._gesture = None

    def open(self, path: PathLike) -> None:
        """Take up a recording where it stood, with as many frames as fit, not yet measured."""
        recording = open_recording(path)
        sites = recording.experiment.sites
        count = min(len(recording), Timeline(sites).capacity - 1)
        picks = np.linspace(0, len(recording) - 1, count).round().astype(int)
        timeline = Timeline(sites, [Entry(recording[index]) for index in picks])
        timeline.add(Run(recording.experiment).frame())
        self.run, self.timeline = recording.resume(), timeline
        self.forget()

    def forget(self) -> None:
        """Empty the undo history."""
        self._undo.clear()
        self._redo.clear()

    def undo(self) -> None:
        self._swap(self._undo, self._redo)

    def redo(self) -> None:
        self._swap(self._redo, self._undo)

    def _swap(self, source: list[_State], other: list[_State]) -> None:
        if source:
            experiment, moment, timeline = source.pop()
            if timeline is None:  # keep what the two runs have in common
                shared = self.timeline.before(self.run.experiment.agrees_until(experiment))
                timeline = Timeline(experiment.sites, shared.entries)
            _push(other, self._state())
            self.run, self.timeline, self._gesture = Run(experiment, moment), timeline, None

    def _state(self) -> _State:
        return _State(self.run.experiment, Moment.of(self.run.frame()), self.timeline)

    def _state_before(self, gesture: Hashable) -> _State | None:
        return self._state() if gesture is None or gesture != self._gesture else None

    def _remember(self, state: _State | None, gesture: Hashable) -> None:
        if state:
            _push(self._undo, state)
        self._gesture = gesture
        self._redo.clear()


def _push(stack: list[_State], state: _State) -> None:
    """Add a state. Over budget, the oldest states lose their timelines, and then go altogether."""
    stack.append(state)
    del stack[:-MAX_UNDO]
    for index, old in enumerate(stack):
        if sum(one.size for one in stack) <= UNDO_BUDGET:
            return
        stack[index] = old._replace(timeline=None)
    del stack[: -max(UNDO_BUDGET // max(one.size for one in stack), 1)]
