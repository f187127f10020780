"""Loading and saving pattern sets, in the form that the file's ending names."""

from collections.abc import Sequence
from pathlib import Path
from tokenize import TokenError

import numpy as np

from hopscape.engine.arrays import Array
from hopscape.engine.errors import InputError
from hopscape.engine.files import PathLike, ending, locate, read_text, reading, replacing
from hopscape.engine.lattice.pattern_text import format_patterns, name_line, parse_patterns
from hopscape.engine.lattice.patterns import PatternSet

PICTURE_ENDINGS = (
    ".png",
    ".pbm",
    ".pgm",
    ".bmp",
    ".gif",
    ".tif",
    ".tiff",
    ".jpg",
    ".jpeg",
    ".webp",
)
SAVED_ENDINGS = (".txt", ".csv", ".npy", ".png", ".pbm")


def load_patterns(source: PathLike | Sequence[PathLike]) -> PatternSet:
    """Load a bundled set by name, a file, or a list of files that together make one set."""
    if isinstance(source, list | tuple):
        return _join([locate(item, "patterns", "pattern set") for item in source])
    if not isinstance(source, str) and not hasattr(source, "__fspath__"):
        raise InputError(f"Patterns are loaded from a name or a path, not from {source!r}.")
    path = locate(source, "patterns", "pattern set")  # type: ignore[arg-type]
    suffix = path.suffix.lower()
    if suffix in PICTURE_ENDINGS:
        from hopscape.engine.lattice.pattern_pictures import read_picture

        with reading(path):
            return read_picture(path)
    with reading(path, limit=1 << 20):
        if suffix == ".npy":
            return PatternSet(read_array(path))
        return parse_patterns(read_text(path))


def save_patterns(patterns: PatternSet, target: PathLike) -> list[Path]:
    """Write the set and return the files made: one, or for PBM a numbered one a pattern."""
    from hopscape.engine.lattice.pattern_pictures import write_pbm, write_png

    patterns, path = PatternSet.of(patterns), Path(target)
    suffix = ending(path, SAVED_ENDINGS, "a pattern file")
    if suffix == ".pbm":
        paths = pattern_paths(patterns, path)
        for cell, each in zip(patterns, paths, strict=True):
            with replacing(each) as scratch:
                write_pbm(cell, scratch)
        return paths
    with replacing(path) as scratch:
        if suffix == ".png":
            write_png(patterns, scratch)
        elif suffix == ".npy":
            with scratch.open("wb") as stream:
                np.save(stream, patterns.cells)
        else:
            text = format_patterns(patterns) if suffix == ".txt" else _as_csv(patterns)
            scratch.write_text(text, encoding="utf-8")
    return [path]


def pattern_paths(patterns: PatternSet, target: PathLike) -> list[Path]:
    """Return the files that `save_patterns` writes."""
    path = Path(target)
    if path.suffix.lower() != ".pbm" or len(patterns) == 1:
        return [path]
    return [path.with_stem(f"{path.stem}-{k + 1}") for k in range(len(patterns))]


def _as_csv(patterns: PatternSet) -> str:
    return "\n".join(
        "\n".join([name_line(name), *(",".join(map(str, row)) for row in cell), ""])
        for name, cell in zip(patterns.names, patterns, strict=True)
    )


def read_array(path: Path) -> Array:
    try:
        return np.asarray(np.lib.format.open_memmap(path, mode="r"))
    except (ValueError, SyntaxError, TokenError):
        raise InputError("this is not a NumPy array of numbers, or it is damaged.") from None


def _join(paths: list[Path]) -> PatternSet:
    sets = [load_patterns(path) for path in paths]
    if len(sets) == 1:
        return sets[0]
    names = [
        name
        for path, patterns in zip(paths, sets, strict=True)
        for name in ([path.stem] if patterns.names == ("P1",) else patterns.names)
    ]
    distinct = len({name.casefold() for name in names}) == len(names)
    return PatternSet([cell for patterns in sets for cell in patterns], names if distinct else None)
