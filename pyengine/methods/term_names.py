"""The names of terms, as equations and rules show them."""

from collections.abc import Iterable, Sequence

from pyengine.core import FIRST_LEVEL, NOT_APPLICABLE_STATE, PLAIN_STATE, Driver, Terms


def term_name(driver: Driver, state: int) -> str:
    """Return a term's name, such as "Weight" or "[Site is North]"."""
    if state >= FIRST_LEVEL:
        return f"[{driver.column} is {driver.levels[state - FIRST_LEVEL]}]"
    if state != PLAIN_STATE:
        phrase = "does not apply" if state == NOT_APPLICABLE_STATE else "is unknown"
        return f"[{driver.column} {phrase}]"
    if driver.kind == "word":
        return f"[{driver.column} has '{driver.levels[0]}']"
    if driver.kind != "rating":
        return driver.column
    is_switch = len(driver.levels) == 2
    return f"[{driver.column} is {driver.levels[1]}]" if is_switch else f"rank({driver.column})"


def notation(names: Sequence[str], drivers: Iterable[Driver]) -> str:
    """Return the sentences that explain any brackets and ranks in these names."""
    words = " A statement in square brackets is 1 if true, and 0 if not."
    words *= any(name.startswith("[") for name in names)
    scales: dict[tuple[str, ...], list[str]] = {}
    for driver in drivers:
        if f"rank({driver.column})" in names:
            scales.setdefault(driver.levels, []).append(driver.column)
    for levels, columns in scales.items():
        words += f" The rank of {', '.join(columns)} counts from 0 along: {', '.join(levels)}."
    return words


def term_names(terms: Terms, drivers: Sequence[Driver]) -> list[str]:
    """Return the name of each column of a design matrix, before it is standardised."""
    scaler, names = terms.standardiser, []
    for index, is_logged, shift in zip(scaler.drivers, scaler.logged, scaler.shift, strict=True):
        name = term_name(drivers[index], PLAIN_STATE) + f" + {shift:.6g}" * bool(shift)
        names.append(f"ln({name})" if is_logged else name)
    indicators = zip(terms.indicator_driver, terms.indicator_state.tolist(), strict=True)
    return names + [term_name(drivers[index], state) for index, state in indicators]
