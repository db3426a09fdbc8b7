"""A formula's terms in the reader's words."""

from collections.abc import Iterator, Sequence

from netgain.errors import listing
from netgain.labels import label
from netgain.regression.expression import transform_tree, written
from netgain.regression.formula import Term, parse_formula


def marker_words(terms: Sequence[str]) -> str:
    """What would have to be measured for these terms: "CRP" for log(crp). An interaction stays a term."""
    formula = parse_formula(" + ".join(terms))
    return listing(map(label, terms if formula.interactions else formula.variables))


def added_variables(base: str, extended: str) -> list[str]:
    """The variables that one formula adds to the other. Nothing, if it differs in any other way.

    Examples
    --------
    >>> added_variables("y ~ age", "y ~ age + log(crp)"), added_variables("y ~ age", "y ~ rcs(age, 3) + crp")
    (['crp'], [])
    """
    old = parse_formula(base)
    new = parse_formula(extended)
    kept = {term for term in new.terms if term.variable in old.variables}
    is_same = kept == set(old.terms) and (old.interactions, old.offsets) == (new.interactions, new.offsets)
    return [name for name in new.variables if name not in old.variables] if is_same else []


def formula_words(text: str) -> str:
    """The right-hand side, for the methods.

    Examples
    --------
    >>> formula_words("y ~ rcs(age, 4) * prior_stroke + log(crp)")
    'age as a spline with 4 knots, prior stroke, log(crp) and age × prior stroke'
    """
    formula = parse_formula(text)
    words = [part for term in formula.terms for part in _term_words(term)]
    words += [" × ".join(map(label, variables)) for variables in formula.interactions]
    words += [f"{_value(term)} as an offset" for term in formula.offsets]
    return listing(words, len(words)) if words else "an intercept alone"


def _term_words(term: Term) -> Iterator[str]:
    if term.kind == "factor":
        yield f"{label(term.variable)} as categories"
    elif term.kind != "spline":
        yield from map(_value, term.parts)
    elif isinstance(term.knots, int):
        yield f"{_value(term)} as a spline with {term.knots} knots"
    else:
        yield f"{_value(term)} as a spline (knots at {', '.join(f'{knot:g}' for knot in term.knots)})"


def _value(term: Term) -> str:
    return written(transform_tree(term.transform), label(term.variable))
