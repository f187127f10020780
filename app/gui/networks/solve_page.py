"""Solving a problem, drawn live beside its units and its energy."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
import pyqtgraph as pg
from PySide6.QtWidgets import QFileDialog, QPlainTextEdit, QTabWidget, QWidget

from hopscape.app import render, typed
from hopscape.app.gui.drawn import Drawn
from hopscape.app.gui.findings_view import FindingsView
from hopscape.app.gui.jobs import Job
from hopscape.app.gui.networks.player import Player
from hopscape.app.gui.plots import Plot
from hopscape.app.gui.studies import export_findings
from hopscape.app.gui.theme import as_rgb, ink, line_colours, on_scheme, paper
from hopscape.app.gui.widgets import (
    Choice,
    Entry,
    boxed,
    button,
    column,
    form,
    label,
    row,
    side_panel,
)
from hopscape.app.render.colours import pattern_colours, to_bytes
from hopscape.app.render.words import METHOD_NAMES, steps_text
from hopscape.engine.arrays import Array
from hopscape.engine.errors import InputError
from hopscape.engine.network.comparison import compare_searches
from hopscape.engine.network.problem import Problem
from hopscape.engine.network.problem_files import load_problem
from hopscape.engine.network.solver import Answer, Glimpse, best_run, searching
from hopscape.engine.network.tours import Tour
from hopscape.engine.network.walkers import METHODS

if TYPE_CHECKING:
    from hopscape.app.gui.window import Window

_EXAMPLES = {
    "cities": "A tour of 60 cities",
    "map": "A map to colour",
    "school": "A timetable",
    "cut": "A graph to cut",
}
_LINGER = 0.06  # seconds, on each glimpse of the first run
_FILES = "Problems (*.tsp *.col *.csv *.tsv *.txt);;All files (*)"


class SolvePage(QWidget):
    def __init__(self, window: "Window") -> None:
        super().__init__()
        self._window, self._jobs, self.player = window, window.jobs, Player(window.jobs)
        self.problem: Problem | None = None
        self.answer: Answer | None = None
        self._source, self._options = "", dict[str, Any]()
        self._track = np.empty((0, 3))
        self.source = Choice(_EXAMPLES)
        self.source.setMinimumWidth(100)
        self.limits = {name: Entry(hint="as few as will do") for name in ("colours", "hours")}
        self.method = Choice(explanation="All work on the same energy.")
        self.moves = Choice(
            {"keeping": "Keep the constraints", "flips": "Single flips (textbook)"},
            "Recolour a vertex, swap two hours or reverse a stretch; or flip one unit, which must "
            "pass through broken states.",
        )
        self.seed = Entry("1")
        self.work = Entry(hint="automatic", explanation="The most moves to consider, such as 1e8.")
        self.go = button(
            "Solve", "Search; the first run is slowed down to be watched (Space).", self.toggle
        )
        self.compare = button(
            "Compare methods",
            "Run the five searches for equal work.",
            partial(window.attempt, self._compare),
        )
        self.title = label(wrap=True, squeezable=True)
        self.verdict = label(wrap=True, squeezable=True)
        self.picture, self.comparison = Drawn(self._jobs), FindingsView(self._jobs)
        self._units_title = label(squeezable=True)
        self._canvas = pg.GraphicsView()
        self.units = pg.ImageItem()
        self.broken = QPlainTextEdit(readOnly=True)
        self.plot, self.views = Plot(), QTabWidget()
        self._lay_out()
        self.source.picked.connect(self.open)
        for entry in self.limits.values():
            entry.entered.connect(lambda: self.open(self._source))
        self.player.shown.connect(self._show)
        self.player.changed.connect(
            lambda: self.go.setText("Stop" if self.player.playing else "Solve")
        )
        on_scheme(self, self._restyle)
        self.open("cities")

    def open(self, source: str) -> None:
        """Load a problem in the background. If that fails, the present one stays."""
        typed_in = {
            name: entry.text().strip() * (source == self._source)
            for name, entry in self.limits.items()
        }

        def work(_: Job) -> tuple[Problem, Array]:
            limits: Any = {name: typed.count(name, text) for name, text in typed_in.items() if text}
            problem = load_problem(source, **limits)
            return problem, problem.start(1).state

        def use(found: tuple[Problem, Array]) -> None:
            self.player.stop()
            self._jobs.cancel("comparison")
            (self.problem, plan), self._source, self.answer = found, source, None
            self.source.offer(_EXAMPLES | {source: _EXAMPLES.get(source, Path(source).name)})
            self.source.select(source)
            for name, entry in self.limits.items():
                entry.setText(typed_in[name])
                self._form.setRowVisible(entry, hasattr(self.problem, name))
            usable = METHOD_NAMES if isinstance(self.problem, Tour) else METHODS
            self.method.offer(
                {name: METHOD_NAMES[name][0].upper() + METHOD_NAMES[name][1:] for name in usable}
            )
            self.comparison.display(None, "Press Compare methods.")
            self._show((Glimpse(self.problem, plan, 0, 0, None, 0, 0, 0), np.empty((0, 3))))
            self.verdict.setText("This is a random start. Press Solve.")

        self._jobs.start(
            Job("Reading", work, use, lambda: self.source.select(self._source), key="problem")
        )

    def toggle(self) -> None:
        if self.player.playing:
            self.player.stop()
            return self._show_answer(stopped=True)
        if not (problem := self.problem) or not (settings := self._window.attempt(self._settings)):
            return
        self._options = options = settings | {"method": self.method.value}
        self.answer = None
        self._window.messages.withdraw()
        self.views.setCurrentIndex(0)

        def states() -> Iterator[tuple[tuple[Glimpse, Array], float]]:
            track = np.empty((0, 3))
            for now in searching(problem, **options):
                track = np.r_[
                    track[:: 1 + (len(track) > 1500)], [[now.work, now.energy, now.lowest]]
                ]
                yield (now, track), _LINGER * (now.best is None and now.run == 1)

        self.player.play(states, self._show_answer)

    def export(self, what: str) -> None:
        if what == "figure" and self.views.currentIndex() and self.comparison.findings:
            return export_findings(self._window, self.comparison.findings, "comparison")
        if not (answer := self.answer) or self.player.playing:
            raise InputError("There is no answer to export yet; press Solve, and let it end.")
        export = partial(self._window.files.export, stem=f"{answer.problem.name}-answer")
        options = self._options
        problem = self.problem

        def film(path: str, job: Job) -> None:
            glimpses = best_run(searching(problem, **options), progress=job.report)[0]
            render.save_search(glimpses, path, progress=job.report, **options)

        if what == "figure":
            export(
                "Figure",
                ["png", "svg", "pdf"],
                lambda path, _: render.save_answer(answer, path, **options),
            )
        elif what == "movie":
            export("Movie", ["mp4", "webm", "gif", "mkv"], film)
        else:
            export("Answer", ["csv"], lambda path, _: answer.save_csv(path, **options))

    def ask_file(self) -> None:
        if path := QFileDialog.getOpenFileName(
            self, "Open a problem", self._window.files.folder, _FILES
        )[0]:
            self.open(path)

    def _lay_out(self) -> None:
        self._box = pg.ViewBox(enableMouse=False, enableMenu=False, invertY=True)
        self._box.addItem(self.units)
        self._canvas.setCentralItem(self._box)
        self._canvas.setAcceptDrops(False)
        self.units.setOpts(autoDownsample=True, border="#888")
        opener = button("Open…", "Read a TSPLIB, DIMACS, Gset or CSV file.", self.ask_file)
        self._form = form(
            ("Colours", self.limits["colours"]),
            ("Hours", self.limits["hours"]),
            ("Method", self.method),
            ("Moves", self.moves),
            ("Work", self.work),
            ("Seed", self.seed),
        )
        exports = [
            button(
                f"{what.capitalize()}…",
                f"Export the {what}.",
                partial(self._window.attempt, self.export, what),
            )
            for what in ("figure", "movie", "answer")
        ]
        side = column(
            "Problem",
            row((self.source, 1), opener),
            self._form,
            row(self.go, self.compare),
            " ",
            self.verdict,
            (self.broken, 9),
            None,
            row(*exports),
        )
        right = column(
            self._units_title,
            (self._canvas, 1),
            "Energy, and the lowest, against moves considered",
            (self.plot, 1),
        )
        self.title.setStyleSheet("font-weight: bold")
        self.views.addTab(boxed(row((self.picture, 3), (right, 2), margin=4)), "Search")
        self.views.addTab(self.comparison, "Comparison")
        self.setLayout(row(side_panel(side), (column(self.title, (self.views, 1)), 1), margin=6))

    def _settings(self) -> dict[str, Any]:
        work = {"work": typed.count("Work", self.work.text())} if self.work.text().strip() else {}
        return {"moves": self.moves.value, "seed": typed.count("The seed", self.seed.text())} | work

    def _compare(self) -> None:
        problem, settings = self.answer.problem if self.answer else self.problem, self._settings()

        def work(job: Job) -> Any:
            from hopscape.app.render.descriptions import describe

            return describe(
                compare_searches(problem, progress=job.report, cancel=job.cancel, **settings)
            )

        self.views.setCurrentIndex(1)
        self.comparison.display(None, "Comparing…")
        idle = partial(self.comparison.display, None, "Press Compare methods.")
        self._jobs.start(Job("Comparing", work, self.comparison.display, idle, key="comparison"))

    def _restyle(self) -> None:
        self._canvas.setBackground(paper())
        self.units.setLookupTable(to_bytes(np.linspace(as_rgb(paper()), as_rgb(ink()), 256)))
        colours = np.r_[
            as_rgb(ink())[None] / 2 + as_rgb(paper()) / 2, line_colours(pattern_colours(1))
        ]
        self.plot.draw(self._track[:, 0], self._track[:, 1:], colours)

    def _show(self, state: tuple[Glimpse, Array]) -> None:
        now, self._track = state
        self.answer = now.best
        self.broken.hide()
        heat = f", temperature {now.temperature:.3g}" if now.temperature else ""
        best = f"\nBest so far: {now.best.cost_text}." if now.best else ""
        self.verdict.setText(f"Run {now.run}{heat}, {steps_text(now.work)} moves.{best}")
        self._draw(now.problem, now.plan, now.picture)

    def _show_answer(self, stopped: bool = False) -> None:
        if not (answer := self.answer):
            return self.verdict.setText("Stopped before the first run had ended.")
        found = (
            f" It was found in run {answer.runs}, after {steps_text(answer.work)} moves."
            * answer.valid
        )
        self.verdict.setText(
            "Stopped. " * stopped
            + (
                answer.verdict + found
                if answer.valid
                else "No valid answer was found. It breaks these:"
            )
        )
        self.broken.setPlainText("\n".join(answer.broken[:1000]))
        self.broken.setVisible(not answer.valid)
        self._draw(answer.problem, answer.plan, answer.problem.units(answer.plan))

    def _draw(self, problem: Problem, plan: Array, units: Array) -> None:
        def draw(figure: Any) -> None:
            from hopscape.app.render.problems import draw_plan

            draw_plan(problem, figure.add_subplot(), plan)

        self.title.setText(problem.title)
        self._units_title.setText(f"Units: {problem.unit_layout}")
        self.picture.display(draw)
        self.units.setImage(units, levels=(0, 1))
        self._box.autoRange(padding=0.01)
        self._restyle()
