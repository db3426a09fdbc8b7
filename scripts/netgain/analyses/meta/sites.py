"""A cohort's sites: the values of the column that `from_cohort` names, and the rows that each of them lost."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd

from netgain.analyses.cohort.admissions import Cohort
from netgain.analyses.meta.settings_typed import FromCohort
from netgain.analyses.meta.studies import MAX_STUDIES, with_labels
from netgain.core.arrays import Ints
from netgain.errors import InputError
from netgain.sample.sample import Sample
from netgain.tables.cells import as_text


@dataclass(frozen=True)
class Sites:
    """The sites that have a row in the sample, and after them any whose rows were all dropped.

    Attributes
    ----------
    of_row
        The site of each row of the sample, numbered from 0, or -1 if it has none.
    values
        Each site as the cohort holds it.
    sizes
        For each site, its rows used (`n`), `events`, `dropped` rows and `imputed` ones. Then its patients: all of them
        (`_patients`), and those with `_events` and with `_non_events`.
    never_recorded
        For each site that is judged, whether every row lacks each column.
    """

    of_row: Ints
    values: pd.Index
    labels: pd.DataFrame
    sizes: pd.DataFrame
    never_recorded: pd.DataFrame

    @classmethod
    def of(cls, cohort: Cohort, sample: Sample, source: FromCohort) -> Self:
        column = site_column(cohort, source)
        used = pd.DataFrame({"site": column, "patient": cohort.patient})[sample.complete]
        gaps = sample.data.isna()
        used = used.assign(event=sample.outcome.event, imputed=gaps.any(axis=1).to_numpy())
        lost = pd.concat(
            [cohort.incomplete[source.frame, source.column], column.set_axis(-1 - cohort.patient)[~sample.complete]]
        )
        sizes = _sizes(used, lost, by_size=source.coded)
        judged = int((sizes["n"] > 0).sum())
        if not 2 <= judged <= MAX_STUDIES:
            raise InputError(
                f"{source.key}.by is {source.by!r}, which has {judged:,} value{'s' * (judged != 1)} in the rows used. "
                f"Choose a column with from 2 to {MAX_STUDIES:,}."
            )
        names = [f"Group {row}" if source.coded else as_text(value) for row, value in enumerate(sizes.index, 1)]
        labels = pd.DataFrame({source.by: names})
        of_row = sizes.index.get_indexer(pd.Index(used["site"]))
        never_recorded = gaps.groupby(of_row).all().reindex(range(judged))
        return cls(of_row, sizes.index, labels, sizes.reset_index(drop=True), never_recorded)

    def __len__(self) -> int:
        """The number of sites that can be judged."""
        return int(self.of_row.max()) + 1

    @property
    def patients(self) -> pd.DataFrame:
        """The sizes that decide what may be shared of each site that is judged."""
        return self.sizes.loc[: len(self) - 1, ["_patients", "_events", "_non_events"]]

    def table(self) -> pd.DataFrame:
        lacking = [";".join(self.never_recorded.columns[own]) for own in self.never_recorded.to_numpy(dtype=bool)]
        table = self.sizes.assign(never_recorded=pd.Series(lacking, dtype=object))
        return with_labels(table.set_axis(table.index + 1).reset_index(names="row"), self.labels)


def site_column(cohort: Cohort, source: FromCohort) -> pd.Series:
    """The site of each of the cohort's admissions."""
    return getattr(cohort, source.frame)[source.column]


def _sizes(used: pd.DataFrame, lost: pd.Series, *, by_size: bool) -> pd.DataFrame:
    """By site, in the order of their values or from the largest. `lost` holds the dropped rows' sites by patient."""

    def patients(rows: pd.DataFrame) -> pd.Series:
        return rows.groupby("site")["patient"].nunique()

    sizes = used.groupby("site").agg(n=("event", "size"), events=("event", "sum"))
    dropped = pd.DataFrame({"site": lost.to_numpy(), "patient": lost.index})
    vanished = patients(dropped[~dropped["site"].isin(sizes.index)])
    if by_size:
        sizes = sizes.sort_values("n", ascending=False, kind="stable")
        vanished = vanished.sort_values(ascending=False)
    sizes = sizes.reindex(pd.Index([*sizes.index, *vanished.index]))
    sizes["dropped"] = dropped.groupby("site").size()
    sizes["imputed"] = used.groupby("site")["imputed"].sum()
    sizes["_patients"] = patients(used).reindex(sizes.index).fillna(vanished)
    sizes["_events"] = patients(used[used["event"] == 1])
    sizes["_non_events"] = patients(used[used["event"] == 0])
    return sizes.fillna(0).astype(np.int64)
