"""Chained equations beside mice and Hmisc's aregImpute, and the memory of a large analysis."""

import resource
import tempfile
import warnings
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.special import expit

from benchmarks.missing_coverage import sample_of
from benchmarks.timing import Row, children_cpu, cpu, has_r, rscript
from incomplete import study, with_gaps
from netgain.evaluation.resamples import bootstrap
from support import Study

# The method, its package, the chains and iterations that are run, and what scales those to 20 imputations.
PEERS = {
    "mice, its default methods": ("default", "mice", 2, 10, 10),
    "mice, matching everything": ("pmm", "mice", 5, 10, 4),
    "Hmisc aregImpute, linear terms": ("aregImpute", "Hmisc", 20, 3, 1),
}


def chains():
    rng = np.random.default_rng(1)
    data = with_gaps(study(rng, 10_000), rng)

    def imputed():
        cells = sample_of(data, 1).cells
        return cells, list(cells.completed())

    seconds, (cells, _) = cpu(imputed, 3)
    task = "20 imputations of 10,000 rows, 3 incomplete columns, 10 iterations"
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder, "rows.csv")
        data.drop(columns="patient").to_csv(file, index=False)
        for peer, (method, package, count, iterations, scale) in PEERS.items():
            if has_r(package):
                note = f"peer scaled from {count} chains" if scale > 1 else "the peer runs one chain of 23 iterations"
                yield Row(
                    task, seconds, peer, scale * float(rscript("missing.R", file, method, count, iterations)), note
                )
    (batch,) = bootstrap(cells, 200, rng)
    yield Row("Imputing 200 resamples of them anew", cpu(lambda: list(cells.completions.resampled(batch.training)))[0])


def large(folder, rows=200_000, iterations=2, resamples=60):
    """Through the workflow. Memory grows with neither iterations nor resamples past a batch of 50, so few are run."""
    rng = np.random.default_rng(2)
    x = rng.normal(size=(rows, 15)) + 0.6 * rng.normal(size=(rows, 1))
    data = pd.DataFrame(x, columns=[f"x{number}" for number in range(15)])
    outcome = (rng.random(rows) < expit(-2 + 0.2 * x.sum(axis=1))).astype(int)
    data.iloc[:, 9:13] = (x[:, 9:13] > 0.5) * 1.0
    for name in data.columns[13:]:
        data[name] = np.array(["low", "middle", "high"])[np.digitize(data[name], [-0.5, 0.5])]
    data = data.mask(rng.random(data.shape) < 0.15).assign(y=outcome)
    formulas = {"base": "y ~ " + " + ".join(data.columns[1:-1]), "full": "y ~ " + " + ".join(data.columns[:-1])}
    data.round(6).to_csv(folder / "rows.csv", index=False)
    analysis = {"data": "rows.csv", "formulas": formulas, "impute": {"iterations": iterations}, "bootstrap": resamples}
    workflow = Study(folder).configure({"models": {"large": analysis}})
    seconds, _ = children_cpu(workflow.run)
    imputations = workflow.table("models/large/imputation_summary")["imputations"].item()
    peak = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss * 1024 / 1e9
    note = f"{imputations} imputations, {iterations} iterations, {resamples} resamples; largest process {peak:.2f} GB"
    return Row(f"Two models of {rows:,} rows with 15 incomplete columns, through the workflow", seconds, note=note)


def run():
    warnings.simplefilter("ignore", UserWarning)
    yield from chains()
    with tempfile.TemporaryDirectory() as folder:
        yield large(Path(folder))
