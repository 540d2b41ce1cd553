import datetime
from decimal import Decimal

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from openpyxl.utils import get_column_letter
from openpyxl.utils.datetime import to_excel

from pyengine.table.cells.dates import DAY_FIRST, MONTH_FIRST, parse_date
from pyengine.table.cells.numbers import parse_number
from pyengine.table.cells.ratings import recognise_scale
from pyengine.table.cells.sheets import CellRange, column_index, column_letters, parse_range
from pyengine.table.cells.values import match_key, to_cell


@pytest.mark.parametrize(
    ("text", "number"),
    [
        ("$ 1,350", 1350),
        (" $14.95 ", 14.95),
        ("(90)", -90),
        ("$ (1,200.50)", -1200.5),
        ("($90)", -90),
        ("-$5", -5),
        ("90-", -90),
        ("−3.4%", -0.034),
        ("1.350,00", 1350),
        ("1\xa0234,5 €", 1234.5),
        ("CHF 1'234.50", 1234.5),
        ("12,34,567", 1234567),
        ("1200 USD", 1200),
        ("12%", 0.12),
        ("1e-7", 1e-7),
        ("1,5E+03", 1500),
        (".5", 0.5),
        ("0,125", 0.125),
        ("１２３", 123),
        ("'42", 42),
        ("$1.2M", 1_200_000),
        ("£90k", 90_000),
        (" $ -   ", 0),
        ("TRUE", 1),
    ],
)
def test_a_number_with_one_reading_is_read_under_either_decimal_mark(text, number):
    assert parse_number(text).value(".") == parse_number(text).value(",") == number


@pytest.mark.parametrize(
    "text",
    ["", "-", "1-2", "1/2", "about 5", "1,2,3", "(5", "--5", "1.2.3", "1_000", "inf", "1e999"],
)
def test_other_text_is_not_a_number(text):
    assert parse_number(text) is None


@given(
    st.integers(-(10**14), 10**14),
    st.sampled_from([(",", "."), (".", ","), (" ", ","), ("\u202f", ","), ("'", "."), ("", ".")]),
    st.sampled_from(["{}", " {} ", "€ {}", "{} €", "EUR {}"]),
    st.booleans(),
)
def test_any_amount_survives_formatting(cents, marks, pattern, brackets):
    digits = f"{Decimal(abs(cents)) / 100:,.2f}".translate({44: marks[0], 46: marks[1]})
    if cents < 0:
        digits = f"({digits})" if brackets else f"-{digits}"
    written = parse_number(pattern.format(digits))
    assert not written.is_ambiguous
    assert written.value(".") == cents / 100


@given(st.floats(-1e300, 1e300))
def test_a_float_written_out_is_read_back_to_15_digits(number):
    assert parse_number(repr(number)).point == float(f"{number:.15g}")


@given(st.text("0123456789.,-+()%$€ eE/:'kMjanQ٣²", max_size=14) | st.text(max_size=12))
def test_no_text_breaks_a_parser_or_gives_infinity(text):
    number, date = parse_number(text), parse_date(text)
    assert number is None or np.isfinite(number.value("."))
    assert date is None or np.isfinite(date.value(DAY_FIRST))
    assert match_key(f" {text} ") == match_key(text)


@given(
    st.dates(datetime.date(1950, 1, 1), datetime.date(2049, 12, 31)),
    st.sampled_from(
        [
            *((s, "") for s in ("%Y-%m-%d", "%Y/%m/%d", "%d.%m.%Y", "%d %b %Y", "%d-%b-%y")),
            *((s, "") for s in ("%B %d, %Y", "%A, %d %B %Y", "%Y-%m-%dT00:00:00Z")),
            *((s, DAY_FIRST) for s in ("%d/%m/%Y", "%d-%m-%y")),
            *((s, MONTH_FIRST) for s in ("%m/%d/%Y", "%m/%d/%y 12:00 AM")),
        ]
    ),
)
def test_any_date_survives_formatting(date, spelling):
    assert (
        parse_date(date.strftime(spelling[0])).value(spelling[1]) == to_excel(date) == to_cell(date)
    )


@pytest.mark.parametrize("text", ["4Q 2008", "Q4 2008", "2008-Q4", "Oct 2008", "Oct-08", "2008-10"])
def test_a_month_or_quarter_is_its_first_day(text):
    assert parse_date(text).value("") == to_excel(datetime.date(2008, 10, 1))


@pytest.mark.parametrize("text", ["31/02/2024", "1.1.10", "Line 13", "mar 07- dec 07", "2019-20"])
def test_other_text_is_not_a_date(text):
    assert parse_date(text) is None


@pytest.mark.parametrize(
    "order",
    [
        ("None", "Low", "High"),
        ("vl", "l", "n", "h", "vh", "xh"),
        ("Very_Low", "nominal", "Extra-High"),
        ("S", "M", "L"),
        ("L", "M", "H"),
        ("N", "L", "M", "H"),
        ("E+", "C", "B-", "B", "B+", "A"),
        ("no", "yes"),
    ],
)
def test_usual_scales_are_recognised(order):
    assert recognise_scale(sorted(order)) == order


@pytest.mark.parametrize("levels", [("L", "M"), ("A", "B", "C"), ("N", "S", "W"), ("Low", "Red")])
def test_an_unsure_order_is_not_guessed(levels):
    assert recognise_scale(levels) == ()


@given(st.integers(0, 16_383))
def test_column_letters_are_excels(index):
    assert column_letters(index) == get_column_letter(index + 1)
    assert column_index(column_letters(index)) == index


@pytest.mark.parametrize(
    "address", ["'My sheet'!A5:P205", "'[Book.xlsx]My sheet'!$A$5:$P$205", "$'My sheet'.A5:P205"]
)
def test_addresses_as_hosts_write_them(address):
    assert parse_range(address) == CellRange("My sheet", 4, 0, 204, 15)
