import pandas as pd

from netgain.analyses.paper.tripod import COLUMNS, checklist, has_findings
from netgain.pipeline.step import Step
from netgain.release.folders import EXACT
from netgain.tables.writer import read_result

with Step(globals()) as step:
    filled = [path.removeprefix(f"{EXACT}/") for path in step.input.tables if has_findings(read_result(path))]
    step.write(tripod=pd.DataFrame(checklist(filled), columns=COLUMNS))
