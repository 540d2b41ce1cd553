"""The bundle's logic that needs no Windows. check_bundle.py tries the real thing."""

import zipfile

import pytest

from addin.bundle import installer, wheels


def write_wheel(folder, name, *requirements):
    folder.mkdir(exist_ok=True)
    with zipfile.ZipFile(path := folder / f"{name}-1-py3-none-any.whl", "w") as wheel:
        lines = [f"Name: {name}", *(f"Requires-Dist: {each}" for each in requirements)]
        wheel.writestr(f"{name}-1.dist-info/METADATA", "\n".join(lines))
    return path


def test_requirements_are_those_that_hold_on_windows(tmp_path, monkeypatch):
    needs = {"app": ["console; os_name == 'nt'", "tty; os_name == 'posix'", "c; extra == 'fast'"]}

    def pip_on_linux(*arguments):
        for asked in "tty", *arguments[arguments.index("--dest") + 2 :]:
            name = asked.partition("[")[0]
            write_wheel(tmp_path / "wheels", name, *needs.get(name, []))

    monkeypatch.setattr(wheels, "_pip", pip_on_linux)
    own = write_wheel(tmp_path, "own", "app[fast]; sys_platform == 'win32'", "x; extra == 'dev'")
    found = wheels.download(own, tmp_path / "wheels")
    assert [each.name.partition("-")[0] for each in found] == ["app", "c", "console"]


@pytest.fixture
def install(tmp_path, monkeypatch):
    """Installs a release whose python.exe lists the commands that fail in it."""

    def costgrove(program, command, *_, quiet=False):
        return command not in (program / "python.exe").read_text()

    def install(release):
        source = tmp_path / release / "program"
        source.mkdir(parents=True)
        (source / "python.exe").write_text(release)
        installer.write_checksums(source)
        return installer.install(source, tmp_path / "home")

    monkeypatch.setattr(installer, "_costgrove", costgrove)
    monkeypatch.setattr(installer, "_add_shortcuts", lambda *_: None)
    monkeypatch.setattr(installer, "_other_programs", list)
    return install


def installed(tmp_path):
    return {each.parent.name: each.read_text() for each in tmp_path.glob("home/*/python.exe")}


def test_a_computer_that_fails_doctor_can_still_install_and_upgrade(install, tmp_path):
    assert install("1 doctor") == install("2 doctor") == installer.BLOCKED
    assert installed(tmp_path) == {"program": "2 doctor"}


def test_a_failed_first_install_leaves_nothing(install, tmp_path):
    with pytest.raises(installer.InstallError):
        install("1 install")
    assert installed(tmp_path) == {}


@pytest.mark.parametrize("was_interrupted", [False, True])
@pytest.mark.parametrize("release", ["2 install", "2 doctor"])
def test_a_failed_upgrade_restores_the_old_version(install, tmp_path, release, was_interrupted):
    install("1")
    if was_interrupted:
        (tmp_path / "home" / installer.PROGRAM).rename(tmp_path / "home" / installer.PREVIOUS)
    with pytest.raises(installer.InstallError):
        install(release)
    assert installed(tmp_path) == {"program": "1"}
