import pytest

from tests.analysis.rules.kernels import MI300X, counters, selection_of
from tui.analysis.counters.selection import Selection
from tui.analysis.rules.advice import _ADVICE, KernelTraits, advice
from tui.analysis.rules.diagnosis import diagnose
from tui.analysis.rules.figures import Figures
from tui.core.kernels.language import language_of
from tui.kinds import discover
from tui.workspace import Workspace

HIP, OPENMP, TRITON = "scale(float*, int)", "__omp_offloading_32_6140__QQmain_l17", "triton_poi_fused_add_0"
ROCBLAS = "Cijk_Ailk_Bljk_BBS_BH_MT256x224x64"
GAPS = dict.fromkeys(("about", "hosts", "wave", "tile", "groups", "unit", "target"), "")


def advice_on(rule, name, **behaviour):
    findings = diagnose(selection_of([counters(MI300X, name=name, **behaviour)])).findings()
    return next(finding.advice for finding in findings if finding.rule == rule)


@pytest.mark.parametrize(
    ("name", "sources", "language"),
    [
        (HIP, (), "HIP"),
        (OPENMP, (), "OpenMP"),
        (TRITON, (), "Triton"),
        ("attn_fwd", ("/src/attention.py",), "Triton"),
        ("attn_fwd", (), None),
        (ROCBLAS, (), "library"),
        ("void at::native::reduce_kernel<512, 1>(int)", (), "library"),
        ("_ZN7ck_tile6kentryILi2EEEvv", (), "library"),
        ("void attend<at::Half>(float*)", (), "HIP"),
    ],
)
def test_the_language_comes_from_the_name_and_the_sources(name, sources, language):
    assert language_of(name, None, sources) == language


@pytest.mark.parametrize("name", [HIP, OPENMP, TRITON, ROCBLAS, "attn_fwd"])
def test_only_openmp_is_told_to_collapse(name):
    assert ("collapse" in advice_on("low-parallelism", name, grid_size=4096, busy=5, valu=1)) == (name == OPENMP)


def test_a_matrix_kernel_is_not_told_to_pad_by_one_element():
    assert "tile[32][33]" in advice_on("lds-bank-conflicts", HIP, lds=50, conflicts=7)
    assert "tile[32][33]" not in advice_on("lds-bank-conflicts", HIP, lds=50, conflicts=7, matrix=20)


def test_wide_loads_are_not_told_to_widen():
    assert "float4" in advice_on("bandwidth-bound", HIP, memory=55, lookups=16, load_lines=4)
    assert "float4" not in advice_on("bandwidth-bound", HIP, memory=55, lookups=16, load_lines=8)


@pytest.mark.parametrize("language", ["OpenMP", "Triton", "library", None])
@pytest.mark.parametrize("does", [False, True])
def test_no_other_language_is_given_hips_syntax(language, does):
    traits = KernelTraits(language, does, does, does)
    text = " ".join(advice(traits, key[0], **GAPS) for key in _ADVICE)
    assert not [word for word in ("__launch_bounds__", "threadIdx", "float4", "__shfl", "tile[") if word in text]


@pytest.mark.parametrize(
    ("folder", "kernel", "width"),
    [
        ("intellikit-ubench-pairs/coalescing/workloads/coalesced_profile", "memcpy_coalesced", 4),
        ("omniperf1-mixbench/mixbench/mi200", "void benchmark_func<__half2", 4),
        ("omniperf1-mixbench/mixbench/mi100", "void benchmark_func<double", 8),
        ("rpc31-vcopy-mi350-passes", "vecCopy", 8),
        ("hipkittens-gemm-swizzle-pair/swizzle", "micro_tk", 16),
    ],
)
def test_counters_give_the_width_of_real_kernels_loads(counter_corpus, folder, kernel, width):
    recording = discover(counter_corpus / folder)[0]
    engine = Workspace([recording]).analysis(recording).engine
    figures = Figures(Selection(engine))
    place = next(p for p, k in enumerate(figures.groups.kernels) if engine.kernel_names[k].startswith(kernel))
    assert figures.load_width[place] == pytest.approx(width, rel=0.03)
    assert figures.narrow_shares[0][place] == pytest.approx(float(width <= 4), abs=0.01)


def test_another_python_language_is_not_taken_for_triton():
    assert language_of("attend", None, ["/src/attend.py", "/env/flydsl/expr/numeric.py"]) is None
