"""Which kind of thing a file is. No Qt, so that a bad name is refused before a window opens."""

from pathlib import Path

from hopscape.engine.errors import InputError
from hopscape.engine.files import bundled

_KINDS = {".toml": "experiment", ".rec": "recording", ".sweep": "sweep"}


def kind_of(source: str) -> str:
    """Return "experiment", "recording", "sweep" or "patterns"."""
    if source.casefold() in bundled("presets"):
        return "experiment"
    return _KINDS.get(Path(source).suffix.lower(), "patterns")


def check_openable(source: str) -> None:
    known = bundled("presets") | bundled("patterns")
    if source.casefold() not in known and not Path(source).expanduser().is_file():
        raise InputError(
            f"'{source}' is not a command (patterns, run, sweep, diagram), a file, or a bundled "
            f"name ({', '.join(known)})."
        )
