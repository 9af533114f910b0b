"""Synthetic kernels, described by how they behave. The counters follow from that."""

import math
from dataclasses import fields
from pathlib import Path

import numpy as np

from tui.analysis.counters.engine import Engine
from tui.analysis.counters.selection import Selection
from tui.analysis.rules.diagnosis import diagnose
from tui.data.counters.model import GpuSpec, Workload
from tui.data.dispatches import Dispatches
from tui.data.gpu.known import ARCHITECTURES, product_named


def gpu_named(name):
    product = product_named(name)
    known = ARCHITECTURES[product.arch]
    return GpuSpec(
        arch=product.arch, model=name, compute_units=product.compute_units, simds_per_cu=known.simds_per_cu,
        shader_engines=product.shader_engines, xcds=product.xcds, wave_size=known.wave_size,
        max_waves_per_cu=known.max_waves_per_cu, clock_mhz=product.clock_mhz, lds_banks=32,
        memory_bandwidth_gbs=product.memory_clock_mhz * product.memory_channels * 0.032,
        l2_channels=known.l2_channels_per_xcd * product.xcds, scalar_caches=product.compute_units // 2,
    )  # fmt: skip


MI100, MI210, MI300A, MI300X, MI350, HALO = map(
    gpu_named, ("MI100", "MI210", "MI300A", "MI300X", "MI350", "RDNA35_HALO")
)
LAUNCH = {"duration_ns": 1e6, "grid_size": 2**24, "workgroup_size": 256, "lds_bytes": 0, "scratch_bytes": 0,
          "vgprs": 24, "agprs": 0, "sgprs": 32}  # fmt: skip


def counters(gpu=MI300X, overhead_ns=0, busy=100, resident=28, waiting=30, valu=30, salu=5, matrix=0, lanes=64, lds=0,
             conflicts=0, unaligned=0, load_store=30, memory=20, loads=8, stores=1, lookups=4, load_lines=2,
             load_lanes=64, **given):  # fmt: skip
    """One dispatch of an Instinct GPU. Utilisations are percentages, `loads` and `stores` are per wave."""
    row = LAUNCH | given
    cycles = row["duration_ns"] * gpu.clock_mhz / 1000
    cu_pct = cycles * gpu.compute_units / 100
    waves = row["grid_size"] / row["workgroup_size"] * math.ceil(row["workgroup_size"] / 64)
    reads = row["duration_ns"] * gpu.memory_bandwidth_gbs * memory / 100 / 64
    zero = ("TCC_EA_RDREQ_32B", "TCC_BUBBLE", "TCC_EA_RDREQ_128B", "TCC_EA_WRREQ", "TCC_EA_WRREQ_64B", "TCC_ATOMIC",
            "TCC_EA_WRREQ_DRAM", "TA_BUFFER_WAVEFRONTS", "TA_BUFFER_WRITE_WAVEFRONTS", "TA_FLAT_ATOMIC_WAVEFRONTS",
            "TA_BUFFER_ATOMIC_WAVEFRONTS", "TCP_TCC_ATOMIC_WITH_RET_REQ", "TCP_TCC_ATOMIC_WITHOUT_RET_REQ")  # fmt: skip
    return {f"{name}_sum": 0 for name in zero} | {
        "GRBM_GUI_ACTIVE": (cycles + overhead_ns * gpu.clock_mhz / 1000) * gpu.xcds,
        "SQ_WAVES": waves,
        "SQ_INSTS": 500 * waves,
        "SQ_BUSY_CU_CYCLES": busy * cu_pct,
        "SQ_LEVEL_WAVES_ACCUM": 100 * resident * cu_pct,
        "SQ_WAVE_CYCLES": 25 * resident * cu_pct,
        "SQ_WAIT_ANY": waiting / 4 * resident * cu_pct,
        "SQ_ACTIVE_INST_VALU": valu * cu_pct,
        "SQ_ACTIVE_INST_SCA": salu * cu_pct,
        "SQ_THREAD_CYCLES_VALU": lanes * valu * cu_pct,
        "SQ_VALU_MFMA_BUSY_CYCLES": 4 * matrix * cu_pct,
        "SQ_LDS_IDX_ACTIVE": lds * cu_pct,
        "SQ_LDS_BANK_CONFLICT": lds * cu_pct * conflicts / (1 + conflicts),
        "SQ_LDS_UNALIGNED_STALL": lds * cu_pct * unaligned,
        "TA_TA_BUSY_sum": load_store * cu_pct,
        "TA_TOTAL_WAVEFRONTS_sum": (loads + stores) * waves,
        "TA_FLAT_WRITE_WAVEFRONTS_sum": stores * waves,
        "TCP_TOTAL_CACHE_ACCESSES_sum": (lookups * loads + 4 * stores) * waves,
        "TCP_TOTAL_READ_sum": load_lanes * loads * waves,
        "TCP_TCC_READ_REQ_sum": load_lines * loads * waves,
        "TCP_TCC_WRITE_REQ_sum": 4 * stores * waves,
        "TCC_REQ_sum": (load_lines * loads + 4 * stores) * waves,
        **dict.fromkeys(("TCC_EA_RDREQ_sum", "TCC_EA_RDREQ_64B_sum", "TCC_EA_RDREQ_DRAM_sum"), reads),
    } | row  # fmt: skip


def selection_of(rows, gpu=MI300X, ceilings=None):
    """One dispatch for each row. `name` is its kernel; capitalised keys are counters."""
    names = [row.get("name", "kernel") for row in rows]
    symbols = tuple(dict.fromkeys(names))

    def column(key):
        return np.array([row.get(key, np.nan) for row in rows], dtype=float)

    columns = {field.name: column(field.name) for field in fields(Dispatches)} | {
        "kernel_symbols": symbols,
        "kernel": np.array([symbols.index(name) for name in names]),
        "id": np.arange(len(rows)),
        "gpu_id": np.zeros(len(rows), dtype=int),
    }
    recorded = {key: column(key) for key in dict.fromkeys(key for row in rows for key in row) if key[0].isupper()}
    return Selection(Engine(Workload(Path("run"), "synthetic", gpu, Dispatches(**columns), recorded, ceilings or {})))


def diagnosis_of(gpu=MI300X, **behaviour):
    return diagnose(selection_of([counters(gpu, **behaviour)], gpu))


def said(diagnosis, kernel=None):
    """Each finding's rule and severity, in their order."""
    return [(finding.rule, finding.severity) for finding in diagnosis.findings(kernel)]


def words(finding):
    return " | ".join([finding.title, *(e.text for e in finding.evidence), finding.advice, finding.gain or ""])
