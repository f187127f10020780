"""One experiment over many seeds."""

from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from threading import Event

import numpy as np

from hopscape.engine.cores import checked_workers
from hopscape.engine.errors import Cancelled, whole
from hopscape.engine.lattice.experiment import Experiment
from hopscape.engine.lattice.measures import History, measure
from hopscape.engine.lattice.run import Run
from hopscape.engine.randomness import MAX_SEED

MAX_SEEDS = 10_000


def repeat(
    experiment: Experiment,
    seeds: int,
    steps: Sequence[int],
    workers: int | None = None,
    progress: Callable[[int, int], None] | None = None,
    cancel: Event | None = None,
) -> History:
    """Return the mean and standard error at `steps`, over the experiment's seed and the next ones.

    `progress` is called on this thread with the runs done and their total.
    """
    count, stop = whole("The number of seeds", seeds, 2, MAX_SEEDS), Event()

    def one(offset: int) -> History:
        run = Run(
            experiment.model_copy(update={"seed": (experiment.seed + offset) % (MAX_SEED + 1)})
        )
        return measure(run.frames(steps, cancel=stop))

    pool = ThreadPoolExecutor(checked_workers(workers), "hopscape-repeat")
    try:
        futures = [pool.submit(one, offset) for offset in range(count)]
        while waiting := wait(futures, timeout=0.05).not_done:
            if cancel and cancel.is_set():
                raise Cancelled
            if progress:
                progress(count - len(waiting), count)
        runs = [future.result() for future in futures]
    finally:
        stop.set()
        pool.shutdown(cancel_futures=True)
    stacks = {name: np.array([run.values[name] for run in runs]) for name in runs[0].values}
    return History(
        runs[0].steps,
        {name: stack.mean(axis=0) for name, stack in stacks.items()},
        {name: stack.std(axis=0, ddof=1) / np.sqrt(count) for name, stack in stacks.items()},
    )
