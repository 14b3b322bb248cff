"""Whatever happens, and in whatever order, the gate ends with the user's own settings in place."""

from itertools import count

from homeassistant.config_entries import ConfigEntryState
from hypothesis import HealthCheck, example, given, settings
from hypothesis import strategies as st

from custom_components.tv_sound_detector.gate.gate_registry import DATA_GATES
from custom_components.tv_sound_detector.gate.muting.held_controls import LONGEST_RETRY_S, WATCH_AFTER_RESTORE_S

from .fake_satellite import JARVIS, MYCROFT, NABU, NONE

_DETECTOR = st.sampled_from([0, 1])
_STEP = st.one_of(
    st.tuples(st.just("tv"), _DETECTOR, st.just(True)),
    st.tuples(st.just("tv"), _DETECTOR, st.booleans()),
    st.tuples(st.just("wait"), st.sampled_from([1, 6, 20, 200])),
    st.tuples(st.just("by_hand"), st.integers(0, 2)),
    st.tuples(st.sampled_from(["reload", "unload", "agent_dies"]), _DETECTOR),
    st.tuples(st.sampled_from(["leaves", "loses_power", "returns", "restarts", "request", "crash"])),
)
_NAMES = (f"Satellite {number}" for number in count())


class Story:
    """Plays steps on one satellite that two detectors gate, and keeps track of what the user wants."""

    def __init__(self, home, satellite, control):
        self.home, self.satellite, self.control = home, satellite, control
        self.wanted = self.actual

    @property
    def actual(self):
        return {
            "words": set(self.satellite.words),
            "muted": self.satellite.muted,
            "threshold": self.satellite.threshold,
        }

    async def tv(self, index, playing):
        agent = self.home.agents[index]
        if agent.entry.state is not ConfigEntryState.LOADED:
            await self.reload(index)
        await agent.connect()
        await agent.hear(playing)

    async def wait(self, seconds):
        # A satellite without power is noticed within two minutes.
        if not self.satellite.powered and seconds > 10:
            await self.home.wait(min(seconds, 120), step=20)
            self.satellite.disconnect()
        await self.home.wait(seconds, step=20)

    async def by_hand(self, choice):
        satellite = self.satellite
        if self.control == "wake_word":
            word, select = [MYCROFT, JARVIS, NONE][choice], satellite.selects[0]
            others = self.wanted["words"] & {NABU}
            # Home Assistant itself loses a choice made for an absent satellite, and moves a lone second word.
            if satellite.connected and satellite.powered and not (word == NONE and others):
                await self.home.do("select.select_option", select.entity_id, option=word)
                self.wanted["words"] = others | {word} - {NONE}
        elif not (satellite.connected and satellite.powered):
            return
        elif self.control == "mute":
            action, self.wanted["muted"] = [("toggle", not satellite.muted), ("turn_on", True), ("turn_off", False)][
                choice
            ]
            await self.home.do(f"switch.{action}", satellite.mute.entity_id)
        else:
            threshold = self.wanted["threshold"] = [0.5, 0.95, 1.0][choice]
            await self.home.do("number.set_value", satellite.sensitivity.entity_id, value=threshold)

    async def reload(self, index):
        await self.home.hass.config_entries.async_reload(self.home.agents[index].entry.entry_id)

    async def unload(self, index):
        await self.home.hass.config_entries.async_unload(self.home.agents[index].entry.entry_id)

    async def agent_dies(self, index):
        await self.home.agents[index].die()

    async def leaves(self):
        self.satellite.disconnect()

    async def loses_power(self):
        self.satellite.powered = False

    async def returns(self):
        self.satellite.disconnect()
        self.satellite.reconnect()

    async def restarts(self):
        # A restart undoes the user's own mute as well, which is not the gate's doing.
        if self.wanted["words"] and not self.wanted["muted"]:
            self.satellite.restart()

    async def request(self):
        if self.satellite.connected:
            writes, deaf = self.satellite.writes, self.satellite.deaf
            self.satellite.show("listening")
            await self.home.wait(2)
            assert self.satellite.writes == writes or deaf or not self.satellite.deaf, "it closed during a request"
            self.satellite.show("idle")

    async def crash(self):
        await self.home.crash()


@settings(max_examples=40, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(
    control=st.sampled_from(["wake_word", "mute", "threshold"]),
    words=st.sampled_from([[JARVIS], [JARVIS, NABU]]),
    steps=st.lists(_STEP, min_size=6, max_size=25),
)
@example(control="wake_word", words=[JARVIS], steps=[("loses_power",), ("tv", 0, False), ("wait", 20), ("crash",)])
async def test_the_users_own_settings_are_in_place_at_the_end(home, control, words, steps):
    # One Home Assistant serves all examples, each with a satellite of its own.
    for name in ("Living room", "Den")[len(home.agents) :]:
        await home.add_agent(name)
    satellite = await home.add_satellite(next(_NAMES), words=words)
    story = Story(home, satellite, control)
    details = [{"entities": [satellite.sensitivity.entity_id], "value": 0.95}] * (control == "threshold")
    for index, agent in enumerate(home.agents):
        await story.tv(index, False)
        await home.gate(agent, satellite, control=control, details=details)
    await story.tv(0, True)
    assert story.actual != story.wanted

    for name, *arguments in steps:
        await getattr(story, name)(*arguments)
        await home.hass.async_block_till_done()

    for agent in home.agents:
        await agent.hear(False)
    if not (satellite.connected and satellite.powered):
        await story.returns()
    await home.wait(1)
    await home.wait(LONGEST_RETRY_S, step=LONGEST_RETRY_S)
    assert story.actual == story.wanted
    await home.wait(2 * WATCH_AFTER_RESTORE_S, step=WATCH_AFTER_RESTORE_S)
    assert not home.hass.data[DATA_GATES].gate_of(satellite.assist.registry_entry.id).muter.writer.held.originals
    assert "not_restored" not in home.issues
