"""The counter tracks of a rocpd database: memory allocations, and what rocprofiler-systems sampled."""

from __future__ import annotations

import sqlite3
from array import array
from collections import Counter, defaultdict
from collections.abc import Hashable

import numpy as np

from tui.data.io.files import natural_text_key
from tui.data.timeline.allocations import Allocations
from tui.data.timeline.builder import MAX_TIME_NS
from tui.data.timeline.counter_tracks import MAX_SAMPLES, CounterTrack
from tui.data.timeline.records import Records

_OPERATIONS = {
    (kind, level): f"MEMORY_ALLOCATION_{prefix}{operation}"
    for kind, operation in (("ALLOC", "ALLOCATE"), ("FREE", "FREE"))
    for level, prefix in (("REAL", ""), ("VIRTUAL", "VMEM_"))
}
_ALLOCATIONS = (
    'SELECT guid, type, level, agent_type, agent_log_index, address, size, start, "end" FROM memory_allocations'
)
# rocprofiler-systems writes only the records that have an agent, and a free may have none.
_WITH_FREES = (
    " WHERE category IS NOT 'rocm_memory_allocate'"
    " OR EXISTS (SELECT 1 FROM rocpd_memory_allocate WHERE type = 'FREE' AND level != 'SCRATCH')"
)
# The readings that were taken together share an event, which has a sample for each. Nothing pairs them up.
_READINGS = """
    SELECT P.guid, P.pmc_id, S.track, S.time, P.value FROM rocpd_pmc_event P JOIN (
        SELECT guid, event_id, min(timestamp) AS time, CASE count(*) WHEN 1 THEN track_id END AS track
        FROM rocpd_sample GROUP BY guid, event_id
    ) S ON S.event_id = P.event_id AND S.guid = P.guid
"""
_QUANTITIES = """
    SELECT I.guid, I.id, A.type, A.logical_index, I.name, I.units
    FROM rocpd_info_pmc I LEFT JOIN rocpd_info_agent A ON A.id = I.agent_id AND A.guid = I.guid
"""
_TRACKS = "SELECT T.guid, T.id, S.string FROM rocpd_track T JOIN rocpd_string S ON S.id = T.name_id AND S.guid = T.guid"
_NAMES = {"temp": "temperature", "busy_gfx": "busy", "busy_umc": "memory busy", "busy_mm": "media busy"}
_NOT_SUPPORTED = 0xFFFF  # AMD SMI's value for a percentage that the GPU does not report
# Some versions store bytes and nanoseconds under the units MB and sec. Memory in use of 10 TB gives them away.
_IN_USE, _MAX_MEGABYTES = ("device_memory_usage", "process_memory_hwm"), 10**7
_RAW_UNITS = {"MB": "Bytes", "sec": "ns"}


def read_tracks(database: sqlite3.Connection, records: Records, merged: bool) -> None:
    tables = {name for (name,) in database.execute("SELECT name FROM sqlite_master")}
    for what, needed, read in (
        ("memory allocations", ("rocpd_memory_allocate", "memory_allocations"), _read_allocations),
        ("sampled values", ("rocpd_sample", "rocpd_pmc_event"), _read_readings),
    ):
        try:
            if all(name in tables and database.execute(f"SELECT 1 FROM {name}").fetchone() for name in needed):
                read(database, records, merged)
        except sqlite3.Error as error:
            records.builder.warn(records.builder.path, f"its {what} cannot be read and are left out ({error})")


def _read_allocations(database: sqlite3.Connection, records: Records, merged: bool) -> None:
    allocations = Allocations()
    for guid, kind, level, agent_type, agent, *numbers in database.execute(_ALLOCATIONS + _WITH_FREES):
        name = f"{agent_type} {agent}" if agent_type else "Unknown agent"
        allocations.add(guid if merged else "", _OPERATIONS.get((kind, level), ""), name, *numbers)
    allocations.finish(records.builder, records.builder.path, records.process_label)


def _read_readings(database: sqlite3.Connection, records: Records, merged: bool) -> None:
    builder = records.builder
    samples: dict[tuple[Hashable, ...], tuple[array[int], array[float]]] = defaultdict(lambda: (array("q"), array("d")))
    for count, (guid, quantity, track, time, value) in enumerate(database.execute(_READINGS)):
        if count >= MAX_SAMPLES:
            builder.warn(builder.path, f"has more than {MAX_SAMPLES:,} counter samples, the limit; they are left out")
            return
        if type(time) is int and 0 <= time < MAX_TIME_NS and isinstance(value, int | float):
            times, values = samples[guid, quantity, track]
            times.append(time)
            values.append(value)
    quantities = {row[:2]: row[2:] for row in database.execute(_QUANTITIES)}
    track_names = {row[:2]: row[2] for row in database.execute(_TRACKS)}
    tracks, tracks_of_quantity = [], Counter(key[:2] for key in samples)
    in_use = {key for key, (_, _, name, unit) in quantities.items() if name in _IN_USE and unit == "MB"}
    raw = {key[0] for key, (_, values) in samples.items() if key[:2] in in_use and max(values) > _MAX_MEGABYTES}
    for (guid, quantity, track), (times, recorded) in samples.items():
        agent_type, agent, name, unit = quantities.get((guid, quantity), (None, None, f"counter {quantity}", ""))
        readings = np.frombuffer(recorded)
        readings = np.where(readings == _NOT_SUPPORTED, np.nan, readings) if unit == "%" else readings
        if np.isnan(readings).all():
            continue
        if name == "process_page_fault":  # a count, but some versions give it the unit MB
            unit = ""
        elif guid in raw:
            unit = _RAW_UNITS.get(unit, unit)
        if tracks_of_quantity[guid, quantity] > 1:  # one for each thread, for example
            name = track_names.get((guid, track), name)
        recorded_name, name = str(name), str(name).removeprefix("device_")
        name = f"{agent_type} {agent} " * bool(agent_type) + _NAMES.get(name, name.replace("_", " "))
        process = records.process_label(guid if merged else "")
        found = CounterTrack.of(f"{name} ({process})" if process else name, str(unit or ""), times, readings)
        tracks.append(found.without_filler(recorded_name, builder.kernel_starts))
    builder.add_counter_tracks(sorted(tracks, key=lambda one: ("GPU" not in one.name, natural_text_key(one.name))))
