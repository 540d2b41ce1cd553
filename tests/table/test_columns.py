import random
from datetime import date

import numpy as np
import pytest

from pyengine import InputError
from pyengine.table import CellError, Range, read_history
from tests.table.tables import (
    assert_same_rows,
    column_named,
    columns,
    read_column,
    sample,
    values_of,
    with_cost,
)

NAN = np.nan


@pytest.mark.parametrize(
    ("cells", "numbers"),
    [
        ([4, "NULL", 6], [4, NAN, 6]),
        ([4, "n/a", "?", "-", " ", 0], [4, NAN, NAN, NAN, NAN, 0]),
        ([4, "not applicable", None, 6], [4, -np.inf, NAN, 6]),
        ([1, "ask", 3, "x", 5], [1, NAN, 3, NAN, 5]),
        ([None] * 2000 + [7], [NAN] * 2000 + [7]),
        ([1e-7, "2e-7", 3e-7], [1e-7, 2e-7, 3e-7]),
        (["$ 90", "$ 1,350", "(90)"], [90, 1350, -90]),
        (["1.350", "12,5", "900"], [1350, 12.5, 900]),
        (["1.350", "12.5", "900"], [1.35, 12.5, 900]),
        (["12%", 0.15, "7.5 %"], [0.12, 0.15, 0.075]),
        (["12 kg", "7kg", 5, "9 KG"], [12, 7, 5, 9]),
        ([2019, 2020, "5 years", 2021], [2019, 2020, NAN, 2021]),
        (["13/02/2024", "01/03/2024", 45000], [45335, 45352, 45000]),
        (["02/13/2024", "03/01/2024", "PNS"], [45335, 45352, NAN]),
        ([date(2024, 2, 13), date(2024, 3, 1), 2019, 20240131], [45335, 45352, NAN, NAN]),
        (["$1.2M", "$900,000", "$800,000"], [1_200_000, 900_000, 800_000]),
        (["$1.350", "$1.350.000", "$950"], [1350, 1_350_000, 950]),
        (["1 month", "6 months", "9 months"], [1, 6, 9]),
        (["1,200", "13,400", "12,34", "7,5"], [1.2, 13.4, 12.34, 7.5]),
    ],
)
def test_a_column_is_read_from_all_its_rows(cells, numbers):
    np.testing.assert_array_equal(values_of(read_column(cells)), numbers)


@pytest.mark.parametrize(
    ("cells", "message"),
    [
        (["900", "1.350", "2.400"], r"A3 \(X\).*1.35 or 1350"),
        (["1.5", "2,5", "1,350"], r"A4 \(X\).*1350 or 1.35"),
        (["01/02/2024", "03/04/2024"], r"A2 \(X\).*2024-02-01 or 2024-01-02"),
        (["12%", "15%", 20], r'A4 \(X\) holds "20"'),
        (["1.2M", "1.5M", "2M", 900_000], r'A5 \(X\) holds "900000", but A2 \(X\) holds "1.2M"'),
        (["$1.2M", "$1.5M", 1.7], r'A4 \(X\) holds "1.7", but'),
        ([12, 15, "$1.2M"], r'A4 \(X\) holds "\$1.2M", but'),
        (["950", "1,200", "13,400", "12,34"], r"A3 \(X\).*1200 or 1.2"),
        ([*(date(2020, 6, day) for day in (1, 5, 7, 12)), "25/06/2020"], r"A6 \(X\).*swapped"),
        (["$5", "$6", "€7"], r"A4 \(X\) is in €"),
        ([1, CellError("#REF!"), 3], r"A3 \(X\) holds the error #REF!"),
        (["a", "#N/A", "a"], r"A3 \(X\) holds the error #N/A"),
    ],
)
def test_what_cannot_be_read_for_sure_is_refused_by_cell(cells, message):
    with pytest.raises(InputError, match=message):
        read_column(cells)


def test_an_assumed_reading_is_reported():
    history = read_column(["1,350", "2,400", "12,000"])
    assert values_of(history) == [1350, 2400, 12000]
    assert history.warnings()[0].startswith('A2 (X): "1,350" is read as 1350')


def test_the_columns_table_settles_the_order_of_a_date():
    said = columns(["X", None, None, "Day first"])
    assert values_of(read_column(["01/02/2024", "03/04/2024"], columns=said)) == [45323, 45385]


def test_an_error_in_the_target_is_refused_with_its_place_on_the_sheet():
    rows = [["X", "Cost"], [1, 100], [2, CellError("#DIV/0!")], [3, 300]]
    with pytest.raises(InputError, match=r"History!D7 \(Cost\) holds the error #DIV/0!"):
        read_history(Range(rows, "[Book.xlsx]History!$C$5:$D$8"), "cost ")


def test_stray_codes_are_set_aside_one_by_one():
    history = read_column([10, 20, "DOER", 30, 40, "DOER", 50])
    assert [f.where for f in history.findings() if f.topic == "Set aside"] == ["A4", "A7"]
    assert "2 cells of the history set aside" in history.warnings()[0]


def test_case_and_spacing_do_not_make_a_new_category():
    history = read_column(
        ["Air freight", "air  Freight ", "Air freight", "Sea", "SEA.", "Sea", "Sea"]
    )
    assert history.rows.drivers[0].levels == ("Sea", "Air freight")
    assert values_of(history) == [1, 1, 1, 0, 0, 0, 0]


def test_na_is_a_region_only_among_region_codes():
    assert "NA" in read_column(["EU", "NA", "APAC"] * 3).rows.drivers[0].levels
    assert "NA" not in read_column(["Steel", "NA", "Alloy"] * 3).rows.drivers[0].levels


def test_none_low_high_are_three_ordered_levels():
    history = read_column(["High", "None", "Low"])
    high, none, low = values_of(history)
    assert none < low < high
    assert column_named(history, "X").levels == ("None", "Low", "High")


def test_wbs_codes_keep_their_trailing_zero():
    history = read_column(["1.1", "1.10", "1.2"] * 3, "WBS")
    assert sorted(history.rows.drivers[0].levels) == ["1.1", "1.10", "1.2"]


@pytest.mark.parametrize(
    ("name", "cells", "role"),
    [
        ("x", range(1, 21), "driver"),
        ("Year", range(2000, 2020), "driver"),
        ("Lot number", range(1, 21), "driver"),
        ("Number of parts", range(1, 200, 9), "driver"),
        ("Lines of code", range(900, 60_000, 3100), "driver"),
        ("Index", range(100, 300, 11), "driver"),
        ("Supplier", [f"S{n % 60}" for n in range(180)], "driver"),
        ("Unit", ["North America", "Latin America", "Middle East"] * 5, "driver"),
        ("Index", range(20), "label"),
        ("Project code", range(10_000, 60_000, 3100), "label"),
        ("ProjID", range(1, 21), "label"),
        ("Item No.", range(1, 21), "label"),
        ("Anything", [f"a{n}" for n in range(20)], "label"),
        ("Maker", ["John Deere", "Robert Bosch", "David Brown"] * 5, "driver"),
        ("Project manager", ["Ngozi Okafor", "Tariq Haddad"] * 5, "label"),
        ("Source", ["https://a.example/1", "https://a.example/2"] * 5, "label"),
    ],
)
def test_ids_and_people_are_labels_and_nothing_else_is(name, cells, role):
    assert column_named(read_column(list(cells), name), name).role == role


@pytest.mark.parametrize(
    ("name", "kind"),
    [
        ("Construction start", "date"),
        ("Date of award", "date"),
        ("Amount due", "number"),
        ("Cost to date", "number"),
        ("End users", "number"),
    ],
)
def test_serials_are_dates_only_under_a_dates_name(name, kind):
    assert column_named(read_column([44_000, 45_000, 46_000], name), name).kind == kind


def test_a_year_among_serials_is_set_aside_as_it_is_among_dates():
    history = read_column([44_000, 45_000, 2019], "Start")
    np.testing.assert_array_equal(values_of(history, "Start"), [44_000, 45_000, NAN])


def test_a_slip_in_one_column_does_not_shrink_another():
    rows = [["X", "Cost"], [1, "1,200"], ["2,5", "13,400"], [3, "950"]]
    with pytest.raises(InputError, match=r"B2 \(Cost\).*1200 or 1.2"):
        read_history(rows, "Cost")


def test_a_zero_does_not_exclude_however_it_is_written():
    marks = [0, "0.0", "FALSE", "No", "1.0", "Cancelled"]
    assert [found.where for found in read_column(marks, "Exclude").left_out] == ["A6", "A7"]


def test_a_history_pasted_twice_keeps_its_labels_and_pairs_its_rows():
    header, *rows = sample()
    history = read_history([header, *rows, *rows], "Cost")
    assert column_named(history, "Project").role == "label"
    assert np.bincount(history.rows.group).tolist() == [2] * 24
    assert sum(finding.topic == "Duplicate" for finding in history.findings()) == 24


def test_rows_are_excluded_weighted_and_grouped():
    rows = [
        ["Name", "X", "Cost", "Trust", "Why not", "Programme"],
        ["a", 1, 10, 3, None, "P"],
        ["b", CellError("#REF!"), 20, 1, "Cancelled", "P"],
        ["c", 3, None, 1, None, "Q"],
        ["d", 4, 40, 0, None, "Q"],
        ["e", 5, 50, None, "no", "p"],
        ["f", 6, 60, 2, None, "Q"],
    ]
    said = columns(["Trust", "weight"], ["Why not", "exclude"], ["Programme", "group"])
    history = read_history(rows, "Cost", said)
    assert [(found.where, found.what) for found in history.left_out] == [
        ("E3", "Excluded: Cancelled"),
        ("C4", "Cost is blank."),
        ("D5", "Its weight is 0."),
    ]
    assert dict(zip(history.labels, history.rows.weight, strict=True)) == {
        "a": 1.5,
        "e": 0.5,
        "f": 1,
    }
    group = dict(zip(history.labels, history.rows.group, strict=True))
    assert group["a"] == group["e"] != group["f"]
    assert [driver.column for driver in history.rows.drivers] == ["X"]


@pytest.mark.parametrize(
    ("row", "message"),
    [
        (["Sise", "driver"], 'A2 of the Columns table.*Did you mean "Size"'),
        (["Size", "input"], "B2 of the Columns table.*Use one of target, driver"),
        (["Size", None, CellError("#REF!")], "C2 of the Columns table holds the error"),
        (["Région", None, "rating", "North, Côte Sud"], 'holds "East, upper", which is not in'),
        (["Size", None, None, None, "dfv"], "no column has the role method"),
        (["Région", "weight"], "A weight must be a number"),
    ],
)
def test_a_mistake_in_the_columns_table_is_named(row, message):
    with pytest.raises(InputError, match=message):
        read_history(sample(), "Cost", columns(row))


def test_an_order_makes_a_rating_and_survives_the_columns_table():
    said = columns(["Région", None, "category", 'North, "East, upper", Côte Sud'])
    history = read_history(sample(), "Cost", said)
    ranks = {"North": 0, "East, upper": 1, "Côte Sud": 2}
    assert values_of(history, "Région") == [ranks[row[1]] for row in sample()[1:]]
    assert_same_rows(history, read_history(sample(), "Cost", history.schema.columns_table()))


def test_a_guessed_rating_can_be_made_a_category_by_its_type_alone():
    said = columns(["Complexity", "driver", "category", "Low, Medium, High"])
    assert column_named(read_history(sample(), "Cost", said), "Complexity").kind == "category"


def described(effect):
    dice = random.Random(3)
    rows = [["Work", "Area", "Cost"]]
    for _ in range(150):
        words = dice.sample(["roof", "boiler", "asbestos", "paint", "doors", "wiring", "yard"], 3)
        area = dice.uniform(10, 100)
        cost = area * dice.lognormvariate(0, 0.2) * (effect if "asbestos" in words else 1)
        rows.append([f"Renew {', '.join(words)} in block {dice.randrange(999)}", area, cost])
    return rows


def test_words_are_drivers_only_when_they_help():
    assert column_named(read_history(described(1), "Cost"), "Work").role == "label"
    history = read_history(described(3), "Cost")
    projects = history.schema.read_projects([["Work", "Area"], ["ASBESTOS in the door", 50]])
    held = zip(history.schema.drivers, projects.values[0], strict=True)
    assert {driver.levels[0] for driver, value in held if value == 1} == {"asbestos", "door"}
    assert_same_rows(history, read_history(described(3), "Cost", history.schema.columns_table()))


def test_thousands_of_categories_are_kept():
    history = read_column([f"part {n % 3000}" for n in range(9000)])
    assert len(history.rows.drivers[0].levels) == 3000


def checks(rows):
    return [f.where for f in read_history(rows, "Cost").findings() if f.topic == "Check"]


def test_a_target_in_disguise_is_pointed_out_and_a_good_driver_is_not():
    header, *rows = sample()
    assert checks([header, *rows]) == []
    assert checks([[*header, "In $K"], *([*row, row[-1] / 1000] for row in rows)]) == ["In $K"]
    rated = [[*header, "Rate"], *([*row, round(row[-1] / row[2], 3)] for row in rows)]
    assert checks(rated) == ["Size, Rate"]


def test_a_group_is_suggested_only_where_rows_repeat_a_programme():
    dice = random.Random(2)
    costs = [dice.lognormvariate(5, 1) for _ in range(90)]
    unrelated = [[f"P{n % 30}", costs[n]] for n in range(90)]
    lots = [[f"P{n % 30}", costs[n % 30] * dice.uniform(0.9, 1.1)] for n in range(90)]
    assert checks([["Programme", "Cost"], *unrelated]) == []
    assert checks([["Programme", "Cost"], *lots]) == ["Programme"]


def test_tidy_columns_hold_numbers_in_place_of_their_text():
    history = read_history(with_cost("X", ["1.350,5", "NULL", "7"]), "Cost")
    assert history.parsed_columns()[0] == [1350.5, "NULL", 7]


def test_a_column_that_one_cell_spoils_is_not_misread_in_silence():
    mistyped = read_column(["Low", "Medium", "High"] * 4 + ["Hihg"]).warnings()
    assert mistyped[0].startswith("A14 (X): The column is read as categories")
    two_units = read_column(["12 kg", "1.5 t", "40 kg", "2 t", "7 kg", "3 t"]).warnings()
    assert two_units[0].startswith("A3 (X): The column is not a driver")


def test_a_few_kinds_repeated_many_times_are_separate_projects():
    rows = [["Kind", "Cost"], *[["A", 10], ["B", 20], ["C", 90]] * 10]
    assert sorted(read_history(rows, "Cost").rows.group) == list(range(30))


@pytest.mark.parametrize(("slip", "word"), [(0.324, "smaller"), (324_000, "larger")])
def test_a_driver_in_other_units_on_one_row_is_named(slip, word):
    rows = [["Spend", "Cost"], *([200.0 + 17 * n, 50.0 + n % 5] for n in range(12))]
    assert not read_history(rows, "Cost").warnings()
    rows[4][0] = slip
    [warning] = read_history(rows, "Cost").warnings()
    assert warning.startswith("A5")
    assert f"times {word} than in any other row" in warning
