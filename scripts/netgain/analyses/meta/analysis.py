"""One meta-analysis from its studies to its tables."""

import json
from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace

import numpy as np
import pandas as pd

from netgain.analyses.meta.assessment import Assessment
from netgain.analyses.meta.intervals import forest_table
from netgain.analyses.meta.posterior import MetaPosterior
from netgain.analyses.meta.priors import make_prior
from netgain.analyses.meta.sampler import Sampler
from netgain.analyses.meta.settings_typed import InformationSettings, MetaSamplerSettings, MetaSettings
from netgain.analyses.meta.studies import Studies
from netgain.analyses.meta.verdict import verdict_row
from netgain.core.arrays import Floats
from netgain.core.streams import stream
from netgain.errors import InputError, listing
from netgain.mcmc.driver import SamplingRun, run_until_converged

_FEW_STUDIES = 10
_SHORT_WARMUP = 300
_LONG_WARMUP = 600


@dataclass(frozen=True)
class MetaAnalysis:
    """The result tables by name, and the nine parameters' (chains, draws)."""

    tables: dict[str, pd.DataFrame]
    draws: dict[str, Floats]
    converged: bool


def check_centers(studies: Studies, voi: InformationSettings, name: str) -> None:
    """Refuse centres that are no row of the studies."""
    if voi.centers != "all" and (beyond := [row for row in voi.centers if row > len(studies)]):
        raise InputError(
            f"meta.{name}.voi.centers lists row {listing(beyond)}, but the studies are rows 1 to {len(studies)}."
        )


def meta_analyse(studies: Studies, settings: MetaSettings, seed: int, further: Sequence[Studies] = ()) -> MetaAnalysis:
    """Fit the trivariate model, and sample until every check passes or a limit is reached.

    Parameters
    ----------
    seed
        The draws depend on this, the counts, the prior and the sampler's settings alone.
    further
        The same studies, counted at each of `settings.further_thresholds`. Each gives one more verdict.

    References
    ----------
    Wynants L, Riley RD, Timmerman D, Van Calster B. Stat Med 2018;37:2034-2052.
    """
    posterior, run = _sampled(studies, settings, seed)
    verdicts = [_verdict(studies, settings, run)]
    for threshold, counted in zip(settings.further_thresholds, further, strict=True):
        own = replace(settings, threshold=threshold, known_prevalence=None, voi=replace(settings.voi, enabled=False))
        verdicts.append(_verdict(counted, own, _sampled(counted, own, seed)[1]))
    found = run.summary
    tables = {
        "verdict": studies.of_all(pd.DataFrame(verdicts)),
        "summary": studies.of_all(found.summary),
        "studies": studies.of_each(found.studies.assign(suppressed=False)),
        "forest": studies.of_each(forest_table(studies, found.studies, settings)),
        "voi": studies.of_all(found.voi),
        "voi_centers": studies.of_each(found.voi_centers.assign(suppressed=False)),
        "diagnostics": found.diagnostics,
        "settings": _settings_table(studies, settings, seed, run),
    }
    return MetaAnalysis(tables, posterior.population.parameters(), bool(tables["verdict"]["converged"].all()))


def _warmup(studies: Studies, sampler: MetaSamplerSettings) -> int:
    if sampler.warmup is not None:
        return sampler.warmup
    return _LONG_WARMUP if len(studies) < _FEW_STUDIES else _SHORT_WARMUP


def _sampled(studies: Studies, settings: MetaSettings, seed: int) -> tuple[MetaPosterior, SamplingRun[Assessment]]:
    options = settings.sampler
    chains = options.chains
    prior = make_prior(settings.prior)
    rng = stream(seed, "meta", "chains")
    sampler = Sampler(studies.successes, studies.trials, prior, rng, chains=chains, warmup=_warmup(studies, options))
    posterior = MetaPosterior(sampler, studies=len(studies), chains=chains, thin=options.thin)

    def assess() -> tuple[Assessment, bool]:
        assessment = Assessment(posterior, len(studies), settings, seed)
        return assessment, assessment.passed

    run = run_until_converged(
        posterior.extend,
        assess,
        draws=options.draws,
        max_draws=options.max_draws // chains,
        max_rounds=options.max_rounds,
        resample=options.auto_resample,
        label="meta-analysis",
    )
    return posterior, run


def _verdict(studies: Studies, settings: MetaSettings, run: SamplingRun[Assessment]) -> dict[str, object]:
    row = verdict_row(run.summary.scopes, studies, settings.interval)
    return {"threshold": settings.threshold, **row, "converged": run.converged}


def _settings_table(studies: Studies, settings: MetaSettings, seed: int, run: SamplingRun[Assessment]) -> pd.DataFrame:
    hyperparameters = {key: value for key, value in asdict(settings.prior).items() if key != "type"}
    tp, fp, events, non_events = studies.cells.sum(axis=1)
    entries = {
        "prior_type": settings.prior.type,
        **{key: json.dumps(value) if isinstance(value, list) else value for key, value in hyperparameters.items()},
        "threshold": settings.threshold,
        "known_prevalence": settings.known_prevalence,
        "seed": seed,
        **asdict(replace(settings.sampler, warmup=_warmup(studies, settings.sampler))),
        "total_draws": run.draws * settings.sampler.chains,
        "rounds": run.rounds,
        "stop_reason": run.stop_reason,
        "needs_more_sampling": not run.converged,
        "studies": len(studies),
        "no_false_negatives": bool(tp == events),
        "no_false_positives": bool(fp == 0),
        "no_true_positives": bool(tp == 0),
        "no_true_negatives": bool(fp == non_events),
        **studies.notes,
        "interval": settings.interval,
    }
    return pd.DataFrame({"key": list(entries), "value": np.array(list(entries.values()), dtype=object)})
