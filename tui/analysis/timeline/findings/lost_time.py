"""What the rules about time without a kernel have in common."""

from __future__ import annotations

from dataclasses import replace

from tui.analysis.timeline.findings import thresholds
from tui.analysis.timeline.scope import Scope
from tui.core.finding import Evidence, Finding
from tui.core.link import Link
from tui.core.period import Period
from tui.core.units import human_time, percent

NAME_WIDTH = 60
REUSE_BUFFERS = "Allocate once and reuse the buffers, or use a pool (hipMallocAsync)."


def is_worth_reporting(lost_ns: int, scope: Scope) -> bool:
    return lost_ns >= max(thresholds.MIN_LOSS_NS, thresholds.MIN_SHARE * scope.working_period.length)


def share_text(lost_ns: int, scope: Scope) -> str:
    share = percent(100 * lost_ns / scope.working_period.length)
    return f"{human_time(lost_ns)}, {share} of {'the step' if scope.steps else 'the time from first kernel to last'}"


def problem(
    rule: str, title: str, evidence: str, advice: str, lost_ns: int, worst: Period, kernel: str | None = None
) -> Finding:
    link = Link("timeline", period=worst)
    return Finding(rule, title, "problem", (Evidence(None, evidence),), advice, kernel, lost_ns, link=link)


def inflated_by_stacks(finding: Finding) -> Finding:
    text = f"{finding.evidence_text} Recording stacks slows the host, so an unprofiled run loses less."
    return replace(finding, evidence=(Evidence(None, text),), inflation=thresholds.STACKS_SLOWDOWN)


def ranking(finding: Finding) -> tuple[bool, float]:
    """Notes last. A loss that the profiler inflates must not hide a fault that the program has without it."""
    return finding.severity == "note", -(finding.stake_ns or 0) / finding.inflation
