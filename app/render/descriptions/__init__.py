"""Each study's result, put into plots and words. The modules register theirs with `describe`."""

from hopscape.app.render.descriptions import equilibrium, networks, runs, walls
from hopscape.app.render.descriptions.common import describe

__all__ = ["describe", "equilibrium", "networks", "runs", "walls"]
