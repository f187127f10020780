import itertools
import tracemalloc

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image
from scipy import sparse, special, stats

from hopscape.engine import (
    InputError,
    Machine,
    Memory,
    Network,
    capacity,
    damage,
    load_memories,
    recall,
    recalling,
)

FORMS = ["dense", "sparse", "factored"]


def made(form, units, size, seed, clamped=None):
    """Return a network with many ties, and its weights and biases as plain arrays."""
    dice = np.random.default_rng(seed)
    factors, biases = dice.integers(-1, 2, (size, 3)) * 0.7, dice.integers(-1, 2, size) * 0.49
    weights = factors @ factors.T
    np.fill_diagonal(weights, 0)
    given = {"dense": weights, "sparse": sparse.csr_array(weights), "factored": factors}[form]
    return Network(given, biases, units, clamped, form == "factored"), weights, biases


@settings(max_examples=60)
@given(
    st.sampled_from(FORMS),
    st.sampled_from(["spin", "binary"]),
    st.integers(1, 30),
    st.integers(0, 999),
)
def test_asynchronous_energy_never_rises(form, units, size, seed):
    network, weights, biases = made(form, units, size, seed, {0: 1})
    machine = Machine(network, seed=seed)
    for _ in range(100):
        before, energy = machine.state, machine.energy()
        machine.step(1)
        s = machine.state.astype(float)
        assert machine.energy() == pytest.approx(-s @ weights @ s / 2 - biases @ s)
        assert (s == before).all() or machine.energy() < energy - 1e-6
        assert s[0] == 1 and set(s) <= {network.low, 1}


@pytest.mark.parametrize("rule", ["heat-bath", "metropolis"])
@pytest.mark.parametrize(
    ("form", "units"), [("dense", "spin"), ("sparse", "binary"), ("factored", "spin")]
)
def test_the_machine_samples_the_gibbs_distribution(form, units, rule):
    network, weights, biases = made(form, units, 6, 5, {2: 1})
    states = np.array([s for s in itertools.product([network.low, 1], repeat=6) if s[2] == 1])
    energies = -((states @ weights) * states).sum(axis=1) / 2 - states @ biases
    temperature = np.ptp(energies) / 5
    machine = Machine(network, None, temperature, rule=rule, seed=1)
    counts = dict.fromkeys(map(tuple, states), 0)
    for _ in range(8000):
        machine.run(15)
        counts[tuple(machine.state)] += 1
    right, wrong = (
        stats.chisquare([*counts.values()], 8000 * special.softmax(-energies / t)).pvalue
        for t in (temperature, 1.2 * temperature)
    )
    assert right > 1e-3 and wrong < 1e-6


@pytest.mark.parametrize("form", FORMS)
def test_synchronous_units_all_see_the_old_state(form):
    network, weights, biases = made(form, "spin", 25, 2)
    machine = Machine(network, dynamics="synchronous", seed=1)
    for _ in range(4):
        old = machine.state
        fields = (weights @ old + biases).round(9)
        machine.run(1)
        assert (machine.state == np.where(fields == 0, old, np.sign(fields))).all()


def test_hybrid_blocks_see_each_other_once_a_sweep():
    pair = np.array([[0, 1], [1, 0]])
    inside, between = (
        Machine(
            Network(weights),
            [1, 1, -1, -1] if k else [1, -1, 1, -1],
            dynamics="hybrid",
            blocks=2,
            seed=1,
        )
        for k, weights in enumerate([np.kron(np.eye(2), pair), np.kron(pair, np.ones((2, 2)))])
    )
    inside.run(30)
    assert inside.is_fixed()
    between.run(1)  # each block is drawn to the other's old sign, so both have moved
    assert between.state[:2].min() == -1 and between.state[2:].max() == 1


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (([[0, 1], [2, 0]],), r"symmetric, but w\[0, 1\] is 1"),
        (([[1, 0], [0, 0]],), "diagonal"),
        (([[0, np.nan], [np.nan, 0]],), "finite"),
        ((np.zeros((2, 3)),), "square"),
        ((np.zeros((2, 2)), [1, 2, 3]), "biases"),
        ((np.zeros((2, 2)), 0, "binary", {0: -1}), "0 or 1"),
        ((np.zeros((2, 2)), 0, "spin", {2: 1}), "clamped"),
    ],
)
def test_meaningless_networks_are_refused(arguments, words):
    with pytest.raises(InputError, match=words):
        Network(*arguments)


def test_the_rules_give_their_weights():
    patterns = np.random.default_rng(1).choice([-1, 1], (5, 40))
    hebb, projection = patterns.T @ patterns / 40, np.linalg.pinv(patterns) @ patterns
    for rule, weights in (("hebb", hebb), ("projection", projection)):
        found = Memory(patterns, rule=rule).network.fields(np.eye(40))
        assert found == pytest.approx(weights - np.diag(np.diag(weights)))


def test_wirings():
    patterns = np.ones((1, 12, 15))
    local, unmoved, world = (
        Memory(patterns, None, "hebb", wiring, 2, part).network.weights.toarray()
        for wiring, part in (("local", 0.5), ("small-world", 0), ("small-world", 0.4))
    )
    y, x = np.indices((12, 15)).reshape(2, -1)
    dy, dx = np.abs(y[:, None] - y), np.abs(x[:, None] - x)
    near = np.isin(np.minimum(dy, 12 - dy) ** 2 + np.minimum(dx, 15 - dx) ** 2, range(1, 5))
    assert local == pytest.approx(near / 12) and (local == unmoved).all()
    assert (world[~near] > 0).sum() / near.sum() == pytest.approx(0.4 * (1 - 13 / 180), abs=0.05)


def test_each_ending_is_named():
    letters, names = load_memories()
    memory = Memory(letters, names)
    for k in range(26):
        end = recall(memory, damage(letters[k], 0.05, seed=k))
        assert (end.outcome, end.nearest, end.distances[k]) == ("stored", k, 0)
    assert (
        recall(memory, -damage(letters[4], mask="none", noise=0.1)).verdict
        == "It ends in the negative of E."
    )
    random = np.random.default_rng(1).choice([-1, 1], (3, 400))
    hebb = Memory(random, rule="hebb")
    assert recall(hebb, np.sign(random.sum(axis=0))).outcome == "spurious"
    assert recall(hebb, random[0], temperature=0.4).outcome == "stored"
    assert recall(Memory(letters, rule="hebb"), letters[1], temperature=0.01).outcome == "spurious"
    assert recall(hebb, random[0], temperature=3).outcome == "unsettled"
    assert (
        recall(Memory([[1, 1]], rule="hebb"), [1, -1], dynamics="synchronous").outcome
        == "two-cycle"
    )
    watched = list(recalling(hebb, damage(random[1], 0.3), views=7))
    assert (np.diff([one.energy for one in watched]) <= 0).all() and len(watched) > 7
    assert watched[-1].sweeps == recall(hebb, damage(random[1], 0.3)).sweeps


def test_damage():
    pattern = np.ones((10, 20), np.int8)
    assert (damage(pattern, 0.15) == -1).sum() == 30
    masked = damage(pattern, mask="left")
    assert (masked[:, 10:] == 1).all() and abs(masked[:, :10].mean()) < 0.3


def test_recall_collapses_near_the_known_load():
    full = capacity(2000, [0.13, 0.17], ["full"], trials=16).wirings["full"]
    assert full.patterns.tolist() == [260, 340]
    assert full.recalled.value[0] >= 0.9 and full.recalled.value[1] <= 0.3


def test_a_large_memory_needs_no_square_matrix():
    patterns = np.random.default_rng(1).choice(np.int8([-1, 1]), (100, 10_000))
    recall(Memory(patterns[:2, :9], rule="hebb"), patterns[0, :9] * [-1, *[1] * 8])
    tracemalloc.start()
    end = recall(Memory(patterns, rule="hebb"), damage(patterns[7], 0.25))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert (end.outcome, end.nearest) == ("stored", 7) and peak < 40e6


def test_photographs_are_reduced_and_split(here):
    ramp = np.linspace(0, 255, 300)[None].repeat(200, 0).astype(np.uint8)
    Image.fromarray(ramp).save("dusk.jpg")
    Image.fromarray(ramp.T).convert("RGBA").save("dawn.png")
    patterns, names = load_memories(["dusk.jpg", "dawn.png"])
    assert names == ["dusk", "dawn"] and patterns.shape == (2, 43, 64)
    assert (
        (patterns[0, :, :30] == 1).all()
        and (patterns[0, :, 34:] == -1).all()
        and (patterns[1, :20] == 1).all()
    )


def test_thin_lines_and_white_ink_survive(here):
    pen, icon = np.full((600, 800), 255, np.uint8), np.full((90, 90, 4), 255, np.uint8)
    pen[300:303], icon[:, 31:, 3] = 0, 0
    Image.fromarray(pen).save("pen.png")
    Image.fromarray(icon).save("icon.png")
    Image.fromarray(np.kron(np.eye(3), np.full((20, 20), 255)).astype(np.uint8)).save("blocks.png")
    _, line, bar = load_memories(["blocks.png", "pen.png", "icon.png"])[0]
    assert (
        (line[32] == 1).all()
        and (line == 1).mean() < 0.05
        and (bar[:, :20] == 1).all()
        and (bar[:, 24:] == -1).all()
    )
