"""Every YAML example in the manual is an automation that Home Assistant accepts, with entities that exist."""

import re

import pytest
from homeassistant.setup import async_setup_component
from homeassistant.util.yaml import parse_yaml

from .home import REPOSITORY

EXAMPLES = [
    pytest.param(text, id=f"{page.name}-{number}")
    for page in sorted([*REPOSITORY.glob("README.md"), *REPOSITORY.glob("docs/**/*.md")])
    for number, text in enumerate(
        re.findall(r"^ *```ya?ml\n(.*?)^ *```", page.read_text(), re.MULTILINE | re.DOTALL), 1
    )
]


def test_there_are_examples():
    assert EXAMPLES


@pytest.mark.parametrize("text", EXAMPLES)
async def test_example_loads(hass, home, agent, satellite, text):
    await home.add_engine()
    await home.gate(agent, satellite, mode="smart")
    example = parse_yaml(text)
    # An example may show only some parts of an automation.
    automation = {"triggers": [], "actions": [], **example, "alias": "Example"}
    assert await async_setup_component(hass, "automation", {"automation": automation})
    assert home.state("automation.example") == "on"
    for entity_id in re.findall(r"\b[a-z_]+\.living_room_\w+", text):
        assert hass.states.get(entity_id), entity_id
    for action in re.findall(r"action: (tv_sound_detector)\.(\w+)", text):
        assert hass.services.has_service(*action)
