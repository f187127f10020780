"""Points of the simplex of weights, and the one map from weights to space."""

from functools import cache

import numpy as np

from hopscape.engine.arrays import Floats, frozen
from hopscape.engine.randomness import uniform

# Unit edges, centred on the origin. The tetrahedron stands on its first three corners, z up.
_TRIANGLE = np.array([[-1 / 2, -(3**0.5) / 6], [1 / 2, -(3**0.5) / 6], [0, 3**0.5 / 3]])
TETRAHEDRON = frozen(np.r_[np.c_[_TRIANGLE, [-(6**0.5) / 12] * 3], [[0, 0, 6**0.5 / 4]]])


def from_cube(points: Floats) -> Floats:
    """Map points (n, K − 1) of the unit cube to weights (n, K), keeping uniformity."""
    return np.diff(np.sort(points, axis=1), axis=1, prepend=0, append=1)


def random_weights(seed: int, count: int, corners: int) -> Floats:
    """Return independent weights (count, corners), uniform on the simplex."""
    return from_cube(uniform(seed, (count, corners - 1)))


def even_weights(count: int, corners: int, seed: int = 0) -> Floats:
    """Return uniform weights spread more evenly than random ones (a Kronecker sequence)."""
    ratio = 2.0
    for _ in range(64):
        ratio = (1 + ratio) ** (1 / corners)
    stride = ratio ** -np.arange(1.0, corners)
    return from_cube((uniform(seed, (corners - 1,)) + np.arange(count)[:, None] * stride) % 1)


@cache
def tangent_basis(corners: int) -> Floats:
    """Return orthonormal columns (K, K − 1) that span the changes of weights with sum zero."""
    k, j = np.arange(corners)[:, None], np.arange(1, corners)
    return frozen(((k < j) - j * (k == j)) / np.sqrt(j * (j + 1)))


def onto_simplex(points: Floats) -> Floats:
    """Drop negative weights and restore the sum."""
    kept = np.clip(points, 0, None)
    return np.asarray(kept / kept.sum(axis=-1, keepdims=True))


def with_weight(alpha: Floats, index: int, weight: float) -> Floats:
    """Return `alpha` with one weight set, and the others scaled so that the sum stays 1."""
    others = np.delete(alpha, index)
    if not len(others):
        return np.ones(1)
    shares = others / others.sum() if others.sum() > 1e-12 else np.ones(len(others)) / len(others)
    return np.insert(shares * (1 - weight), index, weight)
