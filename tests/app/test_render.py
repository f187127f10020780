import threading
import tracemalloc
from pathlib import Path

import av
import numpy as np
import pytest
from PIL import Image

from hopscape.app import render
from hopscape.app.render.colours import pattern_colours, to_bytes
from hopscape.app.render.flat import flat_picture, plane_points, side_labels, theory_lines
from hopscape.app.render.lattice import Style, lattice_codes, palette
from hopscape.engine import (
    Cancelled,
    Cut,
    Experiment,
    GroundStates,
    InputError,
    PatternSet,
    Run,
    Section,
    frame_steps,
    load_patterns,
    sweep_series,
)
from hopscape.engine.diagram.sections import Flat
from hopscape.engine.diagram.volume import Volume

NOISY = Experiment(size=(31, 17), beta=0.02)
STEPS = frame_steps(0, 6000, 7)
COLOURS = to_bytes(pattern_colours(4)).astype(int)


def decode(path):
    if path.endswith(".png"):
        return [
            np.asarray(Image.open(one).convert("RGB")) for one in sorted(Path().glob("a-*.png"))
        ]
    with av.open(path) as container:
        return [frame.to_ndarray(format="rgb24") for frame in container.decode(video=0)]


def hue_shares(pixels):
    """The part of a picture in each pattern's colour, however it is shaded."""
    flat = pixels[..., :3].reshape(-1, 3).astype(float) + 1e-9
    cosines = (
        flat @ COLOURS.T / np.linalg.norm(flat, axis=1)[:, None] / np.linalg.norm(COLOURS, axis=1)
    )
    return (cosines > 0.998).mean(axis=0)


@pytest.mark.parametrize("ending", [".mp4", ".webm", ".gif", ".mkv", ".png"])
@pytest.mark.parametrize("scale", [1, 6])
def test_movies_give_back_every_spin(here, ending, scale):
    render.save_movie(NOISY, STEPS, f"a{ending}", Style("spins", scale=scale))
    pictures = decode(f"a{ending}")
    assert len(pictures) == 7
    for picture, frame in zip(pictures, Run(NOISY).frames(STEPS), strict=True):
        expected = np.kron(frame.spins > 0, np.ones((scale, scale), bool))
        assert ((picture[: 31 * scale, : 17 * scale, 1] < 128) == expected).all()
        if ending not in (".mp4", ".webm"):
            assert (picture == palette(Style("spins"), 4)[expected.astype(int)]).all()


@pytest.mark.parametrize("ending", [".mp4", ".webm", ".gif", ".mkv"])
def test_a_still_lattice_keeps_its_colour_and_duration(here, ending):
    frozen = Experiment(size=(30, 45), alpha=[0, 1, 0, 0], background="P2", boundary="P2")
    render.save_movie(
        frozen, range(20), f"a{ending}", Style(scale=4, legend=True, plot=True), fps=10
    )
    with av.open(f"a{ending}") as container:
        assert container.duration / av.time_base == pytest.approx(2, abs=0.01)
    assert b"format = 1" in Path(f"a{ending}").read_bytes()  # the experiment that made it
    last = decode(f"a{ending}")[-1]
    assert np.abs(last[10:110, 10:170].astype(int) - COLOURS[1]).max() <= 5
    assert len(last) > 200 and last[130:].min() < 100  # there is lettering below


@pytest.mark.parametrize("ending", [".mp4", ".gif", ".png"])
def test_a_cancelled_export_leaves_the_earlier_file(here, ending):
    render.save_movie(NOISY, STEPS, f"a{ending}", Style(scale=2))
    before, cancel = {path: path.read_bytes() for path in here.iterdir()}, threading.Event()
    with pytest.raises(Cancelled):
        render.save_movie(
            NOISY,
            STEPS,
            f"a{ending}",
            progress=lambda done, _: done > 2 and cancel.set(),
            cancel=cancel,
        )
    assert {path: path.read_bytes() for path in here.iterdir()} == before


def test_memory_does_not_grow_with_a_movie(here):
    peaks = []
    for count in (5, 20, 200):
        tracemalloc.start()
        render.save_movie(Experiment(size=(200, 200)), range(count), "a.mkv", Style(scale=1))
        peaks.append(tracemalloc.get_traced_memory()[1])
        tracemalloc.stop()
    assert peaks[2] < peaks[1] + 500_000  # 180 more frames would be 7 MB


def test_movie_names_and_rates_are_checked(here):
    with pytest.raises(InputError, match=r"\.mp4, \.webm"):
        render.save_movie(NOISY, STEPS, "a.avi")
    with pytest.raises(InputError, match="not 30"):
        render.save_movie(NOISY, STEPS, "a.gif", fps=30)
    assert not list(here.iterdir())


def test_views_show_what_they_say(classic):
    left = {"kind": "rectangle", "fill": "-P3", "centre": (0, 0), "semi_axes": (20, 99)}
    frame = Run(
        Experiment(size=(20, 50), alpha=[1, 0, 0, 0], background="P1", shapes=[left])
    ).frame()

    def picture(**style):
        return palette(Style(**style), 4)[lattice_codes(frame, Style(**style))].astype(int)

    assert (picture()[:, 24:] == COLOURS[0]).all()
    assert np.abs(picture()[:, :17] - 0.52 * COLOURS[2]).max() <= 1
    agrees = frame.spins == np.tile(classic[1], (4, 10))
    assert ((picture(view="difference", reference=1) == COLOURS[1]).all(axis=2) == agrees).all()
    assert (
        picture(view="energy")[:, 25:].sum(axis=2).max()
        < picture(view="energy")[5:-5, :15].sum(axis=2).min()
    )
    assert (
        lattice_codes(frame, Style(), stride=3) == lattice_codes(frame, Style())[::3, ::3]
    ).all()
    changed = np.flatnonzero((picture(contours=True) != picture()).any(axis=(0, 2)))
    assert len(changed) and set(changed) <= set(range(16, 23))


@pytest.mark.parametrize(
    "cut", [Cut.of_corners([0], 0.1), Cut.of_corners([0, 1], 0.4), Cut((0, 0.3, 0.8, 1), 0.6)]
)
def test_the_flat_view_shows_the_right_phase_and_ticks(classic, cut):
    theory, flat = GroundStates(classic), Flat(Section.of(4), cut)
    volume = Volume.of(theory, flat.section)
    low, high = flat.outline.min(axis=0), flat.outline.max(axis=0)
    picture = flat_picture(volume, flat, low, high, (200, 300), pattern_colours(4))
    points = plane_points(low, high, (200, 300))
    inside = flat.inside(points)
    assert ((picture[..., 3] > 0) == inside).mean() > 0.98
    expected = COLOURS[theory.phase_at(flat.barycentric(points[inside]))]
    assert (picture[inside][:, :3] == expected).all(axis=1).mean() > 0.98
    ticks, _ = side_labels(flat, 0.1)
    assert len(ticks) > 6
    for tick in ticks:
        assert flat.alpha_at(tick.place)[tick.pattern] == pytest.approx(float(tick.text), abs=1e-4)
    for line in theory_lines(volume, flat):
        best, second = np.sort(theory.scores_at(flat.alpha_at(line.mean(axis=0)))[0])[:2]
        assert best == pytest.approx(second, abs=1e-4)


@pytest.mark.parametrize("save", ["save_tetrahedron", "save_cut", "save_contact_sheet"])
def test_figures_show_every_phase(small_diagram, here, save):
    view = (
        {"cut": Cut.of_corners([0, 1], 0.5)}
        if save == "save_cut"
        else {"look": render.Look("cutaway")}
    )
    getattr(render, save)(small_diagram, "a.png", size=(6, 5), dpi=60, **view)
    image = Image.open("a.png")
    assert image.size == (360, 300) and '"seed": 1' in image.info["Description"]
    assert hue_shares(np.asarray(image)).min() > 0.003


def test_hidden_regions_are_hidden(small_diagram, here):
    look = render.Look("whole", ("hidden", "solid", "solid", "solid"), explode=0.5)
    render.save_tetrahedron(small_diagram, "a.png", dpi=60, look=look)
    shares = hue_shares(np.asarray(Image.open("a.png")))
    assert shares[0] < 0.002 < 0.01 < shares[1:].min()


@pytest.mark.parametrize("count", [2, 3, 4])
def test_vector_figures_keep_names_as_text(here, count):
    patterns = PatternSet(load_patterns("mixed")[:count], [r"$\bad{$", "_b", "<c>", "d"][:count])
    render.save_cut(GroundStates(patterns), "a.svg")
    render.save_cut(GroundStates(patterns), "a.pdf")
    assert (
        r"<!-- $\bad{$ (α₁) -->" in Path("a.svg").read_text()
        and "<image" not in Path("a.svg").read_text()
    )
    assert Path("a.pdf").read_bytes().startswith(b"%PDF")


def test_strips_and_series_plots(classic, here):
    render.save_strip(
        Experiment(size=(40, 60), alpha=[0, 0, 1, 0], boundary="P3"), [0, 50_000], "a.png"
    )
    strip = np.asarray(Image.open("a.png"))
    first, last = (hue_shares(half)[2] for half in np.array_split(strip, 2, axis=1))
    assert first < 0.05 and last > 0.3
    render.save_series_plot(sweep_series(classic, [1], [20, 30], samples=60), "b.png", dpi=80)
    assert hue_shares(np.asarray(Image.open("b.png"))).min() > 1e-4


@pytest.mark.parametrize("save", ["save_turntable", "save_cut_movie"])
def test_diagram_movies_move(small_diagram, here, save):
    getattr(render, save)(small_diagram, "a.mkv", frames=3, pixels=200, look=render.Look("cutaway"))
    pictures = decode("a.mkv")
    assert len(pictures) == 3 and len(pictures[0]) == 200
    assert (pictures[0] != pictures[1]).mean() > 0.03 and hue_shares(
        np.array(pictures)
    ).min() > 0.002
