"""Loading a problem, whose format is told from what the file holds. See docs/files.md."""

from hopscape.engine.errors import InputError
from hopscape.engine.files import PathLike, locate, read_text, reading
from hopscape.engine.network.graph_files import is_dimacs, is_gset, parse_dimacs, parse_gset
from hopscape.engine.network.graphs import Colouring
from hopscape.engine.network.lines import lines_of
from hopscape.engine.network.problem import Problem
from hopscape.engine.network.table_files import parse_table
from hopscape.engine.network.timetables import Timetable
from hopscape.engine.network.tsplib import is_tsplib, parse_tsplib


def load_problem(source: PathLike, colours: int | None = None, hours: int | None = None) -> Problem:
    """Load a bundled example by name, or a TSPLIB, DIMACS, Gset or CSV file.

    `colours` is for a graph to colour, and `hours` for a timetable; by default as few as will do.
    """
    path = locate(source, "problems", "problem")
    with reading(path, limit=64 << 20):
        problem = parse_problem(read_text(path), path.stem, colours, hours)
    for given, name, kind in ((colours, "colours", Colouring), (hours, "hours", Timetable)):
        if given is not None and not isinstance(problem, kind):
            raise InputError(f"This problem has no {name}. {problem.title}.")
    return problem


def parse_problem(
    text: str, name: str = "problem", colours: int | None = None, hours: int | None = None
) -> Problem:
    if not (lines := [line for line in lines_of(text) if line.words]):
        raise InputError("the file is empty.")
    if is_dimacs(lines):
        return parse_dimacs(lines, name, colours)
    if is_tsplib(lines):
        return parse_tsplib(lines, name)
    return parse_gset(lines, name) if is_gset(lines) else parse_table(text, name, hours)
