import json

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from netgain.errors import InputError
from netgain.regression.splines import place_knots, spline_basis
from support import REFERENCE


def test_knots_are_those_of_hmisc_in_every_branch():
    for case in json.loads((REFERENCE / "models/knot_cases.json").read_text()):
        x = np.array(case["x"], dtype=float)
        if case["knots"] is None:
            with pytest.raises(InputError, match=r"'dose' has too few.*a linear term, a factor or explicit knots"):
                place_knots(x, case["requested"], "dose")
        else:
            np.testing.assert_allclose(place_knots(x, case["requested"]), case["knots"], atol=1e-9)


@given(st.lists(st.integers(-50, 50), min_size=3, max_size=8, unique=True))
def test_the_basis_is_straight_beyond_the_outer_knots(places):
    knots = np.sort(places).astype(float)
    for side in (knots[0] - np.arange(4.0), knots[-1] + np.arange(4.0)):
        np.testing.assert_allclose(np.diff(spline_basis(side, knots), 2, axis=0), 0, atol=1e-9)
