"""What a new user does in the browser. The screenshots land in the test's temporary folder."""

import pytest
from playwright.sync_api import expect

from testbed.api import DOMAIN
from testbed.process import wait_for

from .browser import cut_off_labels, logged_in_page, press
from .devices.esphome import VoicePE
from .sound import recording


def accept_agent_and_pick_satellite(page, photograph):
    page.goto("/config/integrations/dashboard")
    expect(page.get_by_role("heading", name="Living room")).to_be_visible()
    photograph("discovered")
    press(page, "Add")
    page.get_by_role("checkbox", name=VoicePE.NAME).press("Space")
    expect(page.get_by_role("checkbox", name=VoicePE.NAME)).to_be_checked()
    photograph("confirm")
    press(page, "Submit")
    page.get_by_role("radio", name="Mute:").click()
    photograph("set-up")
    press(page, "Submit")
    expect(page.get_by_role("radio", name="Turn the wake word off")).to_be_checked()
    photograph("control")
    press(page, "Submit")
    page.get_by_role("button", name="finish").click()


def add_condition(page, photograph):
    page.goto("/config/automation/edit/new")
    press(page, "Add condition")
    page.get_by_placeholder("Search").last.fill("TV sound")
    page.get_by_text("TV sound is playing").click()
    press(page, "Add target")
    page.get_by_text("Binary sensor").click()
    expect(page.get_by_role("status", name="Condition passes")).to_be_visible()
    photograph("condition")
    press(page, "Save")
    page.get_by_role("textbox", name="Name").fill("While the TV plays")
    press(page, "Save")


@pytest.mark.slow
def test_new_user_sets_everything_up_without_yaml(api, sound, tmp_path):
    with VoicePE() as satellite, logged_in_page(api.tokens, tmp_path) as page:

        def photograph(name):
            page.screenshot(path=tmp_path / f"{name}.png", animations="disabled")

        api.entity(api.add_integration("esphome", satellite.address), "assist_satellite")
        accept_agent_and_pick_satellite(page, photograph)
        entry = api.get(f"config/config_entries/entry?domain={DOMAIN}")[0]["entry_id"]

        threshold = api.entity(entry, "number", "on_threshold")
        box = page.locator("hui-number-entity-row", has_text="On threshold").get_by_role("spinbutton")
        box.fill("0.77")
        box.press("Enter")
        api.wait_for_state(threshold, "0.77")
        photograph("thresholds")

        sound.repeat(recording("tv"))
        expect(page.locator("hui-simple-entity-row", has_text="TV sound")).to_contain_text("Detected")
        wait_for("the satellite's wake word to go", lambda: not satellite.wake_words)
        page.reload()
        expect(page.locator("hui-simple-entity-row", has_text="Voice gate")).to_contain_text("Closed")
        expect(page.get_by_text(f"closed for {VoicePE.NAME}")).to_be_visible()
        photograph("device-page")
        assert not cut_off_labels(page, "ha-device-entities-card")

        add_condition(page, photograph)
        saved = wait_for(
            "the automation", lambda: [s for s in api.get("states") if s["entity_id"].startswith("automation.")]
        )
        (condition,) = api.command("automation/config", entity_id=saved[0]["entity_id"])["config"]["conditions"]
        assert condition["condition"] == f"{DOMAIN}.is_playing"
        assert condition["target"] == {"entity_id": api.entity(entry, "binary_sensor", "tv_sound")}
