"""What the descriptions share."""

from functools import singledispatch
from typing import Any

from hopscape.app.render.findings import Findings, Panel, plain
from hopscape.app.render.words import beta_text, weights_text
from hopscape.engine.errors import InputError


@singledispatch
def describe(result: Any) -> Findings:
    """Return the result of any study as `Findings`."""
    if isinstance(result, Findings):
        return result
    raise InputError(f"A {type(result).__name__} is not the result of a study.")


def findings_of(
    result: Any, title: str, panels: list[Panel], notes: list[str], table: Any = ()
) -> Findings:
    settings = {
        name: getattr(result, name)
        for name in ("model", "beta", "size", "phases", "seed")
        if hasattr(result, name)
    }
    return Findings(title, panels, [note for note in notes if note], table, plain(settings))


def conditions_text(result: Any, weights: bool = True) -> str:
    model = result.model
    parts = [f"β = {beta_text(result.beta)}"] if hasattr(result, "beta") else []
    parts += [f"α = {weights_text(model.alpha)}"] * (weights and len(model.alpha) > 1)
    return ", ".join(
        [
            *parts,
            f"R = {model.radius}",
            *[f"h = {model.field:g}".replace("-", "−")] * bool(model.field),
        ]
    )
