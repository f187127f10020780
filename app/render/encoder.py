"""The one movie writer. It holds a frame at a time, and replaces a file only when it is whole."""

import json
import os
import re
import shutil
import tempfile
from collections.abc import Iterable, Mapping
from fractions import Fraction
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from PIL import Image, PngImagePlugin

from hopscape.engine.arrays import Array
from hopscape.engine.errors import InputError, whole
from hopscape.engine.files import PathLike, ending, replacing, writable

GIF_RATES = (1, 2, 4, 5, 10, 20, 25, 50)  # GIF counts time in hundredths of a second
USUAL_RATE = 25


class _Codec(NamedTuple):
    name: str
    pixels: str
    options: dict[str, str]


_CODECS = {
    ".mp4": _Codec("libx264", "yuv420p", {"crf": "18", "preset": "veryfast"}),
    ".webm": _Codec(
        "libvpx-vp9", "yuv420p", {"crf": "24", "b": "0", "deadline": "realtime", "cpu-used": "6"}
    ),
    ".gif": _Codec("gif", "pal8", {}),
    ".mkv": _Codec("ffv1", "bgr0", {"level": "3"}),
}
MOVIE_ENDINGS = (*_CODECS, ".png")
_BT709, _LIMITED_RANGE = 1, 1


def check_movie(target: PathLike, fps: int) -> str:
    """Refuse a bad name or rate before any work; return the ending."""
    suffix = ending(writable(target), MOVIE_ENDINGS, "a movie")
    if whole("fps", fps, 1, 240) not in GIF_RATES and suffix == ".gif":
        raise InputError(
            f"A GIF can show {', '.join(map(str, GIF_RATES))} frames a second, not {fps}."
        )
    return suffix


def write_png(image: Image.Image, path: Path, origin: Mapping[str, Any]) -> None:
    info = PngImagePlugin.PngInfo()
    info.add_text("Description", json.dumps(origin))
    image.save(path, "PNG", pnginfo=info, compress_level=3)


def write_movie(
    images: Iterable[Image.Image],
    target: PathLike,
    fps: int,
    origin: Mapping[str, Any],
    palette: Array | None = None,
) -> None:
    """Encode pictures of one size, never resampled, in the format that the ending names.

    "name.png" gives name-00000.png and so on. `palette` (256, 3) is for a GIF of RGB pictures.
    """
    suffix = check_movie(target, fps)
    if suffix == ".png":
        return _write_sequence(images, writable(target), origin)
    import av

    comment = json.dumps(origin)
    flags = {"movflags": "faststart"} if suffix == ".mp4" else {}
    try:
        with replacing(target) as scratch:
            with av.open(str(scratch), "w", options=flags) as container:
                container.metadata["comment"] = comment
                _encode(container, _CODECS[suffix], images, fps, palette)
            if suffix == ".gif":
                _add_gif_comment(scratch, comment.encode())
    except av.FFmpegError as error:
        raise InputError(f"Cannot encode {target}: {error.strerror}.") from None


def _encode(
    container: Any, codec: _Codec, images: Iterable[Image.Image], fps: int, palette: Array | None
) -> None:
    stream = container.add_stream(codec.name, fps, dict(codec.options))
    context = stream.codec_context
    context.pix_fmt, context.thread_type = codec.pixels, "AUTO"
    if codec.pixels == "yuv420p":
        context.colorspace = context.color_primaries = context.color_trc = _BT709
        context.color_range = _LIMITED_RANGE
    for number, image in enumerate(images):
        frame = _video_frame(image, codec.pixels, palette)
        if not number:
            context.width, context.height = frame.width, frame.height
        frame.pts, frame.time_base = number, Fraction(1, fps)
        container.mux(stream.encode(frame))
    container.mux(stream.encode())


def _add_gif_comment(path: Path, text: bytes) -> None:
    """Put a comment block after the last frame, since FFmpeg writes none."""
    blocks = (text[start : start + 255] for start in range(0, len(text), 255))
    with path.open("r+b") as file:
        file.seek(-1, os.SEEK_END)  # over the trailer
        file.write(b"!\xfe" + b"".join(bytes([len(one)]) + one for one in blocks) + b"\0;")


def _video_frame(image: Image.Image, pixels: str, palette: Array | None) -> Any:
    from av import VideoFrame

    if pixels == "pal8":
        if image.mode != "P":
            model = None if palette is None else Image.new("P", (1, 1))
            if model and palette is not None:
                model.putpalette(palette.tobytes())
            image = image.quantize(palette=model, dither=Image.Dither.NONE)
        colours = np.frombuffer(bytes(image.getpalette() or ()), np.uint8).reshape(-1, 3)
        table = np.full((256, 4), 255, np.uint8)
        table[: len(colours), 1:] = colours
        planes: Any = np.asarray(image), table
        return VideoFrame.from_ndarray(planes, format="pal8")
    array = np.asarray(image.convert("RGB"))
    if pixels == "bgr0":
        return VideoFrame.from_ndarray(array, format="rgb24")
    if image.height % 2 or image.width % 2:
        array = np.pad(array, [(0, image.height % 2), (0, image.width % 2), (0, 0)], mode="edge")
    frame = VideoFrame.from_ndarray(array, format="rgb24")
    # Area averaging keeps each colour sample to its own 2 × 2 pixels.
    return frame.reformat(format=pixels, dst_colorspace="ITU709", interpolation="AREA")


def _write_sequence(images: Iterable[Image.Image], path: Path, origin: Mapping[str, Any]) -> None:
    numbered = re.compile(re.escape(path.stem) + r"-\d{5,}\.png")
    try:
        with tempfile.TemporaryDirectory(dir=path.parent, prefix=".") as folder:
            for number, image in enumerate(images):
                write_png(image, Path(folder, f"{path.stem}-{number:05}.png"), origin)
            made = {file.name for file in Path(folder).iterdir()}
            # A longer, earlier sequence would otherwise run on from the end of this one.
            if stale := [
                f
                for f in path.parent.iterdir()
                if numbered.fullmatch(f.name) and f.name not in made
            ]:
                raise InputError(
                    f"{min(stale)} belongs to a longer, earlier sequence; remove that sequence "
                    "or choose another name."
                )
            for target in [writable(path.with_name(name)) for name in made]:
                shutil.move(Path(folder, target.name), target)
    except OSError as error:
        raise InputError(f"Cannot write {path}: {error.strerror}.") from None
