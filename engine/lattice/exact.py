"""Exact samples of the Gibbs distribution, by coupling from the past (Propp and Wilson, 1996).

Heat-bath sweeps run from time −T to 0 on all starts at once, as a bounding chain: a site is +1, −1
or undecided, and is decided when its update is the same whatever the undecided neighbours are. T
doubles, and each time keeps its random numbers, until no site is undecided at time 0. Where the
weights are ferromagnetic, or become so under s → sP, the bounds are the two extreme chains
themselves, and this is monotone coupling.
"""

from collections.abc import Iterator
from threading import Event
from typing import Any, NamedTuple

import numpy as np

from hopscape.engine.arrays import Array, Floats, Spins, frozen
from hopscape.engine.chance import (
    BUCKET_SHIFT,
    INCREMENT,
    draw,
    fraction,
    tolerance,
    tolerance_edges,
)
from hopscape.engine.errors import Unfinished, number, stop_if_set, whole
from hopscape.engine.jit import kernel, rarely
from hopscape.engine.lattice.grid import Grid
from hopscape.engine.lattice.model import Model, neighbour_offsets, ordering_beta
from hopscape.engine.randomness import Stream, checked_seed, derive

EXACT = "exact"
_USUAL_WORK = 4e10  # terms summed; about half a minute
_BATCH_WORK = 1e7
_MAX_SWEEPS = 1 << 30
_UNDECIDED = 2  # a site is −1, 1, this, or 0 beyond a free edge
_KEPT = 4
_samples: dict[Any, Spins] = {}


class Bounds(NamedTuple):
    """The attempt that began `length` sweeps before time 0, with `left` of them still to run.

    `spins` has 0 for an undecided site. `work` counts the sweeps of all attempts.
    """

    length: int
    left: int
    work: int
    spins: Spins

    @property
    def undecided(self) -> float:
        return 1 - np.count_nonzero(self.spins) / self.spins.size


class ExactSampler:
    """Draws the exact sample that a seed stands for. The arguments are those of `Simulation`.

    Attributes
    ----------
    limit
        The most sweeps to spend over all attempts; by default about half a minute's worth.
    monotone
        Whether monotone coupling applies.
    highest_beta
        1 / mean Σ_j |w_ij|. For mixed weights the bounding chain finishes only below about this.
    """

    def __init__(
        self,
        model: Model,
        size: Any = (250, 250),
        beta: float = 1.0,
        boundary: str | None = None,
        seed: int | None = None,
        limit: float | None = None,
    ) -> None:
        self.model, self.grid = model, Grid.of(model, size, boundary)
        self.beta, self.seed = number("For an exact sample, beta", beta, 0, 1e6), checked_seed(seed)
        self._offsets, cells = neighbour_offsets(model.radius), model.patterns.cells
        rolled = np.stack([np.roll(cells, -offset, (1, 2)) for offset in self._offsets], axis=-1)
        products = cells[..., None] * rolled
        self._weights = np.ascontiguousarray(np.tensordot(model.alpha, products, 1))
        self._work = self.grid.sites * (len(self._offsets) + 8)
        usual = int(np.clip(_USUAL_WORK / self._work, 64, 1 << 20))
        self.limit = whole("limit", usual if limit is None else limit, 1, _MAX_SWEEPS)
        self.monotone = any((self._weights * one).min() > -1e-12 for one in products)
        self.highest_beta = 1 / max(float(np.abs(self._weights).sum(axis=-1).mean()), 1e-12)
        parts = self.grid.size, self.grid.boundary, self.beta, self.seed, model.radius, model.field
        self._identity = (model.patterns, model.alpha.tobytes(), *parts)

    @property
    def method(self) -> str:
        return "monotone coupling" if self.monotone else "bounding chain"

    @property
    def warning(self) -> str:
        """Why the sampler is unlikely to finish, or ""."""
        if not self.monotone and self.beta > self.highest_beta:
            return (
                f"β = {self.beta:g} is too high for the bounding chain, which for these weights "
                f"finishes only below about {self.highest_beta:.3g}."
            )
        ordered = self.beta > ordering_beta(1 / self.highest_beta, self.model.radius)
        # Inside a frame, the opposite phase shrinks by about 2 R^1.5 sites a sweep.
        slow = self.grid.frame_cell is None or self.grid.sites > self.model.radius**1.5 * self.limit
        if self.monotone and ordered and slow and not self.model.field and self.grid.sites > 16:
            return (
                f"At β = {self.beta:g} the lattice is ordered, and the two extreme chains will "
                "hardly meet within the work limit."
            )
        return ""

    @property
    def known(self) -> bool:
        """Whether this very sample was drawn lately, so that `sample` returns at once."""
        return self._identity in _samples

    def sample(self, cancel: Event | None = None) -> Spins:
        """Return the read-only sample, or raise `Unfinished`."""
        if (spins := _samples.get(self._identity)) is None:
            for bounds in self.melt():
                stop_if_set(cancel)
                spins = bounds.spins
        assert spins is not None
        return spins

    def melt(self, views: int = 1) -> Iterator[Bounds]:
        """Yield the bounds, at least `views` times an attempt. The last of all are the sample."""
        reach, (rows, cols) = self.model.radius, self.grid.size
        key = np.uint64(derive(self.seed, Stream.EXACT))
        # Beyond the edge of a torus lie the sites of the far side.
        ys, xs = (
            np.arange(-reach, side + reach) % side + reach
            if self.grid.periodic
            else np.arange(side + 2 * reach)
            for side in (rows, cols)
        )
        tables = (
            ys,
            xs,
            self._offsets + reach,
            self._weights * 2 * self.beta,
            2 * self.beta * self.model.field,
            tolerance_edges(True),
        )
        length, work, undecided = 1, 0, 1.0
        while work + length <= self.limit:
            state = self.grid.padded(np.full((rows, cols), _UNDECIDED, np.int8), reach)
            left, batch = length, int(max(min(_BATCH_WORK / self._work, length / views), 1))
            while left:
                sweeps = min(batch, left)
                _sweep(state, *tables, key, left, sweeps)
                left, work, inside = left - sweeps, work + sweeps, state[reach:-reach, reach:-reach]
                bounds = Bounds(length, left, work, frozen(inside * (inside != _UNDECIDED)))
                if not left and not (undecided := bounds.undecided):
                    _samples[self._identity] = bounds.spins
                    for old in list(_samples)[:-_KEPT]:
                        _samples.pop(old, None)
                yield bounds
            if not undecided:
                return
            length *= 2
        raise Unfinished(
            f"The exact sampler did not finish within its limit of {self.limit} sweeps: "
            f"{100 * undecided:.3g} % of the sites were still undecided. {self.warning}".strip()
        )


@kernel
def _sweep(
    state: Spins,
    ys: Array,
    xs: Array,
    offsets: Array,
    weights: Floats,
    field: float,
    edges: Floats,
    key: Any,
    left: int,
    sweeps: int,
) -> None:
    """Run from time −`left`. Weights and field are times 2β; a site goes up if its field exceeds
    the threshold of its random number.
    """
    reach, width, flat = offsets.max() // 2, state.shape[1], state.reshape(-1)
    rows, cols = state.shape[0] - 2 * reach, width - 2 * reach
    jumps = offsets[:, 0] * width + offsets[:, 1]
    known, unknown = np.array([0.0, 1.0, 0.0, -1.0]), np.array([0.0, 0.0, 1.0, 0.0])
    for time in range(left, left - sweeps, -1):
        counter = key + np.uint64(time) * np.uint64(rows * cols) * INCREMENT
        for y in range(rows):
            cell_row, cell_col = y % weights.shape[0], 0
            for x in range(cols):
                inner = reach <= y < rows - reach and reach <= x < cols - reach
                centre, doubt = field, 0.0
                for j in range(len(jumps)):
                    at = (
                        y * width + x + jumps[j]
                        if inner
                        else ys[y + offsets[j, 0]] * width + xs[x + offsets[j, 1]]
                    )
                    code = flat[np.uint64(at)] & 3
                    weight = weights[np.uint64(cell_row), np.uint64(cell_col), j]
                    centre += weight * known[code]
                    doubt += abs(weight) * unknown[code]
                counter += INCREMENT
                bits = draw(counter)
                high = edges[bits >> BUCKET_SHIFT]
                low = edges[(bits >> BUCKET_SHIFT) + np.uint64(1)]
                least, most = centre - doubt, centre + doubt
                if rarely(((low <= least) & (least <= high)) | ((low <= most) & (most <= high))):
                    high = tolerance(fraction(bits), True)
                up, down = least > high, most <= high
                flat[np.uint64((y + reach) * width + x + reach)] = _UNDECIDED - up - 3 * down
                cell_col = 0 if cell_col + 1 == weights.shape[1] else cell_col + 1
