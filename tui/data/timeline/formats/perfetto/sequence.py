"""What one writer of a trace has defined, and how its slices are read with that."""

from __future__ import annotations

from collections import defaultdict
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from tui.data.timeline import vocabulary
from tui.data.timeline.builder import MAX_TIME_NS
from tui.data.timeline.formats.perfetto.clocks import SequenceClock
from tui.data.timeline.model import NONE

FIELDS = ("key", "start", "end", "flow", "correlation", "size", "dispatch")
WIDTH = len(FIELDS)

# The only annotations that are read. The first group differs from slice to slice, and has a place in FIELDS.
_NUMBERS = {"delta_ns": 2, "corr_id": 4, "copy_bytes": 5, "bytes": 5, "dispatch_id": 6}
_SHARED = {
    "tid": "thread", "agent": "gpu", "queue": "queue", "stream_ID": "stream", "stream_id": "stream",
    "src_agent": "source", "src_agent_id": "source", "dst_agent": "destination", "dst_agent_id": "destination",
    "grid_size": "grid", "workgroup_size": "workgroup", "LDS_Block_Size": "lds", "group_segment_size": "lds",
    "Scratch_Size": "scratch", "private_segment_size": "scratch", "VGPR_Count": "vgprs", "Accum_VGPR_Count": "agprs",
    "SGPR_Count": "sgprs",
}  # fmt: skip

TrackId = tuple[int, int]  # which of the concatenated traces, and the track's UUID


class Key(NamedTuple):
    """What many slices have in common. An annotation is None if it was not recorded."""

    track: TrackId
    category: str
    name: str
    thread: Any = None
    gpu: Any = None
    queue: Any = None
    stream: Any = None
    source: Any = None
    destination: Any = None
    grid: Any = None
    workgroup: Any = None
    lds: Any = None
    scratch: Any = None
    vgprs: Any = None
    agprs: Any = None
    sgprs: Any = None


# A slice is read into one list: its FIELDS, then its Key.
SLOTS: dict[str, int | str] = {name: name for name in vocabulary.CALL_ARGUMENTS} | _NUMBERS
SLOTS |= {name: WIDTH + Key._fields.index(shared) for name, shared in _SHARED.items()}
_BLANK: list[Any] = [NONE] * WIDTH + [None] * len(Key._fields)


@dataclass
class Sequence:
    """What one writer has defined so far. Its packets refer to texts by number, and leave out defaults."""

    names: dict[int, str] = field(default_factory=dict)
    categories: dict[int, str] = field(default_factory=dict)
    texts: dict[int, str] = field(default_factory=dict)
    slots: dict[int, int | str] = field(default_factory=dict)  # of the annotations that are read
    clocks: dict[int, SequenceClock] = field(default_factory=dict)
    clock: int = 0
    track: int = 0
    counters: tuple[tuple[int, ...], tuple[int, ...]] = ((), ())  # the tracks of extra integers, and of fractions
    is_valid: bool = True
    open: defaultdict[int, list[int]] = field(default_factory=lambda: defaultdict(list))  # slices, by track

    def intern(self, data: Any) -> None:
        self.names |= {entry.iid: text(entry.name) for entry in data.event_names}
        self.categories |= {entry.iid: text(entry.name) for entry in data.event_categories}
        self.texts |= {entry.iid: text(entry.str) for entry in data.debug_annotation_string_values}
        self.slots |= {entry.iid: SLOTS.get(entry.name, 0) for entry in data.debug_annotation_names}

    def read_slice(self, event: Any, track: TrackId) -> tuple[list[int], tuple[Any, ...], dict[str, Any] | None]:
        """Its FIELDS as far as annotations give them, its Key with None for undefined names, and a call's arguments."""
        values, slot_of, arguments = _BLANK.copy(), self.slots.get, None
        for note in event.debug_annotations:
            number = note.name_iid
            if slot := slot_of(number) if number else SLOTS.get(note.name):
                value = note.uint_value or note.int_value or note.string_value or self._rare_value(note)
                if isinstance(slot, str):
                    arguments = (arguments or {}) | {slot: value}
                elif slot >= WIDTH or (type(value) is int and 0 <= value < MAX_TIME_NS):
                    values[slot] = value
        number, categories = event.name_iid, event.category_iids
        name = self.names.get(number) if number else event.name
        category = self.categories.get(categories[0]) if categories else next(iter(event.categories), "")
        values[WIDTH : WIDTH + 3] = track, category, name
        is_call = arguments and text(category).endswith(("_api", "rocm_hip"))  # the latter is Omnitrace's
        return values[:WIDTH], tuple(values[WIDTH:]), arguments if is_call else None

    def _rare_value(self, note: Any) -> int | str | None:
        which = note.WhichOneof("value")
        if which in ("uint_value", "int_value"):
            return 0
        return hex(note.pointer_value) if which == "pointer_value" else self.texts.get(note.string_value_iid)


def text(recorded: str | bytes | None) -> str:
    """protobuf gives bytes for a string that is not UTF-8."""
    return recorded.decode(errors="replace") if isinstance(recorded, bytes) else recorded or ""
