"""Writing numbers as CSV that carries its origin and is safe to open in a spreadsheet."""

import csv
import json
import re
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from hopscape.engine.files import PathLike, replacing

# Text that a spreadsheet would run as a formula, or turn into a date or another number.
_ACTIVE = re.compile(r"(?s)[=+@-].*|0\d+|\d+([-/:.,Ee]\d+)+")


def write_csv(
    target: PathLike,
    header: Sequence[str],
    rows: Iterable[Sequence[Any]],
    origin: Mapping[str, Any],
) -> None:
    """Write a header and rows. A last column, "settings", has `origin` as JSON in its first row."""
    with replacing(target) as scratch, scratch.open("w", newline="", encoding="utf-8") as stream:
        writer = csv.writer(stream)
        writer.writerow(map(_inert, [*header, "settings"]))
        settings = json.dumps(origin, ensure_ascii=False)
        for row in rows:
            writer.writerow([*map(_inert, row), settings])
            settings = ""


def _inert(value: Any) -> Any:
    return f"'{value}" if isinstance(value, str) and _ACTIVE.fullmatch(value) else value
