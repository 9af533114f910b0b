"""A query's result as the screen holds it, and where its rows lead."""

from __future__ import annotations

import time
from collections.abc import Sequence, Set
from dataclasses import dataclass, replace
from functools import partial
from itertools import islice
from typing import Any

from tui.analysis.query.computed import name_of
from tui.analysis.query.database import Sources
from tui.analysis.query.result import ResultColumn, Row, as_table
from tui.core.drawing.lines import Line
from tui.core.link import Link
from tui.core.period import Period
from tui.core.tables.table import Table
from tui.screens.frame.page_screen import MAX_EXPORTED_ROWS
from tui.workspace import Workspace

MAX_ROWS = MAX_EXPORTED_ROWS
_PATH_WIDTH = 27


@dataclass(frozen=True, eq=False)
class Answer:
    sql: str
    columns: Sequence[ResultColumn]
    rows: Sequence[Row]
    table: Table
    sources: Sources
    kinds: Set[str]  # those that have every table in the result
    is_cut: bool
    seconds: float

    @property
    def warnings(self) -> list[str]:
        cut = f"Only the first {MAX_ROWS:,} rows are here; `gputui query --format csv` gives them all"
        return [cut] * self.is_cut + self.sources.warnings

    def link(self, row: int) -> Link | None:
        """To the dispatch, instruction or period, else the kernel, else the recording that the row names."""
        pairs = zip(self.columns, self.rows[row], strict=True)
        cells = [(column, value) for column, value in pairs if column.source and value is not None]

        def cell(*endings: str) -> Any:
            return next((value for column, value in cells if column.source.endswith(endings)), None)

        kernel = next((value for column, value in cells if column.is_kernel), None)
        path, kind = cell(".recording"), cell("recordings.kind", "kernels.kind", "dispatches.kind", "findings.kind")
        candidates = [r for r in self.sources.recordings if path in (None, name_of(r)) and kind in (None, r.kind)]
        candidates = [r for r in candidates if r.kind in self.kinds] or candidates
        if kernel is not None:
            candidates = [r for r in candidates if r in self.sources.with_kernel.get(kernel, ())]
        if not candidates or (len(candidates) > 1 and kernel is None and path is None):
            return None
        link = Link(candidates[0].kind, candidates[0].path, kernel=kernel, metric=cell("metrics.id"))
        if len(candidates) > 1:  # IDs and times mean something only within one recording
            return link
        dispatch, instruction = cell("dispatches.id", ".dispatch", ".dispatch_id"), cell(".instruction")
        start, end, duration = cell(".start_ns"), cell(".end_ns"), cell(".duration_ns")
        period = None
        if dispatch is None and start is not None and (end, duration) != (None, None):
            period = Period(int(start), int(start) + int(duration) if end is None else int(end))
        if (kernel, path, dispatch, instruction, period) == (None,) * 5:
            return None
        return replace(link, dispatch=dispatch, instruction=instruction, period=period)


def answer(workspace: Workspace, sql: str) -> Answer:
    from tui.analysis.query.engine import run_query

    started, database = time.monotonic(), workspace.database
    with run_query(database, sql) as query:
        rows = list(islice(query.result().rows, MAX_ROWS + 1))
    is_cut, rows = len(rows) > MAX_ROWS, rows[:MAX_ROWS]
    table = as_table(query.columns, rows)
    for column in query.columns:
        if column.source.endswith(".recording"):
            table = _with_short_paths(table, column.name, [name_of(r) for r in database.recordings])
    schemas = [database.schemas[column.lineage.table] for column in query.columns if column.lineage]
    kinds = {r.kind for r in database.recordings if all(r.kind in schema.kinds for schema in schemas)}
    return Answer(sql, query.columns, rows, table, query.sources, kinds, is_cut, time.monotonic() - started)


def _with_short_paths(table: Table, key: str, paths: Sequence[str]) -> Table:
    """Draws only the part of each path that tells the recordings apart. Sorting and exports keep all of it."""
    parts = [path.split("/") for path in paths]
    while min(map(len, parts)) > 1 and len({folders[0] for folders in parts}) == 1:
        parts = [folders[1:] for folders in parts]
    while min(map(len, parts)) > 1 and len({folders[-1] for folders in parts}) == 1:
        parts = [folders[:-1] for folders in parts]
    texts, half = ["/".join(folders) for folders in parts], _PATH_WIDTH // 2
    labels = [text if len(text) <= _PATH_WIDTH else f"{text[:half]}…{text[-half:]}" for text in texts]
    short = dict(zip(paths, labels, strict=True))
    width = max(len(key) + 1, *map(len, short.values()))

    def cell(shown: Table, row: int) -> Line:
        return [(short.get(shown.labels(key)[row] or "", ""), "muted")]

    return table.with_columns({replace(table.column(key), cell=cell, width=width): partial(table.values, key)})
