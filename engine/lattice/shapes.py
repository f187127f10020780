"""Shapes and brush strokes, and painting them onto spins.

Positions are (column, row) in sites. Angles are in degrees, clockwise as the lattice is shown.
A fill is a pattern's name, "-name" for its negative, or "random".
"""

import base64
import io
from pathlib import Path
from typing import Annotated, Literal

import numpy as np
from pydantic import Field, field_validator

from hopscape.engine.arrays import Array, Floats, Spins
from hopscape.engine.errors import InputError
from hopscape.engine.files import reading
from hopscape.engine.lattice.patterns import PatternSet, tile
from hopscape.engine.lattice.schema import Finite, Fraction, Positive, Record
from hopscape.engine.randomness import derive, random_spins, uniform

RANDOM = "random"
_BAND = 1 << 20  # sites painted at a time, which bounds the scratch memory
_MASK_SIDE = 1024


class Mark(Record):
    """Something that covers sites with a fill."""

    fill: str

    def bounds(self) -> tuple[Floats, Floats]:
        """Return the lowest and the highest (column, row) that may be covered."""
        raise NotImplementedError

    def covers(self, x: Array, y: Array, seed: int) -> Array:
        """Return which of the sites at columns `x` (n,) and rows `y` (m, 1) are covered."""
        raise NotImplementedError

    def paint(self, spins: Spins, patterns: PatternSet, seed: int) -> None:
        """Fill the covered sites of `spins` in place. Painting twice is the same as once."""
        low, high = self.bounds()
        left, top = np.clip(np.floor(low), 0, spins.shape[::-1]).astype(int)
        right, bottom = np.clip(np.ceil(high) + 1, 0, spins.shape[::-1]).astype(int)
        height = _BAND // max(right - left, 1)
        for row in range(top, bottom, height):
            x, y = np.arange(left, right), np.arange(row, min(row + height, bottom))[:, None]
            values = filled(self.fill, patterns, (len(y), len(x)), derive(seed, row), (row, left))
            covered = self.covers(x, y, derive(seed, row, 1))
            np.copyto(spins[row : row + len(y), left:right], values, where=covered)


class Boxed(Mark):
    """A shape inside a box, given by its centre, half its width and height, and its angle."""

    centre: tuple[Finite, Finite]
    semi_axes: tuple[Positive, Positive]
    angle: Finite = 0.0

    def bounds(self) -> tuple[Floats, Floats]:
        reach = np.hypot(*self.semi_axes)
        return np.array(self.centre) - reach, np.array(self.centre) + reach

    def covers(self, x: Array, y: Array, seed: int) -> Array:
        cos = np.cos(np.radians(self.angle)).round(15)
        sin = np.sin(np.radians(self.angle)).round(15)
        dx, dy = x - self.centre[0], y - self.centre[1]
        u, v = (cos * dx + sin * dy) / self.semi_axes[0], (cos * dy - sin * dx) / self.semi_axes[1]
        return self.inside(u, v, seed)

    def inside(self, u: Array, v: Array, seed: int) -> Array:
        """Return which points are covered, in coordinates that run from −1 to 1 over the box."""
        return np.asarray((u >= -1) & (u < 1) & (v >= -1) & (v < 1))


class Rectangle(Boxed):
    kind: Literal["rectangle"] = "rectangle"


class Ellipse(Boxed):
    kind: Literal["ellipse"] = "ellipse"

    def inside(self, u: Array, v: Array, seed: int) -> Array:
        return np.asarray(u * u + v * v <= 1)


class Spiral(Boxed):
    """An Archimedean spiral with `pitch` sites from turn to turn, of which `part` is filled."""

    kind: Literal["spiral"] = "spiral"
    pitch: Positive = 50.0
    part: Fraction = 0.5

    def inside(self, u: Array, v: Array, seed: int) -> Array:
        radius = np.hypot(u, v)
        turns = radius * self.semi_axes[0] / self.pitch - np.arctan2(v, u) / (2 * np.pi)
        return np.asarray((radius <= 1) & (turns % 1 < self.part))


class Stripe(Boxed):
    """A band as high as its box, and endless along it."""

    kind: Literal["stripe"] = "stripe"

    def bounds(self) -> tuple[Floats, Floats]:
        return np.full(2, -np.inf), np.full(2, np.inf)

    def inside(self, u: Array, v: Array, seed: int) -> Array:
        return np.asarray((v >= -1) & (v < 1))


class Noise(Boxed):
    """A random `part` of the sites in its box."""

    kind: Literal["noise"] = "noise"
    part: Fraction = 0.3

    def inside(self, u: Array, v: Array, seed: int) -> Array:
        return np.asarray(super().inside(u, v, seed) & (uniform(seed, u.shape) < self.part))


class Picture(Boxed):
    """The dark parts of a picture, stretched over its box. `mask` is a 1-bit PNG in base64."""

    kind: Literal["image"] = "image"
    mask: str

    @field_validator("mask")
    @classmethod
    def _readable(cls, mask: str) -> str:
        _decode(mask)
        return mask

    @property
    def dark(self) -> Array:
        return _decode(self.mask)

    def inside(self, u: Array, v: Array, seed: int) -> Array:
        dark = self.dark
        row, col = (
            np.clip((w + 1) / 2 * side + 1e-9, 0, side - 1).astype(int)
            for w, side in zip((v, u), dark.shape, strict=True)
        )
        return np.asarray(super().inside(u, v, seed) & dark[row, col])


class Stroke(Mark):
    """A round brush dragged through `points`."""

    points: Annotated[tuple[tuple[Finite, Finite], ...], Field(min_length=1)]
    radius: Positive

    def bounds(self) -> tuple[Floats, Floats]:
        return np.min(self.points, axis=0) - self.radius, np.max(self.points, axis=0) + self.radius

    def covers(self, x: Array, y: Array, seed: int) -> Array:
        covered = np.zeros((len(y), len(x)), bool)
        for (x0, y0), (x1, y1) in zip(self.points, self.points[1:] or self.points, strict=False):
            dx, dy = x1 - x0, y1 - y0
            along = np.clip(((x - x0) * dx + (y - y0) * dy) / max(dx * dx + dy * dy, 1e-12), 0, 1)
            covered |= np.hypot(x - x0 - along * dx, y - y0 - along * dy) <= self.radius
        return covered


Shape = Annotated[
    Ellipse | Spiral | Rectangle | Stripe | Noise | Picture, Field(discriminator="kind")
]


def is_random(fill: str) -> bool:
    return fill.strip().casefold() in (RANDOM, "noise")


def filled(
    fill: str, patterns: PatternSet, shape: tuple[int, int], seed: int, origin: tuple[int, int]
) -> Spins:
    """Return a block of spins of one fill, whose first site is at (row, column) `origin`."""
    if is_random(fill):
        return random_spins(seed, shape)
    return tile(patterns.signed(fill, "fill", [RANDOM]), shape, origin)


def mask_from_file(path: Path) -> str:
    """Return the `mask` of a `Picture` from any picture file, reduced to 1024 pixels a side."""
    from PIL import Image

    from hopscape.engine.lattice.pattern_pictures import darkness, open_picture

    with reading(path):
        dark = Image.fromarray(darkness(open_picture(path)))
        if not np.asarray(dark).any():
            raise InputError("the picture has no dark parts to serve as a mask.")
    dark.thumbnail((_MASK_SIDE, _MASK_SIDE))
    stream = io.BytesIO()
    Image.fromarray(np.asarray(dark) < 0.5).save(stream, "PNG", optimize=True)
    return base64.b64encode(stream.getvalue()).decode()


def _decode(mask: str) -> Array:
    from PIL import Image

    try:
        image = Image.open(io.BytesIO(base64.b64decode(mask)), formats=["PNG"])
        if max(image.size) <= _MASK_SIDE:
            return ~np.asarray(image.convert("1"))
    except (OSError, ValueError, SyntaxError, Image.DecompressionBombError):
        pass
    raise InputError(f"mask must be a PNG of up to {_MASK_SIDE} pixels a side, in base64.")
