"""Widgets that give Textual finished lines.

Textual's own way styles, pads and filters each line again for every paint, which was most of the cost of a key.
"""

from __future__ import annotations

from collections.abc import Iterable, Sequence

from textual.geometry import Region, Size
from textual.reactive import Reactive
from textual.strip import Strip
from textual.widget import Widget


class FinishedStrip(Strip):
    __slots__ = ()

    def divide(self, cuts: Iterable[int]) -> Sequence[Strip]:
        """A whole strip would cache itself, and such cycles set off garbage collections that are felt as lag."""
        cuts = list(cuts)
        return [self] if cuts == [self.cell_length] else super().divide(cuts)


def cropped(strips: Sequence[Strip], crop: Region) -> list[Strip]:
    shown = list(strips[crop.y : crop.bottom])
    whole = not shown or (crop.x, crop.width) == (0, shown[0].cell_length)
    return shown if whole else [strip.crop(crop.x, crop.right) for strip in shown]


class Painted(Widget):
    ALLOW_SELECT = False
    # Textual does not scroll these, so a new size need not be followed by a second layout and a second frame.
    virtual_size = Reactive(Size(), repaint=False)


class Box(Painted):
    """It only arranges its children. The screen's background shows between them."""

    DEFAULT_CSS = "Box { width: 1fr; height: 1fr; layout: vertical; overflow: hidden hidden; }"

    def render_lines(self, crop: Region) -> list[Strip]:
        return []
