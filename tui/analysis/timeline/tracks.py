"""Splits each lane into tracks: rows in which no event overlaps another."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from tui.analysis.timeline.intervals import Intervals
from tui.core.arrays import Ints, members_of, places_in
from tui.core.period import Period
from tui.data.timeline.model import EventKind, Events, Timeline

MAX_DEPTH = 64  # events that nest deeper share the last row
# Neighbours in a queue often overlap a little. They share a row if the overlap is at most this share of the shorter.
_JITTER = 0.25
# A library can open hundreds of streams for one fill each, which would hide the few that do the work. Where a GPU has
# this many that each hold less than this share of its events and of its busy time, they are drawn as one lane.
_MIN_QUIET_STREAMS = 8
_QUIET_SHARE = 0.001


@dataclass(frozen=True, eq=False)
class Track:
    lane: int  # or the first of several quiet streams that share its rows
    label: str
    context: bool  # markers and a framework's own work, drawn above a lane's calls or GPU work
    depth: int
    events: Ints
    columns: Events

    @cached_property
    def times(self) -> Intervals:
        return Intervals(*self.spans(slice(None)))

    def spans(self, rows: slice) -> tuple[Ints, Ints]:
        """Starts and ends. An event that overlaps the next is cut short."""
        first, stop, _ = rows.indices(len(self.events))
        start, end = self.columns.start[self.events[first : stop + 1]], self.columns.end[self.events[first:stop]]
        np.minimum(end[: len(start) - 1], start[1:], out=end[: len(start) - 1])
        return start[: len(end)], end

    def nearest(self, time: int) -> tuple[int, int]:
        """The event closest to a time, and how far away it is."""
        after = int(np.searchsorted(self.times.start, time, "right"))
        if after and time < self.times.end[after - 1]:
            return int(self.events[after - 1]), 0
        near = [at for at in (after - 1, after) if 0 <= at < len(self.events)]
        away, at = min((max(int(self.times.start[at]) - time, time - int(self.times.end[at])), at) for at in near)
        return int(self.events[at]), away

    def neighbour(self, event: int | None, time: int, step: int) -> int | None:
        """The event after (1) or before (-1) this one or, without one, this time."""
        if event is None:
            at = int(np.searchsorted(self.times.start, time)) - (step < 0)
        else:
            at = int(places_in(self.events, event)) + step
        return int(self.events[at]) if 0 <= at < len(self.events) else None

    def time_inside(self, period: Period) -> tuple[Ints, Ints]:
        """The events that touch a period, and how much of it each covers."""
        # Events are numbered in order of start, so this needs no copy of the whole track's times.
        first, stop = places_in(self.events, np.searchsorted(self.columns.start, period)).tolist()
        near = slice(max(first - 1, 0), stop)
        start, end = self.spans(near)
        inside = Intervals(start, end).touching(period)
        return self.events[near][inside], np.minimum(end[inside], period.end) - np.maximum(start[inside], period.start)

    def covered(self, period: Period) -> int:
        return int(self.time_inside(period)[1].sum())


def make_tracks(timeline: Timeline) -> list[Track]:
    """The GPU's lanes come first."""
    events = timeline.events
    context = (events.kind == EventKind.MARKER) | (events.kind == EventKind.HOST)
    labels, drawn_on, shared = [lane.label for lane in timeline.lanes], np.arange(len(timeline.lanes)), set()
    for device, quiet in _quiet_streams(timeline).items():
        drawn_on[quiet], labels[quiet[0]] = quiet[0], f"{device} quiet streams ({len(quiet):,})".strip()
        shared.add(quiet[0])
    tracks = []
    groups = (2 * drawn_on).astype(np.min_scalar_type(2 * len(labels)))[events.lane] + ~context
    for group, members in _grouped(groups):
        depths = _depths(events.start[members], events.end[members])
        rows = [(depth, members[indices]) for depth, indices in _grouped(depths)] if depths.any() else [(0, members)]
        tracks += [Track(group // 2, labels[group // 2], group % 2 == 0, *row, events) for row in rows]
    order = ("gpu", "copy", "marker", "thread")
    return sorted(tracks, key=lambda track: (order.index(timeline.lanes[track.lane].kind), track.lane in shared))


def _quiet_streams(timeline: Timeline) -> dict[str, list[int]]:
    """Their lanes, by device."""
    events, lanes, found = timeline.events, timeline.lanes, {}
    if sum(lane.kind == "gpu" for lane in lanes) < _MIN_QUIET_STREAMS:
        return {}
    work = np.flatnonzero(np.array([lane.kind == "gpu" for lane in lanes])[events.lane])
    durations = events.end[work] - events.start[work]
    loads = np.array([np.bincount(events.lane[work], weights, len(lanes)) for weights in (None, durations)])
    for device in dict.fromkeys(lane.device for lane in lanes):
        streams = np.flatnonzero([lane.kind == "gpu" and lane.device == device for lane in lanes])
        own = loads[:, streams]
        quiet = streams[(own <= _QUIET_SHARE * own.sum(axis=1, keepdims=True)).all(axis=0)]
        if len(quiet) >= _MIN_QUIET_STREAMS:
            found[device] = quiet.tolist()
    return found


def _grouped(keys: NDArray[np.integer]) -> list[tuple[int, Ints]]:
    return [(key, members) for key, members in enumerate(members_of(keys)) if len(members)]


def _depths(start: Ints, end: Ints) -> NDArray[np.integer]:
    """Where events nest properly, an event's depth is the number still open when it starts."""
    if (start[1:] >= end[:-1]).all():
        return np.zeros(len(start), np.uint8)
    lasting = end > start
    depth = np.searchsorted(np.sort(end[lasting]), start, "right").astype(np.int32)
    depth = np.cumsum(lasting, dtype=np.int32) - lasting - depth
    if depth.max() < MAX_DEPTH and (not depth.any() or _nests(start, end, depth)):
        return depth
    return _first_free_rows(start, end)


def _nests(start: Ints, end: Ints, depth: NDArray[np.integer]) -> bool:
    levels = [indices for _, indices in _grouped(depth)]
    for outer, inner in zip(levels, levels[1:], strict=False):  # noqa: RUF007
        if (end[inner] > end[outer[np.searchsorted(outer, inner) - 1]]).any():
            return False
    return all((start[level[1:]] >= end[level[:-1]]).all() for level in levels)


def _first_free_rows(start: Ints, end: Ints) -> NDArray[np.uint8]:
    last: list[tuple[int, float]] = []  # of each row's latest event: its end, and the overlap that it allows
    depths = bytearray()
    for begins, ends in zip(start.data, end.data, strict=True):
        allowed = (ends - begins) * _JITTER
        depth = 0
        for until, allows in last:
            if until <= begins or until - begins <= min(allowed, allows):
                break
            depth += 1
        depth = min(depth, MAX_DEPTH - 1)
        last[depth : depth + 1] = [(ends, allowed)]
        depths.append(depth)
    return np.frombuffer(depths, np.uint8)
