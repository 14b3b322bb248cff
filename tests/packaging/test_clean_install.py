"""The agent installed as users install it: outside the checkout, with no compiler.

Packages come from uv's cache, which scripts/test has filled, at the versions of this environment.
"""

import json
import os
import shutil
import sys
import zipfile

import pytest

from testbed import RECORDINGS, REPOSITORY
from tests.packaging.commands import run, write_pins


def test_wheel_holds_the_agent_the_weights_and_the_contract_as_a_file(wheel):
    with zipfile.ZipFile(wheel) as archive:
        packages = {name.split("/")[0] for name in archive.namelist() if ".dist-info/" not in name}
        contract = archive.read("tv_sound_agent/contract.py")
    assert packages == {"tv_sound_agent", "tv_sound_models"}
    assert contract == (REPOSITORY / "custom_components/tv_sound_detector/contract.py").read_bytes()


def test_wheel_names_and_holds_both_licences_and_the_credits(wheel):
    with zipfile.ZipFile(wheel) as archive:
        facts = {name.split("/", 1)[1]: archive.read(name) for name in archive.namelist() if ".dist-info/" in name}
    assert b"License-Expression: Apache-2.0 AND CC-BY-SA-4.0" in facts["METADATA"]
    assert b"Apache License" in facts["licenses/LICENSE"]
    assert b"by-sa/4.0" in (weights := facts["licenses/models/tv_sound_models/LICENSE.md"])
    assert b"Common Voice" in weights


def unzipped(clone, folder):
    """Return the repository as from GitHub's ZIP, unpacked by a program that knows no links."""
    run("git", "archive", "--output", folder / "source.zip", "HEAD", cwd=clone)
    shutil.unpack_archive(folder / "source.zip", folder / "source")
    assert not (folder / "source/agent/tv_sound_agent/contract.py").is_symlink()
    return folder / "source"


@pytest.mark.parametrize("origin", ["wheel", "git", "zip"])
def test_installed_agent_tells_tv_from_talk(origin, wheel, clone, tmp_path):
    pins = write_pins(tmp_path)
    source = {"wheel": wheel, "git": f"tv-sound-agent @ git+{clone.as_uri()}"}.get(origin) or unzipped(clone, tmp_path)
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
