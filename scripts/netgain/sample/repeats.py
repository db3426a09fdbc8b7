"""Signs that rows which no column ties to a patient are not independent patients after all."""

import re
from collections.abc import Iterator, Sequence
from math import prod

import numpy as np
import pandas as pd

from netgain.errors import listing
from netgain.sample.cells import Cells, value_codes

_ID_WORDS = re.compile(r"patient|subj|person|particip|\bid|\b(p|pt|pat|case|rec|study)id\b|\b(pat|pt|mrn|nhs)\b")
_FEWEST_IDS = 20
_MOST_ROWS_EACH = 50
_SHARE_OF_COPIES = 0.02
_TIMES_CHANCE = 10
_GLANCE = 300  # rows that show which columns vary most
_MEASUREMENT = 0.05  # two rows agree in a measurement with a chance below this
_REMEDY = "If patients can have several rows, name their id under `patient`: otherwise intervals are too narrow."


def named_like_id(header: str) -> bool:
    words = re.sub(r"(?<=[a-z])(?=[A-Z])|[_.]", " ", header).casefold()
    return bool(_ID_WORDS.search(words))


def repeats_like_id(cells: np.ndarray | pd.Series) -> bool:
    """Whether a column's filled cells repeat, but only a few times each, as the ids of readmitted patients do."""
    distinct = len(pd.unique(cells))
    return max(_FEWEST_IDS, len(cells) / _MOST_ROWS_EACH) <= distinct < len(cells)


def repeat_warnings(cells: Cells, likely_ids: Sequence[str], risk_columns: Sequence[str] = ()) -> Iterator[str]:
    """For a sample without a patient column. `likely_ids` are the unused columns that look like one."""
    if likely_ids:
        yield f"The unused column {listing(map(repr, likely_ids))} looks like an id that repeats. {_REMEDY}"
    elif _more_copies_than_chance(cells, risk_columns):
        yield f"Many rows repeat another exactly, far more than by chance. {_REMEDY}"


def _more_copies_than_chance(cells: Cells, risk_columns: Sequence[str]) -> bool:
    """Rows of a few yes/no columns repeat anyway, so copies count only beside a measurement, and against chance."""
    counts = cells.counts
    rows = counts.sum()
    if rows - len(counts) < _SHARE_OF_COPIES * rows:
        return False
    columns = [cells.columns[name] for name in cells.columns if name not in risk_columns]
    # Two rows agree in a column with the chance sum(share^2). Columns are seldom independent, so only the three
    # most varied are multiplied, which errs towards silence.
    step = len(counts) // _GLANCE + 1
    varied = sorted(columns, key=lambda column: -len(pd.unique(column[::step])))[:3]
    coded = [value_codes(column) for column in varied]
    agreeing_pairs = counts @ (counts - 1) / (rows * (rows - 1))
    if agreeing_pairs <= _TIMES_CHANCE / prod(values for _, values in coded):  # the chance is at least 1 / values
        return False
    chances = [np.sum((np.bincount(codes, counts) / rows) ** 2) for codes, _ in coded]
    return bool(min(chances) < _MEASUREMENT and agreeing_pairs > _TIMES_CHANCE * prod(chances))
