"""`gputui doctor`: what a host has, what it lacks, and how to get that."""

from __future__ import annotations

import shlex
from collections.abc import Callable, Iterator

from tui.collect.hardware.inventory import Inventory, take_inventory
from tui.collect.hardware.needs import Need, bench_needs, need_lines
from tui.collect.hosts.host import Host
from tui.collect.hosts.shell import prelude
from tui.collect.profile.request import Request
from tui.collect.profile.survey import Profiler, ProfilerFails, ProfilerMissing, take_survey

_MODES = {"counters": "Counters", "timeline": "Timelines", "thread-trace": "Thread traces"}  # those of `collect`
_DECODER = "librocprof-trace-decoder.so"
# The folders that rocprofv3 searches, with their subfolders.
_FIND_DECODER = f"""set +eu -f; IFS=:
own=$(readlink -f "$(command -v "$tool")")
for folder in ${{ROCPROF_ATT_LIBRARY_PATH:-$LD_LIBRARY_PATH:${{own%/*/*}}/lib}}; do
    [ -d "$folder" ] && find -H "$folder" -name '{_DECODER}*' ! -type d -exec printf '\\0%s\\0' {{}} +
done"""


def doctor(host: Host, setup: str, cancelled: Callable[[], bool]) -> Iterator[str]:
    found = take_inventory(host, setup, cancelled)
    yield from _rows("Host", [f"{host.label} ({found.fact('system')})"])
    yield from _rows("GPUs", _gpus(found))
    yield from _rows("Driver", [f"amdgpu {found.fact('driver')}".strip()] if "driver" in found.facts else [])
    yield from _rows("HIP runtime", _runtime(found))
    yield from _rows("Python", [found.python] if found.python else [])
    yield from _rows("hip-python", [found.hip.bindings] if found.hip.bindings else [])
    needs = bench_needs(found)
    for mode, title in _MODES.items():
        try:
            profiler = take_survey(host, Request(mode, setup=setup), cancelled).profiler
        except ProfilerFails as error:
            remedy = "Install what it asks for, or load a Python that has it with --setup."
            needs.append(Need(f"{title}: {error.cause}", remedy))
            yield from _rows(title, ["installed, but it does not start"])
            continue
        except ProfilerMissing as error:
            remedy = f"Try --setup 'module load rocm', or install ROCm's {error.package}."
            needs.append(Need(f"{title}: {error.cause}.", remedy))
            yield from _rows(title, [])
            continue
        called = shlex.join(profiler.command)
        yield from _rows(title, [f"{profiler} ({called})" if "/" in called else str(profiler)])
        if mode == "thread-trace" and not profiler.lists("--att"):
            needs.append(Need(f"{title}: this rocprofv3 has no --att.", "Load or install ROCm 7.0 or later."))
        elif mode == "thread-trace":
            decoders = _decoders(host, setup, profiler, cancelled)
            yield from _rows("Trace decoder", decoders[:1])
            if not decoders:
                remedy = "Install rocprof-trace-decoder in ROCm's lib folder, or add its folder to LD_LIBRARY_PATH."
                needs.append(Need(f"{title}: the trace decoder library, {_DECODER}.", remedy))
    yield ""
    yield from ("Missing", *need_lines(needs)) if needs else ("Nothing is missing.",)


def _decoders(host: Host, setup: str, profiler: Profiler, cancelled: Callable[[], bool]) -> list[str]:
    script = f"{prelude(setup=setup)}tool={shlex.quote(profiler.program)}\n{_FIND_DECODER}"
    return host.run(script, cancelled=cancelled).stdout.decode(errors="replace").split("\0")[1::2]


def _rows(title: str, values: list[str]) -> Iterator[str]:
    for index, value in enumerate(values or ["none"]):
        yield f"{'' if index else title:<15}{value}"


def _gpus(found: Inventory) -> list[str]:
    gpus = (
        [f"{device.index}: {device.summary}" for device in found.hip.devices]
        or [f"{gpu}, as the driver lists it" for gpu in found.driver_gpus]
        or [f"{card}, on the PCI bus" for card in found.cards]
    )
    return [*(gpus or ["none"]), *(f"limited by {setting}" for setting in found.facts.get("visible", []))]


def _runtime(found: Inventory) -> list[str]:
    prefix, rows = found.fact("prefix"), []
    versions = [found.hip.runtime_version] if found.hip.runtime else []
    if "rocm" in found.facts:
        versions += [f"ROCm {found.fact('rocm')}"] if found.fact("rocm") else []
        rows.append(f"{', '.join(versions)} in {prefix}".strip())
    else:
        rows += versions or ["none"]
    return rows + [f"also installed: {path}" for path in found.facts.get("install", []) if path != prefix]
