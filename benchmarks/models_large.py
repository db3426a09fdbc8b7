"""The benchmarks of `models` on 400,000 simulated rows, and on the real GUSTO-I trial where it is at hand."""

import resource

import pandas as pd

from benchmarks.models import compare
from benchmarks.models_data import FORMULA, cohort
from benchmarks.timing import Row, unshipped

GUSTO = {
    "gusto": "DAY30 ~ rcs(AGE, 5) * SEX + DIA + HYP + HRT + HIG + SHO + TTR",
    "gusto_killip": "KILLIP ~ rcs(AGE, 4) + SEX + rcs(WEI, 4) + STE + SMK + DIA + PMI",
}


def run():
    for name, formula in GUSTO.items():
        if file := unshipped(f"data/large/{name}.csv.gz"):
            label = f"GUSTO-I {formula.split()[0]}"
            yield from compare(pd.read_csv(file), formula, label, peer_resamples=4, peer_penalties=4, repeats=2)
    rows = list(compare(cohort(400_000), FORMULA, "400,000 rows", peer_resamples=2, peer_penalties=2, repeats=1))
    yield from rows
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e6
    yield Row("The four tasks, 400,000 rows", sum(row.seconds for row in rows[:4]), note=f"peak memory {peak:.2f} GB")
