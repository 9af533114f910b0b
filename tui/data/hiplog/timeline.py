"""A saved HIP log as a timeline: its calls on their threads, and its launches as instants."""

from __future__ import annotations

import os
from array import array
from bisect import bisect_right
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np

from tui.core.arrays import Ints
from tui.core.errors import InputError
from tui.core.progress import Progress
from tui.core.wording import counted, list_names
from tui.data.hiplog import syntax
from tui.data.hiplog.colours import bare_text
from tui.data.hiplog.effects import size_of
from tui.data.hiplog.finder import HEAD_BYTES, refuse_wide_text
from tui.data.hiplog.launch_sizes import launch_of_call, launch_of_legacy_line
from tui.data.hiplog.lines import MAX_LINE_LENGTH, LineCutter
from tui.data.hiplog.memory import MemoryTracks
from tui.data.hiplog.parser import LogParser
from tui.data.hiplog.shapes import LineShape, Start, Thread
from tui.data.hiplog.usage import MemoryChange
from tui.data.io.files import GZIP_ERRORS, is_gzipped, open_bytes, unreadable
from tui.data.timeline.attributes import Attributes
from tui.data.timeline.builder import TimelineBuilder
from tui.data.timeline.model import NONE, EventDetails, EventKind, Timeline

_READ_BYTES = 1 << 18
_MAX_EVENTS = 10_000_000
_MAX_WAITING = 10_000
_MAX_MESSAGES = 1000
_UNTIMED_STEP_NS = 1000  # between the events of a log that has no clock

_Place = tuple[int, int, bool]  # a line's number, where it starts, and whether a CR comes before it


def read_timeline(path: Path, progress: Progress) -> Timeline:
    events = _Events(path)
    events.builder.limit = _MAX_EVENTS
    progress = events.builder.watching_limit(progress, path, b": Returned ", b"ShaderName : ")
    parser, cutter = LogParser(events), LineCutter()
    places: list[_Place] = [(0, 0, False)]  # one for each read
    try:
        with open_bytes(path) as file:
            size = max(os.fstat(file.fileno()).st_size, 1)
            refuse_wide_text(file.read(HEAD_BYTES), str(path))
            file.seek(0)
            while content := file.read(_READ_BYTES):
                parser.feed(cutter.feed(content))
                places.append((parser.lines, file.tell() - len(cutter.unfinished), cutter.after_cr))
                progress(min(os.lseek(file.fileno(), 0, os.SEEK_CUR) / size, 1))
    except (OSError, *GZIP_ERRORS) as error:
        raise unreadable(path, error) from error
    parser.feed(cutter.finish())
    events.finish(parser)
    events.builder.describe(0, _LoggedLines(path, places, np.array(events.lines)))
    return events.builder.build()


class _Events:
    def __init__(self, path: Path) -> None:
        self.builder = TimelineBuilder(path, "HIP log")
        self.lines = array("q")  # of each event
        self._lanes: dict[Thread, int] = {}
        self._launches: dict[Thread, list[tuple[int, int]]] = {}  # events and their lines, until their call ends
        self._clock: int | None = None
        self._waiting: list[Callable[[], None]] = []  # events from before the first time in the log
        self._messages: list[tuple[LineShape, int | None, bytes, int]] = []
        self._open: set[int] = set()
        self._untimed_calls = 0
        self._launched = self._clockless = False
        self._tracks = MemoryTracks()
        self._changes: list[MemoryChange] = []  # for the next call

    def memory(self, change: MemoryChange) -> None:
        if self._clock is None:
            self._waiting.append(partial(self.memory, change))
        else:
            self._changes.append(change)

    def call(
        self, start: Start | None, end: LineShape | None, time_ns: int | None, duration_ns: int | None, line: int
    ) -> None:
        if self._must_wait(time_ns):
            self._waiting.append(partial(self.call, start, end, time_ns, duration_ns, line))
            return
        shape = start[0] if start else end
        assert shape
        begin, effect = self._place(time_ns, duration_ns), shape.api.effect
        size = size_of(effect, start[2]) if start and effect and effect.action == "copy" else None
        untimed = duration_ns is None and line not in self._open
        self._untimed_calls += untimed and not shape.unanswered
        number = self.builder.add(
            self._lane(shape.thread),
            EventKind.API,
            shape.api.name,
            begin,
            None if duration_ns is None else begin + duration_ns,
            size=NONE if size is None else size,
            failure=end.status if end and end.failed else None,
            untimed=untimed,
        )
        self.lines.append(line)
        if self._changes:
            self._tracks.add(self._changes, begin, begin + (duration_ns or 0))
            self._changes.clear()
        if self._launches and not shape.unanswered:
            for launch, launch_line in self._launches.pop(shape.thread, ()):
                if launch_line > line if start else effect and effect.action == "launch":
                    self.builder.link(launch, number)
                    if start and not shape.legacy and (config := launch_of_call(shape.api.name, start[2])):
                        self.builder.set_attributes(launch, self.builder.attributes(Attributes(config)))

    def launch(self, shape: LineShape, name: bytes, text: bytes, time_ns: int | None, line: int) -> None:
        if self._must_wait(time_ns):
            self._waiting.append(partial(self.launch, shape, name, text, time_ns, line))
            return
        lane, kernel = self.builder.lane("gpu", "Launches"), name.decode(errors="replace")
        attributes = self.builder.attributes(Attributes(launch_of_legacy_line(text))) if shape.legacy else 0
        at = self._place(time_ns, None)
        number = self.builder.add(lane, EventKind.KERNEL, kernel, at, None, untimed=True, attributes=attributes)
        self.lines.append(line)
        self._launches.setdefault(shape.thread, []).append((number, line))
        self._launched = True

    def message(self, shape: LineShape, time_ns: int | None, text: bytes, line: int) -> None:
        if len(self._messages) < _MAX_MESSAGES and (shape.failed or not self.builder.count):
            self._messages.append((shape, time_ns, text, line))

    def finish(self, parser: LogParser) -> None:
        still_open = parser.open_calls()
        self._open = {start[3] for start in still_open}
        parser.finish()
        if self._clock is None:
            self._start_clock(next((time for _, time, _, _ in self._messages if time is not None), None))
        only_messages = not self.builder.count
        for shape, time, text, line in self._messages:
            if only_messages or (shape.failed and time is not None):
                lane = self.builder.lane("marker", "Runtime messages")
                at = self._place(time, None)
                self.builder.add(lane, EventKind.MARKER, bare_text(text).strip()[:200], at, at)
                self.lines.append(line)
        names = list_names(start[0].api.name for start in still_open)
        without_ids = any(thread.calls and not thread.tid for thread in self._lanes)
        if parser.fatal:
            line, text = parser.fatal
            self.builder.warnings.append(f"Line {line + 1:,} reports a fatal error: {bare_text(text).strip()[:200]}")
        self.builder.warnings += [
            text
            for applies, text in (
                (still_open, f"{counted(len(still_open), 'call')} had not returned when the log ended: {names}"),
                (only_messages, "This log holds no HIP calls; AMD_LOG_MASK may have left them out"),
                (self._clockless, "This log has no times, so it shows only the order of calls"),
                (self._launched, "A HIP log shows when kernels were launched, not how long they ran"),
                (self._untimed_calls, f"The log gives no duration for {counted(self._untimed_calls, 'call')}"),
                (without_ids, "The log names no threads, so all calls share one lane; `gputui trace` records them"),
            )
            if applies
        ] + parser.warnings()
        self._tracks.finish(self.builder, parser.usage)

    def _must_wait(self, time: int | None) -> bool:
        if self._clock is None and (time is not None or len(self._waiting) >= _MAX_WAITING):
            self._start_clock(time)
        return self._clock is None

    def _start_clock(self, time: int | None) -> None:
        waiting, self._waiting, self._clockless = self._waiting, [], time is None
        self._clock = time or 0
        for add in waiting:
            add()

    def _place(self, time: int | None, duration: int | None) -> int:
        """The start of an event. One without a time ends at the latest time seen in the log."""
        assert self._clock is not None
        if time is not None:
            self._clock = time + (duration or 0)
            return time
        if self._clockless:
            self._clock += _UNTIMED_STEP_NS + (duration or 0)
        return max(self._clock - (duration or 0), 0)

    def _lane(self, thread: Thread) -> int:
        if thread not in self._lanes:
            self._lanes[thread] = self.builder.lane("thread", thread.label if thread.number else "All threads")
        return self._lanes[thread]


@dataclass(frozen=True, eq=False)
class _LoggedLines:
    path: Path
    places: list[_Place]
    lines: Ints  # of each event

    def __call__(self, event: int) -> EventDetails:
        line = int(self.lines[event])
        details = {"Line": f"{line + 1:,}"}
        first, offset, after_cr = self.places[bisect_right(self.places, line, key=lambda place: place[0]) - 1]
        if is_gzipped(self.path) and offset > 64 * _READ_BYTES:  # seeking would unpack all that comes before
            return details
        try:
            with open_bytes(self.path) as file:
                file.seek(offset)
                cutter = LineCutter(after_cr)
                text = (cutter.feed(file.read(_READ_BYTES + 2 * MAX_LINE_LENGTH)) + cutter.finish())[line - first]
        except (OSError, IndexError, *GZIP_ERRORS):
            raise InputError(f"{self.path}: has changed since it was opened") from None
        return {**details, "Logged": bare_text(text[syntax.parts_of(text).message_at :]).strip()}
