"""The voice gate on the real Linux Voice Assistant, woken by a recorded wake word through a virtual microphone."""


import pytest

from .acoustics import TV
from .devices.wyoming import TRANSCRIPT

pytestmark = pytest.mark.slow

MUTE = "switch.lounge_mute"
THRESHOLD = "number.lounge_wake_word_1_sensitivity"


def transcript(run):
    return run["stt-end"]["stt_output"]["text"]


def test_observe_counts_a_wake_from_the_tv_and_lets_it_through(api, home):
    home.set_up({"mode": "observe"}, {})
    home.start_tv()
    home.wake(TV)
    api.wait_for_state(api.entity(home.entry, "sensor", "wakes_during_tv"), "1")
    home.stop_tv()
    assert transcript(home.finished_run()) == TRANSCRIPT


@pytest.mark.parametrize(
    ("answers", "control", "closed"),
    [
        ([{"control": "wake_word"}], "select.lounge_wake_word", "no_wake_word"),
        ([{"control": "threshold"}, {"entities": [THRESHOLD], "value": 1}], THRESHOLD, "1.0"),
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
