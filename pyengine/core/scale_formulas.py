"""The working scale as a reviewer sees it: ln(cost), with no unit, or asinh(target / unit)."""

import math

from pyengine.core.working_scale import WorkingScale


def origin(scale: WorkingScale) -> float:
    """What to add to a position on the working scale before showing it."""
    return math.log(scale.unit) if scale.form == "log" else 0.0


def forward_text(scale: WorkingScale, amount: str) -> str:
    return f"LN({amount})" if scale.form == "log" else f"ASINH({amount}/{scale.unit:.15G})"


def inverse_text(scale: WorkingScale, working: str) -> str:
    """A spreadsheet formula, without its equals sign."""
    if scale.form == "log":
        return f"EXP({working})"
    amount = f"{scale.unit:.15G}*SINH({working})"
    return f"MAX(0,{amount})" if scale.never_negative else amount
