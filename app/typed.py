"""Reading numbers as people type them, on the command line and in the window."""

import re

from hopscape.engine.errors import InputError, whole


def numbers(name: str, text: str) -> list[float]:
    """Read "0.4,0.2,1/5,2e-1". A fraction is as good as a decimal, and inf is a number.

    "0:1:5" is five numbers from 0 to 1.
    """
    if text.count(":") == 2:
        first, last, steps = (one_number(name, part) for part in text.split(":"))
        gaps = whole(f"The count in {name}", steps, 2, 1000) - 1
        return [round(first + (last - first) * k / gaps, 12) for k in range(gaps + 1)]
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


def count(name: str, text: str) -> float:
    """Read a count such as 3e6 or 3000000, keeping every digit of a long one."""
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


def one_number(name: str, text: str) -> float:
    """Read a lone number, with a decimal point or comma."""
    try:
        return float(text.replace("−", "-").replace("∞", "inf").replace(",", "."))
    except ValueError:
        raise InputError(f"{name} must be a number, not '{text}'.") from None


def betas(name: str, text: str) -> list[float]:
    """Read one or more values of β, refusing "0,5", which may be either."""
    if re.fullmatch(r"0,\d+", text.strip()):
        raise InputError(
            f"{name} {text} could be one number or two; write {text.replace(',', '.')} for one, "
            f"or 0.0,{text.partition(',')[2]} for a series."
        )
    return numbers(name, text)


def names(_name: str, text: str) -> tuple[str, ...]:
    """Read names parted by commas."""
    return tuple(part.strip() for part in text.split(","))


def ends(name: str, text: str) -> list[float] | list[list[float]]:
    """Read two numbers as "1,-1", or two lists as "1,0:0,1"."""
    return [numbers(name, part) for part in text.split(":")] if ":" in text else numbers(name, text)


def count_text(value: int) -> str:
    """Return a count as `count` reads it back exactly: 3.73e7 where that is shorter."""
    short = f"{value:.15e}".split("e")
    text = f"{short[0].rstrip('0').rstrip('.')}e{int(short[1])}"
    return text if len(text) < len(str(value)) and float(text) == value else str(value)
