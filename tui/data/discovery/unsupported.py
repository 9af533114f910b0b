"""Saying why a path holds no recording, and what it holds instead."""

from __future__ import annotations

import os
import re
from collections import deque
from collections.abc import Sequence
from pathlib import Path

from tui.core.errors import InputError
from tui.data.code.finder import why_not_compiled
from tui.data.counters.scan.columns import header_fault, launch_columns
from tui.data.discovery.search import MAX_DEPTH, Search
from tui.data.io.csv_table import read_header
from tui.data.io.database import is_database, open_database, table_names
from tui.data.io.files import csv_stem, is_csv, is_gzipped, read_head, read_tail
from tui.data.io.text_search import overlapping_pieces
from tui.data.thread_trace.finder import is_code_object
from tui.data.timeline.formats.csv_layout import layout_of

_NAMED_AS_TABLE = re.compile(r"counter_collection|(kernel|api|copy)_trace|^stats_ui_output")
_AGENT_LIST = re.compile(r"(?i)agent_info\.csv(\.gz)?$")
_XPLANE = re.compile(r"xplane\.pb(\.gz)?$")
_PERFETTO = re.compile(r"(\.pftrace|perfetto-trace.*\.proto)(\.gz)?$")
_NAMED_AS_TRACE = re.compile(
    r"(?i)((trace|results|rank|prof).*\.json|results.*\.db|\.(pftrace|ro?c?pd|atp)|perfetto-trace.*\.proto)(\.gz)?$"
)
_TEXT_ENDINGS = re.compile(r"(?i)\.(txt|log|out)(\.gz)?$")
_RECORDING_ENDINGS = re.compile(r"(?i)\.(csv|json|atp|db|rocpd|tgz|tar|zip)(\.gz)?$")
# A quick test that spares most files of a large folder the checks of `describe_leftover`.
_DESCRIBED_ENDINGS = re.compile(
    r"(?i)\.([ct]sv|json|atp|db|ro?c?pd|sqlite3?|tgz|tar|zip|txt|log|out|pftrace|proto|otf2|pb)(\.gz)?$"
)
# The lines of rocprofv2's default plugin, for a dispatch and for a traced call.
_TERMINAL_OUTPUT = re.compile(r"^(Dispatch_ID\([0-9]+\), GPU_ID\(|(Record\S*( \S+)?, )?Domain\(\w+\), )", re.M)
_OLDER_TERMINAL_OUTPUT = re.compile(r"^dispatch\[[0-9]+\], gpu_id\(", re.M)
_ROCPROFV2_TEXT = (
    "is the terminal output of rocprofv2, which is not read; record with --plugin file -d FOLDER and open its CSV files"
)
_NOTHING_CAPTURED = (
    "rocprofv3 ran and captured nothing: it left only its list of agents. Usually the program launched no kernel, "
    "crashed or ran its kernels in another process, no tracing or --pmc option was given, a kernel filter matched "
    "nothing, or the GPU lacks the counters"
)
_ONLY_CODE_OBJECTS = (
    "only code objects, and no thread trace: rocprofv3 --att captured no wave. Usually the kernel filter or iteration "
    "range matched no dispatch, the kernel did not run on the traced CU (--att-target-cu, --att-shader-engine-mask), "
    "or the program crashed"
)
_ONLY_RAW_TRACE = (
    "only raw thread-trace data (.att); rocprofv3 --att writes the ui_output_agent_* folder that is read, if it finds "
    "the trace decoder library (--att-library-path)"
)


def lost_thread_trace(files: Sequence[Path]) -> tuple[Path, str] | None:
    """Where no thread trace was found: a file which shows that one was asked for, and what went wrong."""
    raw = [(file, _ONLY_RAW_TRACE) for file in files if file.suffix == ".att"]
    code = [(file, _ONLY_CODE_OBJECTS) for file in files if is_code_object(file)]
    return next(iter(raw + code), None)


def describe_leftover(file: Path, search: Search, is_sibling: bool) -> str | None:
    """Why a file that belongs to no recording was skipped. None if it does not look like a recording.

    A sibling's name differs from a recording's only in its numbers.
    """
    if not _DESCRIBED_ENDINGS.search(file.name):
        return None
    if _RECORDING_ENDINGS.search(file.name) and not os.access(file, os.R_OK):
        return "no permission to read"
    if _AGENT_LIST.search(file.name) and _is_only_output(file, search):
        return _NOTHING_CAPTURED
    if (is_sibling or _NAMED_AS_TRACE.search(file.name)) and (reason := _why_unfinished(file)):
        return reason
    if is_database(file) and not re.search(r"(?i)results|\.ro?c?pd$", file.name):
        return None
    if is_csv(file) and (not _NAMED_AS_TABLE.search(file.name) or layout_of(search.header(file))):
        return None
    return _describe_file(file, search, asked_for=False)


def _why_unfinished(file: Path) -> str | None:
    """A job that is killed leaves files that end before anything tells their format."""
    try:
        head = read_head(file).strip("\0 \r\n")
    except InputError as error:
        return str(error).removeprefix(f"{file}: ")
    if not head:
        return "is empty"
    if head.startswith("{") and not _last_text(file).rstrip().endswith("}"):
        return "is cut short before its first event"
    return None


def _last_text(file: Path) -> str:
    if is_gzipped(file):  # its end is reached only through all of it
        return "".join(deque(overlapping_pieces(file), 1))
    return read_tail(file).decode(errors="replace")


def _is_only_output(agent_list: Path, search: Search) -> bool:
    """Whether its process wrote nothing else. The decoder puts a thread trace in the folder above."""
    prefix, listing = _AGENT_LIST.sub("", agent_list.name), search.listing(agent_list.parent)
    others = [file for file in listing.files if file != agent_list and file.name.startswith(prefix)]
    return not any(_RECORDING_ENDINGS.search(file.name) or is_code_object(file) for file in others)


def describe_unsupported(path: Path, files: Sequence[Path], search: Search) -> str:
    if is_code_object(path):
        return "is a damaged code object; for the thread trace, open the ui_output_agent_* folder of that run"
    if lost := lost_thread_trace(files):
        return f"holds {lost[1]}"
    if any(_AGENT_LIST.search(file.name) and file == path and _is_only_output(file, search) for file in files):
        return _NOTHING_CAPTURED
    for file in files:
        if description := _describe_file(file, search, asked_for=file == path):
            colon = ":" * description.startswith("its ")
            return description if file == path else f"{file.relative_to(path)}{colon} {description}"
    if failure := failed_run(files, search):
        return failure
    if path in files:
        return why_not_compiled(path) or "is not a recording in any supported format"
    return f"no recording in this folder or the {MAX_DEPTH} levels below it"


def failed_run(files: Sequence[Path], search: Search) -> str | None:
    """Where no profile was found: what went wrong, if these files show that a profiler ran."""
    if lost := lost_thread_trace(files):
        return f"holds {lost[1]}"
    if any(is_csv(file) and file.name.startswith("kernel_symbols_") for file in files):
        return (
            "holds per-process counters_*.csv files from a development version of rocprof-compute, which are not read"
        )
    if any(csv_stem(file) == "sysinfo" for file in files):
        return (
            "there is a sysinfo.csv but no pmc_perf.csv or results_*.csv; the profiling run did not finish, or its "
            "filter matched no dispatch"
        )
    if any(_AGENT_LIST.search(file.name) and _is_only_output(file, search) for file in files):
        return _NOTHING_CAPTURED
    return None


def _describe_file(file: Path, search: Search, asked_for: bool) -> str | None:
    if is_database(file):
        return _describe_database(file)
    if not is_csv(file):
        return _describe_other(file, search, asked_for)
    if not launch_columns(search.header(file)) and _is_terminal_output(file, search):
        return _ROCPROFV2_TEXT
    header = search.header(file)
    if header[:2] == ("Name", "Calls"):
        return "holds only totals; open the trace that it sums up" if asked_for else None
    if "Allocation_Size" in header or "Alloc_Flags" in header:
        return "lists only allocations, which are not shown; trace with --runtime-trace for calls, kernels and copies"
    if {"id", "kernel"} <= launch_columns(header).keys():
        return "lists kernel launches but no counters" + ("" if "start" in launch_columns(header) else " or timestamps")
    if asked_for or _NAMED_AS_TABLE.search(file.name):
        try:
            header = read_header(file)  # the search passes over a file that it cannot read
        except InputError as error:
            return str(error).removeprefix(f"{file}: ")
        if re.search(r"(?i)\bhitcount\b", search.head(file)):
            return (
                "looks like a thread trace's statistics, but lacks one of the columns "
                "CodeObj, Vaddr, Instruction, Hitcount, Latency, Stall and Idle"
            )
        return f"is not a counter table or a trace: it {header_fault(header) or 'lacks the columns of either'}"
    return None


def _describe_other(file: Path, search: Search, asked_for: bool) -> str | None:
    if file.suffix == ".otf2":
        return "is an OTF2 trace, which is not read; record with --output-format rocpd, csv, json or pftrace"
    if _PERFETTO.search(file.name) and search.head(file) and not search.head(file).startswith("\n"):
        return "does not start as a Perfetto trace does"
    if _XPLANE.search(file.name):
        return (
            "is an XPlane profile of JAX or TensorFlow, which is not read; open the *.trace.json.gz beside it, or "
            "record with rocprofv3 --runtime-trace"
        )
    if (asked_for or _TEXT_ENDINGS.search(file.name)) and _is_terminal_output(file, search):
        return _ROCPROFV2_TEXT
    if not asked_for:
        return None
    try:
        head = read_head(file)
    except InputError as error:
        return str(error).removeprefix(f"{file}: ")
    if not head:
        return "is empty"
    if file.suffix == ".proto":
        return "is Protocol Buffers source code or other data, not a Perfetto trace"
    if head.startswith(",{") and '"ph"' in head:
        return (
            "is a fragment of a trace, with no events, as rocprof v1 leaves when it traces nothing; open its CSV file"
        )
    if head.startswith("\ufffd\ufffd") and "\0" in head:
        return "is not UTF-8 text; save it as UTF-8"
    return None


def _is_terminal_output(file: Path, search: Search) -> bool:
    head = search.head(file)
    return bool(_TERMINAL_OUTPUT.search(head) or _OLDER_TERMINAL_OUTPUT.search(head))


def _describe_database(file: Path) -> str | None:
    try:
        with open_database(file) as database:
            tables = table_names(database)
    except InputError as error:
        return f"is a database that {str(error).removeprefix(f'{file}: ')}"
    if "compute_workload" in tables:
        return "is an analysis database, with computed metrics but no counters; open the workload that it was made from"
    if tables & {"HIP", "HSA", "OPS", "KERN", "COPY"}:
        return f"is the working database of rocprof v1, not a rocpd database; open {file.stem}.json or {file.stem}.csv"
    if any(table.startswith("rocpd_") for table in tables) and not {"regions", "kernels"} <= tables:
        return "has rocpd tables but not the views `regions` and `kernels`: it is unfinished, or of an unknown schema"
    if any(table.startswith("CUPTI_") for table in tables):
        return "is a database of NVIDIA Nsight Systems, which is not read"
    return None
