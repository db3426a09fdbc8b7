"""Files as people save them give the clean file's cells, or a message that names the cause."""

import gzip
import re
import zipfile
from dataclasses import replace
from datetime import date, datetime

import numpy as np
import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st
from numpy.testing import assert_array_equal
from openpyxl import Workbook
from openpyxl.utils.datetime import CALENDAR_MAC_1904

from netgain.errors import InputError, InputWarning
from netgain.tables import cells, delimited, grid
from netgain.tables.reader import Source, preview, read_table

CLEAN = "id,dose,site\n007,1.5,None\n7,,Åre\n12345678901234567,2250,None\n"
ROWS = [["id", "dose", "site"], ["007", 1.5, "None"], [7, None, "Åre"], ["12345678901234567", 2250, "None"]]
WANTED = ROWS[0]


def assert_clean(table):
    assert table.identifiers("id").tolist() == ["007", "7", "12345678901234567"]
    assert_array_equal(table.numbers("dose"), [1.5, np.nan, 2250])
    assert table.labels("site").tolist() == ["None", "Åre", "None"]


def text_file(folder, text, name="t.csv", encoding="utf-8"):
    (folder / name).write_bytes(text.encode(encoding))
    return folder / name


def workbook(folder, rows=ROWS, edit=None, xml=None):
    book = Workbook()
    for row in rows:
        book.active.append(row)
    if edit:
        edit(book)
    book.save(path := folder / "t.xlsx")
    if xml:
        with zipfile.ZipFile(path) as old:
            parts = {name: old.read(name) for name in old.namelist()}
        sheet = "xl/worksheets/sheet1.xml"
        parts[sheet], changes = re.subn(*xml, parts[sheet])
        assert changes
        with zipfile.ZipFile(path, "w") as new:
            for name, content in parts.items():
                new.writestr(name, content)
    return path


def column(folder, *values, separator=","):
    return read_table(text_file(folder, "".join(f'"{v}"{separator}k\n' for v in ["x", *values])), ["x", "k"])


TEXT_VARIANTS = {
    "clean": CLEAN,
    "semicolons and decimal commas": CLEAN.replace(",", ";").replace("1.5", "1,5"),
    "thousands marks": CLEAN.replace(",", ";").replace("1.5", "1,5").replace("2250", "2.250"),
    "tabs": CLEAN.replace(",", "\t"),
    "byte-order mark": "\ufeff" + CLEAN.replace("id,", '"id",'),
    "CRLF": CLEAN.replace("\n", "\r\n"),
    "CR": CLEAN.replace("\n", "\r"),
    "header case and padding": CLEAN.replace("id,dose,site", " ID , Dose ,SITE"),
    "title": "Ward export, spring\n\n" + CLEAN,
    "empty rows": CLEAN.replace("\n7", "\n\n,,\n , ,\n7") + "\n\n",
    "header again": CLEAN.replace("\n7", "\nid,dose,site\n7"),
    "trailing separators": CLEAN.replace("\n", ",\n"),
    "ids as decimals": CLEAN.replace("\n7,", "\n 7.0 ,"),
    "decomposed accents": CLEAN.replace("Å", "A\u030a"),
    **{word: CLEAN.replace(",,", f",{word},") for word in ("NA", "NULL", "NaN", ".")},
    "trailing empty cells left out": CLEAN.replace("site", "site,note,more").replace("Åre", "Åre,seen"),
    "a database's rule and count": CLEAN.replace("site\n", "site\n--,----,----\n") + "\n(3 rows affected)\n",
}


@pytest.mark.parametrize("variant", TEXT_VARIANTS)
def test_text_variants_read_as_the_clean_file(tmp_path, variant):
    assert_clean(read_table(text_file(tmp_path, TEXT_VARIANTS[variant]), WANTED))


def test_gzip_reads_as_the_clean_file_unless_cut_short(tmp_path):
    (path := tmp_path / "t.csv.gz").write_bytes(gzip.compress(CLEAN.encode()))
    assert_clean(read_table(path, WANTED))
    path.write_bytes(path.read_bytes()[:-12])
    with pytest.raises(InputError, match="cut short"):
        read_table(path, WANTED)


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16", "utf-8-sig"])
def test_what_excel_saves_is_read_unaided(tmp_path, encoding):
    assert_clean(read_table(text_file(tmp_path, CLEAN, encoding=encoding), WANTED))


@settings(max_examples=60, derandomize=True, deadline=None)
@given(
    st.text("aü°µ€–½É×", min_size=1, max_size=6), st.sampled_from(["utf-8", "utf-16", "cp1252"]), st.integers(0, 900)
)
def test_any_label_survives_each_encoding_however_late_it_comes(tmp_path_factory, label, encoding, before):
    # As Windows-1252, such a pair of bytes is also valid UTF-8.
    assume(encoding != "cp1252" or "\ufffd" in label.encode(encoding).decode(errors="replace"))
    path = text_file(tmp_path_factory.getbasetemp(), "x,k\n" + "a,1\n" * before + f"{label},1\n", encoding=encoding)
    assert read_table(path, ["x"]).text("x")[-1] == label


def test_another_encoding_is_a_setting_that_the_error_names(tmp_path):
    path = text_file(tmp_path, CLEAN, encoding="utf-16-le")
    with pytest.raises(InputError, match=r"set cohort\.encoding"):
        read_table(Source(path, encoding_key="cohort.encoding"), WANTED)
    assert_clean(read_table(Source(path, "utf-16-le"), WANTED))
    with pytest.raises(InputError, match="not utf-8 text"):
        read_table(Source(text_file(tmp_path, CLEAN, encoding="cp1252"), "utf-8"), WANTED)


def test_spaces_separate_only_where_nothing_else_does(tmp_path):
    plink = text_file(tmp_path, "FID IID  rs1_A\n f1 1 0\nf2 2   NA \n", "t.raw")
    assert_array_equal(read_table(plink, ["rs1_A"]).numbers("rs1_A"), [0, np.nan])
    assert preview(Source(plink)).columns == ["FID", "IID", "rs1_A"]
    assert read_table(text_file(tmp_path, "ward name\nEast wing\n"), ["ward name"]).text("ward name") == ["East wing"]
    with pytest.raises(InputError, match="row 2 has 2 cells"):
        read_table(text_file(tmp_path, "a b c\n1  3\n"), ["b"])


def test_a_file_of_one_long_line_is_refused(tmp_path):
    with pytest.raises(InputError, match="a line longer than the limit"):
        read_table(text_file(tmp_path, "1," * 1_100_000), WANTED)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (CLEAN.replace("dose", "dosis"), "no column 'dose'"),
        (CLEAN.replace("site", "site,dose"), "2 columns called 'dose'"),
        (CLEAN.replace("1.5", "1,5"), "row 2 has 4 cells"),
        (CLEAN + "Printed by the ward\n", "row 5 has 1 cells"),
        (CLEAN[:-8], "row 4 has 2 cells.*cut short"),
        (CLEAN.replace("Åre", '"Åre'), "cut short"),
        (CLEAN.replace("Åre", '"Åre" north'), "row 3 has a stray quotation mark"),
        ("id,dose,site\n", "no rows"),
        ("", "is empty"),
    ],
)
def test_a_broken_table_is_named(tmp_path, text, message):
    with pytest.raises(InputError, match=message):
        read_table(text_file(tmp_path, text), WANTED)


def test_too_many_rows_are_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(grid, "MAX_ROWS", 2)
    with pytest.raises(InputError, match="more than 2 rows"):
        read_table(text_file(tmp_path, CLEAN), WANTED)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
def test_a_file_far_over_the_limit_is_refused_before_its_cells_are_read(tmp_path, monkeypatch, encoding):
    monkeypatch.setattr(delimited, "MAX_ROWS", 100)
    path = tmp_path / "long.csv"
    path.write_text("id,note\n" + '1,"a\nb\nc"\n\n,\n' * 100, encoding)  # many lines, and few enough rows
    assert read_table(path, ["id"]).rows.tolist() == list(range(2, 302, 3))
    path.write_text("id,note\n" + "1,a\n" * 200, encoding)
    with pytest.raises(InputError, match="rows, which is the limit"):
        read_table(path, ["absent"])


def test_rows_keep_their_numbers_wherever_empty_rows_and_repeated_headers_fall(tmp_path):
    lines = ["a,b,c,d"] + [f"{row},1,2,3" for row in range(2, 1001)]
    for row, line in {201: "a,b,c,d", 202: ",,,", 650: " , , ,", 900: ""}.items():
        lines[row - 1] = line
    table = read_table(text_file(tmp_path, "\n".join([*lines, "(995 rows affected)"])), ["a"])
    assert len(table) == 995
    assert table.numbers("a").tolist() == table.rows.tolist()


def test_headers_are_found_under_a_title_and_beside_an_unnamed_column(tmp_path):
    path = text_file(tmp_path, "Export\n,name,ward,note\nr1,Doe,A,none\n")
    assert preview(Source(path)).headers == ["", "name", "ward", "note"]


def hidden_first_sheet(book):
    decoy = book.create_sheet("old", 0)
    decoy.append(WANTED), decoy.append([1, 2, "x"])
    decoy.sheet_state = "hidden"
    book.active = 1


WORKBOOK_VARIANTS = {
    "clean": {},
    "title and margins": {"rows": [["Ward export"], [], *([None, *row] for row in ROWS)]},
    "hidden first sheet": {"edit": hidden_first_sheet},
    "cover sheet": {"edit": lambda book: book.create_sheet("cover", 0).append(["Read me"])},
    "wrong stated size": {"xml": (rb'<dimension ref="[^"]*"', b'<dimension ref="A1:B2"')},
    "formula with its value": {"xml": (rb"<v>1.5</v>", b"<f>3/2</f><v>1.5</v>")},
    "huge stated size": {"xml": (rb'<dimension ref="[^"]*"', b'<dimension ref="A1:XFD1048576"')},
    "a format far away": {"edit": lambda book: setattr(book.active["XFD1048576"], "number_format", "0.0")},
    "a note far to the right": {"edit": lambda book: book.active.cell(2, 16384, "seen")},
    "formula giving empty text": {"xml": (rb'(?=<c r="C3")', b'<c r="B3" t="str"><f>""</f><v></v></c>')},
    "errors on another sheet": {"edit": lambda book: book.create_sheet("sums", 0).cell(3, 2, "#N/A")},
    "error in another column": {"rows": [[*ROWS[0], "note"], [*ROWS[1], "#N/A"], *ROWS[2:]]},
}


@pytest.mark.parametrize("variant", WORKBOOK_VARIANTS)
def test_workbook_variants_read_as_the_clean_file(tmp_path, variant):
    assert_clean(read_table(workbook(tmp_path, **WORKBOOK_VARIANTS[variant]), WANTED))


@pytest.mark.parametrize(
    ("edit", "message"),
    [
        (lambda book: book.active.cell(3, 2, "=1+1"), "row 3, column 'dose': the formula has no stored value"),
        (lambda book: book.active.cell(3, 2, "#DIV/0!"), "row 3, column 'dose': the value is a spreadsheet error"),
        (lambda book: book.active.merge_cells("B2:B3"), "row 3, column 'dose': the cell is merged"),
        (lambda book: book.active.cell(900_000, 150, "x"), "as far as row 900,000 and column ET; the limit"),
        (lambda book: book.copy_worksheet(book.active), "all hold the columns"),
        (lambda book: book.active.cell(4, 1, 12345678901234567), "row 4, column 'id': the value is an id that"),
    ],
)
def test_workbook_cells_that_would_be_misread_are_named(tmp_path, edit, message):
    with pytest.raises(InputError, match=message):
        assert_clean(read_table(workbook(tmp_path, edit=edit), WANTED))


def test_hidden_rows_are_read_and_counted(tmp_path):
    path = workbook(tmp_path, edit=lambda book: setattr(book.active.row_dimensions[3], "hidden", True))
    with pytest.warns(InputWarning, match="1 of its 3 rows are hidden"):
        assert_clean(read_table(path, WANTED))


def test_formulas_that_all_store_a_placeholder_are_refused(tmp_path):
    def formulas(*values):
        stored = iter(values)
        xml = (rb"<v ?/>|<v></v>", lambda _: b"<v>%d</v>" % next(stored))
        return read_table(workbook(tmp_path, [["x"], ["=1>2"], ["=1<2"]], xml=xml), ["x"]).numbers("x").tolist()

    assert formulas(0, 1) == [0, 1]
    with pytest.raises(InputError, match=r"rows 2 and 3, column 'x'.*Open the workbook"):
        formulas(0, 0)


def test_a_file_under_a_workbooks_name_is_read_or_named(tmp_path):
    assert_clean(read_table(workbook(tmp_path).rename(tmp_path / "t.xls"), WANTED))
    for text, kind in {CLEAN: "plain text", "<table><tr>": "web page", "PK\3\4": "damaged"}.items():
        with pytest.raises(InputError, match=f"cannot be opened as a workbook: .*{kind}"):
            read_table(text_file(tmp_path, text, "t.xls"), WANTED)


@pytest.mark.parametrize("mac", [False, True])
def test_date_cells_serials_and_text_mix_under_either_date_system(tmp_path, mac):
    rows = [["day"], [date(2020, 4, 23)], [datetime(2020, 4, 23, 9, 30)], [43944 - 1462 * mac], ["04/23/2020"]]
    path = workbook(tmp_path, rows, edit=lambda book: mac and setattr(book, "epoch", CALENDAR_MAC_1904))
    assert read_table(path, ["day"]).dates("day").tolist() == [date(2020, 4, 23)] * 4


@pytest.mark.parametrize(
    "text",
    ["2020-04-23", "2020-04-23T09:30:00Z", "23.04.2020", "4/23/20", "23-Apr-2020", "April 23, 2020", "23APR2020"],
)
def test_date_spellings(tmp_path, text):
    assert column(tmp_path, text, "20200423").dates("x").tolist() == [date(2020, 4, 23)] * 2


def test_day_and_month_are_settled_by_another_row_or_the_format_and_never_guessed(tmp_path):
    assert column(tmp_path, "03/04/2020", "13/04/2020").dates("x")[0] == np.datetime64("2020-04-03")
    assert column(tmp_path, "03/04/2020").dates("x", "%m/%d/%Y")[0] == np.datetime64("2020-03-04")
    for values in (["03/04/2020"], ["13/04/2020", "04/13/2020"]):
        with pytest.raises(InputError, match="Set date_format"):
            column(tmp_path, *values).dates("x")
    with pytest.raises(InputError, match="not a date"):
        column(tmp_path, "2020").dates("x")


@pytest.mark.parametrize(
    ("values", "separator", "expected"),
    [
        (["1.234"], ",", 1.234),
        (["1,234"], ";", 1.234),
        (["1,234", "0.5"], ",", 1234),
        (["1.234", "0.5"], ";", 1.234),
        (["−1 234,5"], ";", -1234.5),
        (["1e-3"], ",", 0.001),
    ],
)
def test_the_decimal_mark_follows_the_evidence(tmp_path, values, separator, expected):
    assert column(tmp_path, *values, separator=separator).numbers("x")[0] == expected


@pytest.mark.parametrize(
    ("values", "method", "message"),
    [
        (["1,234"], "numbers", "decimals or thousands"),
        (["1.5", "2,5"], "numbers", "row 3, .*another decimal mark"),
        (["1", "inf"], "numbers", "row 3, .*not a finite number"),
        (["1", "2", "Doe"], "numbers", "row 4, .*not a finite number"),
        (["a", "#N/A"], "labels", "row 3, .*spreadsheet error"),
        (["Yes", "n", "TRUE", "0.0", "Doe"], "yes_no", "row 6, .*not yes or no"),
        (["Doe", "doe"], "labels", "row 3, .*letter case"),
        (["1.23457E+16"], "identifiers", "rounded"),
    ],
)
def test_a_bad_cell_is_named_by_its_row_and_never_by_its_value(tmp_path, values, method, message):
    with pytest.raises(InputError, match=message) as error:
        getattr(column(tmp_path, *values), method)("x")
    assert values[-1] not in str(error.value)


def test_date_like_text_is_told_from_a_range():
    assert all(map(cells.looks_like_date, ["seen 3/4/2020", "2020-04-03", "3 Apr 2020", "03.04.20", date.min]))
    assert not any(map(cells.looks_like_date, ["38.6-40", "10-14%", "1/2", "Mayo 12", 43944.0]))


@pytest.mark.parametrize("formula", [b'<f t="shared" si="0"/>', b"<f>1+1</f><v/>"])
def test_a_formula_without_a_value_is_found_however_the_xml_is_written(tmp_path, formula):
    def prefixed(match):
        xml = re.sub(rb"<(/?)(?=\w)", rb"<\1x:", match[0].replace(b"<v>1.5</v>", formula))
        return xml.replace(b"xmlns=", b"xmlns:x=")

    for xml in ((rb"<v>1.5</v>", formula), (rb"(?s).+", prefixed)):
        with pytest.raises(InputError, match="row 2, column 'dose': the formula has no stored value"):
            read_table(workbook(tmp_path, xml=xml), WANTED)


def test_a_workbook_under_another_name_and_a_damaged_gzip_file_are_named(tmp_path):
    with pytest.raises(InputError, match="is a workbook or an archive"):
        read_table(workbook(tmp_path).rename(tmp_path / "t.csv"), WANTED)
    (path := tmp_path / "t.csv.gz").write_bytes(gzip.compress(CLEAN.encode())[:10] + b"\xff" * 40)
    with pytest.raises(InputError, match="cut short"):
        read_table(path, WANTED)


def test_a_missing_code_is_matched_with_or_without_decimals(tmp_path):
    table = replace(column(tmp_path, "-99", "-99.0", "-99.000", "999", "-99.5"), missing=("-99", "999.0"))
    assert_array_equal(table.numbers("x"), [np.nan] * 4 + [-99.5])


def test_an_id_with_a_thousands_mark_is_not_taken_for_a_smaller_one(tmp_path):
    assert column(tmp_path, "12", "12.0", "12,000").identifiers("x").tolist() == ["12", "12", "12,000"]


def test_unreadable_cells_are_listed_at_once_and_do_not_stop_a_preview(tmp_path):
    path = workbook(tmp_path, [WANTED, [1, "=A1", "=A1"], [2, "=A1", "x"]])
    with pytest.raises(InputError, match=r"rows 2 and 3, column 'dose': .*\n.*row 2, column 'site'"):
        read_table(path, WANTED)
    assert preview(Source(path)).columns == WANTED
