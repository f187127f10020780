"""The start: a background and a list of shapes, which also have handles on the lattice."""

from functools import partial
from pathlib import Path
from typing import Any

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QFileDialog, QListWidget, QMenu, QPushButton, QWidget

from hopscape.app.gui.widgets import (
    Choice,
    Number,
    boxed,
    button,
    column,
    form,
    label,
    quietly,
    row,
)
from hopscape.app.gui.workspace import Workspace
from hopscape.engine.lattice import shapes
from hopscape.engine.lattice.exact import EXACT
from hopscape.engine.lattice.grid import MAX_SIDE

KINDS: dict[str, type[shapes.Boxed]] = {
    "ellipse": shapes.Ellipse,
    "spiral": shapes.Spiral,
    "rectangle": shapes.Rectangle,
    "stripe": shapes.Stripe,
    "noise": shapes.Noise,
    "image": shapes.Picture,
}


class StartPanel(QWidget):
    """Editing the start pauses the run at step 0, so that the edit can be seen."""

    selection_changed = Signal()

    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._workspace = workspace
        self.background = Choice(
            explanation="What fills the lattice before the shapes are painted."
        )
        self.list = QListWidget()
        self.list.setMinimumHeight(70)
        self.menu = QMenu(self)
        for kind in KINDS:
            self.menu.addAction(
                kind.capitalize() + "…" * (kind == "image"), partial(self.add, kind)
            )
        adder = QPushButton("Add")
        adder.setMenu(self.menu)
        self.fill = Choice(explanation="A pattern, its negative, or noise.")
        self.numbers = {name: Number(-4 * MAX_SIDE, 4 * MAX_SIDE, 1) for name in ("x", "y")}
        self.numbers |= {name: Number(0.5, 4 * MAX_SIDE, 1) for name in ("a", "b")}
        self.numbers |= {
            "angle": Number(-360, 360, 1, 5, "Degrees, clockwise."),
            "pitch": Number(2, MAX_SIDE, 1, 5, "Sites from one turn to the next."),
            "part": Number(0, 1, 2, 0.05, "The part that is filled."),
        }
        n = self.numbers
        self._form = form(
            ("Fill", self.fill),
            ("Centre", row(n["x"], n["y"])),
            ("Half size", row(n["a"], n["b"])),
            ("Angle", n["angle"]),
            ("Pitch", n["pitch"]),
            ("Filled part", n["part"]),
        )
        self._details = boxed(self._form)
        self.remove = button("Remove", "Remove the selected shape.", self._on_remove)
        self._lift = button("To front", "Paint the selected shape last.", self._on_lift)
        hint = label(
            "Drag a shape on the lattice to move it; its square handle resizes it, and the round "
            "one turns it.",
            wrap=True,
        )
        self.setLayout(
            column(
                form(("Background", self.background)),
                (self.list, 1),
                row(adder, self.remove, self._lift),
                self._details,
                hint,
                None,
                margin=8,
            )
        )
        self.background.picked.connect(self.use_background)
        self.fill.picked.connect(lambda fill: self.reshape(self.selected, fill=fill))
        for name, number in n.items():
            number.valueChanged.connect(partial(self._on_number, name))
        self.list.currentRowChanged.connect(self._show_selected)
        workspace.setup_changed.connect(self._on_setup_changed)

    @property
    def selected(self) -> int:
        return self.list.currentRow()

    @property
    def _shapes(self) -> list[Any]:
        return list(self._workspace.experiment.shapes)

    def add(self, kind: str, picture: str | None = None) -> None:
        """Add a shape in the middle, in a fill that will show against the background."""
        experiment = self._workspace.experiment
        (rows, cols), names = experiment.size, experiment.patterns.names
        side, fills = min(rows, cols), [*names, *(f"-{name}" for name in names)]
        fills = [fill for fill in fills if fill.casefold() != experiment.background.casefold()]
        values: dict[str, Any] = {
            "fill": fills[len(self._shapes) % len(fills)],
            "centre": (cols // 2, rows // 2),
            "semi_axes": (side / 4, side / 8 if kind == "stripe" else side / 6),
        }
        with self._workspace.reporting():
            if kind == "spiral":
                values |= {"semi_axes": (0.44 * side,) * 2, "pitch": max(side / 5, 2)}
            if kind == "image":
                picture = (
                    picture
                    or QFileDialog.getOpenFileName(
                        self,
                        "A picture as a mask",
                        "",
                        "Pictures (*.png *.pbm *.jpg *.jpeg *.gif *.bmp *.tif *.tiff)",
                    )[0]
                )
                if not picture:
                    return
                values["mask"] = shapes.mask_from_file(Path(picture))
                high, wide = shapes.Picture(**values).dark.shape
                scale = 0.45 * min(rows / high, cols / wide)
                values["semi_axes"] = (scale * wide, scale * high)
            self._edit(shapes=[*self._shapes, KINDS[kind](**values)])
            self.list.setCurrentRow(self.list.count() - 1)

    def use_background(self, fill: str) -> None:
        """An exact sample is the whole start, so it also clears the shapes and strokes."""
        if fill == EXACT and self._shapes:
            self._workspace.noted.emit("An exact sample replaces the shapes; Undo restores them.")
        self._edit(background=fill, **{"shapes": (), "changes": ()} if fill == EXACT else {})

    def reshape(self, index: int, gesture: object = None, **changes: Any) -> None:
        with self._workspace.reporting():
            changed = self._shapes
            changed[index] = changed[index].replace(**changes)
            self._edit(gesture, shapes=changed)

    def _edit(self, gesture: object = None, **changes: Any) -> None:
        self._workspace.set_running(False)
        self._workspace.edit(lambda experiment: experiment.replace(**changes), gesture)

    def _on_number(self, name: str, value: float) -> None:
        shape = self._shapes[self.selected]
        for key, parts in (("centre", "xy"), ("semi_axes", "ab")):
            if name in list(parts):
                pair = list(getattr(shape, key))
                pair[parts.index(name)] = value
                return self.reshape(self.selected, **{key: pair})
        self.reshape(self.selected, **{name: value})

    def _on_remove(self) -> None:
        self._edit(shapes=[shape for i, shape in enumerate(self._shapes) if i != self.selected])

    def _on_lift(self) -> None:
        order = self._shapes
        order.append(order.pop(self.selected))
        self._edit(shapes=order)
        self.list.setCurrentRow(len(order) - 1)

    def _on_setup_changed(self) -> None:
        experiment, selected = self._workspace.experiment, self.selected
        patterns, colours = experiment.patterns, self._workspace.colours
        self.background.offer_fills(
            patterns, colours, {shapes.RANDOM: "noise", EXACT: "exact sample"}
        )
        self.fill.offer_fills(patterns, colours)
        self.background.select(experiment.background)
        quietly(self.list, lambda _: self.list.clear(), None)
        fills = [
            shape.fill.replace("-", "−", 1).replace(shapes.RANDOM, "noise")
            for shape in experiment.shapes
        ]
        self.list.addItems(
            [
                f"{shape.kind.capitalize()} of {fill}"
                for shape, fill in zip(experiment.shapes, fills, strict=True)
            ]
        )
        quietly(self.list, self.list.setCurrentRow, min(max(selected, 0), self.list.count() - 1))
        self._show_selected()

    def _show_selected(self) -> None:
        for widget in (self._details, self.remove, self._lift):
            widget.setEnabled(self.selected >= 0)
        shape = self._shapes[self.selected] if self.selected >= 0 else None
        for name in ("pitch", "part"):
            self._form.setRowVisible(self.numbers[name], hasattr(shape, name))
        if shape:
            self.fill.select(shape.fill)
            values = dict(zip("xyab", (*shape.centre, *shape.semi_axes), strict=True)) | dict(shape)
            for name in self.numbers.keys() & values.keys():
                self.numbers[name].follow(values[name])
        self.selection_changed.emit()
