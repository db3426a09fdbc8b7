"""Cells, and the resamples of whole patients that are drawn on them."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from netgain.evaluation.resamples import bootstrap, resample_counts
from netgain.outcomes.ordinal import Ordinal
from netgain.sample.cells import Cells

SEEDS = st.integers(0, 10_000)


def admissions(seed, rows=80):
    rng = np.random.default_rng(seed)
    data = pd.DataFrame(
        {"a": rng.integers(2, size=rows), "x": rng.normal(size=rows).round(0), "f": rng.choice(list("uv"), rows)}
    )
    return data, rng.permutation(np.arange(rows) % 3), pd.factorize(rng.integers(30, size=rows))[0]


def drawn(cells, **options):
    return np.concatenate([batch.training for batch in bootstrap(cells, 20, np.random.default_rng(0), **options)])


@given(SEEDS)
def test_cells_hold_every_row_and_every_patient(seed):
    data, level, patient = admissions(seed)
    cells = Cells.of(data, Ordinal("y", level), patient)
    pd.testing.assert_frame_equal(cells.data.take(cells.cell).reset_index(drop=True), data)
    assert np.array_equal(cells.outcome.level[cells.cell], level)
    assert not cells.data.assign(y=cells.outcome.level).duplicated().any()
    assert cells.patients.total == patient.max() + 1
    assert np.array_equal(cells.patients.cell_counts(cells.patients.counts[None] * 1.0)[0], cells.counts)


@given(SEEDS)
def test_neither_row_order_nor_ids_nor_units_move_a_resample(seed):
    data, level, patient = admissions(seed)
    order = np.random.default_rng(seed).permutation(len(data))
    other = Cells.of(
        data.assign(x=data["x"] * 0.1 + 7).take(order), Ordinal("y", level[order]), pd.factorize(patient[order])[0]
    )
    assert np.array_equal(drawn(Cells.of(data, Ordinal("y", level), patient)), drawn(other))


@given(SEEDS, st.booleans())
def test_a_patient_is_drawn_with_all_their_rows(seed, stratify):
    _, level, patient = admissions(seed)
    cells = Cells.of(pd.DataFrame({"row": range(80)}), Ordinal("y", level), patient)
    times = pd.DataFrame(drawn(cells, stratify=stratify)[:, cells.cell].T).groupby(patient)
    assert (times.nunique() == 1).all(axis=None)
    assert (times.first().sum() == patient.max() + 1).all()
    if stratify:
        highest = pd.Series(level).groupby(patient).max()
        assert times.first().groupby(highest).sum().eq(highest.value_counts(), axis=0).all(axis=None)


def test_many_cells_get_the_rows_of_the_patients_drawn():
    rng = np.random.default_rng(5)
    data = pd.DataFrame({"x": rng.normal(size=40_000).round(4)})
    patient = pd.factorize(rng.integers(15_000, size=len(data)))[0]
    patients = Cells.of(data, Ordinal("y", rng.integers(2, size=len(data))), patient).patients
    counts = rng.poisson(1, (3, len(patients.counts))).astype(float)
    assert patients.rows.shape[1] > 20_000
    assert np.array_equal(patients.cell_counts(counts), counts @ patients.rows)


@pytest.mark.parametrize(("groups", "mean"), [(3, 200), (40, 3), (40, 30)], ids=["few", "small", "many"])
def test_every_way_of_drawing_counts_has_the_multinomial_law(groups, mean):
    rng = np.random.default_rng(groups + mean)
    counts = rng.integers(1, 2 * mean, groups)
    total = counts.sum()
    share = counts / total
    draws = resample_counts(counts, 40_000, rng)
    assert (draws.sum(axis=1) == total).all()
    covariance = total * (np.diag(share) - np.outer(share, share))
    sd = np.sqrt(np.diag(covariance))
    # Both bounds are five standard errors.
    assert np.abs((draws.mean(axis=0) - counts) / sd).max() < 5 / np.sqrt(len(draws))
    assert np.abs((np.cov(draws.T) - covariance) / np.outer(sd, sd)).max() < 5 * np.sqrt(3 / len(draws))
