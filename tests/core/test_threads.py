import time
from contextvars import copy_context
from functools import partial

import numpy as np
import pytest

from netgain.core.streams import stream
from netgain.core.threads import THREADS, in_order
from netgain.evaluation.evaluate import evaluate
from netgain.evaluation.measures import PERFORMANCE, NetBenefit
from netgain.evaluation.resamples import bootstrap
from netgain.evaluation.scores import Scores
from netgain.outcomes.ordinal import Ordinal
from netgain.prediction.model import fit_models
from netgain.regression.formula import parse_formula
from netgain.sample.sample import Sample
from simulated_studies import marker_study


def on_threads(threads, function):
    return copy_context().run(lambda: (THREADS.set(threads), function())[1])


def test_results_keep_their_order_when_later_tasks_end_first():
    def task(number):
        time.sleep(0.002 * (6 - number))
        return number

    assert list(in_order((partial(task, number) for number in range(6)), 3)) == list(range(6))


def test_a_tasks_error_reaches_the_caller():
    with pytest.raises(ZeroDivisionError):
        list(in_order([lambda: 1, lambda: 1 / 0], 2))


def test_no_digit_of_an_evaluation_depends_on_the_threads():
    data = marker_study(300, 0.8, np.random.default_rng(0))
    sample = Sample.of_complete(data[["x1", "m"]], Ordinal("y", data["y"].to_numpy()))
    models = fit_models(sample, {"base": parse_formula("y ~ x1"), "model": parse_formula("y ~ x1 + m")})

    def figures():
        resamples = bootstrap(sample.cells, 500, stream(1))
        scores = Scores(evaluate(sample.cells, models, resamples, [*PERFORMANCE, NetBenefit((0.2,))]))
        found = [scores.difference("base", "model", name) for name in ("auc", "calibration_slope", "net_benefit")]
        return [[own.corrected.tolist(), own.se.tolist()] for own in found]

    assert on_threads(4, figures) == figures()
