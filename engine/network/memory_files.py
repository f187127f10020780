"""Loading patterns for a memory: the bundled alphabet, pictures, and pattern files."""

import os
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from hopscape.engine.arrays import Spins
from hopscape.engine.errors import InputError, whole
from hopscape.engine.files import PathLike, ending, locate, reading, replacing
from hopscape.engine.lattice.pattern_files import PICTURE_ENDINGS, load_patterns, read_array
from hopscape.engine.lattice.patterns import rows_cell
from hopscape.engine.network.memory import checked_memories

ALPHABET = "alphabet"
_USUAL_SIDE = 64


def load_memories(
    sources: PathLike | Sequence[PathLike] = ALPHABET, size: tuple[int, int] | None = None
) -> tuple[Spins, list[str]]:
    """Return (P, rows, cols) patterns and their names, the first two arguments of `Memory`.

    A source is "alphabet", a pattern set, or any picture. One that is no pixel art is reduced to
    `size` (by default that of the patterns before it, or 64 a side) and split at its mean tone.
    """
    cells: list[Spins] = []
    names: list[str] = []
    if size is not None:
        size = whole("rows", size[0], 1, 1000), whole("cols", size[1], 1, 1000)
    for source in [sources] if isinstance(sources, str | os.PathLike) else sources:
        found, titles = _read(source, size or (cells[0].shape if cells else None))
        if cells and found[0].shape != cells[0].shape:
            raise InputError(
                "{}: its patterns are {} × {}, but the others {} × {}.".format(
                    source, *found[0].shape, *cells[0].shape
                )
            )
        cells += list(found)
        for title in titles:
            names.append(fresh_name(title, names))
    return checked_memories(cells), names


def save_memories(patterns: Spins, target: PathLike) -> None:
    ending(target, (".npy",), "a file of memories")
    with replacing(target) as scratch, scratch.open("wb") as stream:
        np.save(stream, patterns)


def fresh_name(name: str, taken: Sequence[str]) -> str:
    """Return `name`, with a number after it if it is taken."""
    return next(
        one for n in range(1, len(taken) + 2) if (one := name + f" {n}" * (n > 1)) not in taken
    )


def _read(source: PathLike, size: tuple[int, ...] | None) -> tuple[Spins, Sequence[str]]:
    if source == ALPHABET:
        blocks = locate(ALPHABET, "memories", "set").read_text(encoding="utf-8").split("\n\n")
        letters = [block.split() for block in blocks]
        return np.array([rows_cell(rows) for _, *rows in letters]), [rows[0] for rows in letters]
    path = locate(source, "patterns", "pattern set")
    if path.suffix.lower() == ".npy":
        with reading(path):
            array = read_array(path)
            cells = checked_memories(array[None] if array.ndim == 2 else array)
        return cells, [f"P{k + 1}" for k in range(len(cells))]
    picture = path.suffix.lower() in (*PICTURE_ENDINGS, ".jpg", ".jpeg", ".webp")
    try:
        patterns = load_patterns(path)
    except InputError:
        if not picture:
            raise
    else:
        if not picture or size in (None, patterns.cell_shape) or len(patterns) > 1:
            return patterns.cells, [path.stem] if patterns.names == ("P1",) else patterns.names
    return _reduced(path, size)[None], [path.stem]


def _reduced(path: Path, size: tuple[int, ...] | None) -> Spins:
    from PIL import Image

    from hopscape.engine.lattice.pattern_pictures import darkness, open_picture

    with reading(path):
        dark = Image.fromarray(darkness(open_picture(path)))
    shrink = min(_USUAL_SIDE / max(dark.size), 1)
    rows, cols = size or (max(round(side * shrink), 1) for side in dark.size[::-1])
    tones = np.asarray(dark.resize((cols, rows), Image.Resampling.BOX))
    two_tones = np.isin(np.asarray(dark).round(1), (0, 1)).mean() > 0.9
    return np.where(tones > (0.5 if two_tones else tones.mean()), 1, -1).astype(np.int8)
