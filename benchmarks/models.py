"""Model comparison beside rms, statsmodels and dcurves, on simulated MGUS cohorts (18 df, four outcome levels).

dcurves is timed if this Python has it, or the one named by the environment variable DCURVES_PYTHON.
"""

import os
import subprocess
import sys
import tempfile
from importlib.util import find_spec
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.special import expit
from statsmodels.discrete.discrete_model import Logit
from statsmodels.miscmodels.ordinal_model import OrderedModel

import netgain
from benchmarks.models_data import FORMULA, cohort
from benchmarks.timing import ROOT, Row, cpu, has_r, rscript
from netgain.analyses.models.penalty import penalty_trace
from netgain.core.streams import stream
from netgain.evaluation.decision_curves import DecisionCurves
from netgain.evaluation.evaluate import evaluate
from netgain.evaluation.indices import Indices, index_tables
from netgain.evaluation.resamples import bootstrap
from netgain.evaluation.scores import Scores
from netgain.prediction.indices import fit_indices
from netgain.prediction.model import Model
from netgain.regression.formula import parse_formula
from netgain.sample.rows import Coding, Rows
from netgain.sample.sample import Sample

RESAMPLES = 200
PENALTIES = np.linspace(0, 1, 11)
GRID = np.linspace(0, 1, 1001).round(12)


def run():
    yield from compare(cohort(1_043), FORMULA, "1,043 rows", peer_resamples=40, peer_penalties=10, repeats=5)
    yield from compare(cohort(40_000), FORMULA, "40,000 rows", peer_resamples=4, peer_penalties=4, repeats=2)


def compare(data, formula, size, *, peer_resamples, peer_penalties, repeats):
    """Rows for the four tasks. rms runs fewer resamples and penalties, and its time is scaled up."""
    parsed = parse_formula(formula)
    data = data[[parsed.outcome, *parsed.variables]]

    def fit():
        model = Model.of(Sample.of(Rows(data), Coding(parsed.outcome)), parsed)
        return model, fit_indices(model)

    fitting, (model, indices) = cpu(fit, 2 * repeats)
    checking, _ = cpu(lambda: netgain.fit(data, formula).indices, 2 * repeats)
    validating, _ = cpu(lambda: _validated(model), repeats)
    tracing, trace = cpu(lambda: penalty_trace(model, PENALTIES, PENALTIES), repeats)
    ours = {"Fit and indices": fitting, f"Validation and calibration, {RESAMPLES} resamples": validating}
    ours[f"{len(trace)} penalties"] = tracing
    peers = [()] * len(ours)
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder, "data.csv")
        if has_r("rms"):
            data.to_csv(file, index=False)
            version, *values = rscript("models.R", file, formula, peer_resamples, peer_penalties, 2 * repeats).split()
            once, resampled, traced, lr, dxy = map(float, values)
            agreement = f"LR differs by {abs(lr - indices['lr_chi2']):.0e}, Dxy by {abs(dxy - indices['dxy']):.0e}"
            peers = [
                (f"rms {version}", once, agreement),
                (f"rms {version}", resampled * RESAMPLES / peer_resamples, f"peer scaled from {peer_resamples}"),
                (f"rms {version}", traced * len(trace) / peer_penalties, f"peer scaled from {peer_penalties}"),
            ]
        yield from (Row(f"{task}, {size}", s, *peer) for (task, s), peer in zip(ours.items(), peers, strict=True))
        yield from _decision_rows(model, size, file, repeats)
        yield Row(f"The fit through `netgain.fit`, which also checks every cell, {size}", checking, *peers[0][:2])
    if len(data) <= 50_000:
        yield _beside_statsmodels(model, fitting, size)


def _validated(model):
    cells = model.sample.cells
    evaluation = evaluate(cells, {"m": model}, bootstrap(cells, RESAMPLES, stream(1)), [Indices.of(model.risk)])
    return index_tables(Scores(evaluation), "m", model.risk)


def _beside_statsmodels(model, seconds, size):
    """The peer is given its best chance: the columns ready made and orthonormal, and no indices to compute."""
    level = model.sample.outcome.level
    x = model.design.matrix(model.sample.data)
    x = np.linalg.qr(x - x.mean(axis=0))[0] * np.sqrt(len(x))
    if model.cuts == 1:
        peer, found = cpu(lambda: Logit(level, np.column_stack([np.ones(len(x)), x])).fit(disp=0), 4)
    else:
        peer, found = cpu(lambda: OrderedModel(level, x, distr="logit").fit(method="bfgs", disp=0))
    note = (
        f"peer given whitened columns, no indices; deviance differs by {abs(-2 * found.llf - model.fit.deviance):.0e}"
    )
    return Row(f"Fit and indices, {size}", seconds, "statsmodels", peer, note)


def _decision_rows(model, size, file, repeats):
    risks = {"risk": expit(model.cell_logit)}

    def curves(resamples):
        return DecisionCurves(model.sample, risks, {}, GRID, resamples, 0.95, 1).table()

    yield Row(f"Decision curves with bands from 1,000 resamples, {size}", cpu(lambda: curves(1000), repeats)[0])
    python = os.environ.get("DCURVES_PYTHON") or (find_spec("dcurves") and sys.executable)
    if python:
        seconds, table = cpu(lambda: curves(0), repeats)
        pd.DataFrame({"event": model.sample.outcome.event.astype(int), "risk": model.risk}).to_csv(file, index=False)
        done = subprocess.run([python, ROOT / "benchmarks/models_dcurves.py", file], check=True, capture_output=True)
        peer, benefit = map(float, done.stdout.split())
        note = f"dcurves has no bands; net benefit differs by {abs(benefit - table['net_benefit'][100]):.0e}"
        yield Row(f"Decision curves without bands, {size}", seconds, "dcurves", peer, note)
