"""Finds the code objects inside bundles, host programs, libraries and object files."""

from __future__ import annotations

import zlib
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache
from typing import TYPE_CHECKING

from tui.data.code import elf
from tui.data.code.elf import Elf
from tui.data.code.span import Damaged, Span

if TYPE_CHECKING:
    from tui.data.code.model import Language

BUNDLE = b"__CLANG_OFFLOAD_BUNDLE__"
COMPRESSED = b"CCOB"
ARCHIVE = b"!<arch>\n"
OFFLOAD_BINARY = b"\x10\xff\x10\xad"
MAX_BUNDLE_ENTRIES = 1024
MAX_UNPACKED_BYTES = 2 << 30
_MAX_DEPTH = 4  # an archive, its object file, a compressed bundle, a plain one
_CODE_OBJECT = elf.MAGIC + b"\x40"  # with the OS ABI of HSA
# Version 1 does not record its own size.
_COMPRESSED_SIZES = {1: "<I8x", 2: "<II8x", 3: "<QQ8x"}
_COMPRESSED_HEADER_BYTES = {1: 20, 2: 24, 3: 32}
_ZLIB, _ZSTD = 0, 1
_HOST_SECTIONS = (b".hip_fatbin\0", b".llvm.offloading\0", b"omp_offloading_entries\0", BUNDLE)


@dataclass(frozen=True)
class Image:
    span: Span
    language: Language | None = None


def embeds_device_code(host: Elf) -> bool:
    return any(name in host.section_names for name in _HOST_SECTIONS)


def code_objects(span: Span, language: Language | None = None, depth: int = 0) -> Iterator[Image]:
    """Bitcode, SPIR-V and other vendors' code are left out."""
    if depth > _MAX_DEPTH:
        raise Damaged("is damaged: its bundles are nested too deeply")
    head = span.head(len(BUNDLE))
    if head.startswith(elf.MAGIC):
        file = Elf(span)
        yield from [Image(span, language)] if file.is_amdgpu else _of_host(file, depth)
    elif head.startswith((BUNDLE, COMPRESSED)):
        yield from _of_bundles(span, depth)
    elif head.startswith(OFFLOAD_BINARY):
        yield from _embedded(span)
    elif head.startswith(ARCHIVE):
        for member in archive_members(span):
            yield from code_objects(member, language, depth + 1)


def archive_members(span: Span) -> Iterator[Span]:
    at = len(ARCHIVE)
    while at < span.size:
        size, end = span.unpack("48x10s2s", at)
        if end != b"`\n" or not size.strip().isdigit():
            raise Damaged("is a damaged static library")
        yield span.part(at + 60, int(size))
        at += 60 + int(size) + int(size) % 2


def _of_host(host: Elf, depth: int) -> Iterator[Image]:
    for section in host.named(".hip_fatbin"):
        yield from _of_bundles(section, depth)
    offloading = host.named(".llvm.offloading")
    if not offloading and host.named("omp_offloading_entries"):  # before LLVM 15, the images were plain constants
        offloading = host.named(".rodata")
    for section in offloading:
        yield from _embedded(section)


def _embedded(span: Span) -> Iterator[Image]:
    """Goes by the code objects' own headers, because the wrapper around them changes between releases."""
    end = 0
    for at in span.find_all(_CODE_OBJECT):
        if at >= end and (file := Elf(span.part(at))).is_amdgpu:
            end = at + file.size
            yield Image(span.part(at, file.size))


def _of_bundles(span: Span, depth: int) -> Iterator[Image]:
    """A linked file has a bundle for each source file, with zeros between them."""
    while span.size:
        head = span.head(4096 + len(BUNDLE))
        if padding := len(head) - len(head.lstrip(b"\0")):
            span = span.part(padding)
        elif head.startswith(COMPRESSED):
            unpacked, size = _compressed(span)
            yield from code_objects(unpacked, None, depth + 1)
            span = span.part(size)
        elif head.startswith(BUNDLE):
            entries, size = _entries(span)
            for name, entry in entries:
                if entry.head(len(elf.MAGIC)) == elf.MAGIC and Elf(entry).is_amdgpu:
                    yield Image(entry, "HIP" if name.startswith(b"hip") else None)
            span = span.part(size)
        else:
            raise Damaged("is damaged, or has a kind of bundle that is not known")


def _entries(bundle: Span) -> tuple[list[tuple[bytes, Span]], int]:
    """Each entry with its ID, and the bundle's size."""
    (count,) = bundle.unpack("<Q", len(BUNDLE))
    if count > MAX_BUNDLE_ENTRIES:
        raise Damaged(f"has a bundle of more than {MAX_BUNDLE_ENTRIES:,} entries, which is the limit")
    entries, at, end = [], len(BUNDLE) + 8, 0
    for _ in range(count):
        offset, size, name_size = bundle.unpack("<QQQ", at)
        name = bundle.part(at + 24, name_size).head(16)
        at += 24 + name_size
        if size:
            entries.append((name, bundle.part(offset, size)))
            end = max(end, offset + size)
    return entries, max(at, end)


def _compressed(span: Span) -> tuple[Span, int]:
    """What the bundle unpacks to, and its size as stored."""
    version, method = span.unpack("<HH", len(COMPRESSED))
    if version not in _COMPRESSED_SIZES or method not in (_ZLIB, _ZSTD):
        raise Damaged(f"has a compressed bundle of version {version} and method {method}, which is not known")
    *stored, size = span.unpack(_COMPRESSED_SIZES[version], 8)
    if size > MAX_UNPACKED_BYTES:
        raise Damaged(f"has a bundle that unpacks to more than {MAX_UNPACKED_BYTES >> 30} GB, which is the limit")
    header = _COMPRESSED_HEADER_BYTES[version]
    rest = span.part(header)
    packed = rest.part(0, stored[0] - header if stored else (_zstd_size if method == _ZSTD else _zlib_size)(rest))
    return Span(_UnpackedBytes(packed, method, size), 0, size), header + packed.size


@dataclass(frozen=True)
class _UnpackedBytes:
    packed: Span
    method: int
    size: int

    def __call__(self, offset: int, count: int) -> bytes:
        return bytes(_unpacked(self.packed, self.method, self.size)[offset : offset + count])


@lru_cache(maxsize=1)  # a library's bundles together can unpack to many gigabytes
def _unpacked(packed: Span, method: int, size: int) -> memoryview:
    import pyarrow as pa

    try:
        if method == _ZSTD:
            data = memoryview(pa.decompress(packed.read(), size, "zstd"))
        else:
            data = memoryview((stream := zlib.decompressobj()).decompress(packed.read(), size + 1))
            data = data if stream.eof else data[:0]
    except (OSError, zlib.error, pa.ArrowException):
        data = memoryview(b"")
    if len(data) != size:
        raise Damaged("has a compressed bundle that is damaged; copy or build it again")
    return data


def _zstd_size(frame: Span) -> int:
    """Walks the frame's blocks, as RFC 8878 lays them out."""
    (flags,) = frame.unpack("B", 4)
    single_segment = flags >> 5 & 1
    at = 5 + (not single_segment) + (0, 1, 2, 4)[flags & 3] + (single_segment, 2, 4, 8)[flags >> 6]
    for _ in range(MAX_UNPACKED_BYTES >> 14):
        block = int.from_bytes(frame.part(at, 3).read(), "little")
        at += 3 + (1 if block >> 1 & 3 == 1 else block >> 3)
        if block & 1:
            break
    return int(at + (4 if flags & 4 else 0))


def _zlib_size(data: Span) -> int:
    stream, at, unpacked = zlib.decompressobj(), 0, 0
    try:
        while not stream.eof and unpacked <= MAX_UNPACKED_BYTES and (piece := data.part(at).head(1 << 16)):
            at, unpacked = at + len(piece), unpacked + len(stream.decompress(piece))
    except zlib.error:
        raise Damaged("has a compressed bundle that is damaged; copy or build it again") from None
    return at - len(stream.unused_data)
