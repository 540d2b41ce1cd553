"""The extension in a real LibreOffice, installed by the real command."""

import os
import signal
from datetime import date

import openpyxl
import pytest
import xlsxwriter

import pyengine
from addin import CellError, call
from addin.calling.examples import PAST
from addin.calling.registry import all_functions
from addin.hosts import BUTTONS
from tests.hosts.shared import PROJECT, engine_rows
from tests.workbooks.books import reported
from workbook_templates.estimator.building import write_estimator
from workbook_templates.samples import SAMPLES

ERROR = {"error": "#VALUE!"}
BRIDGE = 'A1:C17;"Cost";E1:F1;E2:F2'


@pytest.fixture(scope="module")
def self_test(user):
    user.succeed("self-test", "-o", "self-test.xlsx")
    return user.home / "self-test.xlsx"


def write_example(user):
    path = user.home / "example.xlsx"
    with xlsxwriter.Workbook(path) as book:
        sheet = book.add_worksheet("My data")
        for left, rows in (0, PAST.rows), (4, PROJECT):
            for row, values in enumerate(rows):
                sheet.write_row(row, left, values)
    return path


def open_example(user, calc):
    calc.open(str(write_example(user)))


def result(calc, formula):
    calc.type("My data!H1", [formula])
    return calc.read("My data!H1")[0][0]


class TestInCalc:
    def test_the_self_test_passes_until_an_expected_value_is_altered(self, calc, self_test):
        calc.open(str(self_test))
        rows = calc.read("Self-test!A1:BZ2000")
        checks = {row[0].partition("(")[0]: row[1] for row in rows[5:] if row[0]}
        assert checks == dict.fromkeys(all_functions(), "PASS")
        assert calc.read("Self-test!B2") == [["PASS"]]

        left = rows[4].index("Expected")
        top = next(top for top, row in enumerate(rows) if row[0].startswith("COST_ESTIMATE("))
        cell = f"Self-test!{xlsxwriter.utility.xl_rowcol_to_cell(top, left)}"
        calc.type(cell, [rows[top][left] * (1 + 1e-7)])
        assert calc.read("Self-test!B2") == [["FAIL"]]

    @pytest.mark.parametrize("sample", SAMPLES, ids=lambda sample: sample.name)
    def test_a_sample_follows_a_new_project_method_and_confidence(self, user, calc, sample):
        book = user.home / f"{sample.name}.xlsx"
        write_estimator(sample.estimator(), book, calculate=call)
        book.chmod(0o644)
        calc.open(str(book))
        projects = calc.read("Projects")
        free = next(row for row, cells in enumerate(projects) if not any(cells))
        assert calc.read("Results")[free] == [""] * 4
        history = openpyxl.load_workbook(book, data_only=True)["Past projects"].values
        header, *past = [list(row) for row in history]
        # A new project: the second past one, with the first one's last input.
        typed = [dict(zip(header, past[1], strict=True)).get(name) for name in projects[0]]
        typed[-1] = dict(zip(header, past[0], strict=True)).get(projects[0][-1])
        calc.type("Projects", typed, free)

        [[target]], columns, seen = calc.read("Target"), calc.read("ColumnsTable"), set()
        for method in "forest", "quantile forest":
            calc.type("Method", [method])
            model = pyengine.fit([header, *past], target, method, columns)
            for confidence in 0.7, 0.9:
                calc.type("Confidence", [confidence])
                shown = tuple(calc.read("Results")[free][:3])
                expected = model.predict([projects[0], typed], confidence).cells()[1][:3]
                assert shown == pytest.approx(expected, rel=1e-9), method
                seen.add(shown)
        assert len(seen) == 4

    def test_the_wizard_has_each_functions_help(self, calc):
        for name, function in all_functions().items():
            summary, arguments = calc.wizard(name)
            assert summary == function.summary
            assert [each[:2] for each in arguments] == [
                [each.name, each.help] for each in function.arguments
            ]

    def test_a_failed_row_is_a_real_error_and_the_others_work(self, user, calc):
        open_example(user, calc)
        calc.type("My data!E4:F4", ["=1/0", "Steel"])
        calc.enter_array("My data!J1:M4", '=COST_PREDICT(A1:C17;"Cost";E1:F4)')
        projects = [*PROJECT, [None, None], [CellError("#DIV/0!"), "Steel"]]
        assert calc.read("My data!J1:M4") == engine_rows(
            "COST_PREDICT", PAST.rows, "Cost", projects, addresses=["", "", "'My data'!E1:F4"]
        )
        assert result(calc, "=SUM(J2:J4)") == ERROR

    def test_a_lone_blank_cell_never_counts_as_zero(self, user, calc):
        open_example(user, calc)
        assert result(calc, f"=COST_CHANCE_UNDER({BRIDGE};G9)") == ERROR
        assert "blank or 0" in result(calc, f'=COST_WHY("COST_CHANCE_UNDER";{BRIDGE};G9)')
        calc.type("My data!G10", [0])
        for zero in "{0}", "G10:G10":
            assert result(calc, f"=COST_CHANCE_UNDER({BRIDGE};{zero})") < 0.01
        assert result(calc, f"=COST_CHANCE_UNDER({BRIDGE};G9:G9)") == ERROR
        usual = result(calc, f"=COST_ESTIMATE({BRIDGE})")
        assert result(calc, f"=COST_ESTIMATE({BRIDGE};G9;G9)") == usual

        calc.enter_array("My data!O1:O17", "=A1:A17")
        calc.enter_array("My data!P1:P17", "=C1:C17")
        assert result(calc, '=COST_ESTIMATE(O1:P17;"Cost";E1;G9)') == ""

    def test_whole_columns_may_be_given_for_any_range(self, user, calc):
        open_example(user, calc)
        usual = result(calc, f"=COST_ESTIMATE({BRIDGE})")
        assert result(calc, '=COST_ESTIMATE(A:C;"Cost";E1:F1;E2:F2)') == usual
        calc.type("My data!J1:K1", ["method", "cer"])
        by_cer = result(calc, f'=COST_ESTIMATE({BRIDGE};"cer")')
        assert result(calc, f"=COST_ESTIMATE({BRIDGE};J:K)") == by_cer != usual

    def test_a_history_of_formulas_is_calculated_before_it_is_read(self, user, calc):
        open_example(user, calc)
        before = result(calc, f"=COST_ESTIMATE({BRIDGE})")
        calc.type("My data!G20", [1])
        for row, (*_, cost) in enumerate(PAST.rows[1:], 2):
            calc.type(f"My data!C{row}", [f"={cost}*G20"])
        calc.type("My data!G20", [2])
        assert calc.read("My data!H1") == [[pytest.approx(2 * before, rel=0.01)]]

    def test_a_killed_python_is_restarted_unnoticed(self, user, calc):
        open_example(user, calc)
        before = result(calc, f"=COST_ESTIMATE({BRIDGE})")
        [server] = calc.servers()
        os.kill(server, signal.SIGKILL)
        assert result(calc, f"=COST_ESTIMATE({BRIDGE})+0") == before == pytest.approx(450, rel=0.1)
        assert len(calc.servers()) == 1

    def test_a_1904_workbooks_dates_are_the_same_days(self, user, calc):
        path, estimates = user.home / "dated.xlsx", []
        for is_1904 in False, True:
            with xlsxwriter.Workbook(
                path, {"date_1904": is_1904, "default_date_format": "d mmm yy"}
            ) as book:
                sheet = book.add_worksheet("My data")
                rows = ([date(2000 + n, 6, 1), 100 * 1.1**n + n % 3] for n in range(20))
                for row, values in enumerate([["Start date", "Cost"], *rows]):
                    sheet.write_row(row, 0, values)
                sheet.write("D2", "2010-06-01")
            calc.open(str(path))
            estimates.append(result(calc, '=COST_ESTIMATE(A1:B21;"Cost";A1:A1;D2:D2)'))
        assert estimates[0] == estimates[1] == pytest.approx(260, rel=0.05)

    def test_a_workbook_saved_by_calc_keeps_the_functions_names(self, user, calc):
        open_example(user, calc)
        result(calc, f"=COST_ESTIMATE({BRIDGE})")
        calc.save(str(user.home / "saved.xlsx"))
        formula = openpyxl.load_workbook(user.home / "saved.xlsx").active["H1"].value
        assert formula == '=COST_ESTIMATE(A1:C17,"Cost",E1:F1,E2:F2)'


class TestMenu:
    def test_it_has_the_ribbons_buttons(self, calc):
        assert list(calc.menu()) == [button.label for button in BUTTONS]

    def test_new_estimator_then_run_on_an_unsaved_entry(self, user, calc):
        calc.show(str(write_example(user)), "My data!C5")
        calc.choose("New estimator")
        assert "Which column of A1:C17" in calc.press_ok()
        calc.switch_to("example estimator.xlsx")
        project = dict(zip(*PROJECT, strict=True))
        calc.type("Projects", [project.get(name, "Bridge") for name in calc.read("Projects")[0]], 1)
        calc.choose("Run")
        calc.switch_to("example estimator report.xlsx")
        [[estimate]] = engine_rows("COST_ESTIMATE", PAST.rows, "Cost", *PROJECT)
        assert reported(user.home / "example estimator report.xlsx")[0][1] == estimate
        assert not list(user.home.glob(".cache/costgrove/jobs/*"))

    def test_an_error_is_shown(self, user, calc):
        calc.show(str(write_example(user)), "My data!A1")
        calc.choose("Run")
        assert "example.xlsx is not an estimator" in calc.press_ok()

    def test_help_opens_the_guide(self, user, calc):
        calc.show(str(write_example(user)), "My data!A1")
        calc.choose("Help")
        calc.switch_to("help.xlsx")
        calc.wait_for_sheet("Help")
        assert calc.read("Help!A1") == [["Costgrove help"]]

    def test_check_installation_opens_a_page_of_passes_with_the_self_test(self, user, calc):
        calc.show(str(write_example(user)), "My data!A1")
        calc.choose("Check installation")
        calc.switch_to("Installation check.xlsx")
        results = {check: shown for check, shown in calc.read("Installation!A6:B20") if check}
        assert results["Calc round trip"] == results["Self-test"] == "PASS"
        assert set(results.values()) == {"PASS"}


def test_a_half_registered_extension_fails_doctor_and_install_undoes_it(user):
    """LibreOffice fails in this way when it finds a venv's Python first."""
    user.succeed("uninstall")
    unclean = (
        "import os; from addin.calc import install as i; i.office._environment = os.environ.copy;"
    )
    write = "i.write_extension(oxt := i.Path('Costgrove.oxt')); i._change('add', str(oxt))"
    assert "would not change" in user.run("-c", unclean + write).stdout
    assert "did not register" in user.costgrove("doctor").stdout
    assert "would not change" in user.run("-c", unclean + "i.install()").stdout
    assert "not installed" in user.costgrove("doctor").stdout


def test_doctor_passes_after_a_second_install(user):
    user.succeed("install")
    user.succeed("install")
    assert "ok    Calc round trip" in user.succeed("doctor")


def test_a_missing_python_gives_errors_with_a_cause(user):
    settings = max(user.home.rglob("Costgrove.oxt/settings.json"), key=os.path.getmtime)
    working = settings.read_text()
    settings.write_text(working.replace("/bin/python", "/gone/python"))
    try:
        assert "FAIL  Calc interpreter: Calc is set to start" in user.costgrove("doctor").stdout
        with user.calc() as calc:
            open_example(user, calc)
            assert result(calc, f"=COST_ESTIMATE({BRIDGE})") == {"error": "#N/A"}
            assert "Check installation" in result(calc, '=COST_WHY("COST_ESTIMATE")')
    finally:
        settings.write_text(working)


def test_after_uninstall_the_self_test_fails(user, self_test):
    for _ in range(2):
        user.succeed("uninstall")
    with user.calc() as calc:
        calc.open(str(self_test))
        calc.recalculate()
        assert calc.read("Self-test!B2") == [["FAIL"]]
    assert not list(user.home.rglob("uno_packages/*/Costgrove.oxt"))
