"""R-style model formulas, parsed and never evaluated. No NumPy: formulas are checked with the config."""

import re
from dataclasses import dataclass
from itertools import combinations

from netgain.errors import InputError

_NAME = r"(?:`[^`]+`|[^\W\d][\w.]*)"
_NUMBER = r"[+-]?(?:\d+\.?\d*|\.\d+)(?:[eE][+-]?\d+)?"
_VALUE = rf"(?:(?P<transform>log|sqrt)\s*\(\s*(?P<inner>{_NAME})\s*\)|(?P<name>{_NAME}))"
_KNOTS = rf"(?:(?P<count>\d+)|c\s*\(\s*(?P<knots>{_NUMBER}(?:\s*,\s*{_NUMBER})*)\s*\))"
_PATTERNS = {
    "plain": re.compile(_VALUE),
    "factor": re.compile(rf"factor\s*\(\s*(?P<name>{_NAME})\s*\)"),
    "spline": re.compile(rf"rcs\s*\(\s*{_VALUE}\s*(?:,\s*{_KNOTS}\s*)?\)"),
}
_DEFAULT_KNOTS, _MAX_KNOTS, _MAX_FACTORS = 5, 20, 4


@dataclass(frozen=True)
class Term:
    """A variable's main term. `kind` is plain, factor or spline; `knots` is a count or their places."""

    variable: str
    kind: str = "plain"
    transform: str | None = None
    knots: int | tuple[float, ...] = 0

    @property
    def label(self) -> str:
        return f"{self.transform}({self.variable})" if self.transform else self.variable


@dataclass(frozen=True)
class Formula:
    """Main terms in order of appearance, and interactions as tuples of their variables."""

    outcome: str | None
    terms: tuple[Term, ...]
    interactions: tuple[tuple[str, ...], ...] = ()

    @property
    def variables(self) -> list[str]:
        return [term.variable for term in self.terms]


def parse_formula(text: str) -> Formula:
    """Parse `y ~ terms`, or the terms alone.

    Terms, joined by `+`: `x`, `log(x)`, `sqrt(x)`, `factor(x)`, `rcs(x)`, `rcs(x, 4)`, `rcs(x, c(1, 2, 5))`,
    `rcs(log(x), 4)`, `a * b`, `a:b` beside both main terms, or `1` alone. Backticks go round awkward names.

    >>> parse_formula("y ~ rcs(age, 4) * sex").interactions
    (('age', 'sex'),)
    """
    *left, right = _split(text, "~")
    if left and (len(left) > 1 or not re.fullmatch(_NAME, left[0])):
        raise InputError(f"The formula {text!r} needs one outcome column before one ~.")
    outcome = left[0].strip("`") if left else None
    if right == "1":
        return Formula(outcome, ())
    mains: dict[str, Term] = {}
    products: list[tuple[str, list[Term]]] = []
    for piece in _split(right, "+"):
        crossed, joined = _split(piece, "*"), _split(piece, ":")
        factors = [_term(part, piece or text) for part in (joined if len(joined) > 1 else crossed)]
        if len({term.variable for term in factors}) < len(factors) or len(factors) > _MAX_FACTORS:
            raise InputError(f"The term {piece!r} must join at most {_MAX_FACTORS} different variables.")
        if len(joined) > 1:
            products.append((piece, factors))
            continue
        for term in factors:
            if mains.setdefault(term.variable, term) != term or term.variable == outcome:
                raise InputError(f"The term {piece!r} uses {term.variable!r} again; a variable has one main term.")
        products += [(piece, list(c)) for k in range(2, len(factors) + 1) for c in combinations(factors, k)]
    interactions: dict[frozenset[str], tuple[str, ...]] = {}
    for piece, factors in products:
        if any(t.variable not in mains or t not in (mains[t.variable], Term(t.variable)) for t in factors):
            raise InputError(f"The term {piece!r} needs its main terms in the formula too. Write * in place of :.")
        variables = tuple(term.variable for term in factors)
        interactions.setdefault(frozenset(variables), variables)
    return Formula(outcome, tuple(mains.values()), tuple(sorted(interactions.values(), key=len)))


def _split(text: str, mark: str) -> list[str]:
    """Split at `mark` outside brackets and backticks."""
    parts, depth = [""], 0
    for token in re.findall(r"`[^`]*`|.", text, flags=re.DOTALL):
        depth += (token == "(") - (token == ")")
        if token == mark and depth == 0:
            parts.append("")
        else:
            parts[-1] += token
    return [part.strip() for part in parts]


def _term(text: str, whole: str) -> Term:
    for kind, pattern in _PATTERNS.items():
        if match := pattern.fullmatch(text):
            found = match.groupdict()
            variable = (found["name"] or found["inner"]).strip("`")
            knots = _knots(found, whole) if kind == "spline" else 0
            return Term(variable, kind, found.get("transform"), knots)
    raise InputError(
        f"The term {whole!r} is not understood. Terms are x, log(x), sqrt(x), factor(x), rcs(x, k), a * b and a:b, "
        "with backticks round names that hold spaces or signs."
    )


def _knots(found: dict[str, str], whole: str) -> int | tuple[float, ...]:
    places = sorted(map(float, found["knots"].split(","))) if found["knots"] else []
    count = len(places) or int(found["count"] or _DEFAULT_KNOTS)
    if not 3 <= count <= _MAX_KNOTS or len(set(places)) < len(places):
        raise InputError(f"The term {whole!r} needs from 3 to {_MAX_KNOTS} different knots.")
    return tuple(places) or count
