"""Calls, copies and markers, added up by name. An event counts whole, even where the range cuts through it."""

from __future__ import annotations

from collections.abc import Callable

import numpy as np
from numpy.typing import ArrayLike, NDArray

from tui.analysis.kernels.stats import rank_by_time
from tui.analysis.timeline.calls import is_transfer_kernel
from tui.analysis.timeline.index import TimelineIndex
from tui.analysis.timeline.scope import Scope
from tui.analysis.timeline.tables.block import Block
from tui.core.arrays import Floats, Ints
from tui.core.document import PrintOptions, Section
from tui.core.tables.printing import table_section
from tui.core.tables.table import Column, Labels, Table, TableSpec
from tui.data.timeline.model import NONE, EventKind


class _Totals:
    """One row for each name, costliest first."""

    def __init__(self, index: TimelineIndex, events: Ints) -> None:
        self.index, self.events = index, events
        self.stats = rank_by_time(self._names, self._durations)

    # These are not kept: a report holds all its tables, and they cover every event.
    @property
    def _names(self) -> NDArray[np.int32]:
        return self.index.events.name[self.events]

    @property
    def _durations(self) -> Floats:
        return self.index.durations(self.events)

    def sums(self, values: ArrayLike) -> Floats:
        return np.bincount(self._names, np.asarray(values, float)).astype(float)[self.stats.kernel]

    def errors(self) -> Ints:
        failed = self._names[self.index.events.failure[self.events] != NONE]
        return np.bincount(failed, minlength=len(self.index.names))[self.stats.kernel]

    def max_ns(self) -> Floats:
        longest = np.full(len(self.index.names), np.nan)
        np.fmax.at(longest, self._names, self._durations)
        return longest[self.stats.kernel]

    def bytes(self) -> Floats:
        sizes = self.index.sizes(self.events)
        return np.where(self.sums(sizes >= 0) > 0, self.sums(np.nan_to_num(sizes)), np.nan)

    def bytes_per_s(self) -> Floats:
        sizes = self.index.sizes(self.events)
        known = (sizes >= 0) & (self._durations > 0)
        time = self.sums(np.where(known, self._durations, 0))
        return 1e9 * self.sums(np.where(known, sizes, 0)) / np.where(time > 0, time, np.nan)


_COMMON: list[Column[_Totals]] = [
    Column("name", "Name", "text", need=100,
           get=lambda t: Labels.of(t.index.names[name] for name in t.stats.kernel.tolist())),
    Column("count", "Calls", "integer", alias="calls", need=70, get=lambda t: t.stats.count),
    Column("sum_ns", "Total", unit="ns", alias="time", need=90, bar=True, get=lambda t: t.stats.sum_ns),
    Column("mean_ns", "Mean", unit="ns", alias="mean", need=40, get=lambda t: t.stats.mean_ns),
    Column("median_ns", "Median", unit="ns", alias="median", need=0, get=lambda t: t.stats.median_ns),
    Column("max_ns", "Max", unit="ns", alias="max", need=20, get=_Totals.max_ns),
]  # fmt: skip
_API = TableSpec[_Totals]("api", "API calls", "A runtime function, with the times of all calls to it.", [
    *_COMMON,
    Column("errors", "Errors", "integer", about="Calls that failed", need=80, role="bad", sparse=True,
           get=_Totals.errors),
])  # fmt: skip
_COPIES = TableSpec[_Totals]("copies", "Copies and fills", "A kind of copy or fill, with the times of all of them.", [
    *_COMMON,
    Column("bytes", "Bytes", "integer", "Bytes", need=80, get=_Totals.bytes),
    Column("bytes_per_s", "Bandwidth", unit="Bytes/s", about="Of those that have both a size and a duration",
           alias="bandwidth", need=80, get=_Totals.bytes_per_s),
])  # fmt: skip
_MARKERS = TableSpec("markers", "Markers and operators", "A marker or a framework's operator, added up.", _COMMON)


def _copies(scope: Scope) -> Ints:
    kernels = scope.of_kind(EventKind.KERNEL)
    by_runtime = kernels[scope.index.named(kernels, is_transfer_kernel)]
    return np.sort(np.append(scope.of_kind(EventKind.COPY, EventKind.OTHER), by_runtime))


def _markers(scope: Scope) -> Ints:
    """PyTorch repeats a host's marker on the streams that ran its work. The repeats are left out."""
    index, found = scope.index, scope.of_kind(EventKind.MARKER, EventKind.HOST)
    events, markers = index.events, index.of_kind(EventKind.MARKER)
    on_gpu = np.array([bool(lane.device) for lane in index.timeline.lanes])[events.lane[markers]]
    repeats = markers[on_gpu & np.isin(events.name[markers], events.name[markers[~on_gpu]])]
    return found[~np.isin(found, repeats)] if len(repeats) else found


def _section(table: Table, _scope: Scope, options: PrintOptions, max_rows: int | None) -> Section:
    """Calls that failed are printed even if they are not among the costliest."""
    notes = []
    if "bytes" in table and len(table) and np.isnan(table.numbers("bytes")).all():
        notes.append("Sizes were not recorded, so there is no bandwidth.")
    if "errors" in table and max_rows is not None:
        shown = (np.arange(len(table)) < max_rows) | (table.numbers("errors") > 0)
        table, max_rows = table.take(np.argsort(~shown, kind="stable")), int(shown.sum())
    return table_section(table, options, max_rows, notes)


def _block(spec: TableSpec[_Totals], events: Callable[[Scope], Ints]) -> Block:
    return Block(spec.name, lambda scope: spec.of(lambda: _Totals(scope.index, events(scope))), events, _section)


API = _block(_API, lambda scope: scope.of_kind(EventKind.API))
COPIES = _block(_COPIES, _copies)
MARKERS = _block(_MARKERS, _markers)
