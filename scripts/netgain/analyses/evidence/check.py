"""The review's tables, and which studies each term would pool."""

from collections.abc import Iterator

from netgain.analyses.evidence.options import PRIMARY, EvidenceSettings
from netgain.analyses.evidence.synthesis import synthesise
from netgain.config.load import Config
from netgain.core.typed import typed
from netgain.tables.table import Reader


def check(config: Config, read: Reader) -> Iterator[str]:
    evidence = synthesise(typed(EvidenceSettings, config["evidence"] | {"n_draws": 0}), read, config["seed"])
    rows = evidence.tables["row_effects"]
    pooled = evidence.tables["pooled"].set_index(["scenario", "term"])
    for term, result in pooled.loc[PRIMARY].iterrows():
        status = rows.loc[rows["term"] == term, "status"]
        found = f"evidence: {term}, rows {len(status):,}, mapped {(status == 'ok').sum():,}, studies {result['k']:,}"
        yield found + (f", odds ratio per copy {result['or']:.3f}" if result["k"] else "")
    yield from (f"evidence: {warning}" for warning in evidence.warnings)
