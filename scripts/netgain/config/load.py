"""From what Snakemake read to a complete, checked config."""

import re
from collections.abc import Iterable, Iterator
from datetime import date
from pathlib import Path
from typing import Any

import yaml

from netgain.config.messages import violations
from netgain.config.schema import DataFile, Unquoted, YamlLoader, complete, load_schema
from netgain.config.sections import section_module
from netgain.errors import InputError
from netgain.files import is_shipped_simulation

Config = dict[str, Any]


class _AsWritten(YamlLoader):  # type: ignore[misc,valid-type]
    """Keys are text, and each value that YAML would not leave as text is `Unquoted`."""

    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict[Any, Any]:
        return {str(key): value for key, value in super().construct_mapping(node, deep).items()}

    def construct_unquoted(self, node: yaml.ScalarNode) -> Unquoted | None:
        value = yaml.SafeLoader.yaml_constructors[node.tag](self, node)
        if isinstance(value, int | float) and re.fullmatch(r"[-+]?0\d+", node.value):
            value = int(node.value)  # YAML reads 010 as octal
        elif ":" in node.value or isinstance(value, date):
            value = node.value  # and 1:160 or 12:30 in base 60
        return Unquoted(node.value, value) if node.value else None


for _kind in ("null", "bool", "int", "float", "timestamp"):
    _AsWritten.add_constructor(f"tag:yaml.org,2002:{_kind}", _AsWritten.construct_unquoted)


def read_yaml(path: str | Path, *, as_written: bool = False) -> Config:
    """A config file's content, refusing what YAML would settle silently: a key given twice.

    With `as_written`, unquoted values keep their spelling for `check_config`.
    """
    try:
        text = Path(path).read_bytes()
        repeats = list(_repeated_keys(yaml.compose(text, YamlLoader), path, set()))
        content = yaml.load(text, _AsWritten if as_written else YamlLoader)
    except OSError as error:
        raise InputError(f"{path} cannot be read ({error.strerror}). `netgain init .` writes one.") from None
    except yaml.YAMLError as error:
        mark = getattr(error, "problem_mark", None)
        line = f", line {mark.line + 1}" if mark else ""
        problem = getattr(error, "problem", None) or "it is not UTF-8 text"
        raise InputError(f"{path}{line} is not valid YAML: {problem}. Check indents, quotes and brackets.") from None
    except ValueError as error:
        raise InputError(
            f"{path} holds an impossible date or number ({error}). Mend it, or put it in quotes."
        ) from None
    if repeats:
        raise InputError("\n".join(repeats))
    if not isinstance(content, dict):
        raise InputError(f"{path} holds no settings. It needs a section such as `cohort:`.")
    if "__use_yte__" in content:  # Snakemake would run the file's values as Python
        raise InputError(f"{path} has __use_yte__, but a config is never run as code. Write its values out.")
    return content


def _repeated_keys(node: yaml.Node | None, path: str | Path, visited: set[int]) -> Iterator[str]:
    if not isinstance(node, yaml.CollectionNode) or id(node) in visited:
        return
    visited.add(id(node))
    children = node.value
    if isinstance(node, yaml.MappingNode):
        children = [value for _, value in node.value]
        seen = set()
        for key, _ in node.value:
            if str(key.value) in seen:
                yield f"{path}, line {key.start_mark.line + 1}: {key.value} is given twice. Keep one."
            seen.add(str(key.value))
    for child in children:
        yield from _repeated_keys(child, path, visited)


def check_config(raw: Config, root: Path, files: Iterable[str | Path] = ()) -> Config:
    """The config with its defaults, or an `InputError` with one line per problem.

    A section that is off is None. `root` holds the Snakefile, and `files` are the YAML files behind `raw`.
    The key `derived` gains `root`, `synthetic` (is the cohort?) and `dca` (its defaults if it is off).
    """
    for path in files:
        raw = _respelt(raw, read_yaml(path), read_yaml(path, as_written=True))
    schema = load_schema(root / "workflow" / "schemas")
    if (interval := complete(raw.get("interval"), schema["properties"]["interval"])) is not None:
        for section in schema["properties"].values():
            _set_default(section, "interval", interval)
    config = complete(dict(raw), schema)
    problems = violations(config, schema)
    if not problems:
        cohort = config["cohort"]
        is_stand_in = bool(cohort) and cohort["data"] == "synthetic"
        is_shipped = bool(cohort) and not cohort["join"] and is_shipped_simulation(cohort["data"], root)
        config["derived"] = {
            "root": str(root),
            "synthetic": is_stand_in,
            "simulated": is_stand_in or is_shipped,
            "dca": config["dca"] or complete({}, schema["properties"]["dca"]),
        }
        for section in schema["properties"]:
            if config.get(section) not in (None, {}) and (module := section_module(section, "settings")):
                problems += module.resolve(config)
        problems += [
            f"{file.key} is {str(file)!r}, which is not a file. Paths are relative to the folder that you run in."
            for file in data_files(config)
            if not Path(file).is_file()
        ]
    if problems:
        raise InputError("\n".join(dict.fromkeys(problems)))
    return config


def _set_default(schema: Config, key: str, value: object) -> None:
    """Make `value` the default of `key` in a section, or in each of its named analyses."""
    if key in schema.get("properties", {}):
        schema["properties"][key]["default"] = value
    elif isinstance(schema.get("additionalProperties"), dict):
        _set_default(schema["additionalProperties"], key, value)


def _respelt(merged: Any, plain: Any, written: Any) -> Any:
    """`merged` with a file's own spelling wherever it still holds that file's value.

    Snakemake parses config files itself and merges them with `--config`. `plain` is one file as it reads it, and
    `written` is the same file as written.
    """
    if repr(merged) == repr(plain):
        return written
    if not (isinstance(merged, dict) and isinstance(plain, dict)):
        return merged
    spelling = dict(zip(plain, written, strict=False)) if len(plain) == len(written) else {}
    respelt = {}
    for key, value in merged.items():
        if key in spelling:
            respelt[spelling[key]] = _respelt(value, plain[key], written[spelling[key]])
        else:
            respelt[key] = value
    return respelt


def data_files(values: Any) -> Iterator[DataFile]:
    """Every input file named anywhere in `values`."""
    if isinstance(values, DataFile):
        yield values
    elif isinstance(values, dict | list | tuple):
        for value in values.values() if isinstance(values, dict) else values:
            yield from data_files(value)
