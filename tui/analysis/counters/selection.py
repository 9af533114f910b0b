"""The selected dispatches of a workload, and their columns."""

from __future__ import annotations

from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal, get_args

import numpy as np

from tui.analysis.counters.engine import Engine
from tui.analysis.counters.formula import Input
from tui.core.arrays import Floats, Ints
from tui.data.counters.channels import ChannelSums
from tui.data.counters.model import Workload

Normalisation = Literal["per_kernel", "per_wave", "per_cycle", "per_second"]
NORMALISATIONS: tuple[Normalisation, ...] = get_args(Normalisation)


@dataclass(frozen=True)
class Selection:
    """Every metric is computed over one of these. A filter of None keeps everything."""

    engine: Engine
    kernels: frozenset[int] | None = None  # indexes into kernel_symbols, not ranks
    dispatch_rows: frozenset[int] | None = None  # rows, as dispatch IDs can repeat between processes
    gpu_ids: frozenset[int] | None = None
    normalisation: Normalisation = "per_kernel"
    _columns: dict[Input, Floats] = field(default_factory=dict, init=False, repr=False, compare=False)
    _totals: dict[Input, float] = field(default_factory=dict, init=False, repr=False, compare=False)
    _nonzero: dict[Input, int] = field(default_factory=dict, init=False, repr=False, compare=False)
    _channel_sums: list[ChannelSums] = field(default_factory=list, init=False, repr=False, compare=False)

    @property
    def workload(self) -> Workload:
        return self.engine.workload

    @cached_property
    def rows(self) -> Ints:
        dispatches = self.workload.dispatches
        if self.dispatch_rows is not None:
            rows = np.array(sorted(self.dispatch_rows), dtype=np.int64)
            if self.kernels is not None:
                rows = rows[np.isin(dispatches.kernel[rows], list(self.kernels))]
        elif self.kernels is not None:
            rows = self.engine.rows_of_kernels(self.kernels)
        else:
            rows = np.arange(len(dispatches))
        return rows if self.gpu_ids is None else rows[np.isin(dispatches.gpu_id[rows], list(self.gpu_ids))]

    @cached_property
    def only_kernel(self) -> int | None:
        kernels = self.workload.dispatches.kernel[self.rows]
        return int(kernels[0]) if len(kernels) and kernels.min() == kernels.max() else None

    def column(self, wanted: Input) -> Floats:
        """One value per selected dispatch. A `[channel]` input gives the mean over the channels."""
        if wanted not in self._columns:
            if wanted.source == "counter":
                self._columns[wanted] = self._take(self.workload.counters[wanted.name])
            elif wanted.source == "launch":
                self._columns[wanted] = self._take(self.workload.launch(wanted.name))
            else:
                sums = self._add_up_channels()
                channels = max(sums.channels[wanted.name], 1) if wanted.source == "channel" else 1
                self._columns[wanted] = sums.totals[wanted.name] / channels
        return self._columns[wanted]

    def total(self, wanted: Input) -> float:
        if wanted not in self._totals:
            self._totals[wanted] = float(self.column(wanted).sum())
        return self._totals[wanted]

    def nonzero(self, wanted: Input) -> int:
        if wanted not in self._nonzero:
            self._nonzero[wanted] = int(np.count_nonzero(self.column(wanted)))
        return self._nonzero[wanted]

    def channel_means(self, counter: str) -> Floats:
        """The mean per dispatch of each channel, NaN for a channel that was not recorded."""
        columns, places = self.engine.channel_columns[counter], self.engine.channel_table.places
        means = np.full(self.engine.channel_count, np.nan)
        means[list(columns)] = self._add_up_channels().means[[places[name] for name in columns.values()]]
        return means

    def _take(self, column: Floats) -> Floats:
        return column if len(self.rows) == len(column) else column[self.rows]

    def _add_up_channels(self) -> ChannelSums:
        """Not a cached_property, whose lock before Python 3.12 would stop every selection during the read."""
        if not self._channel_sums:
            self._channel_sums.append(self.engine.channel_table.add_up(self.rows))
        return self._channel_sums[0]
