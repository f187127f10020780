"""The real window: frame rates, stalls, and the time to start. Needs a display."""

import itertools
import math
import os
import subprocess
import sys
import tempfile
import time
from functools import partial
from pathlib import Path

from timing import seconds, show

_SECONDS = 8
_BASELINE = """
import PySide6.QtWidgets, pyqtgraph, vispy.scene, numba
from hopscape.engine.lattice.sites import bracket_arcs
bracket_arcs(True, 1.0, 0.0)
import os; os._exit(0)
"""
_FIRST_FRAME = """
import os, sys, time
from hopscape.app.cli.main import main
from hopscape.app.gui import start

create, last, worst = start.create_application, None, 0
def watch(application):
    global last, worst
    worst, last = max(worst, time.monotonic() - (last or 1e99)), time.monotonic()
    shown = [one for one in application.topLevelWidgets() if hasattr(one, "workspace")]
    if shown and shown[0].workspace.steps:
        print(worst, flush=True)
        os._exit(0)
def create_watched():
    application = create()
    from PySide6.QtCore import QTimer
    timer = QTimer(application, interval=10)
    timer.timeout.connect(lambda: watch(application))
    timer.start()
    return application
start.create_application = create_watched
main([])
"""


def window():
    from hopscape.app.gui.start import create_application

    application = create_application()
    from PySide6.QtCore import QEvent, QEventLoop, QObject, Qt, QTimer

    from hopscape.app.gui.window import Window
    from hopscape.engine import Run, load_experiment

    class Paints(QObject):
        """Counts the repaints of a view that show a new picture."""

        def __init__(self, view, image):
            super().__init__(view)
            self.count, self.image, self.last = 0, image, None
            view.viewport().installEventFilter(self)

        def eventFilter(self, _, event):
            if event.type() == QEvent.Type.Paint and self.image.image is not self.last:
                self.count, self.last = self.count + 1, self.image.image
            return False

    def watch(duration, tick=None):
        """Run the event loop, and return its longest stall in milliseconds."""
        loop, times = QEventLoop(), [time.perf_counter()]
        timer = QTimer(interval=5, timerType=Qt.TimerType.PreciseTimer)
        timer.timeout.connect(lambda: (times.append(time.perf_counter()), tick and tick()))
        timer.start()
        end = QTimer(interval=int(1000 * duration), timerType=Qt.TimerType.PreciseTimer)
        end.timeout.connect(loop.quit)
        end.start()
        loop.exec()
        timer.stop()
        return 1000 * max(after - before for before, after in itertools.pairwise(times))

    with tempfile.TemporaryDirectory() as home:
        shown = Window(home=Path(home))
        shown.show()
        workspace, flat = shown.workspace, shown.diagram.flat
        try:
            assert shown.diagram.solid, "this benchmark needs OpenGL"
            while not workspace.steps:
                watch(0.5)
            stall = 0
            while shown.jobs.running:
                stall = max(stall, watch(0.5))
            show("longest stall during the opening sweep", stall, most=100, unit="ms")
            paints, levels = Paints(flat, flat.image), itertools.cycle(range(100, 500, 3))
            stall = watch(_SECONDS, lambda: shown.diagram.level.setValue(next(levels)))
            show("the flat cut, dragged", paints.count / _SECONDS, 30, unit="fps")
            show("  longest stall", stall, most=100, unit="ms")
            paints = Paints(shown.lattice.canvas, shown.lattice.image)
            for side, beta, aim in ((250, 0.05, 60), (250, 0.2, 60), (2000, 0.2, 30)):
                experiment = load_experiment("quench").replace(size=(side, side), beta=beta)
                workspace.load(experiment)
                workspace.set_speed(math.inf)
                watch(2)
                run, alone, frames, stall = Run(experiment), 0, 0, 0
                for _ in range(_SECONDS):  # in turns, since other users of the cache come and go
                    workspace.set_running(True)
                    watch(0.2)
                    first, paints.count = workspace.snapshot.frame, 0
                    stall = max(stall, watch(1))
                    frames, last = frames + paints.count, workspace.steps
                    workspace.set_running(False)
                    watch(0.3)
                    run.seek(first.steps)
                    alone += seconds(partial(run.seek, last), clock=time.perf_counter)
                rate = frames / _SECONDS
                show(f"the lattice at {side}², β = {beta}, at full speed", rate, aim, unit="fps")
                show(
                    "  the engine's part of its headless speed",
                    100 * alone / _SECONDS,
                    80,
                    unit="%",
                )
                show("  longest stall", stall, most=100, unit="ms")
        finally:
            shown.shut_down(discard=True)
            shown.close()
    application.processEvents()


def start():
    with tempfile.TemporaryDirectory() as home:
        stalls = []

        def timed(code, repeats, **variables):
            def launch():
                env = os.environ | {"XDG_DATA_HOME": home} | variables
                env.pop("PYTHONDONTWRITEBYTECODE", None)  # an installed package has its bytecode
                stalls.append(subprocess.check_output([sys.executable, "-c", code], env=env))

            return seconds(launch, repeats, time.perf_counter)

        first = timed(_FIRST_FRAME, 1, NUMBA_CACHE_DIR=home)
        note = f"longest stall {1000 * float(stalls[0]):.0f} ms"
        show("first-ever start to a moving frame", first, unit="s", note=note)
        baseline, warm = timed(_BASELINE, 5), timed(_FIRST_FRAME, 5)
        note = f"{warm:.2f} s against {baseline:.2f} s"
        show("warm start against importing the libraries", warm / baseline, most=1.5, note=note)
        usage = "from hopscape.app.cli.main import main; main(['--help'])"
        show("hopscape --help", timed(usage, 5), unit="s")
