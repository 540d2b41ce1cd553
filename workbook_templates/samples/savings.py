"""Synthetic savings projects, with the inputs of Boeing's BPD$aves sheet (ICEAA 2017)."""

import math
from random import Random

from workbook_templates.samples.sample import Records, Sample

RATINGS = {
    "Team experience": ("Low", "Medium", "High", "Expert"),
    "Gated process rigor": ("None", "Weak", "Medium", "Strong"),
    "Lean+ rigor": ("None", "Weak", "Medium", "Strong"),
    "Integration complexity": ("Low", "Medium", "High"),
    "FRP": ("Low", "Medium", "High"),
    "Parts in system": ("Small", "Medium", "Large"),
    "OPD maturity": ("Low", "Medium", "High"),
    "Leadership OPD experience": ("Low", "Medium", "High"),
    "Project duration": ("Quick", "Short", "Long"),
    "Gate start": ("Early", "Middle", "Late"),
    "Program size": ("Small", "Medium", "Large"),
}
NOT_FOR_RCM = ("OPD maturity", "Leadership OPD experience")
HEADER = ("Project", "Method", "Business unit", "Method used before", "WBS level", *RATINGS)
TYPICAL_SAVING = {"dfv": 0.09, "opd": 0.16, "rcm": 0.05}
# The log of the factor on savings, from a rating's lowest level to its highest.
EFFECTS = {
    "Team experience": 0.6,
    "Gated process rigor": 0.4,
    "Integration complexity": -0.4,
    "OPD maturity": 0.5,
    "Gate start": -0.9,
}


def history() -> Records:
    """Return the past projects, as records."""
    random = Random(2017)
    return [_past_project(f"S-{number:03}", random) for number in range(1, 91)]


def _past_project(name: str, random: Random) -> dict[str, str | float]:
    method = random.choice(list(TYPICAL_SAVING))
    used_before = random.choice(("Yes", "No"))
    project: dict[str, str | float] = {
        "Project": name,
        "Method": method,
        "Business unit": random.choice(("Commercial", "Defense", "Services")),
        "Method used before": used_before,
        "WBS level": random.randint(1, 5),
    }
    log_factor = random.gauss(0.1 if used_before == "Yes" else -0.1, 0.2)
    for column, levels in RATINGS.items():
        if method == "rcm" and column in NOT_FOR_RCM:
            project[column] = "NULL"
            continue
        rank = random.randrange(len(levels))
        log_factor += EFFECTS.get(column, 0) * (rank / (len(levels) - 1) - 0.5)
        project[column] = "NULL" if random.random() < 0.02 else levels[rank]
    # The added noise lets an occasional project cost more than it saved.
    impact = random.gauss(0, 0.012) - TYPICAL_SAVING[method] * math.exp(log_factor)
    return project | {"Cost impact": round(impact, 3)}


def _new_project(name: str, wbs_level: int, choices: str, ratings: str) -> dict[str, str | float]:
    values: list[str | float] = [name, *choices.split(), wbs_level, *ratings.split()]
    return dict(zip(HEADER, values, strict=True))


SAVINGS = Sample(
    name="savings",
    about="Synthetic data: 90 generated improvement projects, with the inputs of Boeing's "
    "BPD$aves model (Mourikas, King and Nelson, ICEAA 2017). A negative impact is a saving.",
    target="Cost impact",
    target_format="0.0%",
    budget=-0.06,
    history=history,
    projects=[
        _new_project(
            "Wing rib", 4, "dfv Defense No",
            "Medium Medium None Medium Medium Small Low Low Short Middle Small",
        ),
        _new_project(
            "Avionics bay", 2, "opd Defense Yes",
            "High Strong Weak Medium Medium Large High Medium Quick Early Small",
        ),
        _new_project(
            "Cargo door", 4, "rcm Commercial No",
            "Expert Weak Weak Medium High Small NULL NULL Quick Middle Large",
        ),
        _new_project(
            "Fuel pump", 3, "opd Services Yes",
            "NULL Medium Medium High Low Medium Medium High Long Late Medium",
        ),
    ],
    columns=[
        {"Column": "Method", "Role": "method"},
        *(
            {
                "Column": column,
                "Type": "rating",
                "Order": ", ".join(levels),
                "Applies to": "dfv, opd" if column in NOT_FOR_RCM else "",
            }
            for column, levels in RATINGS.items()
        ),
    ],
)  # fmt: skip
