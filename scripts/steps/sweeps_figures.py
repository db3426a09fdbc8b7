from netgain.figures import sweeps
from netgain.pipeline.step import Step

with Step(globals()) as step:
    for name in step.settings["heat_map"]:
        step.draw(f"heat_map_{name}", sweeps.heat_map, step.result(f"cells_{name}", text=["variant"]))
    for name in step.settings["frontier"]:
        step.draw(f"frontier_{name}", sweeps.frontier, step.result(f"frontier_{name}", text=["variant"]))
    if step.input.polygenic:
        step.draw("polygenic", sweeps.polygenic, step.result("polygenic"))
