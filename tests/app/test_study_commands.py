import csv
import json
from pathlib import Path
from threading import Event

import av
import numpy as np
import pytest

from hopscape.app.cli.main import main
from hopscape.app.thesis.reproduction import reproduce
from hopscape.engine import (
    Cancelled,
    InputError,
    PatternSet,
    load_experiment,
    load_problem,
    scan,
    solve,
)


def test_a_study_is_its_python_function(ask):
    result = ask("study scan critical --betas 0.2:0.6:3 --size 8 --sweeps 100 --seed 5 --csv a.csv")
    ising = load_experiment("critical")
    expected = scan(ising.model(ising.initial), [0.2, 0.4, 0.6], 8, 100, seed=5)
    assert result["energy"]["value"] == expected.energy.value.tolist()
    first = next(csv.DictReader(Path("a.csv").read_text("utf-8").splitlines()))
    assert (
        float(first["y"]) == expected.energy.value[0] and json.loads(first["settings"])["seed"] == 5
    )


def test_an_exact_sample_is_the_start_of_a_run(ask):
    model = "critical --beta 0.3 --size 20 --seed 4"
    sample = ask(f"exact {model} --out a.npy --movie a.gif")
    assert sample["energy"] == ask(f"run {model} --start exact --steps 0")["energy"]
    assert np.load("a.npy").mean() == sample["overlaps"][0]
    assert main(["exact", "--size", "20", "--limit", "50", "--out", "b.npy"]) == 1
    assert not Path("b.npy").exists()


def test_solve(ask, capsys):
    result = ask("solve cities --seed 2")
    assert result["valid"] and result["solution"] == solve(load_problem("cities"), seed=2).solution
    assert main(["solve", "map", "--colours", "3", "--json"]) == 1
    out, err = capsys.readouterr()
    result = json.loads(out)
    assert (
        not result["valid"]
        and len(result["broken"]) == result["cost"] > 0
        and "share a colour" in err
    )


def test_names_stay_text_in_a_timetable(ask):
    Path("a.csv").write_text("teacher,class,hours\n=1+1,$x^,2\n<b>,$x^,1\n007,1-2,1\n")
    assert len(ask("solve a.csv --csv out.csv --figure a.svg")["solution"]) == 4
    assert all(f"'{name}" in Path("out.csv").read_text() for name in ("=1+1", "007", "1-2"))
    assert main(["solve", "a.csv", "--csv", "a.csv"]) == 2


def test_recall(ask):
    result = ask(
        "recall --store a,x,T --cue X --rule hebb --noise 0.1 --dynamics synchronous --movie a.mp4"
    )
    assert (result["outcome"], result["nearest"], result["distances"][1]) == ("stored", "X", 0)
    with av.open("a.mp4") as container:
        assert container.streams.video[0].frames == result["sweeps"] + 1


def test_the_thesis_is_reproduced_and_resumed(here, ask, classic):
    cancel = Event()
    with pytest.raises(Cancelled):
        reproduce(
            "out", quick=True, progress=lambda done, _: done > 7 and cancel.set(), cancel=cancel
        )
    early = {path: path.stat().st_mtime_ns for path in Path("out").glob("*.png")}
    rows = ask("reproduce --out out --quick")["comparisons"]
    assert early and all(path.stat().st_mtime_ns == time for path, time in early.items())
    assert len(rows) == 13 and rows[0]["ours"] == pytest.approx(rows[0]["thesis"], abs=5e-4)
    page = Path("out/report.html").read_text("utf-8")
    assert "a fit, not a confirmation" in page and "0.047" in page
    shown = [part.split('"')[0] for part in page.split('src="')[1:]]
    assert len(shown) == 13 and all(Path("out", name).stat().st_size for name in shown)
    renamed = PatternSet(classic[::-1], ["<i>", "b", "c", "d"])
    for arguments, words in (
        (("out", renamed, True), "other patterns"),
        ((here,), "other files"),
        (("new", PatternSet(classic[:3])), "four"),
    ):
        with pytest.raises(InputError, match=words):
            reproduce(*arguments)
