"""The rows of a metric block: values, with bars against their peaks and heat strips for channels."""

from __future__ import annotations

from collections.abc import Hashable, Sequence

from tui.analysis.counters.metric import Reading
from tui.core.drawing.glyphs import strip_levels
from tui.core.drawing.lines import Line, heat_strip, meter
from tui.core.units import exact, has_prefixes, human, percent, scaled, short_number
from tui.widgets.columns import GAP, Slot, fit_columns, header_line, join_cells
from tui.widgets.rows import DrawnLines, Rows


class MetricRows(Rows):
    def __init__(self, tables: Sequence[tuple[str, Sequence[Reading]]], pinned: Sequence[str] = ()) -> None:
        self.readings = [reading for _, readings in tables for reading in readings]
        self._pinned = pinned
        self._rows: list[Reading | str] = []
        for title, readings in tables:
            self._rows += [*[title] * (len(tables) > 1), *readings]
        self._fitted: list[tuple[Slot, int]] = []
        self._drawn = DrawnLines()

    def resize(self, width: int, height: int) -> None:
        changed = width != self.width
        super().resize(width, height)
        if changed:
            self._fitted = fit_columns(self.columns(), width)
            self._drawn.clear()

    def columns(self) -> list[Slot]:
        shown = [reading for reading in self.readings if reading.value is not None]
        name = max((len(reading.metric.name) for reading in self.readings), default=0) + 2 * bool(self._pinned)
        unit = max((len(scaled(reading.value or 0, screen_unit(reading))[1]) for reading in shown), default=0)
        ids = max((len(r.metric.id) for r in self.readings if r.metric.id[0].isdigit()), default=0)
        channels = max((len(reading.channels or ()) for reading in shown), default=0)
        columns = [
            *[Slot("id", "ID", ids, need=35 if channels else 55)] * bool(ids),
            Slot("name", "Metric", min(max(name, 8), 21 if self.width < 70 else 30, max(self.width - 17, 8)), name + 1),
            Slot("value", "Value", 8, right=True),
            *[Slot("unit", "", min(unit, 7 if self.width < 90 else 13), unit + 1, need=35 if channels else 90)]
            * bool(unit),
        ]
        limit = "roof" if any(reading.metric.peak_is_measured for reading in shown) else "peak"
        rates = any(reading.has_peak for reading in shown)
        if channels:
            columns.append(Slot("strip", "By channel", 16, max(channels, 64), need=80))
        elif any(reading.fill_pct is not None for reading in shown):
            # Percentages get a bar too, but no "Of peak" figure.
            columns.append(Slot("bar", "", 6, 28, need=60))
            columns += [Slot("pct", f"Of {limit}", 7, right=True, need=70)] * rates
        if rates:
            columns.append(Slot("peak", limit.title(), 13, 15, right=True, need=40))
        if any(reading.min != reading.max for reading in shown):
            columns += [Slot(key, key.title(), 13, 15, right=True, need=30) for key in ("min", "max")]
            if len(fit_columns(columns, self.width)) == len(columns) - 1:  # show both ends of the range or neither
                del columns[-2:]
        return columns

    def __len__(self) -> int:
        return len(self._rows)

    def key(self, row: int) -> Hashable | None:
        item = self._rows[row]
        return None if isinstance(item, str) else item.metric.id

    def header(self) -> Sequence[Line]:
        return [header_line(self._fitted)]

    def line(self, row: int) -> Line:
        return self._drawn.line(row, lambda: self.draw(self._rows[row]))

    def draw(self, item: Reading | str) -> Line:
        if isinstance(item, str):
            return [(item, "accent bold"), (" " + "─" * max(self.width - len(item) - 1, 0), "track")]
        cells = self.cells(item)
        if item.value is not None:
            return join_cells(self._fitted, cells)
        named = [(column, width) for column, width in self._fitted if column.key in ("id", "name")]
        return [*join_cells(named, cells), (" " * GAP + (item.unavailable or ""), "muted italic")]

    def cells(self, reading: Reading) -> dict[str, Line]:
        pin: Line = [("◆ ", "accent")] * (reading.metric.id in self._pinned)
        name = (reading.metric.name, "muted" if reading.value is None else "")
        cells: dict[str, Line] = {"id": [(reading.metric.id, "muted")], "name": [*pin, name]}
        if reading.value is None:
            return cells
        widths = {column.key: width for column, width in self._fitted}
        value, unit = scaled(reading.value, screen_unit(reading))
        role = "bad bold" if reading.impossible else "bold" if value else "muted"
        cells |= {"value": [(reading.mark + short_number(value), role)], "unit": [(unit, "muted")]}
        if (pct := reading.fill_pct) is not None:
            colour = "bad" if reading.impossible else "bar"
            cells["bar"] = meter(pct / 100, widths.get("bar", 0), colour)
            cells["pct"] = [(percent(pct), "" if pct else "muted")] * (reading.unit != "Percent")
        if reading.has_peak:
            cells["peak"] = [(brief(reading.peak, reading.unit), "muted")]
        if reading.min != reading.max:
            cells |= {key: [(brief(getattr(reading, key), screen_unit(reading)), "muted")] for key in ("min", "max")}
        if reading.channels and (room := widths.get("strip")):
            cells["strip"] = heat_strip(strip_levels(reading.channels, room), max(room // len(reading.channels), 1))
        return cells

    def text(self, row: int) -> str | None:
        item = self._rows[row]
        if isinstance(item, str):
            return None
        value = item.unavailable or f"{exact(item.value).replace(',', '')} {item.unit}".rstrip()
        return f"{item.metric.id}\t{item.metric.name}\t{value}"


def screen_unit(reading: Reading) -> str:
    """The header already says "per kernel"."""
    return reading.unit.removesuffix(" per kernel")


def brief(value: float | None, unit: str) -> str:
    """With its unit only where the unit depends on the value."""
    return human(value, unit if has_prefixes(unit) else "")
