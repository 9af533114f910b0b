"""Synthetic recordings of millions of kernel launches, written about as fast as the disk takes them.

A file is one block of records many times over. Its times and IDs start with `MARK`, which each copy replaces.
"""

import sqlite3
from contextlib import closing

import rocpd_load
import synthetic_traces
from synthetic_traces import CALL, DISPATCH, KERNEL_NAMES

from tests.data.hiplog import logs
from tests.data.timeline import test_atp, test_perfetto, test_rpd

MARK = 7_654_321
BLOCK = 5000  # launches
_PERIOD_NS = 20_000


def copies(block, count):
    data = block.encode()
    return (data.replace(b"%d" % MARK, b"%d" % (10**6 + copy)) for copy in range(count))


def put(path, *parts):
    """A part is a text, or many pieces of text or bytes."""
    with path.open("wb") as file:
        for part in parts:
            for piece in [part] if isinstance(part, str) else part:
                file.write(piece.encode() if isinstance(piece, str) else piece)
    return path


def repeated(record, launches):
    """`record` takes a launch's ID, kernel and start."""
    ids = range(MARK * 10**4, MARK * 10**4 + BLOCK)
    starts = range(MARK * 10**8, (MARK + 1) * 10**8, _PERIOD_NS)
    block = "".join(record(n, n * 7 % len(KERNEL_NAMES), at) for n, at in zip(ids, starts, strict=True))
    return copies(block, launches // BLOCK)


def write_csv(folder, launches):
    """Each block is in a marked range, so that every launch is attributed."""
    launches -= BLOCK
    span = "Correlation_Id,Start_Timestamp,End_Timestamp\n"
    put(
        folder / "908_kernel_trace.csv",
        f"Kind,Agent_Id,Queue_Id,Stream_Id,Dispatch_Id,Kernel_Name,Grid_Size_X,Workgroup_Size_X,{span}",
        repeated(
            lambda n, k, at: f"KERNEL_DISPATCH,2,1,1,{n},k{k},{256 * k},256,{n},{at + 9000},{at + 16_000}\n", launches
        ),
    )
    ranges = copies(f"MARKER_CORE_API,solve,908,908,1{MARK}0000,{MARK}00000000,{MARK}99999999\n", launches // BLOCK)
    calls = repeated(lambda n, _, at: f"HIP_RUNTIME_API,hipLaunchKernel,908,908,{n},{at},{at + 5000}\n", launches)
    return put(folder / "908_hip_api_trace.csv", f"Domain,Function,Process_Id,Thread_Id,{span}", ranges, calls).parent


def write_pytorch(folder, events):
    """Without Python functions, which take the least memory."""
    writer = synthetic_traces.PyTorchWriter(stacks=False)
    writer.host = writer.gpu = MARK * 10**9 + 1000
    writer.ids = iter(range(MARK * 10**4, (MARK + 1) * 10**4))
    block = "".join(map(writer.step, range(MARK * 100, MARK * 100 + 12)))
    head = '{"deviceProperties": [{"name": "AMD Instinct MI300X", "numSms": 304}], "traceEvents": ['
    return put(folder / "trace.json", head, copies(block, events // writer.events), "{}]}")


def write_rocprofv3_json(folder, launches, allocations=0, reordered=False):
    """None of the allocations is freed."""
    argument = '{"name":"function_address","value":"0x%d"},{"name":"sharedMemBytes","value":"0"}'
    allocation = (
        '{"kind":3,"operation":0,"agent_id":{"handle":37946},"address":"0x%d","allocation_size":4096,'
        '"start_timestamp":%d,"end_timestamp":%d},'
    )
    records = (
        '"buffer_records":{"kernel_dispatch":[',
        repeated(lambda n, k, at: DISPATCH % (n, at + 9000, at + 16_000, k, n, 256 * k, 1) + ",", launches),
        '0],"hip_api":[',
        repeated(lambda n, _, at: CALL % (0, n, at, at + 5000, argument % n) + ",", launches),
        '0],"memory_allocation":[',
        repeated(lambda n, _, at: allocation % (n, at + 6000, at + 7000), allocations),
        "0]}",
    )
    tables = synthetic_traces.rocprofv3_tables()
    parts = (*records, ",", tables) if reordered else (tables, ",", *records)
    return put(folder / "908_results.json", '{"rocprofiler-sdk-tool":[{', *parts, "}]}")


def write_json_counters(folder, launches):
    """Two for each launch."""
    values = ",".join(f'{{"counter_id":{{"handle":{handle}}},"value":7.0}}' for handle in range(2))
    record = f'{{"dispatch_data":{DISPATCH},"records":[{values}]}},'
    tables = synthetic_traces.rocprofv3_tables().partition('"callback_records"')[0]
    return put(
        folder / "908_results.json",
        f'{{"rocprofiler-sdk-tool":[{{{tables}"callback_records":{{"counter_collection":[',
        repeated(lambda n, k, at: record % (n, at, at + 7000, k, n, 256 * k, 1), launches),
        "0]}}]}",
    )


def write_atp(folder, launches):
    """Three lines for each."""
    name = "hsa_signal_store_relaxed"
    packet = "k%d 0x7F00 %d %d gfx803 {77} 0 1 HSA_PACKET_TYPE_KERNEL_DISPATCH %d {1,3,256,1,1,65536,1,1,%d}\n"
    return put(
        folder / "app.atp",
        f"TraceFileVersion=3.2\n=====hsa API Trace Output=====\n41\n{launches}\n",
        repeated(lambda n, _, __: f"{name} ( signal={{handle=140737488}};value={n} )\n", launches),
        f"=====hsa Timestamp Output=====\n41\n{launches}\n",
        repeated(lambda _, __, at: test_atp.timed(name, at, at + 5000) + "\n", launches),
        f"=====hsa Kernel Timestamp Output=====\n{launches}\n",
        repeated(lambda n, k, at: packet % (k, at + 9000, at + 16_000, n, n), launches),
    )


def write_hip_log(folder, launches):
    def launch(_, kernel, at):
        start, end = logs.call("hipLaunchKernel", "0x201a40, {4,1,1}, {256,1,1}", us=at // 1000)
        return f"{start}\n{logs.rocclr(f'ShaderName : k{kernel}', at // 1000 + 5)}\n{end}\n"

    return put(folder / "app.log", repeated(launch, launches))


def write_perfetto(folder, launches):
    """Like rocprofv3's, it has all its calls and then all its kernels."""

    def call(n, _, at):
        writer.call("hipLaunchKernel", at, at + 5000, flow=n % 2**14 + 1, corr_id=n, **times(at, 5000), kind=21)

    def kernel(n, k, at):
        notes = {"corr_id": n, **times(at + 9000, 7000), "kind": 11, "agent": "Agent-2", "queue": 1, "stream_ID": 1}
        notes |= {"kernel_id": k, "Scratch_Size": 0, "LDS_Block_Size": 512, "VGPR_Count": 64, "Accum_VGPR_Count": 0}
        notes |= {"SGPR_Count": 32, "workgroup_size": 256, "grid_size": 256 * k}
        writer.slice(3, "kernel_dispatch", KERNEL_NAMES[k], at + 9000, at + 16_000, flow=n % 2**14 + 1, **notes)

    def times(at, duration):
        return {"begin_ns": at, "end_ns": at + duration, "delta_ns": duration, "tid": 7}

    def high_bytes(number):
        """The end of a varint."""
        return bytes([number & 127 | 128, number >> 7 & 127 | 128, number >> 14 & 127 | 128, number >> 21])

    def blocks(record):
        for size in (len(KERNEL_NAMES), BLOCK):  # the first round defines the names
            del writer.trace.packet[:]
            for n in range(size):
                record((MARK << 14) + n, n * 7 % len(KERNEL_NAMES), (MARK << 28) + n * ((1 << 28) // BLOCK))
                writer.packet(service_event={"all_data_sources_flushed": True})
            if size < BLOCK:
                for packet in writer.trace.packet:
                    packet.ClearField("track_event")
                yield writer.data()
        block = writer.data()
        yield from (block.replace(high_bytes(MARK), high_bytes(2**21 + copy)) for copy in range(launches // BLOCK))

    writer = test_perfetto.Writer()
    writer.track(3, name='STREAM [" 1 "] ')
    return put(folder / "908_results.pftrace", [writer.data()], blocks(call), blocks(kernel))


def _database(path, schema, rows, **selects):
    """Fills each table with a SELECT of the numbers `n` from 1 to `rows`, and of times `at`."""
    with closing(sqlite3.connect(path)) as database, database:
        database.executescript(f"PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF; {schema}")
        for table, select in selects.items():
            if isinstance(select, str):
                numbers = f"""WITH RECURSIVE N(n, at) AS (
                    SELECT 1, {10**14} UNION ALL SELECT n + 1, at + {_PERIOD_NS} FROM N LIMIT {rows})"""
                database.execute(f"{numbers} INSERT INTO rocpd_{table} SELECT {select} FROM N")
            else:
                database.executemany(f"INSERT INTO rocpd_{table} VALUES (?, ?)", select)
    return path


def write_rocpd(folder, launches):
    return _database(
        folder / "908_results.db",
        rocpd_load.SCHEMA,
        launches,
        string=enumerate(["HIP_RUNTIME_API_EXT", "hipLaunchKernel", *KERNEL_NAMES]),
        info_thread=[(0, 908)],
        event="n, 0, n, '{}'",
        region="n, 0, at, at + 5000, 1, n",
        kernel_dispatch=f"n, 1, at + 9000, at + 16000, 2 + n % {len(KERNEL_NAMES)}, n",
    )


def write_rocpd_counters(folder, launches):
    """Two for each launch. Like rocprofv3's, the view adds up their instances."""
    schema = """
        CREATE TABLE rocpd_string (id INTEGER PRIMARY KEY, string);
        CREATE TABLE rocpd_info_pmc (id INTEGER PRIMARY KEY, name);
        CREATE TABLE rocpd_kernel_dispatch (event_id INTEGER PRIMARY KEY, start, "end", name_id);
        CREATE TABLE rocpd_pmc_event (event_id, pmc_id, value);
        CREATE VIEW counters_collection AS SELECT K.event_id AS dispatch_id, 2 AS agent_log_index, start, "end",
            string AS kernel_name, name AS counter_name, sum(value) AS value
            FROM rocpd_pmc_event P JOIN rocpd_kernel_dispatch K USING (event_id)
            JOIN rocpd_string S ON S.id = name_id JOIN rocpd_info_pmc I ON I.id = pmc_id GROUP BY K.event_id, name;
    """
    path = _database(
        folder / "908_results.db",
        schema,
        launches,
        string=enumerate(KERNEL_NAMES),
        info_pmc=enumerate(["SQ_WAVES", "SQ_INSTS"]),
        kernel_dispatch=f"n, at, at + 7000, n % {len(KERNEL_NAMES)}",
    )
    return _database(path, "", 2 * launches, pmc_event="(n + 1) / 2, n % 2, 7")


def write_rpd(folder, launches):
    kernel = f"3 + n % {len(KERNEL_NAMES)}"
    return _database(
        folder / "trace.rpd",
        test_rpd.SCHEMA,
        launches,
        string=enumerate(["", "hipLaunchKernel", "KernelExecution", *KERNEL_NAMES]),
        api="n, 908, 908, at, at + 5000, 1, 0",
        kernelapi=f"n, {kernel}, 1, 1, 256, 1, 1, 0, 0, {kernel}",
        op=f"n, 2, 0, at + 9000, at + 16000, {kernel}, 2",
        api_ops="n, n, n",
    )


def write_rpd_monitor(folder, samples, tracks):
    """Each is a period with one value."""
    path = write_rpd(folder, BLOCK)
    return _database(path, "", samples, monitor=f"n, 'gpu', n % {tracks}, 'sclk', at, at + 10000, n % 1999")
