"""Disassembles one kernel with `llvm-objdump`, in a subprocess, since LLVM can crash on a target that it lacks."""

from __future__ import annotations

import os
import posixpath
import re
import subprocess
import tempfile
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from pathlib import Path
from typing import IO

from tui.core.errors import InputError
from tui.core.source import Location
from tui.data.code.calls import with_called
from tui.data.code.elf import Symbol
from tui.data.code.model import MAX_INSTRUCTIONS, Listing
from tui.data.code.span import Damaged, Span
from tui.data.io.files import natural_key

TIMEOUT_S = 60
ROCM_ROOT = Path("/opt")
_ROCM_FOLDERS = ("llvm/bin", "lib/llvm/bin", "bin")
_PROGRAM = re.compile(r"llvm-objdump(-[0-9]+)?")
_INSTRUCTION = re.compile(r"\s+(\S.*?)\s*// ([0-9A-F]{8,16}): ([0-9A-F]{2,8})")
_PLACE = re.compile(r"(.+):([0-9]{1,9})")
_BRANCH = re.compile(r"s_(branch|cbranch_(?![gi]_fork|join)\w+) ")
_ADDS_DISTANCE = re.compile(r"s_add(?:_co)?_u32 (s[0-9]+), \1, (0x[0-9a-f]{1,8}|-?[0-9]{1,2})$")
_UNKNOWN_TARGET = re.compile(r"not a recognized processor|not yet supported for subtarget|can't find target")
_GETPC_ROWS = 8  # from reading the PC to the use of the sum
_UNDECODED = (".long", ".byte", "<unknown>")
_PADDING = ("s_nop 0", "s_code_end")
_ADVICE = "set ROCM_PATH to a ROCm that supports it, put a newer LLVM on PATH, or open the assembly from --save-temps"

_lacking: set[tuple[Path, str]] = set()  # programs, and the architectures that they do not know


@dataclass(frozen=True, eq=False)
class Function:
    """Calling it gives its listing, with the functions that it calls."""

    file_name: str
    code_object: Span
    target: str
    wave_size: int
    section: str
    address: int
    size: int
    has_lines: bool
    others: Mapping[str, Symbol]  # the code object's functions that are not kernels

    def __call__(self) -> Listing:
        return _with_callees(self)


def _with_callees(kernel: Function) -> Listing:
    names = {symbol.address: name for name, symbol in kernel.others.items()}

    def named_in(listing: Listing) -> list[str]:
        starts = (row for row, line in enumerate(listing.text) if line.startswith("s_getpc"))
        taken = (_address_taken(listing.text[row : row + _GETPC_ROWS], listing.address[row]) for row in starts)
        return [names[address] for address in taken if address in names]

    def read(name: str) -> Listing:
        own = kernel.others[name]
        return _disassemble(replace(kernel, address=own.address, size=own.size), f".L{own.address:x}_")

    return with_called(_disassemble(kernel, ".L"), named_in, read)


def _disassemble(function: Function, label_start: str) -> Listing:
    arch = function.target.partition(":")[0]
    if not (programs := objdump_programs()):
        raise InputError(
            "No llvm-objdump was found, so there are no instructions; set ROCM_PATH, put LLVM on PATH, or open the "
            "assembly from --save-temps"
        )
    if function.size > 8 * MAX_INSTRUCTIONS:
        raise InputError(f"The kernel has more than {8 * MAX_INSTRUCTIONS:,} bytes of code, which is the limit")
    try:
        copy = _copy_of(function.code_object)
    except Damaged as error:
        raise InputError(f"{function.file_name} {error}") from None
    except OSError as error:
        raise InputError(f"No temporary file could be written for llvm-objdump ({error.strerror})") from None
    failure, partial = f"{programs[0]} is too old for {arch}", []
    for program in programs:
        if (program, arch) in _lacking:
            continue
        done = _run([str(program), *_arguments(function, arch), copy.name])
        if done and _UNKNOWN_TARGET.search(done.stderr):
            _lacking.add((program, arch))
        elif not done or done.returncode or not len(listing := _listing(done.stdout, label_start)):
            failure = f"{program} failed, and may be too old for {arch}" if done else f"{program} gave no answer"
        elif _undecoded(listing):
            partial.append(listing)
        else:
            return _with_inlining(listing, program, copy.name) if function.has_lines else listing
    # A few such words are data among the instructions.
    if partial and _undecoded(best := min(partial, key=_undecoded)) <= len(best) // 100:
        return best
    raise InputError(f"{f'No llvm-objdump here can decode this {arch} code' if partial else failure}; {_ADVICE}")


def objdump_programs() -> list[Path]:
    """In the order of trying: that of ROCM_PATH, those on PATH, then those of /opt/rocm*, the newest first."""
    return _programs(os.environ.get("ROCM_PATH", ""), os.environ.get("PATH", ""), ROCM_ROOT)


@lru_cache(maxsize=1)
def _programs(rocm_path: str, search_path: str, root: Path) -> list[Path]:
    installed = sorted(root.glob("rocm*"), key=natural_key, reverse=True)
    folders = [
        *(Path(rocm_path, folder) for folder in _ROCM_FOLDERS if rocm_path),
        # A relative entry could lead into the folder that is being looked at.
        *(Path(entry) for entry in search_path.split(os.pathsep) if entry.startswith("/")),
        *(rocm / folder for rocm in installed for folder in _ROCM_FOLDERS),
    ]
    programs: dict[Path, Path] = {}
    for folder in filter(os.path.isdir, folders):
        for program in sorted(folder.glob("llvm-objdump*"), key=natural_key, reverse=True):
            if _PROGRAM.fullmatch(program.name) and os.access(program, os.X_OK):
                programs.setdefault(program.resolve(), program)
    return list(programs.values())


@lru_cache(maxsize=2)  # the file is deleted when it leaves the cache, or at exit
def _copy_of(code_object: Span) -> IO[bytes]:
    copy = tempfile.NamedTemporaryFile(prefix="gputui-", suffix=".co")  # noqa: SIM115
    copy.write(code_object.read())
    copy.flush()
    return copy


def _arguments(function: Function, arch: str) -> list[str]:
    return [
        "--disassemble",
        f"--mcpu={arch}",
        f"--section={function.section}",
        f"--start-address={function.address:#x}",
        f"--stop-address={function.address + function.size:#x}",
        *["--mattr=+wavefrontsize64"] * (function.wave_size == 64 and arch.startswith("gfx1")),
        *["--line-numbers"] * function.has_lines,
    ]


def _run(command: Sequence[str], text: str = "") -> subprocess.CompletedProcess[str] | None:
    # LLVM would ask the servers in DEBUGINFOD_URLS for debug information.
    environment = {**os.environ, "DEBUGINFOD_URLS": "", "LLVM_DISABLE_SYMBOLIZATION": "1"}
    try:
        return subprocess.run(
            command, input=text, capture_output=True, errors="replace", timeout=TIMEOUT_S, env=environment, check=False
        )
    except (OSError, subprocess.TimeoutExpired):
        return None


def _listing(output: str, label_start: str = ".L") -> Listing:
    text: list[str] = []
    address: list[int] = []
    source: list[tuple[Location, ...]] = []
    jumps: dict[int, int] = {}
    chain: tuple[Location, ...] = ()
    for line in output.split("\n"):
        if line.startswith("; "):
            chain = chain if line.endswith("():") else _locations([line[2:]])
        elif match := _INSTRUCTION.match(line):
            if _BRANCH.match(match[1]):  # the low half of the encoding counts words, with a sign
                jumps[len(text)] = int(match[2], 16) + 4 + 4 * ((int(match[3], 16) + 0x8000) % 0x10000 - 0x8000)
            text.append(" ".join(match[1].partition(";")[0].split()))
            address.append(int(match[2], 16))
            source.append(chain)
    while text and text[-1] in _PADDING:
        del text[-1], address[-1], source[-1]
    row_at = {place: row for row, place in enumerate(address)}
    targets = {row: row_at[place] for row, place in (jumps | _long_jumps(text, address)).items() if place in row_at}
    labels = {row: f"{label_start}{number}" for number, row in enumerate(sorted(set(targets.values())))}
    for row, target in targets.items():
        if row in jumps:
            text[row] = f"{text[row].partition(' ')[0]} {labels[target]}"
    return Listing(text, address, source, labels, targets)


def _long_jumps(text: Sequence[str], address: Sequence[int]) -> dict[int, int]:
    """A branch reaches 128 KB. Beyond that, the compiler adds the distance to the PC and jumps through registers."""
    jumps = {}
    for row in (row for row, line in enumerate(text) if line.startswith("s_setpc")):
        before = range(row - 1, max(row - _GETPC_ROWS, -1), -1)
        start = next((at for at in before if text[at].startswith("s_getpc")), row)
        if (target := _address_taken(text[start:row], address[start])) is not None:
            jumps[row] = target
    return jumps


def _address_taken(text: Sequence[str], start: int) -> int | None:
    """By instructions that begin with an `s_getpc` at the address `start`, and add a distance to it."""
    if not (added := next(filter(None, map(_ADDS_DISTANCE.match, text)), None)):
        return None
    return start + 4 + (int(added[2], 16 if "x" in added[2] else 10) + 2**31) % 2**32 - 2**31


def _undecoded(listing: Listing) -> int:
    return sum(text.startswith(_UNDECODED) for text in listing.text)


def _with_inlining(listing: Listing, objdump: Path, file: str) -> Listing:
    """`llvm-objdump` gives only the innermost line. The `llvm-symbolizer` beside it gives the callers too."""
    symbolizer = objdump.with_name(objdump.name.replace("objdump", "symbolizer"))
    addresses = "".join(f"{address:#x}\n" for address in listing.address)
    done = _run([str(symbolizer), f"--obj={file}", "--inlines", "--functions=none"], addresses)
    answers = done.stdout.strip().split("\n\n") if done and not done.returncode else []
    if len(answers) != len(listing):
        return listing
    chains = {answer: _locations([line.rpartition(":")[0] for line in answer.split("\n")]) for answer in set(answers)}
    return replace(listing, source=[chains[answer] for answer in answers]) if any(chains.values()) else listing


def _locations(places: Sequence[str]) -> tuple[Location, ...]:
    matches = filter(None, map(_PLACE.fullmatch, places))
    return tuple(dict.fromkeys((posixpath.normpath(match[1]), int(match[2])) for match in matches if int(match[2])))
