import numpy as np
import pytest

from tests.data.timeline import test_perfetto
from tests.data.timeline.helpers import read
from tests.data.timeline.test_chrome import span, write
from tests.data.timeline.test_rocprofv3 import write_csv, write_database, write_json
from tui.core.errors import InputError
from tui.data.io import json_stream, text_source
from tui.data.io.early_count import EarlyCount
from tui.data.timeline import builder
from tui.data.timeline.builder import TimelineBuilder
from tui.data.timeline.formats import rocprofv3_json
from tui.data.timeline.formats.perfetto.slices import Slices
from tui.data.timeline.model import EventKind


@pytest.mark.parametrize("write_one", [write, write_csv, write_database, write_json])
def test_the_limit_on_events_is_exact(tmp_path, monkeypatch, write_one):
    write_one(tmp_path)
    events = len(read(tmp_path).events)
    monkeypatch.setattr(builder, "MAX_EVENTS", events + (write_one is write))  # the span of the capture has a duration
    assert len(read(tmp_path).events) == events
    monkeypatch.setattr(builder, "MAX_EVENTS", events - 1)
    with pytest.raises(InputError, match=f"more than {events - 1} events, the limit"):
        read(tmp_path)


@pytest.mark.parametrize(
    ("limit", "what"),
    [
        ("MAX_GPU_EVENTS", "kernels and copies"),
        ("MAX_LANES", "threads and streams"),
        ("MAX_NAMES", "different names"),
        ("MAX_NAME_TEXT", "characters"),
        ("MAX_ATTRIBUTES", "different shapes"),
    ],
)
def test_other_limits_are_named(tmp_path, monkeypatch, limit, what):
    monkeypatch.setattr(builder, limit, 1)
    with pytest.raises(InputError, match=f"more than 1 {what}"):
        read(write(tmp_path))


def test_too_many_events_are_counted_and_not_parsed(tmp_path, monkeypatch):
    monkeypatch.setattr(builder, "MAX_EVENTS", 4000)
    monkeypatch.setattr(json_stream, "_BATCH_LENGTH", 1 << 12)
    monkeypatch.setattr(json_stream, "_LOOK_AHEAD", 1 << 10)
    monkeypatch.setattr(text_source, "_PIECE_BYTES", 1 << 12)
    added, extend = [], TimelineBuilder.extend
    monkeypatch.setattr(TimelineBuilder, "extend", lambda *a, **k: added.append(extend(*a, **k)))
    with pytest.raises(InputError, match="more than 4,000 events"):
        read(write(tmp_path, [span("kernel", "k", n) for n in range(6000)]))
    assert added[-1] < 1000


def test_a_perfetto_trace_is_counted_too(tmp_path, monkeypatch):
    (path := tmp_path / "run.pftrace").write_bytes(test_perfetto.calls(2100).data())
    monkeypatch.setattr(text_source, "_PIECE_BYTES", 1 << 12)
    monkeypatch.setattr(builder, "MAX_EVENTS", 2100)
    assert len(read(path).events) == 2100
    monkeypatch.setattr(builder, "MAX_EVENTS", 2000)
    batches, add = [], Slices.add
    monkeypatch.setattr(Slices, "add", lambda *given: batches.append(add(*given)))
    with pytest.raises(InputError, match="more than 2,000 events"):
        read(path)
    assert len(batches) == 1


def test_an_early_count_leaves_out_other_lists(tmp_path, monkeypatch):
    monkeypatch.setattr(text_source, "_PIECE_BYTES", 1000)
    (path := tmp_path / "records").write_text("start    \n" * 1000 + "start size" * 1000)
    count = EarlyCount(path, lambda _: None, [b"start"], unless=[b"size"])
    assert count.at_least(10, 0.1, 1500) == 10
    assert 950 < count.at_least(200, 0.1, 1500) <= 1000


def test_records_that_wait_for_their_tables_have_a_limit(tmp_path, monkeypatch):
    monkeypatch.setattr(rocprofv3_json, "MAX_SLOW_EVENTS", 3)
    with pytest.raises(InputError, match="more than 3 records before its tables"):
        read(write_json(tmp_path))


@pytest.mark.parametrize("ids", [[1, 2], [1, 1], [1, 2**31], [2**62, 2**62]])
def test_narrow_columns_keep_their_values(tmp_path, ids):
    made, start = TimelineBuilder(tmp_path, "test"), np.array([5, 1])
    made.extend(made.lane("gpu", "GPU 0"), EventKind.KERNEL, made.name("k"), start, start + 1, 7, ids, ids)
    events = made.build().events
    assert events.dispatch.tolist() == events.correlation.tolist() == ids[::-1]
    assert (events.bytes * 2**40).tolist() == [7 * 2**40] * 2
