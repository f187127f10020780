import contextlib

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from PIL import Image, ImageColor

from hopscape.engine import InputError, PatternSet, load_patterns, random_patterns, save_patterns
from hopscape.engine.lattice.pattern_text import format_patterns, parse_patterns

CELLS = [[[1, -1, -1], [1, 1, -1]], [[-1, 1, -1], [-1, -1, 1]]]


@pytest.mark.parametrize(
    ("text", "names"),
    [
        ("A\n#..\n##.\n\nB\n.#.\n..#\n", "A B"),
        ("\ufeffA\r\n#..  \r\n##.\r\nB\r\n.#.\r\n..#", "A B"),
        ("My two patterns\n\n#..\n##.\n\n\n.#.\n..#\n", "P1 P2"),
        ("Title\nÉ\n\n#..\n\n##.\n\nB:\n\n.#.\n\n..#\n", "É B"),
        ("# made by hand\n1 0 0\n1 1 0\n\n0 1 0\n0 0 1\n", "P1 P2"),
        ("1\n1 0 0\n1 1 0\n2\n0 1 0\n0 0 1\n", "1 2"),
        ('name: 1,,\n1,0,0\n1,1,0\n"name: b;",,\n0,1,0\n0,0,1\n', "1 b;"),
        ("a\n1,0,0\t\n1,1,0\n\ufeffe\u0301\n0,1,0\t\n0,0,1\t\n", "a é"),
        ("#..\n##.\n---\n.#.\n..#\n", "P1 P2"),
        ("```text\nabc\n===\nXOO\nXXO\n\nd\n***\nOXO\nOOX\n```\n", "abc d"),
        ("[[[ 1 -1 -1]\n  [ 1  1 -1]]\n\n [[-1  1 -1]\n  [-1 -1  1]]]\n", "P1 P2"),
        ("TRUE,FALSE,FALSE\nTRUE,TRUE,FALSE\n\nFALSE,TRUE,FALSE\nFALSE,FALSE,TRUE\n", "P1 P2"),
        ("A,,\n1,-1,-1\n1,1,-1\n,,\nB,,\n-1,1,-1\n-1,-1,1\n,,\n", "A B"),
        ('sep=;\n"1,0";"−1,0";"−1,0"\n1;+1;−1\n;;\n-1;1;-1\n-1;-1;1\n', "P1 P2"),
        ("\t1\t0\t0\n\t1\t1\t0\n\t\t\t\n\t0\t1\t0\n\t0\t0\t1\n", "P1 P2"),
        ("1.0e+00 -1.0e+00 -1.0e+00\n1.0 1.0 -1.0\n\n-1. 1. -1.\n-1 -1 1\n", "P1 P2"),
    ],
)
def test_text_as_people_save_it(tmp_path, text, names):
    (path := tmp_path / "wzór.CSV").write_bytes(text.encode())
    patterns = load_patterns(path)
    assert np.asarray(patterns).tolist() == CELLS
    assert patterns.names == tuple(names.split())


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("", "no pattern"),
        ("#..\n##\n#..\n", "line 2 has 2 cells"),
        ("#o.\n##.\n#..\n", "line 1 has 'o'"),
        ("1,0,2\n1,1,0\n", "line 1 has '2'"),
        ("1,,0\n1,1,0\n", "line 1 has an empty cell"),
        ("1,0,-1\n1,1,0\n", "line 1 has 0, and line 1 has -1.*only ±1 or only 0 and 1"),
        ("1,0,1\n0,1,0\n#N/A,#N/A,#N/A\n1,1,0\n0,0,1\n", "line 3 has '#N/A'"),
        ("NaN,NaN,NaN\n1,1,0\n0,0,1\n", "line 1 has 'NaN'"),
        ("#..\n##.\n\n.#.\n..#\n...\n", "line 4 has 3 rows"),
        ("#..\n\n##.\n\n.#.\n", "may or may not"),
        ("A\n#..\n##.\nB\n", "line 4.*no rows"),
        ("A\n#..\nA\n##.\n", "Two patterns are called"),
        (".#\n###\n.#.\n", "line 1 has 2 cells"),
        (".#.  # top row\n###\n.#.\n", "line 1 has"),
        ("1\n111\n101\n\n10\n111\n110\n", "line 1 has 1 cells.*name: 1"),
        ("1,1,\n,1,1\n1,1,\n", "line 2 starts in another column"),
        ("#  \n # \n  #\n", "line 2 starts in another column"),
        ("1 0 1   1 1 1\n0 1 0   0 1 0\n", "side by side"),
        (".#.\n###\n# lower half\n.#.\n#..\n", "comment at line 3"),
        (",0,1,2\n0,1,0,1\n1,1,1,0\n", "column numbers"),
        ("#" * 33, "1 to 32"),
    ],
)
def test_bad_text_is_refused_by_line(tmp_path, text, words):
    (path := tmp_path / "bad.txt").write_text(text)
    with pytest.raises(InputError, match=f"bad.txt.*{words}"):
        load_patterns(path)


@given(
    arrays(bool, st.tuples(st.just(2), st.integers(1, 4), st.integers(1, 4))),
    st.lists(st.text(' #.01xX-+,;:é=P"', max_size=4), min_size=2, max_size=2),
)
def test_text_round_trip(cells, names):
    try:
        patterns = PatternSet(cells, names)
    except InputError:
        patterns = PatternSet(cells)
    assert parse_patterns(format_patterns(patterns)) == patterns


@given(st.text('#.01-,; \t\n"A', max_size=40))
def test_any_text_is_read_or_refused(text):
    with contextlib.suppress(InputError):
        assert set(np.unique(parse_patterns(text))) <= {-1, 1}


@pytest.mark.parametrize("ending", [".txt", ".csv", ".npy", ".png", ".pbm"])
def test_every_form_round_trips(tmp_path, ending):
    patterns = PatternSet(np.kron(CELLS, np.ones((2, 2))), ["=A1", "żółw, 2"])
    loaded = load_patterns(save_patterns(patterns, tmp_path / f"set{ending}"))
    assert np.array_equal(loaded, patterns)
    assert ending in (".npy", ".pbm") or loaded.names == patterns.names


@pytest.mark.parametrize("mode", ["L", "P", "RGB", "1", "I;16", "transparent"])
@pytest.mark.parametrize("scale", [1, 20])
def test_pictures(tmp_path, mode, scale):
    dark = np.kron(CELLS[0], np.ones((scale, scale))) > 0
    if mode == "transparent":
        image = Image.fromarray((dark[..., None] * [0, 0, 0, 255]).astype(np.uint8))
    elif mode == "I;16":
        image = Image.fromarray(np.where(dark, 300, 60000).astype(np.uint16))
    else:
        image = Image.fromarray(~dark).convert(mode)
    image.save(tmp_path / "one.png")
    assert np.asarray(load_patterns(tmp_path / "one.png")).tolist() == CELLS[:1]


def test_doubtful_pictures_are_refused(tmp_path):
    small = Image.fromarray(np.array(CELLS[0]) < 0).convert("L")
    small.resize((6, 4), Image.Resampling.NEAREST).save(tmp_path / "twice.png")
    small.resize((60, 40), Image.Resampling.BILINEAR).save(tmp_path / "blurred.png")
    (tmp_path / "text.png").write_text("no picture")
    for name, words in (
        ("twice", "enlarged 2 times"),
        ("blurred", "neither"),
        ("text", "not a pic"),
    ):
        with pytest.raises(InputError, match=words):
            load_patterns(tmp_path / f"{name}.png")


@pytest.mark.parametrize("aim", [0, 0.3, 0.7])
def test_random_sets_have_the_chosen_correlation(aim):
    found = random_patterns(4, (12, 12), aim, seed=1).correlations()[np.triu_indices(4, 1)]
    assert found == pytest.approx(aim, abs=0.1)


def test_a_transparent_colour_is_white_in_16_bits(tmp_path):
    tones = np.where(np.kron(CELLS[0], np.ones((20, 20))) > 0, 9000, 0).astype(np.uint16)
    Image.fromarray(tones).save(tmp_path / "a.png", transparency=0)
    assert load_patterns(tmp_path / "a.png")[0].tolist() == CELLS[0]


@pytest.mark.parametrize("axis", [0, 1])
@pytest.mark.parametrize(
    ("ink", "bar"), [("red", "gray"), ("black", "lightgray"), ("black", "red"), ("navy", "black")]
)
def test_bars_of_any_third_colour_part_patterns(tmp_path, axis, ink, bar):
    codes = np.insert(np.concatenate(CELLS, axis), 2 + axis, 0, axis).repeat(20, 0).repeat(20, 1)
    colours = np.array([ImageColor.getrgb(name) for name in (bar, ink, "white")], np.uint8)
    Image.fromarray(colours[codes]).save(tmp_path / "a.png")
    assert np.asarray(load_patterns(tmp_path / "a.png")).tolist() == CELLS
