"""Subjects whose level rises again long after the usual peak, as after a second infection.

The model has one rise, so it explains them by a very late peak or by very large noise.
"""

import numpy as np
import pandas as pd
from scipy.special import ndtri

from netgain.analyses.kinetics.names import PARAMETERS, T_DEGREES
from netgain.analyses.kinetics.panel import LEFT, RIGHT, Panel
from netgain.analyses.kinetics.population import CurvePopulation
from netgain.core.arrays import Bools, Floats

_LOG_T1 = PARAMETERS.index("log_t1")
_LATE_DAYS = 90
_LATE_PEAKS = 5  # a day is late if it is also past this many times the typical day of the peak
_FALLING_PEAKS = 2
_FALSE_ALARM = 0.02  # the chance that noise alone shows a late rise anywhere in a study, even if no level falls


def _typical_peaks(population: CurvePopulation) -> Floats:
    return np.exp(np.median(population.mean[..., _LOG_T1], axis=0))


def _late_days(population: CurvePopulation) -> Floats:
    return np.maximum(_LATE_DAYS, _LATE_PEAKS * _typical_peaks(population))


def late_rises(panel: Panel, population: CurvePopulation) -> Bools:
    """Which curves rise, from a visit well past the typical peak to a late one, by more than noise explains.

    Returns
    -------
    (biomarkers, subjects)
    """
    rows = pd.DataFrame({"curve": panel.biomarker * panel.n_subjects + panel.subject})
    falling = panel.time_days > _FALLING_PEAKS * _typical_peaks(population)[panel.biomarker]
    late = (panel.time_days > _late_days(population)[panel.biomarker]) & (panel.side != LEFT)
    rows["start"] = falling & (panel.side != RIGHT)
    rows["level"] = np.where(rows["start"], panel.log_value, np.inf)
    by_curve = rows.groupby("curve")
    rise = panel.log_value - by_curve["level"].cummin().to_numpy()
    pairs = (by_curve["start"].cumsum() - rows["start"])[late].sum()
    sd = np.median(population.noise_sd, axis=0) * (np.sqrt(T_DEGREES / (T_DEGREES - 2)) if population.t_noise else 1)
    # Two visits differ by noise of SD √2 sd. The bar is Bonferroni's, over all the pairs of visits compared.
    largest = -ndtri(_FALSE_ALARM / max(pairs, 1)) * np.sqrt(2) * sd
    found = np.zeros(len(panel.biomarkers) * panel.n_subjects, dtype=bool)
    found[rows["curve"][late & (rise > largest[panel.biomarker])]] = True
    return found.reshape(-1, panel.n_subjects)


def re_exposed(panel: Panel, population: CurvePopulation, subjects: Floats) -> pd.DataFrame:
    """The measured curves that have a late rise, or more likely than not a late peak.

    `subjects` is (draws, biomarkers, parameters, subjects). In the result, `subject` is a rank.
    """
    late_peak = (subjects[:, :, _LOG_T1] > np.log(_late_days(population))[:, None]).mean(axis=0)
    late_rise = late_rises(panel, population)
    measured = np.zeros_like(late_rise)
    measured[panel.biomarker, panel.subject] = True
    subject, biomarker = np.nonzero((measured & (late_rise | (late_peak > 0.5))).T)
    return pd.DataFrame(
        {
            "subject": subject,
            "biomarker": np.array(panel.biomarkers, dtype=object)[biomarker],
            "late_rise": late_rise[biomarker, subject],
            "chance_of_late_peak": late_peak[biomarker, subject],
        }
    )
