"""Prints docs/config.md from the schema; `make docs` saves it."""

import math
from pathlib import Path

import yaml

from netgain.config.schema import load_schema, types

INTRODUCTION = """\
# Config reference

Made from `workflow/schemas/` by `make docs`. Paths are relative to the folder that you run in.

A section that is absent or `null` is off, except that `baseline` and `dca` come with `cohort` unless they are
`null`. `<name>` is a name of your choice, and `[]` an item of a list. Where a key takes *one or more* values, a single
value needs no brackets, and numbers can be a range such as `{from: 0.01, to: 0.3, by: 0.01}`.
"""
WORDS = {"string": "text", "integer": "whole number", "boolean": "true/false", "array": "list", "object": "keys"}
BOUNDS = {"minimum": "≥", "exclusiveMinimum": ">", "maximum": "≤", "exclusiveMaximum": "<"}


def allowed(rule):
    if "enum" in rule:
        return ", ".join(f"`{choice}`" for choice in rule["enum"] if choice is not None)
    kinds = (
        ["file"] if rule.get("format") == "file" else [WORDS.get(kind, kind) for kind in types(rule) if kind != "null"]
    )
    text = " or ".join(kinds)
    if bounds := [f"{sign} {rule[bound]:,}" for bound, sign in BOUNDS.items() if bound in rule]:
        text += f" {', '.join(bounds)}"
    if kinds == ["list"] and rule.get("items"):
        text = f"{'one or more' if rule.get('shorthand') == 'list' else 'list'}: {allowed(rule['items'])}"
    most = rule.get("maxItems", rule.get("maxProperties"))
    return f"{text}; at most {most:,}" if most else text


def rows(key, rule, required=False):
    if rule.get("description") or not key.endswith((">", "]")):
        default = "required" if required else ""
        if rule.get("default") not in (None, {}, []):
            text = yaml.safe_dump([rule["default"]], default_flow_style=True, sort_keys=False, width=math.inf)
            default = f"`{text.strip()[1:-1]}`"
        meaning = " ".join(rule.get("description", "").split()).replace("|", "\\|")
        yield f"| `{key}` | {allowed(rule)} | {default} | {meaning} |"
    yield from children(key, rule)


def children(key, rule):
    for name, child in rule.get("properties", {}).items():
        yield from rows(f"{key}.{name}".lstrip("."), child, name in rule.get("required", ()))
    for suffix, inner in ((".<name>", "additionalProperties"), ("[]", "items")):
        if isinstance(rule.get(inner), dict):
            yield from children(key + suffix, rule[inner])


def page():
    keys = load_schema(Path(__file__).parents[1] / "workflow/schemas")["properties"]
    header = ["| Key | Allowed | Default | Meaning |", "|---|---|---|---|"]
    sections = {name: rule for name, rule in keys.items() if "null" in types(rule)}
    lines = [INTRODUCTION, "## Every analysis\n", *header]
    lines += children("", {"properties": {name: rule for name, rule in keys.items() if name not in sections}})
    for name, rule in sections.items():
        lines += [f"\n## {name}\n", f"{rule.get('description', '')}\n", *header, *children(name, rule)]
    return "\n".join(lines) + "\n"


if __name__ == "__main__":
    print(page(), end="")
