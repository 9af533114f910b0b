"""The roofline as tables, in JSON and in a printed report."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cache, partial
from typing import Any, NamedTuple

import numpy as np

from tui.analysis.counters.selection import Selection
from tui.analysis.roofline.figure import scene_plot
from tui.analysis.roofline.from_counters import dispatch_subjects, kernel_subjects, paired_origins, single_origin
from tui.analysis.roofline.legend import ORIGIN, OTHER_LEVEL, height_of, shown_roofs
from tui.analysis.roofline.points import Point, rate_change_pct
from tui.analysis.roofline.roofs import Ceiling
from tui.analysis.roofline.scene import Origins, Scene, Subjects
from tui.core.document import PrintOptions, Record, Section
from tui.core.drawing.canvas import picture
from tui.core.drawing.figure import Plot
from tui.core.tables.printing import kernel_labels, table_section
from tui.core.tables.table import Column, Table, TableSpec
from tui.core.wording import counted

_WIDTH, _HEIGHT = 98, 24
_NAME_WIDTH = 40


class _Row(NamedTuple):
    number: int
    kernel: str
    point: Point


_POINTS = TableSpec[_Row](
    "roofline",
    "4 Roofline",
    "A kernel's point on the roofline.",
    [
        Column("rank", "#", "integer", get=lambda r: r.number),
        Column("dispatch", "ID", "integer", get=lambda r: r.number),
        Column("kernel", "Kernel", "kernel"),
        Column("data_type", "Type", "text", about="The one that it mostly uses",
               get=lambda r: r.point.data_type and r.point.data_type.name),
        Column("rate", "Gop/s", about="In the row's unit", sparse=True, get=lambda r: r.point.rate),
        Column("unit", "Unit", "text", need=0, get=lambda r: r.point.data_type and r.point.data_type.roof.unit),
        Column("intensity", "Op/B by level", "list", need=0, get=lambda r: r.point.intensity),
        Column("limit", "Limit", "text", about="The nearest roof", get=lambda r: r.point.limit and r.point.limit.name),
        Column("pct_of_limit", "% of roof", unit="%", sparse=True, get=lambda r: r.point.pct_of_limit),
        Column("pct_of_roofs", "% of each roof", "list", need=0, get=lambda r: r.point.pct),
        Column("unavailable", "Not plotted", "text", about="Why it has no point", get=lambda r: r.point.reason),
        Column("caveat", "Caveat", "text", about="Why it is above its roof", need=0, get=lambda r: r.point.caveat),
    ],
)  # fmt: skip
_INTENSITY = Column[Any]("intensity", "Op/B", about="Operations per byte, at the outermost memory level that it uses")

_CEILINGS = TableSpec[Ceiling](
    "ceilings",
    "Roofs",
    "A roof of the GPU.",
    [
        Column("name", "Roof", "text"),
        Column("kind", "Kind", "text", get=lambda c: c.roof.kind),
        Column("value", "Height"),
        Column("unit", "Unit", "text", get=lambda c: c.roof.unit),
        Column("source", "Source", "text"),
    ],
)


def roofline_sections(selection: Selection, baseline: Selection | None, options: PrintOptions) -> list[Section]:
    """Points are kernels, or dispatches where a filter picked those."""
    if selection.engine.architecture.family is None or not len(selection.rows):
        return []
    subjects = kernel_subjects(selection) if selection.dispatch_rows is None else dispatch_subjects(selection)
    origins = _origins(subjects, selection, baseline) if baseline else None
    return scene_sections(Scene(subjects, np.ones(len(subjects.keys), dtype=bool), origins=origins), selection, options)


def roofline_record(subjects: Subjects, selection: Selection) -> Record:
    ceilings = _CEILINGS.of_rows(lambda: subjects.points.ceilings)
    points = _POINTS.of_rows(lambda: _rows(subjects, selection)).without(_unused_number(subjects))
    return {"ceilings": ceilings.records(), "points": points.records()}


def points_table(subjects: Subjects, selection: Selection, items: Sequence[int] | None = None) -> Table:
    """With a column for the intensity at each of this GPU's memory levels."""
    rows = cache(lambda: _rows(subjects, selection, items))

    def intensities(level: str) -> list[float | None]:
        return [row.point.intensity.get(level) for row in rows()]

    table = _POINTS.of_rows(rows).without(_unused_number(subjects), "intensity", "pct_of_roofs")
    return table.with_columns({
        Column(f"intensity_{level}", f"Op/B {level}", sparse=True): partial(intensities, level)
        for level in subjects.points.bandwidth
    })  # fmt: skip


def kernel_points_table(selection: Callable[[], Selection]) -> Table:
    """With the same columns for every GPU."""
    table = _POINTS.of_rows(lambda: _rows(kernel_subjects(chosen := selection()), chosen))
    return table.without("dispatch", "intensity", "pct_of_roofs").with_columns({_INTENSITY: lambda: [
        next(iter(by_level.values()), None) for by_level in table.numbers("intensity")
    ]})  # fmt: skip


def _rows(subjects: Subjects, selection: Selection, items: Sequence[int] | None = None) -> list[_Row]:
    names, items = selection.engine.kernel_names, range(len(subjects.keys)) if items is None else items
    return [_Row(int(subjects.numbers[at]), names[subjects.kernel[at]], subjects.points.point(at)) for at in items]


def _unused_number(subjects: Subjects) -> str:
    return "rank" if subjects.are_dispatches else "dispatch"


def scene_sections(scene: Scene, selection: Selection, options: PrintOptions) -> list[Section]:
    from tui.analysis.roofline.plot import draw_roofline  # JSON and CSV do not need it

    subjects = scene.subjects
    noun = "dispatch" if subjects.are_dispatches else "kernel"
    items = sorted({*range(min(options.top_rows, len(subjects.keys))), *[scene.focus or 0][: len(subjects.keys)]})
    points = [subjects.points.point(item) for item in items]
    plotted = bool((subjects.points.reason < 0).any())
    if not plotted and len({point.reason for point in points}) == 1 and not any(point.limit for point in points):
        return [Section("4 Roofline", notes=[f"No {noun} can be plotted: {points[0].reason}."])]

    notes = [_key(scene)] * plotted
    notes += dict.fromkeys(f"{'!' if p.well_above else 'Over 100% is'} {p.caveat}" for p in points if p.caveat)
    notes += [note for note in dict.fromkeys(c.roof.note for c in shown_roofs(scene)) if note and plotted]
    if len(items) < len(subjects.keys):
        notes.append(f"{counted(len(subjects.keys) - len(items), f'more {noun}')}: --format json has every kernel.")
    narrow = replace(options, name_width=options.name_width and min(options.name_width, _NAME_WIDTH))
    section = table_section(_printed_points(scene, items, selection), narrow, notes=notes)
    plot = picture(draw_roofline(scene, _WIDTH, _HEIGHT)) if plotted else []
    ceilings = [(c.name, c.roof.kind, height_of(c), c.source) for c in scene.known]
    names = selection.engine.kernel_names

    def figure() -> Plot:
        labels = kernel_labels(names, narrow)
        return scene_plot(scene, [labels[name] for name in names])

    roofs = Section("Roofs", ("Roof", "Kind", "Height", "Source"), "<<><", ceilings, detail=True)
    return [replace(section, picture=plot, figure=figure if plotted else None), roofs]


def _origins(subjects: Subjects, selection: Selection, baseline: Selection) -> Origins:
    """One kernel against one kernel is the comparison that was asked for, whatever they are called."""
    kernels = baseline.workload.dispatches.kernel[baseline.rows]
    if len(subjects.keys) == 1 and len(set(kernels.tolist())) == 1:
        return single_origin(0, baseline)
    return paired_origins(subjects, selection, baseline)


def _key(scene: Scene) -> str:
    key = "Intensity is in operations per byte. A point lies at the outermost level that it uses"
    key += f"; {OTHER_LEVEL} is the same point at another level" * (scene.focus is not None)
    return key + f"; {ORIGIN} is where it was in the baseline" * (scene.origins is not None) + "."


def _printed_points(scene: Scene, items: list[int], selection: Selection) -> Table:
    points = [scene.subjects.points.point(item) for item in items]
    earlier = [scene.origins.of(item) if scene.origins else None for item in items]
    limit = "Limit" if any(point.rate for point in points) else "Busiest level"
    table = points_table(scene.subjects, selection, items).with_columns({
        Column("limit", limit, "text"): lambda: [p.limit and p.limit.name + " !" * p.well_above for p in points],
        Column("baseline", "Baseline", sparse=True): lambda: [was and was.rate for was in earlier],
        Column("change", "Change", unit="%", sparse=True): lambda: list(map(rate_change_pct, points, earlier)),
    })  # fmt: skip
    first = [table.columns[0].key, "kernel", "data_type", *(f"intensity_{level.name}" for level in scene.levels)]
    return table.select(*first, "rate", "baseline", "change", "limit", "pct_of_limit", "unavailable")
