"""One run of the lattice at one α, and the verdict on how it ended."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from threading import Event
from typing import NamedTuple

import numpy as np

from hopscape.engine.arrays import Array, Floats, Spins
from hopscape.engine.diagram.phases import lead, outcomes
from hopscape.engine.diagram.settings import Settings
from hopscape.engine.lattice.frame import Frame
from hopscape.engine.lattice.model import Model
from hopscape.engine.lattice.simulation import Simulation

# A run stops once its best share is this far ahead. On seven pattern sets of 1200 runs each, no
# lead above 0.25 after four sweeps was ever overturned.
PLAIN_LEAD = 0.5
FIRST_LOOK = 4  # sweeps
# Below these a pattern that has the best score does not count as recalled.
MOSAIC_LEAD = 0.4
MIXTURE_PURITY = 0.5
DISORDER_ORDER = 0.35
SURVIVING_SHARE = 0.9  # what a phase that started pure must keep


class Task(NamedTuple):
    """Sample number `number`, before it is run."""

    number: int
    alpha: Floats
    seed: int
    boundary: str


@dataclass(frozen=True, eq=False)
class Sample:
    """A finished run.

    Attributes
    ----------
    cell
        The commonest spin at each position, over the cells nearest to the winner by shares.
    order
        How well those cells agree with one another: 0 as in noise, 1 if all are the same.
    purity
        How firmly the least faithful position follows the winner, against the mean position:
        1 in the pattern itself, −1 where a mixture has a spin reversed.
    """

    number: int
    alpha: Floats
    seed: int
    boundary: str
    steps: int
    shares: Floats
    distances: Floats
    cell: Spins
    order: float
    purity: float

    @property
    def outcome(self) -> str:
        """One of "recalled", "mosaic", "mixture" and "disorder"."""
        return outcomes(margins(self.order, self.purity, lead(self.shares))[None])[0]


def are_rough(samples: Sequence[Sample]) -> bool:
    """Whether firm mixtures are common. Their shares jump from plateau to plateau, so such a
    diagram needs more samples and less smoothing than one of pure phases.
    """
    return sum(sample.purity < -0.5 for sample in samples) > 0.1 * len(samples)


def margins(order: Array | float, purity: Array | float, share_lead: Array) -> Array:
    """Return how far each doubt of `phases.DOUBTS` is from holding, in units of its threshold."""
    values = [order, purity, share_lead]
    thresholds = [DISORDER_ORDER, MIXTURE_PURITY, MOSAIC_LEAD]
    return np.stack([value / low - 1 for value, low in zip(values, thresholds, strict=True)], -1)


def run_sample(
    settings: Settings,
    task: Task,
    cancel: Event | None = None,
    start: str = "random",
    stop_early: bool = True,
) -> Sample:
    """Evolve one lattice for the full length or, if adaptive, until its winner is plain."""
    model = Model(settings.patterns, task.alpha, settings.radius, settings.field)
    simulation = Simulation(
        model, settings.size, settings.beta, task.boundary, "random", task.seed, settings.rule
    )
    noise = simulation.frame()
    if start != "random":
        simulation.spins = start
    early = stop_early and settings.protocol == "adaptive"
    for look in _looks(settings.steps, FIRST_LOOK * noise.grid.sites if early else settings.steps):
        simulation.run(look - simulation.steps, cancel)
        *_, second, best = sorted(phase_shares(simulation.frame()).tolist())
        if best - second > PLAIN_LEAD:
            break
    return _judge(task, simulation.frame(), noise)


def phase_shares(frame: Frame) -> Floats:
    """Return the shares, with those of equal patterns all given to the first of them."""
    shares = frame.shares()
    return np.bincount(frame.model.patterns.originals, shares, len(shares)).astype(float)


def _looks(full: int, first: int) -> Iterator[int]:
    while first < full * 0.9:
        yield first
        first += first // 2
    yield full


def _judge(task: Task, end: Frame, noise: Frame) -> Sample:
    winner = int(phase_shares(end).argmax())
    pattern, mean = end.model.patterns[winner], end.mean_cell(winner)
    # Cells picked for being nearest to a pattern resemble it even in noise; discount that.
    agreement, chance = np.abs(mean).mean(), np.abs(noise.mean_cell(winner)).mean()
    return Sample(
        *task,
        end.steps,
        phase_shares(end),
        end.distances(),
        np.where(mean == 0, pattern, np.sign(mean)).astype(np.int8),
        float(np.clip((agreement - chance) / max(1 - chance, 1e-9), 0, 1)),
        float(np.clip((mean * pattern).min() / max(agreement, 1e-9), -1, 1)),
    )
