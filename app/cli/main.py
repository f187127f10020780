"""The `hopscape` command."""

import io
import sys
from collections.abc import Callable
from contextlib import nullcontext
from typing import Annotated

import typer

from hopscape.app.cli import diagram, exact, memory, patterns, reproduce, run, solve, study, sweep
from hopscape.app.studies import CAPACITY, STUDIES
from hopscape.engine.errors import InputError, Unfinished
from hopscape.engine.files import sparing_inputs

app = typer.Typer(
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
    subcommand_metavar="[FILE | COMMAND [ARGS]...]",
    help="Explore locally Hopfield networks. With no command, or with a FILE, the window opens.",
)


@app.command("open")
def open_window(
    file: Annotated[
        str | None, typer.Argument(help="A preset, or a pattern, .toml, .rec or .sweep file.")
    ] = None,
) -> None:
    """Open the window (the default)."""
    from hopscape.app.gui.start import start

    raise typer.Exit(start(file))


COMMANDS: dict[str, Callable[..., None]] = {
    "patterns": patterns.show,
    "run": run.run,
    "sweep": sweep.sweep,
    "diagram": diagram.show,
    "exact": exact.exact,
    "reproduce": reproduce.reproduce,
    "recall": memory.recall,
    "capacity": study.command(CAPACITY),
    "solve": solve.solve,
}
for name, command in COMMANDS.items():
    app.command(name)(command)
studies = typer.Typer(help="Measure free energies, walls, hysteresis or a scan over β.")
app.add_typer(studies, name="study")
for name, one in STUDIES.items():
    studies.command(name, short_help=one.title)(study.command(one))


def main(arguments: list[str] | None = None) -> int:
    """Return the exit status: 1 for no answer, 2 for bad input, 130 after Ctrl-C."""
    arguments = sys.argv[1:] if arguments is None else arguments
    if isinstance(sys.stdout, io.TextIOWrapper):  # a pipe's own encoding may lack β
        sys.stdout.reconfigure(encoding="utf-8")
    if arguments[:1] == ["--version"]:
        from importlib.metadata import version

        print("hopscape", version("hopscape"))
        return 0
    if not arguments or not (
        arguments[0] in (*COMMANDS, "open", "study") or arguments[0].startswith("-")
    ):
        arguments = ["open", *arguments]
    try:
        with nullcontext() if arguments[0] == "open" else sparing_inputs():
            return int(app(arguments, prog_name="hopscape", standalone_mode=False) or 0)
    except typer.TyperException as error:
        print("hopscape:", *error.format_message().split(), file=sys.stderr)
        return 2
    except InputError as error:
        print(f"hopscape: {error}", file=sys.stderr)
        return 1 if isinstance(error, Unfinished) else 2
    except MemoryError:
        print("hopscape: there is not enough memory; try a smaller size.", file=sys.stderr)
        return 2
