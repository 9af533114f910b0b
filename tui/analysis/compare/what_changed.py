"""Picks the differences between two selections that are more than noise, and ranks them.

Two runs of one program differ in hundreds of figures. The thresholds below filter out the noise.
"""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Literal

from tui.analysis.compare.kernels import KernelChange, KernelTime, whole_change
from tui.analysis.compare.metrics import read_compared
from tui.analysis.compare.noise import MIN_SHARE_OF_RUN, TIME_NOISE_NS, time_changed
from tui.analysis.compare.regression import total_times
from tui.analysis.counters.engine import CLOCKS, Bound
from tui.analysis.counters.metric import Block, Metric, Reading
from tui.analysis.counters.readings import bind_metric, by_kernel, input_means, value_of
from tui.analysis.counters.selection import Selection
from tui.analysis.rules.changes import problems_only_in
from tui.analysis.rules.diagnosis import diagnose
from tui.core.drawing.changes import Judgement
from tui.core.kernels.runtime import is_runtime_kernel

# Time and cycles are measured in different runs. A real change shows in both, to at least this extent.
MIN_CYCLE_AGREEMENT = 1 / 3
# Counters come from separate runs of the program, and those that depend on timing vary by about 10%.
COUNTER_NOISE = 0.15
# A share must move this many points: a stall that doubles from 0.1% costs nothing.
MIN_POINTS = 5
# A counter must move by this many events for each cycle of each CU. Fewer cannot have changed the time.
MIN_EVENTS_PER_CU_CYCLE = 0.001
# For a recording without cycle counts: the clock and size of a typical Instinct GPU.
_TYPICAL_CU_CYCLES_PER_NS = 2 * 200
MAX_IN_A_GROUP = 10
# These repeat other blocks, or describe the queue and not the kernel.
_SKIPPED_BLOCKS = ("3", "4", "5", "18", "30")
_HEADLINE_BLOCK = "2"
_FIRST_BLOCK_OF_A_UNIT = 12

ChangeGroup = Literal["Time", "Launch", "How busy", "Work and waits"]


@dataclass(frozen=True)
class WhatChanged:
    groups: dict[ChangeGroup, list[Reading]]  # each ranked; an empty one is left out
    compared: int
    without_effect: tuple[Reading, ...] = ()  # the code differs in these, but the time stayed
    cured: tuple[str, ...] = ()  # problems that only the baseline has
    caught: tuple[str, ...] = ()  # problems that are new
    timed: bool = True  # both sides have a time
    time: KernelChange | None = None

    @property
    def count(self) -> int:
        return sum(map(len, self.groups.values()))


def judge(reading: Reading) -> Judgement | None:
    """Only where the direction is certain, and the change is more than noise."""
    old = reading.baseline
    if not (old and reading.metric.better and reading.comparable) or reading.value is None or old.value is None:
        return None
    if reading.unit == "ns":
        moved = time_changed(reading.value, old.value)
    else:
        moved = _differ(reading.value, old.value) and (reading.unit != "Percent" or abs(reading.value - old.value) >= 1)
    return ("good" if (reading.value > old.value) == (reading.metric.better == "higher") else "bad") if moved else None


@dataclass(frozen=True)
class KernelPair:
    name: str
    selection: Selection
    baseline: Selection


def paired_kernels(changes: Sequence[KernelChange], selection: Selection, baseline: Selection) -> Iterator[KernelPair]:
    """Each kernel of the selection with its partner: the costliest on either side first, the runtime's own last."""
    pairs = [(change.current, change.baseline) for change in changes if change.current and change.baseline]

    def order(pair: tuple[KernelTime, KernelTime]) -> tuple[bool, float, int]:
        cost = max((side.sum_ns for side in pair if math.isfinite(side.sum_ns)), default=0)
        return is_runtime_kernel(pair[0].name), -cost, -pair[0].count

    def narrowed(side: Selection, kernel: int) -> Selection:
        return side if side.only_kernel == kernel else replace(side, kernels=frozenset([kernel]))

    for new, old in sorted(pairs, key=order):
        yield KernelPair(new.name, narrowed(selection, new.kernel), narrowed(baseline, old.kernel))


def what_changed(selection: Selection, baseline: Selection) -> WhatChanged:
    """Takes one kernel on each side, because a mean over different kernels is meaningless."""
    selection, baseline = (replace(side, normalisation="per_kernel") for side in (selection, baseline))
    least_events = MIN_EVENTS_PER_CU_CYCLE * min(map(_cu_cycles, (selection, baseline)))
    scored: dict[ChangeGroup, list[tuple[float, Reading]]] = {
        "Time": [],
        "Launch": [],
        "How busy": [],
        "Work and waits": [],
    }
    compared = 0
    for reading, bound in _distinct_readings(selection, baseline):
        compared += 1
        assert reading.baseline
        if found := _score(reading, bound, _events_moved(selection, baseline, reading) / least_events):
            scored[found[0]].append((found[1], reading))
    ranked = {group: [r for _, r in sorted(pairs, key=lambda pair: -pair[0])] for group, pairs in scored.items()}
    without_effect: list[Reading] = []
    time = whole_change(selection, baseline)
    if _time_stayed(selection, baseline, time):
        # The time did not change, so list only what is certainly better or worse.
        without_effect = ranked["Launch"] + [r for r in ranked["Work and waits"] if r.unit.startswith("Instructions")]
        ranked = {group: [r for r in readings if judge(r) and group != "Time"] for group, readings in ranked.items()}
    ranked |= {group: list(_without_duplicates(ranked[group], selection)) for group in ("How busy", "Work and waits")}
    groups = {group: readings[:MAX_IN_A_GROUP] for group, readings in ranked.items() if readings}
    now, before = diagnose(selection), diagnose(baseline)
    problems = tuple(problems_only_in(before, now)), tuple(problems_only_in(now, before))
    timed = all(value_of(side, "launch.duration_ns") for side in (selection, baseline))
    return WhatChanged(groups, compared, tuple(without_effect), *problems, timed, time)


def _without_duplicates(readings: Sequence[Reading], selection: Selection) -> Iterator[Reading]:
    """Metrics whose counters and relative change are equal, such as a rate and its % of peak, count once."""
    seen = set()
    for reading in readings:
        counters = frozenset(c for c in bind_metric(selection, reading.metric).columns if c.source == "counter")
        change = counters, None if reading.change_pct is None else round(reading.change_pct, 2)
        if change not in seen:
            seen.add(change)
            yield reading


def changed_kernels(changes: Sequence[KernelChange], current: Selection, baseline: Selection) -> list[KernelChange]:
    """The kernels that came or went, run a different number of times, or whose time moved beyond noise."""
    cycles, old_cycles = (by_kernel(side, side.engine.bind(cycles_formula(side))) for side in (current, baseline))

    least_ns = MIN_SHARE_OF_RUN * max(total_times(changes))

    def changed(change: KernelChange) -> bool:
        new, old = change.current, change.baseline
        if not (new and old) or new.count != old.count:
            return True
        added_cycles = float(cycles[new.kernel] - old_cycles[old.kernel])
        moved = _time_moved(current, baseline, change, added_cycles)
        return moved and (new.count > 1 or abs(change.added_ns) >= least_ns)

    return list(filter(changed, changes))


def _time_stayed(selection: Selection, baseline: Selection, change: KernelChange) -> bool:
    cycles, old_cycles = (value_of(side, cycles_formula(side)) or math.nan for side in (selection, baseline))
    return bool(change.estimate.outcome and not _time_moved(selection, baseline, change, cycles - old_cycles))


def _time_moved(current: Selection, baseline: Selection, change: KernelChange, added_cycles: float) -> bool:
    clock_mhz = current.workload.gpu.clock_mhz
    if not (change.baseline and change.estimate.judgement and change.estimate.change_pct):
        return False
    if not clock_mhz or current.workload.gpu != baseline.workload.gpu or math.isnan(added_cycles):
        return True
    added_ns = change.baseline.mean_ns * change.estimate.change_pct / 100
    return added_cycles / (added_ns * clock_mhz / 1000) >= MIN_CYCLE_AGREEMENT


def cycles_formula(selection: Selection) -> str:
    return "active_cycles" if selection.engine.architecture.family else CLOCKS[0].name


def _distinct_readings(selection: Selection, baseline: Selection) -> Iterator[tuple[Reading, Bound]]:
    """Each formula, and each pair of values, once. Raw counters are used if few metrics are available."""
    engine, seen = selection.engine, set[object]()
    counted = 0
    for block in engine.blocks:
        if block.id in _SKIPPED_BLOCKS or (block is engine.blocks[-1] and counted >= len(block.metrics) / 4):
            continue
        for metric in block.metrics:
            bound = bind_metric(selection, metric)
            if bound.unavailable or bound.tree in seen or any(c.source in ("channel", "all") for c in bound.columns):
                continue
            seen.add(bound.tree)
            reading = read_compared(selection, baseline, metric)
            if not (reading.baseline and reading.comparable):
                continue
            counted += any(column.source == "counter" for column in bound.columns)
            if (values := (reading.value, reading.baseline.value)) not in seen or reading.value == values[1]:
                seen.add(values)
                yield replace(reading, metric=_named_in_full(metric, block)), bound


def _named_in_full(metric: Metric, block: Block) -> Metric:
    """Outside its table, a name such as "Hits" needs its cache or TLB as a prefix."""
    if any("Translation" in table.title and metric in table.metrics for table in block.tables):
        return replace(metric, name=f"Address translation: {metric.name}")
    vague = block.id.isdigit() and int(block.id) >= _FIRST_BLOCK_OF_A_UNIT and block.short_title not in metric.name
    return replace(metric, name=f"{block.short_title}: {metric.name}") if vague else metric


def _score(reading: Reading, bound: Bound, events: float) -> tuple[ChangeGroup, float] | None:
    """`events` is how far its counters moved, in units of the least that matters."""
    old = reading.baseline
    assert old and reading.value is not None and old.value is not None
    size = abs(reading.value - old.value) / (max(abs(reading.value), abs(old.value)) or 1)
    if all(column in CLOCKS for column in bound.columns):
        return ("Time", size) if reading.unit == "ns" and time_changed(reading.value, old.value) else None
    if all(column.source == "launch" for column in bound.columns):
        misreported = reading.flag or old.flag
        return ("Launch", size) if size > 1e-9 and not misreported else None
    if not _differ(reading.value, old.value) or _ranges_overlap(reading, old):
        return None
    if reading.fill_pct is not None and old.fill_pct is not None:
        points = min(abs(reading.fill_pct - old.fill_pct), 100)
        if points >= MIN_POINTS and (events >= 1 or any(clock in bound.columns for clock in CLOCKS)):
            return "How busy", points * (2 if reading.metric.block_id == _HEADLINE_BLOCK else 1)
        if reading.unit == "Percent" or not reading.metric.better:
            return None
    # Counts of instructions and requests are causes; waits and latencies follow from them.
    weight = 1 if reading.unit.startswith("Cycles") else 3
    return ("Work and waits", weight * size * math.log1p(min(events, 1000))) if events >= 1 else None


def _differ(value: float, baseline: float) -> bool:
    return abs(value - baseline) > COUNTER_NOISE * max(abs(value), abs(baseline))


def _ranges_overlap(reading: Reading, old: Reading) -> bool:
    """Whether each side's value lies among the other's own dispatches."""
    pairs = ((reading, old), (old, reading))
    return all((other.min or 0) <= (side.value or 0) <= (other.max or 0) for side, other in pairs)


def _events_moved(selection: Selection, baseline: Selection, reading: Reading) -> float:
    assert reading.baseline
    sides = []
    for side, metric in ((selection, reading.metric), (baseline, reading.baseline.metric)):
        means = input_means(side, bind_metric(side, metric))[0]
        sides.append({c.name: mean for c, mean in means.items() if c.source == "counter" and c not in CLOCKS})
    own, theirs = sides
    pairs = ((own.get(name, 0), theirs.get(name, 0)) for name in own.keys() | theirs.keys())
    return float(max((abs(new - old) for new, old in pairs if _differ(new, old)), default=0))


def _cu_cycles(selection: Selection) -> float:
    ghz = (selection.workload.gpu.clock_mhz or 0) / 1000
    per_ns = ghz * (selection.workload.gpu.compute_units or 0) or _TYPICAL_CU_CYCLES_PER_NS
    return per_ns * (value_of(selection, "launch.duration_ns") or TIME_NOISE_NS)
