"""Times the listing of many compiled kernels, and the search of a large build tree.

    python -m benchmarks.code_library [PATH]

Without PATH it makes synthetic files of 10,000 kernels: a library of 100 compressed bundles, and one assembly file.
"""

import os
import sys
import tempfile
import time
from functools import partial
from pathlib import Path

from tests.data.code.builds import LOOP, assembly, bundle, code_object, compressed, elf, host, kernel, put
from tui.data.recording import ReadOptions
from tui.kinds import KINDS, discover

KERNELS = 10_000
OBJECT_FILES = 5_000
SETTLING_S = 3  # files that have just been written are not cached


def timed(label, work):
    start = time.process_time()
    result = work()
    print(f"{label}: {time.process_time() - start:.2f} s of CPU time ({result})")


def list_kernels(path):
    analysis = KINDS["code"].analysis(discover(path)[-1], ReadOptions())
    return f"{len(analysis.tables['kernels'].records()):,} kernels"


def main():
    import tui.analysis.code.recording  # noqa: F401 (imports are not timed)

    if sys.argv[1:]:
        timed(sys.argv[1], lambda: list_kernels(Path(sys.argv[1])))
        return
    entries = [
        kernel(f"_Z4gemmILi{n}ELi64EfEvPKT1_S2_PS0_i", vgprs=8 + n % 249, sgprs=16 + n % 83, lds=512 * (n % 97))
        for n in range(KERNELS)
    ]
    objects = (code_object(*entries[at : at + 100], code=LOOP * 256) for at in range(0, KERNELS, 100))
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        library = put(folder / "lib.so", host(*(compressed(bundle(gfx942=one)) for one in objects)))
        text = put(folder / "all.s", assembly(*entries, body="\tv_add_f32_e32 v0, v1, v2\n" * 200))
        time.sleep(SETTLING_S)
        os.environ["XDG_CACHE_HOME"] = str(folder / "cache")
        for label, path in (("library", library), ("assembly", text)):
            timed(label, partial(list_kernels, path))
            timed(f"{label}, again", partial(list_kernels, path))
        for number in range(OBJECT_FILES):
            put(folder / f"build/{number // 50}/{number}.o", elf([(".text", 1, 0, bytes(4096), 0)]))
        timed(f"search of {OBJECT_FILES:,} object files", lambda: f"{len(discover(folder))} recording")


if __name__ == "__main__":
    main()
