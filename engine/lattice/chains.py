"""The ways of running the random-order chain, and the choice between them."""

from typing import Any

import numpy as np

from hopscape.engine.arrays import Array, Floats, Spins
from hopscape.engine.lattice import dynamics, ising, neighbourhoods, sites, skipping, tables
from hopscape.engine.lattice.checkpoint import Checkpoint
from hopscape.engine.lattice.frame import disc_arguments
from hopscape.engine.lattice.grid import Grid
from hopscape.engine.lattice.model import Model

SHORTEST_EPOCH = 240_000  # steps
_SHORTEST_STRETCH = 1 << 24
_BATCH = 1 << 22  # compiled code cannot be interrupted, so it comes back to Python this often


class FieldChain:
    """Keeps every site's field. Skips refused steps while few sites can flip.

    That is judged at the start of each epoch, from the spins alone. A stretch of skipping has
    state of its own, so a run can be taken up again only from its `anchor`, where it began.
    """

    def __init__(self, model: Model, grid: Grid, spins: Spins, old: Any = None) -> None:
        self._size, self._field = grid.size, model.field
        self._scale, weights = tables.fixed_point(model.alpha, model.radius)
        self._couplings = tables.couplings(model, grid, weights)
        self._sites: Array = (
            old._sites if isinstance(old, FieldChain) else sites.allocate(grid.sites)
        )
        neighbourhoods.fill_fields(
            *disc_arguments(model, grid.padded(spins, model.radius), model.radius),
            weights * sites.GRAIN,
            sites.OFFSET + sites.SPIN_BIT,
            sites.OFFSET,
            self._sites.reshape(grid.size),
        )
        self._epoch = -(-SHORTEST_EPOCH // grid.sites) * grid.sites
        self._stretch: tuple[Checkpoint, skipping.Skipper] | None = None

    @property
    def anchor(self) -> Checkpoint | None:
        return self._stretch[0] if self._stretch and self._stretch[1].going else None

    def set_rule(self, beta: float, rule: str, field: float) -> None:
        """Set the acceptance rule, which ends any stretch of skipping."""
        self._acceptance = tables.acceptance(beta, rule, field, self._scale)
        self._field, self._stretch = field, None

    def advance(self, key: Any, clock: Array, last: int) -> None:
        """Go towards step `last`. `clock` holds the counts of steps and of flips."""
        tabled = self._couplings, self._acceptance
        if self._stretch and self.anchor:
            return self._stretch[1].advance(clock, min(last, int(clock[0]) + 8 * _BATCH))
        last = min(last, int(clock[0]) + _BATCH)
        self._stretch, lead = None, 16 if len(self._sites) > sites.CACHED_SITES else None
        dynamics.advance(
            self._sites, key, clock, last, *tabled, self._epoch, skipping.limits(self._sites), lead
        )
        step, flips = clock.tolist()
        if step < last:
            anchor = Checkpoint.packing(step, flips, self.spins())
            end = step + max(8, _SHORTEST_STRETCH // self._epoch) * self._epoch
            self._stretch = anchor, skipping.Skipper(self._sites, *tabled, key, step, end)

    def spins(self) -> Spins:
        spins = np.empty(self._size, np.int8)
        sites.read_spins(self._sites, spins.ravel())
        return spins

    def fields(self) -> Floats:
        units = ((self._sites & (sites.SPIN_BIT - 1)).view(np.int32) - sites.OFFSET) // sites.GRAIN
        return np.asarray(units.reshape(self._size) / self._scale + self._field)


Chain = FieldChain | ising.IsingChain


def chain_for(model: Model, grid: Grid, spins: Spins, old: Chain | None) -> Chain:
    """Return the quickest chain for a model, which may take over the memory of the `old` one."""
    if model.radius == 1 and model.patterns.cell_shape == (1, 1):
        return ising.IsingChain(grid, spins)
    return FieldChain(model, grid, spins, old)
