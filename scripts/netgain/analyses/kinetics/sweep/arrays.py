"""What the compiled moves work on.

Subjects come in blocks of `LANES`. An array whose shape ends in `lanes` is in single precision, and the moves see it
without that axis, as an array of `Lanes`. The last block is filled up with subjects who have no rows, never move, and
are in no sum.
"""

from typing import NamedTuple

from netgain.core.arrays import Bools, Floats, Ints

Lanes = float  # a number for each subject of a block; see `lanes`

LANES = 16
SIZE = 5  # parameters held per curve. Exponential decay holds the fifth at `NO_SHAPE`
LOG_Y0, LOG_RISE, LOG_T1, LOG_ALPHA, LOG_K = range(SIZE)
NO_SHAPE = -30.0  # a log k at which power-law decay is exponential to the last digit
SWEEPS = 8  # of all the cheap moves in one draw, which ends with the peak jumps
SHIFT = 0  # the kind of a move of the population. Kind 1 + q stretches parameter q
TIME, VALUE, SIDE = range(3)
NO_ROW = -1.0  # the time in a lane that has no row


class SlottedRows(NamedTuple):
    """The measurements in slots. A slot holds at most one row of each subject of a block, all of one biomarker.

    Attributes
    ----------
    t_noise
        Whether the noise is Student's t, and not normal.
    span : (blocks, biomarkers, 2)
        Where the slots of those curves start, and where they stop.
    slots : (slots, 3, lanes)
        Each row's `TIME` in days, log `VALUE` and `SIDE`.
    """

    t_noise: bool
    span: Ints
    slots: Floats


class Subjects(NamedTuple):
    """What else the moves know of the data.

    Attributes
    ----------
    real : (blocks, lanes)
        1 for a subject, and 0 for what fills the last block up.
    decay_level : (blocks, biomarkers, lanes)
        The log level about which each curve was seen to fall.
    n_exact, only_squares : (biomarkers,)
        How many rows are not censored, and whether the log likelihood is only a sum of squares.
    """

    size: int
    real: Floats
    decay_level: Floats
    n_exact: Ints
    only_squares: Bools


class GroupPrior(NamedTuple):
    """`size` is the number of free parameters. Unless the biomarkers are `linked`, `between` stays the identity."""

    size: int
    linked: bool
    mean: Floats
    mean_precision: Floats
    noise_shape: float
    noise_rate: float
    within_omega: Floats
    within_nu: float
    between_omega: Floats
    between_nu: float


class ChainState(NamedTuple):
    """Where a chain is. A subject's parameters have the precision kron(between, within), and the noise has `tau`.

    Attributes
    ----------
    theta : (blocks, biomarkers, 5, lanes)
    mean : (biomarkers, 5)
    within : (5, 5)
    between : (biomarkers, biomarkers)
    tau : (biomarkers,)
    """

    theta: Floats
    mean: Floats
    within: Floats
    between: Floats
    tau: Floats


class Tuning(NamedTuple):
    """What warm-up has learnt of each subject.

    Attributes
    ----------
    walk_root : (blocks, biomarkers, 5, 5, lanes)
        Maps uniform numbers to a step of the walk.
    archive : (snapshots, blocks, biomarkers, 5, lanes)
        Earlier positions, in the walk's coordinates.
    response : (1 + size, blocks, biomarkers, 5, 5, lanes)
        Maps the population's step to the subject's, for each kind of move.
    """

    walk_root: Floats
    archive: Floats
    response: Floats


class SubjectDice(NamedTuple):
    """Random numbers for the moves of single subjects. The first axis is the sweep.

    Attributes
    ----------
    walk, walk_verdicts : (sweeps, steps, biomarkers, blocks, 5, lanes), (sweeps, steps, biomarkers, blocks, lanes)
        Uniform 16-bit integers, and uniform numbers to judge by.
    archive : (sweeps, blocks, 2, lanes)
        Uniform: one for the step's sign and length, and one to judge by.
    snapshots : (sweeps, 2)
    """

    walk: Ints
    walk_verdicts: Floats
    archive: Floats
    snapshots: Ints


class PopulationDice(NamedTuple):
    """Random numbers for the population's moves. The first axis is the sweep.

    A move is accepted if its log ratio is over its `bar`, which is the log of a uniform number.

    Attributes
    ----------
    kinds, steps, bars : (sweeps, moves), (sweeps, moves, biomarkers, 5), (sweeps, moves)
        Of the shifts and stretches.
    within, between
        Bartlett triangles.
    trade : (sweeps, 2)
        A step and its bar.
    mean : (sweeps, biomarkers * size)
        Standard normal.
    noise : (sweeps, biomarkers, 2)
        A step and its bar.
    """

    kinds: Ints
    steps: Floats
    bars: Floats
    within: Floats
    between: Floats
    trade: Floats
    mean: Floats
    noise: Floats


class JumpDice(NamedTuple):
    """Random numbers for the peak jumps, which come in rounds of `LANES`.

    Attributes
    ----------
    first_round : (draws + 1,)
        Each draw's rounds run up to the next one's. It may have none.
    biomarker : (rounds,)
        Whose curves lead.
    subjects, bars : (rounds, LANES)
    normals : (rounds, jumping biomarkers * size, lanes)
    """

    first_round: Ints
    biomarker: Ints
    subjects: Ints
    normals: Floats
    bars: Floats


class Work(NamedTuple):
    """Room for the sweeps' intermediate results. Only `log_likelihood`, of the present curves, outlives a move.

    Attributes
    ----------
    log_likelihood, proposed : (blocks, biomarkers, lanes)
    candidate : (blocks, biomarkers, 5, lanes)
    step : (biomarkers, 5, lanes)
        For one block at a time.
    matrix, vectors : (biomarkers * 5, biomarkers * 5), (5 + biomarkers, biomarkers * 5)
        In double precision.
    """

    log_likelihood: Floats
    proposed: Floats
    candidate: Floats
    step: Floats
    matrix: Floats
    vectors: Floats


class JumpWork(NamedTuple):
    """Room for a round of jumps.

    Attributes
    ----------
    rows
        Those of the subjects who jump, as one block.
    theta : (biomarkers, 5, lanes)
    matrices, vectors : (4, biomarkers * 5, biomarkers * 5, lanes), (8, biomarkers * 5, lanes)
    """

    rows: SlottedRows
    theta: Floats
    matrices: Floats
    vectors: Floats


class Tally(NamedTuple):
    """What tuning needs to know of a run.

    Attributes
    ----------
    walk, noise : (blocks, biomarkers, lanes), (biomarkers,)
        Steps accepted in a sweep, as a share, summed over sweeps.
    population : (2, kinds)
        Moves tried, and moves accepted.
    information : (blocks, biomarkers, 5, 5, lanes)
        The curvature of each curve's log likelihood at the end.
    log_likelihood : (blocks, biomarkers, lanes)
        Also at the end.
    """

    walk: Floats
    population: Floats
    noise: Floats
    information: Floats
    log_likelihood: Floats
