"""The moves in order: `run` is the one compiled function that Python calls."""

import hashlib
from pathlib import Path

from netgain.analyses.kinetics.sweep.arithmetic import OPTIONS, add_scaled, copy, inner
from netgain.analyses.kinetics.sweep.arrays import (
    SWEEPS,
    ChainState,
    GroupPrior,
    JumpDice,
    JumpWork,
    PopulationDice,
    SlottedRows,
    SubjectDice,
    Tally,
    Tuning,
    Work,
)
from netgain.analyses.kinetics.sweep.jump import jump, prepare_jumps
from netgain.analyses.kinetics.sweep.likelihood import linearise, log_likelihoods
from netgain.analyses.kinetics.sweep.population_moves import draw_population, interweave, move_noise
from netgain.analyses.kinetics.sweep.subject_moves import archive_step, walk
from netgain.core.compiled import cached


def _run(
    rows: SlottedRows,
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
    count = len(chain.tau)
    for draw in range(len(trace.tau)):
        for b in range(count):
            log_likelihoods(rows, b, chain.theta[b], chain.tau[b], work.lanes, work.log_likelihood[b])
        for sweep in range(draw * SWEEPS, (draw + 1) * SWEEPS):
            turns = subject_dice.walk.shape[1]
            for turn in range(turns):
                for b in range(count):
                    draws = subject_dice.walk[sweep, turn, b]
                    walk(rows, tuning, chain, work, b, draws, subject_dice.walk_verdicts[sweep, turn, b])
                    add_scaled(tally.walk[b], 1 / turns, work.lanes[0])
            archive_step(rows, tuning, chain, work, subject_dice.snapshots[sweep], subject_dice.archive[sweep])
            interweave(rows, prior, tuning, dice, chain, work, tally, sweep)
            draw_population(rows.n_subjects, prior, dice, chain, work, sweep)
            for b in range(count):
                noise = dice.noise[sweep, b]
                tally.noise[b] += move_noise(rows, prior, chain, work, b, noise[0], noise[1])

        prepare_jumps(prior, chain, jump_work)
        for j in range(jump_dice.bars.shape[1]):
            subject = jump_dice.subject[draw, j]
            biomarker = jump_dice.biomarker[draw, j]
            jump(rows, prior, chain, jump_work, subject, biomarker, jump_dice.normals[draw, j], jump_dice.bars[draw, j])
        _record(chain, trace, draw)
    _measure(rows, chain, jump_work, tally)


@inner
def _record(chain: ChainState, trace: ChainState, draw: int) -> None:
    size = len(chain.within)
    for b in range(len(chain.tau)):
        trace.tau[draw, b] = chain.tau[b]
        for c in range(len(chain.tau)):
            trace.between[draw, b, c] = chain.between[b, c]
        for p in range(size):
            copy(trace.theta[draw, b, p], chain.theta[b, p])
            trace.mean[draw, b, p] = chain.mean[b, p]
    for p in range(size):
        for q in range(size):
            trace.within[draw, p, q] = chain.within[p, q]


@inner
def _measure(rows: SlottedRows, chain: ChainState, work: JumpWork, tally: Tally) -> None:
    """Each curve's log likelihood and its curvature, for tuning."""
    theta = work.vectors[0]
    slope = work.vectors[1]
    for b in range(len(chain.tau)):
        for i in range(rows.n_subjects):
            for p in range(len(chain.within)):
                theta[p] = chain.theta[b, p, i]
            tally.log_likelihood[b, i] = linearise(rows, b, i, theta, chain.tau[b], slope, tally.information[b, i])


# numba notices an edit only to the file of the function that it caches. Naming the function after every source of
# this package makes any edit compile anew.
_SOURCES = b"".join(path.read_bytes() for path in sorted(Path(__file__).parent.glob("*.py")))
_run.__qualname__ = f"run_{hashlib.sha256(_SOURCES).hexdigest()[:12]}"
run = cached(_run, no_cfunc_wrapper=True, **OPTIONS)
