"""How many threads to compute on."""

import os

from hopscape.engine.errors import whole

MAX_WORKERS = 1024


def core_count() -> int:
    """Return the number of cores that this process may use."""
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def checked_workers(workers: int | None) -> int:
    """Check a number of threads; None means one a core."""
    return core_count() if workers is None else whole("workers", workers, 1, MAX_WORKERS)
