# ruff: noqa: F811
"""Random keys, clicks and sizes, starting on each screen. The keys are those that work at that moment."""

import os
import random

import pytest

from tests.analysis.joined.runs import everything
from tests.collect.profilers import lab  # noqa: F401
from tests.data.hiplog.logs import damaged
from tests.screens.collect.test_screen import collecting, until
from tests.screens.driver import driving
from tests.screens.live.test_live import piped
from tui.app import GputuiApp
from tui.collect.profile.history import remembered
from tui.collect.profile.request import Request
from tui.collect.profile.run import Run
from tui.config.settings import load_settings
from tui.data.recording import ReadOptions
from tui.kinds import KINDS, discover
from tui.screens.frame.dialogs import Prompt
from tui.screens.frame.screen import Frame
from tui.widgets.rows import DrawnLines

SEEDS = int(os.environ.get("GPUTUI_FUZZ_SEEDS", "1"))
SIZES = [(80, 24), (160, 45), (100, 30), (200, 60), (30, 8), (1, 1)]
COMMON_KEYS = ["]", "]", "]", "tab", "enter", "enter", "escape", "down", "down"] * 4
# Prompts get only these answers, so that nothing but the stand-in profiler is ever run. `lab` makes ssh `false`.
ANSWERS = {"Command": ["./app", "./app 'a b'", "'", ""], "Name": ["a", "-", ""], "Dispatches": ["1", "x", ""],
           "Host": ["-V", ""], "Environment": ["STAND_IN_KERNEL=", ""], "Folder": ["absent", ""],
           "Filter": ["a", "time>1us", "0-3", "["], "Search": ["a", "v_", "["]}  # fmt: skip


def checked_line(lines, key, draw, kept_line=DrawnLines.line):
    line = kept_line(lines, key, draw)
    assert line == draw(), "a line that was kept is out of date"
    return line


def starting_on(screen, samples, scratch, seed):
    if screen == "collect":
        return collecting(Request(command="./app"), start=True)
    if screen == "live":
        return piped(damaged(seed), ends=False)
    recordings = sorted(discover(samples), key=lambda recording: recording.kind != screen)
    if screen == "kernel":
        return driving(
            GputuiApp(
                [(folder := everything(scratch / "joined"), discover(folder))], ReadOptions(), load_settings(None)
            )
        )
    return driving(
        GputuiApp([(samples, recordings[:1]), (samples, recordings[1:])], ReadOptions(), load_settings(None))
    )


@pytest.mark.parametrize("seed", range(SEEDS))
@pytest.mark.parametrize("screen", [*KINDS, "kernel", "collect", "live"])
async def test_random_keys_clicks_and_sizes_never_break_a_screen(lab, samples, tmp_path, monkeypatch, screen, seed):
    monkeypatch.setattr(Run, "_examine", lambda run: run._end("done", 0, "Finished."))  # doctor and bench
    monkeypatch.setattr(Frame, "action_quit", lambda screen: None)
    monkeypatch.setattr(DrawnLines, "line", checked_line)
    lab.install()
    lab.install("rocprofv3", "1.0.0")
    chance = random.Random(f"{screen} {seed}")
    async with starting_on(screen, samples, tmp_path, seed) as user:
        first = user.screen
        for step in range(140):
            roll = chance.random()
            if not isinstance(user.screen, Frame):
                await user.settle()  # a dialog may still be opening or closing
            if isinstance(user.screen, Prompt):
                box = user.screen.focused
                box.value = chance.choice(ANSWERS.get(str(box.border_title).partition(" ")[0], [""]))
                await user.press("enter", "escape")
            elif not isinstance(user.screen, Frame):
                await user.press(chance.choice(["enter", "down", "escape"]))
            elif roll < 0.05:
                await user.pilot.resize_terminal(*chance.choice(SIZES))
            elif roll < 0.1:
                width, height = user.app.size
                await user.pilot.click(offset=(chance.randrange(width), chance.randrange(max(height - 1, 1))))
            elif roll < 0.15 and screen == "live" and user.trace.running:
                await user.send(damaged(100 * seed + step))
            elif roll < 0.4 and user.screen.NAME in ("collect", "query") and user.app.history:
                await user.press("backspace")
            else:
                keys = {active.binding.id: key for key, active in user.screen.active_bindings.items()}
                keys.pop(None, None)  # Textual's own key to quit
                user.app.simulate_key(chance.choice([*keys.values(), *COMMON_KEYS]))
                await (user.settle() if roll > 0.7 else user.pilot.pause(0))  # keys also arrive during loads
            assert "\x1b" not in user.text
        assert user.app.is_running
        if screen == "collect":
            await until(user, lambda: not first.runner.run)
            assert remembered() and all(record.state != "running" for record in remembered())
