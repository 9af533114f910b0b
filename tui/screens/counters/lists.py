"""The kernel list and the dispatch list, with verdicts, pinned metrics and the baseline's times."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import lru_cache, partial
from typing import Any

import numpy as np

from tui.analysis.compare.baseline import Baseline
from tui.analysis.compare.what_changed import changed_kernels
from tui.analysis.counters.columns import metric_columns
from tui.analysis.counters.engine import Engine
from tui.analysis.counters.readings import read_metric
from tui.analysis.counters.reports.report import CountersReport
from tui.analysis.counters.selection import Selection
from tui.analysis.counters.tables import dispatches_table
from tui.analysis.kernels.stats import KernelStats, rank_kernels
from tui.analysis.kernels.tables import kernel_table
from tui.analysis.rules.diagnosis import diagnose
from tui.core.arrays import Ints
from tui.core.drawing.changes import change_cell
from tui.core.drawing.lines import Line
from tui.core.finding import SEVERITY_MARKS, SEVERITY_ROLES
from tui.core.tables.arrangement import Arrangement
from tui.core.tables.table import Column, Labels, Table
from tui.core.units import has_prefixes, human_time, percent, short_number, signed_percent
from tui.core.wording import counted
from tui.widgets.table import TableRows, cell_text

_Columns = dict[Column[Any], Callable[[], Any]]
_SEVERITY_ORDER = {"problem": 3, "limit": 2, "note": 1, None: 0}
# A narrow list keeps the name and the total longest, and then these. `_NEWEST` is the change, or the last pin.
_RANK_NEED, _VERDICT_NEED, _NEWEST_NEED, _PIN_NEED, _MEAN_NEED = 89, 88, 87, 77, 76
_MAX_PIN_WIDTH = 12
_SHORT_VERDICT_WIDTH = 14  # beside pins, until there is room for more
_SORT_MARKS = "¹²³⁴⁵"  # the digit that sorts by a pinned column stands before its title


class Lists:
    """Makes one workload's lists. It keeps the latest results, since most keys change few of them."""

    def __init__(self, engine: Engine) -> None:
        self.engine = engine
        self.gpu_ids: list[int] = np.unique(self.engine.workload.dispatches.gpu_id).tolist()
        self.kernels = lru_cache(maxsize=1)(self._kernels)
        self.dispatches = lru_cache(maxsize=1)(self._dispatches)
        self.partner = lru_cache(maxsize=1)(Baseline.partner_of)
        # An equal selection is replaced by the earlier one, which already holds its rows and columns.
        self.reuse: Callable[[Selection], Selection] = lru_cache(maxsize=4)(lambda selection: selection)
        self._ranked = lru_cache(maxsize=1)(self._rank)

    def _rank(self, selection: Selection) -> tuple[KernelStats, Table]:
        stats = rank_kernels(selection)
        table = _with_needs(
            kernel_table(lambda: self.engine.kernels, lambda: stats), rank=_RANK_NEED, mean_ns=_MEAN_NEED
        )
        return stats, table.with_columns(_verdict_column(selection, stats))

    def _kernels(
        self, selection: Selection, arrangement: Arrangement, pins: tuple[str, ...], baseline: Baseline | None
    ) -> TableRows:
        stats, ranked = self._ranked(replace(selection, normalisation="per_kernel"))
        extra = _baseline_columns(selection, baseline, stats) if baseline else {}
        extra |= _pinned_columns(selection, pins, ranked.with_columns(extra), stats.kernel)
        verdict = ranked.column("verdict")
        verdict = replace(verdict, width=min(verdict.width, _SHORT_VERDICT_WIDTH)) if pins else verdict
        extra[verdict] = partial(ranked.values, "verdict")
        table = ranked.without("verdict").with_columns(extra)

        def summary(items: Ints) -> dict[str, Line]:
            timed = bool(np.isfinite(stats.sum_ns[items]).any())
            label = f"{'All' if len(items) == len(stats) else 'Matching'} ({counted(len(items), 'kernel')})"
            return _pinned_summary(selection, table, () if arrangement.filter else pins) | {
                "name": [(label, "muted italic")],
                "count": [(short_number(float(stats.count[items].sum())), "muted")],
                "sum_ns": [(human_time(float(np.nansum(stats.sum_ns[items])) if timed else None), "muted")],
                "pct": [(percent(float(np.nansum(stats.pct[items])) if timed else None), "muted")],
            }

        return TableRows(table, arrangement, stats.kernel, summary, _marks(pins) | {"verdict": ""} if pins else None)

    def _dispatches(self, selection: Selection, arrangement: Arrangement, pins: tuple[str, ...]) -> TableRows:
        table = dispatches_table(selection)
        one_gpu = len(self.gpu_ids) == 1 or selection.gpu_ids is not None
        table = _with_needs(table, kernel=50 if selection.only_kernel is None else 10, gpu_id=0 if one_gpu else 45)
        last = [column.key for column in table.columns if column.key not in ("id", "duration_ns", "kernel")]
        table = table.with_columns(_pinned_columns(selection, pins, table, None))
        table = table.select("id", "duration_ns", *pins, *last, "kernel")

        def summary(items: Ints) -> dict[str, Line]:
            cells: dict[str, Line] = {"id": [("all", "muted italic")], "duration_ns": [(f"({len(items):,})", "muted")]}
            return cells | _pinned_summary(selection, table, () if arrangement.filter else pins)

        return TableRows(table, arrangement, selection.rows, summary, _marks(pins))


def with_named_pins(table: Table, pins: Sequence[str]) -> Table:
    """For export. On screen a pinned column's key is its metric's ID, which filters use."""
    columns = {
        replace(c, key=c.about) if c.key in pins and c.about not in table else c: partial(table.values, c.key)
        for c in table.columns
    }
    return replace(table, makers=columns)


def _with_needs(table: Table, **needs: int) -> Table:
    return table.with_columns({replace(table.column(k), need=n): partial(table.values, k) for k, n in needs.items()})


def _pinned_columns(selection: Selection, pins: Sequence[str], beside: Table, kernels: Ints | None) -> _Columns:
    metrics, columns = [selection.engine.metrics[pin] for pin in pins], _Columns()
    for place, (column, make) in enumerate(metric_columns(selection, metrics, beside, kernels).items()):
        need = _NEWEST_NEED if column.key == pins[-1] else _PIN_NEED + min(place, 9)
        width = max({"%": 7, "ns": 9, "Bytes": 10}.get(column.unit, 13 if has_prefixes(column.unit) else 8),
                    min(len(column.title) + 2, _MAX_PIN_WIDTH))  # fmt: skip
        columns[replace(column, need=need, role="accent", width=width)] = make
    return columns


def _marks(pins: Sequence[str]) -> dict[str, str]:
    return {pin: _SORT_MARKS[place : place + 1] for place, pin in enumerate(pins)}


def _pinned_summary(selection: Selection, table: Table, pins: Sequence[str]) -> dict[str, Line]:
    values = {pin: read_metric(selection, selection.engine.metrics[pin]).value for pin in pins}
    return {pin: [(cell_text(table.column(pin), value), "muted")] for pin, value in values.items()}


def _verdict_column(selection: Selection, stats: KernelStats) -> _Columns:
    """It sorts by severity, and keeps equal verdicts together."""
    verdicts = list(map(diagnose(selection).verdict, stats.kernel.tolist()))
    distinct = sorted(set(verdicts), key=lambda verdict: (_SEVERITY_ORDER[verdict[1]], verdict[0]))
    labels = Labels(np.array([*map(distinct.index, verdicts)], np.int64), [text for text, _ in distinct], ordered=True)

    def cell(_table: Table, row: int) -> Line:
        text, severity = verdicts[row]
        return [(f"{SEVERITY_MARKS[severity]} {text}", SEVERITY_ROLES[severity])]

    width = max(map(len, ["Verdict", *labels.texts])) + 2
    return {Column("verdict", "Verdict", "text", need=_VERDICT_NEED, width=width, cell=cell): lambda: labels}


def _baseline_columns(selection: Selection, baseline: Baseline, stats: KernelStats) -> _Columns:
    if (run := baseline.run_for(selection)) is None:
        return {}
    changes = CountersReport(selection, baseline=run, chosen_pairs=baseline.chosen_pairs).kernel_changes
    beyond_noise = {change.current.kernel for change in changed_kernels(changes, selection, run) if change.current}
    paired = {c.current.kernel: c for c in changes if c.current and c.baseline}
    old_means = {kernel: c.baseline.mean_ns for kernel, c in paired.items() if c.baseline}
    kernels = stats.kernel.tolist()
    old = np.array([old_means.get(kernel, np.nan) for kernel in kernels])
    change = 100 * (stats.mean_ns / np.where(old > 0, old, np.nan) - 1)

    def cell(_table: Table, row: int) -> Line:
        if kernels[row] not in old_means:
            return change_cell("new", None, False)
        judgement = paired[kernels[row]].estimate.judgement if kernels[row] in beyond_noise else None
        return change_cell(signed_percent(change[row]), judgement, False)

    def uncertainty(_table: Table, row: int) -> Line:
        return [(paired[kernels[row]].estimate.margin_text if kernels[row] in paired else "", "muted")]

    def margins() -> list[float | None]:
        return [paired[kernel].estimate.uncertainty_pct if kernel in paired else None for kernel in kernels]

    return {
        Column("baseline_mean_ns", "Base mean", unit="ns", alias="baseline", need=21): lambda: old,
        Column("change_pct", "Change", unit="%", alias="change", need=_NEWEST_NEED, width=12, cell=cell): lambda: (
            change
        ),
        Column("uncertainty_pct", "±", unit="%", alias="uncertainty", need=66, width=8, cell=uncertainty): margins,
    }
