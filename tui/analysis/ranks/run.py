"""Merges summaries into runs."""

from __future__ import annotations

import re
from collections.abc import Callable, Generator, Hashable, Iterable, Mapping, Sequence
from functools import cached_property, partial
from pathlib import Path
from typing import TYPE_CHECKING, TypeAlias

from tui.analysis.ranks.groups import rank_groups
from tui.analysis.ranks.summary import RankSummary
from tui.core.errors import InputError
from tui.core.grouping import grouped
from tui.data.io.files import natural_text_key
from tui.data.recording import Recording
from tui.parallel.filling import Filling

if TYPE_CHECKING:
    from tui.analysis.ranks.report import RanksReport
    from tui.analysis.ranks.spread import RankSpread

Outcome: TypeAlias = Sequence[RankSummary] | InputError
Summarise: TypeAlias = Callable[[Sequence[Recording], str | None], Generator[Outcome]]  # of a step, or of the whole

_RANK_IN_TAG = re.compile(r"(?i)(?:rank|tp|dp|pp|ep|r)?[-_ ]?([0-9]{1,6})")


def sort_outcomes(
    recordings: Sequence[Recording], outcomes: Iterable[Outcome]
) -> tuple[list[RankSummary], dict[Path, str]]:
    """The summaries, and why each unusable recording is unusable."""
    summaries: list[RankSummary] = []
    failures = {}
    for outcome, recording in zip(outcomes, recordings, strict=False):
        if isinstance(outcome, InputError):
            failures[recording.path] = str(outcome)
        else:
            summaries += outcome
    return summaries, failures


def merge_runs(summaries: Iterable[RankSummary], failures: Mapping[Path, str] = {}) -> list[RanksReport]:
    """One for each parallel run. A folder that holds it in several kinds counts once, in the first."""
    from tui.analysis.ranks.report import RanksReport  # most recordings have no ranks, and this is slow to import

    runs: list[RanksReport] = []
    for of_kind in grouped(summaries, lambda summary: summary.kind).values():
        whole, seen = {summary.path: summary for summary in of_kind if not summary.part}, {run.path for run in runs}
        # A trace that is cut short can lose the part that records its rank.
        groups = rank_groups({path: summary.process for path, summary in whole.items()})
        placed = {path for group in groups for path in group.paths.values()}
        unplaced = {
            path: f"{path}: records no rank, and has a warning: {own[0].removeprefix(f'{path.name}: ')}"
            for path, summary in whole.items()
            if path not in placed and (own := summary.own_warnings) and summary.process.origin.rank is None
        }
        found = [
            RanksReport(
                group.folder,
                {rank: whole[path] for rank, path in group.paths.items()},
                [reason for path, reason in {**failures, **unplaced}.items() if path.is_relative_to(group.folder)],
                group.by_process,
            )
            for group in groups
        ]
        for path, parts in grouped((one for one in of_kind if one.part), lambda summary: summary.path).items():
            if any(parts[0].process.kernels & other.process.kernels for other in parts[1:]):
                ranks = _tagged_ranks(parts)
                in_order = sorted(parts, key=lambda summary: natural_text_key(summary.part))
                found.append(RanksReport(path, ranks or dict(enumerate(in_order)), by_process=not ranks))
        runs += [run for run in found if run.path not in seen and run.spreads]
    return runs


def _tagged_ranks(parts: Sequence[RankSummary]) -> dict[int, RankSummary]:
    """By the number in the tag that a merging tool gave each process, such as "TP01". Empty unless all have one."""
    ranks = {int(match[1]): part for part in parts if (match := _RANK_IN_TAG.fullmatch(part.part))}
    return dict(sorted(ranks.items())) if len(ranks) == len(parts) else {}


class Ranks:
    """The run of an opened recording. Its ranks are read in the background, once `filling` is started."""

    def __init__(
        self, path: Path, candidates: Sequence[Recording], summarise: Summarise, step: str | None = None
    ) -> None:
        self.path, self.candidates, self._summarise = path, candidates, summarise
        self.filling = Filling(partial(summarise, candidates, step))
        self._steps: dict[str, Ranks] = {}

    def in_step(self, step: str | None) -> Ranks:
        if step is None:
            return self
        return self._steps.setdefault(step, Ranks(self.path, self.candidates, self._summarise, step))

    def so_far(self) -> tuple[list[RankSummary], dict[Path, str]]:
        return sort_outcomes(self.candidates, self.filling.items[:])

    @cached_property
    def report(self) -> RanksReport:
        """Only once `filling` is done."""
        from tui.analysis.ranks.report import RanksReport

        assert self.filling.done
        summaries, failures = self.so_far()
        runs = merge_runs(summaries, failures)
        own = (run for run in runs if any(summary.path == self.path for summary in run.ranks.values()))
        return next(own, RanksReport(self.path.parent, left_out=list(failures.values())))

    def spread_at(self, key: Hashable | None) -> RankSpread | None:
        spreads = self.report.spreads
        return spreads[key] if isinstance(key, int) and 0 <= key < len(spreads) else None
