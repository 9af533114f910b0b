"""Nothing is passed over silently, and a refusal says what the files are."""

import shutil
import tarfile

import pytest

from tests.data.synthetic import V3_NAMES, launch, long_rows, read, warned, write
from tui.core.errors import InputError
from tui.data.discovery import archived
from tui.data.discovery.search import MAX_DEPTH
from tui.data.recording import ReadOptions
from tui.kinds import discover

AGENTS = "Node_Id,Logical_Node_Id,Agent_Type,Name\n2,2,GPU,gfx942\n"
NO_EVENTS = '{"rocprofiler-sdk-tool": [{"buffer_records": {"kernel_dispatch": []}}]}'
TERMINAL = "starting\nDispatch_ID(0), GPU_ID(2), Queue_ID(1), Process_ID(9), Thread_ID(9), Grid_Size(64)\n"


def counters(path, name="SQ_WAVES", run=0):
    return write(path, long_rows(launch(1, run=run), {name: 3}), V3_NAMES)


def pack(archive, file):
    with tarfile.open(archive, "w:gz") as packed:
        packed.add(file, file.name)


def first_warnings(path):
    return " ".join(discover(path)[0].read(ReadOptions()).warnings)


def test_many_archives_open_and_those_past_the_limit_are_named(tmp_path, monkeypatch):
    file = counters(tmp_path / "source/1_counter_collection.csv")
    (runs := tmp_path / "runs").mkdir()
    for number in range(40):
        pack(runs / f"run{number}.tgz", file)
    assert len(discover(runs)) == 40 and "passed over" not in first_warnings(runs)
    monkeypatch.setattr(archived, "MAX_SEARCHED_ARCHIVES", 38)
    assert len(discover(runs)) == 38 and "run38.tgz, run39.tgz: passed over" in first_warnings(runs)


def test_an_archive_is_left_out_only_if_the_same_content_lies_beside_it(tmp_path):
    file = counters(tmp_path / "out_counter_collection.csv")
    pack(tmp_path / "yesterday.tgz", file)
    assert len(discover(tmp_path)) == 1
    counters(file, run=1)
    assert len(discover(tmp_path)) == 2


@pytest.mark.parametrize(
    ("name", "text", "reason"),
    [
        ("broken.tgz", "not an archive", "broken.tgz: passed over"),
        ("d/" * (MAX_DEPTH + 1) + "file", "", "levels down"),
        ("2_agent_info.csv", AGENTS, "2_agent_info.csv: passed over: rocprofv3 ran and captured nothing"),
        ("1_gfx942_code_object_id_1.out", "", "only code objects"),
        ("host.xplane.pb", "", "XPlane"),
        ("job.out", TERMINAL, "terminal output of rocprofv2"),
        ("node_7.pt.trace.json", "", "node_7.pt.trace.json: passed over: is empty"),
        ("node_7.pt.trace.json.gz", "", "is empty"),
        ("rank3.json", "\0" * 100, "is empty"),
        ("rank3.json", '{"schemaVersion": 1, "comment": "a', "is cut short before its first event"),
        ("2_results.pftrace", "", "is empty"),
        ("2_results.db", "", "is empty"),
        ("app.rpd", "", "is empty"),
    ],
)
def test_what_is_left_out_beside_a_recording_is_named(tmp_path, name, text, reason):
    counters(tmp_path / "1_counter_collection.csv")
    (tmp_path / "notes.txt").write_text("unrelated")
    assert "passed over" not in first_warnings(tmp_path)
    (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
    (tmp_path / name).write_text(text)
    assert reason in first_warnings(tmp_path)


def test_an_archive_inside_an_archive_is_named(tmp_path):
    pack(tmp_path / "inner.tgz", counters(tmp_path / "1_counter_collection.csv"))
    pack(tmp_path / "outer.tgz", tmp_path / "inner.tgz")
    with pytest.raises(InputError, match=r"inner\.tgz: passed over: inside another archive"):
        discover(tmp_path / "outer.tgz")
    assert "outer.tgz/inner.tgz: passed over" in first_warnings(tmp_path)


@pytest.mark.parametrize(
    ("files", "cause"),
    [
        ({"host/1_agent_info.csv": AGENTS}, "rocprofv3 ran and captured nothing"),
        ({"1_gfx942_code_object_id_1.out": "\x7fELF", "1_agent_info.csv": AGENTS}, "code object"),
        ({"1_gfx942_code_object_id_1.out": "", "1_results.json": NO_EVENTS}, "code object"),
        ({"results.txt": TERMINAL}, "terminal output of rocprofv2.*--plugin file"),
        ({"results.csv": "Domain(HIP_API_DOMAIN), Function(hipMalloc), Begin(1), End(2)\n"}, "output of rocprofv2"),
        ({"plugins/profile/host.xplane.pb": ""}, r"JAX.*trace\.json\.gz"),
    ],
)
def test_a_refusal_names_the_cause(tmp_path, files, cause):
    for name, text in files.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text)
    for path in (tmp_path, tmp_path / next(iter(files))):
        with pytest.raises(InputError, match=cause):
            discover(path)


@pytest.mark.parametrize("prefixes", [("11", "12", "13"), ("out",) * 3])
@pytest.mark.parametrize(
    "stray",
    ["pmc_1/old_{}_counter_collection.csv", "pmc_1/{}_counter_collection (1).csv", "pmc_3/{}9_counter_collection.csv"],
)
def test_a_stray_copy_does_not_split_a_run(tmp_path, prefixes, stray):
    names = ["SQ_WAVES", "SQ_INSTS_LDS", "SQ_INSTS_SALU"]
    files = [
        counters(tmp_path / f"pmc_{place + 1}/{prefix}_counter_collection.csv", names[place], place)
        for place, prefix in enumerate(prefixes)
    ]
    copy = shutil.copy(files[0], tmp_path / stray.format(prefixes[0]))
    for path in (tmp_path, files[1]):
        assert set(read(path).counters) == set(names) and warned(read(path), copy.name, "stray")
    assert set(read(copy).counters) == {"SQ_WAVES"}


def test_an_empty_file_is_named_if_its_name_is_like_a_recordings(tmp_path):
    (tmp_path / "gpu0.json").write_text('{"traceEvents": [{"ph": "X", "name": "a", "ts": 1, "dur": 1}]}')
    (tmp_path / "settings.json").touch()
    (tmp_path / "eval_results.json").write_text('{"loss": 1}')
    assert "passed over" not in first_warnings(tmp_path)
    (tmp_path / "gpu11.json").touch()
    assert "gpu11.json: passed over: is empty" in first_warnings(tmp_path)
