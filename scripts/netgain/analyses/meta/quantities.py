"""Net benefit and relative utility of a setting, and the scopes over which they are summarised."""

import numpy as np
from scipy.special import logit

from netgain.analyses.meta.population import LogitPopulation
from netgain.core.arrays import Floats
from netgain.core.net_benefit import net_benefit

STRATEGIES = ("treat_none", "model", "treat_all")
_LOGIT_LIMIT = 300.0  # the square of such odds is still a finite number


def probability(logits: Floats) -> Floats:
    """The inverse logit; several times faster than SciPy's, as NumPy's exponential is vectorised."""
    odds_against = -logits
    odds_against.clip(-np.inf, _LOGIT_LIMIT, out=odds_against)
    np.exp(odds_against, out=odds_against)
    odds_against += 1
    return np.reciprocal(odds_against, out=odds_against)


def utilities(prevalence: Floats, tp: Floats, fp: Floats, threshold: float) -> Floats:
    """(3, ...) net benefit of each of `STRATEGIES`, from shares of the population."""
    model = net_benefit(tp, fp, threshold)
    treat_all = net_benefit(prevalence, 1 - prevalence, threshold)
    return np.stack(np.broadcast_arrays(0.0, model, treat_all))


def setting_utilities(logits: Floats, threshold: float) -> Floats:
    """The same from a setting's (3, ...) logits."""
    prevalence, sensitivity, specificity = probability(logits)
    return utilities(prevalence, prevalence * sensitivity, (1 - prevalence) * (1 - specificity), threshold)


def quantities(logits: Floats, threshold: float) -> dict[str, Floats]:
    """Every quantity of the settings with these (3, ...) logits.

    Relative utility is (NB - best default) / (prevalence - best default), in a form without cancellation. With
    OR the odds of the prevalence over those of the threshold, it is

        specificity - (1 - sensitivity) OR    above the threshold
        sensitivity - (1 - specificity) / OR  below it
    """
    prevalence, sensitivity, specificity = probability(logits)
    missed, false_alarms = probability(-logits[1:])
    _, model, treat_all = utilities(prevalence, prevalence * sensitivity, (1 - prevalence) * false_alarms, threshold)
    odds_ratio = np.exp(np.clip(logits[0] - logit(threshold), -_LOGIT_LIMIT, _LOGIT_LIMIT))
    above = specificity - missed * odds_ratio
    below = sensitivity - false_alarms / odds_ratio
    return {
        "prevalence": prevalence,
        "sensitivity": sensitivity,
        "specificity": specificity,
        "net_benefit": model,
        "net_benefit_treat_all": treat_all,
        "net_benefit_gain": model - treat_all,
        "relative_utility": np.where(odds_ratio > 1, above, below),
    }


def predicted(logits: Floats, threshold: float) -> dict[str, Floats]:
    """The quantities of new settings, with the indicator that the model is at least as good as both defaults."""
    found = quantities(logits, threshold)
    return found | {"prob_useful": (found["relative_utility"] >= 0).astype(float)}


def general_scopes(
    population: LogitPopulation, threshold: float, rng: np.random.Generator
) -> dict[str, dict[str, Floats]]:
    """The nine parameters, the median setting and a new setting, draw by draw."""
    return {
        "parameter": population.parameters(),
        "pooled": quantities(population.mean, threshold),
        "predictive": predicted(population.setting(rng.standard_normal(population.mean.shape)), threshold),
    }


def known_scopes(
    population: LogitPopulation, prevalence: float, threshold: float, rng: np.random.Generator
) -> dict[str, dict[str, Floats]]:
    """At a known prevalence: with the pooled accuracy, with the accuracy expected there, and in a new setting."""
    scores = rng.standard_normal(population.mean.shape)
    scores[0] = population.prevalence_score(logit(prevalence))
    expected = [mean for mean, _ in population.accuracy_given(scores[0])]

    def with_accuracy(sensitivity: Floats, specificity: Floats) -> Floats:
        return np.stack(np.broadcast_arrays(logit(prevalence), sensitivity, specificity))

    return {
        "pooled_known": quantities(with_accuracy(*population.mean[1:]), threshold),
        "pooled_known_conditional": quantities(with_accuracy(*expected), threshold),
        "predictive_known": predicted(with_accuracy(*population.setting(scores)[1:]), threshold),
    }
