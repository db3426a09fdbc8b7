"""A first config for an export: what the user has chosen, and the common jobs as comments."""

import json
import math
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import yaml
from jinja2 import Environment, PackageLoader, StrictUndefined

from netgain.errors import InputError, Problems
from netgain.labels import RESERVED
from netgain.pipeline.survey import Survey
from netgain.regression.expression import NAME
from netgain.regression.formula import parse_formula
from netgain.tables.reader import Source, preview

_ROUND_RISKS = (0.002, 0.005, 0.01, 0.02, 0.05, 0.1, 0.2, 0.3, 0.5, 0.7, 0.8, 0.9)
_USUAL_THRESHOLDS = (0.1, 0.05, 0.2)
_USUAL_GRID = (0.01, 0.3)
_NO_PREDICTORS = ("date", "text", "empty", "repeated header")


@dataclass(frozen=True)
class Choices:
    """The options of `netgain init`. `predictors`, `markers` and `time` hold names as typed, between commas."""

    export: Path
    encoding: str | None = None
    sheet: str | None = None
    outcome: str | None = None
    event: str | None = None
    competing: Sequence[str] = ()
    predictors: Sequence[str] = ()
    markers: Sequence[str] = ()
    patient: str | None = None
    time: Sequence[str] = ()
    horizon: float | None = None
    thresholds: Sequence[float] = ()

    @property
    def complete(self) -> bool:
        """Whether the config needs no edit."""
        return bool(self.outcome and self.predictors)


def starter_config(choices: Choices, folder: Path) -> tuple[str, Survey, list[str]]:
    """The config's text for a study in `folder`, what the export holds, and the predictors taken as scales."""
    survey = Survey(preview(Source(choices.export, choices.encoding, choices.sheet, "--encoding", "--sheet")))
    choices = _with_headers(choices, survey)
    guesses = {role: survey.guess(role) for role in ("patient", "admission", "date")}
    taken = {choices.outcome, choices.patient, *choices.time, *choices.predictors, *_marker_columns(choices.markers)}
    unused = {name: kind for name, kind in survey.kinds.items() if name not in taken}
    # A follow-up time is no predictor: it is known only once the outcome is.
    unfit = {*guesses.values(), *survey.follow_up}
    candidates = {name: kind for name, kind in unused.items() if name not in unfit and kind not in _NO_PREDICTORS}
    thresholds = choices.thresholds or _thresholds_near(_event_rate(choices, survey))
    scales = survey.scales(choices.predictors)  # the cohort takes these only if a formula names them
    path = choices.export.resolve()
    named = dict.fromkeys([*choices.predictors, *_marker_columns(choices.markers)])
    environment = Environment(
        loader=PackageLoader("netgain.pipeline", "."),
        undefined=StrictUndefined,
        trim_blocks=True,
        keep_trailing_newline=True,
    )
    environment.filters["yaml"] = _as_yaml
    text = environment.get_template("starter.yaml.j2").render(
        choices=choices,
        data=(path.relative_to(folder.resolve()) if path.is_relative_to(folder.resolve()) else path).as_posix(),
        kinds=survey.kinds,
        named=[name for name in named if name not in RESERVED and name.strip("_ ")],
        guesses=guesses,
        follow_up=survey.follow_up,
        non_events=_non_events(choices, survey),
        candidates=candidates,
        others={name: kind for name, kind in unused.items() if name not in candidates},
        markers=dict(_named(choices.markers)),
        formula=" + ".join(map(_quoted, choices.predictors)) if scales else None,
        thresholds=thresholds,
        grid=_grid(thresholds),
    )
    return text, survey, scales


def _with_headers(choices: Choices, survey: Survey) -> Choices:
    """The choices with each column spelt as in the file, and each marker as a formula's term."""
    problems = Problems()

    def columns(option: str, lists: Sequence[str | None]) -> list[str]:
        found = []
        for name in (name for text in lists if text for name in _names(text, survey)):
            with problems.noted():
                found.append(survey.column(name, option))
        return list(dict.fromkeys(found))

    def one(option: str, name: str | None) -> str | None:
        with problems.noted():
            return name and survey.column(name, option)
        return None

    markers = []
    for name in (name for text in choices.markers for name in _names(text, survey)):
        with problems.noted():
            markers.append(_term(name, survey))
    choices = replace(
        choices,
        outcome=one("--outcome", choices.outcome),
        patient=one("--patient", choices.patient),
        predictors=columns("--predictors", choices.predictors),
        time=columns("--time", choices.time),
        markers=list(dict.fromkeys(markers)),
    )
    problems.lines += _clashes(choices)
    problems.raise_any()
    return choices


def _names(text: str, survey: Survey) -> list[str]:
    """The names between commas. A header may hold a comma itself, and so may `rcs(crp, 4)`."""
    names = [text] if survey.find(text) else re.split(r",(?![^(]*\))", text)
    return [name.strip() for name in names if name.strip()]


def _term(marker: str, survey: Survey) -> str:
    """A column, or a term such as log(crp), as a formula writes it."""
    if "(" in marker and not survey.find(marker):
        for variable in parse_formula(marker).variables:
            survey.column(variable, "--marker")
        return marker
    return _quoted(survey.column(marker, "--marker"))


def _quoted(header: str) -> str:
    return header if re.fullmatch(NAME, header) else f"`{header}`"


def _marker_columns(markers: Sequence[str]) -> list[str]:
    return [variable for marker in markers for variable in parse_formula(marker).variables]


def _clashes(choices: Choices) -> Iterator[str]:
    uses = {
        "--outcome": [choices.outcome],
        "--patient": [choices.patient],
        "--time": choices.time,
        "--predictors": choices.predictors,
        "--marker": _marker_columns(choices.markers),
    }
    first: dict[str, str] = {}
    for option, names in uses.items():
        for name in filter(None, names):
            if first.setdefault(name.casefold(), option) != option:
                yield f"{name!r} is given with both {first[name.casefold()]} and {option}. Keep one."
    if len(choices.time) > 2:
        yield "--time takes one column of durations, or two of dates: the start and the end of follow-up."


def _named(markers: Sequence[str]) -> Iterator[tuple[str, str]]:
    """For each marker, a name of its own that can be a folder's."""
    used = set()
    for marker in markers:
        stem = "_".join(re.findall(r"[a-z0-9]+", " ".join(_marker_columns([marker])).lower()))
        name = stem if re.match(r"[a-z]", stem) else f"marker_{stem}".rstrip("_")
        while name in used:
            name += "_2"
        used.add(name)
        yield name, marker


def _non_events(choices: Choices, survey: Survey) -> list[str]:
    """With `--event` and no time, the outcome's other value."""
    if not (choices.outcome and choices.event):
        return []
    others = survey.other_values(choices.outcome, choices.event, "--event")
    if choices.time:
        return []
    if len(others) != 1:
        raise InputError(
            f"--event needs an outcome with two values, and {choices.outcome!r} has {len(others) + 1}. Leave it out, "
            "and list the values in the config under yes_words, no_words and missing."
        )
    return others


def _event_rate(choices: Choices, survey: Survey) -> float | None:
    if not choices.outcome:
        return None
    return survey.event_rate(choices.outcome, choices.event, choices.time, choices.horizon)


def _thresholds_near(rate: float | None) -> Sequence[float]:
    """The round risk that is nearest to the event rate, and its neighbours. Far from it, no model changes a decision.

    >>> _thresholds_near(0.42)
    (0.5, 0.3, 0.7)
    """
    if rate is None or not 0 < rate < 1:
        return _USUAL_THRESHOLDS
    distance = [abs(math.log(risk / (1 - risk) * (1 - rate) / rate)) for risk in _ROUND_RISKS]
    middle = min(range(1, len(_ROUND_RISKS) - 1), key=distance.__getitem__)
    return _ROUND_RISKS[middle], _ROUND_RISKS[middle - 1], _ROUND_RISKS[middle + 1]


def _grid(thresholds: Sequence[float]) -> dict[str, float] | None:
    """A range for the curve that takes in the thresholds, if the usual one does not."""
    if _USUAL_GRID[0] <= min(thresholds) and max(thresholds) < _USUAL_GRID[1]:
        return None
    end = min(math.ceil(15 * max(thresholds)) / 10, 0.99)
    step = 0.005 if end > 0.5 and min(thresholds) >= _USUAL_GRID[0] else 0.001
    return {"from": _USUAL_GRID[0] if min(thresholds) >= _USUAL_GRID[0] else step, "to": end, "by": step}


def _as_yaml(value: str | float) -> str:
    """A value on one line, in quotes unless it is a plain word or a number."""
    if not isinstance(value, str):
        return f"{value:.10f}".rstrip("0").rstrip(".")
    plain = re.fullmatch(r"[A-Za-z][\w./]*|0|[1-9]\d{0,5}", value, re.ASCII) and str(yaml.safe_load(value)) == value
    return value if plain else json.dumps(value, ensure_ascii=not value.isprintable())
