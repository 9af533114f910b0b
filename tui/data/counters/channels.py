"""Per-channel counters (`TCC_HIT[3]`), which are nine tenths of a full profile's values.

They are kept by dispatch, without their zeros, in the narrowest type that holds them exactly. With every
channel busy that is still gigabytes, so beyond a budget they are kept on disk and read a part at a time.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from tui.core.arrays import Floats, Ints
from tui.data.counters.spill import Spill

CHANNEL_COLUMN = re.compile(r"(.+)\[(\d{1,3})\]")
_CELLS_IN_A_PART = 4_000_000
_MEMORY_BYTES = 600 << 20


class Cells(NamedTuple):
    """The cells of some rows that are not 0, row after row. NaN is a cell that was not recorded."""

    starts: Ints  # where each row's cells begin, and then where the last row's end
    columns: NDArray[Any]
    values: NDArray[Any]

    @staticmethod
    def narrowed(starts: Ints, columns: Ints, values: NDArray[Any]) -> Cells:
        low, high = values.min(initial=0), values.max(initial=0)
        if low >= 0 and high < 1 << 32:
            narrow = values.astype(np.min_scalar_type(int(high)))
            values = narrow if values.dtype.kind != "f" or np.array_equal(narrow, values) else values
        return Cells(starts, columns.astype(np.min_scalar_type(int(columns.max(initial=0)))), values)

    @staticmethod
    def of_matrix(by_column: Floats) -> Cells:
        width, rows = by_column.shape
        values = by_column.T.ravel()
        places = np.flatnonzero(values != 0)
        starts = np.searchsorted(places, np.arange(rows + 1) * width)
        return Cells.narrowed(starts, places - np.repeat(np.arange(rows) * width, np.diff(starts)), values[places])


class SpilledCells(NamedTuple):
    starts: Ints
    columns: Callable[[], NDArray[Any]]
    values: Callable[[], NDArray[Any]]


class Part(NamedTuple):
    """Some dispatches of a range of columns. No other part has any of its cells."""

    first_column: int
    width: int
    dispatch_of: Ints  # for each row; -1 for a row that is no dispatch
    cells: Cells | SpilledCells


def parts_of(columns: Mapping[str, Floats], dispatches: int, first_column: int = 0) -> Iterator[Part]:
    step = max(_CELLS_IN_A_PART // max(len(columns), 1), 1)
    for begin in range(0, dispatches if columns else 0, step):
        matrix = np.array([column[begin : begin + step] for column in columns.values()], np.float64)
        yield Part(first_column, len(columns), begin + np.arange(matrix.shape[1]), Cells.of_matrix(matrix))


def _within_budget(parts: Iterable[Part]) -> Iterator[Part]:
    held, spill = 0, Spill()
    for part in parts:
        if isinstance(cells := part.cells, Cells):
            held += cells.columns.nbytes + cells.values.nbytes
            if held > _MEMORY_BYTES:
                cells = SpilledCells(cells.starts, spill.keep(cells.columns), spill.keep(cells.values))
        yield part._replace(cells=cells)


@dataclass(frozen=True)
class ChannelSums:
    """Over some dispatches. A channel that none of them recorded is left out of its counter."""

    means: Floats  # of each column, over the dispatches that recorded it
    totals: Mapping[str, Floats]  # of each counter's channels, by dispatch; NaN where one is missing
    channels: Mapping[str, int]  # how many went into those totals


class ChannelTable:
    def __init__(self, names: Sequence[str], dispatches: int, parts: Iterable[Part]) -> None:
        self.names, self.dispatches, self.parts = names, dispatches, list(_within_budget(parts))
        self.places = {name: place for place, name in enumerate(names)}
        counters: dict[str, int] = {}
        bases = (match[1] if (match := CHANNEL_COLUMN.fullmatch(name)) else name for name in names)
        numbers = [counters.setdefault(base, len(counters)) for base in bases]
        self._counters, self._counter_of = list(counters), np.array(numbers, np.int64)
        self._unpacked = lru_cache(maxsize=1)(self._unpack)

    @staticmethod
    def of_columns(columns: Mapping[str, Floats], dispatches: int) -> ChannelTable:
        return ChannelTable(list(columns), dispatches, parts_of(columns, dispatches))

    def column(self, name: str) -> Floats:
        """One value for each dispatch. The other channels of the same counter are then quick to get."""
        place = self.places[name]
        counter = int(self._counter_of[place])
        column: Floats = self._unpacked(counter)[np.count_nonzero(self._counter_of[:place] == counter)]
        return column

    def add_up(self, rows: Ints) -> ChannelSums:
        counters = len(self._counters)
        sums, recorded = np.zeros((2, len(self.names)))
        totals, found = np.zeros((2, len(rows), counters))
        for own, at, lengths, columns, values in self._cells_of(rows):
            counter_of, size = self._counter_of[own], len(at) * counters
            slots = np.repeat(np.arange(0, size, counters), lengths)
            slots += counter_of.take(columns)
            recorded[own] += len(at)
            found[at] += np.bincount(counter_of, minlength=counters)
            if values.dtype.kind == "f" and (missing := np.isnan(values)).any():
                recorded[own] -= np.bincount(columns[missing], minlength=len(counter_of))
                found[at] -= np.bincount(slots[missing], minlength=size).reshape(-1, counters)
                values = np.where(missing, 0, values)
            values = values.astype(np.float64, copy=False)
            sums[own] += np.bincount(columns, values, len(counter_of))
            totals[at] += np.bincount(slots, values, size).reshape(-1, counters)
        channels = np.bincount(self._counter_of[recorded > 0], minlength=counters)
        totals[found < np.maximum(channels, 1)] = np.nan
        return ChannelSums(
            sums / np.where(recorded > 0, recorded, np.nan),
            dict(zip(self._counters, np.ascontiguousarray(totals.T), strict=True)),
            dict(zip(self._counters, channels.tolist(), strict=True)),
        )

    def _unpack(self, counter: int) -> Floats:
        wanted = self._counter_of == counter
        row_of = np.cumsum(wanted) - 1
        matrix = np.full((int(wanted.sum()), self.dispatches), np.nan)
        for own, at, lengths, columns, values in self._cells_of(np.arange(self.dispatches)):
            matrix[np.ix_(row_of[own][wanted[own]], at)] = 0
            mine = np.flatnonzero(wanted[own].take(columns))
            matrix[row_of[own][columns[mine]], np.repeat(at, lengths)[mine]] = values[mine]
        matrix.flags.writeable = False
        return matrix

    def _cells_of(self, rows: Ints) -> Iterator[tuple[slice, Ints, Ints, Ints, NDArray[Any]]]:
        """For each part: its columns, the places in `rows` that it has, their numbers of cells, and those cells."""
        place_of = np.full(self.dispatches + 1, -1)  # the last is for the rows that are no dispatch
        place_of[rows] = np.arange(len(rows))
        for first, width, dispatch_of, held in self.parts:
            at = place_of.take(dispatch_of)
            if len(chosen := np.flatnonzero(at >= 0)):
                starts, columns, values = held if isinstance(held, Cells) else (held[0], held.columns(), held.values())
                lengths = starts[chosen + 1] - starts[chosen]
                if len(chosen) < len(at):
                    ends = np.cumsum(lengths)
                    cells = np.repeat(starts[chosen] - (ends - lengths), lengths) + np.arange(ends[-1])
                    columns, values = columns.take(cells), values.take(cells)
                yield slice(first, first + width), at[chosen], lengths, columns.astype(np.int64), values
