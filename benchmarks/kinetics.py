"""The sampler beside JAGS, and the workflow on the demo. Speed is the least bulk ESS of any population quantity.

Each fit is a fresh process: imports, reading, warm-up, sampling and diagnostics all count. Compiling is timed apart.
"""

import json
import logging
import os
import resource
import subprocess
import sys
import tempfile
from pathlib import Path

import pandas as pd

from benchmarks.timing import ROOT, Row, children_cpu, figure, has_r, rscript
from netgain.mcmc.diagnostics import diagnose

REFERENCE = ROOT / "tests/reference/kinetics"
JAGS_ITERATIONS = {"independent": 10_000, "kronecker": 6000}


def fit_once(analysis, model):
    """Print the least ESS and largest R-hat of one fit."""
    from netgain.analyses.kinetics.priors import Priors
    from netgain.analyses.kinetics.sampler import sample
    from netgain.analyses.kinetics.settings_typed import CurveFitSettings, MeasurementSettings
    from netgain.analyses.kinetics.study import prepare
    from netgain.config.load import check_config
    from netgain.core.streams import stream
    from netgain.core.typed import typed
    from netgain.tables.reader import read_table

    logging.disable()
    values = check_config({"kinetics": {"a": analysis}}, ROOT)["kinetics"]["a"] | {"seed": 1}
    settings = typed(CurveFitSettings, values)
    (panel,) = prepare(typed(MeasurementSettings, values), read_table, "a")[0].panels
    priors = Priors.of(settings.priors, model, panel)
    found = sample(panel, priors, stream(1), settings.sampler, noise=settings.noise).diagnostics
    print(json.dumps([found.ess_bulk.min(), found.rhat.max()]))


def compiling():
    """CPU seconds with an empty cache, less those with a full one."""
    command = [sys.executable, "-c", "from netgain.analyses.kinetics.sampler import compile_moves; compile_moves()"]
    with tempfile.TemporaryDirectory() as folder:
        environment = os.environ | {"NUMBA_CACHE_DIR": folder}
        cold, warm = (children_cpu(lambda: subprocess.run(command, env=environment, check=True))[0] for _ in range(2))
    subprocess.run(command, check=True)
    return cold - warm


def simulated(name):
    return {"data": str(REFERENCE / f"{name}.csv"), "priors": "seed"}


def timed_fit(analysis, model):
    """CPU seconds, least ESS and a note."""
    command = [sys.executable, "-m", "benchmarks.kinetics", json.dumps([analysis, model])]
    seconds, done = children_cpu(lambda: subprocess.run(command, cwd=ROOT, check=True, capture_output=True))
    ess, rhat = json.loads(done.stdout)
    return seconds, ess, f"{figure(ess / seconds)} ESS/s (ESS {ess:.0f}, R-hat {rhat:.3f})"


def jags_rate(model, folder):
    out, iterations = Path(folder, "draws.csv"), JAGS_ITERATIONS[model]
    seconds, _ = children_cpu(lambda: rscript("kinetics.R", REFERENCE / "sim_dense.csv", model, iterations, out))
    draws = pd.read_csv(out).to_numpy().T
    return diagnose(draws.reshape(len(draws), 2, -1)).ess_bulk.min() / seconds


def workflow(config):
    """CPU seconds of the section, figures included, and the peak memory in MB of any process so far."""
    from support import Study

    with tempfile.TemporaryDirectory() as folder:
        seconds, _ = children_cpu(lambda: Study(folder).configure(config).run("kinetics"))
    return seconds, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / 1024


def run():
    from support import demo_config

    yield Row("Compiling the sampler, once per installation", compiling())
    for model in ("independent", "kronecker"):
        seconds, ess, note = timed_fit(simulated("sim_dense"), model)
        task = f"30 simulated subjects, 11 visits, {model}"
        if not has_r("rjags"):
            yield Row(task, seconds, note=note)
            continue
        with tempfile.TemporaryDirectory() as folder:
            rate = jags_rate(model, folder)
        note += f"; JAGS {rate:.3g} ESS/s over 2 chains of {JAGS_ITERATIONS[model]:,}, scaled to the same ESS"
        yield Row(task, seconds, "JAGS", ess / rate, note)
    yield Row("The demo's kinetics through the workflow, figures included", workflow(demo_config("kinetics"))[0])


if __name__ == "__main__":
    fit_once(*json.loads(sys.argv[1]))
