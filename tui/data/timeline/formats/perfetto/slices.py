"""Follows the packets of a trace, and collects its slices, tracks and counter samples."""

from __future__ import annotations

from array import array
from collections import Counter, defaultdict
from collections.abc import Iterable
from copy import deepcopy
from itertools import count
from typing import Any

import numpy as np

from tui.core.arrays import Ints
from tui.data.counters.grouping import group
from tui.data.io.text_source import check_growth
from tui.data.timeline.builder import MAX_TIME_NS
from tui.data.timeline.formats.call_arguments import CallArguments
from tui.data.timeline.formats.perfetto import packets
from tui.data.timeline.formats.perfetto.clocks import Clocks
from tui.data.timeline.formats.perfetto.pairs import Pairs
from tui.data.timeline.formats.perfetto.sequence import FIELDS, SLOTS, WIDTH, Sequence, TrackId
from tui.data.timeline.model import NONE
from tui.data.timeline.vocabulary import whole_number

OPEN, END_LOST = -2, -3  # in place of an end

_BEGIN, _END, _INSTANT, _COUNTER = 1, 2, 3, 4
_STATE_CLEARED, _NEEDS_STATE = 1, 2
_END_FIELD, _SIZE_FIELD = FIELDS.index("end"), FIELDS.index("size")
_MIN_BY_COLUMN = 100  # fewer packets are quicker one by one
_LOW_BITS = (1 << 63) - 1


class Slices:
    def __init__(self) -> None:
        self.rows = array("q")  # the FIELDS of each slice
        self.keys: defaultdict[tuple[Any, ...], int] = defaultdict(count().__next__)
        self.tracks: dict[TrackId, Any] = {}  # their descriptors
        self.samples: defaultdict[TrackId, tuple[array[int], array[float]]] = defaultdict(
            lambda: (array("q"), array("d"))
        )
        self.sample_count = 0
        self.arguments = CallArguments()
        self.faults: Counter[str] = Counter()
        self._sequences: defaultdict[int, Sequence] = defaultdict(Sequence)
        self._clocks, self._snapshot = Clocks(), None
        self._part = 0
        self._left_open: defaultdict[TrackId, list[int]] = defaultdict(list)
        self._stray_ends: defaultdict[TrackId, list[int]] = defaultdict(list)
        self._packed = self._unpacked = 0

    def __len__(self) -> int:
        return len(self.rows) // WIDTH

    def add(self, batch: packets.Packets, is_nested: bool = False) -> None:
        if batch is None:
            self.faults["damaged"] += 1
            for sequence in self._sequences.values():
                self._lose(sequence)
            return
        if len(batch.packets) < _MIN_BY_COLUMN:
            self._add_packets(batch.packets, is_nested)
            return
        pairs = Pairs(batch)
        changes = np.flatnonzero(pairs.changes_state).tolist()
        for change, stop in zip([NONE, *changes], [*changes, len(batch.packets)], strict=True):
            self._add_packets([batch.packets[change]] if change != NONE else [], is_nested)
            if stop - change <= _MIN_BY_COLUMN:
                self._add_packets(batch.packets[change + 1 : stop], is_nested)
            else:
                self._add_run(batch, pairs, change + 1, stop)

    def _add_run(self, batch: packets.Batch, pairs: Pairs, first: int, stop: int) -> None:
        """Packets that change no state, so the pairs can wait until all their names are defined."""
        inside, chosen = pairs.is_whole & (pairs.begin >= first) & (pairs.end < stop), []
        alone = ~pairs.is_skipped
        for number in np.unique(pairs.sequence[inside]).tolist():
            sequence = self._sequences.get(number)
            if sequence and sequence.is_valid:
                clock = np.where(pairs.clock, pairs.clock, sequence.clock or self._clocks.main)
                own = np.flatnonzero(inside & (pairs.sequence == number) & (clock == self._clocks.main))
                if len(own) >= _MIN_BY_COLUMN:
                    chosen.append((sequence, own))
                    alone[pairs.begin[own]] = alone[pairs.end[own]] = False
        self._add_packets(map(batch.packets.__getitem__, (first + np.flatnonzero(alone[first:stop])).tolist()))
        for sequence, own in chosen:
            self._add_pairs(batch, pairs, own, sequence)

    def _add_pairs(self, batch: packets.Batch, pairs: Pairs, own: Ints, sequence: Sequence) -> None:
        notes, slots = pairs.notes, dict(sequence.slots)
        spelt = pairs.spelt_names
        slots |= {-spelt[name.encode()]: slot for name, slot in SLOTS.items() if name.encode() in spelt}
        columns = {FIELDS.index("flow"): pairs.flow}
        has_arguments = np.zeros(len(pairs.begin), bool)
        for name, slot in slots.items():
            if slot and len(rows := np.flatnonzero(notes.name == name)):
                if isinstance(slot, str):
                    has_arguments[notes.pair[rows]] = True
                else:
                    rows = rows if slot >= WIDTH else rows[notes.is_count[rows]]
                    columns.setdefault(slot, np.full(len(pairs.begin), NONE))[notes.pair[rows]] = notes.value[rows]
        ends = np.column_stack([pairs.begin, pairs.end])[own[has_arguments[own]]]
        self._add_packets(map(batch.packets.__getitem__, ends.ravel().tolist()))
        if not len(own := own[~has_arguments[own]]):
            return
        shared = [*pairs.identity, *(column for slot, column in columns.items() if slot >= WIDTH)]
        which, examples = group(*(column[own] for column in shared))
        keys = []
        for packet in pairs.begin[own[examples]].tolist():
            event = batch.packets[packet].track_event
            track = event.track_uuid or sequence.track
            sequence.open.setdefault(track, [])
            _, key, _ = sequence.read_slice(event, (self._part, track))
            keys.append((self.keys[key], None not in key[:3]))
        table = np.full((WIDTH, len(own)), NONE)
        for slot in columns.keys() & range(WIDTH):
            table[slot] = columns[slot][own]
        table[0], is_defined = np.array(keys, np.int64)[which].T
        self.faults["undefined"] += int(np.count_nonzero(is_defined == 0))
        table[1] = np.where(is_defined, pairs.start[own], NONE)
        table[2] = np.where(table[2] == NONE, pairs.stop[own], table[1] + table[2])
        self.rows.frombytes(table.T.tobytes())

    def _add_packets(self, batch: Iterable[Any], is_nested: bool = False) -> None:
        sequences, clocks = self._sequences, self._clocks
        for packet in batch:
            kind = packet.WhichOneof("data")
            if kind == "service_event":  # rocprofv3 writes one for each slice
                continue
            sequence = sequences[packet.trusted_packet_sequence_id]
            flags = packet.sequence_flags
            if flags != _NEEDS_STATE or packet.previous_packet_dropped or packet.HasField("trace_packet_defaults"):
                sequence = self._change_state(packet, sequence)
            if packet.HasField("interned_data"):
                sequence.intern(packet.interned_data)
            clock, time = packet.timestamp_clock_id or sequence.clock, packet.timestamp
            if clock and clock != clocks.main and kind != "clock_snapshot":
                time = clocks.convert(clock, time, sequence.clocks)
            if kind != "track_event":
                self._add_other(kind, packet, sequence, is_nested)
            elif sequence.is_valid or not flags & _NEEDS_STATE:
                self._add_event(packet.track_event, time if 0 <= time < MAX_TIME_NS else NONE, sequence)
            elif packet.track_event.type != _END:
                self.faults["undefined"] += 1

    def finish(self) -> None:
        """Pairs by time the begins and ends that different writers recorded."""
        self._retire_sequences()
        rows = self.rows
        for track, ends in self._stray_ends.items():
            waiting = sorted(self._left_open[track], key=lambda row: -rows[row + 1])
            begun: list[int] = []
            for end in sorted(ends):
                while waiting and rows[waiting[-1] + 1] <= end:
                    begun.append(waiting.pop())
                if not begun:
                    self.faults["stray"] += 1
                elif rows[(row := begun.pop()) + _END_FIELD] == OPEN:
                    rows[row + _END_FIELD] = end

    def _change_state(self, packet: Any, sequence: Sequence) -> Sequence:
        is_cleared = packet.sequence_flags & _STATE_CLEARED or packet.incremental_state_cleared
        # A writer's first packet also says that those before it were dropped.
        if packet.previous_packet_dropped and not packet.first_packet_on_sequence:
            self.faults["dropped"] += bool(sequence.open)
            self._lose(sequence)
            sequence.is_valid = False
        if is_cleared:
            sequence = Sequence(clocks=sequence.clocks, open=sequence.open)
            self._sequences[packet.trusted_packet_sequence_id] = sequence
        if packet.HasField("trace_packet_defaults"):
            defaults = packet.trace_packet_defaults
            of_events = defaults.track_event_defaults
            sequence.clock, sequence.track = defaults.timestamp_clock_id, of_events.track_uuid
            sequence.counters = (
                tuple(of_events.extra_counter_track_uuids),
                tuple(of_events.extra_double_counter_track_uuids),
            )
        return sequence

    def _lose(self, sequence: Sequence) -> None:
        """After a gap, the next end may belong to a slice whose begin was lost, and steps in time do not add up."""
        for stack in sequence.open.values():
            for row in stack:
                if self.rows[row + _END_FIELD] == OPEN:
                    self.rows[row + _END_FIELD] = END_LOST
            stack.clear()
        sequence.clocks = {number: clock for number, clock in sequence.clocks.items() if not clock.is_incremental}

    def _retire_sequences(self) -> None:
        for sequence in self._sequences.values():
            for track, stack in sequence.open.items():
                self._left_open[self._part, track] += stack
        self._sequences.clear()

    def _add_other(self, kind: str | None, packet: Any, sequence: Sequence, is_nested: bool) -> None:
        if kind == "track_descriptor":
            # A copy, because a part of a packet would keep its whole batch in memory.
            track = self.tracks.setdefault((self._part, packet.track_descriptor.uuid), type(packet.track_descriptor)())
            command = list(packet.track_descriptor.process.cmdline)
            track.MergeFrom(packet.track_descriptor)
            if command:
                track.process.cmdline[:] = command
        elif kind == "clock_snapshot":
            self._clocks.add(packet.clock_snapshot, sequence.clocks)
            if packet.clock_snapshot.primary_trace_clock:
                self._snapshot = deepcopy(packet.clock_snapshot)
        elif kind == "trace_config" and (self.rows or self.samples):  # another trace was appended
            self._retire_sequences()
            self._clocks.start_again(self._snapshot)
            self._part += 1
        elif kind == "trace_stats":
            for buffer in packet.trace_stats.buffer_stats:
                self.faults["full"] += buffer.chunks_discarded + buffer.chunks_overwritten
                self.faults["dropped"] += buffer.trace_writer_packet_loss
        elif kind in ("compressed_packets", "zstd_compressed_packets"):
            inner, size = (None, 0) if is_nested else packets.unpack(packet)
            self._packed, self._unpacked = self._packed + packet.ByteSize(), self._unpacked + size
            check_growth(self._unpacked, self._packed)
            self.add(inner, is_nested=True)

    def _add_event(self, event: Any, time: int, sequence: Sequence) -> None:
        kind, track, rows = event.type, event.track_uuid or sequence.track, self.rows
        if kind == _END:
            stack = sequence.open[track]
            if stack and (time >= rows[stack[-1] + 1] or time == NONE):
                if rows[(row := stack.pop()) + _END_FIELD] == OPEN:
                    rows[row + _END_FIELD] = END_LOST if time == NONE else time
            elif time != NONE:
                self._stray_ends[self._part, track].append(time)
        elif kind in (_BEGIN, _INSTANT):
            if kind == _BEGIN:
                sequence.open[track].append(len(rows))
            self._add_slice(event, track, time, OPEN if kind == _BEGIN else time, sequence)
        elif kind == _COUNTER:
            self._add_sample(track, time, event.counter_value or event.double_counter_value)
        else:
            self.faults["legacy"] += 1
        if event.extra_counter_values or event.extra_double_counter_values:
            for tracks, values in (
                (event.extra_counter_track_uuids or sequence.counters[0], event.extra_counter_values),
                (event.extra_double_counter_track_uuids or sequence.counters[1], event.extra_double_counter_values),
            ):
                for track, value in zip(tracks, values, strict=False):
                    self._add_sample(track, time, value)

    def _add_slice(self, event: Any, track: int, start: int, end: int, sequence: Sequence) -> None:
        values, key, arguments = sequence.read_slice(event, (self._part, track))
        if not (is_named := None not in key[:3]):
            self.faults["undefined"] += 1
        values[0], values[1] = self.keys[key], start if is_named else NONE
        # GPU work overlaps on its track, so the duration that it states is surer than the next end of a slice.
        values[2] = values[1] + values[2] if end == OPEN and values[2] != NONE else end
        if flows := event.flow_ids or event.terminating_flow_ids:
            values[3] = flows[0] & _LOW_BITS
        if arguments:
            self.arguments.add(len(self), arguments)
            if "sizeBytes" in arguments:
                values[_SIZE_FIELD] = whole_number(arguments["sizeBytes"])
        self.rows.extend(values)

    def _add_sample(self, track: int, time: int, value: float) -> None:
        if time != NONE:
            times, values = self.samples[self._part, track]
            self.sample_count += 1
            times.append(time)
            values.append(value)
