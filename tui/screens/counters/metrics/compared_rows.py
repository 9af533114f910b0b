"""The rows of a metric block against a baseline: both values, and the change."""

from __future__ import annotations

from tui.analysis.compare.what_changed import COUNTER_NOISE, judge
from tui.analysis.counters.metric import Reading
from tui.analysis.counters.reports.sections import change_text
from tui.core.drawing.changes import change_cell
from tui.core.drawing.lines import Line
from tui.core.units import exact, has_prefixes
from tui.screens.counters.metrics.rows import MetricRows, brief, screen_unit
from tui.widgets.columns import Slot, join_cells


class ComparedRows(MetricRows):
    def columns(self) -> list[Slot]:
        plain = {column.key: column for column in super().columns()}
        sides = [side for reading in self.readings for side in (reading, reading.baseline) if side]
        width = max((len(_figure(side)) for side in sides), default=0)
        columns = [
            *(plain[key] for key in ("id", "name") if key in plain),
            Slot("baseline", "Baseline", max(width, 8), max(width, 8) + 1, right=True),
            Slot("value", "Value", max(width, 8), max(width, 8) + 1, right=True),
        ]
        if "unit" in plain:
            columns.append(Slot("unit", "", plain["unit"].width, plain["unit"].widest, need=57))
        columns.append(Slot("change", "Change  ", 12, right=True))
        return columns + [Slot(c.key, c.title, c.width, c.widest, c.right, 45) for c in plain.values()
                          if c.key in ("bar", "strip")]  # fmt: skip

    def draw(self, item: Reading | str) -> Line:
        if isinstance(item, str) or not item.has_a_value:
            return super().draw(item)
        return join_cells(self._fitted, self.cells(item))

    def cells(self, reading: Reading) -> dict[str, Line]:
        cells, old = super().cells(reading), reading.baseline
        if old is None or not reading.has_a_value:
            return cells
        role = "muted" if reading.value is None else cells["value"][0][1]
        cells |= {
            "baseline": [(_figure(old), "muted" if old.value is None else "")],
            "value": [(_figure(reading), role)],
        }
        if has_prefixes(screen_unit(reading)):
            cells["unit"] = []
        large = abs(reading.change_pct or 0) > 100 * COUNTER_NOISE or reading.change_pct is None
        return cells | {"change": change_cell(change_text(reading), judge(reading), large and reading.comparable)}

    def text(self, row: int) -> str | None:
        item, text = self._rows[row], super().text(row)
        if isinstance(item, str) or item.baseline is None:
            return text
        return f"{text}\tbaseline {exact(item.baseline.value).replace(',', '')}\t{change_text(item)}"


def _figure(reading: Reading) -> str:
    return reading.mark + brief(reading.value, screen_unit(reading))
