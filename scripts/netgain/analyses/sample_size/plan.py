"""What a user assumes of a planned study, and what can be wrong with those assumptions."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, fields
from functools import cached_property
from numbers import Real

from netgain.analyses.sample_size.risks import RiskDensity, entropy, log_odds
from netgain.errors import listing, nearest

WIDTHS = {"oe_ratio": 0.2, "calibration_slope": 0.2, "auc": 0.1, "net_benefit": 0.2}
_DECISION = ("threshold", "sensitivity", "specificity")
_KEYS_OF = {
    "development": ("parameters", "r2", "shrinkage", "margin"),
    "validation": ("widths", "logit_normal", "risk_beta", *_DECISION),
}
# The least and the most that each number may be.
_RANGES = {
    "prevalence": (1e-6, 0.999999),
    "auc": (0.501, 0.9999),
    "parameters": (1, 100_000),
    "r2": (1e-6, 0.75),
    "shrinkage": (0.5, 0.999),
    "margin": (1e-6, 0.5),
    "threshold": (1e-6, 0.999999),
    "sensitivity": (0, 1),
    "specificity": (0, 1),
}
_PAIR_RANGES = {"logit_normal": ((-20, 20), (0.01, 10)), "risk_beta": ((0.001, 1000), (0.001, 1000))}
_WIDTH_RANGE = (0.001, 10)
_MEAN_RISK_TOLERANCE = 0.2


@dataclass(frozen=True)
class Plan:
    """One entry of the config's `sample_size`; docs/sample_size.md explains each key."""

    purpose: str
    prevalence: float
    auc: float | None = None
    parameters: int | None = None
    r2: float | None = None
    shrinkage: float = 0.9
    margin: float = 0.05
    widths: Mapping[str, float] = field(default_factory=dict)
    logit_normal: Sequence[float] | None = None
    risk_beta: Sequence[float] | None = None
    threshold: float | None = None
    sensitivity: float | None = None
    specificity: float | None = None

    def width(self, criterion: str) -> float:
        """The wanted width of a measure's 95% interval."""
        return self.widths.get(criterion, WIDTHS[criterion])

    @cached_property
    def risks(self) -> RiskDensity:
        if self.logit_normal is not None:
            return RiskDensity.logit_normal(*self.logit_normal)
        if self.risk_beta is not None:
            return RiskDensity.beta(*self.risk_beta)
        assert self.auc is not None
        return RiskDensity.from_auc(self.prevalence, self.auc)

    @property
    def largest_r2(self) -> float:
        """The Cox-Snell R² of a perfect model: 1 − exp(−2H(φ))."""
        return -math.expm1(-2 * entropy(log_odds(self.prevalence)))

    @cached_property
    def cox_snell(self) -> float:
        """`r2`, or what the AUC implies: 1 − exp(2·E H(p) − 2H(φ))."""
        return self.r2 or -math.expm1(2 * self.risks.expected(entropy) - 2 * entropy(log_odds(self.prevalence)))

    def problems(self, key: str = "") -> list[str]:
        """One line for each thing to mend. `key` goes before the names, as in "sample_size.new."."""
        if self.purpose not in list(_KEYS_OF):
            return [f"{key}purpose is {self.purpose!r}; it must be development or validation."]
        if lines := list(self._out_of_range(key)):
            return lines
        own = self._development(key) if self.purpose == "development" else self._validation(key)
        return [*self._unused(key), *own]

    def warnings(self) -> Iterator[str]:
        """Assumptions that disagree with each other."""
        given = "logit_normal" if self.logit_normal is not None else "risk_beta" if self.risk_beta is not None else ""
        if given and abs(self.risks.mean / self.prevalence - 1) > _MEAN_RISK_TOLERANCE:
            yield (
                f"The risks of `{given}` average {100 * self.risks.mean:.3g}%, but the prevalence is "
                f"{100 * self.prevalence:.3g}%. The size for the calibration slope rests on the former; mend either."
            )

    def _out_of_range(self, key: str) -> Iterator[str]:
        optional = {entry.name for entry in fields(self) if entry.default is None}
        numbers = [(name, getattr(self, name), limits) for name, limits in _RANGES.items()]
        numbers = [entry for entry in numbers if entry[1] is not None or entry[0] not in optional]
        for name, limits_of_pair in _PAIR_RANGES.items():
            pair = getattr(self, name)
            if isinstance(pair, list | tuple) and len(pair) == 2:
                numbers += [(f"{name}[{i}]", pair[i], limits) for i, limits in enumerate(limits_of_pair)]
            elif pair is not None:
                yield f"{key}{name} is {pair!r}; it must be a list of two numbers."
        for name, width in self.widths.items():
            numbers.append((f"widths.{name}", width, _WIDTH_RANGE))
            if name not in WIDTHS:
                yield f"{key}widths.{name} is not a measure.{nearest(name, WIDTHS) or f' They are {listing(WIDTHS)}.'}"
        for name, value, (least, most) in numbers:
            if not isinstance(value, Real) or not least <= float(value) <= most:
                yield f"{key}{name} is {value!r}; it must be a number from {least:,g} to {most:,g}."
            elif name == "parameters" and float(value) % 1:
                yield f"{key}{name} is {value!r}; it must be a whole number."

    def _unused(self, key: str) -> Iterator[str]:
        bare = Plan(self.purpose, self.prevalence)
        other = next(purpose for purpose in _KEYS_OF if purpose != self.purpose)
        for name in _KEYS_OF[other]:
            unset = (
                WIDTHS | dict(self.widths) == WIDTHS if name == "widths" else getattr(self, name) == getattr(bare, name)
            )
            if not unset:
                yield f"{key}{name} is a setting for {other}, but the purpose is {self.purpose}. Remove it."

    def _development(self, key: str) -> Iterator[str]:
        if self.parameters is None:
            yield f"{key}parameters is missing; add it. It counts the candidate coefficients, without the intercept."
        if (self.r2 is None) == (self.auc is None):
            yield f"Give either {key}r2 (Cox-Snell) or {key}auc, and not both."
        elif self.r2 and self.r2 >= self.largest_r2:
            yield (
                f"{key}r2 is {self.r2}; at this prevalence a Cox-Snell R² must be below {self.largest_r2:.3g}. "
                "If it is Nagelkerke's, multiply it by that."
            )
        elif self.cox_snell >= self.shrinkage:
            yield f"{key}shrinkage is {self.shrinkage}; it must be above the R², {self.cox_snell:.3g}. Raise it."

    def _validation(self, key: str) -> Iterator[str]:
        if self.auc is None:
            yield f"{key}auc is missing; add it. It is the AUC that you expect of the model."
        if self.logit_normal is not None and self.risk_beta is not None:
            yield f"Give either {key}logit_normal or {key}risk_beta, and not both."
        absent = [name for name in _DECISION if getattr(self, name) is None]
        if absent and (len(absent) < len(_DECISION) or self.width("net_benefit") != WIDTHS["net_benefit"]):
            yield f"Add {listing(key + name for name in absent)}: net benefit needs all of {listing(_DECISION)}."
