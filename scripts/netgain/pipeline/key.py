"""The pseudonym key: made on first use, readable by its owner alone, and never rewritten."""

import os
import re
import secrets
import tempfile
from contextlib import suppress
from pathlib import Path

from netgain.errors import InputError


def pseudonym_key(path: Path) -> bytes:
    """The 256-bit key in `path`, stored as 64 hexadecimal digits."""
    if not path.exists():
        path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        with tempfile.NamedTemporaryFile("w", dir=path.parent) as draft:  # created with mode 0600
            draft.write(secrets.token_hex(32) + "\n")
            draft.flush()
            os.fsync(draft.fileno())
            with suppress(FileExistsError):  # unlike a rename, a link never replaces another run's key
                os.link(draft.name, path)
    text = path.read_bytes().strip()
    if not re.fullmatch(rb"[0-9a-f]{64}", text):
        raise InputError(f"{path} is not a pseudonym key. Restore it, or move it away to start with new codes.")
    return bytes.fromhex(text.decode())
