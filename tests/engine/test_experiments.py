import base64
import contextlib
import io
import math
import subprocess
import time
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image

from hopscape.engine import (
    Experiment,
    InputError,
    Model,
    Run,
    Simulation,
    frame_steps,
    load_experiment,
    measure,
    open_diagram,
    open_recording,
    record,
    repeat,
    save_experiment,
)
from hopscape.engine.lattice import timeline
from hopscape.engine.lattice.experiment_files import parse_experiment, preset_names
from hopscape.engine.lattice.moments import Moment
from hopscape.engine.lattice.studio import Studio

STORED = Path(__file__).parents[1] / "stored"
STROKE = {"fill": "random", "points": [(3, 4), (20, 9)], "radius": 4}


def busy():
    return Experiment(
        size=(31, 17),
        beta=0.1,
        schedule={"beta": [(0, 0.02), (20_000, 0.3)], "field": [(5000, 0), (9000, 1)]},
        changes=[
            {"step": 0, "stroke": STROKE},
            {"step": 7001, "alpha": [0, 0, 1, 0], "boundary": "-P2"},
            {"step": 12_000, "stroke": STROKE, "beta": math.inf, "rule": "heat-bath"},
        ],
    )


def frames_of(name, steps):
    return list(Run(load_experiment(name)).frames(map(int, steps)))


def test_absorption_dissolves_the_droplets_throughout():
    start, middle, end = frames_of("absorption", [0, 9e4, 3e5])
    assert start.shares()[2:] == pytest.approx(np.pi * np.array([65 * 35, 1600]) / 62500, abs=0.006)
    assert middle.shares()[2:].sum() < 0.2 * start.shares()[2:].sum() and end.shares()[0] > 0.99


def test_at_coexistence_droplets_shrink_from_the_edge():
    start, middle, end = frames_of("coexistence", [0, 3.39e7, 2e8])
    left = [frame.shares()[2:].sum() / start.shares()[2:].sum() for frame in (middle, end)]
    assert 0.65 < left[0] < 0.9 and left[1] < 0.2
    assert middle.shares()[1] > 0.01
    assert (middle.spins[70:90, 70:110] == start.spins[70:90, 70:110]).mean() > 0.99


def test_the_spiral_unwinds():
    runs = (Run(load_experiment("spiral").replace(seed=seed)) for seed in range(16))
    steps = [0, 9e6, 2.07e7, 3.73e7]
    areas = np.mean([[1 - one.overlaps()[0] for one in run.frames(steps)] for run in runs], axis=0)
    assert areas[0] / 2 == pytest.approx(np.pi * 110**2 / 2 / 62500, abs=0.005)
    assert areas[1:] / areas[0] == pytest.approx([0.86, 0.68, 0.42], abs=0.025)


def test_the_quench_gives_p1_with_patches_of_its_negative():
    (end,) = frames_of("quench", [3e6])
    assert end.shares()[0] > 0.9 and abs(end.overlaps()[0]) < 0.8


def test_hysteresis_lags():
    falling, rising = frames_of("hysteresis", [0, 3e7])
    assert falling.model.field == 0
    assert -0.35 * 65536 / 1.5e7 < rising.model.field <= 0  # at most one update behind
    assert falling.overlaps()[0] > 0.9 and rising.overlaps()[0] < -0.9


@pytest.mark.parametrize("name", preset_names())
def test_presets_round_trip(name, here):
    save_experiment(preset := load_experiment(name), "copy.toml")
    assert preset.title and preset.description and load_experiment("copy.toml") == preset


@pytest.mark.parametrize(
    ("shape", "area"),
    [
        ({"kind": "ellipse"}, np.pi * 600),
        ({"kind": "rectangle"}, 2400),
        ({"kind": "spiral", "pitch": 8, "part": 0.25}, np.pi * 150),
        ({"kind": "noise", "part": 0.5}, 1200),
        ({"kind": "stripe"}, 40 * 120 / np.cos(np.radians(30))),
    ],
)
def test_shapes_cover_their_areas(shape, area):
    box = {"fill": "-P1", "centre": (60, 70), "semi_axes": (30, 20), "angle": 30}
    experiment = Experiment(
        patterns=[[[1]]], size=(140, 120), background="P1", shapes=[box | shape]
    )
    covered = np.argwhere(experiment.start() < 0)
    assert len(covered) == pytest.approx(area, rel=0.05)
    assert np.corrcoef(covered.T)[0, 1] > 0.15  # turned clockwise, it runs down to the right


def test_a_picture_is_a_mask_the_right_way_up(here):
    dark = np.array([[1, 1, 0], [0, 1, 0]], bool)
    Image.fromarray(~dark).save("mask.png")
    Path("a.toml").write_text(
        'size = [2, 3]\nbackground = "up"\npatterns = {up = ["#"]}\n[[Shapes]]\nKind = "Image"\n'
        'file = "mask.png"\nfill = "-up"\ncentre = [1, 0.5]\nsemi_axes = [1.5, 1]'
    )
    experiment = load_experiment("a.toml")
    assert ((experiment.start() < 0) == dark).all()
    assert Image.open(io.BytesIO(base64.b64decode(experiment.shapes[0].mask))).size == (3, 2)


def test_a_schedule_is_a_simulation_stepped_by_hand(classic):
    schedule = {"beta": [(0, 0.0), (4000, 0.2)], "alpha": [(0, [1, 0, 0, 0]), (4000, [0, 0, 1, 0])]}
    run = Run(Experiment(size=(20, 20), seed=4, schedule=schedule))
    run.run(6000)
    sim = Simulation(Model(classic), (20, 20), seed=4)
    for sweep in range(15):
        part = min(sweep / 10, 1)
        sim.alpha, sim.beta = [1 - part, 0, part, 0], 0.2 * part
        sim.run(400)
    assert (run.frame().spins == sim.spins).all()


@settings(max_examples=15)
@given(st.lists(st.sampled_from([0, 1, 5000, 7000, 7001, 12_000, 12_001, 30_000]), max_size=5))
def test_any_route_to_a_step_gives_the_same_spins(route):
    straight, studio = Run(busy()), Studio(busy())
    straight.run(25_000)
    for step in [*route, 25_000]:
        studio.seek(step)
        studio.timeline.add(studio.run.frame())
    assert (studio.run.frame().spins == straight.frame().spins).all()
    assert studio.run.frame().flips == straight.frame().flips


@settings(max_examples=40)
@given(
    st.lists(
        st.sampled_from(["run", "beta", "alpha", "paint", "back", "undo", "redo", "reset"]),
        max_size=14,
    )
)
def test_a_studios_experiment_always_reproduces_it(actions):
    studio = Studio(Experiment(size=(15, 20), beta=0.1))
    for number, action in enumerate(actions):
        {
            "run": lambda: studio.run.run(500),
            "beta": lambda n=number: studio.change({"beta": n / 50}),
            "alpha": lambda n=number: studio.change({"alpha": np.eye(4)[n % 4].tolist()}),
            "paint": lambda: studio.change({"stroke": STROKE}, {"stroke": STROKE}),
            "back": lambda: studio.seek(studio.run.steps // 1000 * 500),
            "undo": studio.undo,
            "redo": studio.redo,
            "reset": lambda: studio.start(studio.run.experiment.restarted(studio.run.steps)),
        }[action]()
        studio.timeline.add(studio.run.frame())
    fresh = Run(studio.run.experiment)
    for moment in studio.timeline.moments:
        fresh.seek(moment.steps)
        assert (fresh.frame().spins == moment.spins((15, 20))).all()
    fresh.seek(studio.run.steps)
    assert (fresh.frame().spins == studio.run.frame().spins).all()


def test_the_timeline_keeps_to_its_budget(monkeypatch):
    monkeypatch.setattr(timeline, "BUDGET", 2 * 20 * 50)
    studio = Studio(Experiment(size=(20, 20)))
    for frame in studio.run.frames(range(0, 20_001, 100)):
        studio.timeline.add(frame)
    steps = [moment.steps for moment in studio.timeline.moments]
    assert len(steps) == 20 and (steps[0], steps[-1]) == (0, 20_000) and np.diff(steps).max() < 4000


def test_measurements_of_a_known_state():
    square = {"kind": "rectangle", "fill": "-P1", "centre": (10, 10), "semi_axes": (3, 2)}
    experiment = Experiment(
        patterns=[[[1]]], radius=1, size=(20, 20), background="P1", shapes=[square]
    )
    values = measure([Run(experiment).frame()]).values
    assert values["wall_length"] == 20 and values["overlaps"] == pytest.approx(1 - 48 / 400)
    hot = measure(Run(experiment.replace(beta=0)).frames([0, 40_000])).values
    assert hot["flip_rate"][1] == pytest.approx(0.5, abs=0.01)


def test_repeats_give_the_mean_and_its_error():
    experiment, steps = Experiment(size=(20, 20), seed=3), [0, 500, 2000]
    each = [
        measure(Run(experiment.replace(seed=s)).frames(steps)).values["energy"] for s in (3, 4, 5)
    ]
    mean = repeat(experiment, 3, steps)
    assert mean.values["energy"] == pytest.approx(np.mean(each, axis=0))
    assert mean.errors["energy"] == pytest.approx(np.std(each, axis=0, ddof=1) / 3**0.5)


@given(
    st.integers(0, 10**9),
    st.integers(1, 10**12),
    st.integers(2, 300),
    st.sampled_from(["even", "log"]),
)
def test_frame_steps_rise_from_first_to_last(first, span, count, spacing):
    count = min(count, span + 1)
    steps = frame_steps(first, first + span, count, spacing)
    assert len(steps) == count and (steps[0], steps[-1]) == (first, first + span)
    assert (np.diff(steps) > 0).all()


def test_a_recording_goes_on_as_if_never_stopped(here):
    run = Run(busy())
    with record(busy(), "a.rec") as recorder:
        for frame in run.frames([0, 3000, 8000]):
            recorder.add(frame)
    resumed = open_recording("a.rec").resume()
    assert resumed.steps == 8000
    for each in (run, resumed):
        each.run(9000)
    assert (resumed.frame().spins == run.frame().spins).all()
    with pytest.raises(InputError, match="another run"), record(busy().replace(seed=2), "a.rec"):
        pass


def test_a_killed_recording_keeps_its_frames(program, here):
    words = [program, "run", "spiral", "--steps", "1e11", "--frames", "100000", "--record", "a.rec"]
    with subprocess.Popen(words, stderr=subprocess.DEVNULL) as process:
        count = 0
        while count < 5 and process.poll() is None:
            time.sleep(0.01)
            with contextlib.suppress(InputError):
                count = len(open_recording("a.rec"))
        process.kill()
    recording, fresh = open_recording("a.rec"), Run(load_experiment("spiral"))
    fresh.run(recording.position)
    assert len(recording) >= 5 and (recording[-1].spins((250, 250)) == fresh.frame().spins).all()


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("bta = 1", "did you mean 'beta'"),
        ("beta = ", "not valid TOML"),
        ("beta = 0,5", "line 1.*decimal point"),
        ("field = −0.5\n", "line 1.*hyphen"),
        ("My run\nbeta = 1", "line 1.*title"),
        ("rule = heat-bath", "in quotes"),
        ("beta = true", "beta must be a number"),
        ("[[changes]]\nstep = 7\nbeta = -2", "step 7: beta"),
        ("[schedule]\nbeta = [[0, 0, 2]]", "item 1: .0, 0, 2. has too many"),
        ("format = 2", "format 2"),
        ('background = "P7"', "P7"),
        ("size = [1e9, 1]", "8192"),
        ("[schedule]\nbeta = [[5, 1], [2, 1]]", "must rise"),
        ("[schedule]\nalpha = [[0, [1, 0]]]", "each of the 4"),
        ('[[shapes]]\nkind = "ellipse"\nfill = "P1"\nsemi_axes = [1, 1]', "centre is missing"),
    ],
)
def test_bad_experiments_name_the_cause(text, words):
    with pytest.raises(InputError, match=words):
        parse_experiment(text)


def cold():
    """A run that skips steps, with changes that end its stretches at odd moments."""
    stroke = {"fill": "-P1", "points": [(30, 30)], "radius": 14}
    changes = [
        {"step": 200_001, "stroke": stroke},
        {"step": 399_600, "beta": 1},
        {"step": 700_000, "field": 0.1},
    ]
    shape = {"kind": "ellipse", "fill": "-P1", "centre": (20, 20), "semi_axes": (19, 15)}
    return Experiment(
        alpha=[0.7, 0.1, 0.1, 0.1],
        size=60,
        beta=0.6,
        background="P1",
        shapes=[shape],
        changes=changes,
    )


def test_a_run_that_skips_goes_on_exactly_from_any_frame(here):
    steps = [0, 5, 133_200, 200_001, 266_400, 399_600, 450_000, 700_000, 900_000, 2_500_000]
    with record(cold(), "cold.rec") as recorder:
        for last in Run(cold()).frames(steps):
            recorder.add(last)
    stored = open_recording("cold.rec")
    assert sum(moment.anchor is not None for moment in stored) >= 5
    for index, moment in enumerate(stored):
        resumed, rewound = Run(cold(), moment), Run(cold())
        assert Moment.of(resumed.frame()) == moment
        for run in (resumed, rewound):
            run.seek(last.steps, [stored[index]])
            assert Moment.of(run.frame()) == Moment.of(last)


def test_stored_files_of_format_1_open_and_repeat():
    assert load_experiment(STORED / "format-1.toml") == busy()
    for name in ("format-1.rec", "format-1-cold.rec"):
        recording = open_recording(STORED / name)
        fresh = Run(recording.experiment).frames(recording.steps)
        assert len(recording) == 4 and list(recording) == list(map(Moment.of, fresh))
    diagram = open_diagram(STORED / "format-1.sweep")
    run = Run(diagram.replay(sample := diagram.samples[11]))
    run.run(sample.steps)
    assert (run.frame().shares() == sample.shares).all()
