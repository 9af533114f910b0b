"""Pairs the starts and ends of calls as lines arrive, and keeps their totals in bounded memory."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Protocol

from tui.data.hiplog import syntax
from tui.data.hiplog.effects import address_in
from tui.data.hiplog.shapes import MAX_SHAPES, LineShape, Shapes, Start
from tui.data.hiplog.usage import MemoryChange, Usage

MAX_OPEN_CALLS = 256  # for each thread
_WRAPPED_NS = 1 << 63  # a legacy runtime's first call can start before its clock does
_LATEST_ANSWER_NS = 10**9  # a later end is not matched with a call that usually prints no end


class Listener(Protocol):
    def call(
        self, start: Start | None, end: LineShape | None, time_ns: int | None, duration_ns: int | None, line: int
    ) -> None:
        """A call has ended. The log may lack either of its lines; `time_ns` is when it began."""

    def memory(self, change: MemoryChange) -> None:
        """Made by the call that comes next."""

    def launch(self, shape: LineShape, name: bytes, text: bytes, time_ns: int | None, line: int) -> None: ...

    def message(self, shape: LineShape, time_ns: int | None, text: bytes, line: int) -> None:
        """A runtime message that is neither a call nor a launch."""


class LogParser:
    def __init__(self, listener: Listener | None = None) -> None:
        self.shapes = Shapes()
        self.usage = Usage(listener.memory if listener else None)
        self.lines = 0
        self.other_errors = 0  # lines that report a failure without being the end of a call
        self.origin_ns: int | None = None
        self.fatal: tuple[int, bytes] | None = None  # the first line that reports a fatal error
        self._reason_line = -1
        self._first_not_utf8: int | None = None
        self._listener = listener

    def feed(self, lines: Sequence[bytes]) -> tuple[list[int], list[int]]:
        """For each line, the tag of its shape and the line that began its call (its own, unless it is an end)."""
        tags: list[int] = []
        firsts: list[int] = []
        listener, add_success = self._listener, self.usage.add_success
        block = b"\n".join([*lines, b""])
        if self._first_not_utf8 is None:
            try:
                block.decode()
            except UnicodeDecodeError as error:
                self._first_not_utf8 = self.lines + block.count(b"\n", 0, error.start)
        for number, (shape, time, rest) in enumerate(self.shapes.read(lines, block), self.lines):
            tags.append(shape.tag)
            kind, thread = shape.kind, shape.thread
            if self.origin_ns is None and not (shape.legacy and kind == "end"):
                self.origin_ns = time
            if kind == "start":
                shape.api.calls += 1
                thread.calls += 1
                if thread.open or thread.unanswered:
                    self._drop_finished(shape)
                (thread.unanswered if shape.unanswered else thread.open).append((shape, time, rest, number))
            elif kind == "end":
                stack, api = thread.open, shape.api
                start = stack.pop() if stack and stack[-1][0].api is api else self._start_of(shape, time)
                if start is None:
                    self._end_alone(shape, time, rest, number)
                else:
                    begun, began, arguments, number = start
                    api = begun.api
                    api.ends_seen = True
                    duration = duration_of(shape, began, time)
                    if duration is not None:
                        api.timed += 1
                        api.sum_ns += duration
                    elif time is not None and shape.legacy:
                        began, self.origin_ns = None, None if began == self.origin_ns else self.origin_ns
                    if api.effect and not shape.failed:
                        add_success(api.effect, thread, arguments, rest)
                    if listener:
                        listener.call(start, shape, began, duration, number)
                if shape.failed:
                    api.errors += 1
                    thread.errors += 1
            elif kind == "launch" and thread.open and thread.open[-1][0].api.builds_graph:
                tags[-1] = self.shapes.note_on(thread).tag
                self.usage.match_call(rest.strip())
            else:
                self._other(shape, time, rest, number)
            firsts.append(number)
        self.lines += len(tags)
        return tags, firsts

    def finish(self) -> None:
        """Tells the listener of the calls that never ended."""
        for thread in self.shapes.threads.values():
            self._without_end([*thread.open, *thread.unanswered])

    def open_calls(self) -> list[Start]:
        """Calls that have begun and not returned, oldest first, except those whose ends this log never prints."""
        calls = [start for thread in self.shapes.threads.values() for start in thread.open]
        return sorted((s for s in calls if s[0].api.ends_seen or not s[0].api.ends_missed), key=lambda s: s[3])

    def warnings(self) -> list[str]:
        warnings = []
        if self.shapes.overflowed:
            warnings.append(
                f"More than {MAX_SHAPES:,} combinations of thread, call and result: figures may merge or miss later "
                "ones."
            )
        if self._first_not_utf8 is not None:
            warnings.append(
                f"Line {self._first_not_utf8 + 1:,} is not UTF-8 text: it is binary output, or in another encoding. "
                "Such bytes cannot be read; the rest of the log is."
            )
        return warnings

    def _drop_finished(self, shape: LineShape) -> None:
        """Calls are not recursive, so if one begins again on a thread, the earlier one has returned."""
        thread = shape.thread
        if thread.tid:
            self._drop(thread.unanswered, 0, len(thread.unanswered))
            for depth, start in enumerate(thread.open):
                if start[0].api is shape.api:
                    shape.api.ends_missed = True
                    self._drop(thread.open, depth, len(thread.open))
                    break
        for calls in (thread.open, thread.unanswered):
            if len(calls) >= MAX_OPEN_CALLS:
                calls[0][0].api.ends_missed = True
                self._drop(calls, 0, 1)

    def _start_of(self, end: LineShape, time: int | None) -> Start | None:
        thread = end.thread
        calls = thread.unanswered if end.unanswered else thread.open
        for depth in range(len(calls) - 1, -1, -1):
            start = calls[depth]
            if start[0].api.family == end.api.family:
                if end.unanswered and (duration_of(end, start[1], time) or 0) > _LATEST_ANSWER_NS:
                    return None
                if thread.tid:
                    self._drop(calls, depth + 1, len(calls))
                return calls.pop(depth)
        return None

    def _drop(self, calls: list[Start], first: int, end: int) -> None:
        self._without_end(calls[first:end])
        del calls[first:end]

    def _without_end(self, calls: list[Start]) -> None:
        if self._listener:
            for start in calls:
                self._listener.call(start, None, start[1], None, start[3])

    def _end_alone(self, shape: LineShape, time: int | None, rest: bytes, number: int) -> None:
        api, duration = shape.api, stated_duration(shape, time, rest)
        api.calls += 1
        shape.thread.calls += 1
        if duration is not None:
            api.timed += 1
            api.sum_ns += duration
        if api.effect and not shape.failed:
            self.usage.add_success(api.effect, shape.thread, b"", rest)
        if self._listener:
            began = None if shape.legacy or time is None else time - (duration or 0)
            self._listener.call(None, shape, began, duration, number)

    def _other(self, shape: LineShape, time: int | None, rest: bytes, number: int) -> None:
        if shape.failed and number != self._reason_line:
            self.other_errors += 1
            if syntax.REASON_FOLLOWS in rest:
                self._reason_line = number + 1
            if self.fatal is None and syntax.FATAL.search(rest):
                self.fatal = number, rest
        if shape.kind == "launch":
            name = rest.partition(b"' gridDim" if shape.legacy else b", device id :")[0].strip()
            self.usage.add_launch(name)
            if self._listener:
                self._listener.launch(shape, name, rest, time, number)
        elif shape.kind == "timing" and (timing := syntax.timing_of(rest)):
            self.usage.add_timing(*timing, number)
        elif shape.kind == "note":
            if shape.legacy and (match := syntax.LEGACY_ADDRESS.match(rest)):
                shape.thread.address = address_in(match[1])
            if self._listener:
                self._listener.message(shape, time, rest, number)


def duration_of(end: LineShape, began: int | None, time: int | None) -> int | None:
    if time is None:
        return None
    if end.legacy:
        return time if time < _WRAPPED_NS else None
    # Threads without IDs can print out of order.
    return None if began is None else time - began if time > began else 0


def stated_duration(end: LineShape, time: int | None, rest: bytes) -> int | None:
    """The duration of a call whose start the log lacks."""
    if end.legacy:
        return duration_of(end, None, time)
    match = syntax.ROCCLR_DURATION.search(rest)
    return int(match[1]) * 1000 if match else None
