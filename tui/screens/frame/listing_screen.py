"""A screen whose panel can list instructions, with their source in a pane beside or below it."""

from __future__ import annotations

import posixpath
from collections.abc import Iterable, Sequence
from typing import Any

from textual.widget import Widget

from tui.core.link import Link
from tui.core.source import Location
from tui.screens.frame.page import Selected
from tui.screens.frame.page_screen import View
from tui.screens.frame.recording_screen import A, RecordingScreen
from tui.widgets.assembly import AssemblyRows
from tui.widgets.painted import Box
from tui.widgets.rows import Rows
from tui.widgets.source import SourceRows
from tui.widgets.trace_list import TraceList

TALL_FROM = 34


class ListingScreen(RecordingScreen[A, Selected]):
    DEFAULT_CSS = "ListingScreen #code.beside { layout: horizontal; }"

    def __init__(self) -> None:
        super().__init__()
        self.panel: TraceList = TraceList(id="panel")
        self.source = TraceList(id="source")
        self._code_box = Box(self.panel, self.source, id="code")
        self.page_box = Box(self._code_box, self.details, id="page")

    # For subclasses and pages

    def show_source(
        self, listing: AssemblyRows, source: SourceRows, row: int, line: Location | None, linked: Iterable[int]
    ) -> None:
        """Fills the source pane, and marks in both panes what is related to the instruction and to the line."""
        code = listing.assembly
        listing.linked, listing.of_line = set(linked), set(code.rows_of_line.get(line, ()) if line else ())
        source.callers = {place for place in code.locations[row] if place != line}
        self.source.show(source, line or self.source.key)
        if isinstance(shown := self.source.key, tuple):
            self.source.set_title(f"Source · {posixpath.basename(shown[0])}", source.problem(shown[0]))

    def place_listing(self, height: int, source_width: int, details_height: int) -> None:
        """With a width of 0 the source goes below, where a low screen shows it only while it has the focus."""
        panes, tall, beside = self.own_panes(), height >= TALL_FROM, bool(source_width)
        in_source = self.focused is self.source
        self._code_box.set_class(beside, "beside")
        self.source.display = self.source in panes and (beside or tall or in_source)
        self.source.styles.width = source_width or "1fr"
        self.source.styles.height = "1fr" if beside or in_source else height // 4
        self.place_details("below", details_height * (self.details in panes and (tall or beside or not in_source)))

    # The frame's hooks

    def own_panes(self) -> Sequence[Widget]:
        rows = self.view.shown.rows if self.view else None
        has_source = isinstance(rows, AssemblyRows) and bool(rows.assembly.rows_of_line)
        return [self.panel, *[self.source] * has_source, *super().own_panes()[1:]]

    def go_to(self, link: Link) -> None:
        self.focus_pane(self.panel)
        super().go_to(link)

    def saved_state(self) -> object:
        return super().saved_state(), self.panel.scroll_place, self.source.scroll_place

    def restore(self, state: Any) -> None:
        saved, self.panel.wanted_place, self.source.wanted_place = state
        super().restore(saved)

    def show_view(self, view: View[Selected]) -> None:
        super().show_view(view)
        if self.focused is self.source and self.source not in self.own_panes():
            self.focus_pane(self.panel)

    def show_message(self, title: str, rows: Rows) -> None:
        if self.focused is self.source:
            self.focus_pane(self.panel)
        super().show_message(title, rows)

    def back_out(self) -> None:
        if self.focused is self.source:
            self.focus_pane(self.panel)
        else:
            super().back_out()
