"""Layers and scenarios for the tests and benchmarks, without Snakemake."""

import numpy as np
import pandas as pd

from netgain.analyses.cohort.stand_in import equal_shares
from netgain.analyses.layer.engine import Layer, Score
from netgain.analyses.layer.markers import Gene, MarkerPanel
from netgain.analyses.layer.published import published_tables
from netgain.analyses.layer.release import TABLES
from netgain.analyses.layer.scenario import LayerScenario
from netgain.analyses.layer.settings_plans import typed_plans
from netgain.analyses.layer.sources import Clinical
from netgain.core.population import Population
from netgain.release.policy import released
from support import REFERENCE, ROOT, checked, demo_config, read

FOLDER = REFERENCE / "layer"
NO_COHORT = Clinical(None, {}, None)
STRATUM = "prolonged_neutropenia"
HAPLOTYPE_TERMS = {
    "PTX3": {"gene": "PTX3", "haplotypes": ["A-C-A", "A-A-A", "A-A-G"]},
    "CLEC7A": {"gene": "CLEC7A", "haplotypes": ["C-G"]},
    "CLEC7A_AG": {"gene": "CLEC7A", "haplotypes": ["A-G"]},
    "TLR4": {"gene": "TLR4", "haplotypes": ["G-T"]},
    "CD209": {"gene": "CD209", "haplotypes": ["G-A", "G-G"]},
}


def public_profiles(model="refit"):
    """The study's public table of profiles, with its own refit or the published equation."""
    table = pd.read_csv(ROOT / "data" / "profile_admissions.csv")
    path = REFERENCE / "baseline/refit_on_patient_data.csv" if model == "refit" else ROOT / "data/published_model.csv"
    beta = pd.read_csv(path, index_col="term")[model]
    logit = beta["intercept"] + table[beta.index[1:]] @ beta.iloc[1:]
    return table[[STRATUM]].assign(weight=equal_shares(table["admissions"].to_numpy(), 4078), logit=logit)


def saved(frame, path):
    frame.to_csv(path, index=False)
    return str(path)


def public_layer(folder):
    """The demo's layer section on the public table and the reference draws, with no cohort or evidence."""
    layer = demo_config("layer")["layer"]
    base = {"table": saved(public_profiles(), folder / "refit.csv"), "admissions": 4078}
    published = {"table": saved(public_profiles("published"), folder / "published.csv")}
    as_is = layer["populations"]["allo_margins_as_is"] | base
    return layer | {
        "haplotypes": str(FOLDER / "haplotypes.csv"),
        "terms": HAPLOTYPE_TERMS | layer["terms"],
        "effects": {"recipient": {"draws": str(FOLDER / "effect_draws.csv")}},
        "populations": {"base": base, "published": published, "allo_margins_as_is": as_is},
    }


def scenarios(config, clinical=NO_COHORT, evidence=None):
    """Without power, unless the config mentions it."""
    config = config | {"layer": {"power": None} | config["layer"]}
    return [LayerScenario(plan, read, clinical, evidence or {}) for plan in typed_plans(checked(config)).values()]


def tables_of(config, clinical=NO_COHORT, evidence=None, min_cell=1):
    """The section's tables: exact, or as they would be released."""
    tables = published_tables([scenario.run() for scenario in scenarios(config, clinical, evidence)])
    return {name: released(table, TABLES[name], min_cell) for name, table in tables.items()}


def small_population(offset=0.0):
    logit, weight = np.array([-4.5, -3.2, -2.6, -1.7, -0.9]), np.array([40.0, 25, 18, 12, 5])
    return Population.of(logit, weight, {"ill": np.array([False, True, False, True, True])}, offset)


def snps(*frequencies):
    return MarkerPanel(tuple(Gene.snp(f"snp_{index}", frequency) for index, frequency in enumerate(frequencies)))


def layer_of(population, panel, effects, weights=None, *, scheme="profile", modifier=None):
    """A layer whose realised score has `weights`, or else the first world's effects."""
    effects = np.atleast_2d(np.asarray(effects, dtype=float))
    weights = effects[:1] if weights is None else np.atleast_2d(np.asarray(weights, dtype=float))
    return Layer(population, panel, Score(effects, scheme, modifier), {"realised": Score(weights, scheme)})
