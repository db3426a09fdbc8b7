"""Pixels as a PNG file (ISO 15948).

Pillow tries five filters on every row, which takes two thirds of its time and makes a chart's file no smaller.
A large file also holds a small copy of itself for the report, which would otherwise have to decode it again.
"""

import struct

import numpy as np
from numpy.typing import NDArray
from PIL import Image
from zlib_ng import zlib_ng  # three times as fast as zlib

_SIGNATURE = b"\x89PNG\r\n\x1a\n"
_METRES_PER_INCH = 0.0254
# The case of its letters says: optional, private, and to be dropped by any program that edits the picture.
_SCREEN_COPY = b"scRN"
_LARGE = 100_000  # bytes
_SCREEN_PIXELS = 1100
_BAND = 32  # rows
_WHITE = 0xFFFFFFFF  # a pixel's four bytes
_TINTS = 127  # in the small copy, besides white
_RGB = 2  # the standard's colour types
_PALETTE = 3
_DESCRIPTION = b"Description" + bytes(5)  # uncompressed, and of no stated language


def png_bytes(rgba: NDArray[np.uint8], dpi: float, description: str) -> bytes:
    """An opaque image (height, width, 4) as 8-bit RGB, with its resolution and a `Description`."""
    height, width, _ = rgba.shape
    per_metre = round(dpi / _METRES_PER_INCH)
    chunks = {
        b"IHDR": _header(width, height, _RGB),
        b"pHYs": struct.pack(">IIB", per_metre, per_metre, 1),
        b"iTXt": _DESCRIPTION + description.encode(),
        b"IDAT": _compressed(rgba),
    }
    if len(chunks[b"IDAT"]) > _LARGE:
        chunks[_SCREEN_COPY] = _screen_copy(rgba)
    return _file(chunks)


def for_screen(png: bytes) -> tuple[bytes, str]:
    """One of our files as a page embeds it, and its description."""
    chunks = {}
    start = len(_SIGNATURE)
    while start < len(png):
        size, kind = struct.unpack_from(">I4s", png, start)
        chunks[kind] = png[start + 8 : start + 8 + size]
        start += size + 12  # the size, the kind and the checksum take 4 bytes each
    return chunks.get(_SCREEN_COPY, png), chunks.get(b"iTXt", b"").removeprefix(_DESCRIPTION).decode()


def _compressed(rgba: NDArray[np.uint8]) -> bytes:
    """A few rows at a time, which stay in the processor's cache."""
    height, width, _ = rgba.shape
    stream = zlib_ng.compressobj(2)
    rows = np.zeros((_BAND, 1 + 3 * width), dtype=np.uint8)  # each opens with its filter: 0, for none
    parts = []
    for top in range(0, height, _BAND):
        band = Image.fromarray(rgba[top : top + _BAND])
        rows[: band.height, 1:] = np.frombuffer(band.tobytes("raw", "RGB"), dtype=np.uint8).reshape(band.height, -1)
        parts.append(stream.compress(rows[: band.height].data))
    return b"".join([*parts, stream.flush()])


def _screen_copy(rgba: NDArray[np.uint8]) -> bytes:
    """With fewer pixels and a palette, about an eighth of the bytes.

    Most of a chart is white, so only the rest is matched to the palette. That also keeps the white pure.
    """
    small = Image.frombuffer("RGBX", rgba.shape[1::-1], rgba, "raw", "RGBX", 0, 1)
    small = small.reduce(max(1, round(small.width / _SCREEN_PIXELS)))
    pixels = np.asarray(small).view(np.uint32)[..., 0]
    is_ink = pixels != _WHITE
    ink = pixels[is_ink]
    strip = Image.frombuffer("RGBX", (len(ink), 1), ink, "raw", "RGBX", 0, 1)
    tints = strip.convert("RGB").quantize(_TINTS, Image.Quantize.FASTOCTREE)
    rows = np.zeros((small.height, 1 + small.width), dtype=np.uint8)  # each opens with its filter; white is 0
    rows[:, 1:][is_ink] = 1 + np.asarray(tints)[0]
    return _file(
        {
            b"IHDR": _header(small.width, small.height, _PALETTE),
            b"PLTE": bytes([255, 255, 255, *(tints.getpalette() or ())]),
            b"IDAT": zlib_ng.compress(rows.data, 3),
        }
    )


def _header(width: int, height: int, colour_type: int) -> bytes:
    return struct.pack(">IIBBBBB", width, height, 8, colour_type, 0, 0, 0)  # 8 bits, and the standard methods


def _file(chunks: dict[bytes, bytes]) -> bytes:
    return b"".join([_SIGNATURE, *(_chunk(kind, content) for kind, content in chunks.items()), _chunk(b"IEND", b"")])


def _chunk(kind: bytes, content: bytes) -> bytes:
    return struct.pack(">I", len(content)) + kind + content + struct.pack(">I", zlib_ng.crc32(kind + content))
