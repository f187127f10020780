"""Results on standard output, and progress on standard error."""

import json
import sys
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any

from hopscape.app.render.words import OUTCOMES, POINT_NAMES, with_error
from hopscape.engine.errors import InputError
from hopscape.engine.files import ending, writable

if TYPE_CHECKING:
    from hopscape.app.render.findings import Findings

_ENDINGS = {
    "figure": (".png", ".svg", ".pdf"),
    "strip": (".png", ".svg", ".pdf"),
    "image": (".png",),
    "csv": (".csv", ".txt", ".dat"),
    "save": (".toml",),
    "record": (".rec",),
    "grid": (".npz",),
    "surfaces": (".vtp",),
}
_LOG_EVERY = 5.0  # seconds between progress lines when they go to a file


def print_json(values: dict[str, Any]) -> None:
    print(json.dumps(values, allow_nan=False))


def print_table(header: Sequence[str], rows: Sequence[Sequence[str]]) -> None:
    """Print aligned columns. Users' text is never read as markup."""
    from rich.cells import cell_len

    widths = [max(map(cell_len, column)) for column in zip(header, *rows, strict=True)]
    for row in (header, *rows):
        gaps = [" " * (width - cell_len(cell)) for cell, width in zip(row, widths, strict=True)]
        rest = (gap + cell for gap, cell in zip(gaps[1:], row[1:], strict=True))
        print("   ".join([row[0] + gaps[0], *rest]))


def print_diagram(report: dict[str, Any]) -> None:
    """Print the result of `exports.report` for people."""
    count = len(report["names"])
    errors = report["volume_errors"] or [0] * count
    header = ["pattern", "volume, %"]
    rows = [
        [name, with_error(100 * volume, 100 * error, 2)]
        for name, volume, error in zip(report["names"], report["volumes"], errors, strict=True)
    ]
    if report["coexistence"]:
        header.append(POINT_NAMES[report["coexistence_kind"]])
        for row, *value in zip(
            rows, report["coexistence"], report["coexistence_error"], strict=True
        ):
            row.append(with_error(value[0], value[1], 4 if value[1] else 5))
    print_table(header, rows)
    if note := report["coexistence_note"]:
        print(
            f"{'This is not coexistence' if report['coexistence'] else 'No coexistence point'}: "
            f"{note}."
        )
    for doubt, size in report["not_recalled"].items():
        if size >= 0.0005:
            print(
                f"In {100 * size:.1f} % of the diagram no pattern is recalled ({OUTCOMES[doubt]})."
            )


def check_outputs(fps: int | None = None, **targets: str | None) -> None:
    """Refuse bad file names, given by option, once the inputs are read and before any work.

    With `fps`, the ending and the rate of a `movie` are checked too.
    """
    taken: dict[Path, str] = {}
    for name, target in targets.items():
        if target is not None:
            path, option = writable(target), f"--{name.replace('_', '-')}"
            if name in _ENDINGS:
                ending(path, _ENDINGS[name], f"the file of {option}")
            if (other := taken.setdefault(path.resolve(), option)) != option:
                raise InputError(f"{other} and {option} both name {path}.")
    if fps is not None and (movie := targets.get("movie")):
        from hopscape.app.render.encoder import check_movie

        check_movie(movie, fps)


def publish(
    result: Any, findings: "Findings", figure: str | None, csv: str | None, as_json: bool
) -> None:
    """Write the files that were asked for, and print the result."""
    from hopscape.app import render
    from hopscape.app.render.findings import plain

    if figure:
        render.save_findings(findings, figure)
    if csv:
        findings.save_csv(csv)
    if as_json:
        return print_json(plain(result) | {"summary": findings.notes, "settings": findings.origin})
    print(findings.title)
    if findings.table:
        print_table(findings.table[0], findings.table[1:])
    print(*findings.notes, sep="\n")


@contextmanager
def progress_bar(title: str) -> Iterator[Callable[[float, float], None]]:
    """Yield a function of work done and its total: a bar, or in a log a line now and then."""
    from rich import progress
    from rich.console import Console

    console = Console(stderr=True)
    columns = progress.Progress.get_default_columns()
    with progress.Progress(*columns, console=console, redirect_stdout=False) as bar:
        task, logged = bar.add_task(title, total=None), time.monotonic()

        def update(done: float, total: float) -> None:
            nonlocal logged
            bar.update(task, completed=done if total else 1, total=total or 1)
            if not console.is_terminal and time.monotonic() > logged + _LOG_EVERY:
                logged = time.monotonic()
                print(f"{title}: {100 * done / max(total, 1):.0f} %", file=sys.stderr, flush=True)

        try:
            yield update
        except BaseException:
            bar.update(task, visible=False)  # leave the error's one sentence alone
            raise
