"""The screen of compiled kernels: its pages, the source pane, reading instructions, and following rebuilds."""

from __future__ import annotations

import time
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import Any, ClassVar

from tui.analysis.code.inspector import Inspector
from tui.analysis.code.kernels import KernelBuild
from tui.analysis.code.rebuilds import Rebuilds
from tui.analysis.code.recording import CodeAnalysis
from tui.core.drawing.lines import Line
from tui.core.kernels.key import find_kernel
from tui.core.kernels.labels import short_names
from tui.core.link import Link
from tui.core.tables.arrangement import arranged_rows
from tui.core.wording import list_names
from tui.screens.code.pages.changes import ChangesPage
from tui.screens.code.pages.findings import FindingsPage
from tui.screens.code.pages.instructions import InstructionsPage, ListingRows
from tui.screens.code.pages.kernels import CHANGE_ROLES, KernelsPage
from tui.screens.code.pages.loops import LoopsPage
from tui.screens.code.pages.occupancy import OccupancyPage
from tui.screens.code.state import CodeState, Comparison
from tui.screens.frame.dialogs import Choice
from tui.screens.frame.jobs import LatestJob
from tui.screens.frame.listing_screen import TALL_FROM, ListingScreen
from tui.screens.frame.page import Page, ScreenState
from tui.screens.frame.page_screen import View
from tui.screens.frame.recording_screen import Opening
from tui.screens.series.diff_pages import DiffPage, LineDiffPage
from tui.widgets.virtual_list import VirtualList

KERNELS, FINDINGS, INSTRUCTIONS, LOOPS = KernelsPage(), FindingsPage(), InstructionsPage(), LoopsPage()
OCCUPANCY, CHANGES = OccupancyPage(), ChangesPage()
DIFFS = [page(lambda s: (s.build, s.comparison), CodeState.diff) for page in (DiffPage, LineDiffPage)]
POLL_S = 0.4
_BATCH_S = 0.4  # of reading kernels, between two updates of the screen
_SOURCE_BESIDE_FROM = 140


class CodeScreen(ListingScreen[CodeAnalysis, CodeState]):
    """In a Link to this screen, `item` is a kernel's rank, which tells its targets and variants apart."""

    NAME = "code"
    KEY_GROUPS: ClassVar[Mapping[str, str]] = {"Pages": "pages", "Compiled kernels": "code", "Occupancy": "occupancy"}

    def __init__(self) -> None:
        super().__init__()
        self._reader, self._watcher = LatestJob(self, self.tell_failure), LatestJob(self, self.tell_failure)
        self._rebuilds: dict[object, Rebuilds] = {}  # by recording
        self._next_poll = 0.0
        self._rebuilt_at = ""

    # The frame's hooks

    @property
    def busy(self) -> bool:
        return super().busy or self._reader.busy

    @property
    def changing_page(self) -> bool:
        """Keys wait for another kernel's instructions, as for another page."""
        view, state = self.view, self.state
        moving = view and state and view.page is INSTRUCTIONS and view.shown.selected.build is not state.selected.build
        return super().changing_page or bool(moving and self.view_job.busy)

    def first_state(self, opening: Opening[CodeAnalysis, CodeState]) -> ScreenState[CodeState]:
        analysis, baseline = opening.analysis, opening.baseline
        state = opening.kept or ScreenState(CodeState(analysis, analysis.builds[0]))
        if self.shell.follows_builds:
            self._rebuilds.setdefault(analysis.recording, Rebuilds(analysis, self.shell.options))
        elif state.selected.analysis is not analysis:
            state = replace(state, selected=state.selected.carried_to(analysis))
        if baseline is None:
            return state
        comparison = Comparison(
            opening.baseline_title, baseline.builds, state.selected.analysis.builds, True, baseline.inspector
        )
        selected = replace(state.selected, comparison=comparison)
        if opening.kept and not opening.starts_comparison:
            return replace(state, selected=selected)
        return replace(state, selected=selected.at(comparison.changes[0].new or selected.build), page=CHANGES.id)

    def pages(self, selected: CodeState) -> Sequence[Page[CodeState]]:
        has_diff = bool((comparison := selected.comparison) and comparison.inspector)
        return [KERNELS, FINDINGS, INSTRUCTIONS, LOOPS, OCCUPANCY, *[CHANGES] * bool(comparison), *DIFFS * has_diff]

    def settle(self, selected: CodeState) -> CodeState:
        """A state from before a rebuild, as Backspace can bring, moves to the newest build."""
        rebuilds = self._rebuilds.get(selected.analysis.recording)
        if rebuilds and rebuilds.analysis is not selected.analysis:
            selected = selected.carried_to(rebuilds.analysis, rebuilds.earlier)
        _ = selected.change  # compares the builds here, off the screen's thread
        return selected

    def linked(self, state: ScreenState[CodeState], link: Link) -> ScreenState[CodeState]:
        selected = state.selected
        analysis, build = selected.analysis, selected.build
        if isinstance(link.item, int) and 0 <= link.item < len(analysis.builds):
            build = analysis.builds[link.item]
        elif link.kernel and (found := find_kernel(analysis.kernels, link.kernel)) is not None:
            build = next(one for one in (build, *analysis.builds) if one.key == analysis.kernels[found])
        state = replace(state, selected=selected.at(build, link.instruction))
        if link.instruction is not None:
            return state.with_page(INSTRUCTIONS.id)
        if (page := link.page or (KERNELS.id if link.kernel else None)) == KERNELS.id:
            return super().linked(state, Link(page=page, item=build.rank))
        return state.with_page(page) if page else state

    def selected_kernel(self) -> Link | None:
        return Link(kernel=self.state.selected.build.name, item=self.state.selected.build.rank) if self.state else None

    def header_facts(self, view: View[CodeState]) -> tuple[str, Line]:
        analysis, right = view.shown.selected.analysis, super().header_facts(view)[1]
        if rebuilds := self._rebuilds.get(analysis.recording):
            right.append((" waiting for a build ", "warning bold") if rebuilds.problem else (" watching ", "accent"))
        return f"{analysis.model.format} · {list_names(analysis.model.archs)}", right

    def baseline_line(self, view: View[CodeState]) -> tuple[Line, Line] | None:
        selected = view.shown.selected
        if (comparison := selected.comparison) is None:
            return None
        title = f"Against {comparison.title}" if comparison.chosen else f"Rebuilt at {self._rebuilt_at}"
        verdicts = Counter(change.verdict for change in comparison.changes if change.verdict != "same")
        tally: Line = [(f" {count:,} {name} ", CHANGE_ROLES.get(name, "")) for name, count in verdicts.items()]
        own = selected.change.summary if selected.change and view.page is not CHANGES else ""
        return [(f" {title}", "bold"), (f" · {own}" * bool(own), "")], tally or [(" same resources ", "muted")]

    def place_panes(self, width: int, height: int) -> None:
        size = height // 4 if height >= TALL_FROM else 10 if self.view and self.view.page is FINDINGS else 7
        if not isinstance(self.panel.rows, ListingRows):  # a short table leaves its room to the details
            size = max(size, min(height - 7 - len(self.panel.rows), height // 2))
        size = max(size, height // 2) if self.focused is self.details else size
        self.place_listing(height, width * 2 // 5 * (width >= _SOURCE_BESIDE_FROM), size)

    def show_view(self, view: View[CodeState]) -> None:
        rows, row = view.shown.rows, view.shown.item
        if isinstance(rows, ListingRows) and isinstance(row, int):
            view = replace(view, state=replace(view.state, selected=replace(view.state.selected, row=row)))
            self._show_source(rows, row)
        super().show_view(view)
        self._read_more(view.shown.selected)

    def choices(self) -> list[Choice]:
        builds = self.state.selected.analysis.builds if self.state and self.view else []
        names = short_names([build.name for build in builds], 80)
        page = self.view.page.id if self.view and self.view.page in (INSTRUCTIONS, LOOPS, OCCUPANCY) else KERNELS.id
        return super().choices() + [
            Choice(
                f"{name} {b.variant}".strip(),
                partial(self.follow, Link(page=page, item=b.rank)),
                "kernel",
                b.code.target,
            )
            for name, b in zip(names, builds, strict=True)
        ]

    def back_out(self) -> None:
        if (
            self.focused is self.panel
            and isinstance(self.panel.rows, ListingRows)
            and self.state
            and self.state.selected.query
        ):
            self.select(replace(self.state.selected, query=""))
        else:
            super().back_out()

    def can(self, action: str) -> bool:
        if action in ("next_kernel", "previous_kernel"):
            on_one = self.view and self.view.page in (INSTRUCTIONS, LOOPS, OCCUPANCY, *DIFFS)
            return bool(on_one and self.state and len(self.state.selected.analysis.builds) > 1)
        return super().can(action)

    # Events

    def on_mount(self) -> None:
        if self.shell.follows_builds:
            self.set_interval(POLL_S, self._poll)

    def on_unmount(self) -> None:
        self._reader.cancel()
        self._watcher.cancel()

    def on_virtual_list_moved(self, event: VirtualList.Moved) -> None:
        rows, line = self.panel.rows, self.source.key
        if event.source is self.source and self.state and isinstance(rows, ListingRows) and isinstance(line, tuple):
            self.select(
                replace(self.state.selected, row=rows.code.rows_of_line.get(line, [self.state.selected.row])[0])
            )

    def on_virtual_list_activated(self, event: VirtualList.Activated) -> None:
        rows, on_panel = self.panel.rows, event.source is self.panel
        if event.source is self.source:
            self.focus_pane(self.panel)
        elif on_panel and isinstance(rows, ListingRows) and isinstance(event.key, int):
            if INSTRUCTIONS.activate(self, rows, event.key):
                event.prevent_default()
        elif on_panel:
            self.action_act("type_setting")

    # Actions

    def action_next_kernel(self, step: int = 1) -> None:
        """In the order of the list, as it is sorted and filtered."""
        assert self.state
        selected, listed = self.state.selected, self.state.with_page(KERNELS.id).page_state
        ranks = arranged_rows(KERNELS.table(selected, listed), listed.arrangement).tolist()
        if ranks:
            at = ranks.index(selected.build.rank) + step if selected.build.rank in ranks else 0
            self.select(selected.at(selected.analysis.builds[ranks[at % len(ranks)]]))

    def action_previous_kernel(self) -> None:
        self.action_next_kernel(-1)

    def _show_source(self, rows: ListingRows, row: int) -> None:
        code, kept = rows.code, self.source.key
        leads = self.focused is self.source and self.source.rows is rows.source and isinstance(kept, tuple)
        line: Any = kept if leads else code.main_location(row)
        self.show_source(rows, rows.source, row, line, rows.related(row))

    def _read_more(self, selected: CodeState) -> None:
        """The kernel under the cursor comes first, then those that are read unasked."""
        inspector = selected.inspector
        wanted = [build for build in (selected.build, *inspector.unasked) if build not in inspector.inspected]
        if wanted and not self._reader.busy:
            self._reader.run(partial(_inspect_some, inspector, wanted), self._refresh)

    def _refresh(self, _result: object = None) -> None:
        if self.state:
            self.change(self.state)

    def _poll(self) -> None:
        rebuilds = self._rebuilds.get(self.recording)
        if rebuilds and not self._watcher.busy and (started := time.monotonic()) >= self._next_poll:
            self._watcher.run(rebuilds.poll, partial(self._polled, rebuilds, rebuilds.problem, started))

    def _polled(self, rebuilds: Rebuilds, old_problem: str, started: float, rebuilt: bool) -> None:
        self._next_poll = (
            5 * time.monotonic() - 4 * started if not rebuilt else 0
        )  # a large folder is searched less often
        if rebuilt:
            self._rebuilt_at = time.strftime("%H:%M:%S")
            self.shell.workspace.forget(rebuilds.analysis.recording)
        if (rebuilt or rebuilds.problem != old_problem) and rebuilds.analysis.recording == self.recording:
            waiting = [f"Showing the last whole build. {rebuilds.problem}"] * bool(rebuilds.problem)
            self.show_warnings([*waiting, *rebuilds.analysis.model.warnings])
            self._refresh()


def _inspect_some(inspector: Inspector, builds: Sequence[KernelBuild]) -> None:
    until = time.monotonic() + _BATCH_S
    for build in builds:
        inspector.inspect(build)
        if time.monotonic() > until:
            break
