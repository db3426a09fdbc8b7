"""The model's parameters and quantities in the reader's words."""

import pandas as pd

from netgain.labels import label

_PARAMETERS = {
    "log_y0": "log baseline",
    "log_rise": "log rise",
    "log_t1": "log days to peak",
    "log_alpha": "log decay rate",
    "log_rho_m1": "log decay shape",
}
_QUANTITIES = {"mean": "mean", "sd": "SD", "noise_sd": "noise SD"}


def parameter_words(name: str) -> str:
    """Of a parameter, or of two with a colon between them."""
    return " with ".join(_PARAMETERS.get(part, part) for part in name.split(":"))


def short_words(name: str) -> str:
    """The same for a figure's axis, which leaves out that each is a logarithm."""
    return parameter_words(name).replace("log ", "").replace(" with ", ", ")


def quantity_words(keys: pd.DataFrame) -> list[str]:
    """For each row of a table like population.csv, such as "SD of log rise (IgG)"."""
    return [_quantity(*row) for row in keys[["quantity", "biomarker", "parameter"]].to_numpy()]


def _quantity(quantity: str, biomarker: object, parameter: object) -> str:
    kind = _QUANTITIES.get(quantity, "correlation")
    whose = " with ".join(map(label, biomarker.split(":"))) if isinstance(biomarker, str) else ""
    if not isinstance(parameter, str):
        return f"{kind} of {whose}"
    return f"{kind} of {parameter_words(parameter)}" + f" ({whose})" * bool(whose)
