"""What the analysis of a measured marker would report, from the large-sample law of its parts.

That analysis fits the clinical model with and without the markers, takes the mean of each admission's gain d, and
corrects it by the bootstrap. No admissions are simulated here. Let U be the two fits' scores, made uncorrelated with
variance 1, so that a study of n is a standard normal draw z = sqrt(n) mean(U). Then

    fitted logits     = their limits + L z / sqrt(n)
    apparent gain | z ~ Normal(E d + c'z / sqrt(n), (Var d - c'c) / n),  where c = Cov(d, U)

with d that of the fitted models. A resample repeats this about the fit with another draw z*, and its optimism is
c'z* / sqrt(n) plus the same kind of noise. The flags are not linearised, so a marker that does nothing, whose d is 0
only in the limit, is treated as well as one that does.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.special import ndtr, ndtri, pdtr

from netgain.analyses.layer.power_limit import Limit
from netgain.core.arrays import Floats
from netgain.core.compiled import kernel
from netgain.core.mcid import FEWEST_FOUND
from netgain.core.net_benefit import cuts_at
from netgain.evaluation.verdicts import FEW_OUTCOMES

_NOTHING = 1e-10
_NORMALS = ndtri((np.arange(100) + 0.5) / 100)[:, None, None]
# An admission is in one of four states: flagged by neither model, only with the markers, only without, or by both.
_BASE_FLAG = np.array([0, 0, 1, 1])
_CHANGE = np.array([0, 1, -1, 0])


@dataclass(frozen=True)
class Question:
    """One threshold in one world.

    Attributes
    ----------
    mcid : (2, 2)
        The MCID that a study reports is the mean of this over its admissions, by the clinical model's flag and then
        the outcome.
    gain_error, mcid_error
        What the cells miss of the exact figures.
    needs_cases
        Whether the MCID is a share of the cases found, so that a study which finds hardly any has no target.
    """

    threshold: float
    mcid: Floats
    gain_error: float
    mcid_error: float
    needs_cases: bool

    @property
    def benefit(self) -> Floats:
        """Of flagging a non-case, and a case."""
        return np.array([-self.threshold / (1 - self.threshold), 1.0])


@dataclass(frozen=True)
class _Sums:
    """Sums over cells. Each starts with the axes (sizes, studies).

    Attributes
    ----------
    gain, covariance, square : (1 + resamples), with (draws) for `covariance`
        E d, c and E d^2 of the fit and of each refit.
    state_mass, state_scores : (states, 2), with (draws) for `state_scores`
        The shares and scores of non-cases and cases in each state under the fit.
    often, often_scores, often_squared : (states, 2), (2, draws) and (2,)
        The same, weighted by the share of refits in which the two models disagree on the cell; and by its square.
    imbalance
        That of the cells which the fitted clinical model flags.
    """

    gain: Floats
    covariance: Floats
    square: Floats
    state_mass: Floats
    state_scores: Floats
    often: Floats
    often_scores: Floats
    often_squared: Floats
    imbalance: Floats


@dataclass(frozen=True)
class DrawnStudies:
    """Some studies of a world, of any size.

    Attributes
    ----------
    own : (studies, draws)
        z.
    resampled : (studies, resamples, draws)
        z*.
    moved : (2, studies, 1 + resamples, cells)
        How far the logits of the fit and of its refits are from their limits, times sqrt(n).
    """

    limit: Limit
    own: Floats
    resampled: Floats
    moved: Floats

    @classmethod
    def drawn(cls, limit: Limit, own: Floats, resample_pairs: int, rng: np.random.Generator) -> Self:
        """The studies `own` (pairs, at least draws) and their opposites. Resamples come in such pairs too."""
        width = limit.scores.shape[2]
        own = np.concatenate([own, -own])[:, :width]
        resampled = even_normals((len(own), resample_pairs, width), rng)
        resampled = np.concatenate([resampled, -resampled], axis=1)
        every = own[:, None] + np.pad(resampled, ((0, 0), (1, 0), (0, 0)))
        moved = every.reshape(-1, width).astype(np.float32) @ limit.movement.astype(np.float32)
        return cls(limit, own, resampled, moved.reshape(2, *every.shape[:2], -1))

    def chances(self, question: Question, sizes: Floats, z: float) -> Floats:
        """(sizes, studies, 4): that the interval lies above 0, above the MCID and below it; and the fit's true gain."""
        sums = self._sums(question, sizes)
        n = sizes[:, None]
        benefit = question.benefit
        optimism, variance = self._bootstrap(sums)
        error = question.gain_error + sums.imbalance / (1 - question.threshold)
        shift = error - optimism / np.sqrt(n)
        # What a study averages over its admissions, by state and outcome.
        gain = np.outer(_CHANGE, benefit)
        over_mcid = gain - question.mcid[_BASE_FLAG]
        estimate, excludes = self._intervals(sums, gain, benefit**2, shift, variance, n, z)
        shows_gain = excludes * _passes_score_test(sums, estimate, -benefit[0], n, z)
        estimate, excludes = self._intervals(sums, over_mcid, benefit**2, shift - question.mcid_error, variance, n, z)
        # k admissions that each gain u have a standard error of about u sqrt(k), so it takes z^2 of them to show it.
        above = excludes * (estimate > z**2 * np.abs(benefit).min() / n)
        if question.needs_cases:
            above *= 1 - pdtr(FEWEST_FOUND - 1, self._cases_found(sums, n))
        below = excludes * (estimate < -_NOTHING)
        chances = [own.mean(axis=0) for own in (shows_gain, above, below)]
        return np.stack([*chances, sums.gain[..., 0] + error], axis=-1)

    def _cases_found(self, sums: _Sums, n: Floats) -> Floats:
        """(sizes, studies): how many cases the fitted clinical model can be expected to flag in its own study."""
        share = sums.state_mass[..., 1] @ _BASE_FLAG
        slopes = _BASE_FLAG @ sums.state_scores[..., 1, :]
        return np.maximum(n * share + np.sqrt(n) * np.vecdot(slopes, self.own), 0)

    def _sums(self, question: Question, sizes: Floats) -> _Sums:
        """All the work that runs over cells, in single precision."""
        limit = self.limit
        benefit = question.benefit
        linear = np.column_stack([benefit @ limit.mass, np.tensordot(benefit, limit.scores, 1)]).astype(np.float32)
        second = (benefit**2 @ limit.mass).astype(np.float32)
        mass = limit.mass.T.astype(np.float32)
        # As with n - k degrees of freedom, a fit to few events varies more than in the limit.
        effective = np.maximum(sizes - limit.crowding, sizes / 4)
        needed = (np.sqrt(effective)[:, None, None] * (cuts_at(question.threshold) - limit.logits)).astype(np.float32)

        _, studies, fits, cells = self.moved.shape
        change = np.empty((studies, fits, cells), dtype=np.float32)
        refits = np.empty((len(sizes), studies, fits, linear.shape[1]))
        square = np.empty((len(sizes), studies, fits))
        # For each of the four states, whether the cell is in it; then how often it switches.
        rows = np.empty((len(sizes), studies, 5, cells), dtype=np.float32)
        for size in range(len(sizes)):
            _compare_flags(self.moved, needed[size], second, change, square[size], rows[size])
            refits[size] = (change.reshape(-1, cells) @ linear).reshape(studies, fits, -1)
        parts = (rows.reshape(-1, cells) @ limit.parts).reshape(*rows.shape[:3], 2, -1).astype(float)
        in_state = rows[:, :, :4]
        often = rows[:, :, 4]
        return _Sums(
            gain=refits[..., 0],
            covariance=refits[..., 1:],
            square=square,
            state_mass=parts[:, :, :4, :, 0],
            state_scores=parts[:, :, :4, :, 1:],
            often=((in_state * often[:, :, None]) @ mass).astype(float),
            often_scores=parts[:, :, 4, :, 1:],
            often_squared=(often**2 @ mass).astype(float),
            imbalance=(in_state @ limit.imbalance.astype(np.float32)) @ _BASE_FLAG,
        )

    def _bootstrap(self, sums: _Sums) -> tuple[Floats, Floats]:
        """The mean and variance of sqrt(n) times the resamples' optimism.

        With the fit held fixed, that optimism has mean 0 and variance c'c, so only the difference from it is averaged.
        """
        explained = (sums.covariance**2).sum(axis=-1)
        unexplained = sums.square - sums.gain**2 - explained
        refitted = np.vecdot(sums.covariance[:, :, 1:], self.resampled)
        fixed = np.vecdot(sums.covariance[:, :, :1], self.resampled)
        optimism = (refitted - fixed).mean(axis=-1)
        square = (refitted**2 - fixed**2 + unexplained[..., 1:]).mean(axis=-1) + explained[..., 0]
        return optimism, np.maximum(square - optimism**2, 0)

    def _intervals(
        self, sums: _Sums, values: Floats, squares: Floats, shift: Floats, variance: Floats, n: Floats, z: float
    ) -> tuple[Floats, Floats]:
        """Estimates of the mean of `values` (states, 2) plus `shift`, and the chance that each interval excludes 0.

        Both are (100, sizes, studies), over even quantiles of the noise.

        Few admissions change their flag, so that mean is skewed. And the study's estimate of `variance` is itself a
        mean, of `squares` (2,) times how often a refit switches the admission. A chance lack of missed cases thus
        raises the gain and narrows its interval at once.
        """
        mean, second, third = ((sums.state_mass * values**power).sum(axis=(-2, -1)) for power in (1, 2, 3))
        slopes = np.einsum("so,...sod->...d", values, sums.state_scores)
        sd = np.sqrt(np.maximum(second - mean**2 - np.vecdot(slopes, slopes), _NOTHING**2))
        skew = np.clip((third - 3 * mean * second + 2 * mean**3) / (sd**3 * np.sqrt(n)), -1, 1)
        noise = _NORMALS + skew * (_NORMALS**2 - 1) / 6
        estimate = mean + shift + (np.vecdot(slopes, self.own) + sd * noise) / np.sqrt(n)

        # The variance's error: a part that follows z, one that follows the noise above, and one of its own.
        mean_square = sums.often.sum(axis=-2) @ squares
        square_slopes = squares @ sums.often_scores
        joint = (sums.often * values * squares).sum(axis=(-2, -1)) - mean * mean_square
        shared = (joint - np.vecdot(slopes, square_slopes)) / sd
        alone = sums.often_squared @ squares**2 - mean_square**2 - np.vecdot(square_slopes, square_slopes) - shared**2
        expected = variance + (np.vecdot(square_slopes, self.own) + shared * noise) / np.sqrt(n)
        # The interval excludes 0 if the estimated variance is under n (estimate / z)^2.
        excludes = ndtr((n * (estimate / z) ** 2 - expected) / np.sqrt(np.maximum(alone / n, _NOTHING**4)))
        return estimate, excludes


def _passes_score_test(sums: _Sums, estimate: Floats, odds: float, n: Floats, z: float) -> Floats:
    """The chance that an estimate counts as a gain, where the analysis may ask a score test to agree.

    It asks if few of the admissions that change their flag have the event, or few do not. For their share m, that
    test's standard error is sqrt(m odds / n).
    """
    changed = np.abs(_CHANGE) @ sums.state_mass
    is_not_asked = np.prod(1 - pdtr(FEW_OUTCOMES - 1, n[..., None] * changed.clip(0)), axis=-1)
    agrees = estimate > z * np.sqrt(changed.sum(axis=-1).clip(0) * odds / n)
    return np.where(agrees, 1, is_not_asked) * (estimate > z**2 * min(odds, 1) / n)


@kernel
def _compare_flags(moved: Floats, needed: Floats, second: Floats, change: Floats, square: Floats, rows: Floats) -> None:
    """Where each model flags the cells that have `moved` as far as `needed` (2, cells), fill the last three.

    `change` (studies, fits, cells) is the flag with the markers less that without, `square` is Σ change² `second`, and
    `rows` is as in `DrawnStudies._sums`. The first of a study's fits is its own, and the rest are its refits.
    """
    _, studies, fits, cells = moved.shape
    for study in range(studies):
        for state in range(5):
            for cell in range(cells):
                base = moved[0, study, 0, cell] >= needed[0, cell]
                extended = moved[1, study, 0, cell] >= needed[1, cell]
                rows[study, state, cell] = np.int32(2 * base + extended) == np.int32(state)
        for fit in range(fits):
            share = np.float32(1 / (fits - 1) if fit else 0)
            total = np.float32(0)
            for cell in range(cells):
                base = moved[0, study, fit, cell] >= needed[0, cell]
                extended = moved[1, study, fit, cell] >= needed[1, cell]
                difference = np.float32(extended) - np.float32(base)
                change[study, fit, cell] = difference
                total += abs(difference) * second[cell]
                rows[study, 4, cell] += abs(difference) * share
            square[study, fit] = total


def even_normals(shape: tuple[int, ...], rng: np.random.Generator) -> Floats:
    """Standard normals whose sizes, along the last axis but one, are even quantiles with a mean square of 1."""
    count = shape[-2]
    sizes = ndtri(0.5 + (np.arange(count) + 0.5) / (2 * count))
    sizes /= np.sqrt(np.mean(sizes**2))
    return rng.permuted(np.broadcast_to(sizes[:, None], shape), axis=-2) * rng.choice([-1.0, 1.0], shape)
