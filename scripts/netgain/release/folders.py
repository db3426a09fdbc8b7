"""Where the two copies of a result lie, and how they are described to the reader."""

SHARED = "results"
EXACT = "work/exact"
STALE = "work/stale"
# It is said whenever a coefficient is blank, since saying that a fit is separated would tell that group's outcomes.
BLANK_COEFFICIENTS = (
    "Some coefficients rest on too few patients or events to be shared. Such estimates are unstable, and may not "
    "even be finite: the exact report says."
)


def is_shared(path: str) -> bool:
    return path.startswith(f"{SHARED}/")


def in_folder(path: str, folder: str) -> str:
    """The place in `folder` of a `path` under results/.

    >>> in_folder("results/dca/summary.csv", EXACT)
    'work/exact/dca/summary.csv'
    """
    return folder + path.removeprefix(SHARED)


def copies(*paths: str) -> list[str]:
    """The files that a rule must declare for these: whatever lies under results/ has an exact twin."""
    return [*paths, *(in_folder(path, EXACT) for path in paths if is_shared(path))]


def rounding_note(min_cell: int) -> str:
    """What the policy did, for a caption or a methods paragraph."""
    return (
        f"Counts are rounded to multiples of {min_cell}, rates follow the rounded counts, other figures have three "
        f"digits, and what rests on fewer than {min_cell} patients or events is left blank."
    )


def which_copy(folder: str, min_cell: int) -> str:
    """The line at the top of the report in `folder`. `min_cell` is 1 if no section went through the policy."""
    if min_cell == 1:
        return f"This report is exact: nothing is rounded or hidden, and {SHARED}/ and {EXACT}/ hold the same."
    if folder == EXACT:
        return f"This is the exact copy: keep it where patient data may go. The copy to share is {SHARED}/report.html."
    return (
        f"This is the copy to share; the exact one is {EXACT}/report.html. {rounding_note(min_cell)} "
        "Verdicts are decided on the exact figures, so a rounded one can seem to disagree."
    )


def closing_line(min_cell: int) -> str:
    """Which copy is which, for the end of a run."""
    if min_cell == 1:
        return f"The results in {SHARED}/ are exact, with nothing rounded or hidden. {EXACT}/ holds the same."
    return f"{EXACT}/ holds the exact results, which are private. {SHARED}/ holds the rounded copy, to share."
