"""The set-up forms in a browser, which preselects answers that the API never shows. Each must work as it stands."""

import pytest
from playwright.sync_api import expect

from testbed.api import DOMAIN
from testbed.process import wait_for

from .acoustics import programme
from .browser import cut_off_labels, logged_in_page, press
from .devices.esphome import Satellite1, VoicePE
from .devices.wyoming import WyomingSatellite
from .sound import recording

pytestmark = pytest.mark.slow

DIALOG = "dialog-data-entry-flow"
WAKE_WORD, MUTE_SWITCH, NONE = "Turn the wake word off", "Use the mute switch", "None: never mute"


@pytest.fixture
def page(api, tmp_path):
    with logged_in_page(api.tokens, tmp_path) as page:
        yield page


def add_satellite(api, domain, satellite):
    api.entity(api.add_integration(domain, satellite.address), "assist_satellite")


def submit(page, text, proposed=None, choose=None):
    """Submit the form that shows that text, after a look at the proposed answer."""
    expect(page.locator(DIALOG).get_by_text(text).last).to_be_visible()
    if proposed:
        expect(page.get_by_role("radio", name=proposed)).to_be_checked()
    if choose:
        page.get_by_role("radio", name=choose).click()
    assert not cut_off_labels(page, DIALOG)
    press(page, "Submit")


def tick(page, name):
    page.locator("ha-checkbox", has_text=name).click()
    expect(page.get_by_role("checkbox", name=name)).to_be_checked()


def finish(page):
    page.get_by_role("button", name="finish").click()


def configure(page):
    # The dialog that has just closed goes back in the history, which would abort the load.
    page.wait_for_function("!history.state?.dialog")
    page.goto(f"/config/integrations/integration/{DOMAIN}")
    press(page, "Configure")
    submit(page, "Voice satellites that should ignore this TV")


def test_the_proposed_control_mutes_a_wyoming_satellite_and_configure_keeps_each_choice(api, page, sound, speech):
    with WyomingSatellite() as satellite:
        add_satellite(api, "wyoming", satellite)
        page.goto("/config/integrations/dashboard")
        press(page, "Add")
        tick(page, "Shelf satellite")
        submit(page, "to Home Assistant?")
        submit(page, "What should the satellites do", proposed="Observe", choose="Mute:")
        submit(page, "be silenced", proposed=MUTE_SWITCH)
        finish(page)
        wait_for("the satellite to run", lambda: satellite.running)
        sound.repeat(recording("tv"))
        wait_for("the satellite to be muted", lambda: not satellite.running)

        configure(page)
        submit(page, "What should the satellites do", proposed="Mute:", choose="Smart:")
        submit(page, "The smart gate stands in front")
        submit(page, "be silenced", proposed=MUTE_SWITCH, choose=NONE)
        finish(page)
        wait_for("the satellite to run again", lambda: satellite.running)

        configure(page)
        submit(page, "What should the satellites do", proposed="Smart:")
        submit(page, "be silenced", proposed=NONE)
        finish(page)


@pytest.mark.parametrize("model", [VoicePE, Satellite1])
def test_a_detector_that_follows_a_tv_entity_mutes_with_the_proposed_control(api, page, model):
    tv = f"input_boolean.{api.command('input_boolean/create', name='Big screen')['id']}"
    with model() as satellite:
        add_satellite(api, "esphome", satellite)
        page.goto(f"/config/integrations/dashboard/add?domain={DOMAIN}")
        press(page, "OK")
        page.get_by_text("Follow a TV entity").click()
        page.locator(DIALOG).locator("ha-entity-picker").click()
        page.get_by_text("Big screen").last.click()
        tick(page, model.NAME)
        submit(page, "An agent can take its place later")
        submit(page, "What should the satellites do", proposed="Observe", choose="Mute:")
        submit(page, "be silenced", proposed=WAKE_WORD)
        finish(page)

        api.call("input_boolean.turn_on", tv)
        wait_for("the wake word to go", lambda: not satellite.wake_words)
        api.call("input_boolean.turn_off", tv)
        wait_for("the wake word to come back", lambda: satellite.wake_words == ["okay_nabu"])


def test_the_proposed_thresholds_block_the_wake_word_of_linux_voice_assistant(api, page, home):
    page.goto("/config/integrations/dashboard")
    press(page, "Add")
    tick(page, "Lounge")
    submit(page, "to Home Assistant?")
    submit(page, "What should the satellites do", choose="Mute:")
    submit(page, "be silenced", proposed=WAKE_WORD, choose="Use another switch")
    submit(page, "Position while the TV plays")
    submit(page, "be silenced", proposed=WAKE_WORD, choose="Raise the wake threshold")
    submit(page, "Threshold entities")
    finish(page)

    home.sound.repeat(programme())
    for word in (1, 2):
        api.wait_for_state(f"number.lounge_wake_word_{word}_sensitivity", "1.0")
    assert api.state("number.lounge_stop_word_sensitivity") == "0.5"
