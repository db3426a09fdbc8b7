"""The evidence section on the demo and on simulated reviews, and its pooling beside JAGS."""

import contextlib
import tempfile
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.timing import ROOT, Row, children_cpu, cpu, has_r, rscript
from netgain.analyses.evidence.options import EvidenceSettings
from netgain.analyses.evidence.pooling import Posterior
from netgain.analyses.evidence.records import GENOTYPE_COUNTS
from netgain.analyses.evidence.synthesis import synthesise
from netgain.core.typed import typed
from netgain.tables.writer import table_bytes
from support import REFERENCE, Study, checked, demo_config, read

QUANTILES = ["mu_lower", "mu", "mu_upper", "tau", "tau_upper"]
TRUE_EFFECT = 0.3


def simulate(folder, rows, genes):
    """A review of `rows` results, five a study, in every form; returns its config."""
    rng, lines = np.random.default_rng(1), []
    frequencies = rng.uniform(0.2, 0.5, genes)
    for i in range(rows):
        p = frequencies[gene := rng.integers(genes)]
        controls = np.array([p * p, 2 * p * (1 - p), (1 - p) ** 2])
        cases = controls * np.exp(TRUE_EFFECT * np.array([2, 1, 0]))
        counts = np.array([rng.multinomial(400, cases / cases.sum()), rng.multinomial(900, controls)])
        cut = 1 + i % 2
        cells = np.array([counts[:, :cut].sum(axis=1), counts[:, cut:].sum(axis=1)])
        y, se = np.log(cells[0, 0] * cells[1, 1] / (cells[0, 1] * cells[1, 0])), np.sqrt((1 / cells).sum())
        line = {"row_id": f"r{i}", "study_id": f"s{i // 5}", "rsid": f"rs{gene}", "effect_allele": "A"}
        line |= {"other_allele": "G", "kind": "estimate" if i % 3 else "counts_2x3", "cohort": f"c{i % 2}"}
        line |= {"model": "other", "comparison": ("AA vs AG+GG", "AA+AG vs GG")[cut - 1]}
        line |= dict(
            zip(("estimate", "ci_lower", "ci_upper"), np.exp(y + se * np.array([0, -1.96, 1.96])), strict=True)
        )
        lines.append(line | dict(zip(GENOTYPE_COUNTS, counts.ravel(), strict=True)))
    table = pd.DataFrame(lines)
    table.to_csv(folder / "associations.csv", index=False, float_format="%.4f")
    table[["study_id"]].drop_duplicates().to_csv(folder / "studies.csv", index=False)
    scenarios = {"primary": {"draws": True}, "trend": {"counts_model": "trend"}}
    scenarios |= {f"without_{i}": {"set": [{"where": {"study_id": f"s{i}"}, "whole_cohort": "no"}]} for i in range(16)}
    terms = {f"G{gene}": {"risk": {f"rs{gene}": "A"}, "frequency": float(p)} for gene, p in enumerate(frequencies)}
    return {"evidence": {"directory": str(folder), "terms": terms, "scenarios": scenarios}}


def compute(settings):
    tables = synthesise(typed(EvidenceSettings, settings), read, 1).tables
    for table in tables.values():
        table_bytes(table)
    return tables


def pool(analyses, draws):
    summaries = []
    for beta, se in analyses:
        posterior = Posterior(beta, se, mu_sd=1, tau_scale=0.5)
        summary = posterior.summary(0.9)
        summaries.append([summary[name] for name in QUANTILES])
        if draws:
            posterior.draw(draws, np.random.default_rng(1))
    return np.array(summaries)


def beside_jags(folder):
    keys = ["term", "scenario"]
    exact = pd.read_csv(REFERENCE / "evidence" / "exact_pooled.csv").query("k > 0").set_index(keys).sort_index()
    studies = pd.read_csv(REFERENCE / "evidence" / "exact_study_effects.csv")
    studies.assign(analysis=studies.groupby(keys).ngroup()).to_csv(folder / "effects.csv", index=False)
    analyses = [(own["beta"].to_numpy(), own["se_beta"].to_numpy()) for _, own in studies.groupby(keys)]
    for task, draws, per_chain in (("summaries", 0, 1000), ("with 4,000 draws", 4000, 1000), ("summaries", 0, 25_000)):
        seconds, ours = cpu(partial(pool, analyses, draws), repeats=5)
        peer, peer_seconds, note = "", None, f"worst quantile error {np.abs(ours - exact[QUANTILES]).max().max():.0e}"
        if has_r("rjags"):
            peer_seconds, *theirs = map(float, rscript("evidence.R", folder / "effects.csv", per_chain).split())
            peer = f"JAGS, {4 * per_chain:,} draws"
            note += f" against {np.abs(np.reshape(theirs, ours.shape) - exact[QUANTILES]).max().max():.0e}"
        yield Row(f"Pool the demo's {len(analyses)} analyses, {task}", seconds, peer, peer_seconds, note)


def run():
    with contextlib.chdir(ROOT):
        seconds, _ = cpu(partial(compute, checked(demo_config("evidence"))["evidence"]), repeats=3)
    yield Row("Demo: read, compute and format every table", seconds)
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        study = Study(folder).configure(demo_config("evidence"))
        yield Row("Demo through the workflow, with figures", children_cpu(partial(study.run, "evidence"))[0])
        for rows, genes in ((5000, 1), (5000, 40), (50_000, 40)):
            seconds, tables = cpu(partial(compute, checked(simulate(folder, rows, genes))["evidence"]))
            error = (tables["pooled"]["mu"] - TRUE_EFFECT).abs().max()
            task = f"{rows:,} simulated rows, {genes} term{'s' * (genes > 1)}, 18 scenarios"
            yield Row(task, seconds, note=f"pooled effects within {error:.3f} of the true {TRUE_EFFECT}")
        yield from beside_jags(folder)
