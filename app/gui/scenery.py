"""Turning a diagram into what the panels draw. No Qt; it runs on a job's thread."""

import math
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

from hopscape.app.render.words import source_text
from hopscape.engine.arrays import Floats
from hopscape.engine.diagram.exports import report
from hopscape.engine.diagram.mean_field import MeanField
from hopscape.engine.diagram.phases import PhaseMap, Point
from hopscape.engine.diagram.sections import Section
from hopscape.engine.diagram.series import Series, Trends
from hopscape.engine.diagram.surfaces import Regions
from hopscape.engine.diagram.theory import GroundStates
from hopscape.engine.diagram.volume import Volume, volume_of

_ground_states = lru_cache(4)(GroundStates)
_mean_field = lru_cache(4)(MeanField)


@dataclass(frozen=True, eq=False)
class Scenery:
    """One diagram, made ready to show. `report` is None while it is provisional."""

    source: PhaseMap
    volume: Volume
    regions: Regions | None
    point: Point
    report: dict[str, Any] | None
    theory: Volume | None
    theory_regions: Regions | None
    trends: Trends | None
    note: str

    @property
    def centre(self) -> Floats | None:
        return self.volume.section.locate(self.point.alpha)


def prepare(
    series: Series | None,
    position: float,
    model: tuple[Any, ...],
    section: Section | None,
    method: str,
    overlay: bool,
    final: bool,
    beta: float | None,
) -> Scenery:
    """Prepare the series at `position`, or without one the theory of `model`: mean
    field at `beta`, or for None the T = 0 diagram.

    `model` is (patterns, radius, field). While a sweep is not `final`, its numbers are left out.
    """
    source: PhaseMap
    if series:
        source = diagram = series[round(position)]
        model = (diagram.patterns, diagram.settings.radius, diagram.settings.field)
        final = final or len(diagram.samples) == diagram.target
        point = diagram.coexistence(method) if final else Point(note="the sweep is still running")
    else:
        final = True
        source = _ground_states(*model) if beta is None else _mean_field(model[0], beta, *model[1:])
        point = source.coexistence()
    ground, count = _ground_states(*model), len(source.patterns)
    if section is None or len(section.held) != count:
        through = ground.coexistence().alpha if point.alpha is None else point.alpha
        section = Section.of(count, alpha=through)
    volume, note = volume_of(source, section), source_text(source)
    low, high = math.floor(position), math.ceil(position)
    if series and low < high and series[low].fillable and series[high].fillable:
        ends = volume_of(series[low], section), volume_of(series[high], section)
        volume = ends[0].blend(ends[1], position - low)
        note = f"A blend; figures are for {series.titles[round(position)]}"
    theory = volume_of(ground, section) if overlay and source is not ground else None
    several = series and len(series) > 1
    return Scenery(
        source,
        volume,
        Regions(volume) if count > 3 else None,
        point,
        report(source, point) if final else None,
        theory,
        Regions(theory) if theory and count > 3 else None,
        series.trends(method) if series and several else None,
        note,
    )
