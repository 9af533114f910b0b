"""Pairs the kernels of two runs, and compares their times."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING, Protocol, runtime_checkable

import numpy as np

from tui.analysis.compare.noise import NO_LAUNCHES, Estimate, Launches, Samples, estimate_change, sample_launches
from tui.analysis.kernels.stats import KernelStats, rank_kernels
from tui.core.arrays import mean_of_recorded
from tui.core.document import Report
from tui.core.drawing.changes import change_pct
from tui.core.kernels.labels import without_build_hash
from tui.core.kernels.runtime import is_runtime_kernel

if TYPE_CHECKING:
    from tui.analysis.counters.selection import Selection


@dataclass(frozen=True, eq=False)
class KernelTimes:
    names: Sequence[str]  # of every kernel in the recording
    stats: KernelStats
    samples: Samples | None = None  # without them, a change has no uncertainty


@dataclass(frozen=True)
class KernelTime:
    kernel: int
    name: str
    count: int
    sum_ns: float
    mean_ns: float
    pct: float
    launches: Launches = field(default=NO_LAUNCHES, compare=False, repr=False)


@dataclass(frozen=True)
class KernelChange:
    """One side is None for a kernel that is new or gone."""

    current: KernelTime | None
    baseline: KernelTime | None

    @property
    def change_pct(self) -> float | None:
        """Of the mean, so that a run with more iterations is not slower."""
        return change_pct(self.current.mean_ns, self.baseline.mean_ns) if self.current and self.baseline else None

    @cached_property
    def estimate(self) -> Estimate:
        new, old = self.current, self.baseline
        if not (new and old):
            return Estimate(None, None, None)
        return estimate_change(new.launches, old.launches, new.mean_ns, old.mean_ns)

    @property
    def uncertainty_text(self) -> str:
        return self.estimate.text(self.change_pct)

    @property
    def added_ns(self) -> float:
        added = (self.current.sum_ns if self.current else 0) - (self.baseline.sum_ns if self.baseline else 0)
        return added if math.isfinite(added) else 0


def kernel_times(selection: Selection) -> KernelTimes:
    return KernelTimes(selection.engine.kernel_names, rank_kernels(selection), _samples(selection))


def whole_change(selection: Selection, baseline: Selection) -> KernelChange:
    """Of all the selected launches together."""

    def together(side: Selection) -> KernelTime:
        every, rows = side.workload.dispatches, side.rows
        durations, mean = every.duration_ns[rows], mean_of_recorded(every.duration_ns[rows])
        sizes = every.grid_size, every.workgroup_size
        samples = sample_launches(np.zeros_like(rows), durations, lambda at: [size[rows[at]] for size in sizes])
        return KernelTime(-1, "", len(rows), mean * len(rows), mean, 100, samples.of(0))

    return KernelChange(together(selection), together(baseline))


def _samples(selection: Selection) -> Samples:
    every, rows = selection.workload.dispatches, selection.rows
    sizes = every.grid_size, every.workgroup_size
    return sample_launches(every.kernel[rows], every.duration_ns[rows], lambda at: [size[rows[at]] for size in sizes])


def pair_kernels(
    names: Sequence[str], baseline_names: Sequence[str], chosen: Mapping[str, str] | None = None
) -> dict[int, int]:
    """Each kernel's partner in the baseline: as `chosen` by name, then by name, then ignoring build hashes.

    Two programs that have only one kernel each are paired whatever they call it.
    """
    baseline_index = {name: index for index, name in enumerate(baseline_names)}
    wanted = ((index, (chosen or {}).get(name, "")) for index, name in enumerate(names))
    pairs = {index: baseline_index[name] for index, name in wanted if name in baseline_index}
    for identity in (str, without_build_hash):
        taken, free = set(pairs.values()), dict[str, list[int]]()
        for index, name in enumerate(baseline_names):
            if index not in taken:
                free.setdefault(identity(name), []).append(index)
        for index, name in enumerate(names):
            if index not in pairs and (partners := free.get(identity(name))):
                pairs[index] = partners.pop(0)
    own, theirs = ([i for i, n in enumerate(side) if not is_runtime_kernel(n)] for side in (names, baseline_names))
    if len(own) == len(theirs) == 1:
        pairs.setdefault(own[0], theirs[0])
    return pairs


def compare_kernels(
    current: KernelTimes, baseline: KernelTimes, pairs: Mapping[int, int] | None = None
) -> list[KernelChange]:
    """Every kernel of either side, those that add or save the most time first."""
    pairs = pair_kernels(current.names, baseline.names) if pairs is None else pairs
    own, theirs = times_by_kernel(current), times_by_kernel(baseline)
    changes = [KernelChange(time, theirs.get(pairs.get(kernel, -1))) for kernel, time in own.items()]
    paired = {change.baseline.kernel for change in changes if change.baseline}
    changes += [KernelChange(None, time) for kernel, time in theirs.items() if kernel not in paired]
    return sorted(changes, key=lambda change: -abs(change.added_ns))


def compare_selected(current: KernelTimes, baseline: KernelTimes, pairs: Mapping[int, int]) -> list[KernelChange]:
    """One kernel picked on each side is a pair, whatever their names."""
    if len(current.stats) == len(baseline.stats) == 1:
        pairs = {int(current.stats.kernel[0]): int(baseline.stats.kernel[0])}
    return compare_kernels(current, baseline, pairs)


def times_by_kernel(times: KernelTimes) -> dict[int, KernelTime]:
    stats = times.stats
    columns = (column.tolist() for column in (stats.kernel, stats.count, stats.sum_ns, stats.mean_ns, stats.pct))
    launches = times.samples.of if times.samples else lambda _: NO_LAUNCHES
    return {
        kernel: KernelTime(kernel, times.names[kernel], count, total, mean, pct, launches(kernel))
        for kernel, count, total, mean, pct in zip(*columns, strict=True)
    }


@runtime_checkable
class TimesKernels(Report, Protocol):
    """A report that can be compared by kernel."""

    @property
    def kernel_times(self) -> KernelTimes: ...

    @property
    def kernel_changes(self) -> list[KernelChange]: ...
