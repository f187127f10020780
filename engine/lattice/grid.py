"""The lattice's extent and what lies beyond its edges."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np

from hopscape.engine.arrays import Array, Spins
from hopscape.engine.errors import InputError, whole
from hopscape.engine.lattice.model import Model
from hopscape.engine.lattice.patterns import tile

MAX_SIDE = 8192
OPEN_BOUNDARIES = ("periodic", "free")


class TorusError(InputError):
    """A periodic boundary has no meaning at this size, but has at `nearest`."""

    nearest: tuple[int, int]


@dataclass(frozen=True)
class Grid:
    """A size (rows, cols) and a boundary. `frame_cell` is what a frozen frame continues."""

    size: tuple[int, int]
    boundary: str
    frame_cell: Spins | None = field(compare=False)

    @classmethod
    def of(cls, model: Model, size: Any, boundary: str | None) -> "Grid":
        """Check a size and a boundary against `model`. None means its first pattern."""
        shape = checked_size(size)
        name = model.patterns.names[0] if boundary is None else str(boundary).strip()
        if name.casefold() not in OPEN_BOUNDARIES:
            return cls(shape, name, model.patterns.signed(name, "boundary", OPEN_BOUNDARIES))
        if name.casefold() == "periodic":
            _check_torus(model, shape)
        return cls(shape, name.casefold(), None)

    @property
    def periodic(self) -> bool:
        return self.boundary == "periodic"

    @property
    def sites(self) -> int:
        return self.size[0] * self.size[1]

    def spins_at(self, spins: Spins, y: Array, x: Array) -> Array:
        """Return the spins at rows `y` and columns `x`, which may lie beyond the edge."""
        (rows, cols), cell = self.size, self.frame_cell
        beyond = 0 if cell is None else cell[y % cell.shape[0], x % cell.shape[1]]
        inside = self.periodic | ((y >= 0) & (y < rows) & (x >= 0) & (x < cols))
        return np.where(inside, spins[y % rows, x % cols], beyond)

    def padded(self, spins: Spins, width: int, frame_weight: int = 1) -> Spins:
        """Return `spins` with what their neighbours see beyond the edge, `width` sites deep."""
        if self.periodic:
            return np.pad(spins, width, mode="wrap")
        if self.frame_cell is None:
            return np.pad(spins, width)
        shape = (self.size[0] + 2 * width, self.size[1] + 2 * width)
        framed = tile(self.frame_cell * np.int8(frame_weight), shape, (-width, -width))
        framed[width:-width, width:-width] = spins
        return framed


def checked_size(size: Any) -> tuple[int, int]:
    """Return (rows, cols) from a pair, or from one number for a square."""
    sides = [size, size] if np.isscalar(size) or size is None else list(size)
    if len(sides) != 2:
        raise InputError(f"size must be (rows, cols), not {size}.")
    rows, cols = (whole("Each side of the lattice", side, 1, MAX_SIDE) for side in sides)
    return rows, cols


def nearest_torus(model: Model, size: Any) -> tuple[int, int]:
    """Return the size nearest to `size` on which a periodic boundary has a meaning."""
    rows, cols = (
        cell * min(max((side + cell // 2) // cell, 2 * model.radius // cell + 1), MAX_SIDE // cell)
        for side, cell in zip(checked_size(size), model.patterns.cell_shape, strict=True)
    )
    return rows, cols


def _check_torus(model: Model, size: tuple[int, int]) -> None:
    nearest = nearest_torus(model, size)
    if nearest == size:
        return
    reach = 2 * model.radius + 1
    if min(size) < reach:
        cause = f"is narrower than the neighbourhood, which spans {reach} sites"
    else:
        cause = "is not tiled by the {}x{} cell".format(*model.patterns.cell_shape)
    message = "A periodic {}x{} lattice {}; the nearest size that works is {}x{}."
    error = TorusError(message.format(*size, cause, *nearest))
    error.nearest = nearest
    raise error
