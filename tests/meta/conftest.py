import numpy as np
import pandas as pd
import pytest

from netgain.analyses.meta.analysis import meta_analyse
from netgain.analyses.meta.settings_typed import MetaSettings
from netgain.analyses.meta.studies import read_studies
from netgain.core.typed import typed
from support import ROOT, checked, read

SIX = ROOT / "data" / "meta" / "adnex_six.csv"


@pytest.fixture(scope="session")
def configured():
    """One analysis with its defaults; by default of the six published rows."""

    def configured(data=SIX, **keys):
        return typed(MetaSettings, checked({"meta": {"a": {"data": str(data), "threshold": 0.1, **keys}}})["meta"]["a"])

    return configured


@pytest.fixture(scope="session")
def analysed(configured):
    """The tables of one analysis."""

    def tables(*data, seed=1, **keys):
        settings = configured(*data, **keys)
        return meta_analyse(read_studies(settings, read), settings, seed).tables

    return tables


@pytest.fixture
def counts_file(tmp_path):
    """A table with these rows of tp, tn, n_event and n_nonevent, and any further columns."""

    def write(rows, **columns):
        counts = pd.DataFrame(np.array(rows, dtype=object), columns=["tp", "tn", "n_event", "n_nonevent"])
        counts.insert(0, "study", [f"S{row + 1}" for row in range(len(rows))])
        counts.assign(**columns).to_csv(tmp_path / "counts.csv", index=False)
        return tmp_path / "counts.csv"

    return write
