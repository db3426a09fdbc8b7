"""How often each verdict is right, in simulated studies whose truth is known."""

from functools import partial

import numpy as np
import pandas as pd

from benchmarks.timing import Row, cpu

import simulated_studies as simulated  # isort: skip


def shares(task, study, count):
    seconds, found = cpu(lambda: np.mean([study(seed) for seed in range(count)], axis=0))
    return Row(f"{task}, {count:,} studies", seconds, note=", ".join(f"{share:.1%}" for share in np.atleast_1d(found)))


def gains(rows, effect, count):
    population = simulated.marker_study(50_000, effect, np.random.default_rng(0))
    seconds, table = cpu(
        lambda: pd.concat(simulated.gain_and_its_truth(rows, effect, s, population) for s in range(count))
    )
    means = table.groupby("threshold")[["truth", "estimate", "corrected", "covered"]].mean()
    note = "; ".join(
        f"at {t:.0%} true {1000 * row.truth:.1f}, apparent {1000 * row.estimate:.1f}, "
        f"corrected {1000 * row.corrected:.1f}, covered {row.covered:.1%}"
        for t, row in means.iterrows()
    )
    return Row(f"Gain per 1,000, n = {rows:,}, log odds ratio {effect}, {count:,} studies", seconds, note=note)


def run():
    yield shares("Noise is called useful at 5%, 10% and 20%", simulated.noise_is_called_useful, 500)
    yield shares("The true model is called useful", simulated.true_model_is_called_useful, 200)
    yield shares("Ten noise markers show a gain at 10%, 20% and 30%", simulated.noise_markers_show_a_gain, 500)
    yield shares("A null marker of repeated patients has p < 0.05", simulated.null_marker_is_significant, 1000)
    yield shares("A null level of three patients has p < 0.05", simulated.small_level_is_significant, 1000)
    for task, rows, shift in (
        ("Right risks", 120, 0),
        ("Right risks", 400, 0),
        ("Odds half the truth", 400, np.log(2)),
    ):
        study = partial(simulated.stretch_is_named, rows=rows, shift=shift)
        yield shares(f"{task} in {rows} rows have a stretch named", study, 1000)
    for rows, count in ((300, 1000), (2000, 500)):
        for effect in (0, 0.8):
            yield gains(rows, effect, count)
