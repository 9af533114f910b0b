"""What a successful call copied, allocated, freed or launched, from the arguments that the runtime printed."""

from __future__ import annotations

import re
from dataclasses import dataclass
from typing import Literal

DIRECTIONS = {
    "HostToDevice": "host to device",
    "DeviceToHost": "device to host",
    "DeviceToDevice": "device to device",
    "DeviceToDeviceNoCU": "device to device",
    "HostToHost": "host to host",
}
UNSTATED = "direction not stated"

_KIND = re.compile(rb"hipMemcpy(\w+)")
_ADDRESS = re.compile(rb"[ :]{0,4}(?:0x)?([0-9a-fA-F]{4,16})\b")


@dataclass(frozen=True)
class Effect:
    action: Literal["copy", "allocate", "free", "reset", "launch"]
    sizes: tuple[int, ...] = ()  # the arguments that multiply to the size; empty if it is in a structure
    place: str = ""  # the kind of memory, or the direction where the name gives it


_SIZE_ARGUMENTS = {
    (2,): ("", "WithStream", "ToSymbol", "FromSymbol", "HtoD", "DtoH", "DtoD"),
    (3,): ("HtoA", "AtoH", "DtoA", "AtoD"),
    (4,): ("Peer", "ToArray", "FromArray", "AtoA"),
    (4, 5): ("2D",),
    (5, 6): ("2DToArray", "2DFromArray"),
    (6, 7): ("2DArrayToArray",),
}
_ALLOCATIONS = {
    Effect("allocate", (1,), "device"): (
        "hipMalloc",
        "hipExtMallocWithFlags",
        "hipMallocAsync",
        "hipMallocFromPoolAsync",
    ),
    Effect("allocate", (2, 3), "device"): ("hipMallocPitch",),
    Effect("allocate", (1,), "managed"): ("hipMallocManaged",),
    Effect("allocate", (1,), "pinned host"): ("hipHostMalloc", "hipHostAlloc", "hipMallocHost", "hipMemAllocHost"),
    Effect("free"): ("hipFree", "hipFreeAsync", "hipHostFree", "hipFreeHost"),
    Effect("reset"): ("hipDeviceReset",),
}


def effect_of(name: str) -> Effect | None:
    if match := re.fullmatch(r"hip(?:Drv)?Memcpy(\w*?)(?:Async)?", name):
        sizes = next((sizes for sizes, variants in _SIZE_ARGUMENTS.items() if match[1] in variants), ())
        ends = re.fullmatch(r"([HDA])to([HDA])|Peer", match[1])
        place = " to ".join("host" if end == "H" else "device" for end in ends.groups()) if ends else ""
        return Effect("copy", sizes, place)
    if re.fullmatch(r"hip(?:Ext|Hcc)?(?:Module)?Launch(?:(?:Cooperative)?Kernel(?:ExC)?|ByPtr)", name):
        return Effect("launch")
    return next((effect for effect, names in _ALLOCATIONS.items() if name in names), None)


def size_of(effect: Effect, arguments: bytes) -> int | None:
    values, size = arguments.split(b",", 8), 1
    for position in effect.sizes:
        digits = values[position].partition(b")")[0].strip() if position < len(values) else b""
        if not digits.isdigit() or len(digits) > 20:
            return None
        size *= int(digits)
    return size if effect.sizes else None


def direction_of(effect: Effect, arguments: bytes) -> str:
    if effect.place:
        return effect.place
    match = _KIND.search(arguments)
    return DIRECTIONS.get(match[1].decode(), UNSTATED) if match else UNSTATED


def address_in(text: bytes) -> int | None:
    """The pointer that the text starts with."""
    match = _ADDRESS.match(text)
    return int(match[1], 16) or None if match else None
