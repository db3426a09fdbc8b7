"""The risk calculator of an analysis: its fields, and its equations as data for report/calculator.js."""

from collections.abc import Mapping, Sequence

import numpy as np

from netgain import labels
from netgain.analyses.paper.instruments import Input, Instrument, level_words
from netgain.prediction.equation import Equation, Part
from netgain.prediction.export import cubic_coefficients
from netgain.regression.expression import Node, transform_tree
from netgain.report.parts import Calculator, Field

_DEFAULT_THRESHOLD = 0.1


def calculator(instruments: Mapping[str, Instrument], thresholds: Sequence[float]) -> Calculator:
    """The reader starts at the first of the `thresholds`."""
    asked: dict[str, Input] = {}
    for own in (own for instrument in instruments.values() for own in instrument.inputs):
        if own.variable not in asked or own.kind == "factor":  # what any model takes as a factor is chosen from a list
            asked[own.variable] = own
    position = {variable: index for index, variable in enumerate(asked)}
    models = {
        labels.capital(labels.bare(labels.model(name))): _model(own, position) for name, own in instruments.items()
    }
    event = next((own.event for own in instruments.values()), "outcome")
    risk_of = labels.event(event)
    return Calculator(
        caption=f"The risk of {risk_of} for one patient. The fields start at typical values. Nothing is sent or saved.",
        fields=list(map(_field, asked.values())),
        models=models,
        threshold=next(iter(thresholds), _DEFAULT_THRESHOLD),
    )


def _field(own: Input) -> Field:
    title = labels.capital(labels.label(own.variable))
    if own.levels:
        return Field(title, str(own.typical), options={level: level_words(own, level) for level in own.levels})
    return Field(title, f"{own.typical:.4g}", low=float(own.low), high=float(own.high))


def _model(instrument: Instrument, position: Mapping[str, int]) -> dict[str, object]:
    model = {**_equation(instrument.equation, position), "ofHazard": instrument.of_hazard}
    if instrument.competing and instrument.steps:
        model["competing"] = _equation(instrument.competing, position)
        model["steps"] = np.vstack([instrument.steps.before, instrument.steps.size]).T.tolist()
    return model


def _equation(equation: Equation, position: Mapping[str, int]) -> dict[str, object]:
    terms = [
        {"slope": float(slope), "parts": [{"field": position[part.term.variable], **_part(part)} for part in product]}
        for product, slope in zip(equation.products, equation.slopes, strict=True)
    ]
    return {"intercept": float(equation.intercept), "terms": terms}


def _part(part: Part) -> dict[str, object]:
    """A level's indicator, a transformed value, or the sum of coefficient * max(that value - knot, 0)^3."""
    if part.level is not None:
        return {"level": part.level}
    found: dict[str, object] = {"transform": _tree(transform_tree(part.term.transform))}
    if part.cubic is not None:
        found["cubics"] = [[part.cubic, 1.0]]
    elif part.curve:
        coefficients = cubic_coefficients(np.eye(len(part.knots) - 2)[part.curve - 1], np.array(part.knots))
        found["cubics"] = np.column_stack([part.knots, coefficients]).tolist()
    return found


def _tree(node: Node) -> float | list[object]:
    """A number, or a list of an operator and its arguments."""
    return node.value if node.operator == "number" else [node.operator, *map(_tree, node.arguments)]
