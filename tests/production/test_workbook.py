from pathlib import Path

import openpyxl
import pytest
from typer.testing import CliRunner

import addin
from addin.cli import build_app
from pyengine import InputError
from pyengine.production import HEADERS
from tests.production.programmes import KNOWN, buy
from workbook_templates.production import layout, run_production, sample


def costgrove(*arguments):
    return CliRunner().invoke(build_app(), list(map(str, arguments)), catch_exceptions=False).output


def save_csv(path, rows):
    path.write_text("\n".join(",".join(map(str, row)) for row in rows), encoding="utf-8")
    return path


@pytest.fixture
def book(tmp_path):
    lots = [["Lot", *KNOWN[0]], *(["=1+1", *row] for row in KNOWN[1:])]
    files = save_csv(tmp_path / "lots.csv", lots), save_csv(tmp_path / "buy.csv", buy(36))
    costgrove("lots", files[0], "--buy", files[1], "-o", tmp_path / "book.xlsx")
    return tmp_path / "book.xlsx"


def edit(path, **cells):
    workbook = openpyxl.load_workbook(path)
    for address, value in cells.items():
        sheet, cell = address.split("_")
        workbook[sheet][cell] = value
    workbook.save(path)
    return path


def test_from_files_to_a_report(book):
    assert "85.0%" in costgrove("run", book)
    for path in book, book.with_stem("book report"):
        workbook = openpyxl.load_workbook(path, data_only=True)
        assert workbook["Buy"]["F5"].value == pytest.approx(651.107, rel=1e-6)
        assert workbook["Lots"]["A5"].value == "=1+1"
        assert len(workbook["Results"]._charts) == 2
    report = openpyxl.load_workbook(book.with_stem("book report"))
    assert "The buy of 36 units is estimated at 651.1." in report["Results"]["A2"].value
    assert "Analogues" not in report.sheetnames
    assert not any(cell.data_type == "f" for row in report["Results"] for cell in row)


def test_a_run_reads_settings_and_rows_below_the_shaded_ones(book):
    run = run_production(edit(book, Start_B8="no", Buy_C90=4))
    assert run.curve.rate_slope == 1
    assert run.tables["total"][1] == ["Units", 40]


@pytest.mark.parametrize(
    ("cells", "message"),
    [
        ({"Start_B9": 0.15}, r"Start!B9 \(Learning slope\)"),
        ({"Lots_F6": "unknown"}, r"Lots!F6 \(Lot cost\)"),
        ({"Analogues_D2": 4}, r"Analogues!A2 \(Programme\) is blank"),
        ({"Start_B18": 2}, "Upgrade Costgrove"),
    ],
)
def test_a_bad_cell_is_named(book, cells, message):
    with pytest.raises(InputError, match=message):
        run_production(edit(book, **cells))


def test_a_stored_workbook_of_format_1_keeps_its_answer():
    run = run_production(Path(__file__).parent / "production-format-1.xlsx")
    assert run.budget[0] == ["P80", pytest.approx(651.107, rel=1e-6)]


def test_an_empty_workbook_asks_for_lots(tmp_path):
    assert "Fill in Lots and Buy" in costgrove("lots", "-o", tmp_path / "new.xlsx")
    with pytest.raises(InputError, match="no past lots"):
        run_production(tmp_path / "new.xlsx")


def test_each_formula_fills_its_array_with_the_stored_values(tmp_path):
    sample.write_sample(path := tmp_path / "sample.xlsx")
    formulas, values = (openpyxl.load_workbook(path, data_only=only) for only in (False, True))

    def rows(sheet, cells):
        found = values[sheet][cells]
        return (
            [[c.value for c in row] for row in found] if isinstance(found, tuple) else found.value
        )

    named = {
        name: rows(*next(n.destinations))
        for name, n in values.defined_names.items()
        if n.type == "RANGE"
    }
    checked = []
    for sheet in formulas:
        for cell, area in sheet.array_formulae.items():
            call = sheet[cell].value.text.split("COST_LOTS(")[1].split(")")[0].split(",")
            found = addin.call("COST_LOTS", *(named.get(a, a.strip('"')) for a in call))
            for row, stored in zip(found, rows(sheet.title, area), strict=True):
                assert [cell or None for cell in row] == pytest.approx([c or None for c in stored])
            checked.append(call[2].strip('"'))
    assert sorted(checked) == sorted(HEADERS)
    assert {spec.name for spec in layout.SHEETS} <= named.keys()


def test_the_notes_give_the_cause_of_an_error():
    bad = [["Quantity"], ["many"]]
    assert addin.call("COST_LOTS", KNOWN, bad)[0][0].code == "#VALUE!"
    assert "Buy!A2 (Quantity)" in addin.call("COST_LOTS", KNOWN, bad, "notes")[1][0]
    assert addin.call("COST_LOTS", KNOWN, None, "curve")[2][1] == pytest.approx(0.85)
