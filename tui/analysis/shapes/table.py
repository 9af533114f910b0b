"""The table of shapes, and what it can and cannot tell."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from tui.analysis.operators.attribution import Attribution, attribution_of
from tui.analysis.operators.origin import NO_OPERATORS, lacks_host_activity
from tui.analysis.roofline.plot import draw_roofline
from tui.analysis.shapes.grouping import find_shapes, has_shapes
from tui.analysis.shapes.location import Location, location_of
from tui.analysis.shapes.roofline import plotted, shape_scene, shape_subjects
from tui.analysis.shapes.shape import Shape
from tui.analysis.timeline.facts import no_gpu_times_note
from tui.analysis.timeline.index import TimelineIndex
from tui.analysis.timeline.scope import Scope
from tui.analysis.timeline.tables.block import Block
from tui.core.document import PrintOptions, Section
from tui.core.drawing.lines import Line, plain
from tui.core.tables.printing import table_section
from tui.core.tables.table import Column, Table, TableSpec
from tui.core.units import percent, rate_text
from tui.data.timeline.attributes import Sizes

_ONLY_GRAPHS = (
    "This trace has no shapes, because its kernels are replayed from graphs. They need a matching trace of the graphs' "
    "capture beside it, recorded with record_shapes=True and named graph_capture*.json."
)
_NO_SHAPES = (
    "This trace has no shapes, so operators cannot be held against the GPU's peaks. To add them, pass "
    "record_shapes=True to torch.profiler.profile or emit_nvtx, or record with gputui collect --mode pytorch."
)
_PLOT_SIZE = 100, 22


@dataclass(frozen=True, eq=False)
class _Row:
    rank: int
    shape: Shape
    attribution: Attribution

    @cached_property
    def location(self) -> Location:
        return location_of(self.attribution, self.shape.rows)


def _lists(sizes: Sizes) -> list[object]:
    return [size if isinstance(size, int) else _lists(size) for size in sizes]


def _operator_cell(table: Table, row: int) -> Line:
    """Without the prefixes that would push "backward" out of a narrow column."""
    name = table.value("operator", row).removeprefix("aten::")
    return [(name.removeprefix("_scaled_dot_product_").removeprefix("native_"), "")]


def _rate_cell(key: str, unit: str) -> Callable[[Table, int], Line]:
    return lambda table, row: [(rate_text(value / 1e9, unit) if (value := table.value(key, row)) else "", "")]


_SPEC = TableSpec[_Row]("shapes", "Shapes", "An operator's calls with the same inputs, against the GPU's peaks.", [
    Column("rank", "#", "integer", about="By the time that could be saved", need=94),
    Column("operator", "Operator", "text", need=100, width=18, cell=_operator_cell, get=lambda row: row.shape.operator),
    Column("sizes", "Shape", "text", need=95, get=lambda row: row.shape.sizes),
    Column("dims", "Inputs", "list", about="The sizes of each input", need=0,
           get=lambda row: _lists(row.shape.inputs.dims)),
    Column("kind", "Kind", "text", need=0, get=lambda row: row.shape.cost and row.shape.cost.kind),
    Column("dtype", "Type", "text", about="The type that it computes in", need=55, get=lambda row: row.shape.precision),
    Column("count", "Calls", "integer", alias="calls", need=45, get=lambda row: row.shape.count),
    Column("gpu_ns", "Time", "integer", "ns", alias="time", need=90, get=lambda row: row.shape.gpu_ns),
    Column("flops", "FLOPs", "integer", about="Of one call", need=0,
           get=lambda row: row.shape.cost and row.shape.cost.flops),
    Column("bytes", "Bytes", "integer", "Bytes", "The least that one call can move", need=0,
           get=lambda row: row.shape.cost and round(row.shape.cost.bytes)),
    Column("flops_per_s", "Compute", unit="FLOP/s", need=50, width=13, cell=_rate_cell("flops_per_s", "GFLOP/s"),
           get=lambda row: row.shape.rates.flops_per_s),
    Column("bytes_per_s", "Memory", unit="Bytes/s", need=40, width=10, cell=_rate_cell("bytes_per_s", "GB/s"),
           get=lambda row: row.shape.rates.bytes_per_s),
    Column("pct_of_flops", "Of compute peak", unit="%", need=0, get=lambda row: row.shape.rates.pct_of_flops),
    Column("pct_of_bandwidth", "Of bandwidth", unit="%", need=0, get=lambda row: row.shape.rates.pct_of_bandwidth),
    Column("pct_of_peak", "Of peak", unit="%", about="Of the nearer roof: compute or memory", alias="peak", need=92,
           bar=True, sparse=True, get=lambda row: row.shape.rates.pct_of_peak),
    Column("limit", "Roof", "text", about="The nearer one", need=35,
           get=lambda row: "cache" if row.shape.rates.in_cache else row.shape.rates.limit),
    Column("saving_ns", "To save", "integer", "ns", "With a well-tuned kernel; an estimate", alias="saving", need=96,
           sparse=True, get=lambda row: row.shape.saving_ns),
    Column("module", "Module", "text", about="The one with the most time", need=0,
           get=lambda row: row.location.module or None),
    Column("line", "Python line", "text", need=0, get=lambda row: row.location.line or None),
    Column("note", "Note", "text", about="Why figures are unknown", need=0,
           get=lambda row: row.shape.rates.note or None),
])  # fmt: skip


def has_operator_work(index: TimelineIndex) -> bool:
    return bool(len(index.gpu_work)) and (index.is_pytorch or has_shapes(index))


def no_shapes_note(index: TimelineIndex) -> str:
    if lacks_host_activity(index):
        return f"{NO_OPERATORS} Shapes also need record_shapes=True."
    attribution = attribution_of(index)
    return _ONLY_GRAPHS if attribution.graph_notes and not attribution.calls.is_operator.any() else _NO_SHAPES


def modelled_text(scope: Scope) -> str:
    shapes = scope.once(find_shapes)
    return f"{percent(100 * shapes.modelled_ns / (shapes.total_ns or 1))} of the GPU time is modelled"


def gpu_notes(scope: Scope) -> list[str]:
    """What is unknown or assumed about the GPU."""
    shapes = scope.once(find_shapes)
    if shapes.peaks or not shapes.ranked:
        return [peaks.assumption for peaks in shapes.peaks if peaks.assumption]
    names = [gpu.name or gpu.arch for gpu in scope.index.timeline.gpus if gpu.name or gpu.arch]
    cause = f"The peaks of {names[0]} are unknown" if names else "The trace does not name its GPU"
    return [f"{cause}, so shapes have times only."]


def _notes(scope: Scope) -> list[str]:
    if not has_shapes(scope.index):
        return [no_shapes_note(scope.index)]
    if not len(scope.index.gpu_work):
        return [no_gpu_times_note(scope.index)]
    gpus = " and ".join(peaks.name for peaks in scope.once(find_shapes).peaks)
    against = f" against the dense peaks of {gpus}" * bool(gpus)
    return [f"Apart from communication, {modelled_text(scope)}{against}.", *gpu_notes(scope)]


def _table(scope: Scope) -> Table:
    def rows() -> list[_Row]:
        attribution = attribution_of(scope.index)
        return [_Row(rank, shape, attribution) for rank, shape in enumerate(scope.once(find_shapes).ranked)]

    return _SPEC.of_rows(rows)


def _section(table: Table, scope: Scope, options: PrintOptions, max_rows: int | None) -> Section:
    """The roofline is printed only when the block is asked for by name."""
    in_tflops = replace(table.column("flops_per_s"), unit="TFLOP/s")
    shown = table.with_columns({in_tflops: lambda: np.asarray(table.numbers("flops_per_s"), float) / 1e12})
    section, shapes = table_section(shown, options, max_rows, _notes(scope)), scope.once(find_shapes)
    if max_rows is None and (ranks := plotted(shapes)):
        plot = draw_roofline(shape_scene(shape_subjects(shapes, ranks)), *_PLOT_SIZE)
        return replace(section, picture=[plain(line).rstrip() for line in plot])
    return section


SHAPES = Block(
    "shapes",
    _table,
    section=_section,
    by_default=lambda scope: has_operator_work(scope.index),
    print_empty=lambda _: True,
)
