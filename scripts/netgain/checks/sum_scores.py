"""Each sum score's table, and whether its models can be fitted to it."""

from collections.abc import Iterator

from netgain.checks.models import check_each
from netgain.config.load import Config
from netgain.sum_scores.study import read_sum_score
from netgain.tables.table import Reader


def check(config: Config, read: Reader) -> Iterator[str]:
    return check_each("sum_scores", config["sum_scores"], lambda analysis: read_sum_score(analysis, read)[0].models())
