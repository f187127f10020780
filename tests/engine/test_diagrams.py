from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from hopscape.engine import (
    Cut,
    GroundStates,
    InputError,
    Model,
    Run,
    Section,
    Simulation,
    Stability,
    load_patterns,
    random_patterns,
    refine,
    sweep,
    sweep_series,
)
from hopscape.engine.diagram.equal_scores import by_root_finding, by_shrinking_cube
from hopscape.engine.diagram.sections import Flat


def fresh_labels(patterns, alphas):
    def label(number):
        model, boundary = Model(patterns, alphas[number]), f"P{number % len(patterns) + 1}"
        sim = Simulation(model, boundary=boundary, seed=10_000 + number)
        sim.run(3e6)
        return sim.shares().argmax()

    with ThreadPoolExecutor(2) as pool:
        return np.array(list(pool.map(label, range(len(alphas)))))


def test_classic_agrees_with_the_thesis(classic, default_diagram):
    assert 100 * default_diagram.volumes() == pytest.approx([33.11, 24.84, 20.80, 21.26], abs=1.5)
    assert default_diagram.volumes().sum() == pytest.approx(1)
    assert (
        default_diagram.volume_errors() > 0
    ).all() and default_diagram.volume_errors().max() < 0.005
    point = default_diagram.coexistence()
    assert point.alpha == pytest.approx(GroundStates(classic).coexistence().alpha, abs=0.02)
    assert point.coexists and point.error.max() < 0.003
    assert default_diagram.coexistence("cube").alpha == pytest.approx(point.alpha, abs=0.03)
    assert default_diagram.outcome_at([point.alpha, [0, 0, 1, 0]]) == ["mosaic", "recalled"]
    steps = [sample.steps for sample in default_diagram.samples]
    assert min(steps) == 250_000 and max(steps) == 3_000_000


def test_mixed_follows_simulation_and_not_the_formula():
    patterns = load_patterns("mixed")
    diagram, theory = sweep(patterns), GroundStates(patterns)
    alphas = np.random.default_rng(1).dirichlet(np.ones(4), 600)
    truth = fresh_labels(patterns, alphas)
    # 1.5 % of 600 is 9; 15 is two standard deviations more.
    assert (diagram.phase_at(alphas) != truth).sum() <= 15
    assert (theory.phase_at(alphas) != truth).sum() >= 40
    assert len(diagram.samples) == 1600
    centre = theory.coexistence().alpha
    assert diagram.outcome_at(centre) == ["mixture"] and not diagram.coexistence().coexists
    assert abs((diagram.cell_at(centre) * patterns.cells).sum(axis=(1, 2))).max() < 25


def test_shares_are_not_fooled_by_a_pattern_between_the_others():
    patterns = load_patterns("between")
    diagram = sweep(patterns)
    exact = GroundStates(patterns).coexistence().alpha
    assert diagram.coexistence().alpha == pytest.approx(exact, abs=0.02)
    by_distance = diagram.using(label="distances").coexistence().alpha
    assert by_distance is None or by_distance[0] < exact[0] - 0.03


def test_a_hot_lattice_is_disorder_and_no_coexistence(classic):
    diagram = sweep(classic, beta=0.035, size=(60, 60), samples=200)
    point = diagram.coexistence()
    assert point.kind == "equal-score" and "survives" in point.note
    assert diagram.outcome_at([point.alpha, [0, 0, 0, 1]]) == ["disorder", "recalled"]


def test_no_point_is_made_up(classic):
    small = {"size": (40, 40), "samples": 120}
    twins = sweep([classic[0], classic[2], -classic[0]], **small)
    absent = sweep([np.ones((5, 5)), classic[2]], field=200, **small)
    for diagram, words in ((twins, "equal up to sign"), (absent, "no sample was won by P2")):
        for method in ("root", "cube"):
            point = diagram.coexistence(method)
            assert point.alpha is None and point.error is None and words in point.note
    assert twins.volumes()[2] == 0 and twins.outcome_at([0.5, 0, 0.5]) == ["recalled"]
    assert "disordered everywhere" in sweep(classic, beta=0, **small).coexistence().note


@pytest.mark.parametrize("seed", range(1, 5))
def test_two_phases_always_meet_at_their_wall(seed):
    diagram = sweep(random_patterns(2, (3, 4), 0.2, seed=1), size=(60, 60), seed=seed)
    point = diagram.coexistence()
    assert point.alpha[1] == pytest.approx(diagram.volumes()[0], abs=3 * point.error[0] + 0.002)


@pytest.mark.parametrize("count", [2, 3, 5])
def test_root_finding_covers_a_known_root(count):
    generator, misses = np.random.default_rng(count), []
    for _ in range(40):
        root = generator.dirichlet(np.full(count, 20))
        alphas = generator.dirichlet(40 * root, 640)
        odds = np.exp(25 * (alphas - root) + generator.normal(0, 0.2, alphas.shape))
        point = by_root_finding(
            alphas, odds / odds.sum(axis=1, keepdims=True), tuple("ABCDE")[:count]
        )
        misses += list((point.alpha - root) / point.error)
    assert 0.7 < np.std(misses) < 1.35


def test_a_root_outside_the_simplex_is_not_reported():
    alphas = np.random.default_rng(0).dirichlet(np.ones(3), 600)
    # B lies between A and C everywhere; the three would meet at a negative weight of B.
    scores = 30 * (alphas - [0.6, -0.2, 0.6]) @ np.array([[2, 0, -2], [0, 1, 0], [-2, 0, 2]])
    assert len(set(scores.argmax(axis=1))) == 3
    shares = np.exp(scores) / np.exp(scores).sum(axis=1, keepdims=True)
    assert by_root_finding(alphas, shares, ("A", "B", "C")).alpha is None
    assert by_shrinking_cube(alphas, scores.argmax(axis=1), 3, seed=1).alpha is None


def test_the_thesis_protocol(classic):
    diagram = sweep(classic, size=(40, 40), protocol="thesis", samples=600, steps=30_000)
    assert (diagram.label, diagram.fill) == ("distances", "majority")
    assert {sample.steps for sample in diagram.samples} == {30_000}
    assert diagram.alphas.var(axis=0) == pytest.approx(3 / 80, rel=0.25)  # as if uniform
    assert diagram.labels.tolist() == [sample.distances.argmin() for sample in diagram.samples]
    assert (diagram.phase_at(diagram.alphas) == diagram.labels).mean() > 0.98
    other = diagram.using("shares", "scores")
    assert other.samples == diagram.samples
    assert other.volumes() == pytest.approx(diagram.volumes(), abs=0.05)


def test_a_sample_replays_exactly(small_diagram):
    sample = small_diagram.samples[200]
    run = Run(experiment := small_diagram.replay(sample))
    run.run(experiment.steps)
    assert (run.frame().distances() == sample.distances).all()


def test_refining_a_cut_puts_samples_on_it(small_diagram):
    corners = Flat(Section.of(4), Cut.of_corners([0, 1], 0.4)).vertices
    refined = refine(small_diagram, 40, corners)
    assert (refined.alphas[:240] == small_diagram.alphas).all()
    assert refined.alphas[240:, :2].sum(axis=1) == pytest.approx(np.full(40, 0.4))


def test_stability_puts_each_pattern_on_the_boundary(classic):
    result = Stability(classic, [0.1, 0.1, 0.7, 0.1], size=(60, 60))
    assert result.stable == [False, False, True, False]
    assert [run.boundary for run in result.runs] == list(classic.names)


def test_a_series_is_its_members(classic):
    options = {"size": (30, 30), "samples": 60}
    series = sweep_series(classic, [1, 0.1], [options.pop("size")], **options)
    assert series.values == [0.1, 1]
    assert (series.trends().volumes[1] == sweep(classic, size=(30, 30), **options).volumes()).all()
    with pytest.raises(InputError, match="not both"):
        sweep_series(classic, [1, 2], [20, 30])


@pytest.mark.parametrize("count", [2, 3, 6])
def test_other_numbers_of_patterns(count):
    diagram = sweep(random_patterns(count, (6, 6), 0, seed=1), size=(48, 48), samples=80 * count)
    assert diagram.phase_at(np.eye(count)).tolist() == list(range(count))
    assert diagram.volumes() == pytest.approx(np.full(count, 1 / count), abs=0.04)
