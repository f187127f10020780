"""The `.rec` file: an experiment with its changes, and bit-packed frames. See docs/files.md.

A run goes on exactly from any frame, by way of its anchor if it has one.
"""

import sqlite3
from bisect import bisect_left
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import astuple, dataclass
from pathlib import Path
from typing import Any

from hopscape.engine.database import Format
from hopscape.engine.errors import InputError
from hopscape.engine.files import PathLike, replacing, writable
from hopscape.engine.lattice.checkpoint import Checkpoint
from hopscape.engine.lattice.experiment import Experiment
from hopscape.engine.lattice.experiment_files import format_experiment, parse_experiment
from hopscape.engine.lattice.frame import Frame
from hopscape.engine.lattice.moments import Moment
from hopscape.engine.lattice.run import Run

RECORDING = Format(
    "recording",
    b"HopR",
    1,
    (
        "CREATE TABLE run (id INTEGER PRIMARY KEY, experiment TEXT, position INTEGER)",
        "CREATE TABLE frames (step INTEGER PRIMARY KEY, flips INTEGER, spins BLOB,"
        " anchor_step INTEGER, anchor_flips INTEGER, anchor_spins BLOB)",
    ),
)


@dataclass(frozen=True)
class Recording(Sequence[Moment]):
    """A stored run: a sequence of moments, each read from the file when it is asked for.

    `steps` lists their step numbers, and `position` is where the run stood when it was saved.
    """

    path: Path
    experiment: Experiment
    steps: tuple[int, ...]
    position: int

    def __len__(self) -> int:
        return len(self.steps)

    def __getitem__(self, index: Any) -> Any:
        step = self.steps[index]
        with RECORDING.reader(self.path) as connection:
            query = "SELECT * FROM frames WHERE step = ?"
            row = connection.execute(query, (step,)).fetchone()
            moment = Moment(
                row[0], row[1], row[2], None if row[3] is None else Checkpoint(*row[3:])
            )
            start = moment.anchor or moment
            sizes = {len(moment.bits), len(start.bits), (self.experiment.sites + 7) // 8}
            if len(sizes) > 1 or not 0 <= start.steps <= step:
                raise ValueError(f"the frame at step {step} has the wrong size")
        return moment

    def resume(self) -> Run:
        """Return the run at `position`, ready to go on as if it had never stopped."""
        run = Run(self.experiment)
        run.seek(self.position, self)
        return run

    def frames(self) -> Iterator[Frame]:
        """Yield the stored frames."""
        return (moment.frame(self.experiment) for moment in self)


class Recorder:
    """Adds frames to an open `.rec` file. Each is safe on disk once `add` returns."""

    def __init__(self, connection: sqlite3.Connection) -> None:
        self._connection = connection

    def add(self, frame: Frame) -> None:
        with self._connection:
            _insert(self._connection, [Moment.of(frame)])
            self._connection.execute("UPDATE run SET position = max(position, ?)", (frame.steps,))


def open_recording(path: PathLike) -> Recording:
    """Open a `.rec` file, finished or not."""
    with RECORDING.reader(path) as connection:
        row = connection.execute("SELECT experiment, position FROM run").fetchone()
        steps = tuple(step for (step,) in connection.execute("SELECT step FROM frames ORDER BY 1"))
        recording = row and Recording(
            Path(path).expanduser(), parse_experiment(row[0]), steps, row[1]
        )
    if not recording:
        raise InputError(f"{path}: this recording was stopped before its first frame.")
    return recording


@contextmanager
def record(experiment: Experiment, target: PathLike) -> Iterator[Recorder]:
    """Open a `.rec` file to add frames to. An existing one must be of the same run."""
    with RECORDING.writer(target) as connection:
        with RECORDING.decoding(target):
            row = connection.execute("SELECT experiment, position FROM run").fetchone()
            stored = row and parse_experiment(row[0])
        if stored and stored.replace(steps=experiment.steps) != experiment.replace():
            raise InputError(
                f"{target} holds another run; choose another file, or remove that one."
            )
        with connection:
            _describe(connection, experiment, row[1] if row else 0)
        yield Recorder(connection)


def save_recording(
    experiment: Experiment,
    moments: Iterable[Moment],
    position: int,
    target: PathLike,
    keep: bool = False,
) -> None:
    """Write a whole run, replacing any file of that name only once this one is complete.

    With `keep`, the old file's frames stay as far as they still belong to this run.
    """
    path = writable(target)
    with (
        RECORDING.locked(path),
        replacing(target) as scratch,
        RECORDING.writer(scratch, lock=False) as connection,
        connection,
    ):
        _describe(connection, experiment, position)
        if keep and path.exists():
            old = open_recording(path)
            shared = bisect_left(old.steps, old.experiment.agrees_until(experiment))
            _insert(connection, (old[index] for index in range(shared)))
        _insert(connection, moments)


def _describe(connection: sqlite3.Connection, experiment: Experiment, position: int) -> None:
    row = (format_experiment(experiment), position)
    connection.execute("INSERT OR REPLACE INTO run VALUES (0, ?, ?)", row)


def _insert(connection: sqlite3.Connection, moments: Iterable[Moment]) -> None:
    rows = (
        (one.steps, one.flips, one.bits, *(astuple(one.anchor) if one.anchor else [None] * 3))
        for one in moments
    )
    connection.executemany("INSERT OR REPLACE INTO frames VALUES (?, ?, ?, ?, ?, ?)", rows)
