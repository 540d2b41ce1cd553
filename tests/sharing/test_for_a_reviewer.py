"""publish --include-history, and what a reviewer reads on Basis."""

import re

import numpy as np
import pytest

from tests.sharing.books import estimator_of, every_part, with_method, written
from tests.workbooks.books import costgrove, opened, reported

SIZES = [10, 14, 20, 28, 40, 55, 80, 110, 160, 220]
COSTS = [31, 45, 58, 90, 111, 170, 228, 345, 470, 690]
WEIGHTS = [1, 2, 1, 3, 1, 1, 2, 1, 1, 2]


def published(folder, *flags, weighted=False, **options):
    past = [["Name", "Zqsupplier", "Size", "Trust", "Exclude", "Cost"]]
    for size, weight, cost in zip(SIZES, WEIGHTS, COSTS, strict=True):
        past.append([f"P{size}", "zqacme", size, weight, None, cost])
    past.insert(3, ["Odd one", "zqacme", 30, 1, "Cancelled at review", 5])
    roles = [
        ["Column", "Role"],
        ["Zqsupplier", "ignore"],
        ["Trust", ("ignore", "weight")[weighted]],
    ]
    book = with_method(estimator_of(past, "Cost", [{"Size": 50}], roles), "cer", **options)
    costgrove("publish", written(book, folder / "book.xlsx"), *flags)
    return folder / "book published.xlsx"


def test_the_history_and_its_exclusions_are_listed_but_no_ignored_column(tmp_path):
    path = published(tmp_path, "--include-history")
    assert reported(path, "Past projects", "Row")[2] == (
        4,
        "No",
        "Odd one",
        30,
        "Cancelled at review",
        5,
    )
    assert "Cancelled at review" in reported(path, "Basis", "Where")[0][1]
    assert b"zqacme" not in b"".join(every_part(path).values())


@pytest.mark.parametrize(
    ("form", "weighted"), [("power", False), ("linear", True), ("factor", False)]
)
def test_linest_reproduces_a_least_squares_cer(tmp_path, form, weighted):
    path = published(tmp_path, "--include-history", weighted=weighted, form=form)
    x, y = np.log([SIZES, COSTS]) if form == "power" else np.array([SIZES, COSTS])
    line = np.polyfit(x, y, 1, w=np.sqrt(WEIGHTS) if weighted else None)[::-1]
    expected = [x @ y / (x @ x)] if form == "factor" else line
    rows = list(opened(path, data_only=True)["Regression"].values)[4 : 4 + len(expected)]
    assert [row[1] for row in rows] == pytest.approx(expected)
    assert [row[2] for row in rows] == pytest.approx(expected)
    assert reported(path, "Regression", "Term")[0][2].startswith("=INDEX(LINEST(")


def test_no_linest_is_offered_for_a_cer_that_it_would_not_reproduce(tmp_path):
    assert (
        "Regression" not in opened(published(tmp_path, "--include-history", fit="mupe")).sheetnames
    )


def test_the_basis_leads_with_its_own_model_and_cites_no_missing_sheet_with_contest(tmp_path):
    book = opened(path := published(tmp_path, form="factor"))
    rows = list(book["Basis"].values)
    header = next(n for n, row in enumerate(rows) if row[:2] == ("Method", "Log error"))
    assert rows[header + 1][0] == "cer, with your options"
    assert not rows[header - 1][0].startswith("The forest")
    said = " ".join(cell for row in rows for cell in row if isinstance(cell, str))
    assert not re.search(r"!\$?[A-Z]+\d|Contest sheet", said)
    assert "Past projects" not in opened(path).sheetnames


def test_inputs_and_check_name_the_target(tmp_path):
    book = opened(published(tmp_path), data_only=True)
    assert book["Inputs"]["A1"].value == "Cost, with 70% intervals"
    assert "Cost" in book["Check"]["A1"].value
