"""Reaches the server through the xlwings DLL as the VBA does, so that doctor can try it."""

import ctypes
from pathlib import Path
from typing import Any

START, STOP = 1, -1
_VT_BSTR, _VT_DISPATCH = 8, 9


class _Variant(ctypes.Structure):
    _fields_ = (
        ("kind", ctypes.c_ushort),
        ("reserved", ctypes.c_ushort * 3),
        ("pointer", ctypes.c_void_p),
        ("record", ctypes.c_void_p),
    )


def activate(dll: Path, command: str, mode: int) -> Any:
    """Start or stop the server. Return its IDispatch, or else the DLL's error message."""
    import pythoncom

    result = _Variant()
    library = ctypes.WinDLL(str(dll))  # type: ignore[attr-defined, unused-ignore]
    library.XLPyDLLActivateAuto(ctypes.byref(result), command.encode("mbcs"), mode)
    if result.kind == _VT_DISPATCH:
        return pythoncom.ObjectFromAddress(result.pointer, pythoncom.IID_IDispatch)
    return ctypes.wstring_at(result.pointer) if result.kind == _VT_BSTR else ""


def call_udf(server: Any, *arguments: Any) -> Any:
    """Invoke the server's CallUDF method, and return its result."""
    import pythoncom

    return server.Invoke(
        server.GetIDsOfNames("CallUDF"), 0, pythoncom.DISPATCH_METHOD, True, *arguments
    )
