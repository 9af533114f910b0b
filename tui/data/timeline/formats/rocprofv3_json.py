"""`rocprofv3 --output-format json`."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from functools import partial
from operator import attrgetter
from pathlib import Path
from typing import Any

import numpy as np
from msgspec import Struct

from tui.core.arrays import Ints
from tui.data.io import rocprofv3_header as header
from tui.data.io.early_count import EarlyCount
from tui.data.io.json_records import KeyTable, RecordDecoder, field_of
from tui.data.io.json_stream import JsonStream, dig
from tui.data.io.rocprofv3_header import Record
from tui.data.io.text_source import Damaged
from tui.data.origin import Origin
from tui.data.recording import ReadOptions
from tui.data.timeline import vocabulary
from tui.data.timeline.allocations import Allocations
from tui.data.timeline.attributes import Attributes
from tui.data.timeline.builder import MAX_SLOW_EVENTS, TimelineBuilder
from tui.data.timeline.formats.call_arguments import Argument, CallArguments
from tui.data.timeline.model import NONE, Timeline
from tui.data.timeline.records import Records, Style

_REGISTERS = ("arch_vgpr_count", "accum_vgpr_count", "sgpr_count")
# These return a value, not a status.
_WITHOUT_STATUS = (
    "hipApiName", "hipCreateChannelDesc", "hipGetErrorName", "hipGetErrorString", "hipGetStreamDeviceId",
    "hipKernelNameRef",
)  # fmt: skip
_NO_FAILURE = (0, 600)  # hipSuccess, and hipErrorNotReady, which is the normal answer to a query
_HIP_ERRORS = {
    1: "InvalidValue", 2: "OutOfMemory", 3: "NotInitialized", 9: "InvalidConfiguration", 98: "InvalidDeviceFunction",
    100: "NoDevice", 101: "InvalidDevice", 400: "InvalidHandle", 500: "NotFound", 700: "IllegalAddress",
    719: "LaunchFailure", 801: "NotSupported",
}  # fmt: skip


class _Handle(Struct, frozen=True, gc=False):
    handle: Any = None


class _Sizes(Struct, frozen=True, gc=False):
    x: Any = None
    y: Any = None
    z: Any = None


class _Correlation(Struct, frozen=True, gc=False):
    internal: Any = NONE


class _Status(Struct, frozen=True, gc=False):
    uint64_t_retval: Any = 0


class _Dispatch(Struct, frozen=True, gc=False):
    agent_id: _Handle = _Handle()
    queue_id: _Handle = _Handle()
    kernel_id: Any = None
    dispatch_id: Any = NONE
    private_segment_size: Any = None
    group_segment_size: Any = None
    workgroup_size: _Sizes = _Sizes()
    grid_size: _Sizes = _Sizes()


class _Record(Struct, gc=False):
    kind: Any = None
    operation: Any = None
    thread_id: Any = None
    correlation_id: _Correlation = _Correlation()
    start_timestamp: Any = NONE
    end_timestamp: Any = NONE
    dispatch_info: _Dispatch = _Dispatch()
    src_agent_id: _Handle = _Handle()
    dst_agent_id: _Handle = _Handle()
    bytes: Any = NONE
    args: tuple[Argument, ...] = ()
    retval: _Status = _Status()
    stream_id: _Handle = _Handle()


class _Allocation(Struct, gc=False):
    kind: Any = None
    operation: Any = None
    agent_id: _Handle = _Handle()
    address: Any = None
    allocation_size: Any = NONE
    start_timestamp: Any = NONE
    end_timestamp: Any = NONE


_RECORDS, _ALLOCATIONS = RecordDecoder(_Record), RecordDecoder(_Allocation)
_EVENT_SIGN, _NOT_EVENTS = b'"start_timestamp"', (b'"allocation_size"', b'"dispatch_data"')
_TABLES = {"agents", "strings", "kernel_symbols"}
_LAUNCH = (
    *(f"{name}_size.{axis}" for name in ("grid", "workgroup") for axis in "xyz"),
    "group_segment_size",
    "private_segment_size",
)
# The fields that decide an event's lane, name and attributes.
_KERNEL_KEY = attrgetter(
    "stream_id.handle",
    *(f"dispatch_info.{name}" for name in ("agent_id.handle", "queue_id.handle", "kernel_id", *_LAUNCH)),
)
_COPY_KEY = attrgetter("src_agent_id.handle", "dst_agent_id.handle", "kind", "operation", "stream_id.handle")
_CALL_KEY = attrgetter("thread_id", "kind", "operation")
_MARKER_KEY = attrgetter("thread_id", "kind", "operation", "correlation_id.internal")


def read(path: Path, options: ReadOptions) -> Timeline:
    builder = TimelineBuilder(path, "rocprofv3 JSON")
    records, arguments, allocations = Records(builder), CallArguments(), Allocations()
    processes: list[_Process] = []
    watched = builder.watching_limit(options.progress, path, _EVENT_SIGN, unless=_NOT_EVENTS)
    reordered = EarlyCount(path, options.progress, [_EVENT_SIGN])

    def progress(share: float) -> None:
        watched(share)
        waiting = reordered.at_least(sum(process.waiting for process in processes), share, MAX_SLOW_EVENTS)
        builder.check_limit(waiting, MAX_SLOW_EVENTS, "records before its tables of names")

    stream = JsonStream(path, progress)
    try:
        for _ in header.processes_in(stream):
            processes.append(_Process(records, arguments, allocations, len(processes)))
            processes[-1].read(stream)
        stream.finish()
    except Damaged as fault:
        builder.warn(path, str(fault))
    progress(1)
    for process in processes:
        process.finish()
    allocations.finish(builder, path, records.process_label)
    builder.describe(0, arguments.packed())
    records.link()
    return builder.build()


class _Process:
    def __init__(self, records: Records, arguments: CallArguments, allocations: Allocations, number: int) -> None:
        self.records, self.arguments, self.allocations, self.number = records, arguments, allocations, number
        self.metadata: Any = None
        self.agents: dict[str, Record] = {}
        self.symbols: dict[str, Record] = {}
        self.messages: dict[str, str] = {}
        self.kinds: list[Record] = []
        self._read: set[str] = set()
        self.waiting = 0  # records that are held for the tables, which may follow them
        self._waiting: list[Callable[[], None]] = []
        calls = self._style_table(self._call)
        self._styles = {
            "kernel_dispatch": (_KERNEL_KEY, self._style_table(self._kernel)),
            "memory_copy": (_COPY_KEY, self._style_table(self._copy)),
            "marker_api": (_MARKER_KEY, calls),
            "": (_CALL_KEY, calls),
        }

    def read(self, stream: JsonStream) -> None:
        for key in stream.members():
            self._read.add(key)
            if key == "metadata":
                self.metadata = stream.value()
            elif key == "agents":
                self.agents = header.read_agents(stream)
            elif key == "kernel_symbols":
                self.symbols = {str(symbol.get("kernel_id")): _symbol(symbol) for symbol in stream.objects()}
            elif key == "strings":
                self._read_strings(stream)
            elif key == "buffer_records":
                self._read_lists(stream)
            else:
                stream.skip()

    def finish(self) -> None:
        while self._waiting:
            self._waiting.pop(0)()
        self._describe_system(self.records.builder)

    def _read_strings(self, stream: JsonStream) -> None:
        for key in stream.members():
            if key == "buffer_records":
                self.kinds = list(stream.objects())
            elif key == "marker_api":
                self.messages = {str(pair.get("key")): str(pair.get("value")) for pair in stream.objects()}
            else:
                stream.skip()

    def _read_lists(self, stream: JsonStream) -> None:
        for name in stream.members():
            if name == "memory_allocation":
                self._take(stream.batches(_ALLOCATIONS), self._add_allocations)
            elif name in ("kernel_dispatch", "memory_copy") or name.endswith("_api"):
                self._take(stream.batches(_RECORDS), partial(self._add, name))
            else:
                stream.skip()

    def _take(self, batches: Iterable[list[Any]], add: Callable[[list[Any]], None]) -> None:
        for batch in batches:
            if self._read >= _TABLES:
                add(batch)
            else:
                self._waiting.append(partial(add, batch))
                self.waiting += len(batch)

    def _add_allocations(self, batch: list[_Allocation]) -> None:
        gpus = header.gpus_among(self.agents)
        for one in batch:
            kind, operation, handle = _as_texts((one.kind, one.operation, one.agent_id.handle))
            agent = f"{'GPU' if handle in gpus else 'CPU' if handle in self.agents else 'Agent'} {self._gpu(handle)}"
            numbers = one.address, one.allocation_size, one.start_timestamp, one.end_timestamp
            self.allocations.add(self.number, self._operation(kind, operation)[1], agent, *numbers)

    def _add(self, name: str, batch: list[_Record]) -> None:
        def numbers(field: str) -> Ints:
            return vocabulary.whole_numbers(field_of(batch, field))

        key, table = self._styles.get(name, self._styles[""])
        first = self.records.add_styled(
            table.columns(lambda: map(key, batch)),
            numbers("start_timestamp"),
            numbers("end_timestamp"),
            numbers("correlation_id.internal"),
            numbers("bytes") if name == "memory_copy" else NONE,
            numbers("dispatch_info.dispatch_id") if name == "kernel_dispatch" else NONE,
        )
        self.arguments.extend(first, field_of(batch, "args"))
        if name == "hip_api":
            status = np.maximum(numbers("retval.uint64_t_retval"), 0) & 0xFFFFFFFF
            for place in np.flatnonzero(~np.isin(status, _NO_FAILURE)).tolist():
                call, code = self._operation(*_as_texts(_CALL_KEY(batch[place])[1:]))[1], int(status[place])
                if call.startswith("hip") and not call.startswith(_WITHOUT_STATUS):
                    self.records.builder.fail(first + place, f"hipError{_HIP_ERRORS.get(code, f' {code}')}")

    @staticmethod
    def _style_table(style_of: Callable[..., Style]) -> KeyTable:
        return KeyTable(lambda *key: style_of(*_as_texts(key)), len(Style._fields))

    def _operation(self, kind: str, operation: str) -> tuple[str, str]:
        try:
            table = self.kinds[int(kind)]
            return str(table["kind"]), str(table["operations"][int(operation)])
        except (LookupError, ValueError, TypeError):
            return "API", f"operation {operation} of kind {kind}"

    def _gpu(self, handle: str) -> object:
        return header.gpu_number(self.agents, handle)

    def _kernel(self, stream: str, agent: str, queue: str, kernel: str, *sizes: str) -> Style:
        symbol = self.symbols.get(kernel, {})
        launch = vocabulary.launch_config(sizes[:3], sizes[3:6], *sizes[6:], *map(symbol.get, _REGISTERS))
        name = symbol.get("name") or f"kernel {kernel}"
        return self.records.kernel(self.number, self._gpu(agent), stream, queue, name, launch)

    def _copy(self, source: str, destination: str, kind: str, operation: str, stream: str) -> Style:
        name, attributes = self._operation(kind, operation)[1], Attributes(stream=vocabulary.whole_number(stream))
        return self.records.copy(self.number, self._gpu(source), self._gpu(destination), name, attributes)

    def _call(self, thread: str, kind: str, operation: str, correlation: str = "") -> Style:
        category, name = self._operation(kind, operation)
        return self.records.call(self.number, thread, category, self.messages.get(correlation) or name)

    def _describe_system(self, builder: TimelineBuilder) -> None:
        gpus = header.gpus_among(self.agents)
        vocabulary.describe_gpus(builder, ((self._gpu(handle), gpu) for handle, gpu in gpus.items()))
        origin = header.origin_of(self.metadata)
        builder.note_process(origin.process, origin.host)
        builder.synthetic |= dig(self.metadata, "synthetic") is True
        if self.number:
            return
        builder.origin = Origin(origin.rank, origin.world_size)
        if origin.host:
            builder.system["Host"] = origin.host
        if command := header.command_of(self.metadata):
            vocabulary.describe_command(builder, command)


def _symbol(symbol: Record) -> Record:
    return {"name": header.kernel_name(symbol), **{key: symbol.get(key) for key in _REGISTERS}}


def _as_texts(key: tuple[object, ...]) -> tuple[str, ...]:
    return tuple(str(part) if isinstance(part, (int, str)) else "" for part in key)
