"""Pattern sets as text: drawings in '#' and '.', or grids of 0/1 or ±1 from a spreadsheet."""

import csv
import re
from collections import Counter
from dataclasses import dataclass, field

from hopscape.engine.errors import InputError
from hopscape.engine.lattice.patterns import PatternSet, cell_rows

_SYMBOLS = {"#": 1, "X": 1, "x": 1, "*": 1, "+": 1, "1": 1, ".": -1, "-": -1, "0": 0}
_NUMBER = re.compile(r"[+-]?\d+([.,]\d*)?([eE][+-]?\d+)?")
_MINUS_SIGNS = str.maketrans({"−": "-", "–": "-", "…": "..."})
_EXPECTED = "rows of '#' and '.', of 0 and 1, or of 1 and -1"


@dataclass
class _Line:
    number: int
    text: str
    cells: list[str]

    @property
    def values(self) -> list[float | None]:
        """What each cell stands for; None where it is no symbol or number."""
        return [
            float(cell.replace(",", ".")) if _NUMBER.fullmatch(cell) else _SYMBOLS.get(cell)
            for cell in self.cells
        ]

    @property
    def is_comment(self) -> bool:
        return bool(re.match(r"(#+\s+|//|%).*[^\W\d_]{2}", self.text))


@dataclass
class _Section:
    """A heading, if any, and the rows under it, in blocks parted by empty lines."""

    heading: _Line | None
    blocks: list[list[_Line]] = field(default_factory=list)


def format_patterns(patterns: PatternSet) -> str:
    """Return the set as text that `parse_patterns` reads back."""
    return "\n".join(
        "\n".join([name if _is_plain(name) else f"name: {name}", *cell_rows(cell), ""])
        for name, cell in zip(patterns.names, patterns, strict=True)
    )


def parse_patterns(text: str) -> PatternSet:
    """Read a set from text, or raise naming the line that is wrong or ambiguous."""
    lines = [_split(number, line) for number, line in enumerate(text.splitlines(), 1)]
    groups = _group(_sections([line for line in lines if not re.match("sep=.$", line.text)]))
    first = groups[0][1]
    for _, rows in groups:
        if len(rows) != len(first):
            raise InputError(
                f"the pattern at line {rows[0].number} has {len(rows)} rows, "
                f"but the one at line {first[0].number} has {len(first)}."
            )
    cells = [[row.values for row in rows] for _, rows in groups]
    return PatternSet(cells, [name for name, _ in groups])  # type: ignore[arg-type]


def _is_plain(name: str) -> bool:
    return bool(re.fullmatch(r"(?![Xx])[^\W\d_]\w*", name))


def _split(number: int, raw: str) -> _Line:
    text = raw.strip()
    if re.match(r"(?i)name:", text):
        return _Line(number, text, [text])
    plain = text.translate(_MINUS_SIGNS)
    delimiter = next((mark for mark in ";\t," if mark in plain), None)
    quoted = next(csv.reader([plain[:4096]], delimiter=delimiter or ",", skipinitialspace=True), [])
    cells = [cell.strip() for cell in quoted]
    filled = [i for i, cell in enumerate(cells) if cell]
    cells = cells[filled[0] : filled[-1] + 1] if filled else []
    if len(cells) == 1:  # everything in one column, parted by spaces or not at all
        text, cells = cells[0], cells[0].split()
    if len(cells) == 1 and not re.fullmatch(r"[+-]1|[+-]?[01]\.0+([eE][+-]?0+)?", cells[0]):
        cells = list(cells[0])
    return _Line(number, text, cells)


def _sections(lines: list[_Line]) -> list[_Section]:
    """Tell rows from headings, and check every row."""
    clean = [line for line in lines if line.cells and set(line.values) <= {-1, 0, 1}]
    if not clean:
        gap = next((line for line in lines if "" in line.cells), None)
        hint = f"line {gap.number} has an empty cell" if gap else "no pattern found"
        raise InputError(f"{hint}; expected {_EXPECTED}, with patterns one below another.")
    widths = Counter(len(line.cells) for line in clean)
    width = max(widths, key=lambda size: (widths[size], size))
    sections, parted = [_Section(None)], True
    for line in lines:
        if not line.cells:
            parted = True
        elif _is_row(line, width):
            _check_row(line, width)
            if parted:
                sections[-1].blocks.append([])
            sections[-1].blocks[-1].append(line)
            parted = False
        else:
            if not (line.is_comment and sections[-1].heading and not sections[-1].blocks):
                sections.append(_Section(line))
            parted = True
    return sections


def _is_row(line: _Line, width: int) -> bool:
    known = sum(value is not None for value in line.values)
    count = len(line.cells)
    if count != width and re.fullmatch(r"\w|[1-9]\d", line.text):
        return False  # a pattern called 1 or X
    if line.is_comment or re.fullmatch(r"(?i)name:.*|[a-w]+\d+", line.text):
        return False
    return known == count > 2 or known == count == width or (2 * known > count >= width)


def _check_row(line: _Line, width: int) -> None:
    for cell, value in zip(line.cells, line.values, strict=True):
        if value not in (-1, 0, 1):
            what = repr(cell) if cell else "an empty cell"
            raise InputError(f"line {line.number} has {what}; expected {_EXPECTED}.")
    if len(line.cells) != width:
        raise InputError(
            f"line {line.number} has {len(line.cells)} cells, but most rows have {width}."
        )


def _group(sections: list[_Section]) -> list[tuple[str, list[_Line]]]:
    """Decide whether names or empty lines part the patterns."""
    while not sections[0].blocks:  # titles
        sections = sections[1:]
    for section in sections:
        if section.heading and not section.blocks and not section.heading.is_comment:
            line = section.heading
            raise InputError(f"line {line.number} ({line.text[:30]!r}) has no rows under it.")
    sections = [section for section in sections if section.blocks]
    blocks = [block for section in sections for block in section.blocks]
    heights = {len(block) for block in blocks}
    totals = {sum(map(len, section.blocks)) for section in sections}
    all_named = len(sections) > 1 and sections[0].heading is not None
    if len(blocks) == len(sections) or (
        all_named and (len(heights) > 1 or (heights == {1} and len(totals) == 1))
    ):
        return [
            (_name(section.heading), [row for block in section.blocks for row in block])
            for section in sections
        ]
    if heights == {1} or (len(sections) > 1 and len(totals) == 1):
        after = next(section.blocks[1][0] for section in sections if len(section.blocks) > 1)
        raise InputError(
            f"the empty line before line {after.number} may or may not start a new pattern; "
            "put a name above every pattern, or remove the empty lines inside patterns."
        )
    return [
        (_name(section.heading) if len(sections) > 1 and i == 0 else "", block)
        for section in sections
        for i, block in enumerate(section.blocks)
    ]


def _name(heading: _Line | None) -> str:
    if heading is None:
        return ""
    if marked := re.match(r"(?i)name:(.*)", heading.text):
        return marked[1]
    return heading.text.lstrip("#/% ").rstrip(":,; \t")
