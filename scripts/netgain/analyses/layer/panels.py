"""From the terms of the config, and a table of haplotypes, to a panel."""

from collections import defaultdict
from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd

from netgain.analyses.layer.effects import EvidenceTables
from netgain.analyses.layer.markers import Gene, MarkerPanel
from netgain.analyses.layer.options import (
    ScenarioPlan,
    Terms,
)
from netgain.analyses.layer.plan import MAX_CLASSES, count_classes, normal_step
from netgain.errors import InputError, listing, nearest
from netgain.tables.table import Reader


def read_haplotypes(path: str, read: Reader) -> pd.DataFrame:
    """A table of `gene`, `haplotype` and `frequency`. Counts will do, since a gene's are made to sum to 1."""
    table = read(path, ["gene", "haplotype", "frequency"])
    for column in ("gene", "haplotype"):
        table.require(column, table.present(column), "is missing. Fill it in on every row")
    rows = pd.DataFrame({name: table.labels(name) for name in ("gene", "haplotype")})
    table.require("haplotype", ~rows.duplicated().to_numpy(), "is listed twice for its gene. Keep one")
    rows["frequency"] = frequency = table.numbers("frequency")
    table.require("frequency", frequency >= 0, "is missing or negative. Give a frequency or a count")
    totals = rows.groupby("gene")["frequency"].transform("sum").to_numpy()
    table.require("frequency", totals > 0, "is 0 for every haplotype of its gene. Give their frequencies")
    return rows


def build_panels(plan: ScenarioPlan, read: Reader, evidence: EvidenceTables) -> dict[str, MarkerPanel]:
    """Each panel of a scenario. A gene's haplotypes are those of `layer.haplotypes`, or else of the evidence."""
    tables: dict[str, pd.DataFrame] = {}
    counted: dict[str, list[str]] = {}
    if evidence:
        tables |= {str(gene): rows for gene, rows in evidence["haplotypes"].groupby("block")}
        counted |= {term: text.split(";") for term, text in evidence["terms"][["term", "haplotypes"]].to_numpy()}
    if plan.haplotypes:
        tables |= {str(gene): rows for gene, rows in read_haplotypes(plan.haplotypes, read).groupby("gene")}
    return {
        name: _panel({term: plan.terms[term] for term in terms}, tables, counted) for name, terms in plan.panels.items()
    }


def _panel(terms: Terms, tables: Mapping[str, pd.DataFrame], counted: Mapping[str, Sequence[str]]) -> MarkerPanel:
    if (classes := count_classes(terms.values())) > MAX_CLASSES:  # the kinds of a pilot's markers are known only now
        raise InputError(
            f"The markers {listing(terms, 10)} have {classes:,} combinations of values; the limit is {MAX_CLASSES:,} "
            "(three continuous markers). Use a smaller panel."
        )
    groups = defaultdict(list)
    step = normal_step(terms.values())
    for name, term in terms.items():
        groups[(term.gene, None if term.gene else name)].append(name)
    genes = []
    for (gene, _), names in groups.items():
        term = terms[names[0]]
        if gene:
            genes.append(_gene(gene, {name: terms[name].haplotypes or counted[name] for name in names}, tables))
        elif term.normal:
            genes.append(Gene.normal(names[0], step))
        elif term.prevalence:
            genes.append(Gene.yes_no(names[0], term.prevalence))
        elif term.frequency:
            genes.append(Gene.snp(names[0], term.frequency))
    return MarkerPanel(tuple(genes))


def _gene(name: str, counted: Mapping[str, Sequence[str]], tables: Mapping[str, pd.DataFrame]) -> Gene:
    if name not in tables:
        raise InputError(
            f"layer.terms.{next(iter(counted))}.gene is {name!r}, which has no haplotypes.{nearest(name, tables)} "
            "Add them to the file of layer.haplotypes."
        )
    if tables[name]["frequency"].isna().any():
        raise InputError(
            f"evidence.terms.{name} has no allele frequency, which the layer needs, and no study's controls give one. "
            "Add it to the term, as in `frequency: 0.3`."
        )
    haplotypes = tables[name]["haplotype"].tolist()
    for term, chosen in counted.items():
        if unknown := [haplotype for haplotype in chosen if haplotype not in haplotypes]:
            raise InputError(
                f"layer.terms.{term}.haplotypes names {unknown[0]!r}, which {name} does not have. "
                f"Its haplotypes are {listing(haplotypes, 10)}."
            )
    copies = np.array([[haplotype in chosen for chosen in counted.values()] for haplotype in haplotypes], dtype=float)
    return Gene.of_haplotypes(name, list(counted), copies, tables[name]["frequency"].to_numpy(dtype=float))


def term_frequencies(panel: MarkerPanel, terms: Terms) -> list[float]:
    """Of a genetic term's haplotypes, or of a yes/no marker; blank for a normal one."""
    means = panel.probability @ panel.dosage
    return [
        np.nan if terms[term].normal else terms[term].prevalence or mean / 2
        for term, mean in zip(panel.terms, means, strict=True)
    ]
