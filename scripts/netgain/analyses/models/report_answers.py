"""The questions that an analysis answers: does the marker add, is the model useful, is it calibrated, and where not?"""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property

import pandas as pd

from netgain import labels
from netgain.analyses.models.report_samples import SampleFindings
from netgain.analyses.models.report_settings import ModelsReportSettings
from netgain.core.mcid import Mcid
from netgain.errors import listing
from netgain.report.answers import Answer
from netgain.report.missing import beside_added_value, beside_usefulness, where_complete
from netgain.report.parts import Results, number, percent
from netgain.report.terms import added_variables, marker_words
from netgain.report.verdicts import TOO_FEW, added_value_answer, at, usefulness_answer
from netgain.sample.sample import DEVELOPMENT

_MOST_ANSWERS = 3
_LARGE_GROUP = 100
_FAULTS = {
    ("oe_ratio", "above"): "too low",
    ("oe_ratio", "below"): "too high",
    ("calibration_slope", "below"): "too extreme",
    ("calibration_slope", "above"): "too close together",
}
_UPDATES = {
    "none": "finds no need to update it",
    "intercept": "chooses a new intercept",
    "recalibration": "chooses a new intercept and slope",
    "refit": "chooses to refit every coefficient",
}


@dataclass(frozen=True)
class Findings(SampleFindings):
    """An analysis's tables in one copy, and the answers that they give."""

    results: Results[ModelsReportSettings]

    @property
    def models(self) -> list[str]:
        settings = self.results.settings
        return [*settings.formulas, *settings.given, *settings.risk_columns]

    @property
    def mcid(self) -> Mcid:
        return Mcid(self.results.settings.mcid_fraction, self.results.settings.tests_per_case)

    def is_fitted(self, sample: str, *models: str) -> bool:
        return sample == DEVELOPMENT and any(model in self.results.settings.formulas for model in models)

    @cached_property
    def answers(self) -> dict[str, Answer]:
        """A marker's gain leads where two formulas are compared, and otherwise each model's own validation."""
        gains = self.table("added_value")
        pair = list(gains[["base", "model"]].iloc[0]) if len(gains) else []
        added = dict(self._added(sample, *pair) for sample in self.samples[:_MOST_ANSWERS] if pair)
        validated = dict(
            answer for judged in self._validated(pair)[:_MOST_ANSWERS] for answer in self._validation(*judged)
        )
        of_formulas = pair and all(name in self.results.settings.formulas for name in pair)
        return added | validated if of_formulas else validated | added

    def leading_sentences(self) -> list[str]:
        """The first two answers. They stand without their questions, so each says which sample it is about."""
        sentences: list[str] = []
        for question, answer in list(self.answers.items())[:2]:
            places = [place for place in map(self._place, self.samples) if question.endswith(f" {place}?")]
            opening = f"{labels.capital(places[0])}: " if len(self.samples) > 1 else ""
            is_new = not (sentences and sentences[0].startswith(opening))
            sentences.append(opening * is_new + answer.sentence)
        return sentences

    def _validated(self, pair: list[str]) -> list[tuple[str, str]]:
        """The samples and models that get an answer of their own: first the formulas elsewhere, then what was given."""
        formulas = list(self.results.settings.formulas)
        lead = [name for name in pair[1:] if name in formulas] or formulas[-1:]
        given = [name for name in self.models if name not in formulas]
        chosen = [(sample, model) for sample in self.samples[1:] for model in lead]
        chosen += [(sample, model) for model in given for sample in self.samples]
        return chosen + [(DEVELOPMENT, model) for model in lead if len(formulas) == 1 or not pair]

    def _place(self, sample: str) -> str:
        return f"in {labels.sample(sample)}" if len(self.samples) > 1 else "here"

    def _change(self, base: str, model: str) -> str:
        """What is judged: a marker, if that is all that the model adds to its base."""
        settings = self.results.settings
        formulas = settings.formulas
        if settings.add and (base, model) == ("clinical", "with_marker"):
            return f"adding {marker_words(settings.add)}"
        if base in formulas and model in formulas and (added := added_variables(formulas[base], formulas[model])):
            return f"adding {listing(map(labels.label, added))}"
        return f"using {labels.model(model)} in place of {labels.model(base)}"

    def _added(self, sample: str, base: str, model: str) -> tuple[str, Answer]:
        settings = self.results.settings
        subject = self._change(base, model)
        rows = self.table("added_value", sample=sample, base=base, model=model)
        whole = rows[rows["subgroup"] == "all"]
        fitted = self.is_fitted(sample, base, model)
        answer = added_value_answer(
            whole, labels.capital(subject), self.mcid, settings.interval, self.unit(sample), fitted=fitted
        )
        apart = rows[(rows["subgroup"] != "all") & (rows["threshold"] == whole["threshold"].iloc[0])]
        complete = self.table("complete_cases_added_value", sample=sample, base=base, model=model)
        imputed = beside_added_value(self.missing.about(sample), whole, complete)
        more = [self.dropped(sample), imputed and where_complete(whole, apart), imputed]
        if len(worse := self._worth_naming(apart[apart["direction"] == "loss"], sample)):
            more.append(f"At {at(whole['threshold'][:1])} it loses in {_groups(worse)}.")
        place = "" if len(self.samples) == 1 else f" {self._place(sample)}"
        return f"Would {subject} improve decisions{place}?", _with(answer, *more)

    def _validation(self, sample: str, model: str) -> Iterator[tuple[str, Answer]]:
        name = labels.model(model)
        fitted = self.is_fitted(sample, model)
        if len(rows := self.table("verdict", sample=sample, model=model)):
            answer = usefulness_answer(rows, name, self.results.settings.interval, self.unit(sample), fitted=fitted)
            apart = self.table("subgroup_verdict", sample=sample, model=model, verdict="harmful")
            apart = self._worth_naming(apart, sample)
            harmful = [
                f"At {at(own['threshold'][:1])} it is harmful in {_groups(own)}."
                for _, own in apart.groupby("threshold", sort=False)
            ]
            complete = self.table("complete_cases_verdict", sample=sample, model=model)
            imputed = beside_usefulness(self.missing.about(sample), rows, complete)
            yield f"Is {name} useful {self._place(sample)}?", _with(answer, *harmful, self.dropped(sample), imputed)
        yield f"Is {name} calibrated {self._place(sample)}?", self._calibration(sample, model)

    def _worth_naming(self, rows: pd.DataFrame, sample: str) -> pd.DataFrame:
        """Nobody asked for the subgroup `complete`, so the answers name it only if both its levels are large."""
        about = self.missing.about(sample)
        if about is None or (about[["complete", "incomplete"]] >= _LARGE_GROUP).all():
            return rows
        return rows[rows["subgroup"] != "complete"]

    def _calibration(self, sample: str, model: str) -> Answer:
        rows = self.table("performance", sample=sample, model=model)
        whole = rows[rows["subgroup"] == "all"].set_index("measure")
        findings = whole["finding"].dropna()
        if pd.isna(whole.loc["oe_ratio", "estimate"]):
            return Answer(TOO_FEW)
        risks = f"The risks from {labels.model(model)}"
        curve = self.table("calibration_curve", sample=sample, model=model)
        stretches = [
            f"{words} from {percent(own.min(), 2)} to {percent(own.max(), 2)}"
            for side, words in (("above", "too low"), ("below", "too high"))
            for own in _runs(curve, side)
        ]
        if faults := [_FAULTS[found] for found in findings.items() if found in _FAULTS]:
            sentence = f"{risks} are {listing(faults)}"
        elif findings.empty:
            sentence = f"{risks} were not checked for calibration, since that needs resamples and both outcomes"
        elif stretches:
            sentence = f"{risks} are not shown to be wrong on average, but are {listing(stretches)}"
        elif "calibration_slope" not in findings:
            sentence = f"{risks} have no calibration slope to show here, and are not shown to be wrong on average"
        elif (findings == "close").all():
            sentence = f"{risks} are well calibrated"
        else:
            sentence = f"{risks} are not shown to be wrong, but the data cannot confirm that they are right"
        apart = self._worth_naming(rows[rows["subgroup"] != "all"], sample)
        numbers = [self._figures(whole, fitted=self.is_fitted(sample, model))]
        numbers += [f"Along the curve they are {listing(stretches)}."] if stretches and faults else []
        off = {
            words: apart[(apart["measure"] == key[0]) & (apart["finding"] == key[1])] for key, words in _FAULTS.items()
        }
        numbers += [f"They are {words} in {_groups(own)}." for words, own in off.items() if len(own)]
        if not faults and any(map(len, off.values())):
            sentence += " overall, and are off in some subgroups"
        elif len(apart) and not any(map(len, off.values())):
            # A shared copy hides the findings of small groups, and so cannot speak for them.
            judged = "subgroup that is large enough to share" if self.results.rounded else "subgroup"
            numbers.append(f"No {judged} is shown to be off, allowing for their number.")
        chosen = self.table("updating", sample=sample, model=model)
        numbers += [f"The closed test {_UPDATES[method]}." for method in chosen["method"][chosen["chosen"].eq(True)]]
        return Answer(f"{sentence}.", " ".join(numbers))

    def _figures(self, whole: pd.DataFrame, *, fitted: bool) -> str:
        def shown(measure: str) -> str:
            row = whole.loc[measure]
            if pd.isna(row["lower"]):
                return number(row["estimate"])
            return f"{number(row['corrected'])} ({number(row['lower'])} to {number(row['upper'])})"

        slope = f" and calibration slope {shown('calibration_slope')}, both ideally 1"
        if pd.isna(whole.loc["calibration_slope", "estimate"]):
            slope = ", ideally 1"
        corrected = ", corrected for optimism" if fitted and self.results.settings.bootstrap else ""
        return (
            f"With {percent(self.results.settings.interval)} intervals{corrected}: "
            f"observed over expected events {shown('oe_ratio')}{slope}; AUC {shown('auc')}."
        )


def _with(answer: Answer, *sentences: str) -> Answer:
    return replace(answer, numbers=" ".join(filter(None, [answer.numbers, *sentences])))


def _groups(rows: pd.DataFrame) -> str:
    complete = {("complete", "yes"): f"complete {labels.rows()}", ("complete", "no"): f"{labels.rows()} with gaps"}
    groups = zip(rows["subgroup"], rows["level"], strict=True)
    return listing(
        (complete.get((name, level), f"those with {labels.label(name)} “{level}”") for name, level in groups), 8
    )


def _runs(curve: pd.DataFrame, finding: str) -> list[pd.Series]:
    """The predicted risks of each unbroken stretch of the curve that has this finding."""
    has = curve["finding"].eq(finding)
    return [own for _, own in curve["predicted"][has].groupby((~has).cumsum()[has]) if len(own) > 1]
