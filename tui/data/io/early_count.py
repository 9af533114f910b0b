"""Counts a file's records without parsing them, so that one with too many is refused long before they are read."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from tui.core.progress import Progress
from tui.data.io.text_source import Damaged, read_bytes

_MIN_JUDGED_SHARE = 0.005
_SUSPECT_SHARE = 0.5  # of the limit; the records at the start may be twice as long as the others
_SURE_SHARE = 0.98  # a sign also turns up by chance
_HEAD_BYTES = 1 << 15


@dataclass
class EarlyCount:
    file: Path
    progress: Progress
    signs: Sequence[bytes]  # each record has one of them, once
    unless: Sequence[bytes] = ()  # signs of other long lists, whose records would be mistaken for these
    _counted: int | None = None

    def at_least(self, found: int, share: float, limit: int) -> int:
        """The file's records, of which its first `share` had `found`. It counts if that suggests too many."""
        if self._counted is None and found > max(share, _MIN_JUDGED_SHARE) * limit * _SUSPECT_SHARE:
            self._counted = self._count(share, limit)
        return max(found, self._counted or 0)

    def _count(self, share: float, enough: int) -> int:
        found = 0
        with suppress(Damaged):
            for piece in read_bytes(self.file, lambda _: self.progress(share)):
                if all(piece.find(other, 0, _HEAD_BYTES) < 0 for other in self.unless):
                    found += sum(map(piece.count, self.signs))
                if int(found * _SURE_SHARE) > enough:
                    break
        return int(found * _SURE_SHARE)
