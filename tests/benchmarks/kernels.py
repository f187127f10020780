"""The cost of a step. All contestants run the same model on a torus, from the same spins."""

import math
import tracemalloc
from functools import partial

import numpy as np
import peers
from timing import in_turns, show

from hopscape.engine import Model, Simulation, load_experiment, load_patterns, random_patterns

CLASSIC = Model(load_patterns("classic"), [0.4, 0.2, 0.2, 0.2])


def ours(model, spins, beta):
    def run(sweeps):
        Simulation(model, spins.shape, beta, "periodic", spins, seed=1).run(sweeps * spins.size)

    return run


def noise(size):
    return np.random.default_rng(1).choice([-1, 1], size).astype(np.int8)


def costs(runs, sweeps=200, repeats=4):
    """Return nanoseconds a step for each (run, sites), less a call of one sweep: the set-up."""
    works = [partial(run, length) for run, _ in runs for length in (1, sweeps + 1)]
    times = np.diff(np.reshape(in_turns(works, repeats), (-1, 2)))[:, 0]
    return 1e9 * times / [sweeps * sites * getattr(run, "reads", 1) for run, sites in runs]


def lattice():
    spins = noise((250, 250))
    for beta in (1, 0.2, 0.05):
        others = {
            "dwave random": peers.dwave(CLASSIC, spins, beta, True),
            "dwave sequential": peers.dwave(CLASSIC, spins, beta, False),
            "OpenJij": peers.openjij(CLASSIC, spins, beta),
            "peapods": peers.pea(CLASSIC, spins, beta),
        }
        runs = [ours(CLASSIC, spins, beta), *others.values()]
        own, *theirs = costs([(run, spins.size) for run in runs], repeats=3)
        listed = ", ".join(
            f"{name} {value:.1f}" for name, value in zip(others, theirs, strict=True)
        )
        show(f"250², β = {beta}: a step", own, unit="ns", note=listed)
        show("  against dwave-samplers in random order", theirs[0] / own, 12)
        show("  against the fastest peer", min(theirs) / own, 4)

    spiral = load_experiment("spiral")
    arguments = spiral.model(spiral.initial), spiral.start(), spiral.beta
    runs = ours(*arguments), peers.dwave(*arguments, True)
    own, other = costs([(run, spiral.sites) for run in runs], spiral.steps // spiral.sites)
    show("spiral, against dwave-samplers in random order", other / own, 25, note=f"{own:.2f} ns")

    critical, spins = math.log(1 + 2**0.5) / 2, noise((256, 256))
    runs = ours(Model([[[1]]], radius=1), spins, critical), peers.ising(256, critical)
    own, other = costs([(run, spins.size) for run in runs], 1000, 15)
    show("Ising at β_c, 256², against mcising", other / own, 2, note=f"{own:.2f} ns")


def models():
    for count, cell, radius in [(2, (3, 3), 2), (3, (4, 4), 3), (5, (6, 5), 5), (8, (8, 6), 8)]:
        model = Model(random_patterns(count, cell, 0.3, seed=count), radius=radius)
        spins = noise((240, 240))
        # β is scaled with the number of neighbours, to be as cold and as hot as for classic.
        for beta in np.array([1, 0.2, 0.05]) * (4 / radius) ** 2:
            runs = ours(model, spins, beta), peers.dwave(model, spins, beta, True, 2)
            own, other = costs([(run, spins.size) for run in runs], repeats=2)
            what = f"{count} patterns, {cell[0]} × {cell[1]}, R = {radius}, β = {beta:.3g}"
            show(f"{what}, against dwave", other / own, 8, note=f"{own:.2f} ns")


def sizes():
    for beta, sweeps in ((1, 200), (0.2, 200), (0.05, 50)):
        runs = [(ours(CLASSIC, noise((side, side)), beta), side**2) for side in (250, 2000)]
        small, large = costs(runs, sweeps, 3)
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
