"""Prints what the installed Home Assistant needs for the demo and the tests, so that it never runs pip itself."""

import json
from pathlib import Path

import homeassistant
from homeassistant.const import Platform

PACKAGE = Path(homeassistant.__file__).parent
COMPONENTS = (
    *("analytics", "backup", "frontend", "hardware", "hassio", "network", "recorder"),  # Imported at every start.
    *("esphome", "history", "logbook", "mqtt", "wyoming"),
    *Platform,
)


def requirements() -> set[str]:
    """Return the requirements of the components and of all that they depend on."""
    found: set[str] = set()
    wanted = list(COMPONENTS)
    for component in wanted:
        manifest = json.loads((PACKAGE / "components" / component / "manifest.json").read_bytes())
        found.update(manifest.get("requirements", []))
        wanted += [name for name in manifest.get("dependencies", []) if name not in wanted]
    return found


if __name__ == "__main__":
    print(f"--constraint {(PACKAGE / 'package_constraints.txt').as_uri()}", *sorted(requirements()), sep="\n")
