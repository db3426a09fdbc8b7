"""How large must a study be to show that the markers add anything, and to settle whether it is enough?"""

import numpy as np
from scipy.special import ndtri

from netgain.analyses.layer.gain import Gains
from netgain.analyses.layer.options import PowerSettings
from netgain.analyses.layer.power_cells import StudyCells
from netgain.analyses.layer.power_limit import Limit
from netgain.analyses.layer.power_study import DrawnStudies, Question, even_normals
from netgain.core.arrays import Floats, Ints
from netgain.core.mcid import Mcid
from netgain.core.monte_carlo import Columns, long_form, means
from netgain.core.net_benefit import Decisions, cuts_at
from netgain.core.population import Population

_WORLDS = 96
_PAIRS = 192  # of studies, over all the worlds
_PAIRS_AT_ONCE = 2
_RESAMPLE_PAIRS = 6
# With fewer events or non-events than either, large-sample theory is no guide.
_LEAST_EVENTS = 15
_LEAST_PER_COEFFICIENT = 2


def power_table(
    gains: Gains,
    exact: Population,
    design: Floats,
    settings: PowerSettings,
    standard: Mcid,
    rng: np.random.Generator,
) -> Columns:
    """The chances of each verdict, by threshold and size, averaged over the worlds of `gains`.

    Parameters
    ----------
    exact, design
        The layer's population before any binning, and the predictors (profiles, columns) that a study would fit.
    """
    layer = gains.layer
    sizes = np.array(sorted(settings.sizes), dtype=float)
    thresholds = gains.thresholds
    ceiling = gains.overall("ceiling")
    clinical = exact.pooled().decisions(thresholds)
    cells = StudyCells.of(layer, exact, design, cuts_at(thresholds))
    rate = clinical.prevalence.item()
    usable = sizes * min(rate, 1 - rate) >= max(_LEAST_EVENTS, _LEAST_PER_COEFFICIENT * cells.extended.shape[1])
    z = ndtri((1 + settings.interval) / 2)
    worlds = _spread_worlds(ceiling.mean(axis=1))
    draws = even_normals((_PAIRS, 2 * cells.extended.shape[1]), rng)
    batches = np.split(draws, _PAIRS // _PAIRS_AT_ONCE)
    found = np.full((len(batches), len(thresholds), len(sizes), 4), np.nan)
    for world, rows in zip(worlds, np.split(np.arange(len(batches)), len(worlds)), strict=True):
        if not usable.any():
            break
        true, marginal, best = cells.truth(layer, world)
        limit = Limit.of(cells, true, marginal)
        questions = _questions(limit, cells.clinical, best, ceiling[world], clinical, standard)
        for row in rows:
            studies = DrawnStudies.drawn(limit, batches[row], _RESAMPLE_PAIRS, rng)
            found[row][:, usable] = [studies.chances(asked, sizes[usable], z).mean(axis=1) for asked in questions]

    gain, worthwhile, too_small, fitted = np.moveaxis(found, -1, 0)
    no_target = standard.of(clinical)[0] == 0
    worthwhile[:, no_target] = too_small[:, no_target] = np.nan
    columns = means(power_gain=gain, power_settled=worthwhile + too_small)
    columns |= means(power_worthwhile=worthwhile, power_too_small=too_small, fitted_gain=fitted)
    for name, power in (("n_for_gain", "power_gain"), ("n_to_settle", "power_settled")):
        columns[name] = np.array([[size_needed(sizes, curve, settings.target)] for curve in columns[power]])
    return long_form({"threshold": thresholds, "n": sizes.astype(int)}, {"events": rate * sizes} | columns)


def _spread_worlds(gain: Floats) -> Ints:
    """Worlds at even quantiles of their `gain`, on which power mostly turns."""
    if not np.ptp(gain):
        return np.zeros(1, dtype=np.int64)
    return np.argsort(gain, kind="stable")[((np.arange(_WORLDS) + 0.5) * len(gain) / _WORLDS).astype(int)]


def _questions(
    limit: Limit, clinical: Floats, ceiling: Floats, gain: Floats, exact: Decisions, standard: Mcid
) -> list[Question]:
    """For each threshold. The cells' errors are found from the ceiling and the clinical score, known exactly."""
    mcid = standard.of(exact)[0]
    rules = standard.rule(mcid, exact.perfect_gain[0])
    questions = []
    for index, threshold in enumerate(exact.thresholds):
        cut = cuts_at(threshold)
        odds = threshold / (1 - threshold)
        # By flag, then outcome. A perfect test finds the missed cases and spares the false alarms.
        parts = {"fraction": [[0, 0], [0, standard.fraction]], "half_of_perfect": [[0, 0.5], [odds / 2, 0]]}
        part = np.array(parts.get(rules[index], np.full((2, 2), mcid[index])))
        flagged = (clinical >= cut).astype(int)
        gain_in_cells = ((ceiling >= cut) - flagged) @ (limit.mass[1] - odds * limit.mass[0])
        gain_in_cells += flagged @ limit.imbalance / (1 - threshold)
        mcid_in_cells = (part[flagged].T * limit.mass).sum()
        gain_error = gain[index] - gain_in_cells
        mcid_error = mcid[index] - mcid_in_cells
        questions.append(Question(threshold, part, gain_error, mcid_error, needs_cases=rules[index] == "fraction"))
    return questions


def size_needed(sizes: Floats, power: Floats, target: float) -> float:
    """The size from which `power` stays at the `target`, rounded up to two digits; NaN if the largest falls short.

    Between two sizes, the normal quantile of power is taken as linear in the root of the size.

    >>> size_needed(np.array([100.0, 400.0, 900.0]), np.array([0.5, 0.977, 0.99]), 0.8)
    210.0
    """
    short = np.flatnonzero(~(power >= target))
    first = short[-1] + 1 if len(short) else 0
    if first == len(sizes):
        return np.nan
    if first == 0 or np.isnan(power[first - 1]):
        return float(sizes[first])
    around = slice(first - 1, first + 1)
    size = np.interp(ndtri(target), ndtri(power[around].clip(1e-4, 1 - 1e-4)), np.sqrt(sizes[around])) ** 2
    unit = 10 ** (np.floor(np.log10(size)) - 1)
    return float(min(np.ceil(size / unit) * unit, sizes[first]))
