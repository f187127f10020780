"""A flat view of a diagram: its picture, its ticks and its title."""

from itertools import combinations
from typing import NamedTuple

import numpy as np
from PIL import Image

from hopscape.app.render.colours import mix, to_bytes
from hopscape.app.render.words import alpha_symbol
from hopscape.engine.arrays import Array, Floats
from hopscape.engine.diagram.sections import Flat, Section
from hopscape.engine.diagram.simplex import onto_simplex
from hopscape.engine.diagram.volume import Volume

# How far a colour fades to white under each of `phases.DOUBTS`.
FADES = (0.8, 0.45, 0.5)
NEAR_CUT = 0.02  # samples and points this close to a cut are shown in it
_NODES = 64


class Label(NamedTuple):
    """Text that belongs at `place` on the outline, set off in the direction `outward`."""

    place: Floats
    outward: Floats
    text: str
    pattern: int


def plane_points(low: Floats, high: Floats, shape: tuple[int, int]) -> Floats:
    """Return (rows, cols, 2) points from corner `low` to corner `high`, y rising with the row."""
    x, y = (np.linspace(low[i], high[i], shape[1 - i]) for i in (0, 1))
    return np.stack(np.meshgrid(x, y), axis=-1)


def flat_picture(
    volume: Volume, flat: Flat, low: Floats, high: Floats, shape: tuple[int, int], colours: Floats
) -> Array:
    """Return (rows, cols, 4) RGBA bytes of a rectangle of the plane, with y rising with the row.

    The smooth channels are enlarged first and compared afterwards, so walls are sharp.
    """
    rows, cols = shape
    nodes = onto_simplex(flat.barycentric(plane_points(low, high, (_NODES, _NODES))))
    box = (0.5, 0.5, _NODES - 0.5, _NODES - 0.5)
    planes = [
        np.asarray(Image.fromarray(plane).resize((cols, rows), Image.Resampling.BILINEAR, box))
        for plane in np.moveaxis(volume.channels(nodes), -1, 0)
    ]
    winners, best = np.zeros(shape, np.uint8), planes[0]
    for k in range(1, len(colours)):
        winners[planes[k] > best] = k
        best = np.maximum(best, planes[k])
    disorder, mixture, mosaic = np.moveaxis(
        volume.source.margins(np.moveaxis(np.array(planes), 0, -1)) < 0, -1, 0
    )
    y, x = np.ogrid[:rows, :cols]
    shades = np.array([0, FADES[2], FADES[1], -0.3, FADES[0], 0])
    shade = mosaic.astype(np.uint8)
    np.copyto(shade, ((x - y) % 8 < 2) + np.uint8(2), where=mixture)
    np.copyto(shade, ((x % 6 < 2) & (y % 6 < 2)) + np.uint8(4), where=disorder)
    tinted = mix(colours[:, None], (shades > 0)[:, None] * 1.0, np.abs(shades)[:, None])
    table = np.c_[to_bytes(tinted).reshape(-1, 3), np.full(tinted.size // 3, 255, np.uint8)]
    pixels = table.view(np.uint32)[:, 0].take(winners * np.uint8(len(shades)) + shade)
    corner = flat.barycentric(low).astype(np.float32)
    per_x = (flat.barycentric([high[0], low[1]]) - corner).astype(np.float32) / cols
    per_y = (flat.barycentric([low[0], high[1]]) - corner).astype(np.float32) / rows
    for start, along, up in zip(corner, per_x, per_y, strict=True):
        pixels[
            (x + 0.5).astype(np.float32) * along
            < -(start + (y + 0.5).astype(np.float32) * up) - 1e-6
        ] = 0
    return np.asarray(pixels.view(np.uint8).reshape(rows, cols, 4))


def theory_lines(theory: Volume, flat: Flat) -> list[Floats]:
    """Return the straight walls, (2, 2) each, of a diagram whose scores are linear in α."""
    count = len(theory.source.patterns)
    scores = theory.source.channels(flat.vertices @ flat.section.corners)[:, :count]
    corners = np.c_[flat.outline, scores]
    lines = []
    for j, k in combinations(range(2, 2 + count), 2):
        gaps = corners[:, j] - corners[:, k]
        sides = np.flatnonzero((gaps > 0) != (np.roll(gaps, -1) > 0))
        after = (sides + 1) % len(corners)
        ends = mix(
            corners[sides], corners[after], (gaps[sides] / (gaps[sides] - gaps[after]))[:, None]
        )
        for rival in set(range(2, 2 + count)) - {j, k}:
            lead = ends[:, j] - ends[:, rival]
            if (lead < 0).all():
                ends = ends[:0]
            elif (lead < 0).any():
                ends[lead.argmin()] = mix(ends[0], ends[1], lead[0] / (lead[0] - lead[1]))
        if len(ends):
            lines.append(ends[:, :2])
    return lines


def side_labels(flat: Flat, spacing: float) -> tuple[list[Label], list[Label]]:
    """Return ticks at least `spacing` apart, and a title for each side.

    Each side is ticked with the weight that grows most along it, anticlockwise.
    """
    ticks, titles = [], []
    alphas = flat.vertices @ flat.section.corners
    for i, start in enumerate(flat.outline):
        j = (i + 1) % len(alphas)
        side, growth = flat.outline[j] - start, alphas[j] - alphas[i]
        length, k = float(np.linalg.norm(side)), int(growth.argmax())
        if length < spacing or growth[k] < 1e-6:
            continue
        outward = np.array([side[1], -side[0]]) / length
        # A tick runs along the line on which its weight is constant.
        slope = (flat.barycentric(np.eye(2)) - flat.barycentric([0, 0])) @ flat.section.corners[
            :, k
        ]
        level = np.array([slope[1], -slope[0]]) / np.linalg.norm(slope)
        level = level * np.sign(level @ outward) if abs(level @ outward) > 0.5 else outward
        steps = [unit * 10.0**power for power in range(-4, 1) for unit in (1, 2, 5)]
        step = next((one for one in steps if one / growth[k] * length >= spacing), 1)
        for value in (
            np.arange(np.ceil(alphas[i, k] / step - 1e-4), alphas[j, k] / step + 1e-4) * step
        ):
            along = (value - alphas[i, k]) / growth[k]
            # Near a corner a tick would run into the next side's, or read as the weight of the
            # pattern that is named there.
            named = len(flat.section.chosen) == 3 and along < 1e-6
            if along * length < length - spacing * 0.3 and not named:
                ticks.append(Label(start + along * side, level, f"{abs(value):.4g}", k))
        titles.append(Label(start + side / 2, outward, alpha_symbol(k), k))
    return ticks, titles


def corner_labels(flat: Flat, names: tuple[str, ...]) -> list[Label]:
    """Name the pattern at each corner of a line or a triangle; a cut's corners are no patterns."""
    count = len(flat.section.chosen)
    if count == 4:
        return []
    places = flat.place(np.eye(count))
    spokes = places - places.mean(axis=0)
    spokes /= np.linalg.norm(spokes, axis=1, keepdims=True)
    return [Label(places[k], spokes[k], names[k], k) for k in range(count)]


def cut_title(flat: Flat) -> str:
    """Return the equation of a cut in the weights α, or "" if the view is the whole diagram."""
    section, cut = flat.section, flat.cut
    if len(section.chosen) < 4:
        return ""
    terms = [
        ("" if weight == 1 else f"{weight:.2f} ") + alpha_symbol(k)
        for k, weight in zip(section.chosen, cut.weights, strict=True)
        if weight >= 0.005
    ]
    return f"{' + '.join(terms)} = {cut.level * section.free:.3f}"


def held_text(section: Section) -> str:
    """Return the weights that a section holds, or "" if there are none."""
    held = [
        f"{alpha_symbol(k)} = {w:.3f}"
        for k, w in enumerate(section.held)
        if k not in section.chosen
    ]
    return ", ".join(held)
