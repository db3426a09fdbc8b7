"""Tuning of the moves that take the population and its subjects along together: the shift and the stretches.

Warm-up settles how many moves a sweep has; how a step u of the population is shared out among the subjects, so that
it costs least; which directions u takes; and how often each kind of move is tried. The last two favour what is slow:
directions in which the posterior is wide against the step that the cost allows.
"""

import numpy as np

from netgain.analyses.kinetics.averages import Averages
from netgain.analyses.kinetics.layout import matrices_in_blocks
from netgain.analyses.kinetics.proposal import Proposal, unit_uniforms
from netgain.analyses.kinetics.sweep.arrays import LOG_ALPHA, SHIFT, SIZE, ChainState, GroupPrior
from netgain.core.arrays import Floats, Ints

# Moves in a sweep. Where the data say much of each subject, the exact draws mix well by themselves.
_FEW_MOVES = 2
_MOVES = 7
_LINKED_MOVES = 10  # linked biomarkers pin each other, and mix more slowly
_SPARSE_ABOVE = 0.6  # of `_missing_share`
_EVEN_SHARE = 0.25  # of the effort is spread evenly, since a short window may miss what is slow
_SHIFT_WEIGHT = 2  # each correlation is moved by two stretches, and each mean by the shift alone


class Interweaving:
    """`response` is that of `Tuning`. The data are `sparse` if they say little of each subject."""

    def __init__(self, prior: GroupPrior) -> None:
        self._prior = prior
        self._proposals = [Proposal() for _ in range(1 + prior.size)]
        self._chances = np.full(1 + prior.size, 1 / (1 + prior.size))
        self.sparse = True
        self._visited: list[list[Floats]] = []
        self.response: Floats = np.empty(0)

    def draw(self, shape: tuple[int, ...], rng: np.random.Generator) -> tuple[Ints, Floats]:
        """Kinds of move (*shape, moves), and their steps (*shape, moves, biomarkers, 5). Biomarkers stretch alike."""
        many = _LINKED_MOVES if self._prior.linked else _MOVES
        shape = (*shape, many if self.sparse else _FEW_MOVES)
        size = self._prior.size
        kinds = rng.choice(len(self._chances), shape, p=self._chances)
        steps = np.zeros((kinds.size, len(self._prior.mean), SIZE))
        for kind, proposal in enumerate(self._proposals):
            chosen = np.flatnonzero(kinds == kind)
            root = proposal.root
            own = unit_uniforms((len(chosen), len(root)), rng) @ root.T
            steps[chosen, :, :size] = own.reshape(len(chosen), len(root) // size, size)
        return kinds, steps.reshape(*shape, *steps.shape[1:])

    def observe(self, trace: ChainState) -> None:
        """Note what each kind of move changes by about u.

        For the shift that is the means. For the stretch of q it is the log SD of q, and the others' slopes on q.
        """
        size = self._prior.size
        covariance = np.linalg.inv(trace.within[..., :size, :size]).reshape(-1, size, size)
        variance = np.diagonal(covariance, axis1=1, axis2=2)
        scale = np.trace(np.linalg.inv(trace.between), axis1=-2, axis2=-1).reshape(-1, 1)
        slopes = covariance / variance[..., None]
        slopes[:, range(size), range(size)] = np.log(variance * scale) / 2
        self._visited.append([trace.mean[..., :size].reshape(len(slopes), -1), *slopes.swapaxes(0, 1)])

    def tune(self, tried: Floats, accepted: Floats) -> None:
        for proposal, count, taken in zip(self._proposals, tried, accepted, strict=True):
            if count:
                proposal.tune(taken / count)

    def reshape(self, mean: Averages) -> None:
        moves = [self._shift(mean), *(self._stretch(mean, q) for q in range(self._prior.size))]
        responses, costs = zip(*moves, strict=True)
        self.response = matrices_in_blocks(np.array(responses), axis=1)
        slowness = np.ones(len(costs))
        for kind, cost in enumerate(costs):
            # A step of covariance S costs tr(S C) in all, and moves each direction by the same share of S.
            steps = np.linalg.inv(cost) / len(cost)
            visited = np.concatenate([batch[kind] for batch in self._visited] or [np.empty(0)])
            if len(visited) > len(cost):
                posterior = np.cov(visited.T)
                slowness[kind] = max(np.sum(posterior * cost), 1e-6)
                steps = _EVEN_SHARE * steps + (1 - _EVEN_SHARE) * posterior / slowness[kind]
            self._proposals[kind].reshape(np.linalg.inv(steps * len(cost)))
        slowness[SHIFT] *= _SHIFT_WEIGHT
        self._chances = _EVEN_SHARE / len(costs) + (1 - _EVEN_SHARE) * slowness / slowness.sum()
        self._visited = []
        self.sparse = _missing_share(mean) > _SPARSE_ABOVE

    def _shift(self, mean: Averages) -> tuple[Floats, Floats]:
        """The subjects' responses, and the curvature of the log posterior along u: all biomarkers' means."""
        size = self._prior.size
        response, lag, rest = _shared_out(mean, np.ones_like(mean.strain), (1,), bent=True)
        # cost[b, i, c, j] = between[b, c] Σ_subjects (lag_b' within lag_c)[i, j], plus each biomarker's own terms
        cost = np.einsum("bnpi,cnpj->bicj", lag, mean.within @ lag, optimize=True) * mean.between[:, None, :, None]
        for b, own in enumerate(rest.sum(axis=1)):
            cost[b, :, b] += own + np.diag(self._prior.mean_precision[:size])
        return response, cost.reshape(len(cost) * size, -1)

    def _stretch(self, mean: Averages, q: int) -> tuple[Floats, Floats]:
        """Likewise. Each curve counts by its squared deviation in parameter `q`."""
        weights = mean.squares[..., q]
        response, lag, rest = _shared_out(mean, weights, (0, 1), bent=q != LOG_ALPHA)
        from_subjects = np.einsum("bn,bnij->ij", weights, rest + lag.mT @ _marginal(mean) @ lag)
        return response, from_subjects + self._prior.within_nu * np.linalg.inv(mean.within)[q, q] * mean.within


def _missing_share(mean: Averages) -> float:
    """The share of what is known of a subject that comes from the population, in the worst direction.

    It is about the autocorrelation of the exact draws of the mean (Roberts and Sahu 1997).
    """
    prior = np.diag(mean.between)[:, None, None, None] * mean.within
    precision = (prior + mean.information) * (1 + 1e-10 * np.eye(len(mean.within)))
    return float(np.abs(np.linalg.eigvals(np.linalg.solve(precision, prior).mean(axis=1))).max())


def _marginal(mean: Averages) -> Floats:
    """The precision of one biomarker's parameters, whatever the others are: (biomarkers, 1, size, size)."""
    return mean.within / np.diag(np.linalg.inv(mean.between))[:, None, None, None]


def _shared_out(mean: Averages, weights: Floats, axes: tuple[int, ...], *, bent: bool) -> tuple[Floats, Floats, Floats]:
    """Each curve's response A to a step u, its lag M A - I behind the population, and the rest of its cost.

    A curve with the information H and the prior precision Q moves by M A u, where M is the identity unless the move
    is `bent`, in the walk's coordinates. That costs u' (MA)' H (MA) u in likelihood, and u' lag' Q lag u in prior.
    Among all responses for which M A averages to I over `axes`, the sum is least with A ∝ inv(M' (Q + H) M) M'.
    """
    identity = np.eye(len(mean.within))
    prior = _marginal(mean)
    if bent:
        bend = mean.bending
        curvature = mean.bent_information + mean.bent_within * (prior[..., :1, :1] / mean.within[0, 0])
    else:
        bend = np.broadcast_to(identity, mean.bending.shape)
        curvature = mean.information + prior
    freedom = np.linalg.solve(curvature * (1 + 1e-10 * identity), bend.mT)
    shares = (weights / weights.sum(axes, keepdims=True))[..., None, None]
    response = freedom @ np.linalg.inv((shares * (bend @ freedom)).sum(axes, keepdims=True))
    rest = response.mT @ (curvature - bend.mT @ prior @ bend) @ response
    return response, bend @ response - identity, rest
