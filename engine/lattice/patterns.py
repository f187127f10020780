"""A named set of ±1 patterns, each tiled over the plane from row 0, column 0."""

from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from typing import Any
from unicodedata import normalize

import numpy as np
from numpy.typing import ArrayLike

from hopscape.engine.arrays import Array, Floats, Spins, frozen
from hopscape.engine.errors import InputError, choice, number
from hopscape.engine.pictured import Pictured
from hopscape.engine.randomness import checked_seed, uniform

MAX_PATTERNS = 16
MAX_CELL = 32
MAX_NAME = 60
RESERVED_NAMES = ("periodic", "free", "rotate", "random", "noise", "exact")


class PatternSet(Pictured):
    """K patterns of one cell shape. Immutable; `np.asarray` of it is (K, rows, cols) int8.

    Parameters
    ----------
    cells
        (K, rows, cols) values of ±1, or of 0/1 with 0 for −1. A 2-D array is one pattern.
    names
        One a pattern; P1, P2, ... where missing or empty.
    """

    def __init__(self, cells: ArrayLike, names: Sequence[str] | None = None) -> None:
        self.cells: Spins = frozen(_checked_cells(cells))
        self.names = _checked_names(names or [""] * len(self.cells), len(self.cells))

    @classmethod
    def of(cls, patterns: "PatternSet | ArrayLike") -> "PatternSet":
        """Return `patterns` itself, or a plain array as a set."""
        return patterns if isinstance(patterns, PatternSet) else cls(patterns)

    @property
    def cell_shape(self) -> tuple[int, int]:
        return self.cells.shape[1], self.cells.shape[2]

    def signed(self, name: str, what: str, others: Sequence[str] = ()) -> Spins:
        """Return the cell of the pattern called `name`, or its negative for "-name".

        `what` and `others` name the setting and its other valid values, for the error.
        """
        text = str(name).strip()
        negative = text.startswith(("-", "−"))
        folded = [name.casefold() for name in self.names]
        wanted = normalize("NFC", text[negative:]).strip().casefold()
        if wanted not in folded:
            choice(what, name, [*self.names, *others])
        cell: Spins = self.cells[folded.index(wanted)]
        return -cell if negative else cell

    def favoured(self, index: int, field: float) -> str:
        """Return the name of a pattern or of its negative, whichever a field prefers."""
        return "-" * bool(field * self.cells[index].sum(dtype=int) < 0) + self.names[index]

    def drawings(self) -> dict[str, list[str]]:
        """Return each name with its cell as rows of '#' and '.'."""
        return dict(zip(self.names, map(cell_rows, self.cells), strict=True))

    @classmethod
    def from_drawings(cls, drawings: Mapping[str, Any]) -> "PatternSet":
        """Undo `drawings`."""
        if not all(isinstance(rows, list | tuple) for rows in drawings.values()):
            raise InputError("Each pattern is a list of rows such as '.#.'.")
        return cls([rows_cell([*map(str, rows)]) for rows in drawings.values()], [*drawings])

    def correlations(self) -> Floats:
        """Return the (K, K) means of P_j P_k over a cell."""
        flat = self.cells.reshape(len(self), -1).astype(float)
        return np.asarray(flat @ flat.T / flat.shape[1])

    @cached_property
    def originals(self) -> Array:
        """For each pattern, the first that is equal to it up to sign: usually itself."""
        return frozen((np.abs(self.correlations()) == 1).argmax(axis=0))

    def twins(self) -> str:
        """Say in words which patterns are equal up to sign, or return "" if none are."""
        pairs = np.argwhere(np.triu(np.abs(self.correlations()) == 1, 1))
        words = " and ".join(self.names[k] for k in pairs[0]) if len(pairs) else ""
        return words and f"{words} are equal up to sign, so they are one phase"

    def __len__(self) -> int:
        return len(self.cells)

    def __iter__(self) -> Iterator[Spins]:
        return iter(self.cells)

    def __getitem__(self, index: Any) -> Any:
        return self.cells[index]

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> Array:
        return np.array(self.cells, dtype=dtype, copy=copy)

    def __eq__(self, other: object) -> bool:
        return (
            isinstance(other, PatternSet)
            and self.names == other.names
            and np.array_equal(self.cells, other.cells)
        )

    def __hash__(self) -> int:
        return hash((self.names, self.cells.tobytes()))

    def __repr__(self) -> str:
        return "<PatternSet {}: {} × {}>".format(", ".join(self.names), *self.cell_shape)


def random_patterns(
    count: int, shape: tuple[int, int] = (5, 5), correlation: float = 0.0, seed: int | None = None
) -> PatternSet:
    """Return distinct patterns whose pairwise correlations are near `correlation`, 0 to 1.

    Each is a noisy copy of one parent. Of many such sets, the closest to the aim is taken.
    """
    check_cell_limits(count, *shape)
    aim, size = number("correlation", correlation, 0, 1), shape[0] * shape[1]
    draws = uniform(checked_seed(seed), (100, count + 1, size))
    parents = np.where(draws[:, :1] < 0.5, 1.0, -1.0)
    sets = np.where(draws[:, 1:] < (1 + np.sqrt(aim)) / 2, parents, -parents)
    found = (sets @ sets.swapaxes(1, 2) / size)[:, *np.triu_indices(count, 1)]
    misfit = (np.square(found - aim) + 10 * (np.abs(found) == 1)).sum(axis=1)
    return PatternSet(sets[misfit.argmin()].reshape(count, *shape))


def tile(cell: Array, shape: tuple[int, int], origin: tuple[int, int] = (0, 0)) -> Array:
    """Repeat the last two axes of `cell` over `shape` sites, starting at site `origin`."""
    rows, cols = ((np.arange(shape[i]) + origin[i]) % cell.shape[i - 2] for i in (0, 1))
    return np.asarray(cell.take(cols, axis=-1).take(rows, axis=-2))


def cell_rows(cell: Array) -> list[str]:
    """Return a cell as lines of '#' for +1 and '.' for −1."""
    return ["".join("#" if value > 0 else "." for value in row) for row in cell]


def rows_cell(rows: Sequence[str]) -> Spins:
    """Undo `cell_rows`."""
    if not rows or len({len(row) for row in rows}) > 1 or set("".join(rows)) - set("#."):
        raise InputError(f"A pattern is rows of '#' and '.', all of one length, not {rows}.")
    return np.array([[1 if mark == "#" else -1 for mark in row] for row in rows], np.int8)


def check_cell_limits(count: int, rows: int, cols: int) -> None:
    """Refuse a set that is too large, before anything is made of it."""
    if not 1 <= count <= MAX_PATTERNS:
        raise InputError(f"A set holds 1 to {MAX_PATTERNS} patterns, not {count}.")
    if not (1 <= rows <= MAX_CELL and 1 <= cols <= MAX_CELL):
        raise InputError(f"A pattern has 1 to {MAX_CELL} rows and columns, not {rows} × {cols}.")


def _checked_cells(cells: ArrayLike) -> Spins:
    try:
        values = np.asarray(cells)
    except ValueError:
        raise InputError("All patterns must have the same number of rows and columns.") from None
    if values.dtype.kind not in "biuf" or values.ndim not in (2, 3):
        raise InputError("Patterns must be numbers in an array of shape (K, rows, cols).")
    values = values[None] if values.ndim == 2 else values
    check_cell_limits(*values.shape)
    return as_spins(values)


def as_spins(values: Array) -> Spins:
    """Return values of ±1, or of 0 and 1, as ±1."""
    if not any(((values == 1) | (values == low)).all() for low in (-1, 0)):
        found = np.unique(values).tolist()
        shown = ", ".join(f"{value:g}" for value in sorted(found)[:5])
        raise InputError(f"Patterns must hold only ±1 or only 0 and 1, but these hold {shown}.")
    return np.ascontiguousarray(np.where(values > 0, np.int8(1), np.int8(-1)))


def _checked_names(given: Sequence[str], count: int) -> tuple[str, ...]:
    if len(given) != count:
        raise InputError(f"{count} patterns need {count} names, not {len(given)}.")
    names = tuple(
        " ".join(normalize("NFC", str(name)).split()) or f"P{k + 1}" for k, name in enumerate(given)
    )
    folded = [name.casefold() for name in names]
    for name, key in zip(names, folded, strict=True):
        if key in RESERVED_NAMES:
            raise InputError(f"A pattern cannot be called '{name}': that names a boundary or fill.")
        if name.startswith(("-", "−")):
            raise InputError(
                f"The name '{name}' cannot start with a minus, which means a negative."
            )
        if len(name) > MAX_NAME or not name.isprintable():
            raise InputError(f"A name is at most {MAX_NAME} printable characters: {name[:70]!r}.")
        if folded.count(key) > 1:
            raise InputError(f"Two patterns are called '{name}'.")
    return names
