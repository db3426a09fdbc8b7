"""Schema violations as one line each: the key, its value, and what is allowed."""

import json
from collections.abc import Iterator
from typing import Any

from jsonschema import Draft202012Validator, FormatChecker, ValidationError

from netgain.config.schema import Schema, types
from netgain.errors import nearest

_TYPE_WORDS = {
    "string": "text",
    "number": "a number",
    "integer": "a whole number",
    "boolean": "true or false",
    "array": "a list",
    "object": "a set of keys and values",
}
_BOUND_WORDS = {
    "minimum": "at least",
    "exclusiveMinimum": "above",
    "maximum": "at most",
    "exclusiveMaximum": "below",
}


_FORMATS = FormatChecker(formats=())


@_FORMATS.checks("encoding", raises=LookupError)
def _is_encoding(name: object) -> bool:
    return not isinstance(name, str) or bool("a".encode(name))


def violations(config: dict[str, Any], schema: Schema) -> list[str]:
    """Every violation of the schema, in the order of the keys."""
    errors = sorted(
        Draft202012Validator(schema, format_checker=_FORMATS).iter_errors(config), key=lambda e: list(map(str, e.path))
    )
    return list(dict.fromkeys(line for error in errors for line in _lines(error)))


def _lines(error: ValidationError) -> Iterator[str]:
    key = "".join(f"[{part}]" if isinstance(part, int) else f".{part}" for part in error.path).lstrip(".")
    prefix = f"{key}." if key else ""
    rule: Any = error.schema
    value: Any = error.instance
    if error.validator == "additionalProperties":
        known = rule.get("properties", {})
        for name in value:
            if name not in known:
                hint = nearest(name, known) or f" The keys here are {', '.join(known)}."
                yield f"{prefix}{name} is not a setting.{hint}"
    elif error.validator == "required":
        for name in rule["required"]:
            if name not in value:
                meaning = rule.get("properties", {}).get(name, {}).get("description", "")
                yield f"{prefix}{name} is missing; add it. {meaning}".strip()
    else:
        subject = f"{key} has the name" if "propertyNames" in error.schema_path else f"{key} is"
        shown = json.dumps(value, default=str, ensure_ascii=False)
        shown = shown if len(shown) <= 60 else f"{shown[:57]}..."
        yield f"{subject} {shown}; {_allowed(error, rule, value)} {rule.get('hint', '')}".strip()


def _allowed(error: ValidationError, rule: Schema, value: Any) -> str:
    limit: Any = error.validator_value
    if "enum" in rule:
        choices = [str(choice) for choice in rule["enum"] if choice is not None]
        return f"it must be one of {', '.join(choices)}.{nearest(value, choices)}"
    if error.validator == "type":
        wanted = " or ".join(_TYPE_WORDS[name] for name in types(rule) if name != "null")
        if value is None:
            return f"it must be {wanted}. Fill it in, or remove it."
        quotes = "string" in types(rule) and not isinstance(value, list | dict)
        return f"it must be {wanted}.{' Put it in quotes.' * quotes}"
    if error.validator in _BOUND_WORDS:
        bounds = [f"{word} {rule[bound]:,}" for bound, word in _BOUND_WORDS.items() if bound in rule]
        return f"it must be {' and '.join(bounds)}."
    if error.validator in ("minItems", "minProperties", "minLength"):
        return "it must not be empty." if limit == 1 else f"it needs at least {limit} entries."
    if error.validator in ("maxItems", "maxProperties"):
        return f"it has {len(value):,} entries and the limit is {limit:,}."
    if error.validator == "uniqueItems":
        return "it lists a value twice. Remove the repeat."
    if error.validator == "format":
        return "that is no known encoding. Common ones are utf-8, cp1252 and utf-16."
    if error.validator == "pattern" and "hint" in rule:
        return "that is not allowed."
    return f"{error.message}."
