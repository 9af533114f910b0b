"""Wave States: how many waves execute, wait, stall or have not started, over time."""

from __future__ import annotations

import numpy as np

from tui.analysis.thread_trace.tracks import Count
from tui.core.drawing.lines import Line, fit, meter
from tui.core.tables.table import Table
from tui.core.units import percent
from tui.data.thread_trace.model import WAVE_STATES
from tui.screens.frame.page import PageState
from tui.screens.thread_trace.state import TraceState
from tui.screens.thread_trace.time_axis import TimeAxis
from tui.screens.thread_trace.time_page import STATE_STYLES, TimePage, TimeRows
from tui.widgets.rows import Rows

_IDLE = 1
_MEANINGS = {1: "not yet started", 2: "issuing, or between instructions", 3: "at a wait or a barrier",
             4: "stalled before issue"}  # fmt: skip


class WaveStatesPage(TimePage):
    id, title = "wave_states", "Wave States"
    missing = "wave states, which are in the wave files and in wstates1.json to wstates4.json"

    def engines(self, selected: TraceState) -> list[int]:
        return list(selected.activity.states) if selected.activity else []

    def rows(self, selected: TraceState, state: PageState) -> Rows:
        if self.engines(selected):
            _ = [curve.peak for curve in self._curves(selected).values()]  # slow, so not left to the screen's thread
        return super().rows(selected, state)

    def draw(self, selected: TraceState, rows: TimeRows, height: int) -> list[Line]:
        curves, edges = self._curves(selected), rows.axis.edges
        top = max(curve.peak for curve in curves.values())
        each = max(min((height - 1) // 3 if height < 20 else height * 2 // 7, 14), 2)
        heights = dict.fromkeys(WAVE_STATES, each) | {_IDLE: min(max(height - 3 * each, 1), each)}  # Idle is brief
        return [
            line
            for state, curve in curves.items()
            for line in rows.chart(WAVE_STATES[state], curve.means(edges), top, heights[state], STATE_STYLES[state][1])
        ]

    def explain(self, selected: TraceState, axis: TimeAxis, width: int) -> list[Line]:
        curves = self._curves(selected)
        # The chart's own cells, whose figures the tracks still hold. No wave runs beyond the trace.
        cycles = {state: float(curve.means(axis.edges) @ np.diff(axis.edges)) for state, curve in curves.items()}
        total = sum(cycles.values()) or 1
        return [
            [
                *fit([(WAVE_STATES[state], f"{STATE_STYLES[state][1]} bold")], 6),
                (f"{curves[state].at(axis.cursor):>3} here  ", ""),
                *meter(own / total, 12, STATE_STYLES[state][1]),
                (f"{percent(100 * own / total):>7}", "bold"),
                (f" in view  {_MEANINGS[state]}", "muted"),
            ]
            for state, own in cycles.items()
        ]

    def table(self, selected: TraceState, axis: TimeAxis) -> Table:
        return self.curve_table({WAVE_STATES[key].lower(): c for key, c in self._curves(selected).items()}, axis)

    def _curves(self, selected: TraceState) -> dict[int, Count]:
        assert selected.activity
        curves = selected.activity.states[self.engine(selected)]
        return {state: curves[state] for state in STATE_STYLES if state in curves}
