"""Each analysis's tables, and whether its models can be fitted to them and applied."""

from collections.abc import Callable, Iterator
from functools import cache

from netgain.analyses.cohort.admissions import Cohort
from netgain.analyses.cohort.check import prepared_cohort
from netgain.analyses.models.analysis import Analysis
from netgain.analyses.models.settings import step_settings
from netgain.analyses.models.settings_typed import FitSettings
from netgain.analyses.models.study import fit_analysis
from netgain.config.load import Config
from netgain.core.typed import typed
from netgain.errors import InputError, Problems
from netgain.tables.table import Reader


def check(config: Config, read: Reader) -> Iterator[str]:
    @cache
    def cohort() -> Cohort | None:
        """None if it is still to be made, or has faults, which its own check lists."""
        try:
            synthetic = config["derived"]["synthetic"]
            return None if synthetic else prepared_cohort(config, read).cohort
        except InputError:
            return None

    analyses = {name: own for name, own in step_settings(config)["fit"].items() if own["data"] or cohort()}
    # A score with pooled weights exists only once the layer has run.
    analyses = {name: own for name, own in analyses.items() if "rows" not in config["models"][name]}
    return check_each(
        "models", analyses, lambda own: fit_analysis(typed(FitSettings, own), read, None if own["data"] else cohort())
    )


def check_each(section: str, analyses: Config, fit: Callable[[Config], Analysis]) -> Iterator[str]:
    """Fit every named analysis of `section`, and raise the problems of all together."""
    problems = Problems()
    for name, settings in analyses.items():
        try:
            analysis = fit(settings)
        except InputError as error:
            problems.lines += [f"{section}.{name}: {line}" for line in str(error).splitlines()]
            continue
        sample = analysis.development
        fits = ", ".join(f"{model} ({fitted.df} df)" for model, fitted in analysis.models.items())
        given = ", ".join([*analysis.equations, *analysis.risk_columns])
        rows = "rows, with gaps imputed" if sample.imputing else "complete rows"
        parts = [
            f"{len(sample):,} {rows}, event {sample.outcome.label}",
            fits and f"fits {fits}",
            given and f"applies {given}",
        ]
        yield f"{section}.{name}: {'; '.join(filter(None, parts))}"
        yield from (f"{section}.{name}: warning: {warning}" for warning in analysis.warnings)
    problems.raise_any()
