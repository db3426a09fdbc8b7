"""Whole studies of simulated patients put through the analysis of a measured marker, beside the layer's predictions."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from layer.building import saved, scenarios
from layer.patients import Binomial, Normal, Truth, profiles
from netgain.analyses.layer.plan import power_variants
from netgain.analyses.models.analysis import Analysis, Candidates
from netgain.analyses.models.judging import Judge
from netgain.core.mcid import Mcid
from netgain.evaluation.verdicts import Standard
from netgain.regression.formula import parse_formula
from netgain.sample.rows import Coding, Rows
from netgain.sample.sample import DEVELOPMENT


@dataclass(frozen=True)
class Case:
    """One marker `m`: the truth, and how the layer is told of it."""

    truth: Truth
    term: dict
    thresholds: tuple
    sizes: tuple
    tests_per_case: float | None = None

    def scenario(self, folder, **layer):
        """The planned study fits the table's logit and the columns that the term names: as many as these fit."""
        own = {
            "terms": {"m": self.term | {"effect": float(self.truth.effects[0])}},
            "populations": {"p": {"table": saved(self.truth.table(), folder / "profiles.csv")}},
            "power": {"sizes": list(self.sizes)},
            "scenarios": {"s": {}},
        }
        dca = {"thresholds": list(self.thresholds), "tests_per_case": self.tests_per_case}
        return scenarios({"layer": own | layer, "dca": dca})[0]

    def power(self, folder):
        scenario = self.scenario(folder)
        return pd.DataFrame(scenario.power(power_variants(scenario.plan)[0])).set_index(["threshold", "n"])

    def predicted(self, folder):
        """The layer's gain by threshold."""
        gain = self.scenario(folder, power=None).run()["gain"]
        return gain.query("score == 'ceiling'").set_index("threshold")["gain"]

    def study(self, n, rng):
        """The rows of added_value.csv in one study of `n` patients."""
        profile, markers, risk = self.truth.patients(n, rng)
        frame = self.truth.people.iloc[profile].reset_index(drop=True).astype(float)
        terms = " + ".join(frame)
        formulas = {"clinical": parse_formula(terms), "with_marker": parse_formula(f"{terms} + m")}
        frame = frame.assign(m=markers[:, 0].astype(float), y=(rng.random(n) < risk).astype(float))
        analysis = Analysis.of({DEVELOPMENT: Rows(frame)}, Coding("y"), Candidates(formulas))
        standard = Standard(self.thresholds, mcid=Mcid(tests_per_case=self.tests_per_case))
        judge = Judge(analysis, [list(formulas)], standard, seed=int(rng.integers(2**31)))
        return judge.verdict_tables()["added_value"].assign(n=n)

    def studies(self, count, seed=1):
        rng = np.random.default_rng(seed)
        return pd.concat([self.study(n, rng) for n in self.sizes for _ in range(count)], ignore_index=True)


def observed_power(studies):
    found = studies.assign(power_gain=studies["lower"] > 0, power_settled=studies["verdict"] != "uncertain")
    return found.groupby(["threshold", "n"])[["power_gain", "power_settled"]].mean()


def blood_test(effect, sizes, tests_per_case=None):
    """Correlated with age, for an outcome in about 17%."""
    people = profiles()
    age = people["age"].to_numpy()
    markers = Normal(0.6 * age[:, None], np.array([[0.64]]))
    truth = Truth(people, -2.4 + 0.3 * age + 0.8 * people["ill"].to_numpy(), markers, np.array([effect]))
    return Case(truth, {"normal": True, "correlation": {"age": 0.6}}, (0.1, 0.25), sizes, tests_per_case)


def rare_outcome(sizes):
    """A SNP beside four yes/no predictors, for an outcome in about 4%."""
    rng = np.random.default_rng(3)
    people = pd.DataFrame((rng.random((200, 4)) < [0.3, 0.2, 0.5, 0.1]).astype(int), columns=list("abcd"))
    base = -5.3 + people.to_numpy() @ [1.5, 0.9, 0.5, 1.2]
    truth = Truth(people, base, Binomial(np.full(200, 0.3), 2), np.array([0.8]))
    return Case(truth, {"frequency": 0.3, "odds_ratio_with": dict.fromkeys("abcd", 1)}, (0.05, 0.2), sizes)


CASES = {
    "a useful blood test": blood_test(1.1, (300, 800, 2000), tests_per_case=100),
    "a useless one": blood_test(0, (300, 800, 2000), tests_per_case=150),
    "a SNP and a rare outcome": rare_outcome((1000, 4000, 12000)),
}
