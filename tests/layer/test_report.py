"""The report's section and its figures, for configs unlike the demo's."""

import pandas as pd
import pytest

from layer.building import saved, tables_of
from netgain.analyses.layer.columns import DRAWN, TEXT
from netgain.analyses.layer.figures import FIGURES, ScenarioTables
from netgain.analyses.layer.plan import figures_of
from netgain.analyses.layer.report import SETTINGS, section
from netgain.analyses.layer.settings_plans import plan_scenarios, typed_plans
from netgain.core.typed import typed
from netgain.figures.export import render
from netgain.report.parts import Results
from netgain.tables.writer import table_bytes
from support import checked

PROFILES = pd.DataFrame({"weight": [60, 25, 10, 5], "logit": [-4, -3.1, -2.2, -1.6], "ill": [0, 1, 0, 1]})
TERMS = {"=a$": {"frequency": 0.3}, "007": {"prevalence": 0.2}}


@pytest.fixture
def report(tmp_path, monkeypatch):
    """Publish a layer section, draw its figures and return its part of the report."""
    monkeypatch.chdir(tmp_path)
    folder = tmp_path / "results" / "layer"
    folder.mkdir(parents=True)

    def build(first, second, **layer):
        population = {"table": saved(PROFILES, tmp_path / "profiles.csv"), "admissions": 500}
        base = {"terms": TERMS, "effects": {"e": {"fixed": dict(zip(TERMS, (first, second), strict=True))}}}
        config = {
            "layer": base | {"populations": {"1": population}, "n_draws": 400, "n_studies": 20, "power": None} | layer
        }
        plans, tables = plan_scenarios(checked(config)), tables_of(config)
        for name, table in tables.items():
            (folder / f"{name}.csv").write_bytes(table_bytes(table))
        figures = figures_of(typed_plans(checked(config)))
        files = [f"results/layer/{name}" for name in (*(f"{n}.csv" for n in tables), *(f"{n}.png" for n in figures))]
        settings = typed(SETTINGS, {"plans": plans, "figures": figures, "links": {}})
        results = Results("layer", None, files, settings, synthetic=False)
        read = {name: results.table(name, text=TEXT) for name in DRAWN}
        for name, scenario in figures.items():
            (image,) = render(
                lambda n=name, s=scenario: FIGURES[n](ScenarioTables(s, **read)), ["png"], width_in=7, dpi=90
            )
            (folder / f"{name}.png").write_bytes(image)
        return section(results), tables

    return build


def test_a_strong_marker_with_known_effects_is_a_plain_yes(report):
    part, tables = report(2.5, 2, thresholds=[0.05, 0.4])
    reaches, sure, cases, research = part.answers.values()
    row = tables["gain"].query("score == 'realised'").iloc[0]
    assert reaches.sentence.endswith(f"a gain, of one net case for every {1 / row['gain']:.2g} tests; that is enough.")
    assert "flags no one there, so there is no target" in reaches.numbers
    assert "as known" in sure
    assert f"it takes {1 / row['gain']:.2g} tests" in cases
    assert "not assessed" in research


def test_the_uncertain_term_is_the_one_worth_studying(report):
    part, tables = report({"mu": 0.5, "se": 0.02}, {"mu": 1, "se": 0.6}, thresholds=[0.1], test_harm=0.003)
    assert part.answers["What is most worth studying next?"].startswith("The effect of 007.")
    assert set(tables["information"]["test_harm"].round(12)) == {0.003}


def test_a_useless_marker_needs_no_more_research(report):
    part, _ = report({"mu": 0, "se": 0.01}, 0, thresholds=[0.05])
    reaches, _, cases, research = part.answers.values()
    assert reaches.sentence == "At a risk threshold of 5% the markers would gain nothing."
    assert "nothing is gained" in cases
    assert research.startswith("More research on the effects would not change the choice, which is not to test.")


def test_every_table_and_list_at_once_with_too_few_worlds(report):
    scenario = {
        "scheme": ["global", "profile"],
        "scale": [1, {"007": 2}],
        "modifier": ["m", "none"],
        "truth": ["mean", "upper"],
        "comparator": ["marginal", "clinical"],
        "tables": ["curve", "attribution", "accuracy", "flows", "studies", "interaction"],
    }
    layer = {
        "modifiers": {"m": {"by": "ill", "ratio": 3}},
        "scenarios": {"s": scenario},
        "n_draws": 10,
        "power": {"sizes": [100, 3000]},
    }
    part, tables = report({"mu": 0.7, "se": 0.4}, 1, thresholds=[0.1, 0.02, 0.05, 0.15], **layer)
    assert all(len(table) for table in tables.values())
    assert "Raise layer.n_draws" in part.alarms[0]
    assert any("scheme `global`" in caution for caution in part.cautions)
    assert "nan" not in " ".join([*map(str, part.answers.values()), part.methods]).split()
    assert tables["gain"]["threshold"][:4].tolist() == [0.1, 0.02, 0.05, 0.15]
