"""Rows that a file holds twice, as when it was joined to itself or to an overlapping copy."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from tui.core.arrays import Floats, Ints
from tui.data.counters.grouping import group, occurrence
from tui.data.counters.limits import check_size
from tui.data.counters.plan import CounterFile
from tui.data.counters.scan.blocks import Damage, DenseValues, Launches, RowBlock, SparseValues

Mask = NDArray[np.bool_]
_INSTANCE_COLUMN = re.compile(r"(?i)instance|dimension|xcc_index")
_VALUES_AT_ONCE = 1_000_000
_NO_VALUES = SparseValues([], np.empty(0, np.int32), np.empty(0, np.int32), np.empty(0), per_instance=False)


class _Values(NamedTuple):
    """All that some launches have."""

    places: list[tuple[Floats, Ints]]  # a block's values, and which of them
    piece: Ints
    counter: Ints
    equal: Ints  # the same for equal values of one counter and launch
    is_repeat: Mask
    differ: bool  # whether some counter has different values in one launch


def without_repeats(source: CounterFile, blocks: list[RowBlock], damage: Damage) -> list[RowBlock]:
    """The blocks keep their number of launches. What is left out is counted in `damage`."""
    if not blocks or any(map(_INSTANCE_COLUMN.search, source.header)):
        return blocks
    pieces = Launches.concatenate([block.launches for block in blocks])
    if not pieces.real.any():
        return blocks
    launch, firsts = group(pieces.id, pieces.gpu, pieces.start, pieces.kernel)
    if source.layout != "wide":
        return _without_repeated_values(source, blocks, pieces, launch, damage)
    if len(firsts) == len(pieces):
        return blocks
    repeated = _repeated_launches(blocks, pieces, launch, firsts)
    damage.repeated_rows += int(repeated.sum())
    return [
        replace(block, launches=replace(block.launches, real=block.launches.real & ~gone))
        for block, gone in zip(blocks, _split(repeated, [len(block.launches) for block in blocks]), strict=True)
    ]


def _repeated_launches(blocks: Sequence[RowBlock], rows: Launches, launch: Ints, firsts: Ints) -> Mask:
    """Without a start time, equal rows could be launches of two processes."""
    dense = [block.values for block in blocks if len(block.launches) and isinstance(block.values, DenseValues)]
    repeated: Mask = rows.real & (rows.start > 0) & (firsts[launch] != np.arange(len(rows)))
    for counter in range(len(dense[0].names)):
        bits = _bits(np.concatenate([values.values[counter] for values in dense]))
        repeated &= bits == bits[firsts[launch]]
    return repeated


def _without_repeated_values(
    source: CounterFile, blocks: list[RowBlock], pieces: Launches, launch: Ints, damage: Damage
) -> list[RowBlock]:
    sparse = [block.values if isinstance(block.values, SparseValues) else _NO_VALUES for block in blocks]
    names = list(dict.fromkeys(name for values in sparse for name in values.names))
    code_of = {name: code for code, name in enumerate(names)}
    codes = [np.array([code_of[name] for name in values.names], np.int64) for values in sparse]
    begins = np.cumsum([0, *(len(block.launches) for block in blocks)])[:-1]

    count = int(launch.max()) + 1
    check_size(source, len(names), count)
    seen = np.zeros(count * len(names), bool)
    for values, code, begin in zip(sparse, codes, begins, strict=True):
        seen[launch[begin:][values.launch] * len(names) + code[values.counter]] = True
    if np.count_nonzero(seen) == (total := sum(len(values.values) for values in sparse)):
        return blocks
    del seen

    def in_turn() -> Iterator[_Values]:
        step = max(count * _VALUES_AT_ONCE // total, 1)
        for first in range(0, count, step):
            inside = (launch >= first) & (launch < first + step)
            found = [
                (values, code, begin, np.flatnonzero(here[values.launch]))
                for values, code, begin, here in zip(sparse, codes, begins, np.split(inside, begins[1:]), strict=True)
                if here.any()
            ]
            if any(len(rows) for *_, rows in found):
                yield _compared(found, launch)

    # Rows are per instance if some differ, or if there are no timestamps: later releases write times and sum instances.
    by_runs = source.per_instance and (not pieces.start.any() or any(some.differ for some in in_turn()))
    lost, held = np.zeros((2, len(pieces)), np.int64)
    counter_set, hashes = pieces.counter_set.copy(), np.array(list(map(hash, names)), np.int64)
    for places, piece, counter, equal, is_repeat, _ in in_turn():
        repeated = (_in_repeated_runs(launch, piece, equal, counter) if by_runs else is_repeat) & pieces.real[piece]
        lost += np.bincount(piece[repeated], minlength=len(pieces))
        held += np.bincount(piece, minlength=len(pieces))
        np.subtract.at(counter_set, piece[repeated], hashes[counter[repeated]])
        for (numbers, rows), drop in zip(places, _split(repeated, [len(rows) for _, rows in places]), strict=True):
            numbers[rows[drop]] = np.nan
    # Rows of per-channel counters are read later; they go with the rest of their piece.
    gone = (lost > 0) & (lost == held) & (occurrence(group(launch, pieces.counter_set)[0]) > 0)
    damage.repeated_rows += int(np.where(gone, pieces.counter_count, lost).sum())

    result = []
    for block, begin in zip(blocks, begins, strict=True):
        here, old = slice(begin, begin + len(block.launches)), block.launches
        launches = replace(
            old,
            counter_set=counter_set[here],
            counter_count=old.counter_count - lost[here],
            real=old.real & ~gone[here],
        )
        result.append(replace(block, launches=launches))
    return result


def _compared(found: Sequence[tuple[SparseValues, Ints, int, Ints]], launch: Ints) -> _Values:
    """From blocks' values, each with its counters' codes, its first piece and the rows to take."""
    piece = np.concatenate([values.launch[rows].astype(np.int64) + begin for values, _, begin, rows in found])
    counter = np.concatenate([code[values.counter[rows]] for values, code, _, rows in found])
    cell, cells = group(launch[piece], counter)
    equal, firsts = group(cell, _bits(np.concatenate([values.values[rows] for values, _, _, rows in found])))
    places = [(values.values, rows) for values, _, _, rows in found]
    return _Values(places, piece, counter, equal, firsts[equal] != np.arange(len(piece)), len(firsts) > len(cells))


def _in_repeated_runs(launch: Ints, piece: Ints, equal: Ints, counter: Ints) -> Mask:
    """Instances can have equal values, so their rows repeat only where a whole launch comes again after another."""
    run = np.cumsum(np.diff(launch, prepend=-1) != 0)[piece] - 1
    content = np.zeros(int(run.max()) + 1, np.int64)
    np.add.at(content, run, np.random.default_rng(0).integers(1 << 62, size=int(equal.max()) + 1)[equal])
    # In a file sorted by counter or value, a run holds only a part of its launch.
    counters_in_run = np.bincount(run[group(run, counter)[1]], minlength=len(content))
    counters_in_launch = np.bincount(launch[piece][group(launch[piece], counter)[1]])
    whole = counters_in_run[run] == counters_in_launch[launch[piece]]
    repeated: Mask = whole & (occurrence(group(content)[0]) > 0)[run]
    return repeated


def _bits(values: Floats) -> Ints:
    """Equal for equal values, NaN included."""
    return values.view(np.int64)


def _split(mask: Mask, lengths: Sequence[int]) -> list[Mask]:
    return np.split(mask, np.cumsum(lengths)[:-1])
