import re

import numpy as np
import pytest

from cohorts import configured, export
from support import demo_config

SMALL = {"figures": {"dpi": 60}}


@pytest.mark.slow
def test_the_demo_runs_to_the_report_and_an_edit_reruns_only_its_own_jobs(study):
    config = demo_config("cohort", "meta") | SMALL | {"baseline": {"bootstrap": 0}, "dca": None}
    study.configure(config).run()
    page = (study.folder / "results/report.html").read_text()
    useful = study.table("meta/adnex/summary").query("quantity == 'prob_useful'")["mean"].iloc[0]
    assert f"in a new setting is {useful:.0%} at a threshold of 10%" in page
    assert "10 counts were rounded" in page
    assert "has not converged" not in page
    draws = np.load(study.folder / "work/meta/adnex/draws.npz")
    assert [values.shape for values in draws.values()] == [(64, 500)] * 9
    assert (study.folder / "results/meta/adnex/forest_sensitivity.pdf").read_bytes().startswith(b"%PDF")

    counts = study.table("../work/meta/by_year/counts")
    flow = study.table("cohort/flow").set_index("step")["count"]
    assert (counts["n_event"].sum(), counts["n_nonevent"].sum()) == (
        flow["events"],
        flow["admissions"] - flow["events"],
    )
    sensitivity = study.table("meta/by_year/forest").query("metric == 'sensitivity'")["estimate"]
    np.testing.assert_allclose(sensitivity, counts["tp"] / counts["n_event"])
    synthetic = study.table("manifest").set_index("path")["synthetic"].filter(regex="meta/.*/summary")
    assert synthetic.tolist() == [False, True]

    config["meta"]["adnex"]["forest"]["net_benefit"] = {"xlim": [0, 0.5]}
    assert set(study.configure(config).run("-n").jobs) - {"manifest", "report"} == {"meta_figures"}
    config["meta"]["by_year"]["threshold"] = 0.04
    assert study.configure(config).run("-n").jobs.count("meta_fit") == 1


def test_an_unconverged_fit_says_so_repeats_exactly_and_keeps_labels_as_text(study):
    rows = ["name,tp,tn,n_event,n_nonevent", "=1+1,9,40,9,50", "<b>x</b>,20,30,20,35", "007,5,9,5,12"]
    (study.folder / "counts.csv").write_text("\n".join(rows))
    analysis = {"data": "counts.csv", "threshold": 0.2, "prior": "wishart"}
    analysis["sampler"] = {"chains": 2, "warmup": 5, "draws": 10, "auto_resample": False}
    assert "has not converged" in study.configure({"meta": {"short": analysis}} | SMALL).run().output
    page, first = (study.folder / "results/report.html").read_text(), study.results()
    assert re.search(r"has not converged: the largest R-hat is \d", page)
    for note in ("fewer than 5 studies", "No study has any false negatives", "Wishart prior is informative"):
        assert note in page
    assert "<b>x</b>" not in page
    assert b"'=1+1" in first["results/meta/short/forest.csv"]
    assert b"needs_more_sampling,True" in first["results/meta/short/settings.csv"]
    assert study.run("results/meta/short/summary.csv", "--force").jobs == ["meta_fit"]
    tables = {path: content for path, content in first.items() if re.fullmatch(r"results/meta/.*\.csv", path)}
    assert len(tables) == 8
    assert tables.items() <= study.results().items()


def test_real_sites_get_an_exact_report_and_one_to_share_that_may_be_blank(study):
    rows = export().assign(ward=np.resize(["North", "South", "East"], 600))
    rows.loc[:1, "ward"] = "Annexe"
    rows.loc[2:9, ["ward", "age"]] = ["West", None]
    analysis = {
        "from_cohort": {"by": "ward", "add": "age"},
        "sampler": {"warmup": 20, "draws": 20, "auto_resample": False},
    }
    sections = {"baseline": {"bootstrap": 0}, "dca": {"thresholds": [0.99, 0.15]}, "meta": {"wards": analysis}}
    config = configured(rows, study.folder, cohort={"incomplete": "drop"}, **sections, **SMALL)
    for min_cell, shown in ((5, "the same as treating no one in every ward"), (200, "too few events or non-events")):
        study.configure(config | {"disclosure": {"min_cell": min_cell}}).run()
        page = (study.folder / "results/report.html").read_text()
        assert shown in page
        assert not re.search(r"\bnan\b", re.sub('src="[^"]*"', "", page))
        assert b"Annexe" not in study.read_bytes("results", "logs")
    exact = (study.folder / "work/exact/report.html").read_text()
    assert "Annexe" in exact
    assert "8 rows had to be dropped for a missing value. Nothing is left of ward West." in exact
    assert exact.index("In the average ward, adding age") < exact.index("be useful in a new ward?")
    assert "At 15% the probability of being useful is" in exact
    assert study.table("meta/wards/verdict")["threshold"].tolist() == [0.99, 0.15]
