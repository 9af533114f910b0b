"""Running totals of what a program did: launches, copies, memory, and the timings that it printed."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass

from tui.core.kernels.runtime import RUNTIME_PREFIX
from tui.data.hiplog.effects import Effect, address_in, direction_of, size_of
from tui.data.hiplog.shapes import Thread

MAX_NAMES = 10_000  # of kernels, and of timings
MAX_LIVE_BLOCKS = 200_000
OTHERS = "(others)"
UNNAMED = "(name not logged)"
_RUNTIME_KERNELS = RUNTIME_PREFIX.encode()

MemoryChange = tuple[str, str, str, int]  # the kind of memory, rank, process, and bytes taken or, below 0, freed


@dataclass(slots=True)
class Copies:
    count: int = 0
    size: int = 0
    unsized: int = 0


@dataclass(slots=True)
class Memory:
    count: int = 0
    size: int = 0
    live_count: int = 0
    live_size: int = 0
    peak_size: int = 0
    untracked: int = 0  # allocations without an address, which no free can be matched with


@dataclass(slots=True)
class Timing:
    count: int = 0
    sum_ns: float = 0
    min_ns: float = float("inf")
    max_ns: float = 0
    last_ns: float = 0
    last_line: int = 0


class Usage:
    def __init__(self, on_memory: Callable[[MemoryChange], None] | None = None) -> None:
        self._on_memory = on_memory
        self.copies: defaultdict[str, Copies] = defaultdict(Copies)
        self.memory: defaultdict[str, Memory] = defaultdict(Memory)
        self.timings: defaultdict[str, Timing] = defaultdict(Timing)
        self._kernels: dict[bytes, int] = {}
        self._unnamed_launches = 0  # a name and its call can be on different threads, so only their totals are matched
        self._blocks: dict[tuple[str, str, int], tuple[str, int]] = {}  # their kind of memory and size

    def launches(self) -> dict[str, int]:
        counts: defaultdict[str, int] = defaultdict(int)
        for name, count in self._kernels.items():
            counts[name.decode(errors="replace")] += count
        if self._unnamed_launches > 0:
            counts[UNNAMED] += self._unnamed_launches
        return dict(counts)

    def match_call(self, name: bytes) -> None:
        """Each name is matched with one launch call. A call that a graph captured launches nothing."""
        self._unnamed_launches -= not name.startswith(_RUNTIME_KERNELS)

    def add_launch(self, name: bytes) -> None:
        self.match_call(name)
        if name not in self._kernels and len(self._kernels) >= MAX_NAMES:
            name = OTHERS.encode()
        self._kernels[name] = self._kernels.get(name, 0) + 1

    def add_timing(self, label: str, nanoseconds: float, line: int) -> None:
        timing = self.timings[label if label in self.timings or len(self.timings) < MAX_NAMES else OTHERS]
        timing.count += 1
        timing.sum_ns += nanoseconds
        timing.min_ns, timing.max_ns = min(timing.min_ns, nanoseconds), max(timing.max_ns, nanoseconds)
        timing.last_ns, timing.last_line = nanoseconds, line

    def add_success(self, effect: Effect, thread: Thread, arguments: bytes, result: bytes) -> None:
        if effect.action == "launch":
            self._unnamed_launches += 1
        elif effect.action == "copy":
            copies, size = self.copies[direction_of(effect, arguments)], size_of(effect, arguments)
            copies.count += 1
            copies.size += size or 0
            copies.unsized += size is None
        elif effect.action == "free":
            self._release((thread.rank, thread.pid, address_in(arguments) or 0))
        elif effect.action == "reset":
            for block, (place, _) in list(self._blocks.items()):
                if place == "device" and block[:2] == (thread.rank, thread.pid):
                    self._release(block)
        else:
            address, thread.address = address_in(result) or thread.address, None
            if size := size_of(effect, arguments):
                self._allocate(effect.place, size, (thread.rank, thread.pid, address or 0))

    def _allocate(self, place: str, size: int, block: tuple[str, str, int]) -> None:
        if self._blocks.get(block) == (place, size):
            return  # hipMallocHost reports the block that hipHostMalloc has just reported
        self._release(block)
        memory = self.memory[place]
        memory.count += 1
        memory.size += size
        if not block[2] or len(self._blocks) >= MAX_LIVE_BLOCKS:
            memory.untracked += 1
            return
        self._blocks[block] = place, size
        memory.live_count += 1
        memory.live_size += size
        memory.peak_size = max(memory.peak_size, memory.live_size)
        if self._on_memory:
            self._on_memory((place, block[0], block[1], size))

    def _release(self, block: tuple[str, str, int]) -> None:
        if held := self._blocks.pop(block, None):
            place, size = held
            self.memory[place].live_count -= 1
            self.memory[place].live_size -= size
            if self._on_memory:
                self._on_memory((place, block[0], block[1], -size))
