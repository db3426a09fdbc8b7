"""The paper's exhibits in a section of the report."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial
from itertools import groupby
from operator import itemgetter

import pandas as pd

from netgain import labels
from netgain.analyses.paper.figures_scales import Nomogram, nomogram, two_nomograms
from netgain.analyses.paper.instruments import TEXT, Instrument, instruments
from netgain.analyses.paper.ratios import step_words
from netgain.analyses.paper.report_calculator import calculator
from netgain.analyses.paper.report_settings import FittedReportSettings
from netgain.analyses.paper.table_one import CENSORED, EVENT, EVERYONE, NO_EVENT
from netgain.release.rounding import round_multiples
from netgain.report.parts import Listing, Picture, Results, Section, number, percent, relabel
from netgain.sample.sample import DEVELOPMENT

_GROUPS = {EVERYONE: "All", EVENT: "With the event", NO_EVENT: "Without", CENSORED: "Censored"}
_TOTALS_LISTED = 20
_CELLS = "Median (quartiles), or count (share of those with a value), before any imputation."


def with_paper(
    section: Section, results: Results[FittedReportSettings], thresholds: Sequence[float], shift: float = 0.0
) -> Section:
    """The section with the exhibits of its `paper`, and its calculator. See `instruments` for `shift`."""
    exhibits: list[Picture | Listing] = list(_table_one(results))
    if results.has("flow.png"):
        exhibits.append(results.picture("flow", f"From the data to the analysis. {results.rounding_note}".strip()))
    if len(results.table("odds_ratios", text=TEXT)):
        exhibits += ratio_exhibits(results, "odds_ratio")
    inputs = results.table("inputs", text=TEXT)
    found = instruments(partial(results.table, text=TEXT), of_hazard=bool(results.horizon), shift=shift)
    if len(inputs) and (last := inputs["model"].iloc[-1]) in found:
        exhibits += _nomogram(results, last, found[last])
    cautions = []
    if lacking := [labels.model(name) for name in inputs["model"].unique() if name not in found]:
        small = ", or rests on too few patients to be shared" * results.rounded
        cautions.append(f"No nomogram or calculator for {', '.join(lacking)}: an estimate is not finite{small}.")
    form = calculator(found, thresholds) if found else None
    return replace(section, paper=exhibits, calculator=form, cautions=[*section.cautions, *cautions])


def _table_one(results: Results) -> Iterator[Listing]:
    table = results.table("table_one", text=TEXT)
    if table.empty:
        return
    by_outcome = table[table["sample"] == DEVELOPMENT]
    caption = f"Table 1, by outcome. {_CELLS} The standardised difference sets those with the event against the rest."
    if CENSORED in set(table["group"]):
        caption = caption.replace("the rest", "those known to be without it")
    yield Listing("table_one", _side_by_side(by_outcome, by_outcome["group"].map(_GROUPS)), caption)
    if table["sample"].nunique() > 1:
        by_sample = table[table["group"] == EVERYONE]
        names = by_sample["sample"].map(lambda name: labels.capital(labels.bare(labels.sample(name))))
        caption = f"Table 1, by sample. {_CELLS} Standardised differences are from the main sample."
        yield Listing("table_samples", _side_by_side(by_sample, names), caption)


def _side_by_side(table: pd.DataFrame, headers: pd.Series) -> pd.DataFrame:
    """A column for each header, and a line for each variable or level and for a variable's gaps."""
    compared = set(headers[table["smd"].notna()])
    with_gaps = set(table["variable"][table["missing"].ne(0)])
    rows = [row for _, row in table.assign(header=headers).iterrows()]
    sizes = {"Variable": labels.capital(labels.rows())}
    lines: list[Mapping[str, object]] = [sizes]
    for variable, own in groupby(rows, key=itemgetter("variable")):
        name = labels.capital(labels.label(variable))
        by_level: dict[str, dict[str, object]] = {}
        gaps = {"Variable": f"{name}: missing"}
        for row in own:
            title = f"{name}: {row['level']}" if row["kind"] == "factor" else name
            line = by_level.setdefault(title, {"Variable": title})
            line[row["header"]] = _cell(row)
            if row["header"] in compared:
                line["Standardised difference" if len(compared) == 1 else f"Difference: {row['header']}"] = row["smd"]
            sizes.setdefault(row["header"], number(row["n"] + row["missing"]))
            gaps[row["header"]] = number(row["missing"])
        lines += [*by_level.values(), *[gaps] * (variable in with_gaps)]
    return pd.DataFrame(lines)


def _cell(row: pd.Series) -> str:
    if row["kind"] != "number":
        return "–" if pd.isna(row["count"]) else f"{number(row['count'])} ({percent(row['share'], 2)})"
    quartiles = "" if pd.isna(row["q25"]) else f" ({number(row['q25'])} to {number(row['q75'])})"
    return f"{number(row['q50'])}{quartiles}"


def ratio_exhibits(
    results: Results[FittedReportSettings], ratio: str, *, key: bool = False, note: str = ""
) -> list[Picture | Listing]:
    """The figure and the table of `odds_ratio` or `hazard_ratio`."""
    table = results.table(f"{ratio}s", text=TEXT)
    words = labels.capital(labels.label(ratio))
    caption = (
        f"{words}s with {percent(results.settings.interval)} Wald intervals: of each level, or of a step "
        f"in a number, usually between its quartiles. A variable that interacts with it is at its typical value.{note}"
    )
    table["step"] = step_words(table, results.table("inputs", text=TEXT))
    headers = {name: name.capitalize() for name in ("model", "cause") if name in table and table[name].nunique() > 1}
    headers |= {"variable": "Variable", "step": "Compared", ratio: words, "lower": "Lower", "upper": "Upper"}
    if table["per_unit"].notna().any():
        headers |= {"per_unit": "Per unit", "per_unit_lower": "Its lower", "per_unit_upper": "Its upper"}
    listing = Listing(f"{ratio}s", relabel(table, **headers), f"The same {words.lower()}s, and per unit if linear.")
    return [results.picture(f"{ratio}s", caption, key=key), listing]


def _nomogram(results: Results, name: str, instrument: Instrument) -> list[Picture | Listing]:
    if instrument.competing:
        return _two_nomograms(results, name, instrument)
    if (found := nomogram(instrument)) is None:
        return []
    caption = (
        f"A nomogram of {labels.model(name)}. Read each variable's points from the top line, using the one line that "
        "fits the patient where it has several. Their total gives the risk."
    )
    rows = _points(found)
    rows += [
        ("Total, for a risk of", f"{100 * risk:g}%", total)
        for risk, total in zip(found.risks, found.totals, strict=True)
    ]
    points = pd.DataFrame(rows, columns=["Line", "Value", "Points"])
    return [results.picture("nomogram", caption), Listing("nomogram", points, "The nomogram's points.")]


def _two_nomograms(results: Results, name: str, instrument: Instrument) -> list[Picture | Listing]:
    if (found := two_nomograms(instrument)) is None:
        return []
    caption = (
        f"A nomogram of {labels.model(name)}. The risk also depends on how likely the competing cause is to come "
        "first, so a patient has two totals of points. Read the risk where they meet in the chart."
    )
    causes = {"Event": found.event, "Competing cause": found.competing}
    rows = [(cause, *row) for cause, own in causes.items() for row in _points(own)]
    points = pd.DataFrame(rows, columns=["Points for", "Line", "Value", "Points"])
    down = round_multiples(0, found.event.most_points, found.event.most_points / _TOTALS_LISTED)
    across = round_multiples(0, found.competing.most_points, 2 * found.competing.most_points / _TOTALS_LISTED)
    risks = pd.DataFrame(100 * found.risks(down, across).T, columns=[f"Competing total {total:g}" for total in across])
    risks.insert(0, "Event total", down)
    return [
        results.picture("nomogram", caption),
        Listing("nomogram", points, "The nomogram's points."),
        Listing("nomogram_risks", risks, "The risk (%) at each pair of totals."),
    ]


def _points(found: Nomogram) -> list[tuple[str, str, float]]:
    return [(scale.title, *mark) for scale in found.scales for mark in zip(scale.marks, scale.points, strict=True)]
