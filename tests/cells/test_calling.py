import subprocess
import sys

import pytest

from addin import CellError, call
from addin.calling import fitted_models, model_functions
from addin.calling.cache import LruCache, fingerprint
from addin.calling.examples import PAST

PROJECT = [["Tonnes", "Material"]], [[45, "Steel"]]


def estimate(history, *more, **where):
    return call("COST_ESTIMATE", history, "Cost", *PROJECT, *more, **where)[0][0]


@pytest.fixture
def work(monkeypatch):
    """Counts the readings of a history and the fits."""
    monkeypatch.setattr(fitted_models, "_models", LruCache(32))
    counts = {"read_history": 0, "fit": 0}

    def count(name, real):
        def counting(*arguments, **options):
            counts[name] += 1
            return real(*arguments, **options)

        monkeypatch.setattr(fitted_models, name, counting)

    for name in counts:
        count(name, getattr(fitted_models, name))
    return counts


def fresh_history():
    return [list(row) for row in PAST.rows]


def test_a_column_of_formulas_reads_and_fits_once(work):
    for tonnes in range(10, 60):
        call("COST_ESTIMATE", fresh_history(), "Cost", PROJECT[0], [[tonnes, "Steel"]])
        call("COST_PERCENTILE", fresh_history(), "Cost", *PROJECT, tonnes, "Forest")
    assert work == {"read_history": 1, "fit": 1}


def test_a_column_named_by_its_letter_follows_a_moved_history():
    history = [
        ["Size", "Hours", "Cost"],
        *([size, 10 * size, 1000 * size] for size in range(1, 13)),
    ]
    project = [history[0]], [history[6]]
    found = [
        call("COST_ESTIMATE", history, "Column C", *project, addresses=[place])[0][0]
        for place in ("Past!A1:C13", "Past!B1:D13")
    ]
    assert found == pytest.approx([6000, 60], rel=0.05)


def test_an_input_error_is_cached(work):
    assert [estimate(PAST.rows[:3]) for _ in range(3)] == [CellError("#VALUE!")] * 3
    assert work["read_history"] == 1


def test_a_history_changed_in_place_is_a_new_history(work):
    history = fresh_history()
    before = estimate(history)
    for row in history[1:]:
        row[2] *= 2
    assert estimate(history) == pytest.approx(2 * before, rel=0.01)
    assert estimate(fresh_history()) == before


def test_content_tells_apart_what_python_calls_equal():
    cells = [True, 1.0, "1", False, 0.0, None, "", CellError("#N/A"), CellError("#REF!"), "#N/A"]
    assert len({fingerprint([[cell]]) for cell in cells}) == len(cells)


def test_only_recent_results_are_kept():
    recent, done = LruCache(2), []
    for key in "abacab":
        recent.get(key, lambda key=key: done.append(key))
    assert done == list("abcb")


def test_a_large_result_pushes_out_several_small_ones():
    recent, done = LruCache(3), []
    for key in "abcXcb":
        recent.get(key, lambda key=key: done.append(key), slots=1 + key.isupper())
    assert done == list("abcXb")


@pytest.mark.parametrize("history", [None, [[None] * 3] * 20, [PAST.rows[0], [None] * 3]])
def test_an_uncalculated_history_returns_early(work, history):
    assert "no rows" in estimate(history).reason
    assert work["read_history"] == 0


def test_too_much_work_is_refused_with_a_pointer_to_run(work):
    header, row = PAST.rows[:2]
    assert "Run" in estimate([header, *[row] * 5001]).reason
    assert "Run" in estimate([header, *[[None] * 3] * 400_000]).reason
    rows = call("COST_PREDICT", PAST.rows, "Cost", [header, *[row] * 20_001])
    assert len(rows) == 20_002
    assert "Run" in rows[-1][3]
    assert work["read_history"] == 0


@pytest.mark.parametrize("name", ["COST_CHECK", "COST_CER", "COST_CER_INFLUENCE"])
def test_a_wide_history_is_refused_by_functions_that_need_no_model_too(work, name):
    history = [["Cost", *map(str, range(99))], *[[1.0] * 100] * 2001]
    assert "Run" in call("COST_WHY", name, history, "Cost")[0][0]
    assert work["read_history"] == 0


def test_blank_rows_count_towards_no_limit():
    blanks = [[None] * 3] * 20_001
    assert estimate([*PAST.rows, *blanks]) == estimate(PAST.rows)
    projects = [PAST.rows[0], [45, "Steel", 500], *blanks]
    assert call("COST_PREDICT", PAST.rows, "Cost", projects)[1][0] == estimate(PAST.rows)
    assert call("COST_BACKTEST", PAST.rows, "Cost", projects)[1][2] == estimate(PAST.rows)
    too_few_to_hold_out = [["Mass", "Cost"], [1, 3], [2, 6], [4, 12], *[[None] * 2] * 6000]
    assert call("COST_CER", too_few_to_hold_out, "Cost", "factor")[0][1] == "Cost = 3 × Mass"


def test_text_is_never_taken_for_a_path(tmp_path):
    file = tmp_path / "history.csv"
    file.write_text("\n".join(",".join(map(str, row)) for row in PAST.rows))
    for path in str(file), file:
        assert "single value" in estimate(path).reason
        assert "single value" in estimate(PAST.rows, None, path).reason
        assert "single value" in call("COST_PREDICT", PAST.rows, "Cost", path)[1][3]


def test_a_crash_is_an_error_cell(monkeypatch):
    monkeypatch.setattr(model_functions, "fitted_model", lambda *_: 1 / 0)
    assert "ZeroDivisionError" in estimate(PAST.rows).reason


def test_long_text_is_cut_to_what_excel_takes():
    [[why]] = call("COST_WHY", "😀" * 300)
    assert len(why.encode("utf-16-le")) <= 2 * 255
    assert why.endswith("😀…")


def test_an_unknown_function_and_too_many_arguments_are_errors():
    assert call("COST_GUESS") == [[CellError("#NAME?")]]
    assert "Too many" in estimate(PAST.rows, None, None, 1).reason


def test_loading_every_function_does_not_import_scikit_learn():
    check = "import sys, addin; addin.call('COST_WHY'); sys.exit('sklearn' in sys.modules)"
    assert subprocess.call([sys.executable, "-c", check]) == 0
