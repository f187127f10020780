import contextlib
import math
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from hopscape.engine import InputError, load_problem
from hopscape.engine.network.problem_files import parse_problem


def tsplib(metric, rows, section="NODE_COORD_SECTION", count=3, more=""):
    return (
        f"NAME: t\nTYPE: TSP\nDIMENSION: {count}\nEDGE_WEIGHT_TYPE: "
        f"{metric}\n{more}{section}\n{rows}\nEOF\n"
    )


CLEAN = {
    "tour": tsplib("EUC_2D", "1 0 0\n2 -1.5 2\n3 10 0.25"),
    "graph": "c a graph\np edge 4 3\ne 1 2\ne 2 3\ne 4 2\n",
    "cut": "4 3\n1 2 1\n2 3 -1\n4 2 0.5\n",
    "points": "name,x,y\nŁódź,0,0\nNîmes,-1.5,2\nRío,10,0.25\n",
    "bare points": "0,0\n-1.5,2\n10,0.25\n",
    "school": "teacher,class,hours\nFrançais,1A,2\nArt,1A,1\nArt,2B,3\n",
    "bare school": "Français,1A,2\nArt,1A,1\nArt,2B,3\n",
}
HABITS = {
    "CRLF": lambda text: text.replace("\n", "\r\n"),
    "byte-order mark": lambda text: "\ufeff" + text,
    "semicolons": lambda text: text.replace(",", ";") if "," in text else text.replace(" ", ";"),
    "tabs": lambda text: text.replace("," if "," in text else " ", "\t"),
    "decimal commas": lambda text: text.replace(",", ";").replace(".", ","),
    "trailing blanks": lambda text: text.replace("\n", "  \n"),
    "empty rows": lambda text: "\n" + text.replace("\n", "\n\n,,\n"),
    "title": lambda text: "My problem (second try)\n" + text,
    "upper case": str.upper,
    "lower case": str.lower,
    "Unicode minus": lambda text: text.replace("-", "−"),
}


def essence(problem):
    parts = [
        getattr(problem, name, None)
        for name in ("distances", "edges", "weights", "needed", "cities", "teachers", "classes")
    ]
    return type(problem), repr(parts).lower()


@pytest.mark.parametrize("kind", CLEAN)
@settings(max_examples=40)
@given(
    st.lists(st.sampled_from(list(HABITS)[2:]), max_size=3, unique=True),
    st.booleans(),
    st.booleans(),
)
def test_files_as_people_save_them_read_like_clean_ones(tmp_path_factory, kind, habits, crlf, mark):
    text = CLEAN[kind]
    separators = [habit for habit in habits if habit in ("semicolons", "tabs", "decimal commas")]
    for habit in HABITS:
        if habit in habits and habit not in separators[1:]:
            text = HABITS[habit](text)
    for habit, wanted in (("CRLF", crlf), ("byte-order mark", mark)):
        text = HABITS[habit](text) if wanted else text
    path = tmp_path_factory.getbasetemp() / "zadanie ż.dat"
    path.write_bytes(text.encode())
    assert essence(load_problem(path)) == essence(parse_problem(CLEAN[kind]))


@pytest.mark.parametrize("kind", CLEAN)
@settings(max_examples=120)
@given(st.data())
def test_damaged_files_give_a_problem_or_a_message(kind, data):
    text = CLEAN[kind]
    for _ in range(data.draw(st.integers(1, 3))):
        at, cut = data.draw(st.integers(0, len(text))), data.draw(st.integers(0, 6))
        put = data.draw(
            st.sampled_from(
                ["", "\n", " ", ",", ";", '"', "-", "1e999", "nan", "9" * 30, "²", "\0", "e", "p"]
            )
        )
        text = text[:at] + put + text[at + cut :]
    with contextlib.suppress(InputError):
        problem = parse_problem(text)
        assert math.isfinite(problem.energy(problem.start(1).state))


@pytest.mark.parametrize(
    ("metric", "rows", "distance"),
    [
        ("EUC_2D", "1 0 0\n2 1.5 2", 3),  # 2.5 rounds up
        ("CEIL_2D", "1 0 0\n2 2 0.1", 3),
        ("ATT", "1 0 0\n2 10 0", 4),
        ("ATT", "1 0 0\n2 30 10", 10),
        ("GEO", "1 -0.30 0\n2 0.30 0", 112),  # a degree, since .30 is 30 minutes
        ("GEO", "1 60.00 10\n2 60.00 11", 56),
    ],
)
def test_tsplib_distances(metric, rows, distance):
    assert parse_problem(tsplib(metric, rows + "\n3 5 5")).distances[0, 1] == distance


@pytest.mark.parametrize(
    "form",
    [
        "FULL_MATRIX",
        *(f"{a}_{b}{c}" for a in ("UPPER", "LOWER") for b in ("", "DIAG_") for c in ("ROW", "COL")),
    ],
)
def test_explicit_matrices(form):
    d = np.array([[0, 1, 2, 3], [1, 0, 4, 5], [2, 4, 0, 6], [3, 5, 6, 0]])
    cells = [(j, i) if "COL" in form else (i, j) for i in range(4) for j in range(4)]
    listed = [
        d[i, j]
        for i, j in cells
        if "FULL" in form or ("DIAG" in form if i == j else (i < j) == ("UPPER" in form))
    ]
    rows = " ".join(map(str, listed[:4])) + "\n" + " ".join(map(str, listed[4:]))
    tour = parse_problem(
        tsplib("EXPLICIT", rows, "EDGE_WEIGHT_SECTION", 4, f"EDGE_WEIGHT_FORMAT : {form}\n")
    )
    assert (tour.distances == d).all() and tour.places.shape == (4, 2)


def test_columns_are_found_by_their_headings():
    school = parse_problem("Hours;Room;Class;Teacher\n2;12;7;Art\n1;;7;ART\n")
    assert (school.teachers, school.classes, school.needed.tolist()) == (["Art"], ["7"], [[3]])
    text = "Dimension Academy\n#,Teacher email,Teacher,Class size,Form,Periods/week,Notes\n"
    text += '1,a@b,#N/A,28,7A,2,"two\nlines"\n,,Total,,,2\n'
    school = parse_problem(text)
    assert (school.teachers, school.classes, school.hours) == (["#N/A"], ["7A"], 2)
    assert parse_problem("# x y\n1,5 2,5\n3,5 1,0\n0 0\n").places[0].tolist() == [1.5, 2.5]
    globe = parse_problem("city,lon,lat\nPole,0,90\nGulf,0,0\nSea,90,0\n")
    assert globe.distances[1] == pytest.approx([10_007.5, 0, 10_007.5], abs=0.1)


@pytest.mark.parametrize(
    ("text", "words"),
    [
        (tsplib("MAN_2D", ""), "line 4: the EDGE_WEIGHT_TYPE MAN_2D is not supported"),
        (CLEAN["tour"].replace("TSP", "ATSP"), "line 2: the TYPE ATSP"),
        (CLEAN["tour"].replace("EOF", "FIXED_EDGES_SECTION\n1 2\n-1"), "FIXED_EDGES_SECTION"),
        (tsplib("GEO", "1 0 0\n2 1 1"), "DIMENSION is 3, but 2"),
        (tsplib("GEO", "1 0 0\n2 1 x\n3 1 1"), "line 7: 'x' is not a number"),
        (tsplib("GEO", "", count=10**9), "3 to 5000"),
        ("p cnf 3 2\n1 2 0\n", "'cnf' is not supported"),
        ("p edge 3 3\ne 1 2\ne 2 3\n", "3 edges are promised, but 2"),
        ("p edge 3 1\ne 1 4\n", "line 2: a vertex must be a whole number from 1 to 3"),
        ("3 2\n1 2 1\n", "2 edges are promised"),
        ("teacher,class,hours\nArt,1A,1.5\n", "line 2: hours"),
        ("teacher,class,hours\nArt,,1\n", "line 2: the column class is empty"),
        ("x,y\n1,5,2,5\n3,1\n4,4\n", "line 2: .*decimal commas"),
        ("Art,1,2\nMaths,2,3\nSport,1,4\n", "may be lessons, points or edges"),
        ("4 5\n1 2\n2 3\n3 4\n4 1\n1 3\n", "points or edges"),
        ("1 2 1\n2 3 1\n3 4 1\n4 1 1\n", "points or edges"),
        ("1,5 2,5\n3,5 1,0\n7,5 9,5\n", "points or edges"),
        (
            "Klasse;Lehrer;Stunden\n7A;Kunst;2\n",
            "line 1: the headings Klasse, Lehrer, Stunden fit no problem",
        ),
        ("teacher,class,hours (year),hours (week)\nArt,7A,76,2\n", "could both be the hours"),
        ('x,y\n"1,200",5\n300,7\n9,9\n', "line 2: 1,200 could have"),
        ('teacher,class,hours\nArt,7A,1\nSport,"7A, 7B",2\n', "line 3: .*joint lessons"),
        ("Ann,1A,\nAnn,1B,2\nBob,1A,2\n", "line 1: this row has 2 values"),
        ("A,,\nB,10.5,4\nC,-3,7.5\nD,6,16.25\n", "line 1: this row has 1 value,"),
        ("1.5\n2.5,4\n3,7.5\n6,16.25\n", "line 1: this row has 1 value,"),
        ("x,y\n1,2\n1e308,4\n5,6\n", "line 3: '1e308' is too large"),
        ("\n\n", "empty"),
    ],
)
def test_what_cannot_be_read_is_named(here, text, words):
    Path("a.txt").write_text(text)
    with pytest.raises(InputError, match=f"a.txt: .*{words}"):
        load_problem("a.txt")


def test_subtotals_are_no_lessons():
    rows = "teacher,class,hours\nSum,1A,2\nSum,Total,2\nBob,1A,1\nBob Total,,1\nSum,,3\n"
    assert parse_problem(rows).needed.tolist() == [[2], [1]]
    for last in (",,3", "All teachers,All classes,3", "Total hours,,3"):
        rows = f"teacher,class,hours\nAl,1A,2\nBob,1A,1\n{last}\n"
        assert parse_problem(rows).needed.tolist() == [[2], [1]]
    assert parse_problem("teacher,class,hours\nAl,1A,2\nAllen,1B,2\n").needed.sum() == 4
    noted = "teacher,class,hours,note\nAl,1A,2,5 in total\nSum,1B,3,average\n"
    assert parse_problem(noted).needed.sum() == 5
    stops = "name,x,y\nStation Total,0,0\nB,0,4\nC,3,0\nAverage,1,1.3\n"
    assert parse_problem(stops).cities == ["Station Total", "B", "C"]
