"""A first config for an export. It holds the file's headers and the kind of each column, and no cell's value."""

import json
import re
from dataclasses import replace
from pathlib import Path

from netgain.errors import InputError
from netgain.tables import cells
from netgain.tables.reader import Source, preview
from netgain.tables.table import Table

_FEW = 10
_ID_WORDS = {"patient": r"pat|subject|person|mrn|\bid\b", "admission": r"adm|episode|encounter|stay|visit"}
_TEMPLATE = """\
# A starter config. Choose the outcome and the predictors, then run `netgain check`.
# Only the columns that you name here leave the reading step.
seed: 1

cohort:
  data: {data}
{opening}\
  outcome: # the yes/no column to predict
  # Where a patient can have several rows, name their id: errors and intervals are wrong without it.
  # patient: {patient}
  # With an admission number, repeated rows of one admission are counted once.
  # admission: {admission}
  # date: {date} # only its year is kept
  # date_format: "%d/%m/%Y" # if day and month can be confused
  # missing: [NA, ".", "-99"] # what means missing, beside an empty cell
  predictors: # remove the first # from the lines that you want
{predictors}
{others}
baseline:
  # Yes/no columns and measurements enter as they are. For categories or splines write the whole model,
  # with backticks round names that hold spaces:
  # formula: rcs(age, 4) + factor(stage) + `heart failure`
  bootstrap: 2000

dca:
  thresholds: [0.05, 0.10, 0.20] # the risks at which a clinician would act

disclosure: {{min_cell: 5}} # your institution's smallest publishable count

# Would a marker add to the model? Give its prevalence and its log odds ratio:
# layer:
#   terms: {{marker: {{prevalence: 0.3}}}}
#   effects: {{guess: {{fixed: {{marker: 0.7}}}}}}
"""


def starter_config(export: Path, folder: Path, *, encoding: str, sheet: str | None) -> str:
    table = replace(preview(Source(export, encoding, sheet, "--encoding", "--sheet")), missing=("", "NA", "."))
    headers = [header for header in table.headers if header]
    if 3 * sum(_is_a_value(header, table) for header in headers) > len(headers):
        raise InputError(f"{export.name} seems to have no header row. Add one that names the columns.")
    kinds = {header: _kind(table, header) if header in table else "repeated header" for header in headers}
    usable = {name: kind for name, kind in kinds.items() if kind.startswith(("yes/no", "number", "categories"))}
    guesses = {"date": next((name for name, kind in kinds.items() if kind == "date"), "column")}
    for role, pattern in _ID_WORDS.items():
        named = (name for name in kinds if re.search(pattern, name.replace("_", " "), re.IGNORECASE))
        guesses[role] = next((name for name in named if kinds[name] in ("number", "text")), "column")
    usable = {name: kind for name, kind in usable.items() if name not in guesses.values()}
    path, home = export.resolve(), folder.resolve()
    opening = {"encoding": encoding if encoding != "utf-8" else None, "sheet": sheet}
    others = "".join(f"  #   {_quoted(name)}: {kind}\n" for name, kind in kinds.items() if name not in usable)
    return _TEMPLATE.format(
        data=_quoted(str(path.relative_to(home) if path.is_relative_to(home) else path)),
        opening="".join(f"  {key}: {_quoted(value)}\n" for key, value in opening.items() if value),
        predictors="\n".join(f"    # - {_quoted(name)} # {kind}" for name, kind in usable.items()),
        others=others and f"  # The other columns:\n{others}",
        **{role: _quoted(name) for role, name in guesses.items()},
    )


def _is_a_value(header: str, table: Table) -> bool:
    """Whether the header looks like a patient's cell, which the config must not hold."""
    recurs = header in table and header in table.stored[header][0]
    answer = header.lower() in ("yes", "no", "true", "false")
    return recurs or answer or bool(cells.decimal_marks(header)) or cells.looks_like_date(header)


def _quoted(text: str) -> str:
    return json.dumps(text, ensure_ascii=not text.isprintable())


def _kind(table: Table, column: str) -> str:
    distinct = table.distinct(column)
    if not distinct:
        return "empty"
    if table.share(column, cells.as_yes_no) > 0.99:
        return "yes/no"
    if any(map(cells.looks_like_date, distinct[:100])):
        return "date"
    if table.share(column, cells.as_any_number) > 0.5:
        return "number" if len(distinct) > _FEW else "number with few values: name it in baseline.formula"
    return "text" if len(distinct) > 2 * _FEW else "categories: name it in baseline.formula"
