"""What is not wrong enough to stop the run, but that the reader of the cohort must be told."""

from collections.abc import Iterator, Sequence

import pandas as pd

from netgain.analyses.cohort.admissions import Cohort
from netgain.analyses.cohort.extract import Extract
from netgain.analyses.cohort.samples import cohort_sample
from netgain.core.named_arrays import is_numeric
from netgain.errors import listing
from netgain.limits import MAX_LEVELS
from netgain.sample.repeats import repeat_warnings
from netgain.tables.cells import as_text

_MOST_NAMED = 12


def warnings_table(extract: Extract, cohort: Cohort, likely_ids: Sequence[str], of_gaps: Sequence[str]) -> pd.DataFrame:
    """`_shared` is the wording that names no level, since a level that vanished may be one patient's."""
    rows = list(_vanished(extract, cohort))
    if "patient" not in extract.ids:
        rows += [(text, text) for text in repeat_warnings(cohort_sample(cohort).cells, likely_ids)]
    table = pd.DataFrame([*rows, *zip(of_gaps, of_gaps, strict=True)], columns=["warning", "_shared"])
    return table.assign(alarm=table.index < len(rows))


def _vanished(extract: Extract, cohort: Cohort) -> Iterator[tuple[str, str]]:
    """A whole hospital goes with the incomplete rows if it never recorded some predictor."""
    if not cohort.flow["incomplete"]:
        return
    for before, after in ((extract.predictors, cohort.profiles), (extract.kept, cohort.kept)):
        for name, column in before.items():
            values = column.dropna().unique()
            lost = len(values) - after[name].nunique()
            # Sites are often numbered. A few whole numbers in a kept column are taken for such labels.
            numbered = before is extract.kept and len(values) <= MAX_LEVELS
            if not lost or (is_numeric(column) and not (numbered and (values % 1 == 0).all())):
                continue
            opening = f"Of the {len(values):,} values of {name!r}, {lost:,} went with the incomplete rows"
            named = ""
            if name not in extract.coded:
                gone = sorted(set(values) - set(after[name].dropna().unique()))
                named = f": {listing(map(as_text, gone), _MOST_NAMED)}"
            yield f"{opening}{named}.", f"{opening}."
