"""What the columns of the copula's tables are. No outcome of the cohort enters them."""

import pandas as pd

from netgain.release.declaration import Declaration


def _without_small_pairs(pairs: pd.DataFrame, min_cell: int) -> pd.DataFrame:
    small = pairs["_pair_cell"] < min_cell
    return pairs.assign(tetrachoric=pairs["tetrachoric"].mask(small), difference=pairs["difference"].mask(small))


TABLES = {
    "fit": Declaration(
        labels="structure at_bound", descriptives="chi2 prevalence auc max_abs_z min_eigenvalue total_variation"
    ),
    "parameters": Declaration(labels="structure parameter lower upper at_bound", descriptives="value"),
    "targets": Declaration(labels="structure target", descriptives="published se fitted z"),
    "correlations": Declaration(
        labels="structure predictor_1 predictor_2",
        counts="_pair_cell",
        descriptives="correlation tetrachoric difference",
        prepare=_without_small_pairs,
    ),
    "scan": Declaration(labels="structure parameter value within_bounds", descriptives="chi2"),
    "profile_probabilities": Declaration(labels="*", descriptives="probability"),
    "ensemble": Declaration(labels="parameter converged", descriptives="q05 median q95 rhat ess ess_tail"),
    "ensemble_members": Declaration(labels="member", descriptives="*"),
    "ensemble_traces": Declaration(labels="parameter chain draw", descriptives="value"),
}
