"""The lines of a problem file as people save them, with complaints that name the line."""

import math
import re
from typing import NamedTuple

from hopscape.engine.errors import InputError

_NUMBER = re.compile(r"[+-]?(\d+[.,]?\d*|[.,]\d+)([eE][+-]?\d+)?", re.ASCII)


class Line(NamedTuple):
    number: int
    text: str

    @property
    def words(self) -> list[str]:
        """Its parts between blanks or semicolons, or between commas if it has neither."""
        parts = re.split(r"[\s;]+" if re.search(r"[\s;]", self.text) else ",", self.text)
        return [word for part in parts if (word := part.strip('",'))]

    def complaint(self, cause: str) -> InputError:
        return InputError(f"line {self.number}: {cause}")

    def value(self, word: str) -> float:
        if not abs(value := as_number(word)) < 1e90:
            fault = "not a number" if math.isnan(value) else "too large"
            raise self.complaint(f"'{word[:40]}' is {fault}.")
        return value

    def whole(self, word: str, what: str, low: int, high: int) -> int:
        if (value := self.value(word)) != int(value) or not low <= value <= high:
            raise self.complaint(f"{what} must be a whole number from {low} to {high}, not {word}.")
        return int(value)


def lines_of(text: str) -> list[Line]:
    """Return the lines that hold anything but blanks and separators."""
    numbered = enumerate(text.split("\n"), 1)
    return [
        Line(number, line.rstrip(" ")) for number, line in numbered if line.strip().strip(',; \t"')
    ]


def as_number(word: str) -> float:
    """Read a number with a decimal point or comma; return NaN for anything else."""
    plain = word.strip().replace("−", "-")
    return float(plain.replace(",", ".")) if _NUMBER.fullmatch(plain) else math.nan


def is_number(word: str) -> bool:
    return not math.isnan(as_number(word))
