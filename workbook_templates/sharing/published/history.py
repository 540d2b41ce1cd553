"""For a reviewer: the past projects, and the LINEST that reproduces a least-squares CER."""

from dataclasses import dataclass

import numpy as np
from xlsxwriter.utility import xl_rowcol_to_cell

from pyengine.core import PLAIN_STATE, Floats
from pyengine.methods.cer import PRODUCTS, Equation
from pyengine.table import Cell, History
from workbook_templates.runs import Run
from workbook_templates.writing import Book, Formula, SheetArea, TableColumn, styles

PAST_PROJECTS, REGRESSION = "Past projects", "Regression"
_FIRST_COLUMN = 2  # of the history, after Row and Used
_MOST_TERMS, _MOST_ROWS = 64, 20_000  # Excel's limit for LINEST, and ours
_EXACT = styles.RIGHT | styles.number("0.000000")


def write_history(book: Book, run: Run) -> None:
    """Add the past projects, without the ignored columns, and any LINEST on them."""
    history, table = run.history, run.history.table
    used, parsed = set(history.positions.tolist()), history.parsed_columns()
    shared = [n for n, column in enumerate(history.schema.columns) if column.role != "ignore"]
    columns = [
        TableColumn("Row", [position + 1 for position in table.row_positions], styles.RIGHT),
        TableColumn("Used", ["Yes" if n in used else "No" for n in range(len(table))], styles.LEFT),
    ]
    for n in shared:
        style = styles.of_kind(history.schema.columns[n].kind, table.formats[n])
        columns.append(TableColumn(table.names[n], parsed[n], style))
    about = "Row is the row of the analyst's history. Basis says why any row was not used."
    sheet = book.add_sheet(PAST_PROJECTS)
    area = sheet.page(f"Past projects: {run.target}", columns, [(about, styles.HELP)], fitted=2)
    sheet.highlight(area.body, f'=$B{area.top + 2}="No"', styles.FLAGGED)
    if isinstance(equation := run.model.unwrapped.fitted, Equation):
        places = {table.names[n]: place for place, n in enumerate(shared, _FIRST_COLUMN)}
        _write_regression(book, run, equation, _Cells(history, parsed, area, places))


@dataclass(frozen=True)
class _Cells:
    """Where the history's values lie on the Past projects sheet."""

    history: History
    parsed: list[list[Cell]]
    area: SheetArea
    places: dict[str, int]

    def source(self, name: str, row: int, value: float) -> str:
        """A reference to a fitted row's cell, or "" if the fit did not use the number in it."""
        if name not in self.places:  # a driver that is worked out from several columns
            return ""
        position = int(self.history.positions[row])
        cell = self.parsed[self.history.table.index(name)][position]
        if isinstance(cell, bool) or cell != value:
            return ""
        return SheetArea(PAST_PROJECTS, self.area.top + 1 + position, self.places[name]).reference


def _write_regression(book: Book, run: Run, equation: Equation, cells: _Cells) -> None:
    """Add the Regression sheet, if least squares on the equation's terms gives its slopes."""
    rows = run.history.rows.with_drivers(run.model.unwrapped.kept)
    is_logged, has_constant = equation.form in PRODUCTS, equation.form != "factor"
    terms, root = equation.variables.matrix(rows.values), np.sqrt(rows.weight)
    if not 0 < terms.shape[1] < _MOST_TERMS or len(rows) > _MOST_ROWS:
        return
    response = np.log(rows.target) if is_logged else rows.target
    design = np.column_stack([*[np.ones(len(rows))] * has_constant, terms])
    found, errors = _least_squares(design * root[:, None], response * root)
    if not np.allclose(found[has_constant:], equation.slopes, rtol=1e-6, atol=0):
        return
    order = np.argsort(run.history.positions).tolist()
    names = equation.variables.names(rows.drivers)
    names = [
        f"ln {n}" if log else n for n, log in zip(names, equation.variables.logged, strict=True)
    ]
    names = ["Constant"] * has_constant + names
    formulas = [[""] * len(rows)] * has_constant + _term_formulas(run, equation, cells)
    actuals = [cells.source(run.target, row, value) for row, value in enumerate(rows.target)]
    actuals = [f"LN({text})" if text and is_logged else text for text in actuals]
    is_weighted, top = not np.allclose(root, 1), len(names) + 6

    def column(header: str, texts: list[str], values: Floats) -> TableColumn:
        entries: list[Formula | float] = []
        for line, row in enumerate(order, top + 1):
            weight = f"*SQRT({xl_rowcol_to_cell(line, len(names) + 2)})" * is_weighted
            value = float(values[row] * root[row])
            entries.append(Formula(f"={texts[row]}{weight}", value) if texts[row] else value)
        return TableColumn(header, entries, _EXACT, least=16)

    columns = [
        TableColumn("Project", [run.history.labels[row] for row in order], styles.LEFT, 30),
        column(f"ln {run.target}" if is_logged else run.target, actuals, response),
        *map(column, names, formulas, design.T),
        *[TableColumn("Weight", rows.weight[order], _EXACT)] * is_weighted,
    ]
    sheet = book.add_sheet(REGRESSION)
    sheet.title(f"The CER for {run.target}, by LINEST")
    data = sheet.table(top, 0, columns).body
    xs = SheetArea(REGRESSION, data.top, 2, data.height, len(names))
    linest = f"LINEST({data.column(1).reference},{xs.reference},FALSE,TRUE)"
    constant = np.log(equation.multiplier) if is_logged else equation.constant
    own = [constant] * has_constant + equation.slopes.tolist()
    results = [TableColumn("Term", names, styles.LEFT), TableColumn("In the CER", own, _EXACT)]
    for line, (header, values) in enumerate({"LINEST": found, "Standard error": errors}.items(), 1):
        # LINEST lists the last column first.
        entries = [
            Formula(f"=INDEX({linest},{line},{len(names) - n})", value)
            for n, value in enumerate(values.tolist())
        ]
        results.append(TableColumn(header, entries, _EXACT, least=16))
    sheet.table(3, 0, results)
    about = "LINEST fits the table below, whose formulas read the Past projects sheet."
    about += " The constant is the logarithm of the CER's multiplier." * is_logged
    about += " The CER's also includes PING." * (not np.isclose(own[0], found[0], rtol=1e-6))
    about += " Each row is multiplied by the square root of its weight." * is_weighted
    sheet.paragraph(1, range(4), f"{about} An unknown value is given its term's average.")


def _term_formulas(run: Run, equation: Equation, cells: _Cells) -> list[list[str]]:
    """For each term, its formula in each fitted row, or "" where it is not a number's."""
    variables, formulas = equation.variables, []
    rows = run.history.rows.with_drivers(run.model.unwrapped.kept)
    for n, index in enumerate(variables.driver):
        driver, shift, unit = rows.drivers[index], variables.shift[n], variables.unit[n]
        pattern = f"({{}}{shift:+.15G})" if shift else "{}"
        pattern += f"/{unit:.15G}" * bool(unit != 1)
        pattern = f"LN({pattern})" if variables.logged[n] else pattern
        is_number = variables.state[n] == PLAIN_STATE and driver.kind == "number"
        sources = (cells.source(driver.column, *each) for each in enumerate(rows.values[:, index]))
        formulas.append([pattern.format(s) if s and is_number else "" for s in sources])
    return formulas


def _least_squares(design: Floats, response: Floats) -> tuple[Floats, Floats]:
    """The coefficients and their standard errors."""
    lengths = np.linalg.norm(design, axis=0)
    inverse = np.linalg.pinv(design / lengths) / lengths[:, None]
    found = inverse @ response
    variance = ((response - design @ found) ** 2).sum() / max(len(design) - len(found), 1)
    return found, np.sqrt(variance * (inverse**2).sum(axis=1))
