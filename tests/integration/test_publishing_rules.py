"""The documented rules of hassfest and HACS, whose own validators run only as GitHub actions."""

import json
import re
from importlib import import_module
from string import Formatter

import pytest
from awesomeversion import AwesomeVersion
from homeassistant.const import __version__ as HOME_ASSISTANT_VERSION  # noqa: N812
from homeassistant.helpers import entity_registry as er
from homeassistant.helpers import selector
from homeassistant.util.yaml import load_yaml
from PIL import Image

from custom_components.tv_sound_detector.const import DOMAIN
from custom_components.tv_sound_detector.contract import Topic
from custom_components.tv_sound_detector.gate.states import GateReason, WakeReason
from custom_components.tv_sound_detector.issues import Issue

from .home import REPOSITORY, FakeEngine

FOLDER = REPOSITORY / "custom_components" / DOMAIN
MANIFEST, TEXTS, ICONS = (
    json.loads((FOLDER / name).read_text()) for name in ("manifest.json", "translations/en.json", "icons.json")
)
SOURCE = "\n".join(path.read_text() for path in FOLDER.rglob("*.py"))
KEY = re.compile(r"(?![_-])[a-z0-9_-]+(?<![_-])")


def leaves(tree, path=()):
    for key, value in tree.items():
        yield from leaves(value, (*path, key)) if isinstance(value, dict) else [((*path, key), value)]


def test_manifest():
    keys = list(MANIFEST)
    assert keys == ["domain", "name", *sorted(keys[2:])]
    assert {"codeowners", "documentation", "integration_type", "iot_class", "issue_tracker", "version"} <= set(keys)
    assert MANIFEST["domain"] == FOLDER.name
    assert AwesomeVersion(MANIFEST["version"]).strategy == "SemVer"
    assert all(MANIFEST[key].startswith("https://") for key in ("documentation", "issue_tracker"))
    assert MANIFEST["config_flow"]
    assert MANIFEST["mqtt"] == [Topic.INFO.of("+")]


def test_every_imported_integration_is_declared_or_is_a_platform_of_ours():
    imported = set(re.findall(r"from homeassistant\.components\.(\w+)", SOURCE))
    for names in re.findall(r"from homeassistant\.components import (.+)", SOURCE):
        imported |= set(names.split(", "))
    platforms = {path.stem for path in FOLDER.glob("*.py")}
    always_allowed = {"persistent_notification"}
    assert imported <= {*MANIFEST["dependencies"], *MANIFEST["after_dependencies"], *platforms, *always_allowed}
    assert not set(MANIFEST["dependencies"]) & set(MANIFEST["after_dependencies"])


def test_hacs():
    hacs = json.loads((REPOSITORY / "hacs.json").read_text())
    optional = {"content_in_root", "country", "filename", "hacs", "hide_default_branch", "homeassistant", "zip_release"}
    assert set(hacs) - optional == {"name"}
    assert AwesomeVersion(hacs["homeassistant"]) <= HOME_ASSISTANT_VERSION
    assert [path.name for path in FOLDER.parent.iterdir() if path.name != "__pycache__"] == [DOMAIN]
    assert not [path for path in FOLDER.rglob("*") if path.is_symlink()]


@pytest.mark.parametrize(("name", "pixels"), [("icon.png", 256), ("icon@2x.png", 512)])
def test_brand_icon(name, pixels):
    with Image.open(FOLDER / "brand" / name) as icon:
        assert (icon.format, icon.size) == ("PNG", (pixels, pixels))


def test_texts_are_whole_and_plain():
    assert not (FOLDER / "strings.json").exists()
    sections = {"conditions", "config", "entity", "exceptions", "issues", "options", "selector", "services", "triggers"}
    assert set(TEXTS) == {"title", *sections}
    for path, text in leaves(TEXTS):
        assert all(KEY.fullmatch(key) for key in path), path
        assert text == text.strip() != "", path
        assert not re.search(r"\[%key:|<[a-z/].*>|://|www\.|'\{\w+\}'", text), path
        assert all(name.isidentifier() for _, name, _, _ in Formatter().parse(text) if name is not None), path


@pytest.mark.parametrize("flow", ["config", "options"])
def test_every_step_and_field_of_a_flow_has_its_texts(flow):
    module = import_module(f"custom_components.{DOMAIN}.config_flow")
    handler = module.DetectorConfigFlow if flow == "config" else module.DetectorOptionsFlow
    own = (kind for kind in handler.__mro__ if DOMAIN in kind.__module__)
    steps = {name.removeprefix("async_step_") for kind in own for name in vars(kind) if name.startswith("async_step_")}
    assert set(TEXTS[flow]["step"]) == steps - {"mqtt"}
    for step in TEXTS[flow]["step"].values():
        assert set(step.get("data", ())) == set(step.get("data_description", ()))


def test_every_abort_error_and_repair_has_its_text():
    assert set(re.findall(r'(?:reason=|AbortFlow\()"(\w+)"', SOURCE)) <= set(TEXTS["config"]["abort"])
    assert set(re.findall(r'translation_domain=DOMAIN, translation_key="(\w+)"', SOURCE)) == set(TEXTS["exceptions"])
    assert set(TEXTS["issues"]) == set(Issue)
    assert all(set(text) in ({"title", "description"}, {"title", "fix_flow"}) for text in TEXTS["issues"].values())
    assert set(TEXTS["entity"]["event"]["wake"]["state_attributes"]["reason"]["state"]) == set(WakeReason)


@pytest.mark.parametrize("kind", ["conditions", "services", "triggers"])
def test_automation_parts_have_texts_icons_and_valid_selectors(kind):
    described = load_yaml(FOLDER / f"{kind}.yaml")
    assert set(described) == set(TEXTS[kind]) == set(ICONS[kind])
    for name, description in described.items():
        assert {"name", "description"} <= set(TEXTS[kind][name])
        assert set(description["fields"]) == set(TEXTS[kind][name]["fields"])
        selector.TargetSelector(description["target"])
        for field in description["fields"].values():
            selector.selector(field["selector"])


async def test_every_entity_and_state_has_its_text_and_is_in_the_docs(hass, home, agent, satellite):
    await home.add_engine()
    await home.gate(agent, satellite, mode="smart")
    await home.add_engine(FakeEngine("cloud"))
    await home.wait(5)
    entities = er.async_entries_for_config_entry(er.async_get(hass), agent.entry.entry_id)
    keys = {(entity.domain, entity.translation_key) for entity in entities}
    assert keys == {path[:2] for path, _ in leaves(TEXTS["entity"])}
    assert keys >= {path[:2] for path, _ in leaves(ICONS["entity"])}
    assert all(re.fullmatch(r"mdi:[a-z0-9-]+", icon) for _, icon in leaves(ICONS))
    manual = (REPOSITORY / "docs/entities.md").read_text()
    for entity in entities:
        texts = TEXTS["entity"][entity.domain][entity.translation_key]
        assert texts["name"].format(number=2) in manual
        assert set((entity.capabilities or {}).get("options", ())) <= set(texts.get("state", ()))


def test_the_manual_explains_every_reason():
    manual = (REPOSITORY / "docs/voice-gate.md").read_text()
    assert [reason for reason in (*GateReason, *WakeReason) if f"`{reason}`" not in manual] == []


def test_quality_scale_explains_every_rule_that_is_not_done():
    for name, rule in load_yaml(FOLDER / "quality_scale.yaml")["rules"].items():
        assert rule == "done" or (rule["status"] in ("done", "exempt", "todo") and rule["comment"]), name
