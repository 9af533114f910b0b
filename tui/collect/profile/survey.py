"""Asks a host which profiler it has for a mode, and where a run's results would go."""

from __future__ import annotations

import os
import posixpath
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from tui.collect.hosts.host import Host
from tui.collect.hosts.jobs import last_line, never
from tui.collect.hosts.output import plain_lines
from tui.collect.hosts.shell import prelude, quote_path
from tui.collect.profile.radeon import detection
from tui.collect.profile.request import RESULTS_FOLDER, Request
from tui.core.errors import InputError

# In order of preference.
_TRACERS = ("rocprofv3", "rocprof", "rocm-profiler", "rcprof")
PROFILERS: dict[str, tuple[str, ...]] = {
    "counters": ("rocprof-compute", "omniperf"),
    "timeline": _TRACERS,
    "full": _TRACERS,  # each later stage looks for its own
    "pytorch": (),  # it is part of the script's PyTorch
    "thread-trace": ("rocprofv3",),
    "pc-sampling": ("rocprofv3",),
}
_HELP = {"rocprof-compute": "profile --help", "rocprofv3": "--help"}
_VERSION = re.compile(
    r"(?im)^\s*(?:(?:omniperf|rocprofiler(?:-compute)?) )?version: *(\d+(?:\.\d+)+)|\bV(\d+(?:\.\d+)+)"
)

# A profiler that starts with `env python3` gets the first Python on PATH, which may be a virtual environment without
# its packages, such as gputui's own. Naming another Python, and leaving PATH alone, keeps the program's environment.
_ASK_VERSION = r"""ask_version() {
    python= status=0; about=$("$tool" --version 2>&1) && return; status=$?
    script=$(command -v "$tool") rest=$PATH: first=$(command -v python3)
    case $(head -n 1 "$script") in '#!'*'env python3') ;; *) return;; esac
    while [ -n "$rest" ]; do
        other=${rest%%:*}/python3 rest=${rest#*:}
        [ -x "$other" ] && [ "$other" != "$first" ] || continue
        if said=$("$other" "$script" --version 2>&1); then
            python=$other tool=$script about=$said status=0; return
        fi
    done
}
"""


class ProfilerMissing(InputError):
    def __init__(self, host: Host, names: Sequence[str], needed_on: str) -> None:
        wanted = " or ".join(names[:3]) + f", which counters on {needed_on} need," * bool(needed_on)
        self.cause = f"{host.label} has no {wanted} on PATH or in /opt/rocm"
        self.package = "rocprofiler-sdk" if "rocprofv3" in names else "rocprofiler-compute"
        super().__init__(f"{self.cause}; try a set-up line: module load rocm")


class ProfilerFails(InputError):
    """The profiler is installed, but does not start."""

    def __init__(self, host: Host, command: str, output: str) -> None:
        reason = " ".join(" ".join(plain_lines(os.fsencode(output))).split())
        self.cause = f"{command} failed: {reason or 'no output'}"
        super().__init__(f"{host.label}: {self.cause}")


@dataclass(frozen=True)
class Profiler:
    name: str
    program: str  # the name, or its path where it is not on PATH
    version: tuple[int, ...] = ()  # rocprofv3 reports none before ROCm 7.0
    help: str = ""
    python: str = ""  # the Python that it needs, where that is not the first on PATH

    @property
    def command(self) -> list[str]:
        return [self.python, self.program] if self.python else [self.program]

    def __str__(self) -> str:
        return f"{self.name} {'.'.join(map(str, self.version))}".strip()

    def lists(self, flag: str) -> bool:
        return bool(re.search(rf"(?<![\w-]){flag}(?![\w-])", self.help))


@dataclass(frozen=True)
class Survey:
    profiler: Profiler
    folder: str  # these three are absolute paths on the host
    home: str
    results: str
    taken: tuple[str, ...] = ()  # the names already in `results`
    radeon: str = ""  # for counters: the target of a GPU that needs rocprofv3


def survey_key(request: Request) -> tuple[object, ...]:
    """Requests with the same key have the same survey."""
    return PROFILERS[request.mode], request.host, request.folder, request.setup, request.environment, request.results


def take_survey(host: Host, request: Request, cancelled: Callable[[], bool] = never) -> Survey:
    names, results = PROFILERS[request.mode], quote_path(request.results or RESULTS_FOLDER)
    probes = "".join(map(_probe, names))
    if counters := request.mode == "counters":
        probes = f'if [ -n "$radeon" ]; then\n{_probe("rocprofv3")}else\n{probes}fi'
    script = f"""exec 9>&1 >&2
{prelude(request.folder, request.setup, request.variables())}
exec >&9
set +e
radeon=
{detection() if counters else ""}
printf '%s\\0' "$(pwd -P)" "$HOME" {results} "$(ls -A {results} 2>/dev/null)" "$radeon"
{_ASK_VERSION}{probes}"""
    result = host.run(script, cancelled=cancelled)
    fields = os.fsdecode(result.stdout).split("\0")[:-1]
    if len(fields) < 5:
        cause = re.sub(r"^\S*sh: (eval: )?(line )?\d+: ", "", last_line(result.stderr))
        raise InputError(f"{host.label}: the folder or the set-up line failed: {cause or f'status {result.status}'}")
    folder, home, results, taken, radeon, *tools = fields
    place = folder, home, posixpath.normpath(posixpath.join(folder, results)), tuple(taken.split("\n")), radeon
    if not names:
        return Survey(Profiler("torch.profiler", ""), *place)
    if not tools:
        raise ProfilerMissing(host, ["rocprofv3"] if radeon else names, radeon)
    name, program, python, status, about, help_text, help_status = tools
    match = _VERSION.search(about)
    version = tuple(map(int, (match[1] or match[2]).split("."))) if match else ()
    profiler = Profiler(name, program, version, help_text, python)
    if counters and not radeon and (status != "0" or not version):  # its flags cannot be guessed safely
        raise ProfilerFails(host, f"{program} --version", about)
    if name == "rocprofv3" and help_status != "0" and not profiler.lists("--kernel-trace"):
        raise ProfilerFails(host, f"{program} --help", help_text)
    return Survey(profiler, *place)


def git_state(host: Host, folder: str, cancelled: Callable[[], bool] = never) -> tuple[str, bool]:
    """The commit of the repository that holds the folder, if any, and whether tracked files differ from it."""
    changes = "GIT_OPTIONAL_LOCKS=0 git status --porcelain --untracked-files=no"  # results are untracked files
    result = host.run(f"{prelude(folder)}git rev-parse --verify -q HEAD && {changes}", cancelled=cancelled)
    commit, _, changed = os.fsdecode(result.stdout).partition("\n")
    return ("", False) if result.status else (commit, bool(changed))


def _probe(name: str) -> str:
    help_text = f'$(${{python:+"$python"}} "$tool" {_HELP[name]} 2>&1)' if name in _HELP else ""
    return f"""for tool in {name} "${{ROCM_PATH:-/opt/rocm}}/bin/{name}"; do
    [ -x "$(command -v "$tool")" ] || continue
    ask_version; help={help_text}; help_status=$?
    printf '%s\\0' {name} "$tool" "$python" $status "$about" "$help" $help_status; exit
done
"""
