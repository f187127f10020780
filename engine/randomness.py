"""Seeds, and random numbers that stay the same in every version of numpy."""

import secrets
from enum import IntEnum

import numpy as np

from hopscape.engine.arrays import Floats, Spins
from hopscape.engine.errors import whole

MAX_SEED = 2**63 - 1


class Stream(IntEnum):
    """The independent uses of one seed."""

    DYNAMICS = 0
    START = 1
    SHAPE = 2
    STROKE = 3
    SAMPLE = 4
    PLACEMENT = 5
    PROBE = 6
    EXACT = 7
    WIRING = 8


def checked_seed(seed: int | None) -> int:
    """Return a valid seed, drawing a fresh one for None."""
    return secrets.randbits(32) if seed is None else whole("seed", seed, 0, MAX_SEED)


def derive(seed: int, *path: int) -> int:
    """Return a seed for the use named by `path`, independent of every other use."""
    return int(np.random.SeedSequence(seed, spawn_key=path).generate_state(1, np.uint64)[0]) >> 1


def uniform(seed: int, shape: tuple[int, ...]) -> Floats:
    """Return numbers uniform in (0, 1). numpy fixes its raw bits, but not its distributions."""
    raw = np.random.PCG64(seed).random_raw(shape)
    return np.asarray(((raw >> np.uint64(12)) + 0.5) * 2.0**-52)


def random_spins(seed: int, shape: tuple[int, ...]) -> Spins:
    """Return independent, unbiased ±1 values."""
    count = int(np.prod(shape))
    raw = np.random.PCG64(seed).random_raw(count // 64 + 1).astype("<u8")
    spins = np.unpackbits(raw.view(np.uint8), count=count).view(np.int8).reshape(shape)
    spins += spins
    spins -= 1
    return spins
