"""Populations, scenarios and a plain enumeration, for the sweeps' tests and benchmark."""

import itertools
from dataclasses import replace
from functools import cache

import numpy as np
import pandas as pd
from scipy.optimize import brentq
from scipy.special import expit

from netgain.analyses.sweeps.axes import AXES
from netgain.analyses.sweeps.clinical import ClinicalRule
from netgain.analyses.sweeps.frontiers import frontiers
from netgain.analyses.sweeps.genotypes import Linkage, Panels, dosage_law
from netgain.analyses.sweeps.lattice import lay_out, score_net_benefit, tabulate_recentring
from netgain.analyses.sweeps.options import ScenarioSettings
from netgain.analyses.sweeps.scenario import run_scenario
from netgain.analyses.sweeps.truth import LocusEffects, true_risk
from netgain.core.binning import Bins
from netgain.core.mcid import Mcid
from netgain.core.population import Population
from netgain.core.typed import typed
from support import REFERENCE, checked

THRESHOLDS = (0.05, 0.2)
COHORT = {"data": "synthetic", "outcome": "y", "predictors": ["x"]}


def reference(name):
    return pd.read_csv(REFERENCE / "sweeps" / f"{name}.csv")


@cache
def population(name="public", thresholds=THRESHOLDS):
    table = reference(f"{name}_cohort")
    return ClinicalRule.of(table["logit"].to_numpy(), table["admissions"].to_numpy(dtype=float), thresholds, Mcid())


def unbinned(logits, binned):
    """The same people with every distinct risk kept apart."""
    distinct, counts = np.unique(logits, return_counts=True)
    bins = Bins(distinct, counts / counts.sum(), distinct, np.arange(len(distinct) + 1.0))
    return replace(binned, population=Population(bins.logit, bins.share[None], bins=(bins,)))


@cache
def _defaults():
    scenario = {"n_loci": 1, "odds_ratio": 2, "raf": 0.3, "sigma": [0, 1]}
    settings = checked({"cohort": COHORT, "sweeps": {"scenarios": {"a": scenario}}})["derived"]["sweeps"]["scenarios"][
        "a"
    ]
    return settings, settings["variants"]["base"] | {"sigma": [0]}


def _values(axis):
    if isinstance(axis, dict):
        step = axis.get("by", 1)
        return [round(axis["from"] + i * step, 10) for i in range(round((axis["to"] - axis["from"]) / step) + 1)]
    return axis if isinstance(axis, list) else [axis]


def sweep(axes, members=None, variants=None, **settings):
    """The cells of one scenario, in the public table or in the given populations."""
    members, (section, defaults) = members or [population()], _defaults()
    variants = {
        name: defaults | {key: _values(axis) for key, axis in (axes | overrides).items()}
        for name, overrides in (variants or {"base": {}}).items()
    }
    own = {"variants": variants, "thresholds": list(members[0].thresholds)}
    return run_scenario(typed(ScenarioSettings, section | own | settings), lambda *_: members)


def as_variants(table, cohort="public", *, frontier=None, settings=None, **axes):
    """For each row of a reference table, our cell or our fewest loci under the criterion `frontier`."""
    keys = [key for key in AXES if key in table]
    variants = dict(enumerate(table[keys].drop_duplicates().to_dict("records")))
    found = sweep(axes, [population(cohort, tuple(table["threshold"].unique()))], variants, **settings or {})
    if frontier:
        found = frontiers(found, 0.8).query("kind == 'min_loci' and criterion == @frontier")
    rows = pd.DataFrame({"variant": table.groupby(keys, sort=False).ngroup(), "threshold": table["threshold"]})
    return rows.merge(found, how="left", validate="many_to_one").set_axis(table.index)


def reference_panel(row):
    """A row of panels.csv, whose loci are space-separated lists."""
    raf, weights, causal = (np.array(row[name].split(), dtype=float)[:, None] for name in ("raf", "weights", "causal"))
    return Panels(raf, weights, int(causal.sum()), row["tag_r"], Linkage(row["linkage_rho"], row["block_size"]))


def panel_gain(people, scheme, log_or, share, panels):
    """The gain and the clinical net benefit of one panel, through the lattice."""
    law = dosage_law(panels.raf[: panels.n_causal], panels.linkage, negligible=1e-10)
    truth = true_risk(people, scheme, law, LocusEffects(np.array([log_or]), np.array([share]), np.array(["pathway"])))
    lattice, first = lay_out(panels, law), np.zeros(1, dtype=int)
    recentring = tabulate_recentring(people, scheme)
    benefit = score_net_benefit(people, recentring, lattice, truth.risk, panel=first, world=first, axes=lattice.axes)
    clinical = people.net_benefit(truth.marginal, people.risk)
    return (benefit - clinical)[0], clinical[0]


def plain_gain(people, scheme, share, chance, true_term, score):
    """The definition, for genotypes with these chances: a bracketed root for each intercept, and one sum."""

    def recentred(term):
        def root(logit, weight):
            def excess(shift):
                return weight @ (expit(logit[:, None] + shift + term) @ chance - expit(logit))

            return brentq(excess, -200, 200, xtol=1e-14)

        if scheme == "global":
            return expit(people.logit[:, None] + root(people.logit, people.share) + term)
        return np.array([expit(logit + root(np.array([logit]), np.ones(1)) + term) for logit in people.logit])

    clinical = people.risk[:, None]
    truth, predicted = (1 - share) * clinical + share * recentred(true_term), recentred(score)
    return np.array(
        [
            people.share @ ((1.0 * (predicted >= t) - (clinical >= t)) * (truth - t)) @ chance / (1 - t)
            for t in people.thresholds
        ]
    )


def enumerated_gain(people, scheme, log_or, share, raf, weights):
    """`plain_gain` over every genotype of independent causal loci."""
    genotypes, p = np.array(list(itertools.product(range(3), repeat=len(raf)))), np.array(raf)
    chance = np.choose(genotypes, [(1 - p) ** 2, 2 * p * (1 - p), p**2]).prod(axis=1)
    return plain_gain(people, scheme, share, chance, log_or * genotypes.sum(axis=1), genotypes @ np.array(weights))
