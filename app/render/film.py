"""Pictures, movies and strips of stills of a lattice."""

import math
from collections.abc import Callable, Iterable, Sequence
from dataclasses import asdict, replace
from itertools import chain
from threading import Event
from typing import Any

from hopscape.app.render.composer import Composer
from hopscape.app.render.encoder import USUAL_RATE, check_movie, write_movie, write_png
from hopscape.app.render.lattice import Style, lattice_codes, legend, palette
from hopscape.app.render.words import beta_text, steps_text, weights_text
from hopscape.engine.errors import InputError
from hopscape.engine.files import PathLike, ending, replacing
from hopscape.engine.lattice.experiment import Experiment
from hopscape.engine.lattice.experiment_files import format_experiment
from hopscape.engine.lattice.frame import Frame
from hopscape.engine.lattice.moments import Moment
from hopscape.engine.lattice.run import Run

MAX_STILLS = 36
_PLAIN = Style()


def save_image(run: Run, target: PathLike, style: Style = _PLAIN) -> None:
    """Write a run's present state as a PNG."""
    ending(target, (".png",), "an image")
    frame, style = run.frame(), replace(_coloured(style, run.experiment), plot=False)
    with replacing(target) as scratch:
        image = Composer(frame, style, (0, frame.steps)).draw(frame)
        write_png(image.convert("RGB"), scratch, _origin(run.experiment, [frame.steps]))


def save_movie(
    experiment: Experiment,
    steps: Sequence[int],
    target: PathLike,
    style: Style = _PLAIN,
    fps: int = USUAL_RATE,
    *,
    frames: Iterable[Frame] | None = None,
    kept: Sequence[Moment] = (),
    progress: Callable[[int, int], None] | None = None,
    cancel: Event | None = None,
) -> None:
    """Film an experiment at the given step numbers, as MP4, WebM, GIF, MKV or numbered PNGs.

    `frames` supplies those frames if the caller is running the experiment anyway; otherwise they
    are simulated, with `kept` moments as shortcuts. `progress` gets frames done and their total.
    """
    check_movie(target, fps)
    if not steps:
        raise InputError("A movie needs at least one frame.")
    coming = iter(frames or Run(experiment).frames(steps, kept, cancel))
    first = next(coming)
    composer = Composer(
        first, _coloured(style, experiment), (steps[0], steps[-1]), experiment.by_sign
    )

    def images() -> Any:
        for done, frame in enumerate(chain([first], coming), 1):
            yield composer.draw(frame)
            if progress:
                progress(done, len(steps))

    write_movie(
        images(),
        target,
        fps,
        _origin(experiment, steps) | {"style": asdict(style)},
        composer.palette,
    )


def save_strip(
    experiment: Experiment,
    steps: Sequence[int],
    target: PathLike,
    style: Style = _PLAIN,
    *,
    dpi: float = 300,
    frames: Iterable[Frame] | None = None,
    kept: Sequence[Moment] = (),
    cancel: Event | None = None,
) -> None:
    """Write stills at the given step numbers side by side, as PNG, PDF or SVG."""
    from matplotlib.legend_handler import HandlerTuple
    from matplotlib.patches import Patch

    from hopscape.app.render.paper import figure_file

    if not 1 <= len(steps) <= MAX_STILLS:
        raise InputError(f"A strip has 1 to {MAX_STILLS} stills, not {len(steps)}.")
    style = _coloured(style, experiment)
    names = experiment.patterns.names
    rows, cols = experiment.size
    down = math.ceil(len(steps) / 4)
    across = math.ceil(len(steps) / down)
    wide, high = 2.4 * max(cols / max(rows, cols), 0.5), 2.4 * max(rows / max(rows, cols), 0.2)
    size = (max(across * wide, 4), down * (high + 0.25) + 0.6 + 0.2 * (len(names) // 5))
    with figure_file(target, size, dpi, _origin(experiment, steps)) as figure:
        scale = 4 if style.contours and rows * cols < 1e6 else 1
        stride = 1 + max(rows, cols) // 2049
        for number, frame in enumerate(frames or Run(experiment).frames(steps, kept, cancel), 1):
            axes = figure.add_subplot(down, across, number)
            codes = lattice_codes(frame, style, scale, stride)
            axes.imshow(palette(style, len(names))[codes], interpolation="none")
            axes.set_title(f"step {steps_text(frame.steps)}")
            axes.set_axis_off()
        if not any(change.conditions for change in experiment.changes) and not (
            experiment.schedule.next_update(0, 1)
        ):
            weights = f",  α = {weights_text(frame.model.alpha)}" * (1 < len(names) <= 6)
            figure.suptitle(f"β = {beta_text(frame.beta)}{weights}")
        entries = legend(style, names)
        keys: list[Any] = [tuple(Patch(color=tuple(one)) for one in each) for _, each in entries]
        figure.legend(
            [key or Patch(color="none") for key in keys],
            [text for text, _ in entries],
            handler_map={tuple: HandlerTuple(None, pad=0)},
            loc="outside lower center",
            ncols=min(len(entries), int(size[0] * 0.9)),
        )


def _coloured(style: Style, experiment: Experiment) -> Style:
    return replace(style, colours=style.colours or experiment.colours)


def _origin(experiment: Experiment, steps: Sequence[int]) -> dict[str, Any]:
    frames = {"first_step": int(steps[0]), "last_step": int(steps[-1]), "frames": len(steps)}
    return {"experiment": format_experiment(experiment)} | frames
