"""Expected AUC, net reclassification and calibration of each score under the true risks."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from scipy.special import expit, log_expit, logit

from netgain.analyses.layer.engine import Layer, Measures, Worlds
from netgain.analyses.layer.logits import FlagShares, Logits
from netgain.core.arrays import Floats, Ints, batches
from netgain.core.auc import TIE, weighted_auc
from netgain.core.cells import auc_by_world
from netgain.core.monte_carlo import Columns, denoised, long_form, medians
from netgain.core.net_benefit import cuts_at
from netgain.core.recentring import offset_for
from netgain.errors import InputError
from netgain.regression.newton import maximise

NRI_KINDS = ("first_cut", "all_cuts", "continuous")

_BINS_AS_ONE = 4
_NO_CHANGE = 1e-12


def accuracy_table(
    layer: Layer, thresholds: Sequence[float], comparators: Sequence[str], *, calibration: bool
) -> list[Columns]:
    """Medians over worlds, for each comparator. `calibration` is for a layer whose worlds have the same effects."""
    cuts = np.sort(cuts_at(thresholds))
    first = int(np.searchsorted(cuts, cuts_at(thresholds[0])))
    scores = ["clinical", *layer.rules]
    found = layer.over_worlds(lambda worlds: _reclassification(worlds, cuts, first, comparators))
    ranked = layer
    if layer.population.bins and len(layer) > 1:
        # The AUC needs a sort in every world. It has no thresholds, so wider bins cost it under 1e-4.
        ranked = replace(layer, population=layer.population.coarser(_BINS_AS_ONE))
    found |= ranked.over_worlds(lambda worlds: {("auc", name): _auc(worlds, name) for name in {*scores, *comparators}})
    auc = np.stack([found["auc", score] for score in scores], axis=1)
    fits = _calibration(layer) if calibration else np.full((2, 1, 1), np.nan)
    tables = []
    for comparator in comparators:
        columns = medians(auc=auc, auc_gain=denoised(auc - found["auc", comparator][:, None]))
        nri = denoised(np.stack([found["nri", score, comparator] for score in scores], axis=1))
        for index, kind in enumerate(NRI_KINDS):
            events = nri[..., index]
            non_events = nri[..., len(NRI_KINDS) + index]
            parts = {"": events + non_events, "_events": events, "_non_events": non_events}
            columns |= medians(**{f"nri_{kind}{part}": values for part, values in parts.items()})
        columns |= {"calibration_slope": fits[0], "calibration_in_the_large": fits[1]}
        axes = {"score": scores, "comparator": [comparator], "level": list(layer.levels)}
        tables.append(long_form(axes, {name: values[:, None] for name, values in columns.items()}))
    return tables


def _reclassification(worlds: Worlds, cuts: Floats, first: int, comparators: Sequence[str]) -> Measures:
    """By score and comparator, (worlds, levels, 6): each kind of NRI among events, and then among non-events.

    With move = ±1 for a change of category, those are Σ w r move / Σ w r and -Σ w (1 - r) move / Σ w (1 - r).
    """
    tallies = worlds.tallies(cuts, comparators)
    found = Measures()
    prevalence = worlds.weights @ worlds.mean_risk[..., None]
    for comparator in comparators:
        old = worlds.comparator(comparator)
        category = tallies[comparator].flagged.sum(axis=2, keepdims=True)
        # Leaving a category means passing the cut above it, or failing the one below.
        bounds = (np.arange(len(cuts)) == category) | (np.arange(len(cuts)) == category - 1)
        for name in ["clinical", *worlds.rules]:
            moved = _any_change(worlds, worlds.rules.get(name), old)
            after = tallies[name]
            before = tallies[comparator]
            everyone = worlds.weights @ _by_kind(after.flagged - before.flagged, first, bounds, moved.flagged)
            cases = worlds.weights @ _by_kind(after.cases - before.cases, first, bounds, moved.cases)
            found["nri", name, comparator] = np.concatenate(
                [cases / prevalence, (cases - everyone) / (1 - prevalence)], axis=-1
            )
    return found


def _by_kind(change: Floats, first: int, bounds: np.ndarray, continuous: Floats) -> Floats:
    """Net shares moved up (worlds, profiles, kinds), from the change in flags at each cut."""
    return np.stack(np.broadcast_arrays(change[..., first], (change * bounds).sum(axis=-1), continuous), axis=-1)


def _any_change(worlds: Worlds, rule: Logits | None, old: Floats) -> FlagShares:
    """Net shares (worlds, profiles) whose risk rises above `old`; `rule` None is the clinical score."""
    up, down = (logit((expit(old) + change).clip(0, 1)) for change in (_NO_CHANGE, -_NO_CHANGE))
    if rule is None:
        new = worlds.comparator("clinical")
        move = (new > up).astype(float) - (new < down)
        return FlagShares(move, move * worlds.mean_risk)
    # A rise passes both cuts, no change the lower one, and a fall neither.
    passed = rule.tally_own(worlds.risk, worlds.mean_risk, np.stack([up, down], axis=-1))
    return FlagShares(passed.flagged.sum(axis=2) - 1, passed.cases.sum(axis=2) - worlds.mean_risk)


def _cells(worlds: Worlds, name: str, level: int) -> tuple[Floats, Floats, Floats]:
    """Weights, true risks and a rule's logits in one level, each (worlds or 1, cells)."""
    inside = list(worlds.layer.levels.values())[level]
    kept = slice(None) if inside.all() else inside
    weight = worlds.weights[:, level, kept]
    if name not in worlds.rules:
        return weight, worlds.mean_risk[:, kept], worlds.comparator(name)[:, kept]
    probability = worlds.layer.probability
    arrays = (
        weight[..., None] * (probability if probability.ndim == 1 else probability[kept]),
        worlds.risk[:, kept],
        worlds.rules[name].cells()[:, kept],
    )
    weight, risk, score = (values.reshape(len(values), -1) for values in arrays)
    return weight, risk, score


def _auc(worlds: Worlds, name: str) -> Floats:
    """(worlds, levels)"""
    aucs = []
    for level in range(len(worlds.layer.levels)):
        weight, risk, score = _cells(worlds, name, level)
        aucs.append(weighted_auc(weight, risk, score[0]) if len(score) == 1 else auc_by_world(weight, risk, score))
    return np.stack(aucs, axis=1)


def _calibration(layer: Layer) -> Floats:
    """Slope and intercept (2, scores, levels); for an ensemble, in the mean of its members."""
    layer = layer.as_one_world()
    worlds = Worlds(layer, slice(0, 1))
    levels = range(len(layer.levels))
    fits = [
        [_calibrate(*(v[0] for v in _cells(worlds, name, level))) for level in levels]
        for name in ["clinical", *layer.rules]
    ]
    return np.moveaxis(np.array(fits), -1, 0)


def _calibrate(weight: Floats, risk: Floats, score: Floats) -> tuple[float, float]:
    """The logistic slope of true risks on a score, and the intercept with the score as an offset."""
    prevalence = float(weight @ risk)
    intercept = round(offset_for(prevalence, score, weight), 12)
    if np.ptp(score) <= TIE:
        return np.nan, intercept
    centre = weight @ score
    spread = np.ptp(score)

    def likelihood(theta: Floats, _: Ints) -> tuple[Floats, Floats, Floats]:
        """Σ w (r z + log(1 - expit z)) for z = θ₀ + θ₁ score, per expected event, with its derivatives."""
        value = np.zeros(1)
        gradient = np.zeros((1, 2))
        information = np.zeros((1, 2, 2))
        for part in batches(len(score), 1):
            x = np.stack([np.ones_like(score[part]), (score[part] - centre) / spread])
            fitted = theta[0] @ x
            share = weight[part] / prevalence
            chance = expit(fitted)
            value += share @ (risk[part] * fitted + log_expit(-fitted))
            gradient += x @ (share * (risk[part] - chance))
            information += (x * (share * chance * (1 - chance))) @ x.T
        return value, gradient, information

    fit = maximise(likelihood, np.array([[centre + intercept, spread]]), tolerance=1e-12)
    if not (fit.converged[0] or fit.singular[0]):
        raise InputError("The calibration slope did not converge: the effects are too large. Use smaller ones.")
    return np.nan if fit.singular[0] else float(fit.theta[0, 1] / spread), intercept
