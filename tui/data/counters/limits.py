"""The largest counter recording that is accepted. One at the limit opens in 4 GB."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress

from tui.core.errors import InputError
from tui.core.progress import Progress
from tui.data.counters.plan import CounterFile
from tui.data.counters.scan.blocks import RowBlock
from tui.data.counters.scan.sizes import size_of
from tui.data.io.files import is_gzipped
from tui.data.io.text_source import Damaged

MAX_VALUES = 150_000_000  # counters times dispatches
LAUNCH_VALUES = 40  # each launch of each pass takes as much memory as this many values
MAX_GATHERED_CHANNEL_VALUES = 100_000_000  # where they cannot be read row by row
MAX_CHANNEL_VALUES = 2_000_000_000  # in one wide file; these are read only on demand, and can go to disk
_SPARSE_WEIGHT = 1.5  # such a value is held with its counter and its launch
_QUICK_BYTES = 200 << 20  # less is scanned in seconds, so it is not counted first
_DENSE_RATIO = 10  # a byte of a gzip or a database takes as long as so many of text
_SUSPECT_SHARE = 0.9


class TooLarge(InputError):
    pass


def check_size(source: CounterFile, counters: int, dispatches: int, limit: int = 0) -> None:
    if counters * dispatches > (limit := limit or MAX_VALUES):
        raise TooLarge(
            f"{source.path}: {counters:,} counters of {dispatches:,} dispatches are over the limit of "
            f"{limit:,} values; profile fewer dispatches"
        )


def refuse_early(sources: Sequence[CounterFile], file_bytes: Sequence[int], progress: Progress) -> None:
    """If the starts of the files suggest too many values, counts their launches without parsing them."""
    ratios = (_DENSE_RATIO if is_gzipped(source.path) or source.layout == "database" else 1 for source in sources)
    if sum(size * ratio for size, ratio in zip(file_bytes, ratios, strict=True)) < _QUICK_BYTES:
        return
    sized = []
    for source in sources:
        with suppress(InputError, Damaged):  # the scan reports it
            size = size_of(source)
            sized.append((source, size, _weight(source, size.counters, launches=1)))
    if sum(size.guess * each for _, size, each in sized) > MAX_VALUES * _SUSPECT_SHARE:
        values = 0
        for source, size, each in sized:
            with suppress(InputError):
                values += each * size.launches((MAX_VALUES - values) // each, lambda _: progress(0))
            _check_values(source, values)


class Tally:
    """Refuses a recording while it is scanned, before it fills the memory."""

    def __init__(self) -> None:
        self._values = 0

    def add(self, source: CounterFile, block: RowBlock) -> None:
        self._values += _weight(source, block.values.values.size, len(block.launches))
        _check_values(source, self._values)


def _weight(source: CounterFile, values: int, launches: int) -> int:
    return int(values * (1 if source.layout == "wide" else _SPARSE_WEIGHT)) + launches * LAUNCH_VALUES


def _check_values(source: CounterFile, values: int) -> None:
    if values > MAX_VALUES:
        raise TooLarge(
            f"{source.path}: takes the recording over the limit of {MAX_VALUES:,} values, where each launch "
            f"counts as {LAUNCH_VALUES}; profile fewer dispatches"
        )
