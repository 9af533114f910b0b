"""Recordings that are open together. The screens, `analyze`, `query` and the Python API all work through this."""

from __future__ import annotations

import os
import threading
from collections.abc import Callable, Collection, Generator, Iterable, Sequence
from contextlib import closing, suppress
from dataclasses import replace
from functools import partial
from operator import attrgetter
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar

from tui.analysis.compare.pairing import Found, Pairing
from tui.analysis.joined.limits import can_join, nearest
from tui.analysis.kernels.process import Process
from tui.analysis.ranks.groups import possible_ranks
from tui.analysis.ranks.run import Outcome, Ranks
from tui.analysis.ranks.summary import RankSummary
from tui.analysis.recording import AnyAnalysis, Job
from tui.core.document import Filters
from tui.core.errors import InputError
from tui.core.grouping import grouped
from tui.core.kernels.key import find_kernel
from tui.core.progress import PROGRESS, ignore_progress
from tui.data.recording import ReadOptions, Recording
from tui.kinds import KINDS
from tui.parallel.run import elsewhere, here
from tui.parallel.task import Task

if TYPE_CHECKING:
    from tui.analysis.joined.matching import Join
    from tui.analysis.joined.parts import Part
    from tui.analysis.joined.profile import KernelProfile
    from tui.analysis.query.database import Database
    from tui.analysis.series.run import Run
    from tui.analysis.series.series import Series
    from tui.core.tables.table import Table

T = TypeVar("T")

MAX_KEPT = 8  # analyses, since each can hold a whole recording in memory


def _on_new_analyses(work: Callable[..., T], recordings: Sequence[Recording], options: ReadOptions) -> T:
    return work(*(KINDS[recording.kind].analysis(recording, options) for recording in recordings))


def _summaries(analysis: AnyAnalysis, step: str | None) -> Sequence[RankSummary]:
    return analysis.summaries(analysis.report(Filters(step=step), None))


class Workspace:
    def __init__(
        self, recordings: Iterable[Recording] = (), options: ReadOptions | None = None, max_kept: int | None = None
    ) -> None:
        self.options, self._max_kept = options or ReadOptions(), max_kept or MAX_KEPT
        self.recordings: list[Recording] = []
        self._kept: dict[Recording, AnyAnalysis] = {}  # the one used last comes last
        self._keeping = threading.Lock()
        self._processes: dict[Recording, Process | None] = {}  # small, so all are kept
        self._summaries: dict[Recording, dict[str | None, Sequence[RankSummary]]] = {}  # likewise, by step
        self._parts: dict[Recording, Sequence[Part]] = {}  # likewise
        self.runs: dict[Recording, Run | InputError] = {}  # likewise
        self._named: set[Recording] = set()  # each was the only one of its kind in a path
        self.pairings: dict[Recording, Pairing] = {}  # for each recording that was opened against a baseline's path
        self.add(recordings)

    def add(self, recordings: Iterable[Recording]) -> None:
        """What one path holds."""
        recordings = list(recordings)
        self._named |= {own[0] for own in grouped(recordings, lambda one: one.kind).values() if len(own) == 1}
        self.recordings = list(dict.fromkeys([*self.recordings, *recordings]))
        self._database: Database | None = None

    @property
    def database(self) -> Database:
        """The tables of all the recordings together, for SQL and pandas."""
        from tui.analysis.query import across
        from tui.analysis.query.database import Database

        if self._database is None:
            # One that is named in two ways must not count twice.
            distinct = [same[0] for same in grouped(self.recordings, lambda r: (r.path.resolve(), r.kind)).values()]
            tables = [
                across.rank_tables(distinct, self.summaries_of),
                across.comparison_tables(distinct, self.partners_of, self.run),
                across.series_tables(distinct, self.series),
                *([across.joined_tables(distinct, self._joined_table())] if can_join(self.recordings) else []),
            ]
            self._database = Database(distinct, self.analysis, self.run, tables)
        return self._database

    def of_kind(self, kind: str) -> list[Recording]:
        return [recording for recording in self.recordings if recording.kind == kind]

    def analysis(self, recording: Recording) -> AnyAnalysis:
        """Quick: the analysis reads its files only when asked for something."""
        with self._keeping:
            analysis = self._kept.pop(recording, None) or KINDS[recording.kind].analysis(recording, self.options)
            self._kept[recording] = analysis
            if len(self._kept) > self._max_kept:
                del self._kept[next(iter(self._kept))]
        return analysis

    def map(
        self, work: Callable[[AnyAnalysis], T], recordings: Iterable[Recording], keep: bool = True
    ) -> Generator[T | InputError]:
        """`run`, with the same work for each recording."""
        return self.run([(work, [recording]) for recording in recordings], keep)

    def run(
        self, jobs: Sequence[Job[T]], keep: bool = True, stay: Collection[Recording] = ()
    ) -> Generator[T | InputError]:
        """Each job's result or InputError, in order. Many jobs run on all cores, or on the options' scheduler.

        Their work and results must therefore be small and picklable. Close the generator to stop early.
        Without `keep`, recordings that are read in this process do not stay in memory. Those in `stay` are read here.
        """
        options = replace(self.options, progress=ignore_progress)
        settings = [file for file in options.metric_files if file.exists()]

        def analysis(recording: Recording) -> AnyAnalysis:
            if keep:
                return self.analysis(recording)
            return self._kept.get(recording) or KINDS[recording.kind].analysis(recording, options)

        def in_this_process(work: Callable[..., T], recordings: Sequence[Recording]) -> Task[T]:
            return Task(str(recordings[0].path), lambda: work(*map(analysis, recordings)))

        movable = {
            place: Task(
                str(recordings[0].path),
                partial(_on_new_analyses, work, recordings, options),
                [*(file for recording in recordings for file in recording.files), *settings],
            )
            for place, (work, recordings) in enumerate(jobs)
            if any(one.is_profile and one not in stay and not self._is_read(one) for one in recordings)
        }
        if (outcomes := elsewhere(list(movable.values()), options.scheduler)) is None:
            yield from here([in_this_process(*job) for job in jobs])
            return
        with closing(outcomes):
            for place, job in enumerate(jobs):
                yield next(outcomes) if place in movable else in_this_process(*job).outcome()

    def runs_of(self, recordings: Sequence[Recording]) -> Generator[Run | InputError]:
        """The figures that a series needs. No recording stays in memory for them."""
        from tui.analysis.series.figures import whole_run

        known = {recording: run for recording in recordings if (run := self.runs.get(recording))}
        with closing(self.map(whole_run, [one for one in recordings if one not in known], keep=False)) as outcomes:
            for recording in recordings:
                run = self.runs[recording] = known[recording] if recording in known else next(outcomes)
                yield run

    def series(self, recordings: Sequence[Recording]) -> tuple[list[Series], list[InputError]]:
        """Those of two runs or more among the recordings, and why some are unusable."""
        from tui.analysis.series.follow import related_runs
        from tui.analysis.series.series import Series

        runs = list(self.runs_of(recordings))
        programs = related_runs([run for run in runs if not isinstance(run, InputError)], self._named)
        return [Series(own) for own in programs if len(own) > 1], [run for run in runs if isinstance(run, InputError)]

    def _is_read(self, recording: Recording) -> bool:
        return (analysis := self._kept.get(recording)) is not None and analysis.is_read

    def forget(self, recording: Recording) -> None:
        """For files that have changed since they were read."""
        with self._keeping:
            self._kept.pop(recording, None)
            self._processes.pop(recording, None)
            self._summaries.pop(recording, None)
            self._parts.pop(recording, None)
            self.runs.pop(recording, None)
            self._database = None

    def compare(self, current: Found, baseline: Found) -> None:
        """From now on, each of the current recordings has its partner as its baseline."""
        self.pairings |= dict.fromkeys(current[1], Pairing(baseline, current))

    def partner_of(self, recording: Recording) -> Recording | None:
        return self.partners_of([recording]).get(recording)

    def partners_of(self, recordings: Sequence[Recording]) -> dict[Recording, Recording]:
        partners: dict[Recording, Recording] = {}
        for pairing, own in grouped(recordings, self.pairings.get).items():
            if pairing:
                unread = [one for one in pairing.to_read(own) if one not in self._processes]
                processes = list(self.map(attrgetter("process"), unread))
                self._processes |= {
                    one: None if isinstance(process, InputError) else process
                    for one, process in zip(unread, processes, strict=True)
                }
                partners |= {one: other for one in own if (other := pairing.partner_of(one, self._processes.get))}
        return partners

    def baseline_of(self, recording: Recording) -> AnyAnalysis | None:
        """Its partner, read. None if it is not being compared; InputError if the partner is missing or unusable."""
        if (pairing := self.pairings.get(recording)) is None:
            return None
        if (partner := self.partner_of(recording)) is None:
            raise InputError(f"This has no partner in {pairing.baseline_path}.")
        baseline = self.analysis(partner)
        try:
            _ = baseline.model
        except InputError as error:
            raise InputError(f"Its baseline is unusable: {error}") from None
        return baseline

    def ranks_of(self, recording: Recording) -> Ranks | None:
        """The run that it may be one rank of. The other ranks are not read yet."""
        others = {other.path: other for other in self.of_kind(recording.kind)}
        analysis = self.analysis(recording)
        candidates = [others[path] for path in possible_ranks(recording.path, analysis.facts.origin, others)]
        candidates = [recording] if analysis.is_merged else candidates
        return Ranks(recording.path, candidates, self.summaries_of) if candidates else None

    def summaries_of(self, recordings: Sequence[Recording], step: str | None = None) -> Generator[Outcome]:
        """A recording that is not already in memory does not stay there."""
        known = {one: own[step] for one in recordings if step in (own := self._summaries.get(one, {}))}
        unknown = [one for one in recordings if one not in known]
        with closing(self.map(partial(_summaries, step=step), unknown, keep=False)) as outcomes:
            for recording in recordings:
                outcome = known[recording] if recording in known else next(outcomes)
                if not isinstance(outcome, InputError):
                    self._summaries.setdefault(recording, {})[step] = outcome
                yield outcome

    def parts_of(self, recording: Recording) -> Sequence[Part]:
        """What it has of each kernel. Nothing, if it cannot be read: opening it says why."""
        from tui.analysis.joined.parts import parts_of

        if recording not in self._parts:
            try:
                self._parts[recording] = parts_of(self.analysis(recording))
            except InputError:
                self._parts[recording] = ()
        return self._parts[recording]

    def join(self, recordings: Sequence[Recording]) -> Join:
        from tui.analysis.joined.matching import Join
        from tui.analysis.joined.parts import parts_of

        unread = [recording for recording in recordings if recording not in self._parts]
        for recording, parts in zip(unread, list(self.map(parts_of, unread)), strict=True):
            self._parts[recording] = () if isinstance(parts, InputError) else parts
        return Join([part for recording in recordings for part in self.parts_of(recording)])

    def side_of(self, recording: Recording) -> list[Recording]:
        """The recordings that it may be joined with, which are never those of a comparison's other side."""
        return [other for other in self.recordings if (other in self.pairings) == (recording in self.pairings)]

    def join_around(self, recording: Recording) -> Join:
        """Where there are too many to read, only those stored nearest to it."""
        side = self.side_of(recording)
        return self.join(side if can_join(side) else nearest(recording, side))

    def _joined_table(self) -> Table:
        from tui.analysis.joined.report import JOINED, profiles_of

        def rows() -> list[KernelProfile]:
            sides = {tuple(self.side_of(recording)) for recording in self.recordings}
            joins = map(self.join, sorted(sides, key=lambda side: self.recordings.index(side[0])))
            return profiles_of([kernel for join in joins for kernel in join.in_several_kinds], self.analysis)

        return JOINED.of_rows(rows)

    def with_kernel(self, kind: str, kernel: str, near: Path | None = None) -> Recording | None:
        """Of the recordings of this kind that have the kernel, the one stored nearest to `near`."""

        def distance(recording: Recording) -> int:
            return -len(os.path.commonpath([near.resolve(), recording.path.resolve()])) if near else 0

        candidates = sorted(self.of_kind(kind), key=distance)
        for done, recording in enumerate(candidates):
            PROGRESS.get()(done / len(candidates))
            with suppress(InputError):  # opening it from the tree says why
                if find_kernel(self.analysis(recording).kernels, kernel) is not None:
                    return recording
        return None
