"""Process-wide settings that make a command start and end sooner."""

from __future__ import annotations

import atexit
import gc
import os
from collections.abc import Iterator
from contextlib import contextmanager
from importlib import import_module


def collect_garbage_less_often() -> None:
    """The process's last collection frees nothing that matters."""
    gc.set_threshold(10_000)
    atexit.register(gc.freeze)


@contextmanager
def importing() -> Iterator[None]:
    """Imports make many objects and no garbage, so no collection needs to look at them, now or later."""
    gc.disable()
    try:
        yield
    finally:
        gc.freeze()
        gc.enable()


def import_numpy_without_threads() -> None:
    """Its BLAS would start a thread for each core, which is slow and can pass a login node's process limit."""
    _import_with("numpy", "OPENBLAS_NUM_THREADS", "1")


def import_textual_with_short_frames() -> None:
    """A key can wait two frames for its paint, which is 33 ms at the usual rate. A frame without a change is free."""
    _import_with("textual.constants", "TEXTUAL_FPS", "240")


def _import_with(module: str, variable: str, value: str) -> None:
    if variable not in os.environ:
        os.environ[variable] = value
        import_module(module)
        del os.environ[variable]  # programs that are launched from here must not inherit it
