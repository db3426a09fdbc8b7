"""What a section gives to the report. All of it is plain text and tables; the page escapes it."""

import math
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any, Generic, TypeVar

import pandas as pd

from netgain import labels
from netgain.release.folders import SHARED, in_folder, rounding_note
from netgain.report.answers import Answer
from netgain.tables.writer import read_result

_CAUSES = {"competing": "competing cause"}
_STRATEGIES = {"all": "treating everyone", "none": "treating no one"}
_WORDS: dict[str, Callable[[str], str]] = {
    "model": labels.model,
    "base": labels.model,
    "sample": labels.sample,
    "strategy": lambda name: _STRATEGIES.get(name) or labels.model(name),
    "cause": lambda name: _CAUSES.get(name, name),
}


@dataclass(frozen=True)
class Picture:
    """A figure. One that is not `key` is folded away. Its description for a screen reader is in the PNG."""

    path: Path
    caption: str
    key: bool = False


@dataclass(frozen=True)
class Listing:
    """A short table with readable headers and unrounded numbers. It is also the workbook's sheet `name`.

    `verbatim` has the headers of columns that quote a file, and so are not put into the reader's words.
    The page shows a `turned` table with a line for each column, if it has only a few rows.
    """

    name: str
    frame: pd.DataFrame
    caption: str
    key: bool = False
    verbatim: Collection[str] = ()
    turned: bool = False


@dataclass(frozen=True)
class Field:
    """What a calculator asks: one of the `options`, which are values with their words, or else a number."""

    title: str
    value: str
    options: Mapping[str, str] = field(default_factory=dict)
    low: float = math.nan
    high: float = math.nan


@dataclass(frozen=True)
class Calculator:
    """`models` has each equation by its name, as calculator.js reads it. The reader can change the `threshold`."""

    caption: str
    fields: list[Field]
    models: Mapping[str, Mapping[str, object]]
    threshold: float


@dataclass(frozen=True)
class Section:
    """One analysis in the report.

    Attributes
    ----------
    verdict
        Two or three sentences for a clinician, computed from the tables.
    answers
        Questions and their answers for the top of the report, the main one first.
    alarms
        What must not be missed, such as a fit that has not converged. Shown here and in the report's banner.
    alarms_as_logged
        The same before they were put into the reader's words, as the steps' logs and the terminal have them.
    methods, references
        A paragraph for a paper with this run's settings, and the works that it cites.
    paper, calculator
        The exhibits that a journal asks for, and a risk calculator. Each is folded away under its own heading.
    """

    title: str
    verdict: str
    exhibits: list[Picture | Listing]
    methods: str
    references: list[str] = field(default_factory=list)
    cautions: list[str] = field(default_factory=list)
    alarms: list[str] = field(default_factory=list)
    answers: Mapping[str, Answer | str] = field(default_factory=dict)
    paper: list[Picture | Listing] = field(default_factory=list)
    calculator: Calculator | None = None
    alarms_as_logged: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class ReportSettings:
    """The settings that a section reads. Its `report.py` names a subclass as `SETTINGS`, which `publish` fills."""

    @property
    def of_cohort(self) -> bool:
        """False for an analysis of a file of its own."""
        return True

    def words(self, study_labels: Mapping[str, str]) -> Mapping[str, str]:
        """The labels that apply to this section."""
        return study_labels


Settings_co = TypeVar("Settings_co", bound=ReportSettings, covariant=True)


@dataclass(frozen=True)
class Results(Generic[Settings_co]):
    """What a section may read: its declared files and its settings. `name` is that of a named analysis.

    A section is written once for each copy of its tables, and `root` is that copy's folder. With a time-to-event
    outcome, `horizon` is that of its risks, in words.
    """

    kind: str
    name: str | None
    files: list[str]
    settings: Settings_co
    synthetic: bool
    min_cell: int = 1
    root: str = SHARED
    horizon: str | None = None

    @property
    def rounded(self) -> bool:
        """Whether these tables went through the policy, so that any number in them may be blank."""
        return self.root == SHARED and self.min_cell > 1

    @property
    def rounding_note(self) -> str:
        """A sentence on what the policy did to these tables, or nothing if they are exact."""
        return rounding_note(self.min_cell) if self.rounded else ""

    @property
    def folder(self) -> Path:
        return Path("results", self.kind, self.name or "")

    def has(self, file: str) -> bool:
        return (self.folder / file).as_posix() in self.files

    def _declared(self, file: str) -> Path:
        if not self.has(file):
            raise KeyError(file)
        return Path(in_folder((self.folder / file).as_posix(), self.root))

    def table(self, name: str, *, text: Collection[str] = ()) -> pd.DataFrame:
        """Read once, however often it is asked for. The caller may change what it gets."""
        key = (name, *text)
        if key not in self._tables:
            self._tables[key] = read_result(self._declared(f"{name}.csv"), text=text)
        return self._tables[key].copy(deep=False)

    @cached_property
    def _tables(self) -> dict[tuple[str, ...], pd.DataFrame]:
        return {}

    def picture(self, name: str, caption: str, *, key: bool = False) -> Picture:
        return Picture(self._declared(f"{name}.png"), caption, key)


def relabel(frame: pd.DataFrame, **headers: str) -> pd.DataFrame:
    """The named columns under readable headers, with models, samples and causes in the reader's words."""
    table = frame[list(headers)]
    for name in _WORDS.keys() & headers:
        table[name] = [
            labels.bare(_WORDS[name](cell)) if isinstance(cell, str) else cell for cell in frame[name].tolist()
        ]
    table.columns = pd.Index(headers.values())
    return table


def number(value: Any, digits: int = 3) -> str:
    """For reading: `digits` significant digits, whole numbers in full, and a dash for what is missing."""
    if pd.isna(value):
        return "–"
    if math.isinf(value):
        return "∞" if value > 0 else "−∞"
    size = abs(value)
    if size and not 1e-5 <= size < 1e12:
        text = f"{value:.{digits - 1}e}"
    else:
        decimals = 0 if size == int(size) else max(0, digits - 1 - math.floor(math.log10(size)))
        text = f"{value + 0.0:,.{decimals}f}"
    return text.replace("-", "−")


def percent(share: Any, digits: int = 3) -> str:
    return "–" if pd.isna(share) else f"{number(round(100 * share, 9), digits)}%"


def chance(share: float) -> str:
    """A share of draws in whole percentages, which is what they support, and never a certainty."""
    return "under 1%" if share < 0.01 else "over 99%" if share > 0.99 else f"{share:.0%}"
