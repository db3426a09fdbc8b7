"""A section with the reader's words in place of the names that it still holds."""

from dataclasses import replace
from functools import cache

import pandas as pd

from netgain.core.named_arrays import is_numeric
from netgain.labels import if_name, in_sentence
from netgain.report.answers import Answer
from netgain.report.parts import Listing, Picture, Section


def worded(section: Section) -> Section:
    """Call it with the labels in force."""
    return replace(
        section,
        title=in_sentence(section.title),
        verdict=in_sentence(section.verdict),
        exhibits=list(map(_exhibit, section.exhibits)),
        paper=list(map(_exhibit, section.paper)),
        methods=in_sentence(section.methods),
        cautions=list(map(in_sentence, section.cautions)),
        alarms=list(map(in_sentence, section.alarms)),
        alarms_as_logged=section.alarms,
        answers={in_sentence(question): _answer(answer) for question, answer in section.answers.items()},
    )


def _answer(answer: Answer | str) -> Answer | str:
    if isinstance(answer, str):
        return in_sentence(answer)
    gains = [replace(gain, label=in_sentence(gain.label)) for gain in answer.gains]
    return replace(answer, sentence=in_sentence(answer.sentence), numbers=in_sentence(answer.numbers), gains=gains)


def _exhibit(exhibit: Picture | Listing) -> Picture | Listing:
    if isinstance(exhibit, Listing):
        exhibit = replace(exhibit, frame=_table(exhibit))
    return replace(exhibit, caption=in_sentence(exhibit.caption))


def _table(listing: Listing) -> pd.DataFrame:
    words = cache(lambda text: in_sentence(if_name(text)))
    table = listing.frame.set_axis([words(str(header)) for header in listing.frame.columns], axis=1)
    for position, (header, column) in enumerate(listing.frame.items()):
        if header in listing.verbatim or is_numeric(column):
            continue
        cells = column.tolist()
        changed = [words(cell) if isinstance(cell, str) else cell for cell in cells]
        if changed != cells:
            table.isetitem(position, pd.array(changed, dtype=object))
    return table
