import numpy as np

from netgain.analyses.meta import figures
from netgain.core.typed import typed
from netgain.pipeline.step import Step

with Step(globals()) as step:
    settings = typed(figures.MetaFigureSettings, step.settings)
    for copy in step.copies_to_draw():
        summary = copy.result("summary")
        studies = copy.result("forest", text=figures.label_columns(copy.result("forest")))
        for metric, limits in settings.xlim.items():
            copy.draw(metric, figures.forest_plot, metric, studies, summary, limits=limits, **vars(settings.forest))
        copy.draw("trace", figures.traces, dict(np.load(step.input.draws)), summary, settings.threshold)
