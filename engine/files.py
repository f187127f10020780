"""Reading and replacing files, with errors that name the file."""

import os
import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from importlib.resources import files
from pathlib import Path

from hopscape.engine.errors import InputError

PathLike = str | os.PathLike[str]
_inputs: ContextVar[set[Path] | None] = ContextVar("inputs", default=None)


def bundled(folder: str) -> dict[str, Path]:
    """Return the files in a folder of `hopscape.resources`, by name without the ending."""
    paths = Path(str(files("hopscape.resources") / folder)).iterdir()
    return {path.stem: path for path in sorted(paths)}


def locate(source: PathLike, folder: str, what: str) -> Path:
    """Return the bundled file of that name, or else the existing path that `source` is."""
    known = bundled(folder)
    if isinstance(source, str) and source.casefold() in known:
        return known[source.casefold()]
    path = Path(source).expanduser()
    if not source or not path.exists():
        raise InputError(f"'{source}' is neither a file nor a bundled {what} ({', '.join(known)}).")
    return path


@contextmanager
def sparing_inputs() -> Iterator[None]:
    """Within the block, no file that has been read can be written."""
    token = _inputs.set(set())
    try:
        yield
    finally:
        _inputs.reset(token)


@contextmanager
def reading(path: Path, limit: int | None = None) -> Iterator[None]:
    """Refuse a file of over `limit` bytes, and put its name before any complaint about it."""
    if (inputs := _inputs.get()) is not None:
        inputs.add(path)
    try:
        if limit is not None and path.stat().st_size > limit:
            raise InputError(f"the file is larger than {limit >> 20} MB, the limit for its kind.")
        yield
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise InputError(
            f"{path}: line {line} is not UTF-8 text; save the file with that encoding (in a "
            "spreadsheet, as CSV UTF-8)."
        ) from None
    except OSError as error:
        raise InputError(f"{path}: {error.strerror or error}.") from None
    except InputError as error:
        raise InputError(f"{path}: {error}") from None


def read_text(path: Path) -> str:
    """Return a text file, for use inside `reading`."""
    if path.suffix.lower() in (".xlsx", ".xls", ".ods"):
        raise InputError("spreadsheets are read as CSV; save the sheet in that form.")
    if path.suffix.lower() in (".gz", ".zip", ".bz2", ".xz"):
        raise InputError("this file is compressed; unpack it first.")
    return path.read_text(encoding="utf-8-sig")


def writable(target: PathLike) -> Path:
    """Return `target` as a path, refusing it if it cannot be written."""
    path = Path(target).expanduser()
    if path.exists() and any(one.exists() and one.samefile(path) for one in _inputs.get() or ()):
        raise InputError(f"Cannot write {path}: it is the file being read.")
    if path.is_dir():
        raise InputError(f"Cannot write {path}: it is a folder.")
    if not path.parent.is_dir():
        raise InputError(f"Cannot write {path}: the folder {path.parent} does not exist.")
    if not os.access(path if path.exists() else path.parent, os.W_OK):
        raise InputError(f"Cannot write {path}: permission denied.")
    return path


def ending(target: PathLike, known: tuple[str, ...], what: str) -> str:
    """Return the file's ending in lower case, which must be one of `known`."""
    suffix = Path(target).suffix.lower()
    if suffix not in known:
        raise InputError(f"Cannot write {target}: {what} must end in {', '.join(known)}.")
    return suffix


@contextmanager
def replacing(target: PathLike) -> Iterator[Path]:
    """Yield a scratch path that takes the place of `target` only if the block succeeds."""
    path = writable(target).resolve()
    scratch = path.with_name(f".{path.stem[:40]}-{secrets.token_hex(4)}{path.suffix}")
    try:
        yield scratch
        scratch.replace(path)
    except OSError as error:
        raise InputError(f"Cannot write {target}: {error.strerror or error}.") from None
    finally:
        scratch.unlink(missing_ok=True)
