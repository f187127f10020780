"""One experiment over many seeds."""

from collections.abc import Sequence
from threading import Event
from typing import Any

import numpy as np

from hopscape.engine.effort import Effort
from hopscape.engine.errors import whole
from hopscape.engine.lattice.experiment import Experiment
from hopscape.engine.lattice.measures import History, measure
from hopscape.engine.lattice.run import Run
from hopscape.engine.randomness import MAX_SEED
from hopscape.engine.statistics import over_runs

MAX_SEEDS = 10_000


def repeat(experiment: Experiment, seeds: int, steps: Sequence[int], **effort: Any) -> History:
    """Return the mean and standard error at `steps`, over the experiment's seed and the next ones.

    The keywords are those of `Effort`.
    """

    def one(offset: int, stop: Event) -> History:
        seed = (experiment.seed + offset) % (MAX_SEED + 1)
        return measure(Run(experiment.model_copy(update={"seed": seed})).frames(steps, cancel=stop))

    runs = Effort(**effort).map(one, range(whole("The number of seeds", seeds, 2, MAX_SEEDS)))
    means = {
        name: over_runs(np.array([run.values[name] for run in runs])) for name in runs[0].values
    }
    return History(
        runs[0].steps,
        {name: one.value for name, one in means.items()},
        {name: one.error for name, one in means.items()},
    )
