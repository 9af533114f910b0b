"""CSV text to arrays. Invalid cells become NaN.

Arrays cross between pyarrow and numpy as buffers, because `to_numpy` and `pyarrow.array` import pandas.
"""

from __future__ import annotations

import math
import re
from collections.abc import Mapping
from decimal import Decimal, InvalidOperation
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.csv
from numpy.typing import NDArray

from tui.core.arrays import Floats, Ints
from tui.data.counters.scan.blocks import Damage, impossible_times
from tui.data.io.csv_table import WHOLE, Table, is_utf8, plain_number

# Arrow's own allocator reserves 1 GB of address space, which counts against `ulimit -v`.
pa.set_memory_pool(pa.system_memory_pool())
# glibc keeps freed memory up to twice the largest block that it has freed; see M_MMAP_THRESHOLD in mallopt(3).
# Without this, each chunk's buffers would go back to the system, and come again page by page.
np.empty(30 << 20, np.uint8)

NUMBER = pa.float64()
TEXT = pa.binary()  # decoded later, so that one invalid byte does not fail the block
LABEL = pa.dictionary(pa.int32(), TEXT)
COUNT = pa.int64()
NOT_RECORDED = ("", "nan", "NaN", "NA", "N/A", "None")
# A clock in nanoseconds has 13 or more digits; a spreadsheet's 8.1097E+14 keeps about six.
MAX_DIGITS_WHEN_ROUNDED = 11


def parse_columns(
    lines: bytes, table: Table, types: Mapping[int, Any], damage: Damage, mark: str = "."
) -> dict[int, Any]:
    """The columns at the given places. If any NUMBER or COUNT is not one, all of them come back as TEXT."""
    lenient = {place: TEXT if kind is NUMBER or kind is COUNT else kind for place, kind in types.items()}
    for attempt in (types, lenient) if mark else (lenient,):
        try:
            parsed, malformed = _read(lines, table, attempt, mark or ".")
        except pa.ArrowInvalid:
            continue
        damage.malformed_rows += malformed
        if not parsed.num_rows:
            return {}
        columns = (column.chunk(0) if column.num_chunks == 1 else column.combine_chunks() for column in parsed.columns)
        return dict(zip(attempt, columns, strict=True))
    damage.malformed_rows += lines.count(b"\n")
    return {}


def _read(lines: bytes, table: Table, types: Mapping[int, Any], mark: str) -> tuple[Any, int]:
    """The parsed rows, and how many were left out for their number of cells."""

    def read(content: bytes) -> Any:
        return pyarrow.csv.read_csv(
            pa.BufferReader(pa.py_buffer(content)),
            pyarrow.csv.ReadOptions(
                column_names=list(map(str, range(len(table.header)))), use_threads=False, block_size=len(content) + 1
            ),
            pyarrow.csv.ParseOptions(delimiter=table.separator),
            pyarrow.csv.ConvertOptions(
                column_types={str(place): kind for place, kind in types.items()},
                include_columns=list(map(str, types)),
                null_values=NOT_RECORDED,
                decimal_point=mark,
            ),
        )

    try:
        if not _lost_a_quote(parsed := read(lines), table, types):
            return parsed, 0
    except pa.ArrowInvalid as error:
        if "parse error" not in str(error):
            raise
    even, malformed = _even_rows(lines, table, max(table.needed_cells, max(types) + 1))
    return read(even), malformed


def _lost_a_quote(parsed: Any, table: Table, types: Mapping[int, Any]) -> bool:
    """A cell without its closing quote takes in a row's worth of cells, and the two rows then look like one."""
    separator, cells_in_a_row = table.separator.encode(), len(table.header)
    for place in (place for place, kind in types.items() if kind is TEXT or kind is LABEL):
        for chunk in parsed.column(str(place)).chunks:
            texts = chunk.dictionary if types[place] is LABEL else chunk
            if np.frombuffer(texts.buffers()[2] or b"", np.uint8).min(initial=255) <= ord("\n"):
                broken = (text for text in texts.to_pylist() if b"\n" in text)
                if any(text.count(separator) >= cells_in_a_row - 1 for text in broken):
                    return True
    return False


def _even_rows(lines: bytes, table: Table, needed: int) -> tuple[bytes, int]:
    """The rows, all as wide as the header, without those that lack a needed cell or have an extra one."""
    separator, width = table.separator.encode(), len(table.header)
    opening = rb'(?<![^%b])"' % re.escape(separator)  # as for Arrow, a quote inside a cell is text
    quoted, unclosed = re.compile(opening + rb'[^"]*(?:""[^"]*)*"(?!")'), re.compile(opening)
    kept, malformed = [], 0
    for line in lines.splitlines():
        bare = quoted.sub(b"x", line) if b'"' in line else line
        missing = width - 1 - bare.count(separator)
        if not bare.strip(separator + b", \t\x1a"):
            continue
        if b'"' in bare and (missing > 0 or unclosed.search(bare)):
            malformed += 1
        elif 0 <= missing <= width - needed:
            kept.append(line + separator * missing)
        elif missing < 0 and bare.endswith(separator * -missing):
            kept.append(line[:missing])
        else:
            malformed += 1
    return b"\n".join([*kept, b"", b""]), malformed


def _values(array: Any, dtype: type[np.generic]) -> NDArray[Any]:
    return np.frombuffer(array.buffers()[1], dtype, len(array), array.offset * np.dtype(dtype).itemsize)


def _texts(array: Any) -> list[str]:
    return [cell.decode("utf-8", "replace").strip() for cell in array.to_pylist()]


def take(array: Any, rows: Ints) -> Any:
    return array.take(pa.Array.from_buffers(pa.int64(), len(rows), [None, pa.py_buffer(rows)]))


def changes(array: Any) -> NDArray[np.bool_]:
    """Whether each cell of a TEXT column differs from the one before, from the second cell on."""
    import pyarrow.compute

    differs = pyarrow.compute.not_equal(array.slice(1), array.slice(0, len(array) - 1))
    return _bits(differs.buffers()[1], differs.offset, len(differs)) if len(differs) else np.empty(0, bool)


def _bits(buffer: Any, offset: int, length: int) -> NDArray[np.bool_]:
    return np.unpackbits(np.frombuffer(buffer, np.uint8), bitorder="little")[offset : offset + length].view(bool)


def labels(array: Any, damage: Damage) -> tuple[list[str], NDArray[np.int32]]:
    """The distinct texts of a column, and which of them each cell holds."""
    if array.type == TEXT:
        array = array.dictionary_encode()
    texts = _texts(array.dictionary)
    if any("\ufffd" in text for text in texts):
        damage.not_utf8 |= not all(map(is_utf8, array.dictionary.to_pylist()))
    return texts, _values(array.indices, np.int32)


def counts(array: Any) -> Ints:
    """Of a COUNT column; -1 for an empty cell."""
    values: Ints = _values(array, np.int64)
    return np.where(_bits(array.buffers()[0], array.offset, len(array)), values, -1) if array.null_count else values


def numbers(array: Any, column: str, damage: Damage, mark: str = ".") -> Floats:
    """`mark` is the table's decimal mark."""
    if array.type == TEXT:
        try:
            array = (array if mark == "." else array.cast(pa.int64())).cast(NUMBER, safe=False)
        except pa.ArrowInvalid:
            return np.array([_number(text, column, damage, mark) for text in _texts(array)], np.float64)
    values: Floats = _values(array, np.float64)
    if array.null_count:
        values = np.where(_bits(array.buffers()[0], array.offset, len(array)), values, np.nan)
    if (infinite := np.isinf(values)).any():
        damage.note_garbled(column, "inf")
        values = np.where(infinite, np.nan, values)
    return values


def _number(text: str, column: str, damage: Damage, mark: str) -> float:
    try:
        if math.isfinite(value := float(plain_number(text, mark))):
            return value
    except ValueError:
        pass
    if text not in NOT_RECORDED:
        damage.note_garbled(column, text)
    return math.nan


def times(starts: Any, ends: Any, damage: Damage) -> tuple[Ints, Floats]:
    """Starts and durations from two TEXT columns. They are subtracted exactly: a float holds only 15 digits."""
    try:
        start = _values(starts.cast(pa.int64()), np.int64).copy()
        duration = (_values(ends.cast(pa.int64()), np.int64) - start).astype(np.float64)
    except pa.ArrowInvalid:
        pairs = [_exact_time(*pair, damage) for pair in zip(_texts(starts), _texts(ends), strict=True)]
        start = np.array([pair[0] for pair in pairs], np.int64)
        duration = np.array([pair[1] for pair in pairs], np.float64)
    # Saved a second time, 8.1097E+14 becomes 810970000000000. A spreadsheet does this from 12 digits on.
    step = np.select([start >= 10**13, start > 10**12], [10**8, 10**7], 10**6)
    rounded = (start > 10**11) & (start % step == 0) & (np.nan_to_num(duration, nan=1) % step == 0)
    damage.rounded_times += int(rounded.sum())
    impossible = impossible_times(start, duration)
    damage.impossible_times += int(impossible.sum())
    duration[rounded | impossible] = np.nan
    return start, duration


def _exact_time(start_text: str, end_text: str, damage: Damage) -> tuple[int, float]:
    try:
        start, end = Decimal(plain_number(start_text, WHOLE)), Decimal(plain_number(end_text, WHOLE))
        if not (0 <= start < 2**63 and 0 <= end < 2**63):
            return 0, 0.0
    except (InvalidOperation, ValueError):
        return 0, 0.0
    if _is_rounded(start_text, start) or _is_rounded(end_text, end):
        damage.rounded_times += 1
        return int(start), math.nan
    return int(start), float(end - start)


def _is_rounded(text: str, value: Decimal) -> bool:
    if "e" not in text.lower():
        return False
    _, digits, exponent = value.as_tuple()
    return int(exponent) > 0 and len(digits) <= MAX_DIGITS_WHEN_ROUNDED
