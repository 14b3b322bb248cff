"""The smart gate, from teaching the room to a request that reaches the user's own speech-to-text engine."""

import signal

import pytest

from .devices.wyoming import REQUEST, TRANSCRIPT


@pytest.mark.slow
def test_a_person_is_transcribed_and_the_tv_is_not(api, speech, smart_home):
    assert smart_home.wake("wake_person", gain_db=6) == ("person", TRANSCRIPT)
    assert speech.requests == [REQUEST]

    assert smart_home.wake("wake_tv") == ("tv", "stt-no-text-recognized")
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
