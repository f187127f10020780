"""States of a run, packed small enough to keep many."""

from dataclasses import dataclass

import numpy as np

from hopscape.engine.arrays import Spins, frozen
from hopscape.engine.lattice.experiment import Experiment
from hopscape.engine.lattice.frame import Frame
from hopscape.engine.lattice.grid import Grid


@dataclass(frozen=True)
class Moment:
    """The spins at one step, a bit each. With its experiment, this is a run's whole state."""

    steps: int
    flips: int
    bits: bytes

    @classmethod
    def of(cls, frame: Frame) -> "Moment":
        return cls(frame.steps, frame.flips, np.packbits(frame.spins > 0).tobytes())

    def frame(self, experiment: Experiment) -> Frame:
        """Return the frame that this moment of `experiment` was made from."""
        now = experiment.conditions(self.steps)
        model, size = experiment.model(now), experiment.size
        grid = Grid.of(model, size, now.boundary)
        return Frame(model, grid, now.beta, self.steps, self.flips, self.spins(size))

    def spins(self, size: tuple[int, int]) -> Spins:
        up = np.unpackbits(np.frombuffer(self.bits, np.uint8), count=size[0] * size[1])
        return frozen(up.view(np.int8).reshape(size) * np.int8(2) - np.int8(1))
