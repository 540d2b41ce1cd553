"""The result cells: array formulas in the workbook, and plain values in its report."""

from collections.abc import Sequence
from dataclasses import dataclass

from pyengine.production import HEADERS, NOTE_ROWS, S_CURVE_LEVELS, Rows
from pyengine.table import Cell
from workbook_templates.production import layout, placeholders
from workbook_templates.production.content import ProductionRun
from workbook_templates.writing import Formula, SheetArea, SheetWriter, TableColumn, styles

HAS_BUY = "COUNTA(BuyTable)>COLUMNS(BuyTable)"
_HAS_LOTS = "COUNTA(LotsTable)>COLUMNS(LotsTable)"
_READY = {"past lots": _HAS_LOTS} | dict.fromkeys(("curve", "notes"), f"OR({_HAS_LOTS},{HAS_BUY})")
_CURVE_ARGUMENTS = (
    "AnaloguesTable,LotsTheory,LotsRate,LotsLearningSlope,LotsRateSlope,LotsPriorUnits,"
    f"{layout.FIRST_UNIT_NAME},LotsFirstUnitConfidence"
)
_WHOLE, _SHARE = "#,##0", "0.0%"
_COLUMN_FORMATS = {
    "First unit": _WHOLE,
    "Last unit": _WHOLE,
    "Midpoint": "#,##0.0",
    "Over the curve by": _SHARE,
    "Chance": _SHARE,
}


def amount_format(run: ProductionRun | None) -> str:
    """Return a number format that suits the unit costs."""
    if run is None:
        return "#,##0.00"
    column = HEADERS["buy"].index("Unit cost")
    return styles.amount_format("", [row[column] or 0 for row in run.tables["buy"][1:]])  # type: ignore[arg-type]


def figure_formats(amount: str) -> dict[str, list[str]]:
    """Return the number format of each row of the tables of labelled figures."""
    return {
        "total": [_WHOLE, *[amount] * 5],
        "budget": [amount, _SHARE],
        "curve": [amount, _SHARE, _SHARE, "0.000", _WHOLE, _WHOLE, _SHARE, _SHARE, "0.00", _SHARE],
    }


@dataclass(frozen=True)
class ResultWriter:
    """Writes results. `run` is None if the workbook cannot be calculated yet."""

    run: ProductionRun | None
    live: bool

    @property
    def amount(self) -> str:
        return amount_format(self.run)

    def columns(self, sheet: SheetWriter, top: int, left: int, name: str, rows: int) -> SheetArea:
        """Write a table of `rows` rows whose columns each have one number format."""
        columns = []
        for heading in HEADERS[name]:
            number = styles.RIGHT | styles.number(_COLUMN_FORMATS.get(heading, self.amount))
            look = styles.NOTE if heading == "Note" else number
            width = 44 if heading == "Note" else 10 if heading in _COLUMN_FORMATS else self._width
            columns.append(TableColumn(heading, [None] * rows, look, width))
        area = sheet.table(top, left, columns, styles.RESULT)
        self._fill(sheet, area, name)
        return area

    def s_curve(self, sheet: SheetWriter, top: int) -> SheetArea:
        return self.columns(sheet, top, 0, "s-curve", len(S_CURVE_LEVELS))

    def figures(self, sheet: SheetWriter, top: int, name: str) -> SheetArea:
        """Write a table of labelled figures, whose rows each have one number format."""
        formats = figure_formats(self.amount)[name]
        if self.run and not self.live:  # leave out the analogues' rows if there are none
            formats = formats[: sum(row[1] is not None for row in self.run.tables[name][1:])]
        area = SheetArea(sheet.name, top, 0, len(formats) + 1, len(HEADERS[name]))
        for column in range(area.width):
            side = styles.RIGHT if column else styles.LEFT
            sheet.write(top, column, None, styles.HEADER | side)
            for row, number_format in enumerate(formats, top + 1):
                sheet.write(row, column, None, styles.RESULT | side | styles.number(number_format))
        self._fill(sheet, area, name)
        return area

    def budget(self, sheet: SheetWriter, top: int) -> None:
        """Write the chosen percentile of the total, and the chance of meeting the budget."""
        stored: Rows = self.run.budget if self.run else [[None, None]] * 2
        level = "IF(ISBLANK(LotsPercentile),0.8,LotsPercentile)"
        formulas = [
            [
                f'"P"&ROUND({level}*IF({level}<2,100,1),6)',
                f"IFERROR(COST_LOTS_PERCENTILE(LotsTable,BuyTable,{level},{_CURVE_ARGUMENTS}),NA())",
            ],
            [
                '"Chance of meeting the budget"',
                'IF(ISBLANK(LotsBudget),"",'
                f"IFERROR(COST_LOTS_CHANCE(LotsTable,BuyTable,LotsBudget,{_CURVE_ARGUMENTS}),NA()))",
            ],
        ]
        for index, number_format in enumerate(figure_formats(self.amount)["budget"]):
            for column, side in enumerate((styles.LEFT, styles.RIGHT)):
                value = stored[index][column]
                cell = Formula(f'=IF({HAS_BUY},{formulas[index][column]},"")', value)
                style = styles.RESULT | styles.LABEL | side | styles.number(number_format)
                sheet.write(top + index, column, cell if self.live else value, style)

    def notes(self, sheet: SheetWriter, top: int, column: int) -> SheetArea:
        """Write the notes down one wide column."""
        area = SheetArea(sheet.name, top, column, NOTE_ROWS + 1)
        sheet.write(top, column, None, styles.HEADER | styles.LEFT)
        sheet.write_down(
            top + 1,
            column,
            [None] * NOTE_ROWS,
            styles.TEXT | styles.LEFT | {"font_color": styles.AMBER},
        )
        self._fill(sheet, area, "notes")
        return area

    def stored(self, name: str, height: int) -> Rows:
        """Return a result's cells, with blank rows to make `height`."""
        rows = self.run.tables[name] if self.run else [list(HEADERS[name])]
        blank: Sequence[Cell] = [None] * len(rows[0])
        return [*rows, *(list(blank) for _ in range(height - len(rows)))][:height]

    @property
    def _width(self) -> float:
        """Of a column of amounts: room for ten times the total."""
        total = self.run.tables["total"][2][1] if self.run else None
        return (
            max(12, len(styles.as_text(10 * total, self.amount)) + 3)
            if isinstance(total, float)
            else 15
        )

    def _fill(self, sheet: SheetWriter, area: SheetArea, name: str) -> None:
        stored = self.stored(name, area.height)
        if not self.live:
            for row, cells in enumerate(stored, area.top):
                for column, cell in enumerate(cells, area.left):
                    sheet.write(row, column, cell, sheet.style_at(row, column) or styles.TEXT)
            return
        call = f'COST_LOTS(LotsTable,BuyTable,"{name}",LotsConfidence,{_CURVE_ARGUMENTS})'
        failed, empty = (
            placeholders.failed(name, area.height),
            placeholders.empty(name, area.height),
        )
        ready = _READY.get(name, HAS_BUY)
        sheet.array(area, f"=IF({ready},IFERROR({call},{failed}),{empty})", stored)
