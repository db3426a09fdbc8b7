from netgain.analyses.sweeps import figures
from netgain.core.typed import typed
from netgain.pipeline.step import Step

with Step(globals()) as step:
    settings = typed(figures.SweepsFigureSettings, step.settings)
    for copy in step.copies_to_draw():
        for name in settings.heat_map:
            copy.draw(f"heat_map_{name}", figures.heat_map, copy.result(f"cells_{name}", text=["variant"]))
        for name in settings.frontier:
            copy.draw(f"frontier_{name}", figures.frontier, copy.result(f"frontier_{name}", text=["variant"]))
        if step.input.polygenic:
            copy.draw("polygenic", figures.polygenic, copy.result("polygenic"))
