"""Sequences of kernels that finish faster than the host can launch them."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
from numpy.typing import ArrayLike

from tui.analysis.timeline.calls import purpose_of
from tui.analysis.timeline.findings import thresholds
from tui.analysis.timeline.findings.call_sites import python_line
from tui.analysis.timeline.findings.lost_time import (
    NAME_WIDTH,
    REUSE_BUFFERS,
    inflated_by_stacks,
    is_worth_reporting,
    problem,
    share_text,
)
from tui.analysis.timeline.findings.stalls import unexplained
from tui.analysis.timeline.host import time_in_calls
from tui.analysis.timeline.index import TimelineIndex
from tui.analysis.timeline.intervals import Intervals
from tui.analysis.timeline.scope import Scope
from tui.core.arrays import Ints
from tui.core.finding import Finding
from tui.core.kernels.labels import short_names
from tui.core.period import Period
from tui.core.units import human_time
from tui.core.wording import counted
from tui.data.timeline.model import NONE, EventKind

_ADVICE = "Fuse small kernels, give each more work, or replay the sequence as a HIP graph."
_PYTORCH_ADVICE = (
    'Replay the step as a graph: model = torch.compile(model, mode="reduce-overhead"), or capture it with '
    "torch.cuda.graph. In vLLM drop --enforce-eager, and in SGLang --disable-cuda-graph. A larger batch helps too."
)
_WAITS_FIRST = "First remove what waits for the GPU, such as .item() and nonzero(): a graph cannot hold it."


def find(scope: Scope) -> Iterator[Finding]:
    index, events = scope.index, scope.index.events
    work = index.touching(index.gpu_work, scope.working_period)
    if len(work) < thresholds.RUN_LAUNCHES:
        return
    gap, rows = _starved_sequences(index, work)
    gap = unexplained(scope, events.start[work] - gap, events.start[work])
    lost_in_each = np.cumsum(gap)[rows.end] - np.cumsum(gap)[rows.start]
    if not is_worth_reporting(lost := int(lost_in_each.sum()), scope):
        return
    times = Intervals(events.start[work[rows.start]], np.maximum.accumulate(events.end[work])[rows.end])
    members = np.concatenate([np.arange(first, last + 1) for first, last in zip(rows.start, rows.end, strict=True)])
    members = members[index.is_own_kernel(work[members])]
    kernels = work[members]
    commonest = index.names[int(np.bincount(events.name[kernels]).argmax())]
    kernel_ns, gap_ns = float(np.median(index.durations(kernels))), float(np.median(gap[members]))
    evidence = (
        f"The GPU waits between launches for {share_text(lost, scope)}. In {counted(len(times), 'sequence')} of "
        f"{len(kernels):,} kernels{' in all' * (len(times) > 1)}, the median kernel takes {human_time(kernel_ns)} and "
        f"the median gap {human_time(gap_ns)}. The commonest is {short_names([commonest], NAME_WIDTH)[0]}."
    )
    title = "Kernels finish faster than the host launches them"
    advice = _PYTORCH_ADVICE if index.is_pytorch else _ADVICE
    if calls := time_in_calls(index, times)[:2]:
        evidence += f" The host spends {' and '.join(f'{human_time(ns)} in {name}' for name, ns in calls)}."
        if purpose_of(calls[0][0]) == "allocation":
            advice = f"{REUSE_BUFFERS} {advice}"
    if 2 * (waits := _count_waits(index, times)) >= len(kernels):
        evidence += f" It synchronises {counted(waits, 'time')}."
        advice = f"Synchronise less often, so that launches can queue up. {advice}"
    elif index.is_pytorch and waits >= thresholds.MIN_SYNCS_PER_STEP * len(times):
        evidence += f" It synchronises {counted(waits, 'time')}."
        advice = f"{_WAITS_FIRST} {advice}"
    if (events.cause[kernels] == NONE).all():
        title = "Short kernels with longer gaps"
        evidence += " The launching calls were not recorded, so this is judged from the kernels alone."
    launches = events.cause[kernels][events.cause[kernels] != NONE].astype(np.int64)
    if line := python_line(index, launches, gap[members][events.cause[kernels] != NONE]):
        evidence += f" The longest waits are for {line}."
    worst = Period(*(int(edges[lost_in_each.argmax()]) for edges in (times.start, times.end)))
    unproven = index.timeline.has_stacks and not is_worth_reporting(lost // thresholds.STACKS_SLOWDOWN, scope)
    evidence += " Recording stacks slows the host, and may explain this." * unproven
    finding = problem("launch_bound", title, evidence, advice, lost, worst, commonest)
    if unproven:
        yield replace(finding, severity="note")
    else:
        yield inflated_by_stacks(finding) if index.timeline.has_stacks else finding


def _starved_sequences(index: TimelineIndex, work: Ints) -> tuple[Ints, Intervals]:
    """The idle time before each piece of work, and each launch-bound sequence's first and last index in `work`."""
    events, size = index.events, thresholds.RUN_LAUNCHES
    cause, is_kernel = events.cause[work], index.is_own_kernel(work)
    # Skip calls that launch many kernels: a graph is already the fix.
    alone = (cause == NONE) | (np.bincount(cause + 1) < size)[cause + 1]
    start, end = events.start[work], events.end[work]
    free_from = np.append(start[0], np.maximum.accumulate(end)[:-1])
    gap = np.maximum(start - free_from, 0)
    if len(index.uncertain):
        gap -= index.uncertain.covered_before(start) - index.uncertain.covered_before(start - gap)
    # The queue was empty if the GPU had finished before the launching call returned.
    late = np.where(cause != NONE, events.end[cause] >= free_from, end - start <= thresholds.SHORT_KERNEL_NS)
    del cause, free_from  # each is as long as the timeline
    lasted = np.maximum.accumulate(end)[size - 1 :] - start[: len(work) - size + 1]
    del start, end

    def window_sums(values: ArrayLike) -> Ints:
        """Over each `size` neighbours but the first, because the gap before that one is outside the window."""
        running = np.cumsum(np.asarray(values, np.int64))
        sums: Ints = running[size - 1 :] - running[: len(work) - size + 1]
        return sums

    firsts = np.flatnonzero(
        (window_sums(is_kernel & late & alone & (gap > 0)) >= thresholds.RUN_STARVED_SHARE * size)
        & (window_sums(gap) > (1 - thresholds.RUN_BUSY_SHARE) * lasted)
        & (window_sums(gap >= thresholds.LONG_GAP_NS) == 0)
    )
    return gap, Intervals.union(firsts, firsts + size - 1)


def _count_waits(index: TimelineIndex, during: Intervals) -> int:
    calls = index.of_kind(EventKind.API)
    waits = index.events.start[calls[index.named(calls, lambda name: name[:3] != "hsa" and purpose_of(name) == "wait")]]
    return int((np.searchsorted(waits, during.end) - np.searchsorted(waits, during.start)).sum())
