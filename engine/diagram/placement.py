"""Where the samples go.

Samples come in rounds of fixed extent. Each round is placed from the results of all rounds but the
latest, so that workers stay busy meanwhile, and so that a sample's α depends on its number alone:
not on the workers, on interruptions, or on how many samples will follow.
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
import scipy

from hopscape.engine.arrays import Floats
from hopscape.engine.diagram.equal_scores import local_fit
from hopscape.engine.diagram.fill import SmoothFill, from_shares
from hopscape.engine.diagram.phases import lead
from hopscape.engine.diagram.sample import Sample, Task, are_rough
from hopscape.engine.diagram.settings import ROTATING, Settings, Stage
from hopscape.engine.diagram.simplex import (
    even_weights,
    onto_simplex,
    random_weights,
    tangent_basis,
)
from hopscape.engine.randomness import Stream, derive, uniform

# Of each adaptive round: how much goes to the equal-score point, and how much to unexplored places.
_AT_POINT, _ANYWHERE = 1 / 4, 1 / 8
_CANDIDATES, _KEPT = 48, 4  # for each sample at a wall


class Round(NamedTuple):
    """Samples `start` to `end`, placed from the results of the first `known`."""

    start: int
    end: int
    known: int


def rounds(settings: Settings, total: int) -> Iterator[Round]:
    """Yield the rounds that cover `total` samples; the last may reach beyond."""
    count = len(settings.patterns)
    start, end, known = 0, 24 * count, 0
    while start < total:
        yield Round(start, end, known if settings.protocol == "adaptive" else 0)
        start, end, known = end, end + max(8 * count, end // 8 // count * count), start


def place(
    settings: Settings, stages: Sequence[Stage], batch: Round, known: Sequence[Sample]
) -> list[Task]:
    """Return the tasks of a round, as far as the stages reach. `known` is in order of number."""
    tasks: list[Task] = []
    names = settings.patterns.names
    for stage in stages:
        numbers = range(batch.start + len(tasks), min(batch.end, stage.end))
        alphas = _weights(settings, stage.focus, batch, known) if numbers else np.empty(0)
        for number in numbers:
            rotated = names[number % len(names)]
            boundary = rotated if settings.boundary == ROTATING else settings.boundary
            seed = derive(settings.seed, Stream.SAMPLE, number)
            tasks.append(Task(number, alphas[number - batch.start], seed, boundary))
    return tasks


def _weights(
    settings: Settings, focus: list[list[float]] | None, batch: Round, known: Sequence[Sample]
) -> Floats:
    count, size = len(settings.patterns), batch.end - batch.start
    corners = np.eye(count) if focus is None else np.array(focus)
    seed = derive(settings.seed, Stream.PLACEMENT, batch.start)
    if settings.protocol == "thesis":
        return random_weights(seed, size, len(corners)) @ corners
    if not known:
        even = even_weights(batch.end, len(corners), derive(settings.seed, Stream.PLACEMENT))
        return np.concatenate([corners, even @ corners])[batch.start : batch.end]

    taken = np.array([sample.alpha for sample in known])
    shares = np.array([sample.shares for sample in known])
    fill = SmoothFill(taken, from_shares(shares), are_rough(known))
    candidates = random_weights(seed, _CANDIDATES * min(size, 256), len(corners)) @ corners
    chosen = np.empty((0, count))
    if focus is None and not settings.patterns.twins():
        chosen = _around_point(taken, shares, int(size * _AT_POINT), seed)
    chosen = np.r_[chosen, _spaced(candidates[: 8 * size], taken, int(size * _ANYWHERE))]
    scores = fill(candidates)
    near_walls = candidates[np.argsort(lead(scores), kind="stable")[: _KEPT * size]]
    chosen = np.r_[chosen, _spaced(near_walls, taken, size - len(chosen))]
    # Any first part of the round then has some of each kind.
    return np.asarray(chosen[np.argsort(random_weights(seed + 1, size, 2)[:, 0])])


def _around_point(taken: Floats, shares: Floats, size: int, seed: int) -> Floats:
    """Scatter samples over the patch in which every pattern keeps a fair share, if there is one."""
    count = taken.shape[1]
    fit = local_fit(taken, shares)
    if fit is None or fit.alpha.min() < -0.05:
        return np.empty((0, count))
    logits = (2 * uniform(seed + 2, (size, count)) - 1) @ tangent_basis(count)
    steps = logits @ fit.steps_per_logit
    # Very steep scores would put every sample on one spot, which may be the wrong one.
    lengths = np.linalg.norm(steps, axis=1, keepdims=True)
    return onto_simplex(fit.alpha + steps * lengths.clip(0.008, 0.1) / lengths)


def _spaced(candidates: Floats, taken: Floats, size: int) -> Floats:
    """Pick, one by one, the candidate that is farthest from every sample so far."""
    room = scipy.spatial.KDTree(taken).query(candidates)[0] ** 2
    picks = []
    for _ in range(size):
        picks.append(room.argmax())
        room = np.minimum(room, ((candidates - candidates[picks[-1]]) ** 2).sum(axis=1))
    return candidates[picks]
