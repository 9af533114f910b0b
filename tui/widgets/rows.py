"""What a VirtualList shows: rows that are drawn only when they are in view."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Sequence
from functools import cache, partial
from typing import Any

from tui.core.drawing.lines import Line, wrap

KeyedLine = tuple[Hashable | None, Line]
_MAX_DRAWN = 500


class DrawnLines(dict[Hashable, Line]):
    """For rows that are slow to draw. A move of the cursor asks for every line in view again."""

    def line(self, key: Hashable, draw: Callable[[], Line]) -> Line:
        if (line := self.get(key)) is None:
            if len(self) >= _MAX_DRAWN:
                self.clear()
            line = self[key] = draw()
        return [*line]


class DeferredLines(Sequence[Line]):
    """Drawn when first read. A new page is laid out for its pane's old size first, which is never painted."""

    def __init__(self, count: int, draw: Callable[[], Sequence[Line]]) -> None:
        self._count, self._draw = count, cache(draw)

    def __len__(self) -> int:
        return self._count

    def __getitem__(self, place: Any) -> Any:
        return self._draw()[place]


class Rows:
    """An empty list. Subclasses supply rows; those with a key can hold the cursor."""

    selectable = True
    width = 0
    height = 0

    def resize(self, width: int, height: int) -> None:
        self.width, self.height = width, height

    def __len__(self) -> int:
        return 0

    def header(self) -> Sequence[Line]:
        """Lines that stay above the rows."""
        return ()

    def line(self, row: int) -> Line:
        raise IndexError(row)

    def key(self, row: int) -> Hashable | None:
        return row

    def find(self, key: Hashable) -> int | None:
        return next((row for row in range(len(self)) if self.key(row) == key), None)

    def text(self, row: int) -> str | None:
        """The row in full, for the clipboard, where that is more than its line shows."""
        return None


class TextRows(Rows):
    """Lines that scroll without a cursor, laid out again for each size."""

    selectable = False

    def __init__(self, lay_out: Callable[[int, int], Sequence[Line]]) -> None:
        self._lay_out = lay_out
        self._lines: Callable[[], Sequence[Line]] = tuple

    def resize(self, width: int, height: int) -> None:
        if (width, height) != (self.width, self.height):
            self._lines = cache(partial(self._lay_out, width, height))
        super().resize(width, height)

    def __len__(self) -> int:
        return len(self._lines())

    def line(self, row: int) -> Line:
        return self._lines()[row]


class KeyedRows(Rows):
    """A short list whose lines are already known. A key of None is a heading."""

    def __init__(self, items: Sequence[KeyedLine]) -> None:
        self._items = items

    def __len__(self) -> int:
        return len(self._items)

    def line(self, row: int) -> Line:
        return self._items[row][1]

    def key(self, row: int) -> Hashable | None:
        return self._items[row][0]


class LaidOutRows(KeyedRows):
    """Keyed lines that are laid out again for each width. Without any key they just scroll."""

    def __init__(self, lay_out: Callable[[int], Sequence[KeyedLine]]) -> None:
        super().__init__(())
        self._lay_out = lay_out
        self.resize(80, 0)

    def resize(self, width: int, height: int) -> None:
        if width != self.width:
            self._items = self._lay_out(width)
            self.selectable = any(key is not None for key, _ in self._items)
        super().resize(width, height)


def message_rows(*paragraphs: str, role: str = "muted") -> TextRows:
    return TextRows(lambda width, _: [line for text in paragraphs for line in (*wrap(text, width, role), [])][:-1])
