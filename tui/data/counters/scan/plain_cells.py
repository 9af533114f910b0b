"""A quick way through a wide table of whole numbers. What it does not recognise is left to the CSV parser.

A cell of 0 is two bytes long with its separator, so the other cells' columns follow from the gaps between them.
"""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from tui.core.arrays import Floats, Ints
from tui.core.digits import MARGIN, whole_numbers
from tui.data.counters.channels import Cells

_PIECE_BYTES = 1 << 20  # its arrays stay in the processor's cache; with less, threads wait for each other
_LINE_FEED, _ZERO, _QUOTE = b'\n0"'


def plain_cells(lines: bytes, separator: str, width: int, places: Sequence[int], mark: str) -> Cells | None:
    """The columns at `places` of rows of `width` cells. `mark` is the table's decimal mark."""
    column_of = np.full(width, -1)
    column_of[list(places)] = np.arange(len(places))
    pieces, begin = [], 0
    while begin < len(lines):
        end = lines.find(b"\n", begin + _PIECE_BYTES) + 1 or len(lines)
        piece = MARGIN + lines[begin:end] + b"\n" * (lines[end - 1] != _LINE_FEED)
        if b"\r" in piece and b"\r" in (piece := piece.replace(b"\r\n", b"\n")):
            return None
        if mark == "." and b"." in piece:  # pandas writes 12 as 12.0
            piece = _without_zero_decimals(piece, ord(separator))
        if (found := _read_piece(piece, ord(separator), column_of)) is None:
            return None
        pieces.append(found)
        begin = end
    if not pieces:
        return None
    lengths, columns, values = map(np.concatenate, zip(*pieces, strict=True))
    return Cells.narrowed(np.append(0, np.cumsum(lengths)), columns, values)


def _without_zero_decimals(piece: bytes, separator: int) -> bytes:
    text = np.frombuffer(piece, np.uint8)
    ends = (text[3:] == separator) | (text[3:] == _LINE_FEED)
    points = (text[:-3] - np.uint8(_ZERO) < 10) & (text[1:-2] == ord(".")) & (text[2:-1] == _ZERO) & ends
    dropped = np.zeros(len(text), bool)
    dropped[1:-2] = points
    dropped[2:-1] |= points
    return text[~dropped].tobytes()


def _read_piece(piece: bytes, separator: int, column_of: Ints) -> tuple[Ints, Ints, Ints | Floats] | None:
    """How many wanted cells of each row are not 0, their columns and their values."""
    text, width, head = np.frombuffer(piece, np.uint8), len(column_of), len(MARGIN)
    line_feeds = text == _LINE_FEED
    breaks = text == separator
    breaks |= line_feeds
    if b'"' in piece and not _skip_quoted(text, breaks):
        return None
    zeros = text[head:-1] == _ZERO
    zeros &= breaks[head - 1 : -2]
    zeros &= breaks[head + 1 :]
    line_ends = np.flatnonzero(line_feeds[head:]) + head
    zeros[line_ends[line_ends > head] - head - 1] = False  # each line's last cell is listed, to check its column
    begins, ends = breaks[head - 1 : -1].copy(), breaks[head:]
    begins[:-1] ^= zeros
    ends[1:] ^= zeros
    first, last = np.flatnonzero(begins), np.flatnonzero(ends)
    steps = first + 1
    steps[1:] -= last[:-1]
    steps[0] += 1
    cell = np.cumsum(steps >> 1) - 1  # counted through all rows
    last += head
    row_ends = np.searchsorted(last, line_ends)
    rows = np.arange(len(line_ends))
    if not np.array_equal(cell[row_ends], (rows + 1) * width - 1):
        return None
    columns = column_of.take(cell - np.repeat(rows * width, np.diff(row_ends, prepend=-1)))
    wanted = np.flatnonzero(columns >= 0)
    last = last.take(wanted)
    lengths = last - first.take(wanted) - head
    if (numbers := whole_numbers(text, last, lengths)) is None:
        return None
    values = numbers if lengths.all() else np.where(lengths > 0, numbers, np.nan)
    return np.diff(np.searchsorted(wanted, row_ends, "right"), prepend=0), columns.take(wanted), values


def _skip_quoted(text: NDArray[np.uint8], breaks: NDArray[np.bool_]) -> bool:
    """Clears the breaks inside quoted cells. False unless each pair of quotes is around a whole cell."""
    quotes = np.flatnonzero(text == _QUOTE)
    opening, closing = quotes[::2], quotes[1::2]
    if len(quotes) % 2 or not (breaks[opening - 1].all() and breaks[closing + 1].all()):
        return False
    lengths = closing - opening
    inside = np.repeat(closing - np.cumsum(lengths), lengths) + np.arange(lengths.sum())
    breaks[inside] = False
    return not (text[inside] == _LINE_FEED).any()
