"""Pixels as a PNG file (ISO 15948).

Pillow tries five filters on every row, which takes two thirds of its time and makes a chart's file no smaller.
"""

import struct
import zlib

import numpy as np
from numpy.typing import NDArray
from PIL import Image

_SIGNATURE = b"\x89PNG\r\n\x1a\n"
_METRES_PER_INCH = 0.0254


def png_bytes(rgba: NDArray[np.uint8], dpi: float, description: str) -> bytes:
    """An opaque image (height, width, 4) as 8-bit RGB, with its resolution and a `Description`."""
    height, width, _ = rgba.shape
    rgb = np.frombuffer(Image.fromarray(rgba).tobytes("raw", "RGB"), dtype=np.uint8)
    rows = np.zeros((height, 1 + 3 * width), dtype=np.uint8)  # each opens with its filter: 0, for none
    rows[:, 1:] = rgb.reshape(height, -1)
    per_metre = round(dpi / _METRES_PER_INCH)
    chunks = {
        b"IHDR": struct.pack(">IIBBBBB", width, height, 8, 2, 0, 0, 0),  # 8 bits, RGB, and the standard methods
        b"pHYs": struct.pack(">IIB", per_metre, per_metre, 1),
        b"iTXt": b"Description" + bytes(5) + description.encode(),  # uncompressed, and of no stated language
        b"IDAT": zlib.compress(rows.data, 3),
        b"IEND": b"",
    }
    return _SIGNATURE + b"".join(_chunk(kind, content) for kind, content in chunks.items())


def _chunk(kind: bytes, content: bytes) -> bytes:
    return struct.pack(">I", len(content)) + kind + content + struct.pack(">I", zlib.crc32(kind + content))
