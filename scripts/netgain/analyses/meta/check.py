"""The meta-analyses' tables of counts, and whether the cohort's sites can be left out in turn."""

from collections.abc import Iterator

from netgain.analyses.cohort.check import prepared_cohort
from netgain.analyses.meta.analysis import check_centers
from netgain.analyses.meta.settings import site_settings
from netgain.analyses.meta.settings_typed import MetaSettings
from netgain.analyses.meta.site_scores import SiteSettings, judge_sites
from netgain.analyses.meta.studies import read_studies
from netgain.config.load import Config
from netgain.core.typed import typed
from netgain.errors import Problems
from netgain.tables.table import Reader


def check(config: Config, read: Reader) -> Iterator[str]:
    problems = Problems()
    for name, analysis in config["meta"].items():
        settings = typed(MetaSettings, analysis)
        source = settings.from_cohort
        if source and config["derived"]["synthetic"]:
            yield f"meta.{name}: from the synthetic cohort, made when the workflow runs"
            continue
        with problems.noted():
            if source:
                sites = typed(SiteSettings, site_settings(analysis, config))
                studies = judge_sites(prepared_cohort(config, read).cohort, sites, read).studies[0]
            else:
                studies = read_studies(settings, read)
            check_centers(studies, settings.voi, name)
            yield f"meta.{name}: {len(studies):,} {'sites' if source else 'studies'}"
    problems.raise_any()
