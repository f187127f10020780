from pathlib import Path

import numpy as np
import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtWidgets import QCheckBox

from hopscape.app.gui import diagram_panel
from hopscape.app.render.colours import pattern_colours, to_bytes
from hopscape.engine import GroundStates, open_diagram, random_patterns, save_patterns, save_sweep
from hopscape.engine.diagram.simplex import TETRAHEDRON

COLOURS = to_bytes(pattern_colours(4))


def hue(pixel):
    cosines = (
        COLOURS @ (pixel + 1e-9) / np.linalg.norm(COLOURS, axis=1) / np.linalg.norm(pixel + 1e-9)
    )
    return int(cosines.argmax()) if cosines.max() > 0.99 else None


def flat_pixel(window, alpha):
    view = window.diagram.flat
    return view.pixel_of(view.flat.project(np.array(alpha))[0])


def solid_hue(user, weights):
    solid = user.window.diagram.solid
    x, y, _ = solid.pixel_of(np.array(weights) @ TETRAHEDRON).round().astype(int)
    return hue(user.pixels(solid)[y, x])


@pytest.fixture
def explorer(user, small_diagram):
    save_sweep(small_diagram, "a.sweep")
    window = user.open("a.sweep", sweep=True)
    user.pause()
    return window


def test_theory_comes_first_and_then_the_sweep(user, default_diagram):
    window = user.open(sweep=True)
    user.until(lambda: window.atlas.scenery)
    assert isinstance(window.atlas.scenery.source, GroundStates)
    user.pause()
    assert (window.atlas.scenery.source.alphas == default_diagram.alphas).all()
    assert f"{100 * default_diagram.volumes()[0]:.1f} ±" in window.diagram.summary.text()


def test_the_cut_is_drawn_and_steers_the_lattice(user, explorer):
    view = explorer.diagram.flat
    user.qtbot.keyClick(explorer.diagram.level, Qt.Key.Key_Home)
    user.qtbot.keyClick(explorer.diagram.level, Qt.Key.Key_PageUp)
    user.until(lambda: view.flat.cut.level == 0.1)
    alphas = [[0.65, 0.15, 0.1, 0.1], [0.1, 0.6, 0.2, 0.1], [0.05, 0.2, 0.65, 0.1]]
    for phase, alpha in enumerate(alphas):
        x, y = flat_pixel(explorer, alpha)
        assert user.pixels(view)[round(y), round(x)].tolist() == COLOURS[phase].tolist()
    user.click(view.viewport(), flat_pixel(explorer, alphas[0]))
    user.settle()
    assert explorer.workspace.snapshot.frame.model.alpha == pytest.approx(alphas[0], abs=0.01)
    user.drag(view.viewport(), flat_pixel(explorer, alphas[1]), flat_pixel(explorer, alphas[2]))
    assert explorer.workspace.conditions.alpha == pytest.approx(alphas[2], abs=0.01)
    assert "P3 is recalled" in explorer.diagram.readout.text.text()
    user.key(Qt.Key.Key_P)
    assert explorer.atlas.cut.level == pytest.approx(explorer.atlas.scenery.point.alpha[3])


def test_the_tetrahedron_is_drawn_capped_and_turned(opengl, user, explorer):
    atlas, solid = explorer.atlas, explorer.diagram.solid
    atlas.set_look(opening="whole")
    faces = [[0.7, 0.2, 0, 0.1], [0.15, 0.75, 0, 0.1], [0, 0.15, 0.75, 0.1], [0.12, 0.18, 0, 0.7]]
    user.until(lambda: [solid_hue(user, weights) for weights in faces] == [0, 1, 2, 3])
    atlas.set_look(opening="cut")
    atlas.set_cut(atlas.cut.at(0.1))
    user.until(
        lambda: solid_hue(user, [0.15, 0.15, 0.6, 0.1]) == 2 and solid_hue(user, faces[3]) is None
    )

    native, camera = solid.canvas.native, atlas.camera
    user.drag(native, (100, 100), (130, 100), Qt.KeyboardModifier.ShiftModifier)
    assert atlas.cut.corners is None and atlas.camera == camera
    assert explorer.diagram.direction.currentText() == "tilted"
    atlas.set_look(opening="whole")
    user.drag(native, (10, 100), (410, 100))
    user.until(lambda: solid_hue(user, [0.2, 0, 0.7, 0.1]) == 2)  # the back
    explorer.arrange("lattice")
    explorer.arrange("both")
    user.until(lambda: solid_hue(user, [0.2, 0, 0.7, 0.1]) == 2)


def test_a_closed_dialog_leaves_no_trace(opengl, user, explorer):
    def on_screen():
        area = explorer.lattice.canvas.rect().translated(
            explorer.lattice.canvas.mapTo(explorer, QPoint())
        )
        return explorer.screen().grabWindow(explorer.winId()).copy(area).toImage()

    user.qtbot.wait(100)
    before = on_screen()
    explorer.commands["shortcuts"].trigger()
    user.qtbot.wait(100)
    user.dialog().reject()
    user.until(lambda: on_screen() == before)


def test_clicking_a_sample_replays_it(opengl, user, explorer, small_diagram):
    explorer.commands["samples"].trigger()
    solid = explorer.diagram.solid
    user.until(lambda: solid.scene and len(solid.scene.dots))
    user.click(solid.canvas.native, solid.pixel_of(solid.scene.dots[2])[:2])
    sample = small_diagram.samples[2]
    user.until(lambda: explorer.workspace.settled and not explorer.workspace.running)
    frame = explorer.workspace.snapshot.frame
    assert frame.steps == sample.steps and (frame.distances() == sample.distances).all()


def test_without_opengl_the_rest_works(user, monkeypatch):
    monkeypatch.setattr(diagram_panel, "opengl_problem", lambda: "there is none")
    window = user.open()
    user.pause()
    assert window.diagram.excuse.isVisible() and "there is none" in window.diagram.excuse.text()
    for view in (window.diagram.flat, window.lattice.canvas):
        assert (user.pixels(view) == COLOURS[2]).all(axis=2).mean() > 0.01


def test_an_edit_marks_the_diagram_out_of_date(user, explorer):
    assert not explorer.diagram.notice.isVisible()
    explorer.patterns.editor.toggled.emit(0, 0, 1, None)
    user.settle()
    assert "out of date" in explorer.diagram.notice.text.text()
    assert isinstance(explorer.atlas.scenery.source, GroundStates)
    explorer.commands["undo"].trigger()
    user.settle()
    assert not explorer.diagram.notice.isVisible()


def test_refining_relabelling_and_exporting(user, explorer):
    explorer.commands["refine_cut"].trigger()
    user.settle()
    assert len(open_diagram("a.sweep").samples) == 400
    for name in ("distances", "majority", "cube", "theory", "walls", "cutaway"):
        explorer.commands[name].trigger()
    user.settle()
    source = explorer.atlas.scenery.source
    assert (source.label, source.fill, len(source.samples)) == ("distances", "majority", 400)
    user.names += ["a.csv", "a.npz", "a.vtp", "a.pdf"]
    for name in ("samples_csv", "grid", "surfaces", "figure"):
        explorer.commands[name].trigger()
    user.dialog().accept()
    user.settle()
    assert all(Path(f"a.{ending}").stat().st_size > 5000 for ending in ("csv", "npz", "vtp", "pdf"))
    explorer.commands["stability"].trigger()
    user.settle()
    assert "P4 is not stable" in user.dialog().text()


def test_a_refused_file_leaves_the_diagram_on_show(user, explorer):
    series = explorer.atlas.series
    explorer.commands["sweep"].trigger()
    dialog = user.dialog()
    dialog.findChild(QCheckBox).setChecked(True)
    user.names.append("a.sweep")
    dialog.accept()
    assert dialog.isVisible() and "size 60x60, not 250x250" in dialog.complaint.text()
    assert explorer.atlas.series is series
    dialog.reject()
    explorer.workspace.set(beta=0.5)
    explorer.commands["compute"].trigger()
    diagram = explorer.atlas.diagram
    assert (diagram.settings.beta, diagram.settings.size, diagram.target) == (0.5, (60, 60), 240)


def test_a_series_morphs(user):
    window = user.open()
    window.atlas.compute(window.atlas.plan(betas=[1, 0.05], sizes=[30], samples=100))
    user.pause()
    user.click(window.diagram.flat.viewport())
    assert window.workspace.conditions.beta == window.atlas.diagram.settings.beta == 0.05
    window.arrange("diagram")
    user.until(window.diagram.trends.isVisible)
    values = []
    for position in (0, 1000, 300):
        window.diagram.member.setValue(position)
        user.settle()
        values.append(window.atlas.scenery.volume.values)
    assert np.allclose(values[2], 0.7 * values[0] + 0.3 * values[1], atol=1e-4)
    user.answers.append("Cancel")
    assert not window.close() and "diagram is not saved" in user.questions[0]


@pytest.mark.parametrize("count", [1, 2, 3, 6])
def test_other_numbers_of_patterns(user, count):
    save_patterns(random_patterns(count, (6, 6), seed=1), "set.txt")
    window = user.open("set.txt")
    user.pause()
    view = window.diagram.flat
    assert view.isVisible() == (count > 1) and window.diagram.level.isVisible() == (count > 3)
    if count > 1:
        user.until(lambda: view.flat)
        alpha = view.flat.alpha_at(
            0.7 * view.flat.outline.mean(axis=0) + 0.3 * view.flat.outline[0]
        )
        user.click(view.viewport(), flat_pixel(window, alpha))
        assert window.workspace.conditions.alpha == pytest.approx(alpha, abs=0.01)
    if count > 4:
        window.commands["section"].trigger()
        boxes = [box for box in user.dialog().children() if hasattr(box, "isChecked")]
        boxes[0].click()
        boxes[5].click()
        user.dialog().accept()
        user.settle()
        assert window.atlas.scenery.volume.section.chosen == (1, 2, 3, 5)
