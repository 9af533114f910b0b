"""What is kept of one rank. A run's report is made from these alone, so they are small and can be pickled."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING

from tui.analysis.kernels.process import Process
from tui.core.finding import Finding
from tui.data.discovery.passed_over import PASSED_OVER

if TYPE_CHECKING:
    from tui.analysis.timeline.collectives import CollectiveCalls
    from tui.analysis.timeline.split import Split
    from tui.analysis.timeline.steps import Step

LEFT_OUT = "Left out: "  # starts the warning about a rank that has no summary


@dataclass(frozen=True, eq=False)
class RankSummary:
    path: Path
    kind: str
    process: Process  # with the times of the selected kernels
    warnings: Sequence[str] = ()
    # The rest is a timeline's.
    part: str = ""  # its name, where the file holds several processes
    split: Split | None = None  # from its first kernel to its last, or of the chosen step
    steps: Sequence[Step] = ()
    chosen_step: Step | None = None
    collectives: CollectiveCalls | None = None
    findings: Sequence[Finding] = ()
    totals: Mapping[str, Mapping[str, float]] = field(default_factory=dict)  # table -> name -> time

    @property
    def own_warnings(self) -> list[str]:
        """The first recording also carries those of the search, which are about other files."""
        return [text for text in self.warnings if PASSED_OVER not in text]
