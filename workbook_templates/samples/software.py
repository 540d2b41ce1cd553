"""Synthetic software projects, rated on some of COCOMO II's cost drivers."""

from random import Random

from pyengine.methods.cocomo import COST_DRIVERS, RATINGS, cocomo_ii
from workbook_templates.samples.sample import Records, Sample

DRIVERS = ("PREC", "PMAT", "RELY", "CPLX", "TIME", "ACAP", "PCAP", "APEX", "TOOL", "SCED")
HEADER = ("Project", "KSLOC", *DRIVERS)
TARGET = "Person-months"
LOCAL_FACTOR = 1.3  # this organisation needs more effort than the published model says
SCALES = {
    name: [rating for rating, value in zip(RATINGS, COST_DRIVERS["ii"][name], strict=True) if value]
    for name in DRIVERS
}


def history() -> Records:
    """Return the past projects, as records."""
    random = Random(2000)
    return [_past_project(f"SW-{number:02}", random) for number in range(1, 41)]


def _past_project(name: str, random: Random) -> dict[str, str | float]:
    ksloc = round(random.lognormvariate(3.3, 0.9), 1)
    ratings = {driver: random.choice([*SCALES[driver], "Nominal"]) for driver in DRIVERS}
    effort = LOCAL_FACTOR * cocomo_ii(ksloc, ratings.items()).effort * random.lognormvariate(0, 0.2)
    return {"Project": name, "KSLOC": ksloc, **ratings, TARGET: round(effort, 1)}


def _new_project(name: str, ksloc: float, **ratings: str) -> dict[str, str | float]:
    return {"Project": name, "KSLOC": ksloc, **dict.fromkeys(DRIVERS, "Nominal"), **ratings}


SOFTWARE = Sample(
    name="software",
    about="Synthetic data: 40 generated software projects, estimated by Boehm's COCOMO II.2000 "
    "calibrated to them. COST_COCOMO2 gives the published model's effort and schedule.",
    target=TARGET,
    target_format="#,##0",
    history=history,
    projects=[
        _new_project("Ground station", 60),
        _new_project("Flight software", 35, RELY="Very high", CPLX="Very high", TIME="High"),
        _new_project("Test tools", 12, PREC="High", RELY="Low", TOOL="High", SCED="Low"),
    ],
    columns=[
        {"Column": name, "Type": "rating", "Order": ", ".join(SCALES[name])} for name in DRIVERS
    ],
    options=[["Method", "cocomo"]],
)
