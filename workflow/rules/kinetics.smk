# Needs: each analysis's long table, or its recipe for a simulated one. Makes: the population's curves, their
# covariance and the checks of each fit. Whatever shows single subjects or rows stays under work/.
from netgain.analyses.kinetics.settings import step_settings as kinetics_settings

KINETICS = CONFIG["kinetics"]
KINETICS_SETTINGS = {step: settings.each(f"kinetics_{step}", own) for step, own in kinetics_settings(CONFIG).items()}
KINETICS_FITS = {
    name: {model: f"work/kinetics/{name}/{model}.pkl" for model in own["models"]} for name, own in KINETICS.items()
}
KINETICS_POLICY = policy("kinetics", exact={name: bool(own["simulate"]) for name, own in KINETICS.items()})


rule kinetics_data:
    """Which measurements are fitted, and which are censored or left out?"""
    input:
        settings=KINETICS_SETTINGS["data"],
        policy=KINETICS_POLICY,
    output:
        data_summary=copies("results/kinetics/{name}/data_summary.csv"),
        provenance=copies("results/kinetics/{name}/data.provenance.json"),
        subject_rows="work/kinetics/{name}/subject_rows.csv",
        simulated="work/kinetics/{name}/simulated.csv",
        data="work/kinetics/{name}/data.pkl",
    log:
        "logs/kinetics_data/{name}.log",
    resources:
        mem_mb=3000,
        runtime=10,
    script:
        "../../scripts/steps/kinetics_data.py"


rule kinetics_priors:
    """Before any fit: what curves do the priors allow, and how many of them are plausible?"""
    input:
        settings=KINETICS_SETTINGS["priors"],
        data=rules.kinetics_data.output.data,
        policy=KINETICS_POLICY,
    output:
        priors=copies("results/kinetics/{name}/priors.csv"),
        prior_curves=copies("results/kinetics/{name}/prior_curves.csv"),
        prior_checks=copies("results/kinetics/{name}/prior_checks.csv"),
        provenance=copies("results/kinetics/{name}/priors.provenance.json"),
    log:
        "logs/kinetics_priors/{name}.log",
    resources:
        mem_mb=1000,
        runtime=10,
    script:
        "../../scripts/steps/kinetics_priors.py"


rule kinetics_compile:
    """Compile the sampler while other jobs run, so that no two fits do. An installation does it once."""
    input:
        settings=settings("kinetics_compile"),
    output:
        compiled="work/kinetics_compiled.txt",
    log:
        "logs/kinetics_compile.log",
    priority: 2
    resources:
        mem_mb=1000,
        runtime=10,
    script:
        "../../scripts/steps/kinetics_compile.py"


rule kinetics_fit:
    """One model's posterior in each stratum, sampled until it has converged."""
    input:
        settings=KINETICS_SETTINGS["fit"],
        compiled=rules.kinetics_compile.output.compiled,
        data=rules.kinetics_data.output.data,
    output:
        fits="work/kinetics/{name}/{model}.pkl",
    log:
        "logs/kinetics_fit/{name}/{model}.log",
    wildcard_constraints:
        model="independent|shared|kronecker",
    resources:
        mem_mb=2000,
        runtime=120,
    script:
        "../../scripts/steps/kinetics_fit.py"


rule kinetics_tables:
    """How high, how soon and for how long; are the biomarkers correlated; and which model predicts best?"""
    input:
        unpack(lambda wildcards: KINETICS_FITS[wildcards.name]),
        settings=KINETICS_SETTINGS["tables"],
        data=rules.kinetics_data.output.data,
        policy=KINETICS_POLICY,
    output:
        population=copies("results/kinetics/{name}/population.csv"),
        covariance=copies("results/kinetics/{name}/covariance.csv"),
        curve_parameters=copies("results/kinetics/{name}/curve_parameters.csv"),
        curves=copies("results/kinetics/{name}/curves.csv"),
        new_subject_draws=copies("results/kinetics/{name}/new_subject_draws.csv"),
        diagnostics=copies("results/kinetics/{name}/diagnostics.csv"),
        comparison=copies("results/kinetics/{name}/comparison.csv"),
        recovery=copies("results/kinetics/{name}/recovery.csv"),
        notes=copies("results/kinetics/{name}/notes.csv"),
        provenance=copies("results/kinetics/{name}/provenance.json"),
        traces="work/kinetics/{name}/traces.csv",
    log:
        "logs/kinetics_tables/{name}.log",
    resources:
        mem_mb=2000,
        runtime=20,
    script:
        "../../scripts/steps/kinetics_tables.py"


rule kinetics_subjects:
    """Each subject's own curve and each row's fit. Only these carry the subjects' codes, so no result needs the key."""
    input:
        unpack(lambda wildcards: KINETICS_FITS[wildcards.name]),
        settings=KINETICS_SETTINGS["subjects"],
        subject_rows=rules.kinetics_data.output.subject_rows,
        checked=rules.kinetics_priors.output.priors,
    output:
        subject_parameters="work/kinetics/{name}/subject_parameters.csv",
        fitted="work/kinetics/{name}/fitted.csv",
        subject_curves="work/kinetics/{name}/subject_curves.csv",
        re_exposed="work/kinetics/{name}/re_exposed.csv",
    log:
        "logs/kinetics_subjects/{name}.log",
    resources:
        mem_mb=2000,
        runtime=10,
    script:
        "../../scripts/steps/kinetics_subjects.py"


rule kinetics_figures:
    """Curves, correlations and checks of the fits; and, under work/, the figures that show single subjects."""
    input:
        settings=settings.each(
            "kinetics_figures",
            {name: {"figures": FIGURES, "simulated": bool(own["simulate"])} for name, own in KINETICS.items()},
        ),
        prior_curves=rules.kinetics_priors.output.prior_curves,
        curves=rules.kinetics_tables.output.curves,
        population=rules.kinetics_tables.output.population,
        covariance=rules.kinetics_tables.output.covariance,
        recovery=rules.kinetics_tables.output.recovery,
        traces=rules.kinetics_tables.output.traces,
        fitted=rules.kinetics_subjects.output.fitted,
        subject_curves=rules.kinetics_subjects.output.subject_curves,
        policy=KINETICS_POLICY,
    output:
        curves=figure("results/kinetics/{name}/curves"),
        prior_curves=figure("results/kinetics/{name}/prior_curves"),
        correlation=figure("results/kinetics/{name}/correlation"),
        recovery=figure("results/kinetics/{name}/recovery"),
        convergence=figure("results/kinetics/{name}/convergence"),
        traces=figure("results/kinetics/{name}/traces"),
        trajectories=figure("work/kinetics/{name}/trajectories"),
        prior_over_data=figure("work/kinetics/{name}/prior_over_data"),
        subjects=figure("work/kinetics/{name}/subjects"),
        residuals=figure("work/kinetics/{name}/residuals"),
    log:
        "logs/kinetics_figures/{name}.log",
    localrule: True
    script:
        "../../scripts/steps/kinetics_figures.py"


rule kinetics:
    """The biomarker-kinetics section."""
    input:
        [
            publish(
                "kinetics",
                rules.kinetics_data.output,
                rules.kinetics_priors.output,
                rules.kinetics_tables.output,
                rules.kinetics_figures.output,
                name=name,
                settings={key: analysis[key] for key in ("decay", "noise", "below_limit", "priors", "interval")},
                synthetic=bool(analysis["simulate"]),
            )
            for name, analysis in KINETICS.items()
        ],
