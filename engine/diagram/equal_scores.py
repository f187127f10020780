"""Finding, from noisy samples, the α at which all patterns score the same."""

from typing import NamedTuple

import numpy as np
import scipy

from hopscape.engine.arrays import Array, Floats
from hopscape.engine.diagram.phases import Point
from hopscape.engine.diagram.simplex import onto_simplex, tangent_basis
from hopscape.engine.randomness import uniform

_UNRESOLVED = "the samples show no place where all phases meet"
_CUBE_RUNS = 12
_MOST_WOBBLE = 0.2  # the relative error of a slope that still counts as resolved
_RIDGE = 1e-7  # keeps the fit finite where shares jump from 0 to 1


class LocalFit(NamedTuple):
    """Where a fit of the shares ties, possibly outside the simplex, and how they vary there."""

    alpha: Floats
    error: Floats
    steps_per_logit: Floats  # (K − 1, K): the change in α for a unit change of each logit
    resolved: bool  # whether the slopes stand clear of the noise
    surrounded: bool  # whether the tie lies among the samples


def local_fit(alphas: Floats, shares: Floats) -> LocalFit | None:
    """Fit shares = softmax(linear in α) to all samples, then to ever fewer around the fit's tie.

    This is stochastic root finding by maximum likelihood. The softmax saturates as shares do, so
    far samples do not mislead it. The result is the most local fit whose slopes are still resolved.
    Half of the last shift of the tie is added to its error, as a measure of the misfit.
    """
    total, count = alphas.shape
    centre, fits = np.full(count, 1 / count), []
    for part in (1, 2, 4, 8):
        for _ in range(2):  # once more around its own tie
            order = np.argsort(np.linalg.norm(alphas - centre, axis=1), kind="stable")
            near = order[: max(total // part, 6 * count)]
            fit = _fit_near(alphas[near], shares[near], centre)
            if not (fit and fit.resolved):
                break
            centre = onto_simplex(fit.alpha)
        if not (fit and fit.resolved):
            break
        fits.append(fit)
    if len(fits) < 2:
        return fits[0] if fits else None
    return fits[-1]._replace(error=np.hypot(fits[-1].error, (fits[-1].alpha - fits[-2].alpha) / 2))


def by_root_finding(alphas: Floats, shares: Floats, names: tuple[str, ...]) -> Point:
    """Return the tie of `local_fit`, unless the samples do not bear it out."""
    if len(alphas) < 4 * len(names):
        return Point(note="there are too few samples to locate it")
    fit = local_fit(alphas, shares)
    if fit is not None and (fit.alpha + 2 * fit.error).min() < 0:
        name = names[(fit.alpha + 2 * fit.error).argmin()]
        return Point(note=f"it lies outside the simplex: {name} would need a negative weight")
    if fit is None or not fit.surrounded or fit.alpha.min() < 0 or fit.error.max() > 0.1:
        return Point(note=_UNRESOLVED)
    return Point(fit.alpha, fit.error)


def _fit_near(alphas: Floats, shares: Floats, centre: Floats) -> LocalFit | None:
    basis = tangent_basis(len(centre))
    design = np.c_[np.ones(len(alphas)), (alphas - centre) @ basis]
    coefficients, pulls = _fit_softmax(design, shares)
    if np.linalg.cond(coefficients[1:]) > 1e4 or np.linalg.cond(design) > 1e6:
        return None
    per_logit = np.linalg.inv(coefficients[1:])
    at_root = np.r_[1, -coefficients[0] @ per_logit]
    inverse = np.linalg.pinv(design)
    leverage = np.einsum("ij,ji->i", design, inverse).clip(max=0.9)
    # How far leaving out each sample would move the intercepts and slopes, in units of α.
    moves = pulls @ per_logit / (1 - leverage)[:, None, None]
    wobble = np.linalg.norm(moves[:, 1:]) / (len(centre) - 1)
    return LocalFit(
        centre + basis @ at_root[1:],
        np.linalg.norm(at_root @ moves @ basis.T, axis=0),
        per_logit @ basis.T,
        bool(wobble < _MOST_WOBBLE),
        bool(np.square(at_root @ inverse).sum() < leverage.max()),
    )


def _fit_softmax(design: Floats, shares: Floats) -> tuple[Floats, Floats]:
    """Minimise the cross-entropy by Newton's method.

    Returns the coefficients, and how far each sample pulls them, from which come the errors.
    """
    basis = tangent_basis(shares.shape[1])

    def judged(trial: Floats) -> tuple[float, Floats]:
        logs = scipy.special.log_softmax(design @ trial @ basis.T, axis=1)
        return float(_RIDGE * np.square(trial).sum() / 2 - (shares * logs).sum()), logs

    best = np.zeros((design.shape[1], basis.shape[1]))
    size, (loss, logs) = best.size, judged(best)
    for _ in range(50):
        fitted = np.exp(logs)
        gradients = (design[:, :, None] * ((shares - fitted) @ basis)[:, None]).reshape(-1, size)
        spreads = design[:, None, :, None] * (basis - (fitted @ basis)[:, None])[:, :, None]
        factor = (np.sqrt(fitted)[..., None, None] * spreads).reshape(-1, size)
        inverse = np.linalg.inv(factor.T @ factor + _RIDGE * np.eye(size))
        step = (inverse @ (gradients.sum(axis=0) - _RIDGE * best.ravel())).reshape(best.shape)
        while (after := judged(best + step))[0] > loss + 1e-12:
            step /= 2
        best, gain, (loss, logs) = best + step, loss - after[0], after
        if gain < 1e-7:
            break
    return best, (gradients @ inverse).reshape(-1, *best.shape)


def by_shrinking_cube(alphas: Floats, labels: Array, count: int, seed: int) -> Point:
    """The thesis's estimate: fit a cube that holds each label about equally, halve it while it
    still holds every label, and average a dozen such runs. The error is their scatter, or the
    last cube's own uncertainty where that is larger.
    """
    trees = [scipy.spatial.KDTree(alphas[labels == k]) for k in range(count)]
    ends, sides = [], []
    for run in range(_CUBE_RUNS):
        centre, side = np.full(count, 1 / count), 1.0
        for level in range(12):
            shifts = uniform(seed + 100 * run + level, (200, count)) - 0.5
            trials = onto_simplex(centre + side * (shifts - shifts.mean(axis=1)[:, None]))
            held = np.array(
                [
                    tree.query_ball_point(trials, side / 4, np.inf, return_length=True)
                    for tree in trees
                ]
            )
            evenness = held.min(axis=0) / np.maximum(held.sum(axis=0), 1)
            if not evenness.any():
                break
            centre, side = trials[evenness.argmax()], side / 2
        ends.append(centre)
        sides.append(side)
    if np.median(sides) > 1 / 8:
        return Point(note=_UNRESOLVED)
    error = np.maximum(np.std(ends, axis=0, ddof=1), np.median(sides) / np.sqrt(12))
    return Point(np.mean(ends, axis=0), error)
