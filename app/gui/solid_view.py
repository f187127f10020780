"""The tetrahedron, in vispy. Dragging turns it, with Shift tilts the cut, with Ctrl moves it."""

import time
from functools import cached_property, partial
from typing import Any

import numpy as np
from PySide6.QtCore import QEvent, QObject, Qt, QTimer
from PySide6.QtGui import QGuiApplication, QOffscreenSurface, QOpenGLContext
from PySide6.QtWidgets import QWidget

from hopscape.app.gui.atlas import Atlas
from hopscape.app.gui.flat_view import PICK_PIXELS
from hopscape.app.gui.jobs import Job
from hopscape.app.gui.scenery import Scenery
from hopscape.app.gui.theme import as_rgb, ink, line_colours, on_scheme, paper, qcolour
from hopscape.app.gui.widgets import column, label, tip
from hopscape.app.render.colours import mix
from hopscape.app.render.solid import LINE_STYLES, Camera, Scene, build_scene, removed_part
from hopscape.engine.arrays import Array, Floats
from hopscape.engine.diagram.diagram import Diagram
from hopscape.engine.diagram.phases import PhaseMap
from hopscape.engine.diagram.sections import Cut, Flat
from hopscape.engine.diagram.simplex import TETRAHEDRON

_DEGREES_A_PIXEL = 0.45
# While the cut is dragged, this view takes at most this part of the time, to keep the rest fluid.
_TIME_SHARE = 0.3
_DRAW_SECONDS = 0.02  # on software OpenGL


def opengl_problem() -> str:
    """Say why OpenGL cannot be used, or return "". A canvas that fails blanks the whole window."""
    if QGuiApplication.platformName() in ("offscreen", "minimal"):
        return f"Qt's {QGuiApplication.platformName()} platform has no OpenGL"
    context, surface = QOpenGLContext(), QOffscreenSurface()
    surface.create()
    if not (context.create() and context.makeCurrent(surface)):
        return "no OpenGL context could be created"
    context.doneCurrent()
    return "only OpenGL ES is on offer" if context.isOpenGLES() else ""


class _Layers:
    """The visuals, in order of drawing. Each compiles its shaders when it is first drawn, so they
    join the scene one a frame: all at once, they would stall the window.
    """

    def __init__(self, world: Any) -> None:
        from vispy import scene

        self._world, self.opaque, self.veils = world, scene.Mesh(), scene.Mesh()
        self.lines = {
            role: scene.Line(connect="segments", width=width)
            for role, (_, width) in LINE_STYLES.items()
        }
        self.dots, self.point, self.ring = (scene.Markers() for _ in range(3))
        self._waiting = [self.opaque, *self.lines.values(), self.dots, self.veils]
        self._waiting += [self.point, self.ring]
        for order, layer in enumerate(self._waiting):
            layer.order, layer.visible = order, False
            layer.set_gl_state("translucent", depth_test=layer not in (self.point, self.ring))
        offset = {"polygon_offset_fill": True, "polygon_offset": (2, 2)}
        self.opaque.set_gl_state("opaque", **offset)
        self.veils.update_gl_state(depth_mask=False, **offset)

    def add_next(self) -> None:
        while self._waiting:
            layer = self._waiting.pop(0)
            layer.parent = self._world
            if layer.visible:
                return QTimer.singleShot(5, self._world.update)


class SolidView(QWidget):
    """The camera is ours, so that this view and the figures project alike: see `Camera.axes`."""

    def __init__(self, atlas: Atlas) -> None:
        from vispy import scene
        from vispy.visuals.transforms import MatrixTransform

        super().__init__()
        self._atlas, self._zoom = atlas, 1.0
        self.scene: Scene | None = None
        self._removed: list[Cut] = []
        self._outdated, self._cost = True, 0.0
        self.canvas = scene.SceneCanvas(app="pyside6", config={"samples": 4})
        # As a native window it no longer makes Qt composite the lattice through OpenGL.
        self.canvas.native.setAttribute(Qt.WidgetAttribute.WA_DontCreateNativeAncestors)
        self.canvas.native.setAttribute(Qt.WidgetAttribute.WA_NativeWindow)
        self.setLayout(column(self.canvas.native))
        self.setMinimumSize(200, 150)
        self.setToolTip(
            tip(
                "Drag to turn, scroll to zoom. Shift-drag tilts the cut, Ctrl-drag moves it. The "
                "ring is the live lattice, the star the equal-score point."
            )
        )
        self._world = scene.Node(self.canvas.scene)
        self._world.transform = MatrixTransform()
        self._names = [label() for _ in range(4)]
        for name in self._names:
            name.setParent(self.canvas.native)
            name.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)
        self._timer = QTimer(self, singleShot=True)
        self._timer.timeout.connect(self._refresh)
        events = self.canvas.events
        # Translucent surfaces leave the depth buffer read-only, which would keep it from clearing.
        events.draw.connect(lambda _: self.canvas.context.set_depth_mask(True), position="first")
        events.draw.connect(lambda _: self.scene and self._layers.add_next(), position="last")
        events.resize.connect(lambda _: self._project())
        events.mouse_move.connect(self._on_dragged)
        events.mouse_release.connect(self._on_released)
        events.mouse_wheel.connect(self._on_wheel)
        atlas.view_changed.connect(self._on_view_changed)
        atlas.workspace.conditions_changed.connect(self._on_steered)
        self._marked: object = None
        on_scheme(self, self._restyle)

    @cached_property
    def _layers(self) -> _Layers:
        return _Layers(self._world)

    def showEvent(self, _: Any) -> None:
        self.window().windowHandle().installEventFilter(self)

    def eventFilter(self, _: QObject, event: QEvent) -> bool:
        # With a native OpenGL child, Qt does not redraw what a dialog uncovers in the rest.
        if event.type() == QEvent.Type.Expose:
            self.window().update()
        return False

    def fit(self) -> None:
        self._zoom, self._atlas.camera = 1.0, Camera()
        self._on_view_changed()

    def pixel_of(self, points: Array) -> Floats:
        """Return where points (..., 3) in space are in the widget, with their depth."""
        return np.asarray(points @ self._projection[:3, :3] + self._projection[3, :3])

    @property
    def _projection(self) -> Floats:
        width, height = self.canvas.size
        scale = (
            self._zoom * min(width / 1.45, height / 1.17) / (1 + 0.35 * self._atlas.look.explode)
        )
        axes, matrix = self._atlas.camera.axes, np.eye(4)
        matrix[:3, :3] = axes.T * [scale, -scale, -0.5]
        heights = TETRAHEDRON @ axes[1]
        matrix[3, :2] = width / 2, height / 2 + scale * 1.14 * (heights.max() + heights.min()) / 2
        return matrix

    def _restyle(self) -> None:
        self.canvas.bgcolor = as_rgb(paper())
        self._on_view_changed()

    def _on_view_changed(self) -> None:
        self._outdated = True
        self._soon()

    def _on_steered(self) -> None:
        if self._atlas.workspace.conditions.alpha != self._marked:
            self._soon()

    def _soon(self) -> None:
        if not (self._timer.isActive() or (self._outdated and self._atlas.jobs.busy("scene"))):
            cost = self._cost if self._outdated else _DRAW_SECONDS
            self._timer.start(int(1000 * min(cost * (1 / _TIME_SHARE - 1), 0.25)))

    def _refresh(self) -> None:
        atlas, scenery = self._atlas, self._atlas.scenery
        if not (scenery and scenery.regions):
            self.scene = None
        elif self._outdated:
            self._outdated, colours = False, atlas.colours
            self._removed = removed_part(atlas.look, atlas.cut, scenery.centre, atlas.camera)
            parts = scenery.regions, atlas.look, colours, self._removed
            extras = atlas.cut, scenery.centre, scenery.theory_regions
            job = Job("", lambda _: build_scene(*parts, *extras), key="scene")
            job.on_done = partial(self._on_built, time.perf_counter(), scenery, colours)
            atlas.jobs.start(job)
        else:
            self._mark()

    def _on_built(self, began: float, scenery: Scenery, colours: Floats, scene: Scene) -> None:
        self.scene = scene
        self._upload(scene, scenery.source, colours)
        self._project()
        self._mark()
        self._cost = time.perf_counter() - began + _DRAW_SECONDS
        if self._outdated:
            self._soon()

    def _mark(self) -> None:
        """Place the live lattice's ring, and draw."""
        atlas, scenery = self._atlas, self._atlas.scenery
        if not (self.scene and scenery and scenery.regions):
            return
        alpha, self._marked = atlas.live_alpha, atlas.workspace.conditions.alpha
        self._layers.ring.visible = alpha is not None and not atlas.look.explode
        if alpha is not None:
            place = scenery.volume.section.barycentric(alpha) @ TETRAHEDRON
            self._layers.ring.set_data(
                np.array([place] * 2),
                size=[17, 15],
                symbol="ring",
                edge_width=[0, 0],
                face_color=["#111", "w"],
            )
        self.canvas.update()

    def _upload(self, scene: Scene, source: PhaseMap, colours: Floats) -> None:
        for role, line in self._layers.lines.items():
            line.visible = len(scene.lines.get(role, ())) > 0
            if line.visible:
                colour = mix(as_rgb(paper()), as_rgb(ink()), LINE_STYLES[role][0])
                line.set_data(scene.lines[role].reshape(-1, 3).astype(np.float32), colour)
        self._layers.dots.visible = len(scene.dots) > 0
        if len(scene.dots) and isinstance(source, Diagram):
            fills = colours[source.labels[scene.dot_samples]]
            self._layers.dots.set_data(
                scene.dots, size=6, face_color=fills, edge_color="#111", edge_width=0.6
            )
        self._layers.point.visible = scene.point is not None
        if scene.point is not None:
            self._layers.point.set_data(
                scene.point[None], size=19, symbol="star", face_color="w", edge_color="#111"
            )
        for name, (_, k) in zip(self._names, scene.labels, strict=True):
            name.setText(source.patterns.names[k][:16])
            text = qcolour(line_colours(colours)[k]).name()
            name.setStyleSheet(f"font-weight: bold; color: {text}; background: {paper().name()}")
            name.adjustSize()

    def _project(self) -> None:
        """Light, sort and place the scene for the present camera."""
        self._world.transform.matrix = self._projection
        if not (scene := self.scene):
            return
        camera = self._atlas.camera
        colours, opaque = scene.lit(camera).astype(np.float32), scene.tints[:, 0, 3] == 1
        veils = np.flatnonzero(~opaque)
        veils = veils[np.argsort(scene.triangles[veils].sum(axis=1) @ camera.axes[2])]
        for mesh, chosen in (
            (self._layers.opaque, np.flatnonzero(opaque)),
            (self._layers.veils, veils),
        ):
            mesh.visible = len(chosen) > 0
            if len(chosen):
                mesh.set_data(
                    vertices=scene.triangles[chosen].astype(np.float32),
                    vertex_colors=colours[chosen],
                )
        places = self.pixel_of(np.array([place for place, _ in scene.labels]))[:, :2]
        for name, (x, y) in zip(self._names, places, strict=True):
            outwards = np.clip((x - places[:, 0].mean()) / 100, -1, 1) * (name.width() - 18) / 2
            left = x + outwards - name.width() / 2
            if 0 < x < self.width():  # a long name stays whole while its corner is in view
                left = max(min(left, self.width() - name.width() - 2), 2)
            name.move(round(left), round(y - name.height() / 2))

    def _on_dragged(self, event: Any) -> None:
        atlas, scenery = self._atlas, self._atlas.scenery
        if not (event.is_dragging and event.last_event and scenery and scenery.regions):
            return
        dx, dy = (event.pos - event.last_event.pos) * _DEGREES_A_PIXEL
        held, (right, up, _) = {key.name for key in event.modifiers}, atlas.camera.axes
        if "Shift" in held:
            normal = atlas.cut.normal + np.cross(np.radians(dx * up + dy * right), atlas.cut.normal)
            pivot = Flat(scenery.volume.section, atlas.cut).vertices.mean(axis=0)
            on_cut = scenery.centre is not None and abs(atlas.cut.height(scenery.centre)) < 1e-6
            atlas.set_cut(
                Cut.facing(
                    normal, scenery.centre if on_cut and scenery.centre is not None else pivot
                )
            )
        elif held & {"Control", "Meta"}:
            push = (dx * right - dy * up) @ atlas.cut.normal
            atlas.set_cut(atlas.cut.at(float(np.clip(atlas.cut.level + push / 90, 0, 1))))
        else:
            atlas.camera = Camera(
                atlas.camera.azimuth - dx, float(np.clip(atlas.camera.elevation + dy, -89, 89))
            )
            if (
                atlas.look.opening == "cut"
                and removed_part(atlas.look, atlas.cut, None, atlas.camera) != self._removed
            ):
                self._on_view_changed()
            self._project()

    def _on_released(self, event: Any) -> None:
        clicked = event.press_event and np.abs(event.pos - event.press_event.pos).max() < 3
        if not clicked and self._atlas.look.opening == "cutaway":  # turn the notch to the viewer
            self._on_view_changed()
        if clicked and self.scene and len(self.scene.dots):
            gaps = np.linalg.norm(self.pixel_of(self.scene.dots)[:, :2] - event.pos, axis=1)
            if gaps.min() <= PICK_PIXELS:
                self._atlas.sample_picked.emit(int(self.scene.dot_samples[gaps.argmin()]))

    def _on_wheel(self, event: Any) -> None:
        self._zoom = float(np.clip(self._zoom * 1.12 ** event.delta[1], 0.4, 12))
        self._project()
