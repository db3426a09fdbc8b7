"""The demo's sweeps beside a plain simulation of 2,000 genotypes per gain, with the errors of both.

The simulation is vectorised and uses netgain's own recentring, so it is a fast one. It is timed on the cells of the
reference tables and scaled to the demo. The population is the public table of 75 profiles, and for the ensemble 150
random perturbations of it.
"""

import contextlib
import os
import subprocess
import sys
import tempfile

import numpy as np
from scipy.special import expit

from benchmarks.timing import ROOT, Row, children_cpu, cpu
from netgain.analyses.sweeps.clinical import ClinicalRule, risks
from netgain.analyses.sweeps.frontiers import frontiers, summary
from netgain.analyses.sweeps.genotypes import Linkage, Panels
from netgain.analyses.sweeps.options import PolygenicGrid, ScenarioSettings
from netgain.analyses.sweeps.polygenic import Polygenic, polygenic_tables
from netgain.analyses.sweeps.scenario import run_scenario
from netgain.core.mcid import Mcid
from netgain.core.typed import typed
from support import ENVIRONMENT, checked, demo_config
from sweeps.scenarios import as_variants, panel_gain, population, reference, reference_panel, sweep, unbinned

GENOTYPES = 2000
PEER = f"NumPy simulation of {GENOTYPES:,} people"


def simulated_gain(people, scheme, share, true_term, score):
    chance = np.full(GENOTYPES, 1 / GENOTYPES)
    truth = (1 - share) * people.risk + share * risks(people.intercepts(true_term, chance, scheme), true_term)
    predicted = expit(people.intercepts(score, chance, scheme) + score[:, None])
    moved = [(1.0 * (predicted >= t) - (people.risk >= t)) * (truth - t) / (1 - t) for t in people.thresholds]
    return chance @ np.array(moved) @ people.share


def simulated_panel(row, panels, rng):
    """The gain of a panel, from two chromosomes per person."""
    raf, shape = panels.raf[:, 0], (2, GENOTYPES, len(panels.raf))
    causal = scored = rng.random(shape) < raf
    if panels.linkage.rho:
        shared = causal[..., np.arange(len(raf)) // panels.linkage.block_size * panels.linkage.block_size]
        causal = scored = np.where(rng.random(shape) < np.sqrt(panels.linkage.rho), shared, rng.random(shape) < raf)
    if panels.tag_r < 1:
        scored = np.where(rng.random(shape) < panels.tag_r, causal, rng.random(shape) < raf)
    true_term = np.log(row["odds_ratio"]) * causal[..., : panels.n_causal].sum(axis=(0, 2))
    score = scored.sum(axis=0) @ panels.weight[:, 0]
    return simulated_gain(population(), row["scheme"], row["pathway_share"], true_term, score)


def rms(errors):
    return f"{np.sqrt(np.mean(np.square(errors))):.0e}"


def both_thresholds(name):
    """The reference table's cells in the public cohort: their first rows, and their gains at 5% and 20%."""
    table = reference(name).query("cohort == 'public'")
    return table, [row for _, row in table.iloc[::2].iterrows()], table["gain"].to_numpy().reshape(-1, 2)


def known_weights(rng):
    """Seconds per simulated cell, and the note on errors."""
    table, rows, exact = both_thresholds("known_weights")

    def simulate(row):
        raf, weight = (np.full((row["n_loci"], 1), row[name]) for name in ("raf", "score_log_or"))
        linkage = Linkage(row["linkage_rho"], row["block_size"])
        return simulated_panel(row, Panels(raf, weight, row["n_loci"], 1, linkage), rng)

    seconds, theirs = cpu(lambda: [simulate(row) for row in rows])
    ours = as_variants(table.assign(estimation="joint"))["gain"] - table["gain"]
    return seconds / len(rows), f"rms error {rms(ours)}, simulation {rms(theirs - exact)}"


def estimated_weights(rng):
    _, rows, exact = both_thresholds("panels")
    seconds, theirs = cpu(lambda: [simulated_panel(row, reference_panel(row), rng) for row in rows])
    ours = [
        panel_gain(population(), row["scheme"], np.log(row["odds_ratio"]), row["pathway_share"], reference_panel(row))[
            0
        ]
        for row in rows
    ]
    return seconds / len(rows), f"rms error of one study {rms(ours - exact)}, simulation {rms(theirs - exact)}"


def polygenic_scores(rng):
    _, rows, exact = both_thresholds("polygenic")

    def simulate(row):
        log_or, accuracy, (true, noise) = np.log(row["or_per_sd"]), row["accuracy"], rng.standard_normal((2, GENOTYPES))
        score = log_or * accuracy * (accuracy * true + np.sqrt(1 - accuracy**2) * noise)
        return simulated_gain(population(), row["scheme"], 1, log_or * true, score)

    seconds, theirs = cpu(lambda: [simulate(row) for row in rows])
    ours = [Polygenic(population(), row["scheme"]).gain(np.log(row["or_per_sd"]), row["accuracy"]) for row in rows]
    return seconds / len(rows), f"rms error {rms(ours - exact)}, simulation {rms(theirs - exact)}"


def compile_seconds():
    """What the first job pays over a later one."""
    script = "from sweeps.scenarios import sweep; sweep({'n_loci': 2, 'odds_ratio': 2, 'raf': 0.3, 'sigma': 0.1})"
    with tempfile.TemporaryDirectory() as cache:
        folders = os.pathsep.join(str(ROOT / name) for name in ("scripts", "tests"))
        environment = ENVIRONMENT | {"NUMBA_CACHE_DIR": cache, "PYTHONPATH": folders}
        cold, warm = (
            children_cpu(lambda: subprocess.run([sys.executable, "-c", script], env=environment, check=True))[0]
            for _ in range(2)
        )
    return cold - warm


def tables(settings, members):
    cells = run_scenario(
        typed(ScenarioSettings, settings), lambda _, kind: [population()] if kind == "cohort" else members
    )
    frontiers(cells, settings.get("reliable_share"))
    summary(cells)
    gains = cells["replicates"].fillna(1) * np.where(cells["population"] == "cohort", 1, len(members))
    return int(gains.sum()) // len(settings["thresholds"])


def run():
    rng, public = np.random.default_rng(1), population()
    members = [
        ClinicalRule.of(public.logit, rng.dirichlet(4078 * public.share), public.thresholds, Mcid()) for _ in range(150)
    ]
    with contextlib.chdir(ROOT):
        config = checked(demo_config("cohort", "baseline", "copula", "sweeps"))
    scenarios, rows = config["derived"]["sweeps"]["scenarios"], []
    for kind, peer in (("known", known_weights), ("estimated", estimated_weights)):
        each, note = peer(rng)
        chosen = [settings for settings in scenarios.values() if ("seed" in settings) == (kind == "estimated")]
        seconds, gains = cpu(lambda chosen=chosen: sum(tables(settings, members) for settings in chosen))
        task = f"{len(chosen)} scenarios with {kind} weights, {gains:,} gains"
        rows.append(Row(task, seconds, PEER, each * gains, f"{note}; peer scaled"))
        yield rows[-1]

    each, note = polygenic_scores(rng)
    seconds, found = cpu(lambda: polygenic_tables(public, typed(PolygenicGrid, config["sweeps"]["polygenic"])))
    roots = found["discovery"].drop_duplicates(["scheme", "or_per_sd", "threshold"])["accuracy_needed"].count()
    gains = len(found["gain"]) // 2 + 6 * (roots + len(found["needed"]))
    rows.append(Row("Polygenic tables", seconds, PEER, each * gains, f"{note}; peer scaled, at 6 gains per root"))
    yield rows[-1]
    yield Row("Every table of the demo", sum(row.seconds for row in rows), PEER, sum(row.peer_seconds for row in rows))
    yield Row("Compiling the kernels, once per installation", compile_seconds())

    logits = rng.normal(-3.2, 1.2, 40_000)
    binning, binned = cpu(lambda: ClinicalRule.of(logits, np.ones(len(logits)), public.thresholds, Mcid()))
    seconds, cells = cpu(lambda: run_scenario(typed(ScenarioSettings, scenarios["ceiling"]), lambda *_: [binned]))
    axes = {"n_loci": [1, 6, 12, 20], "odds_ratio": [1.1, 2, 3], "raf": [0.05, 0.5], "scheme": ["profile", "global"]}
    exact_seconds, exact = cpu(lambda: sweep(axes, [unbinned(logits, binned)]))
    both = exact.merge(cells, on=[*axes, "threshold"])
    note = f"{len(binned.logit)} bins, largest error {(both['gain_x'] - both['gain_y']).abs().max():.0e}; peer scaled"
    task = "`ceiling` on 40,000 distinct simulated risks"
    yield Row(task, binning + seconds, "The same without bins", exact_seconds * len(cells) / len(exact), note)
