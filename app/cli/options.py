"""Options that several commands share, and reading their values."""

from typing import Annotated, Any

import typer


def option(text: str, metavar: str | None = None, *names: str) -> Any:
    return typer.Option(*names, help=text, metavar=metavar, show_default=False)


Json = Annotated[bool, option("Print one JSON object and nothing else.", None, "--json")]
Patterns = Annotated[
    str | None, option("A bundled set or a pattern file [default: classic].", "SET")
]
Radius = Annotated[int | None, option("The coupling radius, 1 to 12 [default: 4].", "R")]
Field = Annotated[float | None, option("The external field [default: 0].", "H")]
Rule = Annotated[str | None, option("metropolis (the default) or heat-bath.", "NAME")]
Seed = Annotated[int | None, option("The random seed [default: 1].", "N")]
Workers = Annotated[int | None, option("The number of threads [default: all cores].", "N")]
Figure = Annotated[str | None, option("Plot it as .png, .svg or .pdf.", "FILE")]
Csv = Annotated[str | None, option("Write the plotted numbers.", "FILE.csv")]
Fps = Annotated[int, option("Frames a second [default: 25].", "N")]


def given(**values: Any) -> dict[str, Any]:
    """Return the options that were set."""
    return {name: value for name, value in values.items() if value is not None}
