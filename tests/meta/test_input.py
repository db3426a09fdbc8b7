import numpy as np
import pandas as pd
import pytest
import yaml

from netgain.analyses.meta.analysis import check_centers
from netgain.analyses.meta.studies import read_studies, with_labels
from netgain.errors import InputError
from netgain.pipeline.check import check_study
from support import ROOT, checked, read

GOOD = [9, 40, 10, 50]


@pytest.mark.parametrize(
    ("row", "column", "problem"),
    [
        (["", 40, 10, 50], "tp", "is missing"),
        ([9, "forty", 10, 50], "tn", "is not a finite number"),
        ([9, 40, 10, -50], "n_nonevent", "is negative"),
        ([10.6, 40, 10, 50], "tp", "is greater than 'n_event'"),
        ([9, 51, 10, 50], "tn", "is greater than 'n_nonevent'"),
        ([0, 0, 0.4, 0], "n_event", "the study is empty"),
        ([9, 40, 1e30, 50], "n_event", "above the limit"),
    ],
)
def test_an_impossible_count_names_its_row_and_column(row, column, problem, configured, counts_file):
    message = rf"^counts.csv, row 3, column '{column}': .*{problem}.*\(row 2 of the studies\)\.$"
    with pytest.raises(InputError, match=message):
        read_studies(configured(counts_file([GOOD, row, GOOD])), read)


def test_a_row_of_totals_is_refused(configured, counts_file):
    with pytest.raises(InputError, match=r"row 4, .* Remove this row of totals"):
        read_studies(configured(counts_file([GOOD, [5.2, 20, 6, 30], [14, 60, 16, 80]])), read)
    assert len(read_studies(configured(counts_file([GOOD, GOOD, [18, 80, 20, 100]])), read)) == 3
    assert len(read_studies(configured(counts_file(np.outer([1, 2, 3], GOOD))), read)) == 3


def test_every_faulty_column_is_listed_at_once(configured, counts_file):
    with pytest.raises(InputError) as error:
        read_studies(configured(counts_file([[11, 40, 10, 50], [9, -1, 10, 50]])), read)
    assert len(str(error.value).splitlines()) == 2


@pytest.mark.parametrize("rows", [1, 1001])
def test_too_few_or_too_many_studies_are_refused(rows, configured, counts_file):
    with pytest.raises(InputError, match="needs at least 2 and takes at most 1,000"):
        read_studies(configured(counts_file([GOOD] * rows)), read)


def test_counts_are_rounded_half_to_even_before_they_are_checked(configured, counts_file):
    studies = read_studies(configured(counts_file([[10.5, 39.5, 10, 50], [-0.2, 40, 9.7, 50]])), read)
    assert studies.counts.to_numpy().tolist() == [[10, 40, 10, 50], [0, 40, 10, 50]]
    assert studies.notes["counts_rounded"] == 4


def test_an_impossible_count_gets_one_line_with_both_row_numbers(configured, counts_file):
    with pytest.raises(InputError) as refusal:
        read_studies(configured(counts_file([GOOD, [21, 30, 20, 35]])), read)
    assert str(refusal.value) == (
        "counts.csv, row 3, column 'tp': the value is greater than 'n_event'. Mend one of them (row 2 of the studies)."
    )


def test_labels_stay_text_and_never_replace_a_result(configured, counts_file):
    file = counts_file([GOOD, GOOD], mean=["007", "NA"])
    assert read_studies(configured(file), read).labels.to_dict("list") == {"study": ["S1", "S2"]}
    studies = read_studies(configured(file, labels=["study", "mean"]), read)
    table = with_labels(studies.counts[[]].assign(row=[2, 1], mean=0.5), studies.labels)
    assert table.iloc[0].to_dict() == {"row": 2, "labels": "S2, NA", "study": "S2", "label_mean": "NA", "mean": 0.5}
    assert table["label_mean"][1] == "007"


def test_a_table_of_counts_alone_numbers_its_studies(configured, tmp_path):
    (tmp_path / "bare.csv").write_text("TP,TN,Cases,Controls\n9,40,10,50\n8,30,9,35\n")
    settings = configured(tmp_path / "bare.csv", columns={"n_event": "cases", "n_nonevent": "controls"})
    assert read_studies(settings, read).labels["study"].tolist() == ["Study 1", "Study 2"]
    with pytest.raises(InputError, match="has no column 'n_event'"):
        read_studies(configured(tmp_path / "bare.csv"), read)


@pytest.mark.parametrize(("low", "problem"), [(95, "is above the upper limit"), (-3, "is no sensitivity")])
def test_impossible_reported_limits_are_refused(low, problem, configured, counts_file):
    file = counts_file([GOOD, GOOD], low=[80, low], high=[99, 90])
    with pytest.raises(InputError, match=f"row 3, column 'low': the value {problem}"):
        read_studies(configured(file, forest={"sensitivity": {"lower": "low", "upper": "high"}}), read)


def test_a_centre_beyond_the_studies_is_refused(configured):
    settings = configured(voi={"centers": [7, 2]})
    with pytest.raises(InputError, match=r"meta.a.voi.centers lists row 7, but the studies are rows 1 to 6"):
        check_centers(read_studies(settings, read), settings.voi, "a")


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"threshold": 10}, "threshold is 10; it must be above 0 and below 1"),
        ({"from_cohort": "year"}, "either `data`"),
        ({"prior": {"mu_eta": 1}}, "mu_eta is not a setting. Did you mean 'mu_etap'"),
        ({"prior": {"df": 5}}, "df is not a setting of the weak prior"),
        ({"prior": {"type": "wishart", "mu_etap": 1}}, "mu_etap is not a setting of the wishart prior"),
        ({"prior": {"a_csp": 0.5, "b_csp": 0.5}}, "must be below b_csp"),
        ({"prior": {"type": "wishart", "df": 2}}, "df is 2; it must be above 2"),
        ({"prior": {"type": "wishart", "scale": [[1, 2, 0], [2, 1, 0], [0, 0, 1]]}}, "positive definite"),
        ({"prior": {"type": "wishart", "scale": [[1, 0.5, 0], [0, 1, 0], [0, 0, 1]]}}, "symmetric"),
        ({"prior": {"type": "wishart", "precision": [1, [0, 1, 0], 1]}}, "positive definite"),
        ({"voi": {"centers": [0]}}, "Rows count from 1"),
        ({"voi": {"centers": "some"}}, "Write all, none, or a list"),
        ({"sampler": {"chains": 1000, "draws": 5000}}, "the limit is 2,000,000"),
        ({"columns": {"tp": "TN"}}, "one column for two counts"),
        ({"forest": {"net_benefit": {"xlim": [1, 0]}}}, "the first limit must be below"),
        ({"forest": {"sensitivity": {"lower": "low"}}}, "both `lower` and `upper`"),
    ],
)
def test_a_bad_setting_is_named(keys, message, configured):
    with pytest.raises(InputError, match=f"^meta.a.*{message}"):
        configured(**keys)


def test_shorthands_are_written_out(configured):
    settings = configured(prior={"type": "wishart", "scale": [1, 2, 3], "mean": "1e0"}, voi=False)
    assert vars(settings.prior) == {
        "type": "wishart",
        "scale": [[1, 0, 0], [0, 2, 0], [0, 0, 3]],
        "mean": [1, 1, 1],
        "precision": [[0.001, 0, 0], [0, 0.001, 0], [0, 0, 0.001]],
        "df": 3,
    }
    assert not settings.voi.enabled
    assert [configured(voi={"centers": rows}).voi.centers for rows in ("none", 3, [4, 1])] == [[], [3], [1, 4]]
    assert checked({"meta": {"dropped": None}})["meta"] == {}


def test_a_study_listed_twice_is_warned_of_in_check_too(tmp_path):
    six = pd.read_csv(ROOT / "data/meta/adnex_six.csv")
    pd.concat([six, six.iloc[[1]].assign(publication="A later paper")]).to_csv(tmp_path / "twice.csv", index=False)
    config = {"meta": {"a": {"data": str(tmp_path / "twice.csv"), "threshold": 0.1}}}
    (tmp_path / "config.yaml").write_text(yaml.safe_dump(config))
    (_, warning), problems = check_study(tmp_path / "config.yaml", ROOT)
    assert warning.startswith("Warning: ")
    assert "studies 2 and 7 have the same four counts" in warning
    assert not problems


def test_small_studies_may_agree_by_chance_unless_they_share_a_name(configured, counts_file):
    rows = [[3, 9, 4, 12], [50, 60, 70, 80], [3, 9, 4, 12]]
    assert not read_studies(configured(counts_file(rows)), read).notes["listed_twice"]
    with pytest.warns(UserWarning, match="studies 1 and 3"):
        read_studies(configured(counts_file(rows, study=["a", "b", "A"])), read)
