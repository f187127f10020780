"""States of a run that can be shown, and gone on from."""

from dataclasses import dataclass

from hopscape.engine.lattice.checkpoint import Checkpoint
from hopscape.engine.lattice.experiment import Experiment
from hopscape.engine.lattice.frame import Frame
from hopscape.engine.lattice.grid import Grid


@dataclass(frozen=True)
class Moment(Checkpoint):
    """The spins at one step. With its experiment, this is a run's whole state.

    While steps are being skipped, going on exactly means starting again from the `anchor`, a few
    sweeps earlier.
    """

    anchor: Checkpoint | None = None

    @classmethod
    def of(cls, frame: Frame) -> "Moment":
        packed = Checkpoint.packing(frame.steps, frame.flips, frame.spins)
        return cls(frame.steps, frame.flips, packed.bits, frame.anchor)

    def frame(self, experiment: Experiment) -> Frame:
        """Return the frame that this moment of `experiment` was made from."""
        now = experiment.conditions(self.steps)
        model, size = experiment.model(now), experiment.size
        grid = Grid.of(model, size, now.boundary)
        return Frame(model, grid, now.beta, self.steps, self.flips, self.spins(size), self.anchor)
