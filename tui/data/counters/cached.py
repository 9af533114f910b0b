"""Parses a plan's files, and caches the result until they change."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, fields
from functools import cache
from typing import TYPE_CHECKING

from tui.core.arrays import Floats
from tui.core.errors import InputError
from tui.core.progress import PROGRESS, Progress
from tui.data.counters.channels import Cells, ChannelTable, Part
from tui.data.counters.plan import ReadPlan
from tui.data.counters.store import CounterStore
from tui.data.dispatches import Dispatches
from tui.data.io import column_cache
from tui.data.io.files import Stamp

if TYPE_CHECKING:
    from tui.data.counters.parse import ChannelGroup, Parsed

_LAUNCH_COLUMNS = [field.name for field in fields(Dispatches)][1:]
_LAUNCH = "launch."
_DISPATCH_OF = "dispatch of each row."


@dataclass(frozen=True)
class CounterTable:
    dispatches: Dispatches
    counters: Mapping[str, Floats]
    multiplexed: bool
    unmeasured: Sequence[str]
    warnings: Sequence[str]


def read_table(plan: ReadPlan, progress: Progress) -> CounterTable:
    files = _Files(plan)
    return files.from_cache() or files.parse_and_keep(progress)


class _Files:
    def __init__(self, plan: ReadPlan) -> None:
        self._plan, self._absolute = plan, plan.absolute()  # the working folder may change before a later read
        self._parsed: Parsed | None = None
        self._entry: column_cache.Entry | None = None
        self._sources = column_cache.Sources(plan.path, (source.path for source in plan.sources), self._absolute)
        self._key = self._sources.key

    def from_cache(self) -> CounterTable | None:
        entry = column_cache.load(self._key) if self._key else None
        if entry is None:
            return None
        launch = {name: column for name in _LAUNCH_COLUMNS if (column := entry.column(_LAUNCH + name)) is not None}
        if len(launch) < len(_LAUNCH_COLUMNS):
            return None
        self._entry, facts = entry, entry.facts
        dispatches = Dispatches(tuple(facts["symbols"]), **launch)
        read = _checked(entry, lambda: self._parse_again().counters)
        counters = CounterStore(facts["counters"], read, facts["channels"], self._channels)
        return CounterTable(dispatches, counters, facts["multiplexed"], facts["unmeasured"], facts["warnings"])

    def parse_and_keep(self, progress: Progress) -> CounterTable:
        parsed = self._parse(self._plan, progress)
        counters = CounterStore(parsed.counters, parsed.counters.__getitem__, parsed.channels.names, self._channels)
        multiplexed = parsed.channels.rounds is not None
        return CounterTable(parsed.dispatches, counters, multiplexed, parsed.unmeasured, parsed.warnings)

    def _parse(self, plan: ReadPlan, progress: Progress) -> Parsed:
        from tui.data.counters.parse import parse

        parsed = self._parsed = parse(plan, progress)
        files = parsed.channels.files
        facts = {
            "symbols": parsed.dispatches.kernel_symbols,
            "dispatches": len(parsed.dispatches),
            "counters": list(parsed.counters),
            "channels": parsed.channels.names,
            "channel_files": [(self._absolute.sources.index(file.source), file.names) for file in files],
            "multiplexed": parsed.channels.rounds is not None,
            "unmeasured": parsed.unmeasured,
            "warnings": parsed.warnings,
        }
        launch = {_LAUNCH + name: getattr(parsed.dispatches, name) for name in _LAUNCH_COLUMNS}
        rows = {f"{_DISPATCH_OF}{number}": file.dispatch_of for number, file in enumerate(files)}
        if self._key and parsed.whole and self._sources.unchanged():
            column_cache.store(self._key, facts, {**parsed.counters, **launch, **rows})
        return parsed

    def _check_unchanged(self) -> None:
        if not self._sources.unchanged():
            raise InputError(f"{self._plan.path}: has changed since it was opened; open it again")

    def _parse_again(self) -> Parsed:
        if self._parsed is None:
            self._check_unchanged()
        return self._parsed or self._parse(self._absolute, PROGRESS.get())

    def _channels(self) -> ChannelTable:
        key = f"{self._key}-channels"
        if self._key and (entry := column_cache.load(key)) and (table := _load_channels(entry)):
            return table
        table = (self._cached_channel_files() or self._parse_again().channels).read(PROGRESS.get())
        if self._key and self._sources.unchanged():
            _store_channels(key, table)
        return table

    def _cached_channel_files(self) -> ChannelGroup | None:
        """It saves parsing the other counters again."""
        from tui.data.counters.parse import ChannelFile, ChannelGroup

        if self._entry is None or self._entry.facts["multiplexed"]:
            return None
        self._check_unchanged()
        files = []
        for number, (place, names) in enumerate(self._entry.facts["channel_files"]):
            if (dispatch_of := self._entry.column(f"{_DISPATCH_OF}{number}")) is None:
                return None
            source = self._absolute.sources[place]
            files.append(ChannelFile(source, Stamp.of(source.path), names, dispatch_of))
        return ChannelGroup(files, self._entry.facts["dispatches"], None, frozenset())


def _store_channels(key: str, table: ChannelTable) -> None:
    facts = {"names": table.names, "dispatches": table.dispatches, "parts": [part[:2] for part in table.parts]}
    columns: dict[str, column_cache.CachedColumn] = {}
    for number, part in enumerate(table.parts):
        if not isinstance(part.cells, Cells):
            return  # mapped from the cache, they would take too much address space
        columns |= {f"{number}.{place}": column for place, column in enumerate((part.dispatch_of, *part.cells))}
    column_cache.store(key, facts, columns)


def _load_channels(entry: column_cache.Entry) -> ChannelTable | None:
    parts = []
    for number, (first_column, width) in enumerate(entry.facts["parts"]):
        found = [column for place in range(4) if (column := entry.column(f"{number}.{place}")) is not None]
        if len(found) < 4:
            return None
        parts.append(Part(first_column, width, found[0], Cells(*found[1:])))
    return ChannelTable(entry.facts["names"], entry.facts["dispatches"], parts)


def _checked(entry: column_cache.Entry, from_files: Callable[[], Mapping[str, Floats]]) -> Callable[[str], Floats]:
    """Reads the entry's columns, or the files' if one turns out to be damaged."""
    parse_once = cache(from_files)

    def read(name: str) -> Floats:
        column = entry.column(name)
        return parse_once()[name] if column is None else column

    return read
