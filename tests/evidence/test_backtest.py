import numpy as np
import pytest

import pyengine
from pyengine import InputError
from pyengine.evidence.backtest_by_date import finish_column
from pyengine.table import CellError, read_history
from tests.engine.synthetic import changed, history, projects


def dated(rows=24):
    """Four projects to a year, not in date order."""
    header, *past = history(rows)
    return [["Year", *header], *([2000 + n % (rows // 4), *row] for n, row in enumerate(past))]


def test_the_summary_of_errors_that_are_known(fitted):
    header, *rows = projects(5)
    estimates = fitted().predict([header, *rows]).estimate.tolist()
    errors = [0.1, 0.9, -0.02, -0.6]
    actuals = [*(e / (1 + error) for e, error in zip(estimates, errors, strict=False)), None]
    finished = [[*header, "Cost"], *([*r, a] for r, a in zip(rows, actuals, strict=True))]
    found = fitted().evidence.backtest(finished)
    assert found.summary() == pytest.approx(
        {
            "Scored": 4,
            "Average high": 0.5,
            "Average low": -0.31,
            "Within 20%": 0.5,
            "MdMRE": 0.35,
            "Interval covered": 0.5,
        }
    )
    assert [row[6] for row in found.cells()[1:6]] == ["Yes", "No", "Yes", "No", None]
    assert "F6 has no actual" in found.notes[4]


def test_a_project_in_the_history_is_no_test(fitted):
    found = fitted().evidence.backtest([*history(2, seed=9), history(60)[7]])
    assert found.scored.tolist() == [0, 1]
    with pytest.raises(InputError, match="the history holds this project"):
        fitted().evidence.backtest(history(60))


def test_an_error_among_the_actuals_is_named(fitted):
    with pytest.raises(InputError, match="F3"):
        fitted().evidence.backtest(changed(history(3, seed=9), 2, Cost=CellError("#REF!")))


def test_each_project_is_estimated_from_earlier_years_alone():
    header, *rows = dated()
    for row in rows[::5]:
        row[3] = "not applicable"
    found = pyengine.fit([header, *rows], "Cost", trees=9).evidence.backtest_by_date("Year", 80)
    highs = dict(zip(found.names, found.results.high, strict=True))
    assert len(highs) == 16
    for year in (2002, 2005):
        earlier = pyengine.fit([header, *(row for row in rows if row[0] < year)], "Cost", trees=9)
        tested = [row for row in rows if row[0] == year]
        expected = earlier.predict([header, *tested], 0.8).high
        assert [highs[row[1]] for row in tested] == pytest.approx(expected, rel=1e-9)


def test_a_method_that_only_later_projects_use_does_not_stop_the_replay():
    header, *rows = dated(16)
    rows = [
        [*row, "new", n] if row[0] == 2003 else [*row, "old", None] for n, row in enumerate(rows)
    ]
    columns = [
        ["Column", "Role", "Applies to"],
        ["Way", "method", None],
        ["Extra", "driver", "new"],
    ]
    model = pyengine.fit([[*header, "Way", "Extra"], *rows], "Cost", columns=columns)
    assert np.isfinite(model.evidence.backtest_by_date("Year").results.estimate).sum() == 8


def test_stray_text_is_unknown_in_the_replay_as_it_is_in_the_fit():
    found = [
        pyengine.fit(changed(dated(), 6, Power=cell), "Cost", "cer").evidence.backtest_by_date(
            "Year"
        )
        for cell in ("ask Pat", None)
    ]
    assert len(found[0].scored) == 16
    assert found[0].cells() == found[1].cells()


def test_projects_whose_forerunners_cannot_be_fitted_are_listed():
    header, *rows = dated()
    rows = [[*row[:4], "North" if row[0] < 2002 else row[4], *row[5:]] for row in rows]
    model = pyengine.fit([header, *rows], "Cost", "cer", drivers="Weight, Unit")
    found = model.evidence.backtest_by_date("Year")
    assert (len(found.names), len(found.scored)) == (16, 12)
    assert found.notes[0].startswith("The 8 projects before 2002 cannot be fitted alone. 'Unit'")


@pytest.mark.parametrize("column", ["Unit", "Cost"])
def test_a_column_without_dates_is_refused(fitted, column):
    with pytest.raises(InputError, match="dates or years"):
        fitted().evidence.backtest_by_date(column)


def test_the_report_replays_by_the_latest_dates():
    header, *rows = dated()
    assert finish_column(read_history([header, *rows], "Cost")) == "Year"
    rows = [[f"{row[0] + 1}-03-01", f"{row[0]}-01-15", *row] for row in rows]
    assert finish_column(read_history([["End", "Start", *header], *rows], "Cost")) == "End"
    assert finish_column(read_history(history(), "Cost")) is None
