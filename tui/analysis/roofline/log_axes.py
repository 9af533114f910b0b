"""Log-log axes with straight lines on them, drawn by plotext. Coordinates are powers of ten."""

from __future__ import annotations

import math
import re
import threading
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from tui.core.arrays import Floats, Ints
from tui.core.drawing.canvas import BLANK, Canvas, Cell
from tui.core.units import power_of_ten

LEFT = 5  # cells for the labels of the y axis, and the frame
_DOTS_ACROSS, _DOTS_DOWN = 2, 4  # of a braille cell
_TICK_SPACING = 8
_PIECES = re.compile(r"\x1b\[(?:38;5;(\d+)|[\d;]*)m|(.)")
_PLOTEXT = threading.Lock()  # it has one figure for all threads


@dataclass(frozen=True)
class Stroke:
    start: tuple[float, float]
    end: tuple[float, float]
    role: str
    dotted: bool = False


@dataclass(frozen=True)
class Axes:
    width: int  # with the frame and its labels
    height: int
    x: tuple[float, float]
    y: tuple[float, float]

    @property
    def columns(self) -> range:
        return range(LEFT, self.width - 1)

    @property
    def rows(self) -> range:
        return range(1, self.height - 2)

    def cells(self, x: Floats, y: Floats) -> tuple[Ints, Ints]:
        """The column and row of the dot that plotext would draw. Points outside go to the edge."""
        across = _dots(x, self.x, len(self.columns) * _DOTS_ACROSS) // _DOTS_ACROSS
        up = _dots(y, self.y, len(self.rows) * _DOTS_DOWN) // _DOTS_DOWN
        return LEFT + across, self.rows[-1] - up

    def cell(self, x: float, y: float) -> tuple[int, int]:
        columns, rows = self.cells(np.array([x]), np.array([y]))
        return int(columns[0]), int(rows[0])

    def draw(self, under: tuple[Stroke, ...], over: tuple[Stroke, ...]) -> Canvas:
        """Within a layer, a later stroke takes the whole of a cell. The two layers share theirs, and so meet."""
        return Canvas(self.width, _layered(self, under, over))


@lru_cache(maxsize=16)
def _layered(axes: Axes, under: tuple[Stroke, ...], over: tuple[Stroke, ...]) -> list[list[Cell]]:
    layers = zip(_drawn(axes, under), _drawn(axes, over), strict=True)
    return [list(map(_overlaid, below, above)) for below, above in layers]


def _overlaid(under: Cell, over: Cell) -> Cell:
    if under == over or BLANK in (under, over):
        return under if over == BLANK else over
    return chr(ord(under[0]) | ord(over[0])), over[1]  # a braille character has a bit for each dot


def _dots(values: Floats, limits: tuple[float, float], count: int) -> Ints:
    share = np.minimum(np.maximum((values - limits[0]) / (limits[1] - limits[0]), 0), 1)  # quicker than np.clip
    dots: Ints = np.floor(0.5 + (count - 1) * share).astype(np.int64)
    return dots


def _drawn(axes: Axes, strokes: tuple[Stroke, ...]) -> list[list[Cell]]:
    import plotext

    xs, ys = _ticks(axes.x, len(axes.columns) // _TICK_SPACING), _ticks(axes.y, (len(axes.rows) + 1) // 2 + 1)
    with _PLOTEXT:
        plotext.clear_figure()
        plotext.theme("clear")
        plotext.limit_size(False, False)
        plotext.plot_size(axes.width, axes.height)
        plotext.xlim(*axes.x)
        plotext.ylim(*axes.y)
        plotext.xticks(xs, [power_of_ten(tick) for tick in xs])
        plotext.yticks(ys, [power_of_ten(tick)[: LEFT - 1].rjust(LEFT - 1) for tick in ys])
        plotext.scatter([axes.x[0]], [axes.y[0]], marker=" ")  # an empty figure has no ticks
        # A colour number stands for a stroke, so that the theme can colour it.
        for number, stroke in enumerate(strokes, 1):
            x, y = zip(stroke.start, stroke.end, strict=True)
            if stroke.dotted:
                pitch = _DOTS_ACROSS * (axes.x[1] - axes.x[0]) / (len(axes.columns) * _DOTS_ACROSS - 1)
                dots = np.arange(x[1], x[0] - pitch / 2, -pitch)
                plotext.scatter(dots.tolist(), np.interp(dots, x, y).tolist(), marker="braille", color=number)
            else:
                plotext.plot(x, y, marker="braille", color=number)
        text = plotext.build()
    return [_cells(line, strokes, axes.width) for line in text.splitlines()[: axes.height]]


def _cells(line: str, strokes: tuple[Stroke, ...], width: int) -> list[Cell]:
    cells, role = [], ""
    for number, character in _PIECES.findall(line):
        if not character:
            role = strokes[int(number) - 1].role if number else ""
        elif character in " \u2800":
            cells.append(BLANK)
        else:
            cells.append((character, role or ("muted" if character.isascii() else "border")))
    return (cells + [BLANK] * width)[:width]


def _ticks(limits: tuple[float, float], most: int) -> list[int]:
    powers = range(math.ceil(limits[0]), math.floor(limits[1]) + 1)
    step = math.ceil(len(powers) / max(most, 1))
    return [power for power in powers if power % step == 0] or [powers[0]]
