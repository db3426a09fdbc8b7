"""Leaving out each of a cohort's sites: the time beside a loop of statsmodels fits, and how often the verdicts hold."""

import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.special import expit
from statsmodels.discrete.discrete_model import Logit

from benchmarks.timing import Row, cpu
from netgain.analyses.cohort.settings_typed import CohortSettings
from netgain.analyses.cohort.study import prepare_cohort
from netgain.analyses.meta.cross_validation import cross_validate
from netgain.analyses.meta.settings import site_settings
from netgain.analyses.meta.site_scores import SiteSettings, judge_sites
from netgain.core.typed import typed
from support import checked, read

THRESHOLD = 0.2
STUDIES = 200
POPULATION = 200_000


def simulated(rng, sites, size, effect):
    """Sites whose log odds differ with SD 0.4, two predictors, and a marker of that log odds ratio per SD."""
    rows = pd.DataFrame(rng.standard_normal((sites * size, 3)).round(3), columns=["a", "b", "marker"])
    rows["site"] = np.repeat(np.arange(sites), size)
    logit = -1.7 + 0.8 * rows["a"] + 0.5 * rows["b"] + effect * rows["marker"] + rng.normal(0, 0.4, sites)[rows["site"]]
    return rows.assign(event=rng.binomial(1, expit(logit)))


class Judge:
    """What the workflow does from an export to the sites' tables."""

    def __init__(self, folder):
        self.file = Path(folder, "export.csv")
        self.file.touch()
        cohort = {"data": str(self.file), "outcome": "event", "predictors": ["a", "b"]}
        analysis = {"from_cohort": {"by": "site", "add": "marker"}, "threshold": THRESHOLD}
        self.config = checked({"cohort": cohort, "meta": {"a": analysis}})
        self.settings = typed(SiteSettings, site_settings(self.config["meta"]["a"], self.config))

    def cohort(self, rows):
        rows.to_csv(self.file, index=False)
        return prepare_cohort(typed(CohortSettings, self.config["cohort"]), read, bytes(32)).cohort

    def tables(self, cohort):
        return judge_sites(cohort, self.settings, read).tables


def gains(fitted_on, judged_on):
    """Each row's benefit from the marker, by statsmodels."""
    flagged = []
    for columns in (["a", "b"], ["a", "b", "marker"]):
        fit = Logit(fitted_on["event"].to_numpy(), fitted_on[columns].assign(one=1).to_numpy()).fit(disp=0)
        flagged.append(fit.predict(judged_on[columns].assign(one=1).to_numpy()) >= THRESHOLD)
    return (flagged[1].astype(int) - flagged[0]) * (judged_on["event"] - THRESHOLD) / (1 - THRESHOLD)


def timed(judge, rng):
    rows = simulated(rng, 100, 1000, 0.6)
    cohort = judge.cohort(rows)
    seconds, tables = cpu(lambda: judge.tables(cohort))
    peer_seconds, theirs = cpu(
        lambda: [gains(rows.query(f"site != {i}"), rows.query(f"site == {i}")).mean() for i in range(10)]
    )
    apart = np.abs(tables["gain"]["estimate"][:10] - theirs).max()
    refitting, _ = cpu(lambda: cross_validate(cohort, judge.settings.from_cohort, read), 2)
    note = f"gains differ by {apart:.0e}; peer scaled from 10 sites"
    yield Row(
        "Held-out risks of two models, 100 sites of 1,000", refitting, "statsmodels loop", 10 * peer_seconds, note
    )
    yield Row("The same with each site's AUC, calibration and gain, pooled", seconds)


def verdicts(judge, rng, effect):
    """The truth is the gain, in new sites, of the two equations fitted to the whole study."""
    population = simulated(rng, POPULATION, 1, effect)

    def study():
        rows = simulated(rng, 8, 400, effect)
        return judge.tables(judge.cohort(rows))["added_value"].assign(truth=gains(rows, population).mean())

    seconds, found = cpu(lambda: pd.concat([study() for _ in range(STUDIES)]))
    note = (
        f"a gain is shown in {(found['direction'] == 'gain').mean():.1%}; "
        f"mean gain {1000 * found['estimate'].mean():.1f} per 1,000, truly {1000 * found['truth'].mean():.1f}; "
        f"the 95% interval covers {found['truth'].between(found['lower'], found['upper']).mean():.1%}"
    )
    return Row(f"{STUDIES} simulated studies of 8 sites of 400, log odds ratio {effect}", seconds, note=note)


def run():
    rng = np.random.default_rng(1)
    with tempfile.TemporaryDirectory() as folder:
        judge = Judge(folder)
        yield from timed(judge, rng)
        for effect in (0, 0.8):
            yield verdicts(judge, rng, effect)
