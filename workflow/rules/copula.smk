# Needs: the paper's equation and counts, and the cohort if there is one. Makes: modelled distributions of profiles.


rule copula_fit:
    """Which correlations among the predictors reproduce the paper, and are they the cohort's?"""
    input:
        settings=settings(
            "copula_fit",
            reported=pick("copula", "prevalence", "auc", "auc_se"),
            seed=SEED,
            min_cell=MIN_CELL,
            **pick("copula", "structures"),
            **pick("baseline", "published"),
        ),
        cohort=rules.cohort_tables.output.cohort if CONFIG["cohort"] else [],
    output:
        fit="results/copula/fit.csv",
        parameters="results/copula/parameters.csv",
        targets="results/copula/targets.csv",
        correlations="results/copula/correlations.csv",
        scan="results/copula/scan.csv",
        profile_probabilities="results/copula/profile_probabilities.csv",
        provenance="results/copula/provenance.json",
        fits="work/copula/fits.pkl",
    log:
        "logs/copula_fit.log",
    priority: 2
    resources:
        mem_mb=1000,
        runtime=30,
    script:
        "../../scripts/steps/copula_fit.py"


rule copula_ensemble:
    """Which other correlations fit the paper about as well?"""
    input:
        settings=settings("copula_ensemble", seed=SEED, **CONFIG["copula"]["ensemble"]),
        fits=rules.copula_fit.output.fits,
    output:
        ensemble="results/copula/ensemble.csv",
        ensemble_members="results/copula/ensemble_members.csv",
        ensemble_traces="results/copula/ensemble_traces.csv",
        provenance="results/copula/ensemble.provenance.json",
        distribution="work/copula/ensemble.pkl",
    log:
        "logs/copula_ensemble.log",
    priority: 2
    resources:
        mem_mb=500,
        runtime=30,
    script:
        "../../scripts/steps/copula_ensemble.py"


rule copula_figures:
    """Distance from each target, the correlations, and the ensemble's ranges and traces."""
    input:
        settings=settings(
            "copula_figures", figures=FIGURES, simulated=SYNTHETIC, structure=CONFIG["copula"]["ensemble"]["structure"]
        ),
        targets=rules.copula_fit.output.targets,
        correlations=rules.copula_fit.output.correlations,
        ensemble=rules.copula_ensemble.output.ensemble,
        traces=rules.copula_ensemble.output.ensemble_traces,
    output:
        targets=figure("results/copula/targets"),
        correlations=figure("results/copula/correlations"),
        ensemble=figure("results/copula/ensemble"),
        traces=figure("results/copula/traces"),
    log:
        "logs/copula_figures.log",
    localrule: True
    script:
        "../../scripts/steps/copula_figures.py"


rule copula:
    """The copula section."""
    input:
        publish(
            "copula",
            rules.copula_fit.output,
            rules.copula_ensemble.output,
            rules.copula_figures.output,
            settings=CONFIG["copula"]["ensemble"],
            synthetic=SYNTHETIC,
        ),
