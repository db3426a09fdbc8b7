"""Which answers open the report, and in what order."""

from collections.abc import Sequence
from dataclasses import dataclass

from netgain.report.answers import Answer
from netgain.report.parts import Results, Section

# The sections that say whether decisions would change. A marker or model that the user set out to judge comes before
# the model that it builds on, and a marker that was measured before one that was simulated.
_LEADING = ("models", "layer", "sweeps", "dca", "meta")
_MOST_SHOWN = 8


@dataclass(frozen=True)
class Asked:
    """A question, its answer, and the analysis that gave it, with the `title` of its section."""

    results: Results
    title: str
    question: str
    answer: Answer


def opening(sections: Sequence[tuple[Results, Section]]) -> tuple[list[Asked], list[Asked]]:
    """The answers to show, the user's own question first, and those to fold away beside them.

    A later answer that is plain text, with no sentence of its own, is a detail and is folded. So is every later answer
    of a study that would otherwise open with too many.
    """
    main = [(results, section) for results, section in sections if results.kind in _LEADING and section.answers]
    main.sort(key=lambda pair: _rank(pair[0]))
    background = [asked for pair in sections if pair[0].kind not in _LEADING for asked in _asked(*pair)]
    crowded = (
        sum(isinstance(answer, Answer) for _, section in main for answer in section.answers.values()) > _MOST_SHOWN
    )
    shown: list[Asked] = []
    folded: list[Asked] = []
    for results, section in main:
        for position, asked in enumerate(_asked(results, section)):
            is_detail = crowded or isinstance(section.answers[asked.question], str)
            (folded if position and is_detail else shown).append(asked)
    return (shown, folded + background) if shown else (background, [])


def _rank(results: Results) -> tuple[bool, bool, int]:
    """The cohort is the study's subject. Among the other files, real patients come before simulated ones."""
    return not results.settings.of_cohort, results.synthetic, _LEADING.index(results.kind)


def _asked(results: Results, section: Section) -> list[Asked]:
    return [
        Asked(results, section.title, question, answer if isinstance(answer, Answer) else Answer(answer))
        for question, answer in section.answers.items()
    ]
