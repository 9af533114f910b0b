"""The events that match a search."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from tui.analysis.timeline.index import TimelineIndex
from tui.analysis.timeline.intervals import Intervals
from tui.analysis.timeline.scope import Scope
from tui.analysis.timeline.tables.events import EVENTS
from tui.core.arrays import Ints, places_in
from tui.core.tables.arrangement import matching_rows
from tui.data.timeline.model import NONE

FAILED = "failed"  # a word that finds the calls which returned an error


@dataclass(frozen=True, eq=False)
class Matches:
    label: str
    events: Ints
    by_track: dict[int, Intervals]

    @classmethod
    def of(cls, index: TimelineIndex, label: str, events: Ints) -> Matches:
        found = np.zeros(len(index.events), dtype=bool)
        found[events] = True
        by_track = {}
        for row in np.flatnonzero(np.bincount(index.track_of[events])).tolist():
            track = index.tracks[row]
            kept = found[track.events]
            by_track[row] = Intervals(track.times.start[kept], track.times.end[kept])
        return cls(label, events, by_track)

    def position(self, event: int | None) -> int | None:
        at = len(self.events) if event is None else int(places_in(self.events, event))
        return at if at < len(self.events) and self.events[at] == event else None

    def following(self, index: TimelineIndex, event: int | None, time: int, step: int) -> int:
        """The match after (1) or before (-1) this event or, without one, this time. It wraps around."""
        if event is None:
            at = places_in(self.events, np.searchsorted(index.events.start, time)) - (step < 0)
        else:
            at = places_in(self.events, event, "right" if step > 0 else "left") - (step < 0)
        return int(self.events[at % len(self.events)])


def search(index: TimelineIndex, text: str) -> Ints:
    """Words of a name, and tests such as time>1ms or bytes>1m. Raises InputError for an invalid test."""
    table = EVENTS.table(Scope(index)).select("name", "duration_ns", "start_ns", "bytes")
    events, found, phrase = index.events, matching_rows(table, text), text.casefold()
    errors = [number for number, name in enumerate(index.names) if phrase in name.casefold()]
    return np.flatnonzero(found | (events.failure != NONE if phrase == FAILED else np.isin(events.failure, errors)))
