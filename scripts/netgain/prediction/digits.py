"""An equation written with fewer digits, and how far that moves its risks."""

from dataclasses import replace
from functools import partial

import numpy as np
import pandas as pd

from netgain.prediction.equation import Equation, Part
from netgain.prediction.export import equation_table, expanded
from netgain.prediction.support import Support
from netgain.sample.cells import Cells


def shortened(equation: Equation, digits: int) -> Equation:
    """The equation as it is exported, with that many significant digits in every coefficient and knot."""

    def short(value: float) -> float:
        return float(f"{value:.{digits}g}")

    def short_part(part: Part) -> Part:
        cubic = None if part.cubic is None else short(part.cubic)
        return replace(part, knots=tuple(map(short, part.knots)), cubic=cubic)

    terms = list(expanded(equation))
    products = tuple(tuple(map(short_part, product)) for product, _ in terms)
    slopes = np.array([short(slope) for _, slope in terms])
    return replace(equation, intercept=short(equation.intercept), products=products, slopes=slopes)


def risk_error(equation: Equation, cells: Cells, digits: int) -> float:
    """The largest change in a cell's risk. NaN if so few digits make two knots equal."""
    with np.errstate(all="ignore"):
        return float(np.abs(shortened(equation, digits).risks(cells).risk - equation.risks(cells).risk).max())


def supported_equation_table(equation: Equation, cells: Cells, support: Support) -> pd.DataFrame:
    """`equation_table`, with each coefficient's sizes, and `_risk_error` as a function of the number of digits."""
    sizes = support.of_products([(), *(product for product, _ in expanded(equation))])
    errors = [partial(risk_error, equation, cells)] * len(sizes)
    return equation_table(equation).join(sizes).assign(_risk_error=np.array(errors))
