"""Added value and validation beside R, on simulated patients; and a million rows through the workflow."""

import resource
import tempfile
import time
from pathlib import Path

import numpy as np

from benchmarks.timing import Row, children_cpu, cpu, has_r, rscript
from netgain.core.streams import stream
from netgain.evaluation import performance
from netgain.evaluation.evaluate import evaluate
from netgain.evaluation.measures import PERFORMANCE
from netgain.evaluation.resamples import bootstrap
from netgain.evaluation.scores import Scores
from netgain.outcomes.ordinal import Ordinal
from netgain.prediction.model import fit_models
from netgain.prediction.predictor import RiskColumn
from netgain.regression.formula import parse_formula
from netgain.sample.sample import Sample
from simulated_studies import CLINICAL, THRESHOLDS, compared, marker_study
from support import Study

FORMULAS = {"base": CLINICAL, "model": f"{CLINICAL} + rcs(m, 5)"}
RESAMPLES = 200


def sample_of(data, columns):
    return Sample.of_complete(data[columns], Ordinal("y", data["y"].to_numpy()))


def corrected_measures(data):
    sample = sample_of(data, ["x1", "x2", "x3", "x4", "m"])
    models = fit_models(sample, {name: parse_formula(text) for name, text in FORMULAS.items()})
    scores = Scores(evaluate(sample.cells, models, bootstrap(sample.cells, RESAMPLES, stream(1)), PERFORMANCE))
    return performance.performance_difference(scores, list(models), 0.95)


def measures_of_fixed_risks(data):
    scores = Scores(evaluate(sample_of(data, ["risk"]).cells, {"m": RiskColumn("risk")}, (), PERFORMANCE))
    return performance.performance(scores, "m", performance.curve_of(scores, "m", 0.95), 0.95)


def beside_r(rows, peer_resamples, folder):
    data = marker_study(rows, 0.8, np.random.default_rng(rows))
    gain, table = cpu(lambda: compared(data, FORMULAS, thresholds=THRESHOLDS).added_value, 3)
    fixed, _ = cpu(lambda: measures_of_fixed_risks(data), 10)
    tasks = {
        f"Corrected gain of two models, {RESAMPLES} resamples": gain,
        "Their corrected measures, with intervals": cpu(lambda: corrected_measures(data), 2)[0],
        "Measures, intervals and curve of fixed risks": fixed,
        "The same": fixed,
    }
    peers = [()] * len(tasks)
    if has_r("rms", "pROC"):
        data.to_csv(folder / "data.csv", index=False)
        loop, validated, with_intervals, checked, theirs = map(
            float, rscript("added_value.R", folder / "data.csv", peer_resamples).split()
        )
        scale = RESAMPLES / peer_resamples
        scaled = f"peer scaled from {peer_resamples}"
        peers = [
            (
                "glm.fit loop, warm start",
                loop * scale,
                f"gain differs by {abs(theirs - table['estimate'][1]):.0e}; {scaled}",
            ),
            ("rms::validate", validated * scale, scaled),
            ("pROC and three glm fits", with_intervals),
            ("rms::val.prob", checked, "the peer gives no intervals"),
        ]
    for (task, seconds), peer in zip(tasks.items(), peers, strict=True):
        yield Row(f"{task}, {rows:,} rows", seconds, *peer)


def million_rows(folder):
    rng = np.random.default_rng(0)
    groups = {f"g{i}": rng.integers(levels, size=1_000_000) for i, levels in enumerate([2, 3, 4, 5, 20])}
    marker_study(1_000_000, 0.8, rng)[["y", "risk"]].assign(**groups).to_csv(folder / "rows.csv", index=False)
    analysis = {"data": "rows.csv", "outcome": "y", "risk_columns": ["risk"], "subgroups": list(groups)}
    start = time.perf_counter()
    seconds, _ = children_cpu(Study(folder).configure({"models": {"large": analysis}}).run)
    peak = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / 1e6
    note = f"wall {time.perf_counter() - start:.0f} s; largest process {peak:.2f} GB"
    return Row("A column of 1,000,000 distinct risks with five subgroups, through the workflow", seconds, note=note)


def run():
    with tempfile.TemporaryDirectory() as name:
        yield from beside_r(10_000, 20, Path(name))
        yield from beside_r(100_000, 4, Path(name))
        yield million_rows(Path(name))
