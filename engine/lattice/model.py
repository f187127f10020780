"""The couplings of a locally Hopfield lattice.

w_ij = Σ_k α_k P_k[i] P_k[j]   for 0 < |i − j| ≤ R
E = −Σ_pairs w_ij s_i s_j − h Σ_i s_i
"""

import math
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from hopscape.engine.arrays import Array, Floats, frozen
from hopscape.engine.errors import InputError, listed, number, whole
from hopscape.engine.lattice.patterns import PatternSet
from hopscape.engine.pictured import Pictured

MAX_RADIUS = 12
MAX_FIELD = 1e6
MAX_STEPS = 10**18
# Weights copied from a table with two decimals may miss 1 by this much.
_SUM_TOLERANCE = 0.0101


class Model(Pictured):
    """Patterns, their weights α, the coupling radius and the external field. Immutable.

    Parameters
    ----------
    patterns
        A `PatternSet`, or an array (K, rows, cols) of ±1.
    alpha
        K weights, none negative, that sum to 1 up to rounding. Equal by default.
    radius
        Sites up to this distance apart are coupled; 1 to 12.
    field
        The external field h.
    """

    def __init__(
        self,
        patterns: PatternSet | ArrayLike,
        alpha: ArrayLike | None = None,
        radius: int = 4,
        field: float = 0.0,
    ) -> None:
        self._patterns = PatternSet.of(patterns)
        count = len(self._patterns)
        given = np.full(count, 1 / count) if alpha is None else alpha
        self._alpha = frozen(checked_alpha(given, count))
        self._radius = whole("radius", radius, 1, MAX_RADIUS)
        self._field = number("field", field, -MAX_FIELD, MAX_FIELD)

    @property
    def patterns(self) -> PatternSet:
        return self._patterns

    @property
    def alpha(self) -> Floats:
        return self._alpha

    @property
    def radius(self) -> int:
        return self._radius

    @property
    def field(self) -> float:
        return self._field

    def replace(self, **changes: Any) -> "Model":
        """Return a model with the given arguments changed."""
        kept = {name: getattr(self, name) for name in ("patterns", "alpha", "radius", "field")}
        return Model(**(kept | changes))

    def __repr__(self) -> str:
        return (
            f"Model({self.patterns!r}, alpha={self.alpha.round(6).tolist()}, "
            f"radius={self.radius}, field={self.field:g})"
        )


def checked_alpha(alpha: ArrayLike, count: int, ndim: int = 1) -> Floats:
    """Return weights, or with `ndim=2` rows of weights, as floats that sum to 1."""
    try:
        values = np.array(alpha, dtype=float, ndmin=ndim)
    except (TypeError, ValueError):
        raise InputError(f"alpha must be {count} numbers, not {alpha!r}.") from None
    if values.ndim != ndim or values.shape[-1] != count:
        given = values.shape[-1] if values.ndim == ndim else f"an array of shape {values.shape}"
        raise InputError(f"alpha needs one weight for each of the {count} patterns, not {given}.")
    if not (valid := values >= -1e-9).all():
        raise InputError(f"alpha must hold numbers from 0 to 1, not {values[~valid][0]:g}.")
    values = values.clip(min=0)
    total = values.sum(axis=-1, keepdims=True)
    if (wrong := np.abs(total - 1) > _SUM_TOLERANCE).any():
        raise InputError(f"alpha must sum to 1, not {total[wrong][0]:g}.")
    # Weights that are already normalised keep every bit, so that saved runs repeat exactly.
    return np.where(np.abs(total - 1) < 1e-12, values, values / total)


def checked_beta(beta: Any) -> float:
    return number("beta", beta, 0, math.inf)


def checked_betas(betas: Any) -> Floats:
    """Return distinct values of β, above 0 and finite, in rising order."""
    return np.unique([number("Each beta", beta, 1e-6, 1e6) for beta in listed("betas", betas)])


def ordering_beta(strength: float, radius: int) -> float:
    """Return about where one phase orders, if a site's couplings in it sum to `strength`.

    Mean field gives 1 / strength; fluctuations raise that, the more for fewer neighbours.
    """
    return float((1 + 0.76 / radius**1.2) / max(strength, 1e-9))


def half_widths(radius: int) -> Array:
    """Return how far the disc reaches sideways in each of its 2R + 1 rows."""
    return np.array([math.isqrt(radius**2 - dy**2) for dy in range(-radius, radius + 1)])


def neighbour_offsets(radius: int) -> Array:
    """Return the (n, 2) row and column offsets of a site's neighbours."""
    rows = zip(range(-radius, radius + 1), half_widths(radius), strict=True)
    return np.array([(dy, dx) for dy, w in rows for dx in range(-w, w + 1) if dy or dx])
