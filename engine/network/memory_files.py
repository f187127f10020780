"""Loading patterns for a memory: the bundled alphabet, pictures, and pattern files."""

import math
import os
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from hopscape.engine.arrays import Spins
from hopscape.engine.errors import InputError, listed, whole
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

    A source is "alphabet", a pattern set, or any picture. Pictures are brought to `size`: by
    default that of the pattern sets, or else that of the largest, a photograph having 64 a side.
    """
    each = [sources] if isinstance(sources, str | os.PathLike) else listed("sources", sources)
    sets = [_read(source) for source in each]
    if size is not None:
        shape = whole("rows", size[0], 1, 1000), whole("cols", size[1], 1, 1000)
    else:
        fixed = [cells.shape[1:] for cells, _, picture in sets if not picture]
        shape = fixed[0] if fixed else max((cells.shape[1:] for cells, _, _ in sets), key=math.prod)
    patterns: list[Spins] = []
    names: list[str] = []
    for source, (cells, titles, picture) in zip(each, sets, strict=True):
        if picture and cells.shape[1:] != shape:
            cells = _reduced(picture, shape)[None]
        if cells.shape[1:] != shape:
            raise InputError(
                "{}: its patterns are {} × {}, not {} × {}, and only pictures are resized.".format(
                    source, *cells.shape[1:], *shape
                )
            )
        patterns += list(cells)
        for title in titles:
            names.append(fresh_name(title, names))
    return checked_memories(patterns), names


def save_memories(patterns: Spins, target: PathLike) -> None:
    ending(target, (".npy",), "a file of memories")
    with replacing(target) as scratch, scratch.open("wb") as stream:
        np.save(stream, patterns)


def fresh_name(name: str, taken: Sequence[str]) -> str:
    """Return `name`, with a number after it if it is taken."""
    return next(
        one for n in range(1, len(taken) + 2) if (one := name + f" {n}" * (n > 1)) not in taken
    )


def _read(source: PathLike) -> tuple[Spins, Sequence[str], Path | None]:
    """Return patterns, their names, and the path if it is one picture, which can be resized."""
    if source == ALPHABET:
        blocks = locate(ALPHABET, "memories", "set").read_text(encoding="utf-8").split("\n\n")
        letters = [block.split() for block in blocks]
        return (
            np.array([rows_cell(rows) for _, *rows in letters]),
            [rows[0] for rows in letters],
            None,
        )
    path = locate(source, "patterns", "pattern set")
    if path.suffix.lower() == ".npy":
        with reading(path):
            array = read_array(path)
            cells = checked_memories(array[None] if array.ndim == 2 else array)
        return cells, [f"P{k + 1}" for k in range(len(cells))], None
    picture = path.suffix.lower() in PICTURE_ENDINGS
    try:
        patterns = load_patterns(path)
    except InputError:
        if not picture:
            raise
    else:
        titles = [path.stem] if patterns.names == ("P1",) else patterns.names
        return patterns.cells, titles, path if picture and len(patterns) == 1 else None
    return _reduced(path, None)[None], [path.stem], path


def _reduced(path: Path, size: tuple[int, ...] | None) -> Spins:
    from PIL import Image

    from hopscape.engine.lattice.pattern_pictures import darkness, open_picture

    with reading(path):
        dark = Image.fromarray(darkness(open_picture(path)))
    shrink = min(_USUAL_SIDE / max(dark.size), 1)
    rows, cols = size or (max(round(side * shrink), 1) for side in dark.size[::-1])
    tones = np.asarray(dark.resize((cols, rows), Image.Resampling.BOX))
    level = tones.mean()
    if np.isin(np.asarray(dark).round(1), (0, 1)).mean() > 0.9:  # a drawing: keep its thin lines
        level = min(4 * level, 0.5) if level < 0.5 else max(4 * level - 3, 0.5)
    return np.where(tones > level, 1, -1).astype(np.int8)
