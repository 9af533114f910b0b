"""What the three pages over time share: the ruler, charts, and the keys that move through time."""

from __future__ import annotations

import math
from collections.abc import Callable, Hashable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np

from tui.analysis.thread_trace.activity import ALL_ENGINES
from tui.analysis.thread_trace.tracks import Count
from tui.core.arrays import Floats
from tui.core.drawing.canvas import joined
from tui.core.drawing.glyphs import LEVELS
from tui.core.drawing.lines import Line, fit
from tui.core.tables.table import Column, Table
from tui.core.units import human_time
from tui.core.wording import counted
from tui.data.thread_trace.folder import COPY_IT_ALL
from tui.screens.frame.page import Details, PageState
from tui.screens.thread_trace.page import TracePage, TraceView
from tui.screens.thread_trace.state import TraceState
from tui.screens.thread_trace.time_axis import TimeAxis
from tui.widgets.rows import Rows, TextRows, message_rows

if TYPE_CHECKING:
    from tui.screens.thread_trace.screen import ThreadTraceScreen

GUTTER = 11
STATE_STYLES = {2: ("━", "good"), 3: ("┄", "series:4"), 4: ("═", "series:3"), 1: ("·", "muted")}  # glyph and role
_RULER_LINES = 2
_ZOOM_STEP = 2
_PAN_SHARE = 0.25


class TimeRows(Rows):
    """Lines under a ruler. `draw` makes them for the height that is left."""

    def __init__(self, axis: TimeAxis, draw: Callable[[TimeRows, int], list[Line]]) -> None:
        self.axis = self._wanted = axis
        self.selectable, self._draw = False, draw
        self.keys: dict[int, Hashable] = {}  # by line, for `draw` to set
        self._lines: list[Line] = []

    def resize(self, width: int, height: int) -> None:
        if (width, height) != (self.width, self.height):
            super().resize(width, height)
            self.axis = self._wanted.resized(max(width - GUTTER, 1))
            self._lines = self._draw(self, height - _RULER_LINES)
            self.selectable = bool(self.keys)

    def __len__(self) -> int:
        return len(self._lines)

    def line(self, row: int) -> Line:
        return self._lines[row]

    def key(self, row: int) -> Hashable | None:
        return self.keys.get(row)

    def header(self) -> Sequence[Line]:
        """The numbers, and a ruler whose heavy part shows where the window lies in the whole."""
        window, cells = self.axis.window, self.axis.window.cells
        start, end = self.axis.edges[[0, -1]].tolist()
        least = (end - start) / cells * (len(f"{end:,.0f}") + 4)
        decade = 10 ** math.floor(math.log10(least))
        step = max(next(decade * times for times in (1, 2, 5, 10) if decade * times >= least), 1)
        numbers = ""
        for tick in range(math.ceil(start / step), math.ceil(end / step)):
            at, label = int((tick * step - start) / (end - start) * cells), f"▏{tick * step:,.0f}"
            if len(numbers) <= at <= cells - len(label):
                numbers = numbers.ljust(at) + label
        low, high = (time / window.duration * cells for time in window.period)
        zoomed = not window.shows_everything
        ruler = [("━", "accent") if zoomed and int(low) <= at < high else ("─", "border") for at in range(cells)]
        ruler[self.axis.cursor_cell] = "▼", "warning bold"
        return [[*fit([("cycles", "muted")], GUTTER), (numbers, "muted")], [(" " * GUTTER, ""), *joined(ruler)]]

    def strip(self, label: Line, cells: Line, has_cursor: bool = False) -> Line:
        """A line with one item of `cells` in each cell. Without the cursor, a thin line shows the time in gaps."""
        at = self.axis.cursor_cell
        if has_cursor or cells[at][0] == " ":
            cells[at] = ("┃", "text bold") if has_cursor else ("│", "border")
        return [*fit(label, GUTTER), *joined(cells)]

    def chart(self, name: str, means: Floats, top: int, height: int, role: str) -> list[Line]:
        """Columns of the mean count in each cell."""
        eighths = np.where(means > 1e-6, np.maximum(np.round(means / max(top, 1) * 8 * height), 1), 0).astype(int)
        glyphs = np.array([" ", *LEVELS])[np.clip(eighths - 8 * np.arange(height)[::-1, None], 0, 8)]
        lines, at = [], self.axis.cursor_cell
        for row, text in enumerate(glyphs.view(f"U{len(means)}").ravel().tolist()):
            cursor = ("│", "border") if text[at] == " " else (text[at], role)
            scale = f"{top}┤" if row == 0 else "0┤" if row == height - 1 else "│"
            label = fit([("" if row else name, f"{role} bold")], GUTTER - len(scale))
            lines.append([*label, (scale, "muted"), (text[:at], role), cursor, (text[at + 1 :], role)])
        return lines


class TimePage(TracePage):
    """Shows one shader engine, since each has its own clock."""

    needs_waves = True
    clock = "waves"  # pages with the same name here share their window, so a moment found in one shows in the other
    missing: str  # what a trace lacks if the page is empty
    details_hint = ""

    def engines(self, selected: TraceState) -> list[int]:
        raise NotImplementedError

    def draw(self, selected: TraceState, rows: TimeRows, height: int) -> list[Line]:
        raise NotImplementedError

    def explain(self, selected: TraceState, axis: TimeAxis, width: int) -> list[Line]:
        raise NotImplementedError

    def table(self, selected: TraceState, axis: TimeAxis) -> Table:
        """What is in view, for export."""
        raise NotImplementedError

    def times(self, selected: TraceState) -> list[int]:
        """The first and last cycle are among these."""
        activity = selected.activity
        assert activity
        if lanes := activity.lanes.get(engine := self.engine(selected)):
            return [time for lane in lanes for wave in lane.waves for time in (wave.begin, wave.end)]
        return [time for curve in activity.states[engine].values() for time in (curve.first, curve.last)]

    def engine(self, selected: TraceState) -> int:
        engines = self.engines(selected)
        return selected.engine if selected.engine in engines else engines[0]

    def axis(self, selected: TraceState) -> TimeAxis:
        if axis := selected.axes.get((self.clock, self.engine(selected))):
            return axis
        times = self.times(selected)
        return TimeAxis.whole(min(times), max(times))

    def with_axis(self, selected: TraceState, axis: TimeAxis) -> TraceState:
        return replace(selected, axes={**selected.axes, (self.clock, self.engine(selected)): axis})

    def curve_table(self, curves: Mapping[str, Count], axis: TimeAxis) -> Table:
        """The mean count in each cell."""
        means = {"cycle": axis.edges[:-1], **{name: curve.means(axis.edges) for name, curve in curves.items()}}
        makers: dict[Column[Any], Any] = {Column(key, key): partial(np.round, means[key], 3) for key in means}
        return Table(self.id, self.title, "A column of the chart.", makers)

    def rows(self, selected: TraceState, state: PageState) -> Rows:
        if self.engines(selected):
            return TimeRows(self.axis(selected), partial(self.draw, selected))
        if self.needs_waves and not selected.activity:
            return message_rows(f"Reading {counted(len(selected.program.trace.wave_files), 'wave file')}…")
        return message_rows(f"This trace has no {self.missing}.", f"For this page, {COPY_IT_ALL}.")

    def titles(self, view: TraceView) -> tuple[str, str]:
        if not isinstance(view.rows, TimeRows):
            return self.title, ""
        engine, hz = self.engine(view.selected), view.selected.program.trace.clock_hz
        start, end = view.rows.axis.in_view
        time = f" ({human_time((end - start) / hz * 1e9)})" if hz else ""
        name = "all shader engines" if engine == ALL_ENGINES else f"SE{engine}"
        return f"{self.title} · {name}", f"{end - start:,.0f} cycles{time} in view"

    def details(self, view: TraceView) -> Details | None:
        if not isinstance(rows := view.rows, TimeRows):
            return None
        text = TextRows(lambda width, _: self.explain(view.selected, rows.axis, width))
        return Details(f"Cycle {rows.axis.cursor:,}", text, self.details_hint)

    def exported(self, view: TraceView) -> Table | None:
        return self.table(view.selected, view.rows.axis) if isinstance(view.rows, TimeRows) else None

    def can(self, action: str, view: TraceView) -> bool:
        return isinstance(view.rows, TimeRows) and (action != "engine" or len(self.engines(view.selected)) > 1)

    def move(self, screen: ThreadTraceScreen, change: Callable[[TimeAxis], TimeAxis]) -> None:
        if isinstance(rows := screen.panel.rows, TimeRows):
            axis = self.axis(screen.selected).resized(rows.axis.window.cells)
            screen.select(self.with_axis(screen.selected, change(axis)))

    def point_at(self, screen: ThreadTraceScreen, x: int, wheel: int) -> None:
        def change(axis: TimeAxis) -> TimeAxis:
            pointed = axis.at_cell(min(x - GUTTER, axis.window.cells - 1))
            return pointed.zoomed(_ZOOM_STEP**wheel) if wheel else pointed

        if x >= GUTTER:
            self.move(screen, change)

    def action_pane_right(self, screen: ThreadTraceScreen, step: int = 1) -> None:
        if screen.focused is screen.panel:
            self.move(screen, lambda axis: axis.at_cell(axis.cursor_cell + step))
        else:
            screen.action_next_pane(step)

    def action_pane_left(self, screen: ThreadTraceScreen) -> None:
        self.action_pane_right(screen, -1)

    def action_zoom_in(self, screen: ThreadTraceScreen) -> None:
        self.move(screen, lambda axis: axis.zoomed(_ZOOM_STEP))

    def action_zoom_out(self, screen: ThreadTraceScreen) -> None:
        self.move(screen, lambda axis: axis.zoomed(1 / _ZOOM_STEP))

    def action_whole(self, screen: ThreadTraceScreen) -> None:
        self.move(screen, lambda axis: axis.zoomed(1 / axis.window.duration))

    def action_pan_right(self, screen: ThreadTraceScreen) -> None:
        self.move(screen, lambda axis: axis.panned(_PAN_SHARE))

    def action_pan_left(self, screen: ThreadTraceScreen) -> None:
        self.move(screen, lambda axis: axis.panned(-_PAN_SHARE))

    def action_engine(self, screen: ThreadTraceScreen) -> None:
        engines = self.engines(selected := screen.selected)
        screen.select(replace(selected, engine=engines[(engines.index(self.engine(selected)) + 1) % len(engines)]))


def unit_name(selected: TraceState, cu: int) -> str:
    return f"SA{cu >> 7} WGP{cu & 0x7F}" if selected.program.generation > 9 else f"CU {cu}"
