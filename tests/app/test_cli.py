import csv
import os
import re
import shlex
import subprocess
import sys
from pathlib import Path

import av
import numpy as np
import pytest
from PIL import Image

from hopscape.app import snippets
from hopscape.app.cli.main import main
from hopscape.app.render import Style
from hopscape.engine import (
    Model,
    Run,
    Simulation,
    load_experiment,
    load_patterns,
    save_patterns,
    save_sweep,
)
from hopscape.engine.lattice.experiment_files import parse_experiment
from hopscape.engine.lattice.pattern_text import parse_patterns

ROOT = Path(__file__).parents[2]


def blocks(page, language):
    text = (ROOT / page).read_text(encoding="utf-8")
    return re.findall(rf"```{language}\n(.*?)```", text, re.DOTALL)


def test_patterns(ask, classic):
    result = ask("patterns classic")
    assert result["patterns"] == np.asarray(classic).tolist()
    assert result["coexistence"] == pytest.approx([0.10591, 0.25411, 0.32699, 0.313], abs=1e-5)


def test_run_is_the_python_simulation(ask, classic):
    result = ask(
        "run --alpha 0.4,0.2,0.2,1/5 --beta 0.3 --size 40x70 --steps 3e4 --seed 9 --image a.png "
        "--view spins --scale 1"
    )
    sim = Simulation(Model(classic, [0.4, 0.2, 0.2, 0.2]), (40, 70), 0.3, seed=9)
    sim.run(30_000)
    assert (result["steps"], result["energy"]) == (30_000, sim.energy())
    assert (result["shares"], result["distances"]) == (
        sim.shares().tolist(),
        sim.distances().tolist(),
    )
    assert ((np.asarray(Image.open("a.png"))[..., 0] < 128) == (sim.spins > 0)).all()


def test_a_preset_takes_other_patterns(ask):
    Path("two.txt").write_text("a\n##.\n#..\n\nb\n#.#\n.##\n")
    assert ask("run absorption --patterns two.txt --steps 0")["alpha"] == pytest.approx(
        [7 / 8, 1 / 8]
    )


def test_a_recording_continues_and_films(ask):
    ask("run crossing --size 30x30 --steps 2e4 --record a.rec --frames 5 --csv a.csv")
    assert ask("run a.rec --steps 1e4 --movie a.mkv --frames 4") == ask(
        "run crossing --size 30x30 --steps 3e4"
    )
    rows = csv.DictReader(Path("a.csv").read_text().splitlines())
    assert [row["step"] for row in rows] == ["0", "5000", "10000", "15000", "20000"]


def test_running_until_a_phase_has_won(ask):
    result = ask("run absorption --until-won")
    assert result["winner"] == "P1" and result["steps"] in (62_500, 125_000)
    spiral = ask("run spiral --until-won --steps 1e9")
    assert 3.73e7 < spiral["steps"] < 1e8 and spiral["overlaps"][0] > 0.89


@pytest.mark.parametrize("scene", ["absorption", "coexistence", "spiral"])
def test_each_scene_is_a_movie_in_one_command(ask, scene):
    ask(f"run {scene} --movie a.mp4 --frames 3")
    with av.open("a.mp4") as container:
        first, _, last = (frame.to_ndarray(format="gray") for frame in container.decode(video=0))
    assert np.std(last) < 0.8 * np.std(first)


def test_diagram_reports_what_was_stored(ask, small_diagram):
    save_sweep(small_diagram, "a.sweep")
    result = ask("diagram a.sweep")
    assert result["samples"] == 240 and result["volumes"] == small_diagram.volumes().tolist()
    assert result["coexistence"] == small_diagram.coexistence().alpha.tolist()


@pytest.mark.parametrize(
    ("command", "words"),
    [
        ("patterns nothing.txt", "nothing.txt"),
        ("run --alpha 0.5,x", "'x'"),
        ("run --size 250by250", "ROWSxCOLS"),
        ("run --size 99999", "8192"),
        ("run --steps -5", "--steps"),
        ("run --beta nan", "beta"),
        ("run --beta warm", "--beta"),
        ("run --size 251 --boundary periodic", "250x250"),
        ("run --image missing/a.png", "does not exist"),
        ("run --movie a.avi", ".mp4"),
        ("sweep --beta 0,5", "0.5"),
        ("sweep --samples 1e9", "samples"),
        ("diagram none.sweep", "no such file"),
        ("swep", "not a command"),
    ],
)
def test_bad_input_gets_one_sentence(here, capsys, command, words):
    assert main(command.split()) == 2
    out, err = capsys.readouterr()
    assert not out and words in err and len(err.strip().splitlines()) == 1
    assert not list(here.iterdir())


@pytest.mark.parametrize(
    ("command", "words"),
    [
        ("run --patterns p.csv --csv p.csv", "being read"),
        ("run e.toml --csv ./p.csv", "being read"),
        ("run e.toml --save e.toml", "being read"),
        ("study scan --patterns p.csv --csv p.csv", "being read"),
        ("exact --patterns p.png --image p.png", "being read"),
        ("recall p.png --figure p.png", "being read"),
        ("recall classic --cue p.png --figure p.png", "being read"),
        ("patterns p.png --figure p.png", "being read"),
        ("run --patterns f-00001.png --size 20 --steps 9 --frames 3 --movie f.png", "being read"),
        ("run --csv kept.sweep", ".csv"),
        ("run --save kept.sweep", ".toml"),
        ("run --image a.png --strip a.png", "both name"),
    ],
)
def test_no_output_destroys_an_input_or_another_kind_of_file(here, capsys, command, words):
    for name in ("p.csv", "p.png", "f-00001.png"):
        save_patterns(load_patterns("classic"), name)
    Path("e.toml").write_text('patterns = "p.csv"')
    Path("kept.sweep").write_text("a day's work")
    before = {path: path.read_bytes() for path in here.iterdir()}
    assert main(command.split()) == 2 and words in capsys.readouterr().err
    assert {path: path.read_bytes() for path in here.iterdir()} == before


@pytest.mark.skipif(sys.platform != "linux", reason="other systems always have a display")
def test_without_a_display_it_names_the_commands_that_need_none(hopscape):
    result = hopscape()
    assert result.returncode == 2 and "no display" in result.stderr and "sweep" in result.stderr


@pytest.mark.parametrize(
    ("words", "banned"),
    [
        ("--help", "PySide6|pyqtgraph|vispy|numba|numpy"),
        ("sweep --size 20 --samples 20", "PySide6|pyqtgraph|vispy|matplotlib"),
        ("run --steps 10 --strip a.pdf --movie a.gif", "PySide6|pyqtgraph|vispy"),
    ],
)
def test_commands_import_no_more_than_they_need(hopscape, words, banned):
    result = hopscape(*words.split(), env={"PYTHONPROFILEIMPORTTIME": "1"})
    assert result.returncode == 0 and "typer" in result.stderr
    assert not re.search(rf"\| +({banned})\b", result.stderr)


def test_the_engine_knows_nothing_of_the_app():
    imports = r"(?m)^\s*(from|import) +(PySide6|pyqtgraph|vispy|matplotlib|hopscape\.app)"
    sources = list((ROOT / "engine").rglob("*.py"))
    assert sources and not [path for path in sources if re.search(imports, path.read_text("utf-8"))]


def test_kernels_work_where_no_cache_can_be_written():
    code = "from hopscape.engine.lattice.sites import bracket_arcs as f\n"
    code += "print(len(f(True, 1.0, 0.0)))"
    nowhere = {"NUMBA_CACHE_LOCATOR_CLASSES": "UserProvidedCacheLocator", "NUMBA_CACHE_DIR": ""}
    assert (
        int(subprocess.check_output([sys.executable, "-c", code], env=os.environ | nowhere)) > 1000
    )


@pytest.mark.skipif(os.name != "posix", reason="needs a limit on the size of files")
def test_on_a_full_disk_kernels_compile_and_a_figure_gets_one_sentence(hopscape, here):
    import resource

    result = hopscape(
        *["patterns", "classic", "--beta", "1", "--figure", "a.pdf"],
        env={"NUMBA_CACHE_DIR": str(here / "cache")},
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (100, 100)),
    )
    assert result.returncode == 2 and "Cannot write a.pdf" in result.stderr
    assert "Traceback" not in result.stderr and not Path("a.pdf").exists()


@pytest.mark.parametrize("painted", [False, True])
def test_copied_programs_and_commands_reproduce_the_lattice(here, ask, painted):
    run = Run(load_experiment("absorption").replace(beta=0.05, alpha=[1 / 3, 1 / 3, 1 / 3, 0]))
    run.run(5000)
    if painted:
        run.change(beta=float("inf"), stroke={"fill": "-P4", "points": [(9, 9)], "radius": 30})
    run.run(5000)
    style = Style("spins")
    command, file = snippets.as_command(run.experiment, run.steps, style, here / "my data")
    assert bool(file) == painted
    assert ask(command.removeprefix("hopscape "))["energy"] == run.frame().energy()
    from_command, names = np.asarray(Image.open("lattice.png")), {}
    exec(snippets.as_python(run.experiment, run.steps, style), names)
    assert (names["run"].frame().spins == run.frame().spins).all()
    assert (np.asarray(Image.open("lattice.png")) == from_command).all()


@pytest.mark.parametrize("page", ["docs/python.md", "docs/tour.md"])
def test_the_manuals_programs_run(here, page):
    names = {}
    for code in blocks(page, "python"):
        exec(code, names)
    assert len(list(here.iterdir())) > 1


def test_the_manuals_commands_run(here, capsys):
    examples = blocks("README.md", "sh")[1:] + blocks("docs/command-line.md", "sh")
    lines = [line for code in examples for line in code.splitlines()]
    assert len(lines) > 15
    for line in lines:
        assert main(shlex.split(line, comments=True)[1:]) == 0, (line, capsys.readouterr().err)
    assert parse_patterns(blocks("docs/files.md", "text")[0]).names == ("cross", "bar")
    run = Run(parse_experiment(blocks("docs/files.md", "toml")[0]))
    run.run(run.experiment.steps)
    assert run.conditions.alpha == (0.1, 0.1, 0.7, 0.1)
