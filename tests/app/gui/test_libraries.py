"""Faults that other programs have met in Qt, pyqtgraph, vispy and numba."""

import time

import numba
import numpy as np
import pyqtgraph
import pytest
from PySide6.QtCore import QEvent, QObject

from hopscape.app.render.solid import Camera


def test_both_plotting_libraries_use_pyside_and_the_3d_view_never_hides_the_window(opengl, user):
    class Watcher(QObject):
        hidden = False

        def eventFilter(self, _, event):
            self.hidden |= event.type() == QEvent.Type.Hide
            return False

    window = user.open("critical")  # one pattern, so the 3D view has not been shown
    window.installEventFilter(watcher := Watcher(window))
    window.files.open("mosaic")
    user.until(lambda: window.diagram.solid.isVisible() and window.diagram.solid.scene)
    assert not watcher.hidden
    assert pyqtgraph.Qt.QT_LIB == window.diagram.solid.canvas.app.backend_name == "PySide6"


def test_frames_do_not_pile_up_behind_a_stalled_window(user):
    workspace, shown = user.open().workspace, []
    user.until(lambda: workspace.steps)
    workspace.pictured.connect(lambda: shown.append(workspace.steps))
    time.sleep(0.5)  # the stall
    workspace.close()
    for _ in range(5):
        workspace._on_tick()
    assert len(shown) <= 1


def test_a_live_run_and_a_sweep_start_no_threads_of_numba(user):
    window = user.open(sweep=True)
    user.until(lambda: window.workspace.steps and window.atlas.diagram.samples)
    with pytest.raises(ValueError, match="not initialized"):
        numba.threading_layer()


def test_the_point_shows_through_the_solid_from_every_side(opengl, user):
    window = user.open()
    user.pause()
    atlas, solid = window.atlas, window.diagram.solid
    window.workspace.set(alpha=[1, 0, 0, 0])  # the ring out of the way
    atlas.set_look(opening="whole", finishes=("translucent", "solid", "translucent", "solid"))

    def star():
        x, y, _ = solid.pixel_of(solid.scene.point).round().astype(int)
        pixels = user.pixels(solid)
        return pixels[y, x].min() > 240 and np.ptp(pixels[y - 12 : y + 12, x - 12 : x + 12]) > 150

    for camera in (Camera(0, 20), Camera(130, -40), Camera(250, 70)):
        atlas.camera = camera
        atlas.view_changed.emit()
        user.settle()
        user.until(star)
