"""Pixels as a PNG file (ISO 15948).

Pillow tries five filters on every row, which takes two thirds of its time and makes a chart's file no smaller.
A large file also holds a small copy of itself for the report, which would otherwise have to decode it again.
"""

import io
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
_DESCRIPTION = b"Description" + bytes(5)  # uncompressed, and of no stated language


def png_bytes(rgba: NDArray[np.uint8], dpi: float, description: str) -> bytes:
    """An opaque image (height, width, 4) as 8-bit RGB, with its resolution and a `Description`."""
    height, width, _ = rgba.shape
    per_metre = round(dpi / _METRES_PER_INCH)
    chunks = {
        b"IHDR": struct.pack(">IIBBBBB", width, height, 8, 2, 0, 0, 0),  # 8 bits, RGB, and the standard methods
        b"pHYs": struct.pack(">IIB", per_metre, per_metre, 1),
        b"iTXt": _DESCRIPTION + description.encode(),
        b"IDAT": _compressed(rgba),
    }
    if len(chunks[b"IDAT"]) > _LARGE:
        chunks[_SCREEN_COPY] = _screen_copy(rgba)
    chunks[b"IEND"] = b""
    return _SIGNATURE + b"".join(_chunk(kind, content) for kind, content in chunks.items())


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
    """With fewer pixels and a palette, about an eighth of the bytes."""
    height, width, _ = rgba.shape
    image = Image.frombuffer("RGBX", (width, height), rgba, "raw", "RGBX", 0, 1)
    small = image.reduce(max(1, round(width / _SCREEN_PIXELS))).convert("RGB")
    indexed = small.quantize(128, Image.Quantize.FASTOCTREE, dither=Image.Dither.NONE)
    # The background is averaged with the palest tints, and would show as grey on the page.
    indexed.putpalette([255 if level > 250 else level for level in indexed.getpalette() or ()])
    out = io.BytesIO()
    indexed.save(out, "png", compress_level=3)
    return out.getvalue()


def _chunk(kind: bytes, content: bytes) -> bytes:
    return struct.pack(">I", len(content)) + kind + content + struct.pack(">I", zlib_ng.crc32(kind + content))
