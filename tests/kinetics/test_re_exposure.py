import numpy as np
import pytest

from netgain.analyses.kinetics import simulate
from netgain.analyses.kinetics.fit import fit
from netgain.analyses.kinetics.report_verdict import fit_warnings
from netgain.core.streams import stream

RECIPE = {
    "n_subjects": 20,
    "biomarkers": 1,
    "times": [0, 3, 7, 14, 30, 60, 120, 240, 480],
    "mean": [0, 4, 2, -4.5, -0.7],
    "sigma_p": {"sd": 0.3},
    "noise_sd": 0.15,
}
SHORT = {"warmup": 40, "draws": 100, "max_draws": 100}


@pytest.fixture
def fitted(load, settings_of):
    def fitted(boosted, **analysis):
        table = simulate.simulate(settings_of(simulate=RECIPE).simulate, stream(1))
        table.loc[table["subject"].isin(boosted) & (table["time_days"] == 480), "value"] *= 40
        settings, data = load(table, sampler=SHORT, **analysis)
        found = fit(data.panels[0], "independent", settings, "a")
        diagnostics = found.tables["diagnostics"].assign(stratum="all", model="independent")
        return found, " ".join(fit_warnings(diagnostics, "a", settings.noise))

    return fitted


def test_without_late_rises_the_noise_stays_normal_and_nobody_is_named(fitted):
    found, said = fitted([])
    assert found.tables["diagnostics"][["noise", "n_re_exposed"]].to_numpy().tolist() == [["normal", 0]]
    assert "late" not in said.lower()


def test_late_rises_move_the_fit_to_t_noise_which_they_do_not_sway(fitted):
    found, said = fitted(["s003", "s012"])
    assert found.subject_tables["re_exposed"]["subject"].tolist() == [2, 11]
    assert "2 of the subjects rose or peaked late" in said
    assert "has Student-t noise" in said
    assert np.median(found.population.noise_sd) < 0.17


@pytest.mark.parametrize("analysis", [{"noise": "normal"}, {"priors": "seed"}])
def test_normal_noise_stays_where_it_is_asked_for(fitted, analysis):
    found, said = fitted(["s003", "s012"], **analysis)
    assert not found.population.t_noise
    assert np.median(found.population.noise_sd) > 0.3
    assert "has Student-t noise" not in said


def test_simulated_t_noise_has_heavy_tails(settings_of):
    recipe = settings_of(simulate=RECIPE | {"n_subjects": 20_000, "times": [0], "sigma_p": {"sd": 1e-9}}).simulate
    noise = np.log(simulate.simulate(recipe, stream(1), t_noise=True)["value"]) / 0.15
    assert np.mean(np.abs(noise) > 2.776) == pytest.approx(0.05, abs=0.006)  # 4 SEs
