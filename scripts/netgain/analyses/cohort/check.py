"""The export, and whether the baseline can be fitted to it."""

import secrets
from collections.abc import Iterator

from netgain.analyses.baseline.settings import BaselineSettings
from netgain.analyses.baseline.study import baseline_equations, fit_baseline
from netgain.analyses.cohort.settings_typed import CohortSettings
from netgain.analyses.cohort.study import Prepared, prepare_cohort
from netgain.config.load import Config
from netgain.core.typed import typed
from netgain.report.parts import number
from netgain.tables.table import Reader


def prepared_cohort(config: Config, read: Reader) -> Prepared:
    """The cohort for any section's check. Its pseudonyms are thrown away, so no key is read or made.

    It is kept under the config's `derived`, so that one check of all sections reads the export once.
    """
    derived = config["derived"]
    if "prepared" not in derived:
        derived["prepared"] = prepare_cohort(typed(CohortSettings, config["cohort"]), read, secrets.token_bytes(32))
    return derived["prepared"]


def check(config: Config, read: Reader) -> Iterator[str]:
    if config["derived"]["synthetic"]:
        yield "cohort: synthetic, made when the workflow runs"
        return
    prepared = prepared_cohort(config, read)
    flow = prepared.cohort.flow.items()
    yield "cohort: " + ", ".join(f"{step.replace('_', ' ')} {number(count)}" for step, count in flow)
    yield from (f"cohort: warning: {warning}" for warning in prepared.tables["warnings"]["warning"])
    if config["baseline"]:
        settings = BaselineSettings(**config["baseline"] | {"bootstrap": 0})
        equations = baseline_equations(prepared.cohort, fit_baseline(prepared.cohort, settings, read, seed=0))
        yield f"baseline: fits, with {len(equations['refit'].coefficients)} coefficients"
        if config["copula"]:
            from netgain.analyses.copula.tables import require_yes_no  # loads scipy.stats

            require_yes_no(prepared.cohort, equations["published"].coefficients.index[1:])
