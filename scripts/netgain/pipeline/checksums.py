"""Files' checksums, each computed once for as long as the file system shows that the file has not changed.

A program can set a file's time of modification back, but not its time of change. Git trusts the same signs.
"""

import json
import os
import time
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from netgain.files import sha256, write_whole

_KEPT = Path("work/checksums.json")
# Some file systems count time in steps of two seconds. A younger file could change again without showing it.
_SETTLED_NS = 2_100_000_000
# By path: the file's version, and its checksum.
_known: dict[str, list[str]] = {}


def checksums(paths: Iterable[str]) -> dict[str, str]:
    """Of those paths that are files."""
    found = {str(path): checksum(str(path)) for path in paths}
    return {path: own for path, own in found.items() if own}


def checksum(path: str) -> str | None:
    """None if there is no such file."""
    if not Path(path).is_file():
        return None
    now = time.time_ns()
    status = Path(path).stat()
    version = version_of(status)
    if (earlier := _known.get(path)) and earlier[0] == version:
        return earlier[1]
    found = sha256(path)
    if now - max(status.st_mtime_ns, status.st_ctime_ns) > _SETTLED_NS:
        _known[path] = [version, found]
    return found


def version_of(status: os.stat_result) -> str:
    """What changes when a file does: its inode, size and two times."""
    return f"{status.st_ino} {status.st_size} {status.st_mtime_ns} {status.st_ctime_ns}"


def recall() -> None:
    """Take on what an earlier run kept. Without it, every file is read again."""
    with suppress(OSError, ValueError):
        _known.update(json.loads(_KEPT.read_bytes()))


def keep(study: Path) -> None:
    """For the next run. Only a call that holds the folder may do so."""
    with suppress(OSError):
        write_whole(study / _KEPT, json.dumps(_known).encode())
