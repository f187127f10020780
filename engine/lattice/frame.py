"""An immutable state of the lattice, and everything that is measured on one."""

from dataclasses import dataclass, field
from functools import lru_cache

import numpy as np

from hopscape.engine.arrays import Array, Floats, Spins, frozen
from hopscape.engine.lattice import neighbourhoods
from hopscape.engine.lattice.cells import SHARE_UNIT, compare_cells
from hopscape.engine.lattice.checkpoint import Checkpoint
from hopscape.engine.lattice.grid import Grid
from hopscape.engine.lattice.model import Model, half_widths, neighbour_offsets
from hopscape.engine.lattice.patterns import PatternSet, tile
from hopscape.engine.lattice.tables import fixed_point
from hopscape.engine.pictured import Pictured


@dataclass(frozen=True, eq=False)
class Frame(Pictured):
    """The spins after `steps` steps and `flips` flips, with the conditions then in force.

    A frame owns its read-only spins, so any thread may measure it.
    """

    model: Model
    grid: Grid
    beta: float
    steps: int
    flips: int
    spins: Spins
    anchor: Checkpoint | None = None  # see `FieldChain`
    _totals: list[Array] = field(default_factory=list, init=False, repr=False)

    def energy(self) -> float:
        """Return the total energy. Pairs with the frame count in full."""
        zeeman = self.model.field and self.model.field * int(self.spins.sum(dtype=np.int32))
        return float(-(self.model.alpha @ self.bonds()) - zeeman)

    def bonds(self) -> Floats:
        """Return Σ_pairs s_i P_k[i] s_j P_k[j] for each pattern: minus the energy's slope in α."""
        # Inner pairs are met from both ends; doubling the frame counts its pairs twice as well.
        padded = self.grid.padded(self.spins, self.model.radius, frame_weight=2)
        sums = neighbourhoods.bond_sums(*disc_arguments(self.model, padded, self.model.radius))
        return np.asarray(sums / 2)

    def distances(self) -> Floats:
        """Return D_k: the fraction of sites that differ from ±P_k, the sign chosen cell by cell."""
        return np.asarray((1 - self._cell_totals[0] / self.grid.sites) / 2)

    def shares(self) -> Floats:
        """Return S_k: the fraction of the lattice in cells nearest to ±P_k, with ties split."""
        return np.asarray(self._cell_totals[1] / (SHARE_UNIT * self.grid.sites))

    def overlaps(self) -> Floats:
        """Return M_k: the mean of s_i P_k[i], with its sign."""
        return np.asarray(self._cell_totals[2] / self.grid.sites)

    def mean_cell(self, pattern: int) -> Floats:
        """Return the mean of the whole cells nearest to ±P_k, those near −P_k negated."""
        cells = self.model.patterns.cells
        (rows, cols), (height, width) = self.grid.size, cells.shape[1:]
        whole = self.spins[: rows - rows % height or rows, : cols - cols % width or cols]
        aligned = np.zeros(cells.shape, np.int64)
        # A tied cell adds all its spins but only part of its share, hence the second bound below.
        won = self._compare(frozen(np.ascontiguousarray(whole)), aligned)[1, pattern]
        total = aligned[pattern]
        return np.asarray(total / max(won / SHARE_UNIT / total.size, np.abs(total).max(), 1))

    def fields(self) -> Floats:
        """Return the local field h_i of every site, external field included."""
        scale, weights = fixed_point(self.model.alpha, self.model.radius)
        fields = np.empty(self.grid.size, np.uint32)
        padded = self.grid.padded(self.spins, self.model.radius)
        arguments = disc_arguments(self.model, padded, self.model.radius)
        neighbourhoods.fill_fields(*arguments, weights, 0, 0, fields)
        return np.asarray(fields.view(np.int32) / scale + self.model.field)

    def local_phases(self, stride: int = 1) -> tuple[Array, Array]:
        """Each site's best pattern, in a window of one cell's size around it.

        Gives the patterns' indices (uint8), and the sums of s·P over the window (int16, negative
        for a pattern's negative). The window has every cell position once, so that any state with
        the cell's period looks the same all over. With a `stride`, only every so many sites count.
        """
        height, width = cell = self.model.patterns.cell_shape
        radius = max(cell) // 2
        padded, tiles, reach = disc_arguments(
            self.model, extended_by_cells(self.spins, cell, radius), radius
        )
        reach[:] = 0
        reach[radius - width // 2 :][:width] = radius - height // 2 + np.array([0, height])
        shape = self.spins[::stride].shape
        phases, matches = np.empty(shape, np.uint8), np.empty(shape, np.int16)
        neighbourhoods.best_matches(padded, tiles, reach, stride, phases, matches)
        return phases[:, ::stride], matches[:, ::stride]

    def contours(self) -> tuple[Array, Array]:
        """Return which sites differ in phase or sign from the site below, and to the right."""
        phases, matches = self.local_phases()
        domains = phases + phases + (matches < 0)
        return domains[:-1] != domains[1:], domains[:, :-1] != domains[:, 1:]

    def wall_length(self) -> int:
        """Return the number of edges between unlike domains, inside the lattice."""
        return int(sum(np.count_nonzero(edges) for edges in self.contours()))

    def winner(self, by_sign: bool = False) -> int | None:
        """Return any pattern that holds 95 % of the cells; `by_sign`, 95 % must share one sign."""
        k = int(self.shares().argmax())
        one_sign = abs(self.overlaps()[k]) >= 0.9 * (1 - 2 * self.distances()[k])
        return k if self.shares()[k] >= 0.95 and (one_sign or not by_sign) else None

    def field_at(self, row: int, col: int) -> float:
        """Return the local field of one site."""
        y, x = (neighbour_offsets(self.model.radius) + np.array([row, col])).T
        cells, (height, width) = self.model.patterns.cells, self.model.patterns.cell_shape
        couplings = (self.model.alpha * cells[:, row % height, col % width]) @ cells[
            :, y % height, x % width
        ]
        return float(couplings @ self.grid.spins_at(self.spins, y, x) + self.model.field)

    @property
    def _cell_totals(self) -> Array:
        # Before Python 3.12 a cached_property holds one lock for all instances, and so all threads.
        if not self._totals:
            self._totals.append(self._compare(self.spins, np.zeros((0, 0, 0), np.int64)))
        return self._totals[0]

    def _compare(self, spins: Spins, aligned: Array) -> Array:
        patterns = self.model.patterns
        tiles = _tiles(patterns, spins.shape[1], 0)
        return compare_cells(spins, tiles, patterns.cell_shape[1], aligned)


def disc_arguments(model: Model, padded: Spins, radius: int) -> tuple[Spins, Spins, Array]:
    """Return the leading arguments of the kernels in `neighbourhoods`, for a disc."""
    reach = radius + half_widths(radius)[:, None] * [-1, 1] + [0, 1]
    return padded, _tiles(model.patterns, padded.shape[1], -radius), reach


@lru_cache(8)
def _tiles(patterns: PatternSet, cols: int, origin: int) -> Spins:
    return frozen(tile(patterns.cells, (patterns.cell_shape[0], cols), (origin, origin)))


def extended_by_cells(spins: Array, cell: tuple[int, int], width: int) -> Array:
    """Pad by repeating the outermost cells, so that a phase looks the same up to the edge."""
    padded = np.pad(spins, width)
    for view, side, period in zip((padded, padded.T), spins.shape, cell, strict=True):
        if side >= period:
            outside = np.arange(width)
            view[:width] = view[width + (outside - width) % period]
            view[width + side :] = view[width + side - period + outside % period]
    return padded
