"""Reads the kernels of an AMDGPU code object, of version 3 or later. This needs no LLVM."""

from __future__ import annotations

import struct
from bisect import bisect_right
from functools import cache
from pathlib import Path
from typing import Any

import msgpack

from tui.data.code.containers import Image
from tui.data.code.disassembly import Function
from tui.data.code.elf import Elf, Symbol
from tui.data.code.metadata import (
    Descriptor,
    kernel_entries,
    language_of,
    resources_of,
    shares_register_file,
    target_in,
    whole_number,
)
from tui.data.code.model import CompiledKernel
from tui.data.code.span import Damaged

_METADATA_NOTE = 32
_DESCRIPTOR = struct.Struct("<44xII12x")  # COMPUTE_PGM_RSRC3 and RSRC1
# The low byte of e_flags. It is needed where the metadata names no target, as in version 3 and hand-written code.
_MACHINES = {
    0x2C: "gfx900", 0x2D: "gfx902", 0x2E: "gfx904", 0x2F: "gfx906", 0x30: "gfx908", 0x31: "gfx909", 0x32: "gfx90c",
    0x33: "gfx1010", 0x34: "gfx1011", 0x35: "gfx1012", 0x36: "gfx1030", 0x37: "gfx1031", 0x38: "gfx1032",
    0x39: "gfx1033", 0x3D: "gfx1035", 0x3E: "gfx1034", 0x3F: "gfx90a", 0x40: "gfx940", 0x41: "gfx1100",
    0x42: "gfx1013", 0x43: "gfx1150", 0x44: "gfx1103", 0x45: "gfx1036", 0x46: "gfx1101", 0x47: "gfx1102",
    0x48: "gfx1200", 0x4A: "gfx1151", 0x4B: "gfx941", 0x4C: "gfx942", 0x4E: "gfx1201", 0x4F: "gfx950",
    0x55: "gfx1152", 0x58: "gfx1153", 0x2A: "gfx803",
}  # fmt: skip


def read_code_object(path: Path, image: Image) -> list[CompiledKernel]:
    file = Elf(image.span)
    # A code object that was linked from several object files keeps the note of each.
    notes = [_unpack(note) for note in file.notes(b"AMDGPU", _METADATA_NOTE)]
    if not notes:
        old = file.abi_version == 0
        raise Damaged("is a code object of version 2, which is not read" if old else "has no kernel metadata")
    entries = {symbol: entry for note in notes for symbol, entry in kernel_entries(note).items()}
    if not (target := target_in(notes[0].get("amdhsa.target")) or _MACHINES.get(file.flags & 0xFF)):
        raise Damaged(f"is for an unknown GPU (machine {file.flags & 0xFF:#x})")
    symbols = file.symbols()
    language = image.language or ("HIP" if any(name.startswith("__hip_cuid_") for name in symbols) else None)
    starts = sorted((one.section, one.address) for name, one in symbols.items() if one.is_function or name in entries)
    functions = {name: one for name, one in symbols.items() if one.is_function and one.size and name not in entries}
    has_lines = bool(file.named(".debug_line"))
    content = cache(lambda index: file.content(file.section(index)).read())
    section_name = cache(lambda index: file.name_of(file.section(index)))
    kernels = []
    for symbol, entry in entries.items():
        code, place = symbols.get(symbol), symbols.get(f"{symbol}.kd")
        if not (code and place):
            raise Damaged(f"is damaged: it has metadata but no code for {symbol[:100]}")
        at, wave_size = place.address - file.section(place.section).address, whole_number(entry.get(".wavefront_size"))
        descriptor, used = _descriptor(content(place.section), at, target, wave_size), symbols.get(f"{symbol}.num_vgpr")
        resources = resources_of(entry, target, descriptor, used.address if used else None)
        size = code.size or _size_up_to_next(file, code, starts)
        function = Function(
            path.name,
            image.span,
            target,
            resources.wave_size,
            section_name(code.section),
            code.address,
            size,
            has_lines,
            functions,
        )
        kernels.append(
            CompiledKernel(
                symbol,
                target,
                resources,
                function,
                path,
                code_bytes=size,
                language=language_of(symbol, entry, language),
            )
        )
    return kernels


def _unpack(note: bytes) -> Any:
    try:
        return msgpack.unpackb(note, unicode_errors="replace")
    except (ValueError, TypeError, msgpack.UnpackException):
        raise Damaged("has damaged kernel metadata: it is not MessagePack") from None


def _descriptor(section: bytes, at: int, target: str, wave_size: int | None) -> Descriptor:
    if not 0 <= at <= len(section) - _DESCRIPTOR.size:
        raise Damaged("is damaged: a kernel descriptor lies outside its section")
    rsrc3, rsrc1 = _DESCRIPTOR.unpack_from(section, at)
    shared, is_rdna = shares_register_file(target), target.startswith("gfx1")
    return Descriptor(
        vgprs=((rsrc1 & 63) + 1) * (8 if shared or wave_size == 32 else 4),
        first_agpr=((rsrc3 & 63) + 1) * 4 if shared else None,
        cu_mode=is_rdna and not rsrc1 >> 29 & 1,
    )


def _size_up_to_next(file: Elf, code: Symbol, starts: list[tuple[int, int]]) -> int:
    """Hand-written kernels often record no size."""
    section, following = file.section(code.section), bisect_right(starts, (code.section, code.address))
    if following < len(starts) and starts[following][0] == code.section:
        return starts[following][1] - code.address
    return max(section.address + section.size - code.address, 0)
