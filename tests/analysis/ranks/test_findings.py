from pathlib import Path

from tui.analysis.ranks.findings import run_findings
from tui.analysis.ranks.matching import Matching
from tui.analysis.ranks.summary import RankSummary
from tui.analysis.timeline.findings.lost_time import inflated_by_stacks
from tui.core.finding import Evidence, Finding


def test_idle_time_that_stacks_inflate_does_not_hide_a_fault_of_the_run():
    idle = inflated_by_stacks(Finding("launch_bound", "", "problem", (Evidence(None, "Idle."),), "", stake_ns=12))
    fault = Finding("fp32-matmul", "", "problem", (Evidence(None, "FP32."),), "", stake_ns=10)
    ranks = {rank: RankSummary(Path(f"rank{rank}"), "timeline", None, findings=[idle, fault]) for rank in range(2)}
    found = run_findings(ranks, Matching())
    assert [(finding.rule, finding.stake_ns) for finding in found] == [("fp32-matmul", 10), ("launch_bound", 12)]
