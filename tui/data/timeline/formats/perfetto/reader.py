"""Makes a timeline of the slices and counters of a Perfetto trace."""

from __future__ import annotations

import re
from collections import Counter
from pathlib import Path

import numpy as np

from tui.core.arrays import PIECE, Ints, members_of
from tui.core.wording import counted, list_names
from tui.data.io.early_count import EarlyCount
from tui.data.io.files import natural_text_key
from tui.data.io.text_source import Damaged, read_bytes
from tui.data.recording import ReadOptions
from tui.data.timeline import vocabulary
from tui.data.timeline.builder import TimelineBuilder, TooManyEvents
from tui.data.timeline.counter_tracks import MAX_SAMPLES, MAX_TRACKS, CounterTrack
from tui.data.timeline.faults import is_gpu_work
from tui.data.timeline.formats.perfetto import packets
from tui.data.timeline.formats.perfetto.sequence import FIELDS, Key, text
from tui.data.timeline.formats.perfetto.slices import END_LOST, OPEN, Slices
from tui.data.timeline.formats.perfetto.styles import Process, Style, Styles
from tui.data.timeline.links import find_calls
from tui.data.timeline.model import NONE, UNKNOWN_PROCESS, EventKind, Flag, Timeline

MAX_EVENTS = 10_000_000
MAX_KEYS = 1_000_000
_BEGIN, _COUNTER = b"\x48\x01", b"\x48\x04"  # an event's type, as it is encoded
# Compressed packets hide those. Kernels take twice the bytes of calls, so the start gives only a rough count.
_MIN_JUDGED_SHARE, _SURELY_TOO_MANY = 0.005, 3
_UNITS = {1: "ns", 3: "Bytes"}
_UNIT_NAMES = {"bytes": "Bytes", "watts": "W", "deg C": "°C", "sec": "s"}
_FAULTS = {
    "damaged": "is damaged in {places}; those bytes were skipped, and slices that were open there have no duration",
    "full": "lacks events, because the profiler's buffer was full; raise --perfetto-buffer-size or "
    "ROCPROFSYS_PERFETTO_BUFFER_SIZE_KB",
    "dropped": "lacks events that the profiler dropped; raise --perfetto-shmem-size-hint or "
    "ROCPROFSYS_PERFETTO_SHMEM_SIZE_HINT_KB",
    "undefined": "left out {events} whose names were defined in a lost part",
    "stray": "left out {ends} whose begin is missing",
    "legacy": "left out {events} of a type that is not read",
}


def read(path: Path, options: ReadOptions) -> Timeline:
    builder, slices, share = TimelineBuilder(path, "Perfetto trace"), Slices(), 0.0
    builder.limit = min(builder.limit, MAX_EVENTS)

    def progress(done: float) -> None:
        nonlocal share
        options.progress(share := done)

    events, samples = (EarlyCount(path, options.progress, [sign]) for sign in (_BEGIN, _COUNTER))
    try:
        for batch in packets.split(read_bytes(path, progress)):
            slices.add(batch)
            builder.check_limit(events.at_least(len(slices), share, builder.limit))
            _check_limits(builder, slices, share, samples.at_least(slices.sample_count, share, MAX_SAMPLES))
    except Damaged as error:
        builder.warn(path, str(error))
    slices.finish()
    for fault, message in _FAULTS.items():
        if times := slices.faults[fault]:
            nouns = {"places": "place", "events": "event", "ends": "slice"}
            builder.warn(path, message.format(**{key: counted(times, noun) for key, noun in nouns.items()}))
    keys = [Key(*key) for key in slices.keys]
    styles = Styles(builder, slices.tracks, keys)
    table = np.array([styles.of(key) for key in keys], np.int64).reshape(-1, len(Style._fields))
    flow, process = _add_events(builder, slices, table)
    _link(builder, flow, process)
    _size_copies(builder)
    labels = _describe_processes(builder, slices, styles, process)
    _add_counters(builder, slices, styles, labels)
    if keys and not styles.recognised:
        builder.warn(path, "is not a trace of rocprofv3 or rocprofiler-systems; its slices are shown as host work")
    return builder.build()


def _check_limits(builder: TimelineBuilder, slices: Slices, share: float, samples: int) -> None:
    builder.check_limit(int(len(slices) / max(share, _MIN_JUDGED_SHARE) / _SURELY_TOO_MANY))
    for found, limit, what in (
        (max(len(slices.keys), len(slices.tracks)), MAX_KEYS, "tracks or kinds of slice"),
        (len(slices.samples), MAX_TRACKS, "counter tracks"),
        (samples, MAX_SAMPLES, "counter samples"),
    ):
        if found > limit:
            raise TooManyEvents(f"{builder.path}: holds more than {limit:,} {what}, the limit; trace a shorter run")


def _add_events(builder: TimelineBuilder, slices: Slices, styles: Ints) -> tuple[Ints, Ints]:
    """Gives each event's flow and process."""
    rows = np.frombuffer(slices.rows, np.int64).reshape(-1, len(FIELDS))
    for first in range(0, len(rows), PIECE):
        key, start, end, _, correlation, size, dispatch = rows[first : first + PIECE].T
        lane, kind, name, attributes, _ = styles[key].T
        builder.extend(lane, kind, name, start, np.where(end < 0, start, end), size, dispatch, correlation, attributes)
    key, _, end, flow, *_ = rows.T
    builder.column("flags")[end == OPEN] = Flag.UNFINISHED
    builder.column("flags")[end == END_LOST] = Flag.UNTIMED
    builder.describe(0, slices.arguments.packed())
    slices.rows = slices.rows[:0]
    return flow.copy(), styles[key, -1]


def _link(builder: TimelineBuilder, flow: Ints, process: Ints) -> None:
    """By correlation ID or, since annotations can be turned off, by flow. Both count anew in each process."""
    kind, correlation = builder.column("kind"), builder.column("correlation")
    is_call, is_work = kind == EventKind.API.value, is_gpu_work(kind)
    calls, work = (np.flatnonzero(wanted & (correlation > 0)) for wanted in (is_call, is_work))
    builder.link(work, find_calls(work, calls, correlation, process))
    is_work &= builder.column("cause") == NONE
    calls, work = (np.flatnonzero(wanted & (flow != NONE)) for wanted in (is_call, is_work))
    builder.link(work, find_calls(work, calls, flow, process))


def _size_copies(builder: TimelineBuilder) -> None:
    """rocprofiler-systems may record a copy's size only with its call. Only copies keep a size."""
    is_copy = builder.column("kind") == EventKind.COPY.value
    size, cause = builder.column("bytes"), builder.column("cause")
    calls = cause[is_copy & (size == NONE) & (cause != NONE)]
    calls = calls[size[calls] != NONE]
    builder.size_copies_by_cause(dict(zip(calls.tolist(), size[calls].tolist(), strict=True)))
    size[~is_copy] = NONE


def _describe_processes(builder: TimelineBuilder, slices: Slices, styles: Styles, process: Ints) -> dict[Process, str]:
    """Gives their labels, if there are several. Processes on different machines can have the same ID."""
    labels, seen = {}, Counter[int]()
    for one in styles.processes:
        pid = one[1]
        seen[pid] += 1
        labels[one] = UNKNOWN_PROCESS if pid == NONE else f"process {pid}" + f" #{seen[pid]}" * (seen[pid] > 1)
        builder.note_process(pid)
    for descriptor in slices.tracks.values():
        if descriptor.process.cmdline and "Command" not in builder.system:
            vocabulary.describe_command(builder, " ".join(map(text, descriptor.process.cmdline)))
    if len(labels) < 2:
        return {}
    builder.system["Processes"] = list_names((label.removeprefix("process ") for label in labels.values()), 8)
    for events, label in zip(members_of(process), labels.values(), strict=True):
        builder.assign(events, label)
    return labels


def _add_counters(builder: TimelineBuilder, slices: Slices, styles: Styles, labels: dict[Process, str]) -> None:
    tracks = []
    for track, (times, recorded) in slices.samples.items():
        if (descriptor := slices.tracks.get(track)) is None:
            builder.warn(builder.path, "left out counter tracks whose names were lost")
            continue
        own, counter = styles.track(track), descriptor.counter
        name = _counter_name(own.name) + (f" ({labels[own.process]})" if own.process in labels else "")
        unit = text(counter.unit_name) or _UNITS.get(counter.unit, "")
        with np.errstate(all="ignore"):
            values = np.frombuffer(recorded) * (counter.unit_multiplier or 1)
            values = np.cumsum(values) if counter.is_incremental else values
        found = CounterTrack.of(name, _UNIT_NAMES.get(unit, unit), times, values)
        tracks.append(found.without_filler(own.name, builder.kernel_starts) if styles.recognised else found)
    builder.counter_tracks += sorted(
        tracks, key=lambda one: ("GPU" not in one.name, natural_text_key(one.name.rstrip(")")))
    )


def _counter_name(recorded: str) -> str:
    """ "GPU [0] Power (S)" becomes "GPU 0 Power", and "COPY BYTES to Agent [2] (GPU)" "Copy bytes to GPU 2"."""
    name = re.sub(r"(?i)\b(?:Agent|[CG]PU) \[(\d+)\] \(([CG]PU)\)", r"\2 \1", recorded.removesuffix(" (S)"))
    name = re.sub(r"^(COPY BYTES|ALLOCATE BYTES|SCRATCH MEMORY)", lambda words: words[0].capitalize(), name)
    return re.sub(r"\[(\d+)\]", r"\1", name) or "(unnamed counter)"
