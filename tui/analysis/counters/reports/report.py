"""The report on a selection of a counter workload, against a baseline if it has one.

What only one block needs is imported with that block, so that a report of others starts sooner.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from tui.analysis.compare.baseline import ChosenPairs, kernel_pairs
from tui.analysis.compare.kernels import KernelChange, KernelTimes, compare_selected, kernel_times
from tui.analysis.compare.metrics import read_compared
from tui.analysis.counters.filters import (
    CHANGES_BLOCK,
    FINDINGS_BLOCK,
    KERNELS_BLOCK,
    OCCUPANCY_BLOCK,
    OPERATORS_BLOCK,
    all_blocks,
)
from tui.analysis.counters.metric import Block, Reading
from tui.analysis.counters.reports.sections import ROOFLINE_BLOCK_ID, block_sections
from tui.analysis.counters.selection import Selection
from tui.analysis.counters.system_info import gpu_label, system_info
from tui.analysis.counters.tables import dispatch_metric_columns, dispatches_table, kernels_table, readings_table
from tui.core.arrays import Floats
from tui.core.document import BRIEF_EXTRA, BRIEF_TIME, PrintOptions, Record, Section
from tui.core.tables.printing import costliest_kernel, table_section
from tui.core.tables.table import Column, Table
from tui.core.wording import counted

if TYPE_CHECKING:
    from tui.analysis.compare.what_changed import KernelPair
    from tui.analysis.rules.diagnosis import Diagnosis

_MAX_METRIC_COLUMNS = 6


@dataclass(frozen=True)
class CountersReport:
    selection: Selection
    chosen_blocks: Sequence[Block] | None = None  # None is the whole report
    list_dispatches: bool = False
    baseline: Selection | None = None
    chosen_pairs: ChosenPairs = ()

    @property
    def path(self) -> Path:
        return self.selection.workload.path

    @property
    def heading(self) -> str:
        return _describe(self.selection)

    @property
    def warnings(self) -> Sequence[str]:
        return self.selection.engine.warnings

    @property
    def synthetic(self) -> bool:
        return any(side.workload.synthetic for side in (self.selection, self.baseline) if side)

    @cached_property
    def blocks(self) -> Sequence[Block]:
        if self.chosen_blocks is not None:
            return self.chosen_blocks
        return all_blocks(self.selection.engine, self.baseline.engine if self.baseline else None)

    @cached_property
    def readings(self) -> dict[str, Reading]:
        metrics = (metric for block in self.blocks for metric in block.metrics)
        return {metric.id: read_compared(self.selection, self.baseline, metric) for metric in metrics}

    @cached_property
    def kernel_times(self) -> KernelTimes:
        return kernel_times(self.selection)

    @cached_property
    def kernel_changes(self) -> list[KernelChange]:
        if self.baseline is None:
            return []
        pairs = kernel_pairs(self.selection.engine, self.baseline.engine, self.chosen_pairs)
        return compare_selected(self.kernel_times, kernel_times(self.baseline), pairs)

    def kernel_pairs(self, most: int = 1) -> list[KernelPair]:
        """The kernels that "What changed" is about: those that were picked, or else the costliest."""
        if self.baseline is None:
            return []
        from tui.analysis.compare.what_changed import paired_kernels

        pairs = paired_kernels(self.kernel_changes, self.selection, self.baseline)
        return list(islice(pairs, 1 if self.selection.kernels is None else most))

    def json_head(self) -> Record:
        selection, workload = self.selection, self.selection.workload
        return {
            "path": str(self.path),
            "kind": "counters",
            "format": workload.format,
            "synthetic": workload.synthetic,
            "warnings": list(self.warnings),
            "gpu": vars(workload.gpu),
            "system": dict(workload.system),
            "normal_unit": selection.normalisation,
        }

    def to_json(self) -> Record:
        selection = self.selection
        record = self.json_head() | {
            "kernels": _without_null("verdict", self._kernels.records()),
            **({"dispatches": self._dispatch_objects()} if self.list_dispatches else {}),
            "metrics": [
                row | ({"channels": reading.channels} if reading.channels else {})
                for row, reading in zip(self._metric_records(), self.readings.values(), strict=True)
            ],
        }
        if self._diagnosis:
            record["findings"] = _finding_records(self._diagnosis)
        if self._has(OCCUPANCY_BLOCK.id):
            record["occupancy"] = _occupancy_records(selection)
        if self._has(OPERATORS_BLOCK.id):
            record |= {table.name: table.records() for table in self._operator_tables()}
        if self._has(ROOFLINE_BLOCK_ID):
            from tui.analysis.roofline.from_counters import kernel_subjects
            from tui.analysis.roofline.report import roofline_record

            record["roofline"] = roofline_record(kernel_subjects(selection), selection)
        if self.baseline:
            from tui.analysis.compare.what_changed import what_changed

            record["baseline"] = str(self.baseline.workload.path)
            record["kernel_changes"] = self._change_records()
            if self._has(CHANGES_BLOCK.id):
                pairs = self.kernel_pairs()
                groups = [g for pair in pairs for g in what_changed(pair.selection, pair.baseline).groups.values()]
                changed = readings_table([reading for group in groups for reading in group], selection, self.baseline)
                record["what_changed_kernel"] = pairs[0].name if pairs else None
                record["what_changed"] = changed.without("note").records()
        return record

    def _change_records(self) -> list[Record]:
        from tui.analysis.compare.report import KERNEL_CHANGES

        return KERNEL_CHANGES.of_rows(lambda: self.kernel_changes).records()

    def records(self) -> list[Record]:
        if self.list_dispatches:
            table, columns = dispatches_table(self.selection), self._metric_columns
            titled = {c if c.title in table else replace(c, key=c.title): make for c, make in columns.items()}
            return table.with_columns(titled).records()
        if self.readings:
            return self._metric_records()
        if self._diagnosis:
            return [row | {"metrics": " ".join(row["metrics"])} for row in _finding_records(self._diagnosis)]
        if self._has(OCCUPANCY_BLOCK.id):
            return _occupancy_records(self.selection)
        if self._has(OPERATORS_BLOCK.id):
            return [row for table in self._operator_tables()[-1:] for row in table.records()]
        if self._has(CHANGES_BLOCK.id) and self.baseline:
            return self._change_records()
        if self._has(KERNELS_BLOCK.id):
            return self._kernels.records()
        return [{"name": name, "value": value} for name, value in system_info(self.selection.workload).items()]

    def sections(self, options: PrintOptions) -> list[Section]:
        selection, whole = self.selection, self.chosen_blocks is None
        sections = [self._kernels_section(options), *(self._dispatch_sections(options) if self.list_dispatches else ())]
        if baseline := self.baseline:
            from tui.analysis.compare.report import kernel_change_section
            from tui.analysis.compare.what_changed import changed_kernels
            from tui.analysis.compare.what_changed_report import what_changed_sections

            real = changed_kernels(self.kernel_changes, selection, baseline)
            notes = [_describe(baseline), *baseline.engine.warnings]
            sections.insert(0, Section("Baseline", notes=notes, brief=BRIEF_TIME))
            sections.append(kernel_change_section(self.kernel_changes, real, options, counters=True))
            if self._has(CHANGES_BLOCK.id):
                first, *rest = what_changed_sections(self.kernel_pairs(options.top_rows), selection, baseline, options)
                sections += [replace(first, brief=BRIEF_TIME), *rest]
        if self._diagnosis:
            from tui.analysis.rules.report import diagnosis_section

            sections.append(diagnosis_section(self._diagnosis, selection.engine.kernel_names, options))
        if self._has(OCCUPANCY_BLOCK.id):
            from tui.analysis.occupancy.report import occupancy_section

            sections.append(replace(occupancy_section(selection, options), detail=whole))
        if self._has(OPERATORS_BLOCK.id) and (selection.workload.marker_files or not whole):
            from tui.analysis.operators.workload import operator_sections

            sections += operator_sections(selection, options, options.top_rows if whole else None)
        return sections + block_sections(selection, self.baseline, self.blocks, self.readings, options, whole)

    def _operator_tables(self) -> list[Table]:
        if not self.selection.workload.marker_files:
            return []
        from tui.analysis.operators.workload import operator_tables  # it imports the timeline's analyses

        return operator_tables(self.selection)

    def _has(self, block_id: str) -> bool:
        return self.chosen_blocks is None or any(block.id == block_id for block in self.chosen_blocks)

    @cached_property
    def _diagnosis(self) -> Diagnosis | None:
        if not self._has(FINDINGS_BLOCK.id):
            return None
        from tui.analysis.rules.diagnosis import diagnose

        return diagnose(self.selection)

    @property
    def _kernels(self) -> Table:
        return kernels_table(self.selection, self._diagnosis)

    @property
    def _metric_columns(self) -> dict[Column[Any], Callable[[], Floats]]:
        """What `--block` adds to `--list-stats`."""
        return dispatch_metric_columns(self.selection, (m for block in self.chosen_blocks or () for m in block.metrics))

    def _metric_records(self) -> list[Record]:
        table = readings_table(list(self.readings.values()), self.selection, self.baseline)
        return _without_null("note", table.records())

    def _dispatch_objects(self) -> list[Record]:
        table = dispatches_table(self.selection)
        rows = table.records()
        if columns := self._metric_columns:
            for row, metrics in zip(rows, replace(table, makers=columns).records(), strict=True):
                row["metrics"] = metrics
        return rows

    def _kernels_section(self, options: PrintOptions) -> Section:
        """The top kernels, and any later one that a filter picked."""
        table = replace(self._kernels, title=f"{KERNELS_BLOCK.id} {KERNELS_BLOCK.title}")
        selected = table.numbers("selected").astype(bool)
        marked = selected & ~selected.all()
        shown = np.flatnonzero(marked | self.list_dispatches | (np.arange(len(table)) < options.top_rows))
        notes = ["* selected"] * bool(marked.any())
        if left_out := len(table) - len(shown):
            notes.append(f"{counted(left_out, 'more kernel')}: --list-stats lists them.")
        section = table_section(table.take(shown), options, notes=notes)
        rows = [("* " * int(marked[at]) + rank, *rest) for at, (rank, *rest) in zip(shown, section.rows, strict=True)]
        verdict = costliest_kernel(table, options)
        return replace(section, rows=rows, brief=BRIEF_EXTRA if self.baseline else BRIEF_TIME, verdict=verdict)

    def _dispatch_sections(self, options: PrintOptions) -> list[Section]:
        """The table is repeated where the metrics are too many for one."""
        table, columns = dispatches_table(self.selection), list(self._metric_columns.items())
        parts = [columns[at : at + _MAX_METRIC_COLUMNS] for at in range(0, len(columns) or 1, _MAX_METRIC_COLUMNS)]
        return [table_section(table.with_columns(dict(part)), options, keep_empty=True) for part in parts]


def _without_null(key: str, rows: list[Record]) -> list[Record]:
    """For keys that the output has only where they apply."""
    for row in rows:
        if row.get(key, "") is None:
            del row[key]
    return rows


def _describe(selection: Selection) -> str:
    workload = selection.workload
    scope = counted(len(workload.dispatches), "dispatch")
    if len(selection.rows) == 1 < len(workload.dispatches):
        scope = f"dispatch {workload.dispatches.id[selection.rows[0]]}"
    elif len(selection.rows) < len(workload.dispatches):
        scope = f"{len(selection.rows):,} of {scope}"
    return " · ".join([str(workload.path), gpu_label(workload), scope, *["synthetic data"] * workload.synthetic])


def _finding_records(diagnosis: Diagnosis) -> list[Record]:
    from tui.analysis.rules.report import findings_table

    return findings_table(diagnosis).records()


def _occupancy_records(selection: Selection) -> list[Record]:
    from tui.analysis.occupancy.report import recorded_occupancy_table

    return recorded_occupancy_table(lambda: selection).records()
