import random

import numpy as np
import pytest

from tests.analysis.operators.traces import Trace, rows, training
from tests.analysis.timeline import traces
from tui.analysis.operators.attribution import attribution_of, enclosed_times
from tui.analysis.operators.categories import CATEGORY_NAMES, category_of
from tui.analysis.operators.origin import has_operators, launch_facts, operator_notes
from tui.analysis.operators.python_lines import Author, author_of
from tui.analysis.operators.tables import CATEGORIES, MODULE_TREE, MODULES, OPERATORS
from tui.analysis.timeline.scope import Scope
from tui.analysis.timeline.tables.kernels import DISPATCHES


def test_time_by_operator_and_category(tmp_path):
    scope = training().scope(tmp_path)
    assert rows(OPERATORS, scope, "name", "count", "gpu_ns", "backward_ns")[:2] == [
        ("aten::mm", 3, 400, 200),
        ("aten::miopen_convolution", 1, 30, 0),
    ]
    assert rows(CATEGORIES, scope, "name", "gpu_ns") == [
        ("GEMM", 400), ("convolution", 30), ("optimizer", 9), ("elementwise", 1),
    ]  # fmt: skip


def test_backward_work_is_credited_to_its_forward_module(tmp_path):
    scope = training().scope(tmp_path)
    assert rows(MODULE_TREE, scope, "path", "forward_ns", "backward_ns") == [
        ("Net_0", 230, 201),
        ("Net_0/Block_0", 100, 201),
        ("Net_0/Block_0/Linear_0", 100, 201),
        ("Net_0/Block_1", 100, 0),
        ("Net_0/Block_1/Linear_1", 100, 0),
        ("Net_0/Conv2d_0", 30, 0),
        ("(outside modules)", 9, 0),
    ]
    keys = "module", "operator", "count", "gpu_ns", "total_ns"
    assert rows(MODULES, scope, *keys)[0] == ("Linear", "aten::mm", 2, 200, 400)


def test_a_recomputed_module_stays_where_it_first_ran(tmp_path):
    trace = Trace()
    with trace.modules("Net_0"):
        with trace.modules("Linear_0"):
            trace.run("aten::mm", "gemm", 10)
        with trace.modules("ReLU_0"):
            relu = trace.run("aten::relu", "relu", 5)
    with trace.backward("ReluBackward0", relu), trace.modules("Linear_0"):
        trace.run("aten::mm", "gemm", 10)
    assert rows(MODULE_TREE, trace.scope(tmp_path), "path", "gpu_ns") == [
        ("Net_0", 26), ("Net_0/Linear_0", 20), ("Net_0/ReLU_0", 6),
    ]  # fmt: skip


def test_a_kernel_says_what_launched_it(tmp_path):
    scope = training().scope(tmp_path)
    assert launch_facts(scope.index, int(scope.launches[0])) == {
        "Operator": "aten::mm",
        "Shapes": "8×16, 16×32",
        "Types": "float",
        "Module": "Net_0 › Block_0 › Linear_0",
        "Python": "train.py(5): step",
        "Inside": "aten::linear",
        "Category": "GEMM",
    }
    backward = rows(DISPATCHES, scope, "operator", "shapes", "module", "python")[-2]
    assert backward == ("aten::mm", "16×8, 8×32", "Linear_0", "train.py(5): step")


@pytest.mark.parametrize("piece", [1, 7, 1000])
def test_a_call_counts_the_time_during_which_its_work_runs(tmp_path, monkeypatch, piece):
    monkeypatch.setattr("tui.analysis.operators.attribution.PIECE", piece)
    generator, trace, covers = random.Random(1), Trace(), []
    with trace.operator("outer"):
        for call in range(30):
            periods = [(20_000 + generator.randrange(400), generator.randrange(1, 60)) for _ in range(4)]
            covers.append({time for start, length in periods for time in range(start, start + length)})
            with trace.operator("inner"):
                for place, (start, length) in enumerate(periods):
                    trace.kernel("kernel", length, at=start, stream=4 * call + place)
    scope = trace.scope(tmp_path)
    assert rows(OPERATORS, scope, "name", "count", "gpu_ns") == [("inner", 30, sum(map(len, covers)))]
    assert (enclosed_times(scope).gpu_ns // 1000).tolist() == [len(set().union(*covers)), *map(len, covers)]


def test_rccl_and_work_without_a_launch_are_set_apart(tmp_path):
    trace = Trace()
    trace.kernel("early", 7, correlation=trace.call())
    del trace.events[0]
    trace.run("record_param_comms", "ncclDevKernel_Generic", 50)
    trace.kernel("bare", 3)
    scope = trace.scope(tmp_path)
    assert rows(OPERATORS, scope, "name", "gpu_ns") == [("hipLaunchKernel", 3)]
    assert rows(CATEGORIES, scope, "name", "gpu_ns") == [("communication", 50), ("other", 3)]
    left_out, shapes, stacks = operator_notes(scope)
    assert left_out.endswith("in 1 GPU event, launched before the profiler started.")
    assert "record_shapes=True" in shapes
    assert "with_stack=True" in stacks


def test_the_processes_of_a_merged_trace_keep_their_own_operators(tmp_path):
    first, second = Trace(pid=1), Trace(pid=2)
    first.run("aten::mm", "gemm", 10)
    second.run("aten::relu", "relu", 20)
    first.events += second.events
    assert rows(OPERATORS, first.scope(tmp_path), "name", "gpu_ns") == [("aten::relu", 20), ("aten::mm", 10)]


def test_ranges_take_the_place_of_operators_and_modules():
    trace = traces.Trace()
    lane = ("marker", "Markers", "", "Thread 1")
    trace.add(lane, traces.EventKind.MARKER, "solve", 0, 100)
    trace.add(lane, traces.EventKind.MARKER, "smooth_1", 10, 20)
    trace.launch("jacobi", 12, 200, 30)
    trace.launch("norm", 50, 300, 5)
    scope = Scope(trace.index())
    assert rows(OPERATORS, scope, "name", "gpu_ns") == [("smooth_1", 30), ("solve", 5)]
    assert rows(MODULE_TREE, scope, "path", "gpu_ns") == [("solve", 35), ("solve/smooth_1", 30)]


def test_a_timeline_without_ranges_has_no_operators():
    trace = traces.Trace()
    trace.launch("jacobi", 12, 200, 30)
    scope = Scope(trace.index())
    assert not has_operators(scope)
    assert rows(OPERATORS, scope, "name") == []
    assert np.all(attribution_of(scope.index).by.call == -1)


@pytest.mark.parametrize(
    ("operator", "kernel", "category"),
    [
        ("aten::addmm", "anything", "GEMM"),
        ("aten::convolution_backward", "igemm_bwd_gtcx3", "convolution"),
        ("aten::_flash_attention_forward", "attn_fwd", "attention"),
        ("aten::mul", "void at::native::vectorized_elementwise_kernel<4, Mul>(int)", "elementwise"),
        ("aten::native_layer_norm", "vectorized_layer_norm_kernel", "normalisation"),
        ("aten::normal_", "", "other"),
        ("vllm::moe_forward", "_matmul_ogs_NNT", "GEMM"),
        ("triton_poi_fused_addmm_gelu_0", "triton_poi_fused_addmm_gelu_0", "elementwise"),
        ("", "ncclDevKernel_Generic", "communication"),
    ],
)
def test_categories(operator, kernel, category):
    assert CATEGORY_NAMES[category_of(operator, kernel)] == category


@pytest.mark.parametrize(
    ("frame", "author"),
    [
        ("train.py(3): main", Author.USER),
        ("/home/me/torch/model.py(3): forward", Author.USER),
        ("torch/nn/modules/linear.py(3): forward", Author.RUNTIME),
        ("contextlib.py(3): __enter__", Author.RUNTIME),
        ("<built-in function linear>", Author.RUNTIME),
        ("/tmp/torchinductor_me/ab/code.py(3): call", Author.RUNTIME),
        ("transformers/models/llama/modeling_llama.py(3): forward", Author.LIBRARY),
        ("/opt/sglang/python/sglang/srt/layers/linear.py(3): forward", Author.LIBRARY),
        ("/venv/lib/python3.12/site-packages/other/net.py(3): forward", Author.LIBRARY),
    ],
)
def test_whose_code_a_frame_is(frame, author):
    assert author_of(frame) == author
