"""What a diagram costs, and how often it is wrong."""

import os
import time
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import numpy as np
from timing import in_turns, seconds, show

import reference
from hopscape.engine import GroundStates, Model, Simulation, load_patterns, random_patterns, sweep


def diagram():
    classic = load_patterns("classic")
    sweep(classic, size=(20, 20), samples=200).coexistence()

    def finished(workers):
        made = sweep(classic, workers=workers)
        return made.volumes(), made.volume_errors(), made.coexistence()

    generator, samples = np.random.default_rng(1), []
    for alpha in generator.dirichlet(np.ones(4), 10):
        lattice = reference.thesis_lattice(
            classic, alpha, 4, generator.choice([-1, 1], (250, 250)), classic[0]
        )
        reference.thesis_steps(*lattice, 1.0, 1, generator)
        samples.append(seconds(lambda: reference.thesis_steps(*lattice, 1.0, 3 * 10**6, generator)))  # noqa: B023
    old, new = 4000 * np.mean(samples), seconds(lambda: finished(1), 2)
    note = f"{new:.1f} s against {old:.0f} s (10 of its 4000 runs timed)"
    show("CPU time of the 2005 method against the default diagram", old / new, 100, note=note)
    cores = sorted(os.sched_getaffinity(0))

    def swept(workers, allowed):
        os.sched_setaffinity(0, cores[:allowed])  # one worker alone leaves placement a second core
        sweep(classic, workers=workers)
        os.sched_setaffinity(0, cores)

    works = [partial(swept, *pair) for pair in ((1, 1), (1, 2), (2, 2))]
    one, lone, two = in_turns(works, 5, time.perf_counter)
    note = f"{two:.1f} s; {lone / two:.2f} × against one worker with both cores"
    show("a sweep on two cores against one", one / two, 1.8, note=note)


def fresh_labels(patterns, alphas, beta, side, first_seed):
    def label(number):
        seed = first_seed + number
        boundary = patterns.names[np.random.default_rng(seed).integers(len(patterns))]
        sim = Simulation(Model(patterns, alphas[number]), (side, side), beta, boundary, seed=seed)
        sim.run(48 * side**2)
        return sim.shares().argmax()

    with ThreadPoolExecutor() as pool:
        return np.array(list(pool.map(label, range(len(alphas)))))


def accuracy():
    sets = {name: load_patterns(name) for name in ("classic", "mixed", "between")}
    for seed, (cell, correlation) in enumerate(
        [((5, 5), 0.2), ((6, 4), 0.5), ((7, 7), 0.6), ((4, 4), 0.3), ((5, 5), 0.65)], 301
    ):
        sets[f"random {cell[0]} × {cell[1]}, correlation {correlation}"] = random_patterns(
            4, cell, correlation, seed
        )
    alphas = np.random.default_rng(2027).dirichlet(np.ones(4), 2000)
    for name, patterns in sets.items():
        made = sweep(patterns)
        truth = fresh_labels(patterns, alphas, 1, 250, 10**6)
        wrong, note = 100 * np.mean(made.phase_at(alphas) != truth), f"{len(made.samples)} samples"
        if wrong > 1.5:  # no diagram can be wrong less than half as often as runs disagree
            floor = 100 * np.mean(truth != fresh_labels(patterns, alphas, 1, 250, 10**7))
            note += f"; two runs disagree at {floor:.2f} %"
        show(f"{name}: wrong at fresh runs", wrong, most=1.5, unit="%", note=note)
        if name in ("classic", "between"):
            gap = np.abs(
                made.coexistence().alpha - GroundStates(patterns).coexistence().alpha
            ).max()
            show("  its point's distance from T = 0", gap, most=0.02, unit="")
    for beta, side in ((1, 100), (0.2, 250), (0.05, 250)):
        first, second = (
            fresh_labels(sets["classic"], alphas, beta, side, seed) for seed in (10**6, 10**7)
        )
        found = sweep(sets["classic"], beta, size=side).phase_at(alphas)
        floor = 100 * np.mean(first != second)
        wrong = 100 * np.mean([found != first, found != second])
        note = f"two runs disagree at {floor:.2f} %"
        show(
            f"classic at β = {beta}, {side}²: wrong",
            wrong,
            most=round(floor + 1, 2),
            unit="%",
            note=note,
        )
