"""What the columns of the sweeps' tables are. Shares of the cohort are released as the layer's are."""

from netgain.analyses.layer.release import Prepare, from_rounded_counts
from netgain.analyses.sweeps.axes import AXES
from netgain.release.declaration import Declaration

_KEYS = " ".join(["scenario", "variant", *AXES, "threshold"])


def _table(labels: str = "", findings: str = "", prepare: Prepare | None = None) -> Declaration:
    """Whatever is not named is computed from the clinical risks."""
    return Declaration(labels=f"{_KEYS} {labels}", counts="_rows", findings=findings, estimates="*", prepare=prepare)


TABLES = {
    "cells": _table(
        "replicates discovery_subjects",
        "reaches_mcid mcid_rule",
        from_rounded_counts(baseline_nb=1, perfect_gain=1, flagged=1),
    ),
    "frontier": _table("kind criterion", "value value_low value_high", from_rounded_counts(perfect_gain=1)),
    "summary": _table("architectures", "verdicts_*"),
    "polygenic_gain": _table("or_per_sd accuracy"),
    "polygenic_needed": _table(findings="mcid_rule", prepare=from_rounded_counts(perfect_gain=1)),
    "polygenic_discovery": _table("or_per_sd effective_loci study study_accuracy"),
}
