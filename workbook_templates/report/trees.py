"""The Trees sheet: one tree as rules, and the error against the number of trees."""

from pyengine.evidence import tree_count
from workbook_templates.report.flow import COUNT, FIGURE, TEXT, Flow
from workbook_templates.runs import Run
from workbook_templates.writing import Book, charts


def write_trees(book: Book, run: Run) -> None:
    """Add the Trees sheet, if the method is a forest."""
    if tree_count(run.model) < 2:
        return
    flow = Flow(book, "Trees", "Inside the forest", (12, 12, 12, 62))
    with flow.part("One tree, as rules"):
        flow.say(
            "The first three splits of the first tree. It is only an example: every tree splits "
            "differently, and the estimate comes from all of them."
        )
        rules = [[*figures, rule] for rule, *figures in run.model.evidence.tree_rules().cells()]
        flow.table(rules, [COUNT, run.number_format, run.number_format, TEXT])
    with flow.part("Are there enough trees?"):
        found = run.model.evidence.tree_errors()
        flow.say(
            "If the error has levelled off, there are. It is a root mean square on the working "
            "scale: for costs, 0.2 is about 20%."
        )
        table = flow.table(found.cells(), [COUNT, FIGURE])
        series = {"Held-out error": (found.trees.astype(float), found.error)}
        axes = charts.axis("Trees", COUNT), charts.axis("Held-out error", "0.00", min=0)
        chart = charts.lines(book, "Error against the number of trees", series, *axes)
        charts.place(flow.sheet, chart, table.top, 3, width=430, rows=14)
