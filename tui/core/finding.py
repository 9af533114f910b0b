"""Findings: what is slow, why, and what to try."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Literal

from tui.core.link import Link
from tui.core.tables.table import Column, TableSpec

# A problem is waste that can be removed; a limit is hardware at its ceiling; a note is minor or unproven.
Severity = Literal["problem", "limit", "note"]

SEVERITY_MARKS = {"problem": "▲", "limit": "■", "note": "·", None: " "}
SEVERITY_ROLES = {"problem": "warning", "limit": "accent", "note": "muted", None: "muted"}


@dataclass(frozen=True)
class Evidence:
    metric: str | None  # the ID of the metric that shows it
    text: str


@dataclass(frozen=True)
class Finding:
    rule: str
    title: str
    severity: Severity
    evidence: tuple[Evidence, ...]
    advice: str
    kernel: str | None = None  # the full name
    stake_ns: float | None = None  # an estimate, for ranking: the time that the finding concerns
    pct: float | None = None  # the same as a share, where the recording has cycles or samples and no times
    gain: str | None = None
    verdict: str = ""  # for a list of kernels: at most 22 characters
    link: Link = field(default_factory=Link)
    launches: int | None = None  # how many dispatches it is about
    covered_ns: float | None = None  # their total time
    shape: str | None = None  # describes those dispatches, if the kernel has others
    inflation: float = 1  # about how many times too large the profiler's own cost makes `stake_ns`

    @property
    def evidence_text(self) -> str:
        return "; ".join(evidence.text for evidence in self.evidence)


FINDINGS = TableSpec[Finding](
    "findings",
    "Findings",
    "Something that costs time, with its evidence and what to try.",
    [
        Column("rule", "Rule", "text", need=60),
        Column("kernel", "Kernel", "kernel", need=70),
        Column("title", "Finding", "text", need=100),
        Column("evidence", "Evidence", "text", get=lambda finding: finding.evidence_text, need=0),
        Column("advice", "Try", "text", need=0),
        Column("severity", "Severity", "text", about="problem, limit or note", need=40),
        Column(
            "metrics", "Metrics", "list", about="IDs of the metrics in the evidence", need=0,
            get=lambda finding: [evidence.metric for evidence in finding.evidence if evidence.metric],
        ),
        Column("gain", "Gain", "text", need=0),
        Column("stake_ns", "At stake", unit="ns", about="The time that it concerns; an estimate", need=90),
        Column("launches", "Dispatches", "integer", about="How many it is about", need=0),
        Column("covered_ns", "Their time", unit="ns", about="The total time of those dispatches", need=0),
        Column("shape", "Covers", "text", about="Describes those dispatches, if the kernel has others", need=0),
        Column("pct", "Share", unit="%", about="Its share of a thread trace's cycles or samples", need=80),
        Column(
            "start_ns", "Start", "integer", "ns", "Where it is worst in a timeline", need=0,
            get=lambda finding: finding.link.period and finding.link.period.start,
        ),
        Column(
            "end_ns", "End", "integer", "ns", need=0,
            get=lambda finding: finding.link.period and finding.link.period.end,
        ),
    ],
)  # fmt: skip
