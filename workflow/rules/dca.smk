# Needs: the cohort, the baseline, and the copula if there is one. Makes: decision curves and the MCID.

DCA_POLICY = policy("dca", exact=STAND_IN)


rule dca_tables:
    """Is the clinical model useful? Net benefit at each risk threshold, and the gain that would matter."""
    input:
        settings=settings("dca", dca=CONFIG["dca"]),
        baseline=rules.baseline_refit.output.baseline,
        decisions=rules.baseline_decisions.output.decisions,
        ensemble="work/copula/ensemble.pkl" if CONFIG["copula"] else [],
        policy=DCA_POLICY,
    output:
        verdict=copies("results/dca/verdict.csv"),
        complete_cases_verdict=copies("results/dca/complete_cases_verdict.csv"),
        imputation_summary=copies("results/dca/imputation_summary.csv"),
        recalibration=copies("results/dca/recalibration.csv"),
        summary=copies("results/dca/summary.csv"),
        curves=copies("results/dca/curves.csv"),
        provenance=copies("results/dca/provenance.json"),
    log:
        "logs/dca_tables.log",
    resources:
        mem_mb=2000,
        runtime=30,
    script:
        "../../scripts/steps/dca_tables.py"


rule dca_figures:
    """The decision curve, and true positives, false positives and MCID by threshold."""
    input:
        settings=settings(
            "dca_figures",
            figures=COHORT_FIGURES,
            simulated=SYNTHETIC,
            **pick("baseline", "use"),
            **pick("dca", "thresholds"),
        ),
        curves=rules.dca_tables.output.curves,
        policy=DCA_POLICY,
    output:
        decision_curve=figure("results/dca/decision_curve"),
        yields=figure("results/dca/yields"),
    log:
        "logs/dca_figures.log",
    localrule: True
    script:
        "../../scripts/steps/dca_figures.py"


rule dca:
    """The decision-curve section."""
    input:
        publish(
            "dca",
            rules.dca_tables.output,
            rules.dca_figures.output,
            settings={
                **pick("dca", "mcid_fraction", "tests_per_case"),
                **pick("baseline", "interval", "bootstrap"),
                **pick("cohort", "patient"),
            },
            synthetic=SYNTHETIC,
            horizon=HORIZON,
        ),
