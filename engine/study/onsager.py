"""The exact solution of the infinite square Ising lattice in no field, per site.

L. Onsager, Phys. Rev. 65, 117 (1944); C. N. Yang, Phys. Rev. 85, 808 (1952).
"""

import math

import numpy as np
import scipy

from hopscape.engine.arrays import Floats
from hopscape.engine.lattice.model import Model

CRITICAL_BETA = math.log(1 + math.sqrt(2)) / 2


def ising_model(field: float = 0.0) -> Model:
    return Model([[[1]]], radius=1, field=field)


def applies(model: Model) -> bool:
    """Whether `model` is the Ising model, perhaps in disguise: one pattern at radius 1."""
    phases = set(model.patterns.originals[model.alpha > 0].tolist())
    return model.radius == 1 and not model.field and len(phases) == 1


def energy(beta: Floats) -> Floats:
    tanh = np.tanh(2 * beta)
    parameter = np.minimum((2 * tanh) ** 2 * (1 - tanh**2), 1 - 1e-16)
    return np.asarray(-(1 + 2 / np.pi * (2 * tanh**2 - 1) * scipy.special.ellipk(parameter)) / tanh)


def magnetisation(beta: Floats) -> Floats:
    return np.asarray((1 - np.sinh(2 * np.clip(beta, CRITICAL_BETA, 20)) ** -4.0).clip(0) ** 0.125)


def heat_capacity(beta: Floats) -> Floats:
    return np.asarray(
        beta**2 * (energy(beta * (1 - 1e-5)) - energy(beta * (1 + 1e-5))) / (2e-5 * beta)
    )
