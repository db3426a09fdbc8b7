"""The tables of a posterior, and whether it has been sampled enough."""

from functools import cached_property

import numpy as np
import pandas as pd

from netgain.analyses.meta.information import (
    Decision,
    PosteriorMean,
    cluster_evpi,
    population_decision,
    prevalence_evppi,
)
from netgain.analyses.meta.posterior import MetaPosterior
from netgain.analyses.meta.quantities import STRATEGIES, general_scopes, known_scopes, quantities, setting_utilities
from netgain.analyses.meta.settings_typed import MetaSettings
from netgain.core.arrays import Floats
from netgain.core.quantiles import quantiles_at
from netgain.core.streams import stream
from netgain.mcmc.diagnostics import diagnose, ess_mean, mcse_by_chain

STATISTICS = ["mean", "sd", "median", "lower", "upper"]
_WATCHED = ("net_benefit", "net_benefit_treat_all", "relative_utility")
_VOI = [
    *("quantity", "value", "mcse", "sigma", "passed", "winner", "net_benefit_current", "net_benefit_with_information"),
    *("net_true_positives", "interventions_avoided", "gain", "gain_net_true_positives", "gain_interventions_avoided"),
]
_CENTERS = [
    *("row", "net_benefit_model", "net_benefit_treat_all", "winner", "net_benefit_current"),
    *("net_benefit_with_information", "evpi_center", "mcse", "sigma_evpi", "sigma_strategy", "passed"),
]


def describe(draws: Floats, interval: float) -> list[float]:
    """The `STATISTICS`; the limits are those of the central `interval`, interpolated linearly."""
    flat = draws.ravel()
    moments = (flat.mean(), flat.std(ddof=1)) if np.ptp(flat) else (flat[0], 0.0)
    return [*moments, *quantiles_at(flat, [0.5, (1 - interval) / 2, (1 + interval) / 2])]


class Assessment:
    """Each table is computed when first asked for, so a round that fails an early check skips the rest."""

    def __init__(self, posterior: MetaPosterior, studies: int, settings: MetaSettings, seed: int) -> None:
        self._posterior = posterior
        self._studies = studies
        self._settings = settings
        self._seed = seed
        self._threshold = settings.threshold
        self._interval = settings.interval
        self._voi = settings.voi
        centers = self._voi.centers if self._voi.enabled else []
        self._centers = range(1, studies + 1) if centers == "all" else centers
        self._decisions: dict[int, Decision] = {}

    @property
    def passed(self) -> bool:
        return (
            all(self.diagnostics["passed"]) and all(map(self._center_passes, self._centers)) and all(self.voi["passed"])
        )

    @cached_property
    def scopes(self) -> dict[str, dict[str, Floats]]:
        """The draws of each quantity, by scope."""
        population = self._posterior.population
        scopes = general_scopes(population, self._threshold, stream(self._seed, "meta", "predictive"))
        if known := self._settings.known_prevalence:
            scopes |= known_scopes(population, known, self._threshold, stream(self._seed, "meta", "known"))
        return scopes

    @cached_property
    def summary(self) -> pd.DataFrame:
        rows = []
        for scope, found in self.scopes.items():
            for quantity, draws in found.items():
                is_share = quantity == "prob_useful"
                statistics = [draws.mean(), *[np.nan] * 4] if is_share else describe(draws, self._interval)
                rows.append([quantity, scope, *statistics, float(mcse_by_chain(draws))])
        return pd.DataFrame(rows, columns=["quantity", "scope", *STATISTICS, "mcse"])

    @cached_property
    def studies(self) -> pd.DataFrame:
        rows = [
            [index + 1, quantity, *describe(draws, self._interval)]
            for index in range(self._studies)
            for quantity, draws in quantities(self._posterior.study(index), self._threshold).items()
        ]
        return pd.DataFrame(rows, columns=["row", "quantity", *STATISTICS])

    @cached_property
    def diagnostics(self) -> pd.DataFrame:
        limits = self._settings.sampler
        rows = []
        for scope, found in self.scopes.items():
            for quantity, draws in found.items():
                if quantity == "prob_useful":
                    ess = float(ess_mean(draws))
                    rows.append([quantity, scope, np.nan, ess, np.nan, ess >= limits.ess_min])
                elif scope == "parameter" or (scope == "pooled" and quantity in _WATCHED):
                    check = diagnose(draws)
                    passed = bool(check.passed(limits.rhat_max, limits.ess_min))
                    rows.append([quantity, scope, *map(float, (check.rhat, check.ess_bulk, check.ess_tail)), passed])
        return pd.DataFrame(rows, columns=["quantity", "scope", "rhat", "ess_bulk", "ess_tail", "passed"])

    @cached_property
    def voi(self) -> pd.DataFrame:
        if not self._voi.enabled:
            return pd.DataFrame(columns=_VOI)
        population = self._posterior.population
        threshold = self._threshold
        decision = population_decision(population, threshold)
        _, model, treat_all = decision.expected
        estimates = {
            "expected_net_benefit_model": model,
            "expected_net_benefit_treat_all": treat_all,
            "strategy_gap": decision.gap,
            "evpi_population": decision.evpi,
            "evpi_cluster": cluster_evpi(population, threshold, decision.winner, stream(self._seed, "meta", "cluster")),
            "evppi_prevalence": prevalence_evppi(population, threshold, decision.winner),
        }
        gain = model.value - treat_all.value
        rows = [
            {
                "quantity": quantity,
                "value": estimate.value,
                "mcse": estimate.mcse,
                "sigma": estimate.sigma,
                "passed": self._passes(estimate),
                "winner": STRATEGIES[decision.winner],
                "net_benefit_current": decision.current,
                "net_benefit_with_information": decision.current + estimate.value if "evp" in quantity else np.nan,
                "net_true_positives": self._true_positives(estimate.value),
                "interventions_avoided": self._interventions_avoided(estimate.value),
                "gain": gain,
                "gain_net_true_positives": self._true_positives(gain),
                "gain_interventions_avoided": self._interventions_avoided(gain),
            }
            for quantity, estimate in estimates.items()
        ]
        return pd.DataFrame(rows, columns=_VOI)

    @cached_property
    def voi_centers(self) -> pd.DataFrame:
        rows = []
        for row in self._centers:
            decision = self._decision_of(row)
            _, model, treat_all = decision.expected
            rows.append(
                {
                    "row": row,
                    "net_benefit_model": model.value,
                    "net_benefit_treat_all": treat_all.value,
                    "winner": STRATEGIES[decision.winner],
                    "net_benefit_current": decision.current,
                    "net_benefit_with_information": decision.current + decision.evpi.value,
                    "evpi_center": decision.evpi.value,
                    "mcse": decision.evpi.mcse,
                    "sigma_evpi": decision.evpi.sigma,
                    "sigma_strategy": decision.gap.sigma,
                    "passed": self._center_passes(row),
                }
            )
        return pd.DataFrame(rows, columns=_CENTERS)

    def _decision_of(self, row: int) -> Decision:
        if row not in self._decisions:
            self._decisions[row] = Decision.of(setting_utilities(self._posterior.study(row - 1), self._threshold))
        return self._decisions[row]

    def _center_passes(self, row: int) -> bool:
        decision = self._decision_of(row)
        return self._passes(decision.evpi) and self._passes(decision.gap)

    def _passes(self, estimate: PosteriorMean) -> bool:
        return estimate.passes(self._voi.sigma_min, self._voi.tolerance)

    def _true_positives(self, net_benefit: float) -> float:
        """In the whole population; NaN if its size is not given."""
        return net_benefit * (self._voi.population or np.nan)

    def _interventions_avoided(self, net_benefit: float) -> float:
        return self._true_positives(net_benefit) * (1 - self._threshold) / self._threshold
