"""The frames of a live run that are kept for scrubbing and plotting, within a memory budget."""

from bisect import bisect_left
from collections.abc import Iterable
from threading import Lock
from typing import NamedTuple

import numpy as np

from hopscape.engine.arrays import Floats
from hopscape.engine.lattice.experiment import Experiment
from hopscape.engine.lattice.frame import Frame
from hopscape.engine.lattice.measures import History, measure_row
from hopscape.engine.lattice.moments import Moment

BUDGET = 256 << 20  # bytes
MAX_ENTRIES = 1000


class Entry(NamedTuple):
    moment: Moment
    row: Floats | None = None  # its measurements, once they have been made


class Timeline:
    """Moments in order of step. When full, the most crowded go, so all of the run stays
    covered. Any thread may add or read; `entries` is replaced whole, never altered.
    """

    def __init__(self, sites: int, entries: Iterable[Entry] = ()) -> None:
        # A moment may bring an anchor of its own size.
        self.capacity = max(min(BUDGET // ((sites + 7) // 8 * 2), MAX_ENTRIES), 4)
        self.entries = tuple(entries)
        self._sites, self._lock = sites, Lock()

    @property
    def moments(self) -> list[Moment]:
        return [entry.moment for entry in self.entries]

    def before(self, step: int) -> "Timeline":
        """Return a new timeline of what came before `step`, for a run that branches there."""
        return Timeline(self._sites, (one for one in self.entries if one.moment.steps < step))

    def history(self, patterns: int) -> History:
        """Return the measurements that have been made."""
        return History.of([one.row for one in self.entries if one.row is not None], patterns)

    def measure_next(self, experiment: Experiment) -> bool:
        """Measure one moment that came without measurements; return False if none is left."""
        moment = next((one.moment for one in self.entries if one.row is None), None)
        if moment:
            self.add(moment.frame(experiment))
        return moment is not None

    def add(self, frame: Frame) -> None:
        """Measure and keep a frame, unless that has been done for its step."""
        at = bisect_left(entries := self.entries, frame.steps, key=_step)
        if at < len(entries) and _step(entries[at]) == frame.steps and entries[at].row is not None:
            return
        entry = Entry(Moment.of(frame), measure_row(frame))
        with self._lock:
            kept = [one for one in self.entries if _step(one) != frame.steps]
            kept.insert(bisect_left(kept, frame.steps, key=_step), entry)
            if len(kept) > self.capacity:
                # Gaps are judged in √step, which leaves more of the quick early part.
                roots = np.sqrt([float(_step(one)) for one in kept])
                del kept[1 + int((roots[2:] - roots[:-2]).argmin())]
            self.entries = tuple(kept)


def _step(entry: Entry) -> int:
    return entry.moment.steps
