"""The one-line bars at the top and bottom of a screen."""

from __future__ import annotations

from bisect import bisect_right
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import accumulate, groupby, takewhile
from typing import TYPE_CHECKING

from rich.cells import cell_len
from textual import events
from textual.geometry import Region
from textual.message import Message
from textual.strip import Strip

from tui.core.drawing.lines import Line, cut, fit, spread, width_of
from tui.widgets.painted import Painted, cropped
from tui.widgets.palette import palette_of

if TYPE_CHECKING:
    from typing_extensions import Self

BRAND: Line = [(" gputui ", "accent bold reverse"), (" ", "")]
_ARROW_WIDTH = 2
Hint = tuple[str, str, str]  # the key as shown, what it does, and the key to press for a click


class Bar(Painted):
    DEFAULT_CSS = "Bar { height: 1; }"
    _strip: Strip | None = None

    def line(self, width: int) -> Line:
        raise NotImplementedError

    def refresh(self, *regions: Region, repaint: bool = True, layout: bool = False, recompose: bool = False) -> Self:
        self._strip = None
        return super().refresh(*regions, repaint=repaint, layout=layout, recompose=recompose)

    def render_lines(self, crop: Region) -> list[Strip]:
        width = self.region.width
        if self._strip is None or self._strip.cell_length != width:
            self._strip = palette_of(self).strip(self.line(width), width, "surface")
        return cropped([self._strip], crop)


class StatusBar(Bar):
    def __init__(self, id: str | None = None) -> None:
        super().__init__(id=id)
        self.left: Line = []
        self.right: Line = []

    def show(self, left: Line, right: Sequence[tuple[str, str]] = ()) -> None:
        if (left, list(right)) != (self.left, self.right):
            self.left, self.right = left, list(right)
            self.refresh()

    def line(self, width: int) -> Line:
        return spread(self.left, self.right, width)


class Header(StatusBar):
    """The path that led here: each step is what was open, then the place in it."""

    def __init__(self) -> None:
        super().__init__(id="header")
        self._steps: list[str] = []
        self._facts = ""

    def show_path(self, paths: Sequence[Sequence[str]], facts: str, right: Line) -> None:
        steps: list[str] = []
        for before, path in zip([(), *paths], paths, strict=False):
            shared = takewhile(lambda pair: pair[0] == pair[1], zip(before, path, strict=False))
            steps += path[len(list(shared)) :]
        steps = [step for step, _ in groupby(steps)]
        if (steps, facts, right) != (self._steps, self._facts, self.right):
            self._steps, self._facts, self.right = steps, facts, right
            self.refresh()

    def line(self, width: int) -> Line:
        steps, room = list(self._steps), width - width_of(BRAND) - width_of(self.right)
        while len(steps) > 3 and cell_len(" › ".join([steps[0][:12], *steps[1:]])) > room:
            steps[1:3] = ["…"]
        if steps:  # the first step gives way to the last, which says where the user is
            steps[0] = cut(steps[0], max(room - cell_len(" › ".join(["", *steps[1:]])), 12))
        self.left = list(BRAND)
        for place, step in enumerate(steps):
            self.left += [(" › " * bool(place), "muted"), (step, "" if 0 < place < len(steps) - 1 else "bold")]
        self.left += [(f" · {self._facts}", "muted")] * bool(self._facts)
        return super().line(width)


class TabBar(StatusBar):
    """It scrolls to keep the current tab in view."""

    @dataclass
    class Chosen(Message):
        tab: str

    def __init__(self) -> None:
        super().__init__(id="tabs")
        self._titles: Mapping[str, str] = {}
        self._current = ""
        self._first = 0
        self._targets: list[tuple[int, str]] = []  # where each tab ends

    def show_tabs(self, titles: Mapping[str, str], current: str) -> None:
        if (titles, current, []) != (self._titles, self._current, self.right):
            self._titles, self._current, self.right = titles, current, []
            self.refresh()

    def show_note(self, note: Line) -> None:
        self.show(self.left, note)

    def line(self, width: int) -> Line:
        tabs, room = list(self._titles), width - width_of(self.right) - 2 * _ARROW_WIDTH
        ends = [0, *accumulate(cell_len(title) + 2 for title in self._titles.values())]
        at = tabs.index(self._current) if self._current in tabs else 0
        first = min(self._first, max(at - 1, 0)) if ends[-1] > room else 0
        while first < at and ends[min(at + 2, len(tabs))] - ends[first] > room:
            first += 1
        last = max(bisect_right(ends, ends[first] + room) - 1, min(at + 1, len(tabs)))
        shown = [(tab, f" {self._titles[tab]} ") for tab in tabs[first:last]]
        shown = [*((tab, " ‹") for tab in tabs[first - 1 : first]), *shown, *((t, "› ") for t in tabs[last : last + 1])]
        self._first = first
        self._targets = list(zip(accumulate(cell_len(text) for _, text in shown), dict(shown), strict=True))
        self.left = [(text, "accent bold reverse" if tab == self._current else "muted") for tab, text in shown]
        return super().line(width)

    def on_click(self, event: events.Click) -> None:
        if tab := next((tab for end, tab in self._targets if event.x < end), None):
            self.post_message(self.Chosen(tab))


class KeyHints(Bar):
    """Shows the hints that fit, and always the last ones."""

    DEFAULT_CSS = "KeyHints { dock: bottom; }"

    def __init__(self) -> None:
        super().__init__()
        self._hints: tuple[Sequence[Hint], Sequence[Hint]] = ((), ())
        self._targets: list[tuple[int, str | None]] = []  # where each hint ends, and its key

    def show(self, hints: Sequence[Hint], always: Sequence[Hint]) -> None:
        if (hints, always) != self._hints:
            self._hints = hints, always
            self.refresh()

    def on_click(self, event: events.Click) -> None:
        if key := next((key for end, key in self._targets if event.x < end), None):
            self.app.simulate_key(key)

    def line(self, width: int) -> Line:
        hints, always = self._hints
        room = width - sum(width_of(_spans(hint)) for hint in always)
        line: Line = []
        self._targets = []
        for hint in hints:
            if width_of(line + _spans(hint)) <= room:
                line += _spans(hint)
                self._targets.append((width_of(line), hint[2]))
        line = fit(line, room)
        self._targets.append((room, None))
        for hint in always:
            line += _spans(hint)
            self._targets.append((width_of(line), hint[2]))
        return line


def _spans(hint: Hint) -> Line:
    return [(f" {hint[0]} ", "accent bold"), (f"{hint[1]} ", "muted")]
