from tests.data.code.builds import assembly, kernel, read
from tui.data.code import disassembly
from tui.data.code.elf import Symbol


def function(name, body, comments=""):
    return f"\t.type {name},@function\n{name}:\n{body}\ts_setpc_b64 s[30:31]\n.Lfunc_end9:\n{comments}"


def call(name):
    return f"\ts_add_u32 s0, s0, {name}@rel32@lo+4\n"


def test_a_kernel_is_followed_by_the_functions_that_it_calls(tmp_path):
    outlined = "__omp_offloading_1_2_main_l3_omp_outlined"
    head = function(outlined, f".LBB1_1:\n{call('_Z4leafv')}\ts_cbranch_scc1 .LBB1_1\n")
    head += function("_Z4leafv", call(outlined)) + function("unused", "") + function("__kmpc_parallel_51", "")
    body = call("__kmpc_parallel_51") + call(outlined) + "\ts_endpgm\n"
    (tmp_path / "k.s").write_bytes(assembly(kernel(), head=head, body=body))
    listing = read(tmp_path / "k.s").kernels[0].read_listing()
    assert (len(listing), listing.targets, listing.labels) == (8, {4: 3}, {3: ".LBB1_1"})
    assert listing.comments == {3: f"called function {outlined}", 6: "called function leaf()"}


def test_the_registers_of_the_next_function_are_not_the_kernels(tmp_path):
    comments = "; NumVgprs: k.num_vgpr\n" + function("leaf", "", "; NumVgprs: 38\n")
    (tmp_path / "k.s").write_bytes(assembly(kernel(vgprs=48, agprs=8), comments=comments))
    assert read(tmp_path / "k.s").kernels[0].resources.vgprs == 40


def test_a_binary_names_a_function_by_its_distance(monkeypatch):
    code = {
        0x200: {0x200: "s_getpc_b64 s[0:1]", 0x204: "s_sext_i32_i16 s1, s1", 0x208: "s_add_co_u32 s0, s0, 0xfffffefc",
                0x210: "s_endpgm"},
        0x100: {0x100: "s_setpc_b64 s[30:31]"},
    }  # fmt: skip

    def disassemble(function, label_start):
        rows = code[function.address].items()
        return disassembly._listing("".join(f"\t{text} // {at:012X}: 00000000\n" for at, text in rows), label_start)

    monkeypatch.setattr(disassembly, "_disassemble", disassemble)
    others = {"leaf": Symbol(1, 0x100, 4, True), "unused": Symbol(1, 0x104, 4, True)}
    listing = disassembly.Function("k.co", None, "gfx1201", 32, ".text", 0x200, 20, False, others)()
    assert (listing.address[-1], listing.comments) == (0x100, {4: "called function leaf"})
