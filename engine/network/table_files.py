"""Reading spreadsheets: a timetable's lessons, or the points of a tour."""

import csv
import unicodedata
from collections.abc import Sequence

import numpy as np

from hopscape.engine.errors import InputError
from hopscape.engine.network.lines import Line, as_number, is_number
from hopscape.engine.network.timetables import MAX_HOURS, Timetable
from hopscape.engine.network.tours import Tour, arcs_between, checked_cities

Row = tuple[Line, list[str]]
_HEADINGS = {
    "teacher": ("teacher", "teachers"),
    "class": ("class", "classes", "group"),
    "hours": ("hours", "lessons", "periods"),
    "x": ("x",),
    "y": ("y",),
    "z": ("z",),
    "latitude": ("latitude", "lat"),
    "longitude": ("longitude", "lon", "long", "lng"),
    "city": ("city", "name", "id", "place", "town", "label", "node"),
}
_EARTH_RADIUS = 6371.0  # km


def parse_table(lines: list[Line], name: str, hours: int | None) -> Timetable | Tour:
    rows = _cells(lines)
    columns, rows = _header(rows) or _guess(rows)
    if not rows:
        raise InputError("there are no rows below the header.")
    for line, cells in rows:
        if absent := [key for key, k in columns.items() if k >= len(cells) or not cells[k]]:
            raise line.complaint(f"the {absent[0]} is missing.")
    if "teacher" in columns:
        teachers, classes = (
            _spelled_alike([cells[columns[key]] for _, cells in rows])
            for key in ("teacher", "class")
        )
        counts = [
            line.whole(cells[columns["hours"]], "hours", 0, MAX_HOURS) for line, cells in rows
        ]
        return Timetable(zip(teachers, classes, counts, strict=True), hours, name)
    if "z" in columns:
        raise InputError("points with a z column are not supported.")
    checked_cities(len(rows))
    axes = ("x", "y") if "x" in columns else ("longitude", "latitude")
    places = np.array([[line.value(cells[columns[axis]]) for axis in axes] for line, cells in rows])
    cities = _city_names(rows, columns["city"]) if "city" in columns else None
    if "x" in columns:
        return Tour.through(places, cities, name)
    if (beyond := np.abs(places[:, 1]) > 90).any():
        raise rows[beyond.argmax()][0].complaint("a latitude lies between −90 and 90.")
    east, north = np.radians(places.T)
    return Tour(
        _EARTH_RADIUS * arcs_between(north, east),
        cities,
        np.c_[east * np.cos(north.mean()), north],
        name,
    )


def _cells(lines: list[Line]) -> list[Row]:
    """Split at the separator that most lines have. A comma comes last: it may be a decimal one."""
    lines = [line for line in lines if not line.text.lower().startswith(("#", "sep="))]
    outside = ["".join(line.text.split('"')[::2]).strip() for line in lines]
    mark = next(
        (one for one in ";\t," if 2 * sum(one in text for text in outside) > len(lines)), " "
    )
    rows = []
    for line in lines:
        try:
            parts = next(csv.reader([line.text], delimiter=mark, skipinitialspace=True))
        except csv.Error as error:
            raise line.complaint(f"this is not a row of a table ({error}).") from None
        cells = [" ".join(unicodedata.normalize("NFC", cell).split()) for cell in parts]
        while cells and not cells[-1]:
            cells.pop()
        rows.append((line, cells))
    margin = min(
        (next((k for k, cell in enumerate(cells) if cell), 0) for _, cells in rows), default=0
    )
    return [(line, cells[margin:]) for line, cells in rows if cells]


def _header(rows: list[Row]) -> tuple[dict[str, int], list[Row]] | None:
    for first, (_, cells) in enumerate(rows[:5], 1):
        words = [
            (cell.casefold().replace("(", " ").replace("_", " ").split() or [""])[0]
            for cell in cells
        ]
        found = {
            key: k
            for k, word in reversed(list(enumerate(words)))
            for key, known in _HEADINGS.items()
            if word in known
        }
        for needed, optional in (
            (("teacher", "class", "hours"), ()),
            (("x", "y"), ("city", "z")),
            (("latitude", "longitude"), ("city",)),
        ):
            if found.keys() >= set(needed):
                for line, values in rows[first:]:
                    if len(values) > len(cells):
                        raise line.complaint(
                            f"this row has {len(values)} values, and the header {len(cells)}; with "
                            "decimal commas, part the values by semicolons."
                        )
                return {key: found[key] for key in (*needed, *optional) if key in found}, rows[
                    first:
                ]
    return None


def _guess(rows: list[Row]) -> tuple[dict[str, int], list[Row]]:
    """Tell the kind of a table without a known header from its values, or say why not."""
    while rows and (len(rows[0][1]) < 2 or not any(map(is_number, rows[0][1]))):  # titles
        rows = rows[1:]
    if not rows or len(rows[0][1]) > 3:
        raise InputError(
            "this is no TSPLIB, DIMACS or Gset file, nor a table with the columns teacher, class, "
            "hours or x, y."
        )
    width = len(rows[0][1])
    for line, cells in rows:
        if len(cells) != width:
            raise line.complaint(f"this row has {len(cells)} values, and the first {width}.")
    if width == 2:
        return {"x": 0, "y": 1}, rows
    firsts, seconds, thirds = ([as_number(cells[k]) for _, cells in rows] for k in range(3))
    if np.isnan(seconds).mean() > 0.5:
        return {"teacher": 0, "class": 1, "hours": 2}, rows
    numbered = (np.diff(firsts) == 1).all()
    if numbered or (
        np.isnan(firsts).all()
        and not all(value.is_integer() and 0 <= value <= MAX_HOURS for value in thirds)
    ):
        return {"city": 0, "x": 1, "y": 2}, rows
    raise InputError(
        "these rows may be lessons or points; add the header teacher, class, hours or name, x, y."
    )


def _spelled_alike(names: Sequence[str]) -> list[str]:
    """Give names that differ only in letter case their first spelling."""
    first = {name.casefold(): name for name in reversed(names)}
    return [first[name.casefold()] for name in names]


def _city_names(rows: list[Row], column: int) -> list[int] | list[str]:
    names: dict[str, None] = {}
    for line, cells in rows:
        if cells[column] in names:
            raise line.complaint(f"{cells[column]} is listed twice.")
        names[cells[column]] = None
    numbers = all(
        name.isascii() and name.isdecimal() and name == str(int(name[:18])) for name in names
    )
    return [int(name) for name in names] if numbers else list(names)
