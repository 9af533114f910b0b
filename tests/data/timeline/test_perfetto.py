"""Synthetic traces, with the categories, tracks and annotations that the profilers' source code writes."""

import gzip
import random
import zlib
from contextlib import suppress

import pyarrow
import pytest
from perfetto.protos.perfetto.trace.perfetto_trace_pb2 import Trace

from tests.data.timeline.helpers import SECRET, causes, event, everything, names, read, rows
from tui.analysis.timeline.counter_tracks import summarise
from tui.core.errors import InputError
from tui.core.period import Period
from tui.data.timeline import builder
from tui.data.timeline.attributes import LaunchConfig
from tui.data.timeline.formats.perfetto import packets, reader, slices
from tui.data.timeline.model import Flag
from tui.kinds import discover

BEGIN, END, INSTANT, COUNTER = 1, 2, 3, 4
PROCESS, THREAD, GPU = 1, 2, 3


class Writer:
    """Interns texts for each sequence, as Perfetto's SDK does."""

    def __init__(self, pid=7):
        self.trace, self.sequence, self.interned = Trace(), 2, {}
        self.trace.packet.add(trusted_packet_sequence_id=1, trace_config={})
        self.track(PROCESS, process={"pid": pid})
        self.track(THREAD, thread={"pid": pid, "tid": pid})

    def packet(self, **fields):
        if self.sequence not in self.interned:
            self.clear(previous_packet_dropped=1)
        return self.trace.packet.add(trusted_packet_sequence_id=self.sequence, sequence_flags=2, **fields)

    def clear(self, **fields):
        self.interned[self.sequence] = {}
        self.trace.packet.add(trusted_packet_sequence_id=self.sequence, sequence_flags=1, **fields)

    def track(self, uuid, **fields):
        self.packet(track_descriptor={"uuid": uuid, "parent_uuid": PROCESS * (uuid != PROCESS), **fields})

    def number(self, packet, table, text):
        known = self.interned[self.sequence].setdefault(table, {})
        if text not in known:
            known[text] = len(known) + 1
            getattr(packet.interned_data, table).add(iid=known[text], name=text)
        return known[text]

    def begin(self, track, category, name, time, flow=None, type=BEGIN, **notes):
        packet = self.packet(timestamp=time, track_event={"type": type, "track_uuid": track})
        event = packet.track_event
        event.category_iids.append(self.number(packet, "event_categories", category))
        event.name_iid = self.number(packet, "event_names", name)
        event.flow_ids.extend([flow] if flow else [])
        for key, value in notes.items():
            field = "string_value" if isinstance(value, str) else "uint_value"
            event.debug_annotations.add(name_iid=self.number(packet, "debug_annotation_names", key), **{field: value})
        return packet

    def end(self, track, time):
        return self.packet(timestamp=time, track_event={"type": END, "track_uuid": track})

    def slice(self, track, category, name, start, end, **notes):
        self.begin(track, category, name, start, **notes)
        self.end(track, end)

    def call(self, name, start, end, **notes):
        self.slice(THREAD, "hip_api", name, start, end, **notes)

    def sample(self, track, time, **value):
        self.packet(timestamp=time, track_event={"type": COUNTER, "track_uuid": track, **value})

    def data(self):
        return self.trace.SerializeToString()


@pytest.fixture
def load(tmp_path):
    def load(data, name="out_results.pftrace"):
        (tmp_path / name).write_bytes(data if isinstance(data, bytes) else data.data())
        return read(tmp_path / name)

    return load


def calls(count):
    writer = Writer()
    for number in range(1, count + 1):
        writer.call("hipMalloc", 100 * number, 100 * number + 10, corr_id=number)
    return writer


def rocprofv3():
    writer = Writer()
    writer.track(GPU, name='STREAM [" 1 "] ')
    writer.track(4, name="THREAD 1 (8)")
    writer.track(5, name="ALLOCATE BYTES on Agent [2] (GPU)", counter={"unit": 3, "unit_multiplier": 1024})
    writer.call("hipLaunchKernel", 110, 120, flow=91, corr_id=1, tid=7, kind=21)
    writer.slice(4, "hip_api", "hipMemcpyAsync", 130, 140, flow=92, corr_id=2, tid=8)
    writer.slice(THREAD, "marker_api", "solve", 100, 190, corr_id=3, tid=7)
    writer.slice(
        GPU, "memory_copy", "MEMORY_COPY_HOST_TO_DEVICE", 300, 400, flow=92, delta_ns=100, corr_id=2,
        src_agent="Agent-0", dst_agent="Agent-2", copy_bytes=4096, stream_ID=1,
    )  # fmt: skip
    writer.slice(
        GPU, "kernel_dispatch", "saxpy(float*) [clone .kd]", 200, 290, flow=91, delta_ns=90, corr_id=1, agent="Agent-2",
        queue=0, stream_ID=1, Scratch_Size=0, LDS_Block_Size=512, VGPR_Count=8, Accum_VGPR_Count=0, SGPR_Count=16,
        workgroup_size=256, grid_size=1024,
    )  # fmt: skip
    writer.sample(5, 150, counter_value=4)
    writer.sample(5, 90, counter_value=0)
    return writer


def rocprofiler_systems(pid=7):
    writer = Writer(pid)
    writer.track(GPU, name="GPU Kernel Dispatch [0] Queue 1")
    writer.track(4, name="HIP Activity Stream 5")
    writer.track(5, name="GPU [0] Power (S)", counter={"unit_name": "watts"})
    writer.begin(THREAD, "host", "main", 10)
    writer.slice(THREAD, "rocm_hip_api", "hipLaunchKernel", 20, 30, flow=1, corr_id=1)
    writer.slice(THREAD, "rocm_hip_api", "hipMemcpy", 40, 50, flow=2, corr_id=2, sizeBytes="64", token=SECRET)
    writer.slice(THREAD, "rocm_hip_api", "hipModuleLaunchKernel", 60, 70, flow=3)
    writer.end(THREAD, 500)
    sizes = {
        "grid_size": "(512,2,1)",
        "workgroup_size": "(64,1,1)",
        "group_segment_size": 128,
        "private_segment_size": 4,
    }
    writer.slice(GPU, "rocm_kernel_dispatch", "first", 100, 110, flow=1, corr_id=1, queue=1, dispatch_id=41, **sizes)
    writer.slice(4, "rocm_hip_stream", "MEMORY_COPY_DEVICE_TO_HOST", 120, 130, corr_id=2, bytes=64, src_agent_id=2)
    writer.slice(4, "rocm_hip_stream", "second", 140, 150, flow=3, queue=1)
    writer.sample(5, 15, double_counter_value=120.5)
    return writer


def write_perfetto(folder):
    (folder / "perfetto-trace-0.proto").write_bytes(rocprofiler_systems().data())
    return folder / "perfetto-trace-0.proto"


def test_rocprofv3(load):
    timeline = load(rocprofv3())
    assert rows(timeline) == [
        ("Markers 7", "MARKER", "solve", 100, 190),
        ("Thread 7", "API", "hipLaunchKernel", 110, 120),
        ("Thread 8", "API", "hipMemcpyAsync", 130, 140),
        ("GPU 2 stream 1", "KERNEL", "saxpy(float*)", 200, 290),
        ("Host to GPU 2", "COPY", "Host to device", 300, 400),
    ]
    assert causes(timeline) == {"saxpy(float*)": "hipLaunchKernel", "Host to device": "hipMemcpyAsync"}
    assert timeline.attributes_of(3).launch == LaunchConfig((1024,), (256,), 512, 0, 8, 0, 16)
    assert (timeline.events.bytes[4], timeline.warnings, timeline.origin.process) == (4096, (), 7)
    (track,) = timeline.counter_tracks
    assert (track.name, track.unit) == ("Allocate bytes on GPU 2", "Bytes")
    assert (track.time.tolist(), track.value.tolist()) == ([-10, 50], [0, 4096])


def test_rocprofiler_systems(load):
    writer = rocprofiler_systems()
    writer.track(PROCESS, process={"cmdline": ["env", f"TOKEN={SECRET}", "app"]})
    timeline = load(writer, "perfetto-trace-0.proto")
    assert [row[:3] for row in rows(timeline) if row[1] != "API"] == [
        ("Thread 7", "HOST", "main"),
        ("GPU 0 queue 1", "KERNEL", "first"),
        ("GPU 0 to host", "COPY", "Device to host"),
        ("GPU 0 stream 5", "KERNEL", "second"),
    ]
    assert list(causes(timeline).values()) == ["hipLaunchKernel", "hipMemcpy", "hipModuleLaunchKernel"]
    first = event(timeline, "first")
    assert timeline.attributes_of(first).launch == LaunchConfig((512, 2, 1), (64, 1, 1), 128, 4)
    assert (timeline.events.dispatch[first], timeline.details(2)["sizeBytes"]) == (41, "64")
    assert [(one.name, one.unit, one.value[0]) for one in timeline.counter_tracks] == [("GPU 0 Power", "W", 120.5)]
    assert SECRET not in everything(timeline)


@pytest.mark.parametrize("category", ["rocm_hip_api", "rocm_hip"])
def test_a_copy_without_a_size_has_that_of_its_call(load, category):
    writer = Writer()
    writer.track(GPU, name="GPU Memory Copy to Agent [4] Thread 0")
    cases = [("4096", [{}]), ("4096", [{"bytes": 64}]), ("4096", [{}, {}]), ("9" * 30, [{}])]
    for number, (asked, copies) in enumerate(cases, 1):
        writer.slice(THREAD, category, "hipMemcpy", 100 * number, 100 * number + 90, flow=number, sizeBytes=asked)
        for part, notes in enumerate(copies, 1):
            start = 100 * number + 20 * part
            writer.slice(GPU, "rocm_memory_copy", "MEMORY_COPY_HOST_TO_DEVICE", start, start + 10, flow=number, **notes)
    timeline = load(writer, "perfetto-trace-0.proto")
    assert timeline.events.bytes[timeline.events.cause >= 0].tolist() == [4096, 64, -1, -1, -1]
    assert (timeline.events.bytes[0], timeline.details(0)["sizeBytes"]) == (-1, "4096")


@pytest.mark.parametrize(("pid", "label"), [(8, "process 8"), (7, "process 7 #2")])
def test_concatenated_traces_reuse_their_ids(load, pid, label):
    second = rocprofiler_systems(pid)
    for packet in second.trace.packet:  # the tracks of two processes never have one UUID
        if packet.track_descriptor.uuid == PROCESS:
            packet.track_descriptor.uuid = 99
        elif packet.HasField("track_descriptor"):
            packet.track_descriptor.parent_uuid = 99
    for packet in second.trace.packet:
        packet.timestamp += 1000
    timeline = load(rocprofiler_systems().data() + second.data(), "merged.proto")
    assert timeline.events.cause.tolist()[11:] == [8, 9, 10]
    assert rows(timeline)[11][0] == f"GPU 0 queue 1 ({label})"
    assert [one.name for one in timeline.counter_tracks] == ["GPU 0 Power (process 7)", f"GPU 0 Power ({label})"]


@pytest.mark.parametrize(
    ("name", "mean"), [("GPU L2CacheHit [0]", 40), ("Agent [2] PMC L2CacheHit", 40), ("GPU [0] Busy (S)", 2)]
)
def test_a_hardware_counter_is_unknown_between_kernels(load, name, mean):
    writer = rocprofiler_systems()
    writer.track(6, name=name, counter={})
    for time, value in ((100, 80), (110, 0), (140, 0), (150, 0)):  # the second kernel does read 0
        writer.sample(6, time, double_counter_value=value)
    (track,) = (one for one in load(writer).counter_tracks if "Power" not in one.name)
    assert summarise(track, Period(0, 490)).mean == pytest.approx(mean)


def test_each_sequence_has_its_own_names_until_they_are_cleared(load):
    writer = Writer()
    for start, (sequence, name) in enumerate([(2, "hipA"), (3, "hipB"), (2, "hipA"), (None, "hipC"), (3, "hipB")]):
        writer.sequence = sequence or 2
        if not sequence:
            writer.clear()
        writer.call(name, 10 * start, 10 * start + 5)
    assert names(load(writer)) == ["hipA", "hipB", "hipA", "hipC", "hipB"]


def test_packet_defaults_and_clocks(load):
    writer = Writer()
    clocks = [{"clock_id": 6, "timestamp": 50_000}, {"clock_id": 3, "timestamp": 10_000}]
    writer.packet(clock_snapshot={"clocks": clocks, "primary_trace_clock": 6})
    writer.track(5, name="Thread time", counter={"unit": 1, "is_incremental": True})
    defaults = {
        "timestamp_clock_id": 64,
        "track_event_defaults": {"track_uuid": THREAD, "extra_counter_track_uuids": [5]},
    }
    steps = {"clock_id": 64, "timestamp": 12, "is_incremental": True, "unit_multiplier_ns": 1000}
    writer.clear(
        trace_packet_defaults=defaults, clock_snapshot={"clocks": [{"clock_id": 3, "timestamp": 12_000}, steps]}
    )
    writer.begin(0, "hip_api", "hipSteps", 1).track_event.extra_counter_values.append(3)
    writer.end(0, 2).track_event.extra_counter_values.append(4)
    writer.begin(0, "hip_api", "hipMonotonic", 20_000).timestamp_clock_id = 3
    writer.end(0, 61_000).timestamp_clock_id = 6
    writer.begin(0, "hip_api", "hipUnknownClock", 5, type=INSTANT).timestamp_clock_id = 9
    timeline = load(writer)
    assert rows(timeline) == [
        ("Thread 7", "API", "hipSteps", 53_000, 55_000),
        ("Thread 7", "API", "hipMonotonic", 60_000, 61_000),
    ]
    assert "left out 1 of 3 events" in timeline.warnings[0]
    assert timeline.counter_tracks[0].value.tolist() == [3, 7]


def test_overlapping_slices_other_writers_ends_and_slices_that_never_end(load):
    writer = Writer()
    writer.call("hipFirst", 10, 30)
    writer.call("hipOverlaps", 20, 40)
    writer.begin(THREAD, "host", "never", 5)
    writer.begin(THREAD, "host", "handed over", 50)
    writer.sequence = 3
    writer.end(THREAD, 60)
    timeline = load(writer)
    assert [row[3:] for row in rows(timeline)] == [(5, 60), (10, 30), (20, 40), (50, 60)]
    assert timeline.events.flags.tolist() == [Flag.UNFINISHED, 0, 0, 0]


@pytest.mark.parametrize("form", ["zlib", "zstd", "gzip"])
def test_compression(load, form):
    data = rocprofv3().data()
    packed = {
        "zlib": Trace(packet=[{"compressed_packets": zlib.compress(data)}]).SerializeToString(),
        "zstd": Trace(packet=[{"zstd_compressed_packets": pyarrow.compress(data, "zstd", True)}]).SerializeToString(),
        "gzip": gzip.compress(data),
    }
    assert rows(load(packed[form], "packed.pftrace" + ".gz" * (form == "gzip"))) == rows(load(data))


def test_a_full_buffer_and_dropped_packets_are_reported(load):
    writer = calls(2)
    writer.begin(THREAD, "hip_api", "hipLostEnd", 300)
    writer.end(THREAD, 900).previous_packet_dropped = 1
    writer.call("hipMalloc", 1000, 1010)
    writer.clear()
    writer.call("hipFree", 1100, 1110)
    writer.packet(trace_stats={"buffer_stats": [{"chunks_discarded": 3}]})
    timeline = load(writer)
    assert names(timeline) == ["hipMalloc", "hipMalloc", "hipLostEnd", "hipFree"]
    assert timeline.events.flags[2] == Flag.UNTIMED
    assert [word in " ".join(timeline.warnings) for word in ("was full", "dropped", "left out 1 event")] == [True] * 3


def test_a_cut_keeps_the_slices_before_it(load):
    data = calls(20).data()
    for lost in (1, 5, 12):
        timeline = load(data[:-lost])
        assert (len(timeline.events), timeline.events.flags[-1]) == (20, Flag.UNFINISHED)
        assert "cut short" in timeline.warnings[0]


def test_damage_loses_only_the_slices_near_it(load):
    data, seeded = calls(200).data(), random.Random(2)
    for _ in range(30):
        place = seeded.randrange(400, len(data) - 400)
        timeline = load(data[:place] + b"\xff" * 40 + data[place + seeded.choice([0, 40]) :])
        timed = timeline.events.flags == 0
        assert timed.sum() >= 196
        assert set((timeline.events.end - timeline.events.start)[timed]) == {10}
        assert "damaged" in timeline.warnings[0]


@pytest.mark.parametrize("piece", [1, 7, 1 << 20])
def test_omnitrace_s_zero_byte_between_packets_is_no_damage(load, monkeypatch, piece):
    def pieces(path, _):
        data = path.read_bytes()
        return (data[place : place + piece] for place in range(0, len(data), piece))

    monkeypatch.setattr(reader, "read_bytes", pieces)
    writer = calls(2)
    writer.begin(THREAD, "host", "main", 10)
    first = writer.data()
    writer.end(THREAD, 500)
    last = writer.data()[len(first) :]
    for number, data in enumerate([first + b"\0" + last, first + last + b"\0"]):
        timeline = load(data, f"perfetto-trace-{number}.proto")
        assert sorted(timeline.events.end - timeline.events.start) == [10, 10, 490]
        assert not timeline.warnings
    assert "damaged in 1 place;" in load(first + b"\0\0" + last).warnings[0]


def test_random_bytes_give_events_or_a_message(load):
    seeded, opened = random.Random(3), 0
    for whole in [rocprofv3().data(), rocprofiler_systems().data()] * 60:
        data = bytearray(whole)
        for _ in range(3):
            data[seeded.randrange(len(data))] = seeded.randrange(256)
        with suppress(InputError):
            opened += bool(everything(load(bytes(data))))
    assert opened > 100


def varied(seed):
    """Hundreds of slices of every kind, from two writers, with some faults."""
    writer, seeded = rocprofiler_systems(), random.Random(seed)
    for number in range(10, 400):
        start = 10**15 + 100 * number
        writer.sequence, choice = seeded.choice([2, 2, 3]), seeded.randrange(100)
        if choice == 0:
            writer.clear()
        elif choice == 1:
            writer.begin(THREAD, "host", "outer", start) if number % 2 else writer.end(THREAD, start)
        elif choice < 40:
            notes = {"sizeBytes": str(number)} if choice < 10 else {"corr_id": number} if choice < 30 else {}
            writer.call(f"hipCall{choice % 3}", start, start + 9, flow=2**63 + number // 2, **notes)
        else:
            notes = {"agent": f"Agent-{choice % 2}", "queue": choice % 3, "dispatch_id": number, "delta_ns": choice}
            packet = writer.begin(GPU, "kernel_dispatch", f"k{choice % 4}", start, 2**63 + number // 2, **notes)
            if choice % 5 == 0:
                packet.track_event.name = f"spelt{choice % 2}"
                packet.track_event.debug_annotations.add(name="grid_size", string_value=f"({choice},1,1)")
            writer.end(GPU, start + 50)
        writer.trace.packet.add(trusted_packet_sequence_id=1, service_event={"all_data_sources_flushed": True})
    data = bytearray(writer.data())
    for _ in range(seed):
        data[seeded.randrange(400, len(data))] = seeded.randrange(256)
    return bytes(data)


@pytest.mark.parametrize("seed", range(8))
def test_reading_by_the_column_gives_the_same_as_packet_by_packet(load, monkeypatch, seed):
    def contents(least):
        monkeypatch.setattr(slices, "_MIN_BY_COLUMN", least)
        timeline = load(varied(seed))
        details = [timeline.details(number) for number in range(len(timeline.events))]
        return rows(timeline), timeline.events.cause.tolist(), details, timeline.warnings

    assert contents(2) == contents(10**9)


def test_limits(load, monkeypatch):
    monkeypatch.setattr(packets, "MAX_PACKET_BYTES", 1000)
    packed = Trace(packet=[{"compressed_packets": zlib.compress(calls(100).data())}]).SerializeToString()
    assert "damaged" in load(calls(2).data() + packed + calls(3).data()).warnings[0]
    monkeypatch.setattr(reader, "MAX_SAMPLES", 1)
    with pytest.raises(InputError, match="more than 1 counter samples"):
        load(rocprofv3())
    monkeypatch.setattr(builder, "MAX_EVENTS", 5)
    with pytest.raises(InputError, match="more than 5 events"):
        load(calls(6))


def test_other_tools_slices_are_host_work(load):
    writer = Writer()
    writer.slice(THREAD, "rendering", "draw", 1, 2)
    assert "not a trace of rocprofv3" in load(writer).warnings[0]


def test_source_code_is_no_trace(tmp_path):
    (tmp_path / "service.proto").write_text('\nsyntax = "proto3";\n\nmessage Empty {}\n')
    with pytest.raises(InputError, match="source code"):
        discover(tmp_path / "service.proto")
    (tmp_path / "out_results.pftrace").write_bytes(calls(1).data())
    assert read(tmp_path).warnings == ()


def test_a_csv_set_is_preferred_unless_the_trace_is_named(tmp_path):
    (tmp_path / "out_results.pftrace").write_bytes(calls(1).data())
    (tmp_path / "out_hip_api_trace.csv").write_text(
        "Domain,Function,Process_Id,Thread_Id,Correlation_Id,Start_Timestamp,End_Timestamp\nHIP_RUNTIME_API,hipFree,7,7,1,5,9\n"
    )
    assert (names(read(tmp_path)), names(read(tmp_path / "out_results.pftrace"))) == (["hipFree"], ["hipMalloc"])
