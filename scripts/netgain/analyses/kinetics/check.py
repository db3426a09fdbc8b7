"""Each analysis's long table, and whether its priors and models suit it."""

from collections.abc import Iterator

from netgain.analyses.kinetics.settings_typed import CurveFitSettings, MeasurementSettings
from netgain.analyses.kinetics.study import check_models, check_priors, check_size, prepare
from netgain.config.load import Config
from netgain.core.typed import typed
from netgain.errors import Problems, listing
from netgain.tables.table import Reader


def check(config: Config, read: Reader) -> Iterator[str]:
    problems = Problems()
    for name, analysis in config["kinetics"].items():
        values = analysis | {"seed": config["seed"]}
        source = typed(MeasurementSettings, values)
        fitting = typed(CurveFitSettings, values)
        with problems.noted():
            data, *_ = prepare(source, read, name)
            check_priors(data, fitting.priors, name)
            check_models(data, analysis["models"], name)
            check_size(data, fitting.sampler.chains, name)
            rows = f"{sum(map(len, data.panels)):,} {'simulated ' * bool(source.simulate)}rows"
            strata = f" in {len(data.panels)} strata" if len(data.panels) > 1 else ""
            yield f"kinetics.{name}: {rows} of {listing(data.biomarkers)}{strata}"
            yield from (f"kinetics.{name}: {note.text}" for note in data.notes)
    problems.raise_any()
