"""The typed columns, from each format that records them. All inputs are synthetic."""

import json
import random
import sqlite3
from contextlib import closing
from pathlib import Path
from typing import get_args

import numpy as np
import pytest

from tests.data.hiplog.logs import LEGACY, encoded, end, rocclr, start
from tests.data.timeline.helpers import SECRET, event, everything, names, read
from tests.data.timeline.test_atp import OPENCL
from tests.data.timeline.test_chrome import span
from tests.data.timeline.test_rocprofv3 import write_csv, write_database, write_json
from tui.data.timeline.attributes import Collective, Inputs
from tui.data.timeline.builder import TimelineBuilder
from tui.data.timeline.model import NONE, EventKind, Gpu, LaunchField, Role

AGENT = {"cu_count": 304, "wave_front_size": 64, "max_waves_per_cu": 32, "lds_size_in_kb": 64}
AGENT |= {"max_engine_clk_fcompute": 2100}


def launch(timeline, *columns):
    """Of the first kernel."""
    kernel = int(kernels(timeline)[0])
    events, config = timeline.events, timeline.attributes_of(kernel).launch._asdict()
    values = config | {"grid": list(config["grid"]), "workgroup": list(config["workgroup"]), "event": kernel}
    values |= {"dispatch": events.dispatch[kernel], "correlation": events.correlation[kernel]}
    values |= {field: timeline.launch_column(field, kernels(timeline))[0] for field in get_args(LaunchField)}
    values["gpu"] = timeline.lanes[events.lane[kernel]].gpu
    return [values[column] for column in columns]


def kernels(timeline):
    return np.flatnonzero(timeline.events.kind == EventKind.KERNEL)


def pytorch(tmp_path, events, **facts):
    (tmp_path / "trace.json").write_text(json.dumps(facts | {"traceEvents": events}))
    return read(tmp_path / "trace.json")


def full_csv(folder):
    header, row = (path := write_csv(folder)).read_text().splitlines()
    header += ",Workgroup_Size_X,Workgroup_Size_Y,Workgroup_Size_Z,Dispatch_Id,LDS_Block_Size,Scratch_Size"
    path.write_text(f'{header},VGPR_Count,Accum_VGPR_Count,SGPR_Count\n{row},32,2,1,9,"1,024",16.0,40,8,48\n')
    header = f"Logical_Node_Id,Agent_Type,Name,Product_Name,{','.join(AGENT).title()}"
    (folder / "9_agent_info.csv").write_text(f"{header}\n2,GPU,gfx942,MI300X,304,64,32,64,2100\n")


def full_json(folder):
    (process,) = (content := json.loads((path := write_json(folder)).read_text()))["rocprofiler-sdk-tool"]
    process["buffer_records"]["kernel_dispatch"][0]["dispatch_info"] |= {
        "workgroup_size": {"x": 32, "y": 2, "z": 1}, "dispatch_id": 9, "queue_id": {"handle": 3},
        "group_segment_size": 1024, "private_segment_size": 16,
    }  # fmt: skip
    process["kernel_symbols"][0] |= {"arch_vgpr_count": 40, "accum_vgpr_count": 8, "sgpr_count": 48}
    process["agents"][0] |= AGENT
    path.write_text(json.dumps(content))


def full_database(folder, guids=("a",)):
    columns = {"workgroup_x": 32, "workgroup_y": 2, "workgroup_z": 1, "dispatch_id": 9, "lds_size": 1024}
    columns |= {"scratch_size": 16, "vgpr_count": 40, "accum_vgpr_count": 8, "sgpr_count": 48, "kernel_id": 5}
    with closing(sqlite3.connect(write_database(folder, guids))) as database, database:
        for column, value in columns.items():
            database.execute(f"ALTER TABLE kernels ADD {column} DEFAULT {value}")
        database.execute(f"ALTER TABLE rocpd_info_agent ADD extdata DEFAULT '{json.dumps(AGENT)}'")


@pytest.mark.parametrize("write", [full_csv, full_json, full_database])
def test_rocprofv3_launches_gpus_and_parents(tmp_path, write):
    write(tmp_path)
    timeline = read(tmp_path)
    expected = {
        "event": 5, "dispatch": 9, "correlation": 4, "gpu": 2, "stream": 1, "queue": 3, "grid": [64, 2, 1],
        "workgroup": [32, 2, 1], "grid_size": 128, "workgroup_size": 64, "lds_bytes": 1024, "scratch_bytes": 16,
        "vgprs": 40, "agprs": 8, "vector_registers": 48, "sgprs": 48, "registers": NONE, "dynamic_lds_bytes": NONE,
    }  # fmt: skip
    assert launch(timeline, *expected) == list(expected.values())
    assert timeline.gpus == (Gpu(2, "MI300X", "gfx942", 304, 64, 32, 65536, NONE, 2100),)
    assert timeline.parent.tolist() == [NONE, 0, 1, NONE, 0, NONE, 0]
    assert (timeline.has_shapes, timeline.has_stacks, timeline.warnings) == (False, False, ())
    for file in list(tmp_path.iterdir()):
        file.unlink()
    assert timeline.details(5)["LDS bytes"] == "1024"


def test_kernel_ids_count_anew_in_each_process_of_a_merged_database(tmp_path):
    full_database(tmp_path, ("a", "b"))
    with closing(sqlite3.connect(tmp_path / "9_results.db")) as database, database:
        database.execute("UPDATE kernels SET name = 'other', sgpr_count = 16, start = start + 1 WHERE guid = 'b'")
    launches = kernels(timeline := read(tmp_path))
    assert (timeline.name_of(launches[1]), timeline.launch_column("sgprs", launches).tolist()) == ("other", [48, 16])


def test_call_arguments_in_json(tmp_path):
    content = json.loads((path := write_json(tmp_path)).read_text())
    launch_call = content["rocprofiler-sdk-tool"][0]["buffer_records"]["hip_api"][1]
    launch_call["args"] = [{"name": "sharedMemBytes", "value": "96"}, {"name": "envp", "value": SECRET}]
    path.write_text(json.dumps(content))
    timeline = read(path)
    assert (timeline.read_arguments(1), timeline.read_arguments(4)) == ({}, {"sharedMemBytes": "96"})
    copies = pytorch(tmp_path, [span("cuda_runtime", "hipMemcpy", n, src=hex(n), size=n) for n in range(2500)])
    assert [copies.details(n) for n in (1000, 2499)] == [{"From": hex(n), "Bytes": str(n)} for n in (1000, 2499)]


def test_rocprof_v1_records_only_total_sizes(tmp_path):
    values = {"grd": "512", "wgr": "64", "lds": "0", "scr": "4", "arch_vgpr": "128", "accum_vgpr": "384", "sgpr": "16"}
    values |= {"Index": "3", "KernelName": "k", "gpu-id": "2", "BeginNs": "101", "EndNs": "202"}
    (tmp_path / "a.csv").write_text(f"{','.join(values)}\n{','.join(values.values())}\n")
    from_json = pytorch(tmp_path, [{"ph": "X", "name": "k", "pid": 8, "args": values}])
    for timeline in (read(tmp_path / "a.csv"), from_json):
        sizes = launch(timeline, "dispatch", "gpu", "grid", "grid_size", "workgroup_size", "scratch_bytes", "sgprs")
        assert sizes == [3, 2, [512], 512, 64, 4, 16]
        assert launch(timeline, "vgprs", "agprs", "vector_registers") == [NONE, NONE, 512]  # the split is misreported


@pytest.mark.parametrize(("call", "items"), [("hipModuleLaunchKernel", 32768), ("hipExtModuleLaunchKernel", 512)])
@pytest.mark.parametrize("on_kernel_too", [False, True])
def test_the_launching_call_decides_what_a_grid_counts(tmp_path, call, items, on_kernel_too):
    sizes = {"grid": [512, 1, 1], "block": [64, 1, 1]}
    kernel = span("kernel", "a", 5, correlation=8, **sizes if on_kernel_too else {})
    timeline = pytorch(
        tmp_path, [kernel, span("cuda_runtime", call, 3, correlation=8, **sizes, **{"shared memory": 8})]
    )
    assert launch(timeline, "grid", "workgroup", "lds_bytes", "dynamic_lds_bytes") == [
        [items, 1, 1],
        [64, 1, 1],
        NONE,
        8,
    ]
    assert timeline.details(0)["Grid, work-items"] == timeline.details(1)["Grid, work-items"] == f"{items} x 1 x 1"


def test_an_nvidia_launch(tmp_path):
    recorded = {"grid": [4, 2, 1], "block": [32, 4, 1], "shared memory": 2064, "registers per thread": 54}
    timeline = pytorch(tmp_path, [span("kernel", "a", 5, device=1, stream=7, **recorded)])
    assert launch(timeline, "gpu", "stream", "grid", "lds_bytes", "registers") == [1, 7, [128, 8, 1], 2064, 54]


@pytest.mark.parametrize(("name", "minor", "wave", "arch"), [("", 4, 64, "gfx942"), ("NVIDIA H200", 0, 32, "sm_90")])
def test_device_properties(tmp_path, name, minor, wave, arch):
    device = {"name": name, "computeMajor": 9, "computeMinor": minor, "warpSize": wave, "numSms": 132}
    device |= {"totalGlobalMem": 99, "maxThreadsPerMultiprocessor": 2048, "sharedMemPerMultiprocessor": 1024}
    timeline = pytorch(tmp_path, [span("kernel", "a", 5)], deviceProperties=[device, device])
    assert timeline.gpu_of(0) == Gpu(2, name, arch, 132, wave, 2048 // wave, 1024, 99)
    mixed = pytorch(tmp_path, [span("kernel", "a", 5)], deviceProperties=[device, device | {"numSms": 8}])
    assert mixed.gpu_of(0) is None


def test_roles_and_parents_cross_a_threads_lanes(tmp_path):
    events = [
        span("user_annotation", "step", 1, 50),
        span("python_function", "train.py(3): main", 2, 40),
        span("python_function", "nn.Module: Linear_0", 3, 20),
        span("cuda_runtime", "same span", 4, 5),
        span("cpu_op", "aten::mm", 4, 5),
        span("cpu_op", "other thread", 5) | {"tid": 6},
        span("cpu_op", "aten::add", 10, 5),
        span("cuda_runtime", "ends late", 14, 2),
        span("gpu_user_annotation", "on the GPU", 20, 9),
        span("kernel", "k", 21),
    ]
    timeline = pytorch(tmp_path, events)
    found = zip(names(timeline), timeline.events.role, timeline.parent, strict=True)
    assert {name: (Role(role).name, timeline.name_of(up) if up != NONE else None) for name, role, up in found} == {
        "step": ("MARKER", None),
        "train.py(3): main": ("PYTHON", "step"),
        "nn.Module: Linear_0": ("MODULE", "train.py(3): main"),
        "aten::mm": ("OPERATOR", "nn.Module: Linear_0"),
        "same span": ("CALL", "aten::mm"),
        "other thread": ("OPERATOR", None),
        "aten::add": ("OPERATOR", "nn.Module: Linear_0"),
        "ends late": ("CALL", "aten::add"),
        "on the GPU": ("OTHER", None),
        "k": ("OTHER", None),
    }
    assert timeline.has_stacks


@pytest.mark.parametrize("seed", range(5))
def test_parents_equal_a_plain_search(seed):
    chance, builder = random.Random(seed), TimelineBuilder(Path("run"), "test")
    for number in range(300):
        lane, begin = builder.lane("thread", chance.choice("AB")), chance.randint(1, 200)
        builder.add(lane, EventKind.HOST, str(number), begin, begin + chance.choice([0, 1, 3, 10, 80]))
    events = (timeline := builder.build()).events
    around = [
        np.flatnonzero((events.lane[:n] == events.lane[n]) & (events.end[:n] >= events.end[n])) for n in range(300)
    ]
    assert timeline.parent.tolist() == [outer.max(initial=NONE) for outer in around]


def test_inputs_are_stored_once_and_hold_no_free_text(tmp_path):
    recorded = {
        "Input Dims": [[2, 3], [[4], [5]], [], []],
        "Input type": ["float", "TensorList", "ScalarList", ""],
        "Input Strides": [[3, 1], [[1], [1]], [], {"key": SECRET}],
        "Concrete Inputs": ["", "", "[True, 1e-05]", SECRET],
        "kernel_file": "/tmp/a.py",
    }
    timeline = pytorch(tmp_path, [span("cpu_op", "op", n, note=SECRET, **recorded, **{"Ev Idx": n}) for n in (1, 3)])
    assert timeline.attributes_of(1).inputs == Inputs(
        ((2, 3), ((4,), (5,)), (), ()),
        ("float", "TensorList", "ScalarList", ""),
        ((3, 1), ((1,), (1,)), (), ()),
        ("", "", "[True, 1e-05]", ""),
    )
    assert (timeline.events.attributes.tolist(), timeline.attributes_of(0).kernel_file) == ([1, 1], "/tmp/a.py")
    assert timeline.has_shapes and SECRET not in everything(timeline)


@pytest.mark.parametrize(("listed", "ranks"), [("[0, 2]", (0, 2)), ("[0, 1, ..., 63]", ())])
def test_collectives(tmp_path, listed, ranks):
    recorded = {"Collective name": "all_gather", "dtype": "Float", "In msg nelems": 8, "Out msg nelems": 16}
    recorded |= {"Group size": 2, "Process Group Name": "0", "Process Group Ranks": listed}
    call = span("cuda_runtime", "hipLaunchKernel", 1, correlation=4, grid=[1, 1, 1], block=[64, 1, 1])
    timeline = pytorch(tmp_path, [call, span("kernel", "nccl", 2, correlation=4, **recorded)])
    assert timeline.attributes_of(1).collective == Collective("all_gather", "Float", 8, 16, 2, "0", ranks)


def test_backward_operators_point_to_their_forward_operators(tmp_path):
    def operator(name, ts, dur, thread):
        return span("cpu_op", name, ts, dur, **{"Sequence number": 7, "Fwd thread id": thread})

    flows = [{"ph": ph, "cat": "fwdbwd", "id": 1, "pid": 2, "tid": 5, "ts": ts} for ph, ts in (("f", 20.5), ("s", 2))]
    operators = [operator("MmBackward0", 20.5, 5, 1), operator("aten::mm", 2, 3, 0), operator("aten::linear", 2, 9, 0)]
    timeline = pytorch(tmp_path, [*flows, *operators, span("cpu_op", "plain", 1)])
    columns = [column.tolist() for column in vars(timeline.autograd).values()]
    assert columns == [[1, 2, 3], [NONE, NONE, event(timeline, "aten::mm")]]
    narrowed = timeline.take(np.array([2, 3])).autograd
    assert (narrowed.event.tolist(), narrowed.forward.tolist()) == ([0, 1], [NONE, 0])


def test_flows_of_two_processes_may_share_an_id_and_times(tmp_path):
    events = []
    for pid in (2, 3):
        for name, phase, tid, ts in ((f"mm{pid}", "s", 10 * pid, 2), (f"MmBackward{pid}", "f", 10 * pid + 1, 20)):
            events.append(span("cpu_op", name, ts, **{"Sequence number": 7}) | {"pid": pid, "tid": tid})
            events.append({"ph": phase, "cat": "fwdbwd", "id": 1, "pid": pid, "tid": tid, "ts": ts})
    timeline = pytorch(tmp_path, events)
    forward = dict(zip(timeline.autograd.event.tolist(), timeline.autograd.forward.tolist(), strict=True))
    for pid in (2, 3):
        assert forward[event(timeline, f"MmBackward{pid}")] == event(timeline, f"mm{pid}")


def test_arguments_of_the_wrong_type_never_crash(tmp_path):
    chance = random.Random(3)
    keys = [
        "grid",
        "block",
        "shared memory",
        "Input Dims",
        "Input type",
        "Concrete Inputs",
        "Collective name",
        "kernel",
    ]
    keys += ["Process Group Ranks", "Sequence number", "Fwd thread id", "stream", "size", "src", "kernel_file"]
    values = [None, [], {"a": SECRET}, "\ud800", -1, 1.5, 2**70, True, [2**62] * 3, [[[[1]]]], [[1, "x"]], [["\ud800"]]]
    categories = ["kernel", "cpu_op", "cuda_runtime"]
    events = [
        span(chance.choice(categories), "e", n, correlation=n // 2, **{key: chance.choice(values) for key in keys})
        for n in range(400)
    ]
    timeline = pytorch(tmp_path, events)
    assert len(timeline.events) == 400 and (timeline.launch_column("grid_size", kernels(timeline)) >= NONE).all()
    assert SECRET not in everything(timeline)


@pytest.mark.parametrize(
    ("call", "arguments"),
    [
        ("hipLaunchKernel", "0x20, {4,2,1}, {256,1,1}, 0x7f, 96, char array:<null>"),
        ("hipModuleLaunchKernel", "0x0x92, 4, 2, 1, 256, 1, 1, 96, stream:0x88"),
        ("hipExtModuleLaunchKernel", "0x0x92, 1024, 2, 1, 256, 1, 1, 96, stream:0x88"),
    ],
)
def test_launches_in_a_hip_log(tmp_path, call, arguments):
    (tmp_path / "a.log").write_bytes(encoded([start(call, arguments), rocclr("ShaderName : k", 1005), end(call)]))
    assert launch(read(tmp_path / "a.log"), "grid", "workgroup", "dynamic_lds_bytes") == [[1024, 2, 1], [256, 1, 1], 96]


@pytest.mark.parametrize(
    ("name", "content", "size"), [("a.log", encoded(LEGACY), 64), ("a.atp", OPENCL.encode(), 8)], ids=["log", "atp"]
)
def test_launches_in_old_formats(tmp_path, name, content, size):
    (tmp_path / name).write_bytes(content)
    assert launch(read(tmp_path / name), "grid", "workgroup") == [[64, 1, 1], [size, 1, 1]]
