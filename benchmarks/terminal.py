"""A checkout of gputui in a real 160x45 terminal. Costs are CPU time, which other work on the machine changes least."""

import os
import pty
import select
import signal
import sys
import time
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

THIS_CHECKOUT = Path(__file__).resolve().parents[1]
QUIET_S = 0.06
SILENT_S = 120  # without any paint, after which something is wrong


class Cost(NamedTuple):
    cpu_ms: float
    wall_ms: float
    bytes: int


class Terminal:
    def __init__(self, checkout, cache, *arguments):
        self.pid, self.fd = pty.fork()
        if self.pid == 0:
            settings = {"TERM": "xterm-256color", "COLUMNS": "160", "LINES": "45", "PYTHONPATH": str(checkout)}
            settings |= {"XDG_CACHE_HOME": str(cache), "XDG_CONFIG_HOME": str(cache)}
            os.chdir(checkout)
            os.execve(sys.executable, [sys.executable, "-m", "tui", *map(str, arguments)], os.environ | settings)
        self._shown, self._began = b"", (0.0, time.perf_counter())

    def __enter__(self):
        return self

    def __exit__(self, *_):
        os.kill(self.pid, signal.SIGKILL)
        os.waitpid(self.pid, 0)
        os.close(self.fd)

    def cpu_ms(self):
        return 1000 * time.clock_gettime(~self.pid << 3 | 2)  # Linux's ID for a process's CPU clock

    def peak_mb(self):
        return int(Path(f"/proc/{self.pid}/status").read_text().partition("VmHWM:")[2].split()[0]) / 1024

    def send(self, keys):
        self._shown, self._began = b"", (self.cpu_ms(), time.perf_counter())
        os.write(self.fd, keys.encode())

    def until(self, text):
        """From the start, or from the last keys, until this text is painted."""
        while text.encode() not in self._shown:
            if not select.select([self.fd], [], [], SILENT_S)[0]:
                raise TimeoutError(f"{text!r} was not painted")
            self._shown += os.read(self.fd, 1 << 16)
        return self._cost()

    def last_paint(self, quiet=QUIET_S):
        """From the last keys to the last byte before the program falls idle."""
        cost = Cost(0, 0, 0)
        while True:
            before = self.cpu_ms()
            if select.select([self.fd], [], [], quiet)[0]:
                self._shown += os.read(self.fd, 1 << 16)
                cost = self._cost()
            elif self.cpu_ms() - before < 20 * quiet and not self._wants_a_core():
                return cost

    def press(self, keys, quiet=QUIET_S):
        self.send(keys)
        return self.last_paint(quiet)

    def hold(self, key, seconds=3, per_second=30):
        """From letting go to the last paint."""
        for _ in range(seconds * per_second):
            self.send(key)
            until = time.perf_counter() + 1 / per_second
            while (left := until - time.perf_counter()) > 0:
                if select.select([self.fd], [], [], left)[0]:
                    os.read(self.fd, 1 << 16)
        return self.press(key)

    def _cost(self):
        return Cost(self.cpu_ms() - self._began[0], 1000 * (time.perf_counter() - self._began[1]), len(self._shown))

    def _wants_a_core(self):
        for thread in Path(f"/proc/{self.pid}/task").iterdir():
            with suppress(OSError):  # it has ended
                if (thread / "stat").read_text().rpartition(") ")[2][0] in "RD":
                    return True
        return False
