"""What changed since an earlier workbook. Expected steps come from numpy's own regression."""

from dataclasses import replace

import numpy as np
import pytest

from addin import call
from pyengine import InputError
from tests.sharing.books import estimator_of, every_part, freshly_fitted, with_method, written
from tests.workbooks.books import costgrove, edited, fill, reported, without_evidence
from workbook_templates.estimator import write_estimator

SIZES = np.array([10, 14, 20, 28, 40, 55, 80, 110, 160, 220])
COSTS = np.array([31, 45, 58, 90, 111, 170, 228, 345, 470, 690])
EARLIER = {"Kept": 30, "Grown": 50, "Dropped": 70}
LATER = {"Added": 90, "Grown": 60, "Kept": 30}


@pytest.fixture(autouse=True)
def short_reports(monkeypatch):
    without_evidence(monkeypatch)


def power(size, rows=10):
    return np.exp(
        np.polyval(np.polyfit(np.log(SIZES[:rows]), np.log(COSTS[:rows]), 1), np.log(size))
    )


def linear(size):
    return np.polyval(np.polyfit(SIZES, COSTS, 1), size)


def estimator(projects, rows=10, form="power"):
    past = [[f"P{size}", int(size), int(cost)] for size, cost in zip(SIZES, COSTS, strict=True)]
    new = [{"Name": name, "Size": size} for name, size in projects.items()]
    made = estimator_of([["Name", "Size", "Cost"], *past[:rows]], "Cost", new)
    return with_method(made, "cer", form=form)


def steps(path):
    rows = reported(path, "Changes", "Step")
    return {row[0]: row[1:4] for row in rows[: [row[0] for row in rows].index("Now") + 1]}


def compared(folder, before, after):
    old, new = written(before, folder / "old.xlsx"), written(after, folder / "new.xlsx")
    costgrove("run", new, "--previous", old, "-o", folder / "report.xlsx")
    return steps(folder / "report.xlsx")


def test_each_cause_has_its_own_step_and_they_add_up(tmp_path):
    found = compared(tmp_path, estimator(EARLIER, 8), estimator(LATER, form="linear"))
    both = np.array([60, 30])
    expected = {
        "Scope removed": -power(70, 8),
        "Scope added": linear(90),
        "Inputs": power(60, 8) - power(50, 8),
        "History": sum(power(both) - power(both, 8)),
        "Settings": sum(linear(both) - power(both)),
    }
    assert list(found) == ["As issued", *expected, "Now"]
    assert {name: found[name][0] for name in expected} == pytest.approx(expected)
    assert found["As issued"][1] == pytest.approx(sum(power([30, 50, 70], 8)))
    assert found["Now"][1] == pytest.approx(sum(linear([90, 60, 30])), rel=1e-12)
    assert [found[name][2] for name in expected] == [
        "Dropped", "Added", "Grown (Size from 50 to 60)", "Added: P160, P220.",
        "form from power to linear",
    ]  # fmt: skip


def test_reordered_projects_change_nothing(tmp_path):
    found = compared(tmp_path, estimator(EARLIER), estimator(dict(reversed(EARLIER.items()))))
    assert [step[0] for step in found.values()] == [None, 0, 0, 0, 0]


def test_a_project_that_now_fails_is_not_passed_off_as_a_saving(tmp_path):
    found = compared(tmp_path, estimator(EARLIER), estimator(EARLIER | {"Kept": "big"}))
    assert found["Scope with no estimate now"][::2] == (pytest.approx(-power(30)), "Kept")


def test_the_start_is_what_the_earlier_workbook_showed(tmp_path):
    def older_version(name, *arguments, **named):
        cells = call(name, *arguments, **named)
        return [[c * 2 if isinstance(c, float) else c for c in row] for row in cells]

    write_estimator(estimator(EARLIER), old := tmp_path / "old.xlsx", older_version)
    new = written(estimator(EARLIER), tmp_path / "new.xlsx")
    costgrove("run", new, "--previous", old, "-o", tmp_path / "report.xlsx")
    found, total = steps(tmp_path / "report.xlsx"), sum(power([30, 50, 70]))
    assert (found["As issued"][1], found["Recalculation"][0]) == pytest.approx((2 * total, -total))


def test_another_target_is_refused(tmp_path):
    past = [["Size", "Cost"], *zip(SIZES.tolist(), COSTS.tolist(), strict=True)]
    other = estimator_of(past, "Size", [{"Cost": 99}])
    with pytest.raises(InputError, match='estimates "Size", and this one "Cost"'):
        compared(tmp_path, other, estimator(EARLIER))


@pytest.mark.parametrize("flags", [["--keep-labels"], []])
def test_a_redeployment_starts_from_the_numbers_that_were_issued(tmp_path, flags):
    old, new = tmp_path / "old deployed.xlsx", tmp_path / "new deployed.xlsx"
    costgrove("deploy", written(estimator(EARLIER, 8), tmp_path / "old.xlsx"), *flags)
    with edited(old) as cells:
        fill(cells, [{"Name": "Zqsecret", "Size": 15}], first_row=9)
    later = written(estimator({"Kept": 30, "Grown": 60, "Dropped": 70}), tmp_path / "new.xlsx")
    costgrove("deploy", later, "--previous", old, *flags)
    issued, scope, inputs, model, now = reported(new, "Changes")[1][1:6]
    assert (issued, scope, now) == pytest.approx((power(50, 8), 0, power(60)))
    assert (inputs, model) == pytest.approx((power(60, 8) - issued, now - power(60, 8)))
    assert (b"Zqsecret" in b"".join(every_part(new).values())) == bool(flags)


def test_unnamed_projects_are_followed_when_a_row_is_inserted(tmp_path):
    costgrove(
        "deploy",
        written(estimator(EARLIER), tmp_path / "book.xlsx"),
        "-o",
        old := tmp_path / "a.xlsx",
    )
    later = written(estimator({"First": 99} | EARLIER), tmp_path / "later.xlsx")
    costgrove("deploy", later, "--previous", old, "-o", new := tmp_path / "b.xlsx")
    assert [row[1] for row in reported(new, "Changes")] == pytest.approx([0, *power([30, 50, 70])])


def test_a_model_file_issued_nothing_and_says_so(tmp_path):
    old = tmp_path / "old.costgrove"
    costgrove("deploy", written(estimator(EARLIER, 8), tmp_path / "old.xlsx"), "-o", old)
    costgrove("deploy", written(estimator(LATER), tmp_path / "new.xlsx"), "--previous", old)
    assert list(steps(tmp_path / "new deployed.xlsx")) == ["Earlier model", "Model", "Now"]


def test_a_quantity_counts_in_the_total_and_its_change_is_an_input(tmp_path):
    before = estimator(EARLIER)
    found = compared(tmp_path, before, replace(before, quantities=[None, 3]))
    assert found["Inputs"][::2] == (pytest.approx(2 * power(50)), "Grown (Quantity from 1 to 3)")
    means = freshly_fitted(before).mean(before.inputs.rows)
    assert reported(tmp_path / "report.xlsx", "Total", "Figure")[0][1] == pytest.approx(
        means @ [1, 3, 1]
    )


def test_percentages_are_averaged_and_not_summed(tmp_path):
    def as_shares(projects):
        made = estimator(projects)
        return replace(made, formats=["", "", "0.0%"])

    found = compared(tmp_path, as_shares(EARLIER), as_shares({"Kept": 30, "Grown": 60}))
    levels = [found[step][1] for step in ("As issued", "Scope removed", "Inputs", "Now")]
    sizes = [30, 50, 70], [30, 50], [30, 60], [30, 60]
    assert levels == pytest.approx([power(each).mean() for each in sizes])
