"""Solving a problem: repeated searches of growing length, and the answer that they give."""

import math
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import count
from typing import Any

import numpy as np
import scipy

from hopscape.engine.arrays import Array
from hopscape.engine.csv_files import write_csv
from hopscape.engine.effort import Effort
from hopscape.engine.errors import InputError, choice, whole
from hopscape.engine.files import PathLike
from hopscape.engine.network.network import Network, square_matrix
from hopscape.engine.network.problem import GroundState, Problem
from hopscape.engine.network.tank import TANKS, TankRun
from hopscape.engine.network.walkers import METHODS, MOVES, Cooling, Walker
from hopscape.engine.pictured import Pictured
from hopscape.engine.randomness import Stream, checked_seed, derive

ALL_METHODS = (*METHODS, *TANKS)
_FIRST_SWEEPS, _RUNS_A_LENGTH = 400, 4
_ENOUGH_REPEATS = 8
_MOST_GLIMPSES = 300
_LEAST_WORK, _USUAL_WORK = 10_000_000, 200_000_000


@dataclass(frozen=True, eq=False)
class Answer(Pictured):
    """A plan, checked against the problem itself.

    `work` counts the moves considered until it was found, in `runs` runs.
    """

    problem: Problem
    plan: Array
    energy: float
    work: int
    runs: int

    @cached_property
    def broken(self) -> list[str]:
        """The constraints that it breaks, in words."""
        return self.problem.broken(self.plan)

    @property
    def valid(self) -> bool:
        return not self.broken

    @property
    def rank(self) -> tuple[bool, float]:
        """Lower for a better answer."""
        return not self.valid, self.energy

    @cached_property
    def cost(self) -> float:
        cost = self.problem.cost(self.plan)
        return int(cost) if cost == int(cost) else cost

    @property
    def cost_text(self) -> str:
        digits = "d" if isinstance(self.cost, int) else ".6g"
        return f"{self.problem.cost_name} {self.cost:{digits}}"

    @property
    def solution(self) -> list[Any]:
        return self.problem.solution(self.plan)

    @property
    def verdict(self) -> str:
        if self.valid:
            least = ", the least possible" * (0 < self.energy < self.problem.floor + 1e-6)
            return f"Valid; {self.cost_text}{least}."
        more = f"; and {len(self.broken) - 3} more" * (len(self.broken) > 3)
        return f"No valid answer was found: {'; '.join(self.broken[:3])}{more}."

    def save_csv(self, target: PathLike, **origin: Any) -> None:
        """Write the solution, a row for each of its parts."""
        header, *rows = self.problem.table(self.plan)
        write_csv(
            target, header, rows, {"problem": self.problem.title, "verdict": self.verdict} | origin
        )

    def __repr__(self) -> str:
        return f"<{self.problem.title}. {self.verdict}>"


@dataclass(frozen=True, eq=False)
class Glimpse:
    """A search as it stands. `best` is from the runs that have ended; `budget` bounds `work`.

    `units` is given where it does not follow from the plan.
    """

    problem: Problem
    plan: Array
    energy: float
    lowest: float
    temperature: float | None
    work: int
    budget: int
    run: int
    best: Answer | None = None
    units: Array | None = field(default=None, repr=False)

    @property
    def picture(self) -> Array:
        """The units, laid out as the problem lays them out."""
        laid_out = self.problem.units(self.plan)
        same = self.units is not None and self.units.size == laid_out.size
        return np.reshape(self.units, laid_out.shape) if same else laid_out  # type: ignore[arg-type]


def searching(
    problem: Any,
    method: str = "anneal",
    moves: str = "keeping",
    seed: int = 1,
    work: float | None = None,
    cooling: Cooling = Cooling(),  # noqa: B008
) -> Iterator[Glimpse]:
    """Yield glimpses of a search, the last of which has the answer. See `solve`."""
    task = as_problem(problem)
    method, flips = choice("method", method, ALL_METHODS), choice("moves", moves, MOVES) == "flips"
    limit = None if work is None else whole("work", work, 1, 10**15)
    solved, spent, seed = None, 0, checked_seed(seed)
    while True:
        for glimpse in runs(task, method, flips, seed, limit, cooling, spent):
            valid = glimpse.best and glimpse.best.valid
            yield glimpse if valid or not solved else replace(glimpse, best=solved)
        if not (valid or solved) and (plan := task.fallback()) is not None:
            answer = Answer(task, plan, task.energy(plan), glimpse.work, glimpse.run)
            yield replace(glimpse, plan=plan, energy=answer.energy, best=answer)
        if not (valid and glimpse.best and (harder := task.harder(glimpse.best.plan))):
            return
        task, solved, spent = harder, glimpse.best, glimpse.work


def solve(
    problem: Any,
    method: str = "anneal",
    moves: str = "keeping",
    seed: int = 1,
    work: float | None = None,
    cooling: Cooling = Cooling(),  # noqa: B008
    **effort: Any,
) -> Answer:
    """Return the best answer found.

    Runs grow longer until one cannot be bettered, eight have found the same best energy, or the
    work is spent.

    Parameters
    ----------
    problem
        A `Problem`, a `Network`, or any square weight matrix for ±1 units.
    method
        "anneal", "tabu", "multistart", "p-star" or "walk"; for tours also "hopfield-tank" and
        "hopfield-tank-textbook".
    moves
        "keeping" for moves that keep the constraints, or "flips" for the textbook's single flips.
    work
        The most moves to consider; by default a few seconds' worth.
    """
    return best_run(searching(problem, method, moves, seed, work, cooling), **effort)[1]


def best_run(search: Iterable[Glimpse], **effort: Any) -> tuple[list[Glimpse], Answer]:
    """Carry out a search; return the glimpses of the run that found its answer, and the answer."""
    runs: dict[tuple[int, int], list[Glimpse]] = {}
    report = Effort(**effort).report
    for now in search:
        report(now.work, now.budget)
        key = id(now.problem), now.run
        if key not in runs:  # the last run has been judged by now
            runs = {key: []} | {
                old: kept
                for old, kept in runs.items()
                if now.best and old == (id(now.best.problem), now.best.runs)
            }
        runs[key] = [*runs[key][:: 1 + (len(runs[key]) > _MOST_GLIMPSES)], now]
    report(1, 1)
    best = now.best
    assert best
    kept = [one for one in runs.get((id(best.problem), best.runs), ()) if one.work <= best.work]
    return [
        *kept,
        Glimpse(best.problem, best.plan, best.energy, best.energy, None, best.work, 0, 0),
    ], best


def as_problem(problem: Any) -> Problem:
    if isinstance(problem, str) or hasattr(problem, "__fspath__"):
        raise InputError("Give the problem itself: load_problem reads it from a file.")
    if isinstance(problem, Problem):
        return problem
    if isinstance(problem, Network):
        return GroundState(problem)
    # Only a matrix's symmetric part enters the energy, and for ±1 its diagonal is a constant.
    matrix = scipy.sparse.csr_array(square_matrix(problem))
    both, diagonal = (matrix + matrix.T) / 2, matrix.diagonal()
    links = both - scipy.sparse.diags_array(diagonal)
    dense = links.nnz > len(diagonal) ** 2 / 4
    return GroundState(Network(links.toarray() if dense else links), constant=-diagonal.sum() / 2)


def runs(
    problem: Problem,
    method: str,
    flips: bool,
    seed: int,
    limit: int | None,
    cooling: Cooling,
    spent: int,
    single: bool = False,
) -> Iterator[Glimpse]:
    """Search one problem. With `single`, one run takes all of the work."""
    probe = Walker(problem, flips and method not in TANKS, derive(seed, Stream.PROBE))
    sweep = max(probe.moves, 1)
    usual = int(np.clip(100_000 * sweep, 10**6, _USUAL_WORK))
    budget = spent + (limit or (usual if method == "anneal" else usual // 4))
    cooling = cooling.fitted(probe) if method == "anneal" else cooling
    best: Answer | None = None
    lowest, repeats = math.inf, 0
    for run in count(1):
        stream = derive(seed, Stream.SAMPLE, run)
        length = _FIRST_SWEEPS * sweep << min((run - 1) // _RUNS_A_LENGTH, 30)
        if single or budget - spent < 2 * length:
            length = budget - spent
        walker: Any = (
            TankRun(problem, TANKS[method], stream)
            if method in TANKS
            else Walker(problem, flips, stream)
        )
        for temperature in walker.follow(method, length, cooling):
            lowest = min(lowest, walker.lowest)
            plan, units = walker.position()
            yield Glimpse(
                problem,
                plan,
                walker.energy,
                lowest,
                temperature,
                spent + walker.work,
                budget,
                run,
                best,
                units,
            )
        spent += max(walker.work, 1)
        plan, energy = walker.best()
        answer = Answer(problem, plan, energy, spent, run)
        if best and answer.valid == best.valid and abs(answer.energy - best.energy) <= probe.tie:
            repeats += 1
        elif not best or answer.rank < best.rank:
            best, repeats = answer, 1
        perfect = best.valid and best.energy <= problem.floor + probe.tie
        if (
            single
            or perfect
            or spent >= budget
            or not probe.moves
            or (best.valid and repeats >= _ENOUGH_REPEATS and spent >= _LEAST_WORK)
        ):
            break
    assert best
    yield Glimpse(
        problem, best.plan, best.energy, lowest, None, spent, max(budget, spent), run, best
    )
