"""Every format that the manual lists gives the cells of the same table as CSV."""

import re
import shutil
import struct
import sys
import zipfile

import numpy as np
import pandas as pd
import pyreadstat
import pytest
from numpy.testing import assert_array_equal

from netgain.errors import InputError, InputWarning
from netgain.sample.codebook import Codebook
from netgain.sample.columns import Use, read_column
from netgain.tables import packages, workbook
from netgain.tables.reader import Source, preview, read_table
from netgain.tables.workbook_writer import frame_rows, workbook_bytes
from support import REFERENCE, ROOT

FILES = REFERENCE / "inputs"
FRAME = pd.DataFrame({"y": [1.0, 0, 1], "dose": [0.1, np.nan, 2250], "site": ["east", "west", "east"]})
ROWS = frame_rows(FRAME)


def write_ods(path, rows=ROWS, edit=lambda xml: xml):
    def cell(value):
        if isinstance(value, str):
            return f'<table:table-cell office:value-type="string"><text:p>{value}</text:p></table:table-cell>'
        return (
            "<table:table-cell/>"
            if value is None
            else f'<table:table-cell office:value-type="float" office:value="{value}"/>'
        )

    spaces = " ".join(f'xmlns:{n}="urn:oasis:names:tc:opendocument:xmlns:{n}:1.0"' for n in ("office", "table", "text"))
    body = "".join(f"<table:table-row>{''.join(map(cell, row))}</table:table-row>" for row in rows)
    rest = '<table:table-row table:number-rows-repeated="1048000"><table:table-cell/></table:table-row>'
    sheet = f'<office:spreadsheet><table:table table:name="s">{edit(body)}{rest}</table:table></office:spreadsheet>'
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        archive.writestr("META-INF/manifest.xml", "<manifest/>")
        archive.writestr(
            "content.xml",
            f"<office:document-content {spaces}><office:body>{sheet}</office:body></office:document-content>",
        )
    return path


def write_xlsb(path):
    """The fewest records of Excel's binary format that make a workbook."""

    def record(kind, body=b""):
        return bytes([kind] if kind < 128 else [kind & 127 | 128, kind >> 7]) + bytes([len(body)]) + body

    def text(value):
        return struct.pack("<I", len(value)) + value.encode("utf-16-le")

    sheet = record(0x81) + record(0x94, struct.pack("<4I", 0, 3, 0, 2)) + record(0x91)
    for number, row in enumerate(ROWS):
        sheet += record(0, struct.pack("<I", number) + bytes(13))
        for column, value in enumerate(row):
            place = struct.pack("<II", column, 0)
            if value is not None:
                sheet += (
                    record(6, place + text(value))
                    if isinstance(value, str)
                    else record(5, place + struct.pack("<d", value))
                )
    book = record(0x83) + record(0x8F) + record(0x9C, struct.pack("<II", 0, 1) + text("r1") + text("s")) + record(0x90)
    kind = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"
    links = '<Relationships><Relationship Id="r1" Type="{}" Target="{}"/></Relationships>'
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr("_rels/.rels", links.format(f"{kind}/officeDocument", "xl/workbook.bin"))
        archive.writestr("xl/workbook.bin", book + record(0x9D, bytes(26)) + record(0x84))
        archive.writestr("xl/_rels/workbook.bin.rels", links.format(f"{kind}/worksheet", "worksheets/s.bin"))
        archive.writestr("xl/worksheets/s.bin", sheet + record(0x92) + record(0x82))


WRITERS = {
    ".csv": lambda path: FRAME.to_csv(path, index=False),
    ".tsv": lambda path: FRAME.to_csv(path, index=False, sep="\t"),
    ".csv.gz": lambda path: FRAME.to_csv(path, index=False),
    ".raw": lambda path: FRAME.to_csv(path, index=False, sep=" ", na_rep="NA"),
    **dict.fromkeys((".xlsx", ".xlsm"), lambda path: path.write_bytes(workbook_bytes({"s": ROWS}))),
    ".xlsb": write_xlsb,
    ".ods": write_ods,
    ".dta": lambda path: FRAME.to_stata(path, write_index=False),
    ".sav": lambda path: pyreadstat.write_sav(FRAME, path),
    ".zsav": lambda path: pyreadstat.write_sav(FRAME, path, compress=True),
    ".xpt": lambda path: pyreadstat.write_xport(FRAME, path),
    ".parquet": lambda path: FRAME.set_index("site").to_parquet(path),
    **dict.fromkeys((".xls", ".sas7bdat", ".rds"), lambda path: shutil.copy(FILES / path.name, path)),
}


def column(path, name, use=Use.ANY, **keys):
    return read_column(read_table(path, [name]), name, use, Codebook(**keys))


@pytest.mark.parametrize("suffix", WRITERS)
def test_each_format_gives_the_same_columns(tmp_path, suffix):
    WRITERS[suffix](path := tmp_path / f"table{suffix}")
    for name, values in FRAME.items():
        assert_array_equal(column(path, name.upper()).values, values.to_numpy())
    assert set(preview(Source(path)).columns) >= set(FRAME)


def test_the_manual_lists_the_formats_that_are_read_and_tested():
    section = (ROOT / "docs/data.md").read_text().split("## Formats")[1].split("\n## ")[0]
    assert set(re.findall(r"`(\.[\w.]+)`", section)) == set(WRITERS) >= {*workbook.SUFFIXES, *packages.SUFFIXES}


@pytest.mark.parametrize("suffix", [*packages.SUFFIXES, ".ods", ".xlsb"])
def test_a_damaged_file_gets_one_line(tmp_path, suffix):
    WRITERS[suffix](path := tmp_path / f"table{suffix}")
    path.write_bytes(path.read_bytes()[:90])
    with pytest.raises(InputError, match=r"^table\.\w+ cannot be [^\n]*$"):
        read_table(path, ["y"])


def test_a_reader_that_is_not_installed_names_the_extra(monkeypatch):
    monkeypatch.setitem(sys.modules, "rdata", None)
    with pytest.raises(InputError, match=r"pip install \"netgain\[formats\]\""):
        read_table(FILES / "table.rds")


@pytest.mark.parametrize("suffix", [".sav", ".dta"])
def test_value_labels_say_what_the_codes_mean(tmp_path, suffix):
    codes = {"smoker": [1, 2, 2], "dead": [0, 1, 0], "stage": [3, 1, 2], "pain": [0, 4, 10], "asked": [1, 2, 9]}
    labels = {
        "smoker": {1: "Yes", 2: "No"},
        "dead": {0: "Alive", 1: "Dead"},
        "stage": {1: "Mild", 2: "Moderate", 3: "Grave"},
        "pain": {0: "None", 10: "Worst"},
        "asked": {1: "Yes", 2: "No"},
    }
    write = getattr(pyreadstat, f"write_{suffix[1:]}")
    write(pd.DataFrame(codes), path := tmp_path / f"t{suffix}", variable_value_labels=labels)
    assert column(path, "smoker").values.tolist() == [1, 0, 0]
    assert column(path, "dead", Use.YES_NO).values.tolist() == [0, 1, 0]
    assert column(path, "pain").values.tolist() == [0, 4, 10]
    assert column(path, "stage").levels == ["Mild", "Moderate", "Grave"]
    assert column(path, "stage", Use.NUMBER).values.tolist() == [3, 1, 2]
    assert column(path, "stage", levels={"stage": [3, 2, 1]}).levels == ["Grave", "Moderate", "Mild"]
    with pytest.raises(InputError, match="row 3, column 'asked': the value is not yes or no"):
        column(path, "asked")
    assert_array_equal(column(path, "asked", missing=[9]).values, [1, 0, np.nan])


def test_codes_that_the_file_declares_missing_are_missing(tmp_path):
    frame = pd.DataFrame({"age": [40.0, 999, 98, 60]})
    pyreadstat.write_sav(frame, path := tmp_path / "t.sav", missing_ranges={"age": [999, {"lo": 97, "hi": 99}]})
    assert_array_equal(column(path, "age").values, [40, np.nan, np.nan, 60])


def test_r_factors_labels_and_dates_keep_their_meaning():
    path = FILES / "classes.rds"
    assert column(path, "grade").levels == ["low", "high"]
    assert_array_equal(column(path, "smoker").values, [1, 0, np.nan])
    assert_array_equal(column(path, "fever").values, [1, np.nan, 0])
    for name in ("born", "seen"):
        assert read_table(path, [name]).dates(name)[0] == np.datetime64("2020-01-02")
        with pytest.raises(InputError, match="is a date"):
            column(path, name)


def test_an_error_cell_of_the_old_excel_format_is_refused_unless_declared_missing():
    with pytest.raises(InputError, match="row 3, column 'broken': the value is a spreadsheet error"):
        column(FILES / "table.xls", "broken")
    assert_array_equal(column(FILES / "table.xls", "broken", missing=["#N/A"]).values, [1, np.nan, 0])


def test_merged_cells_and_hidden_rows_of_an_ods_file_are_noticed(tmp_path):
    merged = write_ods(tmp_path / "m.ods", edit=lambda xml: xml.replace("table-cell/>", "covered-table-cell/>"))
    with pytest.raises(InputError, match="row 3, column 'dose': the cell is merged"):
        read_table(merged, ["dose"])
    hidden = write_ods(
        tmp_path / "h.ods",
        edit=lambda xml: xml.replace("<table:table-row>", '<table:table-row table:visibility="filter">', 2),
    )
    with pytest.warns(InputWarning, match="1 of its 3 rows are hidden"):
        read_table(hidden, ["dose"])


@pytest.mark.parametrize("marker", ["redcap_repeat_instrument", "Repeat Instrument"])
def test_rows_of_a_redcap_form_count_only_if_its_columns_are_used(tmp_path, marker):
    (path := tmp_path / "r.csv").write_text(f"id,{marker},y,crp\n1,,1,\n1,labs,,5\n1,labs,,7\n2,,,\n3,,0,\n")
    with pytest.warns(InputWarning, match="rows of other REDCap forms"):
        patients, labs = (read_table(path, ["id", name]) for name in ("y", "crp"))
    assert (patients.rows.tolist(), patients.columns) == ([2, 5, 6], ["id", "y"])
    assert labs.numbers("crp").tolist() == [5, 7]
    with pytest.raises(InputError, match="'crp' and 'y' lie on different rows"):
        read_table(path, ["y", "crp"])
