"""Only the call that holds the lock changes anything, wherever the study lies."""

import os
import shutil
import signal
import subprocess
import time
from pathlib import PureWindowsPath

import pytest

from cohorts import COLUMNS, export
from netgain.files import portable
from netgain.pipeline.folder import Lock, make_work_private
from netgain.pipeline.key import pseudonym_key
from support import ENVIRONMENT, Study, demo_config

CONFIG = {"cohort": {"data": "e.csv", **COLUMNS}, "baseline": {"bootstrap": 20}, "dca": {"thresholds": [0.2]}}
EDITED = CONFIG | {"dca": {"thresholds": [0.3]}}
SUMMARY = "results/dca/summary.csv"
COLLEAGUE = 54321
# What Snakemake says before it reads the Snakefile.
SNAKEMAKES = ("Using workflow specific profile", "Failed to setup log file")


@pytest.fixture
def study(tmp_path):
    export().to_csv(tmp_path / "e.csv", index=False)
    return Study(tmp_path).configure(CONFIG)


def snapshot(study):
    paths = [path for folder in ("results", "work", "logs") for path in (study.folder / folder).rglob("*")]
    return {path: (path.stat().st_mtime_ns, path.read_bytes()) for path in paths if path.is_file()}


def test_calls_during_a_run_change_nothing_and_the_run_keeps_its_settings(study):
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    with subprocess.Popen(
        study.command(SUMMARY), cwd=study.folder, env=ENVIRONMENT, start_new_session=True, **quiet
    ) as first:
        while not (study.folder / "logs/cohort_tables.log").exists():
            assert first.poll() is None
            time.sleep(0.002)
        os.killpg(first.pid, signal.SIGSTOP)
        try:
            study.configure(EDITED)
            before = snapshot(study)
            assert "dca_tables" in study.run("--dry-run").jobs
            (line,) = study.run(fails=True).errors
            assert line.startswith("Another run is using this folder")
            assert snapshot(study) == before
        finally:
            os.killpg(first.pid, signal.SIGCONT)
    assert first.returncode == 0
    assert set(study.table("dca/summary")["threshold"]) == {0.2}
    assert study.run(SUMMARY).jobs == ["baseline_decisions", "dca_tables"]
    assert set(study.table("dca/summary")["threshold"]) == {0.3}


def test_a_dry_run_in_a_new_folder_writes_nothing(study):
    assert "report" in study.run("--dry-run").jobs
    assert not (study.folder / "work").exists()


def test_files_of_unrelated_sections_can_be_targets_together_in_a_new_folder(study):
    targets = ["results/cohort/flow.csv", "results/evidence/pooled.csv"]
    study.configure(CONFIG | demo_config("evidence"))
    assert study.run("--dry-run", *targets).jobs == ["cohort_tables", "evidence_tables"]


def test_the_lock_has_one_holder_and_only_the_holder_removes_it(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    first = Lock()
    second = Lock()
    assert first.take()
    second.release()
    assert not second.take()
    first.release()
    assert second.take()


def as_an_ordinary_user(study, *arguments):
    """Root obeys permissions once it has given up its capabilities."""
    humble = ["setpriv", "--bounding-set=-all", "--inh-caps=-all"] if os.geteuid() == 0 else []
    if humble and not shutil.which("setpriv"):
        pytest.skip("root may write anywhere, and setpriv is not installed")
    command = [*humble, *study.command(*arguments)]
    done = subprocess.run(command, cwd=study.folder, env=ENVIRONMENT, capture_output=True, text=True)
    return done.returncode, [line for line in done.stderr.splitlines() if not line.startswith(SNAKEMAKES)]


def test_a_read_only_folder_gives_one_line(study):
    study.folder.chmod(0o555)
    code, lines = as_an_ordinary_user(study)
    study.folder.chmod(0o755)
    assert code == 1
    assert [line[:28] for line in lines] == ["Error: You may not write in "]


@pytest.mark.skipif(os.geteuid() != 0, reason="only root can give a folder to another user")
def test_a_colleagues_work_folder_runs_if_it_is_open_to_us_and_else_gives_one_line(study):
    work = study.folder / "work"
    work.mkdir(mode=0o700)
    os.chown(work, COLLEAGUE, os.getegid())
    code, (line,) = as_an_ordinary_user(study, "cohort")
    assert code == 1
    assert line.startswith(f"Error: You may not write in {work}.")
    work.chmod(0o770)
    assert as_an_ordinary_user(study, "cohort")[0] == 0


@pytest.mark.parametrize(("before", "after"), [(0o755, 0o700), (0o777, 0o700), (0o750, 0o700), (0o770, 0o770)])
def test_work_is_closed_to_all_but_a_group_that_was_given_it(tmp_path, monkeypatch, before, after):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "work").mkdir()
    (tmp_path / "work").chmod(before)
    assert make_work_private()
    assert (tmp_path / "work").stat().st_mode & 0o777 == after


def test_the_key_needs_no_hard_link(tmp_path, monkeypatch):
    monkeypatch.delattr(os, "link")
    key = pseudonym_key(tmp_path / "key")
    assert (len(key), (tmp_path / "key").stat().st_mode & 0o777) == (32, 0o600)
    assert pseudonym_key(tmp_path / "key") == key


@pytest.mark.parametrize(
    ("path", "shown"),
    [
        (r"D:\exports\ward.xlsx", "ward.xlsx"),
        (r"\\server\share\ward.xlsx", "ward.xlsx"),
        (r"..\ward.xlsx", "ward.xlsx"),
        (r"data\private\ward.xlsx", "data/private/ward.xlsx"),
        (r"c:\users\ann\study\data\ward.xlsx", "data/ward.xlsx"),
    ],
)
def test_a_windows_path_on_any_drive_is_recorded_without_its_user(path, shown):
    assert portable(path, PureWindowsPath(r"C:\Users\Ann\study")) == shown
