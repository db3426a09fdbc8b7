"""The TRIPOD+AI checklist (Collins et al. 2024) by number, in our own words, and where a run answers each item."""

from collections.abc import Collection
from dataclasses import dataclass
from pathlib import PurePosixPath
from typing import TYPE_CHECKING

if TYPE_CHECKING:  # the Snakefile imports this module
    import pandas as pd

METHODS = "methods"
COLUMNS = ["item", "asks", "status", "where", "authors"]


@dataclass(frozen=True)
class Item:
    """`evidence` names the tables that answer it, or `methods` for the report's. `rest` is what they cannot say."""

    number: str
    asks: str
    evidence: str = ""
    rest: str = ""


ITEMS = (
    Item("1", "A title that names the kind of study, the population and the outcome"),
    Item("2", "An abstract, by its own checklist"),
    Item("3a", "The clinical setting, why a model is needed, and the models that exist"),
    Item("3b", "Whom the model is for, who uses it, and at what point of care"),
    Item("3c", "Known inequalities in health between groups"),
    Item("4", "The aims, and whether a model is developed, evaluated or both"),
    Item("5a", "Where each sample came from, why it was chosen, and how representative it is"),
    Item("5b", "When patients were recruited, and when follow-up ended"),
    Item("6a", "The kind of setting, and the number and places of its centres"),
    Item("6b", "Who was eligible"),
    Item("6c", "The treatments given, and how the analysis dealt with them"),
    Item("7", "Cleaning and checks of the data", "flow checks samples", "What was done before the export."),
    Item("8a", "The outcome, its horizon, and how and when it was assessed", METHODS, "Its definition and assessment."),
    Item("8b", "Who judged the outcome, if that took judgement"),
    Item("8c", "Whether the outcome was assessed blind"),
    Item("9a", "How the candidate predictors were chosen"),
    Item("9b", "Each predictor, and how and when it was measured", "table_one", "Units, methods, timing and blinding."),
    Item("9c", "Who judged the predictors, if that took judgement"),
    Item("10", "Why the study is large enough", "sample_size/summary", "The grounds for the assumptions."),
    Item("11", "What was done about missing values", f"{METHODS} missing", "Why values are missing."),
    Item("12a", "Which data served for fitting and which for evaluation", METHODS),
    Item("12b", "How each predictor was coded and transformed", "coefficients knots"),
    Item("12c", "The type of model, how it was built, and its internal validation", METHODS, "Why this model."),
    Item(
        "12d",
        "How differences between centres were handled",
        "subgroup_verdict pooled_performance",
        "Which groups are centres.",
    ),
    Item("12e", "The measures and plots that judge and compare the models", METHODS, "Why these measures."),
    Item("12f", "How a model was updated after its evaluation", "updating"),
    Item("12g", "How the predictions were computed in an evaluation", "equation further_equations"),
    Item("13", "Any correction for a rare outcome", METHODS, "Say that netgain rebalances no outcome classes."),
    Item("14", "What was done about fairness", "subgroup_verdict", "Why these groups, and what follows."),
    Item("15", "What the model puts out, and any thresholds", "verdict", "Why these thresholds."),
    Item("16", "How the evaluation's setting, criteria, outcome and predictors differ from development's"),
    Item("17", "Ethical approval, and consent or its waiver"),
    Item("18a", "Funding, and the funders' part"),
    Item("18b", "Conflicts of interest"),
    Item("18c", "Where the protocol is, or that there was none"),
    Item("18d", "The registration, or that there was none"),
    Item("18e", "Whether and how the data can be had"),
    Item("18f", "Whether and how the code can be had", METHODS, "Where your config is; the report names the versions."),
    Item("19", "How patients and the public took part"),
    Item("20a", "The flow of patients, their events and their follow-up", "flow samples follow_up"),
    Item(
        "20b", "Who the patients were, with missing values", "table_one", "Dates, treatments, and what no model reads."
    ),
    Item(
        "20c",
        "The evaluation's patients beside development's",
        "table_one",
        "Needed only for an evaluation.",
    ),
    Item("21", "The patients and events in each analysis", "flow samples"),
    Item("22", "The whole model, so that others can use it", "equation further_equations", "Any terms of use."),
    Item("23a", "Performance with intervals, also in subgroups", "performance verdict added_value subgroup_verdict"),
    Item(
        "23b",
        "How performance differed between centres",
        "subgroup_verdict pooled_performance",
        "Which groups are centres.",
    ),
    Item("24", "The updated model and its performance", "updating updated_equation updating_decision"),
    Item("25", "What the results mean, fairness included, beside earlier work"),
    Item("26", "The limits of the study", METHODS, "Start from each section's cautions."),
    Item("27a", "What a user should do when an input is poor or missing"),
    Item("27b", "What users must do and know to handle the inputs and the model"),
    Item("27c", "What research should come next"),
)


def is_evidence(path: str) -> bool:
    """Whether some item would point to the file at `path`."""
    return any(_answers(item, path) for item in ITEMS)


def has_findings(table: "pd.DataFrame") -> bool:
    """Whether it has rows. Those of the subgroup `complete` say nothing of centres or of fairness."""
    return bool((table["subgroup"] != "complete").any()) if "subgroup" in table else len(table) > 0


def _answers(item: Item, path: str) -> bool:
    table = path.rpartition("/")[2].removesuffix(".csv")
    if table not in item.evidence:
        return False
    return any(PurePosixPath(path).match(f"{name}.csv") for name in item.evidence.split() if name.endswith(table))


def checklist(filled: Collection[str]) -> list[dict[str, str]]:
    """A row of `COLUMNS` for each item. `filled` are the paths of this run's tables that have rows."""
    rows = []
    for item in ITEMS:
        places = ["the report"] * (METHODS in item.evidence.split()) + [path for path in filled if _answers(item, path)]
        if places:
            about = {"status": "partly" if item.rest else "answered", "authors": item.rest}
        else:
            about = {
                "status": "authors",
                "authors": "All of it, if it applies." if item.evidence else "All of it.",
            }
        rows.append({"item": item.number, "asks": item.asks, "where": "; ".join(places), **about})
    return rows
