"""Whole commands, at their usual size and at ten times that. Needs Linux, for the peak memory."""

import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np

_PROGRAM = """
from hopscape.app.cli.main import main
assert not main()
print(next(line for line in open("/proc/self/status") if line.startswith("VmHWM")))
"""
_COMMANDS = {
    "run mosaic --size {} --steps {} --movie a.mp4": [(250, 3e6), (790, 3e7)],
    "sweep --size {}": [[250], [790]],
    "sweep --samples {}": [[640], [6400]],
    "exact --alpha coexistence --beta 0.04 --size {}": [[250], [790]],
    "study scan critical --size {}": [[64], [202]],
    "capacity --wirings full --units {}": [[900], [2850]],
    "solve {}.csv": [[60], [600]],
}


def tenfold():
    with tempfile.TemporaryDirectory() as folder:
        for count in (60, 600):
            points = np.random.default_rng(1).random((count, 2))
            np.savetxt(Path(folder, f"{count}.csv"), points, header="x y")
        for command, (usual, large) in _COMMANDS.items():
            for values, shown in ((usual, False), (usual, True), (large, True)):  # first, compile
                words, began = command.format(*values), time.perf_counter()
                program = [sys.executable, "-c", _PROGRAM, *words.split()]
                said = subprocess.check_output(program, cwd=folder, stderr=subprocess.DEVNULL)
                if shown:
                    took, peak = time.perf_counter() - began, int(said.split()[-2]) / 1000
                    print(f"{words:<58}{took:7.1f} s{peak:7.0f} MB", flush=True)
