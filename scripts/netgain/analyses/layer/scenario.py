"""One scenario from its settings to its tables."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cached_property, partial
from typing import Any

import numpy as np
import pandas as pd

from netgain.analyses.layer.accuracy import accuracy_table
from netgain.analyses.layer.attribution import attribution_table
from netgain.analyses.layer.engine import Layer
from netgain.analyses.layer.flows import flows_table
from netgain.analyses.layer.gain import Gains, gain_table
from netgain.analyses.layer.groups import SIZES
from netgain.analyses.layer.information import information_table
from netgain.analyses.layer.inputs import ScenarioInputs, scale_of
from netgain.analyses.layer.interaction import Enrolled, interaction_table
from netgain.analyses.layer.panels import term_frequencies
from netgain.analyses.layer.plan import Variant, power_variants
from netgain.analyses.layer.power import power_table
from netgain.analyses.layer.sources import PopulationSource
from netgain.analyses.layer.studies import studies_table
from netgain.core.mcid import Mcid
from netgain.core.monte_carlo import Columns
from netgain.core.streams import stream
from netgain.core.typed import typed

_UNKEYED = ("terms", "populations")


class LayerScenario(ScenarioInputs):
    """Evaluates the layer of each variant."""

    _enrolled: Mapping[tuple[str, ...], Enrolled] = {}  # the last variant's, which the next may share

    @cached_property
    def standard(self) -> Mcid:
        return typed(Mcid, self.plan.mcid)

    def run(self) -> dict[str, pd.DataFrame]:
        """Every table that the scenario asks for, over all its variants."""
        parts = defaultdict(list)

        def keep(variant: Variant, name: str, columns: Columns) -> None:
            columns = columns | self._sizes(variant, name, columns)
            keys = {} if name in _UNKEYED else {"scenario": self.plan.name, **variant.keys}
            parts[name].append(_with_keys(keys, columns))

        for variant in self.variants:
            for name, columns in self._tables(variant, self.layer(variant)):
                keep(variant, name, columns)
        for variant in power_variants(self.plan):
            keep(variant, "power", self.power(variant))
        return {name: _joined(pieces) for name, pieces in parts.items()}

    def power(self, variant: Variant) -> Columns:
        """The variant's rows of the table `power`."""
        settings = self.plan.power
        assert settings
        source = self.sources[variant.population]
        return power_table(
            Gains.of(replace(self.layer(variant), scores={}), settings.thresholds),
            self.population(variant),
            source.covariates.design[source.kept],
            settings,
            self.standard,
            stream(self.plan.seed, "layer", "power"),
        )

    def _tables(self, variant: Variant, layer: Layer) -> Iterator[tuple[str, Columns]]:
        """The variant's rows of each table that is asked for, by the table's name."""
        plan = self.plan
        asked = self.plan.tables
        source = self.sources[variant.population]
        thresholds = plan.thresholds
        comparators = plan.comparators
        yield "terms", self._terms(variant)
        yield "populations", _population(variant, layer, source)
        gains = Gains.of(layer, list(np.union1d(thresholds, plan.curve)), comparators)
        cohort_mcid = self.standard.of(source.whole.decisions(gains.thresholds))
        for table in gain_table(
            gains, comparators, source.share, cohort_mcid, standard=self.standard, interval=plan.interval
        ):
            yield "gain", _at(table, thresholds)
            if "curve" in asked:
                yield "curve", _at(table, sorted(plan.curve))
        if variant.drawn:
            yield "information", self._information(gains)
        if "accuracy" in asked:
            for table in accuracy_table(layer, thresholds, comparators, calibration=not variant.drawn):
                yield "accuracy", table
        if "attribution" in asked:
            yield "attribution", attribution_table(layer, thresholds)
        if "flows" in asked and not variant.drawn:
            yield "flows", flows_table(layer, thresholds, plan.bands)
        streams = partial(stream, plan.seed, "layer", "studies")
        if "studies" in asked and source.design:
            yield (
                "studies",
                studies_table(
                    gains,
                    thresholds,
                    source.design,
                    plan.n_studies,
                    streams,
                    standard=self.standard,
                    interval=plan.interval,
                ),
            )
        if "interaction" in asked and source.design and layer.truth.modifier and not variant.drawn:
            outside, inside = np.median(layer.truth.modifier.multipliers(layer.population), axis=0)
            as_scored = variant.truth == "median" and (scale_of(layer.panel, variant.scale) == 1).all()
            people = (variant.panel, variant.effects, variant.population, layer.truth.modifier.by)
            if people not in self._enrolled:
                self._enrolled = {people: Enrolled(layer, source.design, plan.n_studies, streams)}
            table = interaction_table(layer, self._enrolled[people], streams)
            yield "interaction", table | {"true_difference": np.array([inside - outside if as_scored else np.nan])}

    def _sizes(self, variant: Variant, table: str, columns: Columns) -> Columns:
        """The size of the group of patients that each row is about."""
        groups = self.sources[variant.population].groups
        by = self.modifiers[variant.modifier].by if variant.modifier in self.modifiers else None
        rows = len(next(iter(columns.values())))
        sizes = groups.of_levels(columns.get("level", ["inside" if table == "interaction" else "all"] * rows), by)
        if table == "flows":
            sizes["_patients"] = groups.in_bands(columns, self.plan.bands, by)
        return {} if table == "terms" else sizes

    def _information(self, gains: Gains) -> Columns:
        layer = gains.layer
        at = [list(gains.thresholds).index(threshold) for threshold in self.plan.thresholds]
        harm = gains.mcid(self.standard)[:, -1, at]
        harm = harm if self.plan.test_harm is None else np.full_like(harm, self.plan.test_harm)
        advantage = gains.overall("realised")[:, at] - harm
        table = information_table(advantage, layer.truth.weights, layer.panel.terms, gains.thresholds[at])
        genes = np.array(layer.panel.gene_of_term * len(at))
        return table | {"gene": genes, "test_harm": np.repeat(harm.mean(axis=0), len(layer.panel.terms))}

    def _terms(self, variant: Variant) -> Columns:
        markers = self.markers(variant)
        panel = markers.law.panel
        definitions = [self.terms[term] for term in panel.terms]
        unknown = (np.nan,) * len(SIZES)
        sizes = np.array([markers.pilots[term].sizes if term in markers.pilots else unknown for term in panel.terms])
        described = ("lower", "median", "upper", "held_at_zero", "adjusted")
        return {
            **{axis: [getattr(variant, axis)] * len(definitions) for axis in ("panel", "effects", "population")},
            "term": panel.terms,
            "gene": panel.gene_of_term,
            "frequency": term_frequencies(panel, self.terms),
            **{name: [getattr(effect, name) for effect in markers.effects] for name in described},
            "kind": ["normal" if own.normal else "yes_no" if own.prevalence else "genotype" for own in definitions],
            "conditional": self.worlds(variant, "median")[0],
            "explained": [markers.law.explained.get(term, np.nan) for term in panel.terms],
            "pilot_rows": sizes[:, 0],
            **dict(zip(SIZES, sizes.T, strict=True)),
        }


def _population(variant: Variant, layer: Layer, source: PopulationSource) -> Columns:
    """Medians over the members. It rests on the profiles themselves and not their bins."""
    population = source.population
    modifier = layer.truth.modifier
    levels = np.array(list(population.levels(modifier.by if modifier else None).values()), dtype=float).T
    share = population.weights @ levels
    events = (population.weights * population.risk) @ levels
    event_share = events / events[:, -1:]
    multiplier = np.ones_like(share)
    if modifier:
        multiplier[:, :2] = modifier.multipliers(population)[:, ::-1]
        multiplier[:, 2] = np.vecdot(multiplier[:, :2], event_share[:, :2])
    values = {"share": source.share[:, None] * share, "event_rate": events / share, "event_share": event_share}
    values |= {"multiplier": multiplier, "offset": np.full_like(share, source.offset)}
    columns = {"level": list(layer.levels)} | {name: np.median(value, axis=0) for name, value in values.items()}
    columns["recalibrated"] = np.full(len(layer.levels), source.recalibrated)
    return _with_keys({"population": variant.population, "modifier": variant.modifier}, columns)


def _at(table: Columns, thresholds: Sequence[float]) -> Columns:
    """The rows at those thresholds, in that order within each score and level."""
    every = np.unique(table["threshold"])
    rows = np.arange(len(table["threshold"])).reshape(-1, len(every))[:, np.searchsorted(every, thresholds)].ravel()
    return {name: values[rows] for name, values in table.items()}


def _with_keys(keys: Mapping[str, Any], columns: Columns) -> Columns:
    rows = len(next(iter(columns.values())))
    return {name: np.full(rows, value, dtype=object) for name, value in keys.items()} | columns


def _joined(pieces: Sequence[Columns]) -> pd.DataFrame:
    return pd.DataFrame({name: np.concatenate([piece[name] for piece in pieces]) for name in pieces[0]})
