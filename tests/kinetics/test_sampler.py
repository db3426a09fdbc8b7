import logging

import numpy as np
import pandas as pd
import pytest

from netgain.analyses.kinetics import group, sampler, simulate, tuning
from netgain.analyses.kinetics.chains import Shelf
from netgain.analyses.kinetics.fit import population_table
from netgain.analyses.kinetics.panel import Panel
from netgain.analyses.kinetics.population import KEYS
from netgain.analyses.kinetics.priors import Priors
from netgain.analyses.kinetics.sampler import sample
from netgain.analyses.kinetics.settings_typed import ChainSettings
from netgain.analyses.kinetics.study import prepare
from netgain.core.streams import stream
from netgain.errors import InputError
from netgain.mcmc.diagnostics import ess_mean, mcse_mean
from support import REFERENCE, read

RECIPE = {"n_subjects": 25, "times": [0, 7], "sigma_p": {"sd": 0.3}}


def run(panel, settings, model, *, chains=4, warmup=150, draws=400, max_draws=None, noise="normal"):
    priors = Priors.of(settings.priors, model, panel)
    return sample(
        panel, priors, stream(1, model), ChainSettings(chains, warmup, draws, max_draws or draws), noise=noise
    )


def paired(ours, theirs):
    both = ours.merge(theirs, on=KEYS, suffixes=("", "_known"))
    assert len(both) == len(ours) == len(theirs)
    assert (abs(both["mean"] - both["mean_known"]) < 4 * np.hypot(both["mcse_mean"], both["mcse_mean_known"])).all()
    return both


@pytest.mark.parametrize(
    ("name", "model", "noise"),
    [
        ("sim_dense", "independent", "normal"),
        ("sim_dense", "kronecker", "normal"),
        ("sim_censored", "independent", "normal"),
        ("sim_dense", "independent", "t"),
    ],
)
def test_the_posterior_is_that_of_jags(seed_fit, name, model, noise):
    _, posterior = seed_fit(name, model, noise="t") if noise == "t" else seed_fit(name, model)
    assert posterior.converged
    known = pd.read_csv(REFERENCE / f"kinetics/{name}_{model}{'_t' * (noise == 't')}.csv")
    both = paired(population_table(posterior), known)
    np.testing.assert_allclose(both["sd"], both["sd_known"], rtol=0.15)
    for end in ("q2_5", "q97_5"):
        assert (abs(both[end] - both[f"{end}_known"]) < both["sd_known"] / 2).all()


@pytest.mark.parametrize(("model", "decay"), [("kronecker", "power"), ("shared", "exponential")])
def test_jumps_alone_keep_the_posterior(load, monkeypatch, model, decay):
    """Subjects who only ever jump must end as those who never do: a wrong ratio would move their means or spreads."""
    rows = ["p,A,3,4", "p,A,40,9", "p,B,40,>6", "p,C,90,2", "q,A,20,3", "q,A,200,5", "q,B,5,<2", "q,B,30,3", "q,C,10,8"]
    fixed = {
        "mean": [0, 2, 2.5, -5, -1],
        "mean_precision": 1e8,
        "noise": {"shape": 4e6, "rate": 1e6},
        "kronecker": {"omega_p": 5e5, "nu_p": 1e6, "omega_b": 3, "nu_b": 8},
    }
    settings, data = load("\n".join(["subject,biomarker,time_days,value", *rows]), priors=fixed, decay=decay)
    compiled = group.run

    def subjects(jumping):
        def one_kind(rows, subjects, prior, learnt, walks, population, jumps, *rest):
            if jumping:
                learnt = learnt._replace(walk_root=0 * learnt.walk_root, archive=0 * learnt.archive)
                population.bars[:] = np.inf
            else:
                jumps.bars[:] = np.inf
            compiled(rows, subjects, prior, learnt, walks, population, jumps, *rest)

        monkeypatch.setattr(group, "run", one_kind)
        theta = run(data.panels[0], settings, model, warmup=60, draws=1000).subjects.astype(float)
        return np.moveaxis(theta.reshape(4, 250, -1), -1, 0)

    monkeypatch.setattr(tuning, "_FEWEST_JUMPS", 4)
    monkeypatch.setattr(tuning, "_MOST_JUMPS_ON_AVERAGE", 4)
    jumped, walked = subjects(True), subjects(False)
    centre = walked.mean(axis=(1, 2), keepdims=True)
    for power in (1, 2):
        one, other = (jumped - centre) ** power, (walked - centre) ** power
        assert np.median(ess_mean(one)) > 300  # or the comparison could not fail
        z = (one.mean(axis=(1, 2)) - other.mean(axis=(1, 2))) / np.hypot(mcse_mean(one), mcse_mean(other))
        assert np.abs(z).max() < 4


def test_a_sparse_study_agrees_with_a_long_run_of_another_sampler(seed_fit):
    _, posterior = seed_fit("sim_sparse", "kronecker", 1200, 1200)
    paired(population_table(posterior), pd.read_csv(REFERENCE / "kinetics/sim_sparse_kronecker.csv"))


@pytest.mark.parametrize(
    ("model", "decay"), [("independent", "power"), ("kronecker", "power"), ("shared", "exponential")]
)
def test_without_rows_the_sampler_returns_the_prior(settings_of, model, decay):
    """Every move runs here, so a wrong Jacobian, or a wrong convention for the Wishart, shifts some quartile."""
    omega = [0.5, 1, 2, 3, 0.7]
    priors = {
        "mean": [0, 1, 2, -3, -1],
        "mean_precision": [4, 9, 1, 2, 16],
        "noise": {"shape": 5, "rate": 2},
        "independent": {"omega": omega, "nu": 12},
        "kronecker": {"omega_p": omega, "nu_p": 12, "omega_b": {"a": 4, "b": 9, "c": 6}, "nu_b": 8},
    }
    settings, none = settings_of(simulate=RECIPE, priors=priors, decay=decay), np.zeros(0, dtype=int)
    panel = Panel("all", 2, ("a", "b", "c"), none, none, np.zeros(0), np.zeros(0), none)
    posterior = run(panel, settings, model, chains=16, warmup=40, draws=250)
    _, direct = Priors.of(settings.priors, model, panel).draw(60_000, stream(2)).quantities(model, panel.biomarkers)
    for share in (0.1, 0.5, 0.9):
        below = posterior.quantities < np.quantile(direct, share, axis=1)[:, None, None]
        error = np.sqrt(share * (1 - share) * (1 / ess_mean(below) + 1 / 60_000))
        assert error.max() < 0.025
        assert np.abs((below.mean(axis=(1, 2)) - share) / error).max() < 4


def test_swapping_the_labels_only_reorders_the_posterior(load, seed_fit):
    table = pd.read_csv(REFERENCE / "kinetics/sim_dense.csv")
    settings, data = load(table.replace({"bm1": "z"}), priors="seed")
    swapped = population_table(run(data.panels[0], settings, "kronecker")).replace({"z": "bm1", "bm2:z": "bm1:bm2"})
    paired(swapped, population_table(seed_fit("sim_dense", "kronecker")[1]))


@pytest.mark.parametrize(
    "own",
    [
        {
            "decay": "exponential",
            "upper_limit": 40,
            "mean": [0, 4, 2, -4.5],
            "times": [0, 2, 4, 8, 16, 40, 90, 200, 400],
        },
        {"mean": [7, 10, 4.5, -10, -0.5], "times": [0, 20, 40, 60, 90, 130, 200, 400, 800, 1600]},
    ],
    ids=["exponential and right-censored", "a late peak in large units"],
)
def test_the_default_priors_recover_a_simulated_truth(settings_of, own):
    recipe = RECIPE | {key: own[key] for key in ("mean", "times")} | {"sigma_b": {"sd": 1, "correlation": -0.5}}
    settings = settings_of(simulate=recipe, **{key: own[key] for key in own if key not in recipe})
    (panel,) = prepare(settings, read, "a")[0].panels
    table = population_table(run(panel, settings, "kronecker", draws=8000))  # so that chance moves no error by 0.05
    errors = (simulate.recovery(table, settings.simulate, "kronecker")["truth"] - table["mean"]) / table["sd"]
    assert errors.abs().max() < 4
    assert table["q97_5"].iloc[-1] < 0  # the biomarkers' correlation


def test_the_shelf_stays_evenly_thinned_and_within_its_capacity():
    shelf, seen = Shelf(10), 0
    for more in (7, 7, 14, 28, 9):
        shelf.make_room(more)
        for batch in np.array_split(np.arange(seen + 1, seen + more + 1), 3):
            shelf.offer([batch[None]])
        seen += more
        (kept,) = shelf.arrays()
        assert 5 <= len(kept) <= 10
        assert kept.tolist() == list(range(kept[0], seen + 1, kept[0]))


def test_draws_double_to_their_cap_and_a_long_fit_reports_progress(load, caplog, monkeypatch):
    monkeypatch.setattr(sampler, "_PROGRESS_SECONDS", 0)
    settings, data = load(REFERENCE / "kinetics/sim_seed.csv", priors="seed")
    with caplog.at_level(logging.INFO):
        posterior = run(data.panels[0], settings, "kronecker", chains=1, warmup=50, draws=20, max_draws=70)
    assert (posterior.draws, posterior.converged, posterior.quantities.shape) == (70, False, (33, 1, 70))
    assert "kinetics: warm-up 1 of 50" in caplog.messages
    assert f"kinetics: draw 70 of 70, R-hat up to {posterior.diagnostics.rhat.max():.3f}" in caplog.messages


def test_priors_too_vague_to_sample_get_one_line(load):
    flat = {"mean_precision": 1e-12, "independent": {"omega": 1e-12, "nu": 4.001}}
    settings, data = load("subject,biomarker,time_days,value\np,A,0,1\nq,A,0,2\n", priors=flat)
    with pytest.raises(InputError, match="the priors are so vague"):
        run(data.panels[0], settings, "independent")


def test_chains_that_disagree_at_first_warm_up_again(load):
    settings, data = load(REFERENCE / "kinetics/sim_sparse.csv")
    posterior = run(data.panels[0], settings, "shared", warmup=2, draws=10, max_draws=40)
    assert (posterior.warmup, posterior.draws) == (2 + 10 + 6, 40)
