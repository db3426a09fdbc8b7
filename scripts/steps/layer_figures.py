from netgain.analyses.layer import figures
from netgain.analyses.layer.columns import DRAWN, TEXT
from netgain.core.typed import typed
from netgain.pipeline.step import Step

with Step(globals()) as step:
    settings = typed(figures.LayerFigureSettings, step.settings)
    for copy in step.copies_to_draw():
        tables = {name: copy.result(name, text=TEXT) for name in DRAWN}
        for name, scenario in settings.scenarios.items():
            copy.draw(name, figures.draw, name, figures.ScenarioTables(scenario, **tables))
        if step.input.found:
            copy.draw("found", figures.found, copy.result("found", text=["analysis"]))
