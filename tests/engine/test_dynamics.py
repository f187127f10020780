import itertools
import math

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import special, stats

import reference
from hopscape.engine import InputError, Model, Simulation, chance
from hopscape.engine.lattice import sites, skipping
from hopscape.engine.randomness import Stream, derive

RULES = ["metropolis", "heat-bath"]
BOUNDARIES = ["P2", "periodic", "free"]
CELLS = np.array([[[1, 1], [1, -1], [-1, 1]], [[1, -1], [-1, -1], [1, 1]]])


def random_cells(count, shape, seed=0):
    return np.random.default_rng(seed).choice([-1, 1], (count, *shape))


def matrices(sim):
    model = sim.model
    cells = np.asarray(model.patterns)
    edge = cells[int(sim.boundary[1:]) - 1] if sim.boundary[0] == "P" else sim.boundary
    couplings, frame = reference.matrices(cells, model.alpha, model.radius, sim.size, edge)
    return couplings, frame + model.field


def insist(monkeypatch, strategy):
    monkeypatch.setattr(skipping, "MOST_EVENTS", (2.0 if strategy == "skipping" else -1.0,) * 2)
    monkeypatch.setattr(skipping, "MOST_LISTED", 1.0)


@pytest.mark.parametrize("rule", RULES)
@pytest.mark.parametrize("boundary", BOUNDARIES)
@pytest.mark.parametrize("strategy", ["plain", "skipping", "ising"])
def test_states_follow_the_gibbs_distribution(monkeypatch, strategy, rule, boundary):
    insist(monkeypatch, strategy)
    radius, beta = (1, 0.35) if boundary == "periodic" else (2, 0.17)
    model = Model(CELLS, [0.65, 0.35], radius, field=0.4)
    if strategy == "ising":
        model, beta = Model([[[1]], [[-1]]], radius=1, field=0.4), 0.25
    sim = Simulation(model, (3, 4), beta, boundary, seed=5, rule=rule)
    states = np.array(list(itertools.product([-1, 1], repeat=12)))
    energies = reference.energies(states, *matrices(sim))
    seen = []
    for _ in range(20_000):
        sim.run(601)  # 50 sweeps apart, so that samples are independent
        seen.append(sim.spins.ravel())
    assert bool(sim.frame().anchor) == (strategy == "skipping")
    counts = np.bincount((np.array(seen) > 0) @ 2 ** np.arange(11, -1, -1), minlength=4096)

    def p_value(beta):
        # Neighbours in energy are pooled into bins of about 20 expected visits.
        order = np.argsort(energies)
        expected = special.softmax(-beta * energies)[order] * len(seen)
        bins = np.unique(np.cumsum(expected) // 20, return_inverse=True)[1]
        return stats.chisquare(np.bincount(bins, counts[order]), np.bincount(bins, expected)).pvalue

    assert p_value(beta) > 1e-3
    assert p_value(1.15 * beta) < 1e-6


@pytest.mark.parametrize("rule", RULES)
@pytest.mark.parametrize("boundary", BOUNDARIES)
@pytest.mark.parametrize("beta", [0, 0.03, 0.4, 1e9, math.inf])
@pytest.mark.parametrize("strategy", ["plain", "prefetching", "ising"])
def test_every_step_is_that_of_the_reference(monkeypatch, strategy, rule, boundary, beta):
    # These weights and these fields give many exact ties.
    model = Model(random_cells(4, (3, 2)), [0.4, 0.2, 0.2, 0.2], radius=4, field=0.4)
    if strategy == "ising":
        model = Model([[[1]], [[-1]]], radius=1, field=2)
    monkeypatch.setattr(sites, "CACHED_SITES", 0 if strategy == "prefetching" else 10**6)
    sim = Simulation(model, (12, 14), beta, boundary, seed=3, rule=rule)
    key = derive(3, Stream.DYNAMICS)
    expected = reference.replay(sim.spins, *matrices(sim), beta, rule, key, 2500)
    sim.run(2500)
    assert (sim.spins == expected).all()


@settings(max_examples=30)
@given(st.data())
def test_measurements_match_the_reference(data):
    count, radius = data.draw(st.integers(1, 16)), data.draw(st.integers(1, 5))
    cell = data.draw(st.tuples(st.integers(1, 7), st.integers(1, 7)))
    size = data.draw(st.tuples(st.integers(1, 14), st.integers(1, 19)))
    boundary = data.draw(st.sampled_from(["P1", "periodic", "free"]))
    if boundary == "periodic":
        size = [side * (2 * radius // side + 1) for side in cell]
    seed = data.draw(st.integers(0, 99))
    alpha = np.random.default_rng(seed).dirichlet(np.ones(count))
    model = Model(random_cells(count, cell, seed), alpha, radius, data.draw(st.floats(-3, 3)))
    sim = Simulation(model, size, 0.1, boundary, seed=seed)
    sim.run(3000)
    couplings, bias = matrices(sim)
    spins = sim.spins.ravel().astype(float)
    assert sim.energy() == pytest.approx(reference.energies(spins, couplings, bias), abs=1e-8)
    assert sim.cached_fields().ravel() == pytest.approx(couplings @ spins + bias, abs=1e-4)
    assert sim.frame().field_at(0, 0) == pytest.approx(couplings[0] @ spins + bias[0])
    expected = reference.scores(sim.spins, np.asarray(model.patterns))
    assert np.allclose([sim.distances(), sim.shares(), sim.overlaps()], expected)


@pytest.mark.parametrize("boundary", ["P1", "periodic", "free"])
@pytest.mark.parametrize(
    ("cells", "radius", "field", "beta"),
    [
        (random_cells(4, (5, 4)), 4, 0, 0.05),
        (np.ones((1, 1, 1)), 12, 1e6, 1e-6),
        (np.ones((1, 1, 1)), 12, -900, 0.001),
        (random_cells(16, (32, 32)), 12, 2, 0.3),
    ],
)
def test_cached_fields_do_not_drift(boundary, cells, radius, field, beta):
    size = (64, 96) if len(cells) == 16 else (60, 72)
    sim = Simulation(Model(cells, None, radius, field), size, beta, boundary, seed=1)
    sim.run(10**7)
    assert sim.flips > 1000
    assert (sim.cached_fields() == sim.frame().fields()).all()
    for y, x in [(0, 0), (30, 30), (59, 71), (3, 70)]:
        assert sim.cached_fields()[y, x] == pytest.approx(sim.frame().field_at(y, x), abs=2e-3)


@pytest.mark.parametrize("size", [(50, 70), (1300, 1200)])
@pytest.mark.parametrize("beta", [1, 0.04])
def test_cutting_a_run_changes_nothing(classic, size, beta):
    whole, cut, other = (Simulation(Model(classic), size, beta, seed=seed) for seed in (1, 1, 2))
    pieces = [0, 1, 7, 63, 64, 1000, 2_500_001, 498_864]
    for steps in pieces:
        cut.run(steps)
        cut.energy()
    whole.run(sum(pieces))
    other.run(sum(pieces))
    assert (whole.spins == cut.spins).all() and whole.flips != other.flips
    assert (whole.steps, whole.flips) == (cut.steps, cut.flips)


@pytest.mark.parametrize("rule", RULES)
@pytest.mark.parametrize("beta", [0.35, 0.6, 1.0])
def test_skipping_flips_at_the_rate_of_the_reference(monkeypatch, rule, beta):
    """The flips of a cold pure phase, most of them from the lowest u, against a sum over sites."""
    insist(monkeypatch, "skipping")
    model = Model(CELLS, [0.8, 0.2], radius=2, field=0.1)
    sim = Simulation(model, (12, 14), beta, "free", "P1", seed=2, rule=rule)
    couplings, bias = matrices(sim)
    chances = []
    for _ in range(20_000):
        sim.run(2001)
        spins = sim.spins.ravel()
        cost = 2 * beta * spins * (couplings @ spins + bias)
        chances.append(
            (special.expit(-cost) if rule == "heat-bath" else np.exp(-cost.clip(0))).mean()
        )
    error = np.std(chances) / math.sqrt(len(chances)) + math.sqrt(2 * sim.flips) / sim.steps
    assert abs(sim.flips / sim.steps - np.mean(chances)) < 3 * error < 0.4 * np.mean(chances)


def test_a_lattice_that_melts_leaves_skipping():
    model = Model([[[1]]], radius=2, field=-7.3)
    whole, cut = (Simulation(model, (60, 60), 0.74, "periodic", "P1", 1) for _ in range(2))
    whole.run(1e5)
    anchors = []
    for _ in range(100):
        cut.run(1000)
        anchors.append(cut.frame().anchor)
    assert anchors[0] and not anchors[-1] and (whole.spins == cut.spins).all()
    assert (whole.cached_fields() == whole.frame().fields()).all()


def test_the_exponential_is_a_logarithm():
    for bits in [1, 2**63, 2**64 - 1, *np.random.default_rng(1).integers(1, 2**62, 200) | 1]:
        assert chance.exponential(np.uint64(bits)) == pytest.approx(
            -math.log(int(bits) / 2**64), abs=2e-12
        )


def test_conditions_change_in_mid_run(classic):
    sim = Simulation(Model(classic, [0.7, 0.1, 0.1, 0.1]), (60, 60), 0.2, "free", "P1", seed=1)
    sim.run(1e5)
    assert sim.shares().argmax() == 0
    sim.alpha = [0, 0, 1, 0]
    sim.run(1e6)
    assert sim.shares()[2] > 0.9
    sim.beta = 0
    sim.run(1e5)
    assert sim.distances().min() > 0.38


def test_ising_matches_onsager_and_yang():
    beta = 0.5
    sim = Simulation(Model([[[1]]], radius=1), (128, 128), beta, "periodic", "P1", seed=1)
    sim.run(300 * 128**2)
    found = []
    for _ in range(200):
        sim.run(10 * 128**2)
        found.append((sim.energy() / 128**2, sim.overlaps()[0]))
    modulus = 2 * math.sinh(2 * beta) / math.cosh(2 * beta) ** 2
    elliptic = (2 * math.tanh(2 * beta) ** 2 - 1) * special.ellipk(modulus**2)
    energy = -(1 + 2 / math.pi * elliptic) / math.tanh(2 * beta)
    magnetisation = (1 - math.sinh(2 * beta) ** -4) ** (1 / 8)
    # About four standard errors of 200 nearly independent samples.
    assert np.mean(found, axis=0) == pytest.approx([energy, magnetisation], abs=0.005)


@pytest.mark.parametrize("scene", ["quench", "droplet"])
@pytest.mark.parametrize("strategy", ["plain", "skipping"])
def test_kinetics_match_an_independent_chain(monkeypatch, classic, scene, strategy):
    insist(monkeypatch, strategy)
    model, side = Model(classic, [0.7, 0.1, 0.1, 0.1]), 60
    start, sweeps = "random", [1, 1, 2, 4]
    if scene == "droplet":
        inside = np.hypot(*(np.indices((side, side)) - 30)) < 22
        start, sweeps = np.tile(classic[0], (12, 12)) * np.where(inside, -1, 1), [20, 20, 20]
    ours, theirs = [], []
    for seed in range(30):
        sim = Simulation(model, (side, side), 0.3, "P1", start, seed)
        lattice = reference.thesis_lattice(classic, model.alpha, 4, sim.spins, classic[0])
        generator = np.random.default_rng(seed)
        for count in sweeps:
            sim.run(count * side**2)
            reference.thesis_steps(*lattice, 0.3, count * side**2, generator)
            other = Simulation(model, (side, side), start=lattice[0][4:-4, 4:-4])
            for found, one in ((ours, sim), (theirs, other)):
                found.append(one.energy() if scene == "quench" else one.overlaps()[0])
    ours, theirs = np.reshape([ours, theirs], (2, 30, -1))
    assert stats.ttest_ind(ours, theirs).pvalue.min() > 1e-3
    assert stats.ttest_ind(ours[:, 1:], theirs[:, :-1]).pvalue.max() < 1e-3


def test_sums_over_a_large_lattice_do_not_overflow():
    sim = Simulation(Model([[[1]]], radius=12), (3000, 4000), boundary="periodic", start="P1")
    assert sim.energy() == -12_000_000 * len(reference.offsets(12)) / 2
    assert sim.overlaps().tolist() == [1]


@pytest.mark.parametrize(
    ("model", "lattice", "words"),
    [
        ({"alpha": [0.5, 0.5]}, {}, "each of the 4 patterns"),
        ({"alpha": [0.5, 0.5, 0.5, 0.5]}, {}, "sum to 1, not 2"),
        ({"alpha": [1.5, -0.5, 0, 0]}, {}, "-0.5"),
        ({"alpha": [math.nan, 1, 0, 0]}, {}, "nan"),
        ({"radius": 13}, {}, "1 to 12"),
        ({"field": math.inf}, {}, "field"),
        ({}, {"beta": -1}, "beta"),
        ({}, {"beta": math.nan}, "beta"),
        ({}, {"size": (10**6, 10)}, "8192"),
        ({}, {"size": (252, 248), "boundary": "periodic"}, "not tiled.*250x250"),
        ({}, {"size": (5, 20), "boundary": "periodic"}, "narrower.*10x20"),
        ({}, {"boundary": "P9"}, "P1, P2, P3, P4, periodic, free"),
        ({}, {"start": np.zeros((250, 250))}, r"\+1 or -1"),
        ({}, {"start": np.ones((3, 3))}, "shape"),
        ({}, {"seed": -1}, "seed"),
    ],
)
def test_meaningless_input_is_refused(classic, model, lattice, words):
    with pytest.raises(InputError, match=words):
        Simulation(Model(classic, **model), **lattice)
