"""One analysis of `models`, run through the library as its steps run it."""

from netgain.analyses.cohort.settings_typed import CohortSettings
from netgain.analyses.cohort.study import prepare_cohort
from netgain.analyses.models import judging, study
from netgain.analyses.models.complete_cases import TABLES, complete_case_tables
from netgain.analyses.models.settings import step_settings
from netgain.analyses.models.settings_typed import CompareSettings, FitSettings, JudgeSettings
from netgain.core.typed import typed
from netgain.evaluation import indices, resamples
from netgain.evaluation.evaluate import evaluate
from netgain.evaluation.scores import Scores
from support import checked, read


class Run:
    """`run[name]` is the exact table of that name. `sections` are the rest of the config, such as its cohort."""

    def __init__(self, settings, **sections):
        self.config = checked({"models": {"a": settings}, **sections})
        self.settings = {step: values["a"] for step, values in step_settings(self.config).items()}
        fit = typed(FitSettings, self.settings["fit"])
        cohort = (
            None if fit.data else prepare_cohort(typed(CohortSettings, self.config["cohort"]), read, bytes(32)).cohort
        )
        self.analysis = study.fit_analysis(fit, read, cohort)
        self.models = self.analysis.models
        self._tables = study.model_tables(self.analysis)

    @property
    def judge(self):
        return judging.Judge.of(self.analysis, typed(JudgeSettings, self.settings["validate"]))

    def __getitem__(self, name):
        if name not in self._tables and name in judging.COLUMNS:
            self._tables |= self.judge.tables()
        elif name not in self._tables and name in TABLES:
            self._tables |= complete_case_tables(self.judge)
        elif name not in self._tables:
            self._tables |= study.comparison_tables(self.analysis, typed(CompareSettings, self.settings["compare"]))
        return self._tables[name]


def validated(model, row_counts):
    """The tables of rms's indices, on the given (resamples, rows) counts."""
    cells = model.sample.cells
    scores = Scores(evaluate(cells, {"m": model}, resamples.given(cells, row_counts), [indices.Indices.of(model.risk)]))
    return indices.index_tables(scores, "m", model.risk)
