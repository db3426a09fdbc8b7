"""The columns of a data frame as plain arrays.

Every operation on a frame has a fixed cost, and on the way from a table to a fit those add up to more than the
arithmetic. So a sample takes its columns out of the frame once, and makes a frame again only for those who ask.
"""

from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self, cast

import numpy as np
import pandas as pd
from pandas.api.extensions import ExtensionArray

from netgain.core.arrays import Bools, Ints

Array = np.ndarray | ExtensionArray
Values = Array | pd.Series


@dataclass(frozen=True)
class NamedArrays:
    """As with a frame, `data[name]` is a column, iterating gives the names, and `len(data)` counts the rows."""

    arrays: dict[str, Array]
    index: pd.Index

    @classmethod
    def of(cls, data: "Data") -> "NamedArrays":
        if isinstance(data, NamedArrays):
            return data
        return cls({cast(str, name): column.values for name, column in data.items()}, data.index)

    def __len__(self) -> int:
        return len(self.index)

    def __getitem__(self, name: str) -> Array:
        return self.arrays[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self.arrays)

    def __getstate__(self) -> dict[str, object]:
        """Without the `frame`, which would store every array twice."""
        return {"arrays": self.arrays, "index": self.index}

    def take(self, rows: Ints) -> Self:
        """Those rows, numbered anew from 0."""
        return type(self)({name: values.take(rows) for name, values in self.arrays.items()}, pd.RangeIndex(len(rows)))

    def without(self, names: Collection[str]) -> Self:
        return replace(self, arrays={name: values for name, values in self.arrays.items() if name not in names})

    @cached_property
    def frame(self) -> pd.DataFrame:
        """It shares the arrays' memory."""
        columns = {name: pd.Series(own, self.index, own.dtype, copy=False) for name, own in self.arrays.items()}
        return pd.DataFrame(columns, self.index, copy=False)


Data = pd.DataFrame | NamedArrays


def complete_rows(data: Data, names: Iterable[str]) -> Bools:
    """The rows that have a value in each of these columns."""
    has_gap = np.zeros(len(data), dtype=bool)
    for name in names:
        has_gap |= np.asarray(pd.isna(data[name]))
    return ~has_gap


def is_numeric(values: Values) -> bool:
    """True and false count as numbers."""
    return values.dtype.kind in "biuf"


def factorised(values: Values, *, sort: bool = False) -> tuple[Ints, Array]:
    """Each value's place among the distinct values, and those. A gap counts as a value, and sorts last."""
    return pd.factorize(cast(np.ndarray, values), sort=sort, use_na_sentinel=False)  # the stubs know too few types
