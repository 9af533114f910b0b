"""The launches of each kernel, grouped by their grid, workgroup and resources."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from tui.core.arrays import Floats, Ints, members_of
from tui.data.counters.grouping import group
from tui.data.dispatches import Dispatches
from tui.data.gpu.registers import Registers


@dataclass(frozen=True, eq=False)
class LaunchShape:
    """Unknown is NaN."""

    kernel: int
    rows: Ints  # of the recording's dispatches
    ids: Ints
    durations_ns: Floats
    grid_size: float
    workgroup_size: float
    lds_bytes: float
    scratch_bytes: float
    sgprs: float
    vgprs: float  # these two only where the profiler can be trusted
    agprs: float
    vector_registers: float  # both together

    @property
    def count(self) -> int:
        return len(self.rows)

    @property
    def workgroups(self) -> float:
        return float(np.ceil(self.grid_size / self.workgroup_size)) if self.workgroup_size > 0 else np.nan

    @property
    def total_ns(self) -> float:
        return float(np.nansum(self.durations_ns))

    @property
    def median_ns(self) -> float:
        timed = self.durations_ns[~np.isnan(self.durations_ns)]
        return float(np.median(timed)) if len(timed) else np.nan


def launch_shapes(dispatches: Dispatches, registers: Registers, least_ns: float = 0) -> list[LaunchShape]:
    """Those that take at least `least_ns`, costliest first."""
    d, times = dispatches, np.nan_to_num(dispatches.duration_ns)
    rows = np.flatnonzero((np.bincount(d.kernel, times) >= least_ns)[d.kernel])
    sizes = [np.where(column > 0, column, np.nan) for column in (d.grid_size, d.workgroup_size)]
    columns = (*sizes, d.lds_bytes, d.scratch_bytes, d.sgprs, registers.vgprs, registers.agprs, registers.total)
    groups, _ = group(d.kernel[rows], *(np.nan_to_num(column[rows], nan=-1) for column in columns))
    totals, parts = np.bincount(groups, times[rows]), members_of(groups)
    chosen = (rows[parts[n]] for n in np.argsort(-totals, kind="stable").tolist() if totals[n] >= least_ns)
    return [
        LaunchShape(int(d.kernel[own[0]]), own, d.id[own], d.duration_ns[own], *(float(c[own[0]]) for c in columns))
        for own in chosen
    ]
