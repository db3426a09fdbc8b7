"""What a config's `survival` says: where the time is, which statuses are what, and the horizon. No NumPy."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from itertools import combinations
from typing import Any, Self

from netgain.tables import cells

_UNITS = ("minutes", "hours", "days", "weeks", "months", "years")
_LISTS = ("event", "competing", "censored")


@dataclass(frozen=True)
class Endpoint:
    """The keys of `survival`.

    Attributes
    ----------
    time
        A column of numbers, or the two columns of dates between which days are counted.
    event, competing, censored
        Values of the status column.
    key
        The place of these settings, for errors to name.
    """

    time: tuple[str, ...]
    horizon: float
    event: tuple[object, ...] = ()
    competing: tuple[object, ...] = ()
    censored: tuple[object, ...] = ()
    fit_to: str = "horizon"
    unit: str | None = None
    date_format: str | None = None
    key: str = "survival"

    @classmethod
    def from_config(cls, settings: Mapping[str, Any]) -> Self:
        time = settings["time"]
        event, competing, censored = (_as_tuple(settings.get(name)) for name in _LISTS)
        return cls(
            time=(time,) if isinstance(time, str) else (time["from"], time["to"]),
            horizon=float(settings["horizon"]),
            event=event,
            competing=competing,
            censored=censored,
            fit_to=settings.get("fit_to", "horizon"),
            unit=settings.get("unit"),
            date_format=settings.get("date_format"),
            key=settings.get("key", "survival"),
        )

    @property
    def time_unit(self) -> str | None:
        """`unit`; else days between dates; else a unit that the column's name holds, as `fu_months` does."""
        if len(self.time) == 2:
            return "days"
        named = [unit for unit in _UNITS if unit in self.time[0].casefold()]
        return self.unit or (named[0] if len(named) == 1 else None)

    @property
    def horizon_words(self) -> str:
        """To follow "by" or "at".

        >>> Endpoint(("fu_years",), 5).horizon_words, Endpoint(("t",), 1826.25).horizon_words
        ('5 years', 'time 1,826.25')
        """
        number = f"{self.horizon:,.10g}"
        if unit := self.time_unit:
            return f"{number} {unit.removesuffix('s') if self.horizon == 1 and unit in _UNITS else unit}"
        return f"time {number}"

    def problems(self, status: str | None) -> Iterator[str]:
        """What is wrong with these settings, whatever the data. `status` is the outcome's column."""
        for first, second in combinations(_LISTS, 2):
            others = set(map(_spelling, getattr(self, second)))
            for value in getattr(self, first):
                if _spelling(value) in others:
                    yield f"{self.key} lists {value!r} under both {first} and {second}. Keep it in one."
        if not self.event and (self.competing or self.censored):
            yield f"{self.key}.event is missing. Say which value of the status is the event."
        if len({column.casefold() for column in self.time}) < len(self.time):
            yield f"{self.key}.time has the same column as from and to. Name the first and the last date."
        if status and status.casefold() in map(str.casefold, self.time):
            yield f"{self.key}.time names {status!r}, which is the outcome. Name the column with the follow-up time."
        if len(self.time) == 2 and self.unit not in (None, "days"):
            yield f"{self.key}.unit is {self.unit!r}, but dates give days. Remove it, and give the horizon in days."


def _spelling(value: object) -> str:
    return cells.as_code(value).casefold()


def _as_tuple(values: object) -> tuple[object, ...]:
    if values is None:
        return ()
    return tuple(values) if isinstance(values, list | tuple) else (values,)
