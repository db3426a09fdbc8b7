from netgain.analyses.meta import figures_sites
from netgain.analyses.meta.names import SITE_MEASURES
from netgain.core.typed import typed
from netgain.pipeline.step import Step

with Step(globals()) as step:
    settings = typed(figures_sites.SiteFigureSettings, step.settings)
    about = {"by": settings.by, "interval": settings.interval}
    for copy in step.copies_to_draw():
        sites = copy.result("performance", text=["model", "labels"])
        pooled = copy.result("pooled_performance", text=["model"])
        for measure in SITE_MEASURES:
            copy.draw(measure, figures_sites.measure_plot, sites, pooled, measure, settings.model, **about)
        gain = copy.result("gain", text=["labels"])
        copy.draw("gain", figures_sites.gain_plot, gain, copy.result("added_value"), **about)
