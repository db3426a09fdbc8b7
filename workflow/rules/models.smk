# Needs: each named analysis's files, or the cohort. Makes: its fits, verdicts, validation and decision curves.
from netgain.analyses.models.settings import step_settings as model_settings

MODELS = model_settings(CONFIG)
MODELS_POLICY = policy("models", exact={name: own["exact"] for name, own in CONFIG["models"].items()})


rule models_fit:
    """Each formula's fit, indices and equation, all on the same rows, with any gaps imputed."""
    input:
        settings=settings.each("models_fit", MODELS["fit"]),
        cohort=lambda wildcards: (
            []
            if CONFIG["models"][wildcards.name]["data"]
            else CONFIG["models"][wildcards.name].get("rows", "work/cohort/cohort.pkl")
        ),
        policy=MODELS_POLICY,
    output:
        samples=copies("results/models/{name}/samples.csv"),
        describe=copies("results/models/{name}/describe.csv"),
        frequencies=copies("results/models/{name}/frequencies.csv"),
        missing=copies("results/models/{name}/missing.csv"),
        missing_patterns=copies("results/models/{name}/missing_patterns.csv"),
        never_recorded=copies("results/models/{name}/never_recorded.csv"),
        imputation=copies("results/models/{name}/imputation.csv"),
        imputation_summary=copies("results/models/{name}/imputation_summary.csv"),
        fit=copies("results/models/{name}/fit.csv"),
        coefficients=copies("results/models/{name}/coefficients.csv"),
        knots=copies("results/models/{name}/knots.csv"),
        risk_histogram=copies("results/models/{name}/risk_histogram.csv"),
        warnings=copies("results/models/{name}/warnings.csv"),
        equations=copies("results/models/{name}/equations.txt"),
        provenance=copies("results/models/{name}/provenance.json"),
        risks="work/models/{name}/risks.csv",
        analysis="work/models/{name}/analysis.pkl",
    log:
        "logs/models_fit/{name}.log",
    resources:
        mem_mb=4000,
        runtime=20,
    script:
        "../../scripts/steps/models_fit.py"


rule models_compare:
    """What does each model add to its base, which terms matter, and would a penalty help?"""
    input:
        settings=settings.each("models_compare", MODELS["compare"]),
        analysis=rules.models_fit.output.analysis,
        policy=MODELS_POLICY,
    output:
        anova=copies("results/models/{name}/anova.csv"),
        comparisons=copies("results/models/{name}/comparisons.csv"),
        risk_difference=copies("results/models/{name}/risk_difference.csv"),
        effects=copies("results/models/{name}/effects.csv"),
        penalty=copies("results/models/{name}/penalty.csv"),
        proportional_odds=copies("results/models/{name}/proportional_odds.csv"),
        table_one=copies("results/models/{name}/table_one.csv"),
        odds_ratios=copies("results/models/{name}/odds_ratios.csv"),
        equation=copies("results/models/{name}/equation.csv"),
        further_equations=copies("results/models/{name}/further_equations.csv"),
        cause_hazards=copies("results/models/{name}/cause_hazards.csv"),
        inputs=copies("results/models/{name}/inputs.csv"),
        provenance=copies("results/models/{name}/compare.provenance.json"),
    log:
        "logs/models_compare/{name}.log",
    resources:
        mem_mb=4000,
        runtime=30,
    script:
        "../../scripts/steps/models_compare.py"


rule models_validate:
    """Is each model useful and calibrated, in each sample and subgroup, and does it add enough to its base?"""
    input:
        settings=settings.each("models_validate", MODELS["validate"]),
        analysis=rules.models_fit.output.analysis,
        policy=MODELS_POLICY,
    output:
        verdict=copies("results/models/{name}/verdict.csv"),
        subgroup_verdict=copies("results/models/{name}/subgroup_verdict.csv"),
        added_value=copies("results/models/{name}/added_value.csv"),
        complete_cases_verdict=copies("results/models/{name}/complete_cases_verdict.csv"),
        complete_cases_added_value=copies("results/models/{name}/complete_cases_added_value.csv"),
        decision=copies("results/models/{name}/decision.csv"),
        decision_difference=copies("results/models/{name}/decision_difference.csv"),
        performance=copies("results/models/{name}/performance.csv"),
        performance_difference=copies("results/models/{name}/performance_difference.csv"),
        calibration_curve=copies("results/models/{name}/calibration_curve.csv"),
        risks_by_outcome=copies("results/models/{name}/risks_by_outcome.csv"),
        updating=copies("results/models/{name}/updating.csv"),
        updating_decision=copies("results/models/{name}/updating_decision.csv"),
        updated_equation=copies("results/models/{name}/updated_equation.csv"),
        evpi=copies("results/models/{name}/evpi.csv"),
        instability=copies("results/models/{name}/instability.csv"),
        instability_range=copies("results/models/{name}/instability_range.csv"),
        validation_warnings=copies("results/models/{name}/validation_warnings.csv"),
        validation=copies("results/models/{name}/validation.csv"),
        calibration=copies("results/models/{name}/calibration.csv"),
        calibration_summary=copies("results/models/{name}/calibration_summary.csv"),
        provenance=copies("results/models/{name}/validate.provenance.json"),
    log:
        "logs/models_validate/{name}.log",
    threads: threads_for(settings)
    resources:
        mem_mb=4000,
        runtime=120,
    script:
        "../../scripts/steps/models_validate.py"


rule models_figures:
    """Gains, decision curves, calibration, performance, effects, risks, a nomogram and a calculator."""
    input:
        settings=settings.each("models_figures", MODELS["figures"]),
        risk_histogram=rules.models_fit.output.risk_histogram,
        imputation=rules.models_fit.output.imputation,
        comparisons=rules.models_compare.output.comparisons,
        risk_difference=rules.models_compare.output.risk_difference,
        effects=rules.models_compare.output.effects,
        penalty=rules.models_compare.output.penalty,
        odds_ratios=rules.models_compare.output.odds_ratios,
        equation=rules.models_compare.output.equation,
        further_equations=rules.models_compare.output.further_equations,
        cause_hazards=rules.models_compare.output.cause_hazards,
        inputs=rules.models_compare.output.inputs,
        samples=rules.models_fit.output.samples,
        calibration=rules.models_validate.output.calibration,
        calibration_curve=rules.models_validate.output.calibration_curve,
        risks_by_outcome=rules.models_validate.output.risks_by_outcome,
        performance=rules.models_validate.output.performance,
        instability_range=rules.models_validate.output.instability_range,
        added_value=rules.models_validate.output.added_value,
        subgroup_verdict=rules.models_validate.output.subgroup_verdict,
        decision=rules.models_validate.output.decision,
        decision_difference=rules.models_validate.output.decision_difference,
        policy=MODELS_POLICY,
    output:
        calibration=figure("results/models/{name}/calibration"),
        calibration_curve=figure("results/models/{name}/calibration_curve"),
        performance=figure("results/models/{name}/performance"),
        instability=figure("results/models/{name}/instability"),
        added_value=figure("results/models/{name}/added_value"),
        effects_risk=figure("results/models/{name}/effects_risk"),
        effects_odds_ratio=figure("results/models/{name}/effects_odds_ratio"),
        risk_histogram=figure("results/models/{name}/risk_histogram"),
        risk_difference=figure("results/models/{name}/risk_difference"),
        decision=figure("results/models/{name}/decision"),
        decision_difference=figure("results/models/{name}/decision_difference"),
        imputation=figure("results/models/{name}/imputation"),
        penalty=figure("results/models/{name}/penalty"),
        flow=figure("results/models/{name}/flow"),
        odds_ratios=figure("results/models/{name}/odds_ratios"),
        nomogram=figure("results/models/{name}/nomogram"),
        calculator=shown(copies("results/models/{name}/calculator.html")),
    log:
        "logs/models_figures/{name}.log",
    localrule: True
    script:
        "../../scripts/steps/models_figures.py"


rule models_follow_up:
    """With a time-to-event outcome: how long was the follow-up, and are the hazards proportional?"""
    input:
        settings=settings.each("models_follow_up", MODELS["follow_up"]),
        analysis=rules.models_fit.output.analysis,
        policy=MODELS_POLICY,
    output:
        follow_up=copies("results/models/{name}/follow_up.csv"),
        incidence=copies("results/models/{name}/incidence.csv"),
        hazard_ratios=copies("results/models/{name}/hazard_ratios.csv"),
        proportional_hazards=copies("results/models/{name}/proportional_hazards.csv"),
        follow_up_warnings=copies("results/models/{name}/follow_up_warnings.csv"),
        provenance=copies("results/models/{name}/follow_up.provenance.json"),
        baseline_hazard="work/models/{name}/baseline_hazard.csv",
    log:
        "logs/models_follow_up/{name}.log",
    resources:
        mem_mb=2000,
        runtime=20,
    script:
        "../../scripts/steps/models_follow_up.py"


rule models_follow_up_figures:
    """Cumulative incidence in groups of predicted risk, and hazard ratios."""
    input:
        settings=settings.each("models_follow_up_figures", MODELS["follow_up_figures"]),
        curves=rules.models_follow_up.output.incidence,
        ratios=rules.models_follow_up.output.hazard_ratios,
        inputs=rules.models_compare.output.inputs,
        effects=rules.models_compare.output.effects,
        policy=MODELS_POLICY,
    output:
        incidence=figure("results/models/{name}/incidence"),
        hazard_ratios=figure("results/models/{name}/hazard_ratios"),
        effects_hazard_ratio=figure("results/models/{name}/effects_hazard_ratio"),
    log:
        "logs/models_follow_up_figures/{name}.log",
    localrule: True
    script:
        "../../scripts/steps/follow_up_figures.py"


rule models:
    """The model-comparison section."""
    input:
        [
            publish(
                "models",
                rules.models_fit.output,
                rules.models_compare.output,
                rules.models_validate.output,
                rules.models_figures.output,
                *(
                    [rules.models_follow_up.output, rules.models_follow_up_figures.output]
                    if analysis["survival"]
                    else []
                ),
                name=name,
                settings=MODELS["report"][name],
                synthetic=analysis["simulated"],
                horizon=horizon_words(analysis),
            )
            for name, analysis in CONFIG["models"].items()
        ],
