"""Imports run one way, and each library stays where it belongs."""

import json
import re
import subprocess
import sys
from collections import defaultdict
from graphlib import TopologicalSorter
from pathlib import Path

import pytest
import soundfile

from testbed import RECORDINGS, REPOSITORY
from testbed.agent import Agent
from testbed.broker import Broker
from testbed.process import wait_for

AGENT, INTEGRATION = "agent/tv_sound_agent", "custom_components/tv_sound_detector"
WEIGHTS, TRAINING = "models/tv_sound_models", "models/tv_sound_training"
MAY_IMPORT = {AGENT: {WEIGHTS}, INTEGRATION: set(), WEIGHTS: set(), TRAINING: {AGENT, WEIGHTS}}
AGENT_LAYERS = [{"__main__"}, {"cli"}, {"service"}, {"pipeline", "person", "sources"}, {"room"}, {"detectors"}]
"""From the top down. The agent's other modules lie below all of these."""


@pytest.fixture(scope="module")
def graph():
    """For each source file, the project's files that it imports when it runs."""
    command = [sys.executable, "-m", "ruff", "analyze", "graph", "--quiet", "--no-type-checking-imports", *MAY_IMPORT]
    return json.loads(subprocess.check_output(command, cwd=REPOSITORY))


def package_of(file):
    return "/".join(Path(file).parts[:2])


def part_of(file):
    """Return the module or folder directly inside the package."""
    return Path(file).parts[2].removesuffix(".py")


def imports_within(graph, package):
    pairs = [
        (file, other) for file in graph for other in graph[file] if package_of(file) == package_of(other) == package
    ]
    assert pairs
    return [(part_of(file), part_of(other)) for file, other in pairs if part_of(file) != part_of(other)]


def imported_libraries(path):
    return set(re.findall(r"^ *(?:import|from(?= \S+ import)) (\w+)", path.read_text(), re.MULTILINE))


def test_packages_import_only_what_they_may(graph):
    used = {(package_of(file), package_of(other)) for file in graph for other in graph[file]}
    assert {(user, other) for user, other in used if other not in {user, *MAY_IMPORT[user]}} == set()


@pytest.mark.parametrize("package", [AGENT, INTEGRATION, TRAINING])
def test_parts_of_a_package_form_no_cycle(graph, package):
    uses = defaultdict(set)
    for part, other in imports_within(graph, package):
        uses[part].add(other)
    assert list(TopologicalSorter(uses).static_order())


def test_agent_imports_only_downwards(graph):
    depths = defaultdict(lambda: len(AGENT_LAYERS), {part: n for n, layer in enumerate(AGENT_LAYERS) for part in layer})
    assert [(part, other) for part, other in imports_within(graph, AGENT) if depths[other] < depths[part]] == []


@pytest.mark.parametrize("library", ["ai_edge_litert", "paho", "pyaudio"])
def test_one_module_of_the_agent_wraps_the_library(library):
    assert len([path for path in (REPOSITORY / AGENT).rglob("*.py") if library in imported_libraries(path)]) == 1


def test_contract_needs_only_the_standard_library():
    assert imported_libraries(REPOSITORY / INTEGRATION / "contract.py") <= sys.stdlib_module_names


def test_listening_process_loads_no_training_library(tmp_path, monkeypatch):
    monkeypatch.setenv("PYTHONPROFILEIMPORTTIME", "1")
    soundfile.write(clip := tmp_path / "clip.wav", *soundfile.read(RECORDINGS / "tv.flac", frames=3 * 16000))
    with Broker(tmp_path) as broker, Agent(tmp_path / "agent", broker, "--input", clip) as agent:
        wait_for("the end of the clip", lambda: not agent.running())
    loaded = set(re.findall(r"^import time:.*\| +(\w+)", agent.output(), re.MULTILINE))
    assert {"ai_edge_litert", "paho"} <= loaded
    assert loaded & {"scipy", "sklearn", "keras", "tensorflow", "matplotlib", "tv_sound_training"} == set()
