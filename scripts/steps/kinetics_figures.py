from netgain.figures import kinetics, kinetics_checks, kinetics_subjects
from netgain.pipeline.step import Step

with Step(globals()) as step:
    tables = ("curves", "prior_curves", "population", "covariance", "recovery", "traces", "fitted", "subject_curves")
    curves, prior_curves, population, covariance, recovery, traces, fitted, subject_curves = (
        step.result(name, text=("stratum", "biomarker", "subject", "row", "column")) for name in tables
    )
    step.draw("curves", kinetics.curves, curves)
    step.draw("prior_curves", kinetics.prior_curves, prior_curves, curves)
    step.draw("correlation", kinetics.correlation, covariance)
    step.draw("recovery", kinetics_checks.recovery, recovery)
    step.draw("convergence", kinetics_checks.convergence, population)
    step.draw("traces", kinetics_checks.traces, traces, population)
    step.draw("trajectories", kinetics_subjects.trajectories, fitted)
    step.draw("prior_over_data", kinetics_subjects.prior_over_data, prior_curves, fitted)
    step.draw("subjects", kinetics_subjects.subjects, subject_curves, fitted)
    step.draw("residuals", kinetics_subjects.residuals, fitted)
