"""Long gaps between GPU work, and what the host did during them."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from tui.analysis.timeline.calls import purpose_of
from tui.analysis.timeline.findings import thresholds
from tui.analysis.timeline.findings.call_sites import line_during
from tui.analysis.timeline.findings.lost_time import (
    NAME_WIDTH,
    REUSE_BUFFERS,
    inflated_by_stacks,
    is_worth_reporting,
    problem,
    share_text,
)
from tui.analysis.timeline.findings.stalls import unexplained
from tui.analysis.timeline.host import HostActivity, host_activity, thread_that_ended
from tui.analysis.timeline.scope import Scope
from tui.core.finding import Finding
from tui.core.period import Period
from tui.core.units import human_time, period_label
from tui.core.wording import counted

_MAX_CAUSES = 3
# By the purpose of the call that took the time. None is time outside calls.
_ADVICE = {
    None: "The time goes to host code. Queue GPU work before that code runs, move it to another thread, or mark its "
    "parts with ROCTx ranges to see which is slow.",
    "allocation": REUSE_BUFFERS,
    "loading": "Load or compile kernels before the timed part, or leave the warm-up out by selecting a range.",
    "launch": "A launch is this slow when it loads the kernel's code on first use. Warm up before measuring, or leave "
    "the warm-up out by selecting a range.",
    "copy": "The call takes longer than its transfer, probably to stage pageable memory. Use pinned buffers "
    "(hipHostMalloc).",
    "wait": "The host waited while this recording shows no GPU work. Look for another process, rank or untraced "
    "queue that it waits for.",
    "": "Move that call out of the loop, or queue GPU work before it.",
}
_PYTHON_CODE = (
    "The time goes to Python code. Queue GPU work before that code runs, move it out of the step or to another "
    'process, or wrap its parts in `with torch.profiler.record_function("name"):` to see which is slow.'
)
_COPY_WAITED = (
    "The copy is too small to take this long: the call waited for earlier work that this recording does not show. "
    "Look for work queued before the profiler started, or for another process or rank."
)
_RECORD_CALLS = "Record again with host calls and markers (rocprofv3 --runtime-trace) to see what the host did."


def find(scope: Scope) -> Iterator[Finding]:
    index, gaps = scope.index, scope.idle_gaps
    lengths = unexplained(scope, gaps.start, gaps.end)
    lengths[lengths < thresholds.BLAMED_SHARE * (gaps.end - gaps.start)] = 0
    long = np.flatnonzero(lengths >= thresholds.LONG_GAP_NS)
    count, lost = len(long), int(lengths[long].sum())
    if not is_worth_reporting(lost, scope) or (count < thresholds.MIN_GAPS and lost < thresholds.MIN_LONE_GAPS_NS):
        return
    longest = long[np.argsort(-lengths[long], kind="stable")][: thresholds.MAX_GAPS_EXPLAINED]
    periods = [Period(int(gaps.start[gap]), int(gaps.end[gap])) for gap in longest]
    hosts = [host_activity(index, gap, thread_that_ended(index, gap), gap is periods[0]) for gap in periods]
    worst, host = periods[0], hosts[0]
    evidence = f"Idle for {share_text(lost, scope)}. {'The longest' if count > 1 else 'It'} lasts {period_label(worst)}"
    inside = f", in {host.context[:NAME_WIDTH]}" if host.context else ""
    if not host.traced:
        evidence, advice = f"{evidence}{inside}. Host calls were not recorded.", _RECORD_CALLS
    else:
        if _cause(worst, host):
            evidence += f"; the host spent {human_time(host.call_ns)} of it in {host.call}{inside}."
        else:
            evidence += f"; the host spent {human_time(worst.length - host.all_calls_ns)} of it outside calls{inside}."
        causes = _by_cause(periods, hosts)
        if count > 1:
            texts = [f"{call or 'host code'} {human_time(sum(ns))} ({counted(len(ns), 'gap')})" for call, ns in causes]
            lead = "By cause" if count == len(periods) else "The longest by cause"
            evidence += f" {lead}: {', '.join(texts[:_MAX_CAUSES])}."
        call, its_gaps = causes[0]
        waited = sum(one.call_ns for one in hosts if one.only_waited and one.call == call)
        only_waited = waited >= thresholds.BLAMED_SHARE * sum(its_gaps)
        advice = _COPY_WAITED if only_waited else _ADVICE[call and purpose_of(call)]
        advice = _PYTHON_CODE if call is None and index.is_pytorch else advice
    middle = Period(worst.start + worst.length // 4, worst.end - worst.length // 4)
    if line := line_during(index, middle, thread_that_ended(index, worst)):
        evidence += f" The longest is under {line}."
    if pause := _is_one_pause(scope, periods, host, lost):
        evidence += " It does not recur, so it may be garbage collection or the recording of stacks."
    finding = problem("idle_gaps", f"The GPU sits idle in {counted(count, 'long gap')}", evidence, advice, lost, worst)
    if pause:
        yield replace(finding, severity="note")
    else:
        yield inflated_by_stacks(finding) if advice == _PYTHON_CODE and index.timeline.has_stacks else finding


def _is_one_pause(scope: Scope, gaps: Sequence[Period], host: HostActivity, lost_ns: int) -> bool:
    """Whether the loss rests on one pause of the interpreter: in one of several steps, or in PyTorch's own code."""
    worst, index = gaps[0], scope.index
    recurs = len(gaps) > 1 and 2 * gaps[1].length >= worst.length
    if not index.timeline.has_stacks or _cause(worst, host) or recurs:
        return False
    by_chance = (len(index.steps) > 1 and not scope.steps) or (host.context or "").startswith("torch/")
    return by_chance and not is_worth_reporting(lost_ns - worst.length, scope)


def _cause(gap: Period, host: HostActivity) -> str | None:
    """The call to blame, or None if the host spent most of the gap outside calls."""
    return host.call if host.all_calls_ns >= thresholds.BLAMED_SHARE * gap.length else None


def _by_cause(gaps: Sequence[Period], hosts: Sequence[HostActivity]) -> list[tuple[str | None, list[int]]]:
    """Each cause with the lengths of its gaps, costliest first."""
    lengths: dict[str | None, list[int]] = {}
    for gap, host in zip(gaps, hosts, strict=True):
        lengths.setdefault(_cause(gap, host), []).append(gap.length)
    return sorted(lengths.items(), key=lambda cause: -sum(cause[1]))
