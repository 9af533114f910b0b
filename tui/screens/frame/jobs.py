"""Runs work off the screen's thread. Only the newest request counts, so a held key builds no backlog."""

from __future__ import annotations

import asyncio
import threading
from collections.abc import Callable
from contextlib import suppress
from typing import Any, TypeVar

from textual.message_pump import MessagePump

from tui.core.errors import Cancelled, InputError
from tui.core.progress import PROGRESS

T = TypeVar("T")
_Request = tuple[Callable[[], Any], Callable[[Any], None]]


class LatestJob:
    def __init__(self, owner: MessagePump, on_error: Callable[[InputError], None], hold_s: float = 0) -> None:
        """For up to `hold_s` the owner waits for new work instead of painting, so quick work needs no second frame."""
        self._owner, self._on_error, self._hold_s = owner, on_error, hold_s
        self._wanted: _Request | None = None
        self._running: _Request | None = None
        self._detached = False
        self.share: float | None = None  # how far the running work has come, if it says. Then it can be cancelled.

    @property
    def busy(self) -> bool:
        return self._running is not None

    def run(self, work: Callable[[], T], on_result: Callable[[T], None]) -> None:
        self._wanted = work, on_result
        if self._running is None:
            self._start(self._wanted, self._hold_s)

    def cancel(self) -> None:
        self._wanted = None

    def detach(self) -> None:
        """The work goes on until it is cancelled, but its result is dropped. Nothing else is run afterwards."""
        self._detached = True

    def stop_if_stale(self) -> None:
        """For long work to call now and then."""
        if self._running is not self._wanted:
            raise Cancelled

    def _start(self, request: _Request, hold_s: float = 0) -> None:
        loop = asyncio.get_running_loop()
        done: asyncio.Future[object] = loop.create_future()

        def progress(share: float) -> None:
            self.stop_if_stale()
            self.share = share

        def work() -> None:
            PROGRESS.set(progress)
            try:
                outcome = request[0]()
            except Exception as error:  # raised again on the screen's thread
                outcome = error
            with suppress(RuntimeError):  # the app has ended
                loop.call_soon_threadsafe(done.set_result, outcome)

        def finish_later() -> None:
            done.add_done_callback(lambda _: self._owner.call_later(self._finish, request, done.result()))

        async def hold() -> None:
            if (await asyncio.wait([done], timeout=hold_s))[0]:
                self._finish(request, done.result())
                await asyncio.sleep(0)  # the panes that changed ask for this frame too
            else:
                finish_later()

        self._running = request
        threading.Thread(target=work, daemon=True).start()
        if hold_s:
            self._owner.call_next(hold)
        else:
            finish_later()

    def _finish(self, request: _Request, outcome: object) -> None:
        self._running = self.share = None
        if self._detached:
            return
        if self._wanted is not request:
            if self._wanted is not None:
                self._start(self._wanted)
        elif isinstance(outcome, InputError):
            self._on_error(outcome)
        elif isinstance(outcome, Exception):
            raise outcome
        else:
            request[1](outcome)
