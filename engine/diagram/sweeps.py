"""Computing diagrams: placing samples, running them, and keeping each as it finishes."""

from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import Future
from contextlib import ExitStack
from dataclasses import dataclass
from functools import partial
from queue import Empty, SimpleQueue
from threading import Event
from typing import Any

from numpy.typing import ArrayLike
from threadpoolctl import threadpool_limits

from hopscape.engine.cores import checked_workers
from hopscape.engine.diagram import store
from hopscape.engine.diagram.diagram import Diagram
from hopscape.engine.diagram.placement import place, rounds
from hopscape.engine.diagram.sample import Sample
from hopscape.engine.diagram.series import Series
from hopscape.engine.diagram.settings import Settings, Stage
from hopscape.engine.diagram.workers import Submit, cluster, threads
from hopscape.engine.errors import InputError, stop_if_set
from hopscape.engine.files import PathLike
from hopscape.engine.lattice.patterns import PatternSet

MAX_SERIES = 100
_RUNNING = ("workers", "path", "scheduler", "progress", "cancel")


@dataclass(frozen=True)
class Progress:
    """`done` of `total` samples exist; `series()` gives the diagrams so far."""

    done: int
    total: int
    series: Callable[[], Series]


def sweep(
    patterns: PatternSet | ArrayLike,
    beta: float = 1.0,
    radius: int = 4,
    size: tuple[int, int] = (250, 250),
    seed: int = 1,
    workers: int | None = None,
    path: PathLike | None = None,
    **options: Any,
) -> Diagram:
    """Simulate the phase diagram of `patterns` over all weights α.

    The result is the same for any number of workers and any interruptions.

    Parameters
    ----------
    beta, radius, size, seed
        As for `Model` and `Simulation`.
    workers
        The number of threads; all cores by default.
    path
        A `.sweep` file that takes each sample as it finishes. If it exists the sweep resumes, and
        other settings are refused.
    samples : int, optional
        How many runs. More than a file holds refines it. By default 640 for four patterns, or
        1600 if those show many mixtures.
    protocol : {"adaptive", "thesis"}
        "thesis" is 4000 uniform samples of 3·10⁶ steps, labelled by distance, filled by majority.
    steps : int, optional
        The full length of a run; 48 sweeps by default.
    boundary : str
        "rotate" (each pattern in turn, the default), or one boundary for all runs.
    field, rule
        As for `Model` and `Simulation`.
    scheduler : str, optional
        The address of a Dask scheduler, to use in place of threads.
    progress : callable, optional
        Called on this thread with a `Progress` as samples arrive.
    cancel : threading.Event, optional
        Setting it makes the sweep raise `Cancelled`.
    """
    options |= {"radius": radius, "seed": seed, "workers": workers, "path": path}
    return sweep_series(patterns, [beta], [size], **options)[0]


def sweep_series(
    patterns: PatternSet | ArrayLike,
    betas: Sequence[float] = (1.0,),
    sizes: Sequence[Any] = ((250, 250),),
    **options: Any,
) -> Series:
    """Simulate a diagram for each β, or for each size. The options are those of `sweep`."""
    running = {name: options.pop(name) for name in _RUNNING if name in options}
    return complete(plan(patterns, betas, sizes, **options), **running)


def refine(
    diagram: Diagram, samples: int, focus: ArrayLike | None = None, **running: Any
) -> Diagram:
    """Add samples anywhere, or only in the hull of the weights `focus`, such as a cut's corners."""
    return complete([diagram.extended(samples, focus)], **running)[0]


def plan(
    patterns: PatternSet | ArrayLike,
    betas: Sequence[float],
    sizes: Sequence[Any],
    samples: float | None = None,
    **options: Any,
) -> Series:
    """Return diagrams that have no samples yet, in order of β or size."""
    if len(betas) > 1 and len(sizes) > 1:
        raise InputError("A series varies either beta or the size, not both.")
    if not 1 <= len(betas) * len(sizes) <= MAX_SERIES:
        raise InputError(f"A series has 1 to {MAX_SERIES} values of beta or size.")
    members = {
        Settings.of(patterns, beta, size=size, **options) for beta in betas for size in sizes
    }
    ordered = sorted(members, key=lambda one: (one.beta, one.size[0] * one.size[1], one.size))
    automatic = samples is None and ordered[0].protocol == "adaptive"
    return Series(
        Diagram(one, [Stage(one.sample_count(samples), None, automatic)]) for one in ordered
    )


def complete(
    diagrams: Iterable[Diagram],
    workers: int | None = None,
    path: PathLike | None = None,
    scheduler: str | None = None,
    progress: Callable[[Progress], None] | None = None,
    cancel: Event | None = None,
) -> Series:
    """Run whatever samples the diagrams still lack."""
    series, count = Series(diagrams), checked_workers(workers)
    with ExitStack() as stack:
        # BLAS threads would spin on the workers' cores, and their number changes the rounding.
        stack.enter_context(threadpool_limits(1, "blas"))
        submit = stack.enter_context(cluster(scheduler) if scheduler else threads(count))
        connection = None if path is None else stack.enter_context(store.SWEEP.writer(path))
        if connection and path:
            series = store.resume(connection, series, path)
        found = [{sample.number: sample for sample in one.samples} for one in series]
        latest = list(series)

        def so_far() -> Series:
            for index, samples in enumerate(found):
                if len(samples) != len(latest[index].samples):  # the others keep their caches
                    latest[index] = latest[index].holding(samples.values())
            return Series(latest)

        def keep(index: int, samples: list[Sample]) -> None:
            if connection:
                with connection:
                    store.insert(connection, index, samples)
            found[index].update((sample.number, sample) for sample in samples)
            if progress:
                progress(Progress(sum(map(len, found)), sum(one.target for one in latest), so_far))

        keep(0, [])
        for index in range(len(series)):
            while True:
                _run_rounds(
                    latest[index], found[index], submit, partial(keep, index), cancel or Event()
                )
                finished = so_far()[index]
                latest[index] = finished.reconsidered()
                if latest[index] is finished:
                    break
                if connection:
                    with connection:
                        store.describe(connection, index, latest[index])
        return so_far()


def _run_rounds(
    diagram: Diagram,
    found: dict[int, Sample],
    submit: Submit,
    keep: Callable[[list[Sample]], None],
    cancel: Event,
) -> None:
    finished: SimpleQueue[Future[Sample]] = SimpleQueue()

    def wait_for(end: int) -> None:
        for number in range(end):
            while number not in found:
                stop_if_set(cancel)
                try:
                    ready = [finished.get(timeout=0.05)]
                except Empty:
                    continue
                ready += [finished.get() for _ in range(finished.qsize())]
                keep([future.result() for future in ready])

    for batch in rounds(diagram.settings, diagram.target):
        if any(n not in found for n in range(batch.start, min(batch.end, diagram.target))):
            wait_for(batch.known)
            known = [found[number] for number in range(batch.known)]
            for task in place(diagram.settings, diagram.stages, batch, known):
                if task.number not in found:
                    submit(diagram.settings, task).add_done_callback(finished.put)
    wait_for(diagram.target)
