"""One colour a pattern, everywhere."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike

from hopscape.engine.arrays import Array, Floats

# Okabe and Ito's colours first: they keep the thesis's four hues, and suit colour-blind readers.
PATTERN_COLOURS = (
    *("#d55e00", "#009e73", "#0072b2", "#f0e442", "#cc79a7", "#56b4e9", "#e69f00", "#8c8c8c"),
    *("#7b4fc9", "#99b31f", "#b3263c", "#44d7c2", "#a6763f", "#f4a9a0", "#3f5fe0", "#d13fc4"),
)
INK = "#222222"


def pattern_colours(count: int, chosen: Sequence[str] = ()) -> Floats:
    """Return (count, 3) RGB values from 0 to 1; `chosen` overrides where it is not empty."""
    picks = [*chosen, *[""] * count]
    return np.array([rgb(picks[k] or PATTERN_COLOURS[k]) for k in range(count)])


def rgb(code: str) -> Floats:
    return np.frombuffer(bytes.fromhex(code[1:]), np.uint8) / 255


def to_bytes(colours: ArrayLike) -> Array:
    return np.asarray(np.rint(np.clip(np.asarray(colours), 0, 1) * 255).astype(np.uint8))


def mix(colour: ArrayLike, other: ArrayLike, part: ArrayLike) -> Floats:
    """Return the colour `part` of the way from `colour` to `other`."""
    start = np.asarray(colour)
    return np.asarray(start + np.asarray(part) * (np.asarray(other) - start))


def cell_pixels(cell: Array, colour: Floats) -> Array:
    """Return a cell as RGB bytes: its colour for +1, and a pale tint of it for −1."""
    return to_bytes([mix(colour, 1, 0.82), colour * 0.92]).take(cell > 0, axis=0)


def legible(colours: Floats, dark_ground: bool = False) -> Floats:
    """Return colours for thin lines and text: yellow darkened on white, blue lightened on black."""
    light = (colours @ [0.299, 0.587, 0.114])[..., None]
    if dark_ground:
        return mix(colours, 1, np.clip(0.5 - light, 0, 1) * 1.2)
    return np.asarray(colours * np.minimum(1, 0.62 / np.maximum(light, 0.01)))
