"""The tables of many recordings as one set of tables, computed a column at a time."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from difflib import get_close_matches
from functools import partial
from typing import Any, TypeAlias

import numpy as np
import pyarrow as pa

from tui.analysis.query.across import Portion, TablesAcross
from tui.analysis.query.arrays import chunked, text_array
from tui.analysis.query.computed import Computed, Needs, RunJobs, name_of
from tui.analysis.recording import AnyAnalysis
from tui.core.errors import InputError
from tui.core.tables.table import Column, ColumnType, Labels, Table, TableSpec
from tui.core.wording import counted, list_names
from tui.data.recording import Recording

MAX_KEPT_BYTES = 256 << 20  # of computed columns, which make the next query quick

_RECORDING = Column[Any]("recording", "Recording", "text", about="The recording's path")
_KIND = Column[Any]("kind", "Kind", "text", about="The kind of recording")
_KERNEL = Column[Any]("kernel", "Kernel", "kernel", about="The same as name, for joins")
_COMMON_TABLES = ("recordings", "kernels", "dispatches", "findings")

_RECORDINGS = TableSpec[AnyAnalysis](
    "recordings",
    "Recordings",
    "The files that one profiler run left for one process.",
    [
        Column("format", "Format", "text", about="What wrote it", get=lambda a: a.facts.format),
        Column("gpu", "GPU", "text", about="The GPU's model", get=lambda a: a.facts.gpu),
        Column("arch", "Architecture", "text", get=lambda a: a.facts.arch),
        Column("host", "Host", "text", get=lambda a: a.facts.origin.host or None),
        Column("process", "Process", "integer", about="The process ID", get=lambda a: a.facts.origin.process),
        Column("rank", "Rank", "integer", about="Its rank in the run", get=lambda a: a.facts.origin.rank),
        Column("world_size", "Ranks", "integer", about="Ranks in the run", get=lambda a: a.facts.origin.world_size),
        Column("synthetic", "Synthetic", "flag", about="Generated, not measured", get=lambda a: a.facts.synthetic),
        Column("warnings", "Warnings", "list", about="What was corrected or is missing",
               get=lambda a: list(a.facts.warnings)),
    ],
)  # fmt: skip

Wanted: TypeAlias = Mapping[str, Collection[str]]  # column keys by table name


@dataclass(frozen=True)
class Schema:
    """One table across kinds of recording, with the union of their columns."""

    name: str
    about: str
    kinds: list[str] = field(default_factory=list)
    columns: dict[str, Column[Any]] = field(default_factory=dict)

    def empty(self) -> pa.Table:
        return pa.table({key: chunked(column, []) for key, column in self.columns.items()})


@dataclass(frozen=True)
class Sources:
    """The recordings behind some rows."""

    recordings: list[Recording] = field(default_factory=list)
    synthetic: list[Recording] = field(default_factory=list)
    with_warnings: list[Recording] = field(default_factory=list)
    skipped: list[InputError] = field(default_factory=list)
    with_kernel: dict[str, set[Recording]] = field(default_factory=dict)

    @property
    def warnings(self) -> list[str]:
        warnings = [f"skipped {error}" for error in self.skipped]
        if 0 < len(self.synthetic) < len(self.recordings):
            warnings.append(f"synthetic data is mixed with measured data: {list_names(map(name_of, self.synthetic))}")
        if self.with_warnings:
            among = counted(len(self.with_warnings), "recording")
            warnings.append(f"there are warnings about {among}: SELECT recording, unnest(warnings) FROM recordings")
        return warnings


class Database:
    def __init__(
        self,
        recordings: Sequence[Recording],
        analysis: Callable[[Recording], AnyAnalysis],
        run: RunJobs,
        across: Sequence[TablesAcross] = (),
    ) -> None:
        """Reads nothing: every recording of a kind declares the same tables."""
        self.recordings, self._across = recordings, across
        self._run = run
        self._kept: dict[Recording, Computed] = {}
        self.schemas: dict[str, Schema] = {}
        for kind, recording in {recording.kind: recording for recording in self.recordings}.items():
            for table in _tables_of(analysis(recording)).values():
                self._declare(kind, table)
        for source in across:
            for table in source.tables:
                self._declare(source.kind, table)
                if source.about_recording:
                    self.schemas[table.name].columns["recording"] = replace(_RECORDING, about=source.about_recording)

    def schema(self, name: str) -> Schema:
        if name not in self.schemas:
            close = get_close_matches(name, self.schemas, 1, 0.75)
            advice = f"did you mean {close[0]}?" if close else f"they have {', '.join(self.schemas)}"
            raise InputError(f"These recordings have no table {name!r}; {advice}")
        return self.schemas[name]

    def gather(self, wanted: Wanted) -> tuple[dict[str, pa.Table], Sources]:
        """An unusable recording is skipped, unless all are."""
        sources, noted = Sources(), set[Recording]()
        parts: dict[str, list[Portion]] = {name: [] for name in wanted}
        skipped: dict[str, InputError] = {}
        for own, portion in self._portions(wanted):
            if isinstance(portion, InputError):
                skipped.setdefault(str(portion), portion)
                continue
            own = {name: keys for name, keys in own.items() if name in portion.computed.rows}
            for name in own:
                parts[name].append(portion)
            if portion.is_recording and portion.recording not in noted:
                noted.add(portion.recording)
                self._note(sources, portion.recording, portion.computed, own)
        sources.skipped.extend(skipped.values())
        if sources.skipped and not sources.recordings:
            raise sources.skipped[0]
        return {name: _stacked(self.schemas[name], keys, parts[name]) for name, keys in wanted.items()}, sources

    def _portions(self, wanted: Wanted) -> Iterator[tuple[Wanted, Portion | InputError]]:
        """Those of single recordings first, each with the part of `wanted` that it is for."""
        room = MAX_KEPT_BYTES - sum(computed.nbytes for computed in self._kept.values())
        for recording, own, computed in self._computed(wanted):
            if isinstance(computed, Computed):
                growth = computed.nbytes - (self._kept[recording].nbytes if recording in self._kept else 0)
                if growth <= room:
                    self._kept[recording], room = computed, room - growth
            yield own, computed if isinstance(computed, InputError) else Portion(recording, computed)
        for source in self._across:
            if own := self._of_kind(wanted, source.kind):
                needs = {name: self._lacking(name, keys, Computed()) for name, keys in own.items()}
                yield from ((own, portion) for portion in source.compute(needs))

    def _of_kind(self, wanted: Wanted, kind: str) -> Wanted:
        return {name: keys for name, keys in wanted.items() if kind in self.schemas[name].kinds}

    def _declare(self, kind: str, table: Table) -> None:
        schema = self.schemas.setdefault(table.name, Schema(table.name, table.about, [], {"recording": _RECORDING}))
        schema.kinds.append(kind)
        for column in table.columns:
            known = schema.columns.setdefault(column.key, column)
            if (known.type, known.unit) != (column.type, column.unit):  # kinds disagree: take what holds both
                wider: ColumnType = "number" if known.is_numeric and column.is_numeric else "text"
                unit = known.unit if known.unit == column.unit else ""
                schema.columns[column.key] = replace(known, type=wider, unit=unit)

    def _computed(self, wanted: Wanted) -> list[tuple[Recording, Wanted, Computed | InputError]]:
        """Each recording that has a wanted table, with those tables. Only columns that are not kept are computed."""
        owned, jobs, kept = {}, {}, dict(self._kept)
        for recording in self.recordings:
            if own := self._of_kind(wanted, recording.kind):
                owned[recording], known = own, kept.get(recording, Computed())
                needs = {
                    name: columns
                    for name, keys in own.items()
                    for columns in [self._lacking(name, keys, known)]
                    if columns or name not in known.rows
                }
                if needs:
                    jobs[recording] = partial(_compute, needs), [recording]
        results = dict(zip(jobs, list(self._run(list(jobs.values()))), strict=True))
        for recording, new in results.items():
            if isinstance(new, Computed) and (old := kept.get(recording)):
                new.rows, new.columns = new.rows | old.rows, new.columns | old.columns
        return [(recording, own, results.get(recording) or kept[recording]) for recording, own in owned.items()]

    def _lacking(self, name: str, keys: Collection[str], known: Computed) -> list[Column[Any]]:
        """With only their keys and types, since they may be sent to another process."""
        columns = (self.schemas[name].columns[k] for k in keys if k != "recording" and (name, k) not in known.columns)
        return [Column(column.key, "", column.type) for column in columns]

    def _note(self, sources: Sources, recording: Recording, computed: Computed, wanted: Wanted) -> None:
        sources.recordings.append(recording)
        sources.synthetic.extend([recording] * computed.synthetic)
        sources.with_warnings.extend([recording] * (computed.has_warnings and "recordings" not in wanted))
        for name, keys in wanted.items():
            for key in keys:
                if self.schemas[name].columns[key].type == "kernel" and (array := computed.columns[name, key]):
                    for kernel in array.dictionary.take(array.indices.unique()).to_pylist():
                        sources.with_kernel.setdefault(kernel, set()).add(recording)


def _compute(needs: Needs, analysis: AnyAnalysis) -> Computed:
    return Computed.about(analysis).filled(needs, _tables_of(analysis).values())


def _tables_of(analysis: AnyAnalysis) -> dict[str, Table]:
    tables = {"recordings": _RECORDINGS.of_rows(lambda: [analysis]), **analysis.tables}
    kernels = tables["kernels"]
    if "kernel" not in kernels:
        tables["kernels"] = kernels.with_columns({_KERNEL: partial(kernels.values, "name")})

    def kinds(table: Table) -> Labels:
        return Labels(np.zeros(len(table), np.int32), [analysis.recording.kind])

    for table in (tables[name] for name in _COMMON_TABLES):
        tables[table.name] = table.with_columns({_KIND: partial(kinds, table)})
    return tables


def _stacked(schema: Schema, keys: Collection[str], parts: Sequence[Portion]) -> pa.Table:
    def part(recording: Recording, computed: Computed, key: str) -> pa.Array:
        rows = computed.rows[schema.name]
        if key == "recording":
            return text_array(Labels(np.zeros(rows, np.int32), [name_of(recording)]))
        if (array := computed.columns[schema.name, key]) is not None:
            return array
        return text_array(Labels(np.full(rows, -1), [])) if schema.columns[key].is_text else pa.nulls(rows)

    columns = {key: column for key, column in schema.columns.items() if key in keys or key == "recording"}
    return pa.table(
        {key: chunked(column, [part(p.recording, p.computed, key) for p in parts]) for key, column in columns.items()}
    )
