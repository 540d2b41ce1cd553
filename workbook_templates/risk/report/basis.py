"""The basis of a budget: what a reviewer signs, and needs in order to repeat the run."""

import hashlib
import json

from pyengine import Model
from pyengine.risk import MONTHS, date_text, percentile_label
from pyengine.table import cell_text, is_blank, pluralise
from workbook_templates.report import basis
from workbook_templates.report.sign_off import begin_basis
from workbook_templates.risk.layout import CORRELATION
from workbook_templates.risk.running import RiskRun
from workbook_templates.writing import styles
from workbook_templates.writing.book import Book

_ALWAYS = "The budget allows only for the ranges, models and risks on Inputs."


def write_basis(book: Book, run: RiskRun) -> None:
    """Write the Basis sheet."""
    flow = begin_basis(book, "the budget", run.settings["About"] or "")
    simulation, plan = run.simulation, run.simulation.plan
    with flow.part("Budget"):
        at, budget = percentile_label(run.confidence), simulation.percentile(run.confidence)
        for name, amount in (("Point estimate", simulation.point_estimate), (f"{at} cost", budget)):
            flow.field(run.in_units(name), styles.as_text(amount, run.cost_format))
    with flow.part("Inputs"):
        sizes = {"element": plan.wbs.elements, "risk": plan.risks, "task": plan.schedule.tasks}
        flow.field("Lines", ", ".join(pluralise(len(each), noun) for noun, each in sizes.items()))
        flow.field("Fingerprint (SHA-256)", _fingerprint(run))
    with flow.part("Simulation"):
        flow.field("Trials", f"{len(simulation.total):,}, by Latin hypercube")
        flow.field("Seed", str(simulation.seed))
        has_others = plan.modelled or len(_filled(run, CORRELATION.sheet)) > 1
        others = ", but for the pairs that Correlation shows otherwise" if has_others else ""
        default = f"{run.settings['Correlation']:g} between all uncertain lines{others}"
        flow.field("Rank correlation", default)
        if common := run.settings["Model correlation"]:
            flow.field("Model correlation", f"{common:g}, added to what each model implies")
    if simulation.is_phased or simulation.calendar.start_date:
        with flow.part("Dates"):
            flow.field("Fiscal year starts in", MONTHS[simulation.calendar.first_month - 1])
            for label in ("Base year", "Start date", "Status date"):
                flow.field(label, date_text(date) if (date := run.settings[label]) else "None")
    with flow.part("Cautions"):
        for line in (*simulation.notes, _ALWAYS):
            flow.say(line, styles.CAUTION)


def _filled(run: RiskRun, table: str) -> list[dict[str, str]]:
    """Return each row's non-blank cells by heading, starting with the header row."""
    rows = run.inputs[table].rows
    pairs = (zip(rows[0], row, strict=False) for row in rows if not all(map(is_blank, row)))
    return [{cell_text(h): cell_text(c) for h, c in row if not is_blank(c)} for row in pairs]


def _fingerprint(run: RiskRun) -> str:
    """Return a hash of the input tables and of each model's history."""
    tables = {name: _filled(run, name)[1:] for name in run.inputs}
    histories = {
        name: basis.fingerprint(model.history)
        if isinstance(model, Model)
        else [(lot.first, lot.last, lot.cost) for lot in model.fitted_lots]
        for name, model in run.models.items()
    }
    return hashlib.sha256(json.dumps([tables, histories], sort_keys=True).encode()).hexdigest()
