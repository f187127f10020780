"""SQLite files that say what they are, have one writer, and survive being killed.

They use a rollback journal rather than a write-ahead log, so that the one file is always whole: it
can be copied after a crash, read from a read-only folder, and kept on a cluster's network disk.
"""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager, nullcontext, suppress
from dataclasses import dataclass
from pathlib import Path

from filelock import FileLock, Timeout

from hopscape.engine.errors import InputError
from hopscape.engine.files import PathLike, writable


@dataclass(frozen=True)
class Format:
    """A kind of file: its name in messages, its four-byte mark, its version and its tables."""

    name: str
    mark: bytes
    version: int
    tables: tuple[str, ...]

    @property
    def application_id(self) -> int:
        return int.from_bytes(self.mark)

    @contextmanager
    def reader(self, source: PathLike) -> Iterator[sqlite3.Connection]:
        """Open an existing file. What the block reads comes from one moment."""
        path = Path(source).expanduser()
        if not path.is_file():
            raise InputError(f"{path}: there is no such file.")
        with self._connected(path, "rw") as connection:
            connection.execute("BEGIN")
            self._check(connection, path)
            with self.decoding(path):
                yield connection

    @contextmanager
    def decoding(self, path: PathLike) -> Iterator[None]:
        """Report rows that make no sense as damage to the file."""
        try:
            yield
        except (ValueError, TypeError, LookupError, AttributeError) as error:
            raise InputError(f"{path}: this {self.name} is damaged ({error}).") from None

    @contextmanager
    def writer(self, target: PathLike, lock: bool = True) -> Iterator[sqlite3.Connection]:
        """Open or create a file as its only writer. Use `with connection:` for each change."""
        path = writable(target)
        with (
            self.locked(path) if lock else nullcontext(),
            self._connected(path, "rwc") as connection,
        ):
            if not connection.execute("PRAGMA page_count").fetchone()[0]:
                connection.executescript(
                    f"BEGIN; PRAGMA application_id = {self.application_id};"
                    f"PRAGMA user_version = {self.version}; {';'.join(self.tables)}; COMMIT"
                )
            self._check(connection, path)
            yield connection

    @contextmanager
    def locked(self, path: Path) -> Iterator[None]:
        """Hold the right to write or replace `path`. The system frees it if the process dies."""
        real = path.resolve()
        lock = FileLock(real.with_name(f".{real.name}.lock"), timeout=0, thread_local=False)
        try:
            lock.acquire()
        except Timeout:
            raise InputError(f"{path} is being written by another run of Hopscape.") from None
        except OSError as error:
            raise InputError(f"Cannot write {path}: {error.strerror}.") from None
        try:
            yield
        finally:
            with suppress(OSError):  # filelock notices if the file that it locked has gone
                Path(lock.lock_file).unlink()
            lock.release()

    @contextmanager
    def _connected(self, path: Path, mode: str) -> Iterator[sqlite3.Connection]:
        address = f"{path.resolve().as_uri()}?mode={mode}"
        try:
            with closing(
                sqlite3.connect(address, uri=True, timeout=30, check_same_thread=False)
            ) as connection:
                yield connection
        except sqlite3.DatabaseError as error:
            raise self.complaint(path, error) from None

    def complaint(self, path: PathLike, error: sqlite3.DatabaseError) -> InputError:
        """Put one of SQLite's errors into the user's terms."""
        code = getattr(error, "sqlite_errorcode", 0) & 0xFF
        if code == sqlite3.SQLITE_NOTADB:
            return InputError(f"{path}: this is not a Hopscape {self.name}.")
        if code in (sqlite3.SQLITE_FULL, sqlite3.SQLITE_IOERR):
            return InputError(
                f"Cannot write {path}: the disk is full or failing ({error}); "
                "what was written before is kept."
            )
        if code in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_ERROR):
            return InputError(f"{path}: this {self.name} is damaged or cut short ({error}).")
        return InputError(f"{path}: {error}.")

    def _check(self, connection: sqlite3.Connection, path: Path) -> None:
        if connection.execute("PRAGMA application_id").fetchone()[0] != self.application_id:
            raise InputError(f"{path}: this is not a Hopscape {self.name}.")
        if path.stat().st_size % connection.execute("PRAGMA page_size").fetchone()[0]:
            raise InputError(f"{path}: this {self.name} is damaged or cut short.")
        version = connection.execute("PRAGMA user_version").fetchone()[0]
        if version > self.version:
            raise InputError(
                f"{path}: a newer Hopscape wrote this {self.name} (format {version}; "
                f"this one reads up to {self.version}). Please upgrade."
            )
