"""The base of the checked, immutable records that experiment files are made of."""

import difflib
from typing import Annotated, Any, Self

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, ValidationError

from hopscape.engine.errors import InputError, whole
from hopscape.engine.lattice.model import MAX_STEPS

Step = Annotated[int, BeforeValidator(lambda value: whole("steps", value, 0, MAX_STEPS))]
Finite = Annotated[float, Field(allow_inf_nan=False, ge=-1e6, le=1e6)]
Positive = Annotated[float, Field(allow_inf_nan=False, gt=0, le=1e6)]
Fraction = Annotated[float, Field(ge=0, le=1)]


class Record(BaseModel):
    """Unknown keys are refused, and every complaint is one `InputError`."""

    model_config = ConfigDict(
        frozen=True, extra="forbid", arbitrary_types_allowed=True, defer_build=True
    )

    def __init__(self, /, **values: Any) -> None:
        try:
            super().__init__(**values)
        except ValidationError as error:
            sentence = _sentence(type(self), error)
            cause = error.errors()[0].get("ctx", {}).get("error")
            raise (cause if cause and str(cause) == sentence else InputError(sentence)) from None

    def replace(self, **changes: Any) -> Self:
        """Return a checked copy with some values changed."""
        kept = {name: getattr(self, name) for name in type(self).model_fields}
        return type(self)(**(kept | changes))


def _sentence(record: type[Record], error: ValidationError) -> str:
    first = min(error.errors(), key=lambda one: one["type"] != "extra_forbidden")
    path = [f"item {part + 1}" if isinstance(part, int) else part for part in first["loc"]]
    where = ", ".join(part for part in path if "[" not in part)
    if isinstance(cause := first.get("ctx", {}).get("error"), InputError):
        nested = len(path) > 1 or path == ["schedule"]
        return f"In {where}: {cause}".replace(": In ", ", ", 1) if nested else str(cause)
    if first["type"].startswith("union_tag"):
        given = first.get("ctx", {})
        kinds = (
            f"one of {given['expected_tags']}, not '{given['tag']}'" if "tag" in given else "given"
        )
        return f"In {where}: kind must be {kinds}."
    if first["type"] == "extra_forbidden":
        close = difflib.get_close_matches(path[-1], record.model_fields, 1)
        return f"'{where}' is not a setting" + (f"; did you mean '{close[0]}'?" if close else ".")
    if first["type"] == "missing":
        return f"{where} is missing."
    if first["type"] == "too_long":
        return f"In {where}: {str(first['input'])[:60]} has too many values."
    return (
        f"In {where}: {first['msg'][0].lower()}{first['msg'][1:]}, not {str(first['input'])[:60]}."
    )
