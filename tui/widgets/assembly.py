"""Draws instructions and a listing of them. A screen adds its own columns, such as timings."""

from __future__ import annotations

from collections.abc import Hashable, Iterator, Sequence, Set
from itertools import groupby

from tui.analysis.isa.assembly import Assembly
from tui.analysis.isa.instructions import Category, opcode, operands
from tui.core.drawing.lines import Line, heading, highlighted, plain
from tui.core.kernels.labels import short_names
from tui.core.wording import counted
from tui.widgets.columns import GAP, Slot, fit_columns, header_line, join_cells
from tui.widgets.rows import DrawnLines, Rows

CATEGORY_ROLES = {
    Category.MATRIX: "series:3",
    Category.VALU: "series:1",
    Category.SALU: "series:0",
    Category.VECTOR_MEMORY: "series:2",
    Category.SCALAR_MEMORY: "series:2",
    Category.LDS: "series:5",
    Category.BRANCH: "series:0",
    Category.WAIT: "series:4",
}
_MAX_LOOP_DEPTH = 3
_MAX_TEXT_WIDTH = 72  # a longer instruction is wrapped before any column is dropped for it
_WRAP_FROM = 110  # in a narrower pane, most instructions would take two lines
_Loop = tuple[int, int]
_Item = int | tuple[str, str] | list[int]  # a row; a heading and its note; or, in a list, a row's second line


def instruction_spans(assembly: Assembly, row: int) -> Line:
    text = assembly.text[row]
    role = CATEGORY_ROLES.get(Category(assembly.categories[row]), "bold")
    return [(opcode(text), role), (f" {operands(text)}".rstrip(), "")]


def instruction_mention(assembly: Assembly, row: int) -> Line:
    """With its address and source line, for use outside the listing."""
    place = (f"  {assembly.place(row)}", "muted")
    return [(f"{assembly.address(row)} ", "muted"), *instruction_spans(assembly, row), place]


class AssemblyRows(Rows):
    """A key is a row of the assembly. Each stretch of `folded` rows becomes one line, which ends in `fold_note`."""

    def __init__(
        self,
        assembly: Assembly,
        loops: Sequence[_Loop],
        query: str = "",
        folded: Set[int] = frozenset(),
        fold_note: str = "",
    ) -> None:
        self.assembly, self._query = assembly, query
        self.linked: Set[int] = frozenset()  # where the cursor's wait or branch leads
        self.of_line: Set[int] = frozenset()  # the instructions of the cursor's source line
        self._unwrapped: list[_Item] = list(_items(assembly, folded, fold_note))
        self._breaks: dict[int, int] = {}  # by row, where its text is wrapped
        self._set_items(self._unwrapped)
        self._loops = _loop_columns(loops)
        longest = max((len(assembly.text[row]) for row in self.places), default=0)
        self.text_width = len(self._loops) + min(max(longest, 30), _MAX_TEXT_WIDTH)
        self._fitted: list[tuple[Slot, int]] = []
        self._drawn = DrawnLines()

    def own_slots(self) -> list[Slot]:
        """Columns between the address and the instruction."""
        return []

    def own_cells(self, row: int, widths: dict[str, int]) -> dict[str, Line]:
        return {}

    def spans(self, row: int) -> Line:
        return instruction_spans(self.assembly, row)

    def resize(self, width: int, height: int) -> None:
        if width != self.width:
            last, title = int(self.assembly.addresses.max()), " " * len(self._loops) + "Instruction"
            slots = [
                Slot("mark", "", 1),
                *[Slot("address", "Addr", max(len(hex(last)), 4), need=40)] * (last >= 0),
                *self.own_slots(),
                Slot("text", title, 30, self.text_width, outranks=45),
                *[Slot("source", "Source", 22, 40, need=20)] * bool(self.assembly.rows_of_line),
            ]
            fitted = fit_columns(slots, width)
            spare = max(width + GAP - sum(room + GAP for _, room in fitted), 0)
            self._fitted = [(slot, room + spare * (slot.key == "text")) for slot, room in fitted]
            self._wrap(self._widths["text"] - len(self._loops) if width >= _WRAP_FROM else None)
            self._drawn.clear()
        super().resize(width, height)

    def __len__(self) -> int:
        return len(self._items)

    def key(self, row: int) -> int | None:
        return item if isinstance(item := self._items[row], int) else None

    def find(self, key: Hashable) -> int | None:
        return self.places.get(key) if isinstance(key, int) else None

    def header(self) -> Sequence[Line]:
        return [header_line(self._fitted)]

    def line(self, row: int) -> Line:
        key = self.key(row)
        return self._drawn.line((row, key in self.linked, key in self.of_line), lambda: self._line(self._items[row]))

    def _line(self, item: _Item) -> Line:
        if isinstance(item, tuple):
            return heading(item[0], self.width, item[1])
        if isinstance(item, list):
            rest = highlighted([(self.assembly.text[item[0]][self._breaks[item[0]] :], "")], self._query)
            return join_cells(self._fitted, {"text": [(f"{self._gutter(item[0] + 0.5)}   ", "muted"), *rest]})
        spans = self.spans(item)
        if item in self._breaks:
            ends = (self._breaks[item] - len(plain(spans[:number])) for number in range(len(spans)))
            spans = [(text[: max(end, 0)], role) for (text, role), end in zip(spans, ends, strict=True)]
        cells: dict[str, Line] = {
            "mark": [("◆", "warning bold")] if item in self.linked else [("▸", "accent")] * (item in self.of_line),
            "address": [(self.assembly.address(item), "muted")],
            "text": [(self._gutter(item), "muted"), *highlighted(spans, self._query)],
            "source": [(self.assembly.place(item), "muted")],
        }
        return join_cells(self._fitted, cells | self.own_cells(item, self._widths))

    @property
    def _widths(self) -> dict[str, int]:
        return {slot.key: width for slot, width in self._fitted}

    def _wrap(self, room: int | None) -> None:
        texts = ((row, self.assembly.text[row]) for row in self.places)
        self._breaks = {row: max(text.rfind(" ", 0, room), 1) for row, text in texts if room and len(text) > room}
        items: list[_Item] = []
        for item in self._unwrapped:
            items += [item, [item]] if isinstance(item, int) and item in self._breaks else [item]
        self._set_items(items)

    def _set_items(self, items: list[_Item]) -> None:
        self._items, self.places = items, {item: place for place, item in enumerate(items) if isinstance(item, int)}

    def _gutter(self, row: float) -> str:
        return "".join(
            next(("╭" if row == top else "╰" if row == end else "│" for top, end in column if top <= row <= end), " ")
            for column in self._loops
        )


def _items(assembly: Assembly, folded: Set[int], fold_note: str) -> Iterator[int | tuple[str, str]]:
    """Rows, and headings with their notes."""
    names = short_names(assembly.kernel_names, 60)
    for kernel, rows in groupby(range(len(assembly.text)), assembly.kernels.tolist().__getitem__):
        yield from [(names[kernel], "")] * (len(names) > 1)
        for hidden, run in groupby(rows, folded.__contains__):
            members = list(run)
            yield from [("", f"⋯ {counted(len(members), 'instruction')} {fold_note}")] if hidden else members


def _loop_columns(loops: Sequence[_Loop]) -> list[list[_Loop]]:
    """Columns in which loops do not overlap. The shortest loops are nearest the text."""
    columns: list[list[_Loop]] = [[] for _ in range(_MAX_LOOP_DEPTH)]
    for top, bottom in loops:
        for column in columns:
            if all(bottom < other[0] or top > other[1] for other in column):
                column.append((top, bottom))
                break
    return [column for column in reversed(columns) if column]
