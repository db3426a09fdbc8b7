"""The lines of a nomogram: points for each variable, and the risk at each total."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise, product

import numpy as np
import pandas as pd

from netgain.analyses.paper.instruments import Input, Instrument, level_words
from netgain.core.arrays import Floats
from netgain.labels import capital, label
from netgain.regression.expression import COMPARISONS, transform_tree
from netgain.release.rounding import round_multiples, significant
from netgain.survival.absolute_risk import Steps, competing_risk

MOST_LINES = 36
_GRID = 400
_TICKS = 9
RISKS = np.array([0.001, 0.002, 0.005, 0.01, 0.02, 0.05, *np.arange(1, 10) / 10, 0.95, 0.98, 0.99])


@dataclass(frozen=True)
class NomogramScale:
    """One line: the `points` at each of its `marks`. On a line of levels, no mark may be left out."""

    title: str
    marks: list[str]
    points: Floats
    of_levels: bool


@dataclass(frozen=True)
class Nomogram:
    """The points from one of each variable's `scales` add up to a total, and `risks` are at `totals`.

    The equation's sum is `at_no_points` + `per_point` * total.
    """

    scales: list[NomogramScale]
    risks: Floats
    totals: Floats
    most_points: float
    at_no_points: float
    per_point: float


@dataclass(frozen=True)
class TwoNomograms:
    """Where a cause competes, no one total gives the risk. Each cause has its own, and the risk follows from both."""

    event: Nomogram
    competing: Nomogram
    steps: Steps

    def risks(self, event_totals: Floats, competing_totals: Floats) -> Floats:
        """(competing totals, event totals) the risk of the event."""
        first, second = np.meshgrid(
            self.event.at_no_points + self.event.per_point * event_totals,
            self.competing.at_no_points + self.competing.per_point * competing_totals,
        )
        return competing_risk(np.column_stack([first.ravel(), second.ravel()]), self.steps).reshape(first.shape)


def two_nomograms(instrument: Instrument) -> TwoNomograms | None:
    """Of a model with a competing cause. None if the two would have too many lines, or one is flat."""
    assert instrument.competing and instrument.steps
    event = nomogram(instrument)
    competing = nomogram(replace(instrument, equation=instrument.competing))
    if event and competing and len(event.scales) + len(competing.scales) <= MOST_LINES:
        return TwoNomograms(event, competing, instrument.steps)
    return None


def nomogram(instrument: Instrument) -> Nomogram | None:
    """Variables that interact share their lines. None if there would be too many lines, or nothing moves the risk."""
    blocks = []
    for members in _interacting(instrument):
        others = members[1:]
        if np.prod([float(len(_held_at(own))) for own in others]) > MOST_LINES:
            return None
        blocks.append(list(_scales(instrument, members[0], others)))
    lowest = np.array([min(scale.points.min() for scale in block) for block in blocks])
    highest = np.array([max(scale.points.max() for scale in block) for block in blocks])
    # The widest block spans 100 points, and each block's lowest score is 0 points.
    per_point = (highest - lowest).max() / 100
    if sum(map(len, blocks)) > MOST_LINES or not 0 < per_point < np.inf:
        return None
    scales = [
        replace(scale, points=(scale.points - low) / per_point)
        for block, low in zip(blocks, lowest, strict=True)
        for scale in block
    ]
    most_points = (highest - lowest).sum() / per_point
    at_no_points = instrument.equation.intercept + lowest.sum()
    risks = RISKS
    totals = (instrument.score_of(risks) - at_no_points) / per_point
    if np.sum((totals >= 0) & (totals <= most_points)) < 4:  # a narrow range of risks needs finer marks
        risks = np.unique(significant(np.r_[np.geomspace(1e-4, 0.1, 150), np.linspace(0.1, 0.99, 90)], 2))
        totals = (instrument.score_of(risks) - at_no_points) / per_point
    reached = (totals >= 0) & (totals <= most_points)
    return Nomogram(scales, risks[reached], totals[reached], most_points, at_no_points, per_point)


def _interacting(instrument: Instrument) -> list[list[Input]]:
    """The inputs in sets that no product crosses. Each set starts with the one to draw: a number, if it has one."""
    linked = {own.variable: {own.variable} for own in instrument.inputs}
    for parts in instrument.equation.products:
        joined = set().union(*(linked[part.term.variable] for part in parts))
        linked |= dict.fromkeys(joined, joined)
    sets = dict.fromkeys(frozenset(names) for names in linked.values())
    members = ([own for own in instrument.inputs if own.variable in names] for names in sets)
    return [sorted(own, key=lambda one: (bool(one.levels), -len(one.levels))) for own in members]


def _held_at(own: Input) -> list[float | str]:
    """Where a variable stands while the one that it interacts with is drawn."""
    if own.levels:
        return list(own.levels)
    return list(_round_values(own, 4))


def _scales(instrument: Instrument, drawn: Input, others: Sequence[Input]) -> Iterator[NomogramScale]:
    """With `points` on the scale of the equation. A curve that turns back gets a line for each direction."""
    for values in product(*map(_held_at, others)):
        held = dict(zip(others, values, strict=True))
        conditions = " and ".join(f"{label(own.variable)} is {_words(own, value)}" for own, value in held.items())
        title = capital(label(drawn.variable))
        condition = f", if {conditions}" if held else ""
        if drawn.levels:
            marks = [level_words(drawn, level) for level in drawn.levels]
            yield NomogramScale(
                title + condition, marks, _scores(instrument, {**held, drawn: list(drawn.levels)}), of_levels=True
            )
            continue
        ticks = _ticks(instrument, drawn)
        grid = np.linspace(drawn.low, drawn.high, _GRID)
        grid = np.unique([*ticks, *(grid.round() if drawn.kind == "whole" else significant(grid))])
        grid = grid[(grid >= drawn.low) & (grid <= drawn.high)]
        scores = _scores(instrument, {**held, drawn: grid})
        ends = _turning_points(scores)
        for first, last in pairwise(ends):
            shown = [i for i in range(first, last + 1) if i in (first, last) or grid[i] in ticks]
            part = f" from {_number(grid[first])} to {_number(grid[last])}" if len(ends) > 2 else ""
            yield _measured_scale(title + part + condition, grid[shown], scores[shown])


def _scores(instrument: Instrument, values: Mapping[Input, object]) -> Floats:
    """The sum of the products of these variables. One of them has a list of values."""
    data = pd.DataFrame({own.variable: given for own, given in values.items()})
    data = data.astype({own.variable: float for own in values if own.kind == "yes_no"})
    equation = instrument.equation
    within = [i for i, parts in enumerate(equation.products) if parts[0].term.variable in data]
    products = tuple(equation.products[i] for i in within)
    return replace(equation, intercept=0.0, products=products, slopes=equation.slopes[within]).logit(data)


def _turning_points(scores: Floats) -> list[int]:
    """The first and last position, and those where the scores change direction."""
    steps = np.diff(scores)
    moving = np.flatnonzero(np.abs(steps) > 1e-12)
    turns = moving[1:][np.diff(np.sign(steps[moving])) != 0]
    return [0, *turns, len(scores) - 1]


def _ticks(instrument: Instrument, own: Input) -> list[float]:
    """Round values, more of them where a transform stretches the low end, and any cut point in the formula."""
    ticks = [own.low, own.high, *_round_values(own, _TICKS)]
    for part in instrument.equation.parts:
        if part.term.variable != own.variable or not part.term.transform:
            continue
        nodes = list(transform_tree(part.term.transform).walk())
        if any(node.operator in (*COMPARISONS, "pmin", "pmax") for node in nodes):
            ticks += [node.value for node in nodes if node.operator == "number"]
        else:
            ticks += list(np.outer(10.0 ** np.arange(-3, 0) * _decade(own.high) * 10, [1, 2, 5]).flat)
    whole_only = own.kind == "whole"
    return [tick for tick in significant(ticks, 12) if own.low <= tick <= own.high and not (whole_only and tick % 1)]


def _decade(value: float) -> float:
    return 10.0 ** np.floor(np.log10(abs(value) or 1.0))


def _round_values(own: Input, most: int) -> Floats:
    """Up to about `most` multiples of 1, 2 or 5 times a power of ten, within the range; or else its two ends."""
    finest = max((own.high - own.low) / most, 1.0 if own.kind == "whole" else 0.0)
    values = round_multiples(own.low, own.high, finest)
    return values if len(values) > 1 else np.array([own.low, own.high])


def _measured_scale(title: str, values: Floats, scores: Floats) -> NomogramScale:
    """Neighbours with the same points share a mark."""
    starts = np.flatnonzero(np.r_[True, np.abs(np.diff(scores)) > 1e-12])
    lasts = np.r_[starts[1:], len(values)] - 1
    marks = [
        _number(values[first]) if first == last else f"{_number(values[first])} to {_number(values[last])}"
        for first, last in zip(starts, lasts, strict=True)
    ]
    return NomogramScale(title, marks, scores[starts], of_levels=False)


def _words(own: Input, value: float | str) -> str:
    return level_words(own, value) if isinstance(value, str) else _number(value)


def _number(value: float) -> str:
    return (f"{value:,.0f}" if abs(value) >= 1000 else f"{value:z.4g}").replace("-", "−")
