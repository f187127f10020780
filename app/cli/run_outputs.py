"""The files that `hopscape run` writes, all from one pass through the run."""

from collections import deque
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack
from dataclasses import dataclass

from hopscape.app import render
from hopscape.app.cli.output import check_outputs, progress_bar
from hopscape.engine import Experiment, Run, frame_steps, record, repeat, save_experiment
from hopscape.engine.errors import InputError
from hopscape.engine.lattice.frame import Frame
from hopscape.engine.lattice.measures import History, measure_row
from hopscape.engine.lattice.moments import Moment

UPDATE_EVERY = 1 << 24  # steps
_FRAMES, _STILLS = 200, 4


@dataclass(frozen=True)
class Outputs:
    """The options of the same names."""

    image: str | None
    movie: str | None
    strip: str | None
    record: str | None
    csv: str | None
    save: str | None
    frames: int | None
    stills: int | None
    spacing: str
    fps: int
    seeds: int | None
    workers: int | None

    def __post_init__(self) -> None:
        files = ("image", "movie", "strip", "record", "csv", "save")
        check_outputs(self.fps, **{name: getattr(self, name) for name in files})
        if self.seeds is not None and not self.csv:
            raise InputError("--seeds writes its mean and error to a file; name one with --csv.")

    def write(
        self,
        live: Run,
        experiment: Experiment,
        begin: int,
        kept: Sequence[Moment],
        style: render.Style,
    ) -> None:
        """Take `live` to the experiment's last step. Frames start at step `begin`."""
        end, rows, poses = experiment.steps, [], []

        def spaced(wanted: object, number: int | None, usual: int) -> list[int]:
            number = min(usual, end - begin + 1) if number is None else number
            return frame_steps(begin, end, number, self.spacing) if wanted else []

        filmed = spaced(self.movie or self.record or self.csv, self.frames, _FRAMES)
        posed = spaced(self.strip, self.stills, _STILLS)
        with ExitStack() as stack:
            recorder = stack.enter_context(record(experiment, self.record)) if self.record else None
            update = stack.enter_context(progress_bar("Running"))

            def tour() -> Iterator[Frame]:
                in_film = set(filmed)
                for step in sorted({*filmed, *posed, end}):
                    frame = _reach(live, step, kept, lambda done: update(done, end))
                    poses.extend([frame] * (step in posed))
                    if step in in_film:
                        if recorder:
                            recorder.add(frame)
                        if self.csv and not self.seeds:
                            rows.append(measure_row(frame))
                        yield frame

            if self.movie:
                render.save_movie(experiment, filmed, self.movie, style, self.fps, frames=tour())
            else:
                deque(tour(), 0)
        if self.csv and self.seeds is not None:
            with progress_bar("Repeating") as update:
                mean = repeat(experiment, self.seeds, filmed, workers=self.workers, progress=update)
            mean.save_csv(self.csv, experiment, seeds=self.seeds)
        elif self.csv:
            History.of(rows, len(experiment.patterns)).save_csv(self.csv, experiment)
        if self.strip:
            render.save_strip(experiment, posed, self.strip, style, frames=poses)
        if self.image:
            render.save_image(live, self.image, style)
        if self.save:
            save_experiment(experiment, self.save)


def _reach(live: Run, step: int, kept: Sequence[Moment], update: Callable[[int], None]) -> Frame:
    live.rewind(step, kept)
    while live.steps < step:
        live.run(min(step - live.steps, UPDATE_EVERY))
        update(live.steps)
    update(step)
    return live.frame()
