"""Calls CallUDF with the variants that VBA would pass, which pywin32 cannot build: it has no way
to send an error cell, or an array whose bounds start at 1."""

import ctypes
from ctypes import POINTER, Structure, Union, byref, c_long, c_ulong, c_ushort, c_void_p
from dataclasses import dataclass

EMPTY, I4, R8, BSTR, DISPATCH, ERROR, BOOL, VARIANT = 0, 3, 5, 8, 9, 10, 11, 12
ARRAY = 0x2000
oleaut = ctypes.WinDLL("oleaut32")
oleaut.SysAllocString.restype = oleaut.SafeArrayCreate.restype = c_void_p


@dataclass
class Error:
    number: int


class Value(Union):
    _fields_ = (
        ("long", c_long),
        ("real", ctypes.c_double),
        ("pointer", c_void_p),
        ("_", c_long * 4),
    )


class Variant(Structure):
    _fields_ = (("kind", c_ushort), ("reserved", c_ushort * 3), ("value", Value))


class Parameters(Structure):
    _fields_ = (
        ("given", POINTER(Variant)),
        ("_", c_void_p),
        ("count", c_ulong),
        ("named", c_ulong),
    )


def variant(kind, **value):
    return Variant(kind, value=Value(**value))


def packed(value):
    """A tuple of tuples is a range's Value2, and any other tuple is a VBA array."""
    if value is None:
        return variant(EMPTY)
    if isinstance(value, Error):
        return variant(ERROR, long=0x800A0000 + value.number)
    if isinstance(value, bool):
        return variant(BOOL, long=-value)
    if isinstance(value, int):
        return variant(I4, long=value)
    if isinstance(value, float):
        return variant(R8, real=value)
    if isinstance(value, str):
        return variant(BSTR, pointer=oleaut.SysAllocString(value))
    if isinstance(value[0], tuple):
        bounds = [len(value), 1, len(value[0]), 1]
        items = {(r, c): cell for r, row in enumerate(value, 1) for c, cell in enumerate(row, 1)}
    else:
        bounds, items = [len(value), 0], {(index,): each for index, each in enumerate(value)}
    array = oleaut.SafeArrayCreate(VARIANT, len(bounds) // 2, (c_long * 4)(*bounds))
    for place, item in items.items():
        oleaut.SafeArrayPutElement(c_void_p(array), (c_long * 2)(*place), byref(packed(item)))
    return variant(ARRAY | VARIANT, pointer=array)


def unpacked(given):
    if given.kind == ARRAY | VARIANT:
        array, last = c_void_p(given.value.pointer), c_long()
        assert oleaut.SafeArrayGetDim(array) == 1
        oleaut.SafeArrayGetUBound(array, 1, byref(last))
        items = [Variant() for _ in range(last.value + 1)]
        for index, item in enumerate(items):
            assert oleaut.SafeArrayGetElement(array, byref(c_long(index)), byref(item)) == 0
        return [unpacked(item) for item in items]
    if given.kind == BSTR:
        return ctypes.wstring_at(given.value.pointer)
    if given.kind == BOOL:
        return bool(given.value.long & 0xFFFF)
    return {I4: given.value.long, R8: given.value.real}[given.kind]


def call(server, name, *arguments):
    """By IDispatch, as VBA calls a late-bound object."""
    methods = ctypes.cast(server, POINTER(POINTER(c_void_p))).contents
    find = ctypes.WINFUNCTYPE(ctypes.HRESULT, *[c_void_p] * 6)(methods[5])
    invoke = ctypes.WINFUNCTYPE(ctypes.HRESULT, *[c_void_p] * 9)(methods[6])
    no_interface, member, result = bytes(16), c_long(), Variant()
    find(server, no_interface, byref(ctypes.c_wchar_p(name)), 1, 0, byref(member))
    given = [packed(each) for each in reversed(arguments)]
    parameters = Parameters((Variant * len(given))(*given), None, len(given), 0)
    failure, method_or_get = ctypes.create_string_buffer(64), 3
    how = no_interface, 0, method_or_get
    invoke(server, member.value, *how, byref(parameters), byref(result), failure, byref(c_long()))
    return unpacked(result)
