"""Changes in kernel time as sections of a printed report, and the texts that the explorer also shows."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from operator import attrgetter
from typing import Any, TypeVar

import numpy as np

from tui.analysis.compare.kernels import KernelChange
from tui.analysis.compare.noise import MIN_SHARE_OF_RUN, TIME_NOISE, TIME_NOISE_NS, Estimate, Outcome, judge_time
from tui.analysis.compare.regression import total_times
from tui.core.document import BRIEF_CHANGE, BRIEF_WORSE, PrintOptions, Section
from tui.core.drawing.changes import change_cell, change_pct
from tui.core.drawing.lines import Line
from tui.core.tables.printing import kernel_labels
from tui.core.tables.table import Column, Table, TableSpec
from tui.core.units import human_time, signed_percent
from tui.core.wording import counted

_NOISE_BY_COUNTERS = (
    f"So is a change that cycle counts do not confirm, or one launch that moves the total by under "
    f"{MIN_SHARE_OF_RUN:.0%}."
)
UNCERTAINTY_NOTE = "± is a 95% interval from each run's own launches. It cannot see run-to-run variation."
ONE_LAUNCH_NOTE = "With one launch on a side, the uncertainty is unknown."
NOISE_NOTE = f"Within noise: inside that interval, or under {TIME_NOISE:.0%} plus {human_time(TIME_NOISE_NS)}."
JUDGEMENT_WORDS = {"good": "better", "bad": "worse", None: ""}
S = TypeVar("S")


def estimate_columns(estimate: Callable[[S], Estimate | None], prefix: str = "") -> list[Column[S]]:
    def getter(key: str) -> Callable[[S], object]:
        return lambda row: getattr(estimate(row), key, None)

    return [
        Column(f"{prefix}typical_change_pct", "Typical change", unit="%", need=0, get=getter("change_pct"),
               about="Of a typical launch, without outliers, and by launch shape"),
        Column(f"{prefix}uncertainty_pct", "Uncertainty", unit="%", need=0, get=getter("uncertainty_pct"),
               about="Half of the typical change's 95% interval, in points; null where a side has one launch"),
        Column(f"{prefix}outcome", "Outcome", "text", about="faster, slower or within noise", get=getter("outcome")),
    ]  # fmt: skip


KERNEL_CHANGES = TableSpec[KernelChange](
    "kernel_changes",
    "Kernel times against the baseline",
    "A kernel and its partner in the baseline. One that is new or gone has nulls for the other side.",
    [
        Column("name", "Kernel", "kernel", get=lambda c: c.current and c.current.name),
        Column("count", "Calls", "integer", get=lambda c: c.current and c.current.count),
        Column("mean_ns", "Mean", unit="ns", get=lambda c: c.current and c.current.mean_ns),
        Column("baseline_name", "Baseline kernel", "kernel", get=lambda c: c.baseline and c.baseline.name),
        Column("baseline_count", "Baseline calls", "integer", get=lambda c: c.baseline and c.baseline.count),
        Column("baseline_mean_ns", "Baseline mean", unit="ns", get=lambda c: c.baseline and c.baseline.mean_ns),
        Column("change_pct", "Change", unit="%", about="Of the mean"),
        *estimate_columns(attrgetter("estimate")),
    ],
)


CHANGE_COLUMNS = (
    Column[Any]("baseline_mean_ns", "Baseline mean", unit="ns", alias="baseline"),
    Column[Any]("change_pct", "Change", unit="%", alias="change"),
)


def selected_kernels(kernels: Table, changes: Sequence[KernelChange] | None) -> Table:
    """The rows that the filters select, with `CHANGE_COLUMNS` if there is a baseline."""
    table = kernels.take(np.flatnonzero(kernels.numbers("selected").astype(bool))).without("selected", "change_pct")
    if changes is None:
        return table
    paired = {change.current.kernel: change for change in changes if change.current and change.baseline}
    own = [paired.get(kernel) for kernel in table.labels("name").codes.tolist()]
    old, change = CHANGE_COLUMNS
    return table.with_columns({
        old: lambda: [c and c.baseline and c.baseline.mean_ns for c in own],
        change: lambda: [c and c.change_pct for c in own],
    })  # fmt: skip


def kernel_change_text(change: KernelChange, decimals: int = 2) -> str:
    if change.current and change.baseline:
        return signed_percent(change.change_pct, decimals)
    return "new" if change.current else "gone"


def change_line(change: KernelChange, real: bool = True, decimals: int = 1) -> Line:
    """The change, its uncertainty and what it amounts to. `real` is false where other evidence makes it noise."""
    text = f"{kernel_change_text(change, decimals)} {change.uncertainty_text}".rstrip()
    if judgement := change.estimate.judgement if real else None:
        return change_cell(text, judgement, True)
    return [(f"{text} within noise", "muted")] if change.estimate.outcome else change_cell(text, None, True)


def uncertainty_notes(changes: Sequence[KernelChange]) -> list[str]:
    timed = [change.estimate for change in changes if change.estimate.outcome]
    unknown = any(estimate.uncertainty_pct is None for estimate in timed)
    return [UNCERTAINTY_NOTE, *[ONE_LAUNCH_NOTE] * unknown, NOISE_NOTE] if timed else []


def name_of(change: KernelChange) -> str:
    side = change.current or change.baseline
    assert side
    return side.name


def kernel_change_section(
    changes: Sequence[KernelChange], real: Sequence[KernelChange], options: PrintOptions, counters: bool = False
) -> Section:
    """`real` are the changes that exceed noise. `counters` says that cycle counts helped to decide that."""
    names = [time.name for change in changes for time in (change.current, change.baseline) if time]
    labels, matter = kernel_labels(names, options), set(real)
    rows, shown = [], sorted(changes, key=lambda change: change not in matter)[: options.top_rows]
    numbers = options.numbers.for_times(t.mean_ns for change in shown for t in (change.current, change.baseline) if t)
    for change in shown:
        sides = [change.baseline, change.current]
        rows.append([
            " → ".join(dict.fromkeys(labels[time.name] for time in sides if time)),
            " → ".join(dict.fromkeys(str(time.count if time else 0) for time in sides)),
            *(numbers.time(time.mean_ns) if time else "" for time in sides),
            kernel_change_text(change, numbers.decimals),
            change.uncertainty_text,
            _outcome(change, change in matter),
        ])  # fmt: skip
    headers = ["Kernel", "Calls", f"Baseline ({numbers.time_unit})", f"Mean ({numbers.time_unit})", "Change", "±", ""]
    more = [f"{counted(len(changes) - len(rows), 'more kernel')}: --max-stat-num shows more."]
    notes = more * (len(changes) > len(rows)) + uncertainty_notes(shown)
    notes += [_NOISE_BY_COUNTERS] * (counters and any(c.estimate.judgement and c not in matter for c in shown))
    outcomes = Counter(change.estimate.outcome for change in real)
    brief, verdict = BRIEF_WORSE if outcomes["slower"] else BRIEF_CHANGE, _verdict(changes, outcomes)
    return Section("Kernel times against the baseline", headers, "<>>>><<", rows, notes, brief=brief, verdict=verdict)


def _verdict(changes: Sequence[KernelChange], outcomes: Mapping[Outcome | None, int]) -> list[str]:
    before, after = total_times(changes)
    if not (before and after):
        return []
    total = f"Total kernel time went from {human_time(before)} to {human_time(after)}"
    counts = [f"{counted(outcomes[word], 'kernel')} {word}" for word in ("faster", "slower") if outcomes[word]]
    others = {
        "new": sum(not change.baseline for change in changes),
        "gone": sum(not change.current for change in changes),
        "launched more or less often": sum(
            c.current.count != c.baseline.count for c in changes if c.current and c.baseline
        ),
    }
    counts += [f"{counted(count, 'kernel')} {word}" for word, count in others.items() if count]
    # Outliers, or many small changes, can move the total although no kernel's change is certain.
    quiet = "no single kernel changed beyond its noise" if judge_time(after, before) else "every kernel is within noise"
    rest = ", ".join(counts) or quiet
    return [f"{total} ({signed_percent(change_pct(after, before), 1)}): {rest}."]


def _outcome(change: KernelChange, real: bool) -> str:
    if real and change.estimate.judgement:
        return JUDGEMENT_WORDS[change.estimate.judgement]
    return "within noise" if change.estimate.outcome else ""
