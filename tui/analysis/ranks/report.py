"""The one report of a parallel run, merged from its ranks' summaries."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from statistics import median

import numpy as np

from tui.analysis.ranks import tables
from tui.analysis.ranks.against import RankChange, sections_against
from tui.analysis.ranks.findings import run_findings
from tui.analysis.ranks.matching import Matching, match_collectives
from tui.analysis.ranks.spread import RankSpread, spread_of_totals, spread_over_ranks
from tui.analysis.ranks.summary import LEFT_OUT, RankSummary
from tui.core.document import BRIEF_WORKSPACE, PrintOptions, Record, Section, finite
from tui.core.drawing.glyphs import bar, strip
from tui.core.finding import FINDINGS, Finding
from tui.core.grouping import grouped
from tui.core.tables.printing import findings_section, table_section
from tui.core.tables.table import Column, Table
from tui.core.units import human_time
from tui.core.wording import list_names

_ALL_KERNELS = "All kernels"
_COMPUTE = "All but collectives"
_STRIP_WIDTH = 32
_BAR_WIDTH = 30
_FLOOR = 0.85  # of the others' time
_TOTALS = {"operators": "Operator", "api": "Call"}
_MORE = "--block ranks"
_MERGED_BLOCKS = {"overview", "findings", "steps", "collectives", "kernels", "changes", *_TOTALS}


@dataclass(frozen=True, eq=False)
class RanksReport:
    path: Path
    ranks: Mapping[int, RankSummary] = field(default_factory=dict)
    left_out: Sequence[str] = ()  # why each unusable recording of the run is unusable
    by_process: bool = False  # nothing gives their ranks, so they are numbered by host and process ID
    in_full: bool = False  # print every rank, step and collective
    blocks: Sequence[str] = ()  # of a timeline. If any are named, only those are printed, and in full.
    against: Sequence[RankChange] = ()  # of the ranks that have a partner in a baseline
    is_baseline: bool = False  # a short report leaves it out

    @cached_property
    def spreads(self) -> Sequence[RankSpread]:
        """The total first."""
        return spread_over_ranks({rank: summary.process.times for rank, summary in self.ranks.items()})

    @cached_property
    def matching(self) -> Matching:
        return match_collectives(self.ranks)

    @cached_property
    def findings(self) -> Sequence[Finding]:
        return run_findings(self.ranks, self.matching)

    @property
    def kind(self) -> str:
        return next((summary.kind for summary in self.ranks.values()), "")

    @property
    def synthetic(self) -> bool:
        return any(summary.process.synthetic for summary in self.ranks.values())

    @property
    def is_merged(self) -> bool:
        """Whether all the ranks are in one file."""
        return any(summary.part for summary in self.ranks.values())

    @property
    def has_splits(self) -> bool:
        return any(summary.split for summary in self.ranks.values())

    @property
    def world_size(self) -> int:
        return max([len(self.ranks), *(summary.process.origin.world_size or 0 for summary in self.ranks.values())])

    @property
    def heading(self) -> str:
        count = len(self.spreads[0].sum_ns)
        ranks = f"{count} of {self.world_size} ranks" if self.world_size > count else f"{count} ranks"
        step = [one.chosen_step.label for one in self.ranks.values() if one.chosen_step][:1]
        return " · ".join([str(self.path), ranks, *step, *["synthetic data"] * self.synthetic])

    @cached_property
    def warnings(self) -> Sequence[str]:
        """What several ranks have in common is told once."""
        own = [(r, text.replace(f"{s.path.name}: ", "")) for r, s in self.ranks.items() for text in s.own_warnings]
        timed = self.spreads[0].sum_ns if self.spreads else self.ranks
        own += [(rank, "no kernel times were recorded") for rank in self.ranks if rank not in timed]
        of_search = [text for one in self.ranks.values() for text in one.warnings if text not in one.own_warnings]
        return [*(LEFT_OUT + reason for reason in self.left_out), *dict.fromkeys(of_search)] + [
            f"{self._named([rank for rank, _ in alike])}: {text}"
            for text, alike in grouped(own, lambda pair: pair[1]).items()
        ]

    @property
    def notes(self) -> list[str]:
        """Printed after the sentence about the straggler."""
        total, notes = self.spreads[0], []
        if any(spread.collective for spread in self.spreads):
            notes.append("The total leaves out collectives, because their time is mostly waiting for other ranks.")
        if self.by_process:
            notes.append("The files record no ranks, so these are numbered by host and process ID.")
        if self.by_process or total.straggler is not None:
            notes.append(f"Rank {total.slowest} is {self.place_of(total.slowest)}.")
        if not self.by_process and (absent := self.world_size - len(self.ranks)):
            first = [str(rank) for rank in range(min(len(self.ranks) + 3, self.world_size)) if rank not in self.ranks]
            more = f" and {absent - 3:,} more" * (absent > 3)
            notes.append(f"No usable recording was found for rank {', '.join(first[:3])}{more}.")
        return notes

    def place_of(self, rank: int) -> str:
        summary = self.ranks[rank]
        return summary.part or str(Path(*summary.path.parts[len(self.path.parts) :]))

    def label(self, spread: RankSpread) -> str:
        return spread.name or (_COMPUTE if any(other.collective for other in self.spreads) else _ALL_KERNELS)

    @cached_property
    def tables(self) -> dict[str, Table]:
        """By JSON key. Nothing is computed until a column is read."""

        def rank_rows() -> list[tables.RankRow]:
            return [tables.RankRow(rank, one, self.matching.arrivals.get(rank)) for rank, one in self.ranks.items()]

        return {
            "kernels": tables.SPREADS.of_rows(lambda: self.spreads),
            "by_rank": tables.RANKS.of_rows(rank_rows),
            "collectives": tables.COLLECTIVES.of_rows(lambda: self.matching.matched),
            "steps": tables.STEPS.of_rows(lambda: tables.step_rows(self.ranks)),
            "findings": replace(FINDINGS, name="rank_findings", about="A finding of a whole run.").of_rows(
                lambda: self.findings
            ),
        }

    def kernels_by_rank(self) -> Table:
        return tables.KERNELS.of_rows(lambda: [(one, rank) for one in self.spreads[1:] for rank in one.sum_ns])

    def ranks_by_lateness(self) -> Table:
        """Those that hold the others up come first, or else those that compute for longest."""
        table = self.tables["by_rank"]
        return table.take(np.lexsort([-np.nan_to_num(table.numbers(key)) for key in ("compute_ns", "behind_ns")]))

    def run_record(self) -> Record:
        """One item of `ranks`."""
        return {
            "path": str(self.path),
            **{key: table.records() for key, table in self.tables.items()},
            "files": {str(rank): str(summary.path) for rank, summary in self.ranks.items()},
            "by_process": self.by_process,
            "notes": self.matching.notes,
            "warnings": list(self.warnings),
        }

    def to_json(self) -> Record:
        record = self.run_record()
        return record | {"kind": self.kind, "synthetic": self.synthetic, "ranks": record.pop("kernels")}

    def records(self) -> list[Record]:
        return [
            {"kernel": self.label(spread), "rank": rank, "sum_ns": finite(time)}
            for spread in self.spreads
            for rank, time in spread.sum_ns.items()
        ]

    @property
    def lacks_a_block(self) -> bool:
        """Whether one was named that only a single rank's report has."""
        return not _MERGED_BLOCKS.issuperset(self.blocks)

    def sections(self, options: PrintOptions) -> list[Section]:
        named = self.blocks if self.has_splits else ()
        most, shown = None if self.in_full or named else options.top_rows, []
        top = None if named else options.top_rows

        def shows(*blocks: str) -> bool:
            return self.in_full or not named or any(block in named for block in blocks)

        if self.against and shows("overview", "kernels", "changes"):
            shown += sections_against(self.against, options, None if self.in_full else options.top_rows)
        if self.has_splits and shows("overview"):
            shown.append(self._overview(options))
        if self.has_splits and shows("overview", "findings"):
            none = ["No rule found enough time at stake on any rank."] * (not self.findings)
            shown.append(findings_section(self.findings, options, notes=none))
        if self.has_splits and shows("overview"):
            shown.append(table_section(self.ranks_by_lateness(), options, most, more=_MORE))
        if "collectives" in named or (shows() and (self.matching.matched or self.matching.notes)):
            shown.append(table_section(self.tables["collectives"], options, most, self.matching.notes, _MORE))
        if "steps" in named or (shows() and len(self.tables["steps"])):
            steps = self.tables["steps"]
            order = np.argsort(steps.numbers("outliers") == 0, kind="stable")
            order[:most].sort()
            shown.append(table_section(steps.take(order), options, most, more=_MORE))
        if shows("kernels") or self.lacks_a_block:
            notes = [straggler_text(self.spreads[0]), *self.notes, *(LEFT_OUT + reason for reason in self.left_out)]
            kernels = self.spreads[: top and top + 1] if shows("kernels") else self.spreads[:1]
            section = self._spreads_section(kernels, options, notes)
            leads = not (self.has_splits and shows("overview"))
            shown.append(replace(section, brief=BRIEF_WORKSPACE, verdict=notes[:1]) if leads else section)
        for name, noun in _TOTALS.items():
            totals = {rank: one.totals.get(name, {}) for rank, one in self.ranks.items()}
            if shows(name) and (spreads := spread_of_totals(totals)):
                section = self._spreads_section(spreads[:top], options, column=Column("kernel", noun, "text"))
                shown.append(replace(section, title=f"{noun}s across ranks"))
        return [replace(section, brief=0, verdict=()) for section in shown] if self.is_baseline else shown

    def _overview(self, options: PrintOptions) -> Section:
        splits = {rank: summary.split for rank, summary in self.ranks.items() if summary.split}
        span = median(split.total_ns for split in splits.values())
        numbers = options.numbers.for_times(split.total_ns for split in splits.values())
        time = numbers.time
        in_step = any(summary.chosen_step for summary in self.ranks.values())
        parts: dict[str, dict[int, int]] = {
            "The step" if in_step else "First kernel to last": {rank: one.total_ns for rank, one in splits.items()}
        }
        for rank, split in splits.items():
            for part, nanoseconds in split.parts.items():
                if nanoseconds is not None:
                    parts.setdefault(f"  {part}", {})[rank] = nanoseconds
        rows = [
            [part, *(time(pick(own.values())) for pick in (median, min, max)), str(max(own, key=own.__getitem__)),
             bar(median(own.values()) / (span or 1), _BAR_WIDTH) * part.startswith(" ")]
            for part, own in parts.items()
        ]  # fmt: skip
        headers = ["", f"Median ({numbers.time_unit})", "Least", "Most", "Most on rank", ""]
        notes = ["-p with one rank's recording prints its whole report."] * (not self.is_merged)
        verdict = [straggler_text(self.spreads[0])]
        return Section("Overview of the ranks", headers, "<>>>><", rows, notes, brief=BRIEF_WORKSPACE, verdict=verdict)

    def _spreads_section(
        self,
        spreads: Sequence[RankSpread],
        options: PrintOptions,
        notes: Sequence[str] = (),
        column: Column[None] | None = None,
    ) -> Section:
        ranks = self.spreads[0].sum_ns
        strips = [strip(above_the_floor(spread, ranks), _STRIP_WIDTH) for spread in spreads]
        remarks = ["collective" if s.collective else "straggler" * (s.straggler is not None) for s in spreads]
        table = tables.SPREADS.of_rows(lambda: spreads).with_columns({
            column or Column("kernel", "Kernel", "kernel"): lambda: list(map(self.label, spreads)),
            Column("sum_ns", "By rank", "text"): lambda: strips,
            Column("remark", "", "text", need=0 if column else 50): lambda: remarks,
        })  # fmt: skip
        return table_section(table, options, notes=notes)

    def _named(self, ranks: Sequence[int]) -> str:
        if len(ranks) == 1:
            return f"Rank {ranks[0]} ({self.place_of(ranks[0])})"
        return "All ranks" if len(ranks) == len(self.ranks) else f"Ranks {list_names(map(str, ranks), 8)}"


def above_the_floor(spread: RankSpread, ranks: Iterable[int]) -> list[float | None]:
    """Bar heights. They start above zero, or a rank that is 10% slower would look like the rest."""
    floor = _FLOOR * (spread.others_ns or 0)
    return [max(spread.sum_ns[rank] - floor, 0) if rank in spread.sum_ns else None for rank in ranks]


def straggler_text(spread: RankSpread) -> str:
    slowest, others = human_time(spread.sum_ns[spread.slowest]), human_time(spread.others_ns)
    if spread.others_ns is None:
        return f"Only rank {spread.slowest} runs it."
    if spread.name is None and not spread.sum_ns[spread.slowest]:
        return "The straggler is unknown: no time was recorded outside collectives."
    if spread.straggler is None:
        return f"No straggler: the slowest, rank {spread.slowest}, takes {slowest}, and the others' median is {others}."
    return f"Rank {spread.straggler} is the straggler: it takes {slowest}, and the others' median is {others}."
