import contextlib
import json
import signal
import sqlite3
import subprocess
import sys
import threading
import time
from pathlib import Path

import numpy as np
import pytest

from hopscape.engine import (
    Cancelled,
    InputError,
    load_patterns,
    open_diagram,
    open_series,
    save_sweep,
    sweep,
)

OPTIONS = {"size": (50, 50), "samples": 260}
WORDS = ["sweep", "--size", "50x50", "--samples", "260", "--out", "a.sweep", "--json"]
posix = pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX signals and limits")


def rows(diagram):
    return [
        (one.number, one.seed, one.steps, one.order, *one.alpha, *one.shares, *one.distances)
        for one in diagram.samples
    ]


def stored(path="a.sweep"):
    with contextlib.suppress(InputError):
        return len(open_diagram(path).samples)
    return 0


def stop_at(program, count, stop):
    with subprocess.Popen(
        [program, *WORDS], stdout=subprocess.PIPE, stderr=subprocess.PIPE
    ) as process:
        while stored() < count and process.poll() is None:
            time.sleep(0.003)
        stop(process)
        return process.wait(60), process.stderr.read().decode()


@pytest.fixture(scope="module")
def unbroken(classic):
    return rows(sweep(classic, workers=1, **OPTIONS))


def test_workers_and_stages_change_nothing(classic, unbroken, here):
    assert rows(sweep(classic, workers=5, **OPTIONS)) == unbroken
    for samples in (50, 171, 260):
        sweep(classic, size=(50, 50), samples=samples, path="a.sweep")
    assert rows(open_diagram("a.sweep")) == unbroken
    assert [path.name for path in here.iterdir()] == ["a.sweep"]


def test_a_sweep_that_extends_itself_resumes(here):
    patterns, cancel = load_patterns("mixed")[:3], threading.Event()

    def stop_late(progress):
        if progress.done > 400:
            cancel.set()

    with pytest.raises(Cancelled):
        sweep(patterns, size=(25, 25), path="a.sweep", progress=stop_late, cancel=cancel)
    assert open_diagram("a.sweep").target == 800
    assert rows(sweep(patterns, size=(25, 25), path="a.sweep")) == rows(
        sweep(patterns, size=(25, 25))
    )


def test_killing_at_random_moments_loses_nothing(program, hopscape, unbroken):
    counts = []
    for count in np.sort(np.random.default_rng(1).integers(1, 200, 3)):
        stop_at(program, count, subprocess.Popen.kill)
        counts.append(stored())
    assert 0 < counts[0] < 260 and counts == sorted(counts)
    assert json.loads(hopscape(*WORDS).stdout)["samples"] == 260
    assert rows(open_diagram("a.sweep")) == unbroken


@posix
def test_ctrl_c_and_a_full_disk_leave_it_resumable(program, hopscape, classic, unbroken):
    import resource

    status, said = stop_at(program, 5, lambda process: process.send_signal(signal.SIGINT))
    assert status == 130 and "resumes" in said and "Traceback" not in said
    before, limit = stored(), Path("a.sweep").stat().st_size + 8192
    full = hopscape(
        *WORDS, preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (limit,) * 2)
    )
    assert full.returncode == 2 and "disk is full" in full.stderr
    assert before <= stored() < 260
    assert rows(sweep(classic, path="a.sweep", **OPTIONS)) == unbroken


@pytest.mark.parametrize(
    ("change", "words"),
    [
        ({"beta": 0.5}, "beta 1.0, not 0.5"),
        ({"seed": 2}, "seed 1, not 2"),
        ({"radius": 3}, "radius"),
    ],
)
def test_other_settings_are_refused(classic, here, change, words):
    sweep(classic, size=(20, 20), samples=10, path="a.sweep")
    before = Path("a.sweep").read_bytes()
    with pytest.raises(InputError, match=words):
        sweep(classic, size=(20, 20), samples=20, path="a.sweep", **change)
    assert Path("a.sweep").read_bytes() == before


def test_a_second_writer_is_refused(classic, small_diagram, here):
    cancel = threading.Event()

    def intrude(_):
        with pytest.raises(InputError, match="being written"):
            sweep(classic, path="a.sweep", **OPTIONS)
        with pytest.raises(InputError, match="being written"):
            save_sweep(small_diagram, "a.sweep")
        cancel.set()

    with pytest.raises(Cancelled):
        sweep(classic, path="a.sweep", progress=intrude, cancel=cancel, **OPTIONS)
    assert open_diagram("a.sweep").target == 260


def test_foreign_damaged_and_newer_files_are_left_alone(classic, small_diagram, here):
    Path("text.sweep").write_text("my notes\n" * 100)
    save_sweep(small_diagram, "new.sweep")
    Path("cut.sweep").write_bytes(Path("new.sweep").read_bytes()[:20_000])
    with contextlib.closing(sqlite3.connect("new.sweep")) as connection:
        connection.execute("PRAGMA user_version = 99")
    for name, words in (("text", "not a Hopscape"), ("cut", "damaged"), ("new", "newer")):
        before = (path := Path(f"{name}.sweep")).read_bytes()
        with pytest.raises(InputError, match=words):
            open_series(path)
        with pytest.raises(InputError, match=words):
            sweep(classic, path=path)
        assert path.read_bytes() == before


def test_a_cluster_that_loses_a_worker_gives_the_same(classic, unbroken):
    from distributed import LocalCluster

    with LocalCluster(
        n_workers=0, host="127.0.0.1", dashboard_address=None, processes=True
    ) as cluster:
        command = [sys.executable, "-m", "distributed.cli.dask_worker", cluster.scheduler_address]
        command += ["--no-nanny", "--no-dashboard", "--nthreads", "1", "--host", "127.0.0.1"]
        workers = [subprocess.Popen(command, stderr=subprocess.DEVNULL) for _ in range(2)]
        try:
            cluster.wait_for_workers(2, timeout=120)

            def lose_one(progress):
                if progress.done > 100:
                    workers[0].kill()

            diagram = sweep(
                classic, scheduler=cluster.scheduler_address, progress=lose_one, **OPTIONS
            )
            assert workers[0].wait(10) != 0
        finally:
            for worker in workers:
                worker.kill()
                worker.wait()
    assert rows(diagram) == unbroken
