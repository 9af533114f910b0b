"""The least that reading a JSON trace costs: gunzip, and one typed decode of its events' names, times and IDs.

python benchmarks/json_floor.py pytorch|rocprofv3 FILE.json[.gz]
"""

import gzip
import sys

import msgspec


class Plain(msgspec.Struct, gc=False):
    pass


class Arguments(Plain):
    correlation: int = -1
    stream: int = -1


class Event(Plain):
    ph: str
    name: str
    pid: int | str
    tid: int | str
    ts: float
    cat: str = ""
    dur: float = 0
    args: Arguments | None = None


class PyTorch(Plain):
    events: list[Event] = msgspec.field(name="traceEvents")


class Correlation(Plain):
    internal: int


class Dispatch(Plain):
    kernel_id: int
    dispatch_id: int


class Record(Plain):
    kind: int
    operation: int
    thread_id: int
    correlation_id: Correlation
    start_timestamp: int
    end_timestamp: int
    dispatch_info: Dispatch | None = None


class Process(Plain):
    buffer_records: dict[str, list[Record]]


class Rocprofv3(Plain):
    processes: list[Process] = msgspec.field(name="rocprofiler-sdk-tool")


if __name__ == "__main__":
    text = bytearray()
    with (gzip.open if sys.argv[2].endswith(".gz") else open)(sys.argv[2], "rb") as file:
        while piece := file.read1(1 << 20):
            text += piece
    msgspec.json.decode(text, type={"pytorch": PyTorch, "rocprofv3": Rocprofv3}[sys.argv[1]])
