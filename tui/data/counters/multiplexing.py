"""Iteration multiplexing: the application runs once, and a kernel's launches take turns at the counter sets."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from tui.core.arrays import Floats, Ints, members_of
from tui.data.counters.grouping import group
from tui.data.counters.scan.blocks import Launches


@dataclass(frozen=True)
class Rounds:
    """Each kernel's dispatches, cut into rounds of one launch for each counter set."""

    order: Ints  # the dispatches, kernel by kernel
    kernel_start: Ints  # for each place in `order`, where its kernel begins
    kernel_end: Ints
    round_end: Ints  # and where its round ends
    short_kernels: int  # with too few launches to collect every set

    def fill(self, values: Floats) -> None:
        """Fills each gap with the next value in its round, or else the kernel's previous value, or its first."""
        ordered = values[self.order]
        places = np.arange(len(ordered))
        measured = ~np.isnan(ordered)
        following = np.minimum.accumulate(np.where(measured, places, len(places))[::-1])[::-1]
        preceding = np.maximum.accumulate(np.where(measured, places, -1))
        lender = np.where(following < self.kernel_end, following, places)
        lender = np.where(preceding >= self.kernel_start, preceding, lender)
        values[self.order] = ordered[np.where(following < self.round_end, following, lender)]


def find_rounds(launches: Launches, counters: int, by_name: bool) -> Rounds | None:
    """The rounds of a single pass, or None if it was not multiplexed: some launch collected all of its counters."""
    if not 0 < launches.counter_count.max() < counters:
        return None
    sizes = () if by_name else np.nan_to_num(launches.sizes.T[:3])
    kernels = members_of(group(launches.kernel, launches.gpu, *sizes)[0])
    all_sets = len(np.unique(launches.counter_set))
    starts, ends, short, begin = [], [], 0, 0
    for rows in kernels:
        sets = len(np.unique(launches.counter_set[rows]))
        short += sets < all_sets
        starts.append(np.full(len(rows), begin))
        ends.append(begin + np.minimum((np.arange(len(rows)) // sets + 1) * sets, len(rows)))
        begin += len(rows)
    lengths = [len(rows) for rows in kernels]
    kernel_start = np.concatenate(starts)
    kernel_end = kernel_start + np.repeat(lengths, lengths)
    return Rounds(np.concatenate(kernels), kernel_start, kernel_end, np.concatenate(ends), short)
