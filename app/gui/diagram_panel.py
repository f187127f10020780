"""The right-hand side of the window: the tetrahedron, the cut, and their controls."""

from collections.abc import Callable
from functools import partial
from itertools import combinations
from typing import Any

from PySide6.QtCore import Qt
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QMenu, QSplitter, QToolButton, QWidget

from hopscape.app.gui.atlas import Atlas
from hopscape.app.gui.flat_view import FlatView
from hopscape.app.gui.messages import Notice
from hopscape.app.gui.solid_view import SolidView, opengl_problem
from hopscape.app.gui.summary import Readout, Summary, TrendPlots
from hopscape.app.gui.widgets import (
    Choice,
    Number,
    Slider,
    boxed,
    column,
    label,
    row,
    scrolling,
    tool,
)
from hopscape.app.render.flat import cut_title, held_text
from hopscape.app.render.solid import FINISHES
from hopscape.app.render.words import alpha_symbol
from hopscape.engine.diagram.sections import Cut

_DIRECTIONS = [*combinations(range(4), 1), (0, 1), (0, 2), (0, 3)]
_TILTED = "tilted"
_ROOM_FOR_TRENDS = 800  # pixels of height, where the solid stands above the cut


class DiagramPanel(QWidget):
    def __init__(self, atlas: Atlas, commands: dict[str, QAction], menus: dict[str, QMenu]) -> None:
        super().__init__()
        self._atlas, self._commands = atlas, commands
        self.source = Choice(
            explanation="The T = 0 diagram follows the patterns at once, and mean field follows β "
            "too. The simulated one comes from runs alone."
        )
        self.notice, self.caption = Notice(closable=False), label(squeezable=True)
        self.solid = None if (problem := opengl_problem()) else SolidView(atlas)
        self.excuse = label(
            f"The 3D view needs OpenGL, and {problem}. Everything else works, including exported "
            "figures of the tetrahedron. On Wayland, try starting with QT_QPA_PLATFORM=xcb.",
            wrap=True,
        )
        self.excuse.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.excuse.setMargin(16)
        self.flat, self.summary = FlatView(atlas), Summary(atlas)
        self.readout, self.trends = Readout(atlas), TrendPlots(atlas)
        self.direction = Choice(
            explanation="What is constant in the cut. A sum of two cuts parallel to two opposite "
            "edges. Shift-drag the tetrahedron to tilt it."
        )
        self.level = Slider("Move the cut.")
        self._value = Number(0, 1, 3, 0.01, "Where the cut lies.")
        self._value.setPrefix("= ")
        self.explode = Slider("Draw the regions apart.")
        self.explode.setMaximumWidth(90)
        self._explode_row = boxed(row("Explode", self.explode))
        self.member, self._member_title = Slider("Morph the diagram along the series."), label()
        self._series_row = boxed(row("Series", (self.member, 1), self._member_title))
        self._section = tool(commands["section"], "Section…")
        self._cut_row = boxed(
            row(
                "Cut at",
                self.direction,
                self._value,
                (self.level, 1),
                tool(commands["snap"], "To point"),
                self._section,
            )
        )
        self._beside = _Beside(self.flat, self.summary)
        self._lower = boxed(column(self._cut_row, (self._beside, 1), self.readout))
        self._upper = self.solid or self.excuse
        self.splitter = QSplitter(Qt.Orientation.Vertical, childrenCollapsible=False)
        self.splitter.addWidget(self._upper)
        self.splitter.addWidget(self._lower)
        drop_downs = [
            _drop_down(title, menus[f"Diagram/{title}"]) for title in ("Compute", "Show", "Export")
        ]
        self._regions = menus["Diagram/Show"].addMenu("Regions")
        self._regions.aboutToShow.connect(self._list_regions)
        self.setLayout(
            column(
                row(self.source, None, *drop_downs),
                self.notice,
                row((self.caption, 1), self._explode_row),
                self._series_row,
                (self.splitter, 1),
                self.trends,
                margin=4,
            )
        )
        self.source.picked.connect(
            lambda name: atlas.choose(
                simulated=name == "simulated", mean_field=name == "mean field"
            )
        )
        self.direction.picked.connect(self._on_direction)
        self.level.moved.connect(lambda level: atlas.set_cut(atlas.cut.at(level)))
        self._value.valueChanged.connect(self._on_level_typed)
        self.explode.moved.connect(lambda part: atlas.set_look(explode=part))
        self.member.moved.connect(self._on_member)
        self.flat.hovered.connect(self.readout.point_at)
        atlas.state_changed.connect(self._on_state_changed)
        atlas.scenery_changed.connect(self._on_scenery_changed)
        atlas.view_changed.connect(self._on_view_changed)

    def fit(self) -> None:
        self.flat.fit()
        if self.solid:
            self.solid.fit()

    def share_room(self) -> None:
        """Beside the solid, the cut needs more width: its numbers stand next to it."""
        beside = self.splitter.orientation() == Qt.Orientation.Horizontal
        self.splitter.setSizes([1000, 1500 if beside else 1050])

    def resizeEvent(self, _: Any) -> None:
        wide = self.width() > 1.25 * self.height()
        orientation = Qt.Orientation.Horizontal if wide else Qt.Orientation.Vertical
        if orientation != self.splitter.orientation():
            self.splitter.setOrientation(orientation)
            self.share_room()
        self._show_trends()

    def _show_trends(self) -> None:
        roomy = self.width() > self.height() or self.height() > _ROOM_FOR_TRENDS
        self.trends.setVisible(bool(roomy and self._atlas.scenery and self._atlas.scenery.trends))

    def _on_state_changed(self) -> None:
        atlas, diagram = self._atlas, self._atlas.diagram
        mismatch, options = atlas.mismatch, {"ground": "T = 0 theory", "mean field": "Mean field"}
        if diagram:
            options["simulated"] = "Simulated (out of date)" if mismatch else "Simulated"
        if list(options.values()) != [self.source.itemText(i) for i in range(self.source.count())]:
            self.source.offer(options)
            self.source.setMinimumWidth(
                max(map(self.fontMetrics().horizontalAdvance, options.values())) + 40
            )
        shown = atlas.simulated and diagram and diagram.fillable
        self.source.select("simulated" if shown else "mean field" if atlas.mean_field else "ground")
        offers: dict[str, Callable[[], object]] = {"Recompute": self._commands["compute"].trigger}
        text = ""
        if len(atlas.workspace.experiment.patterns) < 2 or atlas.mean_field:
            pass
        elif mismatch:
            text = f"The simulated diagram is out of date: it is for {mismatch}."
        elif (
            atlas.series
            and not atlas.sweeping
            and any(len(one.samples) < one.target for one in atlas.series)
        ):
            text = "The sweep was stopped before its end."
            offers = {"Resume": self._commands["refine"].trigger}
        self.notice.say(text, offers)
        several = bool(atlas.series and len(atlas.series) > 1 and atlas.simulated)
        self._series_row.setVisible(several)
        if atlas.series and several:
            self.member.follow(atlas.position / (len(atlas.series) - 1))
            self._member_title.setText(
                "blend" if atlas.position % 1 else atlas.series.titles[round(atlas.position)]
            )
            self._member_title.setMinimumWidth(
                max(map(self.fontMetrics().horizontalAdvance, atlas.series.titles))
            )

    def _on_scenery_changed(self) -> None:
        scenery = self._atlas.scenery
        count = len(scenery.source.patterns) if scenery else 0
        for widget in (self._upper, self._cut_row, self._explode_row):
            widget.setVisible(count > 3)
        self._section.setVisible(count > 4)
        self._beside.arrange()
        self._show_trends()
        self.caption.clear()
        if scenery:
            section = scenery.volume.section
            symbols = [alpha_symbol(k) for k in section.chosen]
            sums = {
                corners: " + ".join(symbols[i] for i in corners)
                for corners in _DIRECTIONS
                if count > 3
            }
            self.direction.offer({**sums, _TILTED: "tilted"})

    def _on_view_changed(self) -> None:
        atlas, flat = self._atlas, self._atlas.flat
        self.explode.follow(atlas.look.explode)
        self.level.follow(atlas.cut.level)
        self.direction.select(atlas.cut.corners if atlas.cut.corners in _DIRECTIONS else _TILTED)
        if flat and atlas.scenery:
            self._value.follow(atlas.cut.level * flat.section.free)
            held = held_text(flat.section)
            tilt = self.direction.value == _TILTED and cut_title(flat)
            lines = [atlas.scenery.note, held and f"Held: {held}", tilt and f"Cut: {tilt}"]
            self.caption.setText("\n".join(filter(None, lines)))

    def _on_level_typed(self, value: float) -> None:
        if flat := self._atlas.flat:
            self._atlas.set_cut(flat.cut.at(min(value / flat.section.free, 1)))

    def _on_direction(self, corners: Any) -> None:
        atlas = self._atlas
        cut = Cut((0.0, 0.35, 0.6, 1.0)) if corners == _TILTED else Cut.of_corners(corners)
        centre = atlas.scenery.centre if atlas.scenery else None
        atlas.set_cut(cut.at(sum(cut.weights) / 4) if centre is None else cut.through(centre))

    def _on_member(self, part: float) -> None:
        if series := self._atlas.series:
            position = part * (len(series) - 1)
            near = abs(position - round(position)) < 0.1
            self._atlas.choose(position=float(round(position)) if near else position)

    def _list_regions(self) -> None:
        for old in self._regions.findChildren(QMenu):
            old.deleteLater()
        self._regions.clear()
        atlas = self._atlas
        names = atlas.scenery.source.patterns.names if atlas.scenery else ()
        now = [atlas.look.finish(k) for k in range(len(names))]
        for title, members in [
            ("All", range(len(names))),
            *((name, [k]) for k, name in enumerate(names)),
        ]:
            menu = self._regions.addMenu(title.replace("&", "&&"))
            for finish in FINISHES:
                wanted = tuple(finish if k in members else one for k, one in enumerate(now))
                action = menu.addAction(
                    finish.capitalize(), partial(atlas.set_look, finishes=wanted)
                )
                action.setCheckable(True)
                action.setChecked(list(wanted) == now)


class _Beside(QWidget):
    """The flat view with the numbers to its right, or below it where the space is tall."""

    def __init__(self, view: QWidget, numbers: QWidget) -> None:
        super().__init__()
        self._numbers, self._content = scrolling(numbers), numbers
        self._box = row((view, 1), self._numbers)
        self._box.setSizeConstraint(self._box.SizeConstraint.SetNoConstraint)
        self.setLayout(self._box)
        self.setMinimumSize(420, 150)

    def resizeEvent(self, _: Any) -> None:
        self.arrange()

    def arrange(self) -> None:
        metrics, directions = self.fontMetrics(), self._box.Direction
        needed = self._content.minimumSizeHint().width()
        wide = max(metrics.horizontalAdvance("0" * 32), needed + metrics.height() + 2)
        high = 11 * metrics.lineSpacing()
        tall = min(self.width(), self.height() - high) > min(self.width() - wide, self.height())
        self._box.setDirection(directions.TopToBottom if tall else directions.LeftToRight)
        wide = min(wide, self.width() - 200)
        self._numbers.setFixedSize(*((self.width(), high) if tall else (wide, self.height())))


def _drop_down(title: str, menu: QMenu) -> QToolButton:
    widget = QToolButton(popupMode=QToolButton.ToolButtonPopupMode.InstantPopup)
    widget.setText(f"{title} ▾")
    widget.setStyleSheet("QToolButton::menu-indicator { image: none }")
    widget.setMenu(menu)
    return widget
