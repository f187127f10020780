"""Clocks and verdicts."""

import time


def seconds(work, repeats=1, clock=time.process_time):
    """Return the least time that `work` takes; by default CPU time, over all threads."""
    times = []
    for _ in range(repeats):
        began = clock()
        work()
        times.append(clock() - began)
    return min(times)


def in_turns(works, repeats, clock=time.process_time):
    """Return the least time of each of `works`. Taking turns exposes all to the same neighbours."""
    rounds = [[seconds(work, 1, clock) for work in works] for _ in range(repeats)]
    return [min(times) for times in zip(*rounds, strict=True)]


def show(what, value, least=None, most=None, unit="×", note=""):
    verdict = ""
    if least is not None or most is not None:
        met = value >= least if most is None else value <= most
        aim = f"≥ {least:g}" if most is None else f"≤ {most:g}"
        verdict = f"target {aim}: {'met' if met else 'MISSED'}"
    print(f"{what:<58}{value:9.3g} {unit:<5} {verdict:<22}{note}", flush=True)
