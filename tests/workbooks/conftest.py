import shutil

import pytest

import pyengine
from tests.workbooks.books import (
    HEADER,
    PROJECTS,
    costgrove,
    edited,
    fill,
    past_rows,
    without_contest,
    write_csv,
)


@pytest.fixture(scope="session")
def past_csv(tmp_path_factory):
    return write_csv(tmp_path_factory.mktemp("past") / "past.csv", [HEADER, *past_rows()])


@pytest.fixture(scope="session")
def model():
    """Fitted to the rows themselves, with no file or workbook between."""
    return pyengine.fit([HEADER, *past_rows()], "Cost")


@pytest.fixture(scope="session")
def empty_book(past_csv):
    costgrove("new", past_csv, "--target", "Cost")
    return past_csv.with_name("past estimator.xlsx")


@pytest.fixture(scope="session")
def filled_book(empty_book):
    """An estimator with PROJECTS filled in, as openpyxl saves it."""
    path = shutil.copy(empty_book, empty_book.with_name("filled.xlsx"))
    with edited(path) as cells:
        fill(cells, PROJECTS)
    return path


@pytest.fixture
def book(filled_book, tmp_path):
    return shutil.copy(filled_book, tmp_path / "book.xlsx")


@pytest.fixture(autouse=True)
def no_contest(request, monkeypatch):
    if "with_contest" not in request.node.name:
        without_contest(monkeypatch)


@pytest.fixture(scope="session")
def demo(tmp_path_factory):
    """Its folder, in which two names were already taken, and what it printed."""
    folder = tmp_path_factory.mktemp("demo")
    for taken in ("savings.xlsx", "nuclear report.xlsx"):
        (folder / taken).write_text("mine")
    with pytest.MonkeyPatch.context() as monkeypatch:
        without_contest(monkeypatch)
        return folder, costgrove("demo", folder).stdout
