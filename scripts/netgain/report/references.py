"""The works that the report cites. A section gives one in short, and the page lists it once, in full."""

import re
from functools import cache
from importlib.resources import files

DECISION_CURVES = "Vickers AJ, Elkin EB. Med Decis Making 2006;26:565-574."
OPTIMISM = "Harrell FE, Lee KL, Mark DB. Stat Med 1996;15:361-387."
FIRTH = "Firth D. Biometrika 1993;80:27-38."
CONVERGENCE = "Vehtari A, Gelman A, Simpson D, Carpenter B, Bürkner P-C. Bayesian Anal 2021;16:667-718."

_FIRST_AUTHOR = re.compile(r".+?(?= [A-Z-]+\b| et al)")
_YEAR_AND_VOLUME = re.compile(r"\b(?:19|20)\d\d(?:;\d+|(?=\.$)|(?=:\d))")


def identity(citation: str) -> tuple[str, str]:
    """What a work's short and full forms share: the first author's surname, and the year with any volume."""
    author = _FIRST_AUTHOR.match(citation)
    year = _YEAR_AND_VOLUME.search(citation)
    return (author[0].casefold(), year[0]) if author and year else (citation, "")


@cache
def works() -> dict[tuple[str, str], str]:
    """The full citations of references.md, by identity."""
    lines = files("netgain.report").joinpath("references.md").read_text(encoding="utf-8").splitlines()
    return {identity(line[2:]): line[2:] for line in lines if line.startswith("- ")}


def in_full(citation: str) -> str:
    """The full form of a citation. One that the list lacks stays as it is.

    Examples
    --------
    >>> in_full("Firth D. Biometrika 1993;80:27-38.")
    'Firth D. Bias reduction of maximum likelihood estimates. Biometrika 1993;80:27-38.'
    """
    return works().get(identity(citation), citation)
