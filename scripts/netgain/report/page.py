"""The report as one HTML page that makes no request, and its tables as one workbook."""

import base64
import hashlib
import html
import re
from collections.abc import Mapping, Sequence
from importlib import import_module
from importlib.resources import files
from typing import Any

import numpy as np
from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from netgain.core.named_arrays import is_numeric
from netgain.core.typed import typed
from netgain.figures.png import for_screen
from netgain.labels import labelled
from netgain.report.gain_chart import gain_chart
from netgain.report.horizon import at_horizon
from netgain.report.opening import opening
from netgain.report.parts import Calculator, Listing, Picture, Results, Section, number
from netgain.report.references import in_full
from netgain.report.wording import worded
from netgain.tables.workbook_writer import frame_rows, workbook_bytes

_ROWS_SHOWN = 60
_MOST_TURNED = 5
_INTERVAL = re.compile(r"\([−\d.,]+ to [−\d.,]+\)")  # kept on one line
_SHEET_NAME = 31


def build_sections(
    published: Sequence[Mapping[str, Any]], folder: str, labels: Mapping[str, str] | None = None
) -> list[tuple[Results, Section]]:
    """Each analysis's section, written from the copy of its tables in `folder` and worded with the `labels`."""
    sections = []
    for entry in published:
        report = import_module(f"netgain.analyses.{entry['kind']}.report")
        settings = typed(report.SETTINGS, entry["settings"])
        results: Results = Results(**{**entry, "settings": settings}, root=folder)
        with labelled(settings.words(labels or {})):
            section = report.section(results)
            sections.append((results, worded(at_horizon(section, results.horizon))))
    return sections


def _anchor(results: Results) -> str:
    return "_".join(filter(None, [results.kind, results.name]))


def _image(picture: Picture) -> Markup:
    png, description = for_screen(picture.path.read_bytes())
    source = Markup(base64.b64encode(png).decode())  # nothing in it needs escaping
    return Markup('<img src="data:image/png;base64,{}" alt="{}">').format(source, description or picture.caption)


def _prose(text: str) -> Markup:
    """What stands in backticks is set as code."""
    return Markup(re.sub("`([^`]+)`", r"<code>\1</code>", html.escape(text)))


def _cell(value: object) -> str:
    if isinstance(value, bool | np.bool_):
        return "yes" if value else "no"
    return value if isinstance(value, str) else number(value)


def _table(listing: Listing) -> Markup:
    """Its first rows. The template would take several times as long over this many cells."""
    is_turned = listing.turned and len(listing.frame) <= _MOST_TURNED
    columns = []
    for header, column in listing.frame.items():
        kind = ' class="n"' if is_numeric(column) and not is_turned else ""
        cell = "<td><code>{}</code></td>" if header in listing.verbatim else f"<td{kind}>{{}}</td>"
        head = f'<th scope="{"row" if is_turned else "col"}"{kind}>{html.escape(str(header))}</th>'
        columns.append([head, *(cell.format(html.escape(_cell(value))) for value in column.tolist()[:_ROWS_SHOWN])])
    lines = [f"<tr>{''.join(cells)}</tr>" for cells in (columns if is_turned else zip(*columns, strict=True))]
    head = "" if is_turned else f"<thead>{lines.pop(0)}</thead>"
    body = _INTERVAL.sub(r'<span class="n">\g<0></span>', "\n".join(lines))
    return Markup(f"<table>{head}\n<tbody>\n{body}\n</tbody></table>")


def _environment() -> Environment:
    environment = Environment(
        loader=PackageLoader("netgain.report", "."),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {"anchor": _anchor, "image": _image, "table": _table, "cell": _cell}
    environment.filters |= {"prose": _prose, "chart": gain_chart}
    environment.tests["picture"] = lambda exhibit: isinstance(exhibit, Picture)
    # The browser runs our one script, known by its hash, and no other.
    script = files("netgain.report").joinpath("calculator.js").read_text(encoding="utf-8")
    digest = base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()
    policy = f"default-src 'none'; img-src data:; style-src 'unsafe-inline'; script-src 'sha256-{digest}'"
    environment.globals |= {"script": script, "content_policy": policy}
    return environment


# Compiled on import, so that the jobs of one run share the work.
_TEMPLATES = _environment()
_CALCULATOR = _TEMPLATES.get_template("calculator.html.j2")
_REPORT = _TEMPLATES.get_template("report.html.j2")


def calculator_html(calculator: Calculator, *, simulated: bool) -> str:
    """A page of its own."""
    return _CALCULATOR.render(calculator=calculator, simulated=simulated)


def report_html(
    sections: Sequence[tuple[Results, Section]],
    provenance: Sequence[Mapping[str, Any]],
    leftovers: Sequence[str],
    which_copy: str,
) -> str:
    answers, other_answers = opening(sections)
    return _REPORT.render(
        sections=sections,
        answers=answers,
        other_answers=other_answers,
        references=sorted({in_full(work) for _, section in sections for work in section.references}, key=str.casefold),
        inputs=sorted({item for record in provenance for item in record["data"].items()}),
        code=provenance[0] if provenance else None,
        leftovers=leftovers,
        which_copy=which_copy,
        rows_shown=_ROWS_SHOWN,
    )


def report_workbook(sections: Sequence[tuple[Results, Section]], which_copy: str) -> bytes:
    """A sheet for each table of the report, behind a sheet of contents."""
    contents: list[list[object]] = [["sheet", "section", "table", "simulated data", which_copy]]
    sheets = {"contents": contents}
    for results, section in sections:
        for exhibit in [*section.exhibits, *section.paper]:
            if isinstance(exhibit, Listing):
                title = f"{results.name or results.kind}_{exhibit.name}"[:_SHEET_NAME]
                if title in sheets:
                    title = f"{title[: _SHEET_NAME - 4]}_{len(sheets)}"
                sheets[title] = frame_rows(exhibit.frame)
                contents.append([title, section.title, exhibit.caption, results.synthetic])
    return workbook_bytes(sheets)
