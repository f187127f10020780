"""Which kind of thing a file is. No Qt, so that a bad name is refused before a window opens."""

from contextlib import suppress
from pathlib import Path

from hopscape.engine.errors import InputError
from hopscape.engine.files import bundled

_KINDS = {".toml": "experiment", ".rec": "recording", ".sweep": "sweep"}
_KINDS |= dict.fromkeys((".tsp", ".col", ".atsp", ".vrp"), "problem")


def kind_of(source: str) -> str:
    """Return "experiment", "recording", "sweep", "problem" or "patterns"."""
    for folder, kind in (("presets", "experiment"), ("problems", "problem")):
        if source.casefold() in bundled(folder):
            return kind
    return _KINDS.get(Path(source).suffix.lower()) or (
        "problem" if _is_problem(source) else "patterns"
    )


def _is_problem(source: str) -> bool:
    """Tables and graphs share their endings with pattern files, so both readers are asked."""
    from hopscape.engine import load_patterns, load_problem

    with suppress(InputError):
        return not load_patterns(source)
    with suppress(InputError):
        return bool(load_problem(source))
    return False


def check_openable(source: str) -> None:
    known = bundled("presets") | bundled("patterns") | bundled("problems")
    if source.casefold() not in known and not Path(source).expanduser().is_file():
        raise InputError(
            f"'{source}' is not a command (see --help), a file, or a bundled "
            f"name ({', '.join(known)})."
        )
