import io

import numpy as np
import pandas as pd
import pytest

from analyses import Run
from netgain.analyses.paper.instruments import TEXT, instruments
from netgain.analyses.paper.release import EXHIBITS
from netgain.release.policy import released
from netgain.tables.writer import read_result, table_bytes


class Paper(Run):
    def copy(self, name, min_cell=1):
        """A table as it is read back from a copy of the results."""
        return read_result(io.BytesIO(table_bytes(released(self[name], EXHIBITS[name], min_cell))), text=TEXT)

    def instruments(self, min_cell=1, shift=0.0):
        return instruments(
            lambda name: self.copy(name, min_cell), of_hazard=bool(self.settings["fit"]["survival"]), shift=shift
        )


@pytest.fixture
def patients():
    """Simulated, with a U-shaped effect of age, and both a yes/no outcome and a time to it."""
    rng = np.random.default_rng(5)
    n = 900
    data = pd.DataFrame({"age": rng.integers(20, 90, n), "crp": rng.lognormal(2, 1, n).round(2) + 0.1})
    data = data.assign(
        stage=rng.choice(["I", "II", "III"], n), smoker=rng.integers(0, 2, n), ward=rng.integers(1, 4, n)
    )
    score = ((data["age"] - 50) / 25) ** 2 + 0.4 * np.log(data["crp"]) + (data["stage"] == "III") * data["smoker"] - 3
    data["y"] = (rng.logistic(size=n) < score).astype(int)
    data["days"] = np.ceil(rng.exponential(300 * np.exp(-score / 2)))
    data["died"] = (rng.random(n) < 0.7).astype(int)
    # With a competing cause, which strikes the old, and mostly late.
    other = np.ceil(500 * rng.weibull(2, n) * np.exp((55 - data["age"]) / 60))
    return data.assign(first=np.minimum(data["days"], other), status=np.where(other < data["days"], 2, data["died"]))


@pytest.fixture
def paper(tmp_path):
    def run(data, formula, **settings):
        data.to_csv(tmp_path / "data.csv", index=False)
        return Paper({"data": str(tmp_path / "data.csv"), "formulas": {"m": formula}, "bootstrap": 0, **settings})

    return run
