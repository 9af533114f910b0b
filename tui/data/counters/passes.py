"""From the rows of one file to its launches, each once, and the passes that they belong to."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from tui.core.arrays import Ints, members_of
from tui.data.counters.grouping import group, occurrence
from tui.data.counters.plan import CounterFile
from tui.data.counters.scan.blocks import UNKNOWN, Launches
from tui.data.io.recorded_text import kernel_symbol


@dataclass(frozen=True)
class FileLaunches:
    launches: Launches
    launch_of: Ints  # for each launch of each block, its place in `launches`, or UNKNOWN
    passes: Sequence[Ints]  # places in `launches`, in launch order
    guessed_ids: bool


def split_into_passes(source: CounterFile, parts: Sequence[Launches]) -> FileLaunches:
    named = [replace(part, symbols=[kernel_symbol(symbol) for symbol in part.symbols]) for part in parts]
    scanned = Launches.concatenate([Launches.none(), *named])
    launches = scanned.take(scanned.real)
    distinct = np.arange(len(launches))
    if source.layout != "wide":
        launches, distinct = _merge_pieces(launches)
    launch_of = np.full(len(scanned), UNKNOWN, np.int64)
    launch_of[scanned.real] = distinct

    ids, gpus = launches.id.copy(), launches.gpu.copy()
    passes = []
    for rows in members_of(_pass_of(source, launches)):
        ids[rows] = _fill_missing_ids(ids[rows])
        passes.append(rows[np.argsort(ids[rows], kind="stable")])
    known_gpus = gpus[gpus != UNKNOWN]
    gpus[gpus == UNKNOWN] = known_gpus[0] if len(known_gpus) else 0
    return FileLaunches(replace(launches, id=ids, gpu=gpus), launch_of, passes, bool((ids != launches.id).any()))


def _pass_of(source: CounterFile, launches: Launches) -> Ints:
    """A pass is identified by its counters. If two have the same counters, repeated IDs separate them."""
    one_pass = np.zeros(len(launches), np.int64)
    if not source.stacked:
        return one_pass
    dispatches = len(group(launches.id, launches.gpu)[1])
    if dispatches == len(launches):
        return one_pass
    collection, collections = group(launches.counter_set, launches.id, launches.gpu)
    if source.ids_per_process:
        return group(launches.counter_set)[0] if len(collections) > dispatches else one_pass
    return group(launches.counter_set, np.where(launches.id == UNKNOWN, 0, occurrence(collection)))[0]


def _merge_pieces(pieces: Launches) -> tuple[Launches, Ints]:
    """The rows of one launch can be in two blocks, or anywhere in a sorted file."""
    launch_of, firsts = group(pieces.id, pieces.gpu, pieces.start, pieces.kernel)
    counter_set, counter_count = np.zeros((2, len(firsts)), np.int64)
    np.add.at(counter_set, launch_of, pieces.counter_set)
    np.add.at(counter_count, launch_of, pieces.counter_count)
    return replace(pieces.take(firsts), counter_set=counter_set, counter_count=counter_count), launch_of


def _fill_missing_ids(ids: Ints) -> Ints:
    """A launch without an ID gets the previous ID plus one."""
    places = np.arange(len(ids))
    last_known = np.maximum.accumulate(np.where(ids != UNKNOWN, places, -1))
    return np.where(last_known >= 0, ids[last_known] + places - last_known, places)
