import numpy as np
import pandas as pd
import pytest

from netgain.analyses.kinetics import report_verdict as verdict
from netgain.analyses.kinetics.fit import fit
from netgain.analyses.kinetics.release import TABLES
from netgain.analyses.kinetics.study import posterior_tables, prepare
from netgain.release.policy import released
from support import read


def typical(**flags):
    table = pd.DataFrame({"parameter": ["y0", "y1", "t1", "half_time"], "median": [2.0, 50, 7, 30]})
    table = table.assign(stratum="all", biomarker="IgA", lower=table["median"] / 2, upper=table["median"] * 2)
    return table.assign(**{name: ~table["parameter"].isin(flags.get(name, [])) for name in ("converged", "seen")})


def test_a_whole_curve_is_quoted_with_its_intervals():
    answer = verdict.curve_answer(typical(), 0.9)
    assert "IgA rises from 2 to a peak of 50 around day 7 and is down to half its peak 30 days after" in answer.sentence
    assert "90% credible intervals are: for IgA, baseline 1 to 4, peak 25 to 100" in answer.numbers
    assert "unsaid" not in answer.numbers


@pytest.mark.parametrize(("flag", "reason"), [("converged", "has not converged"), ("seen", "visits do not show it")])
def test_what_has_not_converged_or_is_not_seen_is_never_quoted(flag, reason):
    answer = verdict.curve_answer(typical(**{flag: ["y0", "t1", "half_time"]}), 0.95)
    assert answer.sentence == "In a typical subject, IgA rises to a peak of 50."
    assert reason in answer.numbers
    assert "baseline" not in answer.numbers
    nothing = str(verdict.curve_answer(typical(**{flag: list(verdict.FEATURES)}), 0.95))
    assert reason in nothing
    assert not any(character.isdigit() for character in nothing)


@pytest.mark.parametrize(
    ("pairs", "words"),
    [
        ([(0.6, True)], "The biomarkers are correlated within subjects: 0.60"),
        ([(0.1, True)], "do not show the biomarkers to be correlated"),
        ([(0.6, False)], "The estimates of the biomarkers' correlation have not converged."),
        ([(0.7, False), (-0.5, True), (0.1, True)], "Of 2 correlations between biomarkers, 1 has an interval"),
        ([(0.7, False), (-0.5, True), (0.1, True)], "at −0.50 (95% interval −0.70 to −0.30). Another 1 did not"),
    ],
)
def test_the_correlation_is_quoted_only_if_it_converged(pairs, words):
    table = pd.DataFrame(pairs, columns=["median", "converged"]).assign(quantity="cor_biomarker", stratum="all")
    table = table.assign(biomarker="a:b", lower=table["median"] - 0.2, upper=table["median"] + 0.2)
    assert words in verdict.correlation_sentence(table, 0.95)


def test_the_alarm_names_what_failed_and_judges_the_curves_apart():
    own = {"stratum": "all", "model": "independent"}
    population = pd.DataFrame({"parameter": ["log_y0", "log_t1"], "rhat": [1.0, 1.13], "converged": [True, False]})
    population = population.assign(**own, quantity="sd", biomarker="IgG", ess_bulk=[900, 22])
    numbers = {"max_rhat": 1.13, "min_ess_bulk": 22, "curve_max_rhat": 1.02, "curve_min_ess_bulk": 250}
    flags = {"converged": False, "curves_converged": True, "noise": "normal", "n_re_exposed": 8}
    (alarm,) = verdict.alarms(pd.DataFrame([own | numbers | flags]), population)
    assert "Do not quote SD of log days to peak (IgG). Its typical curves have converged" in alarm
    assert "try `noise: t`, or the kronecker model" in alarm


@pytest.fixture(scope="module")
def tables_of(settings_of):
    def tables_of(times, **analysis):
        recipe = {"n_subjects": 12, "biomarkers": 1, "times": times, "sigma_p": {"sd": 0.2}, "noise_sd": 0.1}
        sampler = {"warmup": 60, "draws": 150, "max_draws": 150}
        settings = settings_of(simulate=recipe | {"mean": [0, 4, 2, -5, -0.7]}, sampler=sampler, **analysis)
        data = prepare(settings, read, "a")[0]
        return posterior_tables(data, [fit(data.panels[0], "shared", settings, "a")], settings, "a")

    return tables_of


@pytest.mark.parametrize(
    ("times", "unseen"),
    [
        ([0, 3, 7, 14, 60, 200], []),
        ([60, 100, 200, 400], ["y0", "y1", "t1", "half_time"]),
        ([0, 100, 200, 400], ["y1", "t1", "half_time"]),
        ([0, 3, 6, 9, 11], ["alpha", "rho", "half_time"]),
        ([0, 3, 7, 12, 18], ["half_time"]),
    ],
    ids=["all of it", "no rise", "no visit near the peak", "no decay", "ends before half"],
)
def test_the_visits_decide_what_is_seen(tables_of, times, unseen):
    assert tables_of(times)["curve_parameters"].query("kind == 'typical' and not seen")["parameter"].tolist() == unseen


def test_shared_curves_hide_the_last_visit_and_intervals_follow_the_setting(tables_of):
    tables = tables_of([0, 3, 7, 14, 60, 437], interval=0.5)
    for name in ("population", "curves", "curve_parameters"):
        np.testing.assert_array_equal(tables[name][["lower", "upper"]], tables[name][["q25", "q75"]])
    exact = tables["curves"].query("kind == 'typical'")
    shared = released(exact, TABLES["curves"], 5)
    assert (exact["time_days"].max(), shared["time_days"].max()) == (437, 300)
    between = np.exp(np.interp(shared["time_days"], exact["time_days"], np.log(exact["median"])))
    np.testing.assert_allclose(shared["median"], between, rtol=0.015)
    named = exact.assign(_named=True)
    assert released(named, TABLES["curves"], 5)["time_days"].tolist() == exact["time_days"].tolist()
