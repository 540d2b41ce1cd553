"""Amounts as other countries write them, and meaning that a number format holds."""

import pickle
import zipfile

import numpy as np
import pytest

from pyengine import InputError
from pyengine.errors import naming_flags
from pyengine.table import FileSource, Range, read_history, read_input_rows
from pyengine.table.cells.number_formats import TIME, unit_of_format
from pyengine.table.cells.numbers import parse_number
from tests.table.tables import column_named, read_column, values_of, write_csv, write_xlsx

SIZES = [14, 21, 26, 33, 39, 45, 52, 58, 64, 71]


@pytest.mark.parametrize(
    ("text", "number", "currency"),
    [
        ("€ 52.800,-", 52_800, "€"),
        ("CHF 1'250.–", 1250, "CHF"),
        ("980,-- €", 980, "€"),
        ("12 500:- kr", 12_500, "kr"),
        ("-1.250,-", -1250, ""),
        ("₦1,250,000", 1_250_000, "₦"),
        ("1.250.000 ₫", 1_250_000, "₫"),
        ("GH₵ 1,250.50", 1250.5, "GH₵"),
        ("NT$1,250.50", 1250.5, "NT$"),
        ("AED 950", 950, "AED"),
        ("1 250 CZK", 1250, "CZK"),
        ("RM 1,250.50", 1250.5, "RM"),
        ("S/ 1,250.50", 1250.5, "S/"),
        ("12,50 €/m²", 12.5, "€"),
        ("40 LBS", 40, ""),
        ("37:45", 37.75, ""),
    ],
)
def test_amounts_in_any_currency(text, number, currency):
    written = parse_number(text)
    assert (written.value("."), written.value(","), written.currency) == (number, number, currency)


@pytest.mark.parametrize("text", ["Job 140", "SR 520", "P001", "Lot 1,250", "ABC 12", "R1.10"])
def test_an_id_is_not_an_amount(text):
    assert parse_number(text) is None


def test_small_amounts_take_their_symbol_from_the_column():
    history = read_column(["RM 500", "RM 1,250.50", "RM 80"])
    assert values_of(history) == [500, 1250.5, 80]
    assert history.schema.read_projects({"X": "RM 90"}).values.tolist() == [[90]]


@pytest.mark.parametrize("pattern", ["$ {}.400", "{}.250 €", "Rp {}.500"])
def test_money_with_three_decimals_is_not_guessed(tmp_path, pattern):
    rows = [["Size", "Cost"], *([size + 0.5, pattern.format(size)] for size in SIZES)]
    path = write_csv(tmp_path / "h.csv", rows)
    with naming_flags(), pytest.raises(InputError, match=r"B2 .*--decimal"):
        read_history(path, "Cost")
    assert read_history(FileSource(path, decimal=","), "Cost").rows.target.min() > 14_000
    with pytest.raises(InputError, match="could be"):
        read_input_rows(path, "WBS", rows[0])[0].number("Cost")
    assert "could be" in read_column(SIZES).schema.read_projects({"X": rows[1][1]}).problems[0]


@pytest.mark.parametrize("cells", [["R$ 1.250", "R$ 2.500"], ["01/02/2024", "03/04/2024"]])
def test_advice_for_cells_names_no_option_of_a_file(cells):
    with pytest.raises(InputError, match="could be") as refusal:
        read_column(cells)
    assert "FileSource" not in str(refusal.value)


@pytest.mark.parametrize(
    ("number_format", "currency"),
    [
        ("[$€-407]#,##0", "€"),
        ("#,##0 [$EUR]", "€"),
        (r'_("$"* #,##0.00_);_("$"* \(#,##0.00\)', "$"),
        (r"#,##0\ \k\r", "kr"),
        (r"_-* #,##0\ _€_-", ""),
        ("[$-409]d-mmm-yy", ""),
        ('0 "kg"', ""),
        ("[h]:mm", TIME),
        ("[$-F400]h:mm:ss AM/PM", TIME),
        ("yyyy-mm-dd hh:mm", ""),
    ],
)
def test_the_unit_of_a_number_format(number_format, currency):
    assert unit_of_format(number_format) == currency


def formatted(path, values, formats):
    def finish(book):
        styles = {code: book.add_format({"num_format": code}) for code in set(formats)}
        for row, (value, code) in enumerate(zip(values, formats, strict=True), 1):
            book.worksheets()[0].write_number(row, 1, value, styles[code])

    rows = [["Size", "Cost"], *([row + 1] for row in range(len(values)))]
    return write_xlsx(path / "h.xlsx", {"Data": rows}, finish)


@pytest.mark.parametrize("count", [5, 6000])
def test_two_currencies_in_number_formats_are_refused(tmp_path, count):
    path = formatted(tmp_path, range(100, 101 + count), ['"$"#,##0'] * count + ["£#,##0"])
    with pytest.raises(InputError, match=rf"B{count + 2} \(Cost\) is in £, .* in \$") as refusal:
        read_history(path, "Cost")
    assert str(pickle.loads(pickle.dumps(refusal.value))) == str(refusal.value)


def test_a_table_of_fixed_headings_has_one_currency(tmp_path):
    typed = [["Size", "Cost"], [1, "€ 5"], [2, "$ 6"]]
    for source in (typed, formatted(tmp_path, [5, 6], ["0 €", "$0"])):
        with pytest.raises(InputError, match=r"B3 \(Cost\) is in \$, but .*B2 \(Cost\) is in €"):
            [row.number("Cost") for row in read_input_rows(source, "WBS", typed[0])]


@pytest.mark.parametrize(("code", "per_day"), [("[h]:mm:ss", 24), ("h:mm", 24), ("[mm]:ss", 1440)])
def test_a_time_is_read_in_the_unit_that_it_shows(tmp_path, code, per_day):
    path = formatted(tmp_path, [size / per_day for size in SIZES], [code] * len(SIZES))
    history = read_history(path, "Cost")
    assert sorted(history.rows.target) == pytest.approx(SIZES)
    assert ":" not in history.table.formats[1]


def write_ods(path, rows):
    spaces = (
        f'xmlns:{name}="urn:oasis:names:tc:opendocument:xmlns:{name}:1.0"'
        for name in ("office", "table", "text")
    )
    body = "".join(f"<table:table-row>{''.join(row)}</table:table-row>" for row in rows)
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        archive.writestr("META-INF/manifest.xml", "<manifest/>")
        archive.writestr(
            "content.xml",
            f"<office:document-content {' '.join(spaces)}><office:body><office:spreadsheet>"
            f'<table:table table:name="Data">{body}</table:table>'
            "</office:spreadsheet></office:body></office:document-content>",
        )
    return path


def text(value, more=""):
    cell = f'table:table-cell office:value-type="string" {more}'
    return f"<{cell}><text:p>{value}</text:p></table:table-cell>"


def typed(kind, attributes):
    return f'<table:table-cell office:value-type="{kind}" {attributes}/>'


@pytest.mark.parametrize("indent", [0, 3])
def test_merged_cells_and_hours_in_an_ods(tmp_path, indent):
    margin = f'<table:table-cell table:number-columns-repeated="{indent}"/>' * bool(indent)
    rows = [[margin, text("X"), text("Cost")]]
    for row, size in enumerate(SIZES):
        site = text(f"Site {row // 5}", 'table:number-rows-spanned="5"')
        hours = typed("time", f'office:time-value="PT{size}H30M00S"')
        rows.append([margin, "<table:covered-table-cell/>" if row % 5 else site, hours])
    history = read_history(write_ods(tmp_path / "h.ods", rows), "Cost")
    assert sorted(column_named(history, "X").levels) == ["Site 0", "Site 1"]
    assert np.isfinite(history.rows.values).all()
    assert sorted(history.rows.target) == [size + 0.5 for size in SIZES]


def test_two_currencies_in_an_ods_are_refused(tmp_path):
    cells = (f'office:currency="{code}" office:value="5"' for code in ("EUR", "EUR", "NOK"))
    rows = [[text("X"), text("Cost")], *([text("a"), typed("currency", cell)] for cell in cells)]
    with pytest.raises(InputError, match=r"B4 \(Cost\) is in NOK"):
        read_history(write_ods(tmp_path / "h.ods", rows), "Cost")


def test_new_projects_are_in_the_currency_of_the_history(tmp_path):
    past = read_history(formatted(tmp_path, SIZES, ["0 €"] * len(SIZES)), "Size").schema
    assert past.read_projects(formatted(tmp_path, [30], ["[$EUR] 0"])).values.tolist() == [[30]]
    assert "is in £" in past.read_projects({"Cost": "£30"}).problems[0]
    with pytest.raises(InputError, match=r"B3 \(Cost\) is in £, but the history is in €"):
        past.read_projects(formatted(tmp_path, [30, 40], ["0", "£0"]))


def test_a_time_in_a_range_is_refused_as_it_holds_days():
    rows = Range([["Size", "Cost"], [1, 30], [2, 1.5]], "Data!A1:B3", {(2, 1): "[h]:mm"})
    with pytest.raises(InputError, match=r"B3 \(Cost\) is formatted as a time"):
        read_history(rows, "Cost")
    with pytest.raises(InputError, match=r"B3 \(Cost\) is formatted as a time"):
        read_input_rows(rows, "WBS", rows.rows[0])[1].number("Cost")
