"""Computing everything that the report shows. Whatever a folder already holds is not made again."""

import json
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import Any

from hopscape.app import render
from hopscape.app.render.descriptions import describe
from hopscape.app.render.findings import Curve, Findings
from hopscape.app.thesis import published
from hopscape.app.thesis.report import Report
from hopscape.engine import (
    Model,
    PatternSet,
    Run,
    Series,
    field_diagram,
    frame_steps,
    load_experiment,
    load_patterns,
    point_path,
    sweep_series,
)
from hopscape.engine.effort import Effort
from hopscape.engine.errors import InputError
from hopscape.engine.files import PathLike, reading, replacing
from hopscape.engine.randomness import checked_seed

_STAGES = 12  # the diagrams count as half of them


def reproduce(
    folder: PathLike,
    patterns: PathLike | PatternSet = "classic",
    quick: bool = False,
    seed: int = 1,
    **effort: Any,
) -> Report:
    """Write the thesis's tables, figures and movies into `folder`, with `report.html` to show them.

    `quick` uses small lattices and few samples. The other keywords are those of `Effort`.
    """
    cells = patterns if isinstance(patterns, PatternSet) else load_patterns(patterns)
    if len(cells) != 4 or cells.twins():
        raise InputError(
            "The thesis needs four different patterns, but "
            f"{cells.twins() or f'this set has {len(cells)}'}."
        )
    work = _Work(Path(folder).expanduser(), cells, quick, checked_seed(seed), Effort(**effort))
    series = work.diagrams("four-patterns.sweep", cells, list(published.VOLUMES), 0, 6)
    three = PatternSet(cells[:3], cells.names[:3])
    triangle = work.diagrams("three-patterns.sweep", three, [0.5], 6, 0.5)[0]
    solid = next(one for one in series if one.settings.beta == 0.5)
    work.make(
        "figure-5.1.png",
        lambda path: render.save_pattern_figure(cells.cells, cells.names, path, work.dpi),
    )
    work.make(
        "figure-5.3.png",
        lambda path: render.save_tetrahedron(
            solid, path, dpi=work.dpi, look=render.Look("cutaway")
        ),
    )
    work.make("figure-5.4.png", lambda path: render.save_cut(triangle, path, dpi=work.dpi))
    work.make(
        "figure-5.5.png",
        lambda path: render.save_contact_sheet(solid, path, dpi=work.dpi, count=4 if quick else 6),
    )
    small: dict[str, Any] = {"size": 12, "sweeps": 200} if quick else {}
    notes = {
        "figure-4.2": work.study("figure-4.2", 7, lambda **more: field_diagram(**small, **more))
    }
    brief: dict[str, Any] = (
        {"betas": [1, 0.2], "sweeps": 20}
        if quick
        else {"betas": [0.05, 0.1, 0.2, 0.3, 0.4, 0.5, 0.7, 1]}
    )
    notes["point"] = work.study(
        "point", 8, lambda **more: point_path(Model(cells), quenches=series, **brief, **more)
    )
    for stage, number, scene in (
        (9, 2, "quench"),
        (9, 6, "absorption"),
        (10, 7, "coexistence"),
        (11, 8, "spiral"),
    ):
        notes[f"figure-5.{number}"] = work.scene(scene, f"figure-5.{number}", stage)
    report = Report(work.folder / "report.html", series, notes, quick)
    report.save()
    work.effort.report(1, 1)
    return report


def _beside_thesis(findings: Findings) -> Findings:
    """Add Table 5.2 to the plot of the point, as far as the methods there are valid."""
    betas = [beta for beta in published.POINTS if beta >= 0.2]
    panels = [
        panel._replace(
            curves=[
                *panel.curves,
                Curve("thesis", betas, [published.POINTS[beta][k] for beta in betas], style="dots"),
            ]
        )
        for k, panel in enumerate(findings.panels)
    ]
    return replace(findings, panels=panels)


class _Work:
    def __init__(
        self, folder: Path, patterns: PatternSet, quick: bool, seed: int, effort: Effort
    ) -> None:
        self.folder = folder
        self.patterns = patterns
        self.quick = quick
        self.seed = seed
        self.effort = effort
        self.dpi = 60 if quick else 150
        settings = {"patterns": patterns.drawings(), "quick": quick, "seed": seed}
        manifest = folder / "settings.json"
        with reading(folder):
            folder.mkdir(parents=True, exist_ok=True)
            if not manifest.exists() and any(
                not one.name.startswith(".") for one in folder.iterdir()
            ):
                raise InputError("this folder holds other files; choose a new or empty one.")
        if self.kept(manifest.name, lambda: settings) != settings:
            raise InputError(
                f"{folder} was begun with other patterns, another seed or the other choice of "
                "quick; choose another folder."
            )

    def make(self, name: str, write: Callable[[Path], object]) -> None:
        """Files appear whole or not at all, so one that exists is finished."""
        if not (self.folder / name).exists():
            write(self.folder / name)

    def kept(self, name: str, compute: Callable[[], Any]) -> Any:
        path = self.folder / name
        if not path.exists():
            text = json.dumps(compute(), indent=1)
            with replacing(path) as scratch:
                scratch.write_text(text, encoding="utf-8")
        with reading(path):
            try:
                return json.loads(path.read_text(encoding="utf-8"))
            except json.JSONDecodeError:
                raise InputError(
                    "this file is damaged; remove it, and it will be made again."
                ) from None

    def diagrams(
        self, name: str, patterns: PatternSet, betas: list[float], stage: float, span: float
    ) -> Series:
        return sweep_series(
            patterns,
            betas,
            [30 if self.quick else 250],
            samples=96 if self.quick else None,
            seed=self.seed,
            path=self.folder / name,
            workers=self.effort.workers,
            cancel=self.effort.cancel,
            progress=lambda now: self.effort.report(stage + span * now.done / now.total, _STAGES),
        )

    def study(self, stem: str, stage: int, run: Callable[..., Any]) -> Any:
        def compute() -> list[str]:
            findings = describe(run(seed=self.seed, **self.effort.part(stage, _STAGES)))
            findings = _beside_thesis(findings) if stem == "point" else findings
            for suffix in ("png", "csv"):
                render.save_findings(findings, self.folder / f"{stem}.{suffix}", dpi=self.dpi)
            return [note.replace("; * in the table", "") for note in findings.notes]

        if not (self.folder / f"{stem}.png").exists():
            (self.folder / f"{stem}.json").unlink(missing_ok=True)
        return self.kept(f"{stem}.json", compute)

    def scene(self, name: str, stem: str, stage: int) -> list[str]:
        try:
            experiment = load_experiment(name).overridden(self.patterns, seed=self.seed)
        except InputError as error:
            return [f"This scene cannot be run. {error}"]
        frames = list(
            Run(experiment).frames(
                steps := published.STILLS.get(name, (experiment.steps,)), cancel=self.effort.cancel
            )
        )
        self.make(
            f"{stem}.png",
            lambda path: render.save_strip(experiment, steps, path, frames=frames, dpi=self.dpi),
        )
        if name not in published.STILLS:
            return []
        style = render.Style(caption=True, legend=True, scale=1 if self.quick else 2)
        filmed = frame_steps(
            0, steps[-1] if self.quick else experiment.steps, 3 if self.quick else 200
        )
        part = self.effort.part(stage, _STAGES)
        self.make(
            f"{name}.mp4",
            lambda path: render.save_movie(
                experiment, filmed, path, style, progress=part["progress"], cancel=part["cancel"]
            ),
        )
        # The shapes are of P3 and P4, or in the spiral of P1's negative.
        areas = [
            (1 - one.overlaps()[0]) / 2 if experiment.by_sign else one.shares()[2:].sum()
            for one in frames
        ]
        left = [
            f"{100 * area / areas[0]:.0f} % at step {step:,}"
            for area, step in zip(areas[1:], steps[1:], strict=True)
        ]
        return [f"The area left in this run: {'; '.join(left)}."]
