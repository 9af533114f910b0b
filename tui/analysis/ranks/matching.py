"""Matches collectives across ranks by group and order, and tells waiting from transfer.

A collective ends on all its ranks at about the same time. So the rank with the shortest kernel arrived last, that
kernel is the transfer, and the others waited for the rest of theirs. This needs no common clock.
"""

from __future__ import annotations

from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from tui.analysis.ranks.summary import RankSummary
from tui.analysis.timeline.collectives import CollectiveCalls, operation_of
from tui.core.arrays import Floats, Ints
from tui.core.grouping import grouped
from tui.core.wording import counted, list_names
from tui.data.timeline.attributes import NONE, Collective

_BETWEEN_TWO = ("send", "recv")
_ROOTED = ("broadcast", "reduce", "gather", "scatter")  # some ranks can finish before others arrive
# Its name, its ranks, and an operation if it has no name: calls of different groups come in any order.
_Group = tuple[str, tuple[int, ...], str]


@dataclass(frozen=True, eq=False)
class Matched:
    """The calls of one collective with one size, in one group."""

    collective: Collective
    ranks: Sequence[int]
    duration_ns: Ints  # a row for each rank, and a column for each call

    @property
    def count(self) -> int:
        return int(self.duration_ns.shape[1])

    @property
    def meets(self) -> bool:
        """Whether every rank waits for every other."""
        return operation_of(self.collective.name) not in _ROOTED

    @property
    def gpu_ns(self) -> float:
        return float(self.duration_ns.sum() / len(self.ranks))

    @cached_property
    def transfer_ns(self) -> int | None:
        return int(self.duration_ns.min(axis=0).sum()) if self.meets else None

    @cached_property
    def waits(self) -> Ints:
        waits: Ints = self.duration_ns - self.duration_ns.min(axis=0)
        return waits

    @property
    def wait_ns(self) -> float | None:
        return float(self.waits.sum() / len(self.ranks)) if self.meets else None

    @cached_property
    def behind(self) -> Floats:
        """Like `duration_ns`: how long after the median of the others a rank arrived, if it was the last."""
        ordered = np.sort(self.waits, axis=0)
        last: Floats = (self.waits == 0) * (ordered[1] > 0) * np.median(ordered[1:], axis=0) * self.meets
        return last

    @property
    def last_rank(self) -> int | None:
        """The one that held the others up for longest."""
        return self.ranks[int(self.behind.sum(axis=1).argmax())] if self.behind.any() else None


@dataclass
class Arrivals:
    """One rank's part in the matched collectives in which all ranks meet."""

    count: int = 0
    last: int = 0
    transfer_ns: int = 0
    wait_ns: int = 0
    behind_ns: float = 0


@dataclass(frozen=True)
class Matching:
    matched: list[Matched] = field(default_factory=list)  # costliest first
    notes: list[str] = field(default_factory=list)  # what was not matched, and why

    @cached_property
    def arrivals(self) -> dict[int, Arrivals]:
        found: dict[int, Arrivals] = {}
        for one in self.matched:
            for row, rank in enumerate(one.ranks if one.meets else ()):
                own = found.setdefault(rank, Arrivals())
                own.count += one.count
                own.last += int(np.count_nonzero(one.behind[row]))
                own.transfer_ns += one.transfer_ns or 0
                own.wait_ns += int(one.waits[row].sum())
                own.behind_ns += float(one.behind[row].sum())
        return found


@dataclass(frozen=True, eq=False)
class _Sequence:
    """One rank's calls in one group."""

    calls: CollectiveCalls
    rows: Ints

    @property
    def identity(self) -> Hashable:
        """Equal on ranks that recorded the same calls."""
        kinds = list(map(_comparable, self.calls.kinds))
        return tuple(kinds[kind] for kind in self.calls.kind[self.rows].tolist()), self.steps

    @property
    def steps(self) -> bytes:
        return self.calls.step[self.rows].tobytes()


def match_collectives(ranks: Mapping[int, RankSummary]) -> Matching:
    groups: dict[_Group, dict[int, _Sequence]] = {}
    for rank, summary in ranks.items():
        if calls := summary.collectives:
            for group, sequence in _sequences(calls).items():
                groups.setdefault(group, {})[rank] = sequence
    matched, refusals, notes = [], [], []
    for (name, members, operation), sequences in groups.items():
        some = next(iter(sequences.values()))
        size = some.calls.kinds[some.calls.kind[some.rows[0]]].group_size
        label = f"group {name}" if name else operation
        if size == 1:
            continue
        belong = set(members)
        if (members and not sequences.keys() <= belong) or len(sequences) > size > 0:
            refusals.append(f"{label}, which more ranks use than belong to it")
            continue
        whole = not members and size == len(ranks)
        expected = [rank for rank in ranks if whole or rank in belong] or list(sequences)
        agreeing, reason = _agreeing(expected, sequences, ranks)
        if reason:
            refusals.append(f"{'the rest of ' * bool(agreeing)}{label}, as {reason}")
        if len(agreeing) > 1:
            matched += _by_size({rank: sequences[rank] for rank in agreeing})
            if not name:
                notes.append("Where no group is recorded, each operation's calls are matched in order, over all ranks.")
            if (size if name else ranks[agreeing[0]].process.origin.world_size or 0) > len(agreeing):
                notes.append("Some ranks of a group are absent, so transfer times can include waiting for those.")
    if refusals:
        more = f" The same goes for {counted(len(refusals) - 1, 'more group')}." * (len(refusals) > 1)
        notes.insert(0, f"Not matched: {refusals[0]}.{more}")
    return Matching(sorted(matched, key=lambda one: -one.gpu_ns), list(dict.fromkeys(notes)))


def _sequences(calls: CollectiveCalls) -> dict[_Group, _Sequence]:
    kinds = [kind for kind, one in enumerate(calls.kinds) if operation_of(one.name) not in _BETWEEN_TWO]
    keys = [(one.group, one.ranks, "" if one.group else one.name) for one in calls.kinds]
    groups = grouped(kinds, keys.__getitem__)
    return {group: _Sequence(calls, np.flatnonzero(np.isin(calls.kind, own))) for group, own in groups.items()}


def _comparable(collective: Collective) -> Collective:
    """Without the sizes that may differ from rank to rank."""
    if collective.name.replace("_", "").endswith("alltoallv") or operation_of(collective.name) in ("gather", "scatter"):
        return collective._replace(elements_in=NONE, elements_out=NONE)
    return collective


def _agreeing(
    expected: Sequence[int], sequences: Mapping[int, _Sequence], ranks: Mapping[int, RankSummary]
) -> tuple[list[int], str]:
    """The ranks to match, and how the others disagree. Only ranks with a damaged recording may be left out."""
    alike = grouped(expected, lambda rank: sequences[rank].identity if rank in sequences else None)
    most = max((own for identity, own in alike.items() if identity), key=len)
    if not (odd := [rank for own in alike.values() if own is not most for rank in own]):
        return most, ""
    odd.sort()
    usual, other = sequences[most[0]], sequences.get(odd[0])
    if (count := len(other.rows) if other else 0) != len(usual.rows):
        reason = f"rank {odd[0]} has {counted(count, 'call')} and rank {most[0]} has {len(usual.rows):,}"
    else:
        what = "steps" if other and other.steps != usual.steps else "operations or sizes"
        reason = f"ranks {odd[0]} and {most[0]} differ in their {what}"
    reason += f" (also rank {list_names(map(str, odd[1:]))})" * (len(odd) > 1)
    fewest = min(len(ranks[good].own_warnings) for good in most)
    damaged = all(len(ranks[rank].own_warnings) > fewest for rank in odd)
    return most if damaged and len(most) > 1 else [], reason


def _by_size(sequences: Mapping[int, _Sequence]) -> list[Matched]:
    durations = np.array([one.calls.duration_ns[one.rows] for one in sequences.values()])
    first = next(iter(sequences.values()))
    kinds = first.calls.kind[first.rows].tolist()
    columns = grouped(range(len(kinds)), lambda column: _comparable(first.calls.kinds[kinds[column]]))
    return [Matched(collective, list(sequences), durations[:, own]) for collective, own in columns.items()]
