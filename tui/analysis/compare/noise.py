"""Tells a change in a kernel's time from the scatter of its launches. docs/comparison.md gives the method."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple

import numpy as np

from tui.core.arrays import Floats, Ints, order_by_group, positions
from tui.core.drawing.changes import Judgement, change_pct
from tui.core.units import signed_percent

# Clocks and caches warm up differently from run to run, and a launch's own overhead varies by about a microsecond.
TIME_NOISE = 0.05
TIME_NOISE_NS = 1000
# A kernel that runs once can be hit by a one-off delay. It counts if it moves the whole run by this much.
MIN_SHARE_OF_RUN = 0.01
MAX_SAMPLED = 1024  # launches of one kernel

_TRIMMED = 0.2  # of the launches, at each end
_WARM_UP = 1.15  # a first launch that takes this many times as long as any other
_MIN_TO_PAIR = 6  # pairing fewer costs more degrees of freedom than it can gain
_MAX_SHAPES = 32
_MIN_SHARED = 0.95  # of each side's time, in launch shapes that both have
_MEAN_STRICTNESS = 1.5  # a second test at 95% would double the false alarms
# Student's t for a two-sided 95% interval, by degrees of freedom.
_T95 = {math.inf: 1.960, 30: 2.042, 10: 2.228, 5: 2.571, 3: 3.182, 2: 4.303, 1.5: 6.017, 1: 12.706}
_T95_CURVE = 1 / np.array(list(_T95)), np.log(list(_T95.values()))
# Multiples of the golden ratio spread evenly, and fall in step with no loop of the program.
_SPREAD = np.sort(np.arange(MAX_SAMPLED) * (math.sqrt(5) - 1) / 2 % 1)

Outcome = Literal["faster", "slower", "within noise"]


class Launches(NamedTuple):
    """Some timed launches of one kernel, in order."""

    durations_ns: Floats
    shapes: Floats  # equal where the grid and workgroup are
    total: int  # how many they were taken from


NO_LAUNCHES = Launches(np.empty(0), np.empty(0), 0)


@dataclass(frozen=True, eq=False)
class Samples:
    """Up to MAX_SAMPLED launches of each kernel, so that it stays small."""

    durations_ns: Floats
    shapes: Floats
    ends: Ints  # by kernel
    totals: Ints

    def of(self, kernel: int) -> Launches:
        if kernel >= len(self.ends):
            return NO_LAUNCHES
        own = slice(self.ends[kernel - 1] if kernel else 0, self.ends[kernel])
        return Launches(self.durations_ns[own], self.shapes[own], int(self.totals[kernel]))


def sample_launches(kernel: Ints, duration_ns: Floats, sizes: Callable[[Ints], Sequence[Floats]]) -> Samples:
    """`sizes` gives the grid and workgroup sizes of the launches at some positions."""
    timed = positions(duration_ns > 0)
    order, totals = order_by_group(kernel[timed])
    kept, starts = np.repeat(totals <= MAX_SAMPLED, totals), np.cumsum(totals) - totals
    for many in np.flatnonzero(totals > MAX_SAMPLED):
        kept[starts[many] + (_SPREAD * totals[many]).astype(np.int64)] = True
    rows = timed[order[kept]]
    grid, workgroup = (np.nan_to_num(size).astype(np.float64) for size in sizes(rows))
    return Samples(duration_ns[rows], grid * 2048 + workgroup, np.cumsum(np.bincount(kernel[rows])), totals)


@dataclass(frozen=True)
class Estimate:
    """How a typical launch changed."""

    change_pct: float | None
    uncertainty_pct: float | None  # half of a 95% interval, in points; None where a side has one launch
    outcome: Outcome | None  # None where a side has no time

    @property
    def judgement(self) -> Judgement | None:
        return "good" if self.outcome == "faster" else "bad" if self.outcome == "slower" else None

    @property
    def margin_text(self) -> str:
        if (margin := self.uncertainty_pct) is None:
            return "±unknown" if self.outcome else ""
        return "±>999" if margin > 999 else f"±{max(margin, 0.1):.{int(margin < 9.95)}f}"

    def text(self, mean_change_pct: float | None) -> str:
        """What follows the change of the mean. It has the typical change too, where outliers set the two apart."""
        text, margin = self.margin_text, self.uncertainty_pct
        if self.change_pct is None or mean_change_pct is None or margin is None:
            return text
        apart = abs(self.change_pct - mean_change_pct) > max(margin, 1, abs(mean_change_pct) / 20)
        return f"typical {signed_percent(self.change_pct, 0)} {text}" if apart else text


def time_changed(nanoseconds: float, baseline: float) -> bool:
    return abs(nanoseconds - baseline) > TIME_NOISE * min(nanoseconds, baseline) + TIME_NOISE_NS


def judge_time(nanoseconds: float, baseline: float) -> Judgement | None:
    return ("good" if nanoseconds < baseline else "bad") if time_changed(nanoseconds, baseline) else None


def estimate_change(new: Launches, old: Launches, mean_ns: float, old_mean_ns: float) -> Estimate:
    if (of_mean := change_pct(mean_ns, old_mean_ns)) is None:
        return Estimate(None, None, None)
    if min(len(new.shapes), len(old.shapes)) < 2:
        return Estimate(of_mean, None, _outcome(of_mean, old_mean_ns, True))
    paired = new.total == old.total and (new.total >= _MIN_TO_PAIR or len(set(old.shapes.tolist())) > 1)
    if paired:
        ratios = np.log(new.durations_ns / old.durations_ns)
        groups = _by_shape(old, old) or [(np.ones(len(ratios), bool),) * 2]
        terms = [_centre([ratios[own] for _, own in groups], [old.durations_ns[own].sum() for _, own in groups])]
        shift, level = terms[0].value, float(np.median(old.durations_ns))
    else:
        groups = _by_shape(new, old) or [(np.ones(len(new.shapes), bool), np.ones(len(old.shapes), bool))]
        weights = [old.durations_ns[own].sum() for _, own in groups]
        terms = [
            _centre([np.log(_warmed_up(side.durations_ns[group[at]])) for group in groups], weights)
            for at, side in enumerate((new, old))
        ]
        shift, level = terms[0].value - terms[1].value, math.exp(terms[1].value)
    margin, typical = _margin(terms), 100 * math.expm1(shift)
    outcome = _outcome(typical, max(level, old_mean_ns), abs(shift) > margin)
    same_mix = paired or all(own.all() for own in groups[0])
    if outcome == "within noise" and same_mix and time_changed(mean_ns, old_mean_ns):
        # Trimming hides a change in a minority of the launches, which the mean shows.
        sides = [new.durations_ns - old.durations_ns] if paired else [new.durations_ns, old.durations_ns]
        margin_ns = _margin([_Term(0, float(side.var(ddof=1)) / len(side), len(side) - 1) for side in sides])
        if abs(mean_ns - old_mean_ns) > _MEAN_STRICTNESS * margin_ns:
            return Estimate(of_mean, 100 * margin_ns / old_mean_ns, _outcome(of_mean, old_mean_ns, True))
    # The interval is of a ratio, so its sides differ. This is the one towards no change.
    towards_none = math.exp(shift - math.copysign(min(margin, 50), shift))
    return Estimate(typical, 100 * abs(towards_none - math.exp(shift)), outcome)


class _Term(NamedTuple):
    value: float
    variance: float
    freedom: float


def _outcome(change: float, old_ns: float, beyond_scatter: bool) -> Outcome:
    if beyond_scatter and time_changed(old_ns * (1 + change / 100), old_ns):
        return "faster" if change < 0 else "slower"
    return "within noise"


def _by_shape(new: Launches, old: Launches) -> list[tuple[np.ndarray, ...]]:
    """Each side's launches of each shape that both have. None if that leaves out much, or no shape repeats."""
    shapes, places = np.unique(old.shapes, return_inverse=True)
    costliest = shapes[np.argsort(-np.bincount(places, old.durations_ns))[:_MAX_SHAPES]]
    groups: list[tuple[np.ndarray, ...]] = [(new.shapes == shape, old.shapes == shape) for shape in costliest]
    groups = [group for group in groups if group[0].any()]
    shares = []
    for at, side in enumerate((new, old)):
        own = [side.durations_ns[group[at]] for group in groups]
        if sum(map(len, own)) == len(own):
            return []
        shares.append(1 if sum(map(len, own)) == len(side.shapes) else sum(map(np.sum, own)) / side.durations_ns.sum())
    # If one side only has more shapes, those are other work. If both have their own, the shapes were what changed.
    return groups if max(shares) == 1 or min(shares) >= _MIN_SHARED else []


def _warmed_up(durations: Floats) -> Floats:
    """Three or four launches are too few to trim."""
    return durations[1:] if len(durations) in (3, 4) and durations[0] > _WARM_UP * durations[1:].max() else durations


def _centre(groups: Sequence[Floats], weights: Sequence[float]) -> _Term:
    """The weighted mean of each group's trimmed mean, with Yuen's variance, pooled over the groups."""
    value = squares = freedom = spread = 0.0
    for group, weight in zip(groups, np.array(weights) / sum(weights), strict=True):
        values, cut = np.sort(group), int(_TRIMMED * len(group))
        kept = values[cut : len(values) - cut]
        value += weight * kept.mean()
        squares += len(values) * values.clip(kept[0], kept[-1]).var()
        freedom, spread = freedom + len(kept) - 1, spread + weight**2 / len(kept)
    return _Term(float(value), float(squares / freedom * spread), freedom)


def _margin(terms: Sequence[_Term]) -> float:
    """Half of the 95% interval of their sum, with Welch's degrees of freedom."""
    if (variance := sum(term.variance for term in terms)) < 1e-30:
        return 0
    freedom = variance**2 / sum(term.variance**2 / term.freedom for term in terms)
    return math.exp(np.interp(1 / freedom, *_T95_CURVE)) * math.sqrt(variance)
