"""The files of Stata, SPSS, SAS and R, and Parquet. Their readers are the extra `formats`."""

import warnings
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import pandas as pd

from netgain.core.named_arrays import is_numeric
from netgain.errors import InputError
from netgain.limits import MAX_ROWS
from netgain.tables.cells import Labelled
from netgain.tables.grid import too_many_rows

ValueLabels = Mapping[Any, str]

_READSTAT = {
    ".dta": "read_dta",
    ".sav": "read_sav",
    ".zsav": "read_sav",
    ".xpt": "read_xport",
    ".sas7bdat": "read_sas7bdat",
}
SUFFIXES = (*_READSTAT, ".rds", ".parquet")


def read_frame(path: Path) -> tuple[pd.DataFrame, Mapping[str, ValueLabels]]:
    """The file's table, in which the codes that it declares missing are missing, and each column's value labels."""
    suffix = path.suffix.lower()
    try:
        with warnings.catch_warnings(action="ignore"):  # a reader's own warnings may quote cells
            frame, labels = _read(path, suffix)
    except ImportError:
        raise InputError(
            f'{path.name} needs a reader for {suffix} files. Run: pip install "netgain[formats]"'
        ) from None
    except (MemoryError, PermissionError):
        raise
    except Exception:  # each reader has errors of its own for a damaged file
        raise InputError(f"{path.name} cannot be read as a {suffix} file. Export it again, or as CSV.") from None
    if not isinstance(frame, pd.DataFrame):
        raise InputError(f"{path.name} holds no data frame. Save one with saveRDS().")
    if len(frame) > MAX_ROWS:
        raise too_many_rows(path.name)
    return frame, labels


def _read(path: Path, suffix: str) -> tuple[object, Mapping[str, ValueLabels]]:
    if suffix == ".parquet":
        frame = pd.read_parquet(path, engine="pyarrow", dtype_backend="numpy_nullable")
        return frame.reset_index([name for name in frame.index.names if name and name not in frame]), {}
    if suffix == ".rds":
        from rdata import read_rds
        from rdata.conversion import DEFAULT_CLASS_MAP

        classes: dict[Any, Any] = {"Date": _r_dates, "POSIXct": _r_times, "haven_labelled": _r_labelled}
        return read_rds(path, constructor_dict={**DEFAULT_CLASS_MAP, **classes}, default_encoding="utf-8"), {}
    import pyreadstat

    frame, about = getattr(pyreadstat, _READSTAT[suffix])(path, row_limit=MAX_ROWS + 1)
    return frame, about.variable_value_labels


def _r_dates(days: Any, _: Mapping[str, Any]) -> Any:
    """R counts days from 1970. Left as numbers, birth dates would pass for a measurement."""
    return pd.to_datetime(pd.Series(days, dtype=float), unit="D").array


def _r_times(seconds: Any, _: Mapping[str, Any]) -> Any:
    return pd.to_datetime(pd.Series(seconds, dtype=float), unit="s").array


def _r_labelled(codes: Any, attributes: Mapping[str, Any]) -> Any:
    """A column that haven read from Stata or SPSS, with its value labels and declared missing codes."""
    values = pd.Series(codes)
    if not is_numeric(values):
        return codes
    named = attributes.get("labels")
    labels = {} if named is None else dict(zip(named.values.tolist(), named["dim_0"].values.tolist(), strict=True))
    absent = values.isin(attributes.get("na_values", [])) | values.between(*attributes.get("na_range", (1, 0)))
    cells = [Labelled(code, labels[code]) if code in labels else code for code in values.mask(absent)]
    return pd.Series(cells, dtype=object).array
