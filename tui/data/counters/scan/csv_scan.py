"""Scanning a wide or long CSV file, several blocks at a time."""

from __future__ import annotations

import os
import re
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Mapping
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Any, TypeVar

import numpy as np

from tui.core.arrays import Ints
from tui.data.counters.channels import Cells
from tui.data.counters.plan import CounterFile
from tui.data.counters.scan import cells
from tui.data.counters.scan.blocks import UNKNOWN, Damage, DenseValues, Launches, RowBlock, SparseValues, long_values
from tui.data.counters.scan.columns import SIZES, is_per_channel, launch_columns
from tui.data.counters.scan.csv_chunks import Chunk, read_chunks
from tui.data.counters.scan.plain_cells import plain_cells
from tui.data.io.column_names import counter_name, known_name
from tui.data.io.csv_table import WHOLE, decimal_mark, find_table

CHUNK_BYTES = {"wide": 8 << 20, "long": 4 << 20}
THREADS = min(4, os.cpu_count() or 1)
T = TypeVar("T")


def scan_csv(source: CounterFile, channels: bool) -> Iterator[RowBlock]:
    """The file's launches, with either its per-channel counters or all the others."""
    parser = _Parser(source, channels)
    return _in_order(parser.parse, read_chunks(parser.table, CHUNK_BYTES[source.layout]))


def first_block(source: CounterFile, chunk_bytes: int) -> RowBlock:
    parser = _Parser(source, channels=False)
    return parser.parse(next(read_chunks(parser.table, chunk_bytes), Chunk(b"", 1)))


def scan_wide_channels(source: CounterFile) -> Iterator[tuple[Cells, float]]:
    """The per-channel counters of the rows that `scan_csv` gives, with the share of the file that has been read."""
    parser = _Parser(source, channels=True)
    return _in_order(parser.counter_cells, read_chunks(parser.table, CHUNK_BYTES["wide"]))


def _in_order(parse: Callable[[Chunk], T], chunks: Iterable[Chunk]) -> Iterator[T]:
    with ThreadPoolExecutor(THREADS) as pool:
        parsing: deque[Future[T]] = deque()
        for chunk in chunks:
            parsing.append(pool.submit(parse, chunk))
            if len(parsing) > THREADS:
                yield parsing.popleft().result()
        while parsing:
            yield parsing.popleft().result()


class _Parser:
    def __init__(self, source: CounterFile, channels: bool) -> None:
        self.source = source
        self.channels = channels
        self.table = find_table(source.path)
        self.mark = decimal_mark(self.table)
        self.places = launch_columns(source.header)
        self.counters = {name: place for name, place in source.counters.items() if is_per_channel(name) == channels}
        self.channel_names = [name for name in source.counters if is_per_channel(name)]
        # A long table repeats the launch in every row. Left as text, it is converted only where it changes.
        special = {"counter": cells.LABEL, "value": cells.NUMBER}
        self.types = {place: special.get(meaning, cells.TEXT) for meaning, place in self.places.items()}
        self.types |= dict.fromkeys(self.counters.values(), cells.NUMBER)

    def parse(self, chunk: Chunk) -> RowBlock:
        damage = Damage(ending=chunk.ending, no_gpu_column="gpu" not in self.places and not self.source.auxiliary)
        damage.doubled_columns = self.table.doubled(self.places.values())
        columns = cells.parse_columns(chunk.lines, self.table, self.types, damage, self.mark)
        if not columns:
            return RowBlock(Launches.none(), DenseValues([], np.empty((0, 0))), [], damage, chunk.share_read)
        launch = {meaning: columns[place] for meaning, place in self.places.items()}
        values: DenseValues | SparseValues
        if self.source.layout == "wide":
            rows = len(launch["kernel"])
            values = DenseValues(list(self.counters), np.empty((len(self.counters), rows)))
            for row, (name, place) in enumerate(self.counters.items()):
                values.values[row] = cells.numbers(columns[place], name, damage, self.mark)
            counter_set = counter_count = np.zeros(rows, np.int64)
            channel_names = self.channel_names
        else:
            names, counter = cells.labels(launch.pop("counter"), damage)
            numbers = cells.numbers(launch.pop("value"), "Counter_Value", damage, self.mark)
            changed = [cells.changes(launch[key]) for key in ("id", "gpu", "start", "kernel") if key in launch]
            heads = np.flatnonzero(np.concatenate([[True], np.logical_or.reduce(changed)]))
            launch = {meaning: cells.take(column, heads) for meaning, column in launch.items()}
            names = ["" if known_name(name) == "Counter_Name" else counter_name(name) or name for name in names]
            values, counter_set, counter_count = long_values(
                names, counter, numbers, heads, self.channels, self.source.per_instance and not self.channels
            )
            channel_names = [name for name in names if is_per_channel(name)]
        launches = self._launches(launch, counter_set, counter_count, damage)
        return RowBlock(launches, values, channel_names, damage, chunk.share_read)

    def counter_cells(self, chunk: Chunk) -> tuple[Cells, float]:
        table, places = self.table, list(self.counters.values())
        found = plain_cells(chunk.lines, table.separator, len(table.header), places, self.mark)
        return found or Cells.of_matrix(self.parse(chunk).values.values), chunk.share_read

    def _launches(self, columns: Mapping[str, Any], counter_set: Ints, counter_count: Ints, damage: Damage) -> Launches:
        rows = len(counter_set)
        missing = np.full(rows, np.nan)
        ids, *sizes = (
            cells.numbers(columns[key], self.source.header[self.places[key]], damage, WHOLE)
            if key in columns
            else missing
            for key in ("id", *SIZES)
        )
        symbols, kernel = cells.labels(columns["kernel"], damage)
        # Empty rows, and the repeated header of files that were concatenated, are not launches.
        filler = ("", self.source.header[self.places["kernel"]].lower())
        real = ~(np.isnan(ids) & np.array([symbol.lower() in filler for symbol in symbols])[kernel])
        gpu = np.full(rows, UNKNOWN, np.int64)
        if "gpu" in columns:
            agents, agent = cells.labels(columns["gpu"], damage)
            gpu = np.array([_gpu_number(text) for text in agents], np.int64)[agent]
        if not np.isnan(ids).all():  # nor are totals, units and notes added in a spreadsheet
            stray = real & np.isnan(ids) & (gpu == UNKNOWN)
            damage.stray_rows += int(stray.sum())
            real &= ~stray
        start, duration = np.zeros(rows, np.int64), missing.copy()
        if "start" in columns and "end" in columns and real.any():
            kept = np.flatnonzero(real)
            start[kept], duration[kept] = cells.times(
                cells.take(columns["start"], kept), cells.take(columns["end"], kept), damage
            )
        return Launches(
            symbols=symbols,
            kernel=kernel.astype(np.int64),
            id=np.where((ids >= 0) & (ids < 2**53), ids, UNKNOWN).astype(np.int64),
            gpu=gpu,
            start=start,
            duration_ns=duration,
            sizes=np.column_stack(sizes),
            counter_set=counter_set,
            counter_count=counter_count,
            real=real,
        )


def _gpu_number(text: str) -> int:
    """`4`, `4.0`, `Agent 4` or `GPU 4`."""
    match = re.search("[0-9]{1,18}", text)
    return int(match[0]) if match else UNKNOWN
