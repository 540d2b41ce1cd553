"""Synthetic experimentation projects, with attributes like Boeing's Co$t-X (ICEAA 2017)."""

import math
from random import Random

from workbook_templates.samples.sample import Records, Sample

GRADES = ("E", "D", "C", "C+", "B-", "B", "B+", "A")
# The log of the factor on cost, from the worst grade to the best.
GRADE_EFFECTS = {
    "Model reuse": -0.6,
    "Tool reuse": -0.4,
    "Integration reuse": -0.2,
    "Environment reuse": -0.2,
    "Program reuse": 0.0,
    "Data reuse": -0.1,
    "Analysis reuse": 0.0,
    "Individual experience": -0.4,
    "Team dynamics": -0.2,
}
TYPE_FACTORS = {"Analysis": 1.0, "Modeling": 1.3, "Experiment": 1.8}
HEADER = ("Project", "Type", "Setting", "Systems", "Measures", "Sites", "Months", *GRADE_EFFECTS)


def history() -> Records:
    """Return the past projects, as records."""
    random = Random(70)
    return [_past_project(f"X-{number:02}", random) for number in range(1, 71)]


def _past_project(name: str, random: Random) -> dict[str, str | float]:
    kind = random.choice(list(TYPE_FACTORS))
    setting = random.choice(("Constructive", "Constructive", "Virtual", "Live"))
    systems = max(1, round(random.lognormvariate(1.8, 0.6)))
    sites, months = random.randint(1, 5), random.randint(3, 18)
    grades = {column: random.choice(GRADES) for column in GRADE_EFFECTS}
    log_factor = random.gauss(0, 0.2) + sum(
        GRADE_EFFECTS[column] * (GRADES.index(grade) / (len(GRADES) - 1) - 0.5)
        for column, grade in grades.items()
    )
    cost = 18 * TYPE_FACTORS[kind] * systems**0.45 * months**0.8 * math.exp(log_factor)
    if setting == "Live":
        cost *= 1 + 0.2 * sites
    values: list[str | float] = [name, kind, setting, systems, random.randint(0, 6), sites, months]
    return dict(zip(HEADER, values, strict=False)) | grades | {"Cost ($K)": round(cost)}


def _new_project(*values: str | float, grades: str) -> dict[str, str | float]:
    return dict(zip(HEADER, (*values, *grades.split()), strict=True))


PROJECT_COST = Sample(
    name="project-cost",
    about="Synthetic data: 70 generated experimentation projects, graded E (worst) to A (best), "
    "in the style of Boeing's Co$t-X model (Mourikas, King and Nelson, ICEAA 2017).",
    target="Cost ($K)",
    target_format='"$"#,##0',
    history=history,
    projects=[
        _new_project("Radar study", "Analysis", "Constructive", 4, 2, 1, 5,
                    grades="A B B A B B+ A B B"),
        _new_project("Network model", "Modeling", "Virtual", 10, 4, 2, 10,
                    grades="C B- C B C C+ B B+ B"),
        _new_project("Field trial", "Experiment", "Live", 8, 5, 4, 14,
                    grades="D C C D B C C B C+"),
        _new_project("Fleet exercise", "Experiment", "Live", 12, 6, 3, 24,
                    grades="B B C+ C B B B A B+"),
    ],
    columns=[
        {"Column": column, "Type": "rating", "Order": ", ".join(GRADES)} for column in GRADE_EFFECTS
    ],
)  # fmt: skip
