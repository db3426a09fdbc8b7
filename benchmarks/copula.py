"""Orthants beside SciPy's, and the copula's fits and ensemble."""

import numpy as np
import pandas as pd
from scipy.special import ndtri
from scipy.stats import multivariate_normal

from benchmarks.timing import ROOT, Row, cpu
from netgain.analyses.copula.ensemble import sample_ensemble
from netgain.analyses.copula.fit import fit_structure
from netgain.analyses.copula.orthants import orthants
from netgain.analyses.copula.settings import CopulaSettings
from netgain.analyses.copula.tables import structures_of
from netgain.analyses.copula.targets import Targets
from netgain.core.profiles import all_profiles
from netgain.prediction.given import read_coefficients
from support import REFERENCE, checked, demo_config, read


def scipy_orthants(matrix, margins):
    cuts, rng = -ndtri(margins), np.random.default_rng(1)
    boxes = (
        (np.where(has, np.inf, cuts), np.where(has, cuts, -np.inf)) for has in all_profiles(range(len(cuts))).to_numpy()
    )
    return np.array(
        [multivariate_normal.cdf(top, cov=matrix, lower_limit=low, abseps=1e-6, rng=rng) for top, low in boxes]
    )


def against_scipy(task, matrix, margins, exact):
    (seconds, ours), (peer, theirs) = (
        cpu(lambda: orthants(matrix, margins), 5),
        cpu(lambda: scipy_orthants(matrix, margins), 2),
    )
    note = f"largest error {np.abs(ours - exact).max():.0e}, peer's {np.abs(theirs - exact).max():.0e}"
    return Row(task, seconds, "SciPy multivariate_normal.cdf", peer, note)


def run():
    published = str(ROOT / "data/published_model.csv")
    settings = CopulaSettings.of(checked({"baseline": {"published": published}, **demo_config("copula")}))
    targets = Targets.of(read_coefficients(published, read), settings.reported)
    structures, rng = structures_of(settings.structures, targets), np.random.default_rng(1)

    matrix = structures["v2"].matrix(np.array([0.04, 0, 0.70, 0.66, 0.03, 0.23, 0.18, 0.18, 0.67]))
    exact = pd.read_csv(REFERENCE / "baseline/orthants.csv")["probability"].to_numpy()
    yield against_scipy("All 128 orthants of the demo", matrix, targets.margins, exact)
    matrix, margins = np.corrcoef(rng.normal(size=(9, 25))), rng.uniform(0.05, 0.5, 9)
    yield against_scipy("All 512 orthants of a random matrix", matrix, margins, orthants(matrix, margins, 2**17))

    seconds, fits = cpu(lambda: [fit_structure(structures[name], targets, rng) for name in ("v1", "v2_capped", "v2")])
    yield Row("Three copula fits, eight starts each", seconds)
    seconds, (_, tables) = cpu(lambda: sample_ensemble(structures["v2"], fits[-1], targets, 150, rng))
    found = tables["ensemble"]
    yield Row("The ensemble", seconds, note=f"R-hat {found['rhat'].max():.3f}, least ESS {found['ess'].min():,.0f}")
