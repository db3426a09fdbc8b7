"""The draws, and the chains that they make."""

import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from hypothesis import given, settings
from hypothesis import strategies as st

from incomplete import study, with_gaps
from netgain.errors import InputError
from netgain.imputation.draws import Multinomial, matched
from netgain.outcomes.ordinal import Ordinal
from netgain.regression.formula import parse_formula
from netgain.sample.imputing import Imputing
from netgain.sample.sample import Sample
from support import ENVIRONMENT, ROOT


def cells_of(frame, patient=None, *, formula=None, imputations=5, **options):
    terms = parse_formula(formula or " + ".join(frame)).terms
    outcome = Ordinal("y", np.arange(len(frame)) % 2)
    plan = Imputing(terms, imputations=imputations, **options)
    return Sample.of_complete(frame, outcome, patient).imputed_by(plan).cells


def completed(frame, patient=None, **options):
    """The sets that risks are scored on, in the rows' own order."""
    cells = cells_of(frame, patient, **options)
    frames = map(cells.completions.frame, cells.completions.scoring(cells.completions.read).states)
    return [own.take(cells.cell).reset_index(drop=True).astype(frame.dtypes) for own in frames]


@settings(max_examples=40, deadline=None, derandomize=True)
@given(st.lists(st.tuples(st.integers(-20, 20), st.integers(1, 3)), min_size=1, max_size=30), st.integers(-50, 50))
def test_a_match_is_as_near_as_the_fifth_nearest_donor(donors, twice):
    predicted, counts = np.array(donors).T
    distance = np.abs(predicted - twice / 2)
    chosen = matched(predicted.astype(float), counts, np.full(50, twice / 2), np.random.default_rng(0))
    assert distance[chosen].max() <= np.sort(np.repeat(distance, counts))[:5].max()


def test_tied_donors_are_drawn_in_proportion_to_their_counts():
    counts = np.tile([1, 3], 10)
    chosen = matched(np.zeros(20), counts, np.full(40_000, 0.3), np.random.default_rng(0))
    assert np.bincount(chosen) / 1000 == pytest.approx(counts, abs=0.22)  # four standard errors


def test_the_multinomial_fit_is_statsmodels_where_the_prior_is_outweighed():
    data = study(np.random.default_rng(2), 4000)
    x = sm.add_constant(data[["x1", "x2"]]).to_numpy()
    level = pd.factorize(data.f, sort=True)[0]
    indicators = (level == np.array([[1], [2]])).astype(float)
    fit = Multinomial(np.zeros((2, 3))).fitted(x.T, indicators, np.ones(4000))
    theirs = sm.MNLogit(level, x).fit(disp=0)
    assert (np.abs(fit.slopes - theirs.params.T) < 0.2 * theirs.bse.T).all()


def digest_of_imputations():
    rng = np.random.default_rng(4)
    data = with_gaps(study(rng, 3000), rng).drop(columns=["patient", "y"]).round(1)  # rounded values tie
    return str([pd.util.hash_pandas_object(own).sum() for own in completed(data)])


def test_a_seed_gives_the_same_imputations_with_an_older_processors_instructions():
    older = {"OPENBLAS_CORETYPE": "Nehalem", "NPY_DISABLE_CPU_FEATURES": "X86_V3 X86_V4 AVX512_ICL AVX512_SPR"}
    script = "from imputation.test_chains import digest_of_imputations; print(digest_of_imputations())"
    command = [sys.executable, "-c", script]
    there = subprocess.run(command, cwd=ROOT / "tests", env=ENVIRONMENT | older, capture_output=True, text=True)
    assert there.stdout.strip() == digest_of_imputations(), there.stderr


def test_only_observed_values_are_imputed_and_observed_cells_stay():
    rng = np.random.default_rng(3)
    data = with_gaps(study(rng, 300), rng).drop(columns=["patient", "y"])
    for frame in completed(data):
        assert frame.notna().all().all()
        assert frame.where(data.notna()).equals(data)
        assert all(frame[name].isin(data[name]).all() for name in data)


def test_imputed_rows_keep_the_associations_of_each_kind_of_variable():
    rng = np.random.default_rng(4)
    whole = study(rng, 60_000).drop(columns=["patient", "y"])
    lost = pd.DataFrame(rng.random(whole.shape) < [0, 0, 0.5, 0.5, 0.5], columns=whole.columns)

    def correlations(frame):
        return pd.get_dummies(frame, dtype=float).corr().to_numpy()

    imputed = np.mean([correlations(frame) for frame in completed(whole.mask(lost))], axis=0)
    assert np.abs(imputed - correlations(whole)).max() < 0.025  # chance alone has an SD of 0.009


def test_a_complete_variable_helps_with_its_spline():
    rng = np.random.default_rng(5)
    x = rng.normal(size=1000)
    data = pd.DataFrame({"x": x, "z": np.where(rng.random(1000) < 0.3, np.nan, x**2 + rng.normal(0, 0.3, 1000))})
    frame = completed(data, formula="rcs(x, 5) + z")[0][data.z.isna()]
    assert np.corrcoef(frame.x**2, frame.z)[0, 1] > 0.9


def test_separation_collinearity_constants_and_wild_values_need_no_special_case():
    rng = np.random.default_rng(6)
    x = rng.normal(size=400)
    whole = pd.DataFrame(
        {"sign": (x > 0) * 1.0, "rare": np.where(np.arange(400) == 399, "c", np.where(x > 1, "a", "b"))}
    )
    data = whole.assign(copy=x, same=7.0).mask(rng.random((400, 4)) < 0.2)
    data = data.assign(x=x, twice=2 * x, one=1.0, wild=np.append(x[:-1], 1e12))
    frame = completed(data)[0]
    assert (frame["sign"] == whole["sign"])[data["sign"].isna()].mean() > 0.85
    assert (frame["same"] == 7).all()
    assert np.corrcoef(frame["copy"], x)[0, 1] > 0.99


def test_a_patients_value_is_copied_or_else_imputed_once():
    rng = np.random.default_rng(7)
    whole = study(rng, 200, rows=3)
    data = with_gaps(whole, rng)
    data["b"] = data.b.mask(data.patient < 60)
    is_known = data.b.groupby(data.patient).transform("count") > 0
    frames = completed(data.drop(columns=["patient", "y"]), data.patient.to_numpy(), per_patient=["b"])
    for frame in frames:
        assert (frame.b.groupby(data.patient).nunique() == 1).all()
        assert frame.b[is_known].equals(whole.b[is_known])
    assert not frames[0].b.equals(frames[1].b)


def test_a_resample_is_imputed_from_its_own_patients():
    rng = np.random.default_rng(8)
    data = with_gaps(study(rng, 200), rng).drop(columns=["patient", "y"])
    cells = cells_of(data)
    counts = np.bincount(cells.cell, np.repeat([2, 0], 100))
    ((frame,),) = cells.completions.resampled(counts[None])
    assert frame.marker[cells.cell[:100]].isin(data.marker[:100]).all()


def test_equal_complete_rows_are_merged_and_count_as_often_as_they_occur():
    data = pd.DataFrame({"x": np.repeat([1, 0, np.nan], [900, 100, 400])})
    assert len(cells_of(data)) == 4 + 400
    assert np.mean([frame.x[1000:] for frame in completed(data)]) == pytest.approx(0.9, abs=0.03)


def test_the_default_number_of_sets_is_the_percentage_of_incomplete_rows():
    for lost, expected in [(3, 20), (110, 55), (111, 56)]:
        frame = pd.DataFrame({"x": np.where(np.arange(200) < lost, np.nan, np.arange(200))})
        assert cells_of(frame, imputations=None).completions.imputations == expected


@pytest.mark.parametrize(
    ("values", "options", "message"),
    [
        ([*range(9), *[None] * 51], {}, "fewer than 10 observed values.*incomplete: drop"),
        ([*map(str, range(21)), *["0"] * 38, None], {}, "21 levels.*incomplete: drop"),
        (
            [0, 1, *[0] * 57, None],
            {"per_patient": ["x"]},
            "differs between the rows of 1 patients, such as rows 0 and 1",
        ),
    ],
)
def test_what_cannot_be_imputed_is_refused(values, options, message):
    with pytest.raises(InputError, match=message):
        cells_of(pd.DataFrame({"x": values}), np.arange(60) // 2, **options)
