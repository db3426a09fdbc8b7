import re

import numpy as np
import pandas as pd
import pytest

from netgain.errors import InputError
from netgain.regression.design import Design
from netgain.regression.formula import Term, parse_formula


def test_every_kind_of_term_is_read():
    formula = parse_formula(
        "`the y` ~ a + log(b) + sqrt(c) + factor(d) + rcs(e) + rcs(log(`f+1`), 3) + rcs(g, c(3,-1,2e1))"
    )
    assert formula.outcome == "the y"
    assert formula.terms == (
        Term("a"),
        Term("b", transform="log"),
        Term("c", transform="sqrt"),
        Term("d", "factor"),
        Term("e", "spline", knots=5),
        Term("f+1", "spline", "log", 3),
        Term("g", "spline", knots=(-1, 3, 20)),
    )


def test_a_star_is_both_terms_and_their_product():
    assert parse_formula("y ~ rcs(a, 3) * b") == parse_formula("y ~ rcs(a, 3) + b + a:b")


@pytest.mark.parametrize(
    "term",
    [
        "I(x^2)",
        "x - 1",
        "poly(x, 2)",
        "__import__('os')",
        "rcs(x, 2)",
        "rcs(x, c(1, 1, 2))",
        "x:w",
        "log(a)",
        "y",
        "1",
        ".",
    ],
)
def test_a_bad_term_is_quoted(term):
    with pytest.raises(InputError, match=re.escape(repr(term))):
        parse_formula(f"y ~ a + {term}")


def test_columns_are_named_and_ordered_as_in_rms():
    data = pd.DataFrame({"age": np.arange(1.0, 31), "sex": ["m", "f", "X"] * 10})
    design = Design.build(parse_formula("y ~ rcs(log(age), 3) * sex"), data)
    products = ["log(age):sex=f", "log(age)':sex=f", "log(age):sex=m", "log(age)':sex=m"]
    assert design.names == ["log(age)", "log(age)'", "sex=f", "sex=m", *products]
    x = design.matrix(data)
    np.testing.assert_array_equal(x[:, 7], x[:, 1] * (data["sex"] == "m"))
