"""After an interruption, the next run ends byte-equal to an undisturbed one."""

import os
import resource
import signal
import subprocess
import time

import pytest

from cohorts import COLUMNS, export
from support import ENVIRONMENT, Study

DATA = "data/private/mes données.csv"
CONFIG = {"cohort": {"data": DATA, **COLUMNS}, "baseline": {"bootstrap": 200}, "figures": {"dpi": 50}}
KEY = "data/private/pseudonym.key"


def new_study(folder):
    study = Study(folder).configure(CONFIG)
    (folder / "data/private").mkdir()
    export().to_csv(folder / DATA, index=False)
    (folder / KEY).write_text("5a" * 32 + "\n")
    return study


@pytest.fixture(scope="module")
def undisturbed(tmp_path_factory):
    study = new_study(tmp_path_factory.mktemp("undisturbed"))
    study.run()
    return study


@pytest.fixture
def study(tmp_path):
    return new_study(tmp_path / "étude à deux")


def interrupt(study, moment, how):
    """Send the signal to the run's own process group as soon as a file matches `moment`."""
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    with subprocess.Popen(
        study.command(),
        cwd=study.folder,
        env=ENVIRONMENT,
        start_new_session=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
        **quiet,
    ) as run:
        while not any(study.folder.glob(moment)):
            assert run.poll() is None
            time.sleep(0.002)
        os.killpg(run.pid, how)
    assert run.returncode != 0


def assert_recovers(study, undisturbed):
    study.run()
    assert study.results() == undisturbed.results()
    for path in (DATA, KEY, "work/cohort/extract.csv"):
        assert (study.folder / path).read_bytes() == (undisturbed.folder / path).read_bytes()


def test_ctrl_c(study, undisturbed):
    interrupt(study, "logs/baseline_refit.log", signal.SIGINT)
    assert_recovers(study, undisturbed)


def test_kill_while_reading_fitting_and_drawing(study, undisturbed):
    for moment in ("logs/cohort_tables.log", "results/baseline/*coefficients.csv*", "results/dca/*decision_curve.png*"):
        interrupt(study, moment, signal.SIGKILL)
        study.run("--unlock")
    assert_recovers(study, undisturbed)


def test_kill_and_then_the_loss_of_snakemakes_records(study, undisturbed):
    interrupt(study, "results/dca/*summary.csv*", signal.SIGKILL)
    subprocess.run(["rm", "-r", study.folder / ".snakemake"], check=True)
    assert_recovers(study, undisturbed)


def test_a_disk_that_takes_no_more(study, undisturbed):
    """A cap on the size of files makes writes fail part-way, as a full disk does."""
    done = subprocess.run(
        study.command(),
        cwd=study.folder,
        env=ENVIRONMENT | {"PYTHONDONTWRITEBYTECODE": "1"},
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (30_000, 30_000)),
        capture_output=True,
        text=True,
    )
    assert "Error: work/cohort/extract.csv: File too large." in done.stdout + done.stderr
    assert not study.results()
    assert_recovers(study, undisturbed)
