"""Operator shapes against the GPU's peaks, as a table and on a roofline. Enter lists a shape's kernels."""

from __future__ import annotations

from collections.abc import Hashable, Sequence
from dataclasses import replace

import numpy as np

from tui.analysis.operators.attribution import attribution_of
from tui.analysis.roofline.plot import draw_roofline, plot_height
from tui.analysis.roofline.scene import Scene
from tui.analysis.shapes.grouping import find_shapes, has_shapes
from tui.analysis.shapes.location import location_of
from tui.analysis.shapes.roofline import plotted, shape_scene, shape_subjects
from tui.analysis.shapes.shape import Shape
from tui.analysis.shapes.table import SHAPES, gpu_notes, has_operator_work, modelled_text, no_shapes_note
from tui.analysis.timeline.scope import Scope
from tui.core.arrays import Ints
from tui.core.drawing.lines import Line
from tui.core.kernels.labels import short_names
from tui.core.link import Link
from tui.core.tables.arrangement import Arrangement
from tui.core.tables.table import Table
from tui.core.units import human, human_time, percent, rate_text, short_number
from tui.core.wording import counted, list_names
from tui.screens.frame.page import Details, PageState, PageView
from tui.screens.timeline.pages.base import BlockPage
from tui.screens.timeline.state import TimelineState, Work
from tui.widgets.facts import fact_rows
from tui.widgets.rows import DeferredLines, Rows, message_rows
from tui.widgets.table import TableRows

_TALLEST_PLOT = 36
_KERNEL_WIDTH = 40
_NOTHING_TO_PLOT = "No shape here has both a FLOP rate and a byte rate. The Shapes page says why."


class ShapesPage(BlockPage):
    """A row's key is its shape's."""

    id, title, block = "shapes", "Shapes", SHAPES
    hides_lanes = True
    details_at = "below"
    empty = "No operator launched GPU work in this range."

    def is_offered(self, selected: TimelineState) -> bool:
        return has_operator_work(selected.index)

    def rows(self, selected: TimelineState, state: PageState) -> Rows:
        return (
            super().rows(selected, state)
            if has_shapes(selected.index)
            else message_rows(no_shapes_note(selected.index))
        )

    def row_keys(self, selected: TimelineState, table: Table) -> Ints:
        return np.array([shape.key for shape in selected.scope.once(find_shapes).ranked])

    def titles(self, view: PageView[TimelineState]) -> tuple[str, str]:
        title, scope = super().titles(view)[0], view.selected.scope
        if not has_shapes(scope.index):
            return title, ""
        gpus = ", ".join(peaks.name for peaks in scope.once(find_shapes).peaks) or "unknown GPU"
        return title, f"{gpus} · {modelled_text(scope)}"

    def details(self, view: PageView[TimelineState]) -> Details | None:
        return shape_details(view.selected.scope, view.item)

    def link(self, view: PageView[TimelineState]) -> Link | None:
        if (shape := _shape_at(view.selected.scope, view.item)) is None:
            return None
        return Link(item=Work(shape.label, attribution_of(view.selected.index).work[shape.rows]))

    def kernel(self, view: PageView[TimelineState]) -> str | None:
        shape = _shape_at(view.selected.scope, view.item)
        return next(iter(_kernels(view.selected.scope, shape)), None) if shape else None

    def moved(self, view: PageView[TimelineState]) -> TimelineState:
        return replace(view.selected, shape=view.item if isinstance(view.item, int) else None)


class RooflinePage(ShapesPage):
    id, title = "roofline", "Roofline"

    def is_offered(self, selected: TimelineState) -> bool:
        return has_shapes(selected.index) and bool(selected.make_scope(None, None).once(find_shapes).peaks)

    def depends_on(self, selected: TimelineState) -> Hashable:
        return selected.scope, selected.shape

    def rows(self, selected: TimelineState, state: PageState) -> Rows:
        shapes = selected.scope.once(find_shapes)
        if not (ranks := plotted(shapes)):
            return message_rows(_NOTHING_TO_PLOT)
        subjects = shape_subjects(shapes, ranks)
        key = selected.shape if selected.shape in subjects.keys.tolist() else int(subjects.keys[0])
        table = selected.scope.once(SHAPES.table).take(np.array(ranks))
        return _RooflineRows(table, state.arrangement, shape_scene(subjects, key))

    def item_for(self, view: PageView[TimelineState]) -> Hashable | None:
        scene = view.rows.scene if isinstance(view.rows, _RooflineRows) else None
        return None if scene is None or scene.focus is None else int(scene.subjects.keys[scene.focus])

    def details(self, view: PageView[TimelineState]) -> Details | None:
        return None


class _RooflineRows(TableRows):
    """The plot stays above the rows."""

    def __init__(self, table: Table, arrangement: Arrangement, scene: Scene) -> None:
        super().__init__(table, arrangement, scene.subjects.keys)
        self.scene = scene
        self._header: Sequence[Line] = ()

    def resize(self, width: int, height: int) -> None:
        if (width, height) == (self.width, self.height):
            return
        super().resize(width, height)
        table_height, scene, titles = 1 + min(max(height // 5, 3), len(self.table)), self.scene, super().header()
        plot = plot_height(width, min(height - table_height, _TALLEST_PLOT))
        self._header = DeferredLines(plot + len(titles), lambda: [*draw_roofline(scene, width, plot), *titles])

    def header(self) -> Sequence[Line]:
        return self._header


def shape_details(scope: Scope, key: Hashable | None) -> Details | None:
    if (shape := _shape_at(scope, key)) is None:
        return None
    return Details(shape.label, fact_rows("", _facts(scope, shape), gpu_notes(scope)), "enter lists its kernels")


def _shape_at(scope: Scope, key: Hashable | None) -> Shape | None:
    return next((shape for shape in scope.once(find_shapes).ranked if shape.key == key), None)


def _kernels(scope: Scope, shape: Shape) -> list[str]:
    """The most time first."""
    index = scope.index
    work = attribution_of(index).work[shape.rows]
    return [index.kernel_names[at] for at in index.times_of(work[index.kernel_of(work) >= 0]).stats.kernel]


def _facts(scope: Scope, shape: Shape) -> dict[str, str]:
    cost, rates, peaks = shape.cost, shape.rates, shape.peaks
    location = location_of(attribution_of(scope.index), shape.rows)
    saving = f"; a well-tuned kernel would save {human_time(shape.saving_ns)}" * bool(shape.saving_ns)
    facts = {"Time": f"{human_time(shape.gpu_ns)} in {counted(shape.count, 'call')}{saving}", "Note": rates.note}
    if peaks and rates.flops_per_s:
        achieved, peak = (
            rate_text(rate / 1e9, "GFLOP/s") for rate in (rates.flops_per_s, peaks.flops_per_s[shape.roof])
        )
        facts["Compute"] = f"{achieved}, {percent(rates.pct_of_flops)} of the {shape.roof} peak of {peak}"
    if peaks and rates.bytes_per_s:
        achieved, peak = (rate_text(rate / 1e9, "GB/s") for rate in (rates.bytes_per_s, peaks.bytes_per_s))
        cached = "; its tensors fit in the cache" * bool(cost and cost.bytes <= peaks.cache_bytes)
        facts["Memory"] = f"{achieved}, {percent(rates.pct_of_bandwidth)} of {peak}{cached}"
    facts |= {
        "Your code": location.line,
        "Module": location.module + f" and {location.modules - 1:,} more" * (location.modules > 1),
        "Library": location.library_line,
    }
    if cost:
        flops = f"{short_number(cost.flops)} FLOPs, " * bool(cost.flops)
        facts["Each call"] = f"{human_time(shape.mean_ns)}, {flops}at least {human(cost.bytes, 'Bytes')}"
        facts["Inputs"] = f"{shape.inputs_text} in {cost.type.name}"
    facts["Kernels"] = list_names(short_names(_kernels(scope, shape), _KERNEL_WIDTH), 2)
    return {label: text for label, text in facts.items() if text}
