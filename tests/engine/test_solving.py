import itertools

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from hopscape.engine import (
    Colouring,
    Cooling,
    InputError,
    MaxCut,
    Network,
    Schedule,
    Timetable,
    Tour,
    compare_searches,
    load_problem,
    searching,
    solve,
)
from hopscape.engine.network.walkers import METHODS, MOVES

EXAMPLES = ["cities", "map", "school", "cut"]
LESSONS = [("a", "x", 2), ("a", "y", 1), ("b", "x", 1), ("b", "y", 2), ("c", "y", 1)]


def excess(sums, wanted=1):
    return np.square(sums - wanted).sum()


def pairs_in(counts):
    return (counts * (counts - 1)).sum() / 2


@settings(max_examples=25)
@given(st.integers(0, 9999), st.integers(3, 6))
def test_each_encoding_gives_its_energy_on_random_states(seed, n):
    dice = np.random.default_rng(seed)
    edges = [pair for pair in itertools.combinations(range(n), 2) if dice.random() < 0.6] or [
        (0, 1)
    ]
    weights = dice.normal(size=len(edges))
    graph = Colouring(n, edges, 3)
    cut = MaxCut(n, edges, weights)
    tour = Tour.through(dice.random((n, 2)))
    school = Timetable(LESSONS, n)

    def energy(problem, state):
        network, constant = problem.encoding
        return pytest.approx(network.energy(state.ravel()) + constant)

    s = dice.integers(0, 2, (n, 3))
    assert graph.penalty * excess(s.sum(1)) + sum(s[u] @ s[v] for u, v in edges) == energy(graph, s)
    s = dice.choice([-1, 1], n)
    assert -sum(w for (u, v), w in zip(edges, weights, strict=True) if s[u] != s[v]) == energy(
        cut, s
    )
    s = dice.integers(0, 2, (n, n))
    length = sum(s[day - 1] @ tour.distances @ s[day] for day in range(n))
    assert tour.penalty * (excess(s.sum(0)) + excess(s.sum(1))) + length == energy(tour, s)
    s = dice.integers(0, 2, (5, n))
    clashes = sum(pairs_in(s[rows].sum(0)) for rows in ([0, 1], [2, 3], [0, 2], [1, 3, 4]))
    wrong = excess(s.sum(1), np.array([2, 1, 1, 2, 1]))
    assert school.penalty * (wrong + clashes) + excess(s.sum(0), 7 / n) == energy(school, s)


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("name", EXAMPLES)
def test_moves_follow_the_energy_of_the_units(name, method):
    problem = load_problem(name, colours=3 if name == "map" else None)
    network, constant = problem.encoding
    glimpses = list(searching(problem, method, work=20_000))
    assert len(glimpses) > 2 and len({round(now.energy, 6) for now in glimpses}) > 1
    for now in glimpses:
        state = problem.units(now.plan).ravel()[: network.size]
        assert network.energy(state) + constant == pytest.approx(now.energy)
        assert now.lowest <= now.energy + 1e-6


@pytest.mark.parametrize("method", ["anneal", "tabu", "multistart", "p-star", "hopfield-tank"])
def test_a_small_tour_is_the_shortest(method):
    tour = Tour.through(np.random.default_rng(3).random((8, 2)))
    orders = np.c_[np.zeros(5040, int), list(itertools.permutations(range(1, 8)))]
    answer = solve(tour, method)
    assert answer.valid and sorted(answer.solution) == list(range(1, 9)) and answer.solution[0] == 1
    assert answer.cost == pytest.approx(tour.distances[orders, np.roll(orders, 1, 1)].sum(1).min())


def test_any_weight_matrix_reaches_its_ground_state():
    weights = np.triu(np.random.default_rng(1).normal(size=(14, 14)), 1)
    weights += weights.T
    states = np.array(list(itertools.product([-1, 1], repeat=14)))
    energies = -((states @ weights) * states).sum(1) / 2
    for scale in (1, 1e-12, 1e12):
        assert solve(weights * scale).cost == pytest.approx(energies.min() * scale)
    lopsided = 2 * np.triu(weights) + np.eye(14)
    assert solve(lopsided).cost == pytest.approx(energies.min() - 7)
    held = solve(Network(weights, 0.5, clamped={0: -1, 1: -1}))
    assert held.cost == pytest.approx((energies - 0.5 * states.sum(1))[: 2**12].min())
    assert solve(np.zeros((3, 3))).cost == 0 and solve(
        Network([[0]], 1, clamped={0: -1})
    ).solution == [-1]


def test_level_ground_is_crossed():
    ring = [(k, (k + 1) % 100) for k in range(100)]
    for seed in range(3):
        assert solve(Colouring(100, ring, 2), seed=seed).valid
        assert solve(MaxCut(100, ring), seed=seed).cost == 100
    assert solve(Colouring(100, ring), "walk", work=100).valid  # the greedy colouring


def test_a_lattice_of_cities_is_toured_along_its_lines():
    assert solve(Tour.through(np.indices((10, 10)).reshape(2, -1).T)).cost == 100


@pytest.mark.parametrize("moves", MOVES)
def test_queens_need_their_known_colours(moves):
    side, least = (6, 7) if moves == "keeping" else (5, 5)
    squares = list(itertools.product(range(side), repeat=2))
    edges = [
        (i, j)
        for (i, (a, b)), (j, (c, d)) in itertools.combinations(enumerate(squares), 2)
        if 0 in (a - c, b - d, abs(a - c) - abs(b - d))
    ]
    answer = solve(Colouring(side**2, edges), moves=moves, work=5e6)
    assert answer.valid and len(set(answer.solution)) == answer.problem.colours == least
    assert all(answer.solution[i] != answer.solution[j] for i, j in edges)
    short = solve(Colouring(side**2, edges, least - 1), moves=moves, work=1e5)
    assert not short.valid and "vert" in short.broken[0]


def test_a_school_with_no_spare_hour_is_timetabled():
    dice = np.random.default_rng(1)
    lessons = [(f"t{t}", f"c{c}", 1) for _ in range(25) for c, t in enumerate(dice.permutation(12))]
    found = solve(Timetable(lessons)).solution
    assert sorted((one["teacher"], one["class"], 1) for one in found) == sorted(lessons)
    for who in ("teacher", "class"):
        assert len({(one["hour"], one[who]) for one in found}) == 300
    assert solve(Timetable(LESSONS), moves="flips").valid
    assert solve(Timetable(LESSONS, 3), work=1e4).broken[0] == "y needs 4 hours, and the week has 3"


def test_cooling_and_stopping():
    dice = np.random.default_rng(1)
    graph = MaxCut(30, dice.integers(0, 30, (200, 2)), dice.random(200))

    def first_run(cooling):
        return [
            now.temperature for now in searching(graph, cooling=cooling, work=1e5) if not now.best
        ]

    assert first_run(Cooling(8, 0.9, 0.5, patience=99)) == [8, 4, 2, 1]
    assert len(first_run(Cooling(1e-3, 1e-9, patience=2))) < 100
    ramp = first_run(Cooling(schedule=Schedule(beta=[(0, 0.1), (1000, 0.5)]), rule="heat-bath"))
    assert (ramp[0], ramp[-1]) == (10, 2)
    with pytest.raises(InputError, match="above the first"):
        Cooling(1, 2)
    with pytest.raises(InputError, match="for tours"):
        solve(graph, "hopfield-tank")


def test_at_equal_work_a_random_walk_loses():
    found = compare_searches(load_problem("cities"), work=3e5, seeds=2)
    ends = {method: runs[:, -1].mean() for method, runs in found.lowest.items()}
    assert ends["anneal"] < 1.05 * min(ends.values()) and ends["walk"] > 1.5 * ends["anneal"]
    assert all((np.nan_to_num(np.diff(runs)) <= 0).all() for runs in found.lowest.values())
