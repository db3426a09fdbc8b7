import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from numpy.testing import assert_allclose
from scipy.special import expit
from scipy.stats import mannwhitneyu

from cohorts import configured, export, refitted
from netgain.analyses.baseline.tables import calibration_table, coefficients_table, performance_tables
from netgain.analyses.dca.scenarios import resample_decisions
from netgain.errors import InputError


def performance(cohort, baseline):
    net_benefit = resample_decisions(cohort, baseline, [0.2], []).net_benefit
    return performance_tables(baseline, [0.2], net_benefit)["performance"]


def coefficients(config, resamples=0):
    return coefficients_table(refitted(config, resamples)[1]).set_index("term")


def resampled(baseline):
    return np.concatenate([batch.coefficients for batch in baseline.refits])


def glm(frame, x, **options):
    return sm.GLM(frame["event"], sm.add_constant(x), sm.families.Binomial(), **options)


def test_estimates_and_clustered_errors_match_statsmodels_with_a_factor_and_an_interaction(tmp_path):
    frame = export(frailty=1.5).assign(site=lambda f: np.array(["north", "None", "south"])[f.index % 3])
    config = configured(frame, tmp_path, cohort={"predictors": ["a", "age", "site"]})
    fit = coefficients(config | {"baseline": {"formula": "a * log(age) + site"}})
    x = np.column_stack([frame.a, np.log(frame.age), frame.site == "north", frame.site == "south"])
    model = glm(frame, np.column_stack([x, x[:, 0] * x[:, 1]]))
    robust = model.fit(tol=1e-13, cov_type="cluster", cov_kwds={"groups": frame["patient"]})
    assert list(fit.index[1:]) == ["a", "log(age)", "site=north", "site=south", "a:log(age)"]
    assert_allclose([fit.estimate, fit.se_robust], [robust.params, robust.bse], rtol=1e-7)
    assert_allclose(fit.se_model, model.fit(tol=1e-13).bse, rtol=1e-7)


def test_without_patients_the_errors_are_hc1(tmp_path):
    frame = export()
    fit = coefficients(configured(frame, tmp_path, cohort={"patient": None}))
    hc0 = glm(frame, frame[["a", "b", "c"]]).fit(tol=1e-13, cov_type="HC0").bse
    assert_allclose(fit.se_robust, hc0 * np.sqrt(600 / 596), rtol=1e-7)


@pytest.mark.parametrize("patients", [250, 100_000])  # patterns are resampled one by one, and by a multinomial
def test_the_bootstrap_spread_is_the_clustered_error(tmp_path, patients):
    _, baseline, _ = refitted(configured(export(3000, patients, frailty=1.5), tmp_path), resamples=1500)
    fit = coefficients_table(baseline)
    # An SD from 1,500 resamples errs by 1.8%.
    assert_allclose(resampled(baseline).std(axis=0), fit.se_robust, rtol=0.07)
    assert (fit.se_robust[1] > 1.5 * fit.se_model[1]) == (patients == 250)


def test_resampled_fits_and_optimism_match_a_plain_loop(tmp_path):
    cohort, baseline, equations = refitted(configured(export(), tmp_path), resamples=8)
    rows = cohort.predictors.assign(event=cohort.outcome)

    def measures(data, beta):
        logit, event = beta[0] + data[["a", "b", "c"]].to_numpy() @ beta[1:], data["event"].to_numpy() == 1
        auc = mannwhitneyu(logit[event], logit[~event]).statistic / event.sum() / (~event).sum()
        flagged = expit(logit) >= 0.2
        benefit = (flagged & event).mean() - (flagged & ~event).mean() / 4
        return np.array([auc, glm(data, logit).fit().params.iloc[1], expit(logit).mean(), event.mean(), benefit])

    own = equations["refit"].coefficients.to_numpy()
    cells = baseline.cells.data.assign(event=baseline.cells.outcome.event)
    (batch,) = baseline.resamples()
    gaps = []
    for counts, ours in zip(batch.training.astype(int), resampled(baseline), strict=True):
        sample = cells.loc[cells.index.repeat(counts)]
        beta = glm(sample, sample[["a", "b", "c"]]).fit().params.to_numpy()
        assert_allclose(ours, beta, atol=1e-6)
        # Net benefit alone is freed of the gap that the model's own risks show in the same resample.
        luck = (measures(sample, own) - measures(rows, own)) * [0, 0, 0, 0, 1]
        gaps.append(measures(sample, beta) - measures(rows, beta) - luck)
    table = performance(cohort, baseline)
    assert_allclose(table["apparent"], measures(rows, own), atol=1e-7)
    assert_allclose(table["optimism"], np.mean(gaps, axis=0), atol=1e-6)


def test_optimism_shrinks_as_the_cohort_grows(tmp_path):
    optimism = []
    for n in (150, 8000):
        cohort, baseline, _ = refitted(configured(export(n, n), tmp_path), resamples=300)
        optimism.append(performance(cohort, baseline)["optimism"][0])
    assert optimism[0] > 0.01
    assert abs(optimism[1]) < 0.002


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"b": lambda f: f.b * f.event}, "'b' separates events from non-events.*penalty: firth"),
        ({"b": 1}, "'b' has the same value in every row"),
        ({"c": lambda f: 1 - f.a}, "'c' is collinear with 'a'"),
        ({"event": 0}, "no events"),
    ],
)
def test_a_cohort_without_a_finite_estimate_names_the_cause(tmp_path, change, message):
    with pytest.raises(InputError, match=message):
        refitted(configured(export().assign(**change), tmp_path))


def test_firth_on_a_separated_table_adds_a_half_to_each_cell(tmp_path):
    frame = pd.DataFrame({"a": [1] * 6 + [0] * 30, "event": [1] * 10 + [0] * 26})
    cohort = {"patient": None, "admission": None, "predictors": ["a"]}
    fit = coefficients(configured(frame, tmp_path, cohort=cohort, baseline={"penalty": "firth"}), resamples=200)
    assert_allclose(fit.estimate, [np.log(4.5 / 26.5), np.log(6.5 / 0.5 * 26.5 / 4.5)], atol=1e-7)
    assert (fit["failed_resamples"] < 4).all()


def test_a_coefficient_that_resamples_leave_infinite_gets_its_wald_interval_and_they_are_still_scored(tmp_path):
    frame = export(patients=10**6).assign(b=0)
    frame.loc[[frame.event.idxmax(), *frame.index[frame.event == 0][:30]], "b"] = 1
    cohort, baseline, _ = refitted(configured(frame, tmp_path), resamples=1000)
    table = coefficients_table(baseline).set_index("term")
    # The one event with b is absent from a share 1/e of the resamples.
    assert table.loc["b", "failed_resamples"] == pytest.approx(368, abs=50)
    assert table["interval_method"].tolist() == ["percentile", "percentile", "wald", "percentile"]
    b = table.loc["b"]
    assert_allclose([b.lower, b.upper], b.estimate + 1.644853627 * b.se_robust * np.array([-1, 1]))
    scored = performance(cohort, baseline).set_index("metric")["resamples"]
    assert scored["auc"] == scored["net_benefit"] == 1000
    assert scored["calibration_slope"] == 1000 - b.failed_resamples


def test_a_given_equation_is_matched_by_name_and_a_stray_term_is_named(tmp_path):
    (file := tmp_path / "model.csv").write_text("Term;Estimate\nc;-0,5\n(Intercept);-2\na;1\n")
    cohort, _, equations = refitted(configured(export(), tmp_path, baseline={"use": str(file), "recalibrate": False}))
    assert_allclose(equations["baseline"].logit(cohort.profiles), -2 + cohort.profiles.a - 0.5 * cohort.profiles.c)
    file.write_text("term,estimate\nintercept,-2\nd,1\n")
    with pytest.raises(InputError, match="the term 'd', which is not in the model"):
        refitted(configured(export(), tmp_path, baseline={"use": str(file)}))


def test_calibration_groups_cover_the_cohort(tmp_path):
    frame = export()
    _, baseline, _ = refitted(configured(frame, tmp_path, cohort={"predictors": ["a", "b", "age"]}))
    table = calibration_table(baseline)
    events = (table["observed"] * table["admissions"]).round()
    assert (table["admissions"].sum(), events.sum()) == (600, frame["event"].sum())
    assert events.min() >= 1
    assert 5 <= len(table) <= 11
    assert table["predicted_refit"] @ table["admissions"] == pytest.approx(events.sum())


def test_of_a_table_with_both_columns_use_takes_the_estimate_and_published_the_published(tmp_path):
    (file := tmp_path / "coefficients.csv").write_text("term,estimate,published\nintercept,-2,-3\na,1,0.5\n")
    baseline = {"use": str(file), "published": str(file), "recalibrate": False}
    *_, equations = refitted(configured(export(), tmp_path, baseline=baseline))
    assert equations["baseline"].coefficients.tolist() == [-2, 1]
    assert equations["published"].coefficients.tolist() == [-3, 0.5]
