"""Pattern sets as text: drawings in '#' and '.', or grids of 0/1 or ±1 from a spreadsheet.

Lines are split into cells, sorted into rows and headings, and grouped into patterns. Whatever could
be read in two ways is refused, naming its line.
"""

import csv
import re
from collections import Counter
from dataclasses import dataclass, field

from hopscape.engine.errors import InputError
from hopscape.engine.lattice.patterns import PatternSet, cell_rows

# A file keeps to one of these, or else to numbers. Each is the symbols for +1, then for −1.
_DRAWINGS = [("#", "."), ("+", "-"), ("Xx", "."), ("*", "."), ("#", "-"), ("Xx", "Oo"), ("Xx", "-")]
_WORDS = {"true": 1, "false": 0}
_NUMBER = re.compile(r"[+-]?\d+([.,]\d*)?([eE][+-]?\d+)?")
_PLAIN = str.maketrans({"−": "-", "–": "-", "…": "...", "[": " ", "]": " "})
_MISSING = re.compile(r"(?i)[+-]?(nan|inf)|n/?a|null|none|#[a-z/0]+[!?]?")
_EXPECTED = "rows of '#' and '.', of 0 and 1, or of 1 and -1, with patterns one below another"

Alphabet = tuple[str, str] | None


@dataclass
class _Line:
    """`margin` counts the empty cells, or in a drawing the spaces, before the first cell."""

    number: int
    text: str
    cells: list[str]
    margin: int = 0

    def values(self, alphabet: Alphabet) -> list[float | None]:
        """Return what each cell stands for; None where it is not of the alphabet."""
        if alphabet:
            signs = dict.fromkeys(alphabet[0], 1) | dict.fromkeys(alphabet[1], -1)
            return [signs.get(cell) for cell in self.cells]
        return [
            float(cell.replace(",", ".")) if _NUMBER.fullmatch(cell) else _WORDS.get(cell.lower())
            for cell in self.cells
        ]

    def is_clean(self, alphabet: Alphabet) -> bool:
        return bool(self.cells) and set(self.values(alphabet)) <= {-1, 0, 1}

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
        "\n".join([name if _is_plain(name) else name_line(name), *cell_rows(cell), ""])
        for name, cell in zip(patterns.names, patterns, strict=True)
    )


def name_line(name: str) -> str:
    """Return a line that is read as this name whatever it is, and as text by a spreadsheet."""
    quoted = name.replace('"', '""')
    return f'"name: {quoted}"' if re.search('[,;"]', name) else f"name: {name}"


def parse_patterns(text: str) -> PatternSet:
    """Read a set from text, or raise naming the line that is wrong or ambiguous."""
    numbered = enumerate(text.replace("\ufeff", "").splitlines(), 1)  # files get joined
    lines = [_split(number, line) for number, line in numbered if not re.match("sep=.$", line)]

    def support(alphabet: Alphabet) -> tuple[int, int]:
        clean = [line.values(alphabet) for line in lines if line.is_clean(alphabet)]
        return sum(len(set(values)) > 1 for values in clean), len(clean)

    alphabet = max([*_DRAWINGS[:1], None, *_DRAWINGS[1:]], key=support)
    groups = _group(_sections(lines, alphabet))
    first = groups[0][1]
    for _, rows in groups:
        if len(rows) != len(first):
            raise InputError(
                f"the pattern at line {rows[0].number} has {len(rows)} rows, "
                f"but the one at line {first[0].number} has {len(first)}."
            )
        _check_layout(rows)
    _check_lows([row for _, rows in groups for row in rows], alphabet)
    cells = [[row.values(alphabet) for row in rows] for _, rows in groups]
    return PatternSet(cells, [name for name, _ in groups])  # type: ignore[arg-type]


def _is_plain(name: str) -> bool:
    return bool(re.fullmatch(r"(?i)(?![xo]|true|false)[^\W\d_]\w*", name))


def _split(number: int, raw: str) -> _Line:
    text = raw.strip()
    if marked := re.fullmatch(r'(?i)"(name:.*)"[,;\s]*|(name:.*?)[,;\s]*', text):
        name = marked[2] or marked[1].replace('""', '"')
        return _Line(number, name, [name])
    plain = raw.translate(_PLAIN)[:4096]
    delimiter = next((mark for mark in ";\t," if mark in plain.rstrip()), None)
    quoted = next(csv.reader([plain], delimiter=delimiter or ",", skipinitialspace=True), [])
    filled = [i for i, cell in enumerate(quoted) if cell.strip()]
    if not filled:
        return _Line(number, text, [])
    cells, margin = [cell.strip() for cell in quoted[filled[0] : filled[-1] + 1]], filled[0]
    if len(cells) == 1:  # everything in one column, parted by spaces or not at all
        text, cells = (cells[0] if delimiter or '"' in text else text), cells[0].split()
    if len(cells) == 1 and not re.fullmatch(r"[+-]1|[+-]?[01]\.0+([eE][+-]?0+)?", cells[0]):
        cells = list(cells[0])
    if not delimiter and not any(map(_NUMBER.fullmatch, cells)):
        margin = len(raw) - len(raw.lstrip())
    return _Line(number, text, cells, margin)


def _sections(lines: list[_Line], alphabet: Alphabet) -> list[_Section]:
    """Tell rows from headings, and check every row."""
    clean = [line for line in lines if line.is_clean(alphabet)]
    if not clean:
        gap = next((line for line in lines if "" in line.cells), None)
        hint = f"line {gap.number} has an empty cell" if gap else "no pattern found"
        raise InputError(f"{hint}; expected {_EXPECTED}.")
    widths = Counter(len(line.cells) for line in clean)
    width = max(widths, key=lambda size: (widths[size], size))
    packed = any(line.text.isdecimal() and len(line.cells) == width for line in clean)
    sections, parted = [_Section(None)], True
    for line in lines:
        last = sections[-1]
        rule = re.fullmatch(r"([-=*#_~])\1{2,}|```\w*", line.text) and not line.is_clean(alphabet)
        if not line.cells or rule:
            parted = True
        elif _is_row(line, alphabet, width, packed):
            _check_row(line, alphabet, width)
            if parted:
                last.blocks.append([])
            last.blocks[-1].append(line)
            parted = False
        elif line.is_comment and not parted and not (last.heading and last.heading.is_comment):
            raise InputError(
                f"the comment at line {line.number} may or may not start a new pattern; "
                "remove it, or put an empty line before it."
            )
        else:
            if not (line.is_comment and last.heading and not last.blocks):
                sections.append(_Section(line))
            parted = True
    return sections


def _is_row(line: _Line, alphabet: Alphabet, width: int, packed: bool) -> bool:
    """Whether a line is meant as a row, even a faulty one. `packed` rows look like 0110."""
    count, clean = len(line.cells), line.is_clean(alphabet)
    if count != width and re.fullmatch(r"\w|[1-9]\d", line.text):  # a pattern called 1 or X
        return clean and packed
    if line.is_comment or re.fullmatch(r"(?i)name:.*|[a-w]+\d+", line.text):
        return False
    start = _split(line.number, line.text.split()[0] if line.text else "")
    if start.is_clean(alphabet) and len(start.cells) == width > 1:  # a row, and then something
        return True
    known = sum(value is not None for value in line.values(alphabet))
    known += sum(bool(_MISSING.fullmatch(cell)) for cell in line.cells)
    drawn = re.fullmatch(r"[-+#.*\d\s]+", line.text)
    return bool(drawn) or known == count or 2 * known > count >= width


def _check_row(line: _Line, alphabet: Alphabet, width: int) -> None:
    for cell, value in zip(line.cells, line.values(alphabet), strict=True):
        if value not in (-1, 0, 1):
            what = repr(cell) if cell else "an empty cell"
            hint = " Leave out any row or column numbers." * (value is not None)
            raise InputError(f"line {line.number} has {what}; expected {_EXPECTED}.{hint}")
    if len(line.cells) != width:
        hint = f" If it is a name, write 'name: {line.text}'." * (len(line.text) < 3)
        hint += " Empty cells do not count; write 0 in them." * bool(
            line.text != line.text.strip(",;")
        )
        raise InputError(
            f"line {line.number} has {len(line.cells)} cells, but most rows have {width}.{hint}"
        )


def _check_lows(rows: list[_Line], alphabet: Alphabet) -> None:
    zeros, minuses = ([row for row in rows if low in row.values(alphabet)] for low in (0, -1))
    if zeros and minuses:
        raise InputError(
            f"line {zeros[0].number} has 0, and line {minuses[0].number} has -1; patterns hold "
            "only ±1 or only 0 and 1."
        )


def _check_layout(rows: list[_Line]) -> None:
    """Refuse blanks that carry meaning: as spins, or as the gap between two patterns."""
    for row in rows:
        if row.margin != rows[0].margin:
            raise InputError(
                f"line {row.number} starts in another column than line {rows[0].number}; "
                "write every cell, leaving none blank."
            )
    gaps = [[len(gap) for gap in re.findall(" +", row.text)] for row in rows]
    if all(each and max(each) >= min(each) + 2 for each in gaps) and len(rows) > 1:
        raise InputError(
            f"line {rows[0].number} seems to hold patterns side by side; put them one below "
            "another."
        )


def _group(sections: list[_Section]) -> list[tuple[str, list[_Line]]]:
    """Decide whether names or empty lines part the patterns."""
    while sections and not (sections[0].blocks or _is_marked(sections[0].heading)):  # titles
        sections = sections[1:]
    if not sections:
        raise InputError(f"no pattern found; expected {_EXPECTED}.")
    for section in sections:
        if section.heading and not section.blocks and not section.heading.is_comment:
            line = section.heading
            raise InputError(
                f"line {line.number} ({line.text[:30]!r}) reads as a name, but has no rows under "
                "it; start a note with '# '."
            )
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


def _is_marked(heading: _Line | None) -> bool:
    return heading is not None and heading.text.lower().startswith("name:")


def _name(heading: _Line | None) -> str:
    if heading is None:
        return ""
    if _is_marked(heading):
        return heading.text.partition(":")[2]
    return heading.text.lstrip("#/% ").rstrip(":,; \t")
