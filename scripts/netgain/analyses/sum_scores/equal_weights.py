"""Tests of whether a sum score's components share one effect: likelihood ratios, or Wald tests if patients repeat."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import pandas as pd

from netgain.core.arrays import Floats
from netgain.errors import InputError, listing
from netgain.prediction.indices import likelihood_ratio
from netgain.prediction.model import Model, fit_models
from netgain.prediction.nesting import added_terms_test
from netgain.regression.formula import Formula, Term
from netgain.sample.sample import Sample

_COLUMNS = ["test", "score_coef", "score_se", "component_coef", "component_se", "model_lr_chi2", "model_df"]
_TEST_COLUMNS = ["lr_chi2", "df", "p", "p_holm", "status", "method"]


@dataclass(frozen=True)
class SumScore:
    """A sample whose components are weighted, with their sum in the column `score`.

    `varying` lists the components that are not constant; the others can be neither tested nor weighted.
    """

    sample: Sample
    score: str
    weights: dict[str, float]
    varying: list[str]
    adjust: Formula

    @classmethod
    def of(cls, sample: Sample, weights: Mapping[str, float], score: str | None, adjust: Formula) -> Self:
        parts = sample.data[list(weights)] * list(weights.values())
        total = parts.sum(axis=1)
        if score and len(off := total.index[(total - sample.data[score]).abs() > 1e-6]):
            raise InputError(
                f"{score!r} is not the weighted sum of the components in row{'s' * (len(off) > 1)} {listing(off)}, "
                "so the models would not be nested. Check components and weights, or leave score out."
            )
        if np.ptp(total) <= 1e-12 * parts.abs().max().max():
            raise InputError("The sum score is the same in every row used. Check components and weights.")
        name = score or "score"
        while not score and name in sample.data:
            name += "_"
        data = sample.data.assign(**{component: parts[component] for component in weights} | {name: total})
        varying = [component for component in weights if np.ptp(parts[component]) > 0]
        return cls(sample.with_data(data), name, dict(weights), varying, adjust)

    def formula(self, *variables: str) -> Formula:
        """Those variables first, then the adjustment."""
        return replace(self.adjust, terms=(*map(Term, variables), *self.adjust.terms))

    def models(self) -> dict[str, Model]:
        """The score's model, and the one with each component apart."""
        return fit_models(self.sample, {"sum_score": self.formula(self.score), "all": self.formula(*self.varying)})


def equal_weights(scored: SumScore, models: Mapping[str, Model]) -> pd.DataFrame:
    """The score against the adjustment alone, then all components and each one against the score.

    A component's coefficient, beside the score, is its deviation from the others' common effect.
    """
    common = models["sum_score"]
    alone = Model.of(scored.sample, scored.formula())
    rows = [_test("sum_score", common, alone, ["score"]), _test("all", models["all"], common, [])]
    for name in scored.weights:
        if name in scored.varying and len(scored.varying) > 1:
            model = Model.of(scored.sample, scored.formula(scored.score, name))
            rows.append(_test(name, model, common, ["score", "component"]))
        else:
            rows.append({"test": name, "status": "untestable" if name in scored.varying else "constant"})
    table = pd.DataFrame(rows, columns=[*_COLUMNS, *_TEST_COLUMNS])
    tested = table["p"][2:].dropna()
    table.loc[tested.index, "p_holm"] = holm(tested.to_numpy())
    return table


def _test(name: str, model: Model, base: Model, leading: list[str]) -> dict[str, object]:
    test = added_terms_test(base, model)
    row = {"test": name, "model_lr_chi2": likelihood_ratio(model), "model_df": model.df, "status": model.status}
    for position, role in enumerate(leading, model.cuts):
        row |= {f"{role}_coef": model.fit.coefficients[position], f"{role}_se": model.standard_errors[position]}
    return row | {"lr_chi2": np.maximum(test.chi2, 0), "df": test.df, "p": test.p, "method": test.kind}


def holm(p: Floats) -> Floats:
    """Holm's (1979) adjusted p-values."""
    order = np.argsort(p)
    return np.minimum(np.maximum.accumulate(p[order] * np.arange(len(p), 0, -1)), 1)[np.argsort(order)]
