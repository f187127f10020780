"""The `.sweep` file: settings, and a row for every finished sample. See docs/files.md."""

import json
import sqlite3
from collections.abc import Iterable
from pathlib import Path

import numpy as np

from hopscape.engine.database import Format
from hopscape.engine.diagram.diagram import Diagram
from hopscape.engine.diagram.sample import Sample
from hopscape.engine.diagram.series import Series
from hopscape.engine.diagram.settings import Settings, Stage
from hopscape.engine.errors import InputError
from hopscape.engine.files import PathLike, replacing, writable
from hopscape.engine.lattice.patterns import cell_rows, rows_cell

SWEEP = Format(
    "sweep file",
    b"HopS",
    1,
    (
        "CREATE TABLE diagrams (id INTEGER PRIMARY KEY, settings TEXT, stages TEXT)",
        "CREATE TABLE samples (diagram INTEGER, number INTEGER, alpha TEXT, seed INTEGER,"
        " boundary TEXT, steps INTEGER, shares TEXT, distances TEXT, cell TEXT,"
        " ordering REAL, purity REAL, PRIMARY KEY (diagram, number))",
    ),
)


def open_series(path: PathLike) -> Series:
    """Read all the diagrams of a `.sweep` file, finished or not."""
    with SWEEP.reader(path) as connection:
        series = _read(connection)
    if not series:
        raise InputError(f"{path}: this sweep was stopped before it began; run it again.")
    return series


def open_diagram(path: PathLike) -> Diagram:
    """Read the diagram in a `.sweep` file."""
    series = open_series(path)
    if len(series) > 1:
        raise InputError(f"{path} holds a series of {len(series)} diagrams; use open_series.")
    return series[0]


def save_sweep(diagrams: Diagram | Iterable[Diagram], target: PathLike) -> None:
    """Write a diagram or a series as a `.sweep` file, replacing any file of that name."""
    series = Series([diagrams] if isinstance(diagrams, Diagram) else diagrams)
    with (
        SWEEP.locked(writable(target)),
        replacing(target) as scratch,
        SWEEP.writer(scratch, lock=False) as connection,
    ):
        resume(connection, series, Path(target))


def check_resumable(wanted: Series, target: PathLike) -> None:
    """Raise now what `resume` would raise later."""
    with SWEEP.locked(path := writable(target)):
        if path.exists() and path.stat().st_size:
            with SWEEP.reader(path) as connection:
                stored = _read(connection)
            _require_same(stored, wanted, target)


def resume(connection: sqlite3.Connection, wanted: Series, path: PathLike) -> Series:
    """Merge what is wanted with what the file holds, or refuse and leave the file as it is."""
    stored = _stored(connection, path)
    _require_same(stored, wanted, path)
    merged = []
    with connection:
        for index, new in enumerate(wanted):
            old = stored[index] if stored else new.holding(())
            stages = [*old.stages, *(stage for stage in new.stages if stage.end > old.target)]
            have = {sample.number for sample in old.samples}
            fresh = [sample for sample in new.samples if sample.number not in have]
            insert(connection, index, fresh)
            merged.append(new.holding([*old.samples, *fresh], stages))
            if not stored or len(stages) > len(old.stages):
                describe(connection, index, merged[-1])
    return Series(merged)


def describe(connection: sqlite3.Connection, index: int, diagram: Diagram) -> None:
    """Write the settings and stages of diagram `index`, inside the caller's transaction."""
    row = (index, json.dumps(diagram.settings.as_dict()), json.dumps(diagram.stages))
    connection.execute("INSERT OR REPLACE INTO diagrams VALUES (?, ?, ?)", row)


def _stored(connection: sqlite3.Connection, path: PathLike) -> Series:
    with SWEEP.decoding(path):
        return _read(connection)


def insert(connection: sqlite3.Connection, index: int, samples: Iterable[Sample]) -> None:
    """Add samples to diagram `index`, inside the caller's transaction."""
    for one in samples:
        alpha, shares, distances = (
            json.dumps(values.tolist()) for values in (one.alpha, one.shares, one.distances)
        )
        run = (index, one.number, alpha, one.seed, one.boundary, one.steps)
        end = (shares, distances, "/".join(cell_rows(one.cell)), one.order, one.purity)
        connection.execute(f"INSERT INTO samples VALUES ({', '.join('?' * 11)})", run + end)


def _read(connection: sqlite3.Connection) -> Series:
    diagrams = []
    for index, text, stages in connection.execute("SELECT * FROM diagrams ORDER BY id").fetchall():
        settings = Settings.from_json(text)
        rows = connection.execute("SELECT * FROM samples WHERE diagram = ?", (index,))
        samples = [_sample(row, len(settings.patterns)) for row in rows]
        diagrams.append(Diagram(settings, [Stage(*one) for one in json.loads(stages)], samples))
    return Series(diagrams)


def _sample(row: sqlite3.Row, count: int) -> Sample:
    _, number, alpha, seed, boundary, steps, shares, distances, cell, order, purity = row
    alpha, shares, distances = (
        np.array(json.loads(text), float).reshape(count) for text in (alpha, shares, distances)
    )
    cell = rows_cell(cell.split("/"))
    return Sample(number, alpha, seed, boundary, steps, shares, distances, cell, order, purity)


def _require_same(stored: Series, wanted: Series, path: PathLike) -> None:
    found = [
        old.settings.differences(new.settings) for old, new in zip(stored, wanted, strict=False)
    ]
    if stored and len(stored) != len(wanted):
        found = [
            f"it holds {' and '.join(stored.titles)}, but {' and '.join(wanted.titles)} is asked "
            "for"
        ]
    if difference := next(filter(None, found), ""):
        raise InputError(
            f"{path} was made with other settings ({difference}); repeat those to resume it, "
            "or choose another file."
        )
