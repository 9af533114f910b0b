"""Reads AMDGPU assembly, as `hipcc --save-temps`, `clang -S` and Triton write it."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import yaml

from tui.core.errors import InputError
from tui.core.kernels.language import is_triton_source
from tui.core.plain_yaml import TooDeep, load_plain_yaml
from tui.core.source import Location
from tui.data.code.calls import with_called
from tui.data.code.metadata import Descriptor, kernel_entries, language_of, resources_of, target_in, whole_number
from tui.data.code.model import MAX_INSTRUCTIONS, CompiledKernel, Language, Listing
from tui.data.code.span import Damaged, Span

_SYNTHETIC = b"; Synthetic sample"  # how the demo's assembly starts
# Each pattern starts with a literal, which makes the search of a large file quick.
_TARGET = re.compile(rb'\.amdgcn_target[ \t]+"([^"\n]{1,200})"')
_METADATA = re.compile(rb"\.amdgpu_metadata[ \t\r]*\n")
_ARGUMENTS = re.compile(rb"\.args:\r?\n(?: {6}[^\n]*\n)+")
_LABEL = re.compile(rb'\n[ \t]*"?([A-Za-z_$][\w$.]*|\.Lfunc_end[0-9]+)"?:')
_FUNCTION = re.compile(rb'\.type[ \t]+"?([\w$.]+)"?,@function')
_RELATIVE = re.compile(r"([\w$.]+)@(?:gotpc)?rel32@lo")
_DESCRIPTOR = re.compile(rb'\.amdhsa_kernel[ \t]+"?([\w$.]+)')
_SETTING = re.compile(rb"\.amdhsa_(next_free_vgpr|accum_offset|workgroup_processor_mode)[ \t]+(\w+)[ \t\r]*(?:\n|;|//)")
_CODE_BYTES = re.compile(rb"; codeLenInByte = ([0-9]{1,10})\s")
_USED_VGPRS = re.compile(rb"; NumVgprs: ([0-9]{1,4}(?=\s))?")  # an expression, if it calls code of another file
_FILE = re.compile(rb'\.file[ \t]+([0-9]{1,9})[ \t]+"([^"\n]*)"(?:[ \t]+"([^"\n]*)")?')
_ESCAPE = re.compile(rb"\\([0-3][0-7]{2}|.)")
_LONG_JUMP = re.compile(r"\(([\w$.]+)-\.Lpost_getpc[0-9]+\)")
_LINE_LABEL = re.compile(r"([\w$.]+):(?!:)\s*")
_LOC = re.compile(r"\.loc\s+([0-9]{1,9})\s+([0-9]{1,9})")
_CALLER = re.compile(r"(.+?):([0-9]{1,9})(?::[0-9]+)?[ \]]*")
_BRANCH = re.compile(r"s_(?:branch|cbranch_\w+) (\S+)")
_BLOCK_COMMENT = re.compile(r"(?:;|//)[^\n]*|(/\*(?s:.*?)(?:\*/|\Z))")
_BLOCK_ENDS = {".amdhsa_kernel": ".end_amdhsa_kernel", ".macro": ".endm", ".amdgpu_metadata": ".end_amdgpu_metadata"}


def read_assembly(path: Path, span: Span) -> list[CompiledKernel]:
    text = span.read()
    metadata = _metadata(text)
    entries = kernel_entries(metadata)
    directive = _TARGET.search(text)
    if not (target := target_in(directive[1].decode(errors="replace") if directive else metadata.get("amdhsa.target"))):
        raise Damaged("names no target; it needs an .amdgcn_target line")
    files, descriptors = _files(text), _descriptors(text)
    bodies, language = _bodies(text, entries), _language(text, files)
    starts = sorted(start for start, _ in bodies.values())
    next_start = dict(zip(starts, [*starts[1:], len(text)], strict=False))
    functions = {name: span.part(start, end - start) for name, (start, end) in _functions(text, entries).items()}
    kernels = []
    for symbol, entry in entries.items():
        if symbol not in bodies:
            raise Damaged(f"is damaged: it has metadata but no code for {symbol[:100]}")
        start, end = bodies[symbol]
        size, vgprs = (pattern.search(text, end, next_start[start]) for pattern in (_CODE_BYTES, _USED_VGPRS))
        used = int(vgprs[1]) if vgprs and vgprs[1] else None
        kernels.append(
            CompiledKernel(
                symbol,
                target,
                resources_of(entry, target, descriptors.get(symbol, Descriptor()), used),
                _ListingReader(path, span.part(start, end - start), files, functions),
                path,
                from_assembly=True,
                code_bytes=int(size[1]) if size else None,
                language=language_of(symbol, entry, language),
                synthetic=text.startswith(_SYNTHETIC),
            )
        )
    return kernels


def _metadata(text: bytes) -> Any:
    start = _METADATA.search(text)
    if not start or (end := text.find(b".end_amdgpu_metadata", start.end())) < 0:
        raise Damaged("has no complete .amdgpu_metadata block, so it is probably cut short; build it again")
    # The kernels' arguments are most of the text, and are not needed.
    document = _ARGUMENTS.sub(b".args: []\n", text[start.end() : end]).decode(errors="replace").rstrip()
    try:
        return load_plain_yaml(document)
    except TooDeep:
        raise Damaged("has damaged kernel metadata: it is nested too deeply") from None
    except yaml.YAMLError:
        raise Damaged("has damaged kernel metadata: it is not YAML") from None


def _bodies(text: bytes, symbols: Mapping[str, object]) -> dict[str, tuple[int, int]]:
    """Each kernel's code, from its label to the compiler's end label or, in hand-written code, the next kernel."""
    bodies: dict[str, tuple[int, int]] = {}
    current = None
    for label in _LABEL.finditer(text):
        name = label[1].decode()
        if current and (name in symbols or name.startswith(".Lfunc_end")):
            bodies[current], current = (bodies[current][0], label.start()), None
        if name in symbols:
            bodies[name], current = (label.end(), len(text)), name
    return bodies


def _functions(text: bytes, kernels: Mapping[str, object]) -> dict[str, tuple[int, int]]:
    """The code of the other functions. In hand-written code, which has no end labels, it is part of a kernel's."""
    names = dict.fromkeys(name for found in _FUNCTION.findall(text) if (name := found.decode()) not in kernels)
    return _bodies(text, names) if names and b".Lfunc_end" in text else {}


def _descriptors(text: bytes) -> dict[str, Descriptor]:
    """A setting that is an expression stays unknown."""
    descriptors, end = {}, 0
    while (start := _DESCRIPTOR.search(text, end)) and (end := text.find(b".end_amdhsa_kernel", start.end())) >= 0:
        found = {key: whole_number(value.decode()) for key, value in _SETTING.findall(text, start.end(), end)}
        descriptors[start[1].decode()] = Descriptor(
            found.get(b"next_free_vgpr"), found.get(b"accum_offset"), found.get(b"workgroup_processor_mode") == 0
        )
    return descriptors


def _files(text: bytes) -> dict[int, str]:
    """The source files by number. Relative paths start at the folder of file 0, where the compiler ran."""

    def unescaped(name: bytes) -> str:
        return _ESCAPE.sub(lambda m: bytes([int(m[1], 8)]) if len(m[1]) == 3 else m[1], name).decode(errors="replace")

    named = {int(number): (unescaped(first), unescaped(second)) for number, first, second in _FILE.findall(text)}
    top = named[0][0] if 0 in named and named[0][1] else ""
    return {
        number: posixpath.normpath(posixpath.join(top if number else "", *parts)) for number, parts in named.items()
    }


def _language(text: bytes, files: Mapping[int, str]) -> Language | None:
    if b"__hip_cuid_" in text:
        return "HIP"
    if is_triton_source(files.values()):
        return "Triton"
    return None if b".Lfunc_end" in text else "assembly"


@dataclass(frozen=True, eq=False)
class _ListingReader:
    path: Path
    body: Span
    files: Mapping[int, str]
    functions: Mapping[str, Span]

    def __call__(self) -> Listing:
        try:
            return with_called(self._read(self.body), self._named_in, lambda name: self._read(self.functions[name]))
        except Damaged as error:
            raise InputError(f"{self.path.name} {error}") from None

    def _read(self, code: Span) -> Listing:
        return _listing(code.read().decode(errors="replace"), self.files)

    def _named_in(self, listing: Listing) -> list[str]:
        lines = (line for line in listing.text if "rel32@lo" in line)
        return [name for line in lines for name in _RELATIVE.findall(line) if name in self.functions]


def _listing(body: str, files: Mapping[int, str]) -> Listing:
    if "/*" in body:
        body = _BLOCK_COMMENT.sub(lambda match: " " if match[1] else match[0], body)
    text: list[str] = []
    source: list[tuple[Location, ...]] = []
    label_rows: dict[str, int] = {}
    comments: dict[int, str] = {}
    chain: tuple[Location, ...] = ()
    by_name = {posixpath.basename(name): name for name in files.values()}
    skip_until = None
    for line in body.split("\n"):
        code, _, comment = line.partition(";")
        code = code.partition("//")[0].strip()
        while label := _LINE_LABEL.match(code):
            label_rows[label[1]], code = len(text), code[label.end() :]
        if not (words := code.split()):
            continue
        if skip_until:
            skip_until = None if words[0] == skip_until else skip_until
        elif loc := _LOC.match(code):
            chain = _inline_chain(files.get(int(loc[1])), int(loc[2]), comment, by_name)
        elif code.startswith("."):
            skip_until = _BLOCK_ENDS.get(words[0])
        elif words[1:2] != ["="]:
            if comment.strip():
                comments[len(text)] = comment.strip()
            text.append(" ".join(words))
            source.append(chain)
            if len(text) > MAX_INSTRUCTIONS:
                raise Damaged(f"has a kernel of more than {MAX_INSTRUCTIONS:,} instructions, which is the limit")
    branches = {row: match[1] for row, line in enumerate(text) if (match := _BRANCH.fullmatch(line))}
    long_jumps = _long_jumps(text)
    branches |= long_jumps
    targets = {row: label_rows[name] for row, name in branches.items() if label_rows.get(name, len(text)) < len(text)}
    labels = {target: branches[row] for row, target in targets.items()}
    for row, target in targets.items():  # several labels can mark one row
        if row not in long_jumps:
            text[row] = f"{text[row].partition(' ')[0]} {labels[target]}"
    return Listing(text, [-1] * len(text), source, labels, targets, comments)


def _long_jumps(text: list[str]) -> dict[int, str]:
    """A branch reaches 128 KB. Beyond that, the compiler adds the distance to the PC and jumps through registers."""
    return {
        row: match[1]
        for row, line in enumerate(text)
        if line.startswith("s_setpc") and (match := _LONG_JUMP.search(" ".join(text[max(row - 3, 0) : row])))
    }


def _inline_chain(file: str | None, line: int, comment: str, by_name: Mapping[str, str]) -> tuple[Location, ...]:
    """Recent compilers list the callers in the comment: `a.h:3:1 @[ b.hip:9:5 @[ b.hip:20:3 ] ]`."""
    callers = filter(None, (_CALLER.fullmatch(part.strip()) for part in comment.split("@[")[1:]))
    chain = [(file or "", line), *((_full_path(caller[1], by_name), int(caller[2])) for caller in callers)]
    return tuple(dict.fromkeys(place for place in chain if all(place)))


def _full_path(name: str, by_name: Mapping[str, str]) -> str:
    name = posixpath.normpath(name)
    known = by_name.get(posixpath.basename(name), "")
    return known if known.endswith(name.rpartition("../")[2]) else name
