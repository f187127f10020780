"""States of a run, packed small enough to keep many."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from hopscape.engine.arrays import Spins, frozen

if TYPE_CHECKING:
    from hopscape.engine.lattice.frame import Frame


@dataclass(frozen=True)
class Moment:
    """The spins at one step, a bit each. With its experiment, this is a run's whole state."""

    steps: int
    flips: int
    bits: bytes

    @classmethod
    def of(cls, frame: "Frame") -> "Moment":
        return cls(frame.steps, frame.flips, np.packbits(frame.spins > 0).tobytes())

    def spins(self, size: tuple[int, int]) -> Spins:
        up = np.unpackbits(np.frombuffer(self.bits, np.uint8), count=size[0] * size[1])
        return frozen(up.view(np.int8).reshape(size) * np.int8(2) - np.int8(1))
