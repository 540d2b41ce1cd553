"""The usual rating scales, and recognising them from the levels that a column holds."""

import re
from collections.abc import Iterable, Sequence
from functools import lru_cache

from pyengine.table.cells.values import match_key

# Lowest first. Spellings of one level are joined by "|".
_LETTER_GRADES = ", ".join(letter + sign for letter in "FEDCBA" for sign in ("-", "", "+"))
_N_FOR_NOMINAL = (
    "Extra low|XL|EL, Very low|VL|V low, Low|L|Lo, Nominal|N|Nom|Medium|M|Normal|Average, "
    "High|H|Hi, Very high|VH|V high, Extra high|XH|EH"
)
_N_FOR_NONE = "N, VL, L, M, H, VH, XH"
_SCALE_TEXTS = (
    "No|N|0, Yes|Y|1",
    _N_FOR_NOMINAL,
    "None, Extra low|XL|EL, Very low|VL|V low, Low|L|Lo, Medium|M|Med|Mid|Moderate|Nominal|Nom"
    "|Normal|Average|Avg, High|H|Hi, Very high|VH|V high, Extra high|XH|EH|Extremely high|Extreme",
    _N_FOR_NONE,
    "Extra small|XS|Very small|VS|Tiny, Small|S, Medium|M|Med|Mid, Large|L|Big, "
    "Extra large|XL|Very large|VL|X large, XXL|Huge",
    "Very light, Light|Small, Medium|Moderate, Heavy, Very heavy|Super heavy",
    "Very short, Short, Medium, Long, Very long",
    "Very simple|Trivial, Simple, Moderate|Medium|Average, Complex, Very complex|Highly complex",
    "Very easy, Easy, Moderate|Medium|Average|Normal, Hard|Difficult, Very hard|Very difficult",
    "None, Very weak, Weak, Moderate|Medium, Strong, Very strong",
    "Very poor, Poor, Fair, Average, Good, Very good, Excellent",
    "None, Negligible, Minor, Moderate, Major, Severe|Critical",
    "Low, Medium|Moderate|Normal, High, Critical|Urgent",
    "None, Partial|Some, Full|All",
    "None, Novice|Beginner, Intermediate, Advanced|Experienced, Expert",
    "Junior, Mid|Intermediate, Senior, Principal",
    "Never, Rarely, Sometimes, Often, Always",
    "Strongly disagree, Disagree, Neutral, Agree, Strongly agree",
    _LETTER_GRADES,
)

Scale = tuple[tuple[str, ...], ...]  # the spellings of each rank
_SCALES: tuple[Scale, ...] = tuple(
    tuple(tuple(level.split("|")) for level in scale.split(", ")) for scale in _SCALE_TEXTS
)
_GRADES = _SCALES[_SCALE_TEXTS.index(_LETTER_GRADES)]
_COCOMO, _FROM_NONE = (_SCALES[_SCALE_TEXTS.index(text)] for text in (_N_FOR_NOMINAL, _N_FOR_NONE))
_JOINER = re.compile(r"[-_.](?=[a-z])")


@lru_cache(maxsize=4096)
def rating_key(level: str) -> str:
    """Return a level's `match_key`, also ignoring joiners, as in very_high or very-high."""
    return _JOINER.sub("", match_key(level))


def ranks_on(scale: Scale) -> dict[str, int]:
    """Map the `rating_key` of every spelling on a scale to its rank."""
    return {rating_key(name): rank for rank, names in enumerate(scale) for name in names}


_RANKS = [(scale, ranks_on(scale)) for scale in _SCALES]


def _matching_scales(levels: Iterable[str]) -> list[tuple[Scale, list[int]]]:
    keys = [rating_key(level) for level in levels]
    return [
        (scale, [ranks[k] for k in keys])
        for scale, ranks in _RANKS
        if ranks.keys() >= set(keys) and _n_fits_scale(scale, set(keys))
    ]


def _n_fits_scale(scale: Scale, keys: set[str]) -> bool:
    """N means nominal, as in COCOMO, unless there is another middle level: then it means none."""
    if scale is _COCOMO:
        has_other_middle = keys & {"m", "medium", "normal", "average"}
        return bool(keys & {"nominal", "nom"} or ("n" in keys and not has_other_middle))
    return scale is not _FROM_NONE or "m" in keys


def recognise_scale(levels: Sequence[str], known_to_be_rating: bool = False) -> tuple[str, ...]:
    """The levels from lowest to highest, or () where their order is unsure.

    L and M are unsure, as L may be low or large. So are plain A, B and C, which name kinds as
    often as grades.
    """
    orders = set()
    for scale, ranks in _matching_scales(levels) if len(levels) <= len(_GRADES) else ():
        if scale is not _GRADES or known_to_be_rating or any(map(_has_sign, levels)):
            one_per_rank = dict(zip(reversed(ranks), reversed(levels), strict=True))
            orders.add(tuple(one_per_rank[rank] for rank in sorted(one_per_rank)))
    order = orders.pop() if len(orders) == 1 else ()
    return order if len(order) > 1 else ()


def _has_sign(level: str) -> bool:
    return match_key(level)[-1] in "+-"


def whole_scale(order: Sequence[str]) -> Scale:
    """Return the standard scale that contains `order`, so that unseen levels have a rank too."""
    for scale, ranks in _matching_scales(order):
        if len(order) > 1 and ranks == sorted(set(ranks)):
            own = dict(zip(ranks, order, strict=True))
            return tuple(
                (own[rank], *names) if rank in own else names for rank, names in enumerate(scale)
            )
    return tuple((level,) for level in order)
