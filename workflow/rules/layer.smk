# Needs: for each scenario, whichever of the cohort, its equations, the copula and the evidence it uses.
# Makes: what the markers would add to the clinical score.
from netgain.analyses.layer.columns import COLUMNS as LAYER_TABLES, DRAWN as LAYER_DRAWN
from netgain.analyses.layer.plan import figures_of, inputs_needed
from netgain.analyses.layer.settings_plans import plan_scenarios
from netgain.analyses.layer.options import ScenarioPlan
from netgain.core.typed import typed

LAYER_PLANS = plan_scenarios(CONFIG)
LAYER_TYPED = {name: typed(ScenarioPlan, plan) for name, plan in LAYER_PLANS.items()}
LAYER_FIGURES = figures_of(LAYER_TYPED)
# A scenario neither waits for nor reruns with an input that it does not need.
LAYER_NEEDS = {name: inputs_needed(plan) for name, plan in LAYER_TYPED.items()}
LAYER_ON_COHORT = any("cohort" in needs for needs in LAYER_NEEDS.values())
LAYER_SYNTHETIC = SYNTHETIC and LAYER_ON_COHORT
LAYER_HORIZON = HORIZON if LAYER_ON_COHORT else None
LAYER_ON_PILOT = any(plan.cohort for plan in LAYER_TYPED.values())
LAYER_POLICY = policy("layer", exact=(STAND_IN and not LAYER_ON_PILOT) or not LAYER_ON_COHORT)
# The analyses under `models` that measure a panel.
LAYER_LINKS = CONFIG["derived"]["layer"]


rule layer_scenario:
    """What would the markers add to the clinical score, under one scenario's assumptions?"""
    input:
        settings=settings.each("layer", LAYER_PLANS),
        cohort=branch(lambda wildcards: "cohort" in LAYER_NEEDS[wildcards.name], "work/cohort/cohort.pkl"),
        equations=branch(lambda wildcards: "cohort" in LAYER_NEEDS[wildcards.name], "work/baseline/equations.pkl"),
        ensemble=branch(lambda wildcards: "ensemble" in LAYER_NEEDS[wildcards.name], "work/copula/ensemble.pkl"),
        evidence=branch(lambda wildcards: "evidence" in LAYER_NEEDS[wildcards.name], "work/evidence/evidence.pkl"),
    output:
        outcome="work/layer/{name}.pkl",
    log:
        "logs/layer/{name}.log",
    resources:
        mem_mb=1500,
        runtime=60,
    script:
        "../../scripts/steps/layer_scenario.py"


rule layer_tables:
    """The scenarios' results side by side."""
    input:
        **{f"scenario_{name}": f"work/layer/{name}.pkl" for name in LAYER_PLANS},
        settings=settings("layer_tables", layer=CONFIG["layer"], seed=SEED),
        policy=LAYER_POLICY,
    output:
        **{name: copies(f"results/layer/{name}.csv") for name in LAYER_TABLES},
        provenance=copies("results/layer/provenance.json"),
    log:
        "logs/layer_tables.log",
    localrule: True
    script:
        "../../scripts/steps/layer_tables.py"


if LAYER_LINKS:

    rule layer_score:
        """The cohort with a panel's score under the layer's weights, for an analysis that measures it."""
        input:
            settings=settings.each("layer_score", LAYER_LINKS),
            cohort="work/cohort/cohort.pkl",
            scenario=lambda wildcards: f"work/layer/{LAYER_LINKS[wildcards.name]['scenario']}.pkl",
        output:
            cohort="work/layer/scored/{name}.pkl",
        log:
            "logs/layer_score/{name}.log",
        localrule: True
        script:
            "../../scripts/steps/layer_score.py"

    rule layer_found:
        """Was the gain that was predicted found, once the markers were measured?"""
        input:
            **{f"scenario_{link['scenario']}": f"work/layer/{link['scenario']}.pkl" for link in LAYER_LINKS.values()},
            **{f"added_{name}": copies(f"results/models/{name}/added_value.csv") for name in LAYER_LINKS},
            settings=settings("layer_found", links=LAYER_LINKS, **pick("layer", "interval")),
            policy=LAYER_POLICY,
        output:
            found=copies("results/layer/found.csv"),
            provenance=copies("results/layer/found.provenance.json"),
        log:
            "logs/layer_found.log",
        localrule: True
        script:
            "../../scripts/steps/layer_found.py"


rule layer_figures:
    """The gain against the MCID: by threshold, term, stratum and scheme; power; and predicted against found."""
    input:
        **{name: copies(f"results/layer/{name}.csv") for name in LAYER_DRAWN},
        settings=settings(
            "layer_figures",
            figures=FIGURES | {"horizon": LAYER_HORIZON},
            simulated=LAYER_SYNTHETIC,
            scenarios=LAYER_FIGURES,
        ),
        found=rules.layer_found.output.found if LAYER_LINKS else [],
        policy=LAYER_POLICY,
    output:
        **{name: figure(f"results/layer/{name}") for name in LAYER_FIGURES},
        found=figure("results/layer/found") if LAYER_LINKS else [],
    log:
        "logs/layer_figures.log",
    localrule: True
    script:
        "../../scripts/steps/layer_figures.py"


rule layer:
    """The added marker's section."""
    input:
        publish(
            "layer",
            rules.layer_tables.output,
            rules.layer_found.output if LAYER_LINKS else [],
            rules.layer_figures.output,
            settings={"plans": LAYER_PLANS, "figures": LAYER_FIGURES, "links": LAYER_LINKS},
            synthetic=LAYER_SYNTHETIC,
            horizon=LAYER_HORIZON,
        ),
