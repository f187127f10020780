"""Reading TSPLIB files (G. Reinelt, TSPLIB 95)."""

import re

import numpy as np

from hopscape.engine.arrays import Floats
from hopscape.engine.errors import InputError
from hopscape.engine.network.lines import Line, is_number
from hopscape.engine.network.tours import MAX_CITIES, Tour, arcs_between, straight_distances

_METRICS = ("EUC_2D", "CEIL_2D", "GEO", "ATT", "EXPLICIT")
# Whether a form lists the upper triangle row by row, and how far from the diagonal it starts.
_TRIANGLES = {
    "UPPER_ROW": (True, 1),
    "LOWER_COL": (True, 1),
    "UPPER_DIAG_ROW": (True, 0),
    "LOWER_DIAG_COL": (True, 0),
    "LOWER_ROW": (False, 1),
    "UPPER_COL": (False, 1),
    "LOWER_DIAG_ROW": (False, 0),
    "UPPER_DIAG_COL": (False, 0),
}
_SECTIONS = ("NODE_COORD_SECTION", "EDGE_WEIGHT_SECTION", "DISPLAY_DATA_SECTION")
_KEY = re.compile(r"\W*([A-Za-z_]+)[\s,;]*:?[\s,;]*(.*?)[\s,;\"]*")


def is_tsplib(lines: list[Line]) -> bool:
    return any(
        re.match(r"(?i)\W*(DIMENSION\W+\d+\W*$|EDGE_WEIGHT_|NODE_COORD_SECTION)", line.text)
        for line in lines[:60]
    )


def parse_tsplib(lines: list[Line], name: str) -> Tour:
    header, sections = _parts(lines)

    def stated(key: str, known: tuple[str, ...], usual: str = "") -> str:
        if key not in header and not usual:
            raise InputError(f"there is no {key} line.")
        line, text = header.get(key, (lines[0], usual))
        if (word := (text.upper().split() or [""])[0]) not in known:
            raise line.complaint(
                f"the {key} {word} is not supported; Hopscape reads {', '.join(known)}."
            )
        return word

    stated("TYPE", ("TSP",), "TSP")
    metric = stated("EDGE_WEIGHT_TYPE", _METRICS)
    if others := [key for key in sections if key not in _SECTIONS]:
        raise header[others[0]][0].complaint(f"the {others[0]} is not supported.")
    needed = _SECTIONS[metric == "EXPLICIT"]
    if missing := [key for key in ("DIMENSION", needed) if key not in header]:
        raise InputError(f"there is no {missing[0]} line.")
    count = header["DIMENSION"][0].whole(header["DIMENSION"][1], "DIMENSION", 3, MAX_CITIES)
    shown = (
        sections.get(_SECTIONS[0])
        if metric != "EXPLICIT"
        else sections.get(_SECTIONS[2]) or sections.get(_SECTIONS[0])
    )
    cities, places = _cities(shown, count) if shown is not None else (None, None)
    if metric == "EXPLICIT":
        form = stated("EDGE_WEIGHT_FORMAT", ("FULL_MATRIX", *_TRIANGLES))
        return Tour(
            _matrix(sections[needed], form, count),
            sorted(cities or ()) or None,
            None if places is None else places[np.argsort(cities or [])],
            name,
        )
    assert places is not None
    return Tour(
        _distances(places, metric), cities, places[:, ::-1] if metric == "GEO" else places, name
    )


def _parts(lines: list[Line]) -> tuple[dict[str, tuple[Line, str]], dict[str, list[Line]]]:
    header: dict[str, tuple[Line, str]] = {}
    sections: dict[str, list[Line]] = {}
    rows: list[Line] | None = None
    for line in lines:
        found = None if is_number(line.words[0]) else _KEY.fullmatch(line.text)
        key = found[1].upper() if found else ""
        if key == "EOF":
            break
        if key.endswith("_SECTION"):
            rows = sections[key] = []
        elif rows is not None:
            rows.append(line)
            continue
        if found:
            header[key] = line, found[2]
    return header, sections


def _cities(rows: list[Line], count: int) -> tuple[list[int], Floats]:
    places: dict[int, list[float]] = {}
    for line in rows:
        if len(words := line.words) != 3:
            raise line.complaint(
                f"a city is a number and two coordinates, but this line has {len(words)} values."
            )
        if (city := line.whole(words[0], "a city's number", 0, 10**9)) in places:
            raise line.complaint(f"city {city} is listed twice.")
        places[city] = [line.value(word) for word in words[1:]]
    if len(places) != count:
        raise InputError(f"DIMENSION is {count}, but {len(places)} cities are listed.")
    return list(places), np.array(list(places.values()))


def _distances(places: Floats, metric: str) -> Floats:
    if metric == "GEO":  # degrees and minutes as DDD.MM, with TSPLIB's own π and radius
        degrees = np.trunc(places)
        angles = 3.141592 * (degrees + 5 * (places - degrees) / 3) / 180
        return np.floor(6378.388 * arcs_between(*angles.T) + 1)
    if metric == "ATT":
        x, y = (np.square(axis[:, None] - axis) for axis in places.T)
        return np.asarray(np.ceil(np.sqrt((x + y) / 10)))
    straight = straight_distances(places)
    return np.ceil(straight) if metric == "CEIL_2D" else np.floor(straight + 0.5)


def _matrix(rows: list[Line], form: str, count: int) -> Floats:
    values = [line.value(word) for line in rows for word in line.words]
    upper, offset = _TRIANGLES.get(form, (True, 0))
    wanted = count**2 if form == "FULL_MATRIX" else count * (count + 1 - 2 * offset) // 2
    if len(values) != wanted:
        raise InputError(
            f"a {form} of {count} cities has {wanted} distances, but {len(values)} are listed."
        )
    if form == "FULL_MATRIX":
        return np.reshape(values, (count, count))
    half = np.zeros((count, count))
    half[np.triu_indices(count, offset) if upper else np.tril_indices(count, -offset)] = values
    return half + half.T
