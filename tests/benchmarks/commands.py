"""Whole commands, at their usual size and at ten times that. Needs Linux, for the peak memory."""

import os
import subprocess
import sysconfig
import tempfile
import time
from pathlib import Path

import numpy as np

_COMMANDS = {
    "run mosaic --size {} --steps {} --movie a.mp4": [(250, 3e6), (790, 3e7)],
    "sweep --size {}": [[250], [790]],
    "sweep --samples {}": [[640], [6400]],
    "exact --alpha coexistence --beta 0.04 --size {}": [[250], [790]],
    "study scan critical --size {}": [[64], [202]],
    "capacity --wirings full --units {}": [[900], [9000]],
    "solve {}.csv": [[60], [600]],
}


def tenfold():
    program = Path(sysconfig.get_path("scripts"), "hopscape")
    with tempfile.TemporaryDirectory() as folder:
        for count in (60, 600):
            points = np.random.default_rng(1).random((count, 2))
            np.savetxt(Path(folder, f"{count}.csv"), points, header="x y")
        for command, (usual, large) in _COMMANDS.items():
            for values, shown in ((usual, False), (usual, True), (large, True)):  # first, compile
                words, began = command.format(*values), time.perf_counter()
                quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
                process = subprocess.Popen([program, *words.split()], cwd=folder, **quiet)
                _, status, used = os.wait4(process.pid, 0)
                assert not status, words
                if shown:
                    took = time.perf_counter() - began
                    print(f"{words:<58}{took:7.1f} s{used.ru_maxrss / 1000:7.0f} MB", flush=True)
