"""The roofline's plot, and under it a row for each of its points."""

from __future__ import annotations

from collections.abc import Hashable, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from tui.analysis.roofline.legend import look
from tui.analysis.roofline.plot import MIN_HEIGHT, draw_roofline, plot_height
from tui.analysis.roofline.points import Point, rate_change_pct
from tui.analysis.roofline.scene import Scene
from tui.core.arrays import Ints
from tui.core.drawing.lines import Line, meter
from tui.core.kernels.labels import short_names
from tui.core.units import exact, percent, rate_text, three_digits
from tui.widgets.columns import GAP, Slot, fit_columns, header_line, join_cells
from tui.widgets.rows import DeferredLines, Rows

_TALLEST_PLOT = 44
_WIDE_FROM = 100


class PointKey(NamedTuple):
    is_dispatch: bool
    key: int  # a kernel index or a dispatch row


def _with_main_levels(scene: Scene) -> Scene:
    """Only the memory levels that the points are plotted against, and the one that limits the selected point."""
    if scene.choice.levels is not None:
        return scene
    points, point = scene.subjects.points, scene.focus_point
    names = {point.limit.name} if point and point.limit and point.limit.roof.kind == "memory" else set()
    placed = np.zeros(len(points), bool)
    for level in scene.levels:
        if (unplaced := np.isfinite(points.intensity(level.roof)) & ~placed).any():
            names.add(level.name)
            placed |= unplaced
    return replace(scene, choice=replace(scene.choice, levels=frozenset(names or [c.name for c in scene.levels[:1]])))


class RooflineRows(Rows):
    def __init__(self, scene: Scene, names: Sequence[str], items: Ints) -> None:
        """`items` are the positions of the subjects that the table lists."""
        self.scene, self._names, self._items = scene, names, items
        self.drawn = scene  # with fewer roofs where the plot is small
        self._keys = scene.subjects.keys[items]
        self._header: Sequence[Line] = ()
        self._fitted: list[tuple[Slot, int]] = []
        self._labels: Sequence[str] = ()

    def resize(self, width: int, height: int) -> None:
        if (width, height) == (self.width, self.height):
            return
        super().resize(width, height)
        self._fitted = fit_columns(self._columns(), width)
        name_width = next((room for column, room in self._fitted if column.key == "name"), 12)
        self._labels = short_names(self._names, max(name_width, 12))
        table = 1 + (2 if height < 18 else min(max(len(self), 3), height // 5))
        plot = min(height - table, _TALLEST_PLOT, max(width // 2, MIN_HEIGHT))
        self.drawn = self.scene if width >= _WIDE_FROM else _with_main_levels(self.scene)
        drawn, titles = self.drawn, header_line(self._fitted)
        self._header = DeferredLines(plot_height(width, plot) + 1, lambda: [*draw_roofline(drawn, width, plot), titles])

    def __len__(self) -> int:
        return len(self._items)

    def header(self) -> Sequence[Line]:
        return self._header

    def key(self, row: int) -> PointKey:
        return PointKey(self.scene.subjects.are_dispatches, int(self._keys[row]))

    def find(self, key: Hashable) -> int | None:
        if not isinstance(key, PointKey) or key.is_dispatch != self.scene.subjects.are_dispatches:
            return None
        found = np.flatnonzero(self._keys == key.key)
        return int(found[0]) if len(found) else None

    def line(self, row: int) -> Line:
        subjects, item = self.scene.subjects, int(self._items[row])
        point = subjects.points.point(item)
        cells = {
            "number": [(str(subjects.numbers[item]), "accent bold" if self.scene.selected[item] else "muted")],
            "name": [(self._labels[subjects.kernel[item]], "")],
        }
        if point.reason is None:
            return join_cells(self._fitted, cells | self._limit_cells(point) | self._point_cells(point, item))
        nearest = f"; {point.limit.name} at {percent(point.pct_of_limit)}" if point.limit else ""
        return [*join_cells(self._fitted[:2], cells), (" " * GAP + point.reason + nearest, "muted italic")]

    def text(self, row: int) -> str:
        subjects, item = self.scene.subjects, int(self._items[row])
        point = subjects.points.point(item)
        fields = [str(subjects.numbers[item]), self._names[subjects.kernel[item]]]
        if point.data_type and not point.reason:
            fields += [point.data_type.name, f"{exact(point.rate)} {point.data_type.roof.unit}"]
            fields += [f"{exact(value)} op/B {level}" for level, value in point.intensity.items()]
        fields += [f"{exact(point.pct_of_limit)}% of {point.limit.name}"] if point.limit else []
        return "\t".join([*fields, *filter(None, [point.reason])])

    def _columns(self) -> list[Slot]:
        scene, wide = self.scene, self.width >= _WIDE_FROM
        points = scene.subjects.points
        type_width, limit_width = (
            max((len(points.ceilings[at].name) for at in np.flatnonzero(np.bincount(used + 1)[1:])), default=0)
            for used in (points.data_type, points.limit)
        )
        used_levels = [level for level in scene.levels if (points.bandwidth[level.name] > 0).any()]
        levels = [
            Slot(level.name, f"op/B {level.name}", len(level.name) + 5 + wide, right=True, need=40 - at if at else 85)
            for at, level in enumerate(used_levels if wide else used_levels[:1])
        ]
        compared = [Slot("was", "Baseline", 12, right=True, need=45), Slot("change", "Change", 7, 0, True, 88)]
        return [
            Slot("number", "#", len(str(scene.subjects.numbers.max(initial=0))), right=True),
            Slot("name", "Dispatch of" if scene.subjects.are_dispatches else "Kernel", 24 if wide else 20, 60),
            Slot("type", "Type", max(type_width + 2, 4), need=50),
            *levels,
            Slot("rate", "Rate", 12, right=True, need=90),
            *(compared if scene.origins else ()),
            Slot("limit", " Limit", max(limit_width + 1, 6), need=95),
            Slot("bar", "", 8, 16, need=42 if wide else 10),
            Slot("pct", "Of roof", 7, right=True, need=95),
        ]

    def _limit_cells(self, point: Point) -> dict[str, Line]:
        if point.limit is None:
            return {}
        pct, width = point.pct[point.limit.name], next((w for column, w in self._fitted if column.key == "bar"), 0)
        return {
            "limit": [(f" {point.limit.name}", look(point.limit)[1])],
            "bar": meter(pct / 100, width, "warning" if point.caveat else "bar"),
            "pct": [("!" * bool(point.caveat) + percent(pct), "warning bold" if point.caveat else "bold")],
        }

    def _point_cells(self, point: Point, item: int) -> dict[str, Line]:
        assert point.data_type
        marker, role = look(point.data_type)
        cells: dict[str, Line] = {level: [(three_digits(value), "")] for level, value in point.intensity.items()}
        cells["type"] = [(f"{marker} {point.data_type.name}", role)]
        cells["rate"] = [(rate_text(point.rate, point.data_type.roof.unit), "bold")]
        if (was := self.scene.origins and self.scene.origins.of(item)) and was.data_type:
            cells["was"] = [(rate_text(was.rate, was.data_type.roof.unit), "muted")]
            if (change := rate_change_pct(point, was)) is not None:
                cells["change"] = [("+" * (change > 0) + percent(change), "")]
        return cells
