"""The levels that a user lists for a factor or an outcome, set against the column itself."""

from collections.abc import Mapping, Sequence

import pandas as pd

from netgain.core.named_arrays import Values, is_numeric
from netgain.errors import InputError, listing, nearest
from netgain.sample.labels import meaning
from netgain.tables.cells import YES_NO, as_text

Levels = Mapping[str, Sequence[object]]
# For a column of labels or of words for yes and no: each value's text, and the ways in which the table writes it.
Spellings = Mapping[str, Mapping[str, Sequence[str]]]


def as_stored(level: object, column: Values) -> object:
    """A level from the config in the column's own form: 1, 1.0 and "1" are one level, and so are Yes and true."""
    text = as_text(level)
    if is_numeric(column):
        return level if isinstance(level, float) else meaning(text)
    answer = YES_NO.get(text.lower())
    if answer is None or text in (words := list(pd.Series(column).dropna().unique())):
        return text
    return next((word for word in words if YES_NO.get(as_text(word).lower()) == answer), text)


def checked_levels(column: pd.Series, given: Sequence[object], key: str) -> list[object]:
    """The levels `given` under the setting `key`, in the column's own form. They must cover the column."""
    order = [as_stored(level, column) for level in given]
    if len(set(order)) < len(order):
        raise InputError(f"{key} lists a level twice. Remove the repeat.")
    stray = column.index[column.notna() & ~column.isin(order)]
    if len(stray):
        raise InputError(
            f"{column.name!r} has a value that {key} does not list, in row{'s' * (len(stray) > 1)} {listing(stray)}. "
            "Add it there, or mend the data."
        )
    return order


def event_cut(order: list[object], event_level: object, column: Values) -> int:
    """The position in `order` of the lowest level that counts as the event; by default the middle cut."""
    if event_level is None:
        return len(order) // 2
    if (wanted := as_stored(event_level, column)) not in order[1:]:
        allowed = [as_text(value) for value in order[1:]]
        raise InputError(
            f"event_level is {event_level!r}; it must be a level that has rows and is not the lowest: "
            f"{listing(map(repr, allowed))}.{nearest(event_level, allowed)}"
        )
    return order.index(wanted)
