"""Frozen dataclasses of settings, filled from the config's checked values. No NumPy."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import MISSING, fields, is_dataclass
from functools import cache
from types import UnionType
from typing import Any, TypeVar, get_args, get_origin, get_type_hints

Settings = TypeVar("Settings")

_hints: Callable[[type], dict[str, Any]] = cache(get_type_hints)


def typed(kind: type[Settings], values: Mapping[str, Any]) -> Settings:
    """The dataclass `kind`, with each field taken from the key of its name. Other keys are passed over.

    A field whose type is a dataclass is filled in the same way, also inside a `Sequence`, a `Mapping` or a union. Of
    several dataclasses in a union, the first is taken whose required fields are all given. A class whose fields are
    not simply its keys reads them itself, in a class method `from_config`.

    Examples
    --------
    >>> from dataclasses import dataclass
    >>> @dataclass(frozen=True)
    ... class Sampler:
    ...     chains: int
    >>> @dataclass(frozen=True)
    ... class Study:
    ...     samplers: Mapping[str, Sampler | None]
    >>> typed(Study, {"samplers": {"a": {"chains": 4}, "b": None}, "other": 1})
    Study(samplers={'a': Sampler(chains=4), 'b': None})
    """
    if from_config := getattr(kind, "from_config", None):
        return from_config(values)
    hints = _hints(kind)
    return kind(**{key: _converted(hints[key], values[key]) for key in keys_of(kind) if key in values})


def keys_of(kind: Any) -> list[str]:
    """The config keys that a dataclass of settings holds, in its order."""
    return [field.name for field in fields(kind)]


def _converted(hint: Any, value: Any) -> Any:
    for option in get_args(hint) if isinstance(hint, UnionType) else [hint]:
        if isinstance(value, dict) and isinstance(option, type) and is_dataclass(option) and _fills(option, value):
            return typed(option, value)
        if isinstance(value, dict) and get_origin(option) in (Mapping, dict):
            return {key: _converted(get_args(option)[1], item) for key, item in value.items()}
        if isinstance(value, list) and get_origin(option) in (Sequence, list):
            return [_converted(get_args(option)[0], item) for item in value]
    return value


def _fills(kind: Any, values: Mapping[str, Any]) -> bool:
    required = [field for field in fields(kind) if field.default is MISSING and field.default_factory is MISSING]
    return all(field.name in values for field in required)
