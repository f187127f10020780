from pathlib import Path

import numpy as np
import pytest
from PySide6.QtCore import QPointF, Qt

from hopscape.engine import MeanField


def test_mean_field_follows_beta_and_balance_sets_its_point(user, classic):
    window = user.open("coexistence")
    window.diagram.source.picked.emit("mean field")
    user.type(window.model.beta, "0.2")
    user.pause()
    assert "P1 and P2 have merged" in window.diagram.summary.text()
    user.type(window.model.beta, "0.3")
    window.commands["balance"].trigger()
    user.settle()
    expected = MeanField(classic, 0.3).coexistence().alpha
    assert window.workspace.conditions.alpha == pytest.approx(expected)
    assert window.atlas.scenery.point.alpha == pytest.approx(expected)


def test_a_study_is_run_shown_and_exported(user):
    window = user.open("peierls")
    assert window.workspace.style.contours
    window.commands["hysteresis"].trigger()
    panel = window.studies.panel
    panel.entries["hysteresis"]["size"].setText("huge")
    user.click(panel.run)
    assert "ROWSxCOLS" in panel.notice.text.text()
    panel.entries["hysteresis"]["size"].setText("20")
    user.click(panel.run)
    user.until(lambda: not panel.view.picture.pixmap().isNull())
    assert (
        "switches at" in panel.view.notes.text()
        and np.ptp(user.pixels(panel.view.picture), axis=2).max() > 100
    )
    user.names = ["loop.csv"]
    user.click(panel.export)
    user.pause()
    assert len(Path("loop.csv").read_text("utf-8").splitlines()) == 203


def test_an_exact_start_is_used_only_once_it_exists(user):
    window = user.open("coexistence")
    window.commands["exact"].trigger()
    assert "too high" in user.dialog().text.text()
    user.dialog().reject()
    assert window.workspace.experiment.shapes and not window.workspace.experiment.exact
    user.type(window.model.beta, "0.01")
    window.commands["exact"].trigger()
    user.until(lambda: window.workspace.experiment.exact)
    assert (user.spins == window.workspace.experiment.sampler().sample()).all()


def test_a_letter_is_damaged_recalled_and_a_drawing_is_kept(user):
    window = user.open("quench")
    user.key(Qt.Key.Key_N, Qt.KeyboardModifier.ControlModifier)
    page = window.networks.memory
    page.store.list.setCurrentRow(4)
    letter = page.state

    def at(col, row):
        return page.canvas.mapFromScene(page.box.mapViewToScene(QPointF(col, row))).toTuple()

    user.drag(page.canvas.viewport(), at(0.5, 0.5), at(9.5, 0.5))
    assert np.argwhere(page.state != letter).tolist() == [[0, col] for col in range(10)]
    user.qtbot.keyClick(page.canvas, Qt.Key.Key_Space)
    user.until(lambda: page.states and not page.player.playing)
    assert (
        page.verdict.text() == "It ends in the stored pattern E." and not window.workspace.running
    )
    user.click(page.buttons["noise"])
    user.click(page.buttons["store"])
    user.answers, user.names = ["Save"], ["mine.npy"]
    window.close()
    assert np.load("mine.npy").shape == (27, 16, 16)


def test_a_problem_file_opens_and_is_solved(user):
    Path("k4.col").write_text(
        "p edge 4 6\n" + "".join(f"e {a} {b}\n" for a in range(1, 5) for b in range(1, a))
    )
    page = user.open("k4.col").networks.solver
    user.until(lambda: page.problem and page.problem.name == "k4")
    for colours, words in (("3", "No valid answer"), ("4", "Valid")):
        user.type(page.limits["colours"], colours)
        user.settle()
        user.click(page.go)
        user.settle()
        assert page.verdict.text().startswith(words)
    user.names = ["answer.csv"]
    page.export("answer")
    user.settle()
    assert sorted(
        line.split(",")[1] for line in Path("answer.csv").read_text().splitlines()[1:]
    ) == list("1234")
    assert page.source.currentText() == "k4.col" and not page.picture.pixmap().isNull()
