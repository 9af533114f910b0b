"""A large CSV file as chunks of whole lines, up to the point where it is damaged."""

from __future__ import annotations

import gzip
import io
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from tui.data.io.csv_table import Table
from tui.data.io.files import GZIP_ERRORS, MAX_LINE_BYTES, is_gzipped, unreadable

CUT_SHORT = "is cut short; the rows before the cut are kept"
_PIECE_BYTES = 1 << 16


@dataclass(frozen=True)
class Chunk:
    lines: bytes
    share_read: float
    ending: str = ""  # what is wrong with the end of the file


class _LineFeeds(io.RawIOBase):
    """A file with LF in place of each CR."""

    def __init__(self, file: io.BufferedIOBase) -> None:
        self._file = file

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        piece = self._file.read1(len(buffer))
        buffer[: len(piece)] = piece.replace(b"\r", b"\n")
        return len(piece)


def read_chunks(table: Table, chunk_bytes: int) -> Iterator[Chunk]:
    """Everything after the header line."""
    path = table.path
    try:
        size = path.stat().st_size
        with path.open("rb") as raw:
            file: io.BufferedIOBase = gzip.GzipFile(fileobj=raw) if is_gzipped(path) else raw
            file.read(table.offset)
            if table.cr_only:
                file = io.BufferedReader(_LineFeeds(file))
            capacity = min(chunk_bytes, size * (100 if is_gzipped(path) else 1) + 1)
            while True:
                lines, ending = _next_lines(file, capacity, table.separator.encode(), is_plain=file is raw)
                if lines or ending:
                    yield Chunk(lines, raw.tell() / max(size, 1), ending)
                if ending or len(lines) < capacity:
                    return
    except (OSError, *GZIP_ERRORS) as error:
        raise unreadable(path, error) from error


def _next_lines(file: io.BufferedIOBase, capacity: int, separator: bytes, is_plain: bool) -> tuple[bytes, str]:
    lines, ending = (_from_disk(file, capacity), "") if is_plain else _from_stream(file, capacity)
    last_line = lines.rfind(b"\n") + 1
    if len(lines) == capacity + MAX_LINE_BYTES:
        ending = f"has a line longer than {MAX_LINE_BYTES >> 20} MB; the rows before it are kept"
    if not ending and last_line < len(lines) and _looks_cut(lines, last_line, separator):
        ending = CUT_SHORT
    return lines[:last_line] if ending else lines, ending


def _from_disk(file: io.BufferedIOBase, capacity: int) -> bytes:
    """Finds the end of the last line first, so that the text is never copied."""
    begin = file.tell()
    file.seek(begin + capacity)
    size = capacity + len(file.readline(MAX_LINE_BYTES))
    file.seek(begin)
    return file.read(size)


def _from_stream(file: io.BufferedIOBase, capacity: int) -> tuple[bytes, str]:
    pieces, missing, ending = [], capacity, ""
    try:
        # One read at a time, so that the data before a gzip error is kept.
        while missing and (piece := file.read1(min(missing, _PIECE_BYTES))):
            pieces.append(piece)
            missing -= len(piece)
        pieces.append(file.readline(MAX_LINE_BYTES))
    except EOFError:
        ending = CUT_SHORT
    except GZIP_ERRORS as error:
        ending = f"is a corrupt gzip ({error}); the rows before the fault are kept, but may be wrong"
    return b"".join(pieces), ending


def _looks_cut(lines: bytes, last_line: int, separator: bytes) -> bool:
    """Whether an unterminated last line is incomplete, or an editor only dropped its line break."""
    last = lines[last_line:].strip()
    previous = lines[lines.rfind(b"\n", 0, max(last_line - 1, 0)) + 1 : last_line].strip()
    cell, cell_above = last.rpartition(separator)[2], previous.rpartition(separator)[2]
    if not last or not cell_above[:1].isdigit():  # a text cell has no expected length
        return False
    if mark := next((mark for mark in (b".", b",") if mark in cell_above), None):
        return mark not in cell
    return len(cell) < len(cell_above)
