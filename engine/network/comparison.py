"""The searches side by side, on the same energy and at equal work."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from hopscape.engine.arrays import Floats
from hopscape.engine.effort import Effort
from hopscape.engine.errors import choice, stop_if_set, whole
from hopscape.engine.network.solver import Answer, as_problem, runs
from hopscape.engine.network.walkers import METHODS, MOVES, Cooling, Walker
from hopscape.engine.pictured import Pictured
from hopscape.engine.randomness import Stream, checked_seed, derive


@dataclass(frozen=True, eq=False)
class Comparison(Pictured):
    """`lowest[method]` is (seeds, works): the lowest energy met by then, or NaN before any."""

    title: str
    works: Floats
    lowest: dict[str, Floats]
    answers: dict[str, Answer]
    settings: dict[str, Any]


def compare_searches(
    problem: Any,
    moves: str = "keeping",
    seed: int = 1,
    work: float | None = None,
    seeds: int = 4,
    **effort: Any,
) -> Comparison:
    """Run each of the five searches on the same energy, for the same number of moves considered."""
    task, flips = as_problem(problem), choice("moves", moves, MOVES) == "flips"
    sweep = Walker(task, flips, 0).moves
    total = whole(
        "work", min(max(2000 * sweep, 10**5), 10**7) if work is None else work, 10, 10**15
    )
    works, tries = np.geomspace(total / 300, total, 60), whole("seeds", seeds, 2, 1000)

    def one(job: tuple[str, int], stop: Any) -> tuple[Floats, Answer | None]:
        track = []
        stream = derive(checked_seed(seed), Stream.SAMPLE, job[1])
        for glimpse in runs(task, job[0], flips, stream, total, Cooling(), 0, single=True):
            stop_if_set(stop)
            track.append((min(glimpse.work, total), glimpse.lowest))
        done, lowest = np.transpose(track)
        return np.r_[np.nan, lowest][
            np.searchsorted(done, works * (1 + 1e-9), "right")
        ], glimpse.best

    found = Effort(**effort).map(one, [(method, n) for method in METHODS for n in range(tries)])
    parts = {method: found[k * tries :][:tries] for k, method in enumerate(METHODS)}
    curves = {method: np.array([curve for curve, _ in part]) for method, part in parts.items()}
    answers = {
        method: min((best for _, best in part if best), key=lambda one: one.rank)
        for method, part in parts.items()
    }
    return Comparison(
        task.title, works, curves, answers, {"moves": moves, "seed": seed, "work": total}
    )
