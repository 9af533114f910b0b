"""How readers make a Timeline: events one at a time or by the column, in any order."""

from __future__ import annotations

import re
from array import array
from bisect import bisect_right
from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from operator import itemgetter
from pathlib import Path
from typing import Any, get_args

import numpy as np
from numpy.typing import ArrayLike, NDArray

from tui.core.arrays import GrowingColumns, Ints, Mask, in_pieces, narrowed
from tui.core.errors import InputError
from tui.core.progress import Progress
from tui.core.wording import counted, list_names
from tui.data.io.early_count import EarlyCount
from tui.data.io.files import natural_text_key
from tui.data.origin import Origin
from tui.data.timeline import faults
from tui.data.timeline.attributes import NO_ATTRIBUTES, Attributes
from tui.data.timeline.counter_tracks import MAX_TRACKS, CounterTrack
from tui.data.timeline.faults import Columns, Order
from tui.data.timeline.links import prefer_outer_calls, size_copies
from tui.data.timeline.model import (
    NO_AUTOGRAD,
    NONE,
    EventDetails,
    EventKind,
    Events,
    Flag,
    Gpu,
    Lane,
    LaneKind,
    Role,
    Timeline,
    renumbering,
)

# Each limit is what `analyze` can take in 4 GB of address space.
MAX_EVENTS = 20_000_000
MAX_GPU_EVENTS = 10_000_000
MAX_SLOW_EVENTS = 3_000_000  # where a reader holds Python objects for each event
MAX_LANES = 100_000
MAX_NAMES = 1_000_000
MAX_NAME_TEXT = 200_000_000
MAX_ATTRIBUTES = 250_000
MAX_TIME_NS = 1 << 62
_FIELDS: dict[str, type[np.generic]] = {
    "lane": np.int32, "kind": np.uint8, "name": np.int32, "start": np.int64, "end": np.int64, "bytes": np.int64,
    "failure": np.int32, "cause": np.int32, "flags": np.uint8, "dispatch": np.int64, "correlation": np.int64,
    "role": np.uint8, "attributes": np.int32,
}  # fmt: skip
_IDS = ("dispatch", "correlation")
_OFTEN_UNUSED = (*_IDS, "bytes", "failure")
_BLOCK_VALUES = len(_FIELDS) << 16  # single events are packed into narrow columns this often
_WHAT_IS_KEPT = re.compile(r"; the (events|rows) before .* are kept")
_NAME_WIDTH = 60
_LANE_ORDER = get_args(LaneKind)

Describe = Callable[[int], EventDetails]


class TooManyEvents(InputError):
    pass


class TimelineBuilder:
    """Events are numbered from 0 as they are added; `cause` and `link` take those numbers."""

    def __init__(self, path: Path, format_name: str) -> None:
        self.path = path
        self.format = format_name
        self.system: dict[str, str] = {}
        self.warnings: list[str] = []
        self.synthetic = False
        self.origin = Origin()
        self.gpus: list[Gpu] = []
        self.autograd = NO_AUTOGRAD
        self.counter_tracks: list[CounterTrack] = []  # on the recorder's clock
        self.count = 0
        self.limit = MAX_EVENTS
        self._lanes: dict[tuple[LaneKind, str, str, str, str], int] = {}  # by the fields of Lane
        self._attributes = {NO_ATTRIBUTES: 0}
        self._names: dict[str, int] = {}
        self._name_text = self._gpu_events = 0
        self._rows = array("q")
        self._packed = GrowingColumns(**_FIELDS)
        self._asked_sizes: dict[int, int] = {}
        self._failures: dict[int, int] = {}
        self._late_causes = array("i")  # pairs of work and call
        self._late_attributes: dict[int, int] = {}
        self._describers: list[tuple[int, int, Describe]] = []
        self._assigned: list[tuple[str, Ints | slice]] = []
        self._process_ids: set[tuple[int, str]] = set()

    def lane(self, kind: LaneKind, label: str, device: str = "", thread: str = "") -> int:
        thread = thread or (label if kind == "thread" else "")
        number = self._lanes.setdefault((kind, label, device, "", thread), len(self._lanes))
        self.check_limit(number + 1, MAX_LANES, "threads and streams")
        return number

    @property
    def devices(self) -> set[str]:
        return {device for _, _, device, _, _ in self._lanes}

    def warn(self, file: Path, fault: str) -> None:
        self.warnings.append(f"{file.name}: {fault}.")

    def note_process(self, pid: object, host: object = "") -> None:
        """For each process that the file records. `pid` is a number or its digits."""
        known = str(pid).isdecimal() and len(str(pid)) < 20
        self._process_ids.add((int(str(pid)) if known else NONE, host if isinstance(host, str) else ""))

    def assign(self, events: Ints | slice, process: str) -> None:
        """Assigns events to a process. If there are several processes, each gets lanes and GPUs of its own."""
        self._assigned.append((process, events))

    def name(self, text: str) -> int:
        if (number := self._names.get(text)) is None:
            number = self._names[text] = len(self._names)
            self._name_text += len(text)
            self.check_limit(number + 1, MAX_NAMES, "different names")
            self.check_limit(self._name_text, MAX_NAME_TEXT, "characters in its different names")
        return number

    def attributes(self, attributes: Attributes) -> int:
        number = self._attributes.setdefault(attributes, len(self._attributes))
        self.check_limit(number, MAX_ATTRIBUTES, "different shapes and launch sizes")
        return number

    @property
    def known_attributes(self) -> list[Attributes]:
        """In the order of their numbers."""
        return list(self._attributes)

    def add(
        self,
        lane: int,
        kind: EventKind,
        name: str,
        start: int,
        end: int | None,
        *,
        size: int = NONE,
        failure: str | None = None,
        cause: int = NONE,
        untimed: bool = False,
        dispatch: int = NONE,
        correlation: int = NONE,
        role: Role = Role.OTHER,
        attributes: int = 0,
    ) -> int:
        """Adds one event and returns its number. Without an end it is unfinished, unless it is `untimed`.

        Calls and markers get their role from their kind.
        """
        flags = Flag.UNTIMED if untimed else Flag.UNFINISHED if end is None else 0
        if end is None or untimed:
            end = start
        if not (0 <= start < MAX_TIME_NS and 0 <= end < MAX_TIME_NS):
            start = end = NONE  # left out, with a warning, by `build`
        error = NONE if failure is None else self.name(failure)
        size = size if 0 <= size < MAX_TIME_NS else NONE
        self._rows.extend(
            (
                lane,
                kind,
                self.name(name),
                start,
                end,
                size,
                error,
                cause,
                flags,
                dispatch,
                correlation,
                role,
                attributes,
            )
        )
        if len(self._rows) >= _BLOCK_VALUES:
            self._close_rows()
        return self._number(1)

    def extend(
        self,
        lane: ArrayLike,
        kind: ArrayLike,
        name: ArrayLike,
        start: NDArray[np.int64],
        end: NDArray[np.int64],
        size: ArrayLike = NONE,
        dispatch: ArrayLike = NONE,
        correlation: ArrayLike = NONE,
        attributes: ArrayLike = 0,
        role: ArrayLike = Role.OTHER,
    ) -> int:
        """Adds finished events by the column (a single value applies to all) and returns the first one's number."""
        self._close_rows()
        first = self._number(len(start))
        columns = (lane, kind, name, start, end, size, NONE, NONE, 0, dispatch, correlation, role, attributes)
        self._pack(columns, len(start))
        return first

    def column(self, field: str) -> NDArray[Any]:
        """A field of `Events` so far, which may be changed in place. No event can be added while it is held."""
        self._close_rows()
        return self._packed[field]

    def kernel_starts(self) -> Ints:
        starts: Ints = self.column("start")[self.column("kind") == EventKind.KERNEL.value]
        return starts

    def link(self, work: ArrayLike, cause: ArrayLike) -> None:
        """Sets the call that caused one event, or each of many."""
        if isinstance(work, int) and isinstance(cause, int):
            self._late_causes.extend((work, cause))
        else:
            self.column("cause")[np.asarray(work, np.int64)] = cause

    def size_copies_by_cause(self, sizes: Mapping[int, int]) -> None:
        """Gives a copy without a size the size that its call asked for, if the call caused no other copy."""
        self._asked_sizes |= sizes

    def fail(self, event: int, failure: str) -> None:
        self._failures[event] = self.name(failure)

    def set_attributes(self, event: int, attributes: int) -> None:
        self._late_attributes[event] = attributes

    def add_counter_tracks(self, tracks: list[CounterTrack]) -> None:
        if len(self.counter_tracks) + len(tracks) > MAX_TRACKS:
            self.warn(self.path, f"has more than {MAX_TRACKS:,} counter tracks, the limit; they are left out")
        else:
            self.counter_tracks += tracks

    def describe(self, first: int, describe: Describe) -> None:
        """`describe` reads the arguments of the events added since `first`, and counts them from 0.

        It is cached with the timeline, so it is a dataclass.
        """
        if first < self.count:
            self._describers.append((first, self.count, describe))

    def build(self) -> Timeline:
        """Only once: the timeline takes over the columns."""
        columns = self._columns()
        for field in _IDS:
            columns[field] = narrowed(columns[field], np.int32)
        order = self._without_faults(columns)
        if self._asked_sizes:
            size_copies(columns["kind"], columns["cause"], columns["bytes"], self._asked_sizes)
        new = renumbering(order, self.count)
        for field in _OFTEN_UNUSED:
            if columns[field].min() == columns[field].max():
                columns[field] = np.broadcast_to(columns[field][0], self.count)  # takes no memory
        for field in _FIELDS:  # one at a time, to hold only one column twice
            columns[field] = columns[field][order] if columns[field].strides[0] else columns[field][: len(order)]
        origin = int(columns["start"][0])
        columns["start"] -= origin
        columns["end"] -= origin
        columns["cause"], autograd = new[columns["cause"]], self.autograd.renumbered(new)
        del new
        lanes, columns["lane"] = self._lanes_in_order(columns["lane"])
        events = Events(**columns)
        on_host = np.array([not lane.device for lane in lanes])[events.lane]
        events.role[events.kind == EventKind.API] = Role.CALL
        events.role[(events.kind == EventKind.MARKER) & on_host] = Role.MARKER
        prefer_outer_calls(events, tuple(self._names))
        unrecorded = self._unrecorded(events, tuple(self._names))
        for column in vars(events).values():
            column.flags.writeable = False
        describers = sorted(self._describers, key=itemgetter(0))
        return Timeline(
            path=self.path,
            format=self.format,
            lanes=lanes,
            # JSON allows lone surrogates.
            names=tuple(name.encode(errors="replace").decode() for name in self._names),
            events=events,
            origin_ns=origin,
            system=dict(self.system),
            warnings=tuple(dict.fromkeys(self.warnings)),
            synthetic=self.synthetic,
            origin=self._origin(),
            attributes=tuple(self._attributes),
            autograd=autograd,
            gpus=tuple(dict.fromkeys(self.gpus)),
            counter_tracks=tuple(track.since(origin) for track in self.counter_tracks),
            unrecorded=unrecorded,
            read_arguments=_ArgumentReader(order if describers else order[:0].copy(), describers),
        )

    def _unrecorded(self, events: Events, names: tuple[str, ...]) -> NDArray[np.int64]:
        graphs, kernels = faults.graphs_without_kernels(events, names), faults.launches_without_kernels(events, names)
        for launches, what, remedy in (
            (graphs, "graph launch", "record again without graphs, or with a newer profiler"),
            (kernels, "kernel launch", "the profiler may have dropped them, or stopped before they ran"),
        ):
            if len(launches):
                self.warn(
                    self.path,
                    f"no kernels were recorded for {counted(len(launches), what)}, so kernel totals are too low and "
                    f"idle time is unknown there; {remedy}",
                )
        return faults.possible_run_times(events, names, np.union1d(graphs, kernels))

    def check_limit(self, count: int, limit: int = 0, what: str = "events") -> None:
        """Also for a reader that counts or gathers events before it adds them."""
        if count > (limit := limit or self.limit):
            raise TooManyEvents(f"{self.path}: holds more than {limit:,} {what}, the limit; trace a shorter run")

    def check_gpu_events(self, count: int) -> None:
        self.check_limit(count, MAX_GPU_EVENTS, "kernels and copies")

    def watching_limit(self, progress: Progress, file: Path, *signs: bytes, unless: Sequence[bytes] = ()) -> Progress:
        """Refuses early, by an `EarlyCount` of the file's events."""
        events = EarlyCount(file, progress, signs, unless)

        def report(share: float) -> None:
            progress(share)
            self.check_limit(events.at_least(self.count, share, self.limit))

        return report

    def _origin(self) -> Origin:
        pids = {pid for pid, _ in self._process_ids if pid > 0}
        hosts = {host for _, host in self._process_ids if host}
        origin = replace(self.origin, host=min(hosts)) if len(hosts) == 1 else self.origin
        if len(pids) > 1 or len(hosts) > 1 or self._has_several_processes:
            return replace(origin, rank=None, process=None)
        return replace(origin, process=min(pids)) if pids else origin

    def _number(self, added: int) -> int:
        self.count += added
        self.check_limit(self.count)
        return self.count - added

    def _close_rows(self) -> None:
        if self._rows:
            table = np.frombuffer(self._rows, np.int64).reshape(-1, len(_FIELDS))
            self._pack(table.T, len(table))
            self._rows = array("q")

    def _pack(self, columns: Iterable[ArrayLike], length: int) -> None:
        first = len(self._packed["kind"])
        self._packed.add(columns, length)
        self._gpu_events += int(np.count_nonzero(faults.is_gpu_work(self._packed["kind"][first:])))
        self.check_gpu_events(self._gpu_events)

    def _columns(self) -> Columns:
        if not self.count:
            raise self._nothing_to_show()
        self._close_rows()
        columns = self._packed.take()
        columns["cause"][self._late_causes[::2]] = self._late_causes[1::2]
        columns["failure"][list(self._failures)] = list(self._failures.values())
        columns["attributes"][list(self._late_attributes)] = list(self._late_attributes.values())
        if self._has_several_processes:
            for process, events in self._assigned:
                keys, shared = list(self._lanes), columns["lane"][events]
                own = np.zeros(len(keys), np.int64)
                for lane in np.flatnonzero(np.bincount(shared)).tolist():
                    own[lane] = self._lanes.setdefault((*keys[lane][:3], process, keys[lane][4]), len(self._lanes))
                columns["lane"][events] = own[shared]
        return columns

    @property
    def _has_several_processes(self) -> bool:
        return len({process for process, _ in self._assigned}) > 1

    def _without_faults(self, columns: Columns) -> Order:
        """The events to keep, in order. Corrects the columns in place."""
        start, end, cause = columns["start"], columns["end"], columns["cause"]
        valid = (start >= 0) & (end >= start) & (end < MAX_TIME_NS)
        if invalid := self.count - int(valid.sum()):
            self.warn(self.path, f"left out {invalid:,} of {self.count:,} events for missing or impossible times")
            cause[~valid[cause]] = NONE
        if invalid == self.count:
            raise self._nothing_to_show()
        unfinished = (columns["flags"] & Flag.UNFINISHED.value) != 0
        end[unfinished] = end.max(where=valid, initial=0)
        order, tied = _in_order(columns, valid)
        copies, originals = faults.repeats(columns, tied)
        if len(copies):
            self.warn(self.path, f"left out {counted(len(copies), 'repeated event')}; each counts once")
            kept = np.arange(self.count + 1, dtype=np.int32)
            kept[copies], kept[NONE], valid[copies] = originals, NONE, False
            cause[originals] = np.maximum(cause[originals], cause[copies])
            cause[:], cause[copies] = kept[cause], NONE
            order = order[kept[order] == order]
        lanes, names = [Lane(*key) for key in self._lanes], list(self._names)
        early = faults.impossible_starts(columns, order)
        if 0 < len(early) < len(order):
            first = start[order[~np.isin(order, early)][0]]
            start[early] = np.where(np.isin(cause[early], np.append(early, NONE)), first, start[cause[early]])
            self._mark_untimed(columns, early, "an impossible start, far from the calls and the other work")
        long = faults.overlong_kernels(columns, order, lanes, names)
        self._mark_untimed(columns, long, "an impossible duration, which outlasts later work in the same stream")
        waited = faults.outlasting_waits(columns, order, lanes, names)
        self._mark_untimed(columns, waited, "an impossible duration, which outlasts the host's wait for the GPU")
        if len(early) or len(long) or len(waited):
            end[unfinished] = np.where(unfinished, start, end).max(where=valid, initial=0)
            order, _ = _in_order(columns, valid)
        return order

    def _mark_untimed(self, columns: Columns, events: Ints, fault: str) -> None:
        if len(events):
            texts = list(self._names)
            names = list_names(texts[name][:_NAME_WIDTH] for name in np.unique(columns["name"][events]).tolist())
            self.warn(self.path, f"no time is counted for {counted(len(events), 'event')} with {fault}: {names}")
            columns["end"][events], columns["flags"][events] = columns["start"][events], Flag.UNTIMED

    def _lanes_in_order(self, lane: NDArray[np.int64]) -> tuple[tuple[Lane, ...], NDArray[np.int32]]:
        keys = list(self._lanes)
        in_use = np.zeros(len(keys), bool)
        in_use[lane] = True
        lanes = _named_by_process({number: Lane(*keys[number]) for number in np.flatnonzero(in_use).tolist()})
        used = sorted(
            lanes, key=lambda number: (_LANE_ORDER.index(lanes[number].kind), natural_text_key(lanes[number].label))
        )
        place = np.zeros(len(keys), np.int32)
        place[used] = np.arange(len(used))
        return tuple(lanes[number] for number in used), place[lane]

    def _nothing_to_show(self) -> InputError:
        nothing = "holds no calls, kernels, copies or markers"
        if not self.warnings:
            return InputError(f"{self.path}: {nothing}; rocprofv3 --runtime-trace records them")
        fault = self.warnings[0].removeprefix(f"{self.path.name}: ").rstrip(".")
        if stopped := _WHAT_IS_KEPT.search(fault):
            return InputError(f"{self.path}: {fault[: stopped.start()]}; no event could be read")
        return InputError(f"{self.path}: {nothing} ({fault})")


def _in_order(columns: Columns, kept: Mask) -> tuple[Order, Order]:
    """These events sorted by start, the longer first, and those that share their start with another."""
    start, end = columns["start"], columns["end"]
    order = np.argsort(start, kind="stable").astype(np.int32)
    order = order if kept.all() else order[kept[order]]
    # Few events share a start, so only those need the second key.
    same = in_pieces(lambda one, following: start[one] == start[following], order[:-1], order[1:])
    tied = np.flatnonzero(np.append(same, False) | np.append(False, same))
    order[tied] = order[tied][np.lexsort((-end[order[tied]], start[order[tied]]))]
    return order, order[tied]


def _named_by_process(lanes: dict[int, Lane]) -> dict[int, Lane]:
    users = Counter(device for device, _ in {(lane.device, lane.process) for lane in lanes.values()})
    return {
        number: replace(
            lane,
            label=f"{lane.label} ({lane.process})",
            device=f"{lane.device} ({lane.process})" if lane.device and users[lane.device] > 1 else lane.device,
        )
        if lane.process
        else lane
        for number, lane in lanes.items()
    }


@dataclass(frozen=True, eq=False)
class _ArgumentReader:
    numbers: NDArray[np.int32]  # the builder's number of each event
    describers: list[tuple[int, int, Describe]]  # in the order of their first events

    def __call__(self, event: int) -> EventDetails:
        number = int(self.numbers[event]) if self.describers else NONE
        if (place := bisect_right(self.describers, number, key=itemgetter(0)) - 1) < 0:
            return {}
        first, stop, describe = self.describers[place]
        try:
            return describe(number - first) if number < stop else {}
        except InputError as error:
            return {"Details": str(error)}
