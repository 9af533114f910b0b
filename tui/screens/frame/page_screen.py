"""A screen that is a frozen state and a list of pages: tabs, a panel and details."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any, ClassVar, Generic

from textual.timer import Timer
from textual.widget import Widget

from tui.core.document import Report
from tui.core.drawing.lines import Line
from tui.core.errors import InputError
from tui.core.link import Link
from tui.core.tables.arrangement import Arrangement, filter_names, matching_rows
from tui.core.tables.table import Table
from tui.parallel.filling import Filling
from tui.report.table_report import TableReport
from tui.screens.frame.dialogs import Choice, Prompt
from tui.screens.frame.jobs import LatestJob
from tui.screens.frame.page import Details, Page, PageState, PageView, ScreenState, Selected
from tui.screens.frame.screen import Frame
from tui.widgets.bars import StatusBar, TabBar
from tui.widgets.painted import Box
from tui.widgets.rows import Rows, message_rows
from tui.widgets.table import TableRows
from tui.widgets.virtual_list import VirtualList

MAX_EXPORTED_ROWS = 200_000
SLOW_AFTER_S = 0.2
_HOLD_FRAME_S = 0.02
_MAX_KEPT_ROWS = 8
_DETAILS_BESIDE_FROM = 120
_TALL_FROM = 34


@dataclass(frozen=True)
class View(Generic[Selected]):
    """What was worked out for a state."""

    state: ScreenState[Selected]  # with its page and cursor on ones that exist
    pages: Sequence[Page[Selected]]
    page: Page[Selected]
    shown: PageView[Selected]
    details: Details | None
    stage: Hashable = None  # of the page's filling, when its rows were made


class PageScreen(Frame, Generic[Selected]):
    """Keys change `state`. Its view is worked out off the screen's thread, and only the newest one is shown."""

    KEY_GROUPS: ClassVar[Mapping[str, str]] = {"Pages": "pages"}
    DEFAULT_CSS = """
    PageScreen #baseline { display: none; }
    PageScreen #page, PageScreen #panel { width: 1fr; height: 1fr; }
    PageScreen.zoomed #tabs { display: none; }
    """

    def __init__(self) -> None:
        super().__init__()
        self.baseline_bar, self.tab_bar = StatusBar(id="baseline"), TabBar()
        self.panel, self.details = VirtualList(id="panel"), VirtualList(id="details")
        self.page_box: Widget = Box(self.panel, self.details, id="page")
        self.state: ScreenState[Selected] | None = None
        self.view: View[Selected] | None = None
        self.view_job = LatestJob(self, self._view_failed, _HOLD_FRAME_S)
        self._kept_rows: dict[Hashable, Rows] = {}
        self._page_tops: dict[str, int] = {}  # how far each page was scrolled when it was last shown
        self._slow_timer: Timer | None = None
        self._filling: Filling[Any] | None = None

    # Hooks

    def pages(self, selected: Selected) -> Sequence[Page[Selected]]:
        """The tabs. Runs off the screen's thread."""
        raise NotImplementedError

    def settle(self, selected: Selected) -> Selected:
        """Does slow work for the screen's own panes, and puts their cursors on rows that exist. Off the thread."""
        return selected

    def details_of(self, page: Page[Selected], shown: PageView[Selected]) -> Details | None:
        """Runs off the screen's thread."""
        return page.details(shown)

    def linked(self, state: ScreenState[Selected], link: Link) -> ScreenState[Selected]:
        """The state that shows what the link names. Subclasses add its kernel, metric, period and so on."""
        if link.page is None:
            return state
        if link.item is None:
            return state.with_page(link.page)
        unfiltered = replace(state.with_page(link.page).page_state.arrangement, filter="")
        return state.with_page(link.page, item=link.item, arrangement=unfiltered)

    def header_facts(self, view: View[Selected]) -> tuple[str, Line]:
        """What follows the path, and what stands at the right edge."""
        return "", []

    def baseline_line(self, view: View[Selected]) -> tuple[Line, Line] | None:
        """The two ends of the bar that names the baseline."""
        return None

    def table_report(self, table: Table) -> Report:
        return TableReport(Path(), self.NAME, table)

    def arrangement_of(self, pane: VirtualList) -> Arrangement:
        """Override this and `set_arrangement` for tables of the screen's own."""
        return self.state.page_state.arrangement if self.state else Arrangement()

    def set_arrangement(self, pane: VirtualList, arrangement: Arrangement) -> None:
        self.change_page(arrangement=arrangement)

    def body(self) -> Iterable[Widget]:
        return self.baseline_bar, self.tab_bar, self.page_box

    def own_panes(self) -> Sequence[Widget]:
        return [self.panel, self.details] if self.view and self.view.details else [self.panel]

    def place_panes(self, width: int, height: int) -> None:
        wanted = self.view.page.details_at if self.view and self.view.details else None
        focused = self.focused is self.details
        if wanted == "side" and width >= _DETAILS_BESIDE_FROM:
            self.place_details("side", min(width // 3, 72))
        else:
            rows = height // 2 if focused else height // 4 if height >= _TALL_FROM else 5
            self.place_details("below", rows if wanted else 0)

    def show_view(self, view: View[Selected]) -> None:
        """Extend this to fill the screen's own panes."""
        previous, self.view, self.state = self.view, view, view.state
        shown, details = view.shown, view.details
        self._fill(view.page.filling(view.state.selected))
        self.tab_bar.show_tabs({page.id: page.title for page in view.pages}, view.page.id)
        if previous is None:
            self._page_tops.clear()
        else:
            self._page_tops[previous.page.id] = self.panel.top
        same_page = previous is not None and previous.page.id == view.page.id
        for pane in () if same_page else (self.panel, self.details):
            pane.refresh()  # it may change size, so lines that are drawn now to compare them would be wasted
        self.panel.top = self._page_tops.get(view.page.id, 0)
        self.panel.show(shown.rows, shown.item)
        title, subtitle = view.page.titles(shown)
        self.panel.set_title(title, " · ".join(filter(None, (filter_note(shown.rows), subtitle))))
        self.details.show(details.rows if details else Rows(), from_top=True)
        self.details.set_title(*(details.title, details.hint) if details else ("", ""))
        if self.focused is self.details and not details:
            self.focus_pane(self.panel)
        self.baseline_bar.display = (baseline := self.baseline_line(view)) is not None
        self.baseline_bar.show(*baseline or ([], []))
        self.show_header(*self.header_facts(view))
        self.arrange_panes()
        if same_page:
            self.call_after_refresh(self.update_hints)  # they seldom change within a page
        else:
            self.update_hints()

    def show_message(self, title: str, rows: Rows) -> None:
        """Empties the panes and says why. Extend this to empty the screen's own."""
        self.view_job.cancel()
        self._fill(None)
        self.view, self.baseline_bar.display = None, False
        self.tab_bar.show_tabs({}, "")
        self.panel.show(rows, from_top=True)
        self.panel.set_title(title)
        if self.focused is self.details:
            self.focus_pane(self.panel)
        self.show_header()
        self.arrange_panes()

    # For subclasses and pages

    @property
    def busy(self) -> bool:
        return super().busy or self.view_job.busy or self._is_filling

    @property
    def changing_page(self) -> bool:
        return bool(self.view_job.busy and self.view and self.state and self.view.page.id != self.state.page)

    def change(self, state: ScreenState[Selected]) -> None:
        self.state = state
        self.view_job.run(partial(self._work_out, state), self.show_view)
        self._slow_timer = self._slow_timer or self.set_interval(SLOW_AFTER_S, self._show_working)

    def select(self, selected: Selected) -> None:
        if self.state:
            self.change(replace(self.state, selected=selected))

    def change_page(self, page: str | None = None, **changes: Any) -> None:
        if self.state:
            self.change(self.state.with_page(page, **changes))

    def show_page(self, page: str) -> None:
        self.change_page(page)
        self.focus_pane(self.panel)

    def place_details(self, side: str, size: int) -> None:
        """Puts the details at the "side" of the panel or "below" it. A size of 0 hides them."""
        beside = side == "side"
        if (self.page_box.styles.layout is None) or (self.page_box.styles.layout.name == "horizontal") != beside:
            self.page_box.styles.layout = "horizontal" if beside else "vertical"
        self.details.display = bool(size)
        self.details.styles.width, self.details.styles.height = (size, "1fr") if beside else ("1fr", size)

    def focused_table(self) -> tuple[VirtualList, TableRows] | None:
        pane = self.focused
        if pane is self.panel and not (self.view and self.state and self.view.page.id == self.state.page):
            return None  # the panel still shows the page before
        return (pane, pane.rows) if isinstance(pane, VirtualList) and isinstance(pane.rows, TableRows) else None

    # The frame's hooks

    def path(self) -> Sequence[str]:
        return [*super().path(), *([self.view.page.title] if self.view else [])]

    def saved_state(self) -> object:
        return self.state

    def restore(self, state: Any) -> None:
        if state:
            self.change(state)

    def go_to(self, link: Link) -> None:
        if self.state:
            self.change(self.linked(self.state, link))

    def choices(self) -> list[Choice]:
        pages = self.view.pages if self.view else ()
        return [Choice(page.title, partial(self.show_page, page.id), "page") for page in pages]

    def selected_kernel(self) -> Link | None:
        """The one that the row under the cursor leads to."""
        link = self.view and (shown := self._at_cursor()) and self.view.page.link(shown)
        return replace(link, item=None) if link and link.kernel else None

    def pane_report(self) -> Report | None:
        if focused := self.focused_table():
            if len(focused[1].items) > MAX_EXPORTED_ROWS:
                raise InputError(f"That is more than {MAX_EXPORTED_ROWS:,} rows; filter them first.")
            return self.table_report(focused[1].as_shown())
        return self.view.page.report(self.view.shown) if self.view else None

    def back_out(self) -> None:
        if self.focused is self.details:
            self.focus_pane(self.panel)
        elif isinstance(pane := self.focused, VirtualList) and (arrangement := self.arrangement_of(pane)).filter:
            self.set_arrangement(pane, replace(arrangement, filter=""))
        else:
            super().back_out()

    def can(self, action: str) -> bool:
        if action in ("sort", "reverse_sort"):
            return self.focused_table() is not None
        if action in ("next_page", "previous_page"):
            return self.view is not None and len(self.view.pages) > 1
        return super().can(action)

    def handler(self, action: str) -> Callable[[], object] | None:
        """The page that is shown comes first."""
        view = self.view
        if view and (method := getattr(view.page, f"action_{action}", None)) and view.page.can(action, view.shown):
            return partial(method, self)
        return super().handler(action)

    # Events

    def on_unmount(self) -> None:
        self.view_job.cancel()
        self._fill(None)

    def on_tab_bar_chosen(self, event: TabBar.Chosen) -> None:
        self.show_page(event.tab)

    def on_virtual_list_moved(self, event: VirtualList.Moved) -> None:
        overtaken = event.rows is not event.source.rows or event.key != event.source.key
        if event.source is self.panel and not overtaken and (shown := self._at_cursor()):
            assert self.view and self.state
            self.change(replace(self.state.with_page(item=event.key), selected=self.view.page.moved(shown)))

    def on_virtual_list_activated(self, event: VirtualList.Activated) -> None:
        if self.view is None or event.source not in (self.panel, self.details):
            return
        if (shown := self._at_cursor()) and (link := self.view.page.link(shown)):
            self.follow(link)
        elif self.view.details:
            self.focus_pane(self.details if event.source is self.panel else self.panel)

    def on_virtual_list_header_clicked(self, event: VirtualList.HeaderClicked) -> None:
        if isinstance(event.source.rows, TableRows):
            self.set_arrangement(event.source, event.source.rows.sorted_by_click(event.x))

    # Actions

    def action_back(self) -> None:
        if self._filling and self._filling.running:
            self._filling.stop()
        elif self.view_job.busy and self.view_job.share is not None:
            self.view_job.cancel()
            self._view_failed(InputError("Cancelled."))
        else:
            super().action_back()

    def action_next_page(self, step: int = 1) -> None:
        assert self.view and self.state
        ids = [page.id for page in self.view.pages]
        at = ids.index(self.state.page if self.state.page in ids else self.view.page.id)
        self.change_page(ids[(at + step) % len(ids)])

    def action_previous_page(self) -> None:
        self.action_next_page(-1)

    def action_sort(self) -> None:
        if focused := self.focused_table():
            self.set_arrangement(focused[0], focused[1].sorted_by_next_column(self.arrangement_of(focused[0])))

    def action_reverse_sort(self) -> None:
        if focused := self.focused_table():
            arrangement = self.arrangement_of(focused[0])
            self.set_arrangement(focused[0], replace(arrangement, descending=not arrangement.descending))

    def action_filter(self) -> None:
        if (focused := self.focused_table()) is None:
            self.action_palette()
            return
        pane, table, arrangement = focused[0], focused[1].table, self.arrangement_of(focused[0])

        def accept(text: str) -> None:
            if text and not matching_rows(table, text).any():
                raise InputError(f"Nothing matches {text!r}")
            self.set_arrangement(pane, replace(arrangement, filter=text))

        hint = f"Words, IDs (3-9) or a test (time>1ms) on: {', '.join(filter_names(table))}"
        self.app.push_screen(Prompt(f"Filter {table.title.lower()}", arrangement.filter, hint, accept))

    def _at_cursor(self) -> PageView[Selected] | None:
        """The panel as it stands, which can be ahead of the last view."""
        if not (self.view and self.state) or self.view.page.id != self.state.page:
            return None
        return PageView(self.state.selected, replace(self.state.page_state, item=self.panel.key), self.panel.rows)

    def _work_out(self, state: ScreenState[Selected]) -> View[Selected]:
        selected = self.settle(state.selected)
        pages = self.pages(selected)
        page = next((page for page in pages if page.id == state.page), pages[0])
        own = state.with_page(page.id).page_state
        stage = filling.stage if (filling := page.filling(selected)) else None
        rows = self._rows(page, selected, own, stage)
        item = _existing_item(page.item_for(PageView(selected, own, rows)), rows)
        state = replace(state.with_page(page.id, item=item), selected=selected)
        shown = PageView(selected, state.page_state, rows)
        return View(state, pages, page, shown, self.details_of(page, shown), stage)

    def _rows(self, page: Page[Selected], selected: Selected, state: PageState, stage: Hashable) -> Rows:
        key = (page.id, page.depends_on(selected), state.arrangement, state.options, stage)
        rows = self._kept_rows.pop(key, None)
        self._kept_rows[key] = rows = page.rows(selected, state) if rows is None else rows
        if len(self._kept_rows) > _MAX_KEPT_ROWS:
            del self._kept_rows[next(iter(self._kept_rows))]
        return rows

    def _view_failed(self, error: InputError) -> None:
        if self.view is None:
            self.show_message("Nothing to show", message_rows(str(error), role="bad"))
            return
        self.tell_failure(error)
        if self.state and self.state.page_state.arrangement.filter:  # it can name a column that is now gone
            self.change_page(arrangement=Arrangement())
        else:
            self.show_view(self.view)

    @property
    def _is_filling(self) -> bool:
        return bool(self._filling and self.view and (self._filling.running or self._filling.stage != self.view.stage))

    def _fill(self, filling: Filling[Any] | None) -> None:
        if filling is not self._filling:
            if self._filling:
                self._filling.stop()
            if filling:
                filling.start()
                self._slow_timer = self._slow_timer or self.set_interval(SLOW_AFTER_S, self._show_working)
            self._filling = filling

    def _show_working(self) -> None:
        filling = self._filling
        if filling and filling.error and not isinstance(filling.error, InputError):
            raise filling.error
        if filling and self.state and self.view and filling.stage != self.view.stage and not self.view_job.busy:
            self.change(self.state)
        share = filling.share if filling and filling.running else self.view_job.share
        busy = self.view_job.busy or self._is_filling
        note = " working… " if share is None else f" {share:.0%} · esc cancels "
        self.tab_bar.show_note([(note, "warning")] * busy)
        if self._slow_timer and not busy:
            self._slow_timer.stop()
            self._slow_timer = None


def filter_note(rows: Rows) -> str:
    if isinstance(rows, TableRows) and rows.arrangement.filter:
        return f"/{rows.arrangement.filter}: {len(rows.items):,} of {len(rows.table):,}"
    return ""


def _existing_item(item: Hashable | None, rows: Rows) -> Hashable | None:
    if not rows.selectable or (item is not None and rows.find(item) is not None):
        return item
    return next((key for key in map(rows.key, range(len(rows))) if key is not None), None)
