"""A simulated phase diagram: its samples, and everything that is read from them."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np
import scipy
from numpy.typing import ArrayLike

from hopscape.engine.arrays import Array, Floats, Spins
from hopscape.engine.diagram import sample as sampling
from hopscape.engine.diagram.equal_scores import by_root_finding, by_shrinking_cube
from hopscape.engine.diagram.fill import MajorityFill, SmoothFill, from_shares, to_shares
from hopscape.engine.diagram.phases import PhaseMap, Point, doubt_fractions, lead, tie_break
from hopscape.engine.diagram.sample import Sample
from hopscape.engine.diagram.settings import (
    MAX_SAMPLES,
    MOST_AUTOMATIC,
    THESIS_PATTERNS,
    Settings,
    Stage,
)
from hopscape.engine.diagram.simplex import even_weights
from hopscape.engine.diagram.stability import casualties
from hopscape.engine.errors import InputError, choice, whole

if TYPE_CHECKING:
    from hopscape.engine.lattice.experiment import Experiment

LABELS = ("shares", "distances")
FILLS = ("scores", "majority")
METHODS = ("root", "cube")
_VOLUME_POINTS = 1 << 15
_GROUPS = 8
_DISTANCE_SCALE = 0.04


class Diagram(PhaseMap):
    """The samples of a sweep, labelled by one rule and filled by one method.

    Attributes
    ----------
    settings, stages
        What was asked for.
    samples
        What has been run, in order of number; fewer than `target` if the sweep was cut short.
    label, fill
        One of LABELS and one of FILLS; `using` switches them.
    """

    def __init__(
        self,
        settings: Settings,
        stages: Sequence[Stage],
        samples: Iterable[Sample] = (),
        label: str | None = None,
        fill: str | None = None,
    ) -> None:
        self.settings, self.patterns, self.stages = settings, settings.patterns, tuple(stages)
        self.samples = tuple(sorted(samples, key=lambda sample: sample.number))
        thesis = settings.protocol == "thesis"
        self.label = choice("label", label or LABELS[thesis], LABELS)
        self.fill = choice("fill", fill or FILLS[thesis], FILLS)
        self.score_name = self.label[:-1]
        if self.fill == "majority" and len(self.patterns) > THESIS_PATTERNS:
            raise InputError("The majority fill works on voxels, for up to four patterns.")
        self._points: dict[str, Point] = {}

    @property
    def target(self) -> int:
        """How many samples the finished sweep has."""
        return self.stages[-1].end

    @property
    def fillable(self) -> bool:
        """Whether there are enough samples yet to say anything."""
        return len(self.samples) >= len(self.patterns)

    @cached_property
    def alphas(self) -> Floats:
        """The samples' weights, (n, K)."""
        return self._column("alpha")

    @cached_property
    def labels(self) -> Array:
        """Each sample's winner under the label rule."""
        return np.asarray(self._own_scores.argmax(axis=1))

    def using(self, label: str | None = None, fill: str | None = None) -> "Diagram":
        """Return the same samples under another label rule or fill. Nothing is simulated."""
        if (label or self.label, fill or self.fill) == (self.label, self.fill):
            return self
        return Diagram(
            self.settings, self.stages, self.samples, label or self.label, fill or self.fill
        )

    def holding(self, samples: Iterable[Sample], stages: Sequence[Stage] = ()) -> "Diagram":
        """Return this diagram with other samples, and other stages if given."""
        return Diagram(self.settings, stages or self.stages, samples, self.label, self.fill)

    def extended(self, extra: int, focus: ArrayLike | None = None) -> "Diagram":
        """Return this diagram with more samples planned, anywhere or in the hull of `focus`."""
        if self.target >= MAX_SAMPLES:
            raise InputError(f"A diagram holds at most {MAX_SAMPLES} samples.")
        end = self.target + whole("The number of new samples", extra, 1, MAX_SAMPLES - self.target)
        stage = Stage(end, None if focus is None else self._checked(focus).tolist())
        return self.holding(self.samples, [*self.stages, stage])

    def reconsidered(self) -> "Diagram":
        """Return this diagram, with more samples planned if their number was left to us and the
        first ones show it to be rough.
        """
        extra = min(self.target * 5 // 2, MOST_AUTOMATIC) - self.target
        return self.extended(extra) if self.stages[-1].automatic and extra and self._rough else self

    def channels(self, alphas: Floats) -> Floats:
        """Return K scores, those of the shares if the scores are others, then order and purity."""
        smooth = self._smooth(alphas)
        if self._rough:  # a lightly smoothed fill rings, which would hatch islands of no mixture
            smooth[:, -2:] = self._recall(alphas)
        count = len(self.patterns)
        if self.fill == "majority":
            return np.asarray(np.c_[self._majority(alphas), smooth[:, -count - 2 :]])
        return smooth

    def margins(self, channels: Array) -> Array:
        leads = self._filled_leads(channels) * self._lead_gain
        return sampling.margins(channels[..., -2], channels[..., -1], leads)

    def scores_at(self, alphas: ArrayLike) -> Floats:
        smooth, count = self._smooth(self._checked(alphas)), len(self.patterns)
        if self.label == "distances":
            return np.clip(-smooth[:, :count], 0, 0.5)
        shares = to_shares(smooth[:, -count - 2 : -2])
        return np.asarray(shares / shares.sum(axis=1, keepdims=True))

    def replay(self, sample: Sample) -> "Experiment":
        """Return the experiment that repeats a sample's run, step for step."""
        from hopscape.engine.lattice.experiment import Experiment

        shared = ("patterns", "beta", "radius", "field", "size", "rule")
        return Experiment(
            **{name: getattr(self.settings, name) for name in shared},
            title=f"Sample {sample.number}",
            alpha=sample.alpha.tolist(),
            boundary=sample.boundary,
            seed=sample.seed,
            steps=sample.steps,
        )

    def cell_at(self, alpha: ArrayLike) -> Spins:
        """Return the cell that won in the nearest sample among those that the local phase won."""
        distances = np.linalg.norm(self.alphas - self._checked(alpha), axis=1)
        return self.samples[int((distances + (self.labels != self.phase_at(alpha))).argmin())].cell

    def volumes(self) -> Floats:
        """Return the K volumes, taken from the fill: adaptive samples are not uniform."""
        return self._fractions(self.winners(self._probed))

    def volume_errors(self) -> Floats:
        """Return standard errors, by refilling without each eighth of the samples in turn."""
        return self._volume_errors.copy()

    def doubtful_volumes(self) -> dict[str, float]:
        return doubt_fractions(self.margins(self._probed))

    def coexistence(self, method: str = "root") -> Point:
        """Return the equal-score point, by "root" finding or by the thesis's shrinking "cube".

        Whether every phase survives there is settled by K short runs.
        """
        method = choice("method", method, METHODS)
        if method not in self._points:
            self._points[method] = self._find_point(method)
        return self._points[method]

    def __repr__(self) -> str:
        names, beta = ", ".join(self.patterns.names), self.settings.beta
        return f"<Diagram of {names} at β = {beta:g}: {len(self.samples)} samples>"

    def _find_point(self, method: str) -> Point:
        names = self.patterns.names
        if twins := self.patterns.twins():
            return Point(note=twins)
        if absent := [name for k, name in enumerate(names) if k not in self.labels]:
            return Point(note=f"no sample was won by {' or '.join(absent)}")
        if all(sample.outcome == "disorder" for sample in self.samples):
            return Point(
                note="the lattice is disordered everywhere, so the scores only compare noise"
            )
        if method == "cube":
            point = by_shrinking_cube(self.alphas, self.labels, len(names), self.settings.seed)
        else:
            # Distances become soft votes, which are equal exactly where the distances are.
            votes = scipy.special.softmax(self._own_scores / _DISTANCE_SCALE, axis=1)
            shares = self._column("shares") if self.label == "shares" else votes
            point = by_root_finding(self.alphas, shares, names)
        if point.alpha is None:
            return point
        lost = casualties(self.settings, point.alpha)
        who = (
            "no phase survives" if len(lost) == len(names) else f"{', '.join(lost)} cannot survive"
        )
        return replace(point, coexists=not lost, note=f"{who} there" if lost else "")

    def _column(self, name: str) -> Floats:
        if not self.fillable:
            raise InputError(
                f"This sweep has only {len(self.samples)} of its {self.target} samples, too few "
                "to fill a diagram; run the same sweep again to resume it."
            )
        return np.array([getattr(sample, name) for sample in self.samples])

    @cached_property
    def _rough(self) -> bool:
        return sampling.are_rough(self.samples)

    @cached_property
    def _own_scores(self) -> Floats:
        shares = self.label == "shares"
        scores = from_shares(self._column("shares")) if shares else -self._column("distances")
        if shares and self._rough:
            # A mixture equally near several patterns gives a plateau of nearly equal shares. A
            # soft vote keeps their small differences from drowning in the steps around it.
            scores += scipy.special.softmax(self._column("shares") / 0.01, axis=1) / 2
        return np.asarray(scores + tie_break(len(self.patterns)))

    @cached_property
    def _smooth(self) -> SmoothFill:
        plain = self.label == "shares" and not self._rough
        shares = [] if plain else [from_shares(self._column("shares"))]
        return SmoothFill(
            self.alphas, np.column_stack([self._own_scores, *shares, self._firmness]), self._rough
        )

    @property
    def _firmness(self) -> Floats:
        # Clipped, purity steps evenly about its threshold, so the fill puts the edge midway.
        return np.column_stack([self._column("order"), self._column("purity").clip(min=0)])

    @cached_property
    def _recall(self) -> SmoothFill:
        return SmoothFill(self.alphas, self._firmness, rough=False)

    def _filled_leads(self, channels: Array) -> Array:
        return lead(to_shares(channels[..., -len(self.patterns) - 2 : -2]))

    @cached_property
    def _lead_gain(self) -> float:
        """Smoothing widens the walls; scale leads so that as many samples are mosaics as were."""
        mosaics = np.mean(lead(self._column("shares")) < sampling.MOSAIC_LEAD)
        edge = np.quantile(self._filled_leads(self._smooth(self.alphas)), mosaics)
        return float(np.clip(sampling.MOSAIC_LEAD / max(edge, 1e-3), 1, 10))

    @cached_property
    def _majority(self) -> MajorityFill:
        return MajorityFill(self.alphas, self.labels)

    @cached_property
    def _probes(self) -> Floats:
        return even_weights(_VOLUME_POINTS, len(self.patterns))

    @cached_property
    def _probed(self) -> Floats:
        return self.channels(self._probes)

    def _fractions(self, winners: Array) -> Floats:
        return np.asarray(np.bincount(winners, minlength=len(self.patterns)) / len(winners))

    @cached_property
    def _volume_errors(self) -> Floats:
        count = len(self.patterns)
        if len(self.samples) < 3 * count:
            return np.full(count, np.nan)
        winners = self.winners(self._probed)
        # Only probes by a wall can change sides. Each group has every boundary pattern equally.
        moving = np.argsort(lead(self._probed[:, :count]))[: len(winners) // self._moving_part]
        groups = np.arange(len(self.samples)) // count % _GROUPS
        refits = []
        for group in np.unique(groups):
            refit = winners.copy()
            refit[moving] = self._refill(groups != group)(self._probes[moving]).argmax(axis=1)
            refits.append(self._fractions(refit))
        counting = np.var([self._fractions(part) for part in np.split(winners, _GROUPS)], axis=0)
        return np.asarray(np.sqrt((len(refits) - 1) * np.var(refits, axis=0) + counting / _GROUPS))

    @property
    def _moving_part(self) -> int:
        plenty = len(self.samples) >= self.settings.sample_count(None) // 2
        return 10 if plenty and self.fill == "scores" and len(self.patterns) <= 4 else 2

    def _refill(self, kept: Array) -> Callable[[Floats], Floats]:
        if self.fill == "majority":
            return MajorityFill(self.alphas[kept], self.labels[kept])
        return SmoothFill(self.alphas[kept], self._own_scores[kept], self._rough)
