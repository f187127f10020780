import itertools

import numpy as np
import pytest
from scipy import special, stats

import reference
from hopscape.engine import (
    ExactSampler,
    Experiment,
    GroundStates,
    Model,
    Run,
    Simulation,
    Unfinished,
    ising_model,
)

CELLS = [[[1, 1], [1, -1], [-1, 1]], [[1, -1], [-1, -1], [1, 1]], [[1, 1], [-1, 1], [-1, -1]]]
MIXED = Model(CELLS, [0.4, 0.35, 0.25], 2, 0.3)


@pytest.mark.parametrize(
    ("model", "size", "boundary", "beta", "method"),
    [
        (ising_model(), (3, 3), "periodic", 0.3, "monotone coupling"),
        (ising_model(-0.5), (2, 4), "P1", 0.5, "monotone coupling"),
        (MIXED.replace(alpha=[0, 1, 0]), (2, 4), "free", 0.2, "monotone coupling"),
        (MIXED, (3, 3), "free", 0.3, "bounding chain"),
        (MIXED, (2, 4), "P2", 0.3, "bounding chain"),
    ],
)
def test_samples_follow_the_gibbs_distribution(model, size, boundary, beta, method):
    cells, count = np.asarray(model.patterns), np.prod(size)
    edge = cells[int(boundary[1]) - 1] if boundary[0] == "P" else boundary
    couplings, frame = reference.matrices(cells, model.alpha, model.radius, size, edge)
    states = np.array(list(itertools.product([-1, 1], repeat=count)))
    energies = reference.energies(states, couplings, frame + model.field)
    sampler, seen = ExactSampler(model, size, beta, boundary), []
    for sampler.seed in range(3000):
        *_, last = sampler.melt()
        seen.append(last.spins.ravel())
    counts = np.bincount((np.array(seen) > 0) @ 2 ** np.arange(count)[::-1], minlength=len(states))

    def p_value(beta):
        order = np.argsort(energies)
        expected = special.softmax(-beta * energies)[order] * len(seen)
        bins = np.unique(np.cumsum(expected) // 150, return_inverse=True)[1]
        return stats.chisquare(np.bincount(bins, counts[order]), np.bincount(bins, expected)).pvalue

    assert sampler.method == method and np.abs(seen).all()
    assert p_value(beta) > 1e-3 and p_value(1.25 * beta) < 1e-5


def test_the_sample_does_not_depend_on_how_it_is_watched():
    ends = [list(ExactSampler(MIXED, (12, 9), 0.1, seed=4).melt(views)) for views in (1, 7)]
    assert len(ends[0]) < len(ends[1]) and (ends[0][-1].spins == ends[1][-1].spins).all()
    for one in ends[0]:  # what an earlier attempt had decided at time 0 stands
        assert one.left or (one.spins * ends[0][-1].spins >= 0).all()


def test_the_thesis_lattice_and_a_nearly_critical_one_are_within_reach(classic):
    model = Model(classic, GroundStates(classic).coexistence().alpha)
    sampler = ExactSampler(model, (250, 250), 0.04, seed=1)
    exact = Simulation(model, beta=0.04, start="exact", seed=1)
    assert not sampler.warning and sampler.known
    before = exact.energy()
    exact.run(3e6)
    assert before == pytest.approx(exact.energy(), rel=0.05)
    ising = Simulation(ising_model(), beta=0.42, boundary="periodic", start="exact", seed=1)
    assert ising.energy() / 250**2 == pytest.approx(reference.onsager_energy(0.42), abs=0.03)


def test_at_the_limit_there_is_no_sample(classic):
    sampler = ExactSampler(Model(classic), (30, 30), 0.2, limit=100)
    assert "too high" in sampler.warning
    with pytest.raises(Unfinished, match="did not finish within its limit of 100"):
        sampler.sample()
    assert not sampler.known
    assert "ordered" in ExactSampler(ising_model(), 50, 0.6, "periodic").warning


def test_an_experiment_can_start_from_one():
    experiment = Experiment(size=20, beta=0.02, background="exact", seed=3)
    sample = ExactSampler(experiment.model(experiment.initial), 20, 0.02, seed=3).sample()
    assert (Run(experiment).frame().spins == sample).all()
