"""Small controls and layout helpers that the panels share."""

import html
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any, TypeVar

from PySide6.QtCore import QLocale, QSignalBlocker, Qt, Signal
from PySide6.QtGui import QAction, QColor, QIcon, QPainter
from PySide6.QtWidgets import (
    QAbstractSpinBox,
    QBoxLayout,
    QComboBox,
    QDialog,
    QDialogButtonBox,
    QDoubleSpinBox,
    QFormLayout,
    QFrame,
    QLabel,
    QLayout,
    QLineEdit,
    QPushButton,
    QScrollArea,
    QSizePolicy,
    QSlider,
    QTextEdit,
    QToolButton,
    QWidget,
)

from hopscape.app.gui.theme import cell_pixmap
from hopscape.engine.arrays import Floats
from hopscape.engine.errors import InputError
from hopscape.engine.lattice.patterns import PatternSet
from hopscape.engine.lattice.shapes import RANDOM

W = TypeVar("W", bound=QWidget)
Part = QWidget | QLayout | str | None | tuple[QWidget | QLayout, int]


def configured(widget: W, **properties: object) -> W:
    """Set Qt properties. Constructors take inherited ones too, but their type stubs do not."""
    for name, value in properties.items():
        known = widget.setProperty(name, value)
        assert known, name
    return widget


class _Eliding(QLabel):
    """Ends each line that is too long with an ellipsis, and has all of the text as its tooltip."""

    def setText(self, text: str) -> None:
        super().setText(text)
        self.setToolTip(tip(text))

    def paintEvent(self, _: Any) -> None:
        lines = [
            self.fontMetrics().elidedText(line, Qt.TextElideMode.ElideRight, self.width())
            for line in self.text().splitlines()
        ]
        with QPainter(self) as painter:
            painter.drawText(self.rect(), self.alignment(), "\n".join(lines))


def label(text: str = "", wrap: bool = False, squeezable: bool = False) -> QLabel:
    """Return a label that shows text as it is. A squeezable one never widens its panel."""
    widget = _Eliding(text) if squeezable and not wrap else QLabel(text, wordWrap=wrap)
    widget.setTextFormat(Qt.TextFormat.PlainText)
    if squeezable:
        policy = widget.sizePolicy()
        policy.setHorizontalPolicy(QSizePolicy.Policy.Ignored)
        widget.setSizePolicy(policy)
    return widget


def tip(text: str) -> str:
    """Return plain text as a tooltip that wraps."""
    return text and f"<p>{html.escape(text)}</p>"


def row(*parts: Part, margin: int = 0) -> QBoxLayout:
    """Lay parts out left to right: text becomes a label, None a gap, (part, n) stretches."""
    return _box(QBoxLayout.Direction.LeftToRight, parts, margin)


def column(*parts: Part, margin: int = 0) -> QBoxLayout:
    return _box(QBoxLayout.Direction.TopToBottom, parts, margin)


def boxed(layout: QLayout) -> QWidget:
    widget = QWidget()
    widget.setLayout(layout)
    return widget


def scrolling(content: QWidget) -> QScrollArea:
    area = configured(QScrollArea(widgetResizable=True), frameShape=QFrame.Shape.NoFrame)
    area.setWidget(content)
    return area


def folded(title: str, content: QWidget) -> QLayout:
    """Return `content` under a button that shows and hides it."""
    switch = configured(QToolButton(autoRaise=True), checkable=True)

    def unfold(shown: bool) -> None:
        switch.setText(f"{'▾' if shown else '▸'} {title}")
        content.setVisible(shown)

    switch.toggled.connect(unfold)
    unfold(False)
    return column(switch, content)


def side_panel(layout: QLayout) -> QWidget:
    """Return a column of controls, of the same width everywhere."""
    panel = boxed(layout)
    layout.setContentsMargins(0, 0, 8, 0)
    panel.setFixedWidth(panel.fontMetrics().horizontalAdvance("0" * 39))
    return panel


def rich_table(
    view: QLabel | QTextEdit, rows: Sequence[Sequence[str]], keys: Sequence[QColor] = ()
) -> None:
    """Show plain texts as a table under a header, with a coloured key before each row."""
    lines = []
    for number, cells in enumerate(rows):
        tag, texts = "td" if number else "th", [html.escape(cell) for cell in cells]
        if number and keys:
            texts[0] = f'<span style="color: {keys[number - 1].name()}">■</span> {texts[0]}'
        lines.append(
            "".join(
                f"<{tag} align=left style='padding-right: 14px'>{text}</{tag}>" for text in texts
            )
        )
    if isinstance(view, QLabel):
        view.setTextFormat(Qt.TextFormat.RichText)
    view.setText(
        f"<table cellpadding=1 style='white-space: pre'><tr>{'</tr><tr>'.join(lines)}</tr></table>"
    )


def form(*rows: tuple[str, QWidget | QLayout]) -> QFormLayout:
    layout = QFormLayout(fieldGrowthPolicy=QFormLayout.FieldGrowthPolicy.AllNonFixedFieldsGrow)
    layout.setContentsMargins(0, 0, 0, 0)
    layout.setSpacing(4)
    for text, field in rows:
        layout.addRow(text, field)
    return layout


def button(text: str, explanation: str, action: Callable[[], object]) -> QPushButton:
    widget = configured(QPushButton(text, autoDefault=False), toolTip=tip(explanation))
    widget.setMinimumWidth(widget.fontMetrics().horizontalAdvance(text) + 16)
    widget.clicked.connect(lambda: action())
    return widget


def tool(action: QAction, text: str | None = None) -> QToolButton:
    """Return a button for a command, with a shorter `text` if given."""
    if text:
        action.setIconText(text)
    widget = QToolButton()
    widget.setDefaultAction(action)
    return widget


def quietly(widget: QWidget, setter: Callable[[Any], object], value: Any) -> None:
    """Set a control to follow the model, without its signals."""
    with QSignalBlocker(widget):
        setter(value)


class Choice(QComboBox):
    """A list of values with titles. `picked` is emitted for the user's choices only."""

    picked = Signal(object)

    def __init__(self, options: Mapping[Any, str] | None = None, explanation: str = "") -> None:
        super().__init__()
        self.setToolTip(tip(explanation))
        self._values: list[Any] = []
        self.offer(options or {})
        self.activated.connect(lambda index: self.picked.emit(self._values[index]))

    @property
    def value(self) -> Any:
        return self._values[self.currentIndex()] if self._values else None

    def offer(self, options: Mapping[Any, str], icons: Iterable[QIcon] = ()) -> None:
        """Replace the list, keeping the present value if it is still there."""
        kept, self._values = self.value, list(options)
        self.clear()
        self.addItems(list(options.values()))
        for index, icon in enumerate(icons):
            self.setItemIcon(index, icon)
        self.select(kept)

    def offer_fills(
        self, patterns: PatternSet, colours: Floats, others: Mapping[str, str] | None = None
    ) -> None:
        """List the patterns, their negatives, and noise or else `others`."""
        options = {name: name for name in patterns.names} | {
            f"-{n}": f"−{n}" for n in patterns.names
        }
        signed = [
            (sign * cell, colour * shade)
            for sign, shade in ((1, 1), (-1, 0.6))
            for cell, colour in zip(patterns, colours, strict=True)
        ]
        self.setSizeAdjustPolicy(self.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        self.setMinimumContentsLength(5)
        self.offer(
            options | dict(others or {RANDOM: "noise"}),
            (QIcon(cell_pixmap(*one, 30)) for one in signed),
        )

    def select(self, value: Any) -> None:
        def plain(one: Any) -> Any:
            return (
                one.casefold().replace("−", "-").replace("noise", RANDOM)
                if isinstance(one, str)
                else one
            )

        values = [plain(one) for one in self._values]
        if plain(value) in values:
            self.setCurrentIndex(values.index(plain(value)))


class Slider(QSlider):
    """A slider over 0 to 1 that jumps to a click. `moved` gives the value and its drag's token."""

    moved = Signal(float, object)
    _STEPS = 1000

    def __init__(self, explanation: str) -> None:
        super().__init__(Qt.Orientation.Horizontal)
        configured(self, maximum=self._STEPS, singleStep=10, pageStep=100)
        self.setToolTip(tip(explanation))
        self.setMinimumWidth(60)
        self._gesture = object()
        self.valueChanged.connect(lambda value: self.moved.emit(value / self._STEPS, self._gesture))

    def follow(self, value: float) -> None:
        if not self.isSliderDown():
            quietly(self, self.setValue, round(min(max(value, 0), 1) * self._STEPS))

    def mousePressEvent(self, event: Any) -> None:
        self._gesture = object()
        super().mousePressEvent(event)


class Number(QDoubleSpinBox):
    """A number in a range, which signals once it has been typed in full."""

    def __init__(
        self, low: float, high: float, decimals: int = 0, step: float = 1, explanation: str = ""
    ) -> None:
        super().__init__()
        configured(self, keyboardTracking=False, toolTip=tip(explanation))
        self.setLocale(QLocale.c())
        self.setDecimals(decimals)
        self.setRange(low, high)
        self.setSingleStep(step)
        self.setCorrectionMode(QAbstractSpinBox.CorrectionMode.CorrectToNearestValue)
        self.setMinimumWidth(56)

    def follow(self, value: float) -> "Number":
        if round(value, self.decimals()) != self.value():
            quietly(self, self.setValue, value)
        return self


class Entry(QLineEdit):
    """A line of text, such as 3e6 or inf, that signals when the user has changed it."""

    entered = Signal(str)

    def __init__(self, text: str = "", explanation: str = "", hint: str = "") -> None:
        super().__init__(text, placeholderText=hint)
        self.setToolTip(tip(explanation))
        self.editingFinished.connect(self._on_finished)

    def follow(self, text: str) -> None:
        if not self.isModified() and text != self.text():
            self.setText(text)
            self.setCursorPosition(0)

    def _on_finished(self) -> None:
        if self.isModified():
            self.setModified(False)
            self.entered.emit(self.text())


class FormDialog(QDialog):
    """A form that calls `submit`, and stays open with the reason if that refuses the input.

    It also stays open if `submit` returns False, as when the user backs out of choosing a file.
    """

    def __init__(
        self, parent: QWidget, title: str, verb: str, content: QLayout, submit: Callable[[], object]
    ) -> None:
        super().__init__(parent)
        self.setWindowTitle(title)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self._submit, self.complaint = submit, label(wrap=True)
        self.complaint.setStyleSheet("color: #d33")
        self.complaint.hide()
        buttons = QDialogButtonBox(QDialogButtonBox.StandardButton.Cancel)
        go = buttons.addButton(verb, QDialogButtonBox.ButtonRole.AcceptRole)
        buttons.accepted.connect(self.accept)
        buttons.rejected.connect(self.reject)
        self.setLayout(column(content, self.complaint, None, buttons, margin=12))
        go.setDefault(True)  # only once it belongs to the dialog
        self.setMinimumWidth(400)

    def accept(self) -> None:
        try:
            if self._submit() is not False:
                super().accept()
        except InputError as error:
            self.complaint.setText(str(error))
            self.complaint.show()


def _box(direction: QBoxLayout.Direction, parts: Iterable[Part], margin: int) -> QBoxLayout:
    layout = QBoxLayout(direction)
    layout.setContentsMargins(margin, margin, margin, margin)
    layout.setSpacing(4)
    for part in parts:
        item, stretch = part if isinstance(part, tuple) else (part, 0)
        if item is None:
            layout.addStretch(1)
        elif isinstance(item, QLayout):
            layout.addLayout(item, stretch)
        else:
            layout.addWidget(label(item) if isinstance(item, str) else item, stretch)
    return layout
