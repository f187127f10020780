import os
import random

import pytest
from PySide6.QtWidgets import QDialog

from hopscape.engine import InputError, Run, random_patterns, save_patterns

STEPS = int(os.environ.get("HOPSCAPE_WALK", 80))


@pytest.mark.parametrize("seed", [1, 2])
def test_any_order_of_commands_is_safe(user, seed):
    """Nothing but bad input is reported, and what is on show can still be reproduced."""
    dice, window = random.Random(seed), user.open("mosaic", sweep=True)
    atlas, networks, faults = window.atlas, window.networks, []
    for source in (window.workspace.failed, window.jobs.failed):
        source.connect(
            lambda error: faults.append(error) if not isinstance(error, InputError) else None
        )
    for count in (1, 2, 3, 6):
        save_patterns(random_patterns(count, (3, 4), 0.3, count), f"{count}.txt")
    names = ["1.txt", "2.txt", "3.txt", "6.txt", "classic", "spiral", "hysteresis", "crossing"]
    names += ["peierls", "map", "school"]
    commands = [
        one
        for name, one in window.commands.items()
        if name not in ("quit", "open", "import_patterns")
    ]
    sliders = [window.diagram.level, window.diagram.explode, window.diagram.member]
    sliders += [window.transport.timeline, window.transport.speed, window.model.beta_slider]
    moves = [
        *[lambda: dice.choice(commands).trigger()] * 6,
        lambda: dice.choice(sliders + window.model.weights.sliders).setValue(
            dice.choice([0, 1000, dice.randrange(1000)])
        ),
        lambda: window.attempt(window.files.open, dice.choice(names)),
        lambda: dice.choice(
            [window.patterns.add, window.patterns.remove, window.schedule.add]
        ).click(),
        lambda: window.start.add(dice.choice(["spiral", "stripe", "noise"])),
        lambda: window.tabs.setCurrentIndex(dice.randrange(4)),
        lambda: window.attempt(
            lambda: atlas.compute(atlas.plan(betas=[1, 0.1], sizes=[24], samples=40))
        ),
        lambda: user.click(window.diagram.flat.viewport()),
        lambda: user.click(window.lattice.canvas.viewport()),
        lambda: window.diagram.source.picked.emit(
            dice.choice(["ground", "mean field", "simulated"])
        ),
        lambda: dice.choice([networks.memory, networks.solver, window.studies.panel]).toggle(),
        lambda: dice.choice(
            [*networks.memory.buttons.values(), networks.memory.store.remove]
        ).click(),
        lambda: networks.setCurrentIndex(dice.randrange(3)),
    ]
    window.toggle_recording()
    for _ in range(STEPS):
        user.names, user.answers = [""] * 3, ["Discard"] * 3
        dice.choice(moves)()
        user.qtbot.wait(dice.choice([1, 1, 40]))
        for dialog in window.findChildren(QDialog):
            dialog.reject()
    atlas.stop()
    for job in window.jobs.running:
        job.cancel.set()
    user.pause()
    if faults:
        raise faults[0]
    shown = window.workspace.snapshot
    again = Run(shown.experiment)
    again.run(shown.frame.steps)
    assert (again.frame().spins == shown.frame.spins).all()
