"""Tests of single points: does each pattern reproduce from the boundary, and does each last?"""

from typing import Any

from numpy.typing import ArrayLike

from hopscape.engine.arrays import Floats
from hopscape.engine.diagram.phases import RECALLED
from hopscape.engine.diagram.sample import SURVIVING_SHARE, Sample, Task, run_sample
from hopscape.engine.diagram.settings import Settings
from hopscape.engine.lattice.model import checked_alpha
from hopscape.engine.lattice.patterns import PatternSet
from hopscape.engine.randomness import Stream, derive


class Stability:
    """Full-length runs from noise at one α, with each pattern on the boundary in turn.

    As the thesis defines it, a pattern is stable if it reproduces inside its own boundary.
    The keyword arguments are those of `sweep`.

    Attributes
    ----------
    runs
        One `Sample` a boundary pattern.
    stable
        For each pattern, whether it won its own run.
    """

    def __init__(self, patterns: PatternSet | ArrayLike, alpha: ArrayLike, **options: Any) -> None:
        cancel = options.pop("cancel", None)
        self.settings = Settings.of(patterns, **options)
        self.alpha = checked_alpha(alpha, len(self.settings.patterns))
        self.runs: list[Sample] = [
            run_sample(self.settings, task, cancel, stop_early=False)
            for task in _tasks(self.settings, self.alpha)
        ]
        self.stable = [
            bool(run.shares.argmax() == k)
            for k, run in zip(self.settings.patterns.originals, self.runs, strict=True)
        ]

    def rows(self) -> list[dict[str, Any]]:
        """Return, for each boundary, what won inside it and the verdict."""
        return [
            {
                "boundary": run.boundary,
                "winner": self.settings.patterns.names[run.shares.argmax()],
                "share": round(float(run.shares.max()), 3),
                "outcome": run.outcome,
                "stable": stable,
            }
            for run, stable in zip(self.runs, self.stable, strict=True)
        ]


def casualties(settings: Settings, alpha: Floats) -> list[str]:
    """Name the patterns that do not last at α, each started pure inside its own boundary."""
    lost = []
    for task in _tasks(settings, alpha):
        signed = task._replace(boundary=settings.patterns.favoured(task.number, settings.field))
        run = run_sample(settings, signed, start=signed.boundary, stop_early=False)
        if run.shares[task.number] < SURVIVING_SHARE or run.outcome != RECALLED:
            lost.append(task.boundary)
    return lost


def _tasks(settings: Settings, alpha: Floats) -> list[Task]:
    return [
        Task(k, alpha, derive(settings.seed, Stream.PROBE, k), name)
        for k, name in enumerate(settings.patterns.names)
    ]
