"""The page that the explorer opens on: what limits the selection, and what to try."""

from __future__ import annotations

from collections.abc import Hashable, Sequence
from dataclasses import dataclass, field, replace
from functools import lru_cache, partial

import numpy as np

from tui.analysis.counters.filters import FINDINGS_BLOCK
from tui.analysis.counters.formula import Input
from tui.analysis.counters.selection import Selection
from tui.analysis.roofline.from_counters import whole_points
from tui.analysis.roofline.points import Point
from tui.analysis.rules.changes import problems_only_in
from tui.analysis.rules.diagnosis import Diagnosis, Gauge, diagnose
from tui.core.drawing.lines import Line, fit, flow, labelled, meter, spread, wrap
from tui.core.finding import Finding
from tui.core.kernels.labels import short_names
from tui.core.link import Link
from tui.core.units import human, percent, rate_text
from tui.core.wording import counted
from tui.screens.counters.page import ExplorerPage, Shown, metric_details
from tui.screens.counters.state import Explored
from tui.screens.frame.page import Details, PageState
from tui.widgets.findings import MAX_WIDTH, FindingRow, finding_lines
from tui.widgets.rows import KeyedLine, LaidOutRows, Rows, message_rows

_MAX_FINDINGS = 30
_GAUGES_BESIDE_FROM = 110
_GAUGES_WIDTH = 38
_LABEL_WIDTH = 10
_BOTH = "VGPRs + AGPRs"
_LAUNCH_FACTS = {"Time": ("duration_ns", "ns"), "Grid": ("grid_size", ""), "Workgroup": ("workgroup_size", ""),
                 "VGPRs": ("vgprs", ""), "AGPRs": ("agprs", ""), _BOTH: ("vector_registers", ""),
                 "SGPRs": ("sgprs", ""), "LDS": ("lds_bytes", "Bytes"),
                 "Scratch": ("scratch_bytes", "Bytes")}  # fmt: skip


@dataclass(frozen=True)
class _Unchecked:
    """The key of the line about rules that could not run."""

    rules: tuple[str, ...]


class OverviewPage(ExplorerPage):
    room = "text"

    def __init__(self) -> None:
        super().__init__(FINDINGS_BLOCK)
        self._of_all_kernels = lru_cache(maxsize=1)(diagnose)

    def rows(self, selected: Explored, state: PageState) -> Rows:
        selection, baseline = selected.scope.selection, selected.scope.baseline
        # Rules judge each kernel by itself, so one diagnosis serves for stepping through them all.
        whole_kernels = selection.kernels is None or selection.only_kernel is not None
        if whole_kernels and selection.dispatch_rows is None and baseline is None:
            diagnosis = self._of_all_kernels(replace(selection, kernels=None))
        else:
            diagnosis = diagnose(selection)
        return LaidOutRows(partial(_lay_out, _Overview.of(diagnosis, selection, baseline)))

    def metric_at(self, item: Hashable | None) -> str | None:
        return item.metric if isinstance(item, FindingRow | Gauge) else None

    def details(self, view: Shown) -> Details | None:
        """In a list of several kernels' findings, evidence is explained for its own kernel."""
        selection, item = view.selected.scope.selection, view.item
        if isinstance(item, _Unchecked):
            text = f"These could not be ruled out: {', '.join(item.rules)}. A full profile has their counters."
            return Details("Not checked", message_rows(text))
        if isinstance(item, FindingRow) and item.finding.kernel and selection.only_kernel is None:
            own = frozenset([selection.engine.kernel_names.index(item.finding.kernel)])
            return metric_details(replace(selection, kernels=own), None, item.metric)
        return super().details(view)

    def link(self, view: Shown) -> Link | None:
        item, metric = view.item, self.metric_at(view.item)
        if isinstance(item, FindingRow) and view.selected.scope.selection.only_kernel is None:
            return Link(kernel=item.finding.kernel, metric=None if item.evidence is None else metric)
        return Link(metric=metric) if metric else None


@dataclass(frozen=True)
class _Overview:
    diagnosis: Diagnosis
    unchecked: tuple[str, ...]
    findings: Sequence[Finding]
    achieved: Point
    labels: dict[str, str] = field(default_factory=dict)  # short names, where several kernels are selected
    # The rest is for a single kernel.
    gauges: Sequence[Gauge] = ()
    verdict: str = ""
    remark: str | None = None
    launch: dict[str, str] = field(default_factory=dict)
    names: dict[str, str] = field(default_factory=dict)
    solved: Sequence[str] = ()  # the baseline's problems that are gone
    old_gauges: dict[str, float] = field(default_factory=dict)

    @staticmethod
    def of(diagnosis: Diagnosis, selection: Selection, baseline: Selection | None) -> _Overview:
        kernel, names = selection.only_kernel, selection.engine.kernel_names
        unchecked = diagnosis.unchecked if kernel is None else diagnosis.unchecked_for(kernel)
        findings = diagnosis.findings(kernel, _MAX_FINDINGS)
        overview = _Overview(diagnosis, unchecked, findings, whole_points(selection).point(0))
        if kernel is None:
            return replace(overview, labels=dict(zip(names, short_names(names, 40), strict=True)))
        if baseline and baseline.only_kernel is not None:
            old = diagnose(baseline)
            old_gauges = {gauge.label: gauge.pct for gauge in old.gauges(baseline.only_kernel)}
            overview = replace(overview, solved=problems_only_in(old, diagnosis), old_gauges=old_gauges)
        symbol = selection.workload.dispatches.kernel_symbols[kernel]
        return replace(
            overview,
            gauges=diagnosis.gauges(kernel),
            verdict=diagnosis.verdict(kernel)[0],
            remark=diagnosis.remark(kernel),
            launch=_launch(selection),
            names={"Kernel": names[kernel]} | ({"Symbol": symbol} if symbol != names[kernel] else {}),
        )


def _launch(selection: Selection) -> dict[str, str]:
    registers, rows = selection.workload.registers, selection.rows
    split_unknown = (np.isnan(registers.vgprs[rows]) & (registers.most[rows] >= 0)).any()
    facts = {}
    for label, (column, unit) in _LAUNCH_FACTS.items():
        if label in (("VGPRs", "AGPRs") if split_unknown else (_BOTH,)):
            continue
        values = selection.column(Input("launch", column))
        if np.isfinite(values).any():
            facts[label] = " to ".join(
                dict.fromkeys(human(float(v), unit) for v in (np.nanmin(values), np.nanmax(values)))
            )
        elif label == _BOTH:
            facts[label] = "unknown, see Occupancy"
    return facts


def _lay_out(overview: _Overview, width: int) -> list[KeyedLine]:
    beside = bool(overview.gauges or overview.launch) and width >= _GAUGES_BESIDE_FROM
    gauges_width = _GAUGES_WIDTH + 9 * bool(overview.old_gauges) if beside else min(width, 60)
    text_width = min(width - (gauges_width + 3) * beside, MAX_WIDTH)
    text, gauges = _text(overview, text_width), _gauges(overview, gauges_width)
    if overview.launch:
        facts = [f"{label} {value}" for label, value in overview.launch.items()]
        text += [(None, line) for line in _listed("Dispatch", facts, text_width)]
    for label, name in overview.names.items():
        *lines, last = labelled(label, name, text_width, _LABEL_WIDTH)
        # A long name gets a cursor stop, so that it can be scrolled to its end.
        text += [*((None, line) for line in lines), (("name", label) if lines else None, last)]
    if not beside:
        return [*text, (None, []), *gauges]
    text += [(None, [])] * (len(gauges) - len(text))
    return [
        (key, [*fit(line, text_width + 3), *(gauges[row][1] if row < len(gauges) else [])])
        for row, (key, line) in enumerate(text)
    ]


def _text(overview: _Overview, width: int) -> list[KeyedLine]:
    lines: list[KeyedLine] = [(None, line) for line in (*_achieved(overview.achieved, width), [])]
    for verdict in overview.solved:
        lines.append((None, [("✓ Gone since the baseline: ", "good bold"), (verdict, "good")]))
    if not overview.findings:
        lines.append((None, [((overview.verdict or "no rule found a limit").capitalize(), "bold")]))
        lines += [(None, line) for line in wrap(overview.remark, width, "")] if overview.remark else []
    lines += [(None, [])] * bool(lines[-1][1])
    for finding in overview.findings:
        lines += [*finding_lines(finding, width, overview.labels.get(finding.kernel or "", "")), (None, [])]
    if overview.unchecked:
        note = f"{counted(len(overview.unchecked), 'rule')} not checked, for lack of counters or times ›"
        first, *rest = wrap(note, width, "muted italic")
        lines += [(_Unchecked(overview.unchecked), first), *((None, line) for line in (*rest, []))]
    return lines


def _achieved(point: Point, width: int) -> list[Line]:
    """The arithmetic rate and the bandwidths, each with its share of the roof."""

    def fact(name: str, value: float, unit: str) -> str:
        return f"{name} {rate_text(value, unit)}" + (
            f" ({percent(point.pct[name])} of roof)" if name in point.pct else ""
        )

    facts = (
        [fact(point.data_type.name, point.rate, point.data_type.roof.unit)] if point.data_type and point.rate else []
    )
    levels = [fact(level, rate, "GB/s") for level, rate in point.bandwidth.items() if rate > 0]
    lines = _listed("Achieved", facts + levels[: None if width >= 80 else 2 - len(facts)], width, "bold")
    if not facts and point.reason:
        # The roofline's page names the counters.
        cause = point.reason.partition(":")[0]
        cause = "FLOP/s unknown: its counters were not collected" if cause == "not collected" else cause
        lines += labelled("" if lines else "Achieved", cause, width, _LABEL_WIDTH, "muted")
    return lines


def _listed(label: str, facts: Sequence[str], width: int, role: str = "") -> list[Line]:
    lines = flow(list(facts), max(width - _LABEL_WIDTH, 1), role)
    return [[*fit([("" if row else label, "muted")], _LABEL_WIDTH), *line] for row, line in enumerate(lines)]


def _gauges(overview: _Overview, width: int) -> list[KeyedLine]:
    if not overview.gauges:
        return []
    label_width = max(len(gauge.label) for gauge in overview.gauges) + 1
    old_width = 9 * bool(overview.old_gauges)
    lines: list[KeyedLine] = []
    heading = None
    for gauge in overview.gauges:
        if gauge.heading != heading:
            heading = gauge.heading
            lines.append((None, spread([(heading, "muted")], [("baseline", "muted")] * bool(old_width), width)))
        old = overview.old_gauges.get(gauge.label)
        line = [
            *fit([(gauge.label, "")], label_width),
            *meter(gauge.pct / 100, width - label_width - 7 - old_width),
            *fit([(percent(gauge.pct), "bold" if gauge.pct else "muted")], 7, right=True),
            *fit([("" if old is None else percent(old), "muted")], old_width, right=True),
        ]
        lines.append((gauge if gauge.metric else None, line))
    return lines
