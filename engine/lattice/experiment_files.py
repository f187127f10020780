"""Experiments as TOML, for people to edit. Every preset is one. See docs/files.md."""

import re
import tomllib
from pathlib import Path
from typing import Any

import tomli_w

from hopscape.engine.errors import InputError
from hopscape.engine.files import PathLike, bundled, locate, reading, replacing
from hopscape.engine.lattice.experiment import Experiment
from hopscape.engine.lattice.shapes import mask_from_file

FORMAT = 1
_CASE_FREE = ("kind", "rule")
_SLIPS = {
    "[−–]": "Write a minus as a hyphen, -.",
    "[“”‘’]": 'Use straight quotes, ".',
    ";": "Part values by commas, not semicolons, and use decimal points.",
    r"=\s*-?\d+,\d": "Use a decimal point, not a comma.",
    r"^\s*[^\W\d][^=]*$": "A setting is name = value; start a title or note with #.",
    r"=\s*[^\W\d]": 'Put text in quotes, as in rule = "heat-bath".',
}


def preset_names() -> list[str]:
    """Return the bundled presets, the thesis's four scenes first."""
    scenes = ["coexistence", "spiral", "absorption", "quench"]
    return scenes + [name for name in bundled("presets") if name not in scenes]


def load_experiment(source: PathLike) -> Experiment:
    """Load a bundled preset by name, or a `.toml` file."""
    path = locate(source, "presets", "preset")
    with reading(path, limit=64 << 20):
        return parse_experiment(path.read_text(encoding="utf-8-sig"), path.parent)


def save_experiment(experiment: Experiment, target: PathLike) -> None:
    """Write a file that holds all of the experiment, patterns and masks included."""
    with replacing(target) as scratch:
        scratch.write_text(format_experiment(experiment), encoding="utf-8")


def experiment_values(experiment: Experiment) -> dict[str, Any]:
    """Return the experiment as plain values, leaving out those that are unset or empty."""
    values = experiment.model_dump(exclude_none=True)
    values["schedule"] = {name: value for name, value in values["schedule"].items() if value}
    values["shapes"] = [{"kind": shape["kind"]} | shape for shape in values["shapes"]]
    return {name: value for name, value in values.items() if value not in ("", (), [], {})}


def format_experiment(experiment: Experiment) -> str:
    return tomli_w.dumps({"format": FORMAT} | experiment_values(experiment))


def parse_experiment(text: str, folder: Path = Path()) -> Experiment:
    """Read an experiment; the files that it names are looked for in `folder`."""
    try:
        values = _lower_keys(tomllib.loads(text))
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise InputError(f"this is not valid TOML: {error}.{_advice(text, error)}") from None
    if not values:
        raise InputError("the file holds no settings.")
    if (version := values.pop("format", FORMAT)) != FORMAT:
        raise InputError(
            f"this experiment has format {version!r}, and this Hopscape reads format {FORMAT}."
        )
    patterns = values.get("patterns")
    if isinstance(patterns, str) and patterns.casefold() not in bundled("patterns"):
        values["patterns"] = folder / patterns
    shapes = values.get("shapes")
    for shape in shapes if isinstance(shapes, list) else ():
        if isinstance(shape, dict) and "file" in shape:
            shape["mask"] = mask_from_file(folder / str(shape.pop("file")))
    return Experiment(**values)


def _advice(text: str, error: Exception) -> str:
    """Name what is wrong in the line that the parser points to, if it is a usual slip."""
    place = re.search(r"at line (\d+)", str(error))
    line = text.split("\n")[int(place[1]) - 1] if place else text.rstrip().rpartition("\n")[2]
    return next((f" {advice}" for slip, advice in _SLIPS.items() if re.search(slip, line)), "")


def _lower_keys(value: Any, key: str = "") -> Any:
    if isinstance(value, list):
        return [_lower_keys(item) for item in value]
    if not isinstance(value, dict) or key == "patterns":
        return value.lower() if key in _CASE_FREE and isinstance(value, str) else value
    lowered = {name.lower(): _lower_keys(item, name.lower()) for name, item in value.items()}
    if len(lowered) < len(value):
        raise InputError("a setting is given twice, in different letter case.")
    return lowered
