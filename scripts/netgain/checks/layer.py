"""The layer's own files: haplotypes, draws and tables of profiles."""

from collections.abc import Iterator

from netgain.config.load import Config
from netgain.errors import Problems
from netgain.layer.effects import read_draws
from netgain.layer.panels import read_haplotypes
from netgain.layer.plan import inputs_needed, plan_scenarios, variants
from netgain.layer.scenario import Scenario
from netgain.layer.sources import Clinical, read_profiles
from netgain.tables.table import Reader


def check(config: Config, read: Reader) -> Iterator[str]:
    layer, problems, plans = config["layer"], Problems(), plan_scenarios(config)
    if layer["haplotypes"]:
        with problems.noted():
            rows = read_haplotypes(layer["haplotypes"], read)
            yield f"layer.haplotypes: {len(rows):,} haplotypes of {rows['gene'].nunique():,} genes"
    for name, source in layer["effects"].items():
        if source["draws"]:
            with problems.noted():
                draws = read_draws(source["draws"], read)
                yield f"layer.effects.{name}: {len(draws):,} draws of {draws['term'].nunique():,} terms"
    for name, population in layer["populations"].items():
        if population["table"]:
            with problems.noted():
                yield f"layer.populations.{name}: {len(read_profiles(population['table'], [], read)[0]):,} profiles"
    for plan in plans.values():
        if not inputs_needed(plan):
            with problems.noted():
                scenario = Scenario(plan, read, Clinical(None, {}, None), {})
                for variant in scenario.variants:
                    scenario.layer(variant)
    problems.raise_any()
    yield f"layer: {len(plans):,} scenarios, {sum(len(variants(plan)) for plan in plans.values()):,} variants in all"
