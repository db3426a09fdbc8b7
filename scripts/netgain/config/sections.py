"""The parts of a config section: its modules, such as `settings` or `report`, and each step's share of its keys."""

from collections.abc import Iterable, Mapping
from importlib import import_module
from importlib.util import find_spec
from types import ModuleType
from typing import Any


def section_module(section: str, part: str) -> ModuleType | None:
    """`netgain.analyses.<section>.<part>`, or None if that key of the config has no such module."""
    package = f"netgain.analyses.{section}"
    if find_spec(package) and find_spec(f"{package}.{part}"):
        return import_module(f"{package}.{part}")
    return None


def by_step(
    analyses: Mapping[str, dict[str, Any]], keys: Mapping[str, Iterable[str]], **shared: object
) -> dict[str, dict[str, dict[str, Any]]]:
    """For each step and named analysis, only the `keys` that the step uses, so that an edit reruns no other step.

    `shared` are settings from outside the section, such as the seed.
    """
    return {
        step: {name: {key: (analysis | shared)[key] for key in own} for name, analysis in analyses.items()}
        for step, own in keys.items()
    }
