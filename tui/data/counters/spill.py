"""Arrays that are kept in a temporary file, where they take neither memory nor address space."""

from __future__ import annotations

import os
import tempfile
import weakref
from collections.abc import Callable
from functools import cached_property
from typing import IO, Any

import numpy as np
from numpy.typing import NDArray

from tui.core.errors import InputError


class Spill:
    """The file has no name, and goes when the last of its arrays does."""

    @cached_property
    def _file(self) -> IO[bytes]:
        file = tempfile.TemporaryFile(buffering=0)  # noqa: SIM115
        weakref.finalize(self, file.close)
        return file

    def keep(self, values: NDArray[Any]) -> Callable[[], NDArray[Any]]:
        """Gives a function that reads them back, on any thread."""
        try:
            offset, kind, size = self._file.tell(), values.dtype, values.nbytes
            rest = np.ascontiguousarray(values).view(np.uint8).data
            while rest:
                rest = rest[self._file.write(rest) :]
        except OSError as error:
            raise InputError(
                f"the per-channel counters need a temporary file ({error.strerror}); set TMPDIR to a folder with room"
            ) from None
        return lambda: np.frombuffer(os.pread(self._file.fileno(), size, offset), kind)
