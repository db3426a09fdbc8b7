"""Every combination of some yes/no predictors, in one order throughout: the first changes fastest."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from netgain.core.arrays import Ints


def all_profiles(names: Sequence[str]) -> pd.DataFrame:
    return pd.DataFrame(np.arange(2 ** len(names))[:, None] >> np.arange(len(names)) & 1, columns=list(names))


def profile_index(profiles: pd.DataFrame) -> Ints:
    """Each 0/1 row's position in `all_profiles` of the same columns."""
    return profiles.to_numpy(dtype=np.int64) @ (1 << np.arange(profiles.shape[1]))
