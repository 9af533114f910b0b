"""The thread trace screen: its pages, the source pane, reading the waves, and choosing what is counted."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import ClassVar

import numpy as np

from tui.analysis.thread_trace.activity import Activity, read_activity
from tui.analysis.thread_trace.recording import ThreadTraceAnalysis
from tui.analysis.thread_trace.report import ThreadTraceReport
from tui.core.document import Report
from tui.core.drawing.lines import Line
from tui.core.errors import InputError
from tui.core.kernels.key import find_kernel
from tui.core.kernels.labels import short_names
from tui.core.link import Link
from tui.core.units import percent
from tui.core.wording import counted
from tui.data.thread_trace.model import WaveFile
from tui.screens.frame.dialogs import Choice, Prompt
from tui.screens.frame.jobs import LatestJob
from tui.screens.frame.listing_screen import TALL_FROM, ListingScreen
from tui.screens.frame.page import ScreenState
from tui.screens.frame.page_screen import View
from tui.screens.frame.recording_screen import Opening
from tui.screens.series.diff_pages import DiffPage, LineDiffPage
from tui.screens.thread_trace.page import TracePage
from tui.screens.thread_trace.pages.compute_unit import ComputeUnitPage
from tui.screens.thread_trace.pages.hotspots import HotspotsPage
from tui.screens.thread_trace.pages.instructions import InstructionCostRows, InstructionsPage
from tui.screens.thread_trace.pages.occupancy import OccupancyPage
from tui.screens.thread_trace.pages.summary import SummaryPage
from tui.screens.thread_trace.pages.wave_states import WaveStatesPage
from tui.screens.thread_trace.state import TraceState
from tui.screens.thread_trace.time_page import TimePage
from tui.widgets.rows import Rows
from tui.widgets.trace_list import TraceList
from tui.widgets.virtual_list import VirtualList

INSTRUCTIONS, SUMMARY, COMPUTE_UNIT = InstructionsPage(), SummaryPage(), ComputeUnitPage()


class _DiffPage(DiffPage[TraceState], TracePage):
    pass


class _LineDiffPage(LineDiffPage[TraceState], TracePage):
    pass


_DIFF_PAGES = [page(lambda s: (s.analysis, s.baseline), TraceState.diff) for page in (_DiffPage, _LineDiffPage)]
_COST_PAGES = (INSTRUCTIONS, SUMMARY, HotspotsPage())
_TIME_PAGES = (WaveStatesPage(), COMPUTE_UNIT, OccupancyPage())
_MAX_CHOICES = 200  # of each kind, in the finder
_BORDERS = 4
_SOURCE_FIGURES = 20


class ThreadTraceScreen(ListingScreen[ThreadTraceAnalysis, TraceState]):
    NAME = "thread_trace"
    KEY_GROUPS: ClassVar[Mapping[str, str]] = {"Thread trace": "thread_trace"}

    def __init__(self) -> None:
        super().__init__()
        self._wave_reader = LatestJob(self, self.tell_failure)
        self._reading: ThreadTraceAnalysis | None = None
        self._after_waves: tuple[object, Callable[[], None]] | None = None  # with the cursor's place when asked

    # For pages

    @property
    def selected(self) -> TraceState:
        assert self.state
        return self.state.selected

    @property
    def page(self) -> TracePage | None:
        return self.view.page if self.view and isinstance(self.view.page, TracePage) else None

    def read_waves(self, then: Callable[[], None] | None = None) -> None:
        """In the background, once. `then` runs afterwards, unless the user has moved on."""
        analysis = self.selected.analysis
        if self.selected.activity:
            return then() if then else None
        self._after_waves = (self._cursor(), then) if then else self._after_waves
        if self._reading is not analysis:
            self._reading = analysis
            work = partial(read_activity, analysis.program, lambda _: self._wave_reader.stop_if_stale())
            self._wave_reader.run(work, partial(self._waves_read, analysis))
            self.show_header(*self.header_facts(self.view) if self.view else ())
        return None

    def ask_query(self, title: str, hint: str, find: Callable[[str], None]) -> None:
        def accept(query: str) -> None:
            if query:
                find(query)
            self.select(replace(self.selected, query=query))

        self.app.push_screen(Prompt(title, self.selected.query, hint, accept))

    # The frame's hooks

    @property
    def busy(self) -> bool:
        return super().busy or self._wave_reader.busy

    def first_state(self, opening: Opening[ThreadTraceAnalysis, TraceState]) -> ScreenState[TraceState]:
        analysis, state = opening.analysis, opening.kept
        if state is None or state.selected.analysis is not analysis:
            trace = analysis.model
            engine = trace.wave_files[0].engine if trace.wave_files else 0
            # Nothing is folded for PC samples: an instruction without any may well have run.
            selected = TraceState(analysis, analysis.scope, folded=not trace.sampled, engine=engine)
            state = ScreenState(selected, opening.previous.page if opening.previous else "")
        selected = replace(state.selected, baseline=opening.baseline.scope if opening.baseline else None, line=None)
        return replace(state, selected=selected, page=SUMMARY.id if opening.baseline else state.page)

    def pages(self, selected: TraceState) -> Sequence[TracePage]:
        return [*_COST_PAGES, *_DIFF_PAGES * bool(selected.baseline), *_TIME_PAGES * (not selected.scope.sampled)]

    def settle(self, selected: TraceState) -> TraceState:
        return selected.settled()

    def linked(self, state: ScreenState[TraceState], link: Link) -> ScreenState[TraceState]:
        """A kernel leads to its costliest instruction."""
        selected, row = state.selected, link.instruction
        if row is None and link.kernel and (kernel := find_kernel(selected.analysis.kernels, link.kernel)) is not None:
            rows = np.flatnonzero(selected.program.kernels == kernel).tolist()
            row = selected.scope.costliest(rows) if rows else None
        return super().linked(state if row is None else INSTRUCTIONS.at_instruction(state, row), link)

    def selected_kernel(self) -> Link | None:
        if not (self.view and self.state):
            return None
        selected, row = self.state.selected, self.view.shown.item
        kernel = int(selected.program.kernels[row]) if self.page is INSTRUCTIONS and isinstance(row, int) else None
        ran = kernel is not None and selected.analysis.scope.cost[selected.program.kernels == kernel].any()
        return Link(
            kernel=selected.program.kernel_names[kernel] if kernel is not None and ran else selected.scope.main_kernel
        )

    def header_facts(self, view: View[TraceState]) -> tuple[str, Line]:
        scope, trace = view.shown.selected.scope, view.shown.selected.program.trace
        if trace.sampled:
            counting = counted(scope.total, "PC sample")
        elif scope.wave:
            counting = f"only {scope.wave.file.label}"
        else:
            counting = f"a sample of {counted(trace.wave_count, 'wave') if trace.wave_count else 'waves'}"
        right: Line = [(" reading waves…", "muted")] * bool(self._reading and trace.wave_files)
        right += [*super().header_facts(view)[1], (f" {counting} ", "warning bold" if scope.wave else "accent")]
        return short_names([scope.main_kernel], 48)[0], right

    def place_panes(self, width: int, height: int) -> None:
        """The source goes beside the instructions only if neither is clipped by it."""
        rows = self.panel.rows
        room = width - rows.natural_width - _BORDERS if isinstance(rows, InstructionCostRows) else 0
        beside = isinstance(rows, InstructionCostRows) and room >= rows.source.text_width + _SOURCE_FIGURES + _BORDERS
        size = height // 2 if self.focused is self.details else 6 if height < TALL_FROM else 7 if height < 55 else 10
        self.place_listing(height, room * beside, size)

    def show_view(self, view: View[TraceState]) -> None:
        before, shown = self.view, view.shown
        if isinstance(rows := shown.rows, InstructionCostRows):
            selected, row = shown.selected, INSTRUCTIONS.instruction(shown) or 0
            line = selected.line or selected.program.main_location(row)
            self.show_source(rows, rows.source, row, line, selected.links.of(row))
        super().show_view(view)
        assert self.page
        self.panel.wheel_zooms = isinstance(self.page, TimePage)
        # The first view needs only the listing, so wave files wait until the user moves.
        moved = before and before.page is view.page and before.shown.item != shown.item
        if moved or self.page.needs_waves:
            self.read_waves()

    def show_message(self, title: str, rows: Rows) -> None:
        self._wave_reader.cancel()
        self._reading = self._after_waves = None
        super().show_message(title, rows)

    def choices(self) -> list[Choice]:
        if self.view is None:
            return []
        scope, program = self.selected.scope, self.selected.program

        def choice(label: str, row: int, kind: str, cost: int) -> Choice:
            return Choice(label, partial(self.follow, Link(instruction=row)), kind, percent(scope.pct(cost)))

        groups = [
            choice(group.label, scope.costliest(group.rows), kind, group.cost)
            for kind, grouping in (("kernel", "kernel"), ("line", "source line"))
            for group in scope.groups(grouping)[:_MAX_CHOICES]
        ]
        rows = [choice(program.describe(row), row, "ISA", int(scope.cost[row])) for row in scope.ranking[:_MAX_CHOICES]]
        return [*super().choices(), *groups, *rows, *self._wave_choices()]

    def pane_report(self) -> Report | None:
        if not (self.view and self.page) or self.focused in (self.tree_pane, self.details):
            return None
        if self.page is SUMMARY:
            return ThreadTraceReport(self.selected.scope, baseline=self.selected.baseline)
        table = self.page.exported(self.view.shown)
        return super().pane_report() if table is None else self.table_report(table)

    def back_out(self) -> None:
        if self.focused in (self.source, self.details) or self.arrangement_of(self.panel).filter:
            super().back_out()
        elif self.view and self.selected.query:
            self.select(replace(self.selected, query=""))
        elif self.notice.display:
            self.notice.display = False
        elif self.can("go_back"):
            self.action_go_back()

    def can(self, action: str) -> bool:
        needs = "waves" if action in ("next_wave", "previous_wave", "choose_wave") else action
        if needs not in ("waves", "all_waves", "mean", "idle", "timeline"):
            return super().can(action)
        if self.page is None or action == "all_waves":
            return bool(self.page and self.selected.wave)
        trace = self.selected.program.trace
        recorded = not trace.sampled if needs in ("mean", "idle") else bool(trace.wave_files)
        return recorded and needs in self.page.screen_keys

    # Events

    def on_unmount(self) -> None:
        self._wave_reader.cancel()

    def on_descendant_focus(self) -> None:
        if self.view and self.focused in (self.panel, self.source):
            line = self.source.key if self.focused is self.source and isinstance(self.source.key, tuple) else None
            if bool(line) != bool(self.selected.line):
                self.select(replace(self.selected, line=line))

    def on_virtual_list_moved(self, event: VirtualList.Moved) -> None:
        if event.source is self.source and self.page is INSTRUCTIONS and isinstance(self.source.key, tuple):
            INSTRUCTIONS.show_line(self, self.source.key)

    def on_virtual_list_activated(self, event: VirtualList.Activated) -> None:
        if event.source in (self.source, self.details):
            self.focus_pane(self.panel)
            event.prevent_default()
        elif event.source is self.panel and self.page and self.page.activate(self):
            event.prevent_default()

    def on_trace_list_pointed(self, event: TraceList.Pointed) -> None:
        if isinstance(self.page, TimePage):
            self.page.point_at(self, event.x, event.wheel)

    # Actions

    def action_choose_wave(self) -> None:
        self.choose("Count one wave", [Choice("All waves", self.action_all_waves, "wave"), *self._wave_choices()])

    def action_next_wave(self, step: int = 1) -> None:
        analysis, current = self.selected.analysis, self.selected.wave
        files = [None, *(f for f in analysis.model.wave_files if f == current or f not in analysis.damaged_waves)]
        self._count(files[(files.index(current) + step) % len(files)])

    def action_previous_wave(self) -> None:
        self.action_next_wave(-1)

    def action_all_waves(self) -> None:
        self._count(None)

    def action_mean(self) -> None:
        self.select(replace(self.selected, mean=not self.selected.mean))

    def action_idle(self) -> None:
        scope = self.selected.scope
        self.select(replace(self.selected, scope=replace(scope, with_idle=not scope.with_idle)))

    def action_timeline(self) -> None:
        def show(row: int) -> None:
            selected = COMPUTE_UNIT.at_slowest(self.selected, row, self.page_box.size.width - _BORDERS)
            self.follow(Link(page=COMPUTE_UNIT.id))
            self.select(selected)

        if self.page and (shown := self._at_cursor()) and (row := self.page.instruction(shown)) is not None:
            self.read_waves(partial(show, row))

    def _count(self, wave: WaveFile | None) -> None:
        selected = self.selected.counting(wave)
        self.select(COMPUTE_UNIT.at_counted_wave(selected) if self.page is COMPUTE_UNIT else selected)

    def _wave_choices(self) -> list[Choice]:
        files = self.selected.program.trace.wave_files
        return [Choice(f.label, partial(self._count, f), "wave", f"{f.end - f.begin:,} cycles") for f in files]

    def _cursor(self) -> object:
        return self.state and (self.state.page, self.state.page_state.item)

    def _waves_read(self, analysis: ThreadTraceAnalysis, activity: Activity) -> None:
        analysis.activity, waiting, self._reading, self._after_waves = activity, self._after_waves, None, None
        if activity.warnings:
            self.show_warnings(analysis.facts.warnings)
        self.select(replace(self.selected, activity=activity))
        if waiting and waiting[0] == self._cursor() and self.is_current:
            try:
                waiting[1]()
            except InputError as error:
                self.tell_failure(error)
