"""Kinetics where it is slow: few visits per subject, and many subjects. About three CPU minutes."""

from benchmarks.kinetics import timed_fit, workflow
from benchmarks.timing import Row
from support import demo_config


def run():
    for model in ("independent", "kronecker"):
        seconds, _, note = timed_fit("sim_sparse", model, warmup=1000, draws=32_000, max_draws=32_000)
        yield Row(f"120 simulated subjects, 3 visits, {model}", seconds, note=note)
    recipe = next(iter(demo_config("kinetics")["kinetics"].values()))["simulate"] | {"n_subjects": 2000}
    seconds, megabytes = workflow({"kinetics": {"large": {"simulate": recipe, "models": "kronecker"}}})
    yield Row("2,000 simulated subjects, 11 visits, through the workflow", seconds, note=f"peak {megabytes:,.0f} MB")
