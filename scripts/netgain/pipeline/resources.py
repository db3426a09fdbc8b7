"""What each job asks of a cluster. A rule declares what an ordinary study needs; this adds the data and the attempt."""

from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

from netgain.pipeline.settings import SettingsFiles

_MB = 1_000_000
# Memory for each byte of input. Other formats are compressed, and a workbook takes most to read.
_TEXT = (".csv", ".tsv", ".txt", ".raw", ".json", ".pkl")
_PER_TEXT_BYTE = 15
_PER_OTHER_BYTE = 50
# With data this small, a step whose limit is this short takes seconds: less than the wait for a queue and a poll.
_SMALL_STUDY_MB = 30
_SHORT_MINUTES = 30
# From this much data on, the steps that resample patients gain from more cores. Each takes memory of its own.
_LARGE_STUDY_MB = 60
_MOST_THREADS = 4


def reading_mb(files: Iterable[str]) -> int:
    """The memory that it takes to hold these files' content, in MB. A file yet to be made counts nothing."""
    paths = [path for path in map(Path, files) if path.is_file()]
    need = (path.stat().st_size * (_PER_TEXT_BYTE if path.suffix in _TEXT else _PER_OTHER_BYTE) for path in paths)
    return sum(need) // _MB


def memory_mb(declared: int, settings: SettingsFiles) -> Callable[..., int]:
    """A rule's memory: what it declares and what its inputs take, doubled at each new attempt."""

    def for_job(wildcards: object, input: Any, attempt: int) -> int:
        return (declared + reading_mb({*input, *settings.data(input.settings)})) * 2 ** (attempt - 1)

    return for_job


def minutes(declared: int) -> Callable[..., int]:
    """A rule's time limit, doubled at each new attempt."""
    return lambda wildcards, attempt: declared * 2 ** (attempt - 1)


def threads_for(settings: SettingsFiles) -> Callable[..., int]:
    """The threads of a rule that resamples patients."""
    return lambda wildcards: _MOST_THREADS if reading_mb(settings.data()) > _LARGE_STUDY_MB else 1


def fit_to_study(workflow: Any, settings: SettingsFiles) -> None:
    """Keep short steps on the submitting machine, and scale the others. What the user has set stays as it is."""
    small = reading_mb(settings.data()) <= _SMALL_STUDY_MB
    for rule in workflow.rules:
        if "settings" not in rule.input.keys():  # noqa: SIM118 - a Snakemake list, whose `in` tests paths
            continue
        own = workflow.resource_settings._parsed_overwrite_resources.get(rule.name, {})
        declared = {name: value.value for name, value in rule.resources.items() if not value.is_evaluable()}
        if small and not own and declared.get("runtime", _SHORT_MINUTES) <= _SHORT_MINUTES:
            workflow.localrules(rule.name)
        if "mem_mb" in declared and "mem_mb" not in own:
            rule.resources["mem_mb"] = memory_mb(declared["mem_mb"], settings)
        if "runtime" in declared and "runtime" not in own:
            rule.resources["runtime"] = minutes(declared["runtime"])
