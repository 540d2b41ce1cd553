"""What cannot be read is refused or warned of, with its cause and its cells."""

import numpy as np
import pytest

from pyengine import InputError
from pyengine.table import FileSource, read_history, read_input_rows
from tests.table.tables import columns, read_column, sample, values_of, write_csv

SIZES = [14, 21, 26, 33, 39, 45, 52, 58, 64, 71]


@pytest.mark.parametrize("large", ["1,2 млн ₽", "1.2 crore", "1.2 mil", "> 1000000", "120万"])
def test_a_cost_with_digits_is_never_dropped(large):
    rows = [["Size", "Cost"], *([size, 9000 * size] for size in SIZES), [90, large], [95, large]]
    with pytest.raises(InputError, match=r"B12 \(Cost\) holds .* Likewise B13 \(Cost\)\.$"):
        read_history(rows, "Cost")


def test_a_footnote_under_the_costs_is_no_amount():
    rows = [["Cost", "Size"], *([9 * size, size] for size in SIZES), ["In 2024 prices", None]]
    assert len(read_history(rows, "Cost").rows) == len(SIZES)


@pytest.mark.parametrize("pattern", ["~{}", "{} sq ft", "{0}-{0}5", "ca. {}.5", "W{}/2021"])
@pytest.mark.parametrize("repeats", [1, 3])
def test_numbers_that_are_not_understood_warn(pattern, repeats):
    cells = [pattern.format(size) for size in SIZES] * repeats
    assert any(w.startswith("A2 (X): The column is") for w in read_column(cells).warnings())
    assert not read_column(cells, columns=columns(["X", "label"])).warnings()


@pytest.mark.parametrize(("heading", "cells"), [("", SIZES), ("Lines of code", range(20, 40, 2))])
def test_numbers_that_are_taken_for_labels_warn(heading, cells):
    assert "The column is not a driver" in read_column(cells, heading).warnings()[0]


@pytest.mark.parametrize(
    ("heading", "cells"),
    [("ID", SIZES), ("Job No.", [*SIZES, "71a"]), ("", range(10)), ("Index", range(110, 100, -1))],
)
def test_plain_ids_are_listed_without_a_warning(heading, cells):
    history = read_column(cells, heading)
    assert not history.warnings()
    assert any(found.what.startswith("Label, not a driver") for found in history.findings())


@pytest.mark.parametrize("line", ["```", "~~~", "=====", "- - -"])
def test_a_line_drawn_among_new_projects_is_blank(line):
    projects = read_column(["a", "b"] * 4).schema.read_projects({"X": ["a", line]})
    assert projects.blank.tolist() == [False, True]


@pytest.mark.parametrize("codes", [[-9999], ["-99", -99], [-1, -1], [99999], [999, 999], [-999.9]])
def test_a_code_for_unknown_is_set_aside(codes):
    history = read_column([*SIZES, *codes])
    np.testing.assert_array_equal(values_of(history), SIZES + [np.nan] * len(codes))
    assert "looks like a code" in history.warnings()[0]
    project = history.schema.read_projects({"X": codes[0]})
    assert np.isnan(project.values).all() and project.problems == [""]


@pytest.mark.parametrize(
    "cells",
    [[*SIZES, 99], [*SIZES, -45], [*SIZES, -1], [-1, -1, 0, 1, 2, 3], [-99, -50, 5, 60, 80]],
)
def test_a_real_value_is_no_code(cells):
    assert values_of(read_column(cells)) == cells


def test_a_large_cost_is_no_code():
    assert read_history(read_column([*SIZES, 99999]).table, "X").rows.target.max() == 99999


def test_blocking_cells_are_named_together():
    rows = sample()
    rows[2][-1], rows[3][-1], rows[4][2], rows[5][4] = "#REF!", "2 lakh", "#N/A", "#N/A"
    with pytest.raises(InputError, match=r"G3 .*#REF!.* G4 .*lakh.* C5 .*#N/A.* Likewise E6"):
        read_history(rows, "Cost")
    with pytest.raises(InputError, match=r"G3 .*C5 .*E6"):
        read_input_rows(rows, "WBS", rows[0])


def test_no_more_than_ten_cells_are_named():
    with pytest.raises(InputError, match=r"A11 \(X\)\. There are more\.$"):
        read_column([*["#N/A"] * 15, *SIZES])


@pytest.mark.parametrize("order", [(0, 1, 2), (1, 0, 2), (2, 1, 0)])
def test_a_ratio_gives_the_target_away_in_any_order(order):
    rates = [31, 12, 55, 18, 47, 22, 60, 15, 38, 26]
    rows = [["Hours", "Fee", "Rate"], *([h, h * r, r] for h, r in zip(SIZES, rates, strict=True))]
    history = read_history([[row[index] for index in order] for row in rows], "Rate")
    assert "Rate follows from Fee ÷ Hours" in history.warnings()[0]


@pytest.mark.parametrize(("target", "encoding"), [("Κόστος", "cp1253"), ("Цена", "koi8-r")])
def test_garbled_names_point_to_the_encoding(tmp_path, target, encoding):
    path = write_csv(tmp_path / "h.csv", [["Size", target], *([s, s] for s in SIZES)], encoding)
    with pytest.raises(InputError, match="encoding"):
        read_history(path, target)
    assert len(read_history(FileSource(path, encoding=encoding), target).rows) == len(SIZES)


def test_a_sideways_table_is_told_to_turn():
    rows = [list(column) for column in zip(*sample(), strict=True)]
    for source in (rows, {column[0]: column[1:] for column in sample()}):
        with pytest.raises(InputError, match="Projects must be rows"):
            read_history(source, "Cost")


def test_a_file_of_one_huge_line_is_refused(tmp_path):
    (tmp_path / "h.csv").write_bytes(b"Size,Cost\n" + b"1," * 2_100_000)
    with pytest.raises(InputError, match="has a line past the limit of 4 MB"):
        read_history(tmp_path / "h.csv", "Cost")


def test_check_counts_blanks_apart_from_unknowns():
    findings = read_column([*SIZES, None, None, "TBD"]).findings()
    assert any(found.what.endswith("Blank in 2 rows. Unknown in 1 row.") for found in findings)
