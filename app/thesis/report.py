"""The comparison with the thesis, as sentences and as one HTML page."""

import html
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from importlib.metadata import version
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from hopscape.app.render.findings import plain
from hopscape.app.render.words import alpha_symbol, with_error
from hopscape.app.thesis import published
from hopscape.engine import GroundStates, Series, load_patterns
from hopscape.engine.diagram.phases import Point
from hopscape.engine.files import replacing

_SIGMAS = 3
_TABLES = {
    "5.1": "The coexistence point in theory and in simulation",
    "5.2": "The point against β",
    "5.3": "The volumes of the phases, in %",
}
_FIGURES = {
    "figure-4.2": "The Ising model over field and temperature.",
    "figure-5.1": "The patterns.",
    "figure-5.2": "A quench: one pattern wins, with patches of its negative.",
    "figure-5.3": "The diagram of four patterns, cut away to the point.",
    "figure-5.4": "The diagram of the first three patterns. The thesis gives no β for it.",
    "figure-5.5": "Cuts through the diagram.",
    "figure-5.6": "Two droplets where the first pattern dominates.",
    "figure-5.7": "The same droplets at the T = 0 coexistence point.",
    "figure-5.8": "A spiral of the first pattern's negative.",
}
_MOVIES = {"figure-5.6": "absorption", "figure-5.7": "coexistence", "figure-5.8": "spiral"}
_STYLE = """
:root { color-scheme: light dark }
body { font: 16px/1.5 system-ui, sans-serif; max-width: 62rem; margin: 2rem auto; padding: 0 1rem }
table { border-collapse: collapse; font-variant-numeric: tabular-nums }
th, td { padding: .2rem .7rem; text-align: left; vertical-align: top }
tbody { border-top: 1px solid #8886 }
td.value { white-space: nowrap }
.differs { background: #e69f0055; font-weight: bold }
.caution { background: #e69f0033; padding: .6rem 1rem }
img, video { max-width: 100%; max-height: 40rem; background: white; vertical-align: top }
video { max-height: 26rem }
"""


class Row(NamedTuple):
    """One row of a table of the thesis, beside ours. `differs` has a flag for each value."""

    table: str
    title: str
    thesis: Sequence[float]
    ours: Any
    errors: Any
    differs: Any
    remark: str


@dataclass(frozen=True)
class Report:
    """`notes` has the sentences that go with each figure."""

    path: Path
    series: Series
    notes: Mapping[str, Sequence[str]]
    quick: bool

    @property
    def stand_in(self) -> bool:
        return np.array_equal(self.series[0].patterns, load_patterns("classic"))

    @cached_property
    def rows(self) -> list[Row]:
        # The thesis labels a run by its smallest distance.
        diagrams = {one.settings.beta: one for one in self.series.using("distances")}
        fitted = "fitted through the stand-in patterns" * self.stand_in
        ground = GroundStates(self.series[0].patterns).coexistence()
        rows = [
            _point_row("5.1", "T = 0", published.GROUND_POINT, ground, fitted, 0.0005),
            _point_row("5.1", "β = 1", published.COLD_POINT, diagrams[1].coexistence(), fitted),
        ]
        for beta, theirs in published.POINTS.items():
            rows.append(
                _point_row(
                    "5.2",
                    f"β = {beta:g}",
                    theirs,
                    diagrams[beta].coexistence(),
                    fitted * (beta == 1),
                )
            )
        for beta, theirs in published.VOLUMES.items():
            ours, errors = 100 * diagrams[beta].volumes(), 100 * diagrams[beta].volume_errors()
            differs = np.abs(ours - theirs) > _SIGMAS * np.hypot(errors, published.VOLUME_ERROR)
            remark = f"the thesis's row sums to {sum(theirs):.1f}" * (abs(sum(theirs) - 100) > 0.5)
            rows.append(Row("5.3", f"β = {beta:g}", theirs, ours, errors, differs, remark))
        return rows

    def comparisons(self) -> Any:
        """Return the rows in JSON values."""
        return plain(self.rows)

    def verdicts(self) -> list[str]:
        """Say, for each table, where we agree with the thesis and where not."""
        verdicts = []
        for table in _TABLES:
            rows = [row for row in self.rows if row.table == table]
            groups = {
                "agrees, within the errors, at": [
                    row.title + " (a fit)" * row.remark.startswith("fitted")
                    for row in rows
                    if row.ours is not None and not row.differs.any()
                ],
                "differs at": [
                    f"{row.title} (by up to "
                    f"{np.abs(row.ours - row.thesis).max():.2g}{' points' * (table == '5.3')})"
                    for row in rows
                    if row.ours is not None and row.differs.any()
                ],
                "we find no point at": [row.title for row in rows if row.ours is None],
            }
            parts = [f"{verb} {', '.join(titles)}" for verb, titles in groups.items() if titles]
            verdicts.append(f"Table {table}: {'; '.join(parts)}.")
        return verdicts

    def save(self) -> None:
        with replacing(self.path) as scratch:
            scratch.write_text("\n".join(self._page()), encoding="utf-8")

    def _page(self) -> Iterator[str]:
        settings = self.series[0].settings
        title = "The 2005 thesis, recomputed"
        yield '<!doctype html><html lang="en"><meta charset="utf-8">'
        yield '<meta name="viewport" content="width=device-width">'
        yield f"<title>{title}</title><style>{_STYLE}</style><h1>{title}</h1>"
        yield _paragraph(
            "F. Piękniewski's MSc thesis on locally Hopfield networks (Nicolaus Copernicus "
            "University, "
            f"Toruń), beside Hopscape {version('hopscape')} with seed {settings.seed}."
        )
        if self.quick:
            yield _paragraph(
                "This is a quick check, on tiny lattices with few samples. Its numbers are not "
                "results.",
                "caution",
            )
        if self.stand_in:
            yield _paragraph(
                "The thesis's own patterns were not available. The stand-ins used here were found "
                "by search to fit "
                "both rows of Table 5.1 and the shrinking in Figure 5.7, so agreement with those "
                "is a fit, not a "
                "confirmation. Table 5.2 was in view when they were chosen. The volumes were not "
                "fitted, but largely "
                "follow from the point. The hottest rows depend strongly on the patterns, and no "
                "attempt was made to match them.",
                "caution",
            )
        else:
            yield _paragraph(
                f"The patterns are {', '.join(settings.patterns.names)}, as given; see Figure 5.1."
            )
        yield "<h2>Where we agree, and where not</h2><ul>"
        yield from (f"<li>{html.escape(verdict)}" for verdict in self.verdicts())
        yield "</ul>" + _paragraph(
            "Our errors are one standard error, statistical only. The thesis gives none; we allow "
            f"it {published.POINT_ERROR} for a measured weight and {published.VOLUME_ERROR} points "
            f"for a volume. A value is marked as different if the gap exceeds {_SIGMAS} combined "
            f"errors. Each diagram has {self.series[0].target} or more adaptive quenches on "
            f"{settings.size[0]} × {settings.size[1]}. The tables label them by distance, as the "
            "thesis does, and the figures by share."
        )
        for table, caption in _TABLES.items():
            yield f"<h2>Table 5.{table[-1]}. {caption}</h2>"
            yield from self._table(table)
        yield "<h2>The open problem: the point against β</h2>"
        yield from self._figure(
            "point",
            "The coexistence point by every method, each as far as it is valid. These quenches are "
            "labelled by share, so they differ from Table 5.2.",
        )
        for stem, caption in _FIGURES.items():
            yield f"<h2>Figure {stem.removeprefix('figure-')}</h2>"
            fitted = " The stand-in patterns were fitted to this shrinking." * (
                self.stand_in and stem == "figure-5.7"
            )
            yield from self._figure(
                stem,
                caption
                + fitted
                + " The shapes are ours; the steps are the thesis's." * (stem in _MOVIES),
            )

    def _table(self, table: str) -> Iterator[str]:
        names, digits = self.series[0].patterns.names, {"5.1": 4, "5.2": 3, "5.3": 2}[table]
        heads = (
            names
            if table == "5.3"
            else [f"{alpha_symbol(k)} ({name})" for k, name in enumerate(names)]
        )
        yield "<table><tr><th><th>" + "".join(f"<th>{html.escape(head)}" for head in heads) + "<th>"
        for row in (row for row in self.rows if row.table == table):
            yield f"<tbody><tr><th rowspan=2 nowrap>{row.title}<td>thesis"
            yield from (f"<td>{value:.{digits}f}" for value in row.thesis)
            yield f"<td rowspan=2>{html.escape(row.remark)}<tr><td>ours"
            if row.ours is None:
                yield '<td colspan=4 class="differs">no point'
                continue
            for value, error, differs in zip(row.ours, row.errors, row.differs, strict=True):
                kind = "value differs" if differs else "value"
                yield f'<td class="{kind}">{with_error(value, error, digits)}'
        yield "</table>"

    def _figure(self, stem: str, caption: str) -> Iterator[str]:
        yield _paragraph(" ".join([caption, *self.notes.get(stem, ())]))
        if self.path.with_name(f"{stem}.png").exists():
            yield f'<img src="{stem}.png" alt="{html.escape(caption)}">'
            if stem in _MOVIES:
                yield f'<p><video src="{_MOVIES[stem]}.mp4" controls loop muted></video></p>'


def _point_row(
    table: str,
    title: str,
    theirs: Sequence[float],
    point: Point,
    remark: str,
    allowed: float = published.POINT_ERROR,
) -> Row:
    doubt = point.note and ("not coexistence: " * (point.alpha is not None) + point.note)
    remark = "; ".join(filter(None, [remark, doubt]))
    if point.alpha is None or point.error is None:
        return Row(table, title, theirs, None, None, None, remark)
    differs = np.abs(point.alpha - theirs) > _SIGMAS * np.hypot(point.error, allowed)
    return Row(table, title, theirs, point.alpha, point.error, differs, remark)


def _paragraph(text: str, kind: str = "") -> str:
    return f'<p class="{kind}">{html.escape(text)}</p>' if kind else f"<p>{html.escape(text)}</p>"
