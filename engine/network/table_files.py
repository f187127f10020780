"""A spreadsheet as a problem: a timetable's lessons, or the points of a tour."""

import re

import numpy as np

from hopscape.engine.arrays import Floats
from hopscape.engine.errors import InputError
from hopscape.engine.network.tables import Table, read_table
from hopscape.engine.network.timetables import MAX_HOURS, Timetable
from hopscape.engine.network.tours import Tour, arcs_between, checked_cities

_EARTH_RADIUS = 6371.0  # km


def parse_table(text: str, name: str, hours: int | None) -> Timetable | Tour:
    table = read_table(text)
    if "teacher" in table.columns:
        given = zip(table.rows, table.texts("hours"), strict=True)
        counts = [line.whole(word, "hours", 0, MAX_HOURS) for (line, _), word in given]
        return Timetable(
            zip(_people(table, "teacher"), _people(table, "class"), counts, strict=True),
            hours,
            name,
        )
    if "z" in table.columns:
        raise InputError("points with a z column are not supported.")
    checked_cities(len(table.rows))
    cities = _city_names(table) if "name" in table.columns else None
    if "x" in table.columns:
        return Tour.through(_coordinates(table, "x", "y"), cities, name)
    places = _coordinates(table, "longitude", "latitude")
    if (beyond := np.abs(places[:, 1]) > 90).any():
        raise table.rows[beyond.argmax()][0].complaint("a latitude lies between −90 and 90.")
    east, north = np.radians(places.T)
    return Tour(
        _EARTH_RADIUS * arcs_between(north, east),
        cities,
        np.c_[east * np.cos(north.mean()), north],
        name,
    )


def _coordinates(table: Table, *axes: str) -> Floats:
    cells = [
        (line, word)
        for axis in axes
        for (line, _), word in zip(table.rows, table.texts(axis), strict=True)
    ]
    values = np.reshape([line.value(word) for line, word in cells], (2, -1)).T
    marked = {mark: [cell for cell in cells if mark in cell[1]] for mark in ".,"}
    for mark, other in (".,", ",."):
        grouped = all(re.fullmatch(r"\D?[1-9]\d{0,2}[.,]\d{3}", word) for _, word in marked[mark])
        # Thousands would leave the smaller values unmarked, or marked the other way.
        if (
            marked[mark]
            and grouped
            and (marked[other] or (mark == "," and len(marked[mark]) < len(cells)))
        ):
            line, word = marked[mark][0]
            raise line.complaint(
                f"{word} could have a decimal mark or a mark for thousands; save the numbers "
                "without the second."
            )
    return values


def _people(table: Table, heading: str) -> list[str]:
    """Return a column of names, giving those that differ only in case their first spelling."""
    names = table.texts(heading)
    first = {name.casefold(): name for name in reversed(names)}
    for (line, _), name in zip(table.rows, names, strict=True):
        parts = re.split(r"\s*[,+/&;]\s*", name.casefold())
        if len(parts) > 1 and first.keys() & set(parts):
            raise line.complaint(
                f"'{name}' names more than one {heading}; joint lessons are not supported."
            )
    return [first[name.casefold()] for name in names]


def _city_names(table: Table) -> list[int] | list[str]:
    names: dict[str, None] = {}
    for (line, _), name in zip(table.rows, table.texts("name"), strict=True):
        if name in names:
            raise line.complaint(f"{name} is listed twice.")
        names[name] = None
    numbers = all(re.fullmatch(r"0|[1-9][0-9]{0,15}", name) for name in names)
    return [int(name) for name in names] if numbers else list(names)
