"""The memory that a program holds over time, from rocprofv3's records of allocations and frees."""

from __future__ import annotations

import re
from array import array
from collections.abc import Callable, Hashable
from pathlib import Path

import numpy as np

from tui.core.arrays import Ints, members_of
from tui.core.wording import counted
from tui.data.io.files import natural_text_key
from tui.data.timeline.builder import MAX_TIME_NS, TimelineBuilder
from tui.data.timeline.counter_tracks import CounterTrack
from tui.data.timeline.model import NONE
from tui.data.timeline.vocabulary import whole_number

MAX_RECORDS = 3_000_000
_OPERATION = re.compile(r"(?i)MEMORY_ALLOCATION_(VMEM_)?(?:(ALLOCATE)|FREE)")
_ADDRESS = re.compile(r"(?i)0x[0-9a-f]{1,16}")
_WIDTH = 5


class Allocations:
    def __init__(self) -> None:
        # Time, space, address, track and size. A free records neither its size, which is then NONE, nor its agent.
        self._rows = array("q")
        self._spaces: dict[tuple[Hashable, bool], int] = {}  # a process numbers handles and addresses separately
        self._tracks: dict[tuple[Hashable, str], int] = {}
        self._invalid = 0

    @property
    def _is_full(self) -> bool:
        return len(self._rows) > MAX_RECORDS * _WIDTH

    def add(
        self, process: Hashable, operation: str, agent: str, address: object, size: object, start: object, end: object
    ) -> None:
        """Scratch memory and other operations are ignored."""
        if not (match := _OPERATION.fullmatch(operation)) or self._is_full:
            return
        # Another thread can get an address before the free of it returns, but not before that free starts.
        time, size = (whole_number(end), whole_number(size)) if match[2] else (whole_number(start), NONE)
        address = int(address, 16) if isinstance(address, str) and _ADDRESS.fullmatch(address) else address
        if not isinstance(address, int) or not 0 < time < MAX_TIME_NS or (match[2] and size == NONE):
            self._invalid += 1
        elif address:  # 0 is a failed allocation, or a free of nothing
            space = self._spaces.setdefault((process, bool(match[1])), len(self._spaces))
            track = self._tracks.setdefault((process, agent), len(self._tracks)) if match[2] else NONE
            self._rows.extend((time, space, address % 2**64 - 2**63, track, size))

    def finish(self, builder: TimelineBuilder, file: Path, label: Callable[[Hashable], str]) -> None:
        """Adds a track for each process and agent. `label` names a process, if there are several."""
        if self._is_full:
            builder.warn(file, f"has more than {MAX_RECORDS:,} allocations and frees, the limit; they are left out")
            return
        rows, self._rows = np.frombuffer(self._rows, np.int64).reshape(-1, _WIDTH), array("q")
        rows = rows[np.argsort(rows[:, 0], kind="stable")]
        time, space, address, track, size = rows.T
        held, allocates = _held_before(space, address, size), size != NONE
        unmatched, reused = int(np.sum(~allocates & (held == NONE))), int(np.sum(allocates & (held != NONE)))
        for count, what, effect in (
            (self._invalid, "memory record", "with an invalid time, size or address; memory in use may be wrong"),
            (unmatched, "free", "without a recorded allocation; memory in use may be too low"),
            (reused, "allocation", "whose address was used again without a recorded free; memory may be too high"),
        ):
            if count:
                builder.warn(file, f"has {counted(count, what)} {effect}")
        # Each record has two steps: it releases what its address held, and then adds its own size.
        owner = np.column_stack([np.where(held == NONE, NONE, track[held]), track]).ravel()
        _, *of_tracks = members_of(owner + 1, at_least=1)  # the first has the steps that change nothing
        tracks = []
        for (process, agent), own in zip(self._tracks, of_tracks, strict=True):
            record = own // 2
            total = np.cumsum(np.where(own % 2, size[record], -size[held[record]]), dtype=np.float64)
            tracks.append(CounterTrack.of_memory(agent, "allocated", label(process), time[record], total))
        tracks.sort(key=lambda one: (not one.name.startswith("GPU"), natural_text_key(one.name)))
        builder.add_counter_tracks(tracks)


def _held_before(space: Ints, address: Ints, size: Ints) -> Ints:
    """For each record, the one before it at its address if that is an allocation; otherwise NONE."""
    order, held = np.lexsort((address, space)), np.full(len(size), NONE)
    earlier, later = order[:-1], order[1:]
    holds = (address[earlier] == address[later]) & (space[earlier] == space[later]) & (size[earlier] != NONE)
    held[later[holds]] = earlier[holds]
    return held
