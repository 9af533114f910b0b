import os
import pickle
import random
import resource
import signal
from concurrent.futures import ProcessPoolExecutor
from dataclasses import fields, is_dataclass, replace
from multiprocessing import get_context

import numpy as np
import pytest

from tests.data.code import builds
from tests.data.code.test_readers import FORMS, OBJECT
from tests.data.timeline.helpers import SECRET, everything, read, rows
from tests.data.timeline.test_chrome import EVENTS, span, write
from tests.data.timeline.test_perfetto import write_perfetto
from tests.data.timeline.test_rocprofv3 import write_csv, write_database, write_json
from tests.data.timeline.test_rpd import write_rpd
from tui.data.io import column_cache, model_cache
from tui.data.io.files import Stamp
from tui.data.recording import ReadOptions
from tui.data.thread_trace.waves import read_waves
from tui.kinds import discover


@pytest.fixture(autouse=True)
def small_new_files_are_cached(monkeypatch):
    monkeypatch.setattr(Stamp, "settled_by", lambda self, now: True)
    monkeypatch.setattr(column_cache, "MIN_CACHED_BYTES", 0)


def entries():
    return sorted(column_cache.cache_folder().glob("*"))


def plain(value):
    if is_dataclass(value):
        return {field.name: plain(getattr(value, field.name)) for field in fields(value)}
    if isinstance(value, np.ndarray):
        return value.dtype, value.shape, value.tobytes()
    if isinstance(value, dict):
        return {key: plain(item) for key, item in value.items()}
    return (type(value), list(map(plain, value))) if isinstance(value, list | tuple) else value


def contents(path):
    return rows(timeline := read(path)), everything(timeline)


def write_log(folder):
    (folder / "app.log").write_text(":3:hip_device.cpp :12 : 100 us: [pid:1 tid: 0x7f] hipSetDevice ( 0 )\n")


@pytest.mark.parametrize(
    "write_one", [write, write_csv, write_database, write_json, write_log, write_perfetto, write_rpd]
)
def test_every_format_is_reopened_from_the_cache(tmp_path, monkeypatch, write_one):
    write_one(tmp_path)
    first = read(tmp_path)
    (entry,) = entries()
    assert SECRET.encode() not in entry.read_bytes() and SECRET not in repr(plain(first))
    assert entry.stat().st_mode & 0o077 == entry.parent.stat().st_mode & 0o077 == 0
    monkeypatch.delattr(column_cache, "store")
    again = read(tmp_path)
    assert plain(again) == plain(first) and everything(again) == everything(first)
    assert all(column.flags.aligned and not column.flags.writeable for column in vars(again.events).values())


def test_a_thread_trace_and_its_waves(samples, monkeypatch):
    recording = next(one for one in discover(samples) if one.kind == "thread_trace")
    first = plain([trace := recording.read(ReadOptions()), read_waves(trace)])
    monkeypatch.delattr(column_cache, "store")
    trace = recording.read(ReadOptions())
    assert plain([trace, read_waves(trace)]) == first and len(entries()) == 2


def test_a_changed_or_added_file_is_seen(tmp_path):
    assert len(read(write(tmp_path)).events) == 8
    assert len(read(write(tmp_path, [*EVENTS, span("kernel", "c", 40)])).events) == 9
    database = write_database(tmp_path)
    before = read(database).warnings
    database.with_name(f"{database.name}-wal").write_bytes(b"rows")
    assert len(read(database).warnings) == len(before) + 1


def test_a_file_that_changes_while_it_is_read_is_not_cached(tmp_path):
    path = write(tmp_path)
    read(path, progress=lambda _: os.utime(path, (1, 1)))
    assert not entries()


def test_a_failed_read_is_not_cached(tmp_path):
    path = write(tmp_path)
    failed = replace(read(path), warnings=("x: cannot be read (Input/output error).",))
    model_cache.read_cached(path, [path], "other", lambda: failed)
    assert len(entries()) == 1


def test_a_damaged_entry_costs_only_time(tmp_path, monkeypatch):
    monkeypatch.setattr(column_cache, "_CHECKED_BYTES", 32)
    expected, chance = contents(path := write(tmp_path)), random.Random(1)
    for turn in range(40):
        content = bytearray((entry := entries()[0]).read_bytes())
        content[place := chance.randrange(len(content))] ^= 0xFF
        entry.write_bytes(content if turn % 3 else content[:place])
        assert contents(path) == expected


def test_an_entry_makes_only_plain_data(tmp_path):
    expected = contents(path := write(tmp_path))
    for other in (len, column_cache.cache_folder, column_cache.Entry):
        column_cache.store(entries()[0].name, {}, {"rest": np.frombuffer(pickle.dumps(other), np.uint8)})
        assert contents(path) == expected


def test_another_users_entry_is_not_read(tmp_path, monkeypatch):
    read(write(tmp_path))
    monkeypatch.setattr(os, "geteuid", lambda: os.getuid() + 1)
    assert column_cache.load(entries()[0].name) is None


def test_nothing_is_cached_inside_a_recording(tmp_path, monkeypatch):
    timeline = read(path := write(tmp_path))
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    assert model_cache.read_cached(tmp_path, [path], "", lambda: timeline) is timeline
    assert list(tmp_path.iterdir()) == [path]


def allow_only_small_files():
    signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
    resource.setrlimit(resource.RLIMIT_FSIZE, (500, 500))


@pytest.mark.parametrize(("prepare", "kept"), [(None, 1), (allow_only_small_files, 0)], ids=["free", "full disk"])
def test_processes_share_it(tmp_path, monkeypatch, prepare, kept):
    monkeypatch.setattr(model_cache, "_MIN_MAPPED_BYTES", 0)
    path = write(tmp_path)
    with ProcessPoolExecutor(2, get_context("fork"), prepare) as pool:
        results = list(pool.map(contents, [path] * 6))
    assert len(entries()) == kept and results == [contents(path)] * 6


@pytest.mark.parametrize("form", FORMS)
def test_compiled_code_is_reopened_from_the_cache(tmp_path, monkeypatch, form):
    first = builds.read(file := builds.put(tmp_path / "k.s", FORMS[form]))
    assert len(entries()) == 1
    monkeypatch.delattr(column_cache, "store")
    again = builds.read(file, source_folders=(tmp_path,))
    assert plain(again.kernels) == plain(first.kernels) and again.source_folders == (tmp_path,)
    reader = again.kernels[0].read_listing
    assert reader().text == ["s_endpgm"] if "assembly" in form else reader.code_object.read() in (OBJECT, FORMS[form])


def test_a_triton_variant_is_read_again_when_only_its_settings_change(tmp_path):
    builds.triton_variant(tmp_path / "A", shared=8192)
    assert builds.read(tmp_path).kernels[0].resources.lds_bytes == 8192 and len(entries()) == 1
    (settings,) = tmp_path.rglob("*.json")
    settings.write_text(settings.read_text().replace("8192", "16384"))
    assert builds.read(tmp_path).kernels[0].resources.lds_bytes == 16384
