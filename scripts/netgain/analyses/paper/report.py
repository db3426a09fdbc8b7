"""The reporting checklist in the report."""

from netgain.report.parts import Listing, ReportSettings, Results, Section, relabel

_TRIPOD = "Collins GS et al. BMJ 2024;385:e078378."
SETTINGS = ReportSettings  # it reads none


def section(results: Results) -> Section:
    table = results.table("tripod", text=["item", "where", "authors"]).fillna("")
    count = table["status"].value_counts()
    shown = relabel(table, item="Item", asks="What it asks for", where="In this run", authors="For the authors")
    return Section(
        title="Reporting checklist",
        verdict=(
            f"Of the {len(table)} items of TRIPOD+AI, this run answers {count.get('answered', 0)} and part of "
            f"{count.get('partly', 0)} more. The other {count.get('authors', 0)} are for the authors."
        ),
        exhibits=[],
        paper=[Listing("tripod", shown, "TRIPOD+AI by number, in our words. Submit the journal's own form.")],
        methods="The checklist follows the numbering of TRIPOD+AI (Collins et al. 2024).",
        references=[_TRIPOD],
    )
