"""A home in which the real Linux Voice Assistant and the agent share one virtual microphone."""

import subprocess
from contextlib import contextmanager, suppress

import numpy as np
import soundfile

from testbed.agent import COMMAND, Agent
from testbed.lva import LinuxVoiceAssistant
from testbed.process import wait_for
from testbed.sound_server import MICROPHONE, sound_server
from tv_sound_agent.contract import Settings, encode
from tv_sound_agent.features import RATE

from . import acoustics
from .pipelines import last_run, pipeline_runs
from .sound import Sound

_WAKE_WORD = ("okay-nabu-2.wav", 0.45, 1.45)
"""A recording of a real person in LVA's folder `spoken`, and the seconds of it that hold the word."""
_LULL_S, _LULL_DB = 0.4, -25
"""LVA hears few wake words over dialogue, so the programme drops this much from this long before each one."""
_OFF_DELAY_S = 4
"""Shorter than the default, so that the tests are."""
_WAKE_S = 4
"""LVA has reported a wake by then, even on a busy machine."""


class LvaHome:
    """The room is learned, and at first it is quiet."""

    def __init__(self, api, lva, agent, sound, source):
        self.api, self.lva, self.agent, self.sound = api, lva, agent, sound
        name, start_s, end_s = _WAKE_WORD
        self._word = soundfile.read(source / "spoken" / name, start=int(start_s * RATE), stop=int(end_s * RATE))[0]
        self.lva_entry = api.add_integration("esphome", lva.address)
        self.satellite = api.entity(self.lva_entry, "assist_satellite")
        self.selects = [api.entity(self.lva_entry, "select", key) for key in ("wake_word", "wake_word_n")]
        api.wait_for_state(self.selects[0], "Okay Nabu")

    def set_up(self, *answers):
        """Accept the agent with a gate on the satellite."""
        self.entry = self.api.accept_agent(self.agent, {"satellites": [self.satellite]}, *answers)
        self.sensor = self.api.entity(self.entry, "binary_sensor", "tv_sound")
        self.gate_reason = self.api.entity(self.entry, "sensor", "gate_reason")

    def wait_for_wake_words(self, *expected):
        def active():
            return sorted(filter(None, self.lva.preferences().get("active_wake_words", ["unsaved"])))

        wait_for(f"LVA's wake words to be {expected}", lambda: active() == sorted(expected))

    def last_wake(self):
        """Return the attributes of the wake event, once there has been one."""
        event = self.api.entity(self.entry, "event")
        wait_for("a wake", lambda: self.api.state(event) != "unknown")
        return self.api.get(f"states/{event}")["attributes"]

    def start_tv(self):
        self.sound.repeat(acoustics.programme())
        self.api.wait_for_state(self.sensor, "on")

    def stop_tv(self):
        self.sound.repeat(acoustics.quiet())
        self.api.wait_for_state(self.sensor, "off")

    def wakes(self, place):
        """Say the wake word from that place, and return whether a request started."""
        before = pipeline_runs(self.api)
        word = np.pad(acoustics.heard_from(place, self._word), ((int(_LULL_S * RATE), 0), (0, 0)))
        self.sound.say(word + acoustics.quiet(len(word)), background_db=_LULL_DB)
        with suppress(TimeoutError):
            return wait_for("a request", lambda: pipeline_runs(self.api) != before, _WAKE_S)
        return False

    def wake(self, place):
        # A gap in the sound, on a busy machine, can cost a wake word.
        assert any(self.wakes(place) for _ in range(3)), "LVA did not wake"

    def ask(self, command):
        """Wake the satellite from the sofa, say the command with that number, and return the finished run."""
        self.wake(acoustics.SOFA)
        self.sound.say(acoustics.command(command))
        return self.finished_run()

    def finished_run(self):
        wait_for("the run to end", lambda: "run-end" in last_run(self.api))
        self.api.wait_for_state(self.satellite, "idle")
        return last_run(self.api)


@contextmanager
def lva_home(folder, source, api, broker, *lva_options):
    soundfile.write(lesson := folder / "lesson.wav", acoustics.lesson(), RATE)
    (folder / "agent").mkdir()
    (folder / "agent" / "settings.json").write_text(encode(Settings(off_delay_s=_OFF_DELAY_S)))
    subprocess.run([COMMAND, "learn", "--tv", lesson, "--out", folder / "agent" / "room.json"], check=True)
    with (
        sound_server(folder) as server,
        Sound(server.player, acoustics.quiet()) as sound,
        Agent(folder / "agent", broker, "--input", MICROPHONE, environment=server.environment) as agent,
        LinuxVoiceAssistant(folder / "lva", source, server, *lva_options) as lva,
    ):
        try:
            yield LvaHome(api, lva, agent, sound, source)
        finally:
            print(agent.output(), lva.output())
