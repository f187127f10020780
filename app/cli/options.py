"""Options that several commands share, and reading their values."""

import re
from typing import Annotated, Any

import typer

from hopscape.engine.errors import InputError


def option(text: str, metavar: str | None = None, *names: str) -> Any:
    return typer.Option(*names, help=text, metavar=metavar, show_default=False)


Json = Annotated[bool, option("Print one JSON object and nothing else.", None, "--json")]
Patterns = Annotated[
    str | None, option("A bundled set or a pattern file [default: classic].", "SET")
]
Radius = Annotated[int | None, option("The coupling radius, 1 to 12 [default: 4].", "R")]
Field = Annotated[float | None, option("The external field [default: 0].", "H")]
Rule = Annotated[str | None, option("metropolis (the default) or heat-bath.", "NAME")]
Seed = Annotated[int | None, option("The random seed [default: 1].", "N")]
Workers = Annotated[int | None, option("The number of threads [default: all cores].", "N")]
Fps = Annotated[int, option("Frames a second [default: 25].", "N")]


def given(**values: Any) -> dict[str, Any]:
    """Return the options that were set."""
    return {name: value for name, value in values.items() if value is not None}


def numbers(name: str, text: str) -> list[float]:
    """Read "0.4,0.2,1/5,2e-1". A fraction is as good as a decimal, and inf is a number."""
    values = []
    for part in re.split(r"\s*[,;]\s*|\s+", text.strip().replace("−", "-").replace("∞", "inf")):
        top, _, bottom = part.partition("/")
        try:
            values.append(float(top) / float(bottom or 1))
        except (ValueError, ZeroDivisionError):
            raise InputError(
                f"{name} must be numbers parted by commas, but has '{part}'."
            ) from None
    return values


def count(name: str, text: str | None) -> float | None:
    """Read a count such as 3e6 or 3000000, keeping every digit of a long one."""
    if text is None:
        return None
    try:
        return int(text) if text.strip().isdecimal() else float(text)
    except ValueError:
        raise InputError(f"{name} must be a number such as 3e6, not '{text}'.") from None


def pair(name: str, text: str, form: str = "ROWSxCOLS") -> tuple[float, float]:
    """Read "250x300", or "250" for a square."""
    try:
        sides = [float(part) for part in re.split("[xX×]", text, maxsplit=1)]
    except ValueError:
        raise InputError(f"{name} must have the form {form}, not '{text}'.") from None
    first, last = (int(side) if side.is_integer() else side for side in (sides[0], sides[-1]))
    return first, last
