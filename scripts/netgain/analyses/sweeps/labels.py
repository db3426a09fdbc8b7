"""A scenario's settings in words, for figures and the report."""

from collections.abc import Iterable
from typing import Any

import pandas as pd

from netgain.analyses.sweeps.axes import SETTINGS
from netgain.core.frames import like_the_first

_WORDS = {
    "scheme": "{} recentring",
    "pathway_share": "pathway share {:g}",
    "centre": "{} weights",
    "sigma": "σ {:g}",
    "raf_spread": "frequency spread {:g}",
    "candidates": "{:g} screened per locus",
    "tag_r": "tag r {:g}",
    "linkage_rho": "ρ {:g}",
    "block_size": "blocks of {:g}",
    "estimation": "{} estimates",
    "equation": "{} equation",
    "population": "{}",
}


def describe(cell: pd.Series, axes: Iterable[str]) -> str:
    """For example "pathway share 0.8, σ 0.1"."""
    return ", ".join(_WORDS[axis].format(cell[axis]).replace("_", " ") for axis in axes)


def setting_labels(rows: pd.DataFrame) -> pd.Series:
    """What tells each row's setting from the others in one scenario: its variant, and the axes that vary in it."""
    keys = ["variant", *SETTINGS]
    settings = rows[keys].drop_duplicates()
    varies = settings.groupby("variant")[list(SETTINGS)].nunique() > 1
    varying = {
        variant: list(varies.columns[flags]) for variant, flags in zip(varies.index, varies.to_numpy(), strict=True)
    }
    labels = []
    for _, cell in settings.iterrows():
        name = cell["variant"].replace("_", " ") if len(varies) > 1 else ""
        axes = describe(cell, varying[cell["variant"]])
        labels.append(": ".join(filter(None, [name, axes])))
    return rows.groupby(keys, sort=False).ngroup().map(labels.__getitem__)


def first_setting(rows: pd.DataFrame) -> pd.DataFrame:
    """The rows of the first variant with every setting at its first value."""
    return like_the_first(rows, ["variant", *SETTINGS])


def some_of(values: pd.Series, most: int) -> list[Any]:
    """The lowest, the highest and evenly spaced ones between; if only one is asked for, the middle one."""
    distinct = sorted(values.dropna().unique())
    if most == 1:
        return [distinct[len(distinct) // 2]]
    return sorted({distinct[int(index * (len(distinct) - 1) / (most - 1) + 0.5)] for index in range(most)})
