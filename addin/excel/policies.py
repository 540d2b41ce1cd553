"""The Office and Defender settings known to block the add-in, as the registry shows them."""

from collections.abc import Iterator

from addin.excel import registry_keys, settings
from addin.hosts import Check
from addin.hosts.environment import is_bundled

# 16.0 is every Office since 2016.
_OFFICE_ROOTS = [
    rf"{hive}\Software\{branch}Microsoft\Office\16.0"
    for hive in ("HKCU", "HKLM")
    for branch in ("Policies\\", "")
]
_OFFICE_SWITCHES = [
    ("Common", "vbaoff", "VBA is turned off for Office"),
    (r"Excel\Security", "disablealladdins", "Excel disables all add-ins"),
    (r"Excel\Security", "requireaddinsig", "Excel loads only signed add-ins"),
    (
        r"Excel\Security\Trusted Locations",
        "alllocationsdisabled",
        "Excel trusts no folder, XLSTART included",
    ),
]
_DEFENDER_ROOTS = [
    rf"HKLM\Software\{branch}Microsoft\Windows Defender" for branch in ("Policies\\", "")
]
_DEFENDER_RULES = {
    "d4f940ab-401b-4efc-aadc-ad5f3c50688a": "Office from creating child processes",
    "92e97fa1-2edf-4476-bdd6-9dd0b4dddc7b": "Win32 API calls from Office macros",
}
_BLOCK_OR_WARN = ("1", "6")
_WORKAROUND = (
    "Meanwhile, drop a workbook on the Costgrove shortcut on your desktop."
    if is_bundled()
    else "Meanwhile, costgrove new and costgrove run do the whole job without Excel."
)


def checks() -> list[Check]:
    """Return a failed check for each blocking policy that is set, or else one passed check."""
    blocks = [*_office(), *_defender(), *_disabled_after_a_crash()]
    return blocks or [Check("Policies", "none of those known to block the add-in is set")]


def _office() -> Iterator[Check]:
    for root in _OFFICE_ROOTS:
        for key, name, effect in _OFFICE_SWITCHES:
            if str(registry_keys.read(rf"{root}\{key}").get(name)) == "1":
                who = "Ask IT to lift it" if "Policies" in root else "Undo it in the Trust Center"
                yield Check("Policies", rf"{effect} ({root}\{key}\{name})", f"{who}. {_WORKAROUND}")


def _defender() -> Iterator[Check]:
    modes = set()
    for root in _DEFENDER_ROOTS:
        rules = registry_keys.read(rf"{root}\Windows Defender Exploit Guard\ASR\Rules")
        modes |= {f"{rule}={mode}" for rule, mode in rules.items()}
        # Intune writes them all in one value.
        managed = registry_keys.read(rf"{root}\Policy Manager").get("asrrules", "")
        modes |= set(str(managed).lower().split("|"))
    for rule, effect in _DEFENDER_RULES.items():
        if any(f"{rule}={mode}" in modes for mode in _BLOCK_OR_WARN):
            fix = f"Ask IT for an exclusion, if there is none. {_WORKAROUND}"
            yield Check("Policies", f"Defender blocks {effect} (rule {rule})", fix)


def _disabled_after_a_crash() -> Iterator[Check]:
    items = registry_keys.read(
        r"HKCU\Software\Microsoft\Office\16.0\Excel\Resiliency\DisabledItems"
    )
    name = settings.SHIPPED_ADDIN.name.lower().encode("utf-16-le")
    if any(isinstance(item, bytes) and name in item.lower() for item in items.values()):
        fix = "In Excel, enable it under File > Options > Add-ins > Manage: Disabled Items."
        yield Check("Policies", "Excel has disabled the add-in", fix)
