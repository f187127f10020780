"""Every command, declared once. Menus, buttons and the list of shortcuts are built from this."""

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING, NamedTuple

from PySide6.QtGui import QAction, QKeySequence
from PySide6.QtWidgets import QMenu

from hopscape.app.gui import diagram_dialogs as diagrams
from hopscape.app.gui import film_dialogs as films
from hopscape.app.gui import studies
from hopscape.app.gui.gallery import Gallery
from hopscape.app.gui.reproduce_dialog import ask_reproduce
from hopscape.app.gui.widgets import tip
from hopscape.app.studies import STUDIES
from hopscape.engine.lattice.exact import EXACT

if TYPE_CHECKING:
    from hopscape.app.gui.window import Window


class Command(NamedTuple):
    """`checked`, if given, is the state of a switch. A leading "-" adds a separator."""

    name: str
    title: str
    keys: str
    run: Callable[["Window"], object]
    explanation: str = ""
    checked: Callable[["Window"], bool] | None = None


def _view(name: str, title: str, keys: str) -> Command:
    return Command(
        name,
        title,
        keys,
        lambda w: w.workspace.set_style(view=name),
        "",
        lambda w: w.workspace.style.view == name,
    )


def _layout(name: str, title: str, keys: str) -> Command:
    return Command(
        name, title, keys, lambda w: w.arrange(name), "", lambda w: w.arrangement == name
    )


def _opening(name: str, title: str) -> Command:
    return Command(
        name,
        title,
        "",
        lambda w: w.atlas.set_look(opening=name),
        "",
        lambda w: w.atlas.look.opening == name,
    )


def _layer(name: str, title: str, explanation: str = "") -> Command:
    def shown(window: "Window") -> bool:
        return bool(getattr(window.atlas.look, name))

    return Command(
        name, title, "", lambda w: w.atlas.set_look(**{name: not shown(w)}), explanation, shown
    )


def _rule(kind: str, name: str, title: str, explanation: str) -> Command:
    return Command(
        name,
        title,
        "",
        lambda w: w.atlas.relabel(**{kind: name}),
        explanation,
        lambda w: getattr(w.atlas.diagram, kind, "") == name,
    )


def _method(name: str, title: str) -> Command:
    return Command(
        name, title, "", lambda w: w.atlas.choose(method=name), "", lambda w: w.atlas.method == name
    )


def _study(name: str, window: "Window") -> None:
    window.studies.present(name)


MENUS: dict[str, list[Command]] = {
    "File": [
        Command(
            "new",
            "New",
            "Ctrl+Shift+N",
            lambda w: w.files.start_anew(),
            "Start from noise, with three patterns to redraw.",
        ),
        Command(
            "presets",
            "Presets…",
            "Ctrl+P",
            lambda w: Gallery(w, w.jobs, w.files.open).open(),
            "Choose a ready-made scene.",
        ),
        Command("open", "Open…", "Ctrl+O", lambda w: w.files.ask_open()),
        Command("save", "-Save", "Ctrl+S", lambda w: w.files.save()),
        Command(
            "save_experiment",
            "Save experiment as…",
            "Ctrl+Shift+S",
            lambda w: w.files.save(["toml"]),
        ),
        Command(
            "save_run",
            "Save run as…",
            "",
            lambda w: w.files.save(["rec"]),
            "Keep the timeline too, to scrub, film or continue later.",
        ),
        Command(
            "import_patterns",
            "-Import patterns…",
            "Ctrl+I",
            lambda w: w.files.ask_patterns(),
            "Read text, CSV, NumPy or picture files. You can also drop them on the window.",
        ),
        Command("export_patterns", "Export patterns…", "", lambda w: w.files.export_patterns()),
        Command("image", "-Export image…", "Ctrl+E", films.export_image),
        Command("movie", "Export movie…", "Ctrl+M", films.ask_movie),
        Command("strip", "Export strip of stills…", "", films.ask_strip),
        Command("csv", "Export measurements…", "", films.export_plots),
        Command("quit", "-Quit", "Ctrl+Q", lambda w: w.close()),
    ],
    "Edit": [
        Command(
            "undo",
            "Undo",
            "Ctrl+Z",
            lambda w: w.workspace.undo(),
            "Go back to the moment before the last edit.",
        ),
        Command("redo", "Redo", "Ctrl+Shift+Z; Ctrl+Y", lambda w: w.workspace.redo()),
        Command(
            "brush",
            "-Brush",
            "B",
            lambda w: None,
            "Paint with the left button, paused or running. The right button pans.",
            lambda w: w.commands["brush"].isChecked(),
        ),
        Command(
            "copy_python",
            "-Copy as Python",
            "Ctrl+Shift+C",
            lambda w: w.copy_python(),
            "A program that reproduces what is on screen.",
        ),
        Command(
            "copy_command",
            "Copy as command",
            "Ctrl+Alt+C",
            lambda w: w.copy_command(),
            "A command line that reproduces what is on screen.",
        ),
    ],
    "Run": [
        Command(
            "run",
            "Run or pause",
            "Space",
            lambda w: w.workspace.set_running(not w.workspace.running),
        ),
        Command(
            "step",
            "Step",
            ".",
            lambda w: w.workspace.step(),
            "Go on by one sweep: as many attempted flips as there are sites.",
        ),
        Command(
            "reset",
            "Reset",
            "R",
            lambda w: w.workspace.reset(),
            "Start again from step 0, with the controls as they are now.",
        ),
        Command(
            "scramble",
            "Quench",
            "Q",
            lambda w: w.workspace.scramble(),
            "Replace every spin by noise, to see which phase grows at this α.",
        ),
        Command("earlier", "-Earlier frame", "[", lambda w: w.transport.hop(-1)),
        Command("later", "Later frame", "]", lambda w: w.transport.hop(1)),
        Command(
            "record",
            "-Record",
            "Ctrl+R",
            lambda w: w.toggle_recording(),
            "Mark the start of a movie; press again at its end. No frame is dropped.",
            lambda w: w.recording_from is not None,
        ),
        Command(
            "repeat",
            "Repeat over seeds…",
            "",
            films.ask_repeat,
            "Plot the mean of many runs, with its error band.",
        ),
    ],
    "View": [
        Command("lattice_tab", "Lattice tab", "Ctrl+L", lambda w: w.show_tab(networks=False)),
        Command("networks_tab", "Networks tab", "Ctrl+N", lambda w: w.show_tab(networks=True)),
        _view("phases", "-Phases", "1"),
        _view("spins", "Spins", "2"),
        _view("difference", "Difference from a pattern", "3"),
        _view("energy", "Local energy", "4"),
        Command(
            "contours",
            "Contours",
            "C",
            lambda w: w.workspace.set_style(contours=not w.workspace.style.contours),
            "Outline the edges between unlike domains.",
            lambda w: w.workspace.style.contours,
        ),
        Command(
            "fit", "Fit views", "F", lambda w: w.fit(), "Undo all zooming, panning and turning."
        ),
        _layout("both", "-Lattice and diagram", "Ctrl+1"),
        _layout("lattice", "Lattice alone", "Ctrl+2"),
        _layout("diagram", "Diagram alone", "Ctrl+3"),
        Command("reset_layout", "Reset the layout", "", lambda w: w.reset_layout()),
    ],
    "Diagram": [
        Command(
            "snap",
            "Cut through the point",
            "P",
            lambda w: w.atlas.snap_cut(),
            "Move the cut through the point where all patterns score the same.",
        ),
        Command(
            "section", "Section…", "", diagrams.ask_section, "Choose which four patterns to show."
        ),
    ],
    "Diagram/Compute": [
        Command("compute", "Compute for this model", "Ctrl+D", diagrams.recompute),
        Command("sweep", "Compute with options, or a series…", "Ctrl+Shift+D", diagrams.ask_sweep),
        Command("refine", "Refine everywhere", "", lambda w: w.atlas.refine(on_cut=False)),
        Command("refine_cut", "Refine on this cut", "", lambda w: w.atlas.refine(on_cut=True)),
        Command(
            "stability",
            "Test stability at the lattice's α",
            "",
            diagrams.show_stability,
            "Run from noise with each pattern on the boundary in turn.",
        ),
        _rule("label", "shares", "-Label by shares", "The pattern nearest to most cells wins."),
        _rule(
            "label",
            "distances",
            "Label by distances (thesis)",
            "The smallest mean distance wins, which favours a pattern that lies between the "
            "others.",
        ),
        _rule(
            "fill",
            "scores",
            "-Fill from the scores",
            "Interpolate every pattern's score, then take the best.",
        ),
        _rule(
            "fill",
            "majority",
            "Fill by majority (thesis)",
            "Spread each sample's label to its neighbours.",
        ),
        _method("root", "-Point by root finding"),
        _method("cube", "Point by shrinking cube (thesis)"),
    ],
    "Diagram/Show": [
        _opening("cut", "Opened at the cut"),
        _opening("cutaway", "Cut away to the point"),
        _opening("whole", "Whole"),
        _layer("samples", "-Samples", "Click one to replay exactly that run."),
        _layer("walls", "Walls"),
        _layer("lines", "Triple lines and edges"),
        _layer("point", "Equal-score point"),
        _layer("theory", "T = 0 theory as an overlay"),
    ],
    "Diagram/Export": [
        Command("save_sweep", "Save the sweep…", "", lambda w: w.files.save_diagram()),
        Command("figure", "-Figure…", "Ctrl+Shift+E", diagrams.ask_figure),
        Command("diagram_movie", "Movie…", "", diagrams.ask_diagram_movie),
        Command("samples_csv", "-Samples as CSV…", "", diagrams.export_samples),
        Command("grid", "Grid as .npz…", "", diagrams.export_grid),
        Command("surfaces", "Surfaces for ParaView…", "", diagrams.export_surfaces),
    ],
    "Studies": [
        Command(
            "balance",
            "Balance α for this β",
            "Ctrl+B",
            studies.balance,
            "Set the weights to the coexistence point at the present temperature.",
        ),
        Command(
            "exact",
            "Start from an exact sample",
            "",
            lambda w: w.start.use_background(EXACT),
            "Draw a state of exact equilibrium, by coupling from the past.",
        ),
        *(
            Command(
                name,
                "-" * (not index) + f"{study.title}…",
                "",
                partial(_study, name),
                study.summary,
            )
            for index, (name, study) in enumerate(STUDIES.items())
        ),
    ],
    "Help": [
        Command("reproduce", "Reproduce the thesis…", "", ask_reproduce),
        Command(
            "shortcuts",
            "Shortcuts",
            "F1",
            lambda w: w.tell("Shortcuts", shortcut_table(), rich=True),
        ),
        Command("about", "About Hopscape", "", lambda w: w.about()),
    ],
}
_GESTURES = {
    "Zoom a view": "Scroll",
    "Pan the lattice or the cut": "Right-drag",
    "Steer the lattice": "Drag in the cut",
    "Tilt the cut": "Shift-drag the solid",
    "Move the cut": "Ctrl-drag the solid",
}


def build(window: "Window") -> tuple[dict[str, QAction], dict[str, QMenu]]:
    """Fill the window's menu bar, and return the actions and menus by name."""
    actions: dict[str, QAction] = {}
    menus: dict[str, QMenu] = {}
    for path, commands in MENUS.items():
        parent, _, title = path.rpartition("/")
        menu = menus[path] = (
            menus[parent].addMenu(title) if parent else window.menuBar().addMenu(f"&{title}")
        )
        menu.setToolTipsVisible(True)
        for command in commands:
            if command.title.startswith("-"):
                menu.addSeparator()
            action = actions[command.name] = QAction(command.title.lstrip("-"), window)
            menu.addAction(action)
            action.setShortcuts(QKeySequence.listFromString(command.keys))
            action.setCheckable(command.checked is not None)
            if command.explanation or command.name == "run":
                keys = f" ({command.keys})" if command.keys else ""
                action.setToolTip(tip((command.explanation or command.title) + keys))
            action.triggered.connect(partial(_run, window, command))
        menu.aboutToShow.connect(partial(show_states, window))
    return actions, menus


def show_states(window: "Window") -> None:
    for commands in MENUS.values():
        for command in commands:
            if command.checked:
                window.commands[command.name].setChecked(command.checked(window))


def shortcut_table() -> str:
    keyed = {one.title.strip("-…"): one.keys for each in MENUS.values() for one in each if one.keys}
    cells = [
        f"<td>{what}&nbsp;&nbsp;</td><td><b>{keys}</b>&nbsp;&nbsp;&nbsp;&nbsp;</td>"
        for what, keys in (keyed | _GESTURES).items()
    ]
    half = (len(cells) + 1) // 2
    rows = (f"<tr>{''.join(cells[line::half])}</tr>" for line in range(half))
    return f"<table style='white-space: nowrap'>{''.join(rows)}</table>"


def _run(window: "Window", command: Command, _: bool = False) -> None:
    window.messages.withdraw()
    window.attempt(command.run, window)
    show_states(window)
