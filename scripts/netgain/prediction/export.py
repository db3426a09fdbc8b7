"""A model as an equation that needs no spline library: a table, and R, Python and spreadsheet text."""

from collections.abc import Iterator, Mapping, Sequence

import numpy as np
import pandas as pd

from netgain.core.arrays import Floats
from netgain.core.named_arrays import is_numeric
from netgain.errors import InputError
from netgain.prediction.equation import Equation, Part, Product, product_name
from netgain.prediction.languages import LANGUAGES, cell_of, quoted
from netgain.prediction.model import Model
from netgain.regression.expression import transform_tree, written

COLUMNS = ["variable", "kind", "knot", "level", "coefficient", "transform"]
_NO_EQUATION = "A risk with a competing cause needs both baseline hazards, step by step, so it has no equation."


def cubic_coefficients(slopes: Floats, knots: Floats) -> Floats:
    """From the slopes of a spline's nonlinear columns to the coefficient of max(x - knot, 0)^3 at every knot."""
    inner = knots[:-2]
    penultimate = knots[-2]
    last = knots[-1]
    scaled = slopes / (last - knots[0]) ** 2
    return np.r_[scaled, np.array([scaled @ (inner - last), scaled @ (penultimate - inner)]) / (last - penultimate)]


def expanded(equation: Equation) -> Iterator[tuple[Product, float]]:
    """Each product with its coefficient, the nonlinear columns of a main spline rewritten as cubics."""
    terms = list(zip(equation.products, equation.slopes, strict=True))
    for product, slope in terms:
        part = product[0]
        if len(product) > 1 or not part.curve:
            yield product, slope
        elif part.curve == 1:
            curves = {own[0].curve: value for own, value in terms if len(own) == 1 and own[0].term == part.term}
            slopes = np.array([curves.get(curve, 0.0) for curve in range(1, len(part.knots) - 1)])
            cubics = zip(part.knots, cubic_coefficients(slopes, np.array(part.knots)), strict=True)
            yield from (((Part(part.term, cubic=knot),), value) for knot, value in cubics)


def equation_table(equation: Equation) -> pd.DataFrame:
    """The terms of the event's log odds. A `product` multiplies the model columns named in `level`."""
    rows: list[tuple[object, ...]] = [(None, "intercept", np.nan, None, equation.intercept, None)]
    for product, slope in expanded(equation):
        part = product[0]
        if len(product) > 1:
            variables = ":".join(own.term.variable for own in product)
            rows.append((variables, "product", np.nan, product_name(product), slope, None))
        elif part.cubic is not None:
            rows.append((part.term.variable, "cubic", part.cubic, None, slope, part.term.transform))
        else:
            kind = "linear" if part.level is None else "level"
            rows.append((part.term.variable, kind, np.nan, part.level, slope, part.term.transform))
    return pd.DataFrame(rows, columns=COLUMNS)


def _signed(value: float) -> str:
    return f"{'-' if value < 0 else '+'} {abs(float(value))!r}"


def equation_text(model: Model, language: str, shortened: Equation | None = None) -> str:
    """The event's risk at full precision. R and Python read a table `data`; a spreadsheet reads A2, B2 and so on.

    Labels are matched as the model's data wrote them. A row with any other label gets no risk.
    `shortened` takes the place of the model's own equation.
    """
    if len(model.causes) > 1:
        raise InputError(_NO_EQUATION)
    words = LANGUAGES[language]
    equation = shortened or model.equation
    spellings = model.sample.spellings
    names = equation.variables
    texts = [name for name in names if name in spellings or not is_numeric(model.sample.data[name])]

    def is_among(name: str, levels: Sequence[str]) -> str:
        variable = words.variable(name, names.index(name))
        if name not in texts:
            return words.among_numbers(variable, levels)
        return words.among_texts(variable, [text for own in levels for text in spellings.get(name, {}).get(own, [own])])

    def piece(part: Part) -> str:
        name = part.term.variable
        if part.level is not None:
            return is_among(name, [part.level])
        if part.curve:
            cubics = cubic_coefficients(np.eye(len(part.knots) - 2)[part.curve - 1], np.array(part.knots))
            terms = [(Part(part.term, cubic=knot), c) for knot, c in zip(part.knots, cubics, strict=True) if c]
            return "(" + " ".join(f"{_signed(c)} * {piece(own)}" for own, c in terms).removeprefix("+ ") + ")"
        variable = is_among(name, ["1"]) if name in texts else words.variable(name, names.index(name))
        tree = transform_tree(part.term.transform)
        value = written(tree, variable, words.operators)
        if tree.is_arithmetic and tree.operator not in words.operators:
            value = f"({value})"
        return value if part.cubic is None else words.cube.format(f"{value} {_signed(-part.cubic)}")

    terms = [" * ".join([_signed(slope), *map(piece, product)]) for product, slope in expanded(equation)]
    known: dict[str, Sequence[str]] = dict.fromkeys(texts, ("0", "1"))
    known |= {name: encoding.levels for name, encoding in model.design.encodings.items() if encoding.levels}
    terms += [f"+ {words.unless.format(is_among(name, levels))}" for name, levels in known.items()]
    columns = "".join(words.columns[name in texts].format(quoted(name)) for name in names)
    return (words.whole_of_hazard if model.is_cox else words.whole).format(
        columns=columns, logit=words.joint.join([repr(equation.intercept), *terms])
    )


def equations_file(
    models: Mapping[str, Model], *, simulated: bool, shortened: Mapping[str, Equation] | None = None
) -> str:
    """Every model in every language, each under a comment line; in its `shortened` form if those are given."""
    if any(len(model.causes) > 1 for model in models.values()):
        return f"# {_NO_EQUATION}\n"
    blocks = ["# Fitted to simulated data: not for use on patients."] * simulated
    for name, model in models.items():
        cells = ", ".join(f"{cell_of(v, i)} = {quoted(v)}" for i, v in enumerate(model.equation.variables))
        caution = " Separated: some coefficients stand for infinity." * bool(model.fit.separated)
        blocks.append(f"# Model {quoted(name)}: the risk of {quoted(model.sample.outcome.label)}.{caution}")
        titles = {"r": "R", "python": "Python", "spreadsheet": f"Spreadsheet: {cells}".removesuffix(": ")}
        own = shortened[name] if shortened else None
        blocks += [f"## {title}\n{equation_text(model, language, own)}" for language, title in titles.items()]
    return "\n\n".join(blocks) + "\n"
