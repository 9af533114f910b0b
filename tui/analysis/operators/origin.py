"""What launched some GPU work, in words, and what a trace does not say about it."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from tui.analysis.operators.attribution import Attribution, attribution_of, rows_in
from tui.analysis.operators.callers import uses_ranges
from tui.analysis.operators.categories import CATEGORY_NAMES
from tui.analysis.operators.totals import Owned, Total, class_of
from tui.analysis.timeline.index import TimelineIndex
from tui.analysis.timeline.scope import Scope
from tui.analysis.timeline.steps import launched_earlier
from tui.core.arrays import Ints
from tui.core.tables.table import Column, Labels
from tui.core.units import human_time, whole_percent
from tui.core.wording import counted
from tui.data.timeline.attributes import Inputs, Sizes
from tui.data.timeline.model import NONE

NO_OPERATORS = "No operators were recorded. Add ProfilerActivity.CPU to the activities of torch.profiler.profile()."
NO_STACKS = "No modules or Python lines were recorded. Add with_stack=True to torch.profiler.profile()."
_MAX_LISTED = 3
_MAX_TENSORS = 8


def has_operators(scope: Scope) -> bool:
    """Whether the recording, whatever the scope, says what launched its work."""
    return attribution_of(scope.index).has_operators


def has_modules(scope: Scope) -> bool:
    return has_operators(scope) and len(attribution_of(scope.index).modules.name) > 0


def shapes_text(dims: Sequence[Sizes]) -> str:
    """ "32×4096, 4096×2880". A list of tensors is in brackets."""
    texts = [
        f"[{shapes_text([one for one in sizes if isinstance(one, tuple)])}]"
        if isinstance(sizes[0], tuple)
        else "×".join(map(str, sizes))
        for sizes in dims
        if sizes
    ]
    return ", ".join(texts[:_MAX_TENSORS] + [f"{len(texts) - _MAX_TENSORS:,} more"] * (len(texts) > _MAX_TENSORS))


def launch_facts(index: TimelineIndex, event: int) -> dict[str, str]:
    """For one GPU event. Empty if nothing is known."""
    if not attribution_of(index).has_operators:
        return {}
    attribution = attribution_of(index)
    row, by = int(attribution.rows_of(np.array([event]))[0]), attribution.by
    if row == NONE:
        return {}
    if (call := int(by.call[row])) == NONE:
        return {"Operator": "unknown; its launch was not recorded"}
    inputs = attribution.inputs_of(call) or Inputs()
    facts = {
        _operator_label(index): attribution.name_of(call) if attribution.calls.is_operator[call] else "",
        "Shapes": shapes_text(inputs.dims),
        "Types": ", ".join(dict.fromkeys(kind for kind, dims in zip(inputs.types, inputs.dims, strict=False) if dims)),
        "Module": "" if uses_ranges(index.timeline) else " › ".join(attribution.module_path(int(by.module[row]))),
        "Python": attribution.text(by.line[row]),
        "Library": attribution.text(by.library_line[row]),
        "Inside": " ‹ ".join(map(attribution.name_of, attribution.chain(call)[1:])),
        "Category": CATEGORY_NAMES[attribution.category[row]] + ", backward pass" * bool(by.backward[row]),
        "Graph": "replayed; the operator is from its capture" * bool(attribution.calls.event[call] == NONE),
    }
    return {label: text for label, text in facts.items() if text}


def work_facts(index: TimelineIndex, events: Ints) -> dict[str, str]:
    """`work_lists`, with each list on one line."""
    return {label: "; ".join(items) for label, items in work_lists(index, events).items()}


def work_lists(index: TimelineIndex, events: Ints) -> dict[str, list[str]]:
    """For many GPU events: the operators, shapes, modules and Python lines with the most time."""
    if not attribution_of(index).has_operators:
        return {}
    attribution = attribution_of(index)
    rows = attribution.rows_of(events)
    rows = rows[rows != NONE]
    events, by = attribution.work[rows], attribution.by
    work = Owned(attribution, rows, index.events.end[events] - index.events.start[events])
    totals = {
        _operator_label(index): work.by_name(attribution.operator),
        "Shapes": work.by([_attributes(attribution)], lambda number: _shapes(attribution, number)),
        "Module": []
        if uses_ranges(index.timeline)
        else work.by([by.module], lambda row: None if row == NONE else class_of(attribution.module_name(row))),
        "Python": work.by_name(by.line),
        "Library": work.by_name(by.library_line),
    }
    return {label: listed(found, work.gpu_ns) for label, found in totals.items() if found}


def listed(totals: Sequence[Total[str]], whole_ns: int) -> list[str]:
    """The costliest, with their shares."""
    if len(totals) == 1 and totals[0].work.gpu_ns == whole_ns:
        return [totals[0].key]
    texts = [f"{whole_percent(100 * one.work.gpu_ns / (whole_ns or 1))} {one.key}" for one in totals[:_MAX_LISTED]]
    return texts + [f"{len(totals) - _MAX_LISTED:,} more"] * (len(totals) > _MAX_LISTED)


ORIGIN_COLUMNS: tuple[Column[Any], ...] = (
    Column("operator", "Operator", "text", about="The innermost operator or range around its launch", need=60),
    Column("shapes", "Shapes", "text", about="Of the operator's inputs", need=45),
    Column("module", "Module", "text", about="The innermost one; for backward work, the forward module", need=44),
    Column("python", "Python", "text", about="The innermost of the user's own functions", need=15),
    Column("category", "Category", "text", need=0),
)


def origin_columns(scope: Scope) -> dict[Column[Any], Callable[[], Labels]]:
    """For a table with a row for each of the scope's dispatches."""
    index = scope.index

    def labels(column: Callable[[Attribution], Ints], text: Callable[[Attribution, int], str | None]) -> Labels:
        attribution, events = attribution_of(index), scope.launches
        if not attribution.has_operators:
            return Labels(np.full(len(events), NONE), [])
        values, number = np.unique(
            np.append(column(attribution), NONE)[attribution.rows_of(events)], return_inverse=True
        )
        return Labels.of(None if one == NONE else text(attribution, one) for one in values.tolist()).take(number)

    def module(attribution: Attribution, row: int) -> str | None:
        return None if uses_ranges(index.timeline) else attribution.module_name(row)

    operator_column, shapes_column, module_column, python_column, category_column = ORIGIN_COLUMNS
    return {
        operator_column: lambda: labels(lambda a: a.operator, Attribution.text),
        shapes_column: lambda: labels(_attributes, _shapes),
        module_column: lambda: labels(lambda a: a.by.module, module),
        python_column: lambda: labels(lambda a: a.by.line, Attribution.text),
        category_column: lambda: labels(lambda a: a.category, lambda _, category: CATEGORY_NAMES[category]),
    }  # fmt: skip


def operator_notes(scope: Scope) -> list[str]:
    """What the tables of operators leave out, and how to record it."""
    index, attribution = scope.index, attribution_of(scope.index)
    notes = [*attribution.graph_notes, *filter(None, [unlaunched_note(scope)])]
    if attribution.from_pytorch and index.is_pytorch:
        if not index.timeline.has_shapes:
            notes.append("No shapes were recorded. Add record_shapes=True to torch.profiler.profile().")
        if not index.timeline.has_stacks:
            notes.append(NO_STACKS)
    return notes + [NO_OPERATORS] * lacks_host_activity(index)


def lacks_host_activity(index: TimelineIndex) -> bool:
    """Whether PyTorch recorded the GPU alone. A trace of graph replays has no operators for another reason."""
    attribution = attribution_of(index)
    return attribution.from_pytorch and not (index.is_pytorch or index.timeline.has_stacks or attribution.graph_notes)


def unlaunched_note(scope: Scope) -> str:
    index, attribution, rows = scope.index, attribution_of(scope.index), scope.once(rows_in)
    if not len(events := attribution.work[rows[attribution.by.call[rows] == NONE]]):
        return ""
    time = human_time(int((index.events.end[events] - index.events.start[events]).sum()))
    earlier = np.isin(events, launched_earlier(index.timeline)).all()
    cause = "launched before the profiler started" if earlier else "with no record of what launched it"
    return f"Left out: {time} in {counted(len(events), 'GPU event')}, {cause}."


def _operator_label(index: TimelineIndex) -> str:
    return "Range" if uses_ranges(index.timeline) else "Operator"


def _attributes(attribution: Attribution) -> Ints:
    return np.append(attribution.calls.attributes, 0)[attribution.by.call]


def _shapes(attribution: Attribution, attributes: int) -> str | None:
    inputs = attribution.attributes[attributes].inputs
    return (inputs and shapes_text(inputs.dims)) or None
