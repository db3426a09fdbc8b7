import pandas as pd

from netgain.analyses.layer.found import MEASURED, found_table, measured_rows
from netgain.analyses.layer.link import Link
from netgain.pipeline.step import Step

with Step(globals()) as step:
    parts = []
    for link in (Link(**own) for own in step.settings["links"].values()):
        tables = step.load(f"scenario_{link.scenario}")
        measured = (measured_rows(copy.result(f"added_{link.analysis}", text=["level"])) for copy in step.copies())
        copies = [found_table(link, tables, rows, step.settings["interval"]) for rows in measured]
        # The copy to share quotes the analysis's own shared figures.
        parts.append(copies[0].assign(**{f"_shared_{name}": copies[-1][name] for name in MEASURED.values()}))
    step.write(found=pd.concat(parts))
