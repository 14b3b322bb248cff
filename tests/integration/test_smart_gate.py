"""What the smart gate does with a request, inside Home Assistant's real pipeline."""

import asyncio

import pytest
from homeassistant.components import stt
from homeassistant.exceptions import HomeAssistantError
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from pytest_homeassistant_custom_component.common import async_capture_events

from custom_components.tv_sound_detector.const import EVENT_WAKE
from custom_components.tv_sound_detector.contract import Action, Answer, RoomStatus, Topic, WakeOrigin
from custom_components.tv_sound_detector.gate import internals
from custom_components.tv_sound_detector.gate.screening.request import FollowedRequest

from .home import GATE, MODE, settle

SMART_GATE = "stt.living_room_smart_gate"
REFUSED = "stt-no-text-recognized"
METADATA = stt.SpeechMetadata("en", "wav", "pcm", 16, 16000, 1)
TV, PERSON, UNKNOWN = WakeOrigin.TV, WakeOrigin.PERSON, WakeOrigin.UNKNOWN
BYTES_PER_S = 32000


async def from_a_phone(hass):
    async def audio():
        yield b"\0\0"

    return await stt.async_get_speech_to_text_entity(hass, SMART_GATE).async_process_audio_stream(METADATA, audio())


@pytest.fixture(autouse=True)
async def engine(home, agent, satellite):
    """The real engine behind a smart gate, while a TV plays and says the wake word."""
    engine = await home.add_engine()
    await home.gate(agent, satellite, mode="smart")
    agent.origin = TV
    await agent.hear(True)
    return engine


@pytest.fixture
def play(home, agent, satellite, engine, freezer):
    async def play(answer_at, seconds=8, audio_late_s=0):
        """Run a request in steps of 0.1 s, each with its audio and the answer that `answer_at` gives for that time.

        Return the result, the time at which it came, and the seconds of audio that the engine got.
        """
        agent.answers, queue = False, asyncio.Queue()
        engine.heard.clear()
        agent.beat()
        audio = [bytes([step, 0]) * 1600 for step in range(seconds * 10)]

        async def stream():
            while chunk := await queue.get():
                yield chunk

        request = asyncio.ensure_future(satellite.request(stream()))
        await home.wait_until(lambda: agent.followed)
        for step, chunk in enumerate([*[None] * round(audio_late_s * 10), *audio, b""]):
            now = step / 10
            if answer := answer_at(now):
                agent.answer(answer[0], now, *answer[1:])
            if chunk is not None:
                queue.put_nowait(chunk)
            await settle()
            if request.done():
                break
            freezer.tick(0.1)
        result, heard = await request, b"".join(engine.heard)
        await settle()
        assert heard == b"".join(audio)[: len(heard)]
        assert not agent.followed
        return result, now, len(heard) / BYTES_PER_S

    return play


def speaking(*spans):
    """Return the agent's answers for a person who speaks from and to these seconds."""

    def answer_at(now):
        ends = [end for start, end in spans if start <= now]
        return (PERSON, round(max(0, now - ends[-1]), 1)) if ends else (TV,)

    return answer_at


async def test_a_wake_from_the_tv_ends_quietly_and_a_person_is_transcribed(hass, home, agent, satellite, engine):
    lines = async_capture_events(hass, EVENT_WAKE)
    assert (home.state(GATE), home.reason, satellite.writes) == ("on", "screening", 0)
    assert await satellite.request() == REFUSED
    assert (engine.heard, home.state(satellite.entity_id), home.wake) == ([], "idle", ("blocked", "blocked", "tv_only"))
    assert hass.states.get("event.living_room_wake").attributes["satellite"] == satellite.entity_id

    agent.origin = PERSON
    audio = [bytes([sample, 0]) * 1600 for sample in range(5)]
    assert await satellite.request(audio) == "hello"
    assert engine.heard == [b"".join(audio)]
    counts = [home.state(f"sensor.living_room_wakes_{name}") for name in ("blocked", "allowed", "during_tv")]
    assert counts == ["1", "1", "2"]
    assert home.logbook(lines) == [
        "blocked a wake for Kitchen: Only the TV was heard",
        "allowed a wake for Kitchen: A person was heard",
    ]


async def test_the_tv_is_refused_after_three_seconds_and_the_engine_gets_nothing(play):
    assert await play(speaking()) == (REFUSED, 3.0, 0)


@pytest.mark.parametrize(
    ("spans", "heard_s"),
    [
        pytest.param([(0, 2)], 2.7, id="a command"),
        pytest.param([(2.8, 4)], 4.7, id="a late start after a button press"),
        pytest.param([(0, 1), (1.6, 3)], 3.7, id="a pause within a sentence"),
    ],
)
async def test_the_engine_gets_a_persons_command_whole_and_not_the_programme(play, satellite, spans, heard_s):
    result, ended_s, heard = await play(speaking(*spans))
    assert (result, ended_s, heard) == ("hello", pytest.approx(heard_s, abs=0.11), pytest.approx(heard_s, abs=0.11))
    assert "stt-vad-end" in [event.type for event in satellite.events]


@settings(max_examples=25, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(
    start=st.integers(0, 29),
    phrases=st.lists(st.tuples(st.integers(1, 10), st.integers(1, 6)), min_size=1, max_size=3),
    lost=st.sets(st.integers(0, 90), max_size=40),
    late=st.integers(0, 20),
)
async def test_a_person_is_never_cut_short_whatever_is_lost_or_late(play, start, phrases, lost, late):
    """Times are in tenths of a second. Each phrase has a length and a pause, and `lost` answers never arrive."""
    spans = []
    for length, pause in phrases:
        spans.append((start / 10, (start + length) / 10))
        start += length + pause
    answer_at = speaking(*spans)
    result, _, heard_s = await play(lambda now: None if round(now * 10) in lost else answer_at(now), 9, late / 10)
    assert result == "hello"
    assert heard_s >= spans[-1][1]


@pytest.mark.parametrize(("setting", "silence_s"), [("relaxed", 1.25), ("aggressive", 0.7)])
async def test_the_satellites_own_setting_ends_the_command(home, play, satellite, setting, silence_s):
    await home.do("select.select_option", satellite.finished_speaking.entity_id, option=setting)
    assert (await play(speaking((0, 2))))[2] == pytest.approx(2 + silence_s, abs=0.16)


async def test_audio_that_arrives_late_is_waited_for(play):
    assert (await play(speaking((0, 2)), audio_late_s=2))[2] == pytest.approx(2.7, abs=0.11)


async def test_a_fault_in_telling_the_satellite_loses_no_command(play, monkeypatch):
    monkeypatch.setattr(internals, "announce_end_of_speech", lambda *_: int("on purpose"))
    assert (await play(speaking((0, 2))))[0] == "hello"


async def test_a_slow_engine_gets_the_whole_command(play, engine):
    transcribe = engine.async_process_audio_stream

    async def slowly(metadata, stream):
        await asyncio.sleep(5)
        return await transcribe(metadata, stream)

    engine.async_process_audio_stream = slowly
    assert (await play(speaking((0, 2))))[2] == pytest.approx(2.7, abs=0.11)


async def test_a_persons_audio_reaches_the_engine_with_the_first_answer(agent, satellite, engine):
    agent.origin, agent.elapsed_s = PERSON, 0.0
    assert await satellite.request() == "hello"  # The clock stands still, so nothing was waited for.


@pytest.mark.parametrize(
    ("answer_at", "reason"),
    [
        pytest.param(lambda _: None, "no_answer", id="no answer"),
        pytest.param(lambda now: (TV,) if now < 2.5 else None, "no_answer", id="answers stop"),
        pytest.param(lambda now: (TV,) if now < 2.5 else (UNKNOWN,), "unsure", id="unsure"),
        pytest.param(lambda now: (PERSON, 0.0) if now < 1 else None, "person", id="answers stop in a command"),
        pytest.param(lambda _: (PERSON,), "person", id="the end is in doubt"),
    ],
)
async def test_any_doubt_leaves_all_the_audio_to_the_engine(home, play, answer_at, reason):
    assert await play(answer_at) == ("hello", 8.0, 8.0)
    assert home.wake == ("allowed", "allowed", reason)


async def test_an_agent_that_falls_behind_blocks_nothing(home, agent, play):
    assert await play(lambda now: agent.answer(TV, now / 2)) == ("hello", 8.0, 8.0)


@pytest.mark.parametrize("fault", ["no_tv", "agent_lost", "paused", "not_learned", "broker", "bug"])
async def test_every_fault_lets_the_request_through(home, agent, satellite, mqtt_mock, monkeypatch, fault):
    match fault:
        case "no_tv":
            await agent.hear(False)
        case "agent_lost":
            await agent.die()
        case "paused":
            await home.do("tv_sound_detector.open_gate", GATE)
        case "not_learned":
            agent.publish(Topic.ROOM, RoomStatus(microphones=2))
        case "broker":
            mqtt_mock.async_publish.side_effect = HomeAssistantError
        case "bug":
            monkeypatch.setattr(FollowedRequest, "_reason", lambda _: int("on purpose"))
    request = asyncio.ensure_future(satellite.request())
    await home.wait_until(request.done)
    assert await request == "hello"


async def test_an_answer_to_another_request_blocks_nothing(home, agent, satellite):
    agent.answers = False
    request = asyncio.ensure_future(satellite.request())
    await home.wait_until(lambda: agent.followed)
    agent.publish(Topic.ANSWER, Answer("another", TV, 3.0))
    await home.wait_until(request.done)
    assert await request == "hello"


async def test_a_follow_up_turn_is_judged_by_the_same_rule(home, agent, satellite):
    for origin, result in ((PERSON, "hello"), (TV, REFUSED)):
        agent.origin = origin
        satellite.show("responding")
        satellite.show("idle")
        assert await satellite.request() == result
    assert home.state("sensor.living_room_wakes_during_tv") == "1"


async def test_phones_and_other_satellites_pass_at_the_same_moment(hass, home, agent, satellite):
    other = await home.add_satellite("Hall")
    ours, others, phones = await asyncio.gather(satellite.request(), other.request(), from_a_phone(hass))
    assert (ours, others, phones.text, agent.actions.count(Action.FOLLOW)) == (REFUSED, "hello", "hello", 1)


async def test_two_detectors_must_agree_on_the_tv(home, satellite):
    den = await home.add_agent("Den")
    await home.gate(den, satellite, mode="smart")
    await den.hear(True)
    assert await satellite.request() == "hello"
    den.origin = TV
    assert await satellite.request() == REFUSED


@pytest.mark.parametrize(("origin", "verdict", "reason"), [(TV, "blocked", "tv_only"), (PERSON, "allowed", "person")])
async def test_observe_says_what_the_smart_gate_would_have_done(hass, home, agent, satellite, origin, verdict, reason):
    await home.do("select.select_option", MODE, option="observe")
    agent.origin, lines = origin, async_capture_events(hass, EVENT_WAKE)
    assert await satellite.request() == "hello"
    await settle()
    assert (home.wake, agent.followed) == (("observed", verdict, reason), set())
    assert home.logbook(lines)[0].startswith(f"would have {verdict} a wake for Kitchen")
    assert home.state(f"sensor.living_room_wakes_{verdict}") == "0"


@pytest.mark.parametrize(("microphones", "reason"), [(1, "one_microphone"), (2, "room_not_learned")])
async def test_the_gate_is_open_and_counts_wakes_while_it_cannot_block(home, agent, satellite, microphones, reason):
    agent.publish(Topic.ROOM, RoomStatus(microphones=microphones))
    assert (home.state(GATE), home.reason, "one_microphone" in home.issues) == ("off", reason, microphones == 1)
    assert await satellite.request() == "hello"
    assert (home.wake, home.state("sensor.living_room_wakes_during_tv")) == (("allowed", "allowed", "not_ready"), "1")
    await agent.connect()
    assert (home.reason, home.issues) == ("screening", {})
