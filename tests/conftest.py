"""What every suite shares: seeded property tests, YAMNet on request, and the option that forbids skips."""

import os
from pathlib import Path

import pytest
from hypothesis import settings

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")

# No test downloads YAMNet, and a test gives the same result whether or not the file is there, unless it asks for it.
# The path is kept in a variable of its own, which the workers of pytest-xdist inherit.
_YAMNET = Path(os.environ.setdefault("YAMNET_FOR_TESTS", os.environ.get("TV_SOUND_YAMNET", "none"))).resolve()
os.environ["TV_SOUND_YAMNET"] = "none"


@pytest.fixture
def yamnet_path(monkeypatch):
    """The YAMNet file, which the agent then uses for the length of the test."""
    if not _YAMNET.is_file():
        pytest.skip("needs YAMNet: set TV_SOUND_YAMNET to its file")
    monkeypatch.setenv("TV_SOUND_YAMNET", str(_YAMNET))
    return _YAMNET


def pytest_addoption(parser):
    parser.addoption("--no-skips", action="store_true", help="fail if any test is skipped")


def pytest_sessionfinish(session):
    reporter = session.config.pluginmanager.get_plugin("terminalreporter")
    # A worker of pytest-xdist leaves the verdict to the process that started it.
    is_worker = hasattr(session.config, "workerinput")
    if session.config.getoption("--no-skips") and not is_worker and reporter.stats.get("skipped"):
        reporter.write_line("\n--no-skips: the skipped tests count as failures", red=True)
        session.exitstatus = pytest.ExitCode.TESTS_FAILED
