"""Draws a roofline: the roofs, then the points, then whatever labels have room."""

from __future__ import annotations

import math
from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING

import numpy as np

from tui.analysis.roofline import legend
from tui.analysis.roofline.axes import fit_axes, log_height, log_origins, log_positions
from tui.analysis.roofline.log_axes import LEFT, Stroke
from tui.analysis.roofline.roofs import Ceiling
from tui.analysis.roofline.scene import Scene
from tui.core.drawing.canvas import Canvas
from tui.core.units import whole_percent

if TYPE_CHECKING:
    from tui.core.drawing.lines import Line

MIN_WIDTH, MIN_HEIGHT = 30, 7
_LEGEND_BESIDE_FROM = 104
_CELLS_PER_NUMBER = 60
_MAX_TRAILS = 20

Spot = tuple[int, int]


def plot_height(width: int, height: int) -> int:
    """How many lines `draw_roofline` gives: `height`, or none where there is no room for a plot."""
    return height if width >= MIN_WIDTH and height >= MIN_HEIGHT else 0


def draw_roofline(scene: Scene, width: int, height: int) -> list[Line]:
    if not plot_height(width, height):
        return []
    if width < _LEGEND_BESIDE_FROM or height <= len(legend.shown_roofs(scene)):
        return [legend.legend_above(scene, width), *_Plot(scene, width, height - 1, True).canvas.lines()]
    plot = _Plot(scene, width - legend.LEGEND_WIDTH - 2, height, False).canvas.lines()
    for line, more in zip(plot, legend.legend_beside(scene), strict=False):
        line += [("  ", ""), *more]
    return plot


class _Plot:
    def __init__(self, scene: Scene, width: int, height: int, with_heights: bool) -> None:
        self.scene, self.points = scene, scene.subjects.points
        self.x, self.y = log_positions(scene, self.points)
        self.axes = fit_axes(scene, self.x, self.y, width, height)
        self.canvas: Canvas = self.axes.draw(tuple(self._slopes()), tuple(self._flats()))
        self.taken: set[Spot] = set()  # by markers and labels; lines may be written over
        self.focus = scene.focus if scene.focus is not None and math.isfinite(self.x[scene.focus]) else None

        self._caption()
        self._origins()
        tops = self._markers()
        at_levels = {} if self.focus is None else self._selected(self.focus)
        self._name_roofs(with_heights)
        for level, (column, row) in at_levels.items():
            around = [(column - len(level.name) // 2, row + step) for step in (1, -1)]
            for clear in (True, False):
                if self._label(level.name, legend.look(level)[1], [*around, (column + 1, row)], clear):
                    break
        self._number(tops)
        if not tops:
            self._label(" nothing to plot ", "muted italic", [(width - 20, self.axes.rows[-1])])

    def _slopes(self) -> Iterator[Stroke]:
        """Memory roofs rise from the edge to the highest data type's."""
        scene, (left, right), (bottom, top) = self.scene, self.axes.x, self.axes.y
        highest = max(map(log_height, (*scene.other_types, *scene.types)), default=top)
        for level in reversed(scene.memory_roofs):
            rise = log_height(level)
            start, end = max(left, bottom - rise), min(right, highest - rise)
            if start < end:
                yield Stroke((start, start + rise), (end, end + rise), legend.look(level)[1])

    def _flats(self) -> Iterator[Stroke]:
        """The roofs of data types run from the fastest memory's to the edge."""
        for ceiling in (*self.scene.other_types, *self.scene.types):
            ends = self._corner(ceiling), (self.axes.x[1], log_height(ceiling))
            yield Stroke(*ends, legend.look(ceiling)[1], dotted=ceiling in self.scene.other_types)

    def _corner(self, data_type: Ceiling) -> tuple[float, float]:
        fastest = max(map(log_height, self.scene.memory_roofs), default=math.inf)
        return max(self.axes.x[0], log_height(data_type) - fastest), log_height(data_type)

    def _caption(self) -> None:
        level = next((c.name for c in self.scene.levels if np.isfinite(self.points.intensity(c.roof)).any()), None)
        source = f" {legend.sources(self.scene)} "
        caption = f" op/s against op/{f'{level} ' if level else ''}byte "
        if len(caption) + len(source) + 2 <= len(self.axes.columns):
            self.canvas.put(LEFT + 1, 0, caption, "muted")
        self.canvas.put(max(self.axes.width - 2 - len(source), 0), 0, source, "muted")

    def _origins(self) -> None:
        if (origins := self.scene.origins) is None:
            return
        x, y = log_origins(self.scene, origins)
        known = np.flatnonzero(np.isfinite(x))
        items = origins.items[known]
        columns, rows = self.axes.cells(x[known], y[known])
        own = np.flatnonzero(items == self.focus)
        costliest = np.argsort(-self.scene.subjects.time_ns[items], kind="stable")[:_MAX_TRAILS]
        for at in (*costliest, *own):
            if math.isfinite(self.x[item := items[at]]):
                start, end = (int(columns[at]), int(rows[at])), self.axes.cell(self.x[item], self.y[item])
                for spot in _between(start, end):
                    self.canvas.put(*spot, *(("•", "accent") if item == self.focus else ("·", "muted")))
        for code in sorted(set((rows * self.axes.width + columns).tolist())):
            self._mark((code % self.axes.width, code // self.axes.width), legend.ORIGIN, "muted")
        for at in own:
            self._mark((int(columns[at]), int(rows[at])), legend.ORIGIN, "accent bold")

    def _markers(self) -> list[tuple[int, Spot]]:
        """One for each cell: its selected or else its costliest point. Returns them in that order."""
        scene, order = self.scene, self.scene.subjects.costliest_first
        order = order[np.isfinite(self.x)[order]]
        order = np.concatenate([order[scene.selected[order]], order[~scene.selected[order]]])
        columns, rows = self.axes.cells(self.x[order], self.y[order])
        firsts = np.full(self.axes.width * self.axes.height, len(order))
        np.minimum.at(firsts, rows * self.axes.width + columns, np.arange(len(order)))
        firsts = np.sort(firsts[firsts < len(order)])
        tops = [(int(order[at]), (int(columns[at]), int(rows[at]))) for at in firsts]
        some = not scene.selected.all()
        for item, spot in tops:
            data_type = self.points.ceilings[self.points.data_type[item]]
            marker, role = legend.look(data_type)
            if some and scene.selected[item]:
                role = legend.SELECTED
            elif scene.chosen_types and data_type not in scene.chosen_types:
                marker, role = "·", "muted"
            self._mark(spot, self._beyond(self.x[item], self.y[item]) or marker, role)
        return tops

    def _selected(self, item: int) -> dict[Ceiling, Spot]:
        """Returns its positions at the other memory levels."""
        scene, point = self.scene, self.points.point(item)
        assert point.data_type
        spot = column, row = self.axes.cell(self.x[item], self.y[item])
        self._mark(spot, legend.look(point.data_type)[0], legend.SELECTED)
        inner = {c: math.log10(point.intensity[c.name]) for c in scene.levels if c.name in point.intensity}
        spots = {level: self.axes.cell(x, self.y[item]) for level, x in inner.items()}
        for level, other in spots.items():
            if other != spot:
                self._mark(
                    other,
                    self._beyond(inner[level], self.y[item]) or legend.OTHER_LEVEL,
                    legend.look(level)[1] + " bold",
                )
        number = str(scene.subjects.numbers[item])
        beside = [(column + 1, row), (column - len(number), row), (column, row + 1), (column, row - 1)]
        if not self._label(number, legend.SELECTED, beside):
            self._mark((min(column + 1, self.axes.width - 1 - len(number)), row), number, legend.SELECTED)
        if point.limit in legend.shown_roofs(scene) and (pct := point.pct_of_limit):
            x = inner.get(point.limit, self.x[item])
            if point.limit in inner or x + log_height(next(iter(inner))) >= self.y[item] - math.log10(pct / 100):
                self._headroom(x, self.y[item], pct)
        return {level: other for level, other in spots.items() if self._shows(other) == legend.OTHER_LEVEL}

    def _headroom(self, x: float, y: float, pct: float) -> None:
        """A line up to the limiting roof."""
        (column, row), (_, roof) = self.axes.cell(x, y), self.axes.cell(x, y - math.log10(pct / 100))
        for between in range(roof + 1, row):
            self._label("┊", "accent", [(column, between)])
        if row - roof > 1:
            self._label(whole_percent(pct), "accent", [(column + 1, (row + roof + 1) // 2)])

    def _name_roofs(self, with_heights: bool) -> None:
        scene, axes = self.scene, self.axes
        for ceiling in (*scene.types, *scene.other_types):
            marker, role = legend.look(ceiling)
            # A bare marker would look like a point. Without a legend beside the plot, this is its only key.
            text, main = legend.starred(scene, ceiling) + f"({marker})" * with_heights, ceiling in scene.types
            start, row = axes.cell(*self._corner(ceiling))
            labels = [f"{text} {legend.height_of(ceiling)}"] * (with_heights and main) + [text]
            for label, step in ((label, step) for step in (-1, 1, 0) for label in labels):
                spots = ((column, row + step) for column in range(axes.width - 1 - len(label), start - 1, -1))
                if self._label(label, f"{role} bold" if main else role, spots, clear=step != 0, margin=2):
                    break
        for level in scene.memory_roofs:
            rise, name = log_height(level), legend.starred(scene, level)
            top = min(map(log_height, scene.types), default=axes.y[1])
            heights = np.linspace(max(axes.y[0], axes.x[0] + rise), top, 24)
            columns_on, rows_on = axes.cells(heights - rise, heights)
            along = zip((columns_on - len(name) // 2).tolist(), rows_on.tolist(), strict=True)
            self._label(name, f"{legend.look(level)[1]} bold", list(along)[2:], margin=1)

    def _number(self, tops: list[tuple[int, Spot]]) -> None:
        room = len(self.axes.columns) * len(self.axes.rows) // _CELLS_PER_NUMBER
        for item, (column, row) in tops[: 8 * room]:
            if room and item != self.focus and self._shows((column, row)) == self._look(item)[0]:
                text = str(self.scene.subjects.numbers[item])
                spots = [(column + 1, row), (column, row + 1), (column - len(text), row), (column, row - 1)]
                room -= self._label(text, "", spots, clear=True) or self._label(text, "", spots[:1], margin=1)

    def _look(self, item: int) -> tuple[str, str]:
        return legend.look(self.points.ceilings[self.points.data_type[item]])

    def _shows(self, spot: Spot) -> str:
        return self.canvas.rows[spot[1]][spot[0]][0]

    def _beyond(self, x: float, y: float) -> str:
        """An arrow for a point that lies outside the axes."""
        (left, right), (bottom, top) = self.axes.x, self.axes.y
        return "↓" if y < bottom else "↑" if y > top else "←" if x < left else "→" if x > right else ""

    def _mark(self, spot: Spot, text: str, role: str) -> None:
        self.canvas.put(*spot, text, role)
        self.taken.update((spot[0] + step, spot[1]) for step in range(len(text)))

    def _label(self, text: str, role: str, spots: Iterable[Spot], clear: bool = False, margin: int = 0) -> bool:
        """At the first spot that is free, and touches no other word. `clear` keeps off the lines too."""
        for column, row in spots:
            end = column + len(text)
            if row not in self.axes.rows or column not in self.axes.columns or end - 1 not in self.axes.columns:
                continue
            cells = self.canvas.rows[row]
            if any((at, row) in self.taken for at in range(column - margin // 2, end + margin)):
                continue
            if any(cells[at][0].isalnum() or cells[at][0] in "*%" for at in (column - 1, end)):
                continue
            if not clear or all(character == " " for character, _ in cells[column:end]):
                self._mark((column, row), text, role)
                return True
        return False


def _between(start: Spot, end: Spot) -> list[Spot]:
    steps = max(abs(end[0] - start[0]) // 2, abs(end[1] - start[1]))
    return [
        (round(start[0] + (end[0] - start[0]) * step / steps), round(start[1] + (end[1] - start[1]) * step / steps))
        for step in range(1, steps)
    ]
