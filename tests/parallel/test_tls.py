"""The fault shows only with a newer OpenSSL, such as that of conda-forge's Python, which `.ci/check-oldest` uses."""

import asyncio
import shutil
import socket
import ssl
import subprocess

import pytest
from tornado.iostream import IOStream, SSLIOStream, StreamClosedError

from tui.parallel import tls


@pytest.mark.skipif(not shutil.which("openssl"), reason="openssl is not installed")
async def test_a_broken_connection_leaves_the_others_open(tmp_path, monkeypatch):
    monkeypatch.setattr(SSLIOStream, "close_fd", IOStream.close_fd)
    tls.dask_setup()
    make_key = "openssl req -x509 -newkey rsa:2048 -nodes -subj /CN=test -keyout key -out cert"
    subprocess.run(make_key.split(), cwd=tmp_path, capture_output=True, check=True)
    server, client = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER), ssl.create_default_context(cafile=tmp_path / "cert")
    server.load_cert_chain(tmp_path / "cert", tmp_path / "key")

    async def connection():
        here, there = map(IOStream, socket.socketpair())
        return await asyncio.gather(here.start_tls(True, server), there.start_tls(False, client, "test"))

    (healthy, peer), (broken, gone) = await connection(), await connection()
    gone.socket.shutdown(socket.SHUT_RDWR)
    with pytest.raises(StreamClosedError):
        await broken.write(b"lost")
    reading = healthy.read_bytes(5)
    assert not healthy.closed()
    await peer.write(b"alive")
    assert await reading == b"alive"
    for stream in (healthy, peer, gone):
        stream.close()
