"""The study's published figures, and the exact ones on its public table, from config to table."""

import numpy as np
import pandas as pd
import pytest

from layer.building import FOLDER, STRATUM, public_layer, saved, tables_of

KEYS = ["panel", "effects", "population", "scheme", "modifier", "truth"]
ROW = ["score", "comparator", "level", "threshold", "term"]
# These need the evidence section and the copula; the workflow's test has them.
ELSEWHERE = "effects == 'all_ancestries' or population == 'ensemble'"


def quantile_draws(folder, source):
    """21 draws whose 5%, 50% and 95% points are the published ones."""
    rows = pd.read_csv(FOLDER / "effects.csv").query("source == @source")
    mu = np.repeat(rows[["q05", "median", "q95"]].to_numpy(), 7, axis=1)
    return {"draws": saved(pd.DataFrame({"term": rows["term"].repeat(21), "mu": mu.ravel()}), folder / f"{source}.csv")}


def compare(reference, tables):
    """The reference rows with our value, as `found`."""
    found = []
    arrays = {name: {column: table[column].to_numpy() for column in table} for name, table in tables.items()}
    for row in reference.to_dict("records"):
        table = arrays[row["table"]]
        keys = [key for key in (*KEYS, *ROW) if key in table and pd.notna(row[key])]
        values = table[row["column"]][np.all([table[key] == row[key] for key in keys], axis=0)]
        assert len(values), row
        found.append(values[0])
    return reference.assign(found=found)


def misses(compared):
    return compared[~((compared["found"] - compared["published"]).abs() <= compared["tolerance"])]


@pytest.mark.parametrize("kind", ["fixed", "draws", "studies"])
def test_published_figures_are_met(kind, tmp_path):
    reference = pd.read_csv(FOLDER / f"published_{kind}.csv").query(f"not ({ELSEWHERE})")
    layer = public_layer(tmp_path) | {"scenarios": {}, "curve": sorted(reference["threshold"].dropna().unique())}
    layer["effects"]["donor"] = quantile_draws(tmp_path, "donor")
    layer["effects"]["quantiles"] = quantile_draws(tmp_path, "recipient")
    layer["modifiers"] |= {
        "brunel_rounded": {"by": STRATUM, "inside": -0.21, "outside": 1.87},
        "scaled_4.9": {"by": STRATUM, "inside": 4.9, "outside": 4.9},
    }
    fixed = reference["truth"].isin(["median", "upper"])
    reference.loc[fixed & (reference["effects"] == "recipient"), "effects"] = "quantiles"
    reference["few"] = (reference["table"] == "attribution") | (reference["modifier"] != "none")
    for index, ((*keys, few), rows) in enumerate(reference.groupby([*KEYS, "few"])):
        layer["scenarios"][f"s{index}"] = dict(zip(KEYS, keys, strict=True)) | {
            "tables": list(rows["table"].unique()),
            "scores": list(rows["score"].unique()),
            "comparator": list(rows["comparator"].unique()),
            "thresholds": [0.05, 0.2],
            **dict.fromkeys(["n_draws", "n_studies"], 1000 if few else 2000),
        }
    tables = tables_of({"layer": layer})
    compared = compare(reference, tables)
    assert misses(compared).empty, misses(compared).to_string()
    if "exact" in compared:
        limit = np.where(compared["column"].str.startswith("calibration"), 1e-7, 1e-9)
        inexact = compared[(compared["found"] - compared["exact"]).abs() > limit]
        assert inexact.empty, inexact.to_string()
