"""The paper's tables of one analysis."""

from collections.abc import Mapping
from dataclasses import replace

from netgain.analyses.paper import inputs
from netgain.analyses.paper.competing import HAZARD_COLUMNS, TwoCauses
from netgain.analyses.paper.ratios import ratio_columns, ratios
from netgain.analyses.paper.table_one import table_one
from netgain.core.frames import Tables, by_model, with_first
from netgain.core.named_arrays import is_numeric
from netgain.prediction import export
from netgain.prediction.digits import supported_equation_table
from netgain.prediction.equation import Equation, Part, is_level
from netgain.prediction.model import Model
from netgain.prediction.support import Support
from netgain.sample.sample import DEVELOPMENT, Sample
from netgain.tables.cells import as_text


def paper_tables(
    samples: Mapping[str, Sample], models: Mapping[str, Model], given: Mapping[str, Equation], interval: float
) -> Tables:
    """Table 1, the odds ratios, and what nomograms and calculators are made from.

    Parameters
    ----------
    samples
        By name, with the development sample among them.
    models, given
        What was fitted to that sample, and the equations that were not.
    interval
        The level of the ratios' intervals. Hazard ratios are among the tables of follow-up.

    Returns
    -------
    Tables
        `table_one`, `odds_ratios`, `inputs`, `equation` (of fits with one cause), `further_equations` (the given ones,
        and each cause's where one competes) and `cause_hazards`.
    """
    sample = samples[DEVELOPMENT]
    factors = {name for model in models.values() for name, own in model.design.encodings.items() if own.levels}
    odds_ratios = {name: ratios(model, interval) for name, model in models.items() if not model.is_cox}
    single = {name: model for name, model in models.items() if len(model.causes) == 1}
    equations = {name: supported_equation_table(m.equation, m.sample.cells, m.support) for name, m in single.items()}
    further = {}
    asked = {}
    for name, as_given in given.items():
        if equation := _as_the_data_spell_it(as_given, sample):
            support = Support.of(equation, sample.cells)
            further[name] = with_first(supported_equation_table(equation, sample.cells, support), "cause", None)
            asked[name] = inputs.given_inputs_table(equation, sample, support)
    competing = {name: TwoCauses(model) for name, model in models.items() if name not in single}
    further |= {name: causes.equations() for name, causes in competing.items()}
    asked |= {name: inputs.inputs_table(model) for name, model in models.items() if model.equation.products}
    return {
        "table_one": table_one(samples, factors),
        "odds_ratios": by_model(odds_ratios, ratio_columns("odds_ratio")),
        "equation": by_model(equations, export.COLUMNS),
        "further_equations": by_model(further, ["cause", *export.COLUMNS]),
        "cause_hazards": by_model({name: causes.hazards() for name, causes in competing.items()}, HAZARD_COLUMNS),
        "inputs": by_model(asked, inputs.COLUMNS),
    }


def _as_the_data_spell_it(equation: Equation, sample: Sample) -> Equation | None:
    """With `smoker=1` for `smoker=yes`, so that one field of a calculator serves every model.

    None if the equation reads nothing, or takes a column of text as a number.
    """
    data = sample.data
    if not equation.products or any(p.level is None and not is_numeric(data[p.term.variable]) for p in equation.parts):
        return None

    def respelled(part: Part) -> Part:
        if part.level is None:
            return part
        found = (as_text(value) for value in data[part.term.variable].dropna().unique() if is_level(value, part.level))
        return replace(part, level=next(found, part.level))

    return replace(equation, products=tuple(tuple(map(respelled, product)) for product in equation.products))
