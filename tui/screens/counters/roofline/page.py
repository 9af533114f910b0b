"""Block 4: the roofline, a row for each of its points, and then the block's metrics."""

from __future__ import annotations

from collections.abc import Hashable, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache, partial
from pathlib import Path
from typing import Any

import numpy as np

from tui.analysis.counters.engine import Engine
from tui.analysis.counters.metric import Block
from tui.analysis.counters.selection import Selection
from tui.analysis.roofline.from_counters import dispatch_subjects, kernel_subjects, paired_origins, single_origin
from tui.analysis.roofline.legend import height_of, shown_roofs
from tui.analysis.roofline.report import points_table, roofline_record, scene_sections
from tui.analysis.roofline.roofs import Ceiling
from tui.analysis.roofline.scene import Origins, RoofChoice, Scene, Subjects
from tui.core.arrays import Ints
from tui.core.document import PrintOptions, Record, Report, Section
from tui.core.drawing.lines import cut
from tui.screens.counters.metrics.page import BlockPage
from tui.screens.counters.metrics.picture_rows import StackedRows
from tui.screens.counters.page import Explorer, Shown
from tui.screens.counters.roofline.details import explain_point
from tui.screens.counters.roofline.rows import PointKey, RooflineRows
from tui.screens.counters.state import Explored, Scope
from tui.screens.frame.dialogs import Choice
from tui.screens.frame.page import Details, PageState
from tui.widgets.rows import Rows, TextRows


class RooflinePage(BlockPage):
    shows_means = False
    room = "picture"

    def __init__(self, block: Block, engine: Engine) -> None:
        super().__init__(block, engine)
        # Moving the cursor changes the selection, but neither the points nor where they came from.
        self._subjects = lru_cache(maxsize=2)(_subjects)
        self._paired = lru_cache(maxsize=1)(_paired)

    def rows(self, selected: Explored, state: PageState) -> Rows:
        scene, names = self._scene(selected.scope, state.options or RoofChoice()), selected.lists.engine.kernel_names
        points = RooflineRows(scene, names, _matching(scene.subjects, names, state.arrangement.filter))
        return StackedRows(points, super().rows(selected, state))

    def titles(self, view: Shown) -> tuple[str, str]:
        title, note = super().titles(view)
        theoretical = not any(ceiling.measured for ceiling in _scene_of(view.rows).known)
        return title, note or "to measure the roofs: gputui bench, then --roofline FILE" * theoretical

    def item_for(self, view: Shown) -> Hashable | None:
        """The cursor stays on a metric or on a selected point, and otherwise goes to the first selected point."""
        scene, item = _scene_of(view.rows), view.item
        at = _position(scene.subjects, item)
        if isinstance(item, str) or not scene.selected.any() or (at is not None and scene.selected[at]):
            return item
        return PointKey(scene.subjects.are_dispatches, int(scene.subjects.keys[scene.selected.argmax()]))

    def moved(self, view: Shown) -> Explored:
        selected, item = view.selected, view.item
        if not isinstance(item, PointKey):
            return selected
        if item.is_dispatch:
            return selected.at(int(selected.lists.engine.workload.dispatches.kernel[item.key]), item.key)
        return selected.at(item.key)

    def details(self, view: Shown) -> Details | None:
        scene = _scene_of(view.rows)
        subjects = scene.subjects
        if (at := _position(subjects, view.item)) is None:
            return super().details(view)
        name = cut(view.selected.lists.engine.kernel_names[subjects.kernel[at]], 200)
        was = scene.origins.of(at) if scene.origins else None
        lay_out = partial(explain_point, subjects.points.point(at), was, subjects.points.ceilings)
        return Details(f"{'Dispatch ' * subjects.are_dispatches}{subjects.numbers[at]} {name}", TextRows(lay_out))

    def report(self, view: Shown) -> Report:
        return _RooflineReport(_scene_of(view.rows), view.selected.scope.listed, super().report(view))

    def action_next_type(self, screen: Explorer) -> None:
        scene = _scene_of(screen.panel.rows)
        used = scene.used_types(None)
        unused = [ceiling for ceiling in scene.known if ceiling.roof.kind != "memory" and ceiling not in used]
        self._choose(screen, types=_following(used + unused, self._choice(screen).types))

    def action_next_level(self, screen: Explorer) -> None:
        self._choose(screen, levels=_following(_scene_of(screen.panel.rows).all_levels, self._choice(screen).levels))

    def action_toggle_roofs(self, screen: Explorer) -> None:
        scene = _points_of(screen.panel.rows).drawn
        shown = shown_roofs(scene)

        def toggle(ceiling: Ceiling) -> None:
            is_level = ceiling.roof.kind == "memory"
            if names := frozenset(c.name for c in shown if (c.roof.kind == "memory") == is_level) ^ {ceiling.name}:
                self._choose(screen, **{"levels" if is_level else "types": names})
            else:
                screen.tell("A roofline needs one memory level and one data type.")

        choices = [
            Choice(f"{'Hide' if c in shown else 'Show'} {c.name}", partial(toggle, c), c.roof.kind,
                   f"{height_of(c)} {c.source}")
            for c in scene.known
        ]  # fmt: skip
        usual = Choice("Follow the kernel again", partial(self._choose, screen, levels=None, types=None))
        screen.choose("Roofs", [*choices, usual])

    def action_toggle_dispatches(self, screen: Explorer) -> None:
        assert screen.state
        selected = screen.state.selected
        if showing := self._choice(screen).dispatches or selected.dispatches != selected.dispatches.reset():
            screen.select(replace(selected, dispatches=selected.dispatches.reset()))
        self._choose(screen, dispatches=not showing)

    def _choice(self, screen: Explorer) -> RoofChoice:
        return (screen.state and screen.state.pages[self.id].options) or RoofChoice()

    def _choose(self, screen: Explorer, **changes: Any) -> None:
        screen.change_page(self.id, options=replace(self._choice(screen), **changes))

    def _scene(self, scope: Scope, choice: RoofChoice) -> Scene:
        selection = scope.selection
        by_dispatch = choice.dispatches or selection.dispatch_rows is not None
        listed = replace(scope.listed, normalisation="per_kernel")
        subjects = self._subjects(listed, by_dispatch)
        chosen = selection.rows if by_dispatch else selection.workload.dispatches.kernel[selection.rows]
        scene = Scene(subjects, np.isin(subjects.keys, chosen), choice)
        origins = None
        if scope.baseline_listed:
            origins = self._paired(subjects, listed, scope.baseline_listed, scope.chosen_pairs)
        if scope.baseline and scene.focus is not None:
            own = single_origin(scene.focus, scope.baseline)
            origins = origins.updated(own) if origins else own
        return replace(scene, origins=origins)


@dataclass(frozen=True)
class _RooflineReport:
    """The plot as the page shows it, for copying and exporting."""

    scene: Scene
    listed: Selection
    metrics: Report

    @property
    def path(self) -> Path:
        return self.metrics.path

    @property
    def heading(self) -> str:
        return self.metrics.heading

    @property
    def warnings(self) -> Sequence[str]:
        return self.metrics.warnings

    @property
    def synthetic(self) -> bool:
        return self.metrics.synthetic

    def to_json(self) -> Record:
        return self.metrics.to_json() | {"roofline": roofline_record(self.scene.subjects, self.listed)}

    def records(self) -> list[Record]:
        return points_table(self.scene.subjects, self.listed).records()

    def sections(self, layout: PrintOptions) -> list[Section]:
        tables = [section for section in self.metrics.sections(layout) if section.title.startswith("4.")]
        return scene_sections(self.scene, self.listed, layout) + tables


def _points_of(rows: Rows) -> RooflineRows:
    assert isinstance(rows, StackedRows) and isinstance(rows.upper, RooflineRows)
    return rows.upper


def _scene_of(rows: Rows) -> Scene:
    return _points_of(rows).scene


def _following(ceilings: Sequence[Ceiling], chosen: frozenset[str] | None) -> frozenset[str] | None:
    """Steps through the ceilings one at a time, and then back to the default, None."""
    steps = [None, *(frozenset([ceiling.name]) for ceiling in ceilings)]
    return steps[((steps.index(chosen) if chosen in steps else 0) + 1) % len(steps)]


def _subjects(listed: Selection, by_dispatch: bool) -> Subjects:
    return dispatch_subjects(listed) if by_dispatch else kernel_subjects(listed)


def _paired(subjects: Subjects, listed: Selection, baseline: Selection, pairs: tuple[tuple[str, str], ...]) -> Origins:
    return paired_origins(subjects, listed, baseline, dict(pairs))


def _position(subjects: Subjects, item: Hashable | None) -> int | None:
    if not isinstance(item, PointKey) or item.is_dispatch != subjects.are_dispatches:
        return None
    found = np.flatnonzero(subjects.keys == item.key)
    return int(found[0]) if len(found) else None


def _matching(subjects: Subjects, names: Sequence[str], text: str) -> Ints:
    words = text.casefold().split()
    named = np.array([all(word in name.casefold() for word in words) for name in names], dtype=bool)
    return np.flatnonzero(named[subjects.kernel])
