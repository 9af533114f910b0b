"""The tables that are made from several recordings: ranks, comparisons, series and joined kernels."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from tui.analysis.operators.changes import COMPARISONS
from tui.analysis.query.computed import Computed, Needs, RunJobs, name_of
from tui.analysis.ranks.report import RanksReport
from tui.analysis.ranks.run import Summarise, merge_runs, sort_outcomes
from tui.analysis.recording import AnyAnalysis
from tui.analysis.series.series import Series
from tui.analysis.series.tables import series_table
from tui.analysis.timeline.recording import TimelineAnalysis
from tui.core.errors import InputError
from tui.core.grouping import grouped
from tui.core.tables.table import Column, Table
from tui.data.recording import Recording

_BASELINE = Column[Any](
    "baseline", "Baseline", "text", about="The path of the --baseline, or else of the first timeline"
)


class Portion(NamedTuple):
    """Some rows, with what their `recording` column names."""

    recording: Recording
    computed: Computed
    is_recording: bool = True  # a run's folder is none


Portions: TypeAlias = Iterator[Portion | InputError]


@dataclass(frozen=True)
class TablesAcross:
    kind: str  # stands in place of a kind of recording
    tables: Sequence[Table]  # only their columns are read; none if the recordings cannot give them
    compute: Callable[[Needs], Portions]
    about_recording: str = ""  # where the `recording` column is not simply the recording's path


def rank_tables(recordings: Sequence[Recording], summarise: Summarise) -> TablesAcross:
    profiles = [recording for recording in recordings if recording.is_profile]
    # One timeline can be merged from several ranks.
    ranks = profiles if len(profiles) > 1 else [one for one in profiles if one.kind == "timeline"]

    def tables_of(run: RanksReport) -> list[Table]:
        """In SQL a kernel has a row for each rank."""
        return list({table.name: table for table in (*run.tables.values(), run.kernels_by_rank())}.values())

    def compute(needs: Needs) -> Portions:
        summaries, failures = sort_outcomes(ranks, summarise(ranks, None))
        yield from map(InputError, failures.values())
        read = {(summary.path, summary.kind): summary for summary in summaries}
        for recording in ranks:
            if summary := read.get((recording.path, recording.kind)):
                yield Portion(recording, Computed(summary.process.synthetic, bool(summary.warnings)))
        for run in merge_runs(summaries, failures):
            yield Portion(replace(ranks[0], path=run.path), Computed().filled(needs, tables_of(run)), False)

    declared = tables_of(RanksReport(Path())) if ranks else []
    return TablesAcross("run", declared, compute, "The run's folder, or merged file")


def comparison_tables(
    recordings: Sequence[Recording],
    partners: Callable[[Sequence[Recording]], Mapping[Recording, Recording]],
    run: RunJobs,
) -> TablesAcross:
    timelines = [recording for recording in recordings if recording.kind == "timeline"]

    def compute(needs: Needs) -> Portions:
        baselines = partners(timelines) or dict.fromkeys(timelines[1:], timelines[0])
        results = list(run([(partial(_compare, needs), pair) for pair in baselines.items()]))
        for recording, computed in zip(baselines, results, strict=True):
            yield computed if isinstance(computed, InputError) else Portion(recording, computed)

    declared = [one.spec.of_rows(list).with_columns({_BASELINE: list}) for one in COMPARISONS]
    return TablesAcross("comparison", declared * (len(timelines) > 1), compute)


def _compare(needs: Needs, new: AnyAnalysis, old: AnyAnalysis) -> Computed:
    assert isinstance(new, TimelineAnalysis) and isinstance(old, TimelineAnalysis)

    def with_baseline(table: Table) -> Table:
        return table.with_columns({_BASELINE: lambda: [name_of(old.recording)] * len(table)})

    scope = new.scope.against(old.scope)
    return Computed.about(new, old).filled(needs, (with_baseline(one.table(scope)) for one in COMPARISONS))


def series_tables(
    recordings: Sequence[Recording], find: Callable[[Sequence[Recording]], tuple[list[Series], list[InputError]]]
) -> TablesAcross:
    kinds = grouped(recordings, lambda recording: recording.kind).values()
    repeated = [recording for of_kind in kinds if len(of_kind) > 1 for recording in of_kind]

    def compute(needs: Needs) -> Portions:
        found, failures = find(repeated)
        yield from failures
        for series in found:
            table = series_table(partial(list, series.courses))
            for number, run in enumerate(series.runs, 1):
                own = table.take(np.flatnonzero(table.numbers("run") == number))
                yield Portion(run.recording, Computed(run.synthetic).filled(needs, [own]))

    return TablesAcross("series", [series_table(list)] * bool(repeated), compute)


def joined_tables(recordings: Sequence[Recording], table: Table) -> TablesAcross:
    def compute(needs: Needs) -> Portions:
        paths, synthetic = table.numbers("recordings").tolist(), table.numbers("synthetic").tolist()
        for first, rows in grouped(range(len(table)), lambda row: paths[row][0]).items():
            recording = next(one for one in recordings if str(one.path) == first)
            yield Portion(recording, Computed(bool(synthetic[rows[0]])).filled(needs, [table.take(np.array(rows))]))

    return TablesAcross("join", [table], compute, "The first of its recordings")
