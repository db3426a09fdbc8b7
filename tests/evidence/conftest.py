import contextlib
import shutil

import pandas as pd
import pytest

from netgain.analyses.evidence.options import EvidenceSettings
from netgain.analyses.evidence.synthesis import synthesise
from netgain.core.typed import typed
from support import ROOT, checked, demo_config, read

ESTIMATE = {"rsid": "rs1", "effect_allele": "A", "other_allele": "G", "model": "allelic"}
ESTIMATE |= {"estimate": 2.0, "ci_lower": 1.0, "ci_upper": 4.0}


class Review:
    """A review in a temporary folder. `settings` is its `evidence` section, and `run` returns its tables."""

    def __init__(self, folder, settings):
        self.folder, self.settings = folder, settings | {"directory": str(folder), "n_draws": 20}

    def write(self, name, lines):
        text = lines if isinstance(lines, str) else pd.DataFrame(lines).to_csv(index=False)
        (self.folder / name).write_text(text)

    def edit(self, name, old, new):
        text = (self.folder / name).read_text()
        assert old in text
        self.write(name, text.replace(old, new, 1))

    def rows(self, *rows, studies=None):
        """Rows r1, r2, ... of study `a`: an allelic odds ratio of 2 for A at rs1, but for the given cells."""
        full = [{"row_id": f"r{i}", "study_id": "a"} | ESTIMATE | row for i, row in enumerate(rows, 1)]
        self.write("associations.csv", full)
        self.write("studies.csv", studies or [{"study_id": key} for key in dict.fromkeys(r["study_id"] for r in full)])
        return self

    def evidence(self, seed=1, **settings):
        return synthesise(
            typed(EvidenceSettings, checked({"evidence": self.settings | settings})["evidence"]), read, seed
        )

    def run(self, **settings):
        return self.evidence(**settings).tables


@pytest.fixture
def review(tmp_path):
    """One term: the A allele of rs1, with a frequency of 0.3."""
    return Review(tmp_path, {"terms": {"T": {"risk": {"rs1": "A"}, "frequency": 0.3}}})


@pytest.fixture
def demo_copy(tmp_path):
    shutil.copytree(ROOT / "data" / "evidence", tmp_path, dirs_exist_ok=True)
    return Review(tmp_path, demo_config("evidence")["evidence"])


@pytest.fixture(scope="session")
def demo():
    """The demo's tables."""
    with contextlib.chdir(ROOT):
        return synthesise(typed(EvidenceSettings, checked(demo_config("evidence"))["evidence"]), read, 1).tables
