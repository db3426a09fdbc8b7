from netgain.figures import layer
from netgain.layer.columns import TEXT
from netgain.pipeline.step import Step

with Step(globals()) as step:
    tables = {name: step.result(name, text=TEXT) for name in ("gain", "curve", "attribution", "interaction")}
    for name, scenario in step.settings["scenarios"].items():
        step.draw(name, layer.FIGURES[name], layer.Tables(scenario, **tables))
