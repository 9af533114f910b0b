import os
import subprocess
import sys

import pytest

SCRIPT = """
import os
import tui.cli.commands.collect, tui.cli.commands.demo, tui.cli.commands.open, tui.cli.commands.trace
tui.cli.startup.import_textual_with_short_frames()
from textual.constants import MAX_FPS
print(MAX_FPS, os.environ.get("TEXTUAL_FPS"))
"""


@pytest.mark.parametrize(("users", "printed"), [({}, "240 None"), ({"TEXTUAL_FPS": "20"}, "20 20")])
def test_the_frame_rate_is_ours_unless_set_and_is_not_inherited(users, printed):
    environment = {name: value for name, value in os.environ.items() if name != "TEXTUAL_FPS"} | users
    ran = subprocess.run([sys.executable, "-c", SCRIPT], env=environment, capture_output=True, text=True, check=True)
    assert ran.stdout.strip() == printed


@pytest.mark.parametrize("words", [["collect"], ["trace", "true"], ["tail", os.devnull], ["demo"]], ids=" ".join)
def test_no_command_imports_textual_before_the_frame_rate_is_set(words):
    script = "import sys; from tui.cli import main; main(sys.argv[1:]); print('textual' in sys.modules)"
    ran = subprocess.run([sys.executable, "-c", script, *words], capture_output=True, text=True, check=True)
    assert "needs a terminal" in ran.stderr and ran.stdout == "False\n"


def test_analyze_starts_without_what_only_options_and_other_kinds_need():
    script = "import sys, tui.cli.commands.analyze.command, tui.analysis.counters.recording; print(*sys.modules)"
    ran = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True)
    later = {"tui.analysis.compare.report", "tui.cli.commands.analyze.gate", "tui.report.brief", "tui.data.code.model"}
    later |= {"tui.analysis.rules", "tui.analysis.roofline.report"}
    assert not later & set(ran.stdout.split())
