"""The baseline's settings beyond the schema."""

from collections.abc import Iterator
from dataclasses import dataclass

from netgain.config.load import Config
from netgain.errors import InputError, nearest
from netgain.regression.formula import parse_formula


@dataclass(frozen=True)
class BaselineSettings:
    """The keys of the config's `baseline`."""

    formula: str | None
    published: str | None
    use: str
    penalty: str
    recalibrate: bool
    bootstrap: int
    interval: float

    @property
    def firth(self) -> bool:
        return self.penalty == "firth"

    @property
    def given(self) -> str | None:
        """The file of the equation in use, if it has one of its own."""
        return None if self.use in ("refit", "published") else self.use


def resolve(config: Config) -> Iterator[str]:
    baseline = config["baseline"]
    cohort = config["cohort"]
    if baseline["use"] == "published" and not baseline["published"]:
        yield "baseline.use is published, but baseline.published is not set. Give the file of its coefficients."
    if not (baseline["formula"] and cohort):
        return
    try:
        formula = parse_formula(baseline["formula"])
    except InputError as error:
        yield f"baseline.formula: {error}"
        return
    if formula.outcome not in (None, "outcome", cohort["outcome"]):
        yield f"baseline.formula has the outcome {formula.outcome!r}. Give the terms alone, as in `age + sex`."
    for name in formula.variables:
        if name not in cohort["predictors"]:
            hint = nearest(name, cohort["predictors"])
            yield f"baseline.formula names {name!r}, which is not in cohort.predictors.{hint}"
