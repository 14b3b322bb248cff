"""A home in smart mode: the room is taught, the TV plays, and a Wyoming satellite waits for its wake word."""

import time

from testbed.process import wait_for

from .sound import recording

_CHIME_S = 1.0
"""A satellite reports its wake word once its chime has ended."""


class SmartHome:
    def __init__(self, api, agent, sound, satellite):
        self._api, self._sound, self.satellite = api, sound, satellite
        assistant = api.entity(api.add_integration("wyoming", satellite.address), "assist_satellite")
        self.entry = api.accept_agent(agent, {"satellites": [assistant]}, {"mode": "smart"}, {}, {})
        self.sensor = api.entity(self.entry, "binary_sensor", "tv_sound")
        self.gate_reason = api.entity(self.entry, "sensor", "gate_reason")
        self._teach()
        sound.repeat(recording("tv"))
        api.wait_for_state(self.gate_reason, "screening")
        wait_for("the satellite to run", lambda: satellite.running)

    def wake(self, name, gain_db=0):
        """Play a wake word over the TV, let the satellite report it, and return how the run ended."""
        self._sound.say(recording(name) * 10 ** (gain_db / 20))
        time.sleep(_CHIME_S)
        self.satellite.wake()
        return self.satellite.outcome()

    def _teach(self):
        api, sound = self._api, self._sound
        room = api.entity(self.entry, "sensor", "room")
        api.wait_for_state(room, "not_learned")
        sound.repeat(recording("tv_lesson"))
        api.call("button.press", api.entity(self.entry, "button", "teach_tv"))
        api.wait_for_state(room, "learning_tv")
        sound.fast_forward(180)
        api.wait_for_state(room, "learned")
