"""Sets of periods, and how much of a period they cover."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from tui.core.arrays import Ints, in_pieces
from tui.core.period import Period


@dataclass(frozen=True, eq=False)
class Intervals:
    """Sorted and never overlapping, so every lookup is a binary search."""

    start: Ints
    end: Ints

    @classmethod
    def union(cls, start: Ints, end: Ints) -> Intervals:
        """`start` must be sorted."""
        if not len(start):
            return cls(start, end)
        reach = np.maximum.accumulate(end)
        first = np.append(True, start[1:] > reach[:-1])
        if first.all():
            return cls(start, reach)
        return cls(start[first], reach[np.append(first[1:], True)])

    def joined(self, other: Intervals) -> Intervals:
        if not len(other):
            return self
        start, end = np.append(self.start, other.start), np.append(self.end, other.end)
        order = np.argsort(start, kind="stable")
        return Intervals.union(start[order], end[order])

    def __len__(self) -> int:
        return len(self.start)

    @cached_property
    def _running_total(self) -> Ints:
        total = np.zeros(len(self) + 1, np.int64)
        np.subtract(self.end, self.start, out=total[1:])
        return np.cumsum(total, out=total)

    def covered_before(self, times: Ints) -> Ints:
        if not len(self):
            return np.zeros(len(times), np.int64)
        return in_pieces(self._covered_before, times)

    def _covered_before(self, times: Ints) -> Ints:
        begun = np.searchsorted(self.start, times)
        remaining = np.where(begun > 0, np.maximum(self.end[begun - 1] - times, 0), 0)
        covered: Ints = self._running_total[begun] - remaining
        return covered

    def time_covering(self, amounts: Ints) -> Ints:
        """The inverse of `covered_before`: the earliest times by which this much is covered."""
        if not len(self):
            return np.zeros(len(amounts), np.int64)
        row = np.clip(np.searchsorted(self._running_total, amounts) - 1, 0, len(self) - 1)
        times: Ints = self.start[row] + amounts - self._running_total[row]
        return times

    def covered(self, period: Period) -> int:
        before, after = self.covered_before(np.array(period)).tolist()
        return int(after - before)

    def touching(self, period: Period) -> slice:
        """Those that overlap the period, and instants in it."""
        first = min(np.searchsorted(self.end, period.start, "right"), np.searchsorted(self.start, period.start))
        return slice(int(first), int(np.searchsorted(self.start, period.end)))

    def gaps(self, period: Period) -> Intervals:
        inside = self.touching(period)
        begins, ends = self.start[inside], self.end[inside]
        if len(begins) and begins[0] <= period.start and ends[-1] >= period.end:
            start, end = ends[:-1], begins[1:]  # views, which take no memory
        else:
            start, end = np.append(period.start, ends), np.append(begins, period.end)
        return Intervals(start, end) if (lasts := end > start).all() else Intervals(start[lasts], end[lasts])
