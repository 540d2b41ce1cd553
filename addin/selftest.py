"""The self-test workbook: each function's example beside what it should give, and the help."""

import platform
import re
from collections.abc import Mapping, Sequence
from datetime import date
from pathlib import Path

from xlsxwriter.utility import xl_range

from addin.calling.dispatch import call
from addin.calling.examples import EXACT, ExampleRange
from addin.calling.registry import Function, all_functions, example_ranges
from addin.hosts import Check
from pyengine import VERSION
from pyengine.table import Cell
from workbook_templates.writing import Book, SheetArea, SheetWriter, new_book, styles

# An example with a looser tolerance could pass a wrong number, so the engine's result is expected.
MAX_TOLERANCE = 1e-4
FIRST_BLOCK = 5
WIDTH = 18
_ADVICE = (
    "Each function's live result is compared with what the engine gave when this workbook was "
    "written, or with a known answer. If B2 is empty, enable editing and recalculate "
    "(Ctrl+Alt+F9 in Excel, Ctrl+Shift+F9 in Calc). If it says FAIL, press Check installation."
)
_FOR_IT = (
    "If every result is PASS, Costgrove works. If not, and the advice does not help, save this "
    "workbook and send it to IT. It names folders on this computer, and holds none of your data."
)
_IF_SELF_TEST_FAILS = "If this is blank or FAIL, enable editing and press Repair formulas."
_GUIDE = (
    "Select a cell in your table of past projects, and press New estimator on the Costgrove tab "
    "(in Calc, the menu). Type new projects on that workbook's Inputs sheet, and read their "
    "estimates beside them. Press Run for a report.",
    "If formulas show #NAME?, press Repair formulas. If one shows another error, read its Note, or "
    "give COST_WHY the function's name and the same arguments.",
)


def write_self_test(path: Path, overwrite: bool = False, findings: Sequence[Check] = ()) -> None:
    """Write the self-test workbook to `path`. Its cell B2 shows PASS if the add-in works.

    With doctor's `findings`, it opens on a page that lists them beside the self-test's result.
    """
    with new_book(path, overwrite) as book:
        if findings:
            _write_findings(book.add_sheet("Installation"), findings)
        checks, guide = book.add_sheet("Self-test"), book.add_sheet("Help")
        _write_checks(checks, _write_examples(book))
        _write_help(guide)


def _write_findings(sheet: SheetWriter, findings: Sequence[Check]) -> None:
    widths, cell = (22, 9, 58, 48), styles.BODY | styles.WRAPPED
    sheet.set_widths(*widths)
    sheet.title("Costgrove installation check")
    sheet.worksheet.fit_to_pages(1, 1)
    system = f"Costgrove {VERSION}, Python {platform.python_version()}, {platform.platform()}"
    sheet.paragraph(1, range(4), f"{system}, on {date.today()}.")
    sheet.paragraph(2, range(4), _FOR_IT, styles.WRAPPED)
    for left, header in enumerate(["Check", "Result", "Found", "What to do"]):
        sheet.write(4, left, header, styles.HEADER)
    rows = [
        [each.subject, "FAIL" if each.fix else "PASS", each.found, each.fix] for each in findings
    ]
    in_cells = f"All {len(all_functions())} functions, calculated here on synthetic data"
    rows.append(["Self-test", "", in_cells, _IF_SELF_TEST_FAILS])
    for row, texts in enumerate(rows, 5):
        for left, (text, width) in enumerate(zip(texts, widths, strict=True)):
            sheet.write(row, left, text, cell)
            sheet.make_room(row, text, width, padding=4)
    sheet.array(SheetArea(sheet.name, 4 + len(rows), 1), "='Self-test'!B2", [[None]])
    sheet.highlight(SheetArea(sheet.name, 5, 0, len(rows), 4), '=$B6="FAIL"', styles.FLAGGED)


def _write_examples(book: Book) -> dict[str, SheetArea]:
    sheet, top, areas = book.add_sheet("Examples"), 2, {}
    sheet.title("The examples' ranges (synthetic)")
    for name, rows in example_ranges().items():
        area = SheetArea(sheet.name, top + 1, 0, len(rows), len(rows[0]))
        sheet.write(top, 0, name, styles.HEADING)
        for left, cells in enumerate(zip(*rows, strict=True)):
            sheet.set_widths(16, left=left)
            sheet.write_down(area.top, left, cells, styles.BODY | styles.LEFT)
        book.define(name, area)
        areas[name], top = area, area.bottom + 2
    return areas


def _expected(
    function: Function, ranges: Mapping[str, SheetArea]
) -> tuple[list[list[Cell]], float]:
    """Return the cells that the example should give, and their relative tolerance."""
    example = function.example
    addresses = [
        ranges[each.name].address if isinstance(each, ExampleRange) else ""
        for each in example.arguments
    ]
    cells = call(function.name, *function.example_arguments(), addresses=addresses)
    if example.within > MAX_TOLERANCE:
        return cells, EXACT
    # The known answers are for ranges with no address. On a sheet, a row's number is different.
    unplaced = call(function.name, *function.example_arguments())
    for row, unplaced_row, known_row in zip(cells, unplaced, example.answer, strict=False):
        for left, known in enumerate(known_row[: len(row)]):
            if isinstance(known, int | float) and row[left] == unplaced_row[left]:
                row[left] = known
    return cells, example.within


def _write_checks(sheet: SheetWriter, ranges: Mapping[str, SheetArea]) -> None:
    expected = [(each, *_expected(each, ranges)) for each in all_functions().values()]
    width = max(len(cells[0]) for _, cells, _ in expected)
    sheet.set_widths(62, 12, *[WIDTH] * width, 2, *[WIDTH] * width)
    sheet.title("Costgrove self-test")
    sheet.paragraph(2, range(2 * width + 3), _ADVICE)
    headers = ["Formula", "Check", "Result", *[""] * width, "Expected", *[""] * (width - 1)]
    for left, header in enumerate(headers):
        sheet.write(FIRST_BLOCK - 1, left, header, styles.HEADER)
    sheet.freeze_header(FIRST_BLOCK - 1)
    top = FIRST_BLOCK
    for function, cells, within in expected:
        result = SheetArea(sheet.name, top, 2, len(cells), len(cells[0]))
        wanted = SheetArea(sheet.name, top, 3 + width, len(cells), len(cells[0]))
        _write_check(sheet, function, result, wanted, cells, within)
        top = result.bottom + 2

    passed = f'COUNTIF({xl_range(FIRST_BLOCK, 1, top, 1)},"PASS")={len(expected)}'
    sheet.write(1, 0, "Does every function give what it should?", styles.LABEL)
    sheet.write(1, 1, None, styles.HEADING)
    # Calc calculates array formulas on opening, and leaves the others as stored.
    sheet.array(SheetArea(sheet.name, 1, 1), f'=IF({passed},"PASS","FAIL")', [[None]])
    sheet.highlight(SheetArea(sheet.name, 1, 1, top, 1), '=B2="FAIL"', styles.FLAGGED)


def _write_check(
    sheet: SheetWriter,
    function: Function,
    result: SheetArea,
    wanted: SheetArea,
    cells: list[list[Cell]],
    within: float,
) -> None:
    sheet.paragraph(result.top, range(1), function.example_formula, styles.WRAPPED)
    for left, column in enumerate(zip(*cells, strict=True)):
        sheet.write_down(wanted.top, wanted.left + left, column, styles.BODY | styles.WRAPPED)
        blanks = [None] * result.height
        sheet.write_down(result.top, result.left + left, blanks, styles.RESULT | styles.WRAPPED)
        for row, cell in enumerate(column, result.top):
            sheet.make_room(row, cell if isinstance(cell, str) else "", WIDTH)
    # No result is stored, so that a workbook with no add-in cannot show PASS.
    unknown = [[None] * result.width] * result.height
    sheet.array(result, f"={function.example_formula}", unknown, spills=True)

    got, want = xl_range(*result.corners), xl_range(*wanted.corners)
    close = f"ABS({got}-{want})<={within:G}*(ABS({want})+0.001)"
    agree = f"AND(IF(ISNUMBER({want}),{close},EXACT({got},{want})))"
    check = f'=IF(IFERROR({agree},FALSE),"PASS","FAIL")'
    sheet.array(SheetArea(sheet.name, result.top, 1), check, [[None]])


def _write_help(sheet: SheetWriter) -> None:
    sheet.set_widths(18, 100)
    sheet.title("Costgrove help")
    for row, text in enumerate(_GUIDE, 1):
        sheet.paragraph(row, range(2), text, styles.WRAPPED)
    row = len(_GUIDE) + 2
    for function in all_functions().values():
        sheet.paragraph(row, range(2), function.signature, styles.HEADING)
        text = _without_markdown(f"{function.summary} {function.details}")
        sheet.paragraph(row + 1, range(2), text, styles.WRAPPED)
        row += 2
        for argument in function.arguments:
            sheet.write(row, 0, argument.name, styles.LABEL)
            sheet.paragraph(row, range(1, 2), argument.help)
            row += 1
        row += 1


def _without_markdown(text: str) -> str:
    one_line = " ".join(text.replace("`", "").split())
    return re.sub(r"\[([^]]+)]\(([^#)]+)[^)]*\)", r"\1 (docs/\2)", one_line)
