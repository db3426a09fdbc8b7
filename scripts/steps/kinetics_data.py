from pathlib import Path

from netgain.cohort.pseudonyms import pseudonyms
from netgain.kinetics.study import prepare
from netgain.pipeline.key import pseudonym_key
from netgain.pipeline.step import Step

with Step(globals()) as step:
    settings, name = step.settings, step.wildcards.name
    data, simulated = prepare(settings, step.read, name)
    if settings["data"] and settings["pseudonymise"]:
        key = pseudonym_key(Path(settings["key"]))
        data = data.recoded(lambda identifiers: pseudonyms(identifiers, key, "patient"))
    for note in data.notes:
        step.warn(f"kinetics.{name}: {note}")
    step.write(data_summary=data.summary, simulated=simulated)
    step.save("data", data)
