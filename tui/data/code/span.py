"""Ranges of bytes in a file, read when needed and checked against their bounds."""

from __future__ import annotations

import os
import struct
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from tui.core.errors import InputError

MAX_READ_BYTES = 1 << 30
_SEARCH_BYTES = 4 << 20


class Damaged(InputError):
    """The message follows the file's name."""


@dataclass(frozen=True, eq=False)
class _FileBytes:
    path: Path
    size: int
    modified_ns: int

    def __call__(self, offset: int, size: int) -> bytes:
        try:
            with self.path.open("rb", buffering=0) as file:
                data = os.pread(file.fileno(), size, offset)
                now = os.fstat(file.fileno())
        except OSError as error:
            raise Damaged(f"cannot be read ({error.strerror})") from error
        if (now.st_size, now.st_mtime_ns, len(data)) != (self.size, self.modified_ns, size):
            raise Damaged("has changed since it was opened; open it again")
        return data


@dataclass(frozen=True)
class Span:
    """Holds no data and no open file. A memory map would kill the process when a rebuild shortens the file."""

    fetch: Callable[[int, int], bytes]  # takes an offset and a size; a dataclass, so that it can be cached
    start: int
    size: int

    @classmethod
    def of_file(cls, path: Path) -> Span:
        try:
            first = path.stat()
        except OSError as error:
            raise Damaged(f"cannot be read ({error.strerror})") from error
        return cls(_FileBytes(path, first.st_size, first.st_mtime_ns), 0, first.st_size)

    def part(self, offset: int, size: int | None = None) -> Span:
        size = self.size - offset if size is None else size
        if offset < 0 or size < 0 or offset + size > self.size:
            raise Damaged("is cut short or damaged; copy or build it again")
        return replace(self, start=self.start + offset, size=size)

    def read(self) -> bytes:
        if self.size > MAX_READ_BYTES:
            raise Damaged(f"has a part larger than {MAX_READ_BYTES >> 20:,} MB, which is the limit")
        return self.fetch(self.start, self.size)

    def head(self, size: int) -> bytes:
        return self.fetch(self.start, min(size, self.size))

    def unpack(self, layout: str, offset: int = 0) -> tuple[Any, ...]:
        return struct.unpack(layout, self.part(offset, struct.calcsize(layout)).read())

    def find_all(self, needle: bytes) -> Iterator[int]:
        for offset in range(0, self.size, _SEARCH_BYTES):
            data, at = self.part(offset).head(_SEARCH_BYTES + len(needle) - 1), -1
            while (at := data.find(needle, at + 1)) >= 0:
                yield offset + at
