"""Pattern sets as pictures: dark is +1, and bars of a third colour part the patterns of a set."""

import json
import warnings
from pathlib import Path

import numpy as np
from PIL import Image, ImageOps, PngImagePlugin, UnidentifiedImageError

from hopscape.engine.arrays import Array, Floats
from hopscape.engine.errors import InputError
from hopscape.engine.lattice.patterns import MAX_CELL, PatternSet

MAX_SIDE = 8192
_KEY = "Hopscape patterns"
_SCALE = 16


def open_picture(path: Path) -> Image.Image:
    """Open a picture, refusing a huge one before it is decoded."""
    too_large = InputError(f"a picture may have at most {MAX_SIDE} pixels a side.")
    try:
        with warnings.catch_warnings(action="ignore"), Image.open(path) as image:
            if max(image.size) > MAX_SIDE:
                raise too_large
            upright = ImageOps.exif_transpose(image)
            upright.format = image.format
            return upright
    except Image.DecompressionBombError:
        raise too_large from None
    except InputError:
        raise
    except (UnidentifiedImageError, SyntaxError, ValueError):
        raise InputError("this is not a picture, or it is damaged.") from None


def darkness(image: Image.Image) -> Floats:
    """Return 1 for the darkest pixels and 0 for the lightest, as seen on white paper."""
    if image.mode.startswith(("I", "F")):
        light = np.asarray(image, dtype=np.float32) / 65535
        light[np.asarray(image) == image.info.get("transparency", -1)] = 1
    else:
        grey = np.asarray(image.convert("RGBA").convert("LA"), dtype=np.float32) / 255
        light = 1 - (1 - grey[..., 0]) * grey[..., 1]
        light = light if np.ptp(light) else light - np.ptp(grey[..., 1]) * grey[..., 1]  # white ink
    span = np.ptp(light)
    return np.asarray((light.max() - light) / span if span else light < 0.5, dtype=np.float32)


def read_picture(path: Path) -> PatternSet:
    """Read one pattern, or several in a row or column, at one pixel a site or evenly enlarged."""
    image = open_picture(path)
    if _KEY in image.info and (ours := _read_own(image)):
        return ours
    stack = _parted(image)
    scale = _enlargement(stack, native=image.format == "PPM")
    if max(stack.shape[1:]) > MAX_CELL * scale:
        raise InputError(
            "{} × {} pixels are no pattern of up to {} sites a side, enlarged by a whole "
            "factor.".format(*stack.shape[1:], MAX_CELL)
        )
    return PatternSet(stack[:, ::scale, ::scale])


def write_png(patterns: PatternSet, path: Path) -> None:
    """Write the set side by side, enlarged, with its names and scale in a text chunk."""
    grey = np.where(patterns.cells > 0, 0, 255).astype(np.uint8)
    strip = np.hstack(list(np.pad(grey, [(0, 0), (0, 0), (0, 1)], constant_values=128)))[:, :-1]
    info = PngImagePlugin.PngInfo()
    info.add_text(_KEY, json.dumps([patterns.names, patterns.cell_shape]))
    Image.fromarray(strip.repeat(_SCALE, 0).repeat(_SCALE, 1)).save(path, pnginfo=info)


def write_pbm(cell: Array, path: Path) -> None:
    Image.fromarray(cell < 0).save(path)


def _read_own(image: Image.Image) -> PatternSet | None:
    """Read what `write_png` wrote, unless a paint program has since changed its size."""
    try:
        names, (rows, cols) = json.loads(image.info[_KEY])
        if image.size != ((len(names) * (cols + 1) - 1) * _SCALE, rows * _SCALE):
            return None
    except (ValueError, TypeError):
        return None
    dark = np.asarray(image.convert("L"))[_SCALE // 2 :: _SCALE, _SCALE // 2 :: _SCALE] < 128
    return PatternSet([dark[:, k * (cols + 1) :][:, :cols] for k in range(len(names))], names)


def _parted(image: Image.Image) -> Array:
    """Return the parts between the bars as (K, rows, cols) pixels of ±1."""
    on_paper = Image.alpha_composite(Image.new("RGBA", image.size, "white"), image.convert("RGBA"))
    colours = (np.asarray(on_paper) >> 4).view(np.uint32)[..., 0]
    dark, stacked = darkness(image), _third_colour(colours.T).any()
    if stacked:
        dark, colours = dark.T, colours.T
    bars = _third_colour(colours)
    low, high = dark[:, ~bars].min(), dark[:, ~bars].max()
    dark = (dark - low) / (high - low) if high > low else dark
    tones = np.digitize(dark, [1 / 3, 2 / 3]).astype(np.int8) - 1
    bars |= ~tones.any(axis=0)
    if not tones[:, ~bars].all():
        row, col = np.argwhere((tones == 0) & ~bars)[0][:: -1 if stacked else 1]
        raise InputError(
            f"the pixel at row {row}, column {col} is neither dark nor light; "
            "use two tones with no frame or grid, and enlarge without smoothing."
        )
    edges = np.flatnonzero(np.diff(np.r_[True, bars, True])).reshape(-1, 2)
    if np.ptp(np.diff(edges)):
        raise InputError("the patterns between the grey bars differ in width.")
    if 2 * np.max(edges[1:, 0] - edges[:-1, 1], initial=0) > edges[0, 1] - edges[0, 0]:
        raise InputError("the grey part is too wide to be a bar between patterns; use two tones.")
    stack = np.stack([tones[:, left:right] for left, right in edges])
    return stack.swapaxes(1, 2) if stacked else stack


def _third_colour(colours: Array) -> Array:
    """Return which columns are all of one colour that no mixed column has."""
    plain = (colours == colours[0]).all(axis=0)
    return np.asarray(plain & ~np.isin(colours[0], colours[:, ~plain]) & ~plain.all())


def _enlargement(stack: Array, native: bool) -> int:
    """Return the side of the square blocks that the pictures are made of."""
    rows, cols = stack.shape[1:]
    changes = np.r_[
        np.flatnonzero(np.diff(stack, axis=1).any(axis=(0, 2))) + 1,
        np.flatnonzero(np.diff(stack, axis=2).any(axis=(0, 1))) + 1,
    ]
    scale = int(np.gcd.reduce(np.r_[changes, rows, cols]))
    if max(rows, cols) > MAX_CELL or scale == 1:
        return scale
    if native or not len(changes):
        return 1
    raise InputError(
        f"this may be a {rows} × {cols} pattern, or a {rows // scale} × {cols // scale} one "
        f"enlarged {scale} times; enlarge it past {MAX_CELL} pixels to mean the smaller, "
        "or save it as PBM to mean every pixel."
    )
