"""Writes a production workbook, which is live, and its report, which holds the same as values."""

from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

from pyengine import InputError
from pyengine.table import cell_text
from workbook_templates.production import charts, layout, placeholders
from workbook_templates.production.content import Content, ProductionRun, calculate
from workbook_templates.production.results import HAS_BUY, ResultWriter, amount_format
from workbook_templates.writing import (
    SHEET_ROWS,
    Book,
    Formula,
    SheetArea,
    SheetWriter,
    TableColumn,
    new_book,
    styles,
)
from workbook_templates.writing.charts import place

_STEPS = (
    "Fill in Lots and Buy. Other programmes' lots on Analogues are optional, and the best way to "
    "improve the estimate. Results follows as you type. For a report, press Run on the Costgrove "
    "tab, or save and use: costgrove run BOOK.xlsx"
)
_EMPTY = "Fill in Lots and Buy: each future lot needs a Quantity."
_READY = "Costs are in the money of the past lots."
_BELOW = "Entries below the shaded rows are not in these results. Use costgrove run."
_METHOD = (
    "Under unit theory, a lot of q units costs the first unit's cost, times the sum of i^b over "
    "its units, times q^c, where 2^b is the learning slope and 2^c the rate slope. Under "
    "cumulative average theory, that sum is last^(1+b) less (first-1)^(1+b). That gives Lot cost "
    "on the curve. With analogues, Lot cost also carries over part of the past lots' distance from "
    "the curve, and the intervals are sized by the same forecast on each analogue."
)
_TEXT_WIDTHS = {"Programme": 20, "Lot": 12, "Exclude": 14, "Notes": 12}
_CHART_ROWS = 20


def write_production_workbook(content: Content, path: Path, overwrite: bool = False) -> None:
    """Write a live workbook, with the results stored if there is enough to calculate them."""
    run = None
    with suppress(InputError):  # the workbook's banner gives the cause
        run = calculate(content)
    with new_book(path, overwrite) as book:
        for name in ("Start", "Lots", "Buy", "Analogues", "Results", "S-curve"):
            book.add_sheet(name)
        _write_sheets(book, content, ResultWriter(run, live=True))
        book.sheets["Results" if run else "Start"].worksheet.activate()


def write_production_report(run: ProductionRun, path: Path, overwrite: bool = False) -> None:
    """Write the report on a run: values and native charts, so it needs no add-in."""
    with new_book(path, overwrite) as book:
        analogues = ["Analogues"] if run.curve.prior else []
        for name in ("Results", "Buy", "Lots", "S-curve", *analogues, "Basis"):
            book.add_sheet(name)
        _write_sheets(book, run.content, ResultWriter(run, live=False))


def _write_sheets(book: Book, content: Content, results: ResultWriter) -> None:
    _write_settings(book.sheets["Start" if results.live else "Basis"], content, results.live)
    areas = {}
    for spec in (spec for spec in layout.SHEETS if spec.sheet in book.sheets):
        sheet = book.sheets[spec.sheet]
        table = _write_inputs(sheet, spec, content, results)
        if spec.result:
            sheet.set_widths(1.5, left=table.width)
            beside = results.columns(
                sheet, table.top, table.width + 1, spec.result, table.height - 1
            )
            areas[spec.result] = beside
            if results.live:
                _write_banner(sheet, range(beside.left, beside.left + 6), results)
    sheet = book.sheets["S-curve"]
    sheet.title("S-curve of the total")
    sheet.worksheet.set_portrait()
    areas["s-curve"] = results.s_curve(sheet, 2)
    sheet.set_widths(12, 24)
    _write_results(book, content, results, areas)


def _write_settings(sheet: SheetWriter, content: Content, live: bool) -> None:
    sheet.set_widths(22, 26, 80)
    sheet.title("Production lots" if live else "Basis of the estimate")
    sheet.paragraph(1, range(3), _STEPS if live else _METHOD)
    layout.START.write(sheet, layout.HEADER_ROW, content.settings, live)
    if live:
        first_unit = sheet.book.areas[layout.START.name(layout.FIRST_UNIT[0])]
        sheet.book.define(layout.FIRST_UNIT_NAME, replace(first_unit, height=3))


def _write_inputs(
    sheet: SheetWriter, spec: layout.InputSheet, content: Content, results: ResultWriter
) -> SheetArea:
    columns = []
    for heading, *cells in zip(*content.tables[spec.sheet].rows, strict=True):
        name = cell_text(heading)
        if name in _TEXT_WIDTHS:
            columns.append(TableColumn(name, cells, styles.LEFT, least=_TEXT_WIDTHS[name]))
        else:
            numbers = [cell for cell in cells if isinstance(cell, int | float)]
            shown_as = styles.driver_format(numbers) if numbers and "cost" in name else ""
            columns.append(
                TableColumn(
                    name,
                    cells,
                    styles.RIGHT | styles.number(shown_as),
                    least=11 if "cost" in name else 8,
                )
            )
    body = styles.INPUT if results.live else styles.BODY
    table = sheet.table(spec.top, 0, columns, body, styles.INPUT_HEADER)
    sheet.freeze_header(table.top)
    if spec.title:
        sheet.title(spec.title)
        sheet.paragraph(1, range(table.width), spec.help if results.live else _READY)
        sheet.worksheet.set_row(table.top - 1, 6)
    if results.live:
        sheet.book.define(spec.name, table)
        for index, (heading, help_text) in enumerate(spec.columns.items()):
            sheet.guide(table.body.column(index), heading, help_text)
    return table


def _write_banner(sheet: SheetWriter, columns: range, results: ResultWriter) -> None:
    """Show the formula named Status in the second row."""
    # T(NOW()) is empty text. It is volatile, so Calc recalculates the banner on opening.
    status = Formula("=Status&T(NOW())", _READY if results.run else _EMPTY)
    sheet.paragraph(1, columns, status, styles.BANNER)
    sheet.heighten(1, 48)
    area = SheetArea(sheet.name, 1, columns[0], 1, len(columns))
    sheet.highlight(area, f'=Status<>"{_READY}"', styles.FLAGGED)


def _define_status(book: Book, notes: SheetArea) -> None:
    heading, first = (replace(notes, top=notes.top + n, height=1).reference for n in (0, 1))
    tables = [book.areas[spec.name] for spec in layout.SHEETS]
    below = [replace(t, top=t.bottom + 1, height=SHEET_ROWS - t.bottom - 1) for t in tables]
    stray = f"COUNTA({','.join(area.reference for area in below)})>0"
    # EXACT, because in Calc an add-in's text is never = to a literal.
    book.define(
        "Status",
        f'IF(ISERROR({heading}),"{placeholders.BROKEN}",IF(EXACT({heading},"Error"),{first},'
        f'IF({stray},"{_BELOW}",IF({HAS_BUY},"{_READY}","{_EMPTY}"))))',
    )


def _answer(run: ProductionRun) -> str:
    """Return the report's opening sentences."""
    _, (_, units), (_, estimate), *_ = run.tables["total"]
    budget, level = run.budget[0][1], run.content.settings["Percentile"]

    def shown(amount: Any) -> str:
        return styles.as_text(amount, amount_format(run))

    answer = f"The buy of {units:,} units is estimated at {shown(estimate)}."
    if isinstance(budget, float):
        answer += f" The chance that {shown(budget)} is enough is {100 * level:g}%."
    return answer


def _write_results(
    book: Book, content: Content, results: ResultWriter, areas: dict[str, SheetArea]
) -> None:
    sheet = book.sheets["Results"]
    sheet.set_widths(32, 17, 15, 2, 60, 56)
    sheet.worksheet.fit_to_pages(1, 1)
    sheet.title("Production estimate")
    total = results.figures(sheet, layout.HEADER_ROW, "total")
    results.budget(sheet, total.bottom + 1)
    results.figures(sheet, total.bottom + 4, "curve")
    notes = results.notes(sheet, total.top + _CHART_ROWS + 2, 0)  # clear of the charts
    sheet.worksheet.set_row(total.top - 1, 6)
    if results.run and not results.live:
        about = f"{content.settings['About'] or ''} {_answer(results.run)} {_READY}"
        sheet.paragraph(1, range(6), about.strip(), styles.BANNER)
    else:
        _define_status(book, notes)
        _write_banner(sheet, range(6), results)
    unit_costs = charts.unit_costs(book, results, areas["past lots"], areas["buy"])
    for column, chart in enumerate(
        [unit_costs, charts.s_curve(book, results, areas["s-curve"])], 4
    ):
        width = sheet.pixels_across(range(column, column + 1)) - 6
        place(sheet, chart, total.top, column, width, _CHART_ROWS + 1)
