"""The memory that a logged program holds over time. A log does not say on which GPU, so a track adds them up."""

from __future__ import annotations

from array import array
from collections import defaultdict
from collections.abc import Iterable
from functools import partial

import numpy as np

from tui.core.wording import counted
from tui.data.hiplog.usage import MemoryChange, Usage
from tui.data.io.files import natural_text_key
from tui.data.timeline.builder import TimelineBuilder
from tui.data.timeline.counter_tracks import CounterTrack

_NAMES = {"device": "device", "managed": "managed memory", "pinned host": "host (pinned)"}  # in the order to show


class MemoryTracks:
    def __init__(self) -> None:
        # By place, rank and process: pairs of time and change.
        self._changes: defaultdict[tuple[str, str, str], array[int]] = defaultdict(partial(array, "q"))

    def add(self, changes: Iterable[MemoryChange], start: int, end: int) -> None:
        """Those of one call. A block counts from its allocation's end to its free's start."""
        for place, rank, pid, size in changes:
            if max(end, abs(size)) < 1 << 63:
                self._changes[place, rank, pid].extend((end if size > 0 else start, size))

    def finish(self, builder: TimelineBuilder, usage: Usage) -> None:
        several, tracks = len({key[1:] for key in self._changes}) > 1, []
        for place, rank, pid in sorted(self._changes, key=_place_then_process):
            pairs = np.frombuffer(self._changes[place, rank, pid], np.int64).reshape(-1, 2)
            time, change = pairs[np.argsort(pairs[:, 0], kind="stable")].T
            process = " ".join([f"rank {rank}"] * bool(rank) + [f"pid {pid}"] * bool(pid)) or "no IDs logged"
            total = np.cumsum(change, dtype=np.float64)
            tracks.append(CounterTrack.of_memory(_NAMES[place], "allocated", process * several, time, total))
        builder.add_counter_tracks(tracks)
        if untracked := sum(memory.untracked for memory in usage.memory.values()):
            allocations = counted(untracked, "allocation")
            builder.warnings.append(
                f"Memory in use leaves out {allocations} that cannot be matched with a free"
                if tracks
                else f"Memory in use is unknown: the log has no address for {allocations}"
            )


def _place_then_process(key: tuple[str, str, str]) -> tuple[object, ...]:
    return list(_NAMES).index(key[0]), *map(natural_text_key, key[1:])
