"""What the paper reports, and how far a distribution of profiles is from it."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
import pandas as pd
from scipy.special import expit

from netgain.analyses.copula.settings import ReportedFigures
from netgain.core.arrays import Floats
from netgain.core.auc import weighted_auc
from netgain.core.profiles import all_profiles
from netgain.errors import InputError
from netgain.limits import MAX_ENUMERATED_PREDICTORS


@dataclass(frozen=True)
class Targets:
    """The predictors' shares in cases and in non-cases, the prevalence and perhaps the AUC, with their errors."""

    predictors: list[str]
    coefficients: Floats
    margins: Floats
    names: list[str]
    published: Floats
    se: Floats

    @classmethod
    def of(cls, model: pd.DataFrame, reported: ReportedFigures) -> Self:
        """From a published model with `cases` and `non_cases`, the intercept's row holding the group sizes."""
        predictors = list(model.index[1:])
        if not 2 <= len(predictors) <= MAX_ENUMERATED_PREDICTORS:
            raise InputError(
                f"baseline.published has {len(predictors)} predictors; the copula needs from 2 to "
                f"{MAX_ENUMERATED_PREDICTORS} yes/no ones. Remove the copula section."
            )
        if "cases" not in model or model.isna().any(axis=None) or not model.iloc[0, 1:].all():
            raise InputError(
                "The copula needs `cases` and `non_cases` in baseline.published: each yes/no predictor's counts, "
                "and the group sizes in the intercept's row."
            )
        sizes = model.iloc[0, 1:].to_numpy()
        counts = model.iloc[1:, 1:].to_numpy()
        margins = counts.sum(axis=1) / sizes.sum()
        if (constant := (margins == 0) | (margins == 1)).any():
            raise InputError(
                f"baseline.published gives {predictors[constant.argmax()]!r} to all or none. Leave it out."
            )
        shares = np.append((counts / sizes).T, reported.prevalence or sizes[0] / sizes.sum())
        n = np.append(np.repeat(sizes, len(predictors)), sizes.sum())
        inside = np.clip(shares, 0.5 / n, 1 - 0.5 / n)  # a count of 0 still has an error
        se = np.sqrt(inside * (1 - inside) / n)
        names = [f"{group}: {name}" for group in ("cases", "non_cases") for name in predictors] + ["prevalence"]
        if reported.auc and reported.auc_se:
            names = [*names, "auc"]
            shares = np.append(shares, reported.auc)
            se = np.append(se, reported.auc_se)
        return cls(predictors, model["coefficient"].to_numpy(), margins, names, shares, se)

    @cached_property
    def profiles(self) -> pd.DataFrame:
        return all_profiles(self.predictors)

    @cached_property
    def logit(self) -> Floats:
        return self.coefficients[0] + self.profiles.to_numpy() @ self.coefficients[1:]

    def implied(self, probabilities: Floats) -> Floats:
        """(..., 2K + 2): the shares in cases and non-cases, prevalence and AUC under the published equation."""
        risk = expit(self.logit)
        has = self.profiles.to_numpy(dtype=float)
        cases = probabilities * risk
        others = probabilities * (1 - risk)
        shares = [group @ has / group.sum(axis=-1, keepdims=True) for group in (cases, others)]
        overall = np.stack([cases.sum(axis=-1), weighted_auc(probabilities, risk, self.logit)], axis=-1)
        return np.concatenate([*shares, overall], axis=-1)

    def z_scores(self, probabilities: Floats) -> Floats:
        return (self.implied(probabilities)[..., : len(self.names)] - self.published) / self.se
