"""For each GPU event, what launched it; and for each operator call, the GPU time that it launched."""

from __future__ import annotations

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple
from weakref import WeakKeyDictionary

import numpy as np
from numpy.typing import NDArray

from tui.analysis.operators.callers import PYTORCH, Callers, Calls, Modules, find_callers, uses_ranges
from tui.analysis.operators.categories import Category, category_of
from tui.analysis.operators.graphs.grafting import with_replays
from tui.analysis.operators.graphs.matching import match_replays
from tui.analysis.timeline.index import TimelineIndex
from tui.analysis.timeline.scope import Scope
from tui.core.arrays import PIECE, Ints, in_pieces, narrowed, numbered, places_in
from tui.data.timeline.attributes import Attributes, Inputs
from tui.data.timeline.model import NONE, EventKind, Events, Role

_CACHE: WeakKeyDictionary[TimelineIndex, Attribution] = WeakKeyDictionary()


class CallTimes(NamedTuple):
    call: Ints  # rows in Calls, ascending
    gpu_ns: Ints  # the time during which at least one of the call's events ran


@dataclass(frozen=True, eq=False)
class Attribution:
    """A row for each timed GPU event. Where the launch was not recorded, the row has NONE and False."""

    events: Events
    work: Ints  # each row's event, ascending
    by: Callers
    calls: Calls
    modules: Modules
    names: list[str]  # the index's names, then those of capture traces
    attributes: tuple[Attributes, ...]  # likewise
    from_pytorch: bool
    graph_notes: tuple[str, ...] = ()  # which graph launches matched a capture, and why others did not

    @cached_property
    def has_operators(self) -> bool:
        """Whether the recording says more about its launches than the runtime call."""
        return bool(self.calls.is_operator.any()) or (self.from_pytorch and len(self.calls.name) > 0)

    @property
    def launch(self) -> Ints:
        """The event of the runtime call, or NONE."""
        return self.events.cause[self.work].astype(np.int64)

    @cached_property
    def operator(self) -> Ints:
        """The name of the owning call, as an index into `names`, or NONE."""
        return narrowed(np.append(self.calls.name, NONE), np.int32)[self.by.call]

    @cached_property
    def category(self) -> Ints:
        """A Category."""
        names, size = [*self.names, ""], len(self.names) + 1
        operator = np.where(np.append(self.calls.is_operator, False)[self.by.call], self.operator, size - 1)
        kernel = np.where(self.events.kind[self.work] == EventKind.KERNEL, self.events.name[self.work], size - 1)
        example, pair = numbered(operator.astype(np.int64) * size + kernel)
        pairs = zip(operator[example].tolist(), kernel[example].tolist(), strict=True)
        of_pair = np.array([category_of(names[one], names[other]) for one, other in pairs], np.int64)
        found: Ints = narrowed(of_pair)[pair]
        found[self.by.in_optimizer & (found != Category.COMMUNICATION)] = Category.OPTIMIZER
        return found

    def rows_of(self, events: Ints) -> Ints:
        """Each event's row, or NONE if it is not timed GPU work."""
        if not len(self.work):
            return np.full(len(events), NONE)

        def find(some: Ints) -> Ints:
            rows = np.minimum(places_in(self.work, some), len(self.work) - 1)
            return np.where(self.work[rows] == some, rows, NONE).astype(self.work.dtype)

        return in_pieces(find, events)

    def text(self, name: int) -> str:
        return "" if name == NONE else self.names[name]

    def name_of(self, call: int) -> str:
        return self.names[int(self.calls.name[call])]

    def inputs_of(self, call: int) -> Inputs | None:
        return self.attributes[int(self.calls.attributes[call])].inputs

    def chain(self, call: int) -> list[int]:
        """The call and the operator calls around it, innermost first."""
        return _ancestry(self.calls.parent, call)

    def module_path(self, module: int) -> list[str]:
        """Outermost first: ["Block_0", "Linear_2"]."""
        return [self.module_name(row) for row in reversed(_ancestry(self.modules.parent, module))]

    def module_name(self, module: int) -> str:
        return self.names[int(self.modules.name[module])].removeprefix("nn.Module: ")

    def enclosing(self, rows: Ints) -> tuple[Ints, Ints]:
        """Pairs of a call and a row, for every call around each of these rows."""
        calls, pairs = self.by.call[rows], [(rows[:0], rows[:0])]
        while (known := calls != NONE).any():
            calls, rows = calls[known], rows[known]
            pairs.append((calls, rows))
            calls = self.calls.parent[calls]
        return np.concatenate([pair[0] for pair in pairs]), np.concatenate([pair[1] for pair in pairs])

    def shares(self, groups: Ints, rows: Ints) -> Ints:
        """The time that each row adds to the cover of its group: its duration, less what earlier rows overlap."""
        order = np.lexsort((rows, groups))
        shares, carried = np.empty(len(rows), np.int64), order[:0]
        for at in range(0, len(rows), PIECE):
            piece = np.append(carried, order[at : at + PIECE])
            group, work = groups[piece], self.work[rows[piece]]
            shares[piece[len(carried) :]] = self._ordered_shares(group, work)[len(carried) :]
            # Of the group that may go on in the next piece, only the row that ends last matters there.
            carried = piece[[np.where(group == group[-1], self.events.end[work], NONE).argmax()]]
        return shares

    def _ordered_shares(self, group: Ints, work: Ints) -> Ints:
        start, end = self.events.start[work], self.events.end[work]
        # Ranks of the end times, offset by group, let one running maximum serve all groups without overflow.
        ends, rank = np.unique(end, return_inverse=True)
        offset = np.cumsum(np.diff(group, prepend=group[:1]) != 0) * len(ends)
        before = np.roll(np.maximum.accumulate(offset + rank), 1) - offset
        before[:1] = NONE
        reached = np.where(before >= 0, ends[np.maximum(before, 0)], start)
        shares: Ints = np.maximum(end - np.maximum(start, reached), 0)
        return shares

    def cover(self, calls: Ints, rows: Ints) -> CallTimes:
        """From pairs of a call and a row."""
        distinct, number = np.unique(calls, return_inverse=True)
        return CallTimes(distinct, np.bincount(number, self.shares(calls, rows)).astype(np.int64))


def attribution_of(index: TimelineIndex) -> Attribution:
    if index not in _CACHE:
        _CACHE[index] = _attribute(index)
    return _CACHE[index]


def rows_in(scope: Scope) -> Ints:
    """The rows of the scope's GPU work, ascending. Where kernels are picked, only theirs."""
    picked = scope.picked_kernels is not None
    work = scope.launches if picked else scope.of_kind(EventKind.KERNEL, EventKind.COPY, EventKind.OTHER)
    rows = attribution_of(scope.index).rows_of(work)
    return rows.compress(rows != NONE)


def enclosed_times(scope: Scope) -> CallTimes:
    """For each call, the cover of all the scope's work that it encloses, at any depth."""
    attribution = attribution_of(scope.index)
    return attribution.cover(*attribution.enclosing(scope.once(rows_in)))


def _attribute(index: TimelineIndex) -> Attribution:
    timeline, work = index.timeline, index.gpu_work
    cause: NDArray[Any] = index.events.cause[work]
    # Most timelines that are not PyTorch's have no ranges, and their many launches need not be looked at.
    launched = (cause != NONE) & (not uses_ranges(timeline) or (index.events.role == Role.MARKER).any())
    callers, calls, modules = find_callers(timeline, cause[launched])
    columns = {}
    for key, values in vars(callers).items():
        unknown = values.dtype.type(False if values.dtype == bool else NONE)
        columns[key] = np.broadcast_to(unknown, len(work))  # takes no memory
        if (values != unknown).any():
            columns[key] = columns[key].copy()
            columns[key][launched] = values
    from_pytorch = timeline.format == PYTORCH
    by = Callers(**columns)
    attribution = Attribution(index.events, work, by, calls, modules, index.names, timeline.attributes, from_pytorch)
    if not from_pytorch:
        return attribution
    replays, notes = match_replays(index)
    return replace(with_replays(attribution, replays) if replays else attribution, graph_notes=tuple(notes))


def _ancestry(parent: Ints, row: int) -> list[int]:
    rows = []
    while row != NONE:
        rows.append(row)
        row = int(parent[row])
    return rows
