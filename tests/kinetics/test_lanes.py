"""Sixteen numbers at once, against NumPy."""

import math

import numba
import numpy as np
import pytest

from netgain.analyses.kinetics.layout import by_subject, in_blocks
from netgain.analyses.kinetics.sweep.arithmetic import exp, log, log1p
from netgain.analyses.kinetics.sweep.lanes import anywhere, as_lanes, one_by_one, total, where
from netgain.core.linking import InOnePiece

# Not cached, since numba would miss an edit to what these call.
compiled = numba.njit(pipeline_class=InOnePiece, error_model="numpy", _nrt=False)


def elementwise(function, values):
    @compiled
    def apply(blocks):
        for block in range(len(blocks)):
            blocks[block] = function(blocks[block])

    blocks = in_blocks(values)
    apply(as_lanes(blocks))
    return by_subject(blocks, len(values))


@pytest.mark.parametrize(
    ("function", "known", "values", "rtol"),
    [
        (exp, np.exp, np.linspace(-80, 80, 1001), 1e-5),  # the rounding of an argument of 80
        (exp, np.exp, np.linspace(-2, 2, 1001), 5e-7),
        (log, np.log, np.geomspace(1e-30, 1e30, 1000), 5e-7),
        (log1p, np.log1p, np.geomspace(1e-30, 1e30, 1000), 5e-7),
        (log1p, np.log1p, -np.geomspace(1e-30, 0.999, 1000), 5e-7),
    ],
)
def test_exp_and_log_are_as_accurate_as_single_precision(function, known, values, rtol):
    values = values.astype(np.float32)
    np.testing.assert_allclose(elementwise(function, values), known(values.astype(float)), rtol=rtol)


def test_lanes_act_as_numpy_does_even_on_nan():
    @compiled
    def apply(blocks, shorts):
        x = blocks[0]
        blocks[1] = where(x > 1, math.sqrt(x) / 2, -abs(3 - x))
        blocks[2] = shorts[0] + 0.5
        return total(blocks[2]), anywhere(x < -5), anywhere(x < -4), one_by_one(blocks)[0, 7]

    x = np.array([*range(-5, 10), np.nan], np.float32)
    shorts = np.arange(-32768, 32767, 4096, dtype=np.int16)
    blocks = np.tile(x, (3, 1))
    assert apply(as_lanes(blocks), as_lanes(shorts[None])) == (np.sum(shorts + 0.5), False, True, 2)
    np.testing.assert_array_equal(blocks[1], np.where(x > 1, np.sqrt(abs(x)) / 2, -abs(3 - x)))
    np.testing.assert_array_equal(blocks[2], shorts + 0.5)
