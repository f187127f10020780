"""The weights, the temperature, the boundary, and the rarer settings of the lattice."""

import math
from functools import partial

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QGridLayout, QWidget

from hopscape.app import typed
from hopscape.app.gui.theme import cell_pixmap
from hopscape.app.gui.widgets import (
    Choice,
    Entry,
    Number,
    Slider,
    boxed,
    column,
    folded,
    form,
    label,
    row,
    tip,
    tool,
)
from hopscape.app.gui.workspace import Workspace
from hopscape.app.render.words import alpha_symbol, beta_text
from hopscape.engine.diagram.simplex import with_weight
from hopscape.engine.lattice.grid import MAX_SIDE
from hopscape.engine.lattice.model import MAX_FIELD, MAX_RADIUS

_BETA_RANGE = (0.01, 10.0)  # the slider is logarithmic between these, with 0 and ∞ at its ends
_BETA_TIP = (
    "The inverse temperature. A flip that costs energy ΔE is accepted with probability "
    "exp(−βΔE), so large β is cold. Type 0 to inf; the arrow keys move the slider finely."
)


class Weights(QWidget):
    """A row for each pattern. Moving one weight scales the others, so that the sum stays 1."""

    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._workspace, self._grid = workspace, QGridLayout(self)
        self._grid.setContentsMargins(0, 0, 0, 0)
        self._grid.setColumnStretch(2, 1)
        self._grid.setSpacing(4)
        self.sliders: list[Slider] = []
        self.numbers: list[Number] = []
        self._shown: object = None
        self._drag: tuple[object, tuple[float, ...]] = (None, ())
        workspace.conditions_changed.connect(self._on_changed)

    def _on_changed(self) -> None:
        experiment = self._workspace.experiment
        if self._shown != (experiment.patterns, experiment.colours):
            self._shown = experiment.patterns, experiment.colours
            self._build()
        for slider, number, weight in zip(
            self.sliders, self.numbers, self._workspace.conditions.alpha, strict=True
        ):
            slider.follow(weight)
            number.follow(weight)

    def _build(self) -> None:
        while item := self._grid.takeAt(0):
            if widget := item.widget():
                widget.hide()
                widget.deleteLater()
        self.sliders, self.numbers = [], []
        patterns = self._workspace.experiment.patterns
        for k, name in enumerate(patterns.names):
            explanation = (
                f"{alpha_symbol(k)}: the weight with which {name} is stored in the couplings."
            )
            picture = label()
            title = label(self.fontMetrics().elidedText(name, Qt.TextElideMode.ElideRight, 64))
            picture.setPixmap(cell_pixmap(patterns[k], self._workspace.colours[k], 25))
            title.setToolTip(tip(name))
            slider, number = Slider(explanation), Number(0, 1, 3, 0.01, explanation)
            slider.moved.connect(partial(self._on_moved, k))
            number.valueChanged.connect(partial(self._on_moved, k))
            for place, widget in enumerate((picture, title, slider, number)):
                widget.setEnabled(len(patterns) > 1 or place < 2)
                self._grid.addWidget(widget, k, place)
            self.sliders.append(slider)
            self.numbers.append(number)

    def _on_moved(self, index: int, weight: float, gesture: object = None) -> None:
        # A drag scales from where it began, so that touching 1 does not lose the others' ratios.
        dragging = self.sliders[index].isSliderDown() and gesture is self._drag[0]
        if not dragging:
            self._drag = gesture, self._workspace.conditions.alpha
        self._workspace.set(
            gesture, alpha=with_weight(np.array(self._drag[1]), index, weight).tolist()
        )


class ModelPanel(QWidget):
    def __init__(self, workspace: Workspace, commands: dict[str, QAction]) -> None:
        super().__init__()
        self._workspace, self.weights = workspace, Weights(workspace)
        self.beta_slider, self.beta = Slider(_BETA_TIP), Entry(explanation=_BETA_TIP)
        self.beta.setFixedWidth(62)
        self.beta_slider.setSingleStep(2)  # fine enough to cross a critical point
        self.boundary = Choice(
            explanation="What the edge sees: a frozen frame that continues a pattern, the opposite "
            "edge (periodic), or nothing (free)."
        )
        self.rows, self.cols = (
            Number(1, MAX_SIDE, 0, 50, f"The number of {what}.") for what in ("rows", "columns")
        )
        self.radius = Number(
            1, MAX_RADIUS, explanation="Each site is coupled to all others within this distance."
        )
        self.field = Number(
            -MAX_FIELD,
            MAX_FIELD,
            3,
            0.1,
            "The external field h, which favours spins of its own sign.",
        )
        self.rule = Choice(
            {"metropolis": "Metropolis", "heat-bath": "Heat-bath"},
            "Both rules reach the same equilibrium. The thesis used Metropolis.",
        )
        self.seed = Entry(explanation="The same seed gives the same run, spin for spin.")
        self.length = Entry(
            explanation="The experiment's length in steps: where hopscape run and movies end."
        )
        self.title, self.note = Entry(), Entry(explanation="A line on what to watch for.")
        rare = [
            ("Radius", self.radius),
            ("Field", self.field),
            ("Rule", self.rule),
            ("Seed", self.seed),
            ("Steps", self.length),
            ("Title", self.title),
            ("Note", self.note),
        ]
        more = folded("More settings", boxed(form(*rare)))
        usual = form(
            ("β", row((self.beta_slider, 1), self.beta)),
            ("Boundary", self.boundary),
            ("Size", row((self.rows, 1), "×", (self.cols, 1))),
        )
        self.setLayout(
            column(
                row("Weights α", None, tool(commands["balance"], "Balance")),
                self.weights,
                " ",
                usual,
                more,
                None,
                margin=8,
            )
        )

        self.beta_slider.moved.connect(
            lambda at, gesture: workspace.set(gesture, beta=_beta_at(at))
        )
        self.beta.entered.connect(self._on_beta_entered)
        self.boundary.picked.connect(lambda name: workspace.set(boundary=name))
        self.rule.picked.connect(lambda rule: workspace.set(rule=rule))
        self.field.valueChanged.connect(lambda field: workspace.set(field=field))
        self.radius.valueChanged.connect(
            lambda radius: workspace.edit(lambda e: e.replace(radius=radius))
        )
        for side in (self.rows, self.cols):
            side.valueChanged.connect(
                lambda: workspace.edit(
                    lambda e: e.replace(size=(self.rows.value(), self.cols.value()))
                )
            )
        self.seed.entered.connect(
            lambda text: workspace.edit(lambda e: e.replace(seed=typed.count("The seed", text)))
        )
        for name, entry in (
            ("steps", self.length),
            ("title", self.title),
            ("description", self.note),
        ):
            entry.entered.connect(partial(self._on_described, name))
        workspace.setup_changed.connect(self._on_setup_changed)
        workspace.conditions_changed.connect(self._on_conditions_changed)

    def _on_beta_entered(self, text: str) -> None:
        with self._workspace.reporting():
            self._workspace.set(beta=typed.one_number("β", text))

    def _on_described(self, name: str, text: str) -> None:
        self._workspace.amend(
            lambda e: e.replace(**{name: typed.count("Steps", text) if name == "steps" else text})
        )

    def _on_setup_changed(self) -> None:
        experiment = self._workspace.experiment
        self.boundary.offer_fills(
            experiment.patterns, self._workspace.colours, {"periodic": "periodic", "free": "free"}
        )
        self.rows.follow(experiment.size[0])
        self.cols.follow(experiment.size[1])
        self.radius.follow(experiment.radius)
        self.title.follow(experiment.title)
        self.note.follow(experiment.description)
        self.seed.follow(str(experiment.seed))
        self.length.follow(typed.count_text(experiment.steps))

    def _on_conditions_changed(self) -> None:
        now, (low, high) = self._workspace.conditions, _BETA_RANGE
        self.beta.follow(beta_text(now.beta))
        self.beta_slider.follow(math.log(max(now.beta, 1e-9) / low, high / low))
        self.boundary.select(now.boundary)
        self.rule.select(now.rule)
        self.field.follow(now.field)


def _beta_at(position: float) -> float:
    low, high = _BETA_RANGE
    return {0.0: 0.0, 1.0: math.inf}.get(position, float(f"{low * (high / low) ** position:.3g}"))
