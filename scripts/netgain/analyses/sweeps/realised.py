"""The gain of scores whose weights come from discovery studies. Weights are drawn; genotypes never are."""

from collections.abc import Hashable, Iterable
from typing import NamedTuple

import numpy as np

from netgain.analyses.sweeps.clinical import ClinicalRule
from netgain.analyses.sweeps.discovery import DiscoveryDraws, DiscoveryStudy, discover
from netgain.analyses.sweeps.genotypes import DosageLaw, Linkage, dosage_law
from netgain.analyses.sweeps.lattice import lay_out, score_net_benefit, tabulate_recentring
from netgain.analyses.sweeps.truth import LocusEffects, Truth, true_risk
from netgain.core.arrays import Floats, Ints, batches
from netgain.core.mcid import Mcid

_REPLICATES_AT_ONCE = 32
_NEGLIGIBLE = 1e-10


class Replicates(NamedTuple):
    """`gain` and `gain_vs_marginal`, (replicates, cells, thresholds), and `true_selected`, (replicates, cells, 1)."""

    gain: Floats
    gain_vs_marginal: Floats
    true_selected: Floats


def working_size(design: DiscoveryStudy, profiles: int) -> int:
    """About how many numbers one cell of `RealisedGains` holds at a time."""
    outcomes = design.n_loci * max(4, 2**design.linkage.block_size // design.linkage.block_size)
    risks = 2 * design.n_loci * profiles
    return _REPLICATES_AT_ONCE * (outcomes + design.screened + (risks if design.raf_spread else 0)) + risks


class StudyWorlds(NamedTuple):
    """The truths of some replicates, and each one's net benefit under the `clinical` and the best `marginal` rule.

    `world`, (replicates, effects), is the world of each. Replicates with equal frequencies share theirs.
    """

    law: DosageLaw
    truth: Truth
    clinical: Floats
    marginal: Floats
    world: Ints


class RealisedGains:
    """Discovery studies in one population under one scheme.

    It remembers the last truths, since designs that differ only in how they estimate have the same ones.
    """

    def __init__(self, rule: ClinicalRule, scheme: str) -> None:
        self._rule = rule
        self._scheme = scheme
        self._recentring = tabulate_recentring(rule, scheme)
        self._last: dict[Hashable, StudyWorlds] = {}

    def __call__(
        self, design: DiscoveryStudy, effects: LocusEffects, sigma: Floats, draws: DiscoveryDraws
    ) -> Replicates:
        """One study per replicate of `draws`, for cells that differ only in `effects` and `sigma`, (cells,)."""
        distinct, effect = _distinct(zip(*effects, strict=True))
        parts = []
        for part in batches(draws.error.shape[1], 1, _REPLICATES_AT_ONCE):
            raf = design.frequencies(draws.frequency[: design.screened, part])
            worlds = self._worlds(design, effects.take(distinct), raf[: design.n_loci])
            errors = draws.error[: design.screened, part]
            parts.append(self._studies(design, worlds, worlds.world[:, effect], sigma, raf, errors))
        return Replicates(*map(np.concatenate, zip(*parts, strict=True)))

    def _worlds(self, design: DiscoveryStudy, effects: LocusEffects, raf: Floats) -> StudyWorlds:
        key = (design.linkage, raf.shape, raf.tobytes(), *zip(*effects, strict=True))
        if key not in self._last:
            laws = raf.shape[1] if design.raf_spread else 1
            law = dosage_law(raf[:, :laws], design.linkage, negligible=_NEGLIGIBLE)
            effect, row = np.indices((len(effects.log_or), laws)).reshape(2, -1)
            truth = true_risk(self._rule, self._scheme, law.take(row), effects.take(effect))
            clinical = self._rule.net_benefit(truth.marginal, self._rule.risk)
            marginal = self._rule.net_benefit(truth.marginal, truth.marginal)
            world = laws * np.arange(len(effects.log_or)) + np.arange(raf.shape[1])[:, None] % laws
            self._last = {key: StudyWorlds(law, truth, clinical, marginal, world)}
        return self._last[key]

    def _studies(
        self, design: DiscoveryStudy, worlds: StudyWorlds, world: Ints, sigma: Floats, raf: Floats, errors: Floats
    ) -> Replicates:
        """`world` is (replicates, cells), and `raf` and `errors` are (screened loci, replicates)."""
        count = len(world)
        centre = worlds.truth.weight[world]
        # Cells with one centre and sigma share their panels. Where the error is additive, all cells share those
        # of centre 0 and sigma 1, and each stretches and shears the lattice to its own.
        additive = design.additive_error and sigma.all()
        recipes = np.vstack([np.ones_like(sigma), 0 * centre] if additive else [sigma, centre]).T
        distinct, recipe = _distinct(map(np.ndarray.tobytes, recipes))
        panels, causal = discover(design, raf, errors, recipes[distinct, 1:], recipes[distinct, 0])
        lattice = lay_out(panels, worlds.law)
        panel = recipe * count + np.arange(count)[:, None]
        axes = lattice.axes[panel]
        if additive:
            axes *= sigma[:, None]
            axes[..., 0] += design.inflation * centre * worlds.truth.dosage[world, 0]
            axes[..., 1] += design.inflation * centre

        benefit = score_net_benefit(
            self._rule,
            self._recentring,
            lattice,
            worlds.truth.risk,
            panel=panel.ravel(),
            world=world.ravel(),
            axes=axes.reshape(-1, 3),
        ).reshape(*world.shape, -1)
        clinical = worlds.clinical[world]
        benefit = np.where(
            np.count_nonzero(panels.weight, axis=0)[panel, None], benefit, clinical
        )  # a constant score adds nothing
        return Replicates(benefit - clinical, benefit - worlds.marginal[world], causal[panel, None])


def compile_loops() -> None:
    """Compile the loops, unless this installation has already, by one study of one locus."""
    rule = ClinicalRule.of(np.array([-2.0, -1.0]), np.ones(2), [0.2], Mcid())
    study = DiscoveryStudy(
        n_loci=1, raf=0.3, linkage=Linkage(), raf_spread=0, raf_limits=(0, 1), candidates=1, tag_r=1, estimation="joint"
    )
    effects = LocusEffects(log_or=np.ones(1), pathway_share=np.ones(1), centre=np.array(["pathway"]))
    draws = DiscoveryDraws(error=np.zeros((1, 1)), frequency=np.zeros((1, 1)))
    RealisedGains(rule, "profile")(study, effects, np.ones(1), draws)


def _distinct(keys: Iterable[Hashable]) -> tuple[Ints, Ints]:
    """Where each distinct key first stands, and which of those each key is."""
    first: dict[Hashable, int] = {}
    return np.unique([first.setdefault(key, place) for place, key in enumerate(keys)], return_inverse=True)
