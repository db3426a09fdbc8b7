from netgain.analyses.models.figures import effects
from netgain.analyses.paper.figures import ratios
from netgain.analyses.survival import figures
from netgain.pipeline.step import Step
from netgain.survival.endpoint import Endpoint

TEXT = ("sample", "model", "variable", "level", "reference_level")

with Step(globals()) as step:
    endpoint = Endpoint.of(step.settings["survival"])
    for copy in step.copies():
        table = copy.result("ratios", text=TEXT)
        copy.draw("incidence", figures.incidence, copy.result("curves", text=TEXT), endpoint)
        copy.draw("hazard_ratios", ratios, table, copy.result("inputs", text=TEXT), step.settings["interval"])
        if "marks" in step.settings:  # an analysis of `models`
            table = copy.result("effects", text=[*TEXT, "value"])
            copy.draw("effects_hazard_ratio", effects, table, "hazard_ratio", step.settings["marks"])
