import pandas as pd

from netgain.analyses.cohort.stand_in import StandInRecipe, stand_in
from netgain.core.streams import stream
from netgain.core.typed import typed
from netgain.pipeline.step import Step
from netgain.prediction.given import read_coefficients
from netgain.tables.workbook_writer import frame_rows, workbook_bytes

with Step(globals()) as step:
    recipe = typed(StandInRecipe, step.settings["recipe"])
    table = step.read(recipe.profiles)
    profiles = pd.DataFrame({name: table.numbers(name) for name in table.columns})
    published = read_coefficients(recipe.published, step.read)
    export = stand_in(recipe, profiles, published, stream(recipe.seed, "stand_in"))
    step.write_bytes(step.output.export, workbook_bytes({"simulated": frame_rows(export)}))
