"""The smart gate, from teaching the room to a request that reaches the user's own speech-to-text engine."""

import signal

import pytest

from testbed.process import wait_for

from .devices.wyoming import REQUEST, TRANSCRIPT
from .pipelines import stt_engines


@pytest.mark.slow
def test_a_person_is_transcribed_and_the_tv_is_not(api, speech, smart_home):
    assert smart_home.wake("wake_tv") == "stt-no-text-recognized"
    assert not speech.requests

    assert smart_home.wake("wake_person", gain_db=6) == TRANSCRIPT
    assert speech.requests == [REQUEST]

    for counter in ("wakes_allowed", "wakes_blocked"):
        api.wait_for_state(api.entity(smart_home.entry, "sensor", counter), "1")
    assert api.state(smart_home.sensor) == "on"


@pytest.mark.slow
def test_a_request_gets_through_whole_when_the_agent_hangs(agent, speech, smart_home):
    agent.popen.send_signal(signal.SIGSTOP)
    try:
        smart_home.satellite.wake()
        assert smart_home.satellite.outcome() == TRANSCRIPT
    finally:
        agent.popen.send_signal(signal.SIGCONT)
    assert speech.requests == [REQUEST]


@pytest.mark.slow
def test_voice_comes_back_by_itself_when_the_engine_is_added_again_or_the_detector_is_disabled(api, speech, smart_home):
    api.delete(f"config/config_entries/entry/{speech.entry}")
    api.wait_for_state(smart_home.gate_reason, "not_in_assistant")
    api.add_integration("wyoming", speech.address)
    api.wait_for_state(smart_home.gate_reason, "screening")
    assert smart_home.wake("wake_person", gain_db=6) == TRANSCRIPT

    api.command("config_entries/disable", entry_id=smart_home.entry, disabled_by="user")
    wait_for("the assistant to get its own engine back", lambda: stt_engines(api) == [speech.stt])
    assert smart_home.wake("wake_tv") == TRANSCRIPT
