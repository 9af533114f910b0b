"""The tables of a selection: its kernels, its dispatches and its metrics."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np

from tui.analysis.counters.metric import Metric, Reading
from tui.analysis.counters.mixed_kernels import mixed_note
from tui.analysis.counters.readings import bind_metric, by_dispatch, unit_of
from tui.analysis.counters.selection import Selection
from tui.analysis.kernels.stats import rank_kernels
from tui.analysis.kernels.tables import dispatch_table, kernel_table
from tui.core.arrays import Floats, Ints
from tui.core.tables.table import Column, Table, TableSpec

if TYPE_CHECKING:
    from tui.analysis.rules.diagnosis import Diagnosis

_SELECTED = Column[Any]("selected", "Selected", "flag", about="Whether --kernel picks it", need=0)
_VERDICT = Column[Any]("verdict", "Verdict", "text", need=65)
_NOTE = Column[Any]("note", "Note", "text", about="Says when a launch property is a mean over different kernels")

_READINGS = TableSpec[Reading](
    "metrics",
    "Metrics",
    "One metric over the selected dispatches.",
    [
        Column("id", "ID", "text", get=lambda r: r.metric.id),
        Column("name", "Metric", "text", get=lambda r: r.metric.name),
        Column("unit", "Unit", "text"),
        Column("value", "Value"),
        Column("min", "Min"),
        Column("max", "Max"),
        Column("peak", "Peak"),
        Column("pct_of_peak", "% of peak", unit="%"),
        Column("unavailable", "Unavailable", "text", about="Why the value is null"),
        Column("flag", "Flag", "text", about="Why the value cannot be true"),
        Column("change_pct", "Change", unit="%"),
        Column("baseline_value", "Baseline", get=lambda r: r.baseline and r.baseline.value),
    ],
)


def kernels_table(selection: Selection, diagnosis: Diagnosis | None = None) -> Table:
    """Every kernel of the selected GPUs and dispatches. A kernel filter only sets `selected`."""
    stats = rank_kernels(replace(selection, kernels=None))
    table, kernels = kernel_table(lambda: selection.engine.kernels, lambda: stats), stats.kernel.tolist()
    selected = [selection.kernels is None or kernel in selection.kernels for kernel in kernels]
    columns: dict[Column[Any], Callable[[], Any]] = {_SELECTED: lambda: selected}
    if selection.dispatch_rows is not None:
        columns[table.column("rank")] = lambda: overall_ranks(selection)[stats.kernel]
    if diagnosis:
        pairs = list(zip(kernels, selected, strict=True))
        columns[_VERDICT] = lambda: [diagnosis.verdict(kernel)[0] if chosen else None for kernel, chosen in pairs]
    return table.with_columns(columns)


def overall_ranks(selection: Selection) -> Ints:
    """For each kernel index, the rank that `--kernel` takes: by time over all dispatches of the selected GPUs."""
    ranked = rank_kernels(replace(selection, kernels=None, dispatch_rows=None)).kernel
    ranks = np.zeros(len(selection.workload.dispatches.kernel_symbols), np.int64)
    ranks[ranked] = np.arange(len(ranked))
    return ranks


def dispatches_table(selection: Selection) -> Table:
    workload = selection.workload
    table = dispatch_table(lambda: selection.engine.kernels, lambda: workload.dispatches, lambda: workload.registers)
    return table.take(selection.rows)


def dispatch_metric_columns(selection: Selection, metrics: Iterable[Metric]) -> dict[Column[Any], Callable[[], Floats]]:
    """Columns to add to `dispatches_table`, keyed by metric ID. A metric that only a baseline has gets none."""
    own = (selection.engine.metrics[metric.id] for metric in metrics if metric.id in selection.engine.metrics)

    def column(metric: Metric) -> Column[Any]:
        return Column(metric.id, metric.label, unit=unit_of(metric, selection.normalisation))

    return {column(metric): partial(by_dispatch, selection, bind_metric(selection, metric)) for metric in own}


def readings_table(readings: Sequence[Reading], selection: Selection, baseline: Selection | None = None) -> Table:
    table = _READINGS.of_rows(lambda: readings)
    table = table.with_columns({_NOTE: lambda: [mixed_note(reading, selection, baseline) for reading in readings]})
    return table if baseline else table.without("baseline_value")
