# Needs: the cohort, the baseline, and the copula's ensemble for scenarios that ask for it.
# Makes: what a genetic score would have to be like to reach the MCID.

SWEEPS = CONFIG["derived"]["sweeps"]
SWEEPS_POLICY = policy("sweeps", exact=STAND_IN)


rule sweeps_compile:
    """Compile the loops for estimated weights, so that no two scenarios do. An installation does it once."""
    input:
        settings=settings("sweeps_compile"),
    output:
        compiled="work/sweeps_compiled.txt",
    log:
        "logs/sweeps_compile.log",
    priority: 1
    resources:
        mem_mb=1000,
        runtime=10,
    script:
        "../../scripts/steps/sweeps_compile.py"


rule sweeps_scenario:
    """Which architectures of one scenario reach the MCID, and where is the frontier?"""
    input:
        settings=settings.each("sweeps", SWEEPS["scenarios"]),
        cohort=rules.cohort_tables.output.cohort,
        equations=rules.baseline_refit.output.equations,
        ensemble=branch(lambda wildcards: wildcards.name in SWEEPS["ensemble"], "work/copula/ensemble.pkl"),
        compiled=branch(lambda wildcards: wildcards.name in SWEEPS["estimated"], "work/sweeps_compiled.txt"),
        policy=SWEEPS_POLICY,
    output:
        cells=copies("results/sweeps/{name}/cells.csv"),
        frontier=copies("results/sweeps/{name}/frontier.csv"),
        provenance=copies("results/sweeps/{name}/provenance.json"),
        summary="work/sweeps/{name}.pkl",
    log:
        "logs/sweeps/{name}.log",
    resources:
        mem_mb=1500,
        runtime=120,
    script:
        "../../scripts/steps/sweeps_scenario.py"


rule sweeps_summary:
    """What share of the architectures reach the MCID, in each setting of each scenario?"""
    input:
        **{f"summary_{name}": f"work/sweeps/{name}.pkl" for name in SWEEPS["scenarios"]},
        settings=settings("sweeps_summary", scenarios=list(SWEEPS["scenarios"])),
        policy=SWEEPS_POLICY,
    output:
        summary=copies("results/sweeps/summary.csv"),
        provenance=copies("results/sweeps/provenance.json"),
    log:
        "logs/sweeps_summary.log",
    localrule: True
    script:
        "../../scripts/steps/sweeps_summary.py"


rule sweeps_polygenic:
    """How strong and how accurate must a polygenic score be, and how large its discovery study?"""
    input:
        settings=settings(
            "sweeps_polygenic",
            **pick("sweeps", "thresholds", "polygenic"),
            mcid=SWEEPS["mcid"],
        ),
        cohort=rules.cohort_tables.output.cohort,
        equations=rules.baseline_refit.output.equations,
        policy=SWEEPS_POLICY,
    output:
        gain=copies("results/sweeps/polygenic_gain.csv"),
        needed=copies("results/sweeps/polygenic_needed.csv"),
        discovery=copies("results/sweeps/polygenic_discovery.csv"),
        provenance=copies("results/sweeps/polygenic.provenance.json"),
    log:
        "logs/sweeps_polygenic.log",
    resources:
        mem_mb=500,
        runtime=30,
    script:
        "../../scripts/steps/sweeps_polygenic.py"


rule sweeps_figures:
    """Heat maps of the gain, frontiers, and the polygenic curves."""
    input:
        **{f"cells_{name}": copies(f"results/sweeps/{name}/cells.csv") for name in SWEEPS["heat_map"]},
        **{f"frontier_{name}": copies(f"results/sweeps/{name}/frontier.csv") for name in SWEEPS["frontier"]},
        settings=settings(
            "sweeps_figures",
            figures=COHORT_FIGURES,
            simulated=SYNTHETIC,
            heat_map=SWEEPS["heat_map"],
            frontier=SWEEPS["frontier"],
        ),
        polygenic=rules.sweeps_polygenic.output.gain if CONFIG["sweeps"]["polygenic"] else [],
        policy=SWEEPS_POLICY,
    output:
        **{
            f"{kind}_{name}": figure(f"results/sweeps/{name}/{kind}")
            for kind in ("heat_map", "frontier")
            for name in SWEEPS[kind]
        },
        polygenic=figure("results/sweeps/polygenic") if CONFIG["sweeps"]["polygenic"] else [],
    log:
        "logs/sweeps_figures.log",
    localrule: True
    script:
        "../../scripts/steps/sweeps_figures.py"


rule sweeps:
    """The sweeps section."""
    input:
        publish(
            "sweeps",
            expand(rules.sweeps_scenario.output, name=SWEEPS["scenarios"]),
            rules.sweeps_summary.output,
            rules.sweeps_polygenic.output,
            rules.sweeps_figures.output,
            settings={
                **pick("sweeps", "thresholds", "replicates", "reliable_share", "discovery", "polygenic"),
                "scenarios": list(SWEEPS["scenarios"]),
                "estimated": SWEEPS["estimated"],
                "mcid": SWEEPS["mcid"],
            },
            synthetic=SYNTHETIC,
            horizon=HORIZON,
        ),
