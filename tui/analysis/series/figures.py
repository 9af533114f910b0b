"""Takes a run's figures from the report on each kind of recording."""

from __future__ import annotations

import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

import numpy as np

from tui.analysis.code.report import CodeReport
from tui.analysis.compare.kernels import times_by_kernel
from tui.analysis.compare.what_changed import cycles_formula
from tui.analysis.counters.readings import bind_metric, by_kernel, unit_of
from tui.analysis.counters.reports.report import CountersReport
from tui.analysis.counters.selection import Selection
from tui.analysis.kernels.shapes import LaunchShape, launch_shapes
from tui.analysis.occupancy.calculator import HARDWARE, Resources, occupancy
from tui.analysis.occupancy.recorded import kernel_occupancies
from tui.analysis.recording import AnyAnalysis
from tui.analysis.roofline.from_counters import kernel_points
from tui.analysis.roofline.points import Point
from tui.analysis.roofline.roofs import Ceiling, Roof
from tui.analysis.rules.diagnosis import diagnose
from tui.analysis.series.run import Figure, KernelRun, Run
from tui.analysis.shapes.kernel_rates import kernel_rates
from tui.analysis.shapes.shape import Rates
from tui.analysis.thread_trace.report import SPLIT_MEANINGS, ThreadTraceReport
from tui.analysis.timeline.findings.rules import find_all
from tui.analysis.timeline.report import TimelineReport
from tui.analysis.timeline.tables.kernels import dispatches_of, registers_of
from tui.core.document import Filters, Report
from tui.core.finding import Finding

# Of a run's kernels, the costliest that get these; the rest have only their times.
MAX_DESCRIBED = 200
MAX_RATED = 10  # in a timeline, where each rate needs a search of the operators

_BLOCKS = ("2", "10", "12", "16", "17")  # speed of light, instruction mix, LDS, L1 and L2
_UNITS = ("Percent", "Instructions", "Bytes")
_LDS, _SCRATCH = Figure("LDS", "Bytes"), Figure("Scratch", "Bytes")
_GRID, _WORKGROUP = Figure("Grid", "Work-items"), Figure("Workgroup", "Work-items")
_GIGA = 1e9


def run_of(analysis: AnyAnalysis, report: Report) -> Run:
    """`report` is the analysis's own, whose filters apply."""
    kernels: Iterable[KernelRun] = ()
    if isinstance(report, CountersReport):
        kernels = _of_counters(report)
    elif isinstance(report, TimelineReport):
        kernels = _of_timeline(report, analysis.facts.arch)
    elif isinstance(report, ThreadTraceReport):
        kernels = [_of_thread_trace(report)]
    elif isinstance(report, CodeReport):
        kernels = _of_build(report)
    return Run(analysis.recording, list(kernels), analysis.process, analysis.facts.synthetic)


def whole_run(analysis: AnyAnalysis) -> Run:
    return run_of(analysis, analysis.report(Filters(), None))


def _of_counters(report: CountersReport) -> Iterator[KernelRun]:
    selection = replace(report.selection, normalisation="per_kernel")
    times, points, diagnosis = times_by_kernel(report.kernel_times), kernel_points(selection), diagnose(selection)
    fits = {fit.kernel: fit for fit in kernel_occupancies(selection, MAX_DESCRIBED)}
    columns, gpu = _metric_columns(selection), selection.workload.gpu
    cycles_ns = (
        1000 * by_kernel(selection, selection.engine.bind(cycles_formula(selection))) / (gpu.clock_mhz or np.nan)
    )
    for place, (kernel, time) in enumerate(times.items()):
        verdict, severity = diagnosis.verdict(kernel)
        found = KernelRun(
            time.name, time=time, cycles_ns=_known(cycles_ns[kernel]), gpu=gpu, verdict=verdict, severity=severity
        )
        if place < MAX_DESCRIBED:
            point, figures = points.point(kernel), {figure: column[kernel] for figure, column in columns.items()}
            floating = point.rate is not None and not (point.data_type and point.data_type.roof.integer)
            found = replace(found, point=point, flops_per_s=(point.rate or 0) * _GIGA if floating else None)
            if fit := fits.get(kernel):
                (least, most), use = fit.register_bounds, fit.resources
                waves = float(fit.fit().waves_per_simd) if fit.knows_fit({}) else None
                found = replace(found, vgprs=_known(most) if least == most else None, waves_per_simd=waves)
                figures |= {_LDS: use.lds_bytes, _GRID: fit.grid_size, _WORKGROUP: use.workgroup_size}
            found = replace(found, figures=_recorded(figures.items()))
        yield found


def _metric_columns(selection: Selection) -> dict[Figure, np.ndarray]:
    columns, seen = {}, set()
    for block in (block for block in selection.engine.blocks if block.id in _BLOCKS):
        for metric in block.metrics:
            bound, unit = bind_metric(selection, metric), unit_of(metric, "per_kernel").removesuffix(" per kernel")
            if unit in _UNITS and not bound.unavailable and bound.tree not in seen:
                seen.add(bound.tree)
                vague = block.id not in _BLOCKS[:2] and block.short_title not in metric.name
                name = f"{block.short_title}: {metric.name}" if vague else metric.name
                columns[Figure(name, unit, metric.id)] = by_kernel(selection, bound)
    return columns


def _of_timeline(report: TimelineReport, arch: str | None) -> Iterator[KernelRun]:
    scope = report.scope
    dispatches, findings = scope.once(dispatches_of), scope.once(find_all)
    shapes = {shape.kernel: shape for shape in reversed(launch_shapes(dispatches, scope.once(registers_of)))}
    for place, (kernel, time) in enumerate(times_by_kernel(report.kernel_times).items()):
        found = _judged(KernelRun(time.name, time=time), [one for one in findings if one.kernel == time.name])
        if place < MAX_DESCRIBED and (shape := shapes.get(kernel)):
            sizes = {_LDS: shape.lds_bytes, _SCRATCH: shape.scratch_bytes, _WORKGROUP: shape.workgroup_size}
            # Among several sizes of work, which is the costliest can change by chance.
            figures = _recorded((sizes | ({_GRID: shape.grid_size} if len(shape.rows) == time.count else {})).items())
            found = replace(
                found, vgprs=_known(shape.vector_registers), waves_per_simd=_waves(shape, arch), figures=figures
            )
        if place < MAX_RATED and (rated := kernel_rates(scope.index, scope.launches[dispatches.kernel == kernel])):
            point = _point(rated.rates, rated.shapes[0].roof)
            found = replace(found, flops_per_s=rated.rates.flops_per_s, point=point)
        yield found


def _waves(shape: LaunchShape, arch: str | None) -> float | None:
    hardware = HARDWARE.get(arch or "")
    if hardware is None or math.isnan(shape.workgroup_size + shape.vector_registers + shape.lds_bytes):
        return None
    use = Resources(shape.workgroup_size, shape.vector_registers, 0, np.nan_to_num(shape.sgprs), shape.lds_bytes)
    return float(occupancy(hardware.merged(), use).waves_per_simd)


def _point(rates: Rates, data_type: str) -> Point | None:
    """The roofs are the peaks that the rates are shares of."""
    if not (rates.flops_per_s and rates.bytes_per_s and rates.pct_of_flops and rates.pct_of_bandwidth):
        return None
    rate, moved = rates.flops_per_s / _GIGA, rates.bytes_per_s / _GIGA
    compute = Ceiling(Roof(data_type, "matrix", None, None, None), 100 * rate / rates.pct_of_flops)
    pct = {"HBM": rates.pct_of_bandwidth, data_type: rates.pct_of_flops}
    return Point(compute, rate, {"HBM": moved}, {"HBM": rate / moved}, pct, None, None)


def _of_thread_trace(report: ThreadTraceReport) -> KernelRun:
    summary, used = report.summary, report.summary.resources
    waves = 0 if report.scope.sampled else summary.waves
    figures = {
        Figure(f"Cycles {SPLIT_MEANINGS[part]}", "Cycles per wave"): cycles / waves
        for part, cycles in (summary.split.items() if waves else ())
    }
    if waves:
        figures[Figure("Instructions", "Instructions per wave")] = summary.executed / waves
    found = KernelRun(
        report.scope.main_kernel,
        cycles_per_wave=summary.cycles_per_wave,
        vgprs=used.registers and used.registers.vgprs + used.registers.agprs,
        waves_per_simd=used.waves_per_simd,
        figures=figures,
    )
    return _judged(found, report.findings)


def _of_build(report: CodeReport) -> Iterator[KernelRun]:
    """Verdicts go by the compiler's figures alone, since reading instructions takes a disassembler for each kernel."""
    for build in report.selected:
        use = build.code.resources
        figures = {
            Figure("VGPR spills", ""): use.vgpr_spills,
            Figure("SGPR spills", ""): use.sgpr_spills,
            Figure("SGPRs", ""): use.sgprs,
            _LDS: use.lds_bytes,
            _SCRATCH: use.scratch_bytes,
            Figure("Code", "Bytes"): build.code.code_bytes,
        }
        verdict = "spills" if use.vgpr_spills else "uses scratch" if use.scratch_bytes else None
        yield KernelRun(
            build.name,
            build.code.target,
            build.variant,
            vgprs=None if use.vgprs is None else use.vgprs + (use.agprs or 0),
            waves_per_simd=build.waves_per_simd,
            verdict=verdict or "no spills",
            severity="problem" if verdict else None,
            figures=_recorded(figures.items()),
        )


def _judged(kernel: KernelRun, findings: Sequence[Finding]) -> KernelRun:
    first = next(iter(findings), None)
    return replace(kernel, verdict=first.verdict or first.title, severity=first.severity) if first else kernel


def _known(value: float) -> float | None:
    return float(value) if math.isfinite(value) else None


def _recorded(figures: Iterable[tuple[Figure, object]]) -> dict[Figure, float]:
    numbers = ((figure, float(np.asarray(value, float))) for figure, value in figures)
    return {figure: value for figure, value in numbers if math.isfinite(value)}
