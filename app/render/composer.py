"""A frame as a finished picture: the lattice at the top left, and any lettering beyond it."""

from collections.abc import Iterable
from importlib.util import find_spec
from pathlib import Path

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from hopscape.app.render.colours import INK, legible, pattern_colours, to_bytes
from hopscape.app.render.lattice import MAX_SCALE, Style, lattice_codes, legend, palette
from hopscape.app.render.words import beta_text, steps_text, weights_text
from hopscape.engine.arrays import Array
from hopscape.engine.errors import InputError
from hopscape.engine.lattice.frame import Frame

MAX_PIXELS = 16384
_LETTERED_WIDTH = 480


class Composer:
    """Draws the frames of one run, all at one size. The plot grows as frames go by.

    `span` is the first and last step, for the plot's axis. `by_sign` plots overlaps, not shares.
    """

    def __init__(
        self, first: Frame, style: Style, span: tuple[int, int], by_sign: bool = False
    ) -> None:
        self._style, self._span, self._by_sign = style, span, by_sign
        rows, cols = first.grid.size
        self.scale = style.scale or usual_scale(first.grid.size)
        if max(rows, cols) * self.scale > MAX_PIXELS:
            raise InputError(f"Scale {self.scale} makes the picture over {MAX_PIXELS} pixels wide.")
        names = first.model.patterns.names
        self.palette = palette(style, len(names), spin_contrast=float(self.scale >= 8))
        self._inks = to_bytes(legible(pattern_colours(len(names), style.colours))).tolist()
        self._canvas: Image.Image | None = None
        self._last: tuple[float, Array] | None = None
        if style.caption or style.legend or style.plot:
            self._lay_out(first, cols * self.scale, rows * self.scale)

    def draw(self, frame: Frame) -> Image.Image:
        """Return the picture of the next frame: mode "P" if it is the lattice alone, else "RGB"."""
        lattice = Image.fromarray(lattice_codes(frame, self._style, self.scale))
        lattice.putpalette(self.palette.tobytes())
        if self._canvas is None:
            return lattice
        if self._style.plot:
            self._extend_plot(frame)
        panel = self._canvas.copy()
        if self._style.caption:
            draw = ImageDraw.Draw(panel)
            for line, text in enumerate(self._caption(frame)):
                draw.text((self._unit, (0.5 + 1.4 * line) * self._unit), text, INK, self._font)
        left, top = self._corner
        size = max(left + panel.width, lattice.width), max(top + panel.height, lattice.height)
        picture = Image.new("RGB", size, "white")
        picture.paste(lattice)
        picture.paste(panel, self._corner)
        return picture

    def _caption(self, frame: Frame) -> list[str]:
        first = f"step {steps_text(frame.steps)}     β = {beta_text(frame.beta)}"
        first += f"     h = {frame.model.field:.3g}" * bool(frame.model.field)
        weights = weights_text(frame.model.alpha).split() if len(frame.model.alpha) > 1 else []
        lines = [" ".join(weights[i : i + 6]) for i in range(0, len(weights), 6)]
        return [first, *(("      " if i else "α = ") + line for i, line in enumerate(lines))]

    def _lay_out(self, first: Frame, wide: int, high: int) -> None:
        """Draw what stays the same on a panel. With a plot it stands beside, to suit a slide."""
        beside = self._style.plot and wide < 1.5 * high
        self._corner = (wide, 0) if beside else (0, high)
        width = max(round(0.75 * high) if beside else wide, _LETTERED_WIDTH)
        unit = self._unit = max(width // (30 if beside else 42), 13)
        self._font, small = _font(unit), _font(round(unit * 0.8))
        self._canvas = Image.new("RGB", (width, 100 * unit), "white")
        draw, y = ImageDraw.Draw(self._canvas), 0.5 * unit
        floor = high - 2 * unit if beside else 0
        if self._style.caption:
            y += 1.4 * unit * len(self._caption(first))
        if self._style.legend:
            y = self._draw_legend(
                draw, legend(self._style, first.model.patterns.names), y, width, small
            )
        if self._style.plot:
            left, top, right, low = self._box = (
                3 * unit,
                y + 1.5 * unit,
                width - unit,
                max(y + 8.5 * unit, floor),
            )
            draw.rectangle(self._box, outline="#888888")
            for place, text, anchor in [
                ((left, top - 0.3 * unit), "overlap" if self._by_sign else "share of cells", "ls"),
                ((left - 0.4 * unit, top), "1", "rm"),
                ((left - 0.4 * unit, low), "−1" if self._by_sign else "0", "rm"),
                ((left, low + 0.3 * unit), steps_text(self._span[0]), "la"),
                (((left + right) / 2, low + 0.3 * unit), "step", "ma"),
                ((right, low + 0.3 * unit), steps_text(self._span[1]), "ra"),
            ]:
                draw.text(place, text, INK, small, anchor)
            y = low + 1.3 * unit
        self._canvas = self._canvas.crop((0, 0, width, round(y + 0.4 * unit)))

    def _draw_legend(
        self,
        draw: ImageDraw.ImageDraw,
        entries: Iterable[tuple[str, list[Array]]],
        y: float,
        width: int,
        font: ImageFont.FreeTypeFont,
    ) -> float:
        unit = self._unit
        x, side = float(unit), 0.85 * unit
        for text, swatches in entries:
            if x > unit and x + side * len(swatches) + font.getlength(text) > width - unit:
                x, y = unit, y + 1.3 * unit
            for swatch in swatches:
                box = (x, y + 0.2 * unit, x + side, y + 0.2 * unit + side)
                draw.rectangle(box, tuple(to_bytes(swatch).tolist()), "#888888")
                x += side
            draw.text((x + 0.3 * unit, y + 0.65 * unit), text, INK, font, "lm")
            x += font.getlength(text) + 1.2 * unit
        return y + 1.3 * unit

    def _extend_plot(self, frame: Frame) -> None:
        assert self._canvas
        left, high, right, low = self._box
        values = (frame.overlaps() + 1) / 2 if self._by_sign else frame.shares()
        along = (frame.steps - self._span[0]) / max(self._span[1] - self._span[0], 1)
        x, ys = left + along * (right - left), low - values * (low - high)
        before, heights = self._last or (x - 1, ys)
        draw = ImageDraw.Draw(self._canvas)
        for ink, start, end in zip(self._inks, heights, ys, strict=True):
            draw.line([(before, start), (x, end)], tuple(ink), max(self._unit // 6, 2))
        self._last = x, np.asarray(ys)


def usual_scale(size: tuple[int, int]) -> int:
    """Return the pixels a site that give a picture of about 1000.

    An even scale keeps sites from sharing colour samples in MP4 and WebM. Past 1024 sites it would
    quadruple the work, and exceed what many players can show.
    """
    return min(max(1000 // max(size) // 2 * 2, 2), MAX_SCALE) if max(size) <= 1024 else 1


def captioned(image: Image.Image, text: str) -> Image.Image:
    """Return a picture with a line of text below it."""
    width = max(image.width, _LETTERED_WIDTH)
    unit = width // 42
    picture = Image.new("RGB", (width, image.height + 2 * unit), "white")
    picture.paste(image)
    ImageDraw.Draw(picture).text((unit, image.height + unit), text, INK, _font(unit), "lm")
    return picture


def _font(size: int) -> ImageFont.FreeTypeFont:
    """Return the DejaVu Sans that matplotlib ships, without the cost of importing it."""
    spec = find_spec("matplotlib")
    assert spec and spec.origin
    return ImageFont.truetype(Path(spec.origin).parent / "mpl-data/fonts/ttf/DejaVuSans.ttf", size)
