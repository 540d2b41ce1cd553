"""The working scale as spreadsheet formulas: LN(cost), or ASINH(target / unit)."""

import math

from pyengine.core.working_scale import WorkingScale


def origin(scale: WorkingScale) -> float:
    """Return what to add to a working-scale value so that it matches `forward_text`."""
    return math.log(scale.unit) if scale.form == "log" else 0.0


def forward_text(scale: WorkingScale, amount: str) -> str:
    """Return the formula, without its equals sign, that transforms `amount`."""
    if scale.form == "linear":
        return amount
    return f"LN({amount})" if scale.form == "log" else f"ASINH({amount}/{scale.unit:.15G})"


def inverse_text(scale: WorkingScale, working: str) -> str:
    """Return the formula, without its equals sign, that turns `working` back into an amount."""
    if scale.form == "log":
        return f"EXP({working})"
    amount = f"{scale.unit:.15G}*SINH({working})" if scale.form == "asinh" else working
    return f"MAX(0,{amount})" if scale.never_negative else amount
