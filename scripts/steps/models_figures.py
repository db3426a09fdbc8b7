from netgain.figures import models, models_decision
from netgain.pipeline.step import Step

with Step(globals()) as step:
    text = ("model", "base", "strategy", "variable", "value")
    tables = {name: step.result(name, text=text) for name, _ in step.input.items() if name != "settings"}
    marks, curves = step.settings["marks"], step.settings["curves"]
    figures = {
        "calibration": (models.calibration, tables["calibration"]),
        "effects_risk": (models.effects, tables["effects"], "risk", marks),
        "effects_odds_ratio": (models.effects, tables["effects"], "odds_ratio", marks),
        "risk_histogram": (models.risk_histogram, tables["risk_histogram"], tables["comparisons"]),
        "risk_difference": (models.risk_difference, tables["risk_difference"]),
        "penalty": (models.penalty, tables["penalty"]),
        "decision": (models_decision.curves, tables["decision"], curves),
        "decision_difference": (models_decision.gains, tables["decision_difference"], tables["decision"], curves),
    }
    for name, (draw, *arguments) in figures.items():
        step.draw(name, models.labelled, draw, *arguments, simulated=step.settings["simulated"])
