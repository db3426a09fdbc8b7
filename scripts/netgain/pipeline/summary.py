"""The report's opening, in the form that the terminal prints."""

from collections import Counter
from collections.abc import Sequence

from netgain.pipeline.ending import Summary, Verdict
from netgain.report.opening import Asked, opening
from netgain.report.parts import Results, Section

_MOST_ASKED = 6


def summarise(sections: Sequence[tuple[Results, Section]]) -> Summary:
    """Every answer, in the report's order, and every alarm. What rests on simulated data says so."""
    leading, others = opening(sections)
    times_asked = Counter(asked.question for asked in [*leading, *others])

    def verdict(asked: Asked) -> Verdict:
        # A sentence repeats its question. Among many, it says more to name the analysis of another file.
        by_title = len(leading) > _MOST_ASKED and not asked.results.settings.of_cohort
        name = asked.title if times_asked[asked.question] > 1 and not by_title else None
        notes = "; ".join(filter(None, [name, "simulated data" if asked.results.synthetic else None]))
        heading = asked.title if by_title else asked.question
        return Verdict(f"{heading} ({notes})" if notes else heading, asked.answer.sentence, asked.answer.numbers)

    alarms = [f"{section.title}: {alarm}" for _, section in sections for alarm in section.alarms_as_logged]
    return Summary(list(map(verdict, leading)), alarms, list(map(verdict, others)))
