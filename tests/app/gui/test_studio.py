import math
import threading
from pathlib import Path

import av
import numpy as np
import pytest
from PySide6.QtCore import QMimeData, QPointF, Qt, QUrl
from PySide6.QtGui import QDropEvent
from PySide6.QtWidgets import QApplication

from hopscape.app.render.colours import pattern_colours, to_bytes
from hopscape.engine import Experiment, Run, load_experiment, save_experiment

COLOURS = to_bytes(pattern_colours(4))
CTRL = Qt.KeyboardModifier.ControlModifier
Key = Qt.Key


def colour_at(user, row, col):
    x, y = user.site(row, col)
    return user.pixels(user.window.lattice.canvas)[y, x].tolist()


def test_it_opens_running_and_closes_in_mid_sweep(user):
    window = user.open(sweep=True)
    user.until(
        lambda: window.workspace.steps > 0 and any(job.progress for job in window.jobs.running)
    )
    assert window.width() <= 1366 and window.height() <= 768 and window.atlas.sweeping
    assert window.close()
    assert not [one for one in threading.enumerate() if one.name.startswith("hopscape")]


def test_the_lattice_is_drawn_the_right_way_round(user):
    window = user.open("absorption")
    user.pause()
    user.key(Key.Key_R)
    user.settle()
    assert window.workspace.steps == 0
    assert [colour_at(user, *site) for site in [(80, 140), (140, 80), (190, 160)]] == COLOURS[
        [2, 0, 3]
    ].tolist()
    window.workspace.edit(lambda _: Experiment(size=(7, 12)))
    user.key(Key.Key_2)
    spins = user.spins
    seen = [[1 if colour_at(user, y, x)[0] < 128 else -1 for x in range(12)] for y in range(7)]
    assert seen == spins.tolist()


def test_controls_steer_the_running_lattice(user):
    window = user.open("quench")
    slider = window.model.weights.sliders[2]
    user.qtbot.keyClick(slider, Key.Key_End)
    user.qtbot.keyClick(slider, Key.Key_PageDown)
    user.type(window.model.beta, "0,25")
    user.settle()
    frame = window.workspace.snapshot.frame
    assert (
        frame.model.alpha == pytest.approx([0.1 / 3, 0.1 / 3, 0.9, 0.1 / 3]) and frame.beta == 0.25
    )
    assert sum(number.value() for number in window.model.weights.numbers) == pytest.approx(
        1, abs=0.002
    )
    window.workspace.set_speed(math.inf)
    user.key(Key.Key_Q)
    window.workspace.set_until("won")
    user.until(lambda: not window.workspace.running)
    assert window.workspace.snapshot.frame.winner() == 2
    before = window.workspace.steps
    user.key(Key.Key_Period)
    user.until(lambda: window.workspace.steps == before + 62_500)
    curves = window.plots.plots[1].curves
    user.until(lambda: curves and curves[2].xData[-1] == before + 62_500)
    assert curves[2].yData[-1] == window.workspace.snapshot.frame.shares()[2]


def test_bad_input_is_a_message_and_changes_nothing(user):
    window = user.open("mosaic")
    user.type(window.model.beta, "-3")
    assert "beta must be" in window.messages.text.text() and window.model.beta.text() == "1"
    window.model.rows.setValue(103)
    assert "105x400" in window.messages.text.text() and window.model.rows.value() == 400
    user.click(window.messages.buttons["Use 105 × 400"])
    assert user.spins.shape == (105, 400)
    Path("bad.txt").write_text("#.\n#\n#.\n")
    user.names.append("bad.txt")
    user.key(Key.Key_O, CTRL)
    assert "line 2" in window.messages.text.text()


def test_the_whole_way_with_mouse_and_keys(user, classic):
    window = user.open("quench")
    workspace, canvas = window.workspace, window.lattice.canvas.viewport()
    user.key(Key.Key_Space)
    user.settle()

    window.tabs.setCurrentIndex(1)
    editor, point = window.patterns.editor, window.atlas.scenery.point.alpha
    user.click(editor, editor.square(0, 1).center().toTuple())
    user.settle()
    assert np.argwhere(workspace.experiment.patterns.cells != classic.cells).tolist() == [[0, 0, 1]]
    assert window.patterns.correlations.item(0, 1).text() == "0.68"
    assert np.abs(window.atlas.scenery.point.alpha - point).max() > 0.01

    window.tabs.setCurrentIndex(2)
    user.qtbot.keyClick(window.start.background, Key.Key_Home)
    window.start.menu.actions()[1].trigger()
    user.settle()
    user.drag(canvas, user.site(125, 125), user.site(110, 135))
    user.drag(canvas, user.site(220, 245), user.site(170, 195))
    user.drag(canvas, user.site(110, 195), user.site(170, 135))
    (spiral,) = workspace.experiment.shapes
    assert spiral.kind == "spiral" and spiral.centre == pytest.approx((135, 110), abs=2)
    assert spiral.semi_axes == pytest.approx((60, 60), abs=3) and spiral.angle == pytest.approx(
        90, abs=5
    )

    bare = user.spins
    user.key(Key.Key_B)
    window.lattice.fill.select("P3")
    user.drag(canvas, user.site(225, 30), user.site(225, 100))
    painted = user.spins
    assert colour_at(user, 225, 60) == COLOURS[2].tolist()
    user.key(Key.Key_Z, CTRL)
    assert (user.spins == bare).all()
    user.key(Key.Key_Y, CTRL)
    assert (user.spins == painted).all()

    user.click(window.transport.buttons["record"])
    user.until(lambda: len(workspace.snapshot.timeline.entries) > 6)
    user.drag(canvas, user.site(20, 20), user.site(20, 90))  # while it runs
    user.click(window.transport.buttons["record"])
    last, end = user.spins, workspace.steps
    user.names.append("film.mkv")
    user.dialog().findChildren(type(window.model.rows))[0].setValue(5)
    user.qtbot.keyClick(user.dialog(), Key.Key_Return)
    user.settle()
    with av.open("film.mkv") as container:
        pictures = [frame.to_ndarray(format="rgb24") for frame in container.decode(video=0)]
    assert len(pictures) == 5 and (pictures[0][900, 240] == COLOURS[2]).all()

    timeline = window.transport.timeline
    user.drag(timeline, (timeline.width() - 6, 8), (timeline.width() / 2, 8))
    user.settle()
    middle = workspace.steps
    assert 0 < middle < end and window.plots.cursors[0].value() == middle

    user.names.append("work.rec")
    user.key(Key.Key_S, CTRL)
    scrubbed = user.spins
    assert window.close() and not user.questions
    workspace = user.open("work.rec").workspace
    assert (user.spins == scrubbed).all() and workspace.steps == middle
    user.until(
        lambda: (
            len(user.window.plots.plots[0].curves) and user.window.plots.history.steps[-1] == end
        )
    )
    workspace.set_until(end)
    user.key(Key.Key_Space)
    user.until(lambda: workspace.steps == end)
    assert (user.spins == last).all()


def test_pattern_edits_undo(user, classic):
    window = user.open("coexistence")
    panel, workspace = window.patterns, window.workspace
    window.tabs.setCurrentIndex(1)
    user.pause()
    user.type(panel.name, "<b>sun")
    user.click(panel.add)
    panel.cols.setValue(7)
    panel.list.setCurrentRow(2)
    user.click(panel.remove)
    assert workspace.experiment.patterns.names == ("<b>sun", "P2", "P4", "P5")
    assert (
        workspace.experiment.patterns.cell_shape == (5, 7)
        and workspace.experiment.background == "<b>sun"
    )
    user.settle()
    for _ in range(4):
        user.key(Key.Key_Z, CTRL)
    user.settle()
    assert workspace.experiment.patterns == classic and not window.commands["undo"].isEnabled()


def test_renaming_and_undoing_keep_the_timeline(user):
    window = user.open("spiral")
    workspace = window.workspace
    user.until(lambda: workspace.snapshot and len(workspace.snapshot.timeline.entries) > 5)
    user.pause()
    spins, end = user.spins, workspace.steps
    user.until(lambda: workspace.snapshot.timeline.moments[-1].steps == end)
    window.tabs.setCurrentIndex(1)
    user.type(window.patterns.name, "diamond")
    assert (user.spins == spins).all() and workspace.experiment.shapes[0].fill == "-diamond"
    for keys in [(Key.Key_BracketLeft,), (Key.Key_Q,), (Key.Key_Z, CTRL)]:
        user.key(*keys)
        user.settle()
    assert workspace.steps < end == workspace.snapshot.timeline.moments[-1].steps
    user.answers.append("Discard")
    window.files.open("quench")
    user.pause()
    assert not window.commands["undo"].isEnabled()  # or saving could write another experiment


def test_a_schedule_typed_in_is_followed(user):
    window = user.open("quench")
    window.tabs.setCurrentIndex(3)
    user.click(window.schedule.add)
    window.schedule.table.item(1, 0).setText("1.25e5")
    window.schedule.table.item(1, 1).setText("0.5")
    user.until(lambda: window.model.beta.text() == "0.5")
    assert window.workspace.experiment.schedule.beta == ((0, 1), (125_000, 0.5))


def test_hovering_repeating_and_copying(user):
    window = user.open("absorption")
    user.until(lambda: window.workspace.steps > 1000)
    user.pause()
    frame = window.workspace.snapshot.frame
    window.lattice.canvas.scene().sigMouseMoved.emit(
        window.lattice.box.mapViewToScene(QPointF(30, 200))
    )
    assert f"column 30: spin {frame.spins[200, 30]:+d}, field {frame.fields()[200, 30]:+.2f}" in (
        window.lattice.readout.text().replace("−", "-")
    )
    window.commands["copy_python"].trigger()
    exec(QApplication.clipboard().text(), names := {})
    assert (names["run"].frame().spins == frame.spins).all()
    window.commands["repeat"].trigger()
    user.dialog().accept()
    user.settle()
    user.names.append("mean.csv")
    window.commands["csv"].trigger()
    user.settle()
    assert "share_P1_error" in Path("mean.csv").read_text()


def test_the_gallery_and_dropped_files_open(user):
    window = user.open()
    user.key(Key.Key_P, CTRL)
    gallery = user.dialog()
    gallery.list.setCurrentRow(1)
    gallery.accept()
    assert window.workspace.experiment == load_experiment("spiral")
    Path("two.csv").write_text("1;0\n0;0\n\n1;1\n0;0\n")
    data = QMimeData()
    data.setUrls([QUrl.fromLocalFile(Path("two.csv").resolve())])
    window.dropEvent(
        QDropEvent(
            QPointF(),
            Qt.DropAction.CopyAction,
            data,
            Qt.MouseButton.NoButton,
            Qt.KeyboardModifier.NoModifier,
        )
    )
    assert len(window.model.weights.sliders) == 2
    assert window.settings.value("recent").endswith("two.csv")


def test_unsaved_work_is_asked_about_and_survives_a_crash(user):
    save_experiment(Experiment(size=(30, 30), beta=0.1), "mine.toml")
    window = user.open("mine.toml")
    user.until(lambda: window.workspace.steps > 0)
    user.key(Key.Key_Q)
    user.pause()
    spins, experiment = user.spins, window.workspace.experiment
    user.answers.append("Cancel")
    assert not window.close() and "unsaved" in user.questions[0]
    user.until(lambda: list(user.home.glob("recovery/[!.]*.rec")))
    assert not user.open().messages.isVisible()  # the first window is alive
    window.shut_down()

    window = user.open()
    user.click(window.messages.buttons["Restore it"])
    window.atlas.stop()
    assert (user.spins == spins).all()
    user.answers.append("Save")
    user.names.append("back.toml")
    assert window.close() and not list(user.home.glob("recovery/*.rec"))
    assert Run(load_experiment("back.toml")).experiment.changes == experiment.changes


def test_the_layout_is_remembered_and_reset(user):
    window = user.open()
    user.key(Key.Key_2, CTRL)
    assert window.close()
    window = user.open()
    assert not window.diagram.isVisible()
    window.commands["reset_layout"].trigger()
    assert window.diagram.isVisible()


def test_a_new_experiment_follows_a_quench_without_a_question(user):
    window = user.open()
    window.arrange("diagram")
    window.commands["scramble"].trigger()
    user.pause()
    window.commands["new"].trigger()
    experiment = window.workspace.experiment
    assert not user.questions and len(experiment.patterns) == 3 and not experiment.shapes
    assert window.lattice.isVisible() and window.patterns.isVisible()
