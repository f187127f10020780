import csv
import json
from xml.etree import ElementTree

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from hopscape.engine import (
    Cut,
    GroundStates,
    Section,
    save_grid,
    save_samples,
    save_surfaces,
    sweep,
)
from hopscape.engine.diagram.sections import Flat
from hopscape.engine.diagram.simplex import TETRAHEDRON, with_weight
from hopscape.engine.diagram.surfaces import WEIGHTS, Regions, without
from hopscape.engine.diagram.volume import Volume
from hopscape.engine.lattice.patterns import PatternSet

UNIT_VOLUME = 1 / (6 * np.sqrt(2))


def enclosed(corners):
    return np.linalg.det(corners).sum() / 6 / UNIT_VOLUME


def area(mesh):
    a, b, c = np.moveaxis(mesh[..., WEIGHTS] @ TETRAHEDRON, 1, 0)
    return np.linalg.norm(np.cross(b - a, c - a), axis=1).sum() / 2


@given(st.integers(0, 10_000))
def test_any_cut_maps_weights_there_and_back(seed):
    generator = np.random.default_rng(seed)
    alpha = generator.dirichlet(np.full(6, 3))
    section = Section.of(6, generator.permutation(6)[:4].tolist(), alpha)
    flat = Flat(section, Cut.facing(generator.normal(size=3), section.barycentric(alpha)))
    place, off = flat.project(alpha)
    assert off < 1e-9 and flat.inside(place)
    assert flat.alpha_at(place) == pytest.approx(alpha, abs=1e-6)
    outside = flat.alpha_at(place + 5)
    assert outside.min() >= 0 and outside.sum() == pytest.approx(1)


def test_a_weight_moves_and_the_others_keep_their_ratios():
    assert with_weight(np.array([0.5, 0.3, 0.2]), 0, 0.0) == pytest.approx([0, 0.6, 0.4])
    assert with_weight(np.array([1.0, 0, 0]), 0, 0.5) == pytest.approx([0.5, 0.25, 0.25])


def test_surfaces_enclose_the_exact_volumes(classic):
    regions = Regions(Volume.of(theory := GroundStates(classic), Section.of(4)))
    volumes = [enclosed(regions.closed(k)[..., WEIGHTS] @ TETRAHEDRON) for k in range(4)]
    assert volumes == pytest.approx(theory.volumes(), abs=1e-4)
    ends = regions.triple_lines.reshape(-1, 4)
    assert np.linalg.norm(ends - theory.coexistence().alpha, axis=1).min() < 1e-4
    cut = Cut.of_corners([3], 0.3)
    face = np.sqrt(3) / 4
    assert sum(map(area, regions.caps([cut]).values())) == pytest.approx(0.49 * face)
    left = sum(area(without(mesh, [cut])) for mesh in regions.faces.values())
    assert left == pytest.approx((4 - 3 * 0.49) * face)


def test_exports_hold_the_diagram(small_diagram, here):
    save_grid(small_diagram, "grid.npz")
    grid = np.load("grid.npz")
    inside = grid["phase"] >= 0
    assert (grid["phase"][inside] == small_diagram.phase_at(grid["alpha"][inside])).all()
    assert json.loads(str(grid["settings"]))["seed"] == 1

    save_surfaces(small_diagram, "regions.vtp")
    data = {
        array.get("Name"): np.array(array.text.split(), float)
        for array in ElementTree.parse("regions.vtp").iter("DataArray")
    }
    corners = data["position"].reshape(-1, 3)[data["connectivity"].astype(int).reshape(-1, 3)]
    volumes = [enclosed(corners[data["phase"] == k]) for k in range(4)]
    assert volumes == pytest.approx(small_diagram.volumes(), abs=0.004)


def test_names_stay_text_in_a_spreadsheet(classic, here):
    diagram = sweep(PatternSet(classic[:2], ["=1+1", "a,b"]), size=(20, 20), samples=8)
    save_samples(diagram, "samples.csv")
    rows = list(csv.DictReader((here / "samples.csv").read_text().splitlines()))
    assert [row["boundary"] for row in rows] == ["'=1+1", "a,b"] * 4
    assert [float(row["alpha_a,b"]) for row in rows] == diagram.alphas[:, 1].tolist()
