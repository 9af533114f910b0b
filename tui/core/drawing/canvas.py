"""A grid of cells to draw on. It takes only the program's own text, in which every character is one cell wide."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from itertools import groupby
from operator import itemgetter
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from tui.core.drawing.lines import Line

Cell = tuple[str, str]  # character, role
BLANK: Cell = (" ", "")


class Canvas:
    """It grows downwards. Whatever falls beyond its other edges is lost."""

    def __init__(self, width: int, rows: Iterable[Sequence[Cell]] = ()) -> None:
        self.width = width
        self.rows = [list(row) for row in rows]

    def put(self, x: int, y: int, text: str, role: str = "") -> None:
        while len(self.rows) <= y:
            self.rows.append([BLANK] * self.width)
        for column, character in enumerate(text, x):
            if 0 <= column < self.width and y >= 0:
                self.rows[y][column] = (character, role)

    def put_line(self, x: int, y: int, line: Line) -> None:
        for text, role in line:
            self.put(x, y, text, role)
            x += len(text)

    def box(self, x: int, y: int, width: int, height: int, title: str, role: str) -> None:
        self.put(x, y, f"╭{'─' * (width - 2)}╮", "border")
        self.put(x + 1, y, f" {title} "[: width - 2], role)
        for row in range(y + 1, y + height - 1):
            self.put(x, row, "│", "border")
            self.put(x + width - 1, row, "│", "border")
        self.put(x, y + height - 1, f"╰{'─' * (width - 2)}╯", "border")

    def lines(self) -> list[Line]:
        return list(map(joined, self.rows))


def joined(cells: Iterable[Cell]) -> Line:
    """Neighbours of one role become one span."""
    return [("".join(map(itemgetter(0), run)), role) for role, run in groupby(cells, itemgetter(1))]


def length(line: Line) -> int:
    return sum(len(text) for text, _ in line)


def picture(lines: Iterable[Line]) -> list[str]:
    return ["".join(text for text, _ in line).rstrip() for line in lines]
