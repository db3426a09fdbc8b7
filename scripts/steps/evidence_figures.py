from netgain.figures import evidence
from netgain.pipeline.step import Step

with Step(globals()) as step:
    text = ["term", "scenario", "rsid", "label", "phase"]
    studies, pooled = step.result("study_effects", text=text), step.result("pooled", text=text)
    step.draw("forest", evidence.forest_plot, studies, pooled, step.settings["interval"])
    if step.output.prisma_flow:
        step.draw("prisma_flow", evidence.prisma_flow, step.result("prisma", text=text))
