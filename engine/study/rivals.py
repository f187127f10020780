"""Two phases set against each other, and where each of them lies."""

from dataclasses import dataclass

import numpy as np

from hopscape.engine.arrays import Array, Spins
from hopscape.engine.errors import InputError, listed
from hopscape.engine.lattice.frame import Frame
from hopscape.engine.lattice.patterns import PatternSet, tile


@dataclass(frozen=True)
class Rivals:
    """Two fills, each a pattern's name or "-name". Make them with `of`."""

    patterns: PatternSet
    names: tuple[str, str]
    indices: tuple[int, int]
    signs: tuple[int, int]

    @classmethod
    def of(cls, patterns: PatternSet, phases: tuple[str, str] | None) -> "Rivals":
        """By default, the two least correlated patterns, or a lone one and its negative."""
        if phases is None:
            j, k = divmod(int(np.abs(patterns.correlations()).argmin()), len(patterns))
            phases = patterns.names[j], "-" * int(j == k) + patterns.names[k]
        phases = tuple(listed("phases, such as P1,P3 or P1,-P1,", phases, 2, 2))
        dots = [
            np.tensordot(patterns.cells, patterns.signed(one, "phase").astype(int))
            for one in phases
        ]
        j, k = (int(np.abs(one).argmax()) for one in dots)
        signs = int(np.sign(dots[0][j])), int(np.sign(dots[1][k]))
        if (j, signs[0]) == (k, signs[1]):
            raise InputError(f"{phases[0]} and {phases[1]} are the same phase.")
        first, second = (
            "-" * (s < 0) + patterns.names[i] for i, s in zip((j, k), signs, strict=True)
        )
        return cls(patterns, (first, second), (j, k), signs)

    @property
    def opposite(self) -> bool:
        """Whether they are a pattern and its negative, between which only a field can choose."""
        return self.indices[0] == self.indices[1]

    def spins(self, second: Array) -> Spins:
        """Return a lattice of the first phase, with the second where the mask is true."""
        cells = [self.patterns.signed(name, "phase") for name in self.names]
        return np.where(second, tile(cells[1], second.shape), tile(cells[0], second.shape))

    def domains(self, frame: Frame) -> tuple[Array, Array]:
        """Return which sites lie in the first phase, and which in the second."""
        phases, matches = frame.local_phases()
        first, second = (
            (phases == index) & ((matches * sign > 0) | (not self.opposite))
            for index, sign in zip(self.indices, self.signs, strict=True)
        )
        return first, second
