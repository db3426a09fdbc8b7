"""A section with the reader's labels in place of the names that it still holds."""

from dataclasses import replace

import pandas as pd

from netgain.labels import if_name, in_sentence
from netgain.report.answers import Answer
from netgain.report.parts import Listing, Picture, Section


def worded(section: Section) -> Section:
    """Call it with the labels in force. The methods keep their names, since they quote formulas."""
    return replace(
        section,
        title=in_sentence(section.title),
        verdict=in_sentence(section.verdict),
        exhibits=list(map(_exhibit, section.exhibits)),
        paper=list(map(_exhibit, section.paper)),
        cautions=list(map(in_sentence, section.cautions)),
        alarms=list(map(in_sentence, section.alarms)),
        answers={in_sentence(question): _answer(answer) for question, answer in section.answers.items()},
    )


def _answer(answer: Answer | str) -> Answer | str:
    if isinstance(answer, str):
        return in_sentence(answer)
    gains = [replace(gain, label=in_sentence(gain.label)) for gain in answer.gains]
    return replace(answer, sentence=in_sentence(answer.sentence), numbers=in_sentence(answer.numbers), gains=gains)


def _exhibit(exhibit: Picture | Listing) -> Picture | Listing:
    if isinstance(exhibit, Listing):
        exhibit = replace(exhibit, frame=_table(exhibit.frame))
    return replace(exhibit, caption=in_sentence(exhibit.caption))


def _table(frame: pd.DataFrame) -> pd.DataFrame:
    table = frame.rename(columns=_cell)
    for position, dtype in enumerate(frame.dtypes):
        if not pd.api.types.is_numeric_dtype(dtype):
            table.isetitem(position, frame.iloc[:, position].astype(object).map(_cell).to_numpy())
    return table


def _cell(value: object) -> object:
    return if_name(value) if isinstance(value, str) else value
