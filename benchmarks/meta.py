"""The meta-analysis job on small and large tables, and its effective draws per second beside JAGS's."""

import re
import resource
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.special import expit

from benchmarks.timing import ROOT, Row, children_cpu, has_r, rscript, unshipped
from netgain.mcmc.diagnostics import diagnose
from support import Study, demo_config

SIX = ROOT / "data" / "meta" / "adnex_six.csv"


def simulated(studies, seed=1):
    """Counts of validation studies of 40 to 700 patients."""
    rng = np.random.default_rng(seed)
    covariance = 0.5 * np.array([[1, 0.6, -0.5], [0.6, 1, -0.5], [-0.5, -0.5, 1]])
    prevalence, sensitivity, specificity = expit(rng.multivariate_normal([-0.8, 2.7, 1.2], covariance, studies)).T
    size = rng.integers(40, 700, studies)
    events = rng.binomial(size, prevalence)
    tp, tn = rng.binomial(events, sensitivity), rng.binomial(size - events, specificity)
    return pd.DataFrame({"study": range(studies), "tp": tp, "tn": tn, "n_event": events, "n_nonevent": size - events})


def job(folder, task, counts, jags_draws=0, **keys):
    """The whole process that fits and writes every table; JAGS is timed on sampling alone."""
    study = Study(tempfile.mkdtemp(dir=folder))
    counts.to_csv(file := study.folder / "counts.csv", index=False)
    analysis = {"data": "counts.csv", "threshold": 0.1, "known_prevalence": 0.5, **keys}
    study.configure({"meta": {"a": analysis}}).run("results/meta/a/summary.csv")
    seconds = float(re.search(r"Done in ([\d.]+)", (study.folder / "logs/meta_fit/a.log").read_text())[1])
    checks, run = study.table("meta/a/diagnostics"), study.table("meta/a/settings").set_index("key")["value"]
    ess = checks.query("scope == 'parameter'")["ess_bulk"].min()
    note = f"least ESS {ess:,.0f}, R-hat {checks['rhat'].max():.3f}, rounds {run['rounds']}, {run['stop_reason']}"
    if not (jags_draws and has_r("rjags")):
        return Row(task, seconds, note=note)
    peer_seconds = float(rscript("meta.R", file, jags_draws, study.folder / "jags.bin"))
    theirs = np.fromfile(study.folder / "jags.bin").reshape(4, jags_draws, 9).transpose(2, 0, 1)
    ours, found = np.array(list(np.load(study.folder / "work/meta/a/draws.npz").values())), diagnose(theirs)
    apart = np.abs(ours.mean(axis=(1, 2)) - theirs.mean(axis=(1, 2))) / ours.std(axis=(1, 2))
    note += (
        f"; JAGS's time is scaled to that ESS from {found.ess_bulk.min():,.0f} in {peer_seconds:.1f} s; "
        f"means within {apart.max():.2f} posterior SD"
    )
    return Row(task, seconds, "JAGS", peer_seconds * ess / found.ess_bulk.min(), note)


def run():
    with tempfile.TemporaryDirectory() as folder:
        if adnex := unshipped("data/meta/adnex.csv"):
            yield job(folder, "ADNEX, 36 studies: fit, value of information, tables", pd.read_csv(adnex), 10_000)
        else:
            yield job(folder, "36 simulated studies: fit, value of information, tables", simulated(36), 10_000)
        yield job(folder, "The same job, 5 ADNEX studies", pd.read_csv(SIX)[:5], 30_000)
        yield job(folder, "The same job, 5 simulated studies", simulated(5), 30_000)
        yield job(folder, "3 ADNEX studies, Wishart prior", pd.read_csv(SIX)[:3], prior="wishart")
        row = job(folder, "200 simulated studies", simulated(200))
        peak = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / 1024
        yield Row(row.task, row.seconds, note=f"{row.note}; at most {peak:,.0f} MB")
        study = Study(Path(folder, "demo")).configure(demo_config("cohort", "meta"))
        study.run("cohort")
        yield Row("The demo's two analyses with figures, through Snakemake", children_cpu(lambda: study.run("meta"))[0])
