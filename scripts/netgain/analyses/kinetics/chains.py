"""All the chains of one fit: their warm-up, and the draws that are kept."""

import math
from collections.abc import Iterator, Sequence

import numpy as np

from netgain.analyses.kinetics.group import ChainGroup
from netgain.analyses.kinetics.panel import Panel
from netgain.analyses.kinetics.population import CurvePopulation
from netgain.analyses.kinetics.priors import Priors
from netgain.analyses.kinetics.sweep.arrays import LANES, ChainState
from netgain.core.arrays import Floats, batches

_KEPT_PER_CHAIN = 8000
_KEPT_IN_ALL = 64_000
_SUBJECT_DRAWS = 1000
_WINDOW_GROWTH = 1.6
_LAST_RESHAPE = 0.85  # of warm-up
_WARMUP_BATCHES = 40
_BATCH_CURVES = 12_000  # draws times curves in one call of the compiled moves, whose random numbers then fit the cache


class Shelf:
    """Evenly thinned draws, never more than `capacity` per chain, of a run whose length is not known at the start."""

    def __init__(self, capacity: int) -> None:
        self._capacity = capacity
        self._stride = 1
        self._seen = 0
        self._kept: list[Sequence[Floats]] = []

    def make_room(self, more: int) -> None:
        factor = math.ceil((self._seen + more) / (self._stride * self._capacity))
        if self._kept:
            self._kept = [[part[:, factor - 1 :: factor] for part in self._joined()]]
        self._stride *= factor

    def offer(self, parts: Sequence[Floats]) -> None:
        """Each part is (chains, draws, ...)."""
        first = -(self._seen + 1) % self._stride
        self._kept.append([part[:, first :: self._stride].copy() for part in parts])
        self._seen += parts[0].shape[1]

    def arrays(self) -> list[Floats]:
        """Each part of the draws, with the chains end to end on its first axis."""
        return [part.reshape(-1, *part.shape[2:]) for part in self._joined()]

    def _joined(self) -> list[Floats]:
        self._kept = [[np.concatenate(part, axis=1) for part in zip(*self._kept, strict=True)]]
        return list(self._kept[0])


class Chains:
    """`warm_up` and `advance` yield the draws done so far after each batch, so that the caller can show progress."""

    def __init__(self, panel: Panel, priors: Priors, chains: int, t_noise: bool, rng: np.random.Generator) -> None:
        everyone = list(range(len(panel.biomarkers)))
        members = [[b] for b in everyone] if priors.model == "independent" else [everyone]
        self._groups = [ChainGroup(panel, priors, own, chains, t_noise, rng) for own in members]
        self._size = priors.mean.shape[1]
        self._curves = len(members[0]) * max(panel.n_subjects, LANES) * max(1, chains // 8)
        self._chains = chains
        self.t_noise = t_noise
        self.forget()

    def forget(self) -> None:
        """Discard the draws so far."""
        self._population = Shelf(min(_KEPT_PER_CHAIN, _KEPT_IN_ALL // self._chains))
        self._subjects = Shelf(max(_SUBJECT_DRAWS // self._chains, 2))
        self.drawn = 0

    def warm_up(self, draws: int) -> Iterator[int]:
        """Reshape the proposals in growing windows, and tune their scales throughout. Both are fixed afterwards."""
        ends = _LAST_RESHAPE * draws / _WINDOW_GROWTH ** np.arange(40)
        spacing = max(draws // _WARMUP_BATCHES, 1)
        longest = min(spacing, _BATCH_CURVES // self._curves)
        done = 0
        while done < draws:
            more = min(max(min(done // 6, longest), 1), draws - done)
            observe = done < spacing or (done + more) // spacing > done // spacing
            reshape = bool(np.any((done < ends) & (ends <= done + more)))
            for group in self._groups:
                group.warm_up(more, observe=observe, reshape=reshape)
            done += more
            yield done

    def advance(self, draws: int) -> Iterator[int]:
        self._population.make_room(draws)
        self._subjects.make_room(draws)
        for batch in batches(draws, self._curves, _BATCH_CURVES):
            self._keep([group.advance(batch.stop - batch.start) for group in self._groups])
            self.drawn += batch.stop - batch.start
            yield self.drawn

    def _keep(self, traces: list[ChainState]) -> None:
        size = self._size
        mean = np.concatenate([trace.mean[..., :size] for trace in traces], axis=2)
        within = np.stack([trace.within[..., :size, :size] for trace in traces], axis=2)
        tau = np.concatenate([trace.tau for trace in traces], axis=2)
        self._population.offer([mean, within, traces[0].between, tau])
        self._subjects.offer([tau, *(trace.theta for trace in traces)])

    def population(self) -> CurvePopulation:
        mean, within, between, tau = self._population.arrays()
        within_root = np.linalg.inv(np.linalg.cholesky(within).mT)
        between_root = np.linalg.inv(np.linalg.cholesky(between).mT)
        if len(self._groups) > 1:
            between_root = np.tile(np.eye(len(self._groups)), (len(mean), 1, 1))
        return CurvePopulation(mean, within_root, between_root, tau**-0.5, self.t_noise)

    def subjects(self) -> tuple[Floats, Floats]:
        """Their parameters, (draws, biomarkers, parameters, subjects), and the noise's scale in the same draws."""
        tau, *thetas = self._subjects.arrays()
        ordered = [group.in_order(theta)[:, :, : self._size] for theta, group in zip(thetas, self._groups, strict=True)]
        return np.concatenate(ordered, axis=1), tau**-0.5
