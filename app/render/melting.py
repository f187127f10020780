"""Pictures of an exact sampler's undecided sites melting away."""

from collections.abc import Iterable, Iterator

from PIL import Image

from hopscape.app.render.composer import captioned, usual_scale
from hopscape.app.render.encoder import USUAL_RATE, write_movie
from hopscape.app.render.findings import plain
from hopscape.app.render.lattice import spin_pixels
from hopscape.engine.files import PathLike
from hopscape.engine.lattice.exact import Bounds, ExactSampler


def bounds_text(bounds: Bounds) -> str:
    return (
        f"From {bounds.length} sweeps back, {bounds.left} to go: "
        f"{100 * bounds.undecided:.3g} % undecided (orange)"
    )


def save_melting(
    sampler: ExactSampler,
    target: PathLike,
    fps: int = USUAL_RATE,
    views: Iterable[Bounds] | None = None,
) -> None:
    """Film every attempt of the sampler. `views` supplies them if the caller is running it."""
    scale = usual_scale(sampler.grid.size)

    def images() -> Iterator[Image.Image]:
        for bounds in views or sampler.melt(USUAL_RATE):
            pixels = spin_pixels(bounds.spins).repeat(scale, axis=0).repeat(scale, axis=1)
            yield captioned(Image.fromarray(pixels), bounds_text(bounds))

    grid = {"size": sampler.grid.size, "boundary": sampler.grid.boundary}
    origin = {"model": sampler.model, "beta": sampler.beta, "seed": sampler.seed} | grid
    write_movie(images(), target, fps, plain(origin))
