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
            raise InputError(_sentence(type(self), error)) from None

    def replace(self, **changes: Any) -> Self:
        """Return a checked copy with some values changed."""
        kept = {name: getattr(self, name) for name in type(self).model_fields}
        return type(self)(**(kept | changes))


def _sentence(record: type[Record], error: ValidationError) -> str:
    first = error.errors()[0]
    path = [f"number {part + 1}" if isinstance(part, int) else part for part in first["loc"]]
    where = " ".join(part for part in path if "[" not in part)
    if isinstance(cause := first.get("ctx", {}).get("error"), InputError):
        return f"{where}: {cause}" if len(path) > 1 else str(cause)
    if first["type"] == "extra_forbidden":
        close = difflib.get_close_matches(path[-1], record.model_fields, 1)
        return f"'{where}' is not a setting" + (f"; did you mean '{close[0]}'?" if close else ".")
    if first["type"] == "missing":
        return f"{where} is missing."
    return f"{where}: {first['msg'][0].lower()}{first['msg'][1:]}, not {str(first['input'])[:60]}."
