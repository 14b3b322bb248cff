"""Running the programs that build and install."""

import subprocess
from importlib import metadata


def run(*command, **options):
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True, **options).stdout


def write_pins(folder):
    """Return a constraints file with the versions of this environment, which are in uv's cache."""
    pins = folder / "pins.txt"
    pins.write_text("\n".join(f"{package.name}=={package.version}" for package in metadata.distributions()))
    return pins
