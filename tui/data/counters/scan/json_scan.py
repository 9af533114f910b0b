"""Scanning the counters of rocprofv3's JSON: `callback_records.counter_collection`, one record for each dispatch."""

from __future__ import annotations

import math
from array import array
from collections.abc import Iterator

import numpy as np

from tui.core.arrays import Ints
from tui.data.counters.plan import CounterFile
from tui.data.counters.scan.blocks import UNKNOWN, Damage, Launches, RowBlock, impossible_times, long_values
from tui.data.counters.scan.columns import SIZES, is_per_channel
from tui.data.io import rocprofv3_header as header
from tui.data.io.json_stream import JsonStream, dig, objects_in
from tui.data.io.rocprofv3_header import Record
from tui.data.io.text_source import Damaged

_LDS_BLOCK_BYTES = 512  # the CSV and the database round up to this
_REGISTERS = ("arch_vgpr_count", "accum_vgpr_count", "sgpr_count")
_RECORDS_PER_REPORT = 2000
_OF_SYMBOL = [SIZES.index(name) for name in ("lds_bytes", "vgprs", "agprs", "sgprs")]
_LDS = _OF_SYMBOL[0]
_NO_SYMBOL = ("", math.nan, (math.nan,) * len(_REGISTERS))


def scan_json(source: CounterFile, channels: bool) -> Iterator[RowBlock]:
    shares = [0.0]
    stream, processes, damage = JsonStream(source.path, shares.append), [], Damage()
    try:
        for _ in header.processes_in(stream):
            processes.append(_Process(damage))
            for _ in processes[-1].read(stream):
                yield _Process(Damage()).block(channels, shares[-1])  # no launches yet, only progress
        stream.finish()
    except Damaged as fault:
        damage.ending = str(fault).replace("the events", "the dispatches")
    for process in processes:
        yield process.block(channels, 1.0)
    last = _Process(Damage()).block(channels, 1.0)
    last.damage.add(damage)
    yield last


class _Process:
    """Handles of agents, kernels and counters belong to one process. They are looked up last, in any order of keys."""

    def __init__(self, damage: Damage) -> None:
        self.damage = damage
        self.agents: dict[str, Record] = {}
        self.symbols: dict[str, tuple[str, float, tuple[float, ...]]] = {}
        self.counter_names: dict[str, str] = {}
        self.traced = array("q")  # ID, start and end of each
        self.launches = array("q")  # the same, then its places in `agents_used` and `kernels_used`
        self.sizes = array("d")  # early releases wrote the registers here and not with the symbol
        self.agents_used: dict[str, int] = {}
        self.kernels_used: dict[str, int] = {}
        self.handles: dict[str, int] = {}
        self.heads, self.counter, self.values = array("q"), array("i"), array("d")

    def read(self, stream: JsonStream) -> Iterator[None]:
        """Pauses now and then, so that progress is shown and a cancel is noticed."""
        for key in stream.members():
            if key == "agents":
                self.agents = header.read_agents(stream)
            elif key == "counters":
                for counter in stream.objects():
                    self.counter_names[str(dig(counter, "id", "handle"))] = str(counter.get("name") or "")
            elif key == "kernel_symbols":
                for symbol in stream.objects():
                    facts = (header.kernel_name(symbol), _number(symbol.get("group_segment_size")), _registers(symbol))
                    self.symbols[str(symbol.get("kernel_id"))] = facts
            elif key in ("callback_records", "buffer_records"):
                yield from self._read_lists(stream)
            else:
                stream.skip()

    def _read_lists(self, stream: JsonStream) -> Iterator[None]:
        for name in stream.members():
            if stream.peek() != "[":
                stream.skip()
                continue
            for place, record in enumerate(stream.objects()):
                if name == "counter_collection":
                    self._add(record)
                elif name == "kernel_dispatch":  # early releases timed only the trace
                    self.traced.extend((_whole(dig(record, "dispatch_info", "dispatch_id")), *_times(record)))
                if place % _RECORDS_PER_REPORT == 0:
                    yield

    def _add(self, record: Record) -> None:
        totals: dict[str, float] = {}
        for entry in objects_in(record.get("records")):  # one for each hardware instance
            handle, value = str(dig(entry, "counter_id", "handle")), _number(entry.get("value"))
            if math.isnan(value):
                self.damage.note_garbled(self.counter_names.get(handle, "a counter"), str(entry.get("value")))
            totals[handle] = totals.get(handle, 0.0) + value
        if not totals:
            return
        self.heads.append(len(self.values))
        self.counter.extend(self.handles.setdefault(handle, len(self.handles)) for handle in totals)
        self.values.extend(totals.values())
        info = dig(record, "dispatch_data", "dispatch_info")
        agent = self.agents_used.setdefault(str(dig(info, "agent_id", "handle")), len(self.agents_used))
        kernel = self.kernels_used.setdefault(str(dig(info, "kernel_id")), len(self.kernels_used))
        self.launches.extend((_whole(dig(info, "dispatch_id")), *_times(record.get("dispatch_data")), agent, kernel))
        self.sizes.extend(_volume(dig(info, f"{name}_size")) for name in ("grid", "workgroup"))
        self.sizes.extend(_number(dig(info, f"{name}_segment_size")) for name in ("group", "private"))
        self.sizes.extend(_registers(record))

    def block(self, channels: bool, share_read: float) -> RowBlock:
        names = [self.counter_names.get(handle) or f"counter_{handle}" for handle in self.handles]
        codes = {name: code for code, name in enumerate(dict.fromkeys(names))}  # each GPU has its own handle for a name
        counter = np.array([codes[name] for name in names], np.int32)[np.array(self.counter, np.int64)]
        values, counter_set, counter_count = long_values(
            list(codes), counter, np.array(self.values), np.array(self.heads, np.int64), channels, per_instance=False
        )
        ids, start, end, agent, kernel = np.array(self.launches, np.int64).reshape(-1, 5).T
        self._time_by_trace(ids, start, end)
        timed = ~impossible_times(start, end - start)
        symbols = [self.symbols.get(number, _NO_SYMBOL) for number in self.kernels_used]
        static = np.array([(lds, *registers) for _, lds, registers in symbols]).reshape(-1, len(_OF_SYMBOL))
        sizes = np.array(self.sizes).reshape(-1, len(SIZES))
        sizes[:, _OF_SYMBOL] = np.fmax(sizes[:, _OF_SYMBOL], static[kernel])
        sizes[:, _LDS] = np.ceil(sizes[:, _LDS] / _LDS_BLOCK_BYTES) * _LDS_BLOCK_BYTES
        gpus = [_whole(header.gpu_number(self.agents, handle)) for handle in self.agents_used]
        launches = Launches(
            symbols=[name or f"kernel {number}" for (name, *_), number in zip(symbols, self.kernels_used, strict=True)],
            kernel=kernel,
            id=ids,
            gpu=np.array(gpus, np.int64)[agent],
            start=start,
            duration_ns=np.where(timed, end - start, np.nan),
            sizes=sizes,
            counter_set=counter_set,
            counter_count=counter_count,
            real=np.ones(len(ids), bool),
        )
        damage = Damage(impossible_times=int((~timed & (end != UNKNOWN)).sum()))
        return RowBlock(launches, values, list(filter(is_per_channel, codes)), damage, share_read)

    def _time_by_trace(self, ids: Ints, start: Ints, end: Ints) -> None:
        """Gives launches without an end the times of the last traced kernel with their ID."""
        traced = np.array(self.traced, np.int64).reshape(-1, 3)
        traced = traced[np.argsort(traced[:, 0], kind="stable")]
        rows = np.flatnonzero((end <= 0) & np.isin(ids, traced[:, 0]))
        start[rows], end[rows] = traced[np.searchsorted(traced[:, 0], ids[rows], "right") - 1, 1:].T


def _number(value: object) -> float:
    try:
        number = float(value)  # type: ignore[arg-type]
    except (TypeError, ValueError, OverflowError):
        return math.nan
    return number if math.isfinite(number) else math.nan


def _whole(value: object) -> int:
    return value if isinstance(value, int) and 0 <= value < 1 << 62 else UNKNOWN


def _times(record: object) -> tuple[int, int]:
    return _whole(dig(record, "start_timestamp")), _whole(dig(record, "end_timestamp"))


def _volume(size: object) -> float:
    return math.prod(_number(dig(size, axis)) for axis in "xyz")


def _registers(record: Record) -> tuple[float, ...]:
    return tuple(_number(record.get(key)) for key in _REGISTERS)
