"""Running the programs that build and install."""

import subprocess
from importlib import metadata

from testbed import REPOSITORY

PYTHON_VERSION = (REPOSITORY / ".python-version").read_text().strip()
PYTHON = f"python{PYTHON_VERSION}"


def run(*command, **options):
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True, **options).stdout


def make_debian(target, *options):
    """Make a root of the first Debian that has our Python. It is unreleased, so a mirror's signed lists age in days."""
    run("mmdebstrap", "--quiet", '--aptopt=Acquire::Check-Valid-Until "false"', *options, "forky", target)


def write_pins(folder):
    """Return a constraints file with the versions of this environment, which are in uv's cache."""
    pins = folder / "pins.txt"
    pins.write_text("\n".join(f"{package.name}=={package.version}" for package in metadata.distributions()))
    return pins
