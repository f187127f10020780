"""A diagram's numbers for other programs: a report, CSV, a NumPy grid and VTK surfaces."""

import json
from collections.abc import Iterable
from typing import Any

import numpy as np

from hopscape.engine.csv_files import write_csv
from hopscape.engine.diagram.diagram import Diagram
from hopscape.engine.diagram.mean_field import MeanField
from hopscape.engine.diagram.phases import DOUBTS, RECALLED, PhaseMap, Point
from hopscape.engine.diagram.sections import Section
from hopscape.engine.diagram.simplex import TETRAHEDRON
from hopscape.engine.diagram.surfaces import WEIGHTS, Regions
from hopscape.engine.diagram.theory import GroundStates
from hopscape.engine.diagram.volume import Volume
from hopscape.engine.errors import InputError
from hopscape.engine.files import PathLike, ending, replacing
from hopscape.engine.lattice.patterns import cell_rows

_GRID_SIDES = {2: 1000, 3: 200, 4: 64}


def origin(source: PhaseMap) -> dict[str, Any]:
    """Return what made a diagram, in plain JSON values."""
    if isinstance(source, Diagram):
        how = {"samples": len(source.samples), "label": source.label, "fill": source.fill}
        return source.settings.as_dict() | how
    assert isinstance(source, GroundStates | MeanField)
    model = {"patterns": source.patterns.drawings(), "radius": source.radius, "field": source.field}
    if isinstance(source, MeanField):
        return {
            "theory": "mean field",
            "beta": source.beta if source.beta < np.inf else "inf",
        } | model
    return {"theory": "T = 0"} | model


def report(source: PhaseMap, point: Point | None = None) -> dict[str, Any]:
    """Return a diagram's results in plain JSON values, with null for what is not known."""
    point = point or source.coexistence()

    def plain(values: Any) -> Any:
        return None if values is None or np.isnan(values).any() else values.tolist()

    return {
        "names": list(source.patterns.names),
        "volumes": plain(source.volumes()),
        "volume_errors": plain(source.volume_errors()),
        "not_recalled": source.doubtful_volumes(),
        "coexistence": plain(point.alpha),
        "coexistence_error": plain(point.error),
        "coexistence_interval": plain(point.interval),
        "coexistence_kind": point.kind,
        "coexistence_note": point.note,
    }


def save_samples(diagrams: Diagram | Iterable[Diagram], target: PathLike) -> None:
    """Write a CSV row for each sample of a diagram or a series."""
    series = [diagrams] if isinstance(diagrams, Diagram) else list(diagrams)
    names = series[0].patterns.names
    header = ["sample", "beta", "rows", "cols", "seed", "boundary", "steps", "winner", "outcome"]
    header += [f"{what}_{name}" for what in ("alpha", "share", "distance") for name in names]
    rows = (
        [
            *(one.number, diagram.settings.beta, *diagram.settings.size),
            *(one.seed, one.boundary, one.steps, names[label], one.outcome),
            *np.r_[one.alpha, one.shares, one.distances].tolist(),
            "/".join(cell_rows(one.cell)),
        ]
        for diagram in series
        if diagram.fillable
        for one, label in zip(diagram.samples, diagram.labels, strict=True)
    )
    write_csv(target, [*header, "cell"], rows, {"diagrams": [origin(one) for one in series]})


def save_grid(source: PhaseMap, target: PathLike, section: Section | None = None) -> None:
    """Write the filled diagram on a regular grid as `.npz`; docs/files.md lists its arrays."""
    ending(target, (".npz",), "a grid")
    section = section or Section.of(len(source.patterns))
    side = _GRID_SIDES[len(section.chosen)]
    index = np.moveaxis(np.indices([side + 1] * (len(section.chosen) - 1)), 0, -1)
    inside = index.sum(axis=-1) <= side
    alphas = np.c_[index[inside], side - index[inside].sum(axis=1)] / side @ section.corners
    outcome_names = [RECALLED, *DOUBTS]

    def spread(values: Any, outside: float, dtype: Any) -> Any:
        grid = np.full(inside.shape + np.shape(values)[1:], outside, dtype)
        grid[inside] = values
        return grid

    with replacing(target) as scratch, scratch.open("wb") as stream:
        np.savez_compressed(
            stream,
            alpha=spread(alphas, np.nan, float),
            phase=spread(source.phase_at(alphas), -1, np.int8),
            scores=spread(source.scores_at(alphas), np.nan, np.float32),
            outcome=spread([*map(outcome_names.index, source.outcome_at(alphas))], -1, np.int8),
            outcome_names=outcome_names,
            names=source.patterns.names,
            settings=json.dumps(origin(source)),
        )


def save_surfaces(source: PhaseMap, target: PathLike, section: Section | None = None) -> None:
    """Write each region's closed surface as VTK PolyData (`.vtp`), which ParaView opens."""
    ending(target, (".vtp",), "a surface file")
    if len(source.patterns) < 4:
        raise InputError("Surfaces need at least four patterns; with fewer the diagram is flat.")
    section = section or Section.of(len(source.patterns))
    regions = Regions(Volume.of(source, section))
    meshes = [regions.closed(pattern)[..., WEIGHTS] for pattern in regions.present]
    weights, corners = np.unique(
        np.concatenate(meshes).reshape(-1, 4).round(7), axis=0, return_inverse=True
    )
    phases = np.repeat(regions.present, [len(mesh) for mesh in meshes])
    settings = np.frombuffer(json.dumps(origin(source)).encode() + b"\0", np.uint8)

    def data(name: str, kind: str, values: Any, tuples: int | None = None) -> str:
        numbers = " ".join(f"{value:.9g}" for value in values.ravel().tolist())
        return (
            f'<DataArray Name="{name}" type="{kind}" NumberOfTuples="{tuples or len(values)}" '
            f'NumberOfComponents="{values[0].size}" format="ascii">{numbers}</DataArray>'
        )

    with replacing(target) as scratch:
        scratch.write_text(
            f"""<?xml version="1.0"?>
<VTKFile type="PolyData" version="1.0"><PolyData>
<FieldData>{data("settings", "String", settings, 1)}</FieldData>
<Piece NumberOfPoints="{len(weights)}" NumberOfPolys="{len(phases)}">
<Points>{data("position", "Float32", weights @ TETRAHEDRON)}</Points>
<PointData>{data("alpha", "Float32", weights @ section.corners)}</PointData>
<CellData Scalars="phase">{data("phase", "Int32", phases)}</CellData>
<Polys>{data("connectivity", "Int32", corners.ravel())}
{data("offsets", "Int32", 3 * np.arange(1, len(phases) + 1))}</Polys>
</Piece></PolyData></VTKFile>
""",
            encoding="ascii",
        )
