"""Whom a score adds to the clinical flags and whom it removes, by band of clinical risk."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np
from scipy.special import expit, logit

from netgain.analyses.layer.engine import Layer, Worlds
from netgain.analyses.layer.gain import benefit
from netgain.core.arrays import Floats, Ints
from netgain.core.monte_carlo import Columns, long_form, ratio
from netgain.core.net_benefit import cuts_at

DIRECTIONS = ("added", "removed")


def band_edges(bands: Sequence[float]) -> Floats:
    """As logits, so that a risk at a limit is in the band below it."""
    return logit(np.sort(bands)) + 1e-12


def band_of(score: Floats, bands: Sequence[float]) -> Ints:
    return np.searchsorted(band_edges(bands), score, side="right")


def flows_table(layer: Layer, thresholds: Sequence[float], bands: Sequence[float]) -> Columns:
    """The bands that anyone moves in, under the first world's effects. A level's rows add up to its gain."""
    layer = layer.as_one_world()
    risks = np.asarray(thresholds, dtype=float)
    score = layer.population.logit
    tallies = Worlds(layer, slice(0, 1)).tallies(cuts_at(risks))
    clinical = tallies.pop("clinical")
    flagged = np.concatenate([tally.flagged - clinical.flagged for tally in tallies.values()])
    cases = np.concatenate([tally.cases - clinical.cases for tally in tallies.values()])
    direction = np.stack([1 - clinical.flagged[0], clinical.flagged[0]])
    in_band = band_of(score, bands) == np.arange(len(bands) + 1)[:, None]

    def summed(values: Floats) -> Floats:
        """(scores, profiles, thresholds) to (scores, levels, thresholds, directions, bands)."""
        return np.einsum("sxt,lx,dxt,bx->sltdb", values, layer.level_weights[0], direction, in_band)

    moved = summed(flagged)
    true = summed(cases)
    predicted = summed(flagged * expit(score)[:, None])
    limits = [0, *sorted(bands), 1]
    columns = {
        "per_1000": 1000 * np.abs(moved),
        "mean_true_risk": ratio(np.abs(true), np.abs(moved)),
        "mean_clinical_risk": ratio(np.abs(predicted), np.abs(moved)),
        "net_benefit": benefit(moved, true, risks[:, None, None]),
        "band_lower": np.array(limits[:-1], dtype=float),
        "band_upper": np.array(limits[1:], dtype=float),
    }
    axes: Columns = {"score": list(tallies), "level": list(layer.levels), "threshold": risks, "direction": DIRECTIONS}
    table = long_form(axes | {"band": [f"({low:g}, {high:g}]" for low, high in pairwise(limits)]}, columns)
    return {name: values[table["per_1000"] > 1e-11] for name, values in table.items()}
