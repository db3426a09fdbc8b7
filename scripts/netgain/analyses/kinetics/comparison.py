"""How well each model predicts a subject that it has not seen: leave-one-subject-out log density (elpd).

A subject's own parameters are integrated out by importance sampling; WAIC or DIC given them would measure
prediction for the same subjects again. Densities are those of the log values.
"""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.special import gammaln, log_ndtr, softmax, stdtr

from netgain.analyses.kinetics import curve
from netgain.analyses.kinetics.names import T_DEGREES
from netgain.analyses.kinetics.panel import EXACT, Panel
from netgain.analyses.kinetics.population import CurvePopulation
from netgain.analyses.kinetics.posterior import CurvePosterior
from netgain.core.arrays import Floats, Ints, batches

POINTS = 2000
POPULATION_DRAWS = 800
MAX_PARETO_K = 0.7
MIN_INNER_SIZE = 20
MAX_UNRELIABLE_SHARE = 0.2
_DF = 7
_NODES = 12
_T_AT_ZERO = np.exp(gammaln((T_DEGREES + 1) / 2) - gammaln(T_DEGREES / 2)) / np.sqrt(T_DEGREES * np.pi)


@dataclass(frozen=True)
class LeftOut:
    """One value per subject."""

    elpd: Floats
    pareto_k: Floats
    inner_size: Floats

    @property
    def n_unreliable(self) -> int:
        return int(np.sum(~((self.pareto_k <= MAX_PARETO_K) & (self.inner_size >= MIN_INNER_SIZE))))


class Marginal:
    """Subjects' likelihoods for some `biomarkers`, with their parameters integrated out, at each population draw.

    The integrand's log is a sum of products of a term in the draw and a term in the point, so that all pairs
    are one matrix product. Censored rows and t noise have no such form, so they are interpolated in the noise's scale.
    """

    def __init__(self, population: CurvePopulation, biomarkers: list[int]) -> None:
        self._biomarkers = biomarkers
        self._t_noise = population.t_noise
        covariance = np.block([[population.covariance(b, c) for c in biomarkers] for b in biomarkers])
        precision = np.linalg.inv(covariance)
        mean = population.mean[:, biomarkers].reshape(len(population), -1)
        self._centre = mean.mean(axis=0)
        offset = mean - self._centre
        pull = (precision @ offset[..., None])[..., 0]
        self._upper = np.triu_indices(mean.shape[1])
        # log N(x; m, Q⁻¹) = −x'Qx/2 + (Qm)'x − (log det 2πQ⁻¹ + m'Qm)/2, with x and m measured from the centre.
        # The columns of `_normal`, (draws, terms), multiply each x_i x_j, each x_i, 1 and −log proposal(x).
        squares = -precision[:, *self._upper] * np.where(np.equal(*self._upper), 0.5, 1)
        constant = -(np.linalg.slogdet(2 * np.pi * covariance)[1] + np.sum(pull * offset, axis=1)) / 2
        self._normal = np.column_stack([squares, pull, constant, np.ones(len(mean))])
        self._noise_sd = population.noise_sd[:, biomarkers].T
        self._interpolation = [_chebyshev(1 / sd) for sd in self._noise_sd]

    def __call__(self, panel: Panel, subject: int, draws: Floats, rng: np.random.Generator) -> tuple[Floats, float]:
        """The log likelihoods, and the median effective number of points. `draws` are the subject's posterior's."""
        points, log_proposal = _student_points(draws[:, self._biomarkers].reshape(len(draws), -1).astype(float), rng)
        x = points - self._centre[:, None]
        left = [self._normal]
        right = [x[self._upper[0]] * x[self._upper[1]], x, np.ones(POINTS), -log_proposal]
        rows = panel.rows_of(subject)
        for j, theta in enumerate(points.reshape(len(self._biomarkers), -1, POINTS)):
            own = rows.start + np.flatnonzero(panel.biomarker[rows] == self._biomarkers[j])
            side = panel.side[own]
            sd = self._noise_sd[j]
            errors = curve.log_curve(theta, panel.time_days[own]) - panel.log_value[own]
            errors = np.clip(np.nan_to_num(errors, nan=1e6), -1e6, 1e6)
            exact = side == EXACT
            left.append(-exact.sum() * np.log(sd / _T_AT_ZERO if self._t_noise else sd * np.sqrt(2 * np.pi)))
            right.append(np.ones(POINTS))
            if not self._t_noise:
                left.append(-0.5 / sd**2)
                right.append(np.sum(errors[:, exact] ** 2, axis=1))
            if self._t_noise or not exact.all():
                nodes, weights = self._interpolation[j]
                left.append(weights)
                right += [self._interpolated(node * errors, side) for node in nodes]
        return _log_mean_exp(np.column_stack(left), np.vstack(right))

    def _interpolated(self, errors: Floats, side: Ints) -> Floats:
        """The part of each point's log likelihood that is not a square. `errors` are in scales of the noise."""
        exact = side == EXACT
        margins = errors[:, ~exact] * side[~exact]
        if not self._t_noise:
            return log_ndtr(margins).sum(axis=1)
        densities = -(T_DEGREES + 1) / 2 * np.log1p(errors[:, exact] ** 2 / T_DEGREES)
        return densities.sum(axis=1) + np.log(stdtr(T_DEGREES, margins)).sum(axis=1)


def _log_mean_exp(left: Floats, right: Floats) -> tuple[Floats, float]:
    """Of each row of left @ right, with the rows' median effective size.

    The rows' mean takes the large terms, in double precision. What is left needs only single, which is twice as fast.
    """
    middle = left.mean(axis=0)
    common = middle @ right
    highest = common.max()
    left = np.column_stack([left - middle, np.ones(len(left))]).astype(np.float32)
    right = np.vstack([right, common - highest], dtype=np.float32)
    ones = np.ones(POINTS, np.float32)
    logs = np.empty(len(left))
    sizes = np.empty(len(left))
    for part in batches(len(left), POINTS, cells=200_000):
        products = left[part] @ right
        top = products.max(axis=1)
        products -= top[:, None]
        weights = np.exp(products.clip(-40, 0, out=products), out=products)  # the floor keeps out slow subnormals
        total = weights @ ones
        logs[part] = top + np.log(total / POINTS)
        sizes[part] = total**2 / np.vecdot(weights, weights)
    return logs + highest, float(np.median(sizes))


def _chebyshev(values: Floats) -> tuple[Floats, Floats]:
    """Nodes over the range of `values`, and weights that give a smooth function at `values` from those nodes."""
    middle = (values.max() + values.min()) / 2
    half = np.ptp(values) / 2 + 1e-9
    nodes = np.polynomial.chebyshev.chebpts1(_NODES)
    at_values, at_nodes = (np.polynomial.chebyshev.chebvander(x, _NODES - 1) for x in ((values - middle) / half, nodes))
    return middle + half * nodes, at_values @ np.linalg.inv(at_nodes)


def _student_points(draws: Floats, rng: np.random.Generator) -> tuple[Floats, Floats]:
    """Points (size, POINTS) of a multivariate t with the mean and covariance of `draws`, and their log density."""
    size = draws.shape[1]
    root = np.linalg.cholesky(np.cov(draws.T) + 1e-8 * np.eye(size))
    standard = rng.standard_normal((size, POINTS)) * np.sqrt(_DF / rng.chisquare(_DF, POINTS))
    constant = gammaln((_DF + size) / 2) - gammaln(_DF / 2) - size / 2 * np.log(_DF * np.pi)
    log_density = constant - np.log(np.diag(root)).sum() - (_DF + size) / 2 * np.log1p((standard**2).sum(axis=0) / _DF)
    return draws.mean(axis=0)[:, None] + root @ standard, log_density


def leave_subjects_out(panel: Panel, posterior: CurvePosterior, model: str, rng: np.random.Generator) -> LeftOut:
    """Truncated importance sampling (Ionides 2008) of the posterior without each subject in turn."""
    population = posterior.population.thinned(POPULATION_DRAWS)
    everyone = list(range(len(panel.biomarkers)))
    # Uncorrelated biomarkers are integrated one by one, which takes far fewer points.
    groups = [everyone] if model == "kronecker" else [[b] for b in everyone]
    marginals = [Marginal(population, group) for group in groups]
    found = []
    for subject in range(panel.n_subjects):
        measured = set(panel.biomarker[panel.rows_of(subject)])
        with np.errstate(all="ignore"):
            parts = [
                marginal(panel, subject, posterior.subjects[..., subject], rng)
                for marginal, group in zip(marginals, groups, strict=True)
                if measured.intersection(group)
            ]
        log_likelihood = np.sum([logs for logs, _ in parts], axis=0)
        # elpd = log(Σ w p / Σ w) over the draws, for the subject's likelihood p and w = min(1/p, √draws × mean(1/p))
        ratios = np.exp(log_likelihood.min() - log_likelihood)
        log_weight = np.minimum(log_likelihood.min() - log_likelihood, np.log(np.sqrt(len(ratios)) * ratios.mean()))
        elpd = np.logaddexp.reduce(log_weight + log_likelihood) - np.logaddexp.reduce(log_weight)
        found.append([elpd, pareto_k(ratios), min(size for _, size in parts)])
    return LeftOut(*np.transpose(found))


def pareto_k(ratios: Floats) -> float:
    """The shape of the ratios' upper tail: Zhang and Stephens (2009), shrunk as in Vehtari et al. (2024)."""
    count = int(min(len(ratios) / 5, 3 * np.sqrt(len(ratios))))
    cutoff, *largest = np.sort(ratios)[-count - 1 :]
    tail = np.array(largest) - cutoff
    if count < 5 or (quartile := tail[int(count / 4 + 0.5) - 1]) <= 1e-100:
        return np.inf
    # For each candidate θ the likeliest shape is k = mean log(1 − θx). θ is averaged by that profile likelihood.
    points = 30 + int(np.sqrt(count))
    candidates = 1 / tail[-1] + (1 - np.sqrt(points / (np.arange(points) + 0.5))) / (3 * quartile)
    shapes = np.log1p(-candidates[:, None] * tail).mean(axis=1)
    best = softmax(count * (np.log(-candidates / shapes) - shapes - 1)) @ candidates
    return float((np.log1p(-best * tail).sum() + 5) / (count + 10))


def compare(left_out: Mapping[str, LeftOut], converged: Mapping[str, bool]) -> pd.DataFrame:
    """One row per model of one stratum.

    The best is `preferred` only if it leads every other by more than 2 standard errors, all fits converged, and
    none has more than a fifth of its subjects unreliable. The report's summary is from the model that is `quoted`:
    one that converged if any did, and of those the one with the highest elpd.
    """
    elpd = np.array([found.elpd for found in left_out.values()])
    n_subjects = elpd.shape[1]
    best = elpd.sum(axis=1).argmax()
    table = pd.DataFrame({"model": list(left_out)})
    for total, error, values in (("elpd", "elpd_se", elpd), ("elpd_diff", "diff_se", elpd - elpd[best])):
        table[total] = values.sum(axis=1)
        table[error] = np.sqrt(n_subjects) * values.std(axis=1, ddof=1)
    table["n_unreliable"] = [found.n_unreliable for found in left_out.values()]
    others = table.drop(index=best)
    clear = len(others) > 0 and (-others["elpd_diff"] > 2 * others["diff_se"]).all()
    trusted = all(converged.values()) and table["n_unreliable"].max() <= MAX_UNRELIABLE_SHARE * n_subjects
    quoted = np.lexsort((elpd.sum(axis=1), np.array([converged[model] for model in left_out])))[-1]
    return table.assign(preferred=(table.index == best) & clear & trusted, quoted=table.index == quoted)
