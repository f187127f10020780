"""Annealing beside its peers, a large memory, and the Hopfield–Tank network's success rates."""

import itertools
import os
import tracemalloc

import dimod
import numpy as np
import openjij
from dwave.samplers import SimulatedAnnealingSampler
from timing import seconds, show

from hopscape.engine import MaxCut, Memory, Tour, damage, load_problem, recall, searching, solve
from hopscape.engine.network.tank import TANKS, TankRun


def annealing():
    """HOPSCAPE_GSET names a Gset file, such as G1. Without it, a random graph like G1 is used."""
    if path := os.environ.get("HOPSCAPE_GSET"):
        graph = load_problem(path)
    else:
        pairs = np.transpose(np.triu_indices(800, 1))
        graph = MaxCut(
            800, np.random.default_rng(1).permutation(pairs)[:19176], name="a random graph"
        )
    best = max(solve(graph, seed=seed).cost for seed in range(1000, 1003))

    def ours(tries=100):
        for seed in range(tries):
            next(now for now in searching(graph, seed=seed) if now.best and now.best.cost >= best)

    own = seconds(ours) / 100
    show(f"expected time to a cut of {best} in {graph.name}", own, unit="s")
    model = dimod.BinaryQuadraticModel.from_numpy_vectors(
        np.zeros(graph.vertices), (*graph.edges.T, graph.weights), 0.0, "SPIN"
    )
    peers = {
        "OpenJij": openjij.SASampler().sample,
        "dwave-samplers": SimulatedAnnealingSampler().sample,
    }
    for name, sample in peers.items():
        times = {}
        for sweeps in (300, 1000, 3000):  # each peer is given its best length
            found, reads = [], 300_000 // sweeps
            cost = seconds(lambda: found.append(sample(model, num_reads=reads, num_sweeps=sweeps)))  # noqa: B023
            hits = np.sum((graph.weights.sum() - found[0].record.energy) / 2 >= best)
            times[sweeps] = cost / max(hits, 0.5)
        listed = ", ".join(f"{time:.3f} s at {sweeps} sweeps" for sweeps, time in times.items())
        show(f"  against {name}", min(times.values()) / own, 2, note=listed)


def memory():
    patterns = np.random.default_rng(1).choice(np.int8([-1, 1]), (100, 100, 100))
    for rule in ("hebb", "projection"):

        def work(rule=rule):
            assert recall(Memory(patterns, rule=rule), damage(patterns[0], 0.2)).outcome == "stored"

        time = seconds(work, 2)
        tracemalloc.start()
        work()
        peak = tracemalloc.get_traced_memory()[1] / 1e6
        tracemalloc.stop()
        note = f"{time:.2f} s; an N × N matrix of bytes has 100"
        show(
            f"recall of 100 patterns in 10,000 units, {rule}: peak",
            peak,
            most=50,
            unit="MB",
            note=note,
        )


def tank():
    for (name, settings), count in itertools.product(TANKS.items(), (10, 30)):
        ratios = []
        for number in range(20):
            tour = Tour.through(np.random.default_rng(100 + number).random((count, 2)))
            best = solve(tour).cost
            for seed in range(5):
                run = TankRun(tour, settings, seed)
                list(run.follow())
                plan = run.best()[0]
                ratios += [tour.cost(plan) / best] * (not tour.broken(plan))
        shortest = sum(ratio < 1 + 1e-9 for ratio in ratios)
        note = (
            f"{shortest} % shortest; valid ones {100 * np.mean(ratios) - 100:.1f} % too long"
            if ratios
            else ""
        )
        show(f"{name}, {count} random cities: valid runs", len(ratios), unit="%", note=note)
