"""Columns kept in the user's cache folder and mapped into memory. Any failure counts as a cache miss.

An entry is one file: a preamble, a JSON header, then the columns. The header and each column carry a checksum.
"""

from __future__ import annotations

import hashlib
import json
import mmap
import os
import struct
import threading
import time
import zlib
from collections.abc import Iterable, Mapping
from contextlib import suppress
from functools import cache, partial
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from platformdirs import user_cache_path

from tui.core.errors import InputError
from tui.data.io.files import Stamp

DEFAULT_LIMIT_MB = 2048
MIN_CACHED_BYTES = 100_000
_MAX_ENTRIES = 1000
_PREAMBLE = struct.Struct("<8sII")  # format, header length, header checksum
_FORMAT = b"gputui\0\1"
_ALIGNMENT = 8
_CHECKED_BYTES = 16 << 20

CachedColumn = NDArray[Any]


class Sources:
    """The files that an entry is made from, as they were before they were read."""

    def __init__(self, recording: Path, files: Iterable[Path], identity: object) -> None:
        began_ns = time.time_ns()
        self._files = [file.absolute() for file in files]  # the working folder may change before a later read
        self._stamps = self._stamps_now()
        present = [stamp for stamp in self._stamps if stamp]
        self.key: str | None = None  # None if they are not to be cached
        if (
            sum(stamp.size for stamp in present) >= MIN_CACHED_BYTES
            and limit_bytes()
            and all(stamp.settled_by(began_ns) for stamp in present)
            and not Path(os.path.realpath(cache_folder())).is_relative_to(os.path.realpath(recording))
        ):
            described = ascii((identity, self._files, self._stamps)).encode()
            self.key = hashlib.sha256(_reader_code() + described).hexdigest()[:32]

    def unchanged(self) -> bool:
        return self._stamps_now() == self._stamps

    def _stamps_now(self) -> list[Stamp | None]:
        stamps: list[Stamp | None] = [None] * len(self._files)
        for place, file in enumerate(self._files):
            with suppress(InputError):  # the reader reports a file that it needs
                stamps[place] = Stamp.of(file)
        return stamps


class Entry:
    def __init__(self, mapped: mmap.mmap, start: int, header: Mapping[str, Any]) -> None:
        self._mapped, self._start = mapped, start
        self._places: dict[str, list[Any]] = header["columns"]
        self.facts: dict[str, Any] = header["facts"]

    def column(self, name: str) -> CachedColumn | None:
        """Read-only, or None if it is damaged."""
        kind, offset, length, checksum = self._places[name]
        column = np.frombuffer(self._mapped, kind, length, self._start + offset)
        content, found = column.view(np.uint8), 0
        for at in range(0, len(content), _CHECKED_BYTES):
            found = zlib.crc32(content[at : at + _CHECKED_BYTES].data, found)
            if len(content) > _CHECKED_BYTES:  # a large column should take memory only where it is used
                begin = self._start + offset + at
                self._mapped.madvise(mmap.MADV_DONTNEED, begin - begin % mmap.PAGESIZE, _CHECKED_BYTES)
        return column if found == checksum else None


def cache_folder() -> Path:
    return user_cache_path("gputui") / "columns"


def limit_bytes() -> int:
    text = os.environ.get("GPUTUI_CACHE_MB", "")
    return (int(text) if text.isdecimal() else DEFAULT_LIMIT_MB) << 20


def load(key: str) -> Entry | None:
    path = cache_folder() / key
    try:
        with path.open("rb") as file:
            if os.fstat(file.fileno()).st_uid != os.geteuid():
                return None
            mapped = mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)
        written_as, length, checksum = _PREAMBLE.unpack_from(mapped)
    except (OSError, ValueError, struct.error):
        return None
    start = _PREAMBLE.size + length
    text = mapped[_PREAMBLE.size : start]
    if written_as != _FORMAT or zlib.crc32(text) != checksum:
        return None
    header = json.loads(text)
    if header["key"] != key or len(mapped) != start + header["bytes"]:
        return None
    with suppress(OSError):
        os.utime(path)  # the least recently used go first
    return Entry(mapped, start, header)


def store(key: str, facts: Mapping[str, Any], columns: Mapping[str, CachedColumn]) -> None:
    if sum(column.nbytes for column in columns.values()) >= limit_bytes():
        return
    # The widest items come first, so that every column is aligned.
    ordered = sorted(columns.items(), key=lambda pair: -pair[1].itemsize)
    whole = {name: np.ascontiguousarray(column) for name, column in ordered}
    places, offset = {}, 0
    for name, column in whole.items():
        places[name] = column.dtype.str, offset, len(column), zlib.crc32(column.data)
        offset += column.nbytes
    header = json.dumps({"key": key, "facts": facts, "columns": places, "bytes": offset}).encode()
    header += b" " * (-len(header) % _ALIGNMENT)
    folder = cache_folder()
    draft = folder / f"{key}.{os.uname().nodename}.{os.getpid()}.{threading.get_ident()}"
    try:
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        _make_room(folder, _PREAMBLE.size + len(header) + offset)
        with open(draft, "xb", opener=partial(os.open, mode=0o600)) as file:
            file.write(_PREAMBLE.pack(_FORMAT, len(header), zlib.crc32(header)) + header)
            file.writelines(column.data for column in whole.values())
        draft.replace(folder / key)
    except OSError:
        pass
    finally:
        with suppress(OSError):
            draft.unlink()


def _make_room(folder: Path, needed: int) -> None:
    """A process that has an entry mapped keeps it when it is removed."""
    entries = []
    for path in folder.iterdir():
        with suppress(OSError):  # another process removed it
            status = path.stat()
            entries.append((status.st_mtime_ns, status.st_size, path))
    for count, (_, size, path) in enumerate(sorted(entries, reverse=True), 1):
        needed += size
        if needed > limit_bytes() or count >= _MAX_ENTRIES:
            path.unlink(missing_ok=True)


@cache
def _reader_code() -> bytes:
    """Part of every key, so that a release that reads a file differently never sees an earlier one's result."""
    data = Path(__file__).parents[1]
    files = [*data.rglob("*.py"), *data.with_name("core").rglob("*.py")]
    return hashlib.sha256(b"".join(path.read_bytes() for path in sorted(files, key=str))).digest()
