"""Settings as analysts type them: a method's options, confidence and percentile levels."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import NoReturn

from pyengine.core.distribution import TAIL
from pyengine.errors import InputError

Setting = bool | int | float | str
DEFAULT_CONFIDENCE = 0.7
_SWITCH = {"true": True, "yes": True, "on": True, "1": True, "1.0": True} | dict.fromkeys(
    ["false", "no", "off", "0", "0.0"], False
)


def plain_name(name: object) -> str:
    """Return a name in lower case, with single spaces and no underscores."""
    return " ".join(str(name).replace("_", " ").lower().split())


def _number(given: object) -> float:
    """The number, or NaN, which fails every range check."""
    try:
        return float(str(given))
    except ValueError:
        return float("nan")


@dataclass(frozen=True)
class Option:
    """One option of a method. The type of `default` says whether it is a switch, number or text."""

    name: str
    default: Setting
    help: str
    limits: tuple[float, float] = (0, 0)
    choices: tuple[str, ...] = ()
    names_a_target: bool = False  # its value is a column that the method estimates too

    def read(self, given: object) -> Setting:
        """Return the option's value from what was typed, or raise InputError."""
        if isinstance(self.default, str):
            return self._choice(given) if self.choices else _names(given)
        if not isinstance(self.default, bool):
            return self._number(given)
        if plain_name(given) not in _SWITCH:
            self._refuse(given, "yes or no")
        return _SWITCH[plain_name(given)]

    def _choice(self, given: object) -> str:
        word = plain_name(given).removesuffix(".0")  # a cell holds 81 as a number
        if word in _SWITCH and "yes" in self.choices:
            return "yes" if _SWITCH[word] else "no"
        if word not in self.choices:
            self._refuse(given, f"one of: {', '.join(self.choices)}")
        return word

    def _number(self, given: object) -> float:
        number, (least, most) = _number(given), self.limits
        is_whole = isinstance(self.default, int)
        if not least <= number <= most or (is_whole and not number.is_integer()):
            kind = "whole number" if is_whole else "number"
            self._refuse(given, f"a {kind} from {least:,} to {most:,}")
        return int(number) if is_whole else number

    def _refuse(self, given: object, wanted: str) -> NoReturn:
        raise InputError(f"The option '{plain_name(self.name)}' is '{given}'. Give {wanted}.")


def _names(given: object) -> str:
    """Column names as one text. Python may give a list, and a cell holds 2020 as a number."""
    if isinstance(given, list | tuple):
        return "; ".join(map(_names, given))
    return f"{given:.15g}" if isinstance(given, float) else str(given).strip()


SEED = Option("seed", 0, "Starts the random draws: one seed, one set of numbers.", (0, 10**9))


def read_options(options: Iterable[Option], given: Mapping[str, object]) -> dict[str, Setting]:
    """Return every option's value: as given, or else its default."""
    known = {plain_name(option.name): option for option in options}
    settings = {option.name: option.default for option in known.values()}
    for name, value in given.items():
        if plain_name(name) not in known:
            raise InputError(f"This method has no option '{name}'. It has: {', '.join(known)}.")
        if value is not None:
            option = known[plain_name(name)]
            settings[option.name] = option.read(value)
    return settings


def read_share(given: object) -> float:
    """Return 0.7 for 70, 0.7 or "70%", and NaN for anything that is not a number.

    A bare number under 2 is already a share, so 1.2 is 120%.
    """
    text = str(given).strip()
    number = _number(text.removesuffix("%"))
    return round(number / 100 if number >= 2 or text.endswith("%") else number, 12)


def read_confidence(given: object) -> float:
    """Return the confidence of an interval as a share. Blank gives the default, 70%."""
    if given is None or given == "":
        return DEFAULT_CONFIDENCE
    confidence = read_share(given)
    if not 0 < confidence <= 1 - 2 * TAIL:
        raise InputError(
            f"The confidence is '{given}'. Give one above 0% and up to {1 - 2 * TAIL:.1%}, "
            "such as 70%."
        )
    return confidence


def read_level(given: object) -> float:
    """Return the level of a percentile as a share."""
    level = read_share(given)
    if not TAIL <= level <= 1 - TAIL:
        shown = "blank" if given is None else f"'{given}'"
        raise InputError(
            f"The percentile is {shown}. Give one from {TAIL:.1%} to {1 - TAIL:.1%}, such as 80%."
        )
    return level
