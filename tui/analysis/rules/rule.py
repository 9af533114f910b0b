"""What a rule is, and phrases that rules share."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING, NamedTuple

from tui.core.arrays import Floats, Mask
from tui.core.finding import Evidence, Severity

if TYPE_CHECKING:
    from tui.analysis.rules.figures import Figures, KernelFigures


class RuleResult(NamedTuple):
    """A rule's view of every kernel at once."""

    checked: Mask | bool  # its inputs are known
    fires: Mask | bool
    share: Floats  # of the kernel's time that is at stake; NaN if that cannot be estimated
    minor: Mask | bool = False  # only a note, whatever the share
    severe: Mask | bool = False  # a problem even if the share is small
    room: Floats | float = 1  # the most that can be at stake, as other units need the rest of the time


class FindingText(NamedTuple):
    title: str
    evidence: list[Evidence]
    advice: str
    gain: str | None = None


@dataclass(frozen=True)
class Rule:
    name: str
    verdict: str
    severity: Severity
    judge: Callable[[Figures], RuleResult]
    describe: Callable[[KernelFigures], FindingText]
    last_resort: bool = False  # it names a symptom, so it is dropped if another rule finds a cause


def speedup(factor: float) -> str:
    if factor < 1.95:
        return f"{max(100 * (factor - 1), 1):.0f}% faster"
    return f"{factor:.1f}x faster" if factor < 9.95 else f"{factor:,.0f}x faster"


def gain_without(share: float, condition: str) -> str | None:
    """The gain from removing this share of the time."""
    return f"at most {speedup(1 / (1 - share))} {condition}" if 0 < share < 1 else None
