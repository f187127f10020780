"""A recurrent network with symmetric weights and no self-coupling.

E = −½ Σ_ij w_ij s_i s_j − Σ_i h_i s_i
"""

from collections.abc import Mapping
from typing import Any

import numpy as np
import scipy
from numpy.typing import ArrayLike

from hopscape.engine.arrays import Floats, Spins
from hopscape.engine.errors import InputError, choice, whole
from hopscape.engine.network.units import DENSE, FACTORED, SPARSE, Units
from hopscape.engine.randomness import random_spins

UNIT_KINDS = ("spin", "binary")
MAX_UNITS = 1_000_000
MAX_LINKS = 50_000_000  # stored numbers, for a network that Hopscape builds itself


class Network:
    """Weights, biases and clamps. Immutable; a `Machine` or `solve` runs it.

    Parameters
    ----------
    weights
        A symmetric (N, N) array or SciPy sparse matrix with a zero diagonal.
    biases
        N values, or one for all.
    units
        "spin" for ±1, or "binary" for 0/1. For those the consensus is −E.
    clamped
        The value at which each of some units is held, by index.
    factored
        Take `weights` as an (N, P) array F that stands for F Fᵀ without its diagonal. No N × N
        matrix is then ever made.
    """

    def __init__(
        self,
        weights: Any,
        biases: ArrayLike = 0.0,
        units: str = "spin",
        clamped: Mapping[int, int] | None = None,
        factored: bool = False,
    ) -> None:
        self.units = choice("units", units, UNIT_KINDS)
        self.low = -1 if self.units == "spin" else 0
        self.factored, self.weights = factored, _checked_weights(weights, factored)
        self.size = self.weights.shape[0]
        given = finite_numbers("biases", biases)
        if given.shape not in ((), (self.size,)):
            raise InputError(
                f"biases must be one number or {self.size}, not of shape {given.shape}."
            )
        self.biases = np.zeros(self.size) + given
        self.clamped = {
            whole("A clamped unit", i, 0, self.size - 1): value
            for i, value in (clamped or {}).items()
        }
        if set(self.clamped.values()) - {self.low, 1}:
            raise InputError(f"A unit can be clamped only at {self.low} or 1.")
        self._diagonal = (
            np.einsum("ij,ij->i", self.weights, self.weights) if factored else np.empty(0)
        )
        largest = (self._diagonal if factored else abs(self.weights)).max()
        # Changes of energy below this are rounding, and count as ties.
        self.tie = 1e-9 * float(max(largest, np.abs(self.biases).max()))

    def fields(self, states: ArrayLike) -> Floats:
        """Return Σ_j w_ij s_j + h_i for a state, or for each row of several."""
        s = np.asarray(states, float)
        if self.factored:
            return np.asarray(s @ self.weights @ self.weights.T - self._diagonal * s + self.biases)
        return np.asarray((self.weights @ s.T).T + self.biases)

    def energy(self, states: ArrayLike) -> Any:
        """Return E of a state, or of each row of several."""
        return 0 - (np.asarray(states) * (self.fields(states) + self.biases)).sum(axis=-1) / 2

    def random_state(self, seed: int) -> Spins:
        return np.maximum(random_spins(seed, (self.size,)), self.low)

    def holding(self, state: ArrayLike) -> Units:
        """Return the kernels' form of the network in a copy of `state`, with the clamps applied."""
        values = finite_numbers("The state", state).ravel()
        if len(values) != self.size or not np.isin(values, (self.low, 1)).all():
            raise InputError(f"The state must be {self.size} values, each {self.low} or 1.")
        own, held = values.astype(np.int8), list(self.clamped)
        own[held] = list(self.clamped.values())
        head = own, np.delete(np.arange(self.size, dtype=np.uint32), held), self.low
        none, w = np.empty(0, np.uint32), self.weights
        if self.factored:
            return Units(*head, FACTORED, w, none, none, self._diagonal, self.biases, own @ w)
        if isinstance(w, np.ndarray):
            return Units(*head, DENSE, w, none, none, self._diagonal, self.biases, self.fields(own))
        starts, others = (
            one.astype(np.int32, copy=False).view(np.uint32) for one in (w.indptr, w.indices)
        )
        return Units(
            *head, SPARSE, np.empty((0, 0)), starts, others, w.data, self.biases, self.fields(own)
        )

    def __repr__(self) -> str:
        return f"<Network of {self.size} {self.units} units>"


def check_links(count: float, what: str) -> None:
    """Refuse a network that is too large, before it is built."""
    if count > MAX_LINKS:
        raise InputError(
            f"{what} would need {count:.2g} weights, and the limit is {MAX_LINKS:.0e}."
        )


def finite_numbers(name: str, values: Any) -> Floats:
    try:
        array = np.array(values, float, order="C")
    except (TypeError, ValueError):
        raise InputError(f"{name} must be an array of numbers.") from None
    if not (np.abs(array) < 1e100).all():
        raise InputError(f"{name} must be finite numbers.")
    return array


def square_matrix(weights: Any, factored: bool = False) -> Any:
    """Return a copy of dense or sparse weights as floats. A factor need not be square."""
    if scipy.sparse.issparse(weights) and not factored:
        matrix = scipy.sparse.csr_array(weights, dtype=float, copy=True)
        finite_numbers("weights", matrix.data)
    else:
        matrix = finite_numbers("weights", weights)
    if matrix.ndim != 2 or not (factored or matrix.shape[0] == matrix.shape[1]):
        raise InputError(f"weights must be a square matrix, not of shape {matrix.shape}.")
    whole("The number of units", matrix.shape[0], 1, MAX_UNITS)
    return matrix


def _checked_weights(weights: Any, factored: bool) -> Any:
    matrix = square_matrix(weights, factored)
    if factored:
        return matrix
    if len(selves := np.flatnonzero(matrix.diagonal())):
        raise InputError(
            f"The diagonal of the weights must be zero, but entry {selves[0]} is not; give "
            "self-connections as biases."
        )
    if (gap := abs(matrix - matrix.T)).max() > 1e-12 * abs(matrix).max():
        i, j = divmod(int(gap.argmax()), matrix.shape[0])
        raise InputError(
            f"weights must be symmetric, but w[{i}, {j}] is {matrix[i, j]:g} and w[{j}, {i}] is "
            f"{matrix[j, i]:g}."
        )
    return matrix
