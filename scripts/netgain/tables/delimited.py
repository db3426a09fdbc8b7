"""Text files: their encoding, their separator, and rows as exporting programs leave them."""

import csv
import gzip
import re
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import chain, islice
from pathlib import Path
from typing import IO

from netgain.errors import InputError
from netgain.limits import MAX_LINE_CHARACTERS, MAX_ROWS
from netgain.tables.grid import HEADER_WITHIN, Grid, WantedColumns, too_many_rows

_SEPARATORS = ",;\t|"
_BLOCK_CHARACTERS = 100_000
_FOOTER_WORDS = 3
_SQL_FOOTER = re.compile(r"\(\d+ rows?(\(s\))?( affected)?\)|\d+ rows? selected\.|Completion time: \S+")


@contextmanager
def opened(path: Path, encoding: str | None, encoding_key: str) -> Iterator[Iterator[str]]:
    """The lines of a text file, which may be gzipped."""
    opener = gzip.open if path.suffix.lower() == ".gz" else open
    try:
        with opener(path, "rb") as raw:
            content = raw.read()
        used = encoding or _encoding(content)
        may_be_too_long = max(content.count(b"\n"), content.count(b"\r")) > MAX_ROWS
        del content
        with opener(path, "rt", encoding=used, newline="") as file:
            if may_be_too_long:
                _refuse_too_many_rows(file, path.name)
                file.seek(0)
            yield chain.from_iterable(_blocks_of_lines(file, path.name))
    except UnicodeError:
        if zipfile.is_zipfile(path):
            problem = "a workbook or an archive under another name. Save the table as .xlsx or CSV"
        else:
            problem = (
                f"not {encoding or 'UTF-8, UTF-16 or Windows-1252'} text. If it is text, set {encoding_key} to its "
                "encoding, such as cp1250. If it is a statistical package's file, give it that format's usual ending"
            )
        raise InputError(f"{path.name} is {problem}.") from None
    except (csv.Error, gzip.BadGzipFile, zlib.error, EOFError) as error:
        raise InputError(f"{path.name} is cut short or is not a CSV file ({error}). Export it again.") from None


def _encoding(content: bytes) -> str:
    from charset_normalizer import from_bytes

    # A table is not prose, so the tests of likely text are turned off: what is valid UTF-8 is then UTF-8.
    match = from_bytes(
        content,
        cp_isolation=["utf_8", "utf_16", "cp1252"],
        preemptive_behaviour=False,
        steps=1,
        chunk_size=1,
        threshold=10.0,
        language_threshold=2.0,
    ).best()
    if match is None:
        raise UnicodeError
    return match.encoding


def _refuse_too_many_rows(file: IO[str], place: str) -> None:
    """Count the rows without splitting them into cells, which would keep the user waiting for the refusal."""
    rows = 0
    within_quotes = False
    for line in file:
        within_quotes ^= line.count('"') % 2 == 1
        if not within_quotes and line.lstrip(f"{_SEPARATORS} \r\n"):
            rows += 1
            if rows > MAX_ROWS + HEADER_WITHIN:
                raise too_many_rows(place)


def _blocks_of_lines(file: IO[str], place: str) -> Iterator[list[str]]:
    lines = [file.readline(MAX_LINE_CHARACTERS).removeprefix("\ufeff")]
    while any(lines):
        if "\0" in "".join(lines):
            raise UnicodeError
        if max(map(len, lines)) >= MAX_LINE_CHARACTERS - 1:
            raise InputError(
                f"{place} has a line longer than the limit of {MAX_LINE_CHARACTERS:,} characters. "
                "Check that it is a table with a line for each row."
            )
        yield lines
        lines = file.readlines(_BLOCK_CHARACTERS)


def locate(lines: Iterator[str], place: str, wanted: WantedColumns) -> Grid:
    """The table under the separator and the header row that hold the wanted columns."""
    head = list(islice(lines, HEADER_WITHIN + 1))
    split = {mark: list(csv.reader(head, delimiter=mark, skipinitialspace=True)) for mark in f"{_SEPARATORS} "}
    found = {mark: wanted.header(rows) for mark, rows in split.items()}
    separator = max(_SEPARATORS, key=lambda mark: found[mark].merit)
    # Spaces also stand inside cells, so they separate only where nothing else does.
    even = len({len(list(filter(None, row))) for row in split[" "] if any(row)}) == 1
    if found[separator].cells == 1 and (found[" "].names > found[separator].names or (even and not wanted.names)):
        separator = " "
    rows = _rows(chain(head, lines), separator, place, found[separator].index + 1)
    return Grid(place, next(rows, []), found[separator].index + 1, rows, separator)


def _rows(lines: Iterator[str], separator: str, place: str, header_row: int) -> Iterator[list[str]]:
    """The header, then each row at least as wide: some programs leave out a row's trailing empty cells."""
    last_line = ""

    def remembered() -> Iterator[str]:
        nonlocal last_line
        for line in lines:
            last_line = line
            yield line

    number = 0
    width = 0
    any_short = False
    try:
        for number, row in enumerate(
            csv.reader(remembered(), delimiter=separator, strict=True, skipinitialspace=True), 1
        ):
            if len(row) == width > _FOOTER_WORDS and number > header_row + 1:  # nearly every row
                yield row
                continue
            if number < header_row:
                continue
            if number == header_row:
                width = max((i + 1 for i, cell in enumerate(row) if cell.strip()), default=0)
            elif _is_decoration(last_line, under_header=number == header_row + 1):
                row = []
            elif len(row) < width and any(map(str.strip, row)):
                is_note = len(row) == 1 and not re.fullmatch(r"\S*\d\S*", row[0].strip())  # an id alone is a row
                cut_short = not any_short and not last_line.endswith(("\n", "\r"))
                if is_note or cut_short or separator == " ":
                    remedy = "Remove notes under the table" if is_note else "Mend it; the file may be cut short"
                    raise InputError(
                        f"{place}, row {number} has {len(row)} cells where the header has {width}. {remedy}."
                    )
                any_short = True
                row += [""] * (width - len(row))
            yield row
    except csv.Error:
        raise InputError(
            f"{place}, row {number + 1} has a stray quotation mark, or the file is cut short. Mend or export it again."
        ) from None


def _is_decoration(line: str, *, under_header: bool) -> bool:
    """What a database's client prints round the rows: a rule under the header, and their number at the end."""
    return bool(_SQL_FOOTER.fullmatch(line.strip()) or (under_header and re.fullmatch(r"--[-+,;|\s]*", line)))
