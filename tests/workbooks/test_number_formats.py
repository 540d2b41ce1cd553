"""What an estimator's cells cannot tell its formulas: times, currencies and unread columns."""

import openpyxl
import pytest

import addin
from pyengine import InputError
from pyengine.table import read_history
from tests.table.tables import write_xlsx
from workbook_templates.estimator import create, open_estimator, read_estimator, rebuild
from workbook_templates.runs import run_estimator

SIZES = [14, 21, 26, 33, 39, 45, 52, 58, 64, 71]


def estimator(folder, sheet=None, cell=None, number_format=None):
    """Make an estimator of hours from fees in euros, with one project and one cell reformatted."""

    def finish(book):
        euros, hours = (book.add_format({"num_format": code}) for code in ("0 €", "[h]:mm"))
        for row, size in enumerate(SIZES, 1):
            book.worksheets()[0].write_number(row, 0, 100 * size, euros)
            book.worksheets()[0].write_number(row, 1, (size + row % 2) / 24, hours)

    rows = [["Fee", "Effort", "Depth"], *([None, None, f"~{size}"] for size in SIZES)]
    source, path = write_xlsx(folder / "h.xlsx", {"Data": rows}, finish), folder / "e.xlsx"
    create(read_history(source, "Effort"), path, addin.call)
    book = openpyxl.load_workbook(path)
    book["Inputs"]["H6"] = 4000
    if sheet:
        book[sheet][cell].number_format = number_format
    book.save(path)
    return path


def test_times_become_hours_in_the_cells_and_in_a_run(tmp_path):
    path = estimator(tmp_path)
    done = run_estimator(read_estimator(open_estimator(path)))
    live = rebuild(path, open_estimator(path), tmp_path / "again.xlsx", addin.call).results
    assert live[1][0] == done.estimates.estimate[0] == pytest.approx(40.5, rel=0.05)
    assert any("(Depth): The column is not a driver" in line for line in done.cautions)


@pytest.mark.parametrize(
    ("sheet", "cell", "number_format", "problem"),
    [
        ("Past projects", "A4", "£0", "is in £"),
        ("Past projects", "B4", "[h]:mm", "is formatted as a time"),
        ("Inputs", "H6", "0 [$SEK]", "is in SEK"),
        ("Inputs", "H6", "h:mm", "is formatted as a time"),
    ],
)
def test_a_pasted_time_or_currency_is_refused(tmp_path, sheet, cell, number_format, problem):
    path = estimator(tmp_path, sheet, cell, number_format)
    with pytest.raises(InputError, match=f"{cell} .* {problem}"):
        run_estimator(read_estimator(open_estimator(path)))
    with pytest.raises(InputError, match=f"{cell} .* {problem}"):
        rebuild(path, open_estimator(path), tmp_path / "again.xlsx", addin.call)
