"""The report's opening answers, in a clinician's words, from the first variant of the first layer scenario."""

import math
from collections.abc import Mapping

import pandas as pd

from netgain.analyses.layer.options import ScenarioPlan
from netgain.analyses.layer.plan import FIXED_TRUTHS
from netgain.analyses.layer.rows import first_of, where
from netgain.core.frames import row_with_most
from netgain.core.mcid import Mcid
from netgain.core.typed import typed
from netgain.labels import label, rows
from netgain.report.answers import Answer, Gain
from netgain.report.mcid import standard
from netgain.report.parts import chance, number, percent

_CHOICES = {"realised": "to test", "clinical": "not to test"}
_ENOUGH = {
    "yes": "that is enough",
    "probably": "that is probably enough",
    "uncertain": "that may or may not be enough",
    "probably_not": "that is probably not enough",
    "no": "that is not enough",
}
_THRESHOLDS_TOLD = 3


def rounded(value: float) -> str:
    """Two significant digits, for counts too."""
    return number(float(f"{value:.2g}"), 2)


def per_1000(value: float) -> str:
    return rounded(round(1000 * value, 6))


class Headline:
    """The realised score's rows at the first few thresholds, with the ceiling's beside them."""

    def __init__(self, tables: Mapping[str, pd.DataFrame], plan: ScenarioPlan) -> None:
        gain = tables["gain"]
        self._scenario = where(gain, scenario=gain["scenario"].iloc[0], level="all")
        own = first_of(self._scenario)
        self.realised = [row for _, row in where(own, score="realised")[:_THRESHOLDS_TOLD].iterrows()]
        self.ceiling = [row for _, row in where(own, score="ceiling")[:_THRESHOLDS_TOLD].iterrows()]
        self.first = self.realised[0]
        keys = ("scenario", "effects", "population", "scheme", "modifier", "scale")
        self.keys = {key: self.first[key] for key in keys}
        self._information = first_of(where(tables["information"], **self.keys), "panel")
        self._recalibrated = where(tables["populations"], population=self.first.population)["recalibrated"].any()
        self._range = f"{percent(plan.interval)} range"
        self._standard = typed(Mcid, plan.mcid)
        self._panels = plan.panels
        self._subject = "the markers" if len(self._panels[self.first.panel]) > 1 else "the marker"

    def reaches(self) -> Answer:
        """Is there a gain, how many tests does it take, and is that enough?"""
        numbers = [self._target(self.first)]
        for row in self.realised[1:]:
            numbers += [self._verdict(row), self._target(row)]
        if self._recalibrated:
            numbers.insert(
                1,
                "The clinical equation's own risks do not agree with this cohort's outcomes, so these figures rest on "
                "its risks after recalibration.",
            )
        numbers.append(self._other_panels())
        gains = [self._gain(row) for row in self.realised]
        return Answer(self._verdict(self.first), " ".join(filter(None, numbers)), gains, self._range)

    def _gain(self, row: pd.Series) -> Gain:
        lower, upper = (row.gain_lower, row.gain_upper) if row.worlds > 1 else (math.nan, math.nan)
        return Gain(f"Predicted gain, at {percent(row.threshold)}", row.gain, lower, upper, matters=row.mcid or None)

    def _verdict(self, row: pd.Series) -> str:
        opening = f"At a risk threshold of {percent(row.threshold)} {self._subject} would"
        if not row.gain > 0:
            likely = "probably " if row.gain_upper > 0 else ""
            return f"{opening} {likely}{'make decisions worse' if row.gain < 0 else 'gain nothing'}."
        likely = "" if row.gain_lower > 0 else "probably "
        text = f"{opening} {likely}bring a gain, of one net case for every {rounded(row.number_needed_to_test)} tests"
        return f"{text}; {_ENOUGH[row.enough]}." if row.enough in _ENOUGH else f"{text}."

    def _target(self, row: pd.Series) -> str:
        change = f"The change is {per_1000(row.gain)} net cases per 1,000 {rows('admissions')}"
        if row.enough not in _ENOUGH:
            return (
                f"{change}. The clinical score flags no one there, so there is no target to set it against; "
                "`dca.tests_per_case` would give one."
            )
        whose = standard(self._standard, capped=row.mcid_rule == "half_of_perfect")
        as_first = row is not self.first and self.first.enough in _ENOUGH and row.mcid_rule == self.first.mcid_rule
        text = f"{change}, and {per_1000(row.mcid)} would be enough{'' if as_first else f', by {whose}'}."
        if row.mcid_rule == "beyond_perfect":
            text += " Even a perfect test would fall short of that."
        return text

    def _other_panels(self) -> str:
        judged = where(first_of(self._scenario, "panel"), score="realised").dropna(subset="p_meets_mcid")
        others = judged[judged["panel"] != self.first.panel]
        if others.empty:
            return ""
        best = row_with_most(others, others["gain_over_mcid"])
        return (
            f"That is for {self._markers(self.first.panel)}. The best other choice is {self._markers(best['panel'])} "
            f"at {percent(best['threshold'])}, with {per_1000(best['gain'])} per 1,000 against "
            f"{per_1000(best['mcid'])}"
            + (f" and a chance of {chance(best['p_meets_mcid'])} that it is enough." if best["worlds"] > 1 else ".")
        )

    def _markers(self, panel: str) -> str:
        """A panel by its terms, which mean more to a reader than its name."""
        return " + ".join(map(label, self._panels[panel]))

    def certainty(self) -> str:
        if not self.first.worlds > 1 or self.first.truth in FIXED_TRUTHS:
            return (
                "This takes the effects as known, so it does not show how uncertain they are. To see that, give "
                "them with their standard errors and use the truth `mean`."
            )
        phrases = []
        for row, ceiling in zip(self.realised, self.ceiling, strict=True):
            phrase = (
                f"At {percent(row.threshold)} the gain lies between {per_1000(row.gain_lower)} and "
                f"{per_1000(row.gain_upper)} per 1,000 ({self._range})"
            )
            if pd.notna(row.p_meets_mcid):
                phrase += (
                    f", and the chance that it is enough is {chance(row.p_meets_mcid)} "
                    f"({chance(ceiling.p_meets_mcid)} for a score that knew the true effects)"
                )
            phrases.append(f"{phrase}.")
        return " ".join(phrases)

    def cases(self) -> str:
        return " ".join(_cases(row) for row in self.realised)

    def research(self) -> str:
        if self._information.empty or (self.first.worlds == 1 and self.first.truth not in FIXED_TRUTHS):
            return "The effects were taken as known, so the value of more research was not assessed."
        own = where(self._information, panel=self.first.panel)
        text = _research(own) if own["evpi"].any() else _settled(own)
        best = row_with_most(self._information, self._information["partial_evpi"])
        if best["panel"] != self.first.panel and _is_clear(best):
            text += (
                f" More hangs on {label(best['term'])}, if {self._markers(best['panel'])} is an option: "
                f"{rounded(100_000 * best['partial_evpi'])} per 100,000 at {percent(best['threshold'])}."
            )
        return text

    def answers(self) -> dict[str, Answer | str]:
        return {
            "Does the marker reach the clinically important gain?": self.reaches(),
            "How sure is that?": self.certainty(),
            "How many extra cases, and how many tests for each?": self.cases(),
            "What is most worth studying next?": self.research(),
        }


def _cases(row: pd.Series) -> str:
    extra = round(row.extra_cases_per_1000, 6)
    change = f"{rounded(abs(extra))} {'more' if extra > 0 else 'fewer'}" if extra else "no more"
    found = f"At {percent(row.threshold)} it finds {change} cases per 1,000 {rows('admissions')}"
    if extra > 0:
        found += f", one for every {rounded(1000 / extra)} tests"
    if not row.gain > 0:
        return f"{found}; once false alarms are counted, nothing is gained."
    counted = "once false alarms are counted," if extra > 0 else "the gain is in fewer false alarms, and"
    return f"{found}; {counted} it takes {rounded(row.number_needed_to_test)} tests to gain one net case."


def _is_clear(row: pd.Series) -> bool:
    return bool(row["partial_evpi"] > 2 * row["partial_evpi_mcse"])


def _main_term(found: pd.DataFrame) -> str:
    """A sentence on the term that explains most of the gain's uncertainty, if there is a choice of terms."""
    found = found.dropna(subset="variance_share")
    if found["term"].nunique() < 2:
        return ""
    return f" The size of the gain turns most on {label(row_with_most(found, found['variance_share'])['term'])}."


def _settled(found: pd.DataFrame) -> str:
    choices = found["best_choice"].unique()
    which = f", which is {_CHOICES[choices[0]]}" if len(choices) == 1 else " at any threshold"
    first = where(found, threshold=found["threshold"].iloc[0])
    harm = f"{per_1000(first['test_harm'].iloc[0])} net cases per 1,000 at {percent(first['threshold'].iloc[0])}"
    return (
        f"More research on the effects would not change the choice{which}. That takes testing to be worth its cost "
        f"if it adds {harm}.{_main_term(first)}"
    )


def _research(every: pd.DataFrame) -> str:
    ranked = every.sort_values(["partial_evpi", "evpi"], ascending=False, kind="stable")
    best = ranked.iloc[0]
    found = where(ranked, threshold=best["threshold"])
    wrong = best["p_worth_testing"] if best["best_choice"] == "clinical" else 1 - best["p_worth_testing"]
    context = (
        f"If testing must add {per_1000(best['test_harm'])} net cases per 1,000 to be worth its cost, then at "
        f"{percent(best['threshold'])} the best choice today is {_CHOICES[best['best_choice']]}, and the chance "
        f"that this is wrong is {chance(wrong)}. Knowing the true {'effects' if len(found) > 1 else 'effect'} would be "
        f"worth {rounded(100_000 * best['evpi'])} net cases per 100,000 {rows('admissions')}"
    )
    if not _is_clear(best):
        return f"No one study is likely to change the choice. {context}.{_main_term(found)}"
    text = f"The effect of {label(best['term'])}. {context}"
    if len(found) > 1:
        second = found.iloc[1]
        text += f", and knowing that of {label(best['term'])} alone {rounded(100_000 * best['partial_evpi'])}"
        margin = 2 * math.hypot(best["partial_evpi_mcse"], second["partial_evpi_mcse"])
        if second["partial_evpi"] > max(best["partial_evpi"] - margin, 0):
            text += f" ({label(second['term'])} is within simulation error of that)"
    return f"{text}."
