"""Simulated MGUS cohorts of any size, by the recipe in data/models/SOURCES.md."""

import numpy as np
import pandas as pd
from scipy.special import ndtri

from benchmarks.timing import ROOT
from netgain.regression.splines import spline_basis

MEDIANS = {"igg": 10.21, "iga": 2.167, "igm": 0.718, "m_protein": 1.91, "flc_ratio": 1.237794}
ISOTYPES = {"Other": 0.10, "IgA": 0.13, "IgG": 0.62, "Light-chain": 0.15}
FORMULA = "outcome ~ " + " + ".join(f"rcs({name}, 4)" for name in MEDIANS) + " + isotype"


def cohort(rows, seed=0):
    rng, folder = np.random.default_rng(seed), ROOT / "tests/reference/models/published"
    equation, printed = (
        pd.read_csv(folder / f"{n}.csv").query("model == 'full'") for n in ("equation", "coefficients")
    )
    data, columns, at = {}, [], ndtri([0.05, 0.35, 0.5, 0.65, 0.95])
    for name, median in MEDIANS.items():
        knots = equation["knot"][equation["variable"] == name].dropna().to_numpy()
        logs, z = np.log(np.sort([*knots, median])), rng.standard_normal(rows).clip(-3, 3)
        segment = np.searchsorted(at[1:-1], z)
        data[name] = np.exp(logs[segment] + (z - at[segment]) * (np.diff(logs) / np.diff(at))[segment]).round(3)
        columns.append(spline_basis(data[name], knots))
    data["isotype"] = rng.choice(list(ISOTYPES), rows, p=list(ISOTYPES.values()))
    columns.append(data["isotype"][:, None] == np.array(list(ISOTYPES)[1:]))
    intercepts, slopes = np.split(printed["estimate"].to_numpy(), [3])
    latent = np.hstack(columns) @ slopes + rng.logistic(size=rows)
    return pd.DataFrame({"outcome": (latent[:, None] + intercepts > 0).sum(axis=1), **data})
