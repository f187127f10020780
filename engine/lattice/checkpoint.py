"""A lattice's spins at one step, packed small enough to keep many."""

from dataclasses import dataclass

import numpy as np

from hopscape.engine.arrays import Spins, frozen


@dataclass(frozen=True)
class Checkpoint:
    """The counts of steps and flips, and the spins, a bit each."""

    steps: int
    flips: int
    bits: bytes

    @staticmethod
    def packing(steps: int, flips: int, spins: Spins) -> "Checkpoint":
        return Checkpoint(steps, flips, np.packbits(spins > 0).tobytes())

    def spins(self, size: tuple[int, int]) -> Spins:
        up = np.unpackbits(np.frombuffer(self.bits, np.uint8), count=size[0] * size[1])
        return frozen(up.view(np.int8).reshape(size) * np.int8(2) - np.int8(1))
