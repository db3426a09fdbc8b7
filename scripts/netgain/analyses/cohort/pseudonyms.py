"""Keyed codes in place of identifiers."""

import hmac

import numpy as np
import pandas as pd

from netgain.errors import InputError
from netgain.tables.table import Objects

_CODE_DIGITS = 20


def pseudonyms(identifiers: Objects, key: bytes, role: str) -> Objects:
    """HMAC-SHA-256 of each id, cut to 80 bits behind the role's initial. Missing ids stay missing.

    The same id, role and key give the same code in every export and every release.
    """
    index, distinct = pd.factorize(identifiers)
    initial = role[0].upper()
    started = hmac.new(key, f"{role}:".encode(), "sha256")  # to copy it is quicker than to start again

    def code(text: str) -> str:
        own = started.copy()
        own.update(text.encode())
        return initial + own.hexdigest()[:_CODE_DIGITS]

    codes = list(map(code, map(str, distinct.tolist())))
    if len(set(codes)) < len(codes):
        raise InputError(f"Two {role} ids have the same code under this key. Point cohort.key to a new file.")
    return np.array([*codes, None], dtype=object)[index]
