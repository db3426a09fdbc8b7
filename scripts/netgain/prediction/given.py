"""Equations from elsewhere: terms and coefficients in the config, in a table, or in our own equation.csv."""

import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace

import numpy as np
import pandas as pd

from netgain.core.named_arrays import is_numeric
from netgain.errors import InputError, listing, nearest
from netgain.prediction.equation import Equation, Part, Product, is_level, knots_of, product_name, products_of
from netgain.prediction.terms import is_intercept, require_intercept, split_term
from netgain.regression.design import Design
from netgain.regression.formula import Term
from netgain.sample.levels import Levels
from netgain.tables.cells import as_text
from netgain.tables.table import Reader, Table

_COEFFICIENT_COLUMNS = ("estimate", "coefficient", "refit", "published")
_COUNT_COLUMNS = ("cases", "non_cases")
_EXPORTED = ("variable", "kind", "knot", "level", "transform", "model", "sample")


def equation_of(coefficients: Mapping[str, float], known: Iterable[Product] = ()) -> Equation:
    """From terms such as `intercept`, `x`, `log(x)`, `x=level` and `a:b`. Names among `known` need no parsing."""
    require_intercept(coefficients)
    named = {product_name(product): product for product in known}
    slopes = {term: value for term, value in coefficients.items() if not is_intercept(term)}
    intercept = next(value for term, value in coefficients.items() if is_intercept(term))
    products = [named.get(term) or tuple(Part(*piece) for piece in split_term(term)) for term in slopes]
    return Equation(float(intercept), tuple(products), np.array(list(slopes.values()), dtype=float))


def equation_in_design(coefficients: pd.Series, design: Design, data: pd.DataFrame, place: str) -> Equation:
    """An equation whose terms are columns of `design`, or else can be made from the columns of `data`."""
    plain = [(Part(Term(str(name))),) for name in data.select_dtypes("number")]
    equation = equation_of(_by_term(coefficients), [*plain, *products_of(design)])
    for term, product in zip(coefficients.index[1:], equation.products, strict=True):
        if not all(_can_be_made(part, data) for part in product):
            known = [*design.names, *map(product_name, plain)]
            raise InputError(f"{place} has the term {term!r}, which is not in the model.{nearest(term, known)}")
    for part in equation.parts:
        if part.curve and isinstance(part.term.knots, int):
            raise InputError(
                f"{place} has spline terms of {part.term.variable!r}, which hold only at their own knots. "
                "Give those in baseline.formula, as in rcs(x, c(1, 2, 5))."
            )
    return replace(equation, design=design)


def _by_term(coefficients: pd.Series) -> dict[str, float]:
    return {str(term): value for term, value in coefficients.items()}


def _can_be_made(part: Part, data: pd.DataFrame) -> bool:
    if part.term.variable not in data:
        return False
    column = data[part.term.variable]
    if part.level is None:
        return is_numeric(column)
    return any(is_level(value, part.level) for value in column.dropna().unique())


def check_levels(equation: Equation, frames: Iterable[pd.DataFrame], listed: Levels, place: str) -> list[str]:
    """Refuse a level that occurs nowhere, which is a misspelling. Warn where several levels act as the reference."""
    frames = list(frames)
    warnings = []
    for variable in equation.variables:
        named = {part.level for part in equation.parts if part.term.variable == variable and part.level is not None}
        if not named:
            continue
        found = list(dict.fromkeys(value for frame in frames for value in frame[variable].dropna().unique()))
        known = [*found, *map(as_text, listed.get(variable, ()))]
        for level in sorted(named):
            if not any(is_level(value, level) for value in known):
                hint = nearest(level, map(as_text, known)) or " Mend it, or list it under levels."
                raise InputError(f"{place} has the term '{variable}={level}', but no row has that level.{hint}")
        others = sorted(repr(as_text(value)) for value in found if not any(is_level(value, level) for level in named))
        if len(others) > 1:
            warnings.append(f"{place} has no term for {listing(others)} of {variable!r}: all count as its reference.")
    return warnings


def read_equation(path: str, name: str, read: Reader) -> Equation:
    """A table of `term` and `estimate` or `published`; or the rows of model `name` in an equation.csv."""
    table = read(path)
    headers = {header.strip().casefold() for header in table.headers}
    if {"kind", "coefficient"} <= headers:
        return _exported(read(path, ["kind", "coefficient"], optional=_EXPORTED), name)
    return equation_of(_by_term(read_coefficients(path, read, prefer="estimate")["coefficient"]))


def read_coefficients(path: str, read: Reader, *, prefer: str = "published") -> pd.DataFrame:
    """A table of terms, `intercept` first: `coefficient`, and `cases` and `non_cases` if the file has them.

    Where several columns hold coefficients, as in our own coefficients.csv, the one called `prefer` is read.
    """
    table = read(path, ["term"], optional=[*_COEFFICIENT_COLUMNS, *_COUNT_COLUMNS])
    column = next((name for name in (prefer, *_COEFFICIENT_COLUMNS) if name in table), None)
    if column is None:
        raise InputError(f"{table.place} needs the coefficients in a column called `published` or `estimate`.")
    table.require("term", table.present("term"), "is missing. Name every term")
    terms = pd.Index(["intercept" if is_intercept(term) else term for term in table.text("term")])
    table.require("term", ~terms.duplicated(), "is listed twice. Keep one")
    table.require(column, table.present(column), "is missing. Give every term a coefficient")
    if "intercept" not in terms:
        raise InputError(f"{table.place} has no term called `intercept`. Add it.")
    model = pd.DataFrame({"coefficient": table.numbers(column)}, index=terms)
    if all(name in table for name in _COUNT_COLUMNS):
        for name in _COUNT_COLUMNS:
            counts = table.numbers(name)
            model[name] = counts
            possible = ~((counts < 0) | (counts > counts[terms == "intercept"]))
            table.require(name, possible, "must be from 0 to the group's size, which is in the intercept's row")
    return model.loc[["intercept", *terms.drop("intercept")]]


def _exported(table: Table, name: str) -> Equation:
    """The equation `name` in a file like our equation.csv."""
    table = replace(table, missing=("",))
    rows = pd.DataFrame({column: _unprotected(table, column) for column in _EXPORTED})
    rows["knot"] = table.numbers("knot") if "knot" in table else np.nan
    rows["coefficient"] = table.numbers("coefficient")
    models = list(rows["model"].dropna().unique())
    if len(models) > 1 and name not in models:
        raise InputError(f"{table.place} holds the models {listing(map(repr, models))}. Give the equation one's name.")
    own = (rows["model"] == name).to_numpy() if len(models) > 1 else np.ones(len(rows), dtype=bool)
    table.require("coefficient", table.present("coefficient") | ~own, "is missing. Use the file under work/exact/")
    if (intercepts := (rows["kind"][own] == "intercept").sum()) != 1:
        raise InputError(f"{table.place} has {intercepts} intercepts for {name!r}. Keep the rows of one equation.")
    return equation_from_rows(rows[own], table.place)


def equation_from_rows(rows: pd.DataFrame, place: str) -> Equation:
    """The reverse of `export.equation_table`. Errors name the `place`."""
    intercepts = rows["coefficient"][rows["kind"] == "intercept"]
    mains = rows[~rows["kind"].isin(["intercept", "product"])]
    joint = rows[rows["kind"] == "product"]
    parts = [_main_part(row, place) for _, row in mains.iterrows()]
    pieces = {part.name: part for part in _pieces_of_products(parts)}
    products = [*((part,) for part in parts), *(_product(text, pieces, place) for text in joint["level"])]
    return Equation(intercepts.iloc[0], tuple(products), np.r_[mains["coefficient"], joint["coefficient"]])


def _unprotected(table: Table, column: str) -> list[str | None]:
    """Text without the apostrophe that our tables put before what a spreadsheet would run."""
    if column not in table:
        return [None] * len(table)
    return [text and re.sub(r"^'(?='*[=+\-@])", "", text) for text in table.text(column)]


def _main_part(row: pd.Series, place: str) -> Part:
    term = Term(row["variable"], transform=None if pd.isna(row["transform"]) else row["transform"])
    if row["kind"] == "linear":
        return Part(term)
    if row["kind"] == "level" and pd.notna(row["level"]):
        return Part(term, level=row["level"])
    if row["kind"] == "cubic" and pd.notna(row["knot"]):
        return Part(term, cubic=float(row["knot"]))
    raise InputError(f"{place} has a row of {row['variable']!r} that is not linear, a level or a cubic with its knot.")


def _pieces_of_products(mains: list[Part]) -> Iterator[Part]:
    """What a product can be made of: the main parts, and the columns of each spline."""
    for part in mains:
        if part.cubic is None:
            yield part
            knots = knots_of(mains, part.term)
            yield from (Part(part.term, knots=knots, curve=curve) for curve in range(1, len(knots) - 1))


def _product(text: str, pieces: Mapping[str, Part], place: str) -> Product:
    """Names are matched and not split at colons, since a label may hold one."""
    for name in sorted(pieces, key=len, reverse=True):
        if text == name:
            return (pieces[name],)
        if text.startswith(f"{name}:"):
            return (pieces[name], *_product(text.removeprefix(f"{name}:"), pieces, place))
    if "'" in text.partition("=")[0]:
        raise InputError(f"{place} has a product with {text!r}, but not the cubics that give that spline's knots.")
    return tuple(Part(*piece) for piece in split_term(text))  # a factor without a main term
