"""The draws of a run so far, in bounded memory."""

import numpy as np

from netgain.analyses.meta.population import LogitPopulation
from netgain.analyses.meta.sampler import Sampler
from netgain.core.arrays import Floats

_STUDY_DRAWS = 20_000_000  # of three single-precision logits: 240 MB


class MetaPosterior:
    """Every draw of the population, and the studies' logits, thinned only where they would not fit."""

    def __init__(self, sampler: Sampler, *, studies: int, chains: int, thin: int) -> None:
        self._sampler = sampler
        self._thin = thin
        self._stride = 1
        self.population = LogitPopulation(np.empty((3, chains, 0)), np.empty((3, 3, chains, 0)))
        self._logits = [np.empty((0, 3, chains), dtype=np.float32) for _ in range(studies)]

    def extend(self, count: int) -> None:
        """Continue every chain by `count` draws."""
        _, chains, start = self.population.mean.shape
        studies = len(self._logits)
        while studies * chains * (start + count) > _STUDY_DRAWS * self._stride:
            self._stride *= 2
            for study, logits in enumerate(self._logits):
                self._logits[study] = logits[::2].copy()
        mean = np.empty((3, chains, count))
        factor = np.empty((3, 3, chains, count))
        kept = []
        for index, point in enumerate(self._sampler.draws(count, self._thin)):
            mean[..., index] = point.mean
            factor[..., index] = point.factor
            if (start + index) % self._stride == 0:
                kept.append(point.logits.astype(np.float32))
        for study, logits in enumerate(self._logits):
            self._logits[study] = np.concatenate([logits, *(draw[None, :, study] for draw in kept)])
        self.population = LogitPopulation(
            np.concatenate([self.population.mean, mean], axis=-1),
            np.concatenate([self.population.factor, factor], axis=-1),
        )

    def study(self, index: int) -> Floats:
        """(3, chains, draws) logits of one study."""
        return np.ascontiguousarray(np.moveaxis(self._logits[index], 0, -1), dtype=float)
