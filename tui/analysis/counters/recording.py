"""A counter recording on the model that all kinds share."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from typing import TYPE_CHECKING, cast

from tui.analysis.compare.baseline import ChosenPairs
from tui.analysis.counters.engine import Engine
from tui.analysis.counters.filters import KERNELS_BLOCK, all_blocks, choose_blocks, select
from tui.analysis.counters.kernel_metrics import counters_table, metrics_table
from tui.analysis.counters.own.definitions import read_own_metrics
from tui.analysis.counters.reports.metric_list import MetricList
from tui.analysis.counters.reports.report import CountersReport
from tui.analysis.counters.selection import Normalisation, Selection
from tui.analysis.kernels.process import Process
from tui.analysis.recording import Analysis, RunFacts
from tui.core.document import Filters, Report
from tui.core.finding import Finding
from tui.core.kernels.key import KernelKey
from tui.core.tables.table import Table
from tui.data.counters.model import Workload
from tui.data.dispatches import Dispatches
from tui.data.gpu.registers import Registers

if TYPE_CHECKING:
    from tui.analysis.rules.diagnosis import Diagnosis


class CountersAnalysis(Analysis[Workload]):
    @cached_property
    def engine(self) -> Engine:
        return Engine(self.model, read_own_metrics(self._options.metric_files))

    @property
    def facts(self) -> RunFacts:
        workload = self.model
        gpu = workload.gpu
        return RunFacts(workload.format, gpu.model, gpu.arch, workload.origin, workload.synthetic, self.engine.warnings)

    @property
    def dispatches(self) -> Dispatches:
        return self.model.dispatches

    @cached_property
    def kernels(self) -> Sequence[KernelKey]:
        return self.engine.kernels

    @cached_property
    def registers(self) -> Registers:
        return self.model.registers

    @property
    def process(self) -> Process | None:
        process, gpu_ids = super().process, frozenset(self.dispatches.gpu_id.tolist())
        return process and replace(process, gpu_ids=gpu_ids, arch=self.model.gpu.arch)

    @cached_property
    def diagnosis(self) -> Diagnosis:
        """Of all dispatches."""
        from tui.analysis.rules.diagnosis import diagnose

        return diagnose(self._everything())

    def findings(self) -> Sequence[Finding]:
        return self.diagnosis.findings()

    def own_tables(self) -> Sequence[Table]:
        from tui.analysis.occupancy.report import recorded_occupancy_table
        from tui.analysis.operators.workload import lazy_operator_tables  # it imports the timeline's analyses
        from tui.analysis.roofline.report import kernel_points_table

        makers = (metrics_table, counters_table, recorded_occupancy_table, kernel_points_table)
        return [*(make(self._everything) for make in makers), *lazy_operator_tables(self._everything)]

    def report(self, filters: Filters, baseline: Report | None) -> Report:
        other = baseline.selection if isinstance(baseline, CountersReport) else None
        blocks = choose_blocks(self.engine, filters.blocks, other.engine if other else None)
        normalisation = cast(Normalisation, filters.normal_unit)
        selection = select(self.engine, filters.kernel_ranks, filters.dispatch_ids, filters.gpu_ids, normalisation)
        pairs = _pairs_by_name(filters.pairs, selection, other) if other else ()
        default = [KERNELS_BLOCK] if filters.list_stats else None
        return CountersReport(selection, blocks or default, filters.list_stats, other, pairs)

    def metric_list(self, filters: Filters) -> Report:
        blocks = choose_blocks(self.engine, filters.blocks) or all_blocks(self.engine)
        return MetricList(self.model.path, blocks, cast(Normalisation, filters.normal_unit), self.engine.warnings)

    def _everything(self) -> Selection:
        return Selection(self.engine)


def _pairs_by_name(ranks: Sequence[tuple[int, int]], selection: Selection, baseline: Selection) -> ChosenPairs:
    def name(side: Selection, rank: int) -> str:
        ranked = select(side.engine, [rank], gpu_ids=sorted(side.gpu_ids or ()))
        return side.engine.kernel_names[int(side.workload.dispatches.kernel[ranked.rows[0]])]

    return tuple((name(selection, new), name(baseline, old)) for old, new in ranks)
