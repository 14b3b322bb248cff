"""The voice gate on the real Linux Voice Assistant, woken by a recorded wake word through a virtual microphone."""

from contextlib import suppress

import pytest

from testbed.api import ApiError
from testbed.process import wait_for
from tv_sound_agent.features import RATE

from .acoustics import TV, command, reply
from .devices.wyoming import TRANSCRIPT
from .pipelines import stt_engines

pytestmark = pytest.mark.slow

MUTE = "switch.lounge_mute"
THRESHOLD = "number.lounge_wake_word_1_sensitivity"
COMMAND_WITH_A_PAUSE = 12
TRIES = range(3)
"""The agent leans towards people, and now and then takes the TV for one. A person gets no second try."""


def transcript(run):
    return run["stt-end"]["stt_output"]["text"]


def refused(run):
    return run.get("error", {}).get("code") == "stt-no-text-recognized"


def test_observe_lets_a_wake_from_the_tv_through_and_says_that_smart_would_not(api, home):
    home.set_up({"mode": "observe"}, {})
    for earlier in TRIES:
        home.start_tv()
        home.wake(TV)
        api.wait_for_state(api.entity(home.entry, "sensor", "wakes_during_tv"), str(earlier + 1))
        home.stop_tv()
        assert transcript(home.finished_run()) == TRANSCRIPT
        if home.last_wake()["smart_gate"] == "blocked":
            break
    assert home.last_wake().items() >= {"event_type": "observed", "smart_gate": "blocked"}.items()


@pytest.mark.parametrize(
    ("answers", "control", "closed"),
    [
        ([{"control": "wake_word"}], "select.lounge_wake_word", "no_wake_word"),
        ([{"control": "threshold"}, {"entities": [THRESHOLD]}], THRESHOLD, "1.0"),
        ([{"control": "mute"}], MUTE, "on"),
    ],
    ids=["wake_word", "threshold", "mute"],
)
def test_mute_stops_the_tv_and_gives_the_voice_back(api, home, answers, control, closed):
    before = api.state(control)
    home.set_up({"mode": "mute"}, *answers)
    home.start_tv()
    api.wait_for_state(control, closed)
    assert not home.wakes(TV)

    home.stop_tv()
    api.wait_for_state(control, before)
    assert transcript(home.ask(0)) == TRANSCRIPT


def test_smart_refuses_the_tv_and_ends_a_persons_request_after_the_command(api, home, speech):
    home.set_up({"mode": "smart"}, {}, {})
    home.start_tv()
    api.wait_for_state(home.gate_reason, "screening")

    for _ in TRIES:
        speech.requests.clear()
        home.wake(TV)
        if refused(run := home.finished_run()):
            break
    assert refused(run)
    assert not speech.requests

    assert transcript(home.ask(COMMAND_WITH_A_PAUSE)) == TRANSCRIPT
    # Without the gate, the dialogue keeps the request open until Home Assistant's limit of 15 s.
    (audio,) = speech.requests
    assert len(command(COMMAND_WITH_A_PAUSE)) < len(audio) / 2 < 10 * RATE

    api.call("select.select_option", api.entity(home.entry, "select", "gate_mode"), option="off")
    wait_for("the assistant to get its own engine back", lambda: stt_engines(api) == [speech.stt])


def test_smart_does_not_take_the_satellites_own_question_for_a_person(api, home, speech):
    speech.reply = reply()
    home.set_up({"mode": "smart"}, {}, {})
    home.start_tv()
    api.wait_for_state(home.gate_reason, "screening")

    question = {"entity_id": home.satellite, "question": "Which lamp?", "preannounce": False}
    for _ in TRIES:
        speech.requests.clear()
        with suppress(ApiError):  # The action fails when it gets no answer.
            api.post("services/assist_satellite/ask_question?return_response", question)
        if refused(run := home.finished_run()):
            break
    assert refused(run)
    assert not speech.requests


def test_a_second_wake_word_chosen_between_two_closures_goes_too_and_comes_back_after_a_restart(api, home):
    home.set_up({"mode": "mute"}, {})
    home.start_tv()
    home.wait_for_wake_words()
    home.stop_tv()
    home.wait_for_wake_words("okay_nabu")
    api.call("select.select_option", home.selects[1], option="Hey Jarvis")
    home.wait_for_wake_words("okay_nabu", "hey_jarvis")

    home.start_tv()
    home.wait_for_wake_words()
    api.wait_for_state(home.gate_reason, "tv_playing")
    assert not home.wakes(TV)

    # LVA starts with its default wake word when it has none.
    home.lva.stop()
    api.wait_for_state(home.gate_reason, "offline")
    home.lva.start()
    api.wait_for_state(home.gate_reason, "tv_playing", timeout_s=120)
    home.wait_for_wake_words()

    home.stop_tv()
    home.wait_for_wake_words("okay_nabu", "hey_jarvis")
    for select, word in zip(home.selects, ("Okay Nabu", "Hey Jarvis"), strict=True):
        api.wait_for_state(select, word)

    # The proposed control has left each wake word its own threshold, as the threshold control would not.
    api.call("select.select_option", home.selects[1], option="no_wake_word")
    api.call("select.select_option", home.selects[0], option="Hey Jarvis")
    api.wait_for_state(THRESHOLD, "0.97")
