"""Coverage of the intervals, and the verdicts both ways, under censoring and a competing cause."""

import warnings

import numpy as np
import pandas as pd

from benchmarks.timing import Row, cpu
from benchmarks.verdicts import shares

import censored_studies as simulated  # isort: skip


def markers(rows, effect, count):
    population = simulated.followed(30_000, effect, np.random.default_rng(0))
    seconds, found = cpu(lambda: [simulated.marker_study(rows, effect, seed, population) for seed in range(count)])
    tables, covers = zip(*found, strict=True)
    table = pd.concat(tables)
    table = table.assign(shown=table["direction"] == "gain", significant=table["p"] < 0.05)
    means = table.groupby("threshold")[["truth", "corrected", "covered", "shown", "useful"]].mean()
    notes = [
        f"at {t:.0%} true {1000 * row.truth:.1f}, corrected {1000 * row.corrected:.1f}, covered {row.covered:.1%}, "
        f"a gain is shown in {row.shown:.1%}, the model is useful in {row.useful:.1%}"
        for t, row in means.iterrows()
    ]
    covered = np.mean(covers, axis=0)
    notes.append(f"p < 0.05 in {table['significant'].mean():.1%}")
    notes.append(f"coefficients are covered in {covered.min():.1%} to {covered.max():.1%}")
    return Row(
        f"Gain per 1,000, n = {rows:,}, log hazard ratio {effect}, {count} studies", seconds, note="; ".join(notes)
    )


def validations(rows, count):
    population = simulated.followed(200_000, 0.7, np.random.default_rng(0))
    seconds, found = cpu(lambda: [simulated.validation_covers(rows, seed, population) for seed in range(count)])
    note = ", ".join(f"{name} {share:.1%}" for name, share in pd.DataFrame(found).astype(float).mean().items())
    return Row(f"Coverage for the true risks, n = {rows:,}, {count} samples", seconds, note=note)


def run():
    warnings.simplefilter("ignore", UserWarning)
    yield shares("Noise is called useful at 25%, 29% and 35%", simulated.noise_is_called_useful, 200)
    yield markers(600, 0, 200)
    yield markers(600, 0.7, 200)
    yield validations(300, 300)
