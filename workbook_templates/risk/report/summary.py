"""The one page that a review board can read alone."""

from pyengine import Model
from pyengine.risk import OPEN, date_text, percentile_label, percentiles
from pyengine.table import join_names, pluralise, truncate
from workbook_templates.report.flow import TEXT, Flow
from workbook_templates.risk.report import by_year, changes, cost
from workbook_templates.risk.report.audit import coverage
from workbook_templates.risk.running import RiskRun
from workbook_templates.writing import styles
from workbook_templates.writing.book import Book

_MEETING = "Chance of meeting "
_SWINGS = "Each figure is how far the total moves as that input goes from P10 to P90. See Tornado."
_MOST_YEARS, _MOST_DRIVERS, _MOST_NOTES, _LONGEST_NOTE = 8, 4, 3, 220


def write_summary(book: Book, run: RiskRun) -> None:
    """Write the Summary sheet."""
    flow = Flow(book, "Summary", "Summary of the budget", (27, *[9.5] * _MOST_YEARS))
    flow.sheet.worksheet.fit_to_pages(1, 1)
    if about := run.settings["About"]:
        flow.say(about)
    flow.say(_answer(run), styles.BANNER)
    _write_figures(flow, run)
    flow.chart(cost.s_curve(book, run), 17)
    if run.simulation.is_phased:
        _write_years(flow, run)
    flow.skip_a_row()
    if swings := run.simulation.swings[:_MOST_DRIVERS]:
        moves = (f"{each.name} ({run.as_text(abs(each.high - each.low))})" for each in swings)
        flow.field("What moves the total most", f"{'; '.join(moves)}. {_SWINGS}")
    if run.changes:
        flow.field("Since the earlier budget", _changes(run))
    flow.field("How far to trust it", _trust(run))
    notes = run.simulation.notes
    for note in notes[:_MOST_NOTES]:
        flow.say(truncate(note, _LONGEST_NOTE), styles.CAUTION)
    if more := len(notes[_MOST_NOTES:]):
        flow.say(f"Basis has {pluralise(more, 'more caution')}.", styles.CAUTION)


def _answer(run: RiskRun) -> str:
    simulation = run.simulation
    budget, point = simulation.percentile(run.confidence), simulation.point_estimate
    amount = run.in_money(run.as_text(budget), False)
    if simulation.has_index:
        then_year = float(percentiles(simulation.then_year_total, run.confidence))
        amount += f", or {run.in_money(run.as_text(then_year), True)},"
    return (
        f"A budget of {amount} is enough in {simulation.chance(budget):.0%} of trials. It "
        f"holds a reserve of {run.as_text(budget - point)} over the point estimate of "
        f"{run.as_text(point)}, which is enough in {simulation.chance(point):.0%}."
    )


def _write_figures(flow: Flow, run: RiskRun) -> None:
    simulation, at = run.simulation, percentile_label(run.confidence)
    low, middle, high = (run.as_text(simulation.percentile(level)) for level in (10, 50, 90))
    flow.field(run.in_money("Range", False), f"P10 {low}, P50 {middle}, P90 {high}.")
    if spent := simulation.plan.spent[""]:
        date, left = run.settings["Status date"], simulation.percentile(run.confidence) - spent
        by = f" by {date_text(date)}" if date else ""
        flow.field(
            "Spent", f"{run.as_text(spent)}{by}, which leaves {run.as_text(left)} to go at {at}."
        )
    lines = {line.label: run.as_text(line.value, line.unit) for line in run.summary}
    if simulation.plan.schedule.tasks:
        point, late = (
            lines.get(f"{name} finish date")
            or f"{lines[f'{name} finish']} {run.settings['Time unit']}"
            for name in ("Point", at)
        )
        flow.field("Finish", f"{late} at {at}, against {point} in the point estimate.")
    limits = ("the budget", "the deadline", "both budget")
    if chances := [
        f"{label.removeprefix(_MEETING).capitalize()}: {chance}."
        for label, chance in lines.items()
        if label.removeprefix(_MEETING).startswith(limits)
    ]:
        flow.field(_MEETING.strip(), " ".join(chances))


def _write_years(flow: Flow, run: RiskRun) -> None:
    columns, budget = by_year.annual_columns(run), f"{percentile_label(run.confidence)} budget"
    formats = {budget: run.cost_format, "Funding": run.cost_format}
    formats[by_year.CHANCE] = by_year.CHANCE_FORMAT
    with flow.part(run.in_money("By fiscal year", True)):
        for first in range(0, len(columns["Year"]), _MOST_YEARS):
            years = slice(first, first + _MOST_YEARS)
            flow.table([["Fiscal year", *columns["Year"][years]]], [TEXT, "0"])
            for name in (name for name in formats if name in columns):
                flow.cell(flow.row, 0, name, TEXT)
                for column, value in enumerate(columns[name][years], 1):
                    flow.cell(flow.row, column, value, formats[name])
                flow.row += 1


def _changes(run: RiskRun) -> str:
    _, first, *steps, last = run.changes
    moves = [f"{step[0].lower()} {'+' * (step[-2] >= 0)}{run.as_text(step[-2])}" for step in steps]
    return (
        f"{changes.headline(run)} was {run.as_text(first[-2])} and is {run.as_text(last[-2])}: "
        f"{', '.join(moves) or 'nothing has changed'}. See Changes."
    )


def _trust(run: RiskRun) -> str:
    plan = run.simulation.plan
    lines = pluralise(len(plan.correlated) + len(plan.pairs), "uncertain line")
    risks = sum(risk.status == OPEN for risk in plan.risks)
    sentences = [
        f"It allows only for the ranges of {lines} "
        f"and for {pluralise(risks, 'open risk')}, with a correlation of "
        f"{run.settings['Correlation']:g} unless the Correlation sheet shows another."
    ]
    models = {name: model for name, model in run.models.items() if isinstance(model, Model)}
    if covered := [f"{coverage(model):.0%} for {name}" for name, model in models.items()]:
        sentences.append(
            "A model's P10 to P90 should hold 80% of the past projects held out from it, and held "
            f"{join_names(covered, 4)}."
        )
    return " ".join(sentences)
