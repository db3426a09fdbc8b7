"""How jobs start, and what they ask of a cluster."""

import os
import re
import signal
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import nullcontext
from types import SimpleNamespace

import pytest

from netgain.config.schema import DataFile
from netgain.pipeline.resources import memory_mb
from netgain.pipeline.settings import SettingsFiles
from netgain.pipeline.workers import CAN_FORK, COMMON_MODULES, Forks, run_alone


@pytest.fixture(params=["forked", "alone"])
def run(request, tmp_path):
    """Runs a script's text, and returns its exit code."""
    if request.param == "forked" and not CAN_FORK:
        pytest.skip("jobs are not forked on this system")
    workers = Forks()
    start = workers.run if request.param == "forked" else run_alone

    def run_text(text):
        (tmp_path / "a step.py").write_text(text)
        return start(str(tmp_path / "a step.py"), nullcontext)

    run_text.start = start
    yield run_text
    workers.close()


def test_a_job_sees_nothing_of_the_one_before(run):
    assert run("import json; json.patient = 'Zebulon'") == 0
    assert run("import json; assert not hasattr(json, 'patient')") == 0


def test_each_way_to_fail_is_reported_and_the_next_job_runs(run):
    assert run("raise SystemExit(1)") == 1
    assert run("import no_such_module") == 1
    assert run("import os; os.kill(os.getpid(), 9)") == -signal.SIGKILL
    assert run("print('0')") == 0


def test_blas_has_one_thread(run):
    assert run("import os; assert os.environ['OPENBLAS_NUM_THREADS'] == '1'") == 0


@pytest.mark.skipif(not CAN_FORK, reason="jobs are not forked on this system")
def test_the_worker_has_one_thread_when_it_forks(tmp_path):
    script = tmp_path / "step.py"
    imports = ", ".join(["os", *COMMON_MODULES, "netgain.pipeline.rehearsal"])
    script.write_text(f"import {imports}\n" + "assert len(os.listdir(f'/proc/{os.getppid()}/task')) == 1")
    workers = Forks()
    assert workers.run(str(script), nullcontext) == 0
    workers.close()


def test_jobs_run_side_by_side(run, tmp_path):
    def job(own, other):
        """It ends only once it has seen the other job."""
        script = tmp_path / f"{own}.py"
        script.write_text(
            f"import os, time\nopen({str(tmp_path / own)!r}, 'w')\n"
            f"while not os.path.exists({str(tmp_path / other)!r}): time.sleep(0.01)\nraise SystemExit({own == 'a'})"
        )
        return run.start(str(script), nullcontext)

    with ThreadPoolExecutor() as pool:
        assert list(pool.map(job, "ab", "ba", timeout=60)) == [1, 0]


@pytest.mark.skipif(not CAN_FORK, reason="jobs are not forked on this system")
def test_a_killed_worker_fails_its_job(tmp_path):
    script = tmp_path / "step.py"
    script.write_text("import os; os.kill(os.getppid(), 9)")
    workers = Forks()
    assert workers.run(str(script), nullcontext) == 1
    workers.close()


def test_the_interpreters_path_may_hold_spaces_and_brackets(run, tmp_path, monkeypatch):
    (tmp_path / "my env (x86)").symlink_to(sys.prefix)
    python = tmp_path / "my env (x86)" / os.path.relpath(sys.executable, sys.prefix)
    monkeypatch.setattr(sys, "executable", str(python))
    assert run("import sys; assert 'my env' in sys.executable") == 0


def sparse_file(path, megabytes):
    with path.open("wb") as file:
        file.truncate(megabytes * 1_000_000)
    return path


def test_memory_follows_the_data_and_doubles_with_each_attempt(tmp_path):
    class Inputs(list):
        settings = "work/settings/step.json"

    settings = SettingsFiles({}, str)
    settings("step", data=DataFile(str(sparse_file(tmp_path / "export.xlsx", 100))))
    ask = memory_mb(1000, settings)
    assert [ask(SimpleNamespace(), Inputs(), attempt) for attempt in (1, 2, 3)] == [6000, 12000, 24000]
    assert ask(SimpleNamespace(), Inputs([str(sparse_file(tmp_path / "cohort.pkl", 100))]), 1) == 7500


def test_rules_ask_for_that_memory_unless_the_user_has_set_it(study):
    sparse_file(study.folder / "e.csv", 100)
    study.configure({"cohort": {"data": "e.csv", "outcome": "y", "predictors": ["x"]}})
    options = ["--dry-run", "--set-resources", "baseline_refit:mem_mb=777"]
    output = study.run("results/baseline/coefficients.csv", *options).output
    assert re.findall(r"resources: .*\bmem_mb=(\d+)", output) == [str(3000 + 1500), "777"]


@pytest.mark.parametrize(("megabytes", "threads"), [(1, []), (100, ["4"])])
def test_only_a_large_cohort_is_resampled_on_several_cores(study, megabytes, threads):
    sparse_file(study.folder / "e.csv", megabytes)
    study.configure({"cohort": {"data": "e.csv", "outcome": "y", "predictors": ["x"]}})
    output = study.run("results/baseline/coefficients.csv", "--dry-run", cores=8).output
    assert re.findall(r"threads: (\d+)", output) == threads


def test_only_the_order_of_lookups_is_forgotten():
    def content(**values):
        settings = SettingsFiles({"derived": {"root": "."}}, str)
        settings("step", **values)
        return settings.content("work/settings/step.json")

    assert content(levels={"a": ["x", "y"], "b": ["u"]}) == content(levels={"b": ["u"], "a": ["x", "y"]})
    assert content(levels={"a": ["x", "y"]}) != content(levels={"a": ["y", "x"]})
    assert content(formulas={"a": "y ~ a", "b": "y ~ b"}) != content(formulas={"b": "y ~ b", "a": "y ~ a"})
