"""Instructions: the listing with its costs, and the source. The cursor of each moves the other's."""

from __future__ import annotations

from collections.abc import Hashable, Sequence
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, Any

from tui.analysis.isa.instructions import Category
from tui.analysis.thread_trace.scope import WaveScope
from tui.analysis.thread_trace.tables import FIGURES, cost_table, listing_table
from tui.core.drawing.lines import Line, heat_bar
from tui.core.errors import InputError
from tui.core.kernels.labels import short_names
from tui.core.link import Link
from tui.core.source import Location, short_location
from tui.core.tables.table import Table
from tui.core.units import percent, short_number
from tui.screens.frame.dialogs import Choice
from tui.screens.frame.page import Details, PageState, ScreenState
from tui.screens.thread_trace.details import group_details, instruction_details
from tui.screens.thread_trace.page import SEARCH_HINT, TracePage, TraceView
from tui.screens.thread_trace.state import TraceState
from tui.widgets.assembly import AssemblyRows
from tui.widgets.columns import Slot
from tui.widgets.rows import Rows
from tui.widgets.source import SourceRows

if TYPE_CHECKING:
    from tui.screens.thread_trace.screen import ThreadTraceScreen

_NEEDS = {"hits": 80, "latency": 95, "stall": 75, "idle": 73, "samples": 95, "issued": 60, "stalled": 75}
_NEVER_LINKED = (Category.VALU, Category.SALU, Category.MATRIX)


class SourceCostRows(SourceRows):
    def __init__(self, scope: WaveScope, query: str) -> None:
        super().__init__(scope.program, {group.key: group.cost for group in scope.groups("source line")}, query)
        self._scope, self._largest = scope, max(self.weights.values(), default=0)

    def own_slots(self) -> list[Slot]:
        cost = Slot("cost", "Samples" if self._scope.sampled else "Cycles", 7, right=True, need=20)
        return [cost, Slot("bar", "", 6, need=50), Slot("share", "Share", 6, right=True)]

    def own_cells(self, line: Location, widths: dict[str, int]) -> dict[str, Line]:
        if (cost := self.weights.get(line)) is None:
            return {}
        return {"cost": [(short_number(cost), "muted")], **_share_cells(self._scope, cost, self._largest, widths)}

    def stand_in(self, rows: Sequence[int]) -> int:
        return self._scope.costliest(rows)


class InstructionCostRows(AssemblyRows):
    def __init__(self, selected: TraceState) -> None:
        self._scope = scope = selected.scope
        self._mean, self._branches = selected.mean, selected.links.branches
        self._ran, self._largest = set(scope.ran.tolist()), int(scope.cost.max())
        loops = [(top, bottom) for top, bottom in scope.program.loops if scope.sampled or bottom in self._ran]
        folded = scope.foldable if selected.folded else frozenset()
        note = "without samples" if scope.sampled else "without hits"
        super().__init__(scope.program, loops, selected.query, folded, note)
        self.source = SourceCostRows(scope, selected.query)

    @property
    def natural_width(self) -> int:
        """With every figure and operand in view."""
        return 10 + sum(slot.width + 1 for slot in self.own_slots()) + self.text_width

    def own_slots(self) -> list[Slot]:
        columns, slots = self._scope.columns, []
        for column in (column for column in FIGURES if column.key in columns):
            digits = len(short_number(min(int(columns[column.key].max()), 999_999)))
            width = max(len(column.title), digits, 5)
            slots.append(Slot(column.key, column.title, width, right=True, need=_NEEDS[column.key]))
        slots += [Slot("bar", "", 5, 16, need=90), Slot("share", "Share", 6, right=True, need=85)]
        return slots + [Slot("reason", "Stalled on", 11, 17, need=73)] * ("stalled" in columns)

    def own_cells(self, row: int, widths: dict[str, int]) -> dict[str, Line]:
        if row not in self._ran:
            return {}
        scope = self._scope
        cells = _share_cells(scope, int(scope.cost[row]), self._largest, widths)
        cells["reason"] = [(reason, "muted") for reason, _ in scope.stall_reasons([row])[:1]]
        for name, values in scope.columns.items():
            value = round(values[row] / scope.costs.hits[row], 1) if self._mean and name != "hits" else int(values[row])
            role = "muted" if name == "hits" or not value else "bold" if name in ("latency", "samples") else ""
            cells[name] = [(short_number(value) if value else "·", role)]
        return cells

    def spans(self, row: int) -> Line:
        text, branch = self.assembly.text[row], self._branches.get(row)
        spans = super().spans(row) if row in self._ran else [(text, "muted")]
        if branch and branch.executed and branch.taken is not None and text.startswith("s_cbranch"):
            spans.append((f"  taken {branch.taken / branch.executed:.0%}", "muted italic"))
        return spans

    def text(self, row: int) -> str | None:
        if (item := self.key(row)) is None:
            return None
        code, figures = self._scope.program.code, (str(values[item]) for values in self._scope.columns.values())
        return "\t".join([self.assembly.address(item), code.text[item], *figures, code.source[item]]).strip()


class InstructionsPage(TracePage):
    id, title = "instructions", "Instructions"
    screen_keys = ("waves", "mean", "idle", "timeline")

    def depends_on(self, selected: TraceState) -> Hashable:
        return selected.scope, selected.links, selected.mean, selected.folded, selected.query

    def rows(self, selected: TraceState, state: PageState) -> Rows:
        return InstructionCostRows(selected)

    def item_for(self, view: TraceView) -> Hashable | None:
        """The costliest at first; and where a row has been folded away, the nearest."""
        assert isinstance(view.rows, InstructionCostRows)
        wanted = view.item if isinstance(view.item, int) else next(iter(view.selected.scope.ranking), 0)
        shown = view.rows.places
        return wanted if wanted in shown else min(shown, key=lambda row: abs(row - wanted), default=None)

    def instruction(self, view: TraceView) -> int | None:
        return view.item if isinstance(view.item, int) else None

    def titles(self, view: TraceView) -> tuple[str, str]:
        scope = view.selected.scope
        title = f"Instructions · {short_names([scope.main_kernel], 48)[0]}"
        return title + " · cycles per hit" * view.selected.mean, f"shares of {scope.cost_name}"

    def details(self, view: TraceView) -> Details | None:
        selected, row = view.selected, self.instruction(view)
        if line := selected.line:
            return group_details(selected, short_location(line), selected.program.rows_of_line.get(line, []))
        if row is None:
            return None
        targets = {Category.BRANCH: "its target", Category.WAIT: "what it waits for"}
        if selected.links.of(row):
            hint = f"enter: {targets.get(Category(selected.program.categories[row]), 'its wait')}"
        else:
            hint = "enter: its source line" * bool(selected.program.locations[row])
        return instruction_details(selected, row, hint)

    def exported(self, view: TraceView) -> Table:
        scope = view.selected.scope
        return cost_table(scope, "source line") if view.selected.line else listing_table(scope)

    def can(self, action: str, view: TraceView) -> bool:
        return not action.endswith("_match") or bool(view.selected.query)

    def at_instruction(self, state: ScreenState[TraceState], row: int) -> ScreenState[TraceState]:
        folded = state.selected.folded and row not in state.selected.scope.foldable
        return replace(state.with_page(self.id, item=row), selected=replace(state.selected, folded=folded, line=None))

    def show_line(self, screen: ThreadTraceScreen, line: Location) -> None:
        """The listing follows, to the line's costliest instruction."""
        selected, listing = replace(screen.selected, line=line), screen.panel.rows
        screen.select(selected)
        if shown := [row for row in selected.program.rows_of_line.get(line, ()) if listing.find(row) is not None]:
            screen.change_page(self.id, item=selected.scope.costliest(shown))

    def activate(self, screen: ThreadTraceScreen) -> bool:
        row = self._row(screen)
        follow = partial(self._follow, screen, row)
        follow() if screen.selected.program.categories[row] in _NEVER_LINKED else screen.read_waves(follow)
        return True

    def action_fold(self, screen: ThreadTraceScreen) -> None:
        screen.select(replace(screen.selected, folded=not screen.selected.folded))

    def action_next_stop(self, screen: ThreadTraceScreen, step: int = 1) -> None:
        scope, line = screen.selected.scope, screen.selected.line
        ranking: list[Any] = [group.key for group in scope.groups("source line")] if line else scope.ranking
        current = line or self._row(screen)
        if ranking:
            at = min(max(ranking.index(current) + step, 0), len(ranking) - 1) if current in ranking else 0
            self.show_line(screen, ranking[at]) if line else self._show_row(screen, ranking[at])

    def action_previous_stop(self, screen: ThreadTraceScreen) -> None:
        self.action_next_stop(screen, -1)

    def action_search(self, screen: ThreadTraceScreen) -> None:
        title, hint = ("source", "Text in a line.") if screen.selected.line else ("instructions", SEARCH_HINT)
        screen.ask_query(f"Search the {title}", hint, lambda query: self._to_match(screen, query, 1))

    def action_next_match(self, screen: ThreadTraceScreen) -> None:
        self._to_match(screen, screen.selected.query, 1)

    def action_previous_match(self, screen: ThreadTraceScreen) -> None:
        self._to_match(screen, screen.selected.query, -1)

    def _row(self, screen: ThreadTraceScreen) -> int:
        item = screen.state.with_page(self.id).page_state.item if screen.state else None
        return item if isinstance(item, int) else 0

    def _show_row(self, screen: ThreadTraceScreen, row: int) -> None:
        assert screen.state
        screen.change(self.at_instruction(screen.state, row))

    def _to_match(self, screen: ThreadTraceScreen, query: str, step: int) -> None:
        line, source = screen.selected.line, screen.source.rows
        if line and isinstance(source, SourceRows):
            if (place := _following(source.matching(query), source.find(line) or 0, step)) is not None:
                return self.show_line(screen, source.key(place) or line)
        elif (row := _following(screen.selected.program.matching_rows(query), self._row(screen), step)) is not None:
            return self._show_row(screen, row)
        raise InputError(f"Nothing matches {query!r}")

    def _follow(self, screen: ThreadTraceScreen, row: int) -> None:
        program, links = screen.selected.program, screen.selected.links
        choices = [
            Choice(program.text[other], partial(screen.follow, Link(instruction=other)), program.address(other),
                   program.place(other))
            for other in links.of(row)
        ]  # fmt: skip
        if len(choices) == 1:
            choices[0].run()
        elif choices:
            screen.choose("It waits for" if row in links.waits_for else "Go to", choices)
        else:
            screen.focus_pane(screen.source if program.locations[row] else screen.details)


def _share_cells(scope: WaveScope, cost: int, largest: int, widths: dict[str, int]) -> dict[str, Line]:
    share = (percent(scope.pct(cost)), "" if cost * 20 > largest else "muted")
    return {"bar": heat_bar(cost, largest, widths.get("bar", 0)), "share": [share]}


def _following(places: Sequence[int], current: int, step: int) -> int | None:
    """The next place in this direction, wrapping round at the end."""
    ordered = places[::step]
    return next((place for place in ordered if (place - current) * step > 0), ordered[0] if ordered else None)
