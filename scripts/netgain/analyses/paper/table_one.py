"""Table 1: who the patients were, by outcome and by sample, before anything is imputed."""

from collections.abc import Collection, Iterator, Mapping
from typing import Any

import numpy as np
import pandas as pd

from netgain.core.arrays import Bools, ratio
from netgain.core.frames import as_floats
from netgain.core.named_arrays import is_numeric
from netgain.outcomes.time_to_event import TimeToEvent
from netgain.sample.sample import DEVELOPMENT, Sample
from netgain.tables.cells import as_text

EVERYONE = "all"
EVENT = "event"
NO_EVENT = "no_event"
CENSORED = "censored"
QUARTILES = {"q25": 0.25, "q50": 0.5, "q75": 0.75}
COLUMNS = ["sample", "group", "variable", "kind", "level", "n", "missing", "count", "share", "mean", "sd", *QUARTILES]
_FEW_VALUES = 20


def table_one(samples: Mapping[str, Sample], factors: Collection[str] = ()) -> pd.DataFrame:
    """A row for each sample, group of outcomes, and variable or level. `factors` names numbers that are labels."""
    groups = {name: _groups(sample) for name, sample in samples.items()}
    rows = []
    for variable in samples[DEVELOPMENT].data.columns:
        present = {name: sample for name, sample in samples.items() if variable in sample.data}
        pooled = pd.Series(np.concatenate([sample.data[variable].dropna().unique() for sample in present.values()]))
        listed = samples[DEVELOPMENT].levels.get(variable, [])
        kind = _kind(pooled.infer_objects(), is_factor=variable in factors or bool(listed))
        levels = list(dict.fromkeys([*listed, *sorted(pooled)])) if kind == "factor" else [1.0]
        for name, sample in present.items():
            for group, member in groups[name].items():
                values = sample.data[variable][member]
                known = values.notna().to_numpy()
                about: dict[str, object] = {"sample": name, "group": group, "variable": variable, "kind": kind}
                about |= {"n": int(known.sum()), "missing": int((~known).sum())}
                patients = about["n"] if sample.patient is None else len(pd.unique(sample.patient[member][known]))
                about |= {"_patients": patients, "_few_values": len(pooled) <= _FEW_VALUES}
                found = [_measured(values[known])] if kind == "number" else _counted(values[known], levels)
                rows += [about | own for own in found]
    table = pd.DataFrame(rows, columns=[*COLUMNS, "_patients", "_few_values"])
    return table.assign(**shares_and_differences(table))


def _kind(values: pd.Series, *, is_factor: bool) -> str:
    if is_factor or not is_numeric(values):
        return "factor"
    return "yes_no" if values.isin([0, 1]).all() else "number"


def _groups(sample: Sample) -> dict[str, Bools]:
    """Someone whose follow-up ended before the horizon is known neither to have had the event nor to have missed it."""
    outcome = sample.outcome
    event = outcome.event > 0
    lost = outcome.follow_up.lost if isinstance(outcome, TimeToEvent) else np.zeros(len(event), dtype=bool)
    groups = {EVERYONE: np.ones(len(event), dtype=bool), EVENT: event, NO_EVENT: ~event & ~lost}
    return groups | ({CENSORED: lost} if lost.any() else {})


def _measured(values: pd.Series) -> dict[str, float]:
    quartiles = values.quantile(list(QUARTILES.values()))
    return {"mean": values.mean(), "sd": values.std(), **dict(zip(QUARTILES, quartiles, strict=True))}


def _counted(values: pd.Series, levels: list[Any]) -> Iterator[dict[str, Any]]:
    counts = values.value_counts()
    for level in levels:
        yield {"level": as_text(level), "count": counts.get(level, 0)}


def shares_and_differences(table: pd.DataFrame) -> dict[str, pd.Series]:
    """`share`, and `smd`: the standardised difference of events from non-events, or of a sample from development.

    smd = (mean - other mean) / sqrt((variance + other variance) / 2). For a level, those are of its indicator.
    """
    share = ratio(as_floats(table["count"]), as_floats(table["n"]))
    is_number = table["kind"] == "number"
    mean = np.where(is_number, as_floats(table["mean"]), share)
    variance = np.where(is_number, as_floats(table["sd"]) ** 2, share * (1 - share))
    keys = list(
        zip(table["sample"], table["group"], table["variable"], table["level"].astype(object).fillna(""), strict=True)
    )
    position: dict[tuple[str, ...], int] = {key: row for row, key in enumerate(keys)}
    other = np.array([position.get(_compared_with(*key), -1) for key in keys], dtype=np.int64)
    smd = ratio(mean - mean[other], np.sqrt((variance + variance[other]) / 2))
    return {"share": pd.Series(share, table.index), "smd": pd.Series(smd, table.index).where(other >= 0)}


def _compared_with(sample: str, group: str, variable: str, level: str) -> tuple[str, ...]:
    if group == EVENT:
        return (sample, NO_EVENT, variable, level)
    return (DEVELOPMENT, EVERYONE, variable, level) if group == EVERYONE and sample != DEVELOPMENT else ()
