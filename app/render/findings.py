"""A result as plots, a table and sentences: what the window, the command line and reports show."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, fields, is_dataclass
from typing import Any, NamedTuple

import numpy as np

from hopscape.engine.csv_files import write_csv
from hopscape.engine.files import PathLike
from hopscape.engine.lattice.model import Model


class Curve(NamedTuple):
    """`style` is "line", "dashed", "band", "dots", "joined" or "hollow". Colour −1 is the ink."""

    label: str
    x: Any
    y: Any
    error: Any = None
    colour: int = -1
    style: str = "line"


class Panel(NamedTuple):
    """One plot. `marks` names places on the x axis; `heat` is x, y and values from −1 to 1."""

    x_label: str
    y_label: str
    curves: Sequence[Curve]
    title: str = ""
    log: str = ""  # which of the axes "x" and "y"
    marks: Mapping[str, float] = {}
    y_range: tuple[float, float] | None = None
    ticks: Mapping[str, Any] = {}
    heat: tuple[Any, Any, Any] | None = None


@dataclass(frozen=True)
class Findings:
    """`table` starts with its header. `origin` has the settings that made it all."""

    title: str
    panels: Sequence[Panel]
    notes: Sequence[str] = ()
    table: Sequence[Sequence[str]] = ()
    origin: Mapping[str, Any] = field(default_factory=dict)

    def save_csv(self, target: PathLike) -> None:
        """Write a row for each point of each curve."""
        rows: list[list[Any]] = []
        for panel in self.panels:
            names = [panel.x_label, panel.y_label]
            for curve in panel.curves:
                errors = np.broadcast_to(
                    np.nan if curve.error is None else curve.error, len(curve.x)
                )
                points = plain(np.column_stack([curve.x, curve.y, errors]))
                rows += [[panel.title, curve.label, *names, *point] for point in points]
            if panel.heat:
                xs, ys, values = panel.heat
                rows += [
                    [
                        panel.title,
                        f"{panel.y_label} = {y:g}",
                        panel.x_label,
                        panel.title,
                        x,
                        value,
                        None,
                    ]
                    for y, line in zip(ys, values, strict=True)
                    for x, value in zip(xs.tolist(), line.tolist(), strict=True)
                ]
        write_csv(
            target, ["plot", "curve", "x_name", "y_name", "x", "y", "error"], rows, self.origin
        )


def plain(value: Any) -> Any:
    """Return a result in JSON values, with null for NaN and "inf" for infinity."""
    if isinstance(value, Model):
        parts = {"alpha": value.alpha, "radius": value.radius, "field": value.field}
        return plain({"patterns": value.patterns.drawings()} | parts)
    if is_dataclass(value):
        return {item.name: plain(getattr(value, item.name)) for item in fields(value)}
    if isinstance(value, Mapping) or hasattr(value, "_asdict"):
        items = value if isinstance(value, Mapping) else value._asdict()
        return {str(key): plain(one) for key, one in items.items()}
    if isinstance(value, np.ndarray | np.generic):
        return plain(value.tolist())
    if isinstance(value, list | tuple):
        return [plain(one) for one in value]
    if isinstance(value, float) and not math.isfinite(value):
        return None if math.isnan(value) else str(value)
    return value
