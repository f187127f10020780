"""The error that every interface shows as one sentence, and the checks that raise it."""

import math
from collections.abc import Collection, Iterable
from itertools import islice
from threading import Event
from typing import Any


class InputError(ValueError):
    """Something that the user supplied cannot be used. The message names the cause."""


def number(name: str, value: Any, low: float, high: float) -> float:
    """Return `value` as a float from `low` to `high`, or raise naming the parameter."""
    try:
        result = float(value)
    except (TypeError, ValueError, OverflowError):
        result = math.nan
    if isinstance(value, bool) or not low <= result <= high:
        raise InputError(f"{name} must be a number from {low:g} to {high:g}, not {value}.")
    return result


def whole(name: str, value: Any, low: int, high: int) -> int:
    """Return `value` as an int from `low` to `high`. Whole floats such as 3e6 count."""
    try:
        exact = not isinstance(value, bool) and int(value) == value
    except (TypeError, ValueError, OverflowError):
        exact = False
    if not exact or not low <= value <= high:
        top = f"{high:.2g}" if high > 10**9 else high
        raise InputError(f"{name} must be a whole number from {low} to {top}, not {value}.")
    return int(value)


def counted(count: int, one: str, several: str = "") -> str:
    """Return "1 hour" or "2 hours"."""
    return f"{count} {one if count == 1 else several or one + 's'}"


def listed(name: str, values: Any, least: int = 1, most: int = 1000) -> list[Any]:
    """Return a collection of `least` to `most` items as a list."""
    if isinstance(values, str) or not isinstance(values, Iterable):
        raise InputError(f"{name} must be a list, not {values!r}.")
    if not least <= len(items := list(islice(values, most + 1))) <= most:
        wanted = least if least == most else f"{least} to {most}"
        raise InputError(
            f"{name} must have {wanted} items, not {len(items)}{' or more' * (len(items) > most)}."
        )
    return items


def choice(name: str, value: Any, options: Collection[str]) -> str:
    """Return the option that `value` spells, in any letter case."""
    for option in options:
        if isinstance(value, str) and option.casefold() == value.strip().casefold():
            return option
    raise InputError(f"{name} must be one of {', '.join(options)}, not {value!r}.")


class Unfinished(InputError):
    """The work limit was reached before there was a result."""


class Cancelled(Exception):
    """Long work stopped early because its `cancel` event was set."""


def stop_if_set(cancel: Event | None) -> None:
    if cancel and cancel.is_set():
        raise Cancelled
