"""The sweeps' opening answer: what a genetic score would have to be like."""

from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
import pandas as pd

from netgain.analyses.sweeps.labels import describe, first_setting, some_of
from netgain.analyses.sweeps.report_settings import SweepsReportSettings
from netgain.core.frames import row_with_most
from netgain.core.mcid import Mcid
from netgain.labels import label
from netgain.report.answers import Answer
from netgain.report.mcid import standard
from netgain.report.parts import Results, number, percent

# A setting is worth a mention where it is not this best case.
_BEST_CASE = {
    **{"scheme": "profile", "pathway_share": 1, "centre": "pathway", "sigma": 0, "raf_spread": 0, "candidates": 1},
    **{"tag_r": 1, "linkage_rho": 0, "equation": "baseline", "population": "cohort"},
}


def _departures(cell: pd.Series) -> str:
    axes = [axis for axis, value in _BEST_CASE.items() if cell[axis] != value]
    return describe(cell, [*axes, "block_size", "estimation"] if "linkage_rho" in axes else axes)


def _loci(count: float) -> str:
    return f"{number(count)} {'locus' if count == 1 else 'loci'}"


@dataclass
class SweepResults:
    """The section's tables, each read once."""

    results: Results[SweepsReportSettings]
    _cells: dict[str, pd.DataFrame] = field(default_factory=dict)

    @cached_property
    def summary(self) -> pd.DataFrame:
        return self.results.table("summary", text=["scenario", "variant"])

    @property
    def names(self) -> list[str]:
        return self.results.settings.scenarios

    @property
    def estimated(self) -> list[str]:
        return self.results.settings.estimated

    def cells(self, name: str) -> pd.DataFrame:
        if name not in self._cells:
            self._cells[name] = self.results.table(f"{name}/cells", text=["variant"])
        return self._cells[name]


def _loci_needed(cells: pd.DataFrame, name: str, threshold: float) -> str:
    """What the first setting of a scenario takes, at its middle frequency."""
    grid = first_setting(cells[cells["threshold"] == threshold])
    first = grid.iloc[0]
    reached = grid[grid["reaches_mcid"].astype(bool)]
    how = "with every effect known" if pd.isna(first["replicates"]) else "in the median discovery study"
    how += f" ({departures})" if (departures := _departures(first)) else ""
    if reached.empty:
        best = row_with_most(grid, grid["ratio"])
        return (
            f"No genetic score that was tried for “{label(name)}” reaches it {how}. The best, "
            f"{_loci(best['n_loci'])} with an odds ratio of {best['odds_ratio']:g} per allele at a frequency of "
            f"{percent(best['raf'])}, gains {number(1000 * best['gain'])} per 1,000."
        )
    (middle,) = some_of(grid["raf"], 1)
    raf = min(reached["raf"].unique(), key=lambda frequency: abs(frequency - middle))
    fewest = reached[reached["raf"] == raf].groupby("odds_ratio")["n_loci"].min()
    weakest, *others = some_of(fewest.index.to_series(), 3)
    examples = [f"{_loci(fewest[weakest])} of odds ratio {weakest:g} per allele"]
    examples += [f"{_loci(fewest[ratio])} of {ratio:g}" for ratio in others]
    choices = " or ".join(filter(None, [", ".join(examples[:-1]), examples[-1]]))
    return (
        f"Of the {number(len(grid))} genetic scores tried, {percent(len(reached) / len(grid))} reach it "
        f"{how}. At a risk-allele frequency of {percent(raf)} that takes {choices}."
    )


def _cost_of_estimation(sweeps: SweepResults, threshold: float) -> str:
    """How much of the known weights' gain the largest and the smallest discovery study keep."""
    for name in sweeps.estimated:
        cells = sweeps.cells(name)
        cells = cells[(cells["threshold"] == threshold) & (cells["sigma"] > 0)]
        if cells.empty:
            continue
        cells = cells.loc[first_setting(cells.assign(sigma=0)).index]
        cells = cells[(cells["raf"] == some_of(cells["raf"], 1)[0]) & (cells["ratio_known"] >= 1)]
        if cells.empty:
            continue
        kept = cells.groupby("discovery_subjects")["fraction_of_known"].median()
        largest, *smallest = reversed(some_of(kept.index.to_series(), 2))
        first = cells.assign(sigma=0).iloc[0]
        task = "finds the loci" if first["candidates"] > 1 else "only has to weight loci that are already known"
        task += f" ({departures})" if (departures := _departures(first)) else ""
        return (
            f"If a discovery study {task}, such a score typically keeps {percent(kept[largest], 2)} of its gain with "
            f"{number(round(largest))} subjects"
            + "".join(f" and {percent(kept[size], 2)} with {number(round(size))}" for size in smallest)
            + "."
        )
    return ""


def _polygenic_needed(needed: pd.DataFrame, threshold: float) -> str:
    row = needed[needed["threshold"] == threshold].iloc[0]
    if pd.isna(row["or_per_sd_needed"]):
        return f"No polygenic score reaches it at {percent(threshold)}, even with an odds ratio of 100 per SD."
    return (
        f"A polygenic score, if known exactly, would need an odds ratio of {number(row['or_per_sd_needed'])} per SD "
        f"(an AUC of {number(row['auc_score_alone'], 2)} on its own) to matter at {percent(threshold)}."
    )


def _target(row: pd.Series, mcid: Mcid) -> str:
    whose = standard(mcid, capped=row["mcid_rule"] == "half_of_perfect")
    text = (
        f"At a threshold of {percent(row['threshold'])} the gain that matters is {number(1000 * row['mcid'])} per "
        f"1,000, by {whose}."
    )
    if row["mcid_rule"] == "beyond_perfect":
        text += " Even a perfect test would fall short of that."
    return text


def _in_short(lead: pd.DataFrame | None, needed: pd.DataFrame, threshold: float) -> str:
    """One sentence, from the first scenario if there is one."""
    at = f"at a risk threshold of {percent(threshold)}"
    if lead is None:
        odds_ratio = needed.loc[needed["threshold"] == threshold, "or_per_sd_needed"].iloc[0]
        if pd.isna(odds_ratio):
            return f"No polygenic score would add enough {at}."
        return f"To add enough {at}, a polygenic score must multiply the odds by {number(odds_ratio)} for each SD."
    grid = first_setting(lead[lead["threshold"] == threshold])
    reached = grid[grid["reaches_mcid"].astype(bool)]
    if reached.empty:
        return f"None of the genetic scores tried would add enough {at}."
    if len(reached) == len(grid):
        return f"Every genetic score tried would add enough {at}."
    weakest = reached["odds_ratio"][np.abs(np.log(reached["odds_ratio"])).idxmin()]
    fewest = reached.loc[reached["odds_ratio"] == weakest, "n_loci"].min()
    return (
        f"To add enough {at} takes {_loci(fewest)} with an odds ratio of {weakest:g}, the weakest tried that will do."
    )


def answer_of(sweeps: SweepResults, needed: pd.DataFrame) -> Answer:
    """At the first threshold that has an MCID."""
    lead = sweeps.cells(sweeps.names[0]) if sweeps.names else None
    targets = needed if lead is None else first_setting(lead)
    judged = targets[targets["mcid"] > 0]
    if judged.empty:
        return Answer("The clinical model flags no one at the chosen thresholds, so there is no MCID to reach.")
    threshold = judged["threshold"].iloc[0]
    sentences = [_target(judged.iloc[0], sweeps.results.settings.mcid)]
    if lead is not None:
        sentences += [_loci_needed(lead, sweeps.names[0], threshold), _cost_of_estimation(sweeps, threshold)]
    if ((needed["threshold"] == threshold) & (needed["mcid"] > 0)).any():
        sentences.append(_polygenic_needed(needed, threshold))
    if (first := targets["threshold"].iloc[0]) != threshold:
        sentences.append(f"At {percent(first)} the clinical model flags no one, so there is no MCID to reach.")
    return Answer(_in_short(lead, needed, threshold), " ".join(filter(None, sentences)))
