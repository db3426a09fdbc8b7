import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from scipy.special import expit

from netgain.core.cells import auc_by_world, risks_of_pairs


@given(st.integers(0, 10_000), st.integers(2, 70), st.sampled_from([0, 1, 12]), st.sampled_from([1e-3, 1, 300]))
def test_the_auc_is_the_share_of_pairs_in_order_with_ties_as_half(seed, cells, decimals, spread):
    rng = np.random.default_rng(seed)
    weight, truth = rng.random((2, 3, cells))
    score = (spread * rng.normal(size=(3, cells))).round(decimals)
    order = (1 + np.sign(score[:, :, None] - score[:, None])) / 2
    pairs = (weight * truth)[:, :, None] * (weight * (1 - truth))[:, None]
    expected = (pairs * order).sum(axis=(1, 2)) / pairs.sum(axis=(1, 2))
    np.testing.assert_allclose(auc_by_world(weight, truth, score), expected, rtol=1e-12)


def test_each_row_is_paired_with_the_columns_of_its_group():
    rng, group = np.random.default_rng(0), np.array([1, 0, 1, 1])
    rows, columns = rng.normal(size=(2, 4)), rng.normal(size=(2, 2, 9))
    found = risks_of_pairs(np.exp(-rows), np.exp(-columns), group)
    np.testing.assert_allclose(found, expit(rows[..., None] + columns[:, group]), rtol=1e-14)
