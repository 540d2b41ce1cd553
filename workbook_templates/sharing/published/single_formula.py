"""A model's estimate as one formula, over cells that the analyst names."""

import re
from collections.abc import Collection, Iterable, Mapping

from pyengine import InputError, Model
from pyengine.core import FIRST_LEVEL, NOT_APPLICABLE_STATE
from pyengine.table import ColumnEncoder, Schema, join_names, name_key, quote
from workbook_templates.sharing.published import expressions as xl
from workbook_templates.sharing.published.expressions import COMPARISON, Expression, literal
from workbook_templates.sharing.published.methods.table import estimate
from workbook_templates.sharing.published.steps import MOST_CHARACTERS, FormulaBuilder, NoFormulas
from workbook_templates.sharing.published.terms import Input, with_spans
from workbook_templates.sharing.spellings import number_test

_SHEET = r"(?:[\w.]+|'(?:[^'\[\]/\\]|'')+')!"
_REFERENCE = re.compile(rf"(?:{_SHEET})?(?:\$?[A-Za-z]{{1,3}}\$?\d+|[^\W\d][\w.]*)")
# A placeholder for a driver's cell, replaced at the end. No category can contain NUL.
_PLACE = re.compile("\0(\\d+)\0")


def formula_text(model: Model, cells: Mapping[str, str]) -> str:
    """Return one formula for the model's estimate, or raise InputError if there is none.

    `cells` maps each driver's name to the address or defined name of its cell.
    """
    schema, work = model.schema, FormulaBuilder()
    inputs: dict[int, Input] = {}
    guards = []
    for index, encoder in enumerate(schema.encoders):
        given, guard = _read(schema, encoder, _place(index))
        inputs |= {slot: Input(schema.drivers[slot], *given) for slot in encoder.slots}
        guards.append(guard)
    try:
        value = estimate(
            work, model, with_spans(work, schema, [inputs[slot] for slot in sorted(inputs)])
        )
    except NoFormulas as reason:
        raise InputError(
            f"There is no formula, as {reason}. Choose cer, network or cocomo, or use costgrove "
            "publish."
        ) from None
    conditions = [condition.text for condition in work.conditions if not condition.is_constant(1)]
    used = sorted(set(map(int, _PLACE.findall("".join([value.text, *conditions])))))
    tests = dict.fromkeys([*(test for index in used for test in guards[index]), *conditions])
    text = f"=IF(AND({','.join(tests)}),{value.text},NA())" if tests else f"={value.text}"
    needed = {index: schema.encoders[int(index)] for index in _PLACE.findall(text)}
    references = dict(zip(needed, _references(needed.values(), cells), strict=True))
    text = _PLACE.sub(lambda found: references[found[1]], text)
    if len(text) > MOST_CHARACTERS:
        raise InputError(
            f"The formula has {len(text):,} characters, and a cell holds {MOST_CHARACTERS:,}. Use "
            "fewer drivers or nodes, or costgrove publish."
        )
    return text


def _place(index: int) -> str:
    return f"\0{index}\0"


def _references(encoders: Collection[ColumnEncoder], cells: Mapping[str, str]) -> list[str]:
    given = {name_key(name): cell.strip().removeprefix("=") for name, cell in cells.items()}
    found = {encoder.name: given.get(name_key(encoder.name), "") for encoder in encoders}
    if text_drivers := [encoder.name for encoder in encoders if encoder.words]:
        raise InputError(
            f'A formula cannot pick the words out of "{text_drivers[0]}". Set it to ignore.'
        )
    if lacking := [name for name, cell in found.items() if not cell]:
        raise InputError(
            f'Name a cell for {join_names(lacking, 12)}: its address as text, such as "B2".'
        )
    for name, cell in found.items():
        if not _REFERENCE.fullmatch(cell):
            raise InputError(
                f"The cell for {name} is {quote(cell)}. Give one cell's address or name as text, "
                'such as "B2", not its value.'
            )
    return list(found.values())


def _texts(texts: Iterable[str]) -> str:
    return ",".join('"' + text.replace('"', '""') + '"' for text in texts)


def _is_among(cell: str, levels: Iterable[str]) -> Expression:
    return Expression(f'SUMPRODUCT(1*({cell}&""={{{_texts(levels)}}}))>0', precedence=COMPARISON)


def _read(schema: Schema, encoder: ColumnEncoder, cell: str) -> tuple[tuple, list[str]]:
    """Return an Input's (number, is_known, is_in), and the conditions that its cell must meet."""
    greyed, method = literal(0), schema.encoders[0]
    if others := [n for k, n in enumerate(method.levels) if k not in (encoder.applies_to or [k])]:
        greyed = _is_among(_place(0), others)
    number, guards = Expression(cell), [f"ISNUMBER({cell})", *number_test(encoder, cell)]
    if encoder.blank == "none":
        is_blank = Expression(f'{cell}&""=""', precedence=COMPARISON)
        number, guards = Expression(f"N({cell})"), [f"OR({is_blank.text},ISNUMBER({cell}))"]
        greyed = greyed + is_blank.as_number() if encoder.scale else greyed
    if encoder.scale:
        ranks = ",".join(map(str, range(len(encoder.levels))))
        number = Expression(f'SUMPRODUCT(({cell}&""={{{_texts(encoder.levels)}}})*{{{ranks}}})')
        guards = [_is_among(cell, encoder.levels).text]
    if not greyed.is_constant(0):
        guards = [f"IF({greyed.text},TRUE,AND({','.join(guards)}))"]

    def is_in(state: int) -> Expression:
        if state < FIRST_LEVEL:
            return greyed if state == NOT_APPLICABLE_STATE else literal(0)
        text = f'{cell}&""={_texts([encoder.levels[state - FIRST_LEVEL]])}'
        return xl.IF(greyed, 0, Expression(text, precedence=COMPARISON))

    return (number, xl.IF(greyed, 0, 1), is_in), guards
