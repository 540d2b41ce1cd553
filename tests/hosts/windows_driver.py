"""Runs under wine: the installed add-in's VBA, with the real registry, DLL and xlwings server."""

import ctypes
import os
import signal
import subprocess
import time
import winreg
from functools import partial
from pathlib import Path

import pythoncom
import win32con
import win32gui
from win32com.client import dynamic

from tests.hosts import variants
from tests.hosts.remote import serve
from tests.hosts.vba import Addin


class Windows:
    def __init__(self):
        self.jobs, self.starts = [], 0

    def get_setting(self, product, section, name):
        key = rf"Software\VB and VBA Program Settings\{product}\{section}"
        try:
            with winreg.OpenKey(winreg.HKEY_CURRENT_USER, key) as opened:
                return winreg.QueryValueEx(opened, name)[0]
        except FileNotFoundError:
            return ""

    def load_library(self, path):
        self.dll = path
        return int(ctypes.windll.kernel32.LoadLibraryA(path.encode("mbcs")) != 0)

    def activate(self, command, mode):
        self.starts += mode == 1
        result = variants.Variant()
        dll = ctypes.WinDLL(Path(self.dll).name)  # by name alone, as a Declare finds it
        dll.XLPyDLLActivateAuto(ctypes.byref(result), command.encode("mbcs"), mode)
        if result.kind != variants.DISPATCH:
            return variants.unpacked(result) if result.kind == variants.BSTR else ""
        self.server = result.value.pointer
        return partial(variants.call, self.server, "CallUDF")

    def error(self, number):
        return variants.Error(number)

    def shell(self, command):
        self.jobs.append(subprocess.Popen(command))


class Driver(Addin):
    def __init__(self):
        start = Path(os.environ["APPDATA"], "Microsoft", "Excel", "XLSTART")
        super().__init__(start / "Costgrove.xlam", Windows())

    def starts(self):
        return self.system.starts

    def kill_server(self):
        server = dynamic.DumbDispatch(
            pythoncom.ObjectFromAddress(self.system.server, pythoncom.IID_IDispatch)
        )
        server._FlagAsMethod("Var", "Eval")
        os.kill(server.Var(server.Eval("__import__('os').getpid()")), signal.SIGTERM)
        time.sleep(0.5)

    def finish_job(self):
        """Waits for the last button's job. Gives the text of its message box, if it shows one."""
        job, texts = self.system.jobs.pop(), []
        deadline = time.monotonic() + 240
        while job.poll() is None:
            assert time.monotonic() < deadline, "the job did not end"
            time.sleep(0.3)
            if box := win32gui.FindWindow(None, "Costgrove"):
                time.sleep(0.3)
                texts.append(win32gui.GetDlgItemText(box, 0xFFFF))
                win32gui.PostMessage(box, win32con.WM_CLOSE, 0, 0)
                job.wait(30)
        return texts


serve(Driver())
