"""The frame, with a small synthetic screen."""

import asyncio
import threading
from dataclasses import dataclass, replace

import pytest

from tests.screens.driver import driving
from tui.app import GputuiApp
from tui.config.settings import load_settings
from tui.core.link import Link
from tui.core.tables.table import Column, TableSpec
from tui.data.recording import ReadOptions
from tui.screens.frame import page_screen
from tui.screens.frame.page import ScreenState, TablePage
from tui.screens.frame.page_screen import PageScreen

COLUMNS = [
    Column("name", "Name", "text", need=100, get=lambda row: row[0]),
    Column("sum_ns", "Total", unit="ns", alias="time", bar=True, get=lambda row: row[1]),
]
PARTS = {"encoder": [("matmul", 2000.0), ("softmax", 3000.0)], "decoder": [("gather", 500.0)]}


@dataclass(frozen=True)
class Chosen:
    module: str = "encoder"


class ModulesPage(TablePage):
    id, title = "modules", "Modules"

    def table(self, selected, state):
        rows = [(name, sum(ns for _, ns in parts)) for name, parts in PARTS.items()]
        return TableSpec("modules", "Modules", "", COLUMNS).of_rows(lambda: rows)

    def link(self, view):
        return Link(page="operators", kernel=self.record(view)["name"])


class OperatorsPage(TablePage):
    id, title = "operators", "Operators"

    def table(self, selected, state):
        return TableSpec("operators", "Operators", "", COLUMNS).of_rows(lambda: PARTS[selected.module])

    def action_reverse_sort(self, screen):
        screen.tell("The page took this key.")


class ToyScreen(PageScreen):
    NAME = "toy"

    def on_mount(self):
        self.change(ScreenState(Chosen()))

    def pages(self, selected):
        return [ModulesPage(), OperatorsPage()]

    def linked(self, state, link):
        return replace(super().linked(state, link), selected=Chosen(link.kernel))


@pytest.fixture(params=[(80, 24), (160, 45)], ids=str)
def toy(request):
    return driving(GputuiApp([], ReadOptions(), load_settings(None), start=("toy", ToyScreen)), request.param)


async def test_enter_goes_down_and_backspace_returns_to_the_same_row(toy):
    async with toy as user:
        await user.press("s", "j")
        before = user.text
        await user.press("enter")
        assert "Toy › Modules › Operators" in user.text and "gather" in user.text and "matmul" not in user.text
        await user.press("backspace")
        assert user.text == before


async def test_a_filter_narrows_the_table_until_escape(toy):
    async with toy as user:
        await user.press("]")
        await user.answer("/", "time>2.5µs")
        assert "softmax" in user.text and "matmul" not in user.text and "1 of 2" in user.text
        await user.press("escape")
        assert "matmul" in user.text


async def test_a_page_takes_its_keys_only_while_it_is_shown(toy):
    async with toy as user:
        await user.press("S")
        assert not user.messages
        await user.press("]", "S")
        assert user.messages == ["The page took this key."]


async def test_an_export_holds_the_rows_as_shown(toy, tmp_path):
    async with toy as user:
        await user.press("]", "s")
        await user.answer("e", str(tmp_path / "operators.csv"))
        await user.answer("e", str(tmp_path / "operators.html"))
    page = (tmp_path / "operators.html").read_text()
    assert page.startswith("<!doctype html>") and page.index("<td>softmax") < page.index("<td>matmul")
    lines = (tmp_path / "operators.csv").read_text().splitlines()
    assert [line.split(",")[1:3] for line in lines] == [["name", "sum_ns"], ["softmax", "3000"], ["matmul", "2000"]]


async def frames_until(user, monkeypatch, key, shown):
    """The text of each frame that the key causes."""
    frames = []
    monkeypatch.setattr(user.app, "post_display_hook", lambda: frames.append(user.text))
    user.app.simulate_key(key)
    for _ in range(3000):
        if frames and shown(frames[-1]):
            return frames
        await asyncio.sleep(0.01)
    raise TimeoutError(user.text)


async def test_the_cursor_and_its_details_are_painted_in_one_frame(toy, monkeypatch):
    monkeypatch.setattr(page_screen, "_HOLD_FRAME_S", 60)
    async with toy as user:
        await asyncio.sleep(0.1)  # for the frames of the start
        frames = await frames_until(user, monkeypatch, "j", lambda text: text.count("decoder") == 2)
        assert all(text.count("decoder") == 2 for text in frames if "▌decoder" in text)


async def test_the_cursor_moves_while_slow_details_are_worked_out(toy, monkeypatch):
    async with toy as user:
        go_on = threading.Event()
        monkeypatch.setattr(ToyScreen, "details_of", lambda _, page, shown: go_on.wait(60) and page.details(shown))
        assert (await frames_until(user, monkeypatch, "j", lambda text: "▌decoder" in text))[-1].count("decoder") == 1
        go_on.set()
        await user.settle()
        assert user.text.count("decoder") == 2
