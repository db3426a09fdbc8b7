"""A DataFrame as a `Table`, so that one set of rules types a notebook's columns and a file's."""

from collections.abc import Mapping
from decimal import Decimal
from numbers import Real
from typing import Any

import numpy as np
import pandas as pd

from netgain.core.arrays import Floats
from netgain.tables.cells import Labelled, as_text
from netgain.tables.table import Stored, Table

_MEASURED = 1_000


def table_of(frame: pd.DataFrame, place: str, value_labels: Mapping[str, Mapping[Any, str]] | None = None) -> Table:
    """Every column of `frame`. Errors start with `place`, and name rows by the frame's index.

    What pandas holds as missing is an empty cell, and a categorical keeps the order of its levels.
    """
    names = list(frame.columns)
    stored = {name: _stored(frame[name], (value_labels or {}).get(name, {})) for name in names}
    orders = {
        name: [as_text(_plain(level)) for level in frame[name].cat.categories]
        for name in names
        if isinstance(frame[name].dtype, pd.CategoricalDtype)
    }
    positions = {name: position for position, name in enumerate(names)}
    return Table(place, names, positions, frame.index, stored, separator=",", orders=orders)


def _stored(column: pd.Series, labels: Mapping[Any, str]) -> Stored:
    if column.dtype == np.float64 and _is_measured(column.to_numpy()):
        return column.to_numpy(), np.arange(len(column))
    try:
        codes, distinct = pd.factorize(column, use_na_sentinel=False)
    except TypeError:  # cells that are lists
        codes, distinct = pd.factorize(column.map(str))
    if column.dtype.kind in "fiub" and not labels:
        numbers = distinct.to_numpy(dtype=float, na_value=np.nan)
        if column.dtype.kind == "f" and getattr(column.dtype, "itemsize", 8) < 8:
            # Through its text, 0.1 in single precision becomes 0.1 and not 0.10000000149.
            return numbers.astype(np.float32).astype(str).astype(float), codes
        if column.dtype.kind == "f" or not (np.abs(numbers) >= 1e15).any():  # long ids keep every digit
            return numbers, codes
    cells = ["" if absent else _plain(cell) for cell, absent in zip(distinct, distinct.isna(), strict=True)]
    return [_labelled(cell, labels[cell]) if cell in labels else cell for cell in cells], codes


def _is_measured(numbers: Floats) -> bool:
    """Whether the first rows have so many different decimals that repeats are not worth finding."""
    decimals = np.modf(np.nan_to_num(numbers[:_MEASURED]))[0]
    return len(np.unique(decimals)) > _MEASURED / 2


def _plain(cell: object) -> object:
    """Numbers of every class, such as the Decimal of a database driver, as Python's own."""
    if isinstance(cell, np.generic):
        cell = cell.item()
    if isinstance(cell, Decimal | Real) and not isinstance(cell, int | float):
        return int(cell) if abs(float(cell)) >= 1e15 and float(cell) < np.inf else float(cell)  # type: ignore[arg-type]
    return cell.decode(errors="replace") if isinstance(cell, bytes) else cell


def _labelled(cell: Any, label: str) -> object:
    return label if isinstance(cell, str) else Labelled(cell, label)
