"""Tables of single subjects and rows. They belong under work/, and `subject` is a rank until `labelled`."""

import numpy as np
import pandas as pd

from netgain.analyses.kinetics import curve
from netgain.analyses.kinetics.panel import EXACT, LEFT, RIGHT, Panel
from netgain.analyses.kinetics.posterior import CurvePosterior
from netgain.analyses.kinetics.summaries import default_times, grid, quantiles, with_quantiles
from netgain.core.arrays import batches

SHOWN_SUBJECTS = 12
_CELLS = 300_000


def _theta(posterior: CurvePosterior, subjects: slice | np.ndarray) -> np.ndarray:
    """(parameters, subjects, biomarkers, draws)"""
    return posterior.subjects[..., subjects].transpose(2, 3, 1, 0).astype(float, order="C")


def subject_parameters(panel: Panel, posterior: CurvePosterior, interval: float = 0.95) -> pd.DataFrame:
    parts = []
    for part in batches(panel.n_subjects, posterior.subjects[..., 0].size, _CELLS):
        features = curve.log_features(_theta(posterior, part))
        parts.append(curve.natural(quantiles(np.stack(list(features.values()), axis=2), interval)))
    labels = grid(subject=range(panel.n_subjects), biomarker=panel.biomarkers, parameter=list(features))
    return with_quantiles(labels, np.concatenate(parts, axis=1))


def fitted(panel: Panel, posterior: CurvePosterior, rng: np.random.Generator, interval: float = 0.95) -> pd.DataFrame:
    """The in-sample fit of each row. A censored row has its limit as `value`, and no residual."""
    levels = []
    predicted = []
    for part in batches(len(panel), len(posterior.subjects), _CELLS):
        theta = posterior.subjects[:, panel.biomarker[part], :, panel.subject[part]].transpose(2, 0, 1).astype(float)
        logs = curve.evaluate(curve.coefficients(theta), panel.time_days[part, None])
        noise = posterior.subject_noise_sd.T[panel.biomarker[part]] * posterior.population.unit_noise(logs.shape, rng)
        levels.append(quantiles(logs, interval))
        predicted.append(quantiles(logs + noise, interval))
    _, _, median, _, _, lower, upper = np.hstack(levels)
    *_, low, high = np.hstack(predicted)
    return pd.DataFrame(
        {
            "subject": panel.subject,
            "biomarker": np.array(panel.biomarkers, dtype=object)[panel.biomarker],
            "time_days": panel.time_days,
            "value": np.exp(panel.log_value),
            "censored": panel.side != EXACT,
            "fitted": curve.natural(median),
            "fitted_lower": curve.natural(lower),
            "fitted_upper": curve.natural(upper),
            "log_residual": np.where(panel.side == EXACT, panel.log_value - median, np.nan),
            "predicted_lower": curve.natural(low),
            "predicted_upper": curve.natural(high),
            "side": pd.Series(panel.side).map({LEFT: "left", RIGHT: "right"}),
        }
    )


def subject_curves(panel: Panel, posterior: CurvePosterior, interval: float = 0.95) -> pd.DataFrame:
    """The curves of the subjects with most rows."""
    shown = np.argsort(-np.bincount(panel.subject), kind="stable")[:SHOWN_SUBJECTS]
    times = default_times(panel.time_days.max())
    found = [quantiles(curve.log_curve(theta, times).mT, interval) for theta in _theta(posterior, shown).swapaxes(0, 1)]
    labels = grid(subject=shown, biomarker=panel.biomarkers, time_days=times)
    return with_quantiles(labels, curve.natural(np.stack(found, axis=1)))


def labelled(table: pd.DataFrame, subject_rows: pd.DataFrame) -> pd.DataFrame:
    """With each rank replaced by the label of that rank in its stratum."""
    subjects = subject_rows.drop_duplicates("subject")
    labels = subjects.assign(rank=subjects.groupby("stratum").cumcount()).set_index(["stratum", "rank"])["subject"]
    return table.assign(subject=labels.reindex(pd.MultiIndex.from_frame(table[["stratum", "subject"]])).to_numpy())
