"""The marker layer's five heaviest scenarios and a continuous clinical model, beside a plain simulation."""

import tempfile
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.timing import Row, cpu
from layer.building import public_layer, saved, scenarios
from layer.plain import observed_terms, simulate_rows
from netgain.analyses.layer.gain import Gains

THRESHOLDS = [0.05, 0.2]
HEAVIEST = {
    "primary": "8,000 worlds: gain at 29 thresholds, AUC, NRI and EVPI",
    "attribution": "Shapley values, 4,000 worlds and 2 scores",
    "sampling": "8,000 simulated studies",
    "strata": "4,000 worlds, 6 modifiers and 4 scores",
    "power": "12,000 interaction fits",
}


def plain_study(layer, world, admissions, rng):
    population, panel = layer.population, layer.panel
    cells = population.logit, population.weights[0], panel.dosage, panel.probability
    rows = simulate_rows(*cells, layer.truth.weights[world], admissions, rng)
    return np.array([observed_terms(rows, threshold) for threshold in THRESHOLDS])


def against_simulation(scenario):
    layer, rng, tried = scenario.layer(scenario.variants[0]), np.random.default_rng(1), 10
    seconds, gains = cpu(lambda: Gains.of(replace(layer), THRESHOLDS).overall("ceiling"), repeats=3)
    patients = np.ones(407_800, dtype=int)
    peer, found = cpu(lambda: [plain_study(layer, world, patients, rng).mean(axis=1) for world in range(tried)])
    error = np.sqrt(np.mean((np.array(found) - gains[:tried]) ** 2))
    note = f"exact sums (tested to 1e-9); the simulation's RMS error is {error:.1e}; {tried} worlds, scaled up"
    peer_name = "plain NumPy simulation of 100 cohorts a world"
    return Row(f"Gain in {len(layer):,} worlds", seconds, peer_name, peer * len(layer) / tried, note)


def studies_against_simulation(layer_config):
    config = layer_config | {"scenarios": {"studies": {"truth": "median", "tables": ["studies"]}}}
    (scenario,), tried, rng = scenarios({"layer": config}), 100, np.random.default_rng(2)
    seconds, outcome = cpu(scenario.run, 3)
    layer, row = scenario.layer(scenario.variants[0]), outcome["studies"].iloc[0]
    peer, found = cpu(lambda: [plain_study(layer, 0, np.ones(4078, dtype=int), rng)[0].mean() for _ in range(tried)])
    errors = row["mean_gain"] - row["exact_gain"], np.mean(found) - row["exact_gain"]
    note = "mean gain off by {:.0e}; the peer's by {:.0e} in 100 studies, scaled up".format(*np.abs(errors))
    return Row("2,000 studies of 4,078", seconds, "plain NumPy, row by row", peer * row["studies"] / tried, note)


def continuous(layer_config, folder):
    logit = np.random.default_rng(3).normal(-3.2, 1.3, 40_000)
    table = saved(pd.DataFrame({"weight": 1, "logit": logit}), folder / "many.csv")
    config = layer_config | {"populations": {"many": {"table": table}}}
    (scenario,) = scenarios({"layer": config | {"scenarios": {"primary": config["scenarios"]["primary"]}}})
    seconds, _ = cpu(scenario.run)
    layer = scenario.layer(scenario.variants[1])
    binned = replace(layer, truth=replace(layer.truth, weights=layer.truth.weights[:10]))
    exact = replace(binned, population=scenario.sources["many"].population)
    error = np.abs(np.subtract(*(Gains.of(one, THRESHOLDS).over("clinical") for one in (binned, exact)))).max()
    note = f"{len(layer.population.logit)} bins; largest error in gain {error:.0e}, in 10 worlds"
    return Row("The scenario `primary` with 40,000 distinct risks", seconds, note=note)


def run():
    with tempfile.TemporaryDirectory() as name:
        config = public_layer(Path(name))
        five = scenarios({"layer": config | {"scenarios": {key: config["scenarios"][key] for key in HEAVIEST}}})
        for scenario, task in zip(five, HEAVIEST.values(), strict=True):
            yield Row(task, cpu(scenario.run)[0])
        yield against_simulation(five[0])
        yield studies_against_simulation(config)
        yield continuous(config, Path(name))
