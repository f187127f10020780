"""Names for the array types that the engine passes around."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]
Floats = NDArray[np.float64]
Spins = NDArray[np.int8]


def frozen(array: Array) -> Array:
    """Mark `array` read-only, so that threads can share it, and return it."""
    array.flags.writeable = False
    return array
