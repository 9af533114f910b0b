"""The operators of a counter workload. Its markers are laid out as a timeline, which gives it the same tables."""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cache, partial
from typing import Any
from weakref import WeakKeyDictionary

from tui.analysis.counters.selection import Selection
from tui.analysis.operators.origin import ORIGIN_COLUMNS, has_operators, origin_columns
from tui.analysis.operators.tables import CATEGORIES, MODULE_TREE, MODULES, OPERATORS, SPECS
from tui.analysis.timeline.index import TimelineIndex
from tui.analysis.timeline.scope import Scope
from tui.core.arrays import Ints, places_in
from tui.core.document import PrintOptions, Section
from tui.core.errors import InputError
from tui.core.grouping import grouped
from tui.core.tables.table import Column, Labels, Table, TableSpec
from tui.data.counters.model import Workload
from tui.data.counters.operator_markers import Frame, MarkedDispatch, read_marked_dispatches
from tui.data.timeline.builder import TimelineBuilder
from tui.data.timeline.model import NONE, EventKind, Role

NO_MARKERS = (
    "This workload has no operator markers. Profile with rocprof-compute's --torch-trace, "
    "and keep the *_marker_api_trace.csv and *_counter_collection.csv files that it writes."
)
_BLOCKS = (CATEGORIES, MODULE_TREE, MODULES, OPERATORS)
_ID = Column[Any]("id", "ID", "integer", about="The dispatch ID")
_KERNEL = Column[Any]("kernel", "Kernel", "kernel")
_EACH = TableSpec[Any](
    "dispatch_operators",
    "Dispatches' operators",
    "A dispatch, with what launched it.",
    [_ID, _KERNEL, *(column for column in ORIGIN_COLUMNS if column.key != "shapes")],
)
_MODULE = re.compile(r"nn\.Module\.(.+)\.forward")
_CACHE: WeakKeyDictionary[Workload, Marked] = WeakKeyDictionary()


@dataclass(frozen=True, eq=False)
class Marked:
    index: TimelineIndex  # its kernels are the workload's dispatches, in order. Only their durations are real times.
    problem: str = ""

    @property
    def kernels(self) -> Ints:
        return self.index.of_kind(EventKind.KERNEL)

    def scope(self, selection: Selection) -> Scope:
        return Scope(self.index).only(self.kernels[selection.rows])

    def dispatch_rows(self, events: Ints) -> Ints:
        return places_in(self.kernels, events)


def marked(workload: Workload) -> Marked:
    if workload not in _CACHE:
        try:
            found, problem = _marks(workload), ""
        except InputError as error:
            found, problem = [None] * len(workload.dispatches), f"{error}."
        _CACHE[workload] = Marked(_as_timeline(workload, found), problem)
    return _CACHE[workload]


def missing_note(workload: Workload) -> str:
    """Why there are no operators to show, or "" if there are some."""
    if not workload.marker_files:
        return NO_MARKERS
    found = marked(workload)
    return "" if has_operators(Scope(found.index)) else found.problem or "No dispatch lies in an operator's marker."


def operator_tables(selection: Selection) -> list[Table]:
    """Empty without markers. The table of operators comes last."""
    if missing_note(selection.workload):
        return []
    scope = marked(selection.workload).scope(selection)
    dispatches, rows = selection.workload.dispatches, selection.rows
    launched_by = {
        _ID: lambda: dispatches.id[rows],
        _KERNEL: lambda: Labels(dispatches.kernel[rows], selection.engine.kernel_names),
        **origin_columns(scope),
    }
    each = Table(_EACH.name, _EACH.title, _EACH.about, launched_by)
    return [each.without("shapes"), *(block.table(scope) for block in _BLOCKS)]


def lazy_operator_tables(selection: Callable[[], Selection]) -> list[Table]:
    """The same tables, declared without reading the workload. They have no rows without markers."""
    made = cache(lambda: {table.name: table for table in operator_tables(selection())})

    def values(name: str, key: str) -> object:
        return made()[name].values(key) if made() else []

    return [
        Table(spec.name, spec.title, spec.about, {one: partial(values, spec.name, one.key) for one in spec.columns})
        for spec in (_EACH, *SPECS)
    ]


def operator_sections(selection: Selection, options: PrintOptions, max_rows: int | None) -> list[Section]:
    if note := missing_note(selection.workload):
        return [Section("Operators", notes=[note])]
    scope = marked(selection.workload).scope(selection)
    sections = [
        block.section(block.table(scope), scope, options, max_rows) for block in _BLOCKS if block.by_default(scope)
    ]
    return [replace(one, notes=[re.sub(r"--block \w+", "--block operators", n) for n in one.notes]) for one in sections]


def _marks(workload: Workload) -> list[MarkedDispatch | None]:
    """For each dispatch. IDs differ between the files, so a kernel's dispatches are paired in order."""
    recorded = [one for pair in workload.marker_files for one in read_marked_dispatches(*pair)]
    by_kernel, dispatches = grouped(recorded, lambda one: one.kernel), workload.dispatches
    marks: list[MarkedDispatch | None] = [None] * len(dispatches)
    for kernel, rows in grouped(range(len(dispatches)), dispatches.kernel.tolist().__getitem__).items():
        own = by_kernel.get(dispatches.kernel_symbols[kernel], [])
        in_order = len(workload.marker_files) == 1 or len({one.stack for one in own}) == 1
        if len(own) == len(rows) and in_order:
            for row, mark in zip(rows, own, strict=True):
                marks[row] = mark if mark.stack else None
    return marks


def _as_timeline(workload: Workload, marks: Sequence[MarkedDispatch | None]) -> TimelineIndex:
    builder, dispatches = TimelineBuilder(workload.path, workload.format), workload.dispatches
    thread, gpu = builder.lane("thread", "Thread"), builder.lane("gpu", "GPU")
    launches: dict[str, int] = {}
    time = 0
    for mark in marks:
        if mark and mark.call not in launches:
            nested = [event for frame in mark.stack for event in _events(frame)]
            end = time + 2 * len(nested) + 1
            for depth, (name, role) in enumerate(nested):
                builder.add(thread, EventKind.HOST, name, time + depth, end - depth, role=role)
            middle = time + len(nested)
            launches[mark.call] = builder.add(thread, EventKind.API, "(no operator)", middle, middle + 1)
            time = end + 1
    for kernel, duration, mark in zip(dispatches.kernel.tolist(), dispatches.duration_ns.tolist(), marks, strict=True):
        end, cause = time + (round(duration) if duration >= 0 else 0), launches[mark.call] if mark else NONE
        name = dispatches.kernel_symbols[kernel]
        builder.add(gpu, EventKind.KERNEL, name, time, end, cause=cause, untimed=not duration >= 0)
        time = end + 1
    return TimelineIndex(builder.build())


def _events(frame: Frame) -> list[tuple[str, Role]]:
    module = _MODULE.fullmatch(frame.name)
    name = module[1] if module else frame.name
    own = (f"nn.Module: {name}", Role.MODULE) if module else (name, Role.OPERATOR)
    return [(f"{frame.file}({frame.line}): calls {name}", Role.PYTHON), own] if frame.file else [own]
