"""The workflow as users run it: the demo, reruns, and large cohorts. Wall times are on two cores."""

import os
import re
import shutil
import subprocess
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.special import expit

from benchmarks.timing import ROOT, Row, unshipped
from support import ENVIRONMENT, NETGAIN, Study, demo_config

CORE = ["results/dca/summary.csv", "results/baseline/performance.csv"]


@dataclass(frozen=True)
class RunTime:
    wall: float
    cpu: float
    peak_mb: float


def run_time(study, *arguments):
    """Of `netgain run` on two cores."""
    start = time.perf_counter()
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    job = subprocess.Popen([*NETGAIN, "run", "--cores=2", *arguments], cwd=study.folder, env=ENVIRONMENT, **quiet)
    _, status, usage = os.wait4(job.pid, 0)
    if status:
        raise RuntimeError(f"The run in {study.folder} failed")
    return RunTime(time.perf_counter() - start, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024)


def timed(task, study, *arguments):
    took = run_time(study, *arguments)
    return Row(task, took.cpu, note=f"wall {took.wall:.1f} s; largest process {took.peak_mb:,.0f} MB")


def simulated_export(path, admissions, patients, age_decimals):
    rng = np.random.default_rng(admissions)
    patient = rng.permutation(np.append(np.arange(patients), rng.integers(patients, size=admissions - patients)))
    x = rng.random((admissions, 7)) < [0.4, 0.2, 0.1, 0.13, 0.03, 0.3, 0.03]
    age = rng.uniform(18, 90, admissions).round(age_decimals)
    risk = expit(-5.5 + x @ [0.7, 0.8, 0.8, 0.9, 1.1, 1.5, 1.6] + 0.02 * (age - 55))
    frame = pd.DataFrame(x.astype(int), columns=list("abcdefg")).assign(
        patient=patient,
        stay=np.arange(admissions),
        day=np.datetime64("2010-01-01") + rng.integers(3650, size=admissions),
        age=age,
        event=(rng.random(admissions) < risk).astype(int),
    )
    frame.to_csv(path, index=False)


def slowest_jobs(folder):
    """The demo again, with Snakemake's `benchmark:` on every job."""
    study = Study(folder, root=folder).configure(demo_config())
    shutil.copy(ROOT / "Snakefile", folder)
    for part in ("workflow", "scripts/steps", "profiles"):
        shutil.copytree(ROOT / part, folder / part)
    for rules in folder.glob("workflow/rules/*.smk"):
        rules.write_text(re.sub(r'( +)log:\n(.*)",\n', r'\g<0>\1benchmark:\n\2.tsv"\n', rules.read_text()))
    study.run(cores=2)
    files = {
        path.relative_to(folder / "logs").as_posix().split(".log")[0]: path for path in folder.glob("logs/**/*.tsv")
    }
    jobs = pd.DataFrame({name: pd.read_csv(path, sep="\t").iloc[0] for name, path in files.items()}).T
    for name, job in jobs.sort_values("s", ascending=False).head(3).iterrows():
        yield Row(
            f"Of {len(jobs)} jobs, `{name}`", job["cpu_time"], note=f"wall {job['s']:.1f} s; {job['max_rss']:.0f} MB"
        )


def demo(folder):
    config = demo_config()
    study = Study(folder / "demo").configure(config)
    yield timed("The whole demo, from nothing", study)
    yield timed("Nothing to do", study)
    config["dca"]["mcid_fraction"] = 0.25
    yield timed("A `dca` edit, and its table", study.configure(config), CORE[0])
    yield from slowest_jobs(folder / "jobs")
    config = demo_config("seed", "cohort", "baseline", "dca", "copula", "evidence", "layer", "sweeps")
    for section, scenario in (("layer", "primary"), ("sweeps", "ceiling")):
        config[section]["scenarios"] = {scenario: config[section]["scenarios"][scenario]}
    del config["sweeps"]["polygenic"]
    yield timed("Cohort to report, with `primary` and `ceiling` only", Study(folder / "main").configure(config))


def small_study(folder):
    rng = np.random.default_rng(1)
    x = rng.random((1000, 5)) < 0.3
    event = rng.logistic(size=1000) < -2.5 + x @ [1, 0.8, 0.5, 0.5, 1]
    frame = pd.DataFrame(x, columns=list("abcde")).assign(y=event, pid=np.arange(1000)).astype(int)
    cohort = {"data": "e.csv", "patient": "pid", "outcome": "y", "predictors": list("abcde")}
    study = Study(folder / "small").configure({"cohort": cohort, "baseline": {}, "dca": {}})
    frame.to_csv(study.folder / "e.csv", index=False)
    yield timed("A cohort of 1,000 simulated rows, to both reports", study)
    yield timed("The same again, with nothing to do", study)


def cohorts(folder):
    ids = {"patient": "patient", "admission": "stay", "date": "day", "outcome": "event"}
    spline = "rcs(age, 4) + a + b + c + d + e + f + g"
    for admissions, patients, decimals, formula, words in [
        (40_000, 16_000, 0, None, "7 yes/no predictors"),
        (40_000, 16_000, 6, spline, "a spline, every row distinct"),
        (1_000_000, 400_000, 0, None, "7 yes/no predictors"),
        (1_000_000, 400_000, 0, spline, "a spline of age in years"),
        (1_000_000, 400_000, 6, spline, "a spline, nearly every row distinct"),
    ]:
        study = Study(folder / f"{admissions} {decimals} {words[:3]}")
        simulated_export(study.folder / "e.csv", admissions, patients, decimals)
        cohort = {"data": "e.csv", **ids, "predictors": [*"abcdefg", *["age"] * bool(formula)]}
        study.configure({"cohort": cohort, "baseline": {"formula": formula}})
        yield timed(f"Cohort, baseline and dca: {admissions:,} simulated admissions, {words}", study, *CORE)
    if gusto := unshipped("data/large/gusto.csv.gz"):
        others = ["SEX", "DIA", "HYP", "HRT", "HIG", "SHO", "TTR"]
        cohort = {"data": str(gusto), "outcome": "DAY30", "predictors": ["AGE", *others]}
        config = {"cohort": cohort, "baseline": {"formula": " + ".join(["rcs(AGE, 4)", *others])}}
        yield timed(
            "The same on GUSTO-I, 40,830 patients, a spline of age", Study(folder / "gusto").configure(config), *CORE
        )


def run():
    with tempfile.TemporaryDirectory() as folder:
        yield from demo(Path(folder))
        yield from small_study(Path(folder))
        yield from cohorts(Path(folder))
