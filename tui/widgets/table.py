"""A Table on screen: sorted, filtered and fitted to its pane."""

from __future__ import annotations

import math
from collections.abc import Callable, Hashable, Mapping, Sequence, Set
from dataclasses import replace
from typing import Any

import numpy as np

from tui.core.arrays import Ints
from tui.core.drawing.lines import Line, meter
from tui.core.kernels.labels import short_names
from tui.core.tables.arrangement import Arrangement, arranged_rows
from tui.core.tables.table import Column, Table
from tui.core.units import exact, has_prefixes, human, percent, plain_cell, short_number, signed_percent
from tui.widgets.columns import Slot, column_at, fit_columns, join_cells, sorted_titles
from tui.widgets.rows import DrawnLines, Rows

ALL = "all"  # the key of the summary row
MAX_TEXT_WIDTH = 100
_UNIT_WIDTHS = {"ns": 9, "%": 6, "Bytes": 10}
_BAR = " bar"  # ends the key of a bar's slot
_BAR_NEED = 30
_MINOR_NEED = 61  # columns that are needed less give way to chosen ones
_MAX_CHOSEN_WIDTH = 26


class TableRows(Rows):
    """A row's key is its row in the table, unless `keys` gives one for each.

    `summary` adds a first row that stands for all of them. It gets the table's rows that pass the filter.
    `chosen` columns are shown whole before minor ones get room. Each has a mark to put before its title.
    """

    def __init__(
        self,
        table: Table,
        arrangement: Arrangement,
        keys: Ints | None = None,
        summary: Callable[[Ints], Mapping[str, Line]] | None = None,
        chosen: Mapping[str, str] | None = None,
    ) -> None:
        self.table, self.arrangement = table, arrangement
        self.items = arranged_rows(table, arrangement)  # the table's rows, as shown
        self.keys = self.items if keys is None else keys[self.items]
        self.marks: Set[Hashable] = frozenset()
        self._columns = {column.key: column for column in table.shown_columns()}
        self._slots = [slot for column in self._columns.values() for slot in _slots(table, column)]
        for at, slot in enumerate(self._slots):
            if (mark := (chosen or {}).get(slot.key)) is not None:
                widest = max(min(slot.widest + len(mark), _MAX_CHOSEN_WIDTH), slot.width)
                self._slots[at] = replace(slot, title=mark + slot.title, widest=widest, outranks=_MINOR_NEED)
        self._full_bars = {key: _full_bar(table, column) for key, column in self._columns.items() if column.bar}
        self._summary = summary(self.items) if summary else None
        self._first = int(summary is not None)
        self._fitted: list[tuple[Slot, int]] = []
        self._kernel_labels: dict[str, Sequence[str]] = {}
        self._drawn = DrawnLines()

    def resize(self, width: int, height: int) -> None:
        if width != self.width:
            # The sorted column stays in view however narrow the pane is.
            slots = [replace(s, need=max(s.need, 99)) if s.key == self.arrangement.sort else s for s in self._slots]
            self._fitted = fit_columns(slots, width)
            self._drawn.clear()
            self._kernel_labels = {
                slot.key: short_names(self.table.labels(slot.key).texts, min(max(room, 12), 200))
                for slot, room in self._fitted
                if slot.key in self._columns and self._columns[slot.key].type == "kernel"
            }
        super().resize(width, height)

    def __len__(self) -> int:
        return self._first + len(self.items)

    def key(self, row: int) -> Hashable:
        return ALL if row < self._first else int(self.keys[row - self._first])

    def find(self, key: Hashable) -> int | None:
        if not isinstance(key, int):
            return 0 if key == ALL and self._first else None
        found = np.flatnonzero(self.keys == key)
        return self._first + int(found[0]) if len(found) else None

    def table_row(self, key: Hashable | None) -> int | None:
        """The table's row for a key. None for the summary, and for a row that is filtered out."""
        row = self.find(key) if isinstance(key, int) else None
        return None if row is None else int(self.items[row - self._first])

    def as_shown(self) -> Table:
        return self.table.take(self.items)

    def hidden_columns(self) -> list[Column[Any]]:
        """Those for which the pane has no room."""
        fitted = {slot.key for slot, _ in self._fitted}
        return [column for key, column in self._columns.items() if key not in fitted]

    def header(self) -> Sequence[Line]:
        return [join_cells(self._fitted, sorted_titles(self._fitted, self.arrangement))]

    def line(self, row: int) -> Line:
        return self._drawn.line((row, bool(self.marks) and self.key(row) in self.marks), lambda: self._line(row))

    def _line(self, row: int) -> Line:
        if self._summary is not None and row == 0:
            return join_cells(self._fitted, self._summary)
        item = int(self.items[row - self._first])
        cells = {slot.key: self._cell(slot.key, item, width) for slot, width in self._fitted}
        if self.key(row) in self.marks:
            first = self._fitted[0][0].key
            cells = {key: [(text, f"{role} bold") for text, role in cell] for key, cell in cells.items()}
            cells[first] = [("✓", "good bold"), *cells[first]]
        return join_cells(self._fitted, cells)

    def text(self, row: int) -> str | None:
        if row < self._first:
            return None
        item = int(self.items[row - self._first])
        return "\t".join(plain_cell(self.table.value(key, item)) for key in self._columns)

    def sorted_by_next_column(self, current: Arrangement) -> Arrangement:
        keys = list(self._columns)
        at = keys.index(current.sort) if current.sort in keys else 0
        return self.sorted_by(keys[(at + 1) % len(keys)], current)

    def sorted_by_click(self, x: int) -> Arrangement:
        slot = column_at(self._fitted, x)
        return self.sorted_by(slot.key.removesuffix(_BAR), self.arrangement) if slot else self.arrangement

    def sorted_by(self, key: str, current: Arrangement) -> Arrangement:
        """Amounts start with the largest, IDs and names with the first. The same key again reverses."""
        column = self.table.column(key)
        is_amount = self.table.labels(key).ordered if column.is_text else not _is_id(column)
        return Arrangement(key, not current.descending if key == current.sort else is_amount, current.filter)

    def _cell(self, key: str, item: int, width: int) -> Line:
        if key not in self._columns:
            key = key.removesuffix(_BAR)
            return meter(self.table.numbers(key)[item] / self._full_bars[key], width)
        column = self._columns[key]
        if column.cell:
            return column.cell(self.table, item)
        if column.type == "kernel":
            code = self.table.labels(key).codes[item]
            return [(self._kernel_labels[key][code] if code >= 0 else "", column.role)]
        value = self.table.values(key)[item]
        return [(cell_text(column, value), "muted" if value != value else column.role)]


def cell_text(column: Column[Any], value: Any) -> str:
    """A value in few characters."""
    if not column.is_numeric:
        return plain_cell(value.item() if isinstance(value, np.generic) else value)
    number = math.nan if value is None else float(value)
    if column.sparse and not abs(number) > 0:
        return ""
    if column.unit == "%":
        return signed_percent(number, 1) if column.key.endswith("change_pct") else percent(number)
    if has_prefixes(column.unit):
        return human(number, column.unit)
    return exact(number).replace(",", "") if _is_id(column) else short_number(number)


def _is_id(column: Column[Any]) -> bool:
    return column.type == "integer" and column.key.rpartition("_")[2] in ("id", "rank", "process", "dispatch", "line")


def _full_bar(table: Table, column: Column[Any]) -> float:
    return 100 if column.unit == "%" else float(np.fmax.reduce(table.numbers(column.key), initial=0)) or math.nan


def _slots(table: Table, column: Column[Any]) -> list[Slot]:
    key, title, need = column.key, column.title, column.need
    narrowest = min(len(title), 17) + 1  # with room for the sort's arrow
    if column.is_numeric:
        if _is_id(column):
            width = len(f"{np.fmax.reduce(table.numbers(key), initial=0):.0f}") + 1
        else:
            width = _UNIT_WIDTHS.get(column.unit, 13 if has_prefixes(column.unit) else 7)
        slot = Slot(key, title, column.width or max(width, narrowest), len(title) + 1, right=True, need=need)
        return [slot, Slot(key + _BAR, "", 5, 14, need=min(need, _BAR_NEED))] if column.bar else [slot]
    if column.type == "kernel":
        texts: Sequence[str] = short_names(table.labels(key).texts, MAX_TEXT_WIDTH)
    else:
        texts = table.labels(key).texts if column.is_text else list(map(plain_cell, table.values(key).tolist()))
    marks = 2 * bool(column.cell)  # a cell that draws itself may put a mark before its text
    longest = max(
        min(max(map(len, texts), default=0) + marks, MAX_TEXT_WIDTH), narrowest, 16 * (column.type == "kernel")
    )
    width = column.width or min(longest, 22 if need >= 80 else 16)
    # A name that identifies the row gets its full width before minor columns get any.
    return [Slot(key, title, width, max(longest, width), need=need, outranks=25 if need >= 80 else 0)]
