import numpy as np
import pytest
from scipy import stats

from netgain.mcmc.metropolis import BlockProposal, accept, block_move


def test_a_ratio_is_accepted_with_its_probability_and_never_if_it_is_not_finite():
    ratios = np.array([np.log(0.3), 0.1, np.nan, np.inf, -np.inf])
    taken = accept(np.tile(ratios, (40_000, 1)), np.random.default_rng(1))
    np.testing.assert_allclose(taken.mean(axis=0), [0.3, 1, 0, 0, 0], atol=0.01)


def test_the_proposal_is_a_multivariate_t():
    rng = np.random.default_rng(1)
    earlier = rng.multivariate_normal([1, -2], [[1, 0.8], [0.8, 2]], 500).T
    proposal, reference = BlockProposal.fit(earlier), stats.multivariate_t(earlier.mean(axis=1), np.cov(earlier), df=6)
    draws = proposal.draw(5000, rng)
    assert np.ptp(proposal.log_density(draws) - reference.logpdf(draws.T)) < 1e-6
    assert stats.kstest(draws[0], stats.t(6, earlier[0].mean(), earlier[0].std()).cdf).pvalue > 0.01


def test_a_poor_proposal_still_gives_a_bounded_target_and_keeps_the_state_in_step():
    def dirichlet(position):
        shares = np.vstack([position, 1 - position.sum(axis=0)])
        return np.array([1.0, 2.0, 4.0]) @ np.log(shares), shares

    rng = np.random.default_rng(1)
    position = rng.uniform(0.05, 0.45, (2, 4000))
    state, proposal = dirichlet(position), BlockProposal.fit(position + 0.1)
    for _ in range(60):
        position, state = block_move(position, state, dirichlet, proposal, rng)
    assert state[1] == pytest.approx(dirichlet(position)[1])
    for shares, weight in zip(state[1], (2, 3, 5), strict=True):
        assert stats.kstest(shares, stats.beta(weight, 10 - weight).cdf).pvalue > 0.01
