"""Checksums, and writing a file whole or not at all."""

import hashlib
import os
from pathlib import Path


def sha256(path: str | Path) -> str:
    with Path(path).open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def stage(path: Path, content: bytes) -> Path:
    """Write `content` beside `path`, ready to be renamed. The name is fixed, so a rerun clears a crash's."""
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{path.name}.part")
    try:
        draft.write_bytes(content)
    except OSError as error:
        draft.unlink(missing_ok=True)
        raise OSError(error.errno, error.strerror, str(path)) from None
    return draft


def portable(path: str) -> str:
    """A path that names no user or machine: relative if it is inside the study's folder, else its name."""
    relative = Path(os.path.relpath(path))
    return relative.name if ".." in relative.parts else relative.as_posix()
