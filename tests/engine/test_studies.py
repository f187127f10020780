import itertools
import math
from threading import Event

import numpy as np
import pytest
from scipy import signal, special

import reference
from hopscape.engine import (
    Cancelled,
    GroundStates,
    InputError,
    MeanField,
    Model,
    balance,
    droplet,
    equilibrium_point,
    field_diagram,
    flat_wall,
    free_energies,
    hysteresis,
    ising_model,
    load_patterns,
    point_path,
    scan,
)
from hopscape.engine.statistics import over_time
from hopscape.engine.study import onsager

ISING = ising_model()


def test_errors_allow_for_autocorrelation():
    noise = np.random.default_rng(1).normal(size=(300, 4000))
    means, errors = np.transpose([over_time(row) for row in signal.lfilter([1], [1, -0.9], noise)])
    assert errors.mean() == pytest.approx(means.std(), rel=0.12)


def test_mean_field_has_the_known_points(classic):
    ground = GroundStates(classic)
    assert MeanField(classic, 0.5).coexistence().alpha == pytest.approx(
        [0.1058, 0.2541, 0.3271, 0.3129], abs=6e-5
    )
    gaps = [
        np.abs(MeanField(classic, beta).coexistence().alpha - ground.coexistence().alpha).max()
        for beta in (0.25, 0.5, 1, math.inf)
    ]
    assert gaps == sorted(gaps, reverse=True) and gaps[0] < 0.003 and gaps[-1] < 1e-9
    assert "P1 and P2 have merged" in MeanField(classic, 0.22).coexistence().note
    assert "melted" in MeanField(classic, 0).coexistence().note
    assert "locally stable" in MeanField(load_patterns("mixed"), 1).coexistence().note
    alphas = np.random.default_rng(1).dirichlet(np.ones(4), 500)
    assert (MeanField(classic, 5).phase_at(alphas) == ground.phase_at(alphas)).all()
    assert MeanField(classic, 5).volumes() == pytest.approx(ground.volumes(), abs=0.005)


def test_mean_field_of_ising_is_curie_weiss():
    phases = MeanField([[[1]]], 0.4, radius=1, field=0.1).phases_at([1])
    m = phases.magnetisations.item()
    assert m == pytest.approx(math.tanh(0.4 * (4 * m + 0.1))) and m > 0.5
    assert phases.free_energies[0] == pytest.approx(
        2 * m * m - math.log(2 * math.cosh(0.4 * (4 * m + 0.1))) / 0.4
    )


def test_free_energies_match_enumeration():
    cells = np.array([[[1, 1], [1, -1]], [[1, -1], [1, 1]]])
    model, beta = Model(cells, [0.55, 0.45], radius=2, field=0.1), 0.35
    found = free_energies(model, beta, (4, 4), sweeps=20_000, framed=True)
    states = np.array(list(itertools.product([-1, 1], repeat=16)))
    for k, cell in enumerate(cells):
        couplings, frame = reference.matrices(cells, model.alpha, 2, (4, 4), cell)
        energies = reference.energies(states, couplings, frame + 0.1)
        exact = -special.logsumexp(-beta * energies) / beta / 16
        assert (
            abs(found.values[k] - exact) < 3.5 * found.errors[k] < abs(energies.min() / 16 - exact)
        )


def test_the_free_energy_is_onsagers_while_the_phase_survives():
    found = free_energies(ISING, 0.5, 100, sweeps=1000)
    assert abs(found.values[0] - reference.onsager_free_energy(0.5)) < 3.5 * found.errors[0] < 1e-3
    hot = free_energies(ISING, 0.3, 20, sweeps=200)
    assert np.isnan(hot.values[0]) and hot.note == "P1 cannot survive"
    assert all(free_energies(ISING, 0.42, seed=seed).note for seed in (1, 2))
    assert "locally stable" in free_energies(Model(load_patterns("mixed")), 1).notes[0]


def test_integration_and_mean_field_see_the_same_shift(classic):
    point = equilibrium_point(Model(classic), 0.5, sweeps=300)
    shift = point.alpha - GroundStates(classic).coexistence().alpha
    assert point.coexists and shift[2] > 10 * point.error[2]
    assert point.alpha == pytest.approx(MeanField(classic, 0.5).coexistence().alpha, abs=1e-4)


def test_each_method_ends_where_it_stops_being_valid():
    model = Model(
        [[[1, 1, 1], [1, 1, -1], [1, -1, -1]], [[1, -1, 1], [-1, 1, -1], [1, -1, 1]]], radius=3
    )
    path = point_path(model, [0.01, 0.02, 2], size=24, sweeps=10)
    assert [one.coexists for one in path.methods["integration"].values()] == [True, False]
    *valid, last = path.methods["mean field"].values()
    assert all(one.coexists for one in valid) and last.note
    assert balance(model, math.inf)[0] == pytest.approx(path.ground.alpha)
    with pytest.raises(InputError, match="melted"):
        balance(model, 0.01)


def test_ising_scans_match_the_exact_curves():
    betas = np.array([0.2, 0.3, 0.55, 0.7])
    found = scan(ISING, betas, size=32, sweeps=8000)
    energy = np.array([reference.onsager_energy(beta) for beta in betas])
    magnetisation = np.r_[0, 0, (1 - np.sinh(2 * betas[2:]) ** -4) ** 0.125]
    for (value, error), exact in (
        (found.energy, energy),
        (found.magnetisation, magnetisation),
        (found.heat_capacity, onsager.heat_capacity(betas)),
    ):
        assert (np.abs(value - exact) < 3 * error).all() and error.max() < 0.03
    assert found.settled.all() and not scan(ISING, [0.435], 64, 100).settled[0]
    assert onsager.energy(betas) == pytest.approx(energy, abs=1e-6)
    assert onsager.magnetisation(betas) == pytest.approx(magnetisation)
    # The high-temperature series of the susceptibility, in v = tanh β.
    series = 0.2 * np.polyval([1972, 740, 276, 100, 36, 12, 4, 1], math.tanh(0.2))
    assert abs(found.susceptibility.value[0] - series) < 3 * found.susceptibility.error[0]


def test_the_boundary_decides_only_when_cold_and_in_no_field():
    found = field_diagram([-0.6, 0, 0.6], [0.2, 0.6], size=24, sweeps=2000)
    assert (found.plus - found.minus > 1).tolist() == [[False] * 3, [False, True, False]]
    assert np.sign(found.minus[:, [0, 2]]).tolist() == [[-1, 1]] * 2


def test_droplets_are_told_apart(classic):
    small = {"diameter": 50, "seeds": 6}
    cold = droplet(ISING, math.inf, **small)
    # At T = 0 each of the four corners that a closed contour has in excess loses a site a sweep.
    assert cold.regime == "curvature" and abs(cold.rate.value - 4) < 3 * cold.rate.error < 0.8
    assert (
        droplet(Model(classic, [0.7, 0.1, 0.1, 0.1]), 0.2, ("P1", "P3"), **small).regime
        == "absorption"
    )
    assert droplet(ising_model(-0.2), 0.6, **small).regime == "driven"
    assert droplet(ising_model(0.3), 1, diameter=30).regime == "driven"
    assert droplet(ISING, 1, sweeps=10).regime == "undecided"
    tied = Model(classic, GroundStates(classic).coexistence().alpha)
    assert droplet(tied, 1, ("P1", "P3"), seeds=3).regime == "curvature"
    assert droplet(ISING, 0.2, sweeps=50, **small).regime == "melting"
    # A weak field into the droplet holds its corners, and cannot advance its flat sides.
    assert (
        droplet(Model([[[1]]], radius=2, field=-0.5), math.inf, sweeps=500, **small).regime
        == "pinned"
    )


def test_a_flat_wall_stands_still_at_coexistence(classic):
    small = {"size": (30, 100), "sweeps": 200}
    wall = flat_wall(ISING, 0.6, between=(-0.15, 0.2), **small)
    assert (
        abs(wall.zero) < 3 * wall.zero_error < 0.03
        and wall.speed.value[0] < 0 < wall.speed.value[-1]
    )
    pair = flat_wall(Model(classic, [0, 0, 0.7, 0.3]), 0.15, ("P3", "P4"), **small)
    assert pair.ground == pytest.approx(0.5) and pair.zero == pytest.approx(0.5, abs=0.005)
    for seed in (2, 3):
        cold = flat_wall(Model(classic, [0.5, 0, 0.5, 0]), 1, seed=seed, seeds=3)
        assert cold.pinned[0] < 0.5 < cold.pinned[1]
    frozen = flat_wall(ISING, 20, between=(-4, 4), **small)
    assert frozen.pinned[0] <= -1 and frozen.pinned[1] >= 1 and abs(frozen.zero) < 0.5
    assert "does not turn round" in flat_wall(ISING, 0.6, between=(0.1, 0.2), **small).note


def test_a_loop_lags_and_narrows_when_slower(classic):
    fast, slow = (hysteresis(ISING, 0.55, size=30, sweeps=sweeps) for sweeps in (100, 3000))
    assert fast.switches.value[0] < slow.switches.value[0] < 0 < slow.switches.value[1]
    assert 0 < slow.area.value < 0.7 * fast.area.value
    out, back = hysteresis(Model(classic), 0.1, ("P3", "P4"), size=30, sweeps=200).switches.value
    assert back < 0.45 and out > 0.55


def test_studies_ignore_the_workers_and_can_be_cancelled():
    one, two = (hysteresis(ISING, 0.5, size=10, sweeps=50, workers=n).out.value for n in (1, 2))
    assert (one == two).all()
    cancel = Event()
    with pytest.raises(Cancelled):
        scan(ISING, sweeps=1e8, progress=lambda *_: cancel.set(), cancel=cancel)
