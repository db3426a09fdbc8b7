"""What the columns of a sum score's tables are. A component is a group, like a factor's level."""

from netgain.analyses.models import release_fits
from netgain.release.declaration import Declaration

TABLES = {
    **release_fits.TABLES,
    "equal_weights": Declaration(
        labels="test model_df df method _smallest",
        estimates="score_coef score_se component_coef component_se model_lr_chi2 lr_chi2",
        p_values="p p_holm",
        findings="status",
        prepare=release_fits.without_signs_of_separation,
    ),
    "weights": Declaration(
        labels="component weight _smallest", estimates="common separate separate_se lasso_min lasso_1se"
    ),
    "lasso_path": Declaration(labels="step term _smallest", estimates="deviation"),
    "lasso_cv": Declaration(labels="step", estimates="lambda cv_deviance cv_se", findings="nonzero is_min is_1se"),
}
