from netgain.analyses.models import figures, figures_decision, figures_validation
from netgain.analyses.paper.figures import sample_flow
from netgain.analyses.paper.instruments import prevalence_shift
from netgain.analyses.paper.report_files import OWN_INPUTS, write_exhibits
from netgain.core.typed import typed
from netgain.figures.missing import imputation_figure
from netgain.pipeline.step import Step

TEXT = ("sample", "model", "base", "strategy", "variable", "value", "subgroup", "level", "column")

with Step(globals()) as step:
    settings = typed(figures.ModelsFigureSettings, step.settings)
    curves = settings.curves
    for copy in step.copies_to_draw():
        names = [name for name, _ in step.input.items() if name not in ("settings", "policy", *OWN_INPUTS)]
        tables = {name: copy.result(name, text=TEXT) for name in names}
        copy.draw("calibration", figures_validation.corrected_calibration, tables["calibration"])
        copy.draw(
            "calibration_curve", figures_validation.calibration, tables["calibration_curve"], tables["risks_by_outcome"]
        )
        copy.draw("performance", figures_validation.performance, tables["performance"])
        copy.draw("instability", figures_validation.instability, tables["instability_range"])
        copy.draw("added_value", figures_decision.added_value, tables["added_value"], tables["subgroup_verdict"])
        copy.draw("decision", figures_decision.curves, tables["decision"], curves)
        copy.draw(
            "decision_difference", figures_decision.gains, tables["decision_difference"], tables["decision"], curves
        )
        for scale in ("risk", "odds_ratio"):
            copy.draw(f"effects_{scale}", figures.effects, tables["effects"], scale, settings.marks)
        copy.draw("risk_histogram", figures.risk_histogram, tables["risk_histogram"], tables["comparisons"])
        copy.draw("risk_difference", figures.risk_difference, tables["risk_difference"])
        copy.draw("imputation", imputation_figure, tables["imputation"])
        copy.draw("penalty", figures.penalty, tables["penalty"])
        copy.draw("flow", sample_flow, tables["samples"])
        write_exhibits(copy, settings, curves.mark if curves else [], prevalence_shift(tables["samples"], curves))
