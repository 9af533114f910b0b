"""Reading the files of a plan into one table. This is all the slow work, and it depends on those files alone."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping, Sequence
from copy import deepcopy
from dataclasses import dataclass, replace
from typing import TypeVar

import numpy as np

from tui.core.arrays import Floats, Ints
from tui.core.errors import InputError
from tui.core.progress import Progress
from tui.core.wording import counted, list_names
from tui.data.counters.channels import Cells, ChannelTable, Part, parts_of
from tui.data.counters.join import join_passes
from tui.data.counters.limits import (
    MAX_CHANNEL_VALUES,
    MAX_GATHERED_CHANNEL_VALUES,
    Tally,
    TooLarge,
    check_size,
    refuse_early,
)
from tui.data.counters.multiplexing import Rounds, find_rounds
from tui.data.counters.passes import FileLaunches, split_into_passes
from tui.data.counters.plan import CounterFile, ReadPlan
from tui.data.counters.scan.blocks import Damage, DenseValues, RowBlock, SparseValues
from tui.data.counters.scan.repeats import without_repeats
from tui.data.counters.unmeasured import base_name, drop_unmeasured
from tui.data.dispatches import Dispatches
from tui.data.io.files import Stamp

T = TypeVar("T")


@dataclass(frozen=True)
class ChannelFile:
    source: CounterFile
    stamp: Stamp
    names: Sequence[str]
    dispatch_of: Ints


@dataclass(frozen=True)
class ChannelGroup:
    """What is needed to read a file's per-channel counters later."""

    files: Sequence[ChannelFile]
    dispatches: int
    rounds: Rounds | None
    unmeasured: frozenset[str]  # base names of counters whose sums did not count

    @property
    def names(self) -> list[str]:
        names = dict.fromkeys(name for file in self.files for name in file.names)
        return [name for name in names if not self.unmeasured or base_name(name) not in self.unmeasured]

    def read(self, progress: Progress) -> ChannelTable:
        names = [name for file in self.files for name in file.names]
        # Files that share a counter fill each other's gaps, so they are read together.
        groups = [[n] for n in range(len(self.files))] if len(set(names)) == len(names) else [[*range(len(self.files))]]
        for group in groups:
            limit = MAX_CHANNEL_VALUES if self._is_streamed(group) else MAX_GATHERED_CHANNEL_VALUES
            check_size(self.files[group[0]].source, len(self._names_of(group)), self.dispatches, limit)
        return ChannelTable(list(dict.fromkeys(names)), self.dispatches, self._parts(groups, progress))

    def _names_of(self, group: Sequence[int]) -> set[str]:
        return {name for number in group for name in self.files[number].names}

    def _is_streamed(self, group: Sequence[int]) -> bool:
        """Whether its rows can be taken one by one, without a table of all its values."""
        return not self.rounds and len(group) == 1 and _has_whole_rows(self.files[group[0]])

    def _parts(self, groups: Sequence[Sequence[int]], progress: Progress) -> Iterator[Part]:
        first_column = 0
        for group in groups:
            if self._is_streamed(group):
                yield from self._streamed_parts(group[0], first_column, progress)
            else:
                yield from parts_of(self._gathered(group, progress), self.dispatches, first_column)
            first_column += len(self._names_of(group))

    def _streamed_parts(self, number: int, first_column: int, progress: Progress) -> Iterator[Part]:
        file, end = self.files[number], 0
        for cells in self._unchanged(number, _scan_wide_channels(file.source), progress):
            begin, end = end, end + len(cells.starts) - 1
            yield Part(first_column, len(file.names), file.dispatch_of[begin:end], cells)

    def _gathered(self, group: Sequence[int], progress: Progress) -> dict[str, Floats]:
        columns: dict[str, Floats] = {}
        for number in group:
            file = self.files[number]
            values = self._unchanged(number, _scan_channels(file.source), progress)
            _gather(columns, file.names, values, file.dispatch_of, self.dispatches)
        return _finish(columns, self.rounds)

    def _unchanged(self, files_done: int, blocks: Iterable[tuple[T, float]], progress: Progress) -> Iterator[T]:
        file = self.files[files_done]

        def check() -> None:
            if Stamp.of(file.source.path) != file.stamp:
                raise InputError(f"{file.source.path}: has changed since it was opened; open it again")

        check()
        for block, share_read in blocks:
            check()
            progress((files_done + share_read) / len(self.files))
            yield block


def _has_whole_rows(file: ChannelFile) -> bool:
    """Whether all that the file has of a dispatch is in one row."""
    return file.source.layout == "wide" and np.bincount(file.dispatch_of[file.dispatch_of >= 0]).max(initial=0) <= 1


@dataclass(frozen=True)
class Parsed:
    dispatches: Dispatches
    counters: Mapping[str, Floats]
    channels: ChannelGroup
    unmeasured: tuple[str, ...]
    warnings: tuple[str, ...]
    whole: bool  # every file was read; a failure may be temporary


@dataclass(frozen=True)
class _Scanned:
    source: CounterFile
    stamp: Stamp
    launches: FileLaunches
    values: list[tuple[DenseValues | SparseValues, int]]  # of each block, with its number of launches
    names: list[str]
    channel_names: list[str]
    faults: list[str]
    readable: bool


def parse(plan: ReadPlan, progress: Progress) -> Parsed:
    files = _scan_files(plan, progress)
    passes = [rows for file in files if not file.source.auxiliary for rows in file.launches.passes]
    if not passes:
        first = next(file for file in files if not file.source.auxiliary)
        raise InputError(f"{first.source.path}: has no dispatches ({'; '.join(first.faults)})")
    joined = join_passes(plan, [file.launches for file in files])
    size = len(joined.dispatches)

    counters: dict[str, Floats] = {}
    channel_files = []
    for file, dispatch_of in zip(files, joined.dispatch_of, strict=True):
        check_size(file.source, len(counters.keys() | file.names), size)
        _gather(counters, file.names, _drain(file.values), dispatch_of, size)
        if file.channel_names:
            # The working folder may change before these are read.
            source = replace(file.source, path=file.source.path.absolute())
            channel_files.append(ChannelFile(source, file.stamp, file.channel_names, dispatch_of))

    warnings = [*_file_warnings(plan, files), *joined.warnings]
    rounds = None
    if len(passes) == 1:
        recorded = len(counters) + len({name for file in channel_files for name in file.names})
        rounds = find_rounds(joined.first_launches, recorded, plan.multiplexed_by_name)
    if rounds and rounds.short_kernels:
        warnings.append(
            f"{counted(rounds.short_kernels, 'kernel')} ran too few times for iteration multiplexing to collect every "
            "counter; the metrics that need the others are unavailable."
        )
    unmeasured = drop_unmeasured(counters, joined.dispatches)
    warnings += unmeasured.warnings
    progress(1.0)
    dropped = frozenset(base_name(name) for name in unmeasured.names if name not in counters)
    channels = ChannelGroup(channel_files, size, rounds, dropped)
    whole = all(file.readable for file in files)
    return Parsed(joined.dispatches, _finish(counters, rounds), channels, unmeasured.names, tuple(warnings), whole)


def _scan(source: CounterFile, channels: bool) -> Iterator[RowBlock]:
    if source.layout == "database":
        from tui.data.counters.scan.database_scan import scan_database

        return scan_database(source, channels)
    if source.layout == "json":
        from tui.data.counters.scan.json_scan import scan_json

        return scan_json(source, channels)
    from tui.data.counters.scan.csv_scan import scan_csv

    return scan_csv(source, channels)


def _scan_channels(source: CounterFile) -> Iterator[tuple[tuple[DenseValues | SparseValues, int], float]]:
    for block in _scan(source, channels=True):
        yield (block.values, len(block.launches)), block.share_read


def _scan_wide_channels(source: CounterFile) -> Iterator[tuple[Cells, float]]:
    from tui.data.counters.scan.csv_scan import scan_wide_channels

    yield from scan_wide_channels(source)


def _scan_files(plan: ReadPlan, progress: Progress) -> list[_Scanned]:
    stamps = [Stamp.of(source.path) for source in plan.sources]
    total, done = max(sum(stamp.size for stamp in stamps), 1), 0
    progress(0.0)
    refuse_early(plan.sources, [stamp.size for stamp in stamps], progress)
    files, tally = [], Tally()
    for source, stamp in zip(plan.sources, stamps, strict=True):
        blocks, damage, readable = [], Damage(), True
        try:
            for block in _scan(source, channels=False):
                tally.add(source, block)
                # What a scanning thread allocated could not be used again here once it is freed.
                blocks.append(replace(block, values=deepcopy(block.values)) if source.layout == "long" else block)
                damage.add(block.damage)
                progress(min((done + stamp.size * block.share_read) / total, 1.0))
        except TooLarge:
            raise
        except InputError as error:
            damage.ending, readable = str(error).removeprefix(f"{source.path}: "), False
        done += stamp.size
        blocks = without_repeats(source, blocks, damage)
        launches = split_into_passes(source, [block.launches for block in blocks])
        if source.auxiliary:  # its times are only a fallback
            damage.rounded_times = damage.impossible_times = 0
        faults = damage.describe()
        if launches.guessed_ids:
            faults.append("some dispatch IDs are missing, and are counted on from the row before")
        if not launches.passes and not faults:
            faults.append("holds only a header; the profiling run failed, or its filter matched no kernel")
        files.append(
            _Scanned(
                source,
                stamp,
                launches,
                values=[(block.values, len(block.launches)) for block in blocks],
                names=list(dict.fromkeys(name for block in blocks for name in block.values.names)),
                channel_names=list(dict.fromkeys(name for block in blocks for name in block.channel_names)),
                faults=faults,
                readable=readable,
            )
        )
    return files


def _file_warnings(plan: ReadPlan, files: Sequence[_Scanned]) -> list[str]:
    labels: dict[str, list[str]] = {}
    for file in files:
        for fault in file.faults:
            labels.setdefault(fault, []).append(plan.label(file.source.path))
    return [f"{list_names(names)}: {fault}." for fault, names in labels.items()]


def _drain(values: list[tuple[DenseValues | SparseValues, int]]) -> Iterator[tuple[DenseValues | SparseValues, int]]:
    """Yields the blocks and frees each one after use."""
    while values:
        yield values.pop(0)


def _gather(
    columns: dict[str, Floats],
    names: Sequence[str],
    blocks: Iterable[tuple[DenseValues | SparseValues, int]],
    dispatch_of: Ints,
    dispatches: int,
) -> None:
    """Adds one file's values to `columns`, where no earlier file has given them."""
    matrix = np.full((len(names), dispatches), np.nan)
    row_of = {name: row for row, name in enumerate(names)}
    begin = 0
    for values, launches in blocks:
        if launches:
            values.write(matrix, row_of, dispatch_of[begin : begin + launches])
        begin += launches
    for name, column in zip(names, matrix, strict=True):
        if name in columns:
            np.copyto(columns[name], column, where=np.isnan(columns[name]))
        else:
            columns[name] = column


def _finish(columns: dict[str, Floats], rounds: Rounds | None) -> dict[str, Floats]:
    for column in columns.values():
        if rounds:
            rounds.fill(column)
        column.flags.writeable = False
    return columns
