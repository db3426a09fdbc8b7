"""What the columns of the time-to-event tables are. `models` and `baseline` both take these declarations."""

import pandas as pd

from netgain.analyses.paper.release import RATIOS
from netgain.release.declaration import Declaration

_SHARED_STEP = 5  # of the curves' 60 steps of time, so that a shared curve does not date anybody's event


def _fewer_times(frame: pd.DataFrame, min_cell: int) -> pd.DataFrame:
    return frame[frame.groupby(["sample", "model", "group"]).cumcount() % _SHARED_STEP == 0]


TABLES = {
    "follow_up": Declaration(
        labels="sample",
        counts="n censored",
        events="events competing event_free _cases",
        estimates="observed_risk max_weight",
        descriptives="median_follow_up",
        derive=lambda rounded: {"observed_risk": rounded["_cases"] / rounded["n"]},
    ),
    "incidence": Declaration(
        labels="sample model group time",
        counts="n",
        events="at_risk _cases",
        estimates="predicted incidence",
        prepare=_fewer_times,
        derive=lambda rounded: {"incidence": rounded["_cases"] / rounded["n"]},
    ),
    "proportional_hazards": Declaration(labels="model cause term df", estimates="chi2 p"),
    "hazard_ratios": RATIOS,
    "follow_up_warnings": Declaration(notes="warning"),
}
