"""Scanning the counters of a rocpd database."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from tui.data.counters.plan import CounterFile
from tui.data.counters.scan.blocks import UNKNOWN, Damage, Launches, RowBlock, impossible_times, long_values
from tui.data.counters.scan.columns import is_per_channel
from tui.data.io.database import open_database
from tui.data.io.database_joins import keep_all_rows

ROWS_PER_BLOCK = 50_000
_SIZES = (
    "grid_size",
    "workgroup_size",
    "lds_block_size",
    "scratch_size",
    "vgpr_count",
    "accum_vgpr_count",
    "sgpr_count",
)


def scan_database(source: CounterFile, channels: bool) -> Iterator[RowBlock]:
    """The view `counters_collection` has one row for each dispatch and counter, already summed over instances."""
    with open_database(source.path) as database:
        keep_all_rows(database, "counters_collection")
        present = {row[1] for row in database.execute("PRAGMA table_info(counters_collection)")}
        gpu = "agent_log_index" if "agent_log_index" in present else "agent_id"
        selected = [
            "IFNULL(CAST(counter_name AS TEXT), '')",
            "CASE WHEN typeof(value) IN ('real', 'integer') THEN value END",
            "IFNULL(CAST(kernel_name AS TEXT), '')",
            *(f"IFNULL(CAST([{name}] AS INTEGER), {UNKNOWN})" for name in ("dispatch_id", gpu, "start", "end")),
            *(f"CAST({name} AS REAL)" if name in present else "NULL" for name in _SIZES),
        ]
        cursor = database.execute(f"SELECT {', '.join(selected)} FROM counters_collection")
        blocks = 0
        while rows := cursor.fetchmany(ROWS_PER_BLOCK):
            blocks += 1
            # Counting the rows would cost as much as reading them.
            yield _block(rows, channels, share_read=blocks / (blocks + 4))


def _block(rows: Sequence[tuple[Any, ...]], channels: bool, share_read: float) -> RowBlock:
    heads = [place for place, row in enumerate(rows) if place == 0 or row[2:6] != rows[place - 1][2:6]]
    codes: dict[str, int] = {}
    counter = np.array([codes.setdefault(row[0], len(codes)) for row in rows], np.int32)
    numbers = np.array([row[1] for row in rows], np.float64)
    values, counter_set, counter_count = long_values(
        list(codes), counter, numbers, np.array(heads, np.int64), channels, per_instance=False
    )
    ids, gpu, start, end = np.array([rows[head][3:7] for head in heads], np.int64).T
    timed = ~impossible_times(start, end - start)
    symbols: dict[str, int] = {}
    kernel = np.array([symbols.setdefault(rows[head][2], len(symbols)) for head in heads], np.int64)
    launches = Launches(
        symbols=list(symbols),
        kernel=kernel,
        id=ids,
        gpu=gpu,
        start=start,
        duration_ns=np.where(timed, end - start, np.nan),
        sizes=np.array([rows[head][7:] for head in heads], np.float64),
        counter_set=counter_set,
        counter_count=counter_count,
        real=np.ones(len(heads), bool),
    )
    damage = Damage(impossible_times=int((~timed).sum()))
    return RowBlock(launches, values, [name for name in codes if is_per_channel(name)], damage, share_read)
