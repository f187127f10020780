"""The cost of a step. All contestants run the same model on a torus, from the same spins."""

import math
import tracemalloc

import numpy as np
import peers
from timing import seconds, show

from hopscape.engine import Model, Simulation, load_experiment, load_patterns, random_patterns

CLASSIC = Model(load_patterns("classic"), [0.4, 0.2, 0.2, 0.2])


def ours(model, spins, beta):
    def run(sweeps):
        Simulation(model, spins.shape, beta, "periodic", spins, seed=1).run(sweeps * spins.size)

    return run


def noise(size):
    return np.random.default_rng(1).choice([-1, 1], size).astype(np.int8)


def cost(run, sites, sweeps=200, repeats=2):
    """Return nanoseconds a step. A call of one sweep is subtracted, to leave out the set-up."""
    run(1)
    long, short = (seconds(lambda n=n: run(n), repeats) for n in (sweeps + 1, 1))
    return 1e9 * (long - short) / (sweeps * sites * getattr(run, "reads", 1))


def lattice():
    spins = noise((250, 250))
    for beta in (1, 0.2, 0.05):
        own = cost(ours(CLASSIC, spins, beta), spins.size)
        others = {
            "dwave random": peers.dwave(CLASSIC, spins, beta, True),
            "dwave sequential": peers.dwave(CLASSIC, spins, beta, False),
            "OpenJij": peers.openjij(CLASSIC, spins, beta),
            "peapods": peers.pea(CLASSIC, spins, beta),
        }
        costs = {name: cost(run, spins.size) for name, run in others.items()}
        listed = ", ".join(f"{name} {value:.1f}" for name, value in costs.items())
        show(f"250², β = {beta}: a step", own, unit="ns", note=listed)
        show("  against dwave-samplers in random order", costs["dwave random"] / own, 12)
        show("  against the fastest peer", min(costs.values()) / own, 4)

    spiral = load_experiment("spiral")
    arguments = spiral.model(spiral.initial), spiral.start(), spiral.beta
    own, other = (
        cost(run, spiral.sites, spiral.steps // spiral.sites)
        for run in (ours(*arguments), peers.dwave(*arguments, True))
    )
    show("spiral, against dwave-samplers in random order", other / own, 25, note=f"{own:.2f} ns")

    critical, spins = math.log(1 + 2**0.5) / 2, noise((256, 256))
    own = cost(ours(Model([[[1]]], radius=1), spins, critical), spins.size, 1000)
    other = cost(peers.ising(256, critical), spins.size, 1000)
    show("Ising at β_c, 256², against mcising", other / own, 2, note=f"{own:.2f} ns")


def models():
    for count, cell, radius in [(2, (3, 3), 2), (3, (4, 4), 3), (5, (6, 5), 5), (8, (8, 6), 8)]:
        model = Model(random_patterns(count, cell, 0.3, seed=count), radius=radius)
        spins = noise((240, 240))
        # β is scaled with the number of neighbours, to be as cold and as hot as for classic.
        for beta in np.array([1, 0.2, 0.05]) * (4 / radius) ** 2:
            own, other = (
                cost(run, spins.size, repeats=2)
                for run in (ours(model, spins, beta), peers.dwave(model, spins, beta, True, 2))
            )
            what = f"{count} patterns, {cell[0]} × {cell[1]}, R = {radius}, β = {beta:.3g}"
            show(f"{what}, against dwave", other / own, 8, note=f"{own:.2f} ns")


def sizes():
    for beta, sweeps in ((1, 200), (0.2, 200), (0.05, 50)):
        small, large = (
            cost(ours(CLASSIC, noise((side, side)), beta), side**2, sweeps, repeats)
            for side, repeats in ((250, 5), (2000, 2))
        )
        show(
            f"a step at 2000² against 250², β = {beta}",
            large / small,
            most=2.5,
            note=f"{large:.2f} ns",
        )
    tracemalloc.start()
    Simulation(CLASSIC, (2000, 2000), seed=1).run(10**8)
    show(
        "peak memory at 2000², a site",
        tracemalloc.get_traced_memory()[1] / 4e6,
        most=8,
        unit="bytes",
    )
    tracemalloc.stop()
