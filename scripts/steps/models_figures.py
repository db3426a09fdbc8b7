from netgain.figures import models, models_decision
from netgain.pipeline.step import Step

with Step(globals()) as step:
    text = ("model", "base", "strategy", "variable", "value")
    tables = {name: step.result(name, text=text) for name, _ in step.input.items() if name != "settings"}
    marks, curves = step.settings["marks"], step.settings["curves"]
    step.draw("calibration", models.calibration, tables["calibration"])
    for scale in ("risk", "odds_ratio"):
        step.draw(f"effects_{scale}", models.effects, tables["effects"], scale, marks)
    step.draw("risk_histogram", models.risk_histogram, tables["risk_histogram"], tables["comparisons"])
    step.draw("risk_difference", models.risk_difference, tables["risk_difference"])
    step.draw("penalty", models.penalty, tables["penalty"])
    step.draw("decision", models_decision.curves, tables["decision"], curves)
    step.draw("decision_difference", models_decision.gains, tables["decision_difference"], tables["decision"], curves)
