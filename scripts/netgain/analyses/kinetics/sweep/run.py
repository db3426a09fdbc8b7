"""The moves in order: `run` is the one way in from Python."""

import hashlib
from pathlib import Path
from typing import Any

from netgain.analyses.kinetics.sweep.arrays import (
    SWEEPS,
    ChainState,
    GroupPrior,
    JumpDice,
    JumpWork,
    PopulationDice,
    SlottedRows,
    SubjectDice,
    Subjects,
    Tally,
    Tuning,
    Work,
)
from netgain.analyses.kinetics.sweep.jump import jump
from netgain.analyses.kinetics.sweep.lanes import as_lanes, copy
from netgain.analyses.kinetics.sweep.likelihood import linearise, log_likelihood
from netgain.analyses.kinetics.sweep.population_moves import draw_population, interweave, move_noise
from netgain.analyses.kinetics.sweep.subject_moves import archive_step, walk
from netgain.core.compiled import kernel


def _run(
    rows: SlottedRows,
    subjects: Subjects,
    prior: GroupPrior,
    tuning: Tuning,
    subject_dice: SubjectDice,
    dice: PopulationDice,
    jump_dice: JumpDice,
    work: Work,
    jump_work: JumpWork,
    chain: ChainState,
    trace: ChainState,
    tally: Tally,
) -> None:
    """Advance `chain` by as many draws as `trace` has room for on its first axis, and add to `tally`."""
    blocks, count, _ = chain.theta.shape
    for draw in range(len(trace.tau)):
        for block in range(blocks):
            for b in range(count):
                work.log_likelihood[block, b] = log_likelihood(rows, block, b, chain.theta[block, b], chain.tau[b])
        for sweep in range(draw * SWEEPS, (draw + 1) * SWEEPS):
            walk(rows, subjects.decay_level, tuning, subject_dice, chain, work, tally.walk, sweep)
            archive_step(rows, subjects.decay_level, tuning, subject_dice, chain, work, sweep)
            interweave(rows, subjects, prior, tuning, dice, chain, work, tally, sweep)
            draw_population(subjects, prior, dice, chain, work, sweep)
            for b in range(count):
                tally.noise[b] += move_noise(rows, subjects, prior, chain, work, b, dice.noise[sweep, b])
        for turn in range(jump_dice.first_round[draw], jump_dice.first_round[draw + 1]):
            jump(rows, prior, jump_dice, chain, jump_work, turn)

        copy(trace.theta[draw], chain.theta)
        copy(trace.mean[draw], chain.mean)
        copy(trace.within[draw], chain.within)
        copy(trace.between[draw], chain.between)
        copy(trace.tau[draw], chain.tau)

    for block in range(blocks):
        for b in range(count):
            theta = chain.theta[block, b]
            curvature = tally.information[block, b]
            tally.log_likelihood[block, b] = linearise(rows, block, b, theta, chain.tau[b], work.step[b], curvature)


# numba notices an edit only to the file of the function that it caches. Naming the function after every source of
# this package makes any edit compile anew.
_SOURCES = b"".join(path.read_bytes() for path in sorted(Path(__file__).parent.glob("*.py")))
_run.__qualname__ = f"run_{hashlib.sha256(_SOURCES).hexdigest()[:12]}"
_compiled = kernel(_run, unroll=False)


def run(*arguments: Any) -> None:
    """`_run`, for named tuples of NumPy's arrays."""
    _compiled(*map(as_lanes, arguments))
