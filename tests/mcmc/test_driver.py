import pytest

from netgain.mcmc.driver import run_until_converged


@pytest.mark.parametrize(
    ("options", "needed", "steps", "reason"),
    [
        ({}, 100, [100], "diagnostics_passed"),
        ({}, 250, [100, 100, 100], "diagnostics_passed"),
        ({}, 999, [100, 100, 100, 100], "max_draws_reached"),
        ({"resample": False}, 999, [100], "auto_resample_off"),
        ({"resample": False}, 100, [100], "diagnostics_passed"),
        ({"max_rounds": 2}, 999, [100, 100], "max_rounds_reached"),
        ({"doubling": True}, 999, [100, 100, 200, 50], "max_draws_reached"),
    ],
)
def test_sampling_stops_for_the_stated_reason(options, needed, steps, reason):
    taken = []
    run = run_until_converged(
        taken.append, lambda: (sum(taken), sum(taken) >= needed), draws=100, max_draws=450, **options
    )
    assert taken == steps
    assert (run.summary, run.draws, run.rounds, run.stop_reason) == (sum(steps), sum(steps), len(steps), reason)
    assert run.converged == (reason == "diagnostics_passed")
