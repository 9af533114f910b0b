"""Synthetic traces of any size, laid out as the PyTorch profiler and rocprofv3 write theirs."""

import json
import random
from itertools import count

BF16, TOKENS, HIDDEN, LAYERS = "c10::BFloat16", (512, 1024, 1536, 2048), 4096, 24
SPAN = (
    '  {\n    "ph": "X", "cat": "%s", "name": "%s", "pid": %d, "tid": %d,\n    "ts": %d.%03d, "dur": %d.%03d,\n'
    '    "args": {\n      %s\n    }\n  },\n'
)
FLOW = '  {\n    "ph": "%s", "id": %d, "pid": %d, "tid": %d, "ts": %d.%03d,\n    "cat": "%s", "name": "%s"%s\n  },\n'
GEMM = "Cijk_Alik_Bljk_BBS_BH_Bias_HAS_SAV_UserArgs_MT256x%dx64_MI16x16x1_SN_LDSB1_AFC1_AFEM1_ASEM1_GRVWA8_WG32_8_1"
ELEMENTWISE = (
    "void at::native::vectorized_elementwise_kernel<8, at::native::%s_functor<c10::BFloat16>, std::array<char*, 3ul> >"
    "(int, at::native::%s_functor<c10::BFloat16>, std::array<char*, 3ul>)"
)
COLLECTIVE = (
    '"Collective name": "allreduce", "dtype": "BFloat16", "In msg nelems": 16777216, "Out msg nelems": 16777216, '
    '"Group size": 8, "Process Group Name": "0", "Process Group Ranks": "[0, 1, 2, 3, 4, 5, 6, 7]"'
)


def inputs(*dims):
    strides = [[*size[1:], 1] for size in dims]
    recorded = {"Concrete Inputs": [""] * len(dims), "Input type": [BF16] * len(dims), "Input Strides": strides}
    return json.dumps(recorded | {"Input Dims": dims})[1:-1]


def layer_operators(tokens):
    """The module, operator, inputs, kernel and nanoseconds of each launch in a layer."""
    rows, launches = [tokens, HIDDEN], []
    for width, name in ((3 * HIDDEN, "mul"), (HIDDEN, "add"), (4 * HIDDEN, "silu"), (HIDDEN // 2, "div")):
        shapes = inputs(rows) if name == "silu" else inputs(rows, rows)
        launches.append(("Linear", "mm", inputs(rows, [HIDDEN, width]), GEMM % (width // 64), tokens * width // 60))
        launches.append(("Activation", name, shapes, ELEMENTWISE % (name, name), tokens * 9))
    return launches


class PyTorchWriter:
    """Training steps of a transformer. With stacks, about 60% of the events are Python functions, as in real ones."""

    def __init__(self, stacks):
        self.stacks, self.chance, self.ids = stacks, random.Random(1), count(1)
        self.host = self.gpu = 3_743_411_222_487_063
        self.lines, self.events = [], 0

    def span(self, category, name, start, end, arguments, pid=542, tid=542):
        self.events += 1
        self.lines.append(
            SPAN % (category, name, pid, tid, *divmod(start, 1000), *divmod(end - start, 1000), arguments)
        )

    def flow(self, phase, number, category, at, pid=542, tid=542):
        binding = ', "bp": "e"' * (phase == "f")
        self.lines.append(FLOW % (phase, number, pid, tid, *divmod(at, 1000), category, category, binding))

    def python(self, name, start, end):
        if self.stacks:
            number = self.events
            arguments = f'"Python parent id": {number - 1}, "Python id": {number}, "Ev Idx": {number}'
            self.span("python_function", name, start, end, arguments)

    def launch(self, operator, recorded, kernel, duration, tid, stream=0, extra=""):
        start, number = self.host, next(self.ids)
        self.host += 18_000 + self.chance.randrange(4000)
        ids = f'"External id": {number}'
        self.span("cpu_op", operator, start, self.host - 500, f'{ids}, {recorded}, "Ev Idx": {number}', tid=tid)
        view = f'{ids}, "Record function id": 0, {EMPTY}'
        self.span("cpu_op", "aten::empty", start + 900, start + 2100 + number % 700, view, tid=tid)
        sizes = f'"grid": [{duration // 500 + 1}, 1, 1], "block": [256, 1, 1], "shared memory": 0'
        call = f'{ids}, "kernel": "{kernel}", "cid": 159, "correlation": {number}, {sizes}'
        self.span("cuda_runtime", "hipLaunchKernel", start + 6000, start + 11_000 + number % 900, call, tid=tid)
        self.flow("s", number, "ac2g", start + 6000, tid=tid)
        began = max(self.gpu + 1500, start + 15_000)
        self.gpu = began + duration + self.chance.randrange(duration // 20)
        work = f'{ids}, "device": 2, "stream": {stream}, "correlation": {number}, "kind": "Dispatch Kernel"{extra}'
        self.span("kernel", kernel, began, self.gpu, work, 2, stream)
        self.flow("f", number, "ac2g", began, 2, stream)

    def step(self, number):
        began, operators, forward = self.host, layer_operators(TOKENS[number % len(TOKENS)]), []
        for layer in range(LAYERS):
            for place, (module, operator, recorded, kernel, duration) in enumerate(operators):
                start, sequence = self.host, next(self.ids)
                self.host += 1500
                self.flow("s", sequence, "fwdbwd", self.host)
                numbered = f'"Sequence number": {sequence}, "Fwd thread id": 0, {recorded}'
                self.launch(f"aten::{operator}", numbered, kernel, duration, 542)
                self.python(f"nn.Module: {module}_{layer * 8 + place}", start, self.host)
                for depth in range(1, 13):
                    name = f"torch/nn/modules/part{depth}.py({100 + 7 * place}): forward"
                    self.python(name, start + 30 * depth, self.host - 30 * depth)
                forward.append((sequence, operator, recorded, kernel, duration))
        for place, (sequence, operator, recorded, kernel, duration) in enumerate(reversed(forward)):
            start, self.host = self.host, self.host + 800
            self.launch(f"aten::{operator}", recorded, kernel, 2 * duration, 639)
            numbered = f'"External id": {sequence}, "Sequence number": {sequence}, "Fwd thread id": 1'
            self.span("cpu_op", f"{operator.title()}Backward0", start, self.host - 100, numbered, tid=639)
            self.flow("f", sequence, "fwdbwd", start, tid=639)
            if place % 32 == 31:
                self.launch(
                    "record_param_comms", COLLECTIVE, "ncclDevKernel_Generic", 400_000, 639, 4, f", {COLLECTIVE}"
                )
        waited, self.host = self.host, self.gpu + 9000
        self.span("cuda_runtime", "hipDeviceSynchronize", waited, self.host - 2000, f'"correlation": {next(self.ids)}')
        self.span("user_annotation", f"ProfilerStep#{number}", began - 200, self.host - 1000, '"External id": 0')
        text, self.lines = "".join(self.lines), []
        return text


EMPTY = inputs([1024])


def write_pytorch(file, size, stacks=True):
    """About `size` characters."""
    gpu = {"id": 0, "name": "AMD Instinct MI300X", "numSms": 304, "warpSize": 64, "totalGlobalMem": 206141652992}
    head = {"schemaVersion": 1, "synthetic": True, "deviceProperties": [gpu], "hip_runtime_version": 60443482}
    file.write(json.dumps(head)[:-1] + ',\n  "traceEvents": [\n')
    writer, steps = PyTorchWriter(stacks), count()
    while size > 0:
        size -= file.write(writer.step(next(steps)))
    file.write('  {"name": "Record Window End", "ph": "i", "s": "g", "pid": "", "tid": "", "ts": 0}\n]}\n')


KERNEL_NAMES = [GEMM % number for number in range(100)] + [ELEMENTWISE % (f"f{n}", f"f{n}") for n in range(100)]
CALL = (
    '{"size":200,"kind":1,"operation":%d,"thread_id":908,"correlation_id":{"internal":%d,"external":0},'
    '"start_timestamp":%d,"end_timestamp":%d,"args":[%s],"retval":{"uint64_t_retval":0},"stream_id":{"handle":0}}'
)
LAUNCH_ARGUMENTS = (
    '{"type":"const void*","name":"function_address","value":"0x%x"},'
    '{"type":"rocprofiler_dim3_t","name":"numBlocks","value":"{z=1, y=1, x=%d}"},'
    '{"type":"rocprofiler_dim3_t","name":"dimBlocks","value":"{z=1, y=1, x=256}"},'
    '{"type":"void**","name":"args","value":"0x%x"},{"type":"size_t","name":"sharedMemBytes","value":"0"},'
    '{"type":"hipStream_t","name":"stream","value":"0x55d1c0a3e2b0"}'
)
DISPATCH = (
    '{"size":184,"kind":2,"operation":0,"thread_id":908,"correlation_id":{"internal":%d,"external":0},'
    '"start_timestamp":%d,"end_timestamp":%d,"dispatch_info":{"size":72,"agent_id":{"handle":37946},'
    '"queue_id":{"handle":18},"kernel_id":%d,"dispatch_id":%d,"private_segment_size":0,"group_segment_size":0,'
    '"workgroup_size":{"x":256,"y":1,"z":1},"grid_size":{"x":%d,"y":1,"z":1}},"stream_id":{"handle":%d}}'
)
BYTES_PER_LAUNCH = 1240


def launches(number):
    """The number, kernel and workgroups of each, and its start."""
    for launch in range(1, number + 1):
        kernel = launch * 7 % len(KERNEL_NAMES)
        yield launch, kernel, 64 * (1 + kernel % 9), 63_871_471_744_988 + launch * 20_000 + launch * 7919 % 997


def rocprofv3_tables():
    """The members of a process's object that precede its records."""
    agent = {"id": {"handle": 37946}, "type": 2, "logical_node_id": 2, "name": "gfx942", "cu_count": 304}
    kinds = [("NONE", []), ("HIP_RUNTIME_API_EXT", ["hipLaunchKernel", "hipGetLastError"]), ("KERNEL_DISPATCH", [""])]
    kinds.append(("MEMORY_ALLOCATION", ["MEMORY_ALLOCATION_ALLOCATE"]))
    head = {
        "metadata": {"pid": 908, "synthetic": True},
        "agents": [agent],
        "strings": {"buffer_records": [{"kind": kind, "operations": names} for kind, names in kinds]},
        "kernel_symbols": [
            {"kernel_id": number, "formatted_kernel_name": name, "arch_vgpr_count": 64, "sgpr_count": 32}
            for number, name in enumerate(KERNEL_NAMES)
        ],
    }
    head["callback_records"] = {"counter_collection": []}
    return json.dumps(head)[1:-1]


def write_rocprofv3_json(file, size):
    """About `size` characters: for each kernel, its launch and one other call."""
    file.write('{"rocprofiler-sdk-tool":[{' + rocprofv3_tables() + ',"buffer_records":{"kernel_dispatch":[')
    for n, kernel, groups, at in launches(size // BYTES_PER_LAUNCH):
        file.write("," * (n > 1) + DISPATCH % (2 * n, at + 9000, at + 16_000 + n % 991, kernel, n, groups * 256, 1))
    file.write('],"hip_api":[')
    for n, kernel, groups, at in launches(size // BYTES_PER_LAUNCH):
        arguments = LAUNCH_ARGUMENTS % (0x7F0E4A7E8D00 + kernel * 256, groups, 0x7FFC0000 + n * 8 % 4096)
        file.write("," * (n > 1) + CALL % (0, 2 * n, at, at + 5000 + n % 613, arguments))
        file.write("," + CALL % (1, 2 * n + 1, at + 6000, at + 6200, ""))
    file.write("]}}]}")


def write_rocprofv3_csv(folder, kernels, calls=True):
    """With `calls`, there are three events for each kernel."""
    (folder / "908_agent_info.csv").write_text("Logical_Node_Id,Agent_Type,Cu_Count,Name\n2,GPU,304,gfx942\n")
    with (folder / "908_kernel_trace.csv").open("w") as file:
        file.write(
            '"Kind","Agent_Id","Queue_Id","Stream_Id","Thread_Id","Dispatch_Id","Kernel_Id","Kernel_Name",'
            '"Correlation_Id","Start_Timestamp","End_Timestamp","LDS_Block_Size","Scratch_Size","VGPR_Count",'
            '"Accum_VGPR_Count","SGPR_Count","Workgroup_Size_X","Workgroup_Size_Y","Workgroup_Size_Z","Grid_Size_X",'
            '"Grid_Size_Y","Grid_Size_Z"\n'
        )
        file.writelines(
            f'"KERNEL_DISPATCH","Agent 2",1,1,908,{n},{kernel},"{KERNEL_NAMES[kernel]}",{2 * n},{at + 9000},'
            f"{at + 16_000 + n % 991},{kernel % 5 * 512},0,{32 + kernel % 7 * 8},0,32,256,1,1,{groups * 256},1,1\n"
            for n, kernel, groups, at in launches(kernels)
        )
    if calls:
        with (folder / "908_hip_api_trace.csv").open("w") as file:
            file.write(
                '"Domain","Function","Process_Id","Thread_Id","Correlation_Id","Start_Timestamp","End_Timestamp"\n'
            )
            file.writelines(
                f'"HIP_RUNTIME_API_EXT","hipLaunchKernel",908,908,{2 * n},{at},{at + 5000 + n % 613}\n'
                f'"HIP_RUNTIME_API_EXT","hipGetLastError",908,908,{2 * n + 1},{at + 6000},{at + 6200}\n'
                for n, _, _, at in launches(kernels)
            )
