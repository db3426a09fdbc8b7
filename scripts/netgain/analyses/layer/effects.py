"""Each term's log odds ratio: its posterior draws, and the worlds that they make."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from scipy.special import ndtri

from netgain.analyses.layer.options import (
    FixedEffect,
    ScenarioPlan,
)
from netgain.analyses.layer.plan import MAX_EFFECT, effect_source, terms_wanted, variants
from netgain.analyses.layer.rows import where
from netgain.core.arrays import Floats
from netgain.core.streams import stream
from netgain.errors import InputError, nearest
from netgain.tables.table import Reader

EvidenceTables = Mapping[str, pd.DataFrame]


@dataclass(frozen=True)
class Effect:
    """Quantiles of a pooled effect, and draws of it (`mu`) and of the effect in a new population (`theta`).

    A constant has one draw. An effect that is not `adjusted` is that of the marker alone.
    """

    lower: float
    median: float
    upper: float
    mu: Floats
    theta: Floats
    held_at_zero: bool = False
    adjusted: bool = True

    @classmethod
    def constant(cls, value: float, *, held_at_zero: bool = False) -> "Effect":
        return cls(value, value, value, np.array([value], dtype=float), np.array([value], dtype=float), held_at_zero)

    def under(self, truth: str) -> Floats:
        """The true effect in each world."""
        draws = {"mean": self.mu, "predictive": self.theta}
        return draws[truth] if truth in draws else np.array([getattr(self, truth)], dtype=float)


def read_draws(path: str, read: Reader) -> pd.DataFrame:
    """A table of `term`, `mu`, `tau` (0 if absent) and perhaps `theta`, in the order of the file."""
    table = read(path, ["term", "mu"], optional=["draw", "tau", "theta"])
    table.require("term", table.present("term"), "is missing. Name the term of every draw")
    draws = pd.DataFrame({"term": table.labels("term"), "tau": 0.0})
    for column in ("mu", "tau", "theta"):
        if column in table:
            draws[column] = values = table.numbers(column)
            table.require(
                column, np.abs(values) <= MAX_EFFECT, f"is missing or beyond ±{MAX_EFFECT}. Give a log odds ratio"
            )
    table.require("tau", draws["tau"].to_numpy() >= 0, "is a standard deviation, and must not be negative")
    if "draw" in table:
        repeated = draws.assign(draw=table.text("draw")).duplicated(["term", "draw"]) & table.present("draw")
        table.require("draw", ~repeated.to_numpy(), "is listed twice for its term. Keep one")
    return draws


class Effects:
    """The effects of one entry of `layer.effects`, by term.

    A term's random numbers come from the seed and its name alone, so every scenario has the same worlds.
    `draws` is 0 if only fixed truths are wanted.
    """

    def __init__(self, name: str, plan: ScenarioPlan, draws: int, read: Reader, evidence: EvidenceTables) -> None:
        self._key = f"layer.effects.{name}"
        self._plan = plan
        self._draws = draws
        self._evidence = evidence
        self._source = plan.effects[name]
        self._file = read_draws(self._source.draws, read) if self._source.draws else None
        self._tails = (1 - plan.interval) / 2, 0.5, (1 + plan.interval) / 2
        self._found: dict[str, Effect] = {}
        for term in terms_wanted(plan):
            source = effect_source(plan.terms, term)
            if effect := self._look_up(source) if isinstance(source, str) else Effect.constant(source or 0.0):
                self._found[term] = effect

    def __contains__(self, term: str) -> bool:
        """False only for a term that is left to take its pilot's effect."""
        return term in self._found

    def __getitem__(self, term: str) -> Effect:
        return self._found[term]

    def _look_up(self, term: str) -> Effect | None:
        given = (self._source.fixed or {}).get(term)
        known = []
        if scenario := self._source.pooled_in(term):
            effect = self._pooled(term, scenario)
        elif self._file is not None:
            effect = self._drawn(term, self._file[self._file["term"] == term])
            known = list(self._file["term"].unique())
        else:
            effect = self._given(term, given)
        if effect is None and term in self._plan.terms and self._plan.terms[term].like:
            return None
        if effect is None and self._source.missing != "zero":
            raise InputError(
                f"{self._key} has no effect for the term {term!r}.{nearest(term, known)} Give it one, or set "
                f"{self._key}.missing to zero."
            )
        if effect is None:
            return Effect.constant(0.0, held_at_zero=True)
        own = given.adjusted if given else None
        return replace(effect, adjusted=self._source.adjusted if own is None else own)

    def _pooled(self, term: str, scenario: str) -> Effect | None:
        pooled = where(self._evidence["pooled"], term=term, scenario=scenario)
        draws = where(self._evidence["draws"], term=term, scenario=scenario)
        if not pooled["k"].sum():
            return None
        limits = pooled[["mu_lower", "mu", "mu_upper"]].to_numpy(dtype=float, copy=True)[0]
        if self._plan.evidence_interval != self._plan.interval:
            limits[[0, 2]] = np.quantile(draws["mu"], self._tails[::2])
        return self._effect(term, limits, draws)

    def _drawn(self, term: str, draws: pd.DataFrame) -> Effect | None:
        return self._effect(term, np.quantile(draws["mu"], self._tails), draws) if len(draws) else None

    def _given(self, term: str, given: FixedEffect | None) -> Effect | None:
        if given is None or not (given.se or given.tau):
            return None if given is None else Effect.constant(given.mu)
        draws = pd.DataFrame({"mu": given.mu + given.se * self._normals("mu", term), "tau": given.tau})
        return self._effect(term, given.mu + given.se * ndtri(self._tails), draws)

    def _effect(self, term: str, limits: Floats, draws: pd.DataFrame) -> Effect:
        if len(draws) < self._draws:
            raise InputError(
                f"layer.scenarios.{self._plan.name} needs {self._draws:,} draws, but {self._key} has "
                f"{len(draws):,} of {term!r}. Lower n_draws, or give more."
            )
        mu, tau = draws[["mu", "tau"]].to_numpy(dtype=float)[: self._draws].T
        theta = (
            draws["theta"].to_numpy()[: self._draws] if "theta" in draws else mu + tau * self._normals("theta", term)
        )
        lower, median, upper = map(float, limits)
        return Effect(lower, median, upper, mu, theta)

    def _normals(self, what: str, term: str) -> Floats:
        return stream(self._plan.seed, "layer", what, term).standard_normal(self._draws)


def build_effects(plan: ScenarioPlan, read: Reader, evidence: EvidenceTables) -> dict[str, Effects]:
    """Each source of effects that a scenario uses."""
    drawn = {variant.effects for variant in variants(plan) if variant.drawn}
    return {name: Effects(name, plan, plan.n_draws * (name in drawn), read, evidence) for name in plan.effects}
