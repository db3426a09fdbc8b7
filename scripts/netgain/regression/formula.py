"""R-style model formulas, parsed and never evaluated. No NumPy: formulas are checked with the config."""

import re
from dataclasses import dataclass, replace
from itertools import combinations, product
from math import prod

from netgain.errors import InputError, listing
from netgain.limits import MAX_COEFFICIENTS
from netgain.regression.expression import (
    NAME,
    UNSIGNED,
    BadExpression,
    parse_expression,
    term_text,
    transform_name,
    transform_tree,
)

_CALL = re.compile(r"(?P<function>[\w.]*)\s*\((?P<inside>.*)\)", re.DOTALL)
_KNOTS = re.compile(rf"(?P<count>\d{{1,9}})|c\s*\(\s*(?P<places>[+-]?{UNSIGNED}(?:\s*,\s*[+-]?{UNSIGNED})*)\s*\)")
_DEFAULT_KNOTS = 5
_MAX_KNOTS = 20
_MAX_FACTORS = 4
_GRAMMAR = (
    "Terms are x, log(x), log(x + 1), sqrt(x), logit(p), I(x / 10), I(x >= 65), factor(x), rcs(x, k), offset(x), "
    "a * b and a:b, with backticks round names that hold spaces or signs."
)


@dataclass(frozen=True)
class Term:
    """A variable's main term.

    Attributes
    ----------
    kind
        plain, factor or spline.
    transform
        A function's name (`log`), or an expression in x (`log(x + 1)`, `I(x >= 65)`).
    knots
        A spline's number of knots, or their places.
    further
        More transforms of the same variable, each a column of its own, as in `age + I(age^2)`.
    """

    variable: str
    kind: str = "plain"
    transform: str | None = None
    knots: int | tuple[float, ...] = 0
    further: tuple[str | None, ...] = ()

    @property
    def label(self) -> str:
        return term_text(transform_tree(self.transform), self.variable)

    @property
    def parts(self) -> list["Term"]:
        """The term without its `further` transforms, then each of those as a term."""
        return [replace(self, further=()), *(Term(self.variable, transform=other) for other in self.further)]


@dataclass(frozen=True)
class Formula:
    """Main terms in order of appearance, and interactions as tuples of their variables.

    `offsets` enter with a coefficient of 1. With `Surv(time, status)` on the left, `outcome` is the status.
    """

    outcome: str | None
    terms: tuple[Term, ...]
    interactions: tuple[tuple[str, ...], ...] = ()
    offsets: tuple[Term, ...] = ()
    time: str | None = None

    @property
    def variables(self) -> list[str]:
        """The columns that the right-hand side reads."""
        return list(dict.fromkeys(term.variable for term in (*self.terms, *self.offsets)))


def parse_formula(text: str) -> Formula:
    """Parse `y ~ terms`, `Surv(time, status) ~ terms`, or the terms alone.

    Terms, joined by `+`: `x`, a function of it (`log(x + 1)`, `logit(p)`, `I(x >= 65)`), `factor(x)`, `rcs(x)`,
    `rcs(x, 4)`, `rcs(log(x), c(1, 2, 5))`, `offset(x)`, `a * b`, `(a + b) * c`, `a:b` beside both main terms,
    or `1` alone. Backticks go round awkward names.

    >>> parse_formula("y ~ rcs(age, 4) * sex").interactions
    (('age', 'sex'),)
    """
    *left, right = _split(text, "~")
    time, outcome = _left_side(left, text)
    pieces = _split(right, "+")
    mains: dict[str, Term] = {}
    offsets: list[Term] = []
    products: list[tuple[str, tuple[Term, ...]]] = []
    for piece in pieces[1:] if pieces[0] == "1" else pieces:
        if (inside := _inside(piece, "offset")) is not None:
            terms = [_value(inside, piece)]
            offsets += [term for term in terms if term not in offsets]
        else:
            terms, crossed = _expanded(piece, piece or text)
            products += [(piece, factors) for factors in crossed]
            for term in terms:
                mains[term.variable] = _joined(mains.get(term.variable, term), term, piece)
        if any(term.variable in (outcome, time) for term in terms):
            raise InputError(f"The term {piece!r} uses a column of the outcome. Leave it out.")
    return Formula(outcome, tuple(mains.values()), _interactions(products, mains), tuple(offsets), time)


def _left_side(sides: list[str], text: str) -> tuple[str | None, str | None]:
    """The columns of the follow-up time and of the outcome."""
    if not sides:
        return None, None
    inside = _inside(sides[0], "Surv")
    names = sides if inside is None else _split(inside, ",")
    if inside is not None and len(names) != 2:
        reason = "start-stop data are not supported" if len(names) > 2 else "Surv needs two columns"
        raise InputError(f"The formula {text!r}: {reason}; give Surv(time, status).")
    if len(sides) > 1 or len(set(names)) < len(names) or not all(re.fullmatch(NAME, name) for name in names):
        raise InputError(f"The formula {text!r} needs one outcome column, or Surv(time, status), before one ~.")
    return None if inside is None else names[0].strip("`"), names[-1].strip("`")


def _expanded(piece: str, whole: str) -> tuple[list[Term], list[tuple[Term, ...]]]:
    """The main terms and the products that one piece of a sum stands for."""
    joined = _split(piece, ":")
    parts = joined if len(joined) > 1 else _split(piece, "*")
    groups = [[_term(text, whole) for text in _split(_inside(part, "") or part, "+")] for part in parts]
    variables = [variable for group in groups for variable in {term.variable for term in group}]
    if len(set(variables)) < len(variables) or len(groups) > _MAX_FACTORS:
        raise InputError(f"The term {whole!r} must join at most {_MAX_FACTORS} different variables.")
    if prod(map(len, groups)) > MAX_COEFFICIENTS:
        raise InputError(f"The term {whole!r} has more than {MAX_COEFFICIENTS} coefficients, which is the limit.")
    if len(joined) > 1:
        return [], list(product(*groups))
    chosen = (subset for size in range(2, len(groups) + 1) for subset in combinations(groups, size))
    return [term for group in groups for term in group], [factors for subset in chosen for factors in product(*subset)]


def _joined(first: Term, term: Term, piece: str) -> Term:
    """A variable's main term once `term` is added to it."""
    if term in first.parts:
        return first
    if {first.kind, term.kind} != {"plain"}:
        raise InputError(f"The term {piece!r} uses {term.variable!r} again; a spline or a factor is its only term.")
    return replace(first, further=(*first.further, term.transform))


def _interactions(products: list[tuple[str, tuple[Term, ...]]], mains: dict[str, Term]) -> tuple[tuple[str, ...], ...]:
    interactions: dict[frozenset[str], tuple[str, ...]] = {}
    for piece, factors in products:
        for term in factors:
            main = mains.get(term.variable)
            if main and main.further:
                raise InputError(
                    f"The term {piece!r} crosses {term.variable!r}, which has several terms. "
                    "Give it one, such as a spline."
                )
            if not main or term not in (main, Term(term.variable)):
                raise InputError(f"The term {piece!r} needs its main terms in the formula too. Write * in place of :.")
        variables = tuple(term.variable for term in factors)
        interactions.setdefault(frozenset(variables), variables)
    return tuple(sorted(interactions.values(), key=len))


def _tokens(text: str) -> list[tuple[str, int]]:
    """Each character, or name in backticks, with the depth of brackets after it."""
    tokens = []
    depth = 0
    for token in re.findall(r"`[^`]*`|.", text, flags=re.DOTALL):
        depth += (token == "(") - (token == ")")
        tokens.append((token, depth))
    return tokens


def _split(text: str, mark: str) -> list[str]:
    """Split at `mark` outside brackets and backticks."""
    parts = [""]
    for token, depth in _tokens(text):
        if token == mark and depth == 0:
            parts.append("")
        else:
            parts[-1] += token
    return [part.strip() for part in parts]


def _inside(text: str, *functions: str) -> str | None:
    """What is between the brackets, if `text` is one call of one of the functions."""
    call = _CALL.fullmatch(text)
    if call and call["function"] in functions and all(depth >= 0 for _, depth in _tokens(call["inside"])):
        return call["inside"].strip()
    return None


def _term(text: str, whole: str) -> Term:
    if _inside(text, "strata") is not None:
        raise InputError(f"The term {whole!r}: strata() is not supported. Make it a term, or fit each stratum apart.")
    if (inside := _inside(text, "factor", "as.factor", "C")) and re.fullmatch(NAME, inside):
        return Term(inside.strip("`"), "factor")
    if inside := _inside(text, "rcs"):
        value, *knots = _split(inside, ",")
        return replace(_value(value, whole), kind="spline", knots=_knots(",".join(knots), whole))
    # In a formula a - b and a / b are not arithmetic, so an expression must lie inside a call.
    function = re.match(r"[\w.]+", text)
    if not re.fullmatch(NAME, text) and not (function and _inside(text, function[0])):
        raise _not_understood(whole)
    return _value(text, whole)


def _value(text: str, whole: str) -> Term:
    try:
        tree = parse_expression(text)
    except BadExpression as fault:
        raise _not_understood(whole, str(fault)) from None
    if len(tree.variables) > 1:
        names = listing(map(repr, tree.variables))
        raise _not_understood(whole, f"It combines {names}: make the result a column of the data.")
    if not tree.variables:
        raise _not_understood(whole)
    return Term(tree.variables[0], transform=transform_name(tree))


def _not_understood(term: str, reason: str = "") -> InputError:
    if term.count("(") > term.count(")"):
        reason = "A bracket is left open. In YAML's { } or [ ] a comma ends the text, so put the formula in quotes."
    return InputError(f"The term {term!r} is not understood. {reason or _GRAMMAR}")


def _knots(text: str, whole: str) -> int | tuple[float, ...]:
    found = _KNOTS.fullmatch(text or str(_DEFAULT_KNOTS))
    if not found:
        raise _not_understood(whole)
    places = sorted(map(float, found["places"].split(","))) if found["places"] else []
    count = len(places) or int(found["count"])
    if not 3 <= count <= _MAX_KNOTS or len(set(places)) < len(places):
        raise InputError(f"The term {whole!r} needs from 3 to {_MAX_KNOTS} different knots.")
    return tuple(places) or count
