"""The quantities that are plotted and exported against the step."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from hopscape.engine.arrays import Floats
from hopscape.engine.csv_files import write_csv
from hopscape.engine.errors import InputError
from hopscape.engine.files import PathLike
from hopscape.engine.lattice.experiment import Experiment
from hopscape.engine.lattice.experiment_files import experiment_values
from hopscape.engine.lattice.frame import Frame
from hopscape.engine.pictured import Pictured

# Each quantity's name, and its description with the unit.
QUANTITIES = {
    "energy": "energy per site",
    "shares": "share of cells",
    "distances": "distance",
    "overlaps": "overlap",
    "wall_length": "wall length (edges)",
    "flip_rate": "flips per step",
}
_PER_PATTERN = ("shares", "distances", "overlaps")


@dataclass(frozen=True, eq=False)
class History(Pictured):
    """Measurements at rising `steps`. `values[name]` is (n, 1), or (n, K) with one a pattern.

    For a mean over seeds, `errors` has the standard errors in the same form.
    """

    steps: Floats
    values: Mapping[str, Floats]
    errors: Mapping[str, Floats] | None = None

    @classmethod
    def of(cls, rows: Sequence[Floats], count: int) -> "History":
        """Gather rows made by `measure_row`, for `count` patterns."""
        table = np.array(rows).reshape(len(rows), 4 + 3 * count)
        steps, flips, energy, walls, *rest = np.split(
            table, [1, 2, 3, 4, 4 + count, -count], axis=1
        )
        # The rate is that since the row before, so the first row has none.
        rate = np.diff(flips, axis=0, prepend=np.nan) / np.diff(steps, axis=0, prepend=np.nan)
        return cls(steps[:, 0], dict(zip(QUANTITIES, [energy, *rest, walls, rate], strict=True)))

    def save_csv(self, target: PathLike, experiment: Experiment, **origin: Any) -> None:
        """Write a row a step, with the experiment that gave them."""
        header, columns = ["step"], []
        for suffix, table in (("", self.values), ("_error", self.errors or {})):
            for name, values in table.items():
                each = [f"{name[:-1]}_{pattern}" for pattern in experiment.patterns.names]
                single = ["energy_per_site" if name == "energy" else name]
                header += [title + suffix for title in (each if name in _PER_PATTERN else single)]
                columns.append(values)
        rows = zip(self.steps.astype(int).tolist(), np.hstack(columns).tolist(), strict=True)
        cells = ([step, *("" if np.isnan(x) else x for x in row)] for step, row in rows)
        write_csv(target, header, cells, experiment_values(experiment) | origin)


def measure_row(frame: Frame) -> Floats:
    """Return all of one frame's measurements in a flat array."""
    singles = [frame.steps, frame.flips, frame.energy() / frame.grid.sites, frame.wall_length()]
    return np.concatenate([singles, frame.shares(), frame.distances(), frame.overlaps()])


def measure(frames: Iterable[Frame]) -> History:
    """Measure one or more frames, such as those from `Run.frames`."""
    rows = [measure_row(frame) for frame in frames]
    if not rows:
        raise InputError("There is no frame to measure.")
    return History.of(rows, (len(rows[0]) - 4) // 3)
