"""Splits a trace into packets. It is a list of them, each after its length, so traces can be cut and concatenated."""

from __future__ import annotations

import zlib
from collections.abc import Generator, Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import pairwise, repeat
from typing import Any, NamedTuple

from google.protobuf.message import DecodeError
from perfetto.protos.perfetto.trace.perfetto_trace_pb2 import Trace

from tui.data.io.text_source import CUT_SHORT, Damaged

MAX_PACKET_BYTES = 32 << 20  # also of compressed packets, once unpacked; Perfetto packs half a megabyte at a time
_TAG = 0x0A
# Omnitrace writes one zero byte after the packets of its temporary file, before the next packet or the end.
_PADDING = (bytes([0, _TAG]), bytes([0]))
_SURE_RUN = 4  # after damage, so many packets in a row show that the start of one was found
_MAX_TRIES = 200_000  # to find the starts of packets, in one file


class Batch(NamedTuple):
    packets: Sequence[Any]
    data: bytes
    bounds: list[int]  # in `data`: where each packet starts, and the last one ends


Packets = Batch | None  # None stands for some that were lost


def split(pieces: Iterable[bytes]) -> Iterator[Packets]:
    """Raises Damaged, after the last whole packet, if the trace ends within one."""
    return _Splitter().split(pieces)


def unpack(packet: Any) -> tuple[Packets, int]:
    """The packets inside a compressed one, and how many bytes were unpacked."""
    data = b""
    with suppress(zlib.error, OSError, DecodeError):
        if packet.HasField("compressed_packets"):
            inflater = zlib.decompressobj()
            data = inflater.decompress(packet.compressed_packets, MAX_PACKET_BYTES)
            is_whole = inflater.eof
        else:
            import pyarrow

            stream = pyarrow.CompressedInputStream(pyarrow.BufferReader(packet.zstd_compressed_packets), "zstd")
            data = stream.read(MAX_PACKET_BYTES)
            is_whole = not stream.read(1)
        bounds, _ = _whole_packets(data, 0, len(data))
        if is_whole and bounds[-1] == len(data):
            return Batch(Trace.FromString(data).packet, data, bounds), len(data)
    return None, len(data)


class _Splitter:
    def __init__(self) -> None:
        self._tries = 0
        self._lost = False  # whether the next packet has yet to be found

    def split(self, pieces: Iterable[bytes]) -> Iterator[Packets]:
        rest, fault = b"", None
        try:
            for piece in pieces:
                rest = yield from self._take(rest + piece, is_last=False)
        except Damaged as error:
            fault = error
        rest = yield from self._take(rest, is_last=True)
        if fault or rest:
            raise fault or Damaged(CUT_SHORT)

    def _take(self, data: bytes, is_last: bool) -> Generator[Packets, None, bytes]:
        """Yields the whole packets, and returns the bytes that remain."""
        place = 0
        while place < len(data):
            if self._lost:
                if (place := self._find_start(data, place)) < 0:
                    break
                self._lost = False
            bounds, is_cut = _whole_packets(data, place, len(data))
            packets, place = _decode(data, bounds)
            if packets:
                yield Batch(packets, data, bounds[: len(packets) + 1])
            if place == len(data):
                break
            if place == bounds[-1] and data[place : place + 2] in _PADDING:
                if place + 1 == len(data) and not is_last:
                    return data[place:]
                place += 1
                continue
            # A length that leads past the end of the file is a cut only if no packet follows.
            if place == bounds[-1] and is_cut and not (is_last and self._find_start(data, place + 1) >= 0):
                return data[place:]
            self._lost, place = True, place + 1
            yield None
        return b""

    def _find_start(self, data: bytes, place: int) -> int:
        while (place := data.find(_TAG, place)) >= 0:
            self._tries += 1
            if self._tries > _MAX_TRIES:
                raise Damaged("is too damaged to read further; the events before the damage are kept")
            bounds, _ = _whole_packets(data, place, _SURE_RUN)
            if len(bounds) > _SURE_RUN or bounds[-1] == len(data):
                packets, end = _decode(data, bounds)
                if end == bounds[-1] and all(
                    one.trusted_packet_sequence_id or one.compressed_packets for one in packets
                ):
                    return place
            place += 1
        return -1


def _whole_packets(data: bytes, place: int, most: int) -> tuple[list[int], bool]:
    """Where each packet starts and the last one ends, and whether the next only lacks its end."""
    bounds = [place]
    try:
        for _ in repeat(None, most):
            if data[place] != _TAG:
                return bounds, False
            length = data[place + 1]
            place += 2
            if length > 127:
                length &= 127
                for shift in (7, 14, 21, 28):
                    length |= ((byte := data[place]) & 127) << shift
                    place += 1
                    if byte < 128:
                        break
                if byte > 127 or length > MAX_PACKET_BYTES:
                    return bounds, False
            bounds.append(place := place + length)
    except IndexError:
        pass
    if bounds[-1] > len(data):
        bounds.pop()
    return bounds, True


def _decode(data: bytes, bounds: list[int]) -> tuple[Sequence[Any], int]:
    """The packets before the first invalid one, and where they end."""
    view = memoryview(data)
    with suppress(DecodeError):
        return Trace.FromString(view[bounds[0] : bounds[-1]]).packet, bounds[-1]
    packets: list[Any] = []
    with suppress(DecodeError):
        for start, end in pairwise(bounds):
            packets += Trace.FromString(view[start:end]).packet
    return packets, bounds[len(packets)]
