"""A diagnosis as a table and as a section of a printed report."""

from __future__ import annotations

from collections.abc import Sequence

from tui.analysis.rules.diagnosis import Diagnosis
from tui.core.document import PrintOptions, Section
from tui.core.finding import FINDINGS
from tui.core.tables.printing import findings_section, kernel_labels
from tui.core.tables.table import Table

_KEYS = ("rule", "kernel", "title", "evidence", "advice", "severity", "metrics", "gain", "stake_ns", "launches",
         "covered_ns", "shape")  # fmt: skip


def findings_table(diagnosis: Diagnosis) -> Table:
    return FINDINGS.of_rows(diagnosis.findings).select(*_KEYS)


def diagnosis_section(diagnosis: Diagnosis, names: Sequence[str], options: PrintOptions) -> Section:
    findings = diagnosis.findings()
    notes = [] if findings else ["No rule found a limit."]
    if (kernel := diagnosis.costliest) is not None and (remark := diagnosis.remark(kernel)):
        notes.append(f"{kernel_labels(names, options)[names[kernel]]}: {remark}")
    if diagnosis.unchecked:
        notes.append(unchecked_note(diagnosis))
    return findings_section(findings, options, options.top_rows, notes)


def unchecked_note(diagnosis: Diagnosis) -> str:
    return f"Not checked, for lack of counters or times: {', '.join(diagnosis.unchecked)}."
