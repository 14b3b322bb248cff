"""The installed agent on an emulated Raspberry Pi gives the scores that it gives here. This says nothing of speed."""

import json
import platform
import shutil
import sys

import numpy as np
import pytest
import soundfile
import soxr

from testbed import RECORDINGS
from tests.packaging.commands import PYTHON, PYTHON_VERSION, make_debian, run, write_pins
from tv_sound_agent.contract import MODELS

pytestmark = [pytest.mark.slow, pytest.mark.timeout(1200)]

# LiteRT chooses its code by this file. These are the cores of a Pi 3 and a Pi Zero 2 W.
CORTEX_A53 = """\
processor\t: 0
Features\t: fp asimd evtstrm crc32 cpuid
CPU implementer\t: 0x41
CPU architecture: 8
CPU variant\t: 0x0
CPU part\t: 0xd03
CPU revision\t: 4
"""
# Integer networks round differently on the two processors, by one step here and there.
TOLERANCE = 0.05
PARTS = {"talk": 4, "tv": 6}


@pytest.fixture(scope="module")
def arm_python(wheel, tmp_path_factory):
    """The command of Debian's Python for aarch64, with the wheel installed."""
    if not (shutil.which("qemu-aarch64-static") and shutil.which("mmdebstrap")):
        pytest.skip("needs qemu-user-static and mmdebstrap")
    folder = tmp_path_factory.mktemp("arm")
    root = folder / "root"
    make_debian(root, "--variant=extract", "--architectures=arm64", f"--include={PYTHON},libstdc++6")
    (root / "lib").symlink_to("usr/lib")
    (root / "proc").mkdir(exist_ok=True)
    (root / "proc/cpuinfo").write_text(CORTEX_A53)
    target = ["--python-version", PYTHON_VERSION, "--python-platform", "aarch64-manylinux_2_36"]
    packages = ["--target", root / "usr/lib/python3/dist-packages", "--constraints", write_pins(folder)]
    run("uv", "pip", "install", "--quiet", "--python", sys.executable, *target, *packages, wheel)
    emulator = ["qemu-aarch64-static", "-cpu", "cortex-a53", "-L", root]
    return ["env", "-u", "PYTHONDONTWRITEBYTECODE", *emulator, root / "usr/bin" / PYTHON, "-I"]


@pytest.fixture(scope="module")
def clip(tmp_path_factory):
    """Talk and then the TV, at a rate that needs resampling."""
    parts = [soundfile.read(RECORDINGS / f"{name}.flac")[0][: seconds * 16000] for name, seconds in PARTS.items()]
    soundfile.write(path := tmp_path_factory.mktemp("clip") / "a.flac", soxr.resample(np.vstack(parts), 1, 3), 48000)
    return path


def test_it_is_arm(arm_python):
    assert run(*arm_python, "-c", "import platform; print(platform.machine())") == "aarch64\n"


@pytest.mark.parametrize("model", MODELS)
def test_same_scores(arm_python, clip, model, yamnet_path):
    detect = ["-m", "tv_sound_agent", "detect", "--json", "--model", model, clip]
    there, here = (json.loads(run(*python, *detect))["scores"] for python in (arm_python, [sys.executable]))
    print(f"{model}: aarch64 and {platform.machine()} differ by {np.abs(np.subtract(there, here)).max():.5f} at most")
    assert len(here) == sum(PARTS.values())
    np.testing.assert_allclose(there, here, atol=TOLERANCE)


def test_run_listens(arm_python, clip, tmp_path):
    lines = run(
        *arm_python, "-m", "tv_sound_agent", "run", "--input", clip, "--state-dir", tmp_path, "--config", "/dev/null"
    )
    assert lines.count("score") == sum(PARTS.values())
