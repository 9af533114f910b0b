"""Columns of one recording's tables as Arrow arrays. They outlive its model, which is far larger."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, TypeAlias

import pyarrow as pa

from tui.analysis.query.arrays import column_array, valid_unicode
from tui.analysis.recording import AnyAnalysis, Job
from tui.core.errors import InputError
from tui.core.tables.table import Column, Table
from tui.data.recording import Recording

Needs: TypeAlias = Mapping[str, Sequence[Column[Any]]]  # by table name


@dataclass
class Computed:
    synthetic: bool = False
    has_warnings: bool = False
    rows: dict[str, int] = field(default_factory=dict)
    columns: dict[tuple[str, str], pa.Array | None] = field(default_factory=dict)  # None: this kind lacks it

    @classmethod
    def about(cls, *analyses: AnyAnalysis) -> Computed:
        return cls(any(one.facts.synthetic for one in analyses), any(one.facts.warnings for one in analyses))

    @property
    def nbytes(self) -> int:
        return sum(array.nbytes for array in self.columns.values() if array is not None)

    def filled(self, needs: Needs, tables: Iterable[Table]) -> Computed:
        by_name = {table.name: table for table in tables}
        for name, columns in needs.items():
            table = by_name.get(name)
            for column in columns:
                has_column = table is not None and column.key in table
                self.columns[name, column.key] = column_array(table, column) if has_column else None
            self.rows[name] = 0 if table is None else len(table)
        return self


RunJobs: TypeAlias = Callable[[Sequence[Job[Computed]]], Iterable[Computed | InputError]]


def name_of(recording: Recording) -> str:
    """Its value in the `recording` column."""
    return str(valid_unicode(str(recording.path)))
