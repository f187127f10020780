"""A frame as colour indices and a palette: the lattice's one picture, on screen or in files."""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from hopscape.app.render.colours import mix, pattern_colours, rgb, to_bytes
from hopscape.engine.arrays import Array, Floats
from hopscape.engine.diagram.theory import GroundStates
from hopscape.engine.errors import choice, whole
from hopscape.engine.lattice.frame import Frame, extended_by_cells
from hopscape.engine.lattice.model import Model
from hopscape.engine.lattice.patterns import tile

VIEWS = ("phases", "spins", "difference", "energy")
MAX_SCALE = 64
_CODES = 224  # the rest of the palette is greys, for contours and lettering
_BLACK, _WHITE = _CODES, 255
_FADED, _DOWN, _UP = rgb("#b9b9b9"), rgb("#f4f1ea"), rgb("#20242b")
_ENERGY_RAMP = [rgb(code) for code in ("#14123a", "#7b2382", "#e4574e", "#fcb014", "#fffbd0")]
_ground_states = lru_cache(4)(GroundStates)


@dataclass(frozen=True)
class Style:
    """How a lattice is drawn.

    Attributes
    ----------
    view
        "phases": the pattern that best matches each site's surroundings, darker for its negative
        and greyer where the match is poor. "spins": dark for +1. "difference": coloured where a
        site agrees with pattern number `reference`. "energy": per site, averaged over a cell.
    contours
        Draw the edges between unlike domains.
    scale
        Pixels a site in files. By default an even number that gives about 1000 pixels.
    caption, legend, plot
        Additions in files: below the lattice, or with a plot beside it. The plot is of the shares,
        or of the overlaps where a pattern competes with its negative.
    colours
        "#rrggbb" for each pattern, or "" for its usual colour.
    """

    view: str = "phases"
    reference: int = 0
    contours: bool = False
    scale: int | None = None
    caption: bool = False
    legend: bool = False
    plot: bool = False
    colours: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        object.__setattr__(self, "view", choice("view", self.view, VIEWS))
        if self.scale is not None:
            object.__setattr__(self, "scale", whole("scale", self.scale, 1, MAX_SCALE))


def lattice_codes(frame: Frame, style: Style, scale: int = 1, stride: int = 1) -> Array:
    """Return palette indices (uint8), `scale` pixels a site, of every `stride`-th site."""
    every = np.s_[::stride, ::stride]
    spins, patterns = frame.spins[every], frame.model.patterns
    if style.view == "phases":
        (phases, matches), size = frame.local_phases(stride), patterns[0].size
        levels = _levels(len(patterns))
        codes = _match_codes(size, levels).take(matches, mode="wrap")
        codes += phases * np.uint8(4 * levels)
        codes += spins > 0
    elif style.view == "spins":
        codes = (spins > 0).view(np.uint8)
    elif style.view == "difference":
        reference = tile(patterns[style.reference % len(patterns)], frame.grid.size)
        codes = (spins == reference[every]).view(np.uint8)
    else:
        from scipy.ndimage import uniform_filter

        # Averaging over a cell removes the cell's own texture, which would hide the walls.
        local = (frame.spins * (frame.fields() + frame.model.field) / -2).astype(np.float32)
        cell, rim = patterns.cell_shape, max(patterns.cell_shape)
        mean = uniform_filter(extended_by_cells(local, cell, rim), cell)[rim:-rim, rim:-rim]
        depth = mean[every] / lowest_energy(frame.model)
        codes = ((1 - depth).clip(0, 1) * (_CODES - 1)).astype(np.uint8)
    if scale > 1:
        codes = codes.repeat(scale, axis=1).repeat(scale, axis=0)
    if style.contours:
        _draw_contours(
            codes, frame, scale, stride, _BLACK if style.view == "phases" else _CODES - 1
        )
    return np.asarray(codes)


def lowest_energy(model: Model) -> float:
    """Return the dark end of the energy view: a fifth below the best pattern's energy per site."""
    theory = _ground_states(model.patterns, model.radius)
    return 1.2 * (min(float(theory.scores_at(model.alpha).min()), -0.1) - abs(model.field))


def palette(style: Style, count: int, spin_contrast: float = 0.0) -> Array:
    """Return (256, 3) bytes. In the phase view, spins show through with `spin_contrast` 0 to 1."""
    colours = pattern_colours(count, style.colours)
    table = np.zeros((256, 3))
    table[_BLACK:] = np.linspace(0, 1, 256 - _BLACK)[:, None]
    if style.view == "phases":
        signed = np.stack([colours, negative(colours)], axis=1)[:, :, None]
        shades = mix(_FADED, signed, np.linspace(0.12, 1, _levels(count))[:, None])
        down, up = mix(shades, 1, 0.3 * spin_contrast), shades * (1 - 0.22 * spin_contrast)
        entries = np.stack([down, up], axis=3).reshape(-1, 3)
        table[: len(entries)] = entries
    elif style.view == "energy":
        ramp = np.linspace(0, len(_ENERGY_RAMP) - 1, _CODES)
        for channel, stops in enumerate(np.transpose(_ENERGY_RAMP)):
            table[:_CODES, channel] = np.interp(ramp, np.arange(len(stops)), stops)
    else:
        table[:2] = (
            [_DOWN, _UP] if style.view == "spins" else [_UP, colours[style.reference % count]]
        )
        table[_CODES - 1] = rgb("#ff2fa0")
    return to_bytes(table)


def spin_pixels(spins: Array) -> Array:
    """Return RGB bytes: dark for +1, light for −1, and orange for 0, which is undecided."""
    return to_bytes([rgb("#e69f00"), _UP, _DOWN]).take(spins, axis=0)


def negative(colours: Floats) -> Floats:
    """Return the colours of the patterns' negatives."""
    return colours * 0.52


def legend(style: Style, names: tuple[str, ...]) -> list[tuple[str, list[Floats]]]:
    """Return what the colours of a view mean: a text and its swatches for each entry."""
    colours = pattern_colours(len(names), style.colours)
    if style.view == "spins":
        return [("+1", [_UP]), ("−1", [_DOWN])]
    if style.view == "energy":
        return [("energy per site: from the ground state (purple) to 0", _ENERGY_RAMP)]
    if style.view == "difference":
        k = style.reference % len(names)
        return [(f"as in {names[k]}", [colours[k]]), ("reversed", [_UP])]
    pairs = [(name, [one, negative(one)]) for name, one in zip(names, colours, strict=True)]
    return [*pairs, ("poor match", [_FADED]), ("darker: negative", [])]


def _levels(count: int) -> int:
    return min(_CODES // (4 * count), 16)


@lru_cache
def _match_codes(size: int, levels: int) -> Array:
    """Map a window's sum, indexed with wrap-around, to the sign and level part of a code."""
    sums = np.r_[0 : size + 1, -size:0]
    chance = min(1.6 / np.sqrt(size), 0.5)  # about what the best of a few patterns gets in noise
    level = np.rint(((np.abs(sums) / size - chance) / (0.95 - chance)).clip(0, 1) * (levels - 1))
    return np.asarray(2 * (level + levels * (sums < 0)), np.uint8)


def _draw_contours(codes: Array, frame: Frame, scale: int, stride: int, ink: int) -> None:
    for view, edges in zip((codes, codes.T), frame.contours(), strict=True):
        edges = edges if view is codes else edges.T
        if stride > 1:  # keep the edges that lie between the sites shown
            edges = np.logical_or.reduceat(edges[:, ::stride], np.arange(0, len(edges), stride))
        for offset in range(scale - 1, scale + (scale >= 6)):
            view[offset::scale][: len(edges)][edges.repeat(scale, axis=1)] = ink
