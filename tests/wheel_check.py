"""Run by .ci/run with an installed wheel, outside the checkout: a sweep, then the window."""

import json
import subprocess
import sys
import sysconfig
from pathlib import Path

from hopscape.app.gui.start import prepare_qt

Path("my.txt").write_text(
    "left\n##..\n##..\n#...\n\nring\n.##.\n#..#\n.##.\n\nX\n#..#\n..#.\n#.##\n"
)
command = Path(sysconfig.get_path("scripts"), "hopscape")
output = subprocess.check_output([command, "sweep", "--patterns", "my.txt", "--json"])
report = json.loads(output)
assert report["names"] == ["left", "ring", "X"] and min(report["volumes"]) > 0.1, report

prepare_qt()
from PySide6.QtCore import QTimer  # noqa: E402
from PySide6.QtWidgets import QApplication  # noqa: E402

from hopscape.app.gui import window  # noqa: E402

assert Path(window.__file__).is_relative_to(sys.prefix)
application = QApplication([])
shown = window.Window("my.txt", Path("home"))
shown.show()
shown.workspace.pictured.connect(lambda: shown.workspace.steps and application.exit(0))
QTimer.singleShot(120_000, lambda: application.exit(1))
status = application.exec()
shown.shut_down()
assert status == 0, "the lattice never moved"
print("The wheel runs a sweep and opens the window.")
