"""Figures and movies of a memory recalling a pattern."""

from collections.abc import Iterator, Sequence
from functools import partial
from typing import Any

import numpy as np
from matplotlib.figure import Figure
from PIL import Image

from hopscape.app.render.colours import legible, pattern_colours
from hopscape.app.render.encoder import USUAL_RATE, write_movie
from hopscape.app.render.lattice import spin_pixels
from hopscape.app.render.paper import figure_file, figure_pixels
from hopscape.engine.files import PathLike
from hopscape.engine.network.recall import Recall, leading

_MOST_FRAMES = 120


def save_recall(
    states: Sequence[Recall],
    target: PathLike,
    size: tuple[float, float] | None = None,
    dpi: float = 300,
    **origin: Any,
) -> None:
    """Draw the cue, the end, the energy and the overlaps of the states from `recalling`."""
    with figure_file(target, (6.4, 5.2), dpi, origin, size) as figure:
        draw_recall(states, len(states) - 1, figure)


def save_recall_movie(
    states: Sequence[Recall],
    target: PathLike,
    fps: int = USUAL_RATE,
    progress: Any = None,
    **origin: Any,
) -> None:
    picks = np.unique(np.linspace(0, len(states) - 1, _MOST_FRAMES).round().astype(int))

    def images() -> Iterator[Image.Image]:
        for done, index in enumerate(picks):
            if progress:
                progress(done + 1, len(picks))
            yield Image.fromarray(
                figure_pixels(partial(draw_recall, states, index), (600, 480), 1.5)
            )

    write_movie(images(), target, fps, origin)


def draw_recall(states: Sequence[Recall], index: int, figure: Figure) -> None:
    now, memory, shown = states[index], states[0].memory, leading(states)
    figure.set_layout_engine("none")
    pictures = {
        "cue": states[0].state,
        f"sweep {now.sweeps:.3g}": now.state,
        f"stored: {memory.names[shown[0]][:20]}": memory.patterns[shown[0]],
    }
    for k, (title, state) in enumerate(pictures.items()):
        axes = figure.add_axes(
            (0.04 + 0.32 * k, 0.52, 0.28, 0.34), xticks=[], yticks=[], title=title
        )
        axes.imshow(spin_pixels(state), interpolation="nearest")
        axes.spines[:].set_visible(True)
    energy, overlap = (
        figure.add_axes((left, 0.1, 0.32, 0.34), xlabel="sweeps", ylabel=name)
        for left, name in ((0.11, "energy"), (0.55, "overlap"))
    )
    sweeps, colours = [one.sweeps for one in states], legible(pattern_colours(len(shown)))
    curves: list[Any] = [(energy, [one.energy for one in states], "0.2", "")]
    curves += [
        (overlap, [one.overlaps[k] for one in states], colour, memory.names[k][:8])
        for k, colour in zip(shown, colours, strict=True)
    ]
    for axes, values, colour, name in curves:
        axes.plot(sweeps, values, alpha=0)
        axes.plot(
            sweeps[: index + 1],
            values[: index + 1],
            c=colour,
            label=name,
            marker="." * (len(states) < 12) or None,
        )
    overlap.legend(loc="center left", bbox_to_anchor=(1, 0.5), handlelength=1)
    figure.suptitle(now.verdict, wrap=True)
