"""Reads a compiled file, or all those under a folder, as one recording."""

from __future__ import annotations

from collections.abc import Hashable, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

from tui.core.errors import InputError
from tui.core.grouping import grouped
from tui.core.wording import counted, list_names
from tui.data.code import elf, triton
from tui.data.code.assembly import read_assembly
from tui.data.code.code_object import read_code_object
from tui.data.code.containers import ARCHIVE, BUNDLE, COMPRESSED, OFFLOAD_BINARY, code_objects
from tui.data.code.elf import Elf
from tui.data.code.finder import is_assembly, is_compiled
from tui.data.code.metadata import MAX_KERNELS
from tui.data.code.model import CompiledCode, CompiledKernel
from tui.data.code.span import Damaged, Span
from tui.data.discovery.search import Search
from tui.data.io.model_cache import read_cached
from tui.data.recording import ReadOptions

MAX_SEARCHED_FILE_BYTES = 256 << 20  # so that a copy of PyTorch under the folder does not hold up its profiles
_FORMATS = {BUNDLE: "bundle", COMPRESSED: "compressed bundle", ARCHIVE: "static library", OFFLOAD_BINARY: "bundle"}
_NO_KERNELS = (
    "holds no kernel compiled for an AMD GPU. Object files of OpenMP or -fgpu-rdc builds hold only bitcode: open the "
    "linked program"
)


def compiled_files(path: Path) -> list[Path]:
    """The files that the recording at this path is read from, as they are now."""
    if not path.is_dir():
        return [path]
    search = Search(path)
    files = [file for folder in sorted(search.folders_under(path)) for file in search.listing(folder).files]
    distinct = {file.resolve(): file for file in sorted(filter(is_compiled, files), key=Path.is_symlink, reverse=True)}
    kept = set(distinct.values())
    # Triton writes each variant in both forms.
    twins = {file.with_suffix(".hsaco") for file in kept if file.suffix == ".amdgcn"}
    return [file for file in files if file in kept and file not in twins]


def read_code(path: Path, options: ReadOptions) -> CompiledCode:
    """In a folder, a file that cannot be read is left out with a warning."""
    files = compiled_files(path)
    inputs = [*files, *(beside for file in files for beside in triton.files_beside(file))]
    code = read_cached(path, inputs, ("code", path, files), partial(_read_files, path, files, options))
    return replace(code, source_folders=options.source_folders)


def _read_files(path: Path, files: Sequence[Path], options: ReadOptions) -> CompiledCode:
    folder = path.parent if files == [path] else path
    kernels: list[CompiledKernel] = []
    formats: list[str] = []
    failures: list[tuple[Path, str]] = []
    for done, file in enumerate(files):
        options.progress(done / len(files))
        try:
            span = Span.of_file(file)
            if file != path and span.size > MAX_SEARCHED_FILE_BYTES:
                raise Damaged(f"is larger than {MAX_SEARCHED_FILE_BYTES >> 20} MB; name it to open it")
            format_name, found = _read_file(file, span, MAX_KERNELS - len(kernels), options)
        except Damaged as error:
            failures.append((file, str(error)))
        else:
            kernels += found
            formats += [format_name] * bool(found)
    if not kernels:
        file, cause = failures[0] if failures else (path, _NO_KERNELS)
        raise InputError(f"{file}: {cause}")
    unread = [
        f"{list_names(str(file.relative_to(folder)) for file, _ in same)}: passed over: {cause}."
        for cause, same in grouped(failures, lambda failure: failure[1]).items()
    ]
    one_format = len(set(formats)) == 1 and (len(formats) == 1 or formats[0] == "Triton cache")
    return CompiledCode(
        path,
        formats[0] if one_format else counted(len(formats), "compiled file"),
        _without_copies(kernels),
        folder,
        unread=unread,
        warnings=[*unread, *_lost_launches(kernels, folder)],
    )


def _read_file(file: Path, span: Span, room: int, options: ReadOptions) -> tuple[str, list[CompiledKernel]]:
    """The name of its format, and its kernels."""
    kernels: list[CompiledKernel] = []
    if is_assembly(span):
        format_name, kernels = "assembly", read_assembly(file, span)
    else:
        format_name = _binary_format(span)
        for image in code_objects(span):
            options.progress(0 if image.span.fetch is not span.fetch else image.span.start / span.size)
            kernels += read_code_object(file, image)
            if len(kernels) > room:
                break
    if len(kernels) > room:
        raise Damaged(f"takes the recording past {MAX_KERNELS:,} kernels, which is the limit")
    return ("Triton cache", triton.with_launch(kernels, file)) if triton.is_variant(file) else (format_name, kernels)


def _binary_format(span: Span) -> str:
    head = span.head(len(BUNDLE))
    if head.startswith(elf.MAGIC):
        return "code object" if Elf(span).is_amdgpu else "host binary"
    if name := next((name for magic, name in _FORMATS.items() if head.startswith(magic)), None):
        return name
    raise Damaged("is not a code object, a bundle or AMDGPU assembly in UTF-8" if head else "is empty")


def _identity(kernel: CompiledKernel) -> Hashable:
    """Each of Triton's variants is a kernel of its own. Beside AGPRs, some forms give only a bound on the VGPRs."""
    own = replace(kernel.resources, vgprs=0) if kernel.resources.agprs else kernel.resources
    return kernel.symbol, kernel.target, own, kernel.file if kernel.parameters else None


def _without_copies(kernels: Sequence[CompiledKernel]) -> list[CompiledKernel]:
    """A build leaves one kernel in its assembly, code object, bundle, object file and program. Assembly tells most."""
    kept = []
    for same in grouped(kernels, _identity).values():
        # The compiler's comment only estimates the size, so assembly is matched with binaries by their folder.
        folders = {one.file.parent for one in same if one.from_assembly}
        language = next((one.language for one in same if one.language), None)
        for copies in grouped(same, lambda one: (one.from_assembly, one.code_bytes)).values():
            if (first := copies[0]).from_assembly or not any(one.file.parent in folders for one in copies):
                kept.append(
                    first if first.language == language else replace(first, language=first.language or language)
                )
    return kept


def _lost_launches(kernels: Sequence[CompiledKernel], folder: Path) -> list[str]:
    names = [str(one.file.relative_to(folder)) for one in kernels if one.language == "Triton" and not one.parameters]
    advice = "Triton's JSON file is not beside it, so its LDS is unknown and counted as 0; occupancy may be lower"
    return [f"{list_names(names)}: {advice}."] if names else []
