"""The config's `cohort` as its step takes it, once `settings.resolve` has completed it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from netgain.sample.codebook import Codebook, Declared
from netgain.sample.impute_settings import ImputeSettings
from netgain.survival.endpoint import Endpoint


@dataclass(frozen=True)
class FlagCondition:
    """A cell that `equals` one of some values; or, without those, that is `present` or not."""

    column: str
    equals: Sequence[str] | None = None
    present: bool | None = None


@dataclass(frozen=True)
class GeneticTerm:
    """A term that genotypes can give: its `risk` allele by SNP, and the `other` allele and `frequency` if known."""

    risk: Mapping[str, str | None]
    other: str | None
    frequency: float | None


@dataclass(frozen=True)
class Join:
    """A file whose columns are set beside the export's.

    Attributes
    ----------
    by, id
        "patient" or "admission", and the file's column of that id.
    columns
        The file's column for each of our names.
    kind
        "table", or PLINK's "raw" or "sscore".
    """

    data: str
    by: str
    id: str
    columns: Mapping[str, str]
    strand: str | None
    kind: str
    terms: Mapping[str, GeneticTerm]


@dataclass(frozen=True)
class SecondFile:
    """A file that must hold the same complete rows as the export. With an `id`, that is the only id compared."""

    data: str
    id: str | None


@dataclass(frozen=True)
class Layout:
    """Which column of the export is what, and the baseline's formula."""

    outcome: str
    predictors: Mapping[str, str]
    patient: str | None
    admission: str | None
    date: str | None
    date_format: str | None
    flags: Mapping[str, Sequence[FlagCondition]]
    keep: Mapping[str, str]
    missing: Declared
    real: Declared
    yes_words: Declared
    no_words: Declared
    levels: Mapping[str, Sequence[str]]
    incomplete: str
    formula: str | None
    survival: Endpoint | None

    @property
    def codebook(self) -> Codebook:
        """The keys for reading rows, with each predictor's name replaced by its column."""

        def by_column(declared: Declared) -> Declared:
            if not isinstance(declared, Mapping):
                return declared
            return {self.predictors.get(name, name): cells for name, cells in declared.items()}

        return Codebook(
            missing=by_column(self.missing),
            real=by_column(self.real),
            yes_words=by_column(self.yes_words),
            no_words=by_column(self.no_words),
            levels={self.predictors.get(name, name): levels for name, levels in self.levels.items()},
            section="cohort.",
        )

    @property
    def id_columns(self) -> dict[str, str]:
        """The columns of ids that the export has, under "patient" and "admission"."""
        return {role: column for role, column in (("patient", self.patient), ("admission", self.admission)) if column}

    @property
    def ids(self) -> list[str]:
        return list(self.id_columns.values())

    @property
    def treatments(self) -> dict[str, str]:
        """Every column that is read, and what is done with it."""
        treatments = {condition.column: "flag" for flag in self.flags.values() for condition in flag}
        treatments |= {
            **dict.fromkeys(self.survival.time if self.survival else (), "follow-up time"),
            **self.keep,
            **dict.fromkeys(self.predictors.values(), "predictor"),
            self.outcome: "outcome",
        }
        roles = {self.date: "year", self.admission: "code", self.patient: "code"}
        return treatments | {column: treatment for column, treatment in roles.items() if column}


@dataclass(frozen=True)
class CohortSettings(Layout):
    """The layout, with the files and the checks. `imputing` is None if rows are dropped."""

    data: str
    key: str
    join: Mapping[str, Join]
    expect: Mapping[str, int]
    reconcile: SecondFile | None
    imputing: ImputeSettings | None
