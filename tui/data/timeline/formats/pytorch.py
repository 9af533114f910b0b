"""The events of the PyTorch profiler. On ROCm its categories keep their CUDA names."""

from __future__ import annotations

from array import array
from collections.abc import Sequence
from enum import IntEnum
from functools import cache
from itertools import compress
from operator import attrgetter
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from tui.core.arrays import Ints
from tui.core.wording import counted, list_names
from tui.data.io.json_records import KeyTable, field_of
from tui.data.io.json_stream import dig, objects_in
from tui.data.io.recorded_text import kernel_symbol
from tui.data.origin import Origin
from tui.data.timeline import vocabulary
from tui.data.timeline.attributes import NO_ATTRIBUTES, Attributes
from tui.data.timeline.builder import MAX_TIME_NS, TimelineBuilder
from tui.data.timeline.faults import is_gpu_work
from tui.data.timeline.formats import pytorch_arguments
from tui.data.timeline.formats.call_arguments import CallArguments
from tui.data.timeline.formats.chrome_events import Event, nanoseconds
from tui.data.timeline.formats.chrome_samples import ChromeSamples
from tui.data.timeline.formats.pytorch_arguments import ArgumentDecoder
from tui.data.timeline.formats.pytorch_autograd import AutogradLinks
from tui.data.timeline.formats.pytorch_processes import Source, find_processes, split_pid
from tui.data.timeline.links import find_calls
from tui.data.timeline.model import NONE, UNKNOWN_PROCESS, EventKind, Role
from tui.data.timeline.vocabulary import whole_number, whole_numbers

# In lower case, with the spellings from before PyTorch 1.13.
_KINDS = {
    "cuda_runtime": EventKind.API, "cuda_driver": EventKind.API, "runtime": EventKind.API,
    "kernel": EventKind.KERNEL, "gpu_memcpy": EventKind.COPY, "memcpy": EventKind.COPY,
    "gpu_memset": EventKind.OTHER, "memset": EventKind.OTHER,
    "user_annotation": EventKind.MARKER, "gpu_user_annotation": EventKind.MARKER,
    "cpu_op": EventKind.HOST, "operator": EventKind.HOST, "python_function": EventKind.HOST,
}  # fmt: skip
_ROLES = {"cpu_op": Role.OPERATOR, "operator": Role.OPERATOR, "python_function": Role.PYTHON}
_NOT_WORK = ("trace", "overhead", "cuda_sync")  # the capture's own span, and waits drawn on a stream
_RECORDER = "<gputui>("  # the frames that `collect --mode pytorch` puts around the model and the optimizer
_ON_DEVICE = {"kernel", "gpu_memcpy", "memcpy", "gpu_memset", "memset", "gpu_user_annotation"}
_CALLS = {category for category, kind in _KINDS.items() if kind == EventKind.API}
_CALL_ARGUMENTS = {"source": "From", "destination": "To", "size": "Bytes", "bytes": "Bytes"}
_NO_CALL_ARGUMENTS = (None,) * len(_CALL_ARGUMENTS)
_STYLE_KEY = attrgetter("ph", "cat", "name", "pid", "tid")

_WORK_FIELDS = {"correlation": ("correlation", NONE), "size": ("size", None), "bytes": ("bytes", None)}
_HOST = ArgumentDecoder(pytorch_arguments.HOST_KEYS, sequence=("Sequence number", NONE))
_CALL = ArgumentDecoder(pytorch_arguments.CALL_KEYS, source=("src", None), destination=("dst", None), **_WORK_FIELDS)
_DEVICE = ArgumentDecoder(
    pytorch_arguments.DEVICE_KEYS, device=("device", None), stream=("stream", None), **_WORK_FIELDS
)


class _Route(IntEnum):
    """What is read of an event. The first four become events of the timeline."""

    PYTHON = 0
    HOST = 1
    CALL = 2
    DEVICE = 3
    FORWARD = 4  # an end of the arrow from a forward operator to its backward operator
    BACKWARD = 5
    UNPAIRED = 6
    IGNORED = 7
    MEMORY = 8
    COUNTER = 9


class _Style(NamedTuple):
    """What follows from an event's phase, category, name, process and thread."""

    route: int
    lane: int = 0
    kind: int = 0
    name: int = 0
    role: int = 0
    source: int = 0
    thread: int = 0  # numbers each process and thread
    detail: int = 0  # of a call, _CallDetail bits; of GPU work, its place in `_on_device`


class _CallDetail(IntEnum):
    GRID_IN_WORK_ITEMS = 1
    SIZE_IS_TOTAL = 2


class _Batch:
    """The columns of some events, while their arguments are read."""

    def __init__(self, events: Sequence[Event], styles: Ints, first: int) -> None:
        self.events, self.first = events, first
        self.route, self.lane, self.kind, self.name, self.role, self.source, self.thread, self.detail = styles
        self.start, duration = nanoseconds(field_of(events, "ts")), nanoseconds(field_of(events, "dur"))
        self.end = np.where(duration == NONE, NONE, self.start + duration)
        self.size, self.correlation = np.full((2, len(events)), NONE)
        self.attributes = np.zeros(len(events), np.int64)

    def arguments(self, route: _Route, decoder: ArgumentDecoder) -> tuple[Ints, list[Any]]:
        rows = np.flatnonzero(self.route == route.value)
        return rows, decoder.each(field_of(map(self.events.__getitem__, rows.tolist()), "args"))


class PyTorchEvents:
    def __init__(self, builder: TimelineBuilder, arguments: CallArguments) -> None:
        self.builder, self._arguments = builder, arguments
        self.recognised = False
        self.unpaired = 0  # ranges that are written as a begin and an end event
        self.samples = ChromeSamples(builder)
        self._autograd = AutogradLinks()
        self._attributes: dict[int, Attributes] = {0: NO_ATTRIBUTES}
        self._sizes: dict[int, int] = {}
        self._sources: dict[Source, int] = {}
        self._source_of = array("i")
        self._threads: dict[tuple[str, str], int] = {}
        self._on_device: list[tuple[EventKind, str, str, str]] = []  # kind, name, pid and tid
        self._place = cache(self._place_on_device)
        self._styles = KeyTable(self._style, len(_Style._fields))
        self._host_attributes = KeyTable(lambda text: [self._number(_HOST.parse(text))], 1)
        self._call_attributes = KeyTable(lambda text, in_items: [self._number(_CALL.parse(text, in_items))], 1)
        self._device_styles = KeyTable(self._device_style, 4)

    def add(self, events: Sequence[Event]) -> None:
        styles = self._styles.columns(lambda: map(_STYLE_KEY, events))
        route = styles[0]
        self.unpaired += int(np.count_nonzero(route == _Route.UNPAIRED.value))
        if len(rows := np.flatnonzero((route == _Route.FORWARD.value) | (route == _Route.BACKWARD.value))):
            ends, style = [events[row] for row in rows.tolist()], _Style(*styles[:, rows])
            flow, at = whole_numbers(field_of(ends, "id")), nanoseconds(field_of(ends, "ts"))
            self._autograd.add_flow_ends(style.source, flow, style.thread, at, route[rows] == _Route.FORWARD.value)
        for sampled, add in ((_Route.MEMORY, self.samples.add_memory), (_Route.COUNTER, self.samples.add_counters)):
            if len(rows := np.flatnonzero(route == sampled.value)):
                add([events[row] for row in rows.tolist()])
        kept = route <= _Route.DEVICE.value
        batch = _Batch(list(compress(events, kept.tolist())), styles[:, kept], self.builder.count)
        self._read_host_work(batch)
        self._read_calls(batch)
        self._read_gpu_work(batch)
        self.builder.extend(
            batch.lane, batch.kind, batch.name, batch.start, batch.end,
            size=batch.size, correlation=batch.correlation, attributes=batch.attributes, role=batch.role,
        )  # fmt: skip
        self._source_of.frombytes(batch.source.astype(np.int32).tobytes())

    def _read_host_work(self, batch: _Batch) -> None:
        rows, arguments = batch.arguments(_Route.HOST, _HOST)
        (batch.attributes[rows],) = self._host_attributes.columns(lambda: zip(_HOST.texts(arguments)))
        sequence = whole_numbers(field_of(arguments, "sequence"))
        rows = rows[(sequence != NONE) & (batch.role[rows] == Role.OPERATOR.value)]
        self._autograd.add_operators(batch.first + rows, batch.thread[rows])

    def _read_calls(self, batch: _Batch) -> None:
        rows, arguments = batch.arguments(_Route.CALL, _CALL)
        in_items = (batch.detail[rows] & _CallDetail.GRID_IN_WORK_ITEMS.value).tolist()
        (batch.attributes[rows],) = self._call_attributes.columns(
            lambda: zip(_CALL.texts(arguments), in_items, strict=True)
        )
        batch.correlation[rows] = whole_numbers(field_of(arguments, "correlation"))
        recorded = list(map(attrgetter(*_CALL_ARGUMENTS), arguments))
        for place in compress(range(len(rows)), map(_NO_CALL_ARGUMENTS.__ne__, recorded)):
            row, pairs = int(rows[place]), zip(_CALL_ARGUMENTS.values(), recorded[place], strict=True)
            self._arguments.add(batch.first + row, {label: value for label, value in pairs if value is not None})
            if batch.detail[row] & _CallDetail.SIZE_IS_TOTAL.value and (size := _size(arguments[place])) != NONE:
                self._sizes[batch.first + row] = size

    def _read_gpu_work(self, batch: _Batch) -> None:
        rows, arguments = batch.arguments(_Route.DEVICE, _DEVICE)
        places = batch.detail[rows].tolist(), field_of(arguments, "device"), field_of(arguments, "stream")
        styles = self._device_styles.columns(lambda: zip(*places, _DEVICE.texts(arguments), strict=True))
        batch.lane[rows], batch.kind[rows], batch.name[rows], batch.attributes[rows] = styles
        is_work = batch.kind[rows] != EventKind.MARKER.value
        rows, arguments = rows[is_work], list(compress(arguments, is_work.tolist()))
        batch.correlation[rows] = whole_numbers(field_of(arguments, "correlation"))
        batch.size[rows] = [NONE if one.bytes is one.size is None else _size(one) for one in arguments]

    def finish(self, facts: dict[str, Any]) -> None:
        builder = self.builder
        builder.format = "PyTorch trace"
        builder.autograd = self._autograd.build(builder.column("start"), builder.column("end"))
        sources, source_of = list(self._sources), np.frombuffer(self._source_of, np.int32)
        kind, correlation = builder.column("kind"), builder.column("correlation")
        calls = np.flatnonzero((kind == EventKind.API.value) & (correlation > 0))
        work = np.flatnonzero(is_gpu_work(kind) & (correlation > 0))
        processes, process_of = find_processes(sources, source_of, calls, correlation)
        if process_of is not None:
            for number, process in enumerate(processes):
                builder.assign(np.flatnonzero(process_of == number), process)
            if len(unknown := work[process_of[work] == NONE]):
                builder.assign(unknown, UNKNOWN_PROCESS)
                fault = f"does not say which of its processes launched {counted(len(unknown), 'GPU event')}"
                builder.warn(builder.path, f"{fault}, so they are tied to no call; open each rank's own trace")
        self._link(work, find_calls(work, calls[::-1], correlation, process_of))
        for source in np.flatnonzero(np.bincount(source_of[calls])).tolist():
            builder.note_process(sources[source].pid)
        self._source_of = array("i")
        builder.note_process(None, facts.get("host_name"))
        on_rocm = "hip_runtime_version" in facts
        builder.gpus += [pytorch_arguments.read_gpu(one, on_rocm) for one in objects_in(facts.get("deviceProperties"))]
        if names := dict.fromkeys(gpu.name for gpu in builder.gpus if gpu.name):
            builder.system["GPU"] = ", ".join(names)
        if (version := whole_number(facts.get("hip_runtime_version"))) > 0:
            builder.system["HIP"] = f"{version // 10_000_000}.{version // 100_000 % 100}"
        rank, ranks = (whole_number(dig(facts, "distributedInfo", key)) for key in ("rank", "world_size"))
        builder.origin = Origin(None if rank == NONE else rank, None if ranks == NONE else ranks)
        if len(processes) > 1:
            builder.system["Processes"] = list_names(processes, 8)
        elif NONE not in (rank, ranks):
            builder.system["Rank"] = f"{rank} of {ranks}"

    def _link(self, work: Ints, calls: Ints) -> None:
        self.builder.link(work, calls)
        self.builder.size_copies_by_cause(self._sizes)
        attributes: NDArray[np.int32] = self.builder.column("attributes")
        launched = (calls != NONE) & (attributes[calls] != 0) & (self.builder.column("kind")[work] == EventKind.KERNEL)
        work, calls = work[launched], calls[launched]
        pairs, which = np.unique(attributes[work].astype(np.int64) << 32 | attributes[calls], return_inverse=True)
        attributes[work] = np.array([self._with_launch_of(*divmod(pair, 1 << 32)) for pair in pairs.tolist()])[which]

    def _with_launch_of(self, kernel: int, call: int) -> int:
        """On ROCm a kernel's grid is missing or copied from its call, and only the call's name gives the unit."""
        own, launch = self._attributes[kernel], self._attributes[call].launch
        if not launch or not launch.grid:
            return kernel
        if own.launch:
            launch = own.launch._replace(
                grid=launch.grid, workgroup=launch.workgroup, dynamic_lds_bytes=launch.dynamic_lds_bytes
            )
        return self.builder.attributes(own._replace(launch=launch))

    def _number(self, attributes: Attributes) -> int:
        number = self.builder.attributes(attributes)
        self._attributes.setdefault(number, attributes)
        return number

    def _style(self, phase: object, *texts: object) -> _Style:
        category, name, pid, tid = map(str, texts)
        category = category.lower()
        if phase == "C" or (phase in ("i", "I") and name == "[memory]"):
            return _Style(_Route.COUNTER if phase == "C" else _Route.MEMORY)
        is_flow = phase != "X" and category in ("fwdbwd", "forward_backward")
        if not is_flow and (phase != "X" or category in _NOT_WORK or name.startswith(_RECORDER)):
            return _Style(_Route.UNPAIRED if phase in ("B", "b") else _Route.IGNORED)
        source = self._sources.setdefault(Source(category in _ON_DEVICE, pid), len(self._sources))
        thread = self._threads.setdefault((pid, tid), len(self._threads))
        if is_flow:
            return _Style(_Route.FORWARD if phase == "s" else _Route.BACKWARD, source=source, thread=thread)
        if category in _KINDS:
            self.recognised = True
        kind, role, detail = _KINDS.get(category, EventKind.HOST), _ROLES.get(category, Role.OTHER), 0
        if category in _ON_DEVICE:
            self._on_device.append((kind, name, pid, tid))
            return _Style(_Route.DEVICE, source=source, detail=len(self._on_device) - 1)
        route = _Route.CALL if category in _CALLS else _Route.PYTHON if role == Role.PYTHON else _Route.HOST
        if route == _Route.CALL:
            detail += _CallDetail.GRID_IN_WORK_ITEMS * (name in vocabulary.LAUNCHES_BY_WORK_ITEMS)
            detail += _CallDetail.SIZE_IS_TOTAL * ("2D" not in name and "3D" not in name)
        elif route == _Route.PYTHON and name.startswith("nn.Module: "):
            role = Role.MODULE
        lane = (vocabulary.marker_lane if kind == EventKind.MARKER else vocabulary.thread_lane)(self.builder, tid)
        return _Style(route, lane, kind, self.builder.name(name), role, source, thread, detail)

    def _device_style(self, style: int, device: object, stream: object, text: bytes) -> tuple[int, int, int, int]:
        """The lane, kind, name and attributes of an event on a GPU."""
        kind, name, pid, tid = self._on_device[style]
        lane, kind, name = self._place(
            kind, name, pid if device is None else str(device), tid if stream is None else str(stream)
        )
        if kind == EventKind.MARKER:
            return lane, kind, self.builder.name(name), 0
        attributes = _DEVICE.parse(text)._replace(stream=whole_number(stream))
        return lane, kind, self.builder.name(name), self._number(attributes)

    def _place_on_device(self, kind: EventKind, name: str, gpu: str, stream: str) -> tuple[int, EventKind, str]:
        gpu = split_pid(gpu)[1]
        part = f"stream {stream.removeprefix('stream ')}"
        if kind == EventKind.MARKER:
            device = vocabulary.gpu_label(gpu)
            return self.builder.lane("marker", f"Markers {device} {part}", device), kind, name
        if kind == EventKind.COPY or vocabulary.is_copy(name):
            name = vocabulary.copy_name(name)
            return vocabulary.copy_lane(self.builder, name, gpu, gpu), EventKind.COPY, name
        name = kernel_symbol(name) if kind == EventKind.KERNEL else name
        return vocabulary.gpu_lane(self.builder, gpu, part), kind, name


def _size(arguments: Any) -> int:
    size = whole_number(arguments.size if arguments.bytes is None else arguments.bytes)
    return size if size < MAX_TIME_NS else NONE
