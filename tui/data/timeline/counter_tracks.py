"""Values that a profiler sampled over time: power, clocks, memory in use."""

from __future__ import annotations

import re
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike, NDArray

from tui.core.arrays import Ints

MAX_SAMPLES = 20_000_000
MAX_TRACKS = 10_000
# As rocprofv3 and rocprofiler-systems name them. Some versions of the latter lose a name.
_KERNEL_COUNTER = re.compile(r".*\] PMC .+|GPU \w+ \[\d+\]|")


@dataclass(frozen=True, eq=False)
class CounterTrack:
    """A value holds until the next sample, and the last one until the timeline ends."""

    name: str  # "GPU 0 clock"
    unit: str  # "Bytes" and "ns" as in `core.units`; otherwise as recorded
    time: Ints  # ascending; sampling may begin before time 0 and outlast the events
    value: NDArray[np.float64]  # NaN where sampling paused
    device: str = ""  # "GPU 1", "cuda:0"; only on a track of the bytes that a program has allocated there
    process: str = ""  # as in `Lane.process`; only on a track of memory
    thread: Ints | None = None  # the ID of the thread that made each change, where it is recorded

    @classmethod
    def of(cls, name: str, unit: str, time: ArrayLike, value: ArrayLike) -> CounterTrack:
        """From samples in any order. Of those at one time, the last counts."""
        time, value = np.asarray(time, np.int64), np.asarray(value, np.float64)
        order = np.argsort(time, kind="stable")
        order = order[np.append(np.diff(time[order]) != 0, True)]
        return cls(name, unit, time[order], np.where(np.isfinite(value), value, np.nan)[order])

    @classmethod
    def of_memory(
        cls, device: str, what: str, process: str, time: Ints, value: ArrayLike, thread: Ints | None = None
    ) -> CounterTrack:
        """`what` is "allocated" or "reserved". Changes at one time are all kept, because one may be the peak."""
        order = np.argsort(time, kind="stable")
        values = np.asarray(value, np.float64)[order]
        changed = np.append(True, np.diff(values) != 0)
        name, order = f"{device} {what}" + f" ({process})" * bool(process), order[changed]
        device, threads = device * (what == "allocated"), None if thread is None else thread[order]
        return cls(name, "Bytes", time[order], values[changed], device, process, threads)

    @cached_property
    def bounds(self) -> tuple[float, float]:
        """The least value and the greatest; NaN if there is none."""
        return float(np.fmin.reduce(self.value)), float(np.fmax.reduce(self.value))

    @cached_property
    def quantity(self) -> tuple[str, str]:
        """The same for the clock of each GPU, for example, and for allocated and reserved memory."""
        return re.sub(r"(?<=[ #:])\d+\b", "", self.name).replace(" reserved", " allocated"), self.unit

    def without_filler(self, recorded_name: str, kernel_starts: Callable[[], Ints]) -> CounterTrack:
        """A hardware counter is read once for each kernel. The zeros that profilers write between are no readings."""
        if not _KERNEL_COUNTER.fullmatch(recorded_name):
            return self
        filler = (self.value == 0) & ~np.isin(self.time, kernel_starts())
        return replace(self, value=np.where(filler, np.nan, self.value))

    def since(self, origin: int) -> CounterTrack:
        return replace(self, time=self.time - origin)
