"""The page that ranks the changes against the baseline, and hides the noise."""

from __future__ import annotations

from collections.abc import Hashable, Sequence
from functools import partial

from tui.analysis.compare.kernels import KernelChange
from tui.analysis.compare.report import kernel_change_text, name_of
from tui.analysis.compare.what_changed import KernelPair, changed_kernels, what_changed
from tui.analysis.compare.what_changed_report import noise_notes, problem_notes, scope_note
from tui.analysis.counters.filters import CHANGES_BLOCK
from tui.analysis.counters.mixed_kernels import kernel_count
from tui.analysis.counters.reports.report import CountersReport
from tui.core.drawing.changes import change_cell
from tui.core.drawing.lines import Line, wrap
from tui.core.kernels.labels import short_names
from tui.core.link import Link
from tui.core.units import human_time
from tui.core.wording import counted
from tui.screens.counters.metrics.compared_rows import ComparedRows
from tui.screens.counters.page import ExplorerPage, Shown, metric_details
from tui.screens.counters.state import Explored, Scope
from tui.screens.frame.page import Details, PageState
from tui.widgets.columns import Slot, fit_columns, header_line, join_cells
from tui.widgets.rows import KeyedLine, LaidOutRows, Rows

_MAX_KERNELS = 20


class ChangesPage(ExplorerPage):
    room = "full"

    def __init__(self) -> None:
        super().__init__(CHANGES_BLOCK)
        self._kernels: tuple[Hashable, list[KernelChange], int] | None = None

    def rows(self, selected: Explored, state: PageState) -> Rows:
        scope = selected.scope
        metrics, notes = None, ["This kernel has no partner in the baseline. Press = to pair it with one."]
        problems: Sequence[tuple[str, str]] = ()
        if pair := _costliest_pair(scope):
            changed = what_changed(pair.selection, pair.baseline)
            problems, notes = problem_notes(changed), noise_notes(changed, pair.selection, pair.baseline)
            metrics = ComparedRows(list(changed.groups.items()), scope.pins) if changed.groups else None
            if (kernels := max(kernel_count(side) for side in (scope.selection, scope.baseline) if side)) > 1:
                problems = [(scope_note(short_names([pair.name], 50)[0], kernels), "accent"), *problems]
        elif scope.selection.only_kernel is None:
            notes = ["None of these kernels has a partner in the baseline. Select one, and press = to pair it."]
        return LaidOutRows(partial(_lay_out, problems, metrics, notes, *self._changed_kernels(scope)))

    def details(self, view: Shown) -> Details | None:
        pair = _costliest_pair(view.selected.scope) if isinstance(view.item, str) else None
        return metric_details(pair.selection, pair.baseline, self.metric_at(view.item)) if pair else None

    def link(self, view: Shown) -> Link | None:
        change = view.item
        if isinstance(change, KernelChange) and change.current:
            return Link(kernel=view.selected.lists.engine.kernel_names[change.current.kernel])
        return None

    def _changed_kernels(self, scope: Scope) -> tuple[list[KernelChange], int]:
        """The whole run's changed kernels, and how many were compared. Kept while the selection moves."""
        if scope.baseline_listed is None:
            return [], 0
        inputs = scope.listed, scope.baseline_listed, scope.chosen_pairs
        if self._kernels is None or self._kernels[0] != inputs:
            changes = CountersReport(inputs[0], baseline=inputs[1], chosen_pairs=inputs[2]).kernel_changes
            changes = [change for change in changes if change.current or scope.listed.kernels is None]
            self._kernels = inputs, changed_kernels(changes, *inputs[:2]), len(changes)
        return self._kernels[1:]


def _costliest_pair(scope: Scope) -> KernelPair | None:
    own, theirs = scope.selection, scope.baseline
    if theirs and own.only_kernel is not None and theirs.only_kernel is not None:
        return KernelPair(own.engine.kernel_names[own.only_kernel], own, theirs)
    return next(iter(CountersReport(own, baseline=theirs, chosen_pairs=scope.chosen_pairs).kernel_pairs()), None)


def _lay_out(
    problems: Sequence[tuple[str, str]],
    metrics: ComparedRows | None,
    notes: Sequence[str],
    kernels: Sequence[KernelChange],
    compared: int,
    width: int,
) -> list[KeyedLine]:
    lines: list[KeyedLine] = [(None, line) for text, role in problems for line in wrap(text, width, role)]
    if metrics:
        metrics.resize(width, 0)
        lines += [(None, line) for line in metrics.header()]
        lines += [(metrics.key(row), metrics.line(row)) for row in range(len(metrics))]
    lines += [(None, line) for note in notes for line in wrap(note, width, "muted" if metrics else "")]
    if compared > 1:
        unpaired = sum(not (change.current and change.baseline) for change in kernels)
        summary = f"{len(kernels) - unpaired:,} of {counted(compared - unpaired, 'kernel')} changed beyond noise"
        summary = ", ".join([*[summary] * (compared > unpaired), *[f"{unpaired:,} new or gone"] * bool(unpaired)])
        lines += [(None, []), *((None, line) for line in wrap(f"Whole run: {summary}", width, "accent"))]
        lines += _kernel_lines(kernels[:_MAX_KERNELS], width)
    return lines


def _kernel_lines(changes: Sequence[KernelChange], width: int) -> list[KeyedLine]:
    if not changes:
        return []
    times = [Slot("old", "Baseline", 10, right=True, need=70), Slot("new", "Mean", 10, right=True, need=80)]
    calls, change_column = (
        Slot("calls", "Calls", 11, right=True, need=50),
        Slot("change", "Change  ", 12, right=True),
    )
    uncertainty = Slot("uncertainty", "±", 8, 18, need=60)
    fitted = fit_columns([Slot("name", "Kernel", 20, 50), calls, *times, change_column, uncertainty], width)
    lines: list[KeyedLine] = [(None, header_line(fitted))]
    for change, label in zip(changes, short_names([*map(name_of, changes)], max(fitted[0][1], 12)), strict=True):
        old, new = change.baseline, change.current
        cells: dict[str, Line] = {
            "name": [(label, "")],
            "calls": [(" → ".join(dict.fromkeys(f"{time.count if time else 0:,}" for time in (old, new))), "muted")],
            "old": [(human_time(old.mean_ns) if old else "", "")],
            "new": [(human_time(new.mean_ns) if new else "", "bold")],
        }
        cells["change"] = change_cell(kernel_change_text(change), change.estimate.judgement, True)
        cells["uncertainty"] = [(change.uncertainty_text, "muted")]
        lines.append((change, join_cells(fitted, cells)))
    return lines
