"""A lattice that evolves by single spin flips in random order."""

from threading import Event
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from hopscape.engine.arrays import Floats, Spins, frozen
from hopscape.engine.chance import RULES
from hopscape.engine.errors import InputError, choice, stop_if_set, whole
from hopscape.engine.lattice.chains import Chain, chain_for
from hopscape.engine.lattice.exact import EXACT, ExactSampler
from hopscape.engine.lattice.frame import Frame
from hopscape.engine.lattice.grid import Grid
from hopscape.engine.lattice.model import MAX_STEPS, Model, checked_beta
from hopscape.engine.lattice.patterns import tile
from hopscape.engine.pictured import Pictured
from hopscape.engine.randomness import Stream, checked_seed, derive, random_spins


class Simulation(Pictured):
    """A lattice and its clock. One thread at a time may use it; `run` releases the GIL.

    `alpha`, `field`, `beta`, `rule`, `boundary`, `model` and `spins` can be assigned between runs.

    Parameters
    ----------
    model
        The couplings.
    size
        (rows, cols), each up to 8192.
    beta
        The inverse temperature, from 0 to `math.inf`.
    boundary
        A pattern's name ("-name" for its negative), "periodic" or "free". The first pattern by
        default.
    start
        "random", a pattern's name or "-name", an array (rows, cols) of ±1, or "exact" for an exact
        sample of equilibrium: see `ExactSampler`.
    seed
        Fixes the start and the trajectory. Drawn afresh by default; see the attribute.
    rule
        "metropolis" or "heat-bath". At β = 0 both are heat-bath.
    """

    def __init__(
        self,
        model: Model,
        size: tuple[int, int] = (250, 250),
        beta: float = 1.0,
        boundary: str | None = None,
        start: str | ArrayLike = "random",
        seed: int | None = None,
        rule: str = "metropolis",
    ) -> None:
        self._model = _checked_model(model)
        self._grid = Grid.of(model, size, boundary)
        self._beta = checked_beta(beta)
        self._rule = choice("rule", rule, RULES)
        self._seed = checked_seed(seed)
        self._key = np.uint64(derive(self._seed, Stream.DYNAMICS))
        # Steps and flips. The kernels keep it, so that it agrees with the spins even after Ctrl-C.
        self._clock = np.zeros(2, np.int64)
        self._frame: Frame | None = None
        self._load(self._checked_spins(start), None)

    def run(self, steps: float, cancel: Event | None = None) -> None:
        """Attempt `steps` flips. The result does not depend on how a run is cut into calls.

        Setting `cancel` makes this raise `Cancelled`.
        """
        end = self.steps + whole("steps", steps, 0, MAX_STEPS)
        while self.steps < end:
            stop_if_set(cancel)
            self._frame = None
            self._chain.advance(self._key, self._clock, end)

    def frame(self) -> Frame:
        """Return an immutable snapshot of the present state."""
        if self._frame is None:
            spins, anchor = frozen(self._chain.spins()), self._chain.anchor
            self._frame = Frame(
                self._model, self._grid, self._beta, self.steps, self.flips, spins, anchor
            )
        return self._frame

    def set_clock(self, steps: int, flips: int = 0) -> None:
        """Set the counters. From a frame's `anchor`, or one that has none, a run repeats."""
        self._clock[:] = whole("steps", steps, 0, MAX_STEPS), flips
        self._tabulate_rule()

    def energy(self) -> float:
        """Return the total energy."""
        return self.frame().energy()

    def distances(self) -> Floats:
        """Return the K distances from the patterns, a negative counting as the pattern."""
        return self.frame().distances()

    def shares(self) -> Floats:
        """Return the K fractions of the lattice that are nearest to each pattern."""
        return self.frame().shares()

    def overlaps(self) -> Floats:
        """Return the K signed overlaps with the patterns."""
        return self.frame().overlaps()

    def cached_fields(self) -> Floats:
        """Return the local fields that the kernel holds; `frame().fields()` recomputes them."""
        return self._chain.fields()

    @property
    def steps(self) -> int:
        """The number of flips attempted so far."""
        return int(self._clock[0])

    @property
    def flips(self) -> int:
        """The number of flips made so far."""
        return int(self._clock[1])

    @property
    def seed(self) -> int:
        return self._seed

    @property
    def size(self) -> tuple[int, int]:
        return self._grid.size

    @property
    def spins(self) -> Spins:
        """A read-only (rows, cols) int8 copy of the lattice, without the frame."""
        return self.frame().spins

    @spins.setter
    def spins(self, spins: str | ArrayLike) -> None:
        self._load(self._checked_spins(spins), self._chain)

    @property
    def model(self) -> Model:
        return self._model

    @model.setter
    def model(self, model: Model) -> None:
        self.change(model=model)

    @property
    def alpha(self) -> Floats:
        return self._model.alpha

    @alpha.setter
    def alpha(self, alpha: ArrayLike) -> None:
        self.change(model=self._model.replace(alpha=alpha))

    @property
    def field(self) -> float:
        return self._model.field

    @field.setter
    def field(self, field: float) -> None:
        self.change(model=self._model.replace(field=field))

    @property
    def beta(self) -> float:
        return self._beta

    @beta.setter
    def beta(self, beta: float) -> None:
        self.change(beta=beta)

    @property
    def rule(self) -> str:
        return self._rule

    @rule.setter
    def rule(self, rule: str) -> None:
        self.change(rule=rule)

    @property
    def boundary(self) -> str:
        return self._grid.boundary

    @boundary.setter
    def boundary(self, boundary: str) -> None:
        self.change(boundary=boundary)

    def change(
        self,
        model: Model | None = None,
        beta: float | None = None,
        boundary: str | None = None,
        rule: str | None = None,
    ) -> None:
        """Change several conditions at once. If any is refused, none changes."""
        old = self._model
        new = old if model is None else _checked_model(model)
        grid = Grid.of(new, self.size, self.boundary if boundary is None else boundary)
        beta = self._beta if beta is None else checked_beta(beta)
        rule = self._rule if rule is None else choice("rule", rule, RULES)
        same_couplings = (
            (new.patterns, new.radius, grid) == (old.patterns, old.radius, self._grid)
        ) and np.array_equal(new.alpha, old.alpha)
        spins = None if same_couplings else self.spins
        self._model, self._grid, self._beta, self._rule = new, grid, beta, rule
        if spins is None:
            self._tabulate_rule()
        else:
            self._load(spins, self._chain)

    def _load(self, spins: Spins, old: Chain | None) -> None:
        self._chain = chain_for(self._model, self._grid, spins, old)
        self._tabulate_rule()

    def _tabulate_rule(self) -> None:
        self._chain.set_rule(self._beta, self._rule, self.field)
        self._frame = None

    def _checked_spins(self, start: Any) -> Spins:
        size = self._grid.size
        if isinstance(start, str):
            if start.strip().casefold() == "random":
                return random_spins(derive(self._seed, Stream.START), size)
            if start.strip().casefold() == EXACT:
                return ExactSampler(
                    self._model, size, self._beta, self.boundary, self._seed
                ).sample()
            return tile(self._model.patterns.signed(start, "start", ["random", EXACT]), size)
        try:
            spins = np.asarray(start)
        except ValueError:
            raise InputError("The rows of the spins differ in length.") from None
        if spins.shape != size:
            raise InputError(f"The spins have shape {spins.shape}, but the lattice is {size}.")
        if spins.dtype.kind not in "iuf" or not (np.abs(spins) == 1).all():
            raise InputError("Every spin must be +1 or -1.")
        return np.ascontiguousarray(spins, np.int8)


def _checked_model(model: Any) -> Model:
    if not isinstance(model, Model):
        raise InputError(f"model must be a Model, not {type(model).__name__}.")
    return model
