"""`doctor` on synthetic hosts: files under `system_root` stand for /sys, /dev and /opt."""

import re
import shlex
import shutil

import pytest

from tui.cli import main
from tui.collect.hardware import run_doctor
from tui.collect.hardware.inventory import Hip, Inventory
from tui.collect.hardware.needs import Need, bench_needs, need_lines
from tui.collect.hosts.host import connect
from tui.collect.profile import radeon

NODES = "sys/class/kfd/kfd/topology/nodes"
CARD = {f"sys/bus/pci/devices/c1/{name}": text for name, text in
        (("vendor", "0x1002\n"), ("class", "0x120000\n"), ("device", "0x74a1\n"))}  # fmt: skip
DRIVER = {
    "sys/module/amdgpu/version": "6.10.5\n",
    f"{NODES}/0/properties": "cpu_cores_count 96\nsimd_count 0\ngfx_target_version 0\ndevice_id 0\n",
    f"{NODES}/1/properties": "simd_count 1216\nsimd_per_cu 4\ngfx_target_version 90402\ndevice_id 29857\n",
    f"{NODES}/2/properties": "simd_count 416\nsimd_per_cu 4\ngfx_target_version 90010\ndevice_id 4660\n",
    f"{NODES}/3/properties": "",
}
WORKING_GPU = CARD | DRIVER | {"dev/kfd": ""}


def write(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)
        (folder / name).chmod(0o755)


def examine(setup="", host=None):
    lines = []
    assert run_doctor(connect(host), setup, lines.append) == 0
    unwrapped = re.sub(r"(?<!\.)\n {4}(?=\S)", " ", "\n".join(lines))
    return "\n".join(" ".join(line.split()) for line in unwrapped.split("\n"))


def test_a_remote_with_only_a_shell(sshd, system_root):
    write(system_root, WORKING_GPU | {"opt/rocm-6.4.1/lib/libamdhip64.so": ""})
    for tool in ("uname", "cat", "grep", "env", "ls"):
        (sshd.bin / tool).symlink_to(shutil.which(tool))
    report = examine(f"PATH={sshd.bin}", sshd.name)
    assert "GPUs MI300X (gfx942), 304 CUs, as the driver lists it\nAMD device 0x1234 (gfx90a), 104 CUs" in report
    assert "Driver amdgpu 6.10.5" in report
    assert f"Try --setup 'export ROCM_PATH={system_root}/opt/rocm-6.4.1'." in report
    assert "there is no python3" in report
    assert "An AMD GPU" not in report


@pytest.mark.parametrize(
    ("files", "advice"),
    [
        ({}, "- An AMD GPU.\n"),
        (CARD | {"sys/bus/pci/devices/c1/class": "0x040300\n"}, "- An AMD GPU.\n"),  # a sound device
        (CARD, "The amdgpu driver, for the MI300X."),
        (CARD | {"sys/module/amdgpu/version": ""}, "the driver offers no GPU"),
        (CARD | DRIVER, "--device /dev/kfd"),
        ({"bin/srun": ""}, "this may be a login node"),
        ({"opt/rocm/lib/libamdhip64.so": "", "opt/rocm/.info/version": "5.7.1-98\n"}, "this is 5.7.1-98"),
    ],
)
def test_the_advice_fits_the_cause(system_root, files, advice):
    write(system_root, files)
    setup = f"PATH={system_root}/bin:$PATH; unset SLURM_JOB_ID" if "bin/srun" in files else ""
    assert advice in examine(setup)


def test_counters_on_a_radeon_need_the_package_of_rocprofv3(system_root, monkeypatch):
    monkeypatch.setattr(radeon, "TOPOLOGY", str(system_root / NODES))
    assert "rocprofiler-compute" in examine()
    write(system_root, {f"{NODES}/1/properties": "simd_count 128\nsimd_per_cu 2\ngfx_target_version 120001\n"})
    report = examine()
    assert "which counters on gfx1201 need" in report and "rocprofiler-compute" not in report


def test_a_device_file_that_the_user_may_not_open():
    facts = {"system": ["Linux x86_64"], "kfd": ["closed"], "kfd_group": ["video"]}  # root may open any real file
    (need,) = bench_needs(Inventory(facts, Hip(imported=True, status="hipErrorNoDevice")))
    assert need.remedy == "Join the group video and log in again."


def test_a_runtime_that_does_not_load(system_root, hip_python):
    write(system_root, {"opt/rocm/lib/libamdhip64.so": "not a library"})
    assert "A HIP runtime that loads: " in examine()


def test_old_bindings_are_named_and_not_called(tmp_path, stand_in):
    write(tmp_path, {"hip_python-6.3.3.dist-info/METADATA": "Name: hip-python\nVersion: 6.3.3\n"})
    report = examine(f"{stand_in} PYTHONPATH={tmp_path}")
    assert "hip-python 10 or later" in report and "has 6.3.3" in report and "Synthetic" not in report


def test_a_complete_host(tmp_path, stand_in):
    write(tmp_path, {
        "rocprof-compute": "#!/bin/sh\necho 'rocprofiler-compute version: 3.2.3 (release)'",
        "rocprofv3": "#!/bin/sh\necho 'version: 1.0.0'; echo '  --att [BOOL]'",
    })  # fmt: skip
    write(tmp_path, {"decoder/librocprof-trace-decoder.so": ""})
    stand_in += f" ROCPROF_ATT_LIBRARY_PATH={tmp_path}/decoder"
    report = examine(f"{stand_in} PATH={tmp_path}:$PATH; set -eu; printf 'modules loaded'")
    assert "GPUs 0: Synthetic one (gfx90a), 100 CUs, 1700 MHz, 1 GiB\n1: Synthetic \\x1b[2J two (gfx942)" in report
    assert "HIP runtime 6.4.43482 in " in report
    assert "Counters rocprof-compute 3.2.3\nTimelines rocprofv3 1.0.0\nThread traces rocprofv3 1.0.0" in report
    assert report.endswith("Nothing is missing.")


@pytest.mark.parametrize(
    ("file", "found"),
    [
        ("rocm/lib/librocprof-trace-decoder.so", True),
        ("rocm/lib/extras/librocprof-trace-decoder.so.0.1", True),
        ("my libs/librocprof-trace-decoder.so", True),
        ("elsewhere/librocprof-trace-decoder.so", False),
    ],
)
def test_the_trace_decoder_is_looked_for_where_rocprofv3_looks(tmp_path, file, found):
    write(tmp_path, {"rocm/bin/rocprofv3": "#!/bin/sh\necho 'version: 1.0.0'; echo '  --att [BOOL]'", file: ""})
    (tmp_path / "links").mkdir()
    (tmp_path / "links/rocprofv3").symlink_to(tmp_path / "rocm/bin/rocprofv3")
    report = examine(f"echo loading; export PATH={tmp_path}/links:$PATH LD_LIBRARY_PATH=':{tmp_path}/my libs'")
    assert f"Trace decoder {tmp_path / file if found else 'none'}\n" in report
    assert ("Install rocprof-trace-decoder" in report) != found


def test_a_broken_profiler_and_an_old_one(tmp_path):
    write(tmp_path, {"rocprof-compute": "#!/bin/sh\necho 'No module named dash'; exit 1", "rocprofv3": "#!/bin/sh\n"})
    report = examine(f"PATH={tmp_path}:$PATH")
    assert "No module named dash" in report and "this rocprofv3 has no --att" in report


def test_a_failed_set_up_line_is_bad_input(capsys):
    assert main(["doctor", "--setup", "echo 'no such module' >&2; false"]) == 2
    assert capsys.readouterr().err == "gputui: this machine: the set-up line failed: no such module\n"


def test_the_real_runtime_without_a_gpu(rocm, system_root):
    setup = f"export ROCM_PATH={shlex.quote(str(rocm))} ROCR_VISIBLE_DEVICES="
    report = examine(setup)
    assert "GPUs none" in report and "HIP runtime 6." in report and "- An AMD GPU." in report
    write(system_root, WORKING_GPU)
    assert "hipGetDeviceCount returned hipErrorNoDevice.\nCheck ROCR_VISIBLE_DEVICES=," in examine(setup)


def test_advice_fits_a_narrow_pane_and_commands_stay_whole():
    install = "python3 -m pip install 'hip-python>=10'"
    need = Need(
        "Counters: " + "a long cause " * 9, f"Load one with --setup 'module load rocm', and install with {install}."
    )
    lines = list(need_lines([need]))
    assert max(map(len, lines)) <= 76 and lines[-1] == f"    {install}."
    assert " ".join(lines).split() == f"- {need.what} {need.remedy}".split()
