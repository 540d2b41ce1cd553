"""Entries that could pass for something else: TRUE, fiscal years, units and short rows."""

import re

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from pyengine import InputError
from pyengine.table import read_history
from pyengine.table.cells.dates import fiscal_year
from tests.table.tables import (
    assert_same_rows,
    column_named,
    columns,
    read_column,
    sample,
    values_of,
    write_csv,
)

AMOUNTS = [1, 20, 0, 35, 48, 52, 61, 77]


@pytest.mark.parametrize("truth", [True, False, "TRUE", "false"])
@pytest.mark.parametrize("place", [0, 8])
def test_true_among_amounts_is_a_stray(truth, place):
    cells = [*AMOUNTS[:place], truth, *AMOUNTS[place:]]
    history = read_column(cells)
    np.testing.assert_array_equal(values_of(history), np.insert(np.double(AMOUNTS), place, np.nan))
    assert "1 cell of the history set aside" in history.warnings()[0]
    as_target = read_history(history.table, "X")
    assert sorted(as_target.rows.target) == sorted(AMOUNTS)
    assert as_target.left_out[0].what.endswith("not a number.")


def test_flags_may_mix_their_spellings_and_have_a_total():
    rows = [["Name", "X", "Cost"], *zip("abcd", [True, 0, "FALSE", 1], [5, 6, 7, 8], strict=True)]
    assert values_of(read_history([*rows, ["Total", 2, 26]], "Cost")) == [1, 0, 0, 1]


@given(st.integers(1951, 2049))
def test_a_fiscal_year_is_the_year_in_which_it_ends(end):
    start, short = end - 1, f"{end % 100:02}"
    spelt = [f"FY{short}", f"FY {end}", f"{start}-{short}", f"{start}/{short}", f"{start}–{end}"]
    assert set(map(fiscal_year, [*spelt, f"fy{start % 100:02}/{short}"])) == {end}
    assert not any(map(fiscal_year, [f"{start}-{end + 1}", f"{start % 100:02}-{short}", short]))


@pytest.mark.parametrize("kind", [None, "date"])
@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        (["2008-09", "2011-12", "2012-13"], [2009, 2012, 2013]),
        (["2008/09", "2010/11"], [2009, 2011]),
        (["FY08", "FY2009", 2010], [2008, 2009, 2010]),
    ],
)
def test_a_column_of_fiscal_years_is_numbers(cells, expected, kind):
    history = read_column(cells, columns=columns(["X", None, kind]))
    assert (values_of(history), column_named(history, "X").kind) == (expected, "number")


def test_what_only_looks_like_a_fiscal_year_is_not_one():
    assert values_of(read_column(["2008-09", "2008-10", "2009-01"])) == [39692, 39722, 39814]
    assert np.isnan(values_of(read_column(["FY08", *AMOUNTS]))[0])


@pytest.mark.parametrize("in_a_file", [True, False])
def test_a_row_of_units_is_skipped_without_a_warning(tmp_path, in_a_file):
    header, *body = sample()
    body[0][2] = "TBC"
    rows = [header, [None, None, "heads", None, "dd/mm/yy", None, "$"], *body]
    history = read_history(write_csv(tmp_path / "h.csv", rows) if in_a_file else rows, "Cost")
    assert (len(history.table), history.warnings()) == (24, [])
    assert_same_rows(history, read_history([header, *body], "Cost"))


def test_each_cause_of_a_lost_row_has_its_own_warning():
    rows = sample()
    rows[1][-1], rows[2][-1], rows[3][-1], rows[4][-1] = None, -999, "soon", "later"
    assert read_history(rows, "Cost").warnings() == [
        "1 row of the history left out: G2. Cost is blank.",
        '1 row of the history left out: G3. Cost holds "-999", which looks like a code '
        "for unknown.",
        '2 rows of the history left out, such as G4. Cost holds "soon", not a number.',
    ]


@pytest.mark.parametrize("lacking", [1, 2, 3, 4])
def test_a_row_that_lacks_a_middle_field_is_named(tmp_path, lacking):
    rows = sample()
    del rows[5][lacking]
    with pytest.raises(InputError, match=re.escape("Row 6 of h.csv has 6 fields but the header")):
        read_history(write_csv(tmp_path / "h.csv", rows), "Cost")


def test_a_row_that_only_ends_early_is_read(tmp_path):
    rows = [*sample(), ["Source: ledger", " 2024"]]
    del rows[5][-1]
    assert len(read_history(write_csv(tmp_path / "h.csv", rows), "Cost").rows) == 23


@pytest.mark.parametrize(
    ("heading", "is_read"), [("Area (sf)", True), ("area_sf", True), ("Rent per sf", False)]
)
def test_a_unit_that_the_heading_names_may_be_typed_beside_some_numbers(heading, is_read):
    areas = [100.0 * number for number in range(1, 13)]
    rows = [[heading, "Cost"], *([area, area * 3] for area in areas)]
    clean = read_history(rows, "Cost")
    project = clean.schema.read_projects([[heading], ["250 sf"]])
    assert (project.values[0, 0] == 250) == is_read
    rows[12][0] = "1,200 sf"
    assert (1200 in read_history(rows, "Cost").rows.values) == is_read


@pytest.mark.parametrize(
    ("heading", "remarks", "role"),
    [
        ("Comments", ["late start"] * 30, "label"),
        ("Background", ["The supplier refused the cut"] * 4 + [None] * 26, "label"),
        ("Lessons learned", ["We underbid this badly", "It went to plan"] * 15, "label"),
        ("Estimator", ["Okafor", "Lindqvist"] * 15, "label"),
        ("Reason", ["Repair", "Upgrade"] * 15, "driver"),
        ("Scope", ["Roof and wall repair"] * 15 + ["New build on site"] * 15, "driver"),
        ("Expedited", ["x"] * 4 + [None] * 26, "driver"),
    ],
)
def test_comments_and_staff_are_no_category(heading, remarks, role):
    rows = [
        [heading, "Size", "Cost"],
        *([text, n + 1, 3 * n + 5] for n, text in enumerate(remarks)),
    ]
    assert read_history(rows, "Cost").schema.columns[0].role == role


@pytest.mark.parametrize("small", ["{}000", "{}k"])
def test_millions_among_smaller_amounts_are_refused_and_not_dropped(small):
    costs = [*(small.format(100 + 40 * n) for n in range(20)), "1.2M", "1.5M", "2.1M"]
    rows = [["Size", "Cost"], *([n + 1, cost] for n, cost in enumerate(costs))]
    with pytest.raises(InputError, match=r"B22.*1\.2M.*one unit"):
        read_history(rows, "Cost")


def test_a_second_table_headed_by_years_is_refused():
    projects = [[f"P{n}", 10 + n * 7 % 23, 100 + 13 * n] for n in range(12)]
    rates = [[None] * 3, ["Trade", 2023, 2024], ["Fitter", 41, 43], ["Welder", 52, 55]]
    with pytest.raises(InputError, match="Another table seems to start at C15"):
        read_history([["Name", "Mass", "Cost"], *projects, *rates], "Cost")


@pytest.mark.parametrize(
    ("levels", "ranks"),
    [
        (["Low", "Nominal", "N", "H", "High"], [0, 1, 1, 2, 2]),
        (["Low", "N", "N", "Nominal", "High"], [0, 1, 1, 1, 2]),
        (["N", "L", "M", "H"], [0, 1, 2, 3]),
    ],
)
def test_n_is_nominal_unless_another_level_is_the_middle(levels, ranks):
    schema = read_column(levels * 3).schema
    read = schema.read_projects([["X"], *([level] for level in levels)]).values[:, 0]
    assert schema.drivers[0].kind == "rating"
    assert np.unique(read, return_inverse=True)[1].tolist() == ranks
