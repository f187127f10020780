"""A program, or a command, that reproduces a state of the lattice exactly."""

import hashlib
import pprint
import shlex
import subprocess
import sys
from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path

from hopscape.app.render.lattice import Style
from hopscape.engine.lattice.experiment import Experiment
from hopscape.engine.lattice.experiment_files import (
    experiment_values,
    format_experiment,
    load_experiment,
    preset_names,
    save_experiment,
)
from hopscape.engine.lattice.model import MAX_STEPS

_OPTIONS = ("radius", "field", "boundary", "beta", "rule", "seed")


def as_python(experiment: Experiment, steps: int, style: Style) -> str:
    """Return a self-contained program that runs to `steps` and draws the lattice."""
    values = experiment_values(experiment)
    lines = []
    for name, value in values.items():
        text = pprint.pformat(value, width=94 - len(name), compact=True, sort_dicts=False)
        lines.append(f"    {name}={text},".replace("\n", "\n" + " " * (5 + len(name))))
    usual = asdict(Style(colours=style.colours))
    look = ", ".join(
        f"{name}={value!r}" for name, value in asdict(style).items() if value != usual[name]
    )
    infinite = float("inf") in (experiment.beta, *(one.beta for one in experiment.changes))
    return "\n".join(
        [
            *["from math import inf", ""] * infinite,
            "from hopscape.app.render import Style, save_image",
            "from hopscape.engine import Experiment, Run",
            "",
            "experiment = Experiment(",
            *lines,
            ")",
            "run = Run(experiment)",
            f"run.run({steps:_})",
            'print("energy", run.frame().energy(), "shares", run.frame().shares())',
            f'save_image(run, "lattice.png", Style({look}))',
            "",
        ]
    )


def as_command(
    experiment: Experiment, steps: int, style: Style, folder: Path, film: Sequence[str] = ()
) -> tuple[str, Path | None]:
    """Return a command line, and the file in `folder` that it needs where options fall short."""
    file, words = None, _preset_with_options(experiment)
    if words is None:
        digest = hashlib.sha256(format_experiment(experiment).encode()).hexdigest()[:10]
        folder.mkdir(parents=True, exist_ok=True)
        save_experiment(experiment, file := folder / f"experiment-{digest}.toml")
        words = [str(file)]
    words += ["--steps", str(steps), *(film or ["--image", "lattice.png"])]
    words += ["--view", style.view] * (style.view != "phases") + ["--contours"] * style.contours
    names = experiment.patterns.names
    words += [f"--reference={names[style.reference % len(names)]}"] * (style.view == "difference")
    join = subprocess.list2cmdline if sys.platform == "win32" else shlex.join
    return join(["hopscape", "run", *words]), file


def _preset_with_options(experiment: Experiment) -> list[str] | None:
    for name in preset_names():
        preset = load_experiment(name)
        if preset.title != experiment.title or preset.patterns != experiment.patterns:
            continue
        changes = {
            key: getattr(experiment, key)
            for key in _OPTIONS
            if getattr(experiment, key) != getattr(preset, key)
        }
        words = [f"--{key}={value}" for key, value in changes.items()]
        if experiment.initial.alpha != preset.initial.alpha:
            changes["alpha"] = experiment.initial.alpha
            words.append("--alpha=" + ",".join(map(repr, experiment.initial.alpha)))
        if experiment.size != preset.size:
            changes["size"] = experiment.size
            words.append("--size={}x{}".format(*experiment.size))
        rebuilt = preset.overridden(**changes)
        if rebuilt.colours == experiment.colours and rebuilt.agrees_until(experiment) == MAX_STEPS:
            return [name, *words]
    return None
