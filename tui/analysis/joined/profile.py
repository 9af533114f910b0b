"""The figures and findings of a joined kernel. Each is worked out when it is first needed."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from typing import cast

import numpy as np

from tui.analysis.code.calculator import calculable
from tui.analysis.code.recording import CodeAnalysis
from tui.analysis.counters.recording import CountersAnalysis
from tui.analysis.counters.selection import Selection
from tui.analysis.joined.findings import JoinedFinding, combine
from tui.analysis.joined.matching import JoinedKernel
from tui.analysis.joined.parts import Part
from tui.analysis.joined.resources import KernelResources, kernel_resources
from tui.analysis.occupancy.recorded import KernelOccupancy, kernel_occupancies
from tui.analysis.operators.origin import work_facts
from tui.analysis.recording import AnyAnalysis
from tui.analysis.roofline.from_counters import whole_points
from tui.analysis.rules.advice import KernelTraits
from tui.analysis.rules.diagnosis import Gauge, diagnose
from tui.analysis.rules.grid import grid_finding, grid_of
from tui.analysis.rules.traits import traits_of
from tui.analysis.shapes.kernel_rates import kernel_rates
from tui.analysis.thread_trace.findings import find_all
from tui.analysis.thread_trace.recording import ThreadTraceAnalysis
from tui.analysis.thread_trace.scope import CostGroup
from tui.analysis.timeline.recording import TimelineAnalysis
from tui.core.arrays import Ints
from tui.core.errors import InputError
from tui.core.finding import Finding, Severity
from tui.core.kernels.language import Language, language_of
from tui.core.source import short_location
from tui.data.recording import Recording

_LOOP_TRIPS = 8  # assumed, to weigh the instructions of code that has not run
_GRID_RULES = ("low-parallelism", "tail-effect")


@dataclass(frozen=True)
class Rate:
    label: str
    value: float  # in `unit`
    unit: str  # GFLOP/s, GOP/s or GB/s
    pct: float | None  # of `ceiling`
    ceiling: str
    source: str


class KernelProfile:
    def __init__(
        self, kernel: JoinedKernel, analysis: Callable[[Recording], AnyAnalysis], disassemble: bool = True
    ) -> None:
        """Without `disassemble`, a binary gives only the findings of its resources."""
        self.kernel, self._analysis, self._disassemble = kernel, analysis, disassemble
        self.timeline, self.counters = kernel.part("timeline"), kernel.part("counters")
        self.trace, self.code = kernel.part("thread_trace"), kernel.part("code")

    @cached_property
    def resources(self) -> KernelResources:
        return kernel_resources(self.kernel)

    @cached_property
    def language(self) -> Language | None:
        return self._traits.language

    @cached_property
    def findings(self) -> list[JoinedFinding]:
        found: dict[Part, Sequence[Finding]] = {}
        if (part := self.timeline) and part.shape:
            grid = grid_of(part.key.name, part.shape, part.arch, part.compute_units)
            own = grid_finding(grid, self._traits) if grid else None
            found[part] = [*(one for one in part.findings if one.rule not in _GRID_RULES), *filter(None, [own])]
        if (part := self.counters) and part.shape:
            traits = KernelTraits(self.language) if part in self.kernel.apart else self._traits
            found[part] = self._counted.diagnosis.findings_of(part.shape.rows, traits)
        if part := self.trace:
            scope = self._traced.scope
            own_findings = (one for one in find_all(scope, self.language) if one.kernel == part.key.name)
            found[part] = [replace(one, pct=min((one.pct or 0) * scope.total / part.cost, 100)) for one in own_findings]
        if (part := self.code) and part.build:
            inspector = self._compiled.inspector
            build = inspector.builds[part.build.rank]
            if self._disassemble or build.code.from_assembly:
                inspector.inspect(build)
            found[part] = [one.finding for _, one in inspector.findings([build])]
        return combine(self.kernel, found, self._traits)

    @property
    def verdict(self) -> tuple[str, Severity | None]:
        if not self.findings:
            return (
                "no clear limit" if self.counters or self.trace else "only timed" if self.timeline else "nothing found",
                None,
            )
        first = self.findings[0].finding
        return first.verdict or first.rule.replace("-", " ").replace("_", " "), first.severity

    @cached_property
    def launched_by(self) -> dict[str, str]:
        """The operators, shapes, modules and Python lines, where a timeline has them."""
        return work_facts(self._timed.index, self.events) if self.timeline else {}

    @cached_property
    def events(self) -> Ints:
        """The launches, as events of the timeline."""
        assert self.timeline and self.timeline.shape
        return self._timed.scope.launches[self.timeline.shape.rows]

    @cached_property
    def rates(self) -> list[Rate]:
        """Measured by counters, or else worked out from the operator's shapes."""
        if measured := self._counted_rates():
            return measured
        if not (self.timeline and self.launched_by and (found := kernel_rates(self._timed.index, self.events))):
            return []
        rates = found.rates
        both = (("Compute", rates.flops_per_s, "GFLOP/s", rates.pct_of_flops),
                ("Memory", rates.bytes_per_s, "GB/s", rates.pct_of_bandwidth))  # fmt: skip
        return [Rate(label, rate / 1e9, unit, pct, "peak", "shapes") for label, rate, unit, pct in both if rate]

    @cached_property
    def gauges(self) -> list[Gauge]:
        """How busy each unit is."""
        part = self.counters
        return diagnose(self._selection).gauges(part.shape.kernel) if part and part.shape else []

    @cached_property
    def calculator(self) -> KernelOccupancy | None:
        """With the occupancy that counters measured, if they are of these launches."""
        own, part = self.resources.calculator, self.counters
        counted = next(iter(kernel_occupancies(self._selection, 1)), None) if part else None
        if own and counted and part and self.kernel.is_sure(part):
            return replace(own, achieved=counted.achieved, achieved_metric=counted.achieved_metric)
        return own or counted or (calculable(self.code.build) if self.code and self.code.build else None)

    @cached_property
    def hot_lines(self) -> list[CostGroup]:
        """Costliest first. An instruction counts once, for the innermost line whose file was found."""
        if not (part := self.trace):
            return []
        scope = self._traced.scope
        program, rows = scope.program, dict[object, list[int]]()
        for row in scope.ran[program.kernels[scope.ran] == part.kernel].tolist():
            rows.setdefault(program.main_location(row) if self.has_lines else row, []).append(row)
        groups = []
        for key, own in rows.items():
            cost, code = int(scope.cost[own].sum()), None
            if isinstance(key, tuple):
                label, code = short_location(key), program.source_text(key)
            else:
                label, code = ("no line", None) if key is None else (program.address(own[0]), program.text[own[0]])
            figures = {"row": scope.costliest(own)}
            groups.append(
                CostGroup(key, label, own, figures, cost, 100 * cost / (part.cost or 1), code and code.strip())
            )
        return sorted(groups, key=lambda group: -group.cost)

    @cached_property
    def has_lines(self) -> bool:
        """Without line information, `hot_lines` holds instructions."""
        return bool(self.trace and self._traced.program.rows_of_line)

    @cached_property
    def _traits(self) -> KernelTraits:
        """From the instructions of the main part's build, where a trace or the code has them."""
        known = self.code.build.code.language if self.code and self.code.build else None
        found = KernelTraits(language_of(self.kernel.name, known))
        if part := self.trace:
            scope = self._traced.scope
            traced = traits_of(scope.program, part.kernel, scope.cost if scope.sampled else scope.costs.hits, known)
            if part not in self.kernel.apart:
                return traced
            found = KernelTraits(traced.language)
        if (part := self.code) and part.build and part not in self.kernel.apart and self._disassemble:
            inspector = self._compiled.inspector
            with suppress(InputError):  # the code's own screen says why
                code = inspector.assembly(inspector.builds[part.build.rank])
                return traits_of(code, 0, _LOOP_TRIPS ** np.minimum(code.flow.depth, 4), known)
        return found

    def _counted_rates(self) -> list[Rate]:
        if not self.counters:
            return []
        points = whole_points(self._selection)
        point, rates = points.point(0), []
        if point.rate and (roof := point.data_type):
            ceiling = f"{roof.name} {'roof' if roof.measured else 'peak'}"
            rates.append(Rate("Compute", point.rate, roof.roof.unit, point.pct.get(roof.name), ceiling, "counters"))
        memory = next((one for one in points.ceilings if one.roof.work == "hbm_bytes"), None)
        if memory and (moved := point.bandwidth.get(memory.name)):
            ceiling = f"{memory.name} {'roof' if memory.measured else 'peak'}"
            rates.append(Rate("Memory", moved, "GB/s", point.pct.get(memory.name), ceiling, "counters"))
        return rates

    @cached_property
    def _selection(self) -> Selection:
        assert self.counters and self.counters.shape
        return Selection(self._counted.engine, dispatch_rows=frozenset(self.counters.shape.rows.tolist()))

    @property
    def _timed(self) -> TimelineAnalysis:
        return cast(TimelineAnalysis, self._of(self.timeline))

    @property
    def _counted(self) -> CountersAnalysis:
        return cast(CountersAnalysis, self._of(self.counters))

    @property
    def _traced(self) -> ThreadTraceAnalysis:
        return cast(ThreadTraceAnalysis, self._of(self.trace))

    @property
    def _compiled(self) -> CodeAnalysis:
        return cast(CodeAnalysis, self._of(self.code))

    def _of(self, part: Part | None) -> AnyAnalysis:
        assert part
        return self._analysis(part.recording)
