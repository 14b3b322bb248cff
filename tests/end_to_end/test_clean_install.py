"""The agent installed as users install it: outside the checkout, with no compiler.

Packages come from uv's cache, which scripts/test has filled, at the versions of this environment.
"""

import json
import os
import shutil
import subprocess
import sys
import zipfile
from importlib import metadata

import pytest

from testbed import RECORDINGS, REPOSITORY


def run(*command, **options):
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True, **options).stdout


@pytest.fixture(scope="module")
def clone(tmp_path_factory):
    """A repository of the working tree, so that changes not yet committed are tested too."""
    folder = tmp_path_factory.mktemp("clone")
    run("git", "init", "--quiet", folder)
    git = ("git", "--git-dir", folder / ".git", "--work-tree", REPOSITORY)
    run(*git, "add", "--all")
    run(*git, "-c", "user.name=test", "-c", "user.email=", "-c", "commit.gpgsign=false", "commit", "--message=test")
    run("git", "checkout", "--quiet", ".", cwd=folder)
    return folder


@pytest.fixture(scope="module")
def wheel(clone, tmp_path_factory):
    """Built by way of the source archive, which must therefore be whole too."""
    folder = tmp_path_factory.mktemp("dist")
    run("uv", "build", "--offline", "--quiet", "--python", sys.executable, "--out-dir", folder, clone)
    (wheel,) = folder.glob("*.whl")
    return wheel


def test_wheel_holds_the_agent_the_weights_and_the_contract_as_a_file(wheel):
    with zipfile.ZipFile(wheel) as archive:
        packages = {name.split("/")[0] for name in archive.namelist() if ".dist-info/" not in name}
        contract = archive.read("tv_sound_agent/contract.py")
    assert packages == {"tv_sound_agent", "tv_sound_models"}
    assert contract == (REPOSITORY / "custom_components/tv_sound_detector/contract.py").read_bytes()


@pytest.mark.parametrize("origin", ["wheel", "git"])
def test_installed_agent_tells_tv_from_talk(origin, wheel, clone, tmp_path):
    pins = tmp_path / "pins.txt"
    pins.write_text("\n".join(f"{package.name}=={package.version}" for package in metadata.distributions()))
    source = wheel if origin == "wheel" else f"tv-sound-agent @ git+{clone.as_uri()}"
    run("uv", "venv", "--quiet", "--python", sys.executable, tmp_path / "venv")
    install = ("uv", "pip", "install", "--offline", "--python", tmp_path / "venv", "--constraints", pins, source)
    run(*install, env=os.environ | {"CC": "false", "CXX": "false"})
    # uv's cache may hold a wheel that was compiled here before, which would hide the need for a compiler.
    tags = "".join(path.read_text() for path in (tmp_path / "venv").glob("lib/*/site-packages/*.dist-info/WHEEL"))
    assert "manylinux" in tags
    assert "-linux_" not in tags

    files = [shutil.copy(RECORDINGS / f"{name}.flac", tmp_path) for name in ("tv", "talk")]
    bare = {"HOME": str(tmp_path), "TV_SOUND_YAMNET": "none"}
    lines = run(tmp_path / "venv/bin/tv-sound-agent", "detect", "--json", *files, cwd=tmp_path, env=bare)
    tv, talk = map(json.loads, lines.splitlines())
    assert sum(end - start for start, end in tv["playing"]) >= 10
    assert talk["playing"] == []
