"""The schema, and a config brought into its form: defaults filled, shorthands and strings converted.

Beyond JSON Schema, `shorthand: list` lets one value or `{from, to, by}` stand for a list, `shorthand: <key>`
lets one value stand for `{<key>: value}`, `format: file` marks an input file, and `hint` ends an error.
A named entry that is null is off, unless `filled: true` makes that an error.
Where the schema asks for text, a value is taken as it was written: 010, No and 1:160 are labels.
"""

import copy
import math
import re
from functools import cache
from pathlib import Path
from typing import Any, Self

import yaml

from netgain.errors import InputError
from netgain.limits import MAX_GRID_POINTS

Schema = dict[str, Any]
YamlLoader: type[yaml.SafeLoader] = getattr(yaml, "CSafeLoader", yaml.SafeLoader)


class Unquoted(str):
    """A value as the config file spells it, with what YAML makes of it as `value`. The schema chooses between them."""

    value: Any

    def __new__(cls, text: str, value: Any = None) -> Self:
        unquoted = super().__new__(cls, text)
        unquoted.value = value
        return unquoted


class DataFile(str):
    """A path from the config. Settings that hold one also hold its checksum and how to open it."""

    key: str
    options: dict[str, str]

    def __new__(cls, path: str, key: str = "", options: dict[str, str] | None = None) -> Self:
        file = super().__new__(cls, path)
        file.key = key
        file.options = options or {}
        return file

    def opening(self, encoding: str | None) -> dict[str, Any]:
        """The reader's options for this file, given the config's top-level `encoding`."""
        return {"encoding": encoding, **self.options}


def load_schema(folder: Path) -> Schema:
    """config.schema.yaml with every `$ref` replaced by what it points to."""

    @cache
    def document(name: str) -> Schema:
        return yaml.load((folder / name).read_bytes(), YamlLoader)

    def inline(node: Any, name: str) -> Any:
        if isinstance(node, list):
            return [inline(item, name) for item in node]
        if not isinstance(node, dict):
            return node
        own = {key: inline(value, name) for key, value in node.items() if key not in ("$ref", "$defs")}
        if "$ref" in node:
            other, _, pointer = node["$ref"].partition("#")
            target = document(other or name)
            for part in filter(None, pointer.split("/")):
                target = target[part]
            own = inline(target, other or name) | own
        if own.get("default", ...) is None:
            own |= {"type": [*types(own), "null"]} if "type" in own else {}
            own |= {"enum": [*own["enum"], None]} if "enum" in own else {}
        return own

    return inline(document("config.schema.yaml"), "config.schema.yaml")


def types(schema: Schema) -> list[str]:
    declared = schema.get("type", [])
    return [declared] if isinstance(declared, str) else list(declared)


def complete(value: Any, schema: Schema, key: str = "") -> Any:
    """`value` in the schema's form. What cannot be converted is left for validation to name."""
    shorthand = schema.get("shorthand")
    if not (shorthand and isinstance(value, Unquoted) and value.value is not None):  # else its item's rule decides
        value = _converted(value, schema, in_list=key.endswith("]"))
    by_name = isinstance(value, dict) and "object" in types(schema)
    if shorthand == "list" and value is not None and not isinstance(value, list | tuple) and not by_name:
        numeric = {"number", "integer"} & set(types(schema.get("items", {})))
        value = _range(value, key) if numeric and isinstance(value, dict) else [value]
    elif shorthand not in (None, "list") and value is not None and not isinstance(value, dict):
        value = {shorthand: value}
    if isinstance(value, list | tuple):
        return [complete(item, schema.get("items", {}), f"{key}[{i}]") for i, item in enumerate(value)]
    if isinstance(value, dict):
        return _complete_mapping(value, schema, key)
    if isinstance(value, str) and schema.get("format") == "file" and value not in schema.get("words", ()):
        return DataFile(value, key)
    return value


def _complete_mapping(given: dict[Any, Any], schema: Schema, key: str) -> dict[Any, Any]:
    known = schema.get("properties", {})
    named = schema.get("additionalProperties")
    prefix = f"{key}." if key else ""
    done = {}
    # Settings come in the schema's order, so that reordering them changes nothing. Named entries keep the user's.
    for name in [*known, *(name for name in given if name not in known)]:
        rule = known.get(name, named if isinstance(named, dict) else {})
        value = complete(given.get(name), rule, f"{prefix}{name}")
        switched_off = name in given and "null" in types(rule)
        wrong = (name not in known and named is False) or rule.get("filled")
        if value is None and not switched_off and "default" in rule and name in known:
            done[name] = complete(copy.deepcopy(rule["default"]), rule, f"{prefix}{name}")
        elif value is not None or switched_off or wrong:
            done[name] = value
    if isinstance(file := done.get("data"), DataFile):
        for option in (option for option in ("encoding", "sheet") if option in known):
            file.options[f"{option}_key"] = f"{prefix}{option}"
            file.options |= {option: done[option]} if done.get(option) else {}
    return done


def _converted(value: Any, schema: Schema, *, in_list: bool) -> Any:
    """`--config` delivers nested values as text, YAML reads 1e-3 as text, and it reads the label 010 as 8."""
    wanted = types(schema)
    is_label = "string" in wanted and not {"number", "integer", "boolean"} & set(wanted)
    if is_label and in_list and isinstance(value, str) and "enum" not in schema and "null" not in wanted:
        return str(value)  # in a list, null is a label too
    if isinstance(value, Unquoted):
        value = str(value) if is_label and value.value is not None else value.value
    elif is_label and isinstance(value, bool | int | float):
        value = str(value).lower()
    if isinstance(value, str) and wanted:
        if "string" in wanted and re.search(schema.get("pattern", ""), value):
            return None if value == "null" else value
        word = value.strip().lower()
        if word in ("null", "none", "~"):
            return None
        if "boolean" in wanted and word in ("true", "false"):
            return word == "true"
        if {"number", "integer"} & set(wanted):
            try:
                value = int(word) if word.isdecimal() else float(word.replace(".inf", "inf"))
            except ValueError:
                return value
    if isinstance(value, float):
        if math.isnan(value) or (math.isinf(value) and not schema.get("infinite") and wanted):
            return str(value)
        if "integer" in wanted and value.is_integer():
            return int(value)
    return value


def _range(limits: dict[str, Any], key: str) -> list[float]:
    limits = {end: getattr(limit, "value", limit) for end, limit in limits.items()}
    try:
        start, stop, step = (float(limits.get(end, 1 if end == "by" else "")) for end in ("from", "to", "by"))
        count = math.floor((stop - start) / step + 1e-9) + 1
        if set(limits) - {"from", "to", "by"} or step <= 0 or count < 1:
            raise ValueError
    except (ValueError, TypeError, ArithmeticError):
        raise InputError(
            f"{key} is {limits}; a range is {{from: a, to: b, by: step}} with a <= b and a step above 0."
        ) from None
    if count > MAX_GRID_POINTS:
        raise InputError(f"{key} has {count:,} points; the limit is {MAX_GRID_POINTS:,}. Use a larger step.")
    return [round(start + i * step, 10) for i in range(count)]
