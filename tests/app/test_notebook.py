import io

import numpy as np
from PIL import Image

from hopscape.engine import (
    GroundStates,
    Memory,
    Model,
    Run,
    Simulation,
    hysteresis,
    ising_model,
    load_experiment,
    load_memories,
    load_problem,
    measure,
    solve,
)


def test_things_show_themselves(classic, small_diagram):
    model = Model(classic)
    lattices = [Simulation(model, (30, 40), start="P1"), load_experiment("spiral")]
    results = [
        small_diagram,
        measure(Run(lattices[1]).frames([0, 10**5, 10**6])),
        hysteresis(ising_model(), 0.5, size=10, sweeps=20),
        solve(load_problem("map", 4)),
    ]
    for subject in [classic, model, *lattices, *results]:
        pixels = np.asarray(Image.open(io.BytesIO(subject._repr_png_())).convert("RGB"), int)
        assert (np.ptp(pixels, axis=2) > 100).mean() > 0.005 and max(pixels.shape) <= 1000
    assert Memory(*load_memories())._repr_png_().startswith(b"\x89PNG")
    assert GroundStates([[[1]]])._repr_png_() is None
