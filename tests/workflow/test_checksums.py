"""A remembered checksum never stands for a file that has changed."""

import hashlib
import os
from pathlib import Path

import pytest

from netgain.pipeline import checksums


@pytest.fixture
def reads(monkeypatch, tmp_path):
    """The files that have been hashed, in an empty study."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(checksums, "_known", {})
    paths = []
    sha256 = checksums.sha256
    monkeypatch.setattr(checksums, "sha256", lambda path: paths.append(path) or sha256(path))
    Path("a.csv").write_bytes(b"1")
    return paths


def test_a_settled_file_is_read_once_across_runs_until_it_changes(reads, monkeypatch, tmp_path):
    monkeypatch.setattr(checksums, "_SETTLED_NS", -(10**9))
    first = checksums.checksum("a.csv")
    checksums.keep(tmp_path)
    checksums._known.clear()
    checksums.recall()
    assert checksums.checksums(["a.csv", "absent.csv", "work"]) == {"a.csv": first}
    assert reads == ["a.csv"]

    # An edit in place, of the same size, with the old time of modification put back.
    before = Path("a.csv").stat()
    while Path("a.csv").stat().st_ctime_ns == before.st_ctime_ns:
        Path("a.csv").write_bytes(b"2")
        os.utime("a.csv", ns=(before.st_atime_ns, before.st_mtime_ns))
    assert checksums.checksum("a.csv") == hashlib.sha256(b"2").hexdigest() != first


def test_a_file_that_was_just_written_is_read_every_time(reads, monkeypatch):
    monkeypatch.setattr(checksums, "_SETTLED_NS", 3600 * 10**9)
    assert checksums.checksum("a.csv") == checksums.checksum("a.csv")
    assert len(reads) == 2


def test_a_record_that_was_cut_short_is_ignored(reads):
    Path("work").mkdir()
    Path("work/checksums.json").write_text('{"a.csv": ["1')
    checksums.recall()
    assert checksums.checksum("a.csv") == hashlib.sha256(b"1").hexdigest()
