"""The samples of an analysis in the report, as models and sum scores both tell of them."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from netgain import labels
from netgain.report.missing import Missing
from netgain.report.parts import Results, number
from netgain.sample.sample import DEVELOPMENT

TEXT = ("sample", "model", "base", "strategy", "term", "event", "separated", "variable", "subgroup", "level")


@dataclass(frozen=True)
class SampleFindings:
    """An analysis's tables in one copy. Its settings must have `patient`."""

    results: Results

    def table(self, name: str, **where: str) -> pd.DataFrame:
        """Its rows that have these values."""
        table = self.results.table(name, text=TEXT)
        matches = [table[column].to_numpy() == value for column, value in where.items()]
        return table[np.all(matches, axis=0)] if where else table

    @cached_property
    def missing(self) -> Missing:
        return Missing(self.results)

    @cached_property
    def samples(self) -> list[str]:
        return list(self.about)

    @cached_property
    def about(self) -> dict[str, pd.Series]:
        """Each sample's row of samples.csv."""
        return {row["sample"]: row for _, row in self.table("samples").iterrows()}

    def unit(self, sample: str = DEVELOPMENT) -> str:
        """Rows are called patients only if a column says that they are."""
        about = self.about[sample]
        return labels.rows("patients" if self.results.settings.patient and not about["repeated"] else "rows")

    def dropped(self, sample: str) -> str:
        about = self.about[sample]
        if about["n_dropped"] == 0:
            return ""
        count = "A few" if pd.isna(about["n_dropped"]) else number(about["n_dropped"])
        return f"{count} of {number(about['rows_read'])} rows lacked a value and were left out."
