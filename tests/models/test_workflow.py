import pandas as pd

from netgain.analyses.models import check as models
from netgain.analyses.sum_scores import check as sum_scores
from support import checked, demo_config, read

SMALL = {"figures": {"dpi": 50}}


def test_the_demo_is_labelled_simulated_and_an_edit_reruns_only_its_step(study):
    config = demo_config("models", "sum_scores") | SMALL
    mgus = config["models"]["mgus"]
    config["models"] = {"mgus": mgus}
    mgus["bootstrap"], mgus["decision"]["bootstrap"] = 20, 50
    study.configure(config).run()
    results = study.results()
    assert study.table("manifest")["synthetic"].all()
    assert b"simulated" in results["results/models/mgus/equations.txt"]
    for words in (
        "Simulated data",
        "The full model fits better than the “linear ig” model",
        "p-value is approximate",
        "every deviation to 0",
    ):
        assert words in results["results/report.html"].decode()
    assert len(pd.read_csv(study.folder / "work/models/mgus/risks.csv")) == 1043
    assert not any(path.endswith("/risks.csv") for path in results)
    mgus["decision"]["bootstrap"] = 60
    assert study.configure(config).run("-n").jobs == [
        "manifest",
        "models_figures",
        "models_validate",
        "paper_checklist",
        "report",
    ]


def test_awkward_analyses_of_a_users_own_table_reach_the_report(study, patients):
    patients = patients.assign(site=patients["site"].map({"a": "<b>x</b>", "b": "$a$", "c": "=1+1"}), zero=0, rule=0.3)
    patients.loc[patients["site"] == "=1+1", "y"] = 1
    patients.to_csv(study.folder / "own.csv.gz", index=False)
    formulas = {"_separated": "y ~ site + age", "1": "y ~ 1", "factor": "y ~ factor(grade)", "line": "y ~ grade"}
    decision = {"bootstrap": 0, "risk_columns": ["rule"], "prevalence": 0.1}
    config = {
        "models": {
            "odd": {"data": "own.csv.gz", "formulas": formulas, "bootstrap": 5, "decision": decision},
            "bare": {"data": "own.csv.gz", "formulas": {"m": "y ~ 1"}, "bootstrap": 0, "decision": None},
        },
        "sum_scores": {"one": {"data": "own.csv.gz", "outcome": "grade", "components": ["age", "zero"]}},
    }
    run = study.configure(config | SMALL).run()
    page = study.results()["results/report.html"].decode()
    assert "Warning: models.odd: Model _separated: the outcome is separated by 'site==1+1'" in run.output
    assert "separated by" in (study.folder / "work/exact/report.html").read_text()
    assert "separated by" not in page  # it would tell the outcome of everyone at that site
    assert "<b>x</b>" not in page
    assert "Simulated data" not in page
    assert not study.table("manifest")["synthetic"].any()
    for name in ("validation", "calibration", "penalty", "decision", "comparisons", "effects"):
        assert study.table(f"models/bare/{name}").empty


def test_a_fault_in_the_data_is_one_line_and_no_table(study):
    config = {"models": {"mgus": demo_config("models")["models"]["mgus"]}}
    config["models"]["mgus"]["levels"]["isotype"].pop()
    errors = study.configure(config).run(fails=True).errors
    assert errors[0].startswith("mgus_sim.csv, rows 2, ")
    assert "column 'isotype': the value is one that levels.isotype does not list" in errors[0]
    assert not study.results()


def test_check_fits_each_analysis(study, monkeypatch):
    monkeypatch.chdir(study.folder)
    config = checked(demo_config("models", "sum_scores"))
    assert "1,043 complete rows, event outcome >= 10-14%; fits full (18 df)" in next(models.check(config, read))
    assert list(sum_scores.check(config, read)) == [
        "sum_scores.comorbidity: 2,041 complete rows, event D30 = 1; fits sum_score (1 df), all (5 df)"
    ]
