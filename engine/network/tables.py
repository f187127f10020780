"""Finding the rows and the columns of a spreadsheet that was saved as text."""

import csv
import io
import math
import re
import unicodedata
from itertools import pairwise
from typing import NamedTuple

from hopscape.engine.errors import InputError, counted
from hopscape.engine.network.lines import Line, as_number, is_number

Row = tuple[Line, list[str]]
_HEADINGS = {
    "teacher": ("teacher", "teachers", "teacher name"),
    "class": ("class", "classes", "class name", "form", "group"),
    "hours": tuple(
        what + per
        for what in ("hours", "lessons", "periods")
        for per in ("", " per week", " a week", " week")
    ),
    "x": ("x",),
    "y": ("y",),
    "z": ("z",),
    "latitude": ("latitude", "lat"),
    "longitude": ("longitude", "lon", "long", "lng"),
    "name": ("name", "city", "place", "town", "label", "node", "id"),
}
_KINDS = (("teacher", "class", "hours"), ("x", "y"), ("latitude", "longitude"))
_SEPARATORS = ";\t, "
_ADVICE = "name the columns teacher, class, hours; or x, y; or latitude, longitude"


class Table(NamedTuple):
    """`columns` says where each of the known headings is."""

    columns: dict[str, int]
    rows: list[Row]

    def texts(self, heading: str) -> list[str]:
        place = self.columns[heading]
        for line, cells in self.rows:
            if place >= len(cells) or not cells[place]:
                raise line.complaint(f"the column {heading} is empty.")
        return [cells[place] for _, cells in self.rows]


def read_table(text: str) -> Table:
    """The separator is the one that gives a known header; failing that, the one most lines have."""
    table = next(filter(None, (_headed(_rows(text, mark)) for mark in _SEPARATORS)), None)
    if not table:
        lines = [
            "".join(line.split('"')[::2]).strip()
            for line in text.split("\n")
            if line.strip(',; \t"')
        ]
        mark = next(
            (one for one in _SEPARATORS if 2 * sum(one in line for line in lines) > len(lines)), " "
        )
        table = _bare(_rows(text, mark), parted=mark != " ")
    table = _without_totals(table)
    if not table.rows:
        raise InputError("there are no rows below the header.")
    return table


def _rows(text: str, mark: str) -> list[Row]:
    reader, rows = csv.reader(io.StringIO(text), delimiter=mark, skipinitialspace=True), []
    try:
        for parts in reader:
            cells = [" ".join(unicodedata.normalize("NFC", cell).split()) for cell in parts]
            while cells and not cells[-1].strip(",;"):
                cells.pop()
            if cells:
                rows.append((Line(reader.line_num, ""), cells))
    except csv.Error as error:
        raise InputError(
            f"line {reader.line_num}: this is not a row of a table ({error})."
        ) from None
    return rows


def _plain(cell: str) -> str:
    return " ".join(re.findall(r"[^\W_]+", re.sub(r"[(\[].*", "", cell.casefold())))


def _without_totals(table: Table) -> Table:
    """A timetable may have totals anywhere; points only a last row that sums them up."""
    places = {0, *(table.columns.get(key, 0) for key in ("teacher", "class", "name"))}

    def labelled(row: Row, words: str) -> bool:
        return any(re.fullmatch(words, _plain(row[1][k])) for k in places if k < len(row[1]))

    if "teacher" in table.columns:
        kept = [row for row in table.rows if not labelled(row, "(.* |sub)?totals?")]
        table = table._replace(rows=kept)
        summed = bool(kept) and _ends_in_a_sum(table)
    else:
        summed = bool(table.rows) and labelled(table.rows[-1], "(grand )?totals?|sum|average|mean")
    return table._replace(rows=table.rows[:-1]) if summed else table


def _ends_in_a_sum(table: Table) -> bool:
    """Whether the last row adds up the hours above, under no teacher's name."""
    *hours, last = map(as_number, table.texts("hours"))
    cells, place = table.rows[-1][1], table.columns["teacher"]
    label = cells[place] if place < len(cells) else ""
    return last == sum(hours) and bool(re.fullmatch(r"(?i)((all|total|sum)\b.*)?", label))


def _headed(rows: list[Row]) -> Table | None:
    for first, (line, cells) in enumerate(rows[:50], 1):
        if cells[0] == "#" and len(rows) > first and len(rows[first][1]) < len(cells):  # "# x y"
            cells = cells[1:]
        names = list(map(_plain, cells))
        found = {
            key: [k for k, name in enumerate(names) if name in known]
            or [k for k, name in enumerate(names) if name.partition(" ")[0] in known]
            for key, known in _HEADINGS.items()
        }
        if not (kind := next((kind for kind in _KINDS if all(map(found.get, kind))), None)):
            continue
        for key in kind:
            if len(found[key]) > 1:
                raise line.complaint(
                    f"'{cells[found[key][0]]}' and '{cells[found[key][1]]}' could both be the "
                    f"{key}; rename one."
                )
        for other, values in rows[first:]:
            if len(values) > len(cells):
                raise other.complaint(
                    f"this row has {len(values)} values, and the header {len(cells)}; with decimal "
                    "commas, part the values by semicolons."
                )
        columns = {key: found[key][0] for key in (*kind, "z") if found[key]}
        if "teacher" not in kind:
            named = sorted(found["name"], key=lambda k: names[k] == "id")
            if named or (0 not in columns.values() and _could_name(rows[first:])):
                columns["name"] = named[0] if named else 0
        return Table(columns, rows[first:])
    return None


def _could_name(rows: list[Row]) -> bool:
    firsts = [cells[0] for _, cells in rows]
    return len(set(firsts)) == len(firsts) and all(firsts) and not any(map(is_number, firsts))


def _bare(rows: list[Row], parted: bool) -> Table:
    """Tell the kind of a table without a header from its values, or say why that cannot be done."""
    start = next(
        (k for k, (_, cells) in enumerate(rows) if len(cells) > 1 and is_number(cells[-1])), None
    )
    if start is None or len(rows[start][1]) > 3:
        raise InputError(f"this is no TSPLIB, DIMACS or Gset file. If it is a table, {_ADVICE}.")
    (line, above), rows = rows[start - 1], rows[start:]
    width = len(rows[0][1])
    if start and len(above) == width:
        raise line.complaint(f"the headings {', '.join(above)[:80]} fit no problem; {_ADVICE}.")
    # A title is words; a number, or a lone name above other names, may be a row with gaps.
    lone = len(above) == len(above[0].split()) == 1 and not is_number(rows[0][1][0])
    if start and (is_number(above[0]) or lone or (parted and len(above) > 1)):
        raise line.complaint(f"this row has {counted(len(above), 'value')}, and the next {width}.")
    for line, cells in rows:
        if len(cells) != width:
            raise line.complaint(f"this row has {len(cells)} values, and the first {width}.")
    firsts, seconds, *_ = columns = [
        [as_number(cells[k]) for _, cells in rows] for k in range(width)
    ]
    worded = [not any(is_number(cells[k]) for _, cells in rows) for k in range(width)]
    small = [
        all(value.is_integer() and abs(value) <= 2 * len(rows) for value in column)
        for column in columns
    ]
    if width == 2 and not worded[0]:
        if not (all(small) and seconds[0] == len(rows) - 1) and rows[0][1] != ["0", "1"]:
            return Table({"x": 0, "y": 1}, rows)
    elif width == 3 and worded[0] and any(map(math.isnan, seconds)):
        return Table({"teacher": 0, "class": 1, "hours": 2}, rows)
    elif width == 3:
        numbered = all(after == before + 1 for before, after in pairwise(firsts))
        few_hours = all(value.is_integer() and abs(value) <= 40 for value in columns[2])
        if set(columns[2]) - {1, -1} if numbered else _could_name(rows) and not few_hours:
            return Table({"name": 0, "x": 1, "y": 2}, rows)
    raise InputError(
        f"these rows may be lessons, points or edges. For a table, {_ADVICE}; a graph needs its "
        "first line."
    )
