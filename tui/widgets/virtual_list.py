"""A bordered, scrolling list that draws only the rows in view."""

from __future__ import annotations

from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

from rich.cells import cell_len
from rich.segment import Segment
from textual import events
from textual.geometry import Region, Size
from textual.message import Message
from textual.strip import Strip

from tui.core.drawing.lines import Line, Span, cut, fit
from tui.widgets.bindings import bindings
from tui.widgets.painted import FinishedStrip, Painted, cropped
from tui.widgets.palette import Palette, palette_of
from tui.widgets.rows import Rows

if TYPE_CHECKING:
    from typing_extensions import Self

MARGINS = 2  # one cell for the cursor's mark and one for the scrollbar
_WHEEL_ROWS = 3
# A line; "border", "header", "row" or the cursor's background; and whether the scrollbar's thumb is beside it.
_Content = tuple[tuple[Span, ...], str, bool]


class VirtualList(Painted, can_focus=True):
    """Its messages go straight to the screen, which then hears of a move before it paints it."""

    BINDINGS = bindings("list")
    DEFAULT_CSS = "VirtualList { height: 1fr; padding: 1; }"  # it draws its own border there

    @dataclass
    class Moved(Message):
        """The user moved the cursor."""

        source: VirtualList
        rows: Rows
        key: Hashable

    @dataclass
    class Activated(Message):
        source: VirtualList
        key: Hashable | None

    @dataclass
    class HeaderClicked(Message):
        source: VirtualList
        x: int
        y: int

    def __init__(self, title: str = "", id: str | None = None) -> None:
        self._drawn: list[_Content] = []  # with the border's two lines
        self._strips: dict[_Content, Strip] = {}  # of the lines that were painted last
        self._painted: list[Strip] = []
        super().__init__(id=id)
        self.rows = Rows()
        self.cursor: int | None = None
        self.top = 0
        self.title = ""
        self.always_active = False  # draws its cursor as focused, for a list that is steered from a text box
        self._subtitle = ""
        self._laid_out_for = Size()
        self._header: Sequence[Line] = ()
        self.set_title(title)

    @property
    def key(self) -> Hashable | None:
        return None if self.cursor is None else self.rows.key(self.cursor)

    @property
    def page(self) -> int:
        return max(1, self.size.height - len(self._header))

    def set_title(self, title: str, subtitle: str = "") -> None:
        if (title, subtitle) != (self.title, self._subtitle):
            self.title, self._subtitle = title, subtitle
            if self._drawn:
                top, bottom = self._borders()
                self._repaint([top, *self._drawn[1:-1], bottom])

    def show(self, rows: Rows, key: Hashable | None = None, from_top: bool = False) -> None:
        """Shows these rows with the cursor on `key`, or else on the first row that can hold it. Posts nothing."""
        moved = rows is not self.rows or key != self.key
        self.rows, self.cursor = rows, None
        self._lay_out()
        if rows.selectable:
            found = None if key is None else rows.find(key)
            self.cursor = self._nearest(0, 1) if found is None else found
        if from_top:
            self.top = 0
        if moved:
            self._reveal_cursor()
        self._redraw_changes()

    def move(self, rows: int) -> None:
        if self.cursor is None:
            self.scroll_rows(rows)
        else:
            self.move_to(self.cursor + rows, 1 if rows > 0 else -1)

    def move_to(self, row: int, direction: int = 1) -> None:
        row = min(max(row, 0), len(self.rows) - 1)
        found = self._nearest(row, direction)
        found = self._nearest(row, -direction) if found is None else found
        if found is not None:
            changed, self.cursor = found != self.cursor, found
            self._reveal_cursor(whole=True)
            self._redraw_changes()
            if changed:
                self.screen.post_message(self.Moved(self, self.rows, self.key))

    def scroll_rows(self, rows: int) -> None:
        self.top = max(0, min(self.top + rows, len(self.rows) - self.page))
        self._redraw_changes()

    def action_up(self) -> None:
        self.move(-1)

    def action_down(self) -> None:
        self.move(1)

    def action_page_up(self) -> None:
        self.move(-self.page)

    def action_page_down(self) -> None:
        self.move(self.page)

    def action_first(self) -> None:
        self.move(-len(self.rows))

    def action_last(self) -> None:
        self.move(len(self.rows))

    def action_activate(self) -> None:
        self.screen.post_message(self.Activated(self, self.key))

    def render_lines(self, crop: Region) -> list[Strip]:
        if self.size != self._laid_out_for:  # resize events can arrive after the paint
            self.fit_to_size()
        if not self._laid_out_for.area:
            return super().render_lines(crop)
        if not self._painted:
            self._drawn = self._drawn or self._contents()
            self._paint()
        return cropped(self._painted, crop)

    def fit_to_size(self) -> None:
        """Wrapped rows move when the width changes, so the cursor is found again by its key."""
        key = self.key
        self._lay_out()
        if key is not None and key != self.key and (found := self.rows.find(key)) is not None:
            self.cursor = found
        self._reveal_cursor()

    def on_click(self, event: events.Click) -> None:
        if (point := event.get_content_offset(self)) is None:
            return
        y = point.y - len(self._header)
        if y < 0:
            self.screen.post_message(self.HeaderClicked(self, point.x - 1, point.y))
        elif point.x == self.size.width - 1 and len(self.rows) > self.page:
            self.scroll_rows(round(y / max(self.page - 1, 1) * (len(self.rows) - self.page)) - self.top)
        elif self.rows.selectable and self.top + y < len(self.rows):
            self.move_to(self.top + y)
            if event.chain > 1:
                self.action_activate()

    def on_mouse_scroll_up(self) -> None:
        self.scroll_rows(-_WHEEL_ROWS)

    def on_mouse_scroll_down(self) -> None:
        self.scroll_rows(_WHEEL_ROWS)

    def refresh(self, *regions: Region, repaint: bool = True, layout: bool = False, recompose: bool = False) -> Self:
        if repaint and not regions:
            self._forget_lines()
        return super().refresh(*regions, repaint=repaint, layout=layout, recompose=recompose)

    def cursor_segments(self, palette: Palette, line: Line, width: int, background: str) -> list[Segment]:
        """The cursor's row, with its mark."""
        return palette.segments([("▌", "accent"), *fit(line, width - 1)], background)

    def _forget_lines(self) -> None:
        self._drawn, self._strips, self._painted = [], {}, []

    def _paint(self) -> None:
        palette, width, known = palette_of(self), self._laid_out_for.width, self._strips
        side, strips = ("│", self._border_role()), {}
        for content in self._drawn:
            if (strip := known.get(content)) is None:
                line, kind, in_thumb = content
                end = [("▐" if in_thumb else " ", "border"), side]
                if kind == "border":
                    segments = palette.segments([*line])
                elif kind == "header":
                    segments = palette.segments([side, *fit([(" ", ""), *line], width), side])
                elif kind == "row":
                    segments = palette.segments([side, (" ", ""), *fit([*line], width - MARGINS), *end])
                else:
                    middle = self.cursor_segments(palette, [*line], width - 1, kind)
                    segments = [*palette.segments([side]), *middle, *palette.segments(end)]
                strip = known[content] = FinishedStrip(segments, width + 2)
            strips[content] = strip
            self._painted.append(strip)
        self._strips = strips

    def _contents(self) -> list[_Content]:
        height, rows, count = self._laid_out_for.height, self.rows, len(self.rows)
        lines: list[_Content] = [(tuple(line), "header", False) for line in self._header[:height]]
        cursor, thumb = "cursor" if self.has_focus or self.always_active else "selected", self._thumb()
        for y, row in enumerate(range(self.top, self.top + height - len(lines))):
            line = tuple(rows.line(row)) if row < count else ()
            lines.append((line, cursor if row == self.cursor else "row", y in thumb))
        top, bottom = self._borders()
        return [top, *lines, bottom]

    def _border_role(self) -> str:
        return "accent" if self.has_focus else "border"

    def _borders(self) -> tuple[_Content, _Content]:
        width, role = self._laid_out_for.width, self._border_role()
        labels = self.title, self._subtitle
        title, note = (f" {cut(label, width - 4)} " if label and width > 4 else "" for label in labels)
        after, before = ("─" * (width - 1 - cell_len(text)) for text in (title, note))
        top = ("╭─", role), (title, "accent bold reverse" if self.has_focus else "muted"), (f"{after}╮", role)
        return (top, "border", False), (((f"╰{before}", role), (note, "muted"), ("─╯", role)), "border", False)

    def _redraw_changes(self) -> None:
        if self._drawn:
            self._repaint(self._contents())
        else:
            self.refresh()

    def _repaint(self, contents: list[_Content]) -> None:
        """Only lines that differ are painted, and so only they cross the SSH link."""
        width = self._laid_out_for.width + 2
        pairs = enumerate(zip(contents, self._drawn, strict=True), -1)  # regions count from inside the border
        if changed := [Region(-1, y, width, 1) for y, (new, old) in pairs if new != old]:
            self._drawn, self._painted = contents, []
            self.refresh(*changed)

    def _thumb(self) -> range:
        total, page = len(self.rows), self.page
        if total <= page:
            return range(0)
        length = max(1, page * page // total)
        first = round(self.top / (total - page) * (page - length))
        return range(first, first + length)

    def _lay_out(self) -> None:
        if (size := self.size) != self._laid_out_for:
            self._laid_out_for = size
            self._forget_lines()
        width, height = size if size.area else (80, 24)  # a hidden pane can still be stepped through
        self.rows.resize(max(width - MARGINS, 1), height)
        self._header = self.rows.header()
        if self.cursor is not None and self.cursor >= len(self.rows):
            self.cursor = self._nearest(len(self.rows) - 1, -1)

    def _nearest(self, row: int, direction: int) -> int | None:
        candidates = range(row, len(self.rows)) if direction > 0 else range(row, -1, -1)
        return next((at for at in candidates if at >= 0 and self.rows.key(at) is not None), None)

    def _reveal_cursor(self, whole: bool = False) -> None:
        """`whole` is for a move by the user; a page that has just opened should keep its top in view."""
        if self.cursor is not None and self.size.area:
            first = last = self.cursor
            # Bring along the heading above the cursor, and the lines below it that can never hold it.
            while first > 0 and self.rows.key(first - 1) is None and self.cursor - first < self.page - 1:
                first -= 1
            limit = min(len(self.rows) - 1, first + self.page - 1)
            if whole or self._nearest(self.cursor + 1, 1) is None:
                while last < limit and self.rows.key(last + 1) is None:
                    last += 1
            self.top = min(max(self.top, last - self.page + 1), first)
        if self.top:
            self.top = max(0, min(self.top, len(self.rows) - self.page))
