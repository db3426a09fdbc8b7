"""The paper's counts, and the predictors that the structures name."""

from collections.abc import Iterator

from netgain.analyses.copula.settings import CopulaSettings
from netgain.analyses.copula.tables import structures_of
from netgain.analyses.copula.targets import Targets
from netgain.config.load import Config
from netgain.prediction.given import read_coefficients
from netgain.tables.table import Reader


def check(config: Config, read: Reader) -> Iterator[str]:
    settings = CopulaSettings.of(config)
    targets = Targets.of(read_coefficients(settings.published, read), settings.reported)
    structures = structures_of(settings.structures, targets)
    yield f"copula: {len(structures)} structures and {len(targets.names)} targets"
