# Needs: the cohort. Makes: the equations that later sections build on, and the refit's tables.

BASELINE_POLICY = policy("baseline", exact=STAND_IN)
THRESHOLDS = CONFIG["derived"]["dca"]["thresholds"]
GRID = CONFIG["dca"]["grid"] if CONFIG["dca"] else []


rule baseline_refit:
    """The clinical model's coefficients, with patient-clustered errors and bootstrap intervals."""
    input:
        settings=settings("baseline", baseline=CONFIG["baseline"], seed=SEED),
        cohort=rules.cohort_tables.output.cohort,
        policy=BASELINE_POLICY,
    output:
        coefficients=copies("results/baseline/coefficients.csv"),
        calibration=copies("results/baseline/calibration.csv"),
        published_counts=copies("results/baseline/published_counts.csv"),
        table_one=copies("results/baseline/table_one.csv"),
        odds_ratios=copies("results/baseline/odds_ratios.csv"),
        equation=copies("results/baseline/equation.csv"),
        further_equations=copies("results/baseline/further_equations.csv"),
        cause_hazards=copies("results/baseline/cause_hazards.csv"),
        inputs=copies("results/baseline/inputs.csv"),
        provenance=copies("results/baseline/provenance.json"),
        equations="work/baseline/equations.pkl",
        baseline="work/baseline/baseline.pkl",
    log:
        "logs/baseline_refit.log",
    threads: threads_for(settings)
    resources:
        mem_mb=2000,
        runtime=30,
    script:
        "../../scripts/steps/baseline_refit.py"


rule baseline_decisions:
    """Whom does the model flag in each resample, at every threshold?"""
    input:
        settings=settings("baseline_decisions", thresholds=THRESHOLDS, grid=GRID),
        cohort=rules.cohort_tables.output.cohort,
        baseline=rules.baseline_refit.output.baseline,
    output:
        decisions="work/baseline/decisions.pkl",
        net_benefit="work/baseline/net_benefit.pkl",
    log:
        "logs/baseline_decisions.log",
    threads: threads_for(settings)
    resources:
        mem_mb=2000,
        runtime=30,
    script:
        "../../scripts/steps/baseline_decisions.py"


rule baseline_performance:
    """How well does the model discriminate and decide, and how much of that is optimism?"""
    input:
        settings=settings("baseline_performance", thresholds=THRESHOLDS),
        baseline=rules.baseline_refit.output.baseline,
        net_benefit=rules.baseline_decisions.output.net_benefit,
        policy=BASELINE_POLICY,
    output:
        performance=copies("results/baseline/performance.csv"),
        published_performance=copies("results/baseline/published_performance.csv"),
        provenance=copies("results/baseline/performance.provenance.json"),
    log:
        "logs/baseline_performance.log",
    resources:
        mem_mb=2000,
        runtime=30,
    script:
        "../../scripts/steps/baseline_performance.py"


rule baseline_figures:
    """The coefficients against the published ones, calibration, odds ratios, a nomogram and a calculator."""
    input:
        settings=settings(
            "baseline_figures",
            figures=COHORT_FIGURES,
            simulated=SYNTHETIC,
            thresholds=THRESHOLDS,
            **pick("baseline", "interval"),
        ),
        coefficients=rules.baseline_refit.output.coefficients,
        calibration=rules.baseline_refit.output.calibration,
        odds_ratios=rules.baseline_refit.output.odds_ratios,
        equation=rules.baseline_refit.output.equation,
        further_equations=rules.baseline_refit.output.further_equations,
        cause_hazards=rules.baseline_refit.output.cause_hazards,
        inputs=rules.baseline_refit.output.inputs,
        policy=BASELINE_POLICY,
    output:
        coefficients=figure("results/baseline/coefficients"),
        calibration=figure("results/baseline/calibration"),
        odds_ratios=figure("results/baseline/odds_ratios"),
        nomogram=figure("results/baseline/nomogram"),
        calculator=shown(copies("results/baseline/calculator.html")),
    log:
        "logs/baseline_figures.log",
    localrule: True
    script:
        "../../scripts/steps/baseline_figures.py"


rule baseline_follow_up:
    """With a time-to-event outcome: how long was the follow-up, and are the hazards proportional?"""
    input:
        settings=settings("baseline_follow_up"),
        baseline=rules.baseline_refit.output.baseline,
        policy=BASELINE_POLICY,
    output:
        follow_up=copies("results/baseline/follow_up.csv"),
        incidence=copies("results/baseline/incidence.csv"),
        hazard_ratios=copies("results/baseline/hazard_ratios.csv"),
        proportional_hazards=copies("results/baseline/proportional_hazards.csv"),
        follow_up_warnings=copies("results/baseline/follow_up_warnings.csv"),
        provenance=copies("results/baseline/follow_up.provenance.json"),
        baseline_hazard="work/baseline/baseline_hazard.csv",
    log:
        "logs/baseline_follow_up.log",
    resources:
        mem_mb=2000,
        runtime=20,
    script:
        "../../scripts/steps/baseline_follow_up.py"


rule baseline_follow_up_figures:
    """Cumulative incidence in groups of predicted risk, and hazard ratios."""
    input:
        settings=settings(
            "baseline_follow_up_figures",
            figures=FIGURES,
            simulated=SYNTHETIC,
            **pick("cohort", "survival"),
            **pick("baseline", "interval"),
        ),
        curves=rules.baseline_follow_up.output.incidence,
        ratios=rules.baseline_follow_up.output.hazard_ratios,
        inputs=rules.baseline_refit.output.inputs,
        policy=BASELINE_POLICY,
    output:
        incidence=figure("results/baseline/incidence"),
        hazard_ratios=figure("results/baseline/hazard_ratios"),
    log:
        "logs/baseline_follow_up_figures.log",
    localrule: True
    script:
        "../../scripts/steps/follow_up_figures.py"


rule baseline:
    """The clinical model's section."""
    input:
        publish(
            "baseline",
            rules.baseline_refit.output,
            rules.baseline_performance.output,
            rules.baseline_figures.output,
            *([rules.baseline_follow_up.output, rules.baseline_follow_up_figures.output] if HORIZON else []),
            settings=CONFIG["baseline"] | pick("cohort", "survival", "patient") | {"thresholds": THRESHOLDS},
            synthetic=SYNTHETIC,
            horizon=HORIZON,
        ),
