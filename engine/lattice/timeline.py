"""The frames of a live run that are kept for scrubbing and plotting, within a memory budget."""

from bisect import bisect_left
from collections.abc import Iterable
from threading import Lock
from typing import NamedTuple

import numpy as np

from hopscape.engine.arrays import Floats
from hopscape.engine.lattice.frame import Frame
from hopscape.engine.lattice.measures import measure_row
from hopscape.engine.lattice.moments import Moment

BUDGET = 256 << 20  # bytes
MAX_ENTRIES = 1000


class Entry(NamedTuple):
    moment: Moment
    row: Floats


class Timeline:
    """Measured moments in order of step. When full, the most crowded go, so all of the run stays
    covered. Any thread may add or read; `entries` is replaced whole, never altered.
    """

    def __init__(self, sites: int, entries: Iterable[Entry] = ()) -> None:
        self.capacity = max(min(BUDGET // ((sites + 7) // 8), MAX_ENTRIES), 4)
        self.entries = tuple(entries)
        self._sites, self._lock = sites, Lock()

    @property
    def moments(self) -> list[Moment]:
        return [entry.moment for entry in self.entries]

    def before(self, step: int) -> "Timeline":
        """Return a new timeline of what came before `step`, for a run that branches there."""
        return Timeline(self._sites, (one for one in self.entries if one.moment.steps < step))

    def add(self, frame: Frame) -> None:
        """Measure and keep a frame, unless its step is kept already."""
        at = bisect_left(entries := self.entries, frame.steps, key=_step)
        if at < len(entries) and _step(entries[at]) == frame.steps:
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
