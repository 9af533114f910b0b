"""Time per kernel, ranked."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from tui.core.arrays import Floats, Ints, order_by_group

if TYPE_CHECKING:
    from tui.analysis.counters.selection import Selection


@dataclass(frozen=True, eq=False)
class KernelStats:
    """One row per kernel, costliest first. Times are NaN where no launch has a duration."""

    kernel: Ints
    count: Ints
    sum_ns: Floats
    mean_ns: Floats
    median_ns: Floats
    pct: Floats

    def __len__(self) -> int:
        return len(self.kernel)


def rank_kernels(selection: Selection) -> KernelStats:
    dispatches = selection.workload.dispatches
    return rank_by_time(dispatches.kernel[selection.rows], dispatches.duration_ns[selection.rows])


def rank_by_time(kernel: NDArray[np.integer], duration_ns: Floats) -> KernelStats:
    order, counts = order_by_group(kernel)
    durations = duration_ns[order]
    del order
    kernels = np.flatnonzero(counts)
    counts = counts[kernels]
    starts = np.cumsum(counts) - counts
    for start, count in zip(starts[counts > 1].tolist(), counts[counts > 1].tolist(), strict=True):
        durations[start : start + count].sort()  # NaN sorts last
    if not len(kernels):
        return KernelStats(kernels, counts, durations, durations, durations, durations)
    untimed = np.flatnonzero(np.isnan(durations))
    timed = counts - np.diff(np.searchsorted(untimed, starts), append=len(untimed))
    medians = (durations[starts + np.maximum(timed - 1, 0) // 2] + durations[starts + timed // 2]) / 2
    durations[untimed] = 0
    sums = np.where(timed > 0, np.add.reduceat(durations, starts), np.nan)
    ranked = np.lexsort((-counts, -np.nan_to_num(sums, nan=-1)))
    means, shares = sums / np.maximum(timed, 1), 100 * sums / (np.nansum(sums) or np.nan)
    return KernelStats(kernels[ranked], counts[ranked], sums[ranked], means[ranked], medians[ranked], shares[ranked])
