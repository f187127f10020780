import itertools

import numpy as np
import pytest

import reference
from hopscape.engine import GroundStates, Model, Simulation, load_patterns, random_patterns


def test_classic_has_its_exact_values(classic):
    theory = GroundStates(classic)
    assert np.diag(theory.matrix) == pytest.approx(48)
    assert theory.matrix[np.triu_indices(4, 1)] == pytest.approx([27.2, 0, 11.2, 1.6, -0.32, -1.92])
    point = theory.coexistence()
    assert point.alpha == pytest.approx([0.10591, 0.25411, 0.32699, 0.31300], abs=5e-6)
    assert 100 * theory.volumes() == pytest.approx([33.80, 24.93, 20.14, 21.13], abs=5e-3)
    assert point.coexists and not len(theory.mixtures)


def test_a_mixture_undercuts_the_mixed_set():
    theory = GroundStates(patterns := load_patterns("mixed"))
    point = theory.coexistence()
    cell, energy = theory.lowest_at(point.alpha)
    assert (energy, theory.scores_at(point.alpha).min()) == pytest.approx(
        (-13.16, -11.21), abs=5e-3
    )
    assert not point.coexists and not theory.locally_stable(point.alpha).any()
    assert theory.outcome_at([point.alpha, [1, 0, 0, 0]]) == ["mixture", "recalled"]
    tiled = Simulation(Model(patterns, point.alpha), (10, 10), 1, "periodic", np.tile(cell, (2, 2)))
    assert tiled.energy() / 100 == pytest.approx(energy)


@pytest.mark.parametrize(("seed", "field"), [(0, 0), (1, 0), (2, 1.5)])
def test_the_search_finds_what_enumeration_finds(seed, field):
    patterns = random_patterns(5, (3, 4), 0.3, seed)
    theory = GroundStates(patterns, radius=2, field=field)
    cells = np.array(list(itertools.product([-1, 1], repeat=12))).reshape(-1, 3, 4)
    states = np.tile(cells, (1, 2, 2)).reshape(len(cells), -1).astype(float)
    marked, true = [], []
    for alpha in np.random.default_rng(seed).dirichlet(np.full(5, 4), 30):
        couplings, bias = reference.matrices(patterns, alpha, 2, (6, 8), "periodic")
        lowest = reference.energies(states, couplings, bias + field).min() / 48
        assert theory.lowest_at(alpha)[1] == pytest.approx(lowest, abs=0.02)
        marked.append(theory.outcome_at(alpha) == ["mixture"])
        true.append(lowest < theory.scores_at(alpha).min() - 1e-9)
    assert any(true) and np.mean(np.equal(marked, true)) > 0.95


@pytest.mark.parametrize("count", [2, 3, 5, 8])
def test_volumes_match_counting(count):
    theory = GroundStates(random_patterns(count, (4, 5), 0.4, seed=count), field=1)
    winners = theory.scores_at(np.random.default_rng(0).dirichlet(np.ones(count), 10**5)).argmin(1)
    assert theory.volumes() == pytest.approx(np.bincount(winners, minlength=count) / 1e5, abs=0.007)


def test_a_missing_point_is_explained(classic):
    for theory, words in [
        (GroundStates([classic[0], classic[2], -classic[0]]), "P1 and P3 are equal up to sign"),
        (GroundStates([classic[0]]), "one pattern"),
        (GroundStates([np.ones((5, 5)), classic[2]], field=100), "outside the simplex"),
    ]:
        assert theory.coexistence().alpha is None and words in theory.coexistence().note
        assert theory.volumes().sum() == pytest.approx(1)
