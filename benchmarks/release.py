"""What the copy to share adds to the wait for a small study: `netgain run` on two cores, with `min_cell` 5 and 1."""

import tempfile
from pathlib import Path
from statistics import median

from benchmarks.pipeline import run_time
from benchmarks.timing import Row
from patients import clinic
from support import Study

COHORT = {"data": "data/clinic.csv", "patient": "patient", "outcome": "event", "predictors": ["a", "b", "c", "age"]}
STUDIES = {
    "1,000 simulated patients, three yes/no predictors": {"cohort": COHORT | {"predictors": ["a", "b", "c"]}},
    "The same with age": {"cohort": COHORT},
    "With age and a measured marker": {"cohort": COHORT, "models": {"marker": {"add": "marker"}}},
}
_RUNS = 21


def one_run(config, min_cell):
    with tempfile.TemporaryDirectory() as folder:
        study = Study(Path(folder)).configure(config | {"disclosure": {"min_cell": min_cell}})
        clinic(1000).to_csv(study.folder / COHORT["data"], index=False)
        return run_time(study)


def run():
    for task, config in STUDIES.items():
        one, both = zip(*((one_run(config, 1), one_run(config, 5)) for _ in range(_RUNS)), strict=True)
        alone, shared = (median(own.wall for own in runs) for runs in (one, both))
        more_cpu = median(own.cpu for own in both) / median(own.cpu for own in one) - 1
        note = f"wall {shared:.2f} s against {alone:.2f}: {shared / alone - 1:.0%} more, and {more_cpu:.0%} more CPU"
        yield Row(task, median(own.cpu for own in both), note=note)
