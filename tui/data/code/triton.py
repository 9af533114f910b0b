"""What Triton's cache records about a variant, in the files beside its code."""

from __future__ import annotations

import json
import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from math import prod
from pathlib import Path

from tui.data.code.metadata import whole_number
from tui.data.code.model import CompiledKernel
from tui.data.code.span import Damaged, Span

_MAX_BYTES = 4 << 20
# Shown only where they differ from these defaults.
_OPTIONS = {"num_warps": 0, "num_stages": None, "waves_per_eu": 0, "matrix_instr_nonkdim": 0, "kpack": 1}
_DOT = re.compile(rb"tt\.dot[^\n<]{0,500}tensor<([0-9x]{1,30})x[a-z][^\n*]{0,500}\* tensor<([0-9x]{1,30})x[a-z]")
_TENSOR = re.compile(rb"tensor<([0-9]{1,7}(?:x[0-9]{1,7}){0,4})x")


def describes(name: str, file: Path) -> bool:
    """Whether the file of this name may be read with the code in `file`."""
    return file.suffix in (".amdgcn", ".hsaco") and name in (f"{file.stem}.json", f"{file.stem}.ttir")


def files_beside(file: Path) -> list[Path]:
    """Those that decide how the code in `file` is read, whether or not they exist."""
    endings = (".json", ".ttir", ".amdgcn") if file.suffix in (".amdgcn", ".hsaco") else ()
    return list(map(file.with_suffix, endings))


def is_variant(file: Path) -> bool:
    """A code object of another compiler may have an unrelated JSON file beside it."""
    if file.suffix == ".amdgcn" or (file.suffix == ".hsaco" and file.with_suffix(".amdgcn").is_file()):
        return file.with_suffix(".json").is_file()
    with suppress(Damaged):
        return file.suffix == ".hsaco" and b'"num_warps"' in Span.of_file(file.with_suffix(".json")).head(_MAX_BYTES)
    return False


def with_launch(kernels: Sequence[CompiledKernel], file: Path) -> list[CompiledKernel]:
    """Triton allocates LDS at launch, so the code itself says 0."""
    settings = file.with_suffix(".json")
    try:
        launch = json.loads(Span.of_file(settings).head(_MAX_BYTES))
        shared, warps = whole_number(launch["shared"]), whole_number(launch["num_warps"])
    except (Damaged, ValueError, RecursionError, KeyError, TypeError):
        shared = warps = None
    if shared is None or not warps:
        raise Damaged(f"needs `shared` and `num_warps` from {settings.name}, which is damaged")
    options = {name: whole_number(launch.get(name)) for name in _OPTIONS}
    parameters: dict[str, int | str] = {
        **_tile(file.with_suffix(".ttir")),
        **{name: value for name, value in options.items() if value is not None and value != _OPTIONS[name]},
    }

    def launched(kernel: CompiledKernel) -> CompiledKernel:
        own = kernel.resources
        resources = replace(
            own, lds_bytes=own.lds_bytes + shared, max_workgroup_size=warps * own.wave_size, fixed_workgroup_size=True
        )
        return replace(kernel, resources=resources, language="Triton", parameters=parameters)

    return list(map(launched, kernels))


def _tile(ttir: Path) -> dict[str, str]:
    """The cache does not keep `constexpr` arguments. The shape of the first dot, or the largest tensor, stands in."""
    try:
        text = Span.of_file(ttir).head(_MAX_BYTES)
    except Damaged:
        return {}
    if dot := _DOT.search(text):
        left, right = dot[1].decode().split("x"), dot[2].decode().split("x")
        return {"tile": "x".join([*left[:-1], right[-1], left[-1]])}
    shapes = [shape.decode() for shape in dict.fromkeys(_TENSOR.findall(text))]
    return {"block": max(shapes, key=lambda shape: prod(map(int, shape.split("x"))))} if shapes else {}
