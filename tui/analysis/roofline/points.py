"""Points under the ceilings of a GPU, whether they come from counters or from shapes."""

from __future__ import annotations

import math
from dataclasses import dataclass

import numpy as np

from tui.analysis.roofline.roofs import Ceiling, Roof
from tui.core.arrays import Floats, Ints
from tui.core.drawing.changes import change_pct

# Counters and times come from different runs, and pure reads beat the copy that measures a roof by a few percent.
ABOVE_ROOF_PCT = 110
_IMPLAUSIBLE_PCT = 1000


@dataclass(frozen=True)
class Point:
    """One kernel or dispatch. One that cannot be plotted has a `reason`, and may still have a memory `limit`."""

    data_type: Ceiling | None  # the one that it mostly uses
    rate: float | None  # GFLOP/s of all floating-point types together, or GOP/s if its data type is an integer
    bandwidth: dict[str, float]  # GB/s, by the name of each level that was recorded
    intensity: dict[str, float]  # operations per byte, by the name of each level that it uses
    pct: dict[str, float]  # of each known roof that applies to it, by name
    limit: Ceiling | None  # the roof that it is nearest to
    reason: str | None

    @property
    def pct_of_limit(self) -> float | None:
        return self.pct[self.limit.name] if self.limit else None

    @property
    def caveat(self) -> str | None:
        """Why it lies above its roof, where it does."""
        pct = self.pct_of_limit or 0
        return why_above(self.limit, pct) if self.limit and pct > 100 else None

    @property
    def well_above(self) -> bool:
        return (self.pct_of_limit or 0) > ABOVE_ROOF_PCT


def rate_change_pct(point: Point, was: Point | None) -> float | None:
    """None where one rate is of integer and the other of floating-point operations."""
    if was and was.data_type and point.data_type and was.data_type.roof.integer == point.data_type.roof.integer:
        return change_pct(point.rate, was.rate)
    return None


def why_above(ceiling: Ceiling, pct: float) -> str:
    if pct > _IMPLAUSIBLE_PCT:
        return "far above the roof: the counters or the times of this recording are wrong"
    if pct <= ABOVE_ROOF_PCT:
        if ceiling.measured:
            return "slightly above the roof: a kernel can beat the benchmark by a few percent"
        return "slightly above the roof: counters and times come from different runs"
    if ceiling.roof.work == "hbm_bytes":
        basis = "one benchmark" if ceiling.measured else "a nominal memory clock"
        return f"above the roof, which is based on {basis} and leaves out any Infinity Cache"
    if ceiling.roof.kind == "memory":
        real = ceiling.theoretical
        if real and pct * (ceiling.value or 0) / real > ABOVE_ROOF_PCT:
            return "above the roof and the theoretical peak: the counters or the times of this recording are wrong"
        rest = f", so its limit is the theoretical {real / 1000:.3g} TB/s" if real else ""
        return f"above the roof: a request counts in full even when it moves less{rest}"
    return "above the roof: counters and times come from different runs, or other data types add to the rate"


@dataclass(frozen=True, eq=False)
class Points:
    """Columns with one entry per kernel of the workload, or per selected dispatch. NaN and -1 mean none."""

    ceilings: tuple[Ceiling, ...]
    data_type: Ints  # index into ceilings
    rate: Floats
    bandwidth: dict[str, Floats]
    pct: Floats  # one row per ceiling
    limit: Ints  # index into ceilings
    pct_of_limit: Floats
    reason: Ints  # index into reasons
    reasons: tuple[str, ...]

    def __len__(self) -> int:
        return len(self.rate)

    def take(self, items: Ints) -> Points:
        bandwidth = {name: column[items] for name, column in self.bandwidth.items()}
        return Points(
            self.ceilings, self.data_type[items], self.rate[items], bandwidth, self.pct[:, items],
            self.limit[items], self.pct_of_limit[items], self.reason[items], self.reasons,
        )  # fmt: skip

    def followed_by(self, other: Points) -> Points:
        """Of the same workload."""
        columns = ("data_type", "rate", "pct", "limit", "pct_of_limit", "reason")
        joined = {name: np.hstack([getattr(self, name), getattr(other, name)]) for name in columns}
        bandwidth = {name: np.hstack([column, other.bandwidth[name]]) for name, column in self.bandwidth.items()}
        return Points(self.ceilings, bandwidth=bandwidth, reasons=self.reasons, **joined)

    def intensity(self, level: Roof) -> Floats:
        """The level may be another GPU's: its DRAM is this one's HBM."""
        name = next((ceiling.name for ceiling in self.ceilings if ceiling.roof.work == level.work), "")
        bandwidth = self.bandwidth.get(name, np.full(len(self), np.nan))
        return np.where(self.rate > 0, self.rate, np.nan) / np.where(bandwidth > 0, bandwidth, np.nan)

    def point(self, index: int) -> Point:
        rate, data_type, limit, reason = self.rate[index], self.data_type[index], self.limit[index], self.reason[index]
        bandwidth = {name: float(column[index]) for name, column in self.bandwidth.items() if column[index] >= 0}
        shares = zip(self.ceilings, self.pct[:, index].tolist(), strict=True)
        return Point(
            self.ceilings[data_type] if data_type >= 0 else None,
            float(rate) if math.isfinite(rate) else None,
            bandwidth,
            {name: float(rate / moved) for name, moved in bandwidth.items() if moved > 0 and rate > 0},
            {ceiling.name: pct for ceiling, pct in shares if math.isfinite(pct)},
            self.ceilings[limit] if limit >= 0 else None,
            self.reasons[reason] if reason >= 0 else None,
        )
