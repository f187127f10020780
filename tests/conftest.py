import json
import os
import shlex
import shutil
import subprocess
import sys
import sysconfig
import threading

import pytest
from hypothesis import settings

if sys.platform == "linux" and not (os.environ.get("DISPLAY") or os.environ.get("WAYLAND_DISPLAY")):
    os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
os.environ["PYTEST_QT_API"] = "pyside6"
try:
    import PySide6.QtWidgets  # noqa: F401

    pytest_plugins = ["pytestqt.plugin"]
except ImportError:  # a machine without Qt's system libraries; app/gui/conftest.py then skips
    if os.environ.get("HOPSCAPE_REQUIRE_OPENGL"):
        raise
settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """Windows on one display take the focus from each other, so one process runs them all."""
    for item in items:
        if item.path.parent.name == "gui":
            item.add_marker(pytest.mark.xdist_group("window"))


@pytest.fixture(autouse=True)
def no_thread_is_left():
    yield
    assert not [one.name for one in threading.enumerate() if one.name.startswith("hopscape")]


@pytest.fixture
def here(tmp_path, monkeypatch):
    """Work in an empty folder."""
    monkeypatch.chdir(tmp_path)
    return tmp_path


@pytest.fixture(scope="session")
def classic():
    from hopscape.engine import load_patterns

    return load_patterns("classic")


@pytest.fixture(scope="session")
def default_diagram(classic):
    from hopscape.engine import sweep

    return sweep(classic)


@pytest.fixture(scope="session")
def small_diagram(classic):
    from hopscape.engine import sweep

    return sweep(classic, size=(60, 60), samples=240)


@pytest.fixture(scope="session")
def program():
    return shutil.which("hopscape", path=sysconfig.get_path("scripts"))


@pytest.fixture
def hopscape(here, program):
    """Run the installed command, with no display."""

    def run(*words, **options):
        hidden = ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM")
        env = {name: value for name, value in os.environ.items() if name not in hidden}
        env |= options.pop("env", {}) | {"PYTHONUTF8": "1"}
        command = [program, *map(str, words)]
        return subprocess.run(command, capture_output=True, encoding="utf-8", env=env, **options)

    return run


@pytest.fixture
def ask(here, capsys):
    """Run a command in this process, and return its JSON."""
    from hopscape.app.cli.main import main

    def run(command):
        capsys.readouterr()
        status = main([*shlex.split(command), "--json"])
        out, err = capsys.readouterr()
        assert status == 0, err
        return json.loads(out)

    return run
