"""What a run prints last: the verdicts, the warnings and where the results are, on one screen."""

import json
import textwrap
from collections.abc import Iterable, Sequence
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Self

from netgain.errors import listing
from netgain.release.folders import EXACT, SHARED, closing_line, is_shared

_MOST_WITH_NUMBERS = 4
_MOST_ANSWERS = 10


@dataclass(frozen=True)
class Verdict:
    question: str
    sentence: str
    numbers: str = ""


@dataclass(frozen=True)
class Summary:
    """What the report opens with, the main question first. The report's step saves it for the terminal.

    `details` are the answers that the report folds away.
    """

    verdicts: Sequence[Verdict] = field(default_factory=list)
    alarms: Sequence[str] = field(default_factory=list)
    details: Sequence[Verdict] = field(default_factory=list)

    def to_bytes(self) -> bytes:
        return json.dumps(asdict(self), indent=1).encode()

    @classmethod
    def read(cls, path: str) -> Self:
        saved = json.loads(Path(path).read_bytes())
        verdicts, details = ([Verdict(**verdict) for verdict in saved[key]] for key in ("verdicts", "details"))
        return cls(verdicts, saved["alarms"], details)


def report_places(min_cell: int) -> list[str]:
    """Where the reports are, and which is which. `min_cell` is 1 if both are exact."""
    if min_cell == 1:
        return [f"Report: {SHARED}/report.html (exact: nothing is rounded or hidden; {EXACT}/ holds the same)"]
    return [
        f"Report for you: {EXACT}/report.html (exact; keep it where patient data may go)",
        f"Report to share: {SHARED}/report.html (counts rounded to {min_cell}, small groups blank)",
    ]


def file_places(targets: Iterable[str], min_cell: int) -> list[str]:
    """Where the results are, after a run that did not go as far as the report."""
    folders = sorted({Path(path).parent.as_posix() + "/" for path in targets if is_shared(path)})
    return [f"Results: {listing(folders)}", closing_line(min_cell)] if folders else []


def as_logged(alarm: str, logged: Sequence[str]) -> list[str]:
    """The logs' lines for an alarm of the report, which names the place in other words; or else the alarm itself.

    >>> as_logged("Model comparison: crp: Too few events.", ["models.crp: Too few events.", "dca: No gain."])
    ['models.crp: Too few events.']
    """
    message = alarm.rpartition(": ")[2]
    return [warning for warning in logged if warning.endswith(message)] or [alarm]


def ending(
    summary: Summary, warnings: Sequence[str], places: Sequence[str], *, height: int, width: int | None
) -> list[str]:
    """At most `height` lines, wrapped at `width`. Details give way first, then numbers, then the last entries."""

    def wrapped(text: str, indent: str = "") -> list[str]:
        text = " ".join(text.split())
        if not width:
            return [indent + text]
        return textwrap.wrap(text, width, initial_indent=indent, subsequent_indent="  ", break_on_hyphens=False)

    verdicts = summary.verdicts
    details = [wrapped(each.question) + wrapped(each.sentence, "  ") for each in summary.details]
    brief = [wrapped(each.question) + wrapped(each.sentence, "  ") for each in verdicts]
    full = [wrapped(each.question) + wrapped(f"{each.sentence} {each.numbers}".strip(), "  ") for each in verdicts]
    cautions = [wrapped(f"Warning: {text}") for text in warnings]
    footer = [line for place in places for line in wrapped(place)]

    room = height - len(footer) - 3  # a blank line above each of the three parts
    for_warnings = max(room - _length(brief), room // 2)
    warning_lines = _fitted(cautions, for_warnings, "warnings: see the report and logs/")
    room -= len(warning_lines)
    with_numbers = len(verdicts) <= _MOST_WITH_NUMBERS and _length(full) + bool(details) <= room
    answers = full if with_numbers else brief
    if len(verdicts) + len(details) <= _MOST_ANSWERS and _length([*answers, *details]) <= room:
        verdict_lines = _fitted([*answers, *details], room, "answers: see the report")
    else:
        verdict_lines = _fitted(answers, room, "answers: see the report", unlisted=len(details))
    return [line for part in (verdict_lines, warning_lines, footer) if part for line in ["", *part]]


def _length(entries: Sequence[list[str]]) -> int:
    return sum(map(len, entries))


def _fitted(entries: Sequence[list[str]], room: int, rest: str, unlisted: int = 0) -> list[str]:
    """The lines of as many entries as fit, and one that counts the others with those that are `unlisted`."""
    shown = list(entries)
    total = len(entries) + unlisted
    while shown and _length(shown) + (len(shown) < total) > room:
        shown.pop()
    others = total - len(shown)
    return [line for entry in shown for line in entry] + ([f"And {others} more {rest}."] if others else [])
