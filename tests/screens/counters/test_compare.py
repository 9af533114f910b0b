import pytest

from tests.cli.test_compare import run_of
from tests.cli.test_gate import trace
from tests.cli.test_mixed_kernels import gemm_run
from tests.cli.test_ranks import job
from tests.screens.driver import exploring
from tui.analysis.compare.what_changed_report import scope_note
from tui.kinds import discover


@pytest.mark.parametrize("size", [(80, 24), (160, 45)])
async def test_the_overview_and_what_changed_look_as_they_did(samples, size):
    async with exploring(samples / "problem", samples / "solution", size=size) as user:
        user.matches_snapshot(f"overview-{size[0]}x{size[1]}")
        await user.press("b", "right_curly_bracket", "right_square_bracket")
        user.matches_snapshot(f"what-changed-{size[0]}x{size[1]}")


async def test_enter_on_evidence_jumps_to_its_metric(samples):
    async with exploring(samples / "problem") as user:
        assert "too little parallelism" in user.line_with("QQmain_l37")
        await user.press("o", "down")
        metric = user.screen.panel.key.metric
        await user.press("enter")
        assert (user.screen.view.page.id, user.screen.panel.key) == (metric.partition(".")[0], metric)


async def test_a_finding_among_all_kernels_leads_to_its_kernel(samples):
    async with exploring(samples / "problem") as user:
        await user.press("a", "o")
        assert "QQmain_l54" in user.line_with("  In  ") and "Grid Size" in user.text
        await user.press("enter")
        assert "Overview · 2 dispatches · QQmain_l54" in user.text
        await user.press("backspace")
        assert "Overview · 6 dispatches" in user.text


async def test_a_baseline_given_as_a_path_follows_kernel_and_dispatch(samples):
    baseline = samples / "problem", discover(samples / "problem")
    async with exploring(samples / "solution", baseline=baseline) as user:
        await user.find("QQmain_l37")
        await user.press(")", ")")
        assert "dispatch 3" in user.line_with(" baseline ") and "-99.06%" in user.line_with(" baseline ")
        assert "+1733.33%" in user.line_with("Active CUs")
        await user.press("B")
        assert "Baseline" not in user.text and user.screen.view.page.id == "overview"


async def test_kernels_of_one_run_compare_and_renamed_ones_pair(tmp_path):
    old, new = run_of(tmp_path / "old", a=8000, b=2000), run_of(tmp_path / "new", c=4000, d=3000)
    async with exploring(old) as user:
        await user.press("b", "down")
        assert "8 µs → 2 µs" in user.text
    async with exploring(new, baseline=(old, discover(old))) as user:
        assert "no partner" in user.text and "gone" in user.text
        await user.answer("equals_sign", "b")
        assert "2 µs → 4 µs" in user.text


async def test_ranks_point_to_the_straggler(tmp_path):
    for rank in range(3):
        run_of(tmp_path / "run" / str(rank), solve=9_000_000 if rank == 2 else 6_000_000)
    async with exploring(tmp_path / "run", size=(80, 24)) as user:
        await user.find("Ranks")
        assert "Rank 2 is the straggler" in user.text and "+50.0%" in user.line_with("All kernels")


async def test_timelines_have_ranks_too(tmp_path):
    job(tmp_path / "run", late=2)
    async with exploring(tmp_path / "run", size=(80, 24)) as user:
        await user.find("Ranks")
        assert "Rank 2 is the straggler" in user.text and "Rank 2 arrives last" in user.text


@pytest.mark.parametrize("kind", ["counters", "timeline"])
async def test_each_recording_of_a_folder_opens_against_its_partner(tmp_path, kind):
    for side, names in (("old", "bd"), ("new", "bcd")):
        for name in names:
            if kind == "counters":
                run_of(tmp_path / side / name, k=5000)
            else:
                trace(tmp_path / side / name / f"{ord(side[0])}_kernel_trace.csv", [("k", 5)])
    async with exploring(tmp_path / "new", baseline=(tmp_path / "old", discover(tmp_path / "old"))) as user:
        assert "old/b" in user.line_with(" baseline ")
        await user.press("right_curly_bracket")
        assert " baseline  old" not in user.text
        await user.press("right_curly_bracket")
        assert "old/d" in user.line_with(" baseline ")
        await user.press("B", "left_curly_bracket", "left_curly_bracket")
        assert " baseline  old" not in user.text


async def test_what_changed_for_all_kernels_is_of_the_costliest(tmp_path):
    old, new = gemm_run(tmp_path / "old", 37_500, 48), gemm_run(tmp_path / "new", 20_100, 120)
    async with exploring(new, baseline=(old, discover(old))) as user:
        await user.press("home")
        assert scope_note("gemm", 3) in user.text and "120" in user.line_with("VGPRs")
        await user.find("7.1.0")
        assert "mean of 3 kernels" in user.text


async def test_new_kernels_are_not_called_changed_and_the_change_stays_on_a_narrow_screen(tmp_path):
    old = run_of(tmp_path / "old", gemm=900_000, scale=400_000, same=100_000)
    new = run_of(tmp_path / "new", gemm=900_000, scale=200_000, same=100_000, added=50_000)
    async with exploring(new, baseline=(old, discover(old)), size=(80, 40)) as user:
        assert "1 of 3 kernels changed beyond noise, 1 new or gone" in user.text
        await user.resize(40, 40)
        assert "scale" in user.line_with("-50.00% ✓") and "added" in user.text.partition("-50.00% ✓")[2]
