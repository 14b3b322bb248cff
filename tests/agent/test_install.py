"""`scripts/install`, and wheels for the Raspberry Pi."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from tests.agent import sounds
from tv_sound_agent import __version__, config
from tv_sound_agent.service.systemd import UNIT
from tv_sound_agent.storage import write_atomically

ROOT = Path(__file__).parents[2]


@pytest.fixture
def install(tmp_path, fake_program):
    """Runs the script for a home of the test's own, on a system that lacks no package."""
    fake_program("python3", f'exec {sys.executable} "$@"')
    for program in ("systemctl", "git", "parec"):
        fake_program(program, f'echo "{program} $*" >> {tmp_path}/calls')
    fake_program("apt-get", "exit 1")
    environment = os.environ | {"HOME": str(tmp_path), "XDG_CACHE_HOME": str(tmp_path / "cache"), "SUDO_USER": ""}
    command = [ROOT / "scripts/install"]
    return lambda *options: subprocess.run([*command, *options], env=environment, capture_output=True, text=True)


def test_a_32_bit_system_is_told_why_not(install, fake_program, tmp_path):
    fake_program("getconf", "echo 32")
    result = install()
    assert result.returncode == 1
    assert "Install the 64-bit Raspberry Pi OS" in result.stderr
    assert not (tmp_path / "data").exists()


@pytest.mark.slow
@pytest.mark.timeout(600)
def test_install_upgrade_and_uninstall(install, fake_program, tmp_path):
    program, unit = tmp_path / ".local/bin/tv-sound-agent", config.config_home() / "systemd/user" / UNIT
    result = install("--no-alsa")
    assert "Next, run" in result.stdout, result.stderr
    assert "playing" in subprocess.check_output([program, "detect", sounds.TV], text=True, cwd=tmp_path)
    for path in (unit, config.default_path()):
        write_atomically(path, b"")
    assert f"Upgraded to {__version__}" in install("--upgrade", "--no-alsa").stdout
    uv = shutil.which("uv")
    fake_program("uv", f'[ "$3" = --quiet ] && [ "$2" = install ] && exit 1; exec {uv} "$@"')
    assert install("--no-alsa").returncode == 1
    assert __version__ in subprocess.check_output([program, "--version"], text=True), "a failed upgrade breaks nothing"
    assert install("--uninstall").returncode == 0
    assert (tmp_path / "calls").read_text().splitlines() == [
        f"git -C {ROOT} pull --ff-only",
        f"systemctl --user try-restart {UNIT}",
        f"systemctl --user disable --now {UNIT}",
        "systemctl --user daemon-reload",
    ]
    assert [path.exists() for path in (program, unit, config.default_path())] == [False, False, True]
    install("--uninstall", "--purge")
    assert not config.default_path().exists()


@pytest.mark.slow
def test_every_dependency_has_a_wheel_for_a_64_bit_raspberry_pi():
    python = (ROOT / ".python-version").read_text().strip()
    # Raspberry Pi OS 12 has glibc 2.36.
    target = ["--python-version", python, "--python-platform", "aarch64-manylinux_2_36", "--only-binary", ":all:"]
    resolved = subprocess.check_output(["uv", "pip", "compile", "-q", *target, ROOT / "pyproject.toml"], text=True)
    assert "ai-edge-litert==" in resolved
