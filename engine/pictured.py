"""Letting a notebook show an object as a picture, though the engine itself draws nothing."""

from typing import Any


class Pictured:
    def _repr_png_(self) -> Any:
        """IPython's hook. The renderer offers itself through an entry point of the package."""
        from importlib.metadata import entry_points

        return entry_points(group="hopscape")["picture"].load()(self)
