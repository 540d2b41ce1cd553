"""Currency signs from Unicode, and codes and local symbols from CLDR, which Babel supplies."""

import unicodedata
from contextlib import suppress
from functools import cache

# Later code points hold only compatibility forms and historic signs.
SIGNS = "".join(c for c in map(chr, range(0x2100)) if unicodedata.category(c) == "Sc")
_SIGN_OF_CODE = {"USD": "$", "US$": "$", "EUR": "€", "GBP": "£", "JPY": "¥", "INR": "₹"}
_WITHDRAWN_SINCE = (2010,)  # older codes, such as ARM and SIT, are likelier to start an ID


def usual_sign(currency: str) -> str:
    """Return the one spelling by which a currency is compared: $ for USD and US$."""
    return _SIGN_OF_CODE.get(currency, currency)


def is_currency_code(text: str) -> bool:
    """Return whether text is the ISO 4217 code of a current or recent currency."""
    return text in _SIGN_OF_CODE or (len(text) == 3 and text.isupper() and text in _codes())


def is_local_symbol(text: str) -> bool:
    """Return whether a country writes its currency so, as in Rp or RM. The first call is slow."""
    return text.rstrip(".") in _local_symbols()


@cache
def _currencies_by_country() -> dict[str, list[str]]:
    from babel.core import get_global

    return {
        country: [
            code for code, _, end, tender in used if tender and (not end or end > _WITHDRAWN_SINCE)
        ]
        for country, used in get_global("territory_currencies").items()
    }


@cache
def _codes() -> frozenset[str]:
    return frozenset(code for codes in _currencies_by_country().values() for code in codes)


@cache
def _local_symbols() -> frozenset[str]:
    from babel import Locale, UnknownLocaleError

    symbols = set()
    for country, codes in _currencies_by_country().items():
        with suppress(UnknownLocaleError):
            local = Locale.parse(f"und_{country}").currency_symbols  # its main language
            symbols |= {local.get(code, code).rstrip(".") for code in codes}
    return frozenset(symbols)
