"""What changed in the metrics of a kernel, as sections of a printed report and texts that the explorer also shows."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from tui.analysis.compare.report import JUDGEMENT_WORDS, kernel_change_text
from tui.analysis.compare.what_changed import KernelPair, WhatChanged, judge, what_changed
from tui.analysis.counters.metric import Reading
from tui.analysis.counters.mixed_kernels import kernel_count
from tui.analysis.counters.reports.sections import change_text
from tui.analysis.counters.selection import Selection
from tui.core.document import BRIEF_EXTRA, PrintOptions, Section
from tui.core.drawing.changes import Judgement
from tui.core.tables.printing import kernel_labels
from tui.core.units import human
from tui.core.wording import counted, list_names


def problem_notes(changed: WhatChanged) -> list[tuple[str, Judgement]]:
    sides: tuple[tuple[str, Sequence[str], Judgement], ...] = (
        ("Gone", changed.cured, "good"),
        ("New", changed.caught, "bad"),
    )
    return [(f"{word} since the baseline: {', '.join(verdicts)}.", role) for word, verdicts, role in sides if verdicts]


def scope_note(label: str, kernels: int) -> str:
    return f"Of {counted(kernels, 'kernel')}, this is the costliest that the baseline also has: {label}."


def what_changed_sections(
    pairs: Sequence[KernelPair], selection: Selection, baseline: Selection, options: PrintOptions
) -> list[Section]:
    """One for each of the pairs."""
    if not pairs:
        return [Section("What changed", notes=["No kernel has a partner in the baseline; --pair OLD:NEW gives one."])]
    labels = kernel_labels(selection.engine.kernel_names, options)
    sections = [_what_changed_section(pair, labels[pair.name], options) for pair in pairs]
    if len(pairs) == 1 < (kernels := max(kernel_count(selection), kernel_count(baseline))):
        note = f"{scope_note(labels[pairs[0].name], kernels)} --kernel picks others."
        sections[0] = replace(sections[0], notes=[*sections[0].notes, note])
    return sections


def _what_changed_section(pair: KernelPair, label: str, options: PrintOptions) -> Section:
    selection, baseline = pair.selection, pair.baseline
    changed = what_changed(selection, baseline)
    rows = [
        [
            "" if place else group,
            reading.metric.id,
            reading.metric.name,
            *_both_values(reading),
            change_text(reading, options.numbers.decimals),
            JUDGEMENT_WORDS[judge(reading)],
        ]
        for group, readings in changed.groups.items()
        for place, reading in enumerate(readings)
    ]
    headers = ["", "ID", "Metric", "Baseline", "Value", "Change", ""]
    notes = [*(text for text, _ in problem_notes(changed)), *noise_notes(changed, selection, baseline)]
    return Section(f"What changed in {label}", headers, "<<<>>><", rows, notes, brief=BRIEF_EXTRA)


def noise_notes(changed: WhatChanged, selection: Selection, baseline: Selection) -> list[str]:
    if not changed.compared:
        return ["The two sides have no metric in common."]
    time = "the time is within noise" if changed.timed else "the change in time is unknown, as a side has none"
    if not changed.count and (changed.cured or changed.caught):
        notes = [f"Otherwise {time}, and none of {changed.compared} metrics moved enough to list."]
    elif not changed.count and not changed.timed:
        notes = [f"None of {changed.compared} metrics moved enough to list, and {time}."]
    elif not changed.count:
        notes = [f"No significant change: {time}, and {changed.compared} metrics were compared."]
    else:
        notes = [f"The {changed.count} changes that matter most, of {changed.compared} metrics compared."]
    if changed.without_effect:
        notes.append(f"Different, with no effect on time: {list_names(r.metric.name for r in changed.without_effect)}.")
    if "Time" in changed.groups and min(len(selection.rows), len(baseline.rows)) == 1:
        notes.append("One launch has unknown uncertainty; confirm a small change with more.")
    elif (change := changed.time) and change.estimate.uncertainty_pct is not None:
        notes.append(f"The time changed by {kernel_change_text(change, 1)} {change.uncertainty_text} (95% interval).")
    return notes


def _both_values(reading: Reading) -> list[str]:
    return [human(side.value, side.unit.removesuffix(" per kernel")) for side in (reading.baseline, reading) if side]
