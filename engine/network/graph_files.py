"""Reading graphs: DIMACS for colouring, and Gset for max-cut."""

import re

from hopscape.engine.network.graphs import MAX_VERTICES, Colouring, MaxCut
from hopscape.engine.network.lines import Line, is_number


def is_dimacs(lines: list[Line]) -> bool:
    return any(
        re.match(r"(?i)\W*p[\s,;]+[a-z]+[\s,;]+\d+[\s,;]+\d+\W*$", line.text)
        for line in lines[:2000]
    )


def parse_dimacs(lines: list[Line], name: str, colours: int | None) -> Colouring:
    first = next(k for k, line in enumerate(lines) if is_dimacs([line]))
    head = lines[first]
    if len(head.words) != 4:
        raise head.complaint("this should be 'p edge', then the numbers of vertices and of edges.")
    _, kind, size, promised = head.words
    if kind.lower() not in ("edge", "edges", "col"):
        raise head.complaint(
            f"the DIMACS problem type '{kind}' is not supported; Hopscape reads 'edge' and 'col'."
        )
    vertices, edges = head.whole(size, "the number of vertices", 1, MAX_VERTICES), []
    for line in lines:
        mark, *words = line.words
        if mark.lower() == "e" and len(words) == 2:
            edges.append([line.whole(word, "a vertex", 1, vertices) - 1 for word in words])
        elif line.number > head.number and mark.lower()[0] != "c":
            raise line.complaint(
                "an edge is 'e' and two vertices; weights and other kinds of line are not "
                "supported."
            )
    # Some files list each edge both ways and count it once, or the reverse.
    if head.value(promised) not in (len(edges), 2 * len(edges), len(edges) / 2):
        raise head.complaint(f"{promised} edges are promised, but {len(edges)} are listed.")
    return Colouring(vertices, edges, colours, name)


def is_gset(lines: list[Line]) -> bool:
    """Whether the numbers start with a line of two, and go on in threes, under no x and y."""
    rows = [line.words for line in lines[:100] if all(map(is_number, line.words))]
    if len(rows) < 2 or {"x", "y"} <= {word.lower() for word in lines[0].words}:
        return False
    return (len(rows[0]), len(rows[1])) == (2, 3) and all(map(str.isdecimal, rows[0] + rows[1][:2]))


def parse_gset(lines: list[Line], name: str) -> MaxCut:
    first = next(k for k, line in enumerate(lines) if all(map(is_number, line.words)))
    head, *rows = lines[first:]
    vertices = head.whole(head.words[0], "the number of vertices", 1, MAX_VERTICES)
    edges = []
    weights = []
    for line in rows:
        if len(words := line.words) != 3:
            raise line.complaint(
                f"an edge is two vertices and a weight, but this line has {len(words)} values."
            )
        edges.append([line.whole(word, "a vertex", 1, vertices) - 1 for word in words[:2]])
        weights.append(line.value(words[2]))
    if len(edges) != head.value(head.words[1]):
        raise head.complaint(f"{head.words[1]} edges are promised, but {len(edges)} are listed.")
    return MaxCut(vertices, edges, weights, name)
