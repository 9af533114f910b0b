"""The kernel or dispatch list with metrics as columns: what `analyze --by` prints."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from tui.analysis.compare.report import selected_kernels
from tui.analysis.counters.columns import metric_columns
from tui.analysis.counters.filters import choose_blocks
from tui.analysis.counters.metric import Metric
from tui.analysis.counters.readings import read_metric, unit_of
from tui.analysis.counters.reports.report import CountersReport
from tui.analysis.counters.tables import dispatches_table, kernels_table
from tui.analysis.rules.diagnosis import diagnose
from tui.core.document import PrintOptions, Record, Section
from tui.core.errors import InputError
from tui.core.tables.arrangement import arranged_rows, sorted_by_name, split_direction
from tui.core.tables.printing import table_section
from tui.core.tables.table import Table
from tui.core.wording import list_names

_MAX_METRIC_COLUMNS = 6


@dataclass(frozen=True)
class ListingReport:
    of: CountersReport
    table: Table  # in order, with the metrics last
    metrics: Sequence[Metric]

    @property
    def path(self) -> Path:
        return self.of.path

    @property
    def heading(self) -> str:
        return self.of.heading

    @property
    def warnings(self) -> Sequence[str]:
        return self.of.warnings

    @property
    def synthetic(self) -> bool:
        return self.of.synthetic

    def to_json(self) -> Record:
        selection, ids = self.of.selection, [metric.id for metric in self.metrics]
        rows = self.table.records()
        for row in rows:
            row["metrics"] = {key: row.pop(key) for key in ids}
        columns = [
            {"id": m.id, "name": m.name, "unit": unit_of(m, selection.normalisation), "unavailable": self._why_empty(m)}
            for m in self.metrics
        ]
        return self.of.json_head() | {"columns": columns, self.table.name: rows}

    def records(self) -> list[Record]:
        labels = {metric.id: metric.label for metric in self.metrics}
        own = set(self.table.without(*labels).records()[0]) if len(self.table) else set()
        keys = {key: key if label in own else label for key, label in labels.items()}
        return [{keys.get(key, key): value for key, value in row.items()} for row in self.table.records()]

    def sections(self, options: PrintOptions) -> list[Section]:
        """Where the metrics are too many for one table, the next repeats only what names a row."""
        reasons = {metric: self._why_empty(metric) for metric in self.metrics}
        ids = [metric.id for metric, reason in reasons.items() if not reason]
        first = self.table.without(*(metric.id for metric in self.metrics))
        names = [column.key for column in first.columns]
        tables = [
            self.table.select(*(names[:2] if at else names), *ids[at : at + _MAX_METRIC_COLUMNS])
            for at in range(0, len(ids) or 1, _MAX_METRIC_COLUMNS)
        ]
        *sections, last = (table_section(table, options) for table in tables)
        notes = [f"{metric.label}: {reason}." for metric, reason in reasons.items() if reason]
        notes += (
            [f"Changes are against {self.of.baseline.workload.path}."] if self._compares and self.of.baseline else []
        )
        return [*sections, replace(last, notes=notes)]

    @property
    def _compares(self) -> bool:
        return "change_pct" in self.table

    def _why_empty(self, metric: Metric) -> str | None:
        if np.isfinite(self.table.numbers(metric.id)).any():
            return None
        return read_metric(self.of.selection, metric).unavailable or "no row has a value"


def listing_report(report: CountersReport, by: str, wanted: Sequence[str], sort: str | None) -> ListingReport:
    """The columns are in the order of `wanted`. A metric that is only sorted by is added to them."""
    selection, engine = report.selection, report.selection.engine

    def named(text: str) -> list[Metric]:
        listed = (metric for block in choose_blocks(engine, [text]) for metric in block.metrics)
        found = [engine.metrics[metric.id] for metric in listed if metric.id in engine.metrics]
        here = [metric for metric in found if metric.on_this_gpu] or found
        # One metric can be in two blocks, under one name.
        return list({(m.name, m.unit, m.formula): m for m in reversed(here)}.values())[::-1]

    table = _kernels(report) if by == "kernel" else dispatches_table(selection)
    kernels = table.labels("name").codes.astype(np.int64) if by == "kernel" else None

    def with_metrics(metrics: Sequence[Metric]) -> Table:
        return table.with_columns(metric_columns(selection, metrics, table, kernels))

    metrics = list(dict.fromkeys(metric for text in wanted for metric in named(text)))
    if sort is None:
        return ListingReport(report, with_metrics(metrics), metrics)
    try:
        arrangement = sorted_by_name(with_metrics(metrics), sort)
    except InputError as no_column:
        name, direction = split_direction(sort)
        try:
            found = named(name)
        except InputError as no_metric:
            raise (no_metric if "--list-metrics" not in str(no_metric) else no_column) from None
        found = [metric for metric in found if metric in metrics] or found
        if len(found) != 1:
            raise InputError(
                f"--sort: {name!r} is not one metric; it has {list_names((m.id for m in found), 8)}"
            ) from None
        metrics = list(dict.fromkeys([*metrics, *found]))
        arrangement = sorted_by_name(with_metrics(metrics), found[0].id + direction)
    table = with_metrics(metrics)
    return ListingReport(report, table.take(arranged_rows(table, arrangement)), metrics)


def _kernels(report: CountersReport) -> Table:
    table = kernels_table(report.selection, diagnose(report.selection))
    return selected_kernels(table, report.kernel_changes if report.baseline else None)
