"""A scenario's table of cells: every combination of its axes, each distinct calculation done once."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from functools import cache
from itertools import product
from types import SimpleNamespace

import numpy as np
import pandas as pd

from netgain.analyses.sweeps.axes import AXES, is_exact
from netgain.analyses.sweeps.clinical import ClinicalRule
from netgain.analyses.sweeps.discovery import DiscoveryDraws, DiscoveryStudy, discovery_subjects
from netgain.analyses.sweeps.genotypes import DosageLaw, Linkage, dosage_law
from netgain.analyses.sweeps.known import known_gain
from netgain.analyses.sweeps.measures import Measures, over_members, over_replicates
from netgain.analyses.sweeps.options import ScenarioSettings
from netgain.analyses.sweeps.realised import RealisedGains, Replicates, working_size
from netgain.analyses.sweeps.truth import LocusEffects
from netgain.core.arrays import Ints, batches
from netgain.core.monte_carlo import number_needed_to_test, ratio

_WITH_ERRORS = (
    *("gain", "ratio", "number_needed_to_test", "gain_vs_marginal", "gain_mean", "gain_sd", "gain_q05", "gain_q95"),
    *("share_reaching", "fraction_of_known", "true_selected", "share_members_reaching"),
)
MEASURES = [
    *("mcid", "perfect_gain", "score_log_or", "baseline_nb"),
    *("gain_known", "ratio_known", "number_needed_to_test_known"),
    *("gain", "number_needed_to_test", "ratio", "reaches_mcid", "gain_vs_marginal"),
    *("extra_tp_per_1000", "extra_fp_per_1000", "flagged", "auc", "baseline_auc"),
    *("replicates", "gain_mean", "gain_sd", "gain_q05", "gain_q95", "share_reaching", "fraction_of_known"),
    *("true_selected", "discovery_subjects", "ratio_min", "ratio_max", "share_members_reaching"),
    *(f"{name}_mcse" for name in _WITH_ERRORS),
]
_PEOPLE = ["equation", "population"]
_LOCI = ["scheme", "n_loci", "linkage_rho", "block_size"]
_EFFECT = ["odds_ratio", "pathway_share", "centre"]
_DESIGN = ["raf", "raf_spread", "candidates", "tag_r", "estimation", "noisy"]
_HELD = 2_000_000  # numbers
_CELLS_AT_ONCE = 150_000

RulesOf = Callable[[str, str], list[ClinicalRule]]
Pieces = Iterator[tuple[Ints, Measures]]


def run_scenario(settings: ScenarioSettings, populations: RulesOf) -> pd.DataFrame:
    """The gain of every architecture of a scenario, against the MCID.

    Parameters
    ----------
    settings
        The grids, the thresholds and how discovery studies are drawn.
    populations
        Gives the population, or an ensemble's members, for a value of the axes `equation` and `population`.

    Returns
    -------
    One row per cell and threshold: `variant`, the `AXES`, `threshold`, the `MEASURES` and `mcid_rule`.
    """
    grids = settings.variants.items()
    cells = pd.DataFrame(
        [(name, *cell) for name, grid in grids for cell in product(*(grid[axis] for axis in AXES))],
        columns=["variant", *AXES],
    )
    thresholds = settings.thresholds
    populations = cache(populations)
    work = _simplified(cells)
    measures = {name: np.full((len(cells), len(thresholds)), np.nan) for name in MEASURES}

    def fill(rows: Ints, keys: list[str], calculate: Callable[[pd.DataFrame], Pieces]) -> None:
        """Calculate those `rows` whose `keys` are distinct, and copy the results to the others."""
        chosen = work.iloc[rows][keys]
        distinct = chosen.drop_duplicates()
        source = chosen.groupby(keys, sort=False).ngroup().to_numpy()
        for name, values in _gathered(calculate(distinct), len(distinct), len(thresholds)).items():
            measures[name][rows] = values[source]

    keys = [*_PEOPLE, *_LOCI, "raf", "exact", *_EFFECT]
    fill(np.arange(len(cells)), keys, lambda distinct: _known(distinct, populations))
    measures["gain_known"] = measures["gain"].copy()
    measures["ratio_known"] = measures["ratio"].copy()
    if len(estimated := np.flatnonzero(~work["exact"])):
        work["replicates"] = np.where(work["noisy"] | (work["raf_spread"] > 0), settings.replicates, 1)
        keys = [*_PEOPLE, *_LOCI, *_DESIGN, "replicates", *_EFFECT, "sigma"]
        fill(estimated, keys, lambda distinct: _realised(distinct, populations, settings))
        sigma = cells["sigma"].where(work["noisy"])
        measures["discovery_subjects"].T[:] = discovery_subjects(sigma, cells["raf"], settings.case_fraction)
        measures["replicates"].T[:] = work["replicates"].mask(work["exact"])
        for name, top in (("fraction_of_known", "gain"), ("fraction_of_known_mcse", "gain_mcse")):
            measures[name][estimated] = ratio(measures[top], measures["gain_known"])[estimated]
    measures |= number_needed_to_test(measures["gain"], measures["gain_mcse"])
    measures["number_needed_to_test_known"] = ratio(1, measures["gain_known"])

    table = cells.loc[cells.index.repeat(len(thresholds))].reset_index(drop=True)
    table["threshold"] = np.tile(thresholds, len(cells))
    table = pd.concat([table, pd.DataFrame({name: values.ravel() for name, values in measures.items()})], axis=1)
    standard = populations(cells["equation"][0], cells["population"][0])[0].standard
    table["mcid_rule"] = standard.rule(table["mcid"].to_numpy(), table["perfect_gain"].to_numpy())
    return table.assign(reaches_mcid=(table["ratio"] >= 1).astype("boolean").mask(table["ratio"].isna()))


def _simplified(cells: pd.DataFrame) -> pd.DataFrame:
    """The cells with every setting that cannot matter at one value, so that equal calculations have equal rows."""
    work = cells.assign(exact=is_exact(cells), noisy=cells["sigma"] > 0)
    work.loc[work["linkage_rho"] == 0, ["block_size", "estimation"]] = (1, "joint")
    work.loc[~work["noisy"], "candidates"] = 1
    work.loc[(work["centre"] == "outcome_offset") & (work["scheme"] == "global"), "centre"] = "outcome"
    work.loc[(work["centre"] == "outcome") & (work["pathway_share"] == 1), "centre"] = "pathway"
    return work


def _gathered(pieces: Pieces, cells: int, thresholds: int) -> Measures:
    """Each measure as (cells, thresholds), blank where no piece gives it."""
    found: Measures = defaultdict(lambda: np.full((cells, thresholds), np.nan))
    for rows, piece in pieces:
        for name, values in piece.items():
            found[name][rows] = values
    return found


def _groups(cells: pd.DataFrame, keys: list[str]) -> Iterator[tuple[SimpleNamespace, Ints]]:
    """Each distinct value of the columns `keys`, in ascending order, with the places of its rows."""
    columns = {key: cells[key].tolist() for key in keys}
    for rows in cells.groupby(keys).indices.values():
        yield SimpleNamespace(**{key: values[rows[0]] for key, values in columns.items()}), np.asarray(rows)


def _effects(cells: pd.DataFrame) -> LocusEffects:
    odds_ratio, share = (cells[name].to_numpy(dtype=float) for name in ("odds_ratio", "pathway_share"))
    return LocusEffects(np.log(odds_ratio), share, cells["centre"].to_numpy(dtype=str))


def _linkage(group: SimpleNamespace) -> Linkage:
    return Linkage(float(group.linkage_rho), int(group.block_size))


def _known(cells: pd.DataFrame, populations: RulesOf) -> Pieces:
    effects = _effects(cells)
    raf = cells["raf"].to_numpy(dtype=float)
    law_of = cache(lambda n_loci, p, linkage: dosage_law(np.full((n_loci, 1), p), linkage))
    for group, rows in _groups(cells, [*_PEOPLE, *_LOCI, "exact"]):
        members = populations(group.equation, group.population)
        frequencies, which = np.unique(raf[rows], return_inverse=True)
        laws = DosageLaw.stacked([law_of(group.n_loci, p, _linkage(group)) for p in frequencies])
        values = laws.dosage.shape[1]
        for part in batches(len(rows), values * max(len(members[0].logit), values), _CELLS_AT_ONCE):
            law = laws.take(which[part])
            chosen = effects.take(rows[part])
            results = [known_gain(member, group.scheme, law, chosen, detail=group.exact) for member in members]
            yield rows[part], over_members(results, members)


def _realised(cells: pd.DataFrame, populations: RulesOf, settings: ScenarioSettings) -> Pieces:
    screened = int((cells["n_loci"] * cells["candidates"]).max())
    for group, rows in _groups(cells, [*_PEOPLE, "replicates"]):
        members = populations(group.equation, group.population)
        draws = DiscoveryDraws.latin_hypercube(settings.seed, screened, group.replicates)
        for part in batches(len(rows), (group.replicates + 20 * len(members)) * len(settings.thresholds), _HELD):
            some = cells.iloc[rows[part]]
            designs = list(_designs(some, settings))
            results = [over_replicates(*_replicates(some, designs, member, draws), member.mcid) for member in members]
            yield rows[part], over_members(results, members)


def _designs(cells: pd.DataFrame, settings: ScenarioSettings) -> Iterator[tuple[str, DiscoveryStudy, Ints]]:
    """Each scheme and design, with the places of its cells. Those with the same truths follow each other."""
    for group, rows in _groups(cells, [*_LOCI, *_DESIGN]):
        design = DiscoveryStudy(
            n_loci=group.n_loci,
            raf=group.raf,
            linkage=_linkage(group),
            raf_spread=group.raf_spread,
            raf_limits=settings.raf_limits,
            candidates=group.candidates,
            tag_r=group.tag_r,
            estimation=group.estimation,
        )
        yield group.scheme, design, rows


def _replicates(
    cells: pd.DataFrame, designs: Sequence[tuple[str, DiscoveryStudy, Ints]], rule: ClinicalRule, draws: DiscoveryDraws
) -> Replicates:
    effects = _effects(cells)
    sigma = cells["sigma"].to_numpy(dtype=float)
    shape = (draws.error.shape[1], len(cells), len(rule.thresholds))
    found = Replicates(np.empty(shape), np.empty(shape), np.empty((*shape[:2], 1)))
    gains = cache(lambda scheme: RealisedGains(rule, scheme))
    for scheme, design, rows in designs:
        for part in batches(len(rows), working_size(design, len(rule.logit)), _HELD):
            some = rows[part]
            for whole, piece in zip(found, gains(scheme)(design, effects.take(some), sigma[some], draws), strict=True):
                whole[:, some] = piece
    return found
