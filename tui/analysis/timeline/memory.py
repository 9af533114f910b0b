"""When the most memory was allocated, and what the program was doing then."""

from __future__ import annotations

import math
from typing import NamedTuple

import numpy as np

from tui.analysis.operators.callers import find_callers
from tui.analysis.timeline.counter_tracks import samples_in, summarise, value_at
from tui.analysis.timeline.scope import Scope
from tui.core.period import Period
from tui.core.units import human, human_time
from tui.data.timeline.counter_tracks import CounterTrack
from tui.data.timeline.model import NONE, Role, Timeline

_MAYBE_HOST = ("cpu", "CPU", "host", "Agent", "Unknown")


class Allocator(NamedTuple):
    """What made an allocation. Each is empty if it is unknown."""

    operator: str = ""  # the outermost: the innermost is nearly always aten::empty
    module: str = ""  # the innermost; in the backward pass, that of the forward operator


def allocator_at_peak(timeline: Timeline, track: CounterTrack, period: Period) -> Allocator:
    inside, peak = samples_in(track, period), summarise(track, period).max
    reached = inside.start + np.flatnonzero(track.value[inside] == peak)
    if track.thread is None or not len(reached) or value_at(track, period.start - 1) == peak:
        return Allocator()
    time, thread, events = track.time[reached[0]], str(track.thread[reached[0]]), timeline.events
    own = np.array([lane.thread == thread and lane.process in ("", track.process) for lane in timeline.lanes])
    around = np.flatnonzero(events.end[: np.searchsorted(events.start, time, "right")] >= time)
    around = around[own[events.lane[around]]]
    if not len(around):
        return Allocator()
    operators = around[events.role[around] == Role.OPERATOR]
    callers, _, modules = find_callers(timeline, around[-1:])
    module = "" if callers.module[0] == NONE else timeline.names[modules.name[callers.module[0]]]
    operator = timeline.name_of(int(operators[0])) if len(operators) else ""
    return Allocator(operator.removeprefix("autograd::engine::evaluate_function: "), module.removeprefix("nn.Module: "))


def peak_memory_note(scope: Scope) -> list[str]:
    """One sentence about the fullest GPU or, if no GPU's memory was recorded, about the host."""
    timeline, period = scope.index.timeline, scope.period
    tracks = [track for track in timeline.counter_tracks if track.device]
    if period == scope.index.whole:  # without calls, the events may begin after the peak or end before it
        times = [period.start, period.end, *(int(time) for track in tracks for time in track.time[[0, -1]])]
        period = Period(min(times), max(times))
    peaks = [(track, summarise(track, period)) for track in tracks]
    peaks = [(track, summary) for track, summary in peaks if not math.isnan(summary.max)]
    peaks = [peak for peak in peaks if not peak[0].device.startswith(_MAYBE_HOST)] or peaks
    if not peaks:
        return []
    track, summary = max(peaks, key=lambda peak: peak[1].max)
    operator, module = allocator_at_peak(timeline, track, period)
    where = track.device + f" ({track.process})" * bool(track.process)
    when = "before the first event" if summary.max_at_ns < 0 else f"at {human_time(summary.max_at_ns)}"
    note = f"Peak memory: {human(summary.max, 'Bytes')} allocated on {where} {when}"
    if operator or module:
        note += f", in {' of '.join(filter(None, (operator, module)))}"
    return [note + "." + f" That is the highest of {len(peaks)} tracks." * (len(peaks) > 1)]
