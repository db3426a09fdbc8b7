"""Each sum score's table, and whether its models can be fitted to it."""

from collections.abc import Iterator

from netgain.analyses.models.analysis import Analysis
from netgain.analyses.models.check import check_each
from netgain.analyses.sum_scores.settings import SumScoreSettings, step_settings
from netgain.analyses.sum_scores.study import read_sum_score
from netgain.config.load import Config
from netgain.core.typed import typed
from netgain.prediction.model import model_warnings
from netgain.sample.sample import DEVELOPMENT
from netgain.tables.table import Reader


def check(config: Config, read: Reader) -> Iterator[str]:
    def fitted(settings: Config) -> Analysis:
        scored, _ = read_sum_score(typed(SumScoreSettings, settings), read)
        models = scored.models()
        warnings = [*scored.sample.warnings, *model_warnings(models)]
        return Analysis({DEVELOPMENT: scored.sample}, models, {}, (), warnings, gaps={})

    return check_each("sum_scores", step_settings(config)["tables"], fitted)
