"""Keeps one broken TLS connection from breaking Dask's others. Dask's servers load it with `--preload`.

OpenSSL keeps one queue of errors for each thread, and newer releases put a socket's errors there. Python does not clear
those (CPython issue 148594), so each later read in the thread fails with the same error, on any connection. Dask has
all its connections in one thread: one lost worker would take the others with it.
"""

from __future__ import annotations

import ssl
from contextlib import suppress

from tornado.iostream import IOStream, SSLIOStream


def dask_setup(server: object = None) -> None:
    """Tornado closes a stream after any error, so that is the one place to clear them."""
    SSLIOStream.close_fd = _close_and_clear_errors


def _close_and_clear_errors(stream: SSLIOStream) -> None:
    IOStream.close_fd(stream)
    with suppress(ssl.SSLError):  # Python has no call that clears the queue, but does so when this one fails
        ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT).set_ciphers("")
