"""The joint distribution of a panel's markers: genotypes, yes/no markers and normal ones."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, reduce
from typing import Self

import numpy as np

from netgain.analyses.layer.plan import NORMAL_REACH
from netgain.core.arrays import Floats, Ints


@dataclass(frozen=True)
class Gene:
    """Terms that depend on each other within a profile, and on no other. Any single marker is a gene of one term.

    Attributes
    ----------
    dosage : (classes, terms)
        For a normal marker, what is left of it once the clinical predictors are known, in its overall SD.
    probability : (classes,)
        In the whole population.
    steps : (terms, axes)
        For normal markers, which are a grid of nodes: how far each moves with one step along each axis.
    by_group : (groups, classes)
        The probabilities in each group of profiles, if they differ.
    """

    name: str
    terms: tuple[str, ...]
    dosage: Floats
    probability: Floats
    steps: Floats | None = None
    by_group: Floats | None = None

    @classmethod
    def of_haplotypes(cls, name: str, terms: Sequence[str], copies: Floats, frequency: Floats) -> Self:
        """Two haplotypes drawn independently. `copies` (haplotypes, terms) is 1 where a term counts one.

        >>> Gene.of_haplotypes("a", ["a"], np.array([[1.0], [0.0]]), np.array([0.5, 0.5])).probability
        array([0.25, 0.5 , 0.25])
        """
        kinds, kind = np.unique(copies[frequency > 0], axis=0, return_inverse=True)
        share = np.bincount(kind, frequency[frequency > 0]) / frequency.sum()
        dosage, pair = np.unique((kinds[:, None] + kinds).reshape(-1, len(terms)), axis=0, return_inverse=True)
        probability = np.bincount(pair, np.outer(share, share).ravel())
        return cls(name, tuple(terms), dosage.astype(float), probability.astype(float))

    @classmethod
    def snp(cls, name: str, frequency: float) -> Self:
        return cls.of_haplotypes(name, [name], np.array([[1.0], [0.0]]), np.array([frequency, 1 - frequency]))

    @classmethod
    def yes_no(cls, name: str, prevalence: float) -> Self:
        return cls(name, (name,), np.array([[0.0], [1.0]]), np.array([1 - prevalence, prevalence]))

    @classmethod
    def normal(cls, name: str, step: float) -> Self:
        """Equally spaced nodes, on which the mean of a smooth function is exact to rounding."""
        reach = round(NORMAL_REACH / step)
        nodes = step * np.arange(-reach, reach + 1.0)
        density = np.exp(-(nodes**2) / 2)
        return cls(name, (name,), nodes[:, None], density / density.sum(), np.array([[step]]))

    @classmethod
    def mixed(cls, genes: Sequence["Gene"], factor: Floats) -> Self:
        """Markers that are `factor` times independent ones of variance 1, so their covariance is factor factor'."""
        grid = MarkerPanel(tuple(genes))
        name = " + ".join(gene.name for gene in genes)
        return cls(name, tuple(grid.terms), grid.dosage @ factor.T, grid.probability, factor @ grid.steps)

    def shaped_like(self, sample: Floats) -> Self:
        """A normal marker's nodes, with the smoothed density of `sample`, which has mean 0 and variance 1."""
        nodes = self.dosage[:, 0]
        width = max(nodes[1] - nodes[0], 0.7 * len(sample) ** -0.2)
        # Drawing the sample in by this factor leaves the variance at 1 after smoothing.
        centres = np.clip(sample * np.sqrt(1 - width**2), nodes[0], nodes[-1])
        density = np.exp(-(((nodes[:, None] - centres) / width) ** 2) / 2).sum(axis=1) + 1e-12
        return replace(self, probability=density / density.sum())

    def keeping(self, terms: Collection[str]) -> tuple["Gene", Floats | None]:
        """The gene with only those terms, and what averages over the others: (groups or 1, its classes, ours).

        That is None if its classes are ours.
        """
        kept = [index for index, term in enumerate(self.terms) if term in terms]
        names = tuple(self.terms[index] for index in kept)
        dosage, merged = np.unique(self.dosage[:, kept], axis=0, return_inverse=True)
        if kept and (self.steps is not None or len(dosage) == len(self.dosage)):
            steps = None if self.steps is None else self.steps[kept]
            return replace(self, terms=names, dosage=self.dosage[:, kept], steps=steps), None
        belongs = merged == np.arange(len(dosage))[:, None]
        joint = belongs * (self.probability[None] if self.by_group is None else self.by_group)[:, None]
        by_group = None if self.by_group is None else joint.sum(axis=2)
        gene = Gene(self.name, names, dosage, (belongs * self.probability).sum(axis=1), None, by_group)
        return gene, joint / np.maximum(joint.sum(axis=2, keepdims=True), 1e-300)


@dataclass(frozen=True)
class MarkerPanel:
    """Genes that are independent within a profile. A class is one class of each, the last gene changing fastest."""

    genes: tuple[Gene, ...]

    @cached_property
    def terms(self) -> list[str]:
        return [term for gene in self.genes for term in gene.terms]

    @cached_property
    def gene_of_term(self) -> list[str]:
        return [gene.name for gene in self.genes for _ in gene.terms]

    @cached_property
    def probability(self) -> Floats:
        """(classes,) if no gene depends on the profile. Otherwise use `given`."""
        return reduce(np.kron, (gene.probability for gene in self.genes))

    def given(self, group: Ints | None) -> Floats:
        """The classes' probabilities: (profiles, classes) for profiles in those groups, or (classes,) if all alike."""
        if group is None or all(gene.by_group is None for gene in self.genes):
            return self.probability
        joint = np.ones((len(group), 1))
        for gene in self.genes:
            own = gene.probability[None] if gene.by_group is None else gene.by_group[group]
            joint = (joint[:, :, None] * own[:, None]).reshape(len(group), -1)
        return joint

    @cached_property
    def dosage(self) -> Floats:
        """(classes, terms)"""
        index = np.indices([len(gene.probability) for gene in self.genes]).reshape(len(self.genes), -1)
        return np.hstack([gene.dosage[rows] for gene, rows in zip(self.genes, index, strict=True)])

    @cached_property
    def steps(self) -> Floats:
        """(terms, axes) for all the normal markers' grids; no axes if there is none."""
        blocks = [np.zeros((len(self.terms), 0))]
        for gene in self.genes:
            if gene.steps is not None:
                blocks.append(np.zeros((len(self.terms), gene.steps.shape[1])))
                blocks[-1][[self.terms.index(term) for term in gene.terms]] = gene.steps
        return np.hstack(blocks)

    def vector(self, values: Mapping[str, float], others: float = 0.0) -> Floats:
        """Values by term, in the panel's order."""
        return np.array([values.get(term, others) for term in self.terms], dtype=float)


def expectation(values: Floats, probability: Floats) -> Floats:
    """The mean over classes, (..., profiles, classes) to (..., profiles), under what `MarkerPanel.given` returns."""
    if probability.ndim == 1:
        return (values.reshape(-1, len(probability)) @ probability).reshape(values.shape[:-1])
    return np.vecdot(values, probability)


def of_profile(probability: Floats, profile: int) -> Floats:
    """One profile's row (classes,) of what `MarkerPanel.given` returns."""
    return probability if probability.ndim == 1 else probability[profile]
