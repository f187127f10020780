"""Hopscape beside its peers, in one run:

    xvfb-run -a uv run --group benchmark python tests/benchmarks/run.py [SECTION ...]

With no section, all run, in about half an hour. Only ratios carry over to another machine.
"""

import sys
from importlib import import_module
from pathlib import Path

SECTIONS = {
    "lattice": "kernels",
    "models": "kernels",
    "sizes": "kernels",
    "diagram": "diagrams",
    "accuracy": "diagrams",
    "studies": "features",
    "annealing": "networks",
    "memory": "networks",
    "tank": "networks",
    "window": "desktop",
    "start": "desktop",
    "features": "features",
    "tenfold": "commands",
}

if __name__ == "__main__":
    sys.path.append(str(Path(__file__).parents[1]))  # for the reference implementation
    if unknown := set(sys.argv[1:]) - SECTIONS.keys():
        sys.exit(f"There is no section {', '.join(unknown)}; choose from {', '.join(SECTIONS)}.")
    for name in sys.argv[1:] or SECTIONS:
        print(f"\n## {name}", flush=True)
        getattr(import_module(SECTIONS[name]), name)()
