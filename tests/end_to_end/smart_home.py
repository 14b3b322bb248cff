"""A home in smart mode: the room is learned, the TV plays, and a satellite waits for its wake word."""

import time

from testbed.process import wait_for
from tv_sound_agent.contract import Answer, Topic, decode

from .pipelines import update_pipeline
from .sound import recording

_CHIME_S = 1.0
"""A satellite reports its wake word once its chime has ended."""
_SETTLE_S = 5.0
"""A satellite that has just come online is never refused."""


class SmartHome:
    def __init__(self, api, agent, sound, speech, satellite):
        self._api, self._sound, self.satellite = api, sound, satellite
        assistant = api.entity(api.add_integration("wyoming", satellite.address), "assist_satellite")
        answers = [{"satellites": [assistant]}, {"mode": "smart"}, {"stt_engine": speech.stt}, {}]
        self.entry = api.accept_agent(agent, *answers)
        self.sensor, self.stt = api.entity(self.entry, "binary_sensor", "tv_sound"), api.entity(self.entry, "stt")
        update_pipeline(api, stt_engine=self.stt)
        self._teach()
        sound.repeat(recording("tv"))
        api.wait_for_state(self.sensor, "on")
        wait_for("the satellite to run", lambda: satellite.running)
        time.sleep(_SETTLE_S)

    def say(self, name, gain_db=0):
        """Let a wake word sound over the TV, up to the moment when a satellite would report it."""
        self._sound.say(recording(name) * 10 ** (gain_db / 20))
        time.sleep(_CHIME_S)

    def wake(self, name, gain_db=0):
        """Return who the agent said it was, and how the run ended."""
        with self._api.subscribe("mqtt/subscribe", topic=Topic.ANSWER.of("+")) as answers:
            self.say(name, gain_db)
            self.satellite.wake()
            return decode(Answer, answers.next_event(30)["payload"]).source, self.satellite.outcome()

    def _teach(self):
        api, sound = self._api, self._sound
        room = api.entity(self.entry, "sensor", "room")
        api.wait_for_state(room, "not_learned")
        sound.repeat(recording("tv_lesson"))
        api.call("button.press", api.entity(self.entry, "button", "teach_tv"))
        api.wait_for_state(room, "learning_tv")
        sound.fast_forward(180)
        api.wait_for_state(room, "learned")
