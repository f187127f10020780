"""Whatever is thrown at a reader or a function, the answer is a result or an `InputError`."""

import contextlib
import math
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from hopscape import engine
from hopscape.engine import InputError

STORED = Path(__file__).parents[1] / "stored"
READERS = {
    "format-1.toml": lambda path: engine.Run(engine.load_experiment(path)),
    "format-1-cold.rec": lambda path: list(engine.open_recording(path).frames()),
    "format-1.sweep": lambda path: engine.open_diagram(path).samples,
    **{f"set.{ending}": engine.load_patterns for ending in ("png", "npy", "pbm")},
    "memories.npy": engine.load_memories,
}


@pytest.mark.parametrize("name", READERS)
@settings(max_examples=60)
@given(
    st.lists(st.tuples(st.floats(0, 1), st.integers(0, 8), st.binary(max_size=8)), max_size=3),
    st.none() | st.floats(0, 1),
)
def test_damaged_files(tmp_path_factory, name, edits, end):
    path = tmp_path_factory.getbasetemp() / name
    if not (STORED / name).exists():
        engine.save_patterns(engine.load_patterns("classic")[:1], path)
    data = bytearray((STORED / name if (STORED / name).exists() else path).read_bytes())
    for place, length, put in edits:
        at = int(place * len(data))
        data[at : at + length] = put if name.endswith("toml") else put.ljust(length)[:length]
    path.write_bytes(data if end is None else data[: int(end * len(data))])
    try:
        assert READERS[name](path) is not None
    except InputError as error:
        assert name in str(error)


ISING = {"model": engine.ising_model(), "beta": 0.5}
CALLS = [
    ("Simulation", ISING, "beta size seed start boundary rule"),
    ("Model", {"patterns": [[[1]]]}, "patterns alpha radius field"),
    ("MeanField", {"patterns": [[[1]]], "beta": 1}, "beta radius field"),
    ("ExactSampler", ISING, "beta size seed limit"),
    (
        "sweep",
        {"patterns": [[[1, 1]], [[1, -1]]], "size": 4, "samples": 4},
        "beta size samples workers steps",
    ),
    (
        "scan",
        {"model": ISING["model"], "size": 4, "betas": [1]},
        "betas size sweeps seed rule workers",
    ),
    ("free_energies", ISING | {"size": 4}, "beta size sweeps"),
    ("droplet", ISING | {"sweeps": 10}, "beta phases diameter sweeps seeds"),
    ("flat_wall", ISING | {"size": 8}, "beta phases between size sweeps seeds"),
    ("hysteresis", ISING | {"size": 4}, "beta phases between size sweeps seeds"),
    ("field_diagram", {"size": 4, "sweeps": 1}, "fields betas size sweeps"),
    ("Network", {"weights": [[0]]}, "weights biases units"),
    ("Memory", {"patterns": [[1, 1]]}, "patterns rule wiring radius rewiring"),
    ("capacity", {"units": 100, "trials": 2}, "units loads wirings noise trials radius"),
    ("solve", {"problem": [[0]]}, "problem method moves seed work"),
    ("Tour", {"distances": np.ones((3, 3))}, "distances places"),
    ("Colouring", {"vertices": 2, "edges": [(0, 1)]}, "vertices colours"),
    ("Timetable", {"lessons": [("a", "b", 1)]}, "lessons hours"),
    ("Cooling", {}, "first ratio patience rule"),
]


@pytest.mark.parametrize(("function", "usual", "names"), CALLS, ids=[call[0] for call in CALLS])
def test_senseless_values_are_refused(function, usual, names):
    for name in names.split():
        for value in (math.nan, "", [math.nan, math.nan], -1e300):
            with pytest.raises(InputError):
                print(name, value)
                getattr(engine, function)(**usual | {name: value})
        for value in (1e300, []):
            with contextlib.suppress(InputError):
                print(name, value)
                getattr(engine, function)(**usual | {name: value})


@pytest.mark.skipif(sys.platform != "linux", reason="the cap on memory is Linux's")
def test_what_is_too_large_is_refused_before_it_is_allocated(here):
    Path("huge.col").write_text("p edge 900000000 1\ne 1 2\n")
    Path("many.csv").write_text("x,y\n" + "".join(f"{k},{k % 7}\n" for k in range(20_000)))
    commands = [
        "run --size 100000",
        "run --frames 1000000000 --movie a.mp4 --steps 1e12",
        "sweep --samples 1e9",
        "study scan --size 1e6",
        "exact --size 50000",
        "capacity --units 250000",
        "solve huge.col",
        "solve many.csv",
        "recall --size 99999",
    ]
    code = f"""import os, resource
os.environ["OPENBLAS_NUM_THREADS"] = "1"
resource.setrlimit(resource.RLIMIT_DATA, (800 << 20,) * 2)
from hopscape.app.cli.main import main
print({{main(command.split()) for command in {commands}}})"""
    result = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True)
    assert result.stdout == "{2}\n" and "memory" not in result.stderr, result.stderr
