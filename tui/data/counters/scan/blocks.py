"""Blocks of scanned rows, the same for every file layout."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, fields
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tui.core.arrays import Floats, Ints, narrowed
from tui.core.wording import counted, list_names
from tui.data.counters.scan.columns import SIZES, is_per_channel
from tui.data.io.csv_table import NOT_UTF8

UNKNOWN = -1
_MIN_UPTIME_NS = 10**10
_SEPARATED = re.compile(r"""['"]-?[0-9]{1,3}([.,' ]|\\xa0|\\u202f)[0-9]{2}""")
_SEPARATORS_ADVICE = "; a mark between digits could be for decimals or thousands, so save numbers with no separators"


@dataclass(frozen=True)
class Launches:
    """Kernel launches as a file records them: one for each dispatch of each pass."""

    symbols: Sequence[str]
    kernel: Ints  # index into symbols
    id: Ints  # or UNKNOWN
    gpu: Ints  # or UNKNOWN
    start: Ints  # tells apart two passes' launches with one ID
    duration_ns: Floats
    sizes: Floats  # a column for each of columns.SIZES
    counter_set: Ints  # a hash of the counters that the launch collected
    counter_count: Ints
    real: NDArray[np.bool_]  # false for a row that is not a launch

    @staticmethod
    def none() -> Launches:
        empty = np.empty(0, np.int64)
        return Launches([], empty, empty, empty, empty, np.empty(0), np.empty((0, len(SIZES))), empty, empty, empty > 0)

    def __len__(self) -> int:
        return len(self.id)

    def take(self, rows: NDArray[Any]) -> Launches:
        return Launches(self.symbols, *(getattr(self, name)[rows] for name in _ARRAYS))

    @staticmethod
    def concatenate(parts: Sequence[Launches]) -> Launches:
        codes: dict[str, int] = {}
        kernels = [
            np.array([codes.setdefault(symbol, len(codes)) for symbol in part.symbols], np.int64)[part.kernel]
            for part in parts
        ]
        others = (np.concatenate([getattr(part, name) for part in parts]) for name in _ARRAYS[1:])
        return Launches(list(codes), np.concatenate(kernels), *others)


_ARRAYS = [launch_field.name for launch_field in fields(Launches)][1:]


@dataclass(frozen=True)
class DenseValues:
    """Every counter of every launch."""

    names: Sequence[str]
    values: Floats  # counter by launch

    def write(self, matrix: Floats, row_of: Mapping[str, int], dispatch_of: Ints) -> None:
        rows = np.array([row_of[name] for name in self.names], np.int64)
        if len(dispatch_of) and dispatch_of[0] != UNKNOWN and (np.diff(dispatch_of) == 1).all():
            matrix[rows, dispatch_of[0] : dispatch_of[-1] + 1] = self.values
        else:
            joined = dispatch_of != UNKNOWN
            matrix[np.ix_(rows, dispatch_of[joined])] = self.values[:, joined]


@dataclass(frozen=True)
class SparseValues:
    """One entry for each recorded value."""

    names: Sequence[str]
    counter: NDArray[np.signedinteger[Any]]  # index into names; as narrow as can be, like `launch`
    launch: NDArray[np.signedinteger[Any]]
    values: Floats
    per_instance: bool

    def write(self, matrix: Floats, row_of: Mapping[str, int], dispatch_of: Ints) -> None:
        rows = np.array([row_of[name] for name in self.names], np.int64)
        dispatches = dispatch_of[self.launch]
        places = rows[self.counter] * matrix.shape[1] + dispatches
        cells = matrix.reshape(-1)
        usable = (dispatches != UNKNOWN) & ~np.isnan(self.values)
        places, values = places[usable], self.values[usable]
        empty = np.isnan(cells[places])
        if self.per_instance:
            cells[places[empty]] = 0
            np.add.at(cells, places, values)
        else:
            cells[places[empty][::-1]] = values[empty][::-1]  # reversed, so that the first of any duplicates wins


@dataclass
class Damage:
    """What was wrong with a file, or with one block of it."""

    ending: str = ""  # why reading stopped early
    malformed_rows: int = 0
    stray_rows: int = 0
    garbled_cells: int = 0
    garbled_example: str = ""
    rounded_times: int = 0
    impossible_times: int = 0
    repeated_rows: int = 0
    not_utf8: bool = False
    no_gpu_column: bool = False
    doubled_columns: Sequence[str] = ()

    def add(self, other: Damage) -> None:
        self.ending = self.ending or other.ending
        self.malformed_rows += other.malformed_rows
        self.stray_rows += other.stray_rows
        self.garbled_cells += other.garbled_cells
        self.garbled_example = self.garbled_example or other.garbled_example
        self.rounded_times += other.rounded_times
        self.impossible_times += other.impossible_times
        self.repeated_rows += other.repeated_rows
        self.not_utf8 |= other.not_utf8
        self.no_gpu_column |= other.no_gpu_column
        self.doubled_columns = self.doubled_columns or other.doubled_columns

    def note_garbled(self, column: str, text: str) -> None:
        self.garbled_cells += 1
        self.garbled_example = self.garbled_example or f"{text[:24]!r} in {column}"

    def describe(self) -> list[str]:
        notes = [self.ending] if self.ending else []
        if self.not_utf8:
            notes.append(NOT_UTF8)
        if self.no_gpu_column:
            notes.append("has no GPU column (GPU_ID or Agent_Id), so all launches are shown on one GPU")
        if self.doubled_columns:
            names = list_names(self.doubled_columns)
            notes.append(f"has more than one column named {names}; only the first is read")
        if self.repeated_rows:
            notes.append(f"skipped {counted(self.repeated_rows, 'repeated row')}")
        if self.malformed_rows:
            notes.append(f"skipped {counted(self.malformed_rows, 'row')} with too few or too many cells")
        if self.stray_rows:
            notes.append(f"skipped {counted(self.stray_rows, 'row')} with neither a dispatch ID nor a GPU")
        if self.garbled_cells:
            notes.append(
                f"ignored {counted(self.garbled_cells, 'cell')} without a number, such as {self.garbled_example}"
                + (_SEPARATORS_ADVICE if _SEPARATED.match(self.garbled_example) else "")
            )
        if self.rounded_times:
            notes.append("timestamps are rounded, as a spreadsheet saves them, and give no durations")
        elif self.impossible_times:
            notes.append("some timestamps are missing or do not end after they start, and give no durations")
        return notes


@dataclass(frozen=True)
class RowBlock:
    launches: Launches
    values: DenseValues | SparseValues  # either the per-channel counters or all the others
    channel_names: Sequence[str]
    damage: Damage = field(default_factory=Damage)
    share_read: float = 1.0  # of the file


def impossible_times(start: Ints, duration_ns: NDArray[Any]) -> NDArray[np.bool_]:
    """A start that was not recorded is written as 0, which would make the machine's uptime a duration."""
    unrecorded: NDArray[np.bool_] = (start == 0) & (duration_ns > _MIN_UPTIME_NS)
    return unrecorded | (start < 0) | (duration_ns <= 0)


def long_values(
    names: Sequence[str], counter: NDArray[np.int32], values: Floats, heads: Ints, channels: bool, per_instance: bool
) -> tuple[SparseValues, Ints, Ints]:
    """From rows whose launches begin at `heads`: the wanted values, and each launch's counter set and count."""
    lengths = np.diff(heads, append=len(counter))
    wanted = np.array([bool(name) and is_per_channel(name) == channels for name in names], bool)
    rows = np.flatnonzero(wanted[counter])
    launch = np.repeat(narrowed(np.arange(len(heads))), lengths)[rows]
    renumbered = narrowed(np.cumsum(wanted) - 1)
    kept = [name for name, keep in zip(names, wanted, strict=True) if keep]
    hashes = np.array([hash(name) for name in names], np.int64)
    counter_set = np.add.reduceat(hashes[counter], heads) if len(heads) else heads
    return SparseValues(kept, renumbered[counter[rows]], launch, values[rows], per_instance), counter_set, lengths
