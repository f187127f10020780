"""Everything that decides a sweep's result."""

import json
from dataclasses import dataclass, fields
from typing import Any, NamedTuple

from numpy.typing import ArrayLike

from hopscape.engine.chance import RULES
from hopscape.engine.errors import InputError, choice, whole
from hopscape.engine.lattice.grid import Grid
from hopscape.engine.lattice.model import MAX_STEPS, Model, checked_beta
from hopscape.engine.lattice.patterns import PatternSet
from hopscape.engine.randomness import checked_seed

PROTOCOLS = ("adaptive", "thesis")
ROTATING = "rotate"
MAX_SAMPLES = 100_000
MOST_AUTOMATIC = 1920
FULL_SWEEPS = 48  # 3·10⁶ steps at 250 × 250
THESIS_STEPS = 3_000_000
THESIS_SAMPLES = 4000
THESIS_PATTERNS = 4


class Stage(NamedTuple):
    """Samples up to number `end` go anywhere, or into the hull of the weights `focus`.

    An `automatic` stage is followed by another if its samples call for more.
    """

    end: int
    focus: list[list[float]] | None = None
    automatic: bool = False


@dataclass(frozen=True)
class Settings:
    """A sweep's model, lattice and protocol. Make one with `of`, which checks them."""

    patterns: PatternSet
    beta: float
    radius: int
    field: float
    size: tuple[int, int]
    boundary: str
    rule: str
    protocol: str
    steps: int
    seed: int

    @classmethod
    def of(
        cls,
        patterns: PatternSet | ArrayLike,
        beta: float = 1.0,
        radius: int = 4,
        field: float = 0.0,
        size: Any = (250, 250),
        boundary: str = ROTATING,
        rule: str = "metropolis",
        protocol: str = "adaptive",
        steps: float | None = None,
        seed: int | None = 1,
    ) -> "Settings":
        """Check the arguments, which `sweep` describes."""
        model = Model(patterns, radius=radius, field=field)
        count = len(model.patterns)
        if count < 2:
            raise InputError("A phase diagram needs at least two patterns, but this set has one.")
        rotating = str(boundary).strip().casefold() == ROTATING
        grid = Grid.of(model, size, None if rotating else boundary)
        protocol = choice("protocol", protocol, PROTOCOLS)
        if protocol == "thesis" and count > THESIS_PATTERNS:
            raise InputError(f"The thesis protocol takes up to four patterns, not {count}.")
        if steps is None:
            steps = THESIS_STEPS if protocol == "thesis" else FULL_SWEEPS * grid.sites
        return cls(
            model.patterns,
            checked_beta(beta),
            model.radius,
            model.field,
            grid.size,
            ROTATING if rotating else grid.boundary,
            choice("rule", rule, RULES),
            protocol,
            whole("steps", steps, 1, MAX_STEPS),
            checked_seed(seed),
        )

    def sample_count(self, samples: float | None) -> int:
        """Check a number of samples, or choose one for None."""
        count = len(self.patterns)
        if samples is not None:
            return whole("samples", samples, count, MAX_SAMPLES)
        if self.protocol == "thesis":
            return THESIS_SAMPLES
        return min(max(320 * (count - 2), 128), MOST_AUTOMATIC)

    def as_dict(self) -> dict[str, Any]:
        """Return plain JSON values; an infinite β is the text "inf"."""
        values = {item.name: getattr(self, item.name) for item in fields(self)}
        beta = self.beta if self.beta < float("inf") else "inf"
        return values | {
            "patterns": self.patterns.drawings(),
            "beta": beta,
            "size": list(self.size),
        }

    @classmethod
    def from_json(cls, text: str) -> "Settings":
        values = json.loads(text)
        return cls.of(PatternSet.from_drawings(values.pop("patterns")), **values)

    def differences(self, other: "Settings") -> str:
        """Say how `other` differs from these settings, or return "" if it does not."""
        mine, theirs = (
            one.as_dict() | {"size": "{}x{}".format(*one.size)} for one in (self, other)
        )
        # The usual length of a run follows from the size and the protocol.
        implied = ["steps"] * ((self.size, self.protocol) != (other.size, other.protocol))
        changed = [
            f"{name} {mine[name]}, not {theirs[name]}"
            for name in mine
            if name not in ("patterns", *implied) and mine[name] != theirs[name]
        ]
        return "; ".join(["other patterns"] * (self.patterns != other.patterns) + changed)
