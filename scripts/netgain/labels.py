"""The reader's words for the config's names: its `labels`, as sentences, tables and figures use them.

The report and each figure are made inside `with labelled(...)`, so whatever writes for them calls `label`, `model`,
`outcome`, `row` or `rows` and is passed nothing. A name without a label loses its underscores. Result tables keep the
names themselves, and so does whatever stands in backticks, since the reader must type it or look it up.
"""

import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from functools import cached_property

RESERVED = ("outcome", "row", "rows")
_OUR_MODELS = {"refit": "refitted model", "clinical": "clinical model", "with_marker": "model with the marker"}
# Names that read as English before "model" or "sample". Any other is put in quotes there.
_ADJECTIVE = re.compile(
    "base|baseline|basic|simple|reduced|full|extended|linear|old|new|original|updated|published|final|"
    "given|external|internal|temporal|later|validation|test"
)
# One factor of a term: x, log(x) or sqrt(x), then a spline's primes or a level.
_FACTOR = re.compile(r"(?:(?P<transform>log|sqrt)\((?P<inner>.+)\)|(?P<plain>[^=]+?))(?P<primes>'*)(?:=(?P<level>.*))?")
# What an outcome calls its event: "death = 1", "grade >= 3", "status = relapse by 720 days" or "died by 2 years".
_EVENT = re.compile(r"(?P<column>.+?)(?: (?P<sign>>?=) (?P<level>.+?))?(?P<horizon> by \d.*)?")
_YES = ("1", "yes", "true", "y")


class _Words:
    """One set of labels. `names` has every name with words of its own."""

    def __init__(self, given: Mapping[str, str]) -> None:
        self.given = given
        self.names = _OUR_MODELS | {name: text for name, text in given.items() if name not in RESERVED}
        self.labels = set(self.names.values())
        self.not_english = {name for name in self.names if re.search(r"_|\D\d", name)}

    @cached_property
    def in_sentence(self) -> re.Pattern[str]:
        """Text in backticks; or a label or a name, unless it is part of a dotted key or a file's name."""
        known = sorted({*self.not_english, *self.labels}, key=len, reverse=True)
        return re.compile(rf"`[^`]*`|(?<![\w./])(?:{'|'.join(map(re.escape, known))}|[^\W_]+_\w+)(?![\w/]|\.\w)")


_NO_LABELS = _Words({})
_IN_FORCE: ContextVar[_Words] = ContextVar("labels", default=_NO_LABELS)


@contextmanager
def labelled(labels: Mapping[str, str]) -> Iterator[None]:
    """Put the config's `labels` in force for this block."""
    token = _IN_FORCE.set(_Words(labels))
    try:
        yield
    finally:
        _IN_FORCE.reset(token)


def for_other_data(labels: Mapping[str, str], outcome_column: str) -> dict[str, str]:
    """`outcome` and `row` describe the cohort. An analysis of another file has the label of its own outcome column."""
    names = {name: text for name, text in labels.items() if name not in RESERVED}
    return names | {"outcome": names[outcome_column]} if outcome_column in names else names


def _given() -> Mapping[str, str]:
    return _IN_FORCE.get().given


def has_label(name: str) -> bool:
    return name in _IN_FORCE.get().names


def label(name: object) -> str:
    """The words for a column, term, model or analysis. Without a label, its name with spaces for underscores.

    Examples
    --------
    >>> with labelled({"crp": "CRP", "stage": "Stage"}):
    ...     label("log(crp)"), label("stage=II"), label("prior_stroke")
    ('log(CRP)', 'Stage: II', 'prior stroke')
    """
    text = str(name)
    found = if_name(text)
    return found if found != text or text in _IN_FORCE.get().labels else _spaced(text)


def _spaced(name: str) -> str:
    return name.replace("_", " ").strip()


def _with_noun(name: str, noun: str) -> str:
    words = _spaced(name)
    if noun in words.lower():
        return f"“{words}”"
    return f"the {words} {noun}" if _ADJECTIVE.fullmatch(words) else f"the “{words}” {noun}"


def model(name: object) -> str:
    """A model as a sentence names it.

    Examples
    --------
    >>> model("clinical"), model("base"), model("old_score"), model("model_2")
    ('the clinical model', 'the base model', 'the “old score” model', '“model 2”')
    """
    text = str(name)
    if text in _given() and text not in RESERVED:
        return _given()[text]
    return f"the {_OUR_MODELS[text]}" if text in _OUR_MODELS else _with_noun(text, "model")


def sample(name: object) -> str:
    """A sample as a sentence names it, after "in". A label that starts with "the" stands alone.

    Examples
    --------
    >>> with labelled({"north": "Leeds", "south": "the other hospital"}):
    ...     sample("development"), sample("north"), sample("south"), sample("elsewhere")
    ('the main sample', 'the Leeds sample', 'the other hospital', 'the “elsewhere” sample')
    """
    text = str(name)
    if not has_label(text):
        return "the main sample" if text == "development" else _with_noun(text, "sample")
    words = label(text)
    if words.lower().startswith("the "):
        return words
    return f"the {words}" if words.lower().endswith((" sample", " cohort")) else f"the {words} sample"


def bare(words: str) -> str:
    """What `model` or `sample` gives, for a cell or a legend: with no article and no quotes."""
    return words.removeprefix("the ").replace("“", "").replace("”", "")


def outcome(default: str = "the outcome") -> str:
    """The outcome, as in "the risk of ..."; `default` if the user gave no words for it."""
    return _given().get("outcome", default)


def event(code: str) -> str:
    """The outcome, as in "the risk of ...", from the column and level that a result table gives in `event`.

    Examples
    --------
    >>> event("death = 1"), event("grade >= 3"), event("status = relapse by 720 days")
    ('death', 'grade 3 or higher', 'status “relapse” by 720 days')
    """
    parts = _EVENT.fullmatch(code)
    if not parts:
        return outcome()
    level = parts["level"] or "1"
    column = "the outcome" if parts["column"] == "outcome" else label(parts["column"])
    if parts["sign"] == ">=":
        words = f"{column} {level} or higher"
    else:
        words = column if level.lower() in _YES else f"{column} “{level}”"
    return outcome(words) + (parts["horizon"] or "")


def the_outcome() -> str:
    """After a verb, where "had death" would not do: "the outcome (death)"."""
    return f"the outcome ({outcome()})" if "outcome" in _given() else "the outcome"


def row(default: str = "row") -> str:
    """The word for one row of the data, such as "admission"; `default` if the user gave none."""
    return _given().get("row", default)


def rows(default: str = "rows") -> str:
    """The word for several rows."""
    given = _given()
    return given.get("rows") or (f"{given['row']}s" if "row" in given else default)


def group(subgroup: object, level: object) -> str:
    """A level of a subgroup, as the row of a table or a figure names it.

    Examples
    --------
    >>> group("all", "all"), group("complete", "no"), group("age_band", "old")
    ('Everyone', 'Rows with gaps', 'Age band: old')
    """
    ours = {
        ("all", "all"): "Everyone",
        ("complete", "yes"): f"Complete {rows()}",
        ("complete", "no"): f"{capital(rows())} with gaps",
    }
    return ours.get((str(subgroup), str(level))) or f"{capital(label(subgroup))}: {level}"


def capital(text: str) -> str:
    """`text` at the start of a sentence or a heading. A first word such as "eGFR" keeps its case."""
    first = text.split(" ")[0]
    return text[:1].upper() + text[1:] if first[1:] == first[1:].lower() else text


def if_name(text: str) -> str:
    """The words for a cell or a legend's entry that is wholly a name, or a term of a labelled one; else `text`."""
    words = _IN_FORCE.get()
    names = words.names
    if text in names:
        return names[text]
    if text in words.labels:
        return text
    if " + " in text and any(part in names for part in text.split(" + ")):
        return " + ".join(map(if_name, text.split(" + ")))
    factors = text.split(":")
    worded = [_factor(factor, names) for factor in factors]
    is_term = all(factor == factor.strip() for factor in factors)
    return " × ".join(worded) if is_term and worded != factors else text


def _factor(text: str, names: Mapping[str, str]) -> str:
    if text in names:
        return names[text]
    parts = _FACTOR.fullmatch(text)
    if not parts:
        return text
    variable = parts["inner"] or parts["plain"]
    if variable not in names and not (variable.isidentifier() and ("_" in variable or parts["level"])):
        return text
    words = names.get(variable) or _spaced(variable)
    if parts["level"] is not None:
        return f"{words}: {parts['level']}"
    return (f"{parts['transform']}({words})" if parts["transform"] else words) + parts["primes"]


def in_sentence(text: str) -> str:
    """`text` with words for those names that cannot be English: any with an underscore, and labelled ones with a digit.

    A name in backticks, a dotted config key, a file name and a label that is already there stay as they are.
    """
    words = _IN_FORCE.get()

    def worded(found: re.Match[str]) -> str:
        name = found[0]
        if name in words.not_english:
            return words.names[name]
        return name if name in words.labels or name.startswith("`") else _spaced(name)

    if "_" not in text and not any(name in text for name in words.not_english):
        return text
    return words.in_sentence.sub(worded, text).replace("Model model ", "Model ")
