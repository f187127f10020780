"""Letting a memory settle from a cue, and saying where it ended."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from hopscape.engine.arrays import Array, Floats, Spins
from hopscape.engine.errors import whole
from hopscape.engine.network.machine import Machine
from hopscape.engine.network.memory import Memory
from hopscape.engine.pictured import Pictured

_THERMAL_MATCH = 0.7  # above zero temperature, the overlap that counts as a pattern


@dataclass(frozen=True, eq=False)
class Recall(Pictured):
    """The state after `sweeps` sweeps.

    `outcome` is "" while it runs. At the end it is "stored" or "negative" for the `nearest`
    pattern, "spurious" for any other fixed point, "two-cycle", or "unsettled".
    """

    memory: Memory
    sweeps: float
    state: Spins
    energy: float
    overlaps: Floats
    outcome: str = ""

    @property
    def distances(self) -> Array:
        """The Hamming distance from each pattern."""
        return np.asarray(np.rint(self.memory.size * (1 - self.overlaps) / 2), int)

    @property
    def nearest(self) -> int:
        """The pattern that it, or its negative, is nearest to."""
        return int((np.abs(self.overlaps) + 1e-9 * self.overlaps).argmax())

    @property
    def verdict(self) -> str:
        name, overlap = self.memory.names[self.nearest], self.overlaps[self.nearest]
        wrong = round(self.memory.size * (1 - abs(overlap)) / 2)
        near = (
            f"{'the negative of ' * bool(overlap < 0)}{name}, with {wrong} of "
            f"{self.memory.size} units different"
        )
        noise = f", apart from thermal noise in {wrong} units" * bool(wrong)
        return {
            "": f"Nearest: {near}.",
            "stored": f"It ends in the stored pattern {name}{noise}.",
            "negative": f"It ends in the negative of {name}{noise}.",
            "spurious": f"It ends in a spurious state. Nearest: {near}.",
            "two-cycle": f"It ends in a two-cycle, and alternates for ever. Nearest: {near}.",
            "unsettled": f"It has not settled after {self.sweeps:g} sweeps. Nearest: {near}.",
        }[self.outcome]


def recalling(
    memory: Memory, cue: ArrayLike, sweeps: float | None = None, views: int = 1, **options: Any
) -> Iterator[Recall]:
    """Yield the cue, then `views` states of each asynchronous sweep or one of any other.

    It ends at a fixed point or a two-cycle, or after `sweeps`: by default 1000 at zero temperature,
    and 20 above. The options are those of `Machine`.
    """
    options.setdefault("seed", 1)
    machine = Machine(memory.network, cue, **options)
    cold = not machine.temperature
    limit = whole("sweeps", (1000 if cold else 20) if sweeps is None else sweeps, 0, 10**9)
    parts = min(views or 1, memory.size) if machine.dynamics == "asynchronous" else 1

    def seen(time: float, outcome: str = "") -> Recall:
        state = machine.state
        return Recall(
            memory,
            time,
            state.reshape(memory.shape),
            machine.energy(),
            memory.overlaps(state),
            outcome,
        )

    done, earlier, cycling = 0, [b"", machine.state.tobytes()], False
    while done < limit and not cycling and not (cold and machine.is_fixed()):
        for part in range(parts):
            if views:
                yield seen(done + part / parts)
            machine.step(memory.size * (part + 1) // parts - memory.size * part // parts)
        done += 1
        cycling = (
            cold and machine.dynamics == "synchronous" and machine.state.tobytes() == earlier[0]
        )
        earlier = [earlier[1], machine.state.tobytes()]
    last = seen(done)
    settled = machine.is_fixed() if cold else abs(last.overlaps[last.nearest]) >= _THERMAL_MATCH
    # Cooling a copy tells thermal noise around a pattern from a spurious state near it.
    frozen = last if cold or not settled else recall(memory, last.state)
    overlap = frozen.overlaps[last.nearest]
    match = "spurious" if abs(overlap) < 1 else "stored" if overlap > 0 else "negative"
    ending = match if settled else "unsettled"
    yield replace(last, outcome="two-cycle" if cycling else ending)


def recall(memory: Memory, cue: ArrayLike, sweeps: float | None = None, **options: Any) -> Recall:
    """Return the end of `recalling`."""
    return next(recalling(memory, cue, sweeps, 0, **options))


def leading(states: Sequence[Recall], count: int = 4) -> Array:
    """Return the patterns most worth plotting: those nearest to the last state or to the cue."""
    return np.argsort(
        -(np.abs(states[-1].overlaps) + 0.5 * np.abs(states[0].overlaps)), kind="stable"
    )[:count]
