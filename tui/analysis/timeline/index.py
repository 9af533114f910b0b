"""Lookups over a timeline's events. Each is built when it is first needed."""

from __future__ import annotations

from collections.abc import Callable
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from tui.analysis.compare.kernels import KernelTimes
from tui.analysis.compare.noise import sample_launches
from tui.analysis.kernels.stats import rank_by_time
from tui.analysis.timeline.calls import is_copy_kernel, is_transfer_kernel
from tui.analysis.timeline.findings import thresholds
from tui.analysis.timeline.intervals import Intervals
from tui.analysis.timeline.steps import Step, find_steps, launched_earlier
from tui.analysis.timeline.tracks import Track, make_tracks
from tui.core.arrays import Floats, Ints, Mask, in_pieces, narrowed, places_in, positions
from tui.core.kernels.collectives import is_collective
from tui.core.kernels.key import kernel_keys
from tui.core.kernels.runtime import is_runtime_kernel
from tui.core.period import Period
from tui.core.tables.table import Labels
from tui.data.timeline.faults import is_gpu_work
from tui.data.timeline.model import NONE, EventKind, LaunchField, Timeline


def nan_for_none(values: NDArray[np.integer]) -> Floats:
    return np.where(values == NONE, np.nan, values)


class TimelineIndex:
    def __init__(self, timeline: Timeline) -> None:
        self.timeline, self.events = timeline, timeline.events
        self.whole = Period(0, timeline.duration_ns)
        self._by_kind: dict[tuple[EventKind, ...], Ints] = {}
        launched = np.flatnonzero(np.bincount(self.events.name[self.of_kind(EventKind.KERNEL)])).tolist()
        keys = kernel_keys([timeline.names[name] for name in launched])
        self.kernels = list({key.name: key for key in keys}.values())  # one for each demangled name
        self.kernel_names = [key.name for key in self.kernels]
        self.names = list(timeline.names)  # with kernels demangled
        self.kernel_of_name = np.full(len(self.names), NONE)  # index into kernels
        numbers = {name: number for number, name in enumerate(self.kernel_names)}
        for name, key in zip(launched, keys, strict=True):
            self.names[name], self.kernel_of_name[name] = key.name, numbers[key.name]

    def only_devices(self, devices: list[str]) -> TimelineIndex:
        """Without the other GPUs' work. Times and dispatch IDs stay the same; events are renumbered."""
        narrowed = TimelineIndex(self.timeline.take(self.on_devices(self.of_kind(), devices)))
        narrowed.whole = self.whole
        narrowed.launch_ids = self.ids_of(self.on_devices(self.of_kind(EventKind.KERNEL), devices))
        return narrowed

    def name_of(self, event: int) -> str:
        return self.names[int(self.events.name[event])]

    def period_of(self, event: int) -> Period:
        return Period(int(self.events.start[event]), int(self.events.end[event]))

    def span_of(self, events: Ints) -> Period:
        """From the first start to the last end."""
        start, end = self.events.start[events], self.events.end[events]
        return Period(int(start.min()), int(end.max())) if len(events) else Period(0, 0)

    def of_kind(self, *kinds: EventKind) -> Ints:
        """The events of these kinds, or of every kind."""
        if not kinds:
            return np.arange(len(self.events))
        if kinds not in self._by_kind:
            self._by_kind[kinds] = positions(np.any([self.events.kind == kind.value for kind in kinds], axis=0))
        return self._by_kind[kinds]

    def named(self, events: Ints, test: Callable[[str], bool]) -> Mask:
        """Which of these events have a name that passes the test."""
        names = self.events.name[events]
        passes = np.zeros(len(self.names), dtype=bool)
        passes[names] = True
        used = np.flatnonzero(passes)
        passes[used] = [test(self.names[name]) for name in used.tolist()]
        return passes[names]

    def touching(self, events: Ints, period: Period | None) -> Ints:
        """The events that overlap the period, and instants in it or on its edges."""
        if period is None:
            return events

        def touches(some: Ints) -> Mask:
            start, end = self.events.start[some], self.events.end[some]
            instant = (start == end) & (start >= period.start) & (start <= period.end)
            found: Mask = instant | ((end > period.start) & (start < period.end))
            return found

        return events if (found := in_pieces(touches, events)).all() else events[found]

    def durations(self, events: Ints) -> Floats:
        """NaN for an event that never ended or was not timed."""
        start, end, flags = self.events.start, self.events.end, self.events.flags
        return in_pieces(lambda some: np.where(flags[some] == 0, end[some] - start[some], np.nan), events)

    def sizes(self, events: Ints) -> Floats:
        return nan_for_none(self.events.bytes[events])

    def lane_labels(self, events: Ints) -> Labels:
        return Labels(self.events.lane[events], [lane.label for lane in self.timeline.lanes])

    def kernel_of(self, launches: Ints) -> Ints:
        """Each launch's index into `kernels`."""
        return self.kernel_of_name[self.events.name[launches]]

    def launch_column(self, field: LaunchField, launches: Ints) -> Floats:
        return in_pieces(lambda some: nan_for_none(self.timeline.launch_column(field, some)), launches)

    def times_of(self, launches: Ints) -> KernelTimes:
        kernel, durations = narrowed(self.kernel_of(launches), np.int32), self.durations(launches)

        def sizes(at: Ints) -> list[Floats]:
            return [self.launch_column(field, launches[at]) for field in ("grid_size", "workgroup_size")]

        samples = sample_launches(kernel, durations, sizes)
        return KernelTimes(self.kernel_names, rank_by_time(kernel, durations), samples)

    @cached_property
    def kernel_times(self) -> KernelTimes:
        return self.times_of(self.of_kind(EventKind.KERNEL))

    def union(self, events: Ints) -> Intervals:
        return Intervals.union(self.events.start[events], self.events.end[events])

    @cached_property
    def launch_ids(self) -> Ints:
        """Each launch's recorded dispatch ID. Those without one are numbered by start, from 0 or after the highest."""
        recorded = self.events.dispatch[self.of_kind(EventKind.KERNEL)]
        known = recorded != NONE
        return np.where(known, recorded, recorded.max(initial=NONE) + np.cumsum(~known))

    def ids_of(self, launches: Ints) -> Ints:
        return self.launch_ids[places_in(self.of_kind(EventKind.KERNEL), launches)]

    @cached_property
    def gpu_work(self) -> Ints:
        """Timed kernels, copies and fills."""
        return positions(is_gpu_work(self.events.kind) & (self.events.flags == 0))

    @cached_property
    def compute(self) -> Ints:
        """Timed kernels, except the runtime's own copy and fill kernels."""
        return self.gpu_work if (own := self.is_own_kernel(self.gpu_work)).all() else self.gpu_work[own]

    def is_own_kernel(self, work: Ints) -> Mask:
        own: Mask = (self.events.kind[work] == EventKind.KERNEL) & ~self.named(work, is_transfer_kernel)
        return own

    def is_communication(self, work: Ints) -> Mask:
        communicates: Mask = (self.events.kind[work] == EventKind.KERNEL) & self.named(work, is_collective)
        return communicates

    def is_copy(self, work: Ints) -> Mask:
        copies: Mask = (self.events.kind[work] == EventKind.COPY) | self.named(work, is_copy_kernel)
        return copies

    @property
    def is_pytorch(self) -> bool:
        return self.timeline.has_operators

    @cached_property
    def steps(self) -> list[Step]:
        return find_steps(self.timeline)

    @cached_property
    def launched_earlier(self) -> Ints:
        """GPU work that was launched before the profiler started."""
        return launched_earlier(self.timeline)

    @cached_property
    def busy(self) -> Intervals:
        return self.union(self.gpu_work)

    @cached_property
    def computing(self) -> Intervals:
        return self.union(self.compute)

    @cached_property
    def unrecorded(self) -> Intervals:
        """Where work may have run that was launched but not recorded."""
        return Intervals.union(*self.timeline.unrecorded.T)

    @cached_property
    def uncertain(self) -> Intervals:
        """`unrecorded`, and the gap after any work without a valid time. Findings ignore these periods."""
        start = self.events.start[is_gpu_work(self.events.kind) & (self.events.flags != 0)]
        following = np.append(self.busy.start, self.whole.end)[np.searchsorted(self.busy.start, start, "right")]
        return self.unrecorded.joined(Intervals.union(start, following))

    @cached_property
    def working_period(self) -> Period | None:
        """From the program's first kernel to its last. What lies outside is set-up and shut-down."""
        own = self.compute[~self.named(self.compute, is_runtime_kernel)]
        return self.span_of(own) if len(own) else None

    @cached_property
    def devices(self) -> list[str]:
        return list(dict.fromkeys(lane.device for lane in self.timeline.lanes if lane.device))

    def on_devices(self, events: Ints, devices: list[str]) -> Ints:
        """An event of a lane that names no device is kept."""
        kept = np.array([lane.device in ("", *devices) for lane in self.timeline.lanes])
        return events.compress(kept[self.events.lane[events]])

    @cached_property
    def tracks(self) -> list[Track]:
        return make_tracks(self.timeline)

    @cached_property
    def track_of(self) -> NDArray[np.int32]:
        """Each event's index into `tracks`."""
        rows = np.zeros(len(self.events), np.int32)
        for row, track in enumerate(self.tracks):
            rows[track.events] = row
        return rows

    @cached_property
    def _work_by_cause(self) -> tuple[Ints, Ints]:
        work = np.flatnonzero(self.events.cause != NONE)
        work = work[np.argsort(self.events.cause[work], kind="stable")]
        return self.events.cause[work].astype(np.int64), work

    def work_of(self, event: int) -> Ints:
        """The GPU work that a call caused, or that the calls inside a call, an operator or a marker caused."""
        causes, work = self._work_by_cause
        events, lanes = self.events, self.timeline.lanes
        lane = int(events.lane[event])
        stop = max(int(np.searchsorted(events.start, events.end[event])), event + 1)
        first, last = np.searchsorted(causes, (event, stop)).tolist()
        calls = causes[first:last]
        # A marker has a lane of its own, and covers the calls of every thread of its process.
        own = events.lane[calls] == lane
        if lanes[lane].kind == "marker" and not lanes[lane].device:
            own = np.array([other.process == lanes[lane].process for other in lanes])[events.lane[calls]]
        inside = own & (events.end[calls] <= events.end[event])
        return np.sort(work[first:last][inside])

    def copy_time_limit(self, calls: Ints) -> Floats:
        """The most time that each call's copy can explain, staging included. Infinite if its work was not recorded."""
        causes, work = self._work_by_cause
        first, stop = np.searchsorted(causes, calls), np.searchsorted(causes, calls, "right")
        only = work[np.minimum(first, len(work) - 1)] if len(work) else calls
        size, transfer = self.events.bytes[only], self.durations(only)
        staging = np.where(size == NONE, transfer * thresholds.MAX_STAGING_RATIO, size * thresholds.MAX_NS_PER_BYTE)
        return np.where((stop - first == 1) & (transfer >= 0), thresholds.COPY_CALL_NS + transfer + staging, np.inf)

    def cause_of(self, event: int) -> int | None:
        cause = int(self.events.cause[event])
        return None if cause == NONE else cause
