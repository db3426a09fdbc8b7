import numpy as np
import pandas as pd
import pytest
from scipy.stats import binom, chi2

from netgain.analyses.kinetics.population import quantity_names
from netgain.analyses.kinetics.priors import Priors
from netgain.analyses.kinetics.sampler import sample
from netgain.core.streams import stream
from netgain.errors import InputError
from netgain.tables.writer import read_result
from support import REFERENCE, ROOT, Study, demo_config, unshipped

QUANTILES = "q2_5 q25 median q75 q97_5"
COLUMNS = {
    "population": f"quantity biomarker parameter mean sd {QUANTILES} mcse_mean ess_bulk ess_tail rhat",
    "covariance": f"matrix row column mean {QUANTILES}",
    "curve_parameters": f"kind biomarker parameter {QUANTILES}",
    "new_subject_draws": "draw biomarker y0 y1 t1 alpha rho",
    "curves": f"kind biomarker time_days {QUANTILES}",
    "prior_curves": f"kind biomarker time_days {QUANTILES}",
    "prior_checks": "biomarker check share",
    "diagnostics": "chains warmup draws max_rhat min_ess_bulk min_ess_tail worst_quantity converged",
    "comparison": "elpd elpd_se elpd_diff diff_se n_unreliable preferred",
    "recovery": "quantity biomarker parameter truth median q2_5 q97_5 covered",
}
SMALL_FIGURES = {"figures": {"dpi": 50}}


def report(study):
    return (study.folder / "results/report.html").read_text()


@pytest.mark.slow
def test_the_demo_converges_and_recovers_its_truth(study):
    study.configure(demo_config("kinetics") | SMALL_FIGURES).run()
    tables = {name: study.table(f"kinetics/simulated/{name}") for name in COLUMNS}
    for name, columns in COLUMNS.items():
        assert " ".join(tables[name]).startswith(f"stratum model {columns}")
    assert tables["diagnostics"]["converged"].tolist() == [True, True]
    recovery = tables["recovery"].groupby("model")
    assert recovery.size().tolist() == [42, 33]
    for _, own in recovery:
        # Honest intervals miss 5% of truths, and their errors in SDs are standard normal. Wide ones fail the second.
        errors = (own["median"] - own["truth"]) / ((own["q97_5"] - own["q2_5"]) / (2 * 1.96))
        assert (~own["covered"]).sum() <= binom.ppf(0.99, len(own), 0.05)
        assert chi2.ppf(0.001, len(own)) < errors @ errors < chi2.ppf(0.999, len(own))
    assert tables["comparison"].query("preferred")["model"].tolist() == ["kronecker"]
    assert "The biomarkers are correlated within subjects" in report(study)
    assert "has not converged" not in report(study)


def test_the_five_subject_example_ends_finite_and_says_what_it_cannot_show(study):
    run = study.run(
        "--configfile", ROOT / "config/examples/kinetics_five_subjects.yaml", "--config", "figures={dpi: 50}"
    )
    for name in COLUMNS:
        numbers = study.table(f"kinetics/five_subjects/{name}").select_dtypes("number")
        numbers = numbers.drop(columns=["rhat", "ess_bulk"]) if name == "curve_parameters" else numbers
        assert np.isfinite(numbers).all(axis=None), name
    assert not study.table("kinetics/five_subjects/diagnostics")["converged"].any()
    for words in ("has not converged", "its decay comes mostly from the priors", "priors allow are plausible"):
        assert words in run.output
        assert words in report(study)
    assert "has not converged" in (study.folder / "logs/kinetics_tables/five_subjects.log").read_text()
    assert "typhoid ELISA units" in report(study)


@pytest.fixture(scope="module")
def ward(tmp_path_factory):
    """A stratified export with planted ids and awkward labels, in which one stratum has a single biomarker."""
    study = Study(tmp_path_factory.mktemp("ward"))
    table = pd.read_csv(REFERENCE / "kinetics/sim_seed.csv").replace({"bm1": "=1+1", "bm2": "<b>$x$</b>"})
    table["arm"] = np.where(table["subject"] < "s004", "01", "02")
    table = table.query("arm == '01' or biomarker == '=1+1'").assign(subject=lambda rows: "PLANTED-" + rows["subject"])
    table.to_csv(study.folder / "data/titres.csv", index=False)
    sampler = {"chains": 2, "warmup": 30, "draws": 40, "max_draws": 40}
    analysis = {"data": "data/titres.csv", "stratify_by": "arm", "decay": "exponential", "sampler": sampler}
    config = {"kinetics": {"ward": analysis}} | SMALL_FIGURES
    return study, config, table.reset_index(drop=True), study.configure(config).run()


def test_no_id_leaves_the_data_yet_every_row_can_be_matched(ward):
    study, _, table, run = ward
    assert b"PLANTED" not in study.read_bytes("results", "work", "logs", ".snakemake") + run.output.encode()
    rows, fitted = (read_result(study.folder / f"work/kinetics/ward/{name}.csv") for name in ("subject_rows", "fitted"))
    assert not any(code.encode() in study.read_bytes("results", "logs") for code in set(rows["subject"]))
    coded = table.iloc[rows["row"] - 2].assign(subject=rows["subject"].to_numpy())
    both = coded.merge(fitted.query("model == 'independent'"), on=["subject", "biomarker", "time_days"])
    assert len(both) == len(table)
    np.testing.assert_allclose(both["value_x"], both["value_y"])


def test_a_stratum_with_one_biomarker_skips_kronecker_and_labels_stay_text(ward):
    study, *_ = ward
    fits = study.table("kinetics/ward/diagnostics", text=["stratum"])[["stratum", "model"]]
    assert fits.to_numpy().tolist() == [["01", "independent"], ["01", "kronecker"], ["02", "independent"]]
    assert "The kronecker model was skipped in stratum 02" in report(study)
    assert "<b>$x$" not in report(study)
    assert "log_rho_m1" not in set(study.table("kinetics/ward/population")["parameter"])


def test_the_shared_copy_says_nothing_of_a_small_stratum_or_of_the_last_visit(ward):
    study, *_ = ward
    for name in ("population", "curves", "curve_parameters", "covariance", "prior_curves"):
        assert study.table(f"kinetics/ward/{name}")["median"].isna().all()
        assert read_result(study.folder / f"work/exact/kinetics/ward/{name}.csv")["median"].notna().all()
    assert study.table("kinetics/ward/data_summary")[["n_rows", "last_day"]].isna().all(axis=None)
    assert "too few subjects to be shared" in report(study)
    assert "its decay comes mostly from the priors" not in report(study)


def test_no_result_depends_on_the_key(ward):
    study, *_ = ward
    before, codes = study.results(), (study.folder / "work/kinetics/ward/subject_rows.csv").read_bytes()
    (study.folder / "data/private/pseudonym.key").unlink()
    study.run("--forcerun", "kinetics_data")
    assert (study.folder / "work/kinetics/ward/subject_rows.csv").read_bytes() != codes
    assert study.results() == before


def test_other_days_to_predict_need_no_new_fit(ward):
    study, config, *_ = ward
    study.configure(config | {"kinetics": {"ward": config["kinetics"]["ward"] | {"predict_times": [0, 10]}}})
    jobs = study.run("--dry-run", "results/kinetics/ward/curves.csv").jobs
    study.configure(config)
    assert jobs == ["kinetics_tables"]


def test_a_bad_row_gets_one_line(load):
    with pytest.raises(InputError) as refusal:
        load("subject,biomarker,time_days,value\np,A,0,1\nq,A,-3,2\n")
    assert str(refusal.value) == (
        "titres.csv, row 3, column 'time_days': the value is negative. Count days from the start of the rise."
    )


def test_a_short_fit_of_the_nepal_study_finds_the_mode_that_holds_the_mass(load):
    """The other has a noise SD of 0.41 and an SD of log t1 of 0.9. The figures are from a long run."""
    columns = {"subject": "person_id", "biomarker": "antigen_iso", "time": "dayssincefeveronset", "value": "result"}
    own = {"noise": "normal", "sampler": {"chains": 2, "warmup": 250, "max_draws": 400}}
    settings, data = load(unshipped("data/kinetics/nepal_sees.csv"), columns=columns, **own)
    priors = Priors.of(settings.priors, "kronecker", data.panels[0])
    posterior = sample(data.panels[0], priors, stream(1), settings.sampler)
    means = dict(zip(quantity_names(posterior.keys), posterior.quantities.mean(axis=(1, 2)), strict=True))
    assert means["noise_sd HlyE_IgA"] == pytest.approx(0.289, abs=2 * 0.022)  # two posterior SDs
    assert means["sd HlyE_IgA log_t1"] == pytest.approx(1.56, abs=2 * 0.16)
    assert means["cor_biomarker HlyE_IgA:HlyE_IgG"] == pytest.approx(0.848, abs=2 * 0.025)
    assert not posterior.converged
