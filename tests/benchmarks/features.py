"""Everything else that people wait for, on a usual and on a large input."""

import contextlib
import tempfile
import time

from timing import seconds, show

from hopscape.app import render
from hopscape.app.render.colours import pattern_colours
from hopscape.app.render.flat import flat_picture
from hopscape.app.render.lattice import Style, lattice_codes
from hopscape.app.studies import STUDIES, perform
from hopscape.app.thesis.reproduction import reproduce
from hopscape.engine import (
    Cut,
    ExactSampler,
    Experiment,
    GroundStates,
    MeanField,
    Run,
    Section,
    ising_model,
    load_experiment,
    load_patterns,
    open_diagram,
    random_patterns,
    save_sweep,
    sweep,
)
from hopscape.engine.diagram.exports import report
from hopscape.engine.diagram.sections import Flat
from hopscape.engine.diagram.surfaces import Regions
from hopscape.engine.diagram.volume import Volume
from hopscape.engine.lattice.measures import measure_row
from hopscape.engine.lattice.moments import Moment
from hopscape.engine.lattice.recording import save_recording
from hopscape.engine.lattice.studio import Studio


def lattice_work(experiment):
    run, count = Run(experiment), len(experiment.patterns)
    run.run(2 * experiment.sites)
    kept = [Moment.of(frame) for frame in run.frames(range(run.steps, run.steps + 100))]
    save_recording(experiment, kept, run.steps, "a.rec")
    weights = iter([[n / 20, 1 - n / 20] + [0] * (count - 2) for n in range(20)])

    def fresh():
        run.run(1)
        return run.frame()

    return {
        "start": lambda: Run(experiment),
        "change α": lambda: run.change(alpha=next(weights)),
        "brush stroke": lambda: run.change(stroke={"fill": "P2", "points": [(9, 9)], "radius": 9}),
        "colour phases": lambda: lattice_codes(fresh(), Style()),
        "measure everything": lambda: measure_row(fresh()),
        "scrub to a frame": lambda: (run.run(1), run.seek(kept[0].steps, kept)),
        "open 100 frames": lambda: Studio(experiment).open("a.rec"),
        "10 frames of MP4": lambda: render.save_movie(experiment, range(10), "a.mp4"),
    }


def diagram_work(patterns, samples):
    save_sweep(made := sweep(patterns, size=(40, 40), samples=samples), "a.sweep")
    section = Section.of(len(patterns))
    volume = Volume.of(made, section)
    flat = Flat(section, Cut())
    colours = pattern_colours(len(patterns))
    box = flat.outline.min(axis=0), flat.outline.max(axis=0)
    return {
        "T = 0 diagram": lambda: GroundStates(patterns).coexistence(),
        "open a sweep": lambda: open_diagram("a.sweep"),
        "fill and volumes": lambda: made.holding(made.samples).volumes(),
        "volumes with errors": lambda: made.holding(made.samples).volume_errors(),
        "equal-score point": lambda: made.holding(made.samples).coexistence(),
        "grid and mesh": lambda: Regions(Volume.of(made, section)),
        "flat cut, 400 pixels": lambda: flat_picture(volume, flat, *box, (350, 400), colours),
        "tetrahedron as PDF": lambda: render.save_tetrahedron(made, "a.pdf"),
    }


def features():
    classic, large = load_patterns("classic"), random_patterns(8, (8, 8), 0.2, seed=1)
    tables = [
        (
            lattice_work,
            {
                "250², 4 patterns": [Experiment()],
                "2000², 4 patterns": [Experiment(size=2000)],
                "2000², 8, R = 8": [Experiment(patterns=large, size=2000, radius=8)],
            },
        ),
        (
            diagram_work,
            {
                "4, 640 samples": (classic, 640),
                "4, 6400 samples": (classic, 6400),
                "8, 1920 samples": (large, 1920),
            },
        ),
    ]
    with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
        for make, inputs in tables:
            columns = [
                {
                    name: seconds(work, 2, time.perf_counter)
                    for name, work in make(*arguments).items()
                }
                for arguments in inputs.values()
            ]
            print(f"{'milliseconds':<24}" + "".join(f"{title:>20}" for title in inputs))
            for name in columns[0]:
                print(
                    f"{name:<24}" + "".join(f"{1000 * one[name]:20.1f}" for one in columns),
                    flush=True,
                )


def studies():
    def timed(what, work):
        show(what, seconds(work, clock=time.perf_counter), unit="s")

    scene = load_experiment("coexistence")
    classic = scene.model(scene.initial)
    perform(STUDIES["free-energy"], scene, {"sweeps": 10})
    ExactSampler(classic, 10, 0.01).sample(), report(MeanField(scene.patterns, 1))
    timed(
        "mean-field diagram with its figures, β = 0.3",
        lambda: report(MeanField(scene.patterns, 0.3)),
    )
    for name, study in STUDIES.items():
        timed(f"study {name}, with its defaults", lambda study=study: perform(study, scene, {}))
    timed(
        "exact sample, classic at β = 0.04, 250²", ExactSampler(classic, 250, 0.04, seed=1).sample
    )
    timed(
        "exact sample, Ising at β = 0.42, 250²",
        ExactSampler(ising_model(), 250, 0.42, seed=1).sample,
    )
    with tempfile.TemporaryDirectory() as folder:
        timed("reproduce", lambda: reproduce(folder))
