"""The `tv-sound-agent` command. Each command imports what it needs when it runs, so that all of them start fast."""

import gc
import logging
import os
import sys

from ..errors import AgentError


def main() -> None:
    """Run a command. A fault that the user can fix is one line on standard error, and exit status 1."""
    # Before NumPy loads: for matrices this small, more threads only spin.
    os.environ["OPENBLAS_NUM_THREADS"] = os.environ["OMP_NUM_THREADS"] = "1"
    sys.stdout.reconfigure(errors="backslashreplace")  # type: ignore[union-attr]
    logging.basicConfig(format="%(message)s")
    logging.getLogger("tv_sound_agent").setLevel(logging.INFO)
    from .app import app

    try:
        app()
    except AgentError as error:
        sys.exit(f"Error: {error}")
    finally:
        gc.freeze()  # Collecting what the imports made, only to exit, would take a tenth of a short run.
