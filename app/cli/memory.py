"""`hopscape recall`."""

from typing import Annotated

import typer

from hopscape.app.cli.options import Figure, Fps, Json, Seed, given, option
from hopscape.app.cli.output import check_outputs, print_json, print_table, progress_bar
from hopscape.app.typed import names, pair
from hopscape.engine.errors import InputError, counted


def recall(
    sources: Annotated[
        list[str] | None,
        typer.Argument(
            metavar="[SET|PICTURE]...",
            help="What to store: pattern files, pictures, or alphabet (the default).",
        ),
    ] = None,
    store: Annotated[str | None, option("Store only these of them.", "A,B,C")] = None,
    cue: Annotated[
        str | None,
        option("The pattern to damage, or a file to start from [default: the first].", "NAME"),
    ] = None,
    noise: Annotated[
        float | None,
        option("The part of its units to flip [default: 0.15, or 0 with a mask or file].", "X"),
    ] = None,
    mask: Annotated[
        str, option("Replace its top, bottom, left or right half by noise.", "HALF")
    ] = "none",
    size: Annotated[
        str | None, option("Reduce pictures to this [default: 64 a side].", "ROWSxCOLS")
    ] = None,
    rule: Annotated[str | None, option("projection (the default) or hebb.", "NAME")] = None,
    wiring: Annotated[
        str | None, option("full (the default), local or small-world.", "NAME")
    ] = None,
    radius: Annotated[int | None, option("The reach of local links [default: 4].", "R")] = None,
    rewiring: Annotated[
        float | None, option("The part of them that a small world moves [default: 0.3].", "P")
    ] = None,
    dynamics: Annotated[
        str | None, option("asynchronous (the default), synchronous or hybrid.", "NAME")
    ] = None,
    blocks: Annotated[
        int | None, option("The blocks of the hybrid dynamics [default: 4].", "N")
    ] = None,
    temperature: Annotated[float | None, option("The temperature [default: 0].", "T")] = None,
    sweeps: Annotated[
        int | None, option("The most sweeps [default: 1000, or 20 above T = 0].", "N")
    ] = None,
    seed: Seed = None,
    figure: Figure = None,
    movie: Annotated[
        str | None, option("Film it as .mp4, .webm, .gif, .mkv or numbered .png.", "FILE")
    ] = None,
    fps: Fps = 25,
    as_json: Json = False,
) -> None:
    """Store patterns, damage one, and let the network recall it."""
    from pathlib import Path

    from hopscape.app import render
    from hopscape.app.render.findings import plain
    from hopscape.engine import Memory, damage, load_memories, recalling
    from hopscape.engine.network.memory import find_name

    patterns, titles = load_memories(sources or "alphabet", size and pair("--size", size))  # type: ignore[arg-type]
    kept = (
        list(dict.fromkeys(find_name(name, titles) for name in names("", store)))
        if store
        else list(range(len(titles)))
    )
    wired = given(rule=rule, wiring=wiring, radius=radius, rewiring=rewiring, seed=seed)
    memory = Memory(patterns[kept], [titles[k] for k in kept], **wired)
    if from_file := bool(cue and cue not in titles and Path(cue).is_file()):
        whole = load_memories(str(cue), memory.shape)[0][0]
        if whole.shape != memory.shape:
            raise InputError(
                "{} is {} × {}, but the stored patterns are {} × {}.".format(
                    cue, *whole.shape, *memory.shape
                )
            )
    else:
        whole = patterns[find_name(cue, titles) if cue else kept[0]]
    check_outputs(fps, figure=figure, movie=movie)
    noise = 0.15 * (mask == "none" and not from_file) if noise is None else noise
    options = given(dynamics=dynamics, blocks=blocks, temperature=temperature, seed=seed)
    start = damage(whole, noise, mask, **given(seed=seed))
    states = list(recalling(memory, start, sweeps, 16 if figure or movie else 1, **options))
    origin = plain(
        {"stored": memory.names, "cue": cue, "noise": noise, "mask": mask} | wired | options
    )
    if figure:
        render.save_recall(states, figure, **origin)
    if movie:
        with progress_bar("Filming") as update:
            render.save_recall_movie(states, movie, fps, update, **origin)
    first, end = states[0], states[-1]
    if as_json:
        results = {
            name: getattr(end, name)
            for name in ("outcome", "sweeps", "energy", "overlaps", "distances", "state")
        }
        return print_json(
            plain(
                results
                | {"nearest": memory.names[end.nearest], "names": memory.names, "settings": origin}
            )
        )
    print(
        f"{counted(len(kept), 'pattern')} in {memory.size} units; {memory.rule} rule, "
        f"{memory.wiring} wiring"
    )
    print(
        f"energy {first.energy:.6g} at the cue, {end.energy:.6g} after "
        f"{counted(int(end.sweeps), 'sweep')}"
    )
    rows = [
        [
            memory.names[k],
            f"{first.overlaps[k]:z.3f}",
            f"{end.overlaps[k]:z.3f}",
            str(end.distances[k]),
        ]
        for k in (-abs(end.overlaps)).argsort(kind="stable")[:5]
    ]
    print_table(["nearest", "cue's overlap", "final overlap", "Hamming distance"], rows)
    print(end.verdict)
