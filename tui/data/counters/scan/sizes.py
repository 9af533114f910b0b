"""How many launches and values a file has at least, found in a small part of the time that scanning it takes."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Callable
from itertools import islice
from typing import NamedTuple

from tui.core.progress import Progress, ignore_progress
from tui.data.counters.plan import CounterFile
from tui.data.counters.scan.blocks import SparseValues
from tui.data.counters.scan.columns import is_per_channel
from tui.data.io.csv_table import find_table
from tui.data.io.database import open_database, table_names
from tui.data.io.text_source import count_text, read_bytes

_SAMPLE_BYTES = 1 << 18
_SAMPLE_PIECES = 2
_SAMPLE_ROWS = 20_000
_OTHER_LINES = 1000  # a header, titles and totals
_MAX_HEAD_PIECES = 64
_RECORD, _COUNTER = b'"dispatch_data"', re.compile(rb'"counter_id":\s*\{\s*"handle":\s*(\d+)')
_OF_KERNELS = "FROM rocpd_pmc_event WHERE +event_id IN (SELECT event_id FROM rocpd_kernel_dispatch)"


class Size(NamedTuple):
    counters: int  # of each launch, apart from the per-channel ones
    guess: float  # of the launches, from the start of the file
    launches: Callable[[int, Progress], int]  # counts them; it may stop once they are more than the given number


UNKNOWN_SIZE = Size(0, 0, lambda *_: 0)


def size_of(source: CounterFile) -> Size:
    return {"wide": _of_wide, "long": _of_long, "database": _of_database, "json": _of_json}[source.layout](source)


def _of_wide(source: CounterFile) -> Size:
    return _by_sign(source, sum(not is_per_channel(name) for name in source.counters), b"\n", _OTHER_LINES)


def _of_long(source: CounterFile) -> Size:
    """Counts the launches that have the first one's first counter, since they are of the same pass."""
    from tui.data.counters.scan.csv_scan import first_block

    values = first_block(source, _SAMPLE_BYTES).values
    if not isinstance(values, SparseValues) or not len(own := values.counter[values.launch == 0].tolist()):
        return UNKNOWN_SIZE
    name, mark = values.names[own[0]], find_table(source.path).separator
    sizes = [_by_sign(source, len(own), f"{end}{name}{end}".encode(), each=own.count(own[0])) for end in ('"', mark)]
    return max(sizes, key=lambda size: size.guess)


def _of_json(source: CounterFile) -> Size:
    """From its first whole records, which follow its tables."""
    for piece in islice(read_bytes(source.path, ignore_progress), _MAX_HEAD_PIECES):
        if records := piece.split(_RECORD)[1:-1]:
            counters = min(len(set(_COUNTER.findall(record))) for record in records)
            guess = _extrapolated(source, len) * len(records) / sum(len(_RECORD + record) for record in records)
            return _by_sign(source, counters, _RECORD)._replace(guess=guess)
    return UNKNOWN_SIZE


def _by_sign(source: CounterFile, counters: int, sign: bytes, extra: int = 0, each: int = 1) -> Size:
    """For a text that has `sign` `each` times in a launch, and at most `extra` times elsewhere."""

    def count(enough: int, progress: Progress) -> int:
        return max(count_text(source.path, sign, (enough + 1) * each + extra, progress) - extra, 0) // each

    return Size(counters, _extrapolated(source, lambda piece: piece.count(sign)) / each, count)


def _extrapolated(source: CounterFile, measure: Callable[[bytes], int]) -> float:
    shares: list[float] = []
    found = sum(map(measure, islice(read_bytes(source.path, shares.append), _SAMPLE_PIECES)))
    return found / shares[-1] if shares else 0


def _of_database(source: CounterFile) -> Size:
    """From the tables, because the view sorts all its rows before it gives one."""
    with open_database(source.path) as database:
        if not {"rocpd_pmc_event", "rocpd_kernel_dispatch", "rocpd_info_pmc"} <= table_names(database):
            return UNKNOWN_SIZE
        (dispatches,) = database.execute("SELECT count(*) FROM rocpd_kernel_dispatch").fetchone()
        names = dict(database.execute("SELECT id, CAST(name AS TEXT) FROM rocpd_info_pmc"))
        rows = database.execute(f"SELECT event_id, pmc_id {_OF_KERNELS} LIMIT {_SAMPLE_ROWS}")
        pairs = dict.fromkeys((event, names.get(counter) or "") for event, counter in rows)
    counters = list(Counter(event for event, name in pairs if not is_per_channel(name)).values())

    def count(_enough: int, _progress: Progress) -> int:
        with open_database(source.path) as database:
            return int(database.execute(f"SELECT count(DISTINCT event_id) {_OF_KERNELS}").fetchone()[0])

    return Size(min(counters[:-1], default=0), dispatches, count)  # the sample may end within the last launch
