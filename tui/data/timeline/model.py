"""A recorded timeline: what ran when, on which lane, and which call caused it.

Apart from `Timeline.read_arguments`, it consists of arrays and small tables of plain values.
"""

from __future__ import annotations

import math
import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from enum import IntEnum, IntFlag
from functools import cached_property
from pathlib import Path
from typing import Any, Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from tui.core.arrays import Ints
from tui.data.gpu.registers import Registers, trusted_registers
from tui.data.origin import Origin
from tui.data.timeline.attributes import NO_ATTRIBUTES, Attributes, LaunchConfig
from tui.data.timeline.attributes import NONE as NONE
from tui.data.timeline.counter_tracks import CounterTrack
from tui.data.timeline.details import as_text, attribute_pairs
from tui.data.timeline.nesting import find_parents

UNKNOWN_PROCESS = "unknown process"  # its lanes may mix the work of several

LaneKind = Literal["thread", "marker", "gpu", "copy"]
# Sizes are x * y * z, in work-items. `vector_registers` is VGPRs and AGPRs together, often known when the two are not.
LaunchField = Literal[
    "grid_size", "workgroup_size", "lds_bytes", "scratch_bytes", "vgprs", "agprs", "vector_registers", "sgprs",
    "stream", "queue",
]  # fmt: skip
EventDetails = Mapping[str, str]  # label -> text, in the order to show


class EventKind(IntEnum):
    API = 0  # a runtime call on a host thread: HIP, HSA, OpenCL, RCCL
    KERNEL = 1
    COPY = 2  # the transfer itself, not the call that asked for it
    MARKER = 3  # a range or an instant named by the program, on the host or projected onto a stream
    HOST = 4  # other host work: a framework's operators, Python functions
    OTHER = 5  # other device work: fills, barriers


class Role(IntEnum):
    """What a host event is."""

    OTHER = 0  # also everything on a GPU, including markers projected onto a stream
    CALL = 1
    OPERATOR = 2
    PYTHON = 3  # a function, named "train.py(12): step"
    MODULE = 4  # named "nn.Module: Linear_0"
    MARKER = 5


class Flag(IntFlag):
    UNFINISHED = 1  # never ended; `end` is the end of the recording, so do not add up its duration
    UNTIMED = 2  # the duration is unknown (a HIP log, a bad timestamp); `end` is `start`


@dataclass(frozen=True)
class Lane:
    kind: LaneKind  # "gpu" is a stream or a queue
    label: str  # "Thread 4211", "GPU 0 stream 1", "Host to device"
    device: str = ""  # "GPU 0" on the lanes of a device; "GPU 0 (TP01)" where several processes use that number
    process: str = ""  # "TP01", "process 2"; only where the recording holds several
    thread: str = ""  # the same for a host thread's lane and its marker lane

    @property
    def gpu(self) -> int:
        """The number in `device`, or NONE."""
        return int(match[1]) if (match := re.match(r"GPU ([0-9]{1,18})\b", self.device)) else NONE


class Gpu(NamedTuple):
    number: int = NONE  # as in `Lane.device`; NONE if the recording numbers its GPUs and its events differently
    name: str = ""  # "AMD Instinct MI300X"
    arch: str = ""  # "gfx942", "sm_90"
    compute_units: int = NONE
    wave_size: int = NONE
    max_waves_per_cu: int = NONE
    lds_bytes: int = NONE  # per compute unit
    memory_bytes: int = NONE
    clock_mhz: int = NONE


@dataclass(frozen=True, eq=False)
class Events:
    """One read-only array per property. Sorted by start, and an event comes before those that it encloses.

    IDs take 32 bits if they fit.
    """

    lane: NDArray[np.int32]  # index into Timeline.lanes; events of a lane may nest or overlap
    kind: NDArray[np.uint8]  # an EventKind
    name: NDArray[np.int32]  # index into Timeline.names
    start: NDArray[np.int64]  # nanoseconds since the first event
    end: NDArray[np.int64]  # never before start
    bytes: NDArray[np.int64]  # size of a copy or a fill, or NONE
    failure: NDArray[np.int32]  # index into Timeline.names of the error that a call returned, or NONE
    cause: NDArray[np.int32]  # the event of the call that caused this GPU work, or NONE; many may share one
    flags: NDArray[np.uint8]  # Flag bits
    dispatch: NDArray[np.int64]  # the dispatch ID that the profiler recorded for a kernel, or NONE
    correlation: NDArray[np.int64]  # the profiler's ID for a call and its GPU work, or NONE; unique per process
    role: NDArray[np.uint8]  # a Role
    attributes: NDArray[np.int32]  # index into Timeline.attributes; 0 if there are none

    def __len__(self) -> int:
        return len(self.start)


@dataclass(frozen=True, eq=False)
class Autograd:
    """A row for each operator that has a sequence number, in the order of the events."""

    event: Ints
    forward: Ints  # the event of the forward operator that a backward operator belongs to, or NONE

    def renumbered(self, new: NDArray[np.int32]) -> Autograd:
        """`new` maps each old event number, and NONE, to the new one or NONE."""
        event: NDArray[Any] = new[self.event]
        rows = np.argsort(event)[np.count_nonzero(event == NONE) :]
        forward: NDArray[Any] = new[self.forward[rows]]
        return Autograd(event[rows], forward)


NO_AUTOGRAD = Autograd(*np.empty((2, 0), np.int64))


def no_arguments(_event: int) -> EventDetails:
    return {}


@dataclass(frozen=True, eq=False)
class Timeline:
    path: Path
    format: str  # to show: "rocpd database", "PyTorch trace"
    lanes: tuple[Lane, ...]  # in the order to show: threads, markers, streams, copies; none is empty
    names: tuple[str, ...]  # each text once; not all need be in use
    events: Events  # at least one
    origin_ns: int = 0  # the recorder's clock at time 0
    system: Mapping[str, str] = field(default_factory=dict)  # label -> text: "GPU 0", "Host", "Command"
    warnings: tuple[str, ...] = ()
    synthetic: bool = False
    origin: Origin = field(default_factory=Origin)
    attributes: tuple[Attributes, ...] = (NO_ATTRIBUTES,)  # each distinct value once; not all need be in use
    autograd: Autograd = NO_AUTOGRAD
    gpus: tuple[Gpu, ...] = ()
    counter_tracks: tuple[CounterTrack, ...] = ()
    # A row for each kernel or graph launch without recorded work: the start and end of when it may have run.
    unrecorded: NDArray[np.int64] = field(default_factory=lambda: np.empty((0, 2), np.int64))
    # What is too varied to store: a call's arguments, or a log's line. May read the file again; never raises.
    read_arguments: Callable[[int], EventDetails] = no_arguments
    captures: tuple[Path, ...] = ()  # traces beside it that recorded its graphs; set after reading, so never cached

    @property
    def duration_ns(self) -> int:
        return int(self.events.end.max())

    @cached_property
    def has_shapes(self) -> bool:
        return any(one.inputs and one.inputs.dims for one in self.attributes)

    @cached_property
    def has_operators(self) -> bool:
        return bool((self.events.role == Role.OPERATOR.value).any())

    @cached_property
    def has_stacks(self) -> bool:
        return any((self.events.role == role.value).any() for role in (Role.PYTHON, Role.MODULE))

    @cached_property
    def parent(self) -> NDArray[np.int32]:
        """For each host event, the innermost event around it on its thread's lanes; otherwise NONE."""
        numbers: dict[tuple[str, str], int] = {}
        threads = [
            numbers.setdefault((lane.process, lane.thread), len(numbers)) if lane.thread else NONE
            for lane in self.lanes
        ]
        events = self.events
        return find_parents(
            np.array(threads, np.int32)[events.lane], events.start, events.end, events.role == Role.CALL
        )

    def launch_column(self, field: LaunchField, kernels: Ints) -> Ints:
        """For these kernel events; NONE where it is unknown, or where the profiler is known to misreport it."""
        archs, table = self._launch_table
        rows = (archs[self.events.lane[kernels]] if archs.any() else 0), self.events.attributes[kernels]
        column: Ints = table[field][rows]
        return column

    @cached_property
    def _launch_table(self) -> tuple[Ints, dict[str, Ints]]:
        """Each lane's row, and each field with a row for each architecture and a column for each of `attributes`."""
        configs = [one.launch or LaunchConfig() for one in self.attributes]
        fields = {name: [getattr(one, name) for one in configs] for name in ("lds_bytes", "scratch_bytes", "sgprs")}
        fields |= {f"{name}_size": [_total(getattr(one, name)) for one in configs] for name in ("grid", "workgroup")}
        fields |= {name: [getattr(one, name) for one in self.attributes] for name in ("stream", "queue")}
        trusted = [(one.vgprs, one.agprs, one.total) for one in self.vector_registers.values()]
        counts = np.nan_to_num(trusted or np.full((1, 3, len(configs)), NONE), nan=NONE).astype(np.int64)
        table = {name: np.tile(np.array(values, np.int64), (len(counts), 1)) for name, values in fields.items()}
        table |= dict(zip(("vgprs", "agprs", "vector_registers"), counts.swapaxes(0, 1), strict=True))
        rows = {arch: row for row, arch in enumerate(self.vector_registers)}
        return np.array([rows.get(self.arch_of(lane), 0) for lane in range(len(self.lanes))]), table

    @cached_property
    def vector_registers(self) -> dict[str, Registers]:
        """For each architecture, the counts that can be trusted, with a row for each item of `attributes`."""
        configs = [one.launch or LaunchConfig() for one in self.attributes]
        counts = np.array([(one.vgprs, one.agprs) for one in configs], np.float64)
        counts[counts == NONE] = np.nan
        archs = {self.arch_of(number) for number, lane in enumerate(self.lanes) if lane.kind == "gpu"}
        return {arch: trusted_registers(arch, *counts.T) for arch in archs}

    def gpu_of(self, lane: int) -> Gpu | None:
        """The GPU with the lane's number; failing that, the model that all the recording's GPUs share."""
        number = self.lanes[lane].gpu
        models = {gpu._replace(number=number) for gpu in self.gpus if gpu.number == number != NONE}
        models = models or {gpu._replace(number=number) for gpu in self.gpus}
        return models.pop() if len(models) == 1 else None

    def arch_of(self, lane: int) -> str:
        return gpu.arch if (gpu := self.gpu_of(lane)) else ""

    def attributes_of(self, event: int) -> Attributes:
        return self.attributes[int(self.events.attributes[event])]

    def take(self, kept: NDArray[np.integer]) -> Timeline:
        """A timeline of only these events, given in ascending order. Lanes, names and time 0 stay the same."""
        new = renumbering(kept, len(self.events))
        events = Events(**{name: column[kept] for name, column in vars(self.events).items()})
        return replace(
            self,
            events=replace(events, cause=new[events.cause]),
            autograd=self.autograd.renumbered(new),
            read_arguments=lambda event: self.read_arguments(int(kept[event])),
        )

    def details(self, event: int) -> EventDetails:
        """Everything else that is known about an event, as text."""
        events = self.events
        registers = self.vector_registers.get(self.arch_of(int(events.lane[event])))
        pairs = attribute_pairs(self.attributes_of(event), registers, int(events.attributes[event]))
        ids = ("Dispatch", events.dispatch[event]), ("Correlation", events.correlation[event])
        return {**self.read_arguments(event), **as_text([*pairs, *ids])}

    def name_of(self, event: int) -> str:
        return self.names[int(self.events.name[event])]

    def failure_of(self, event: int) -> str | None:
        failure = self.events.failure[event]
        return None if failure == NONE else self.names[failure]


def renumbering(kept: NDArray[np.integer], count: int) -> NDArray[np.int32]:
    """Maps each of `count` events to its index in `kept`, or to NONE. An extra last item maps NONE to NONE."""
    new = np.full(count + 1, NONE, np.int32)
    new[kept] = np.arange(len(kept), dtype=np.int32)
    return new


def _total(sizes: tuple[int, ...]) -> int:
    return total if sizes and (total := math.prod(sizes)) < 1 << 63 else NONE
