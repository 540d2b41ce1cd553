import json
import subprocess
import sys
import zipfile

import openpyxl
import pytest
import xlwt
from hypothesis import given, settings
from hypothesis import strategies as st
from msoffcrypto.format.ooxml import OOXMLFile

from pyengine import InputError
from pyengine.table import UNSAVED, CellError, FileSource, read_history, read_sheets, read_table
from pyengine.table.cells import limits
from pyengine.table.files.text_files import read_text_file
from tests.table.tables import assert_same_rows, sample, values_of, write_csv, write_xlsx


def test_the_sheet_that_holds_the_target_is_found_unless_two_do(tmp_path):
    sheets = {"Notes": [["Read me"]], "Summary": [["Year", "Cost"], [2020, 5]], "Data": sample()}
    assert read_table(write_xlsx(tmp_path / "one.xlsx", sheets), "Cost").sheet == "Data"
    path = write_xlsx(tmp_path / "two.xlsx", {**sheets, "Old data ": sample(10)})
    with pytest.raises(InputError, match=r'"Data", "Old data "\. Choose one, as in .*sheet="Data"'):
        read_table(path, "Cost")
    assert len(read_table(FileSource(path, sheet="old data"), "Cost")) == 10


def test_tables_names_and_formats(tmp_path):
    def finish(book):
        sheet = book.worksheets()[0]
        sheet.add_table("A1:G11", {"name": "Past", "columns": [{"header": h} for h in sample()[0]]})
        sheet.write("G2", 5, book.add_format({"num_format": '"£"#,##0'}))
        book.define_name("First", "='My data'!$C$1:$G$6")

    path = write_xlsx(tmp_path / "h.xlsx", {"My data": sample()}, finish)
    assert len(read_table(FileSource(path, table="past"), "Cost")) == 10
    table = read_table(FileSource(path, table="First"), "Cost")
    assert (len(table), table.address(0, 0)) == (5, "'My data'!C2")
    assert table.formats == ("", "", "d mmm yyyy", "", '"£"#,##0')
    assert read_sheets(path).range("First").rows[1][-1] == 5


def test_text_gives_a_number_format():
    table = read_table([["A", "B", "C"], ["$ 1,350", "12.5%", "7"], ["$ 90", "3%", "8"]])
    assert table.formats == ('"$"#,##0', "0.0%", "")


def test_an_xls_file_keeps_its_dates_and_errors(tmp_path):
    book = xlwt.Workbook()
    sheet, dated = book.add_sheet("Data"), xlwt.easyxf(num_format_str="yyyy-mm-dd")
    for top, row in enumerate(sample()):
        for left, cell in enumerate(row):
            sheet.write(top, left, cell, *[dated] * (left == 4))
    book.add_sheet("Errors").row(0).set_cell_error(0, "#DIV/0!")
    book.save(tmp_path / "h.xls")
    assert_same_rows(read_history(tmp_path / "h.xls", "Cost"), read_history(sample(), "Cost"))
    assert read_sheets(tmp_path / "h.xls").sheets["Errors"].rows == [[CellError("#DIV/0!")]]


def test_a_formula_saved_without_its_value_is_refused(tmp_path):
    rows = sample()
    rows[-1][-1] = "=C25*3"
    book = openpyxl.Workbook()
    for row in rows:
        book.active.append(row)
    book.save(tmp_path / "blank.xlsx")
    for path in (tmp_path / "blank.xlsx", write_xlsx(tmp_path / "zero.xlsx", {"Sheet": rows})):
        with pytest.raises(InputError, match=r"Sheet!G25 \(Cost\).*recalculate it and save"):
            read_history(path, "Cost")
        assert read_sheets(path).sheets["Sheet"].rows[24][6] == UNSAVED


def test_saved_formulas_give_their_values(tmp_path):
    def finish(book):
        for row, value in enumerate([0, 7, "#N/A", "text"]):
            book.worksheets()[0].write_formula(row, 0, "=B1", None, value)

    rows = read_sheets(write_xlsx(tmp_path / "h.xlsx", {"S": []}, finish)).sheets["S"].rows
    assert rows == [[0], [7], [CellError("#N/A")], ["text"]]


def test_a_password_is_named(tmp_path):
    plain, locked = write_xlsx(tmp_path / "h.xlsx", {"S": sample()}), tmp_path / "locked.xlsx"
    with plain.open("rb") as source, locked.open("wb") as destination:
        OOXMLFile(source).encrypt("secret", destination)
    with pytest.raises(InputError, match="protected by a password"):
        read_table(locked)


@pytest.fixture(scope="module")
def workbook(tmp_path_factory):
    return write_xlsx(tmp_path_factory.mktemp("book") / "h.xlsx", {"S": sample(6)})


@settings(max_examples=80)
@given(st.data())
def test_a_damaged_workbook_is_refused_or_read_rightly(workbook, data):
    content = bytearray(workbook.read_bytes())
    place = data.draw(st.integers(0, len(content) - 1))
    content[place:] = data.draw(st.sampled_from([b"", b"\xff" + content[place + 1 :]]))
    damaged = workbook.with_name("damaged.xlsx")
    damaged.write_bytes(content)
    try:
        history = read_history(damaged, "Cost")
    except InputError as refusal:
        assert "damaged.xlsx" in str(refusal)
    else:
        assert_same_rows(history, read_history(sample(6), "Cost"))


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"", "is empty"),
        (b"X,Cost\n", "only a header"),
        (b"X,Cost\n1,200\n2,1,350\n", "Row 3 of h.csv has 3 fields but the header has 2"),
        (b"X,Cost,Notes\n1,200,\n2,1,350,\n3,400,\n", "Row 3 of h.csv has 4 fields"),
        (b"<!DOCTYPE html><table>", "not an Excel workbook or a CSV file"),
        (b'X,Cost\n"a,200\nb,300\n', "Row 2 of h.csv cannot be read"),
        (b"X;Cost\n1;1.350\n2;2.400\n", r"h.csv!B2 \(Cost\).*1.35 or 1350.*decimal="),
        (b"X,Kost\n1,2\n", 'Did you mean "Kost"'),
        (b"\xd0\xcf\x11\xe0 cut short", "damaged"),
    ],
)
def test_a_bad_file_is_refused_with_its_cause(content, message, tmp_path):
    (tmp_path / "h.csv").write_bytes(content)
    with pytest.raises(InputError, match=message):
        read_history(tmp_path / "h.csv", "Cost")


def test_options_settle_what_a_file_leaves_open(tmp_path):
    rows = [["Город", "X", "Cost"], ["a", "01/02/2024", "$1.350"], ["b", "03/04/2024", "2.400"]]
    path = write_csv(tmp_path / "h.csv", rows, "cp1251", delimiter=";")
    history = read_history(
        FileSource(path, decimal=",", dates="day-first", encoding="cp1251"), "Cost"
    )
    assert (sorted(history.rows.target), values_of(history)) == ([1350, 2400], [45323, 45385])
    assert history.table.names[0] == "Город"


@pytest.mark.parametrize(
    "option",
    [
        {"sheet": "Nope"},
        {"table": "Nope"},
        {"range": "A1:" + "Z" * 9},
        {"header_row": 99},
        {"header_row": -1},
        {"decimal": "x"},
        {"dates": "x"},
        {"encoding": "x"},
    ],
)
def test_a_wrong_option_is_quoted_back(option, tmp_path):
    with pytest.raises(InputError, match=str(*option.values())):
        read_table(FileSource(write_csv(tmp_path / "h.csv", sample()), **option), "Cost")


def names_read(names, encoding, given=None):
    text = "Name,Cost\r\n" + "".join(f"{name},5\r\n" for name in names)
    return [row[0] for row in read_text_file("h.csv", text.encode(encoding), given).rows[1:]]


@given(
    st.lists(st.text("abc éüñß£€²–łЖ東", min_size=1, max_size=9), min_size=1, max_size=6),
    st.sampled_from(["utf-8", "utf-8-sig", "utf-16"]),
)
def test_unicode_is_decoded_however_it_was_saved(parts, encoding):
    names = [f"a{part}e" for part in parts]
    assert names_read(names, encoding) == names


@pytest.mark.parametrize(
    "name",
    ["Genève", "Zürich", "A Coruña", "Maranhão", "Tromsø", "£90", "90 €", "O’Hare", "Lot m²"],
)
def test_a_short_western_file_is_read_unasked(name):
    assert names_read([name], "cp1252") == [name]


@pytest.mark.parametrize(
    ("encoding", "names"),
    [
        ("cp1250", ["Białystok", "Poznań", "Świnoujście"]),
        ("cp1251", ["Новосибирск", "Больница"]),
        ("shift_jis", ["名古屋", "橋の補修"]),
        ("mac_roman", ["Genève", "Zürich", "Orléans"]),
    ],
)
def test_another_code_page_is_read_when_named(encoding, names):
    assert names_read(names, encoding, encoding) == names


@pytest.mark.parametrize("separator", ",;\t|")
@pytest.mark.parametrize("above", [[], [["Costs, 2024"], []]])
def test_the_separator_is_found_among_other_punctuation(separator, above, tmp_path):
    rows = [["Name", "Area, m2", "Cost"], *[["O'Neil's; east", "1,5", "1.200,50"]] * 4]
    path = write_csv(tmp_path / "h.csv", above + rows, delimiter=separator)
    assert read_sheets(path).sheets["h.csv"].rows == above + rows


@given(
    st.lists(st.sampled_from(b"a1,;\t|\"'\\\r\n\0 \xe9\x81\xff\xfe"), min_size=1, max_size=30).map(
        bytes
    )
)
def test_any_bytes_are_read_or_refused_by_name(content):
    try:
        read_text_file("h.csv", content)
    except InputError as refusal:
        assert "h.csv" in str(refusal)


def test_limits_are_refused_before_the_cells_are_loaded(tmp_path, monkeypatch):
    far = write_xlsx(
        tmp_path / "far.xlsx", {"S": sample()}, lambda b: b.worksheets()[0].write("XFD1048576", 1)
    )
    with pytest.raises(InputError, match="limit of 500,000 rows: it reaches row 1,048,576"):
        read_table(far)
    with pytest.raises(InputError, match="limit of 1,000 columns"):
        read_table(write_csv(tmp_path / "wide.csv", [range(1001)] * 2))
    with zipfile.ZipFile(tmp_path / "big.xlsx", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("xl/sharedStrings.xml", bytes(2_000_000))
    monkeypatch.setattr(limits, "MAX_BYTES", 1_000_000)
    with pytest.raises(InputError, match="holds 2 MB of data, past the limit of 1 MB"):
        read_table(tmp_path / "big.xlsx")


def test_importing_the_reader_loads_no_heavy_library():
    code = "import sys, pyengine.table; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stdout
    assert "numpy" in loaded.split()
    assert not {"pandas", "sklearn", "openpyxl", "python_calamine"} & set(loaded.split())


@pytest.mark.parametrize("number", range(9))
def test_spreadsheets_as_people_saved_them(shared_data, number):
    known = json.loads((shared_data / "wild" / "wild.json").read_text("utf-8"))[number]
    path, letter = shared_data / "wild" / known["file"], known["target_column_letter"]
    try:
        history = read_history(path, known["target"] or "Price")
    except InputError as refusal:
        assert ("ambiguous" if known["header_row"] else "no header") in str(refusal)
        source = FileSource(path, known["sheet"], header_row=None if known["header_row"] else 0)
        history = read_history(source, f"column {letter}")
    table = history.table
    rows = range(known["first_data_row"], known["last_data_row"] + 1)
    assert [position + 1 for position in table.row_positions] == [
        row for row in rows if row not in known["non_data_rows_inside"]
    ]
    assert table.sheet == (known["sheet"] or known["file"])
    assert table.address(0, table.index(history.schema.target)).endswith(f"!{letter}{rows[0]}")
    assert len(history.rows) == known["rows_with_numeric_target"]
    if total := known["target_sum_matching_sheet_total"]:
        assert history.rows.target.sum() == pytest.approx(total)
