"""Numbers and symbols as they appear in captions and labels."""

import math
from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from hopscape.engine.diagram.phases import PhaseMap

_SUBSCRIPTS = str.maketrans("0123456789", "₀₁₂₃₄₅₆₇₈₉")
_SUPERSCRIPTS = str.maketrans("0123456789", "⁰¹²³⁴⁵⁶⁷⁸⁹")
OUTCOMES = {
    "recalled": "recalled",
    "mosaic": "mosaic of patterns",
    "mixture": "mixture, no stored pattern",
    "disorder": "thermal disorder",
}
METHOD_NAMES = {
    "anneal": "annealing",
    "tabu": "tabu search",
    "multistart": "multistart descent",
    "p-star": "P*",
    "walk": "random walk",
    "hopfield-tank": "Hopfield–Tank",
    "hopfield-tank-textbook": "Hopfield–Tank (textbook)",
}
POINT_NAMES = {"coexistence": "coexistence point", "equal-score": "equal-score point"}


def alpha_symbol(index: int) -> str:
    """Return α₁ for pattern 0, and so on."""
    return "α" + str(index + 1).translate(_SUBSCRIPTS)


def weights_text(alpha: Iterable[float], digits: int = 3) -> str:
    return "(" + ", ".join(f"{weight:.{digits}f}" for weight in alpha) + ")"


def beta_text(beta: float) -> str:
    return "∞" if math.isinf(beta) else f"{beta:.4g}"


def steps_text(steps: float) -> str:
    """Return 9500, or 3.73·10⁷."""
    if steps < 10_000:
        return f"{steps:.0f}"
    digits, power = f"{steps:.2e}".split("e")
    return f"{digits}·10{str(int(power)).translate(_SUPERSCRIPTS)}"


def with_error(value: float, error: float, digits: int) -> str:
    """Return "value ± error", or the value alone if it is exact or its error unknown."""
    shown = max(error, 10.0**-digits)
    return f"{value:.{digits}f} ± {shown:.{digits}f}" if error > 0 else f"{value:.{digits}f}"


def measured(value: Any, error: Any) -> str:
    """Return "value ± error", to two digits of the error."""
    if not math.isfinite(value):
        return "none"
    if not error > 1e-9:
        return f"{value:z.5g}".replace("-", "−")
    digits = min(max(1 - math.floor(math.log10(error)), 0), 6)
    return with_error(round(float(value), digits) + 0.0, error, digits).replace("-", "−")


def power_text(value: float) -> str:
    """Return a power of ten as 10⁻³."""
    return "10" + str(round(math.log10(value))).replace("-", "⁻").translate(_SUPERSCRIPTS)


def signed_name(name: str) -> str:
    return "−" + name[1:] if name.startswith("-") else name


def source_text(source: "PhaseMap") -> str:
    """Say in a line where a diagram comes from."""
    settings = getattr(source, "settings", None)
    if settings is None:
        beta = getattr(source, "beta", None)
        return "T = 0 theory" if beta is None else f"Mean field at β = {beta_text(beta)}"
    field = f", h = {settings.field:g}" * bool(settings.field)
    lattice = "{} × {}".format(*settings.size)
    parts = [f"β = {beta_text(settings.beta)}{field}", f"R = {settings.radius}", lattice]
    parts.append(f"{len(getattr(source, 'samples', ()))} samples")
    parts += ["by distances"] * (getattr(source, "label", "") == "distances")
    return ", ".join(parts + ["majority fill"] * (getattr(source, "fill", "") == "majority"))
