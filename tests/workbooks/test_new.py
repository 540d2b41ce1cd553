import os
import subprocess
import sys

import openpyxl
import pytest
from typer.testing import CliRunner

import pyengine
from addin.cli import build_app
from pyengine import InputError
from pyengine.table import FileSource, read_history
from tests.workbooks.books import (
    HEADER,
    SITES,
    choices_of,
    costgrove,
    edited,
    figures,
    input_cell,
    named,
    past_rows,
    set_method,
    validation_of,
    values,
    without_evidence,
    write_csv,
)
from workbook_templates.estimator.reading import open_estimator, read_estimator
from workbook_templates.samples import SAMPLES


def test_dropdowns_hold_the_historys_values_as_text_and_let_others_through(empty_book):
    book = openpyxl.load_workbook(empty_book)
    site = input_cell(book, 200, "Site")
    assert {(c.value, c.data_type) for c in choices_of(site)} == {(name, "s") for name in SITES}
    assert validation_of(site).errorStyle == "warning"
    assert site.number_format == "@"
    ratings = choices_of(input_cell(book, 1, "Maturity"))
    assert [cell.value for cell in ratings] == ["Low", "Medium", "High"]
    methods = choices_of(named(book, "Method")[0][0])
    assert [cell.value for cell in methods] == list(pyengine.METHODS)


def test_history_is_a_table_in_which_text_stays_text(empty_book):
    book = openpyxl.load_workbook(empty_book)
    assert [s.title for s in book if s.sheet_state == "visible"] == [
        "Start",
        "Past projects",
        "Columns",
        "Inputs",
        "Estimate",
    ]
    assert book["Past projects"].tables["HistoryTable"].ref == "A1:F37"
    assert [list(row) for row in book["Past projects"].values] == [HEADER, *past_rows()]
    assert {cell.data_type for cell in book["Past projects"]["C"]} == {"s"}


def european_lines():
    yield "Kosten 2024;;;;;"
    yield "Nr;Größe;Beginn;Anteil;Code;Kosten"
    for n in range(1, 25):
        size = "siehe Anhang" if n == 5 else f"{n},5"
        cost = "offen" if n == 9 else f"{n}.{n * 37 % 1000:03},50 €"
        yield f"A{n};{size};{n + 3:02}/{n % 12 + 1:02}/2021;{n * 7 % 30},5%;00{n % 3};{cost}"


def test_a_european_csv_gives_the_same_model_from_the_workbook(tmp_path):
    source = tmp_path / "kosten.csv"
    source.write_text("\n".join(european_lines()), encoding="cp1252")
    said = costgrove("new", source, "--target", "Kosten", "-o", tmp_path / "k.xlsx")
    assert "left out" in said.stderr

    sheet = openpyxl.load_workbook(tmp_path / "k.xlsx")["Past projects"]
    _, size, start, share, _, cost = (cell.value for cell in sheet[2])
    assert (size, start.date().isoformat(), share, cost) == (1.5, "2021-02-04", 0.075, 1037.5)
    assert (sheet["B6"].value, sheet["F10"].value) == ("siehe Anhang", "offen")
    assert "€" in named(sheet.parent, "Results")[1][0].number_format

    from_book = pyengine.fit(read_estimator(open_estimator(tmp_path / "k.xlsx")).read_history())
    projects = [["Größe", "Beginn", "Anteil", "Code"], [12.5, 44300, 0.1, 1]]
    from_file = pyengine.fit(source, "Kosten")
    assert figures(from_book.predict(projects)) == figures(from_file.predict(projects))


def test_options_that_settle_a_doubt_are_settled_in_the_workbook_too(tmp_path):
    rows = [[f"0{n % 9 + 1}/0{n % 5 + 1}/2020", f"{n}.250", 10 * n] for n in range(1, 16)]
    source = write_csv(tmp_path / "a.csv", [["Start", "Mass", "Cost"], *rows])
    costgrove("new", source, "--target=Cost", "--dates=day-first", "--decimal=,")
    kept = read_estimator(open_estimator(tmp_path / "a estimator.xlsx")).read_history()
    given = read_history(FileSource(source, decimal=",", dates="day-first"), "Cost")
    assert kept.rows.values.tolist() == given.rows.values.tolist()
    assert kept.table.columns[1][0] == 1250


def test_no_file_is_replaced_unless_asked_and_the_input_never(
    past_csv, book, tmp_path, monkeypatch
):
    without_evidence(monkeypatch)
    with edited(book) as cells:
        set_method(cells, "cer")
    before = book.read_bytes()
    with pytest.raises(InputError, match="already exists"):
        costgrove("new", past_csv, "--target", "Cost", "-o", book)
    for command in ("new", "run"):
        with pytest.raises(InputError, match="never changed"):
            costgrove(command, book, "-o", book, "--overwrite")
        costgrove(command, book)
        costgrove(command, book)
    assert book.read_bytes() == before
    assert {path.stem for path in tmp_path.iterdir()} == {
        "book", "book estimator", "book estimator (2)", "book report", "book report (2)",
    }  # fmt: skip


def test_refusals_say_what_to_do(past_csv, empty_book, tmp_path):
    with pytest.raises(InputError, match=r"--target.*Size, Maturity, Cost"):
        costgrove("new", past_csv)
    with pytest.raises(InputError, match=r"must end in \.xlsx"):
        costgrove("new", past_csv, "--target", "Cost", "-o", tmp_path / "a.csv")
    with pytest.raises(InputError, match="not an estimator workbook"):
        costgrove("run", past_csv, "-o", tmp_path / "a.xlsx")
    with pytest.raises(InputError, match="rebuilt from its own cells"):
        costgrove("new", empty_book, "--decimal", ",", "-o", tmp_path / "a.xlsx")
    assert not list(tmp_path.iterdir())


def test_a_new_estimator_stores_what_its_formula_gives(empty_book):
    header, *rows = values(empty_book, "Results")
    assert header == ["Estimate", "Low", "High", "Note"]
    assert rows == [[None] * 4] * 200


def test_new_says_when_the_live_formula_cannot_estimate(tmp_path, monkeypatch):
    source = write_csv(tmp_path / "few.csv", [HEADER, *past_rows(4)])
    assert "show an error. Only 4 past" in costgrove("new", source, "--target", "Cost").stderr
    monkeypatch.setattr("addin.calling.fitted_models.MAX_HISTORY_ROWS", 35)
    longer = write_csv(tmp_path / "long.csv", [HEADER, *past_rows(37)])
    assert "error. The history has 37 rows" in costgrove("new", longer, "--target", "Cost").stderr


def test_the_help_on_a_number_gives_its_range_unless_the_history_has_none(tmp_path):
    rows = [[1990 + n, 250_000 * (n + 1), None, n + 1] for n in range(8)]
    source = write_csv(tmp_path / "a.csv", [["Built", "Area", "Start", "Cost"], *rows])
    kinds = [
        ["Built", "driver", "number"],
        ["Area", "driver", "number"],
        ["Start", "driver", "date"],
    ]
    columns = write_csv(tmp_path / "c.csv", [["Column", "Role", "Type"], *kinds])
    costgrove("new", source, "--target", "Cost", "--columns", columns)
    book = openpyxl.load_workbook(tmp_path / "a estimator.xlsx")
    built, area, start = (validation_of(input_cell(book, 1, name)).prompt for name, *_ in kinds)
    assert "from 1990 to 1997." in built
    assert "from 250,000 to 2,000,000." in area
    assert "blank throughout" in start


def test_a_name_that_the_console_cannot_show_does_not_stop_a_command(tmp_path):
    source = write_csv(tmp_path / "a.csv", [[*HEADER[:-1], "費用"], *past_rows(8)])
    command = [sys.executable, "-m", "addin.cli", "new", source, "--target", "費用"]
    said = subprocess.check_output(command, env=os.environ | {"PYTHONIOENCODING": "cp1252"})
    assert b"drivers of ??." in said


def test_the_demo_prints_labelled_estimates_and_leaves_earlier_files_alone(demo):
    assert demo[1].count("Synthetic data") >= 3
    assert "A synthetic satellite" in demo[1]
    for name in ("satellite-risk-next-quarter", "production"):
        assert (demo[0] / f"{name} report.xlsx").exists()
    assert "Cox and Snell" in " ".join(demo[1].split())
    assert all(f"{sample.target}, with 70% intervals" in demo[1] for sample in SAMPLES)
    assert (demo[0] / "savings.xlsx").read_text() == "mine"
    assert (demo[0] / "nuclear report.xlsx").read_text() == "mine"


def test_a_history_with_no_drivers_gets_an_estimator(tmp_path):
    past = write_csv(
        tmp_path / "past.csv", [["Name", "Cost"], *([f"P{n}", 9 + n] for n in range(12))]
    )
    said = costgrove("new", past, "--target", "Cost", "-o", path := tmp_path / "a.xlsx").stdout
    assert "0 drivers" in said
    assert "Estimate" in openpyxl.load_workbook(path).sheetnames


@pytest.mark.parametrize("command", ["run", "check", "new-risk", "--help", "rnu"])
def test_the_app_built_for_a_command_answers_as_the_whole_one_does(command):
    one, whole = (
        CliRunner().invoke(app, [command, "--help"]) for app in (build_app(command), build_app())
    )
    assert (one.exit_code, one.output) == (whole.exit_code, whole.output)
